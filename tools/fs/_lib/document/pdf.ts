import { getDocumentProxy } from "unpdf";
import { ToolError } from "#base/errors.ts";
import { CHARACTER_MAPS } from "./character_maps.ts";
import type { DocumentPart, Extract, ExtractRequest } from "./extract.ts";
import { numbersIn } from "./page_ranges.ts";

/** Fonts share a glyph between 文 and its radical ⽂, and a PDF often names the radical, which no search finds. */
const KANGXI_RADICAL = /[\u2f00-\u2fdf]/g;

export async function extractPdf(
  bytes: Uint8Array,
  { shown, pages, enough }: ExtractRequest,
): Promise<Extract> {
  const options = { cMapUrl: `${CHARACTER_MAPS}/`, cMapPacked: true, verbosity: 0 };
  const pdf = await getDocumentProxy(bytes, options).catch((error) => {
    if (error.name !== "PasswordException") throw error;
    throw new ToolError("unsupported", `${shown} is locked with a password.`, "Save a copy without one.");
  });
  const textOf = async (number: number): Promise<string> => {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    page.cleanup();
    return items.map((item) => "str" in item ? item.str + (item.hasEOL ? "\n" : "") : "").join("")
      .replace(KANGXI_RADICAL, (radical) => radical.normalize("NFKC")).trim();
  };
  const parts: DocumentPart[] = [];
  let length = 0;
  for (const number of numbersIn(pages, pdf.numPages, "page")) {
    const text = await textOf(number).catch((error) => `[This page is damaged: ${error.message}]`) ||
      "[This page has no text. It is blank, or a scanned picture.]";
    parts.push({ number, text: `--- Page ${number} ---\n${text}` });
    length += text.length;
    if (enough !== null && length > enough) break;
  }
  return { kind: "pdf", parts, pageCount: pdf.numPages, warnings: [] };
}
