// What the hooks add to a call of the client's own tools, through the server, in the large repository.
import assert from "node:assert/strict";
import { join } from "node:path";
import { sleep } from "#base/async/waiting.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { LARGE, repositoryOf, SETTLING_MS } from "./recording.ts";

const MOST_MS = 15;

export async function hooks(rig: Rig): Promise<Measurement[]> {
  const repository = repositoryOf(rig, "large", LARGE);
  const files = ["LICENSE.txt", "src/internal/Observable.ts"].map((name) => join(repository, "rxjs", name));
  const originals = files.map((file) => Deno.readTextFileSync(file));
  await sleep(SETTLING_MS);
  await using server = await rig.serve(repository, "--no-rules");
  await server.call("hook", { hook_event_name: "UserPromptSubmit", prompt: "Measure" });
  const around = (tool_name: string, tool_input: object, act = () => {}) => async () => {
    const call = { tool_name, tool_input, tool_use_id: crypto.randomUUID(), cwd: repository };
    const [before, first] = await timed(() =>
      server.call("hook", { hook_event_name: "PreToolUse", ...call })
    );
    act();
    const [after, second] = await timed(() =>
      server.call("hook", { hook_event_name: "PostToolUse", ...call })
    );
    assert.deepEqual([first, second], ["{}", "{}"]);
    return before + after;
  };
  try {
    const samples = await interleave(rig, 200, [
      around("Bash", { command: "rg -n Observable rxjs | head -20 && git diff --stat" }),
      ...files.map((file_path, at) =>
        around(
          "Edit",
          { file_path },
          () => Deno.writeTextFileSync(file_path, `${originals[at]}// ${Math.random()}\n`),
        )
      ),
    ]);
    assert.match(await server.call("fs_history"), /Observable\.ts/);
    return [
      "The two hooks around a command that only reads, 50,000 files",
      "The same around an edit of plain text",
      "The same around an edit of TypeScript, with its syntax check",
    ].map((work, at) => ({ work, unit: "ms", ours: samples[at], most: MOST_MS }));
  } finally {
    files.forEach((file, at) => Deno.writeTextFileSync(file, originals[at]));
  }
}
