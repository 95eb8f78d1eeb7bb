// The review without a window: one hunk at a time, as `git add -p` asks.
import { isChineseLocale, type MenuQuestion } from "../../../_engines/ask/mod.ts";
import type { Context } from "../../../tool.ts";
import {
  type FileDiff,
  type Hunk,
  type LineComment,
  placeOf,
  type ReviewSource,
  type Step,
  type Turn,
  type Verdict,
} from "./model.ts";
import { type FilePlace, Rejections } from "./rejections.ts";
import { CHINESE, describeNote, describeVerdict, ENGLISH, type Words } from "./words.ts";

type Ask = NonNullable<Context["ask"]>;

/** What one question is about: a hunk, a file without lines, or a step without files. */
interface Stop {
  turn: Turn;
  step: Step;
  unrecorded: string;
  place?: FilePlace;
  diff?: FileDiff;
  hunk?: Hunk;
}

async function* stopsOf(source: ReviewSource): AsyncGenerator<Stop> {
  for (const turn of source.turns) {
    for (const step of turn.steps.filter(({ isUndone }) => !isUndone)) {
      const { files, unrecorded } = await source.contentsOf(step.id);
      if (files.length === 0) yield { turn, step, unrecorded };
      for (const file of files.filter(({ isUndone }) => !isUndone)) {
        const stop = {
          turn,
          step,
          unrecorded,
          place: { step, files, file },
          diff: await source.diffOf(step.id, file.path),
        };
        if (stop.diff.hunks.length === 0) yield stop;
        for (const hunk of stop.diff.hunks.filter(({ isUndone }) => !isUndone)) yield { ...stop, hunk };
      }
    }
  }
}

/** Undefined when the person leaves without applying. */
export async function reviewOnTerminal(
  source: ReviewSource,
  ask: Ask,
  ctx: Context,
): Promise<Verdict | undefined> {
  const words = isChineseLocale(ctx.env) ? CHINESE : ENGLISH;
  let rejections = new Rejections();
  const comments: LineComment[] = [];
  const coming = stopsOf(source);
  /** All the stops that have been read, also those passed over, as going back may make them open again. */
  const stops: Stop[] = [];
  /** The questions so far, each with what had been rejected before it. The last is the current one. */
  const asked: { stop: Stop; before: Rejections }[] = [];

  /** Goes on to the next stop that `isDecided` does not pass over, and says whether there is one. */
  async function advance(isDecided: (stop: Stop) => boolean = () => false): Promise<boolean> {
    const current = asked.at(-1)?.stop;
    for (let at = current ? stops.indexOf(current) + 1 : 0;; at++) {
      const next: Stop | undefined = stops[at] ?? (await coming.next()).value;
      if (!next) return false;
      stops[at] = next;
      if (!isDecided(next)) return asked.push({ stop: next, before: rejections }) > 0;
    }
  }

  /** Acts on the answer, and says whether there is more to ask. */
  async function act(key: string, { turn, step, place, diff, hunk }: Stop): Promise<boolean> {
    if (key === "q") return false;
    if (key === "k") {
      if (asked.length > 1) asked.pop();
      return true;
    }
    if (key === "c") {
      if (hunk) comments.push(...await askForComment(place!, hunk, words, ask, ctx.signal));
      return true;
    }
    if (key === "t") {
      rejections.setTurn(turn, true);
      return await advance((stop) => stop.turn === turn);
    }
    if (key === "s" || !place) {
      rejections.setStep(step, key !== "y");
      return await advance((stop) => stop.step === step);
    }
    if (key === "f" || !hunk) {
      rejections.setFile(place, key !== "y");
      return await advance((stop) => stop.place === place);
    }
    rejections.setHunk(place, diff!, hunk.number, key === "n");
    return await advance();
  }

  for (let hasMore = await advance();; hasMore = true) {
    while (hasMore) {
      const { stop, before } = asked.at(-1)!;
      // Coming back to a question takes its answer back, which may have been for a whole turn.
      rejections = before.copy();
      const question: MenuQuestion = {
        title: "",
        prompt: "",
        acceptLabel: words.menu.y,
        declineLabel: words.menu.n,
        menu: { keys: words.menu, screen: screenOf(stop, asked.at(-2)?.stop, words, ctx) },
      };
      const { choice, input } = await ask(question, ctx.signal);
      if (choice === "closed") return undefined;
      hasMore = await act(input, stop);
    }
    const verdict = { rejected: rejections.parts, comments };
    if (verdict.rejected.length === 0) return verdict;
    const obstacle = await source.obstacleTo(verdict.rejected);
    const { choice } = await ask({
      title: describeVerdict(verdict, words),
      prompt: obstacle ? `${words.obstacle}\n${obstacle}` : "",
      acceptLabel: obstacle ? words.back : words.apply,
      declineLabel: words.cancel,
    }, ctx.signal);
    if (choice !== "accept") return undefined;
    if (!obstacle) return verdict;
  }
}

/** The hunk, after the headings that it does not share with the stop before it. */
function screenOf(
  { turn, step, unrecorded, place, diff, hunk }: Stop,
  before: Stop | undefined,
  words: Words,
  { view }: Context,
): string {
  const lines = [""];
  if (turn !== before?.turn) lines.push(view.paint("strong", `> ${turn.prompt ?? words.noPrompt}`));
  if (step !== before?.step) {
    lines.push(`${view.paint("number", step.id)} ${step.tool}: ${step.title}`);
    if (step.command) lines.push(`$ ${step.command}`);
    if (step.gitNotes.length > 0) lines.push(words.git(step.gitNotes));
    if (step.mayHoldOthers) lines.push(words.mayHoldOthers);
    if (unrecorded) lines.push(words.unrecorded(unrecorded));
  }
  if (!place || !diff) return lines.join("\n");
  const { name, oldName, status } = place.file;
  const position = hunk && `(${hunk.number}/${diff.hunks.length})`;
  lines.push(
    [view.paint("path", oldName ? `${oldName} → ${name}` : name), words.status[status], position].filter(
      Boolean,
    ).join(" "),
  );
  lines.push(...diff.notes.map((note) => describeNote(note, words)));
  const body = (hunk?.lines ?? []).map(({ sign, oldNumber, newNumber, pieces }) => {
    const text = sign + pieces.join("");
    const painted = sign === " " ? text : view.paint(sign === "+" ? "added" : "removed", text);
    return `${view.paint("faint", String(newNumber ?? oldNumber).padStart(5))} ${painted}`;
  });
  return [...lines, ...body].join("\n");
}

async function askForComment(
  { step, file }: FilePlace,
  { lines }: Hunk,
  words: Words,
  ask: Ask,
  signal: AbortSignal,
): Promise<LineComment[]> {
  const { choice, input } = await ask({
    title: "",
    prompt: words.commentPrompt,
    input: { initial: "", required: true },
    acceptLabel: words.save,
    declineLabel: words.cancel,
  }, signal);
  if (choice !== "accept") return [];
  const [, number, rest] = /^\s*(\d+)\s*[:：](.*)/.exec(input) ?? [];
  const named = lines.find(({ newNumber }) => newNumber === Number(number)) ??
    lines.find(({ oldNumber }) => oldNumber === Number(number));
  const line = named ?? lines.find(({ sign }) => sign === "+") ?? lines.find(({ sign }) => sign === "-")!;
  return [{ ...placeOf(step.id, file.path, line), text: (named ? rest : input).trim() }];
}
