import assert from "node:assert/strict";
import { TOOL_GROUPS } from "../../../tools/registry.ts";
import { byteLength } from "#base/text/strings.ts";
import type { BenchClient } from "../client.ts";
import { FILESYSTEM, labelOf, starterOf } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave } from "../sampling.ts";

function listTools(client: BenchClient): Promise<{ tools: { name: string }[] }> {
  return client.request("tools/list");
}

export async function start(rig: Rig): Promise<Measurement[]> {
  const workspace = rig.folder();
  const startPeer = starterOf(FILESYSTEM, rig);
  const side = (startServer: () => Promise<BenchClient>, expected: string) => async (): Promise<number> => {
    const started = performance.now();
    await using client = await startServer();
    const { tools } = await listTools(client);
    const ms = performance.now() - started;
    assert.ok(tools.some(({ name }) => name === expected), `${expected} is not listed.`);
    return ms;
  };
  const [ours, samples] = await interleave(rig, 21, [
    side(() => rig.serve(workspace), "fs_read_text"),
    side(() => startPeer(workspace, workspace), "read_text_file"),
  ]);
  const beside = { name: labelOf(FILESYSTEM), samples };
  return [{ work: "Spawn to `tools/list` answered", unit: "ms", ours, beside, most: 0.25 }];
}

/** A bundle is many files and has no runtime in it, so it gives no line. */
export function size({ program }: Rig): Promise<Measurement[]> {
  const megabytes = Deno.statSync(program[0]).size / 1e6;
  return Promise.resolve(
    program.length > 1 ? [] : [{ work: "The executable", unit: "MB", ours: [megabytes], most: 95 }],
  );
}

export async function toolsList(rig: Rig): Promise<Measurement[]> {
  const line = async (most: number, groups?: string[]): Promise<Measurement> => {
    await using client = await rig.serve(rig.folder(), ...groups ? ["--tools", groups.join()] : []);
    const listed = await listTools(client);
    const expected = [...TOOL_GROUPS.values()].filter((group) => groups?.includes(group) ?? true);
    assert.equal(listed.tools.length, expected.length, "Not every tool is listed.");
    const work = `\`tools/list\`, ${groups ? `\`--tools ${groups}\`,` : "all"} ${expected.length} tools`;
    return { work, unit: "bytes", ours: [byteLength(JSON.stringify(listed))], most };
  };
  return [await line(50_000), await line(20_000, ["fs", "proc"])];
}
