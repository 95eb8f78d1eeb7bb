import assert from "node:assert/strict";
import fs from "node:fs";
import { tickLabels } from "../../../tools/ui/_lib/chart/ticks.ts";
import { NEEDS_WINDOWS, PATIENTLY, startDesktop } from "../../support/dialogs.js";
import { eventually, test } from "../../support/sandbox.js";
import { pictureIn, pixelsOf } from "../image/pixels.js";

const FLAGS = ["--format", "json", "--tools", "ui_line_chart"];

async function charting(box) {
  const mcp = await box.mcp(FLAGS);
  const plot = async (args) => {
    const { path } = await mcp.json("ui_line_chart", { show: false, width: 3, height: 2, ...args });
    return await pixelsOf(path);
  };
  return { mcp, plot };
}

test("by default a chart goes to the scratch folder, with a preview, and says why it is not shown", async (box) => {
  const { mcp } = await charting(box);
  const reply = await mcp.call("ui_line_chart", { y: [1, "3", 2] });
  const result = JSON.parse(reply.content[0].text);
  assert.ok(result.path.startsWith(box.env.TMPDIR) && result.change_id, result.path);
  assert.deepEqual(fs.readdirSync(box.dir), []);
  assert.deepEqual([result.title, result.point_count, result.shown], ["Line chart", 3, false]);
  assert.match(result.show_error, /DISPLAY|SSH/);
  const [saved, preview] = [await pixelsOf(result.path), await pictureIn(reply)];
  assert.deepEqual([saved.width, saved.height, saved.at(0, 0), preview.hex], [
    960,
    600,
    "#ffffff",
    saved.hex,
  ]);
  const line = saved.where("#1f77b4");
  assert.equal(
    saved.at(Math.round((line.left + line.right) / 2), line.top + 4),
    "#1f77b4",
    "the peak is in the middle",
  );
});

test("every marker and line code draws something of its own", async (box) => {
  const { plot } = await charting(box);
  const seen = new Map();
  const styles = [
    ...[..."o.,^>v<sDdphH8*PX+x|_1234"].map((marker) => ({ marker, line_style: "None" })),
    ...["-", "--", "-.", ":"].map((line_style) => ({ marker: "", line_style })),
  ];
  for (const style of styles) {
    const { hex } = await plot({ y: [1, 2], ...style });
    assert.equal(seen.get(hex), undefined, JSON.stringify(style));
    seen.set(hex, style);
  }
  assert.equal(
    seen.get((await plot({ y: [1, 2], marker: "none", line_style: "dashed" })).hex).line_style,
    "--",
  );
  const colours = { r: "#ff0000", C2: "#2ca02c", "tab:purple": "#9467bd", "0.2": "#333333", teal: "#008080" };
  for (const [line_color, css] of Object.entries(colours)) {
    assert.ok((await plot({ y: [1, 2], line_color })).where(css).count > 100, line_color);
  }
});

test("series get their own colours, places and names, and unsorted x stays in view", async (box) => {
  const { plot } = await charting(box);
  const chart = (name) =>
    plot({
      width: 5,
      height: 4,
      x: [1, 2],
      series: [{ name, y: [9, 9] }, { name: "b", x: [3, 4], y: [1, 1] }],
    });
  const two = await chart("中");
  const [high, low] = [two.where("#1f77b4"), two.where("#ff7f0e")];
  assert.ok(high.bottom < low.bottom && high.right < low.right && high.left < low.left);
  assert.notEqual(two.hex, (await chart("文")).hex);
  const dots = (x) => plot({ x, y: [5, 5, 5], line_style: "" });
  assert.equal((await dots([50, 100, 0])).hex, (await dots([0, 50, 100])).hex);
  assert.notEqual(
    (await plot({ y: [1, 2], categories: ["一", "二"] })).hex,
    (await plot({ y: [1, 2], categories: ["三", "四"] })).hex,
  );
  assert.ok((await plot({ y: [7] })).where("#1f77b4").count > 20, "a single point shows");
  assert.ok((await plot({ y: [1, 2], grid: false })).ink().count < (await plot({ y: [1, 2] })).ink().count);
});

test("many series keep colours of their own, and a legend that does not fit is reported", async (box) => {
  const { mcp } = await charting(box);
  const series = Array.from({ length: 24 }, (_, index) => ({ name: `series ${index}`, y: [index, index] }));
  const draw = (side) => mcp.json("ui_line_chart", { series, show: false, width: side, height: side });
  assert.match((await draw(3)).warnings[0], /legend has no room/);
  const { path, warnings } = await draw(6);
  assert.equal(warnings, undefined);
  const picture = await pixelsOf(path);
  const rows = Array.from({ length: picture.height }, (_, y) => picture.at(400, y));
  const solid = new Set(rows.filter((colour, y) => colour === rows[y + 1] && colour !== "#ffffff"));
  assert.ok(solid.size >= series.length, `${solid.size} colours`);
});

test("a long line is unbroken, and its dashes run on as a short one's do", async (box) => {
  const { plot } = await charting(box);
  const level = async (length, line_style) => {
    const x = Array.from({ length }, (_, index) => index / (length - 1) + 0.25);
    const picture = await plot({ x, y: x.map(() => 5), marker: "", line_style, grid: false });
    const { left, right, top, bottom } = picture.where("#1f77b4");
    return Array.from(
      { length: right - left },
      (_, at) => picture.at(left + at, Math.ceil((top + bottom) / 2)),
    );
  };
  assert.deepEqual((await level(3000, "-")).filter((colour) => !/^#1.7.b.$/.test(colour)), []);
  const gaps = async (length) => (await level(length, "--")).join("").match(/(#ffffff)+/g).length;
  assert.equal(await gaps(3000), await gaps(2));
});

Deno.test("ticks are labelled with the digits that tell them apart, and no more", () => {
  const cases = [
    [[2019, 2020], "2019 2020"],
    [[-5000, 0, 25_000], "-5,000 0 25,000"],
    [[-0, 0.15, 0.1 + 0.2], "0.00 0.15 0.30"],
    [[99.991, 99.992], "99.991 99.992"],
    [[0, 0.000015, 0.00003], "0 1.5e-5 3e-5"],
    [[9.8e299, 1e300], "9.8e+299 1e+300"],
  ];
  for (const [values, labels] of cases) assert.equal(tickLabels(values).join(" "), labels);
});

test("data that cannot be plotted is refused with the cause", async (box) => {
  const { mcp } = await charting(box);
  const refusals = [
    [{}, /y is required/],
    [{ y: [1, 2], x: [1] }, /x has 1 value and y has 2/],
    [
      { categories: ["a", "b"], series: [{ name: "s", y: [1] }] },
      /categories has 2 values and series .*s.* has 1/,
    ],
    [{ y: [1], x: [1], categories: ["a"] }, /both place the points/],
    [{ y: [1], marker: "O" }, /marker .* is not known.*o \. ,/],
    [{ y: [1], line_style: "~" }, /line_style .* is not known/],
    [{ y: [1], line_style: "", marker: "" }, /nothing would show/],
    [{ y: [1], line_color: "bleu" }, /not a colour/],
    [{ y: [1], width: 30, height: 30, dpi: 600 }, /too_large/],
    [{ y: Array(200_001).fill(0) }, /too_large.*200000/],
  ];
  for (const [args, message] of refusals) {
    assert.match(await mcp.error("ui_line_chart", { path: "a.png", ...args }), message);
  }
  assert.equal(box.exists("a.png"), false);
});

test("the CLI takes the values as words, and the title follows the locale", async (box) => {
  const words = ["ui-line-chart", "3", "-1.5", "4", "--no-show", "--path", "图.jpg", "--dpi", "60"];
  const { title, point_count } = await box.json(words, { env: { LANG: "zh_CN.UTF-8" } });
  assert.deepEqual([title, point_count, (await pixelsOf(box.path("图.jpg"))).width], ["折线图", 3, 480]);
});

test("show opens a window that closes by itself, or on a cancel", async (box) => {
  const person = await startDesktop(box);
  const { mcp } = await charting(box);
  const cancel = new AbortController();
  const args = { y: [1, 3, 2], line_color: "#ff00ff" };
  const showing = mcp.call("ui_line_chart", { ...args, display_seconds: 120 }, {
    ...PATIENTLY,
    signal: cancel.signal,
  });
  await eventually(async () => await person.countPixels([255, 0, 255]) > 500, "the chart on the screen");
  cancel.abort();
  await assert.rejects(showing);
  await eventually(async () => await person.countPixels([255, 0, 255]) === 0, "the window to close");
  const { shown, show_error } = await mcp.json("ui_line_chart", { ...args, display_seconds: 1 }, PATIENTLY);
  assert.deepEqual([shown, show_error, await person.countPixels([255, 0, 255])], [true, null, 0]);
}, NEEDS_WINDOWS);
