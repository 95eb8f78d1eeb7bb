import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { ToolError } from "#base/errors.ts";
import { Damage, type DocumentPart, type Extract, type ExtractRequest } from "../extract.ts";
import { numbersIn } from "../page_ranges.ts";
import { type Annotation, fieldsOf, remarksOf, strikesOf } from "./annotations.ts";
import { CHARACTER_MAPS } from "./character_maps.ts";
import { drawingsOf } from "./drawings.ts";
import { withEmptyCells } from "./empty_cells.ts";
import { graphicsOf } from "./graphics.ts";
import { linesOf, textOf, withInsets } from "./lines.ts";
import { withoutCopies } from "./overprint.ts";
import { piecesOf, type TextItem } from "./pieces.ts";
import { withStrikes } from "./strikes.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Fonts share a glyph between 文 and its radical ⽂, and a PDF often names the radical, which no search finds. */
const KANGXI_RADICAL = /[\u2f00-\u2fdf]/g;
/** What PDF.js gives for a glyph whose letter the font does not name. */
const UNREADABLE = /[\p{Cc}\p{Co}\ufffd]/gu;
/** Once a reply has enough, reading goes on until it has taken this long, so that the next replies need not wait. */
const READ_AHEAD_MS = 5000;

export async function extractPdf(
  bytes: Uint8Array,
  { shown, pages, skip, enough }: ExtractRequest,
): Promise<Extract> {
  const pdf = await getDocumentProxy(bytes, {
    cMapUrl: `${CHARACTER_MAPS}/`,
    cMapPacked: true,
    verbosity: 0,
    // Nothing is drawn, so no picture is decoded and no glyph is traced.
    maxImageSize: 0,
    disableFontFace: false,
  }).catch((error) => {
    if (error.name !== "PasswordException") {
      throw new Damage("it is cut short, or its list of pages is broken");
    }
    throw new ToolError("unsupported", `${shown} is locked with a password.`, "Save a copy without one.");
  });
  const numbers = numbersIn(pages, pdf.numPages, "page").slice(skip);
  const stopAt = Date.now() + READ_AHEAD_MS;
  const parts: DocumentPart[] = [];
  let length = 0;
  for (const number of numbers) {
    const text = await pageText(pdf, number).catch(() => "[This page is damaged, and cannot be read.]");
    parts.push({ number, text: `--- Page ${number} ---\n${text}` });
    length += text.length;
    if (enough !== null && length > enough && Date.now() > stopAt) break;
  }
  const { IsXFAPresent, IsAcroFormPresent } = (await pdf.getMetadata()).info as Record<string, boolean>;
  const warnings = IsXFAPresent && !IsAcroFormPresent
    ? ["It is an XFA form, whose content only Adobe's viewer shows. Print it to a new PDF there."]
    : [];
  return { kind: "pdf", parts, pageCount: pdf.numPages, hasMore: parts.length < numbers.length, warnings };
}

async function pageText(pdf: Pdf, number: number): Promise<string> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const page = await pdf.getPage(number);
  const items = (await page.getTextContent()).items.filter((item) => "str" in item) as TextItem[];
  const annotations = await page.getAnnotations() as Annotation[];
  const operations = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  page.cleanup();
  const { pictures, shapes, rules, widths } = graphicsOf(operations, OPS);
  const pieces = withStrikes(withoutCopies(piecesOf(items)), [...rules, ...strikesOf(annotations)], widths);
  const lines = withInsets(withEmptyCells(linesOf(pieces)), [
    ...fieldsOf(annotations),
    ...pictures,
    ...drawingsOf(shapes, pieces),
  ]);
  const texts = [...lines.map((line) => textOf(line, widths)), ...remarksOf(annotations)];
  const drawn = pieces.map(({ text }) => text).join("");
  if (drawn.replace(UNREADABLE, "").length < drawn.length * 0.8) {
    texts.unshift("[This page's fonts do not say which letters they draw, so its text below is garbled.]");
  }
  if (pieces.length === 0) {
    texts.unshift("[This page has no text. It is blank, a drawing or a scanned picture.]");
  }
  return texts.join("\n").replace(KANGXI_RADICAL, (radical) => radical.normalize("NFKC"))
    .replace(/^\[picture\](?:\n\[picture\])+$/gm, (row) => `[${row.split("\n").length} pictures]`);
}
