import assert from "node:assert/strict";
import { pdfWith } from "./pdf.js";

/** Uses node-pty's addon or a pseudo console, ast-grep, and PDF.js's character maps. `options` are for `box.cli`. */
export async function assertShippedPartsRun(box, options) {
  box.write({
    "shape.py": "class Circle:\n    def area(self):\n        return 3\n",
    "terms.pdf": await pdfWith("BT /F 12 Tf 9 99 Td <D6D0CEC4> Tj ET"),
  });
  const printed = async (...words) => {
    const { stdout, stderr } = await box.cli(words, options);
    return stdout + stderr;
  };
  assert.match(await printed("code-read", "Circle.area"), /def area\(self\):\n.*return 3/);
  assert.match(await printed("fs-read-document", "terms.pdf"), /Page 1 ---\n中文/);
  const report = [
    Deno.execPath(),
    "eval",
    "--no-config",
    "console.log('width ' + Deno.consoleSize().columns)",
  ];
  const flags = ["--reason", "test", "--tty", "--cols", "73", "--wait-for", "width \\d+"];
  try {
    assert.match(await printed("proc-start", ...flags, "--", ...report), /width 73/);
  } finally {
    await printed("host", "stop");
  }
}
