// Chooses rows in a tree select, by label or by a path such as "Fruit / Citrus", opening the branches on the way.
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { eventually } from "../page/obstacles.ts";
import { click } from "../page/pointer.ts";
import { comeToRest } from "../page/rest.ts";
import type { PageStep } from "../page/step.ts";
import type { OpenableList } from "./openable_list.ts";
import { noSuchOption, OPTIONS_MS } from "./option_list.ts";
import { partOfRow, type RowPart, type TreeRow, treeRows } from "./tree_rows.ts";

/** So many branches are opened in search of a label. Each may cost the page a request. */
const MAX_BRANCHES = 40;
/** Once the label is found, the search for a second row of that label ends at this many. */
const BRANCHES_FOR_DOUBT = 8;
const SELECTION_MS = 500;

const pathOf = ({ path }: Pick<TreeRow, "path">): string => path.join(" / ");
/** A path in one spelling, whichever separators it was written with. */
const spelled = (path: string): string => path.trim().replace(/\s+/g, " ").replace(/ ?[/>›] ?/g, "/");
const isUnder = (row: TreeRow, branch: TreeRow): boolean => pathOf(row).startsWith(`${pathOf(branch)} / `);

export class TreeSelect {
  /** Every row that was seen, by its path, as it was last seen. */
  readonly #known = new Map<string, TreeRow>();
  readonly #opened = new Set<string>();

  constructor(
    private readonly step: PageStep,
    private readonly widget: Handle,
    private readonly list: OpenableList,
    private readonly pacing: Pacing,
  ) {}

  /** Leaves exactly these rows chosen. The tree must be open. */
  async choose(names: string[]): Promise<void> {
    const { step, list } = this;
    const shownBefore = await list.shownTexts();
    await this.#look();
    const wanted: TreeRow[] = [];
    for (const name of names) wanted.push(await this.#rowNamed(name));
    const disabled = wanted.find(({ isDisabled, state }) => isDisabled && state !== "on");
    if (disabled) throw this.#failure(disabled, "is disabled");
    for (const row of wanted) {
      await this.#set(row, true);
      // A tree that takes one row closes once that is chosen.
      if (await this.#look()) continue;
      if (wanted.length === 1) return;
      const cause = `${step.selector} takes exactly one option, and now holds ${
        JSON.stringify(pathOf(row))
      }.`;
      throw new ToolError("invalid_arguments", cause, "Give a path as one value, such as `A / B`.");
    }

    // What was chosen before may lie in a closed branch, which is then mixed, or else shows only as a tag.
    const tags = (await list.shownTexts()).filter((text) => shownBefore.includes(text));
    const isKnown = (tag: string): boolean => this.#named(tag).some(({ state }) => state !== "off");
    await this.#openWhile((branch) => branch.state === "mixed" || wanted.some((row) => isUnder(row, branch)));
    await this.#openWhile(() => this.#opened.size < MAX_BRANCHES && !tags.every(isKnown));
    const isKept = (row: TreeRow): boolean =>
      wanted.some((each) =>
        pathOf(each) === pathOf(row) || isUnder(row, each) && this.#isFull(each) ||
        isUnder(each, row) && this.#isFull(row)
      );
    // Children come first, as a branch's checkbox may only follow theirs.
    for (const { path } of [...this.#known.values()].sort((a, b) => b.path.length - a.path.length)) {
      const row = this.#known.get(pathOf({ path }))!;
      if (row.state === "on" && !isKept(row)) await this.#set(row, false);
    }
  }

  /** Reads the rows afresh. Undefined if the tree is closed. */
  async #look(): Promise<TreeRow[] | undefined> {
    await this.step.pause(0);
    const rows = await treeRows(this.step, this.widget);
    for (const row of rows ?? []) this.#known.set(pathOf(row), row);
    return rows;
  }

  /** The row with this path, or else those whose paths end so. */
  #named(name: string): TreeRow[] {
    const rows = [...this.#known.values()];
    const exact = rows.filter((row) => spelled(pathOf(row)) === spelled(name));
    const endsSo = ({ path }: TreeRow): boolean =>
      path.some((_, start) => spelled(path.slice(start).join("/")) === spelled(name));
    return exact.length > 0 ? exact : rows.filter(endsSo);
  }

  async #rowNamed(name: string): Promise<TreeRow> {
    const { step } = this;
    const leadsThere = (row: TreeRow): boolean => spelled(name).startsWith(`${spelled(pathOf(row))}/`);
    await this.#openWhile(leadsThere);
    const isPath = [...this.#known.values()].some((row) =>
      leadsThere(row) || spelled(pathOf(row)) === spelled(name)
    );
    const limit = (): number => [MAX_BRANCHES, BRANCHES_FOR_DOUBT][this.#named(name).length] ?? 0;
    if (!isPath) await this.#openWhile(() => this.#opened.size < limit());
    const rows = this.#named(name);
    if (rows.length === 1) return rows[0];
    if (rows.length > 1) {
      const paths = shorten(rows.map((row) => JSON.stringify(pathOf(row))).join(", "), 1000);
      const cause = `${step.selector} has several options ${JSON.stringify(name)}.`;
      throw new ToolError("invalid_arguments", cause, `Give the path of one: ${paths}.`);
    }
    if (!isPath && this.#closedBranches().length > 0) {
      const cause =
        `${step.selector} has no option ${JSON.stringify(name)} in the ${MAX_BRANCHES} branches ` +
        "that were searched.";
      throw new ToolError("no_match", cause, "Give its path, such as `A / B / C`.");
    }
    throw noSuchOption(step, name, [...this.#known.keys()].map((label) => ({ label })));
  }

  #closedBranches(): TreeRow[] {
    return [...this.#known.values()].filter((row) => row.isOpen === false && !this.#opened.has(pathOf(row)));
  }

  /** Opens the closed branches that meet the condition, and those that come to light in them. */
  async #openWhile(isWanted: (branch: TreeRow) => boolean): Promise<void> {
    for (let branch; (branch = this.#closedBranches().find(isWanted));) await this.#open(branch);
  }

  /** Opens the branch and those above it. Some trees close a branch when another is opened. */
  async #open({ path }: Pick<TreeRow, "path">): Promise<void> {
    for (let depth = 1; depth <= path.length; depth++) {
      const branch = this.#known.get(pathOf({ path: path.slice(0, depth) }))!;
      this.#opened.add(pathOf(branch));
      if (branch.isOpen !== false) continue;
      await this.#click(branch, "arrow");
      // The children may come from a server, which may also say that there are none.
      // Until then a spinner may indent the label, so these rows are not remembered.
      const hasLoaded = async (): Promise<unknown> =>
        (await treeRows(this.step, this.widget))?.some((row) =>
          isUnder(row, branch) || pathOf(row) === pathOf(branch) && row.isOpen === undefined
        );
      await eventually(this.step, OPTIONS_MS, hasLoaded);
      await comeToRest(this.step);
      await this.#look();
    }
  }

  /** Whether all that can be checked under this branch is. One with a disabled row may never get beyond mixed. */
  #isFull(branch: TreeRow): boolean {
    const below = [...this.#known.values()].filter((row) => isUnder(row, branch) && !row.isDisabled);
    return branch.hasCheckbox && below.every(({ state }) => state !== "off");
  }

  /** Clicks the row, unless it is as wanted already. A second click would take the choice back. */
  async #set(row: TreeRow, isWanted: boolean): Promise<void> {
    const { step, list } = this;
    const now = (): TreeRow => this.#known.get(pathOf(row))!;
    const isAsWanted = async (): Promise<boolean> => {
      if (!await this.#look()) {
        return (await list.shownTexts()).some((text) => text.endsWith(row.path.at(-1)!)) === isWanted;
      }
      if (now().state !== "mixed") return (now().state === "on") === isWanted;
      await this.#openWhile((branch) => branch.state === "mixed");
      return this.#isFull(row) === isWanted;
    };
    await this.#open({ path: row.path.slice(0, -1) });
    if (await isAsWanted()) return;
    if (row.isDisabled) throw this.#failure(row, "is disabled");
    await step.pause(this.pacing.slow_mo_ms);
    await this.#click(row, "choice");
    if (await eventually(step, SELECTION_MS, isAsWanted)) return;
    const next = isWanted && row.isOpen !== undefined
      ? "It may only be a branch: name a row in it."
      : undefined;
    throw this.#failure(row, `was clicked, but is ${isWanted ? "not" : "still"} selected`, next);
  }

  async #click(row: TreeRow, part: RowPart): Promise<void> {
    const element = await partOfRow(this.step, this.widget, row.path, part);
    if (!element) throw this.#failure(row, "vanished before it could be clicked");
    await click(this.step, element, this.pacing);
    await comeToRest(this.step);
  }

  #failure(row: TreeRow, cause: string, next?: string): ToolError {
    const what = `The option ${JSON.stringify(pathOf(row))} of ${this.step.selector}`;
    return new ToolError("failed", `${what} ${cause}.`, next);
  }
}
