import assert from "node:assert/strict";
import { loadImage } from "@napi-rs/canvas";
import { generatePage } from "../../../../scripts/ocr/pages.ts";
import { Camera, isFound } from "../../../../scripts/ocr/screenshots.ts";
import { HELD_OUT_WORDS, TUNING_WORDS } from "../../../../scripts/ocr/vocabulary.ts";
import { plainText } from "../../../../tools/_engines/ocr/entry.ts";
import { findText } from "../../../../tools/computer/_lib/match_text.ts";
import { languageFiles } from "../../../../tools/_engines/ocr/languages.ts";
import { layOut } from "../../../../tools/_engines/ocr/layout.ts";
import { recognize } from "../../../../tools/_engines/ocr/recognize.ts";
import { loadModels } from "../../../../tools/_engines/ocr/tesseract.ts";
import { drawView } from "../../../../tools/_engines/ocr/view.ts";
import { test } from "../../../support/sandbox.js";
import { WITH_BROWSER } from "../desktop_support.js";
import { addGrain, picture, randomBytes, write } from "./pictures_support.js";

const read = async (source) => await recognize(await loadImage(source), {}, new AbortController().signal);

// Tuning pages, so that mending this test never tunes the engine on the held-out ones.
test("95% of the labels are found on a light English page and a dark Chinese one", async (box) => {
  const camera = new Camera(box.dir);
  box.defer(() => camera.close());
  for (const number of [0, 3]) {
    const { path, labels } = await camera.shoot(generatePage("tuning", number).html);
    const entries = await read(path);
    const missed = labels.filter((label) => !isFound(label, entries)).map(({ text }) => text);
    assert.ok(labels.length > 50 && missed.length <= labels.length * 0.05, `Missed: ${missed}`);
  }
}, WITH_BROWSER);

test("no held-out label is among the tuning words", () => {
  for (const language of ["en", "zh"]) {
    const [heldOut, tuning] = [HELD_OUT_WORDS, TUNING_WORDS].map((words) => new Set(words[language].labels));
    assert.deepEqual([...heldOut.intersection(tuning)], []);
  }
});

test("a tilted, grainy scan is read, and its words are placed on the tilted page", async () => {
  const lines = ["The committee met on Tuesday to review the budget", "Several members asked for more time"];
  const tilt = 0.05;
  const entries = await read(picture(800, 220, "#e8e2d0", (pen) => {
    pen.rotate(tilt);
    lines.forEach((line, row) => write(pen, line, 400, 60 + 60 * row, { size: 28, colour: "#333" }));
    addGrain(pen, 25);
  }));
  assert.equal(plainText(entries), lines.join("\n"));
  const [{ center }] = findText(entries, { text: "budget" });
  assert.ok(center.x > 650 && Math.abs(center.y - 60 - center.x * tilt) < 6, JSON.stringify(center));
});

test("huge letters, and white ones on nothing, are read", async () => {
  const style = { colour: "white" };
  const poster = picture(
    700,
    220,
    "#c00",
    (pen) => write(pen, "开业大吉", 350, 110, { ...style, size: 150 }),
  );
  assert.equal(plainText(await read(poster)), "开业大吉");
  const logo = picture(240, 50, "transparent", (pen) => write(pen, "White on nothing", 120, 25, style));
  assert.equal(plainText(await read(logo)), "White on nothing");
});

test("a Chinese word in an English line is read as Chinese", async () => {
  const line = "Signed in as 张伟 on Monday";
  const banner = picture(300, 40, "white", (pen) => write(pen, line, 150, 20, { size: 14 }));
  assert.equal(plainText(await read(banner)), line);
});

test("a busy wallpaper costs few readings, and hides no window's text", async () => {
  const desktop = picture(640, 400, "#573", (pen) => {
    const bytes = randomBytes(12_000);
    while (bytes.length > 0) {
      const [x, y, shade, size] = bytes.splice(0, 4);
      pen.fillStyle = `hsl(100 40% ${15 + shade / 4}%)`;
      pen.fillRect(x * 2.5, y * 1.6, 2 + size % 7, 3 + size / 20);
    }
    addGrain(pen, 14);
    pen.fillStyle = "#eee";
    pen.fillRect(170, 150, 300, 100);
    write(pen, "Keep your changes?", 320, 200, { size: 14 });
  });
  const whole = { left: 0, top: 0, right: 640, bottom: 400 };
  const { lines } = layOut((await drawView(await loadImage(desktop), whole, { scale: 1, tilt: 0 })).pixels);
  assert.ok(
    lines.length < 15 && lines.every(({ top, bottom }) => bottom - top < 100),
    `${lines.length} lines`,
  );
  assert.equal(findText(await read(desktop), { text: "Keep your changes?" }).length, 1);
});

test("damaged language data is named in an error", async (box) => {
  box.write({ "eng.gz": "not a model" });
  await assert.rejects(loadModels({ ...languageFiles(), eng: box.path("eng.gz") }), {
    code: "unavailable",
    message: /eng\.gz cannot be used/,
  });
});
