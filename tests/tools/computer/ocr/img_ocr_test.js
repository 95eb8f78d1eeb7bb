import assert from "node:assert/strict";
import { test } from "../../../support/sandbox.js";
import { PATIENT } from "../desktop_support.js";
import { picture, write } from "./pictures_support.js";

const FORM = picture(400, 140, "white", (pen) => {
  write(pen, "Delivery address", 120, 30);
  write(pen, "收货地址", 320, 30);
  pen.fillStyle = "#15803d";
  pen.fillRect(240, 80, 120, 40);
  write(pen, "Continue", 300, 100, { colour: "white" });
});

const isNear = ({ x, y }, [wantedX, wantedY]) => Math.hypot(x - wantedX, y - wantedY) <= 4;

test("the CLI prints a picture's rows, and exits with 1 when there are none", async (box) => {
  box.write({ "表单 1.png": FORM, "dot.png": picture(1, 1, "white") });
  const read = await box.cli(["img-ocr", "表单 1.png"]);
  assert.deepEqual([read.code, read.stdout], [0, "Delivery address\t收货地址\nContinue\n"]);
  const blank = await box.cli(["img-ocr", "dot.png"]);
  assert.deepEqual([blank.code, blank.stdout, blank.stderr], [1, "", "No text was found in dot.png.\n"]);
});

test("positions are the whole picture's, in either form of a region", async (box) => {
  box.write({ "form.png": FORM });
  const mcp = await box.mcp();
  for (const region of [{ x: 200, y: 70, width: 900, height: 900 }, { left: 200.4, top: 70 }]) {
    const reply = await mcp.text("img_ocr", { path: "form.png", positions: true, region }, PATIENT);
    const [, x, y] = /^(\d+),(\d+) Continue$/.exec(reply) ?? assert.fail(reply);
    assert.ok(isNear({ x, y }, [300, 100]), reply);
  }
});

test("a reply that is too long goes on at its offset", async (box) => {
  const words = ["apple", "bridge", "candle", "dragon", "engine", "forest", "garden", "harbour"];
  const list = picture(
    160,
    340,
    "white",
    (pen) => words.forEach((word, row) => write(pen, word, 80, 30 + 40 * row)),
  );
  box.write({ "list.png": list });
  const mcp = await box.mcp(["--format", "json", "--max-output", "2600"]);
  const read = (args) => mcp.json("img_ocr", { path: "list.png", ...args }, PATIENT);
  const parts = [await read()];
  while (parts.at(-1).next_offset) parts.push(await read({ offset: parts.at(-1).next_offset }));
  assert.ok(parts.length > 1);
  assert.deepEqual(parts.flatMap(({ entries }) => entries.map(({ index, text }) => [index, text])), [
    ...words.entries(),
  ]);
  assert.equal((await read({ min_confidence: 1 })).entry_count, 0);
});

test("what is no picture, or no part of one, is a clear error", async (box) => {
  box.write({ "form.png": FORM, "notes.png": "plain text" });
  const mcp = await box.mcp();
  assert.match(await mcp.error("img_ocr", { path: "notes.png" }), /is not an image/);
  assert.match(await mcp.error("img_ocr", { path: "absent.png" }), /not_found/);
  for (
    const region of [{ x: 400 }, { x: -50, width: 20 }, { left: 300, right: 100 }, { top: 9, bottom: 9.2 }]
  ) {
    assert.match(await mcp.error("img_ocr", { path: "form.png", region }), /covers nothing of the 400x140/);
  }
});

test("a cancelled reading does not hold up the next", async (box) => {
  const wall = picture(900, 4000, "white", (pen) => {
    for (let y = 20; y < 4000; y += 30) {
      write(pen, "Many more words to read, line after line after line", 450, y);
    }
  });
  box.write({ "wall.png": wall, "form.png": FORM });
  const mcp = await box.mcp();
  const cancel = new AbortController();
  const options = { ...PATIENT, signal: cancel.signal, onprogress: () => cancel.abort() };
  await assert.rejects(mcp.call("img_ocr", { path: "wall.png" }, options), /abort/i);
  assert.match(await mcp.text("img_ocr", { path: "form.png" }, PATIENT), /^Delivery address/);
});
