import assert from "node:assert/strict";
import fs from "node:fs";
import { createCanvas } from "@napi-rs/canvas";
import { IS_WINDOWS } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { pictureIn } from "./pixels.js";

/** For 40 by 20 pixels of three bytes each. */
const BMP_HEADER = "424d960900000000000036000000280000002800000014000000010018".padEnd(108, "0");

/** Red on the left, and transparent on the right. */
function halfRed(width, height) {
  const canvas = createCanvas(width, height);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "red";
  pen.fillRect(0, 0, width / 2, height);
  return canvas;
}

test("a large image is scaled to fit, and the reply gives the factor", async (box) => {
  box.write({ "大 图.png": await halfRed(3136, 200).encode("png") });
  const mcp = await box.mcp(["--tools", "img_read"]);
  const reply = await mcp.call("img_read", { path: "大 图.png" });
  assert.match(
    reply.content[0].text,
    /^大 图\.png: PNG, 3136x200, .*\nShown at 1568x100; multiply its coordinates by 2\.$/,
  );
  const shown = await pictureIn(reply);
  assert.deepEqual([shown.width, shown.at(700, 50), shown.at(900, 50)], [1568, "#ff0000", "#ffffff"]);
  assert.equal((await pictureIn(await mcp.call("img_read", { path: "大 图.png", max_side: 16 }))).height, 1);
});

test("formats are told by content, a small image keeps its size, and a photo is turned upright", async (box) => {
  const canvas = halfRed(40, 20);
  const jpeg = await canvas.encode("jpeg");
  const turnedRight = Uint8Array.fromHex(
    "ffd8ffe100224578696600004d4d002a00000008000101120003000000010006000000000000",
  );
  const files = {
    PNG: await canvas.encode("png"),
    JPEG: jpeg,
    WebP: await canvas.encode("webp"),
    GIF: await canvas.encode("gif"),
    AVIF: await canvas.encode("avif"),
    BMP: Uint8Array.fromHex(BMP_HEADER + "0000ff".repeat(40 * 20)),
  };
  box.write({ ...files, turned: new Uint8Array([...turnedRight, ...jpeg.subarray(2)]) });
  const mcp = await box.mcp(["--format", "json", "--tools", "img_read"]);
  for (const path of Object.keys(files)) {
    const reply = await mcp.call("img_read", { path });
    const shown = await pictureIn(reply);
    const { format, width, scale } = JSON.parse(reply.content[0].text);
    assert.deepEqual([format, width, scale, shown.width], [path, 40, 1, 40]);
    assert.match(shown.at(5, 10), /^#f.0.0.$/, path);
  }
  const { width, height } = await mcp.json("img_read", { path: "turned" });
  assert.deepEqual([width, height], [20, 40]);
});

test("an image over the pixel limit is refused by its header, and other files by what they are", async (box) => {
  const header = (await halfRed(8, 8).encode("png")).subarray(0, 33);
  const claiming = (side) => {
    const bytes = new Uint8Array(header);
    for (const at of [16, 20]) new DataView(bytes.buffer).setUint32(at, side);
    return bytes;
  };
  box.write({
    "huge.png": claiming(10_001),
    "cut.png": claiming(10_000),
    "linking.svg": '<svg width="9" height="9"><image href="file:///denied.png"/></svg>',
    "huge.ico": new Uint8Array([
      ...Uint8Array.fromHex("00000100010010100000010020002100000016000000"),
      ...claiming(10_001),
    ]),
    "notes.png": "plain text",
    "empty.png": "",
    "heavy.png": "",
  });
  fs.truncateSync(box.path("heavy.png"), 200 * 1024 ** 2);
  if (!IS_WINDOWS) await new Deno.Command("mkfifo", { args: [box.path("pipe.png")] }).output();
  const mcp = await box.mcp(["--tools", "img_read"]);
  const refusals = {
    "huge.png": /too_large.*10001x10001, over the limit of 100 million pixels/,
    "linking.svg": /SVG format, which cannot be read/,
    "huge.ico": /ICO format, which cannot be read/,
    "heavy.png": /too_large.*200 MB/,
    "cut.png": /damaged PNG/,
    "notes.png": /not an image/,
    "empty.png": /not an image/,
    ...!IS_WINDOWS && { "pipe.png": /FIFO/ },
    ".": /folder/,
    "missing.png": /not_found/,
  };
  for (const [path, message] of Object.entries(refusals)) {
    assert.match(await mcp.error("img_read", { path }), message);
  }
});

test("a file that is cut short is shown with a warning, and one with a trailer is not", async (box) => {
  const canvas = createCanvas(300, 300);
  const pen = canvas.getContext("2d");
  for (let row = 0; row < 300; row += 12) pen.fillText(`${row ** 5} bottles`, row / 2, row);
  const [png, plain] = [await canvas.encode("png"), await canvas.encode("jpeg")];
  const thumbnailsEnd = [0xff, 0xe9, 0, 4, 0xff, 0xd9];
  const jpeg = new Uint8Array([...plain.subarray(0, 2), ...thumbnailsEnd, ...plain.subarray(2)]);
  const mcp = await box.mcp(["--tools", "img_read"]);
  for (const whole of [png, jpeg]) {
    box.write({ cut: whole.subarray(0, -200), trailed: new Uint8Array([...whole, 0xff, 0xda, 0, 0]) });
    assert.match(await mcp.text("img_read", { path: "cut" }), /\nWarning: The file is cut short/);
    assert.doesNotMatch(await mcp.text("img_read", { path: "trailed" }), /Warning/);
  }
});

test("the CLI prints the facts", async (box) => {
  box.write({ "a.webp": await halfRed(2000, 10).encode("webp") });
  assert.match((await box.cli(["img-read", "a.webp"])).stdout, /^a\.webp: WebP, 2000x10, [\d.]+ K?B\n$/);
});
