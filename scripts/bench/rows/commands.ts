import assert from "node:assert/strict";
import { BenchClient } from "../client.ts";
import { RELEASE, releasedProgram } from "../released.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";

const TRUE = { command: ["true"], reason: "benchmark" };
const UNRECORDED = { ...TRUE, record: false };

const running = (server: BenchClient, args: object) => async (): Promise<number> => {
  const [ms, reply] = await timed(() => server.call("proc_run", args));
  assert.match(reply, /^exit 0/);
  return ms;
};

export async function run(rig: Rig): Promise<Measurement[]> {
  const released = releasedProgram(rig);
  await using server = await rig.serve(rig.folder(), "--sandbox", "off");
  await using earlier = await BenchClient.start([...released, "mcp"], rig.folder(), rig.env);
  const overMcp = await interleave(rig, 1000, [running(server, UNRECORDED), running(earlier, TRUE)]);
  const fromCli = (program: string[], ...flags: string[]) => (): number =>
    rig.run([...program, "proc-run", ...flags, "--reason", TRUE.reason, "--", ...TRUE.command]).ms;
  const onCli = await interleave(rig, 50, [fromCli(rig.program, "--no-record"), fromCli(released)]);
  const line = (work: string, [ours, samples]: number[][]): Measurement => ({
    work,
    unit: "ms",
    ours,
    beside: { name: RELEASE.name, samples },
    most: 1,
  });
  return [
    line("`proc_run` of `true` over MCP, unrecorded and with no sandbox", overMcp),
    line("The same on the CLI", onCli),
  ];
}

export async function sandbox(rig: Rig): Promise<Measurement[]> {
  await using plain = await rig.serve(rig.folder(), "--sandbox", "off");
  await using auto = await rig.serve(rig.folder());
  await using workspace = await rig.serve(rig.folder(), "--sandbox", "workspace");
  await using offline = await rig.serve(rig.folder(), "--sandbox", "offline");
  const sides = [plain, auto, workspace, offline].map((server) => running(server, UNRECORDED));
  const [samples, ...sandboxed] = await interleave(rig, 200, sides);
  return ["auto", "workspace", "offline"].map((mode, index) => ({
    work: `\`proc_run\` of \`true\` in the \`${mode}\` sandbox`,
    unit: "ms",
    ours: sandboxed[index],
    beside: { name: "no sandbox", samples },
  }));
}
