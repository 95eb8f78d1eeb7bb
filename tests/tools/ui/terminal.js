import { findProgram, needs } from "../../support/machine.js";
import { eventually, PROGRAM } from "../../support/sandbox.js";

/** util-linux's `script` gives a command a terminal. The BSD one takes other arguments. */
const SCRIPT = Deno.build.os === "linux" && findProgram("script");

export const NEEDS_TERMINAL = needs({ script: SCRIPT });

/** Runs the CLI on a terminal, with its stdout sent to a file unless `toScreen`. `done` gives `{ code, screen, stdout }`. */
export function onTerminal(box, args, env = {}, { toScreen = false } = {}) {
  const line = [...PROGRAM, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  const { child, output, done } = box.start([
    "-qec",
    `exec ${line} ${toScreen ? "" : "> ../stdout"}`,
    "/dev/null",
  ], {
    program: [SCRIPT],
    env: { TERM: "xterm", SHELL: "/bin/sh", ...env },
  });
  let answered = 0;
  return {
    /** Types at the next prompt. Readline clears the rest of the screen just before it draws one. */
    async answer(keys) {
      await eventually(
        () => output.stdout.split("\x1b[0J> ").length > answered + 1,
        "a prompt on the terminal",
      );
      answered++;
      child.stdin.write(keys);
    },
    /** Types once the screen shows the text. */
    async typeAfter(text, keys) {
      await eventually(() => output.stdout.includes(text), `"${text}" on the terminal`);
      child.stdin.write(keys);
    },
    done: done.then(({ code, stdout: screen }) => ({
      code,
      screen,
      stdout: toScreen ? "" : box.read("../stdout"),
    })),
  };
}
