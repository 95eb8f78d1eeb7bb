import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { shellWord } from "#base/text/flags.ts";
import { findProgram, needs } from "../../support/machine.js";
import { PROGRAM, test } from "../../support/sandbox.js";

const [ZSH, FISH, PWSH] = ["zsh", "fish", "pwsh"].map((name) => findProgram(name));

async function offered(box, line) {
  const env = { CODEXTOOLS_COMPLETE: `codextools ${line}`.replaceAll(" ", "\n") };
  const { stdout } = await box.cli(["completions", "bash"], { env });
  return stdout.split("\n").filter(Boolean).map((row) => row.split("\t")[0]);
}

test("commands, flags and values come from the definitions", async (box) => {
  const all = await offered(box, "");
  for (const name of ["mcp", "install", "fs-stat", "fs-search"]) assert.ok(all.includes(name), name);
  assert.ok(!all.includes("desktop-driver"));
  for (
    const [line, expected] of [
      ["--workspace x compl", ["completions"]],
      ["help compl", ["completions"]],
      ["install --command x c", ["codex", "claude", "cursor"]],
      ["install codex ", []],
      ["install --u", ["--user", "--unattended", "--uninstall"]],
      ["fs-stat --max-level ", ["L1", "L2", "L3", "L4"]],
      ["fs-stat --format=j", ["--format=json"]],
      ["mcp --tools fs,p", ["fs,proc"]],
      ["fs-stat -- --f", []],
      ["nonsense --f", []],
    ]
  ) assert.deepEqual(await offered(box, line), expected, line);
});

test("the ids of changes and turns, and the names of checkpoints, come from the history", async (box) => {
  await box.json(["fs-checkpoint", "before-upgrade"]);
  const spaced = await box.json(["fs-checkpoint", "two words"]);
  const { change_id } = await box.json(["fs-write", "a.txt", "a"]);
  await box.cli(["hook", "claude"], {
    stdin: JSON.stringify({ hook_event_name: "UserPromptSubmit", prompt: "Go on" }),
  });
  const [turn, ...older] = await offered(box, "diff ");
  assert.deepEqual(older, [change_id, spaced.checkpoint_id, "before-upgrade"]);
  assert.deepEqual(await offered(box, "undo --to "), [turn, spaced.checkpoint_id, "before-upgrade"]);
  assert.deepEqual(await offered(box, "review --since=be"), ["--since=before-upgrade"]);
  assert.deepEqual(await offered(box, `fs-undo ${change_id}`), [change_id]);
});

test("an unknown shell is a usage error", async (box) => {
  const { code, stderr } = await box.cli(["completions", "csh"]);
  assert.equal(code, 2);
  assert.match(stderr, /bash, zsh, fish, powershell/);
});

/** Lines that have one completion each, and what Tab makes of their last word. */
const LINES = {
  "codextools compl": "completions",
  "codextools install --user ge": "gemini",
  "codextools install --unin": "--uninstall",
  "codextools fs-stat --format=j": "--format=json",
  "codextools fs-stat not": "notes.txt",
};

/** Types each line and Tab into an interactive shell, on a terminal from zsh's zpty, and prints the word. */
const typedInto = (shell, load) => (lines) => [
  ZSH,
  "-fc",
  `zmodload zsh/zpty; zpty shell ${shell}
  zpty -w shell ${shellWord(load)}
  for line in ${lines.map(shellWord).join(" ")}; do
    zpty -w shell "$line"$'\\t\\001echo >>../done '
  done
  zpty -w shell exit
  zpty -r shell >/dev/null; awk '{ print $NF }' ../done`,
];

const SHELLS = {
  bash: { options: needs({ zsh: ZSH }), words: typedInto("bash --norc -i", "source ../script") },
  zsh: { options: needs({ zsh: ZSH }), words: typedInto("zsh -fi", "bindkey -e; source ../script") },
  fish: {
    options: needs({ fish: FISH }),
    words: (lines) => [
      FISH,
      "-Nc",
      `source ../script; for line in ${lines.map(shellWord).join(" ")}; complete -C $line | cut -f1; end`,
    ],
  },
  powershell: {
    // Debian has no PowerShell for `npm test` to install, so CI may go without it.
    options: { ignore: !PWSH },
    words: (lines) => [
      PWSH,
      "-NoProfile",
      "-Command",
      `Get-Content -Raw ../script | Invoke-Expression; foreach ($line in ${lines.map(shellWord).join(",")}) {
        (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText -replace '^./' }`,
    ],
  },
};

for (const [shell, { options, words }] of Object.entries(SHELLS)) {
  test(`Tab completes in ${shell}`, async (box) => {
    box.write({ "notes.txt": "" });
    fs.writeFileSync(join(box.root, "script"), (await box.cli(["completions", shell])).stdout);
    const wrapper = `#!/bin/sh\nexec ${PROGRAM.map(shellWord).join(" ")} "$@"\n`;
    fs.writeFileSync(join(box.home, "codextools"), wrapper, { mode: 0o755 });
    const env = {
      PATH: `${box.home}:${Deno.env.get("PATH")}`,
      TERM: "xterm",
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
      DOTNET_ROOT: Deno.env.get("DOTNET_ROOT"),
    };
    const { stdout, stderr } = await box.cli([], { program: words(Object.keys(LINES)), env });
    assert.deepEqual(stdout.trim().split("\n"), Object.values(LINES), stderr);
  }, options);
}
