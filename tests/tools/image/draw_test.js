import assert from "node:assert/strict";
import fs from "node:fs";
import { needs } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { pictureIn, pixelsOf } from "./pixels.js";

const FLAGS = ["--format", "json", "--tools", "img_draw"];
const SERIF = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf";

async function drawing(box) {
  const mcp = await box.mcp(FLAGS);
  const draw = async (...shapes) => {
    const { skipped } = await mcp.json("img_draw", { path: "out.png", width: 200, height: 120, shapes });
    assert.deepEqual(skipped, []);
    return await pixelsOf(box.path("out.png"));
  };
  return { mcp, draw };
}

test("every shape covers exactly the pixels that it names", async (box) => {
  const { draw } = await drawing(box);
  const corners = { x1: 10, y1: 20, x2: 49, y2: 39 };
  const whole = { left: 10, top: 20, right: 49, bottom: 39 };

  const rectangle = await draw({ type: "rectangle", ...corners, fill: "red", outline: "blue", width: 3 });
  assert.deepEqual(rectangle.ink(), { ...whole, count: 800 });
  assert.deepEqual(rectangle.where("#ff0000"), { left: 13, top: 23, right: 46, bottom: 36, count: 34 * 14 });
  const reversed = { type: "RECT", x1: "49", y1: 39, x2: 10, y2: 20, fill: "red", outline: "blue", width: 3 };
  assert.equal((await draw(reversed)).hex, rectangle.hex);
  assert.equal((await draw({ type: "rect", ...corners })).where("#000000").count, 116);
  assert.equal((await draw({ type: "rect", ...corners, width: 99 })).where("#000000").count, 800);
  assert.equal(
    (await draw({ type: "rect", ...corners, fill: "red", outline: "none" })).where("#ff0000").count,
    800,
  );

  const ellipse = await draw({ type: "ellipse", ...corners, fill: "lime" });
  const { count: _, ...bounds } = ellipse.ink();
  assert.deepEqual([bounds, ellipse.at(30, 30), ellipse.at(10, 20)], [whole, "#00ff00", "#ffffff"]);

  const across = await draw({ type: "line", x1: 5, y1: 7, x2: 24, y2: 7, color: "#123456" });
  assert.deepEqual(across.where("#123456"), { left: 5, top: 7, right: 24, bottom: 7, count: 20 });
  assert.equal(across.ink().count, 20);
  const down = await draw({ type: "line", x1: 9, y1: 30, x2: 9, y2: 11, width: 4 });
  assert.deepEqual(down.where("#000000"), { left: 7, top: 11, right: 10, bottom: 30, count: 80 });
  assert.equal((await draw({ type: "line", x1: 3, y1: 3, x2: 3, y2: 3 })).at(3, 3), "#000000");

  const triangle = await draw({ type: "polygon", points: [[10, 100], [60, 10], [110, 100]], fill: "navy" });
  assert.deepEqual([triangle.at(60, 60), triangle.at(60, 100), triangle.at(15, 15)], [
    "#000080",
    "#000000",
    "#ffffff",
  ]);
});

test("thousands of shapes are all drawn, in order", async (box) => {
  const { draw } = await drawing(box);
  const dots = Array.from({ length: 2400 }, (_, index) => {
    const [x, y] = [index % 200, Math.floor(index / 200)];
    return { type: "line", x1: x, y1: y, x2: x, y2: y, color: "red" };
  });
  const picture = await draw(...dots, { type: "line", x2: 199, color: "blue" });
  assert.deepEqual([picture.where("#ff0000").count, picture.where("#0000ff").count], [2200, 200]);
});

test("text hangs from its top-left corner, at its size, in Chinese and on several lines", async (box) => {
  const { draw } = await drawing(box);
  const write = (text, more) => draw({ type: "text", x: 30, y: 10, text, font_size: 40, ...more });
  const one = (await write("国")).ink();
  assert.ok(one.left >= 30 && one.left < 38 && one.top >= 10 && one.top < 22, JSON.stringify(one));
  assert.ok(one.bottom - one.top > 30 && (await write("国", { font_size: 20 })).ink().bottom < 36);
  assert.notEqual((await write("中")).hex, (await write("文")).hex, "missing glyphs would look alike");
  assert.equal((await write("国\n国")).ink().bottom, one.bottom + 50);
  assert.equal((await write("国\r\n国")).hex, (await write("国\n国")).hex);
});

test("font_path is used, also under an odd name, and is subject to the path policy", async (box) => {
  box.write({ '字 "a".ttf': fs.readFileSync(SERIF), "secret.ttf": fs.readFileSync(SERIF) });
  const text = { type: "text", text: "Serif", font_size: 40 };
  box.configure({ deny: ["secret.ttf"] });
  const { mcp, draw } = await drawing(box);
  const plain = (await draw(text)).hex;
  assert.notEqual((await draw({ ...text, font_path: '字 "a".ttf' })).hex, plain);
  assert.equal((await draw(text)).hex, plain);
  assert.match(
    await mcp.error("img_draw", { path: "x.png", shapes: [{ ...text, font_path: "secret.ttf" }] }),
    /refused/,
  );
}, needs({ "DejaVu Serif": fs.existsSync(SERIF) }));

test("a bad shape is skipped with its reason, and the others are drawn", async (box) => {
  const { mcp } = await drawing(box);
  const bad = [
    [{ type: "circle" }, /type: .*"ellipse"/],
    [7, /expected object/],
    [{ type: "line", x1: "left" }, /x1: .*number/],
    [{ type: "line", width: 0 }, /width: .*1/],
    [{ type: "rect", x2: 9, y2: 9, fill: "red", outline: "reddish" }, /outline "reddish" is not a colour/],
    [{ type: "polygon" }, /two or more points/],
    [{ type: "polygon", points: Array(5001).fill([0, 0]) }, /points: .*5000/],
    [{ type: "text", text: "a", font_path: "." }, /not a font file/],
  ];
  const shapes = [...bad.map(([shape]) => shape), {
    type: "line",
    x1: 20,
    y1: 5,
    x2: 22,
    y2: 5,
    colour: "red",
  }];
  const result = await mcp.json("img_draw", { path: "a.png", width: 30, height: 30, shapes });
  assert.deepEqual([result.shape_count, result.skipped.length], [1, bad.length]);
  bad.forEach(([, reason], index) => assert.match(result.skipped[index], reason));
  assert.match(result.warnings[0], /"colour".*Did you mean color/);
  assert.equal((await pixelsOf(box.path("a.png"))).ink().count, 3);
});

test("the format comes from the argument, then the name, then is PNG", async (box) => {
  const { mcp } = await drawing(box);
  const signatures = { PNG: /^\x89PNG/, JPEG: /^\xff\xd8\xff/, WEBP: /^RIFF....WEBP/s };
  const cases = [["a.JPG", null, "JPEG"], ["新/b.webp", null, "WEBP"], ["c", null, "PNG"], [
    "d.png",
    "jpg",
    "JPEG",
  ]];
  for (const [path, format, expected] of cases) {
    const result = await mcp.json("img_draw", {
      path,
      format,
      width: 8,
      height: 8,
      background: "transparent",
    });
    assert.equal(result.format, expected);
    assert.match(box.read(path, "latin1"), signatures[expected]);
    assert.equal((await pixelsOf(box.path(path))).at(4, 4), expected === "JPEG" ? "#ffffff" : "#00000000");
  }
});

test("what cannot be drawn is refused, and the file stays as it was", async (box) => {
  box.write({ "a.png": "old" });
  const { mcp } = await drawing(box);
  const refusals = [
    [{ width: 20000, height: 20000 }, /too_large.*100 million/],
    [{ format: "webp", width: 17000, height: 1 }, /16383/],
    [{ format: "tiff" }, /TIFF pictures cannot be written/],
    [{ path: "a.svg" }, /SVG pictures cannot be written/],
    [{ background: "#12" }, /is not a colour/],
    [{ path: "../outside.png" }, /outside the workspace/],
  ];
  for (const [args, message] of refusals) {
    assert.match(await mcp.error("img_draw", { path: "a.png", ...args }), message);
  }
  assert.deepEqual([fs.readdirSync(box.dir), box.read("a.png")], [["a.png"], "old"]);
});

test("the reply holds a preview that is scaled down", async (box) => {
  const { mcp } = await drawing(box);
  const preview = await pictureIn(
    await mcp.call("img_draw", { path: "a.png", width: 4096, height: 64, background: "teal" }),
  );
  assert.deepEqual([preview.width, preview.height, preview.at(500, 8)], [1024, 16, "#008080"]);
});

test("the CLI draws, fails on a skipped shape, and its write can be undone", async (box) => {
  box.write({ "a.png": "old" });
  const shapes = '[{"type":"line"},{"type":"star"}]';
  const { code, stdout, stderr } = await box.cli(["img-draw", "a.png", "--width", "9", "--shapes", shapes]);
  assert.equal(code, 1);
  assert.match(stdout, /^Drew 1 shape into a\.png \(PNG, 9x1024, /);
  assert.match(stderr, /^Skipped shapes\[1\]: type/);
  await box.json(["fs-undo"]);
  assert.equal(box.read("a.png"), "old");
});
