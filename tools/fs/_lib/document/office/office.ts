import { ToolError } from "#base/errors.ts";
import type { Extract, ExtractRequest } from "../extract.ts";
import { openPackage } from "./package.ts";

/** Where Word and Excel put the main part, for a file that does not say where its own is. */
const USUAL_PARTS = ["word/document.xml", "xl/workbook.xml"];

/** Undefined for a zip archive that is no Office file. */
export async function extractOffice(
  bytes: Uint8Array,
  request: ExtractRequest,
): Promise<Extract | undefined> {
  const archive = await openPackage(bytes, request.shown);
  const main = archive.ofType("officeDocument") ??
    USUAL_PARTS.map((name) => archive.named(name)).find(({ exists }) => exists);
  if (!main) return undefined;
  if (main.name.endsWith(".bin")) {
    throw new ToolError(
      "unsupported",
      `${request.shown} is a binary workbook (.xlsb).`,
      "Save a copy as .xlsx.",
    );
  }
  const root = main.read();
  if (root.name === "document") return (await import("../word/document.ts")).extractWord(main, root);
  if (root.name === "workbook") {
    return (await import("../excel/workbook.ts")).extractWorkbook(main, root, request);
  }
}
