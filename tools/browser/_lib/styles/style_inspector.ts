// Asks Chromium for the rules that match an element, and for the files that they stand in.
import type { CDPSession, Frame, Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";
import { MappedFile } from "../sources/mapped_file.ts";
import { locationOf } from "../sources/stack.ts";
import type { Declaration, MatchedStyles } from "./cascade.ts";
import { sourceLineOf } from "./source_line.ts";

interface SheetHeader {
  styleSheetId: string;
  sourceURL: string;
  sourceMapURL?: string;
  ownerNode?: number;
  isInline: boolean;
  startLine: number;
  startColumn: number;
}

/** Beyond this column a line is a minified one, in which the line's number alone finds nothing. */
const MINIFIED_COLUMN = 200;
const MAX_SOURCE_BYTES = 2 * 1024 * 1024;

export class StyleInspector {
  readonly #sheets = new Map<string, SheetHeader>();
  readonly #maps = new Map<string, Promise<MappedFile>>();

  private constructor(private readonly step: PageStep, private readonly channel: CDPSession) {
    channel.on("CSS.styleSheetAdded", ({ header }) => this.#sheets.set(header.styleSheetId, header));
  }

  /** It has a channel of its own, so that closing it switches everything off again. */
  static async open(step: PageStep, frame: Frame): Promise<StyleInspector> {
    await step.tab.chromiumChannel("Tracing styles to their rules");
    let owner = frame;
    while (!await step.tab.channel(owner)) owner = owner.parentFrame()!;
    const target = owner.parentFrame() ? owner : step.page;
    return new StyleInspector(step, await step.page.context().newCDPSession(target));
  }

  close(): void {
    this.channel.detach().catch(ignore);
  }

  async matchedStyles(element: Locator): Promise<MatchedStyles> {
    const { channel } = this;
    const contexts: number[] = [];
    channel.on("Runtime.executionContextCreated", ({ context }) => {
      if (context.auxData?.isDefault) contexts.push(context.id);
    });
    // Playwright does not give its ids for nodes away, so the element is handed over through its window.
    const key = `codextools-${crypto.randomUUID()}`;
    await Promise.all([
      element.evaluate((node, key) => void Reflect.set(globalThis, key, node), key, this.step.limits),
      channel.send("Runtime.enable"),
      channel.send("DOM.enable"),
      channel.send("CSS.enable"),
      channel.send("DOM.getDocument", { depth: 0 }),
    ]);
    const expression = `((node) => (delete globalThis["${key}"], node))(globalThis["${key}"])`;
    for (const contextId of contexts) {
      const found = await channel.send("Runtime.evaluate", { expression, contextId }).catch(ignore);
      if (!found?.result.objectId) continue;
      const { nodeId } = await channel.send("DOM.requestNode", { objectId: found.result.objectId });
      return await channel.send("CSS.getMatchedStylesForNode", { nodeId });
    }
    throw new ToolError("failed", `The page was left while ${this.step.selector} was looked at.`);
  }

  /** The file and line of a declaration, or else where it comes from. */
  async placeOf({ name, origin, sheetId = "", range }: Declaration): Promise<string | null> {
    if (origin !== "sheet") return origin === "browser" ? "the browser's default" : null;
    const sheet = this.#sheets.get(sheetId);
    const viteId = sheet && !sheet.sourceURL ? await this.#viteId(sheet) : undefined;
    const url = sheet?.sourceURL || viteId?.replace(/\?.*/, "");
    if (!sheet || !range) return url || "a sheet made by a script";
    const site = { name: "", url: url ?? "", line: range.startLine + 1, column: range.startColumn + 1 };
    const place = (await this.#mapOf(sheet)).place(site);
    if (place.isMapped) return locationOf(place);
    if (!url) return "a sheet made by a script";
    if (viteId) return await this.#placeInViteFile(viteId, sheetId, { name, ...range });
    const line = site.line + (sheet.isInline ? sheet.startLine : 0);
    const column = site.column > MINIFIED_COLUMN ? `:${site.column}` : "";
    const remark = place.mapProblem ? `; a compiled place, as its source map ${place.mapProblem}` : "";
    return locationOf({ ...site, line }) + column + remark;
  }

  /** Only a line's number is taken from the file, and only if the call may read it. */
  async #placeInViteFile(
    viteId: string,
    styleSheetId: string,
    declaration: Parameters<typeof sourceLineOf>[0],
  ): Promise<string> {
    const [file, query] = viteId.split("?");
    const parameters = new URLSearchParams(query);
    const block = parameters.get("type") === "style" ? Number(parameters.get("index")) : undefined;
    const find = async (): Promise<number | undefined> => {
      const path = this.step.ctx.paths.resolve(file, "read");
      const { isFile, size } = await Deno.stat(path);
      if (!isFile || size > MAX_SOURCE_BYTES) return undefined;
      const { text } = await this.channel.send("CSS.getStyleSheetText", { styleSheetId });
      return sourceLineOf(declaration, text, await Deno.readTextFile(path), block);
    };
    // On Windows, a path that names another computer would make us connect to it.
    const line = /^[\\/]{2}/.test(file) ? undefined : await find().catch(ignore);
    const shown = shorten(file, 200);
    return line ? `${shown}:${line}` : `${shown}, line ${declaration.startLine + 1} of its compiled CSS`;
  }

  #mapOf({ styleSheetId, sourceMapURL, sourceURL }: SheetHeader): Promise<MappedFile> {
    const { session, tab } = this.step;
    const load = async (): Promise<MappedFile> =>
      sourceMapURL
        ? await MappedFile.load(sourceMapURL, sourceURL, await (await session.sourcesOf(tab)).access())
        : new MappedFile();
    if (!this.#maps.has(styleSheetId)) this.#maps.set(styleSheetId, load());
    return this.#maps.get(styleSheetId)!;
  }

  /** Vite's dev server puts each file into a `<style>` that names it, with no source map unless one is asked for. */
  async #viteId({ ownerNode: backendNodeId }: SheetHeader): Promise<string | undefined> {
    if (!backendNodeId) return undefined;
    const { node: { attributes = [] } } = await this.channel.send("DOM.describeNode", { backendNodeId });
    const at = attributes.indexOf("data-vite-dev-id");
    return at < 0 ? undefined : attributes[at + 1];
  }
}
