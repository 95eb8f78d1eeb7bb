import stripAnsi from "strip-ansi";
import type { Extract, ExtractRequest } from "./extract.ts";
import { numbersIn } from "./page_ranges.ts";

/** A notebook stores text whole or as its lines. */
type NotebookText = string | string[];

interface CellOutput {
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

const joined = (text: NotebookText = ""): string => [text].flat().join("").replaceAll("\r\n", "\n").trimEnd();

export function extractNotebook(bytes: Uint8Array, { pages }: ExtractRequest): Extract {
  const { cells }: { cells?: NotebookCell[] } = JSON.parse(new TextDecoder().decode(bytes));
  if (!Array.isArray(cells)) throw new Error("it has no list of cells, as notebooks have had since format 4");
  const parts = numbersIn(pages, cells.length, "cell").map((number) => {
    const { cell_type, source, outputs = [] } = cells[number - 1];
    const results = outputs.map((output) => `Output:\n${stripAnsi(textOf(output))}`);
    return { number, text: [`--- Cell ${number} (${cell_type}) ---`, joined(source), ...results].join("\n") };
  });
  return { kind: "ipynb", parts, pageCount: cells.length, warnings: [] };
}

function textOf({ text, data, ename, evalue, traceback }: CellOutput): string {
  if (ename !== undefined) return traceback?.join("\n") || `${ename}: ${evalue}`;
  if (!data) return joined(text);
  const plain = joined(data["text/markdown"] ?? data["text/plain"]);
  const others = Object.keys(data).filter((type) => !plain || type.startsWith("image/"));
  return [plain, ...others.map((type) => `[${type}, not shown]`)].filter(Boolean).join("\n");
}
