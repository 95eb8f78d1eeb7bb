// The arithmetic for systems on which the other tests cannot run.
import assert from "node:assert/strict";
import { wheelUnits } from "../../../tools/computer/_lib/driver/desktop.ts";
import { geometryOf, pointerPosition } from "../../../tools/computer/_lib/driver/screen.ts";
import { readChord } from "../../../tools/computer/_lib/keys.ts";

Deno.test("a screenshot's pixel maps to the pointer's position on each system", () => {
  for (
    const [os, reported, size, pointer] of [
      ["darwin", { x: -1440, y: 0, width: 1440, height: 900, scale: 2 }, [2880, 1800], { x: -940, y: 250 }],
      ["windows", { x: 1920, y: 0, width: 2560, height: 1440, scale: 1.5 }, [2560, 1440], {
        x: 2920,
        y: 500,
      }],
      ["linux", { x: 1097, y: 0, width: 780, height: 438, scale: 1.75 }, [1366, 768], { x: 2920, y: 500 }],
    ]
  ) {
    const geometry = geometryOf(reported, os);
    assert.deepEqual([geometry.width, geometry.height], size, os);
    assert.deepEqual(pointerPosition(geometry, { x: 1000, y: 500 }), pointer, os);
  }
});

Deno.test("any scroll moves at least one notch", () => {
  assert.deepEqual([5, -600, 0].map((pixels) => wheelUnits(pixels, "linux")), [-1, 5, 0]);
  assert.equal(wheelUnits(600, "darwin"), -600);
});

Deno.test("chords are read in the spellings that models use", () => {
  for (
    const [given, chord] of [
      [["A", "CTRL"], ["Control", "a"]],
      [["cmd+shift+KeyT"], ["Meta", "Shift", "t"]],
      [["ctrl++"], ["Control", "+"]],
      [["+"], ["+"]],
      [["A"], ["A"]],
      [["Page_Down"], ["PageDown"]],
      [["return"], ["Enter"]],
      [[" "], ["Space"]],
    ]
  ) assert.deepEqual(readChord(given), chord);
  assert.throws(() => readChord(["中"]), { next: "Send text with a type action." });
});
