import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { findProgram, linuxOnly, needs } from "../../support/machine.js";
import { eventually, isAlive, PROGRAM, test } from "../../support/sandbox.js";
import { NEEDS_TERMINAL, onTerminal } from "./terminal.js";

const ON_LINUX = linuxOnly("Linux's sound players");
const KEEP_THE_AUDIO = '/bin/cp "$1" "$HOME/heard.wav"';

/** Puts stand-ins first on PATH for all the players, so that no real one sounds. Those not named fail. */
function installPlayers(box, scripts) {
  const folder = join(box.root, "players");
  fs.mkdirSync(folder);
  for (const name of ["paplay", "pw-play", "aplay", "play"]) {
    fs.writeFileSync(join(folder, name), `#!/bin/sh\n${scripts[name] ?? "exit 3"}\n`, { mode: 0o755 });
  }
  box.env.PATH = `${folder}:${box.env.PATH}`;
}

/** Each beep in the WAV file that the player got: when it starts, its length and its pitch. */
function beepsHeard(box) {
  const file = fs.readFileSync(join(box.home, "heard.wav"));
  assert.match(file.toString("latin1", 0, 40), /^RIFF....WAVEfmt .{20}data$/s);
  const rate = file.readUInt32LE(24);
  const header = [4, 28, 40].map((at) => file.readUInt32LE(at)).concat(
    [20, 22, 32, 34].map((at) => file.readUInt16LE(at)),
  );
  assert.deepEqual(header, [file.length - 8, rate * 2, file.length - 44, 1, 1, 2, 16]);
  const beeps = [];
  for (let at = 0; 44 + at * 2 < file.length; at++) {
    const sample = file.readInt16LE(44 + at * 2);
    if (sample === 0) continue;
    if (!(at - beeps.at(-1)?.last < rate / 200)) beeps.push({ first: at, turns: 0 });
    const beep = beeps.at(-1);
    Object.assign(beep, {
      last: at,
      turns: beep.turns + (Math.sign(sample) !== beep.sign),
      sign: Math.sign(sample),
    });
  }
  return beeps.map(({ first, last, turns }) => {
    const ms = Math.round((last - first) * 1000 / rate);
    return { at: Math.round(first * 1000 / rate), ms, hertz: turns / 2 / (ms / 1000) };
  });
}

test("the player gets the frequency, length, repeats and gaps that were asked for", async (box) => {
  installPlayers(box, { aplay: `echo noise; ${KEEP_THE_AUDIO}` });
  const mcp = await box.mcp(["--format", "json", "--tools", "sound_beep"]);
  const { played, mode, player } = await mcp.json("sound_beep");
  assert.deepEqual([played, mode, player], [true, "player", "aplay"]);
  assert.deepEqual(beepsHeard(box), [{ at: 0, ms: 180, hertz: 1200 }]);
  await mcp.json("sound_beep", { frequency: 440, duration_ms: 250, repeat: 3, interval_ms: 50 });
  assert.deepEqual(beepsHeard(box), [0, 300, 600].map((at) => ({ at, ms: 250, hertz: 440 })));
  for (const frequency of [37, 32_767]) {
    await mcp.json("sound_beep", { frequency, duration_ms: 1000 });
    const [{ ms, hertz }] = beepsHeard(box);
    assert.ok(ms === 1000 && Math.abs(hertz - frequency) <= 1, `${hertz} Hz for ${ms} ms`);
  }
  assert.deepEqual(fs.readdirSync(box.env.TMPDIR).filter((name) => name.endsWith(".wav")), []);
}, ON_LINUX);

test("a cancel stops the player", async (box) => {
  installPlayers(box, { paplay: "echo $$ > ../pid.tmp; /bin/mv ../pid.tmp pid; exec /bin/sleep 600" });
  const mcp = await box.mcp(["--tools", "sound_beep"]);
  const cancel = new AbortController();
  const call = mcp.call("sound_beep", { duration_ms: 10_000, repeat: 20 }, { signal: cancel.signal });
  await eventually(() => box.exists("pid"));
  cancel.abort();
  await assert.rejects(call);
  await eventually(() => !isAlive(Number(box.read("pid"))), "the player to end");
}, ON_LINUX);

test("with no working player it rings the terminal, and not through stdout", async (box) => {
  installPlayers(box, {});
  const { code, screen, stdout } = await onTerminal(box, ["sound-beep", "--json", "--repeat", "2"]).done;
  const { played, mode, reason } = JSON.parse(stdout);
  assert.deepEqual([code, screen, played, mode], [0, "\x07\x07", true, "terminal-bell"]);
  assert.match(reason, /^paplay exited with 3; /);
}, NEEDS_TERMINAL);

test("with no terminal either it says that nothing played", async (box) => {
  installPlayers(box, {});
  const program = [findProgram("setsid"), "--wait", ...PROGRAM];
  const { code, stdout, stderr } = await box.cli(["sound-beep"], { program });
  assert.deepEqual([code, stderr], [1, ""]);
  assert.match(stdout, /^Nothing played: paplay exited with 3; .*no terminal to ring\.\n$/);
}, Deno.build.os === "linux" ? needs({ setsid: findProgram("setsid") }) : ON_LINUX);
