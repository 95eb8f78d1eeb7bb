import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { Damage, type Extract, type ExtractRequest } from "../extract.ts";
import type { Part } from "../office/package.ts";
import { child, childrenNamed, type XmlElement } from "../office/xml.ts";
import { CellReader } from "./cells.ts";
import { sheetText } from "./sheet.ts";

export function extractWorkbook(part: Part, workbook: XmlElement, { shown, sheet }: ExtractRequest): Extract {
  const all = childrenNamed(child(workbook, "sheets"), "sheet").map(({ attributes }) => attributes);
  if (all.length === 0) throw new Damage("it lists no sheets");
  const sheets = all.map(({ name }) => name);
  // As in Excel, a sheet's name has no case.
  const chosen = all.filter(({ name }) => sheet === undefined || name.toLowerCase() === sheet.toLowerCase());
  if (chosen.length === 0) {
    throw new ToolError(
      "not_found",
      `${shown} has no sheet "${sheet}".`,
      `Its sheets are ${sheets.join(", ")}.`,
    );
  }
  const cells = new CellReader(part, workbook);
  const parts = chosen.map(({ name, id, state = "visible" }) => {
    try {
      const content = part.linked(id);
      if (!content) throw new Damage("nothing leads to its cells");
      return {
        text: `--- Sheet ${name}${state === "visible" ? "" : " (hidden)"} ---\n${sheetText(content, cells)}`,
      };
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      const other = sheets.find((each) => each !== name);
      const next = other &&
        advice`Its other sheets can be read one by one, as with ${{ args: { sheet: other } }}.`;
      throw new ToolError("unsupported", `${shown} is damaged in sheet "${name}": ${error.message}.`, next);
    }
  });
  return { kind: "xlsx", parts, sheets, warnings: [] };
}
