import assert from "node:assert/strict";

/** Files that may use a page's globals without declaring them. */
const PAGE_CODE = /\/in_page\/|\.page\.ts$|\/page_surface\.ts$/;

// The DOM's typings apply to the whole program, so the type checker would let `document` pass anywhere.
Deno.test("only page code uses the globals of a page", () => {
  const args = [
    "lint",
    "--json",
    "--rules-tags=",
    "--rules-include=no-undef",
    "main.ts",
    "commands",
    "policy",
    "tools",
  ];
  const cwd = new URL("../../..", import.meta.url);
  const { stdout } = new Deno.Command(Deno.execPath(), { args, cwd }).outputSync();
  const leaks = JSON.parse(new TextDecoder().decode(stdout)).diagnostics.filter((
    { code, message, filename },
  ) => code === "no-undef" && !(message.split(" ")[0] in globalThis) && !PAGE_CODE.test(filename));
  assert.deepEqual(leaks.map(({ filename, message }) => `${filename}: ${message}`), []);
});
