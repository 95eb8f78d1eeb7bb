import { join } from "node:path";
import { IS_BUNDLED, PACKAGE_ROOT } from "#base/system/installation.ts";

/** Without these tables, a Chinese PDF that names a standard encoding has no text. The bundler copies them. */
export const CHARACTER_MAPS: string = IS_BUNDLED
  ? join(import.meta.dirname!, "cmaps")
  : join(PACKAGE_ROOT, "node_modules", "pdfjs-dist", "cmaps");
