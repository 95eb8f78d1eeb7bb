// Reading the text in a picture.
export {
  type CharacterSpan,
  inRows,
  type OcrEntry,
  outlined,
  plainText,
  renderEntries,
  SPANS,
} from "./entry.ts";
export { LANGUAGES, OCR_ENGINE, probeOcr } from "./languages.ts";
export { MAX_OCR_PIXELS, recognize } from "./recognize.ts";
export { type Area, coveredArea, type Region, regionSchema } from "./region.ts";
