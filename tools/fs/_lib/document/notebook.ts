import { lastState, withoutCodes } from "#base/text/redraws.ts";
import { Damage, type Extract, type ExtractRequest } from "./extract.ts";
import { numbersIn } from "./page_ranges.ts";

/** A notebook stores text whole or as its lines. */
type NotebookText = string | string[];

interface CellOutput {
  /** Of a stream: stdout or stderr. */
  name?: string;
  text?: NotebookText;
  data?: Record<string, NotebookText>;
  ename?: string;
  evalue?: string;
  traceback?: string[];
}

interface NotebookCell {
  cell_type: string;
  source?: NotebookText;
  outputs?: CellOutput[];
}

/** A nested progress bar goes down a line, draws itself and goes up again. */
// deno-lint-ignore no-control-regex
const LINE_DRAWN_OVER = /\n[^\n\x1b]*\x1b\[A/g;
const INLINE_PICTURE = /data:(image\/[\w+.-]+);base64,[\w+/=]+/g;

const whole = (text: NotebookText = ""): string => [text].flat().join("");
const joined = (text?: NotebookText): string => whole(text).replaceAll("\r\n", "\n").trimEnd();

function cellsIn(bytes: Uint8Array): NotebookCell[] {
  let cells;
  try {
    ({ cells } = JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new Damage("it is not valid JSON, as after a merge conflict or a save that was cut short");
  }
  if (Array.isArray(cells)) return cells;
  throw new Damage("it has no list of cells, as notebooks have had since format 4");
}

export function extractNotebook(bytes: Uint8Array, { pages }: ExtractRequest): Extract {
  const cells = cellsIn(bytes);
  const parts = numbersIn(pages, cells.length, "cell").map((number) => {
    const { cell_type, source, outputs = [] } = cells[number - 1];
    const results = withStreamsJoined(outputs).map((output) => `Output:\n${asLastShown(textOf(output))}`);
    const text = cell_type === "markdown"
      ? joined(source).replace(INLINE_PICTURE, "$1, not shown")
      : joined(source);
    return { number, text: [`--- Cell ${number} (${cell_type}) ---`, text, ...results].join("\n") };
  });
  return { kind: "ipynb", parts, pageCount: cells.length, warnings: [] };
}

/** Each redraw of a progress bar may be stored as an output of its own. */
function withStreamsJoined(outputs: CellOutput[]): CellOutput[] {
  const kept: CellOutput[] = [];
  for (const output of outputs) {
    const last = kept.at(-1);
    if (output.name && last?.name === output.name) last.text = whole(last.text) + whole(output.text);
    else kept.push(output);
  }
  return kept;
}

function asLastShown(output: string): string {
  const lines = withoutCodes(output.replace(LINE_DRAWN_OVER, "")).split("\n");
  return lines.map((line) => lastState(line).text).join("\n").trimEnd();
}

function textOf({ text, data, ename, evalue, traceback }: CellOutput): string {
  if (ename !== undefined) return traceback?.join("\n") || `${ename}: ${evalue}`;
  if (!data) return whole(text);
  const plain = joined(data["text/markdown"] ?? data["text/plain"]);
  // An object's name in angle brackets only stands in for a richer form.
  const isStandIn = /^(<.*>)?$/.test(plain);
  const others = Object.keys(data).filter((type) =>
    isStandIn ? type !== "text/plain" : type.startsWith("image/")
  );
  return [plain, ...others.map((type) => `[${type}, not shown]`)].filter(Boolean).join("\n");
}
