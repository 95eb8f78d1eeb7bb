import assert from "node:assert/strict";
import { findProgram, linuxOnly, needs } from "../../support/machine.js";

export const NEEDS_SANDBOX = Deno.build.os === "linux"
  ? needs({ bubblewrap: findProgram("bwrap") })
  : linuxOnly("bubblewrap");

/** Tries each Python expression in a grandchild, and prints "ok" or the error's name for it. */
export const attempts = (...expressions) => [
  "sh",
  "-c",
  'python3 "$@"; true',
  "sh",
  "-c",
  `import errno, os, socket, sys
for each in sys.argv[1:]:
  try: eval(each); print("ok")
  except OSError as error: print(errno.errorcode[error.errno])`,
  ...expressions,
];
export const write = (path) => `open(${JSON.stringify(path)}, "w")`;
export const read = (path) => `open(${JSON.stringify(path)})`;

/** `cases` go from an expression to its outcome, and `reply` is that of `proc_run` for their `attempts`. */
export function assertReply(reply, cases) {
  const outcomes = reply.slice(reply.indexOf("exit 0")).split("\n").slice(1);
  const found = Object.fromEntries(Object.keys(cases).map((each, at) => [each, outcomes[at]]));
  assert.deepEqual(found, cases, reply);
}

export async function assertOutcomes(mcp, cases) {
  assertReply(
    await mcp.text("proc_run", { command: attempts(...Object.keys(cases)), reason: "test" }),
    cases,
  );
}
