// Encodings, lines, splices and diffs.
export { isBinary, requireText, SNIFFED_BYTES } from "./binary.ts";
export { byteLinesOf, bytesOfLines, editsBetween, type LineEdit, withEdits } from "./byte_lines.ts";
export { byteOffsets } from "./byte_offsets.ts";
export { listPaths, renderChange } from "./change_text.ts";
export { diffOfSplices, paintDiff, SHORT_DIFF_LINES } from "./diff.ts";
export {
  encodeExactly,
  type Encoding,
  encodingKey,
  encodingNamed,
  firstInvalidOffset,
  formForWriting,
  formOf,
  type TextForm,
  UTF8,
  UTF8_KEEPING_BYTES,
  webNameOf,
} from "./encoding.ts";
export { encodingFor, NAME_THE_ENCODING } from "./encoding_setting.ts";
export {
  decodeKeepingBytes,
  encodeKeptBytes,
  firstNonUtf8Offset,
  holdsEscapedBytes,
  withBytesSpelled,
} from "./escaped_bytes.ts";
export { gitPatchOf, hunksBetween } from "./git_patch.ts";
export { Lines } from "./lines.ts";
export { describeNearest } from "./nearest.ts";
export { describeElision, mayHoldPlaceholder } from "./placeholders.ts";
export {
  applySplices,
  countLineEnds,
  CR_ENDINGS,
  endsLinesWithCr,
  fitSplices,
  linesOf,
  narrowed,
  type RawSplice,
  type Splice,
  splicedText,
  withLf,
} from "./splice.ts";
