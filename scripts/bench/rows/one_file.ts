import assert from "node:assert/strict";
import { join } from "node:path";
import type { BenchClient } from "../client.ts";
import { FILESYSTEM, labelOf, starterOf } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";

/** 64 lines of 64 bytes. */
const LINES = Array.from(
  { length: 64 },
  (_, line) => `const setting${line} = "a value"; // `.padEnd(63, "-"),
);
const TEXT = `${LINES.join("\n")}\n`;
const BYTES = new TextEncoder().encode(TEXT);

type Side = (client: BenchClient, path: string, round: number) => Promise<number>;

/** Gives each of the two running servers a folder with the file in it. */
async function besideFilesystem(
  rig: Rig,
  name: string,
  ourSide: Side,
  peerSide: Side,
): Promise<Pick<Measurement, "ours" | "beside">> {
  const [ourFolder, peerFolder] = [rig.folder({ [name]: TEXT }), rig.folder({ [name]: TEXT })];
  await using server = await rig.serve(ourFolder);
  await using peer = await starterOf(FILESYSTEM, rig)(peerFolder, peerFolder);
  const [ours, samples] = await interleave(rig, 1000, [
    (round) => ourSide(server, join(ourFolder, name), round),
    (round) => peerSide(peer, join(peerFolder, name), round),
  ]);
  return { ours, beside: { name: labelOf(FILESYSTEM), samples } };
}

export async function read(rig: Rig): Promise<Measurement[]> {
  const side = (tool: string): Side => async (client, path) => {
    const [ms, reply] = await timed(() => client.call(tool, { path }));
    assert.ok(LINES.every((line) => reply.includes(line)), `${tool} left lines out.`);
    return ms;
  };
  const measured = await besideFilesystem(rig, "a.txt", side("fs_read_text"), side("read_text_file"));
  return [{ work: "Read 4 KB over MCP", unit: "ms", ...measured, most: 0.6 }];
}

/** The peer neither keeps a journal nor flushes. This is the least that doing so would cost it. */
function writeAndFlush(path: string): number {
  const started = performance.now();
  using file = Deno.openSync(path, { create: true, append: true });
  file.writeSync(BYTES);
  file.syncDataSync();
  return performance.now() - started;
}

async function editOf(rig: Rig, name: string): Promise<Pick<Measurement, "ours" | "beside">> {
  // Each round changes a number, which unlike a change of names makes the syntax check parse the file.
  const wording = (round: number): string => `setting32 = ${round === 0 ? '"a value"' : round};`;
  const side =
    (tool: string, argsOf: (from: string, to: string) => object, receipt: RegExp): Side =>
    async (client, path, round) => {
      const args = { path, ...argsOf(wording(round), wording(round + 1)) };
      const [ms, reply] = await timed(() => client.call(tool, args));
      assert.equal(Deno.readTextFileSync(path), TEXT.replace(wording(0), wording(round + 1)));
      assert.match(reply, receipt);
      assert.doesNotMatch(reply, /syntax/i);
      return ms;
    };
  const peerEdit = side(
    "edit_file",
    (oldText, newText) => ({ edits: [{ oldText, newText }] }),
    /^\+const setting32/m,
  );
  const journal = join(rig.folder(), "journal");
  const { ours, beside } = await besideFilesystem(
    rig,
    name,
    side("fs_replace_text", (from, to) => ({ old: from, new: to }), /change_id/),
    async (...call) => await peerEdit(...call) + writeAndFlush(journal),
  );
  return { ours, beside: { ...beside!, name: `${beside!.name}, plus one write and flush of 4 KB` } };
}

export async function edit(rig: Rig): Promise<Measurement[]> {
  return [{
    work: "One edit, with its journal entry flushed",
    unit: "ms",
    ...await editOf(rig, "a.txt"),
    most: 1,
  }];
}

export async function editSource(rig: Rig): Promise<Measurement[]> {
  const work = "One edit of a source file, journal and syntax check included";
  return [{ work, unit: "ms", ...await editOf(rig, "a.ts"), most: 5 }];
}
