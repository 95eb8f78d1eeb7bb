import assert from "node:assert/strict";
import tools from "../original/tools.json" with { type: "json" };

/** The Python server's interface: each tool's level, arguments and result keys. */
export const ORIGINAL_TOOLS = tools;

/** Asserts that a result has every key that the Python server always gave, also in its nested objects. */
export function assertOriginalKeys(tool, result) {
  const { keys, nested = {} } = ORIGINAL_TOOLS[tool];
  for (const [place, expected] of [["", keys], ...Object.entries(nested)]) {
    const steps = place.replaceAll("[]", "").split(".").filter(Boolean);
    const holders = steps.reduce((found, step) => found.flatMap((holder) => holder[step] ?? []), [result]);
    for (const holder of holders) {
      const missing = expected.filter((key) => !key.endsWith("?") && !(key in holder));
      assert.deepEqual(missing, [], `${tool} lacks keys in ${place || "its result"}`);
    }
  }
}
