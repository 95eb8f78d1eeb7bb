import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import * as fc from "fast-check";
import { applyPatch } from "diff";
import iconv from "iconv-lite";
import { posixOnly } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { bytes } from "../../support/trees.js";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le").toString("latin1");

const EDITS = [
  ["fs_write_text", "\x81\n", { content: "é", encoding: "cp1252", append: true }, "\x81\n\xE9"],
  ["fs_replace_text", "x=1\n#\xA1\xC1\n", { old: "1", new: "2", encoding: "euc-jp" }, "x=2\n#\xA1\xC1\n"],
  ["fs_replace_text", "\xEE\xE0=1", { old: "1", new: "あ", encoding: "shift_jis" }, "\xEE\xE0=\x82\xA0"],
  ["fs_replace_text", "\xF9\xF9\xA2\xA41", { old: "══1", new: "══2", encoding: "big5" }, "\xF9\xF9\xA2\xA42"],
  ["fs_replace_text", "\x81=1", { old: "1", new: "é", encoding: "windows-1252" }, "\x81=\xE9"],
  ["fs_replace_text", "// it\x92s\n\na\n", { old: "a", new: "b" }, "// it\x92s\n\nb\n"],
  [
    "fs_patch_lines",
    "\xE4\xB8\r\na\r\n\xF0\x9F",
    { start_line: 2, content: "b" },
    "\xE4\xB8\r\nb\r\n\xF0\x9F",
  ],
  ["fs_replace_batch", "a\n\xD6\xD0\na\n", { old: "a", new: "bb" }, "bb\n\xD6\xD0\nbb\n"],
  ["fs_replace_text", "a=1\n#\x99\n", { old: "1", new: "2", encoding: "windows-1252" }, "a=2\n#\x99\n"],
  ["fs_replace_text", "\xD6\xD0\nx\n", { old: "x", new: "文", encoding: "gbk" }, "\xD6\xD0\n\xCE\xC4\n"],
  ["fs_replace_text", utf16("中\r\nx\r\n"), { old: "中\nx", new: "文\ny" }, utf16("文\r\ny\r\n")],
  ["fs_replace_text", "a\r\nb\r\n", { old: "a\nb", new: "x\ny\nz" }, "x\r\ny\r\nz\r\n"],
  ["fs_replace_text", "a\r\nb\nc", { old: "b", new: "B" }, "a\r\nB\nc"],
  ["fs_replace_text", "a\r\nb\nc\r\n", { old: "a\nb\nc", new: "a\nnew\nb\nc" }, "a\r\nnew\r\nb\nc\r\n"],
  ["fs_replace_text", "a\r\nb\r\n", { old: "\r\n", new: "\n", count: 0 }, "a\nb\n"],
  ["fs_replace_text", "X", { old: "X", new: "$$ $& \\n" }, "$$ $& \\n"],
  ["fs_replace_text", "a  b  c", { old: "  ", new: "\t", count: 1 }, "a\tb  c"],
  ["fs_replace_text", "\xEF\xBB\xBFa\xEF\xBF\xBD", { old: "a", new: "b" }, "\xEF\xBB\xBFb\xEF\xBF\xBD"],
  [
    "fs_replace_regex",
    "k=1\r\nj=2\r\n",
    { pattern: "^(\\w)=(?P<n>\\d)$", repl: "\\g<n>\\n\\1", flags: "m" },
    "1\r\nk\r\n2\r\nj\r\n",
  ],
  ["fs_replace_regex", "\xEF\xBB\xBFab\n", { pattern: "\\Aa|b$", repl: "[\\g<0>]" }, "\xEF\xBB\xBF[a][b]\n"],
  ["fs_replace_regex", "ab", { pattern: "(x)?a", repl: "<\\1>" }, "<>b"],
  ["fs_write_text", "\xEF\xBB\xBFold", { content: "é" }, "\xEF\xBB\xBF\xC3\xA9"],
  ["fs_write_text", "\xEF\xBB\xBFold", { content: "\ufeffx" }, "\xEF\xBB\xBFx"],
  ["fs_write_text", utf16("a"), { content: "中", append: true }, utf16("a中")],
  ["fs_write_text", "", { content: "a", encoding: "utf_16" }, utf16("a")],
  ["fs_write_text", "a", { content: "b", encoding: "utf-8-sig", append: true }, "ab"],
  ["fs_write_text", "a\r\n", { content: "b\n", newline: "keep" }, "b\r\n"],
  ["fs_write_text", "a\r\n", { content: "b\nc\n" }, "b\r\nc\r\n"],
  ["fs_write_text", "a\r\n", { content: "b\n", append: true }, "a\r\nb\r\n"],
  ["fs_write_text", "a\r\n", { content: "b\n", newline: "lf" }, "b\n"],
  ["fs_create", "a\r\n", { content: "b\n", overwrite: true }, "b\r\n"],
  ["fs_write_text", "\xD6\xD0", { content: "é", encoding: "utf-8" }, "\xC3\xA9"],
  ["fs_replace_regex", "ab", { pattern: "(a)", repl: "$1", force: true }, "$1b"],
  ["fs_replace_regex", "ab", { pattern: "(a)", repl: "$5 ${x}" }, "$5 ${x}b"],
  ["fs_write_text", "a\n", { content: "b\r\nc\n" }, "b\r\nc\n"],
  ["fs_patch_lines", "a\nb\nc\n", { start_line: 2, content: "X" }, "a\nX\nc\n"],
  ["fs_patch_lines", "a\r\nb\r\nc", { start_line: 3, content: "X\nY\n" }, "a\r\nb\r\nX\r\nY"],
  ["fs_patch_lines", "a\nb", { start_line: 3, end_line: 2, content: "c" }, "a\nb\nc"],
  ["fs_patch_lines", "a\nb", { start_line: 2 }, "a"],
  ["fs_patch_lines", "a\fb\nc\n", { start_line: 2, end_line: 1, content: "X" }, "a\fb\nX\nc\n"],
  ["fs_patch_lines", "\xEF\xBB\xBFa\n", { start_line: 1, end_line: 0, content: "X" }, "\xEF\xBB\xBFX\na\n"],
  ["fs_patch_lines", "", { start_line: 1, end_line: 0, content: "X" }, "X\n"],
];

const REFUSALS = [
  ["fs_replace_text", "a=1 #\x99\n", { old: "1", new: "2" }, /offset 5.*encoding/s],
  ["fs_replace_text", "a=1\n#\x99\n", { old: "1", new: "é" }, /offset 5.*encoding/s],
  ["fs_replace_text", "\xD6\xD0\n", { old: "中", new: "x" }, /not valid utf-8/],
  // The second byte of this Shift_JIS character is a backslash.
  ["fs_replace_text", "\x95\\\n", { old: "\\", new: "/" }, /not valid utf-8/],
  ["fs_replace_text", "a\n\x99\n", { old: "a\n", new: "a" }, /not valid utf-8/],
  ["fs_replace_regex", "a\x81b", { pattern: "a.b", repl: "c", encoding: "windows-1252" }, /offset 1 \(0x81/],
  ["fs_replace_text", "\xF0\x9F\x98\x80", { old: "\ude00", new: "x" }, /lone surrogate/],
  ["fs_replace_text", "one\ntwo\n", { old: "1\tone\n2\ttwo", new: "" }, /holds line numbers/],
  ["fs_replace_text", "one\ntwo\n", { old: "one\n     2→two", new: "" }, /holds line numbers/],
  ["fs_replace_text", "x = a\xC2\xA0b;\n", { old: "a b", new: "" }, /line has U\+00A0.*text has U\+0020/],
  [
    "fs_replace_text",
    "\xE2\x80\x8Bx\nfoo\xE2\x80\x8Bbar\n",
    { old: "x\nfoobar", new: "" },
    /line has U\+200B/,
  ],
  ["fs_replace_text", "it's\n", { old: "it’s", new: "" }, /U\+0027.*U\+2019/],
  ["fs_replace_text", "cafe\xCC\x81\n", { old: "café", new: "" }, /form NFD/],
  ["fs_replace_regex", "a\r\nb", { pattern: "a\\r\\nb" }, /sees every CRLF as LF/],
  ["fs_write_text", "keep", { content: "x", encoding: "constructor" }, /Unknown encoding/],
  ["fs_replace_text", "\xD6\xD0\nx\n", { old: "x", new: "😀", encoding: "gbk" }, /gbk cannot hold.*U\+1F600/],
  ["fs_replace_text", "\tgo()", { old: "    go()", new: "" }, /line 1:\n1\t\tgo\(\).*1 tab.*4 spaces/s],
  ["fs_replace_text", "one\nreturn total;\n", { old: "retrun total", new: "" }, /nearest is line 2/],
  ["fs_replace_text", "x\nx\n", { old: "x", new: "y", expected_count: 1 }, /Found 2 matches.*lines 1, 2/],
  ["fs_replace_text", "x", { old: "x", new: "\ud83d" }, /lone surrogate/],
  ["fs_replace_text", "x\0y", { old: "x", new: "z" }, /binary/],
  ["fs_replace_regex", "foo", { pattern: "foo(" }, /syntax error.*missing \)/],
  ["fs_replace_regex", "foo", { pattern: "o", repl: "\\q" }, /bad escape/],
  ["fs_replace_regex", "foo", { pattern: "o", repl: "\\1" }, /no such group/],
  ["fs_replace_regex", "a\nb\n", { pattern: "^b" }, /"flags":"m"/],
  ["fs_write_text", "keep", { content: "中", encoding: "ascii" }, /ascii cannot hold/],
  ["fs_write_text", "keep", { content: "x", encoding: "uft-8" }, /Unknown encoding/],
  ["fs_write_text", "keep", {}, /content is required/],
  ["fs_write_text", "\xD6\xD0\n", { content: "文", append: true }, /not valid utf-8/],
  ["fs_patch_lines", "a\n", { start_line: 5, content: "x" }, /has 1 line/],
  ["fs_create", "keep", {}, /already exists/],
  ["fs_write_text", "\xD6\xD0\n", { content: "文", overwrite: true }, /not valid utf-8.*"encodings"/s],
  ["fs_replace_text", "keep", { old: "keep" }, /new is required.*"new":""/s],
  [
    "fs_replace_text",
    "x = 1\nmax = 1\nidx = 10",
    { old: "x = 1", new: "" },
    /2\tmax = 1\n3\tidx = 10.*"count":0/s,
  ],
  ["fs_replace_regex", "ab", { pattern: "(a)", repl: "f($1)" }, /\\g<1>.*"force":true/],
  ["fs_replace_batch", "ab", { old: "(?P<n>a)", new: "${n}", regex: true }, /\\g<n>/],
];

test("an edit changes only the bytes asked for, and undo brings them back", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  for (const [tool, before, args, after] of EDITS) {
    box.write({ f: bytes(before) });
    await mcp.text("fs_read_text", { path: "f" });
    const { change_id } = await mcp.json(tool, { path: "f", ...args });
    assert.equal(box.read("f", "latin1"), after, JSON.stringify([tool, args]));
    await mcp.json("fs_undo", { change_id });
    assert.equal(box.read("f", "latin1"), before);
  }
});

test("a refused edit names the cause and leaves the file alone", async (box) => {
  const mcp = await box.mcp();
  for (const [tool, before, args, message] of REFUSALS) {
    box.write({ f: bytes(before) });
    const text = await mcp.error(tool, { path: "f", ...args });
    assert.ok(message.test(text) || message.test(JSON.stringify(text)), text);
    assert.equal(box.read("f", "latin1"), before);
  }
});

test("a reply shows a short diff", async (box) => {
  box.write({ f: "1\n2\n3\n4\nab\n6\n7\n8\n" });
  const mcp = await box.mcp();
  const text = await mcp.text("fs_replace_regex", { path: "f", pattern: "(a)b", repl: "\\1" });
  assert.match(
    text,
    /^f: 1 replacement \(change_id \w+\)\n@@ -3,5 \+3,5 @@\n 3\n 4\n-ab\n\+a\n 6\n 7$/,
  );
});

test("modes, owners, symbolic links and hard links survive an edit", async (box) => {
  box.write({ script: "a", target: "a", one: "a long line" });
  fs.chmodSync(box.path("script"), 0o775);
  if (Deno.uid() === 0) fs.chownSync(box.path("script"), 1234, 5678);
  const owner = fs.statSync(box.path("script")).uid;
  fs.symlinkSync("target", box.path("link"));
  fs.linkSync(box.path("one"), box.path("two"));
  const mcp = await box.mcp();
  for (const path of ["script", "link"]) await mcp.text("fs_replace_text", { path, old: "a", new: "b" });
  await mcp.text("fs_write_text", { path: "one", content: "b", overwrite: true });
  assert.deepEqual([fs.statSync(box.path("script")).mode & 0o777, fs.statSync(box.path("script")).uid], [
    0o775,
    owner,
  ]);
  assert.equal(fs.readlinkSync(box.path("link")), "target");
  assert.deepEqual(["script", "target", "one", "two"].map((name) => box.read(name)), ["b", "b", "b", "b"]);
  await mcp.text("fs_undo");
  assert.equal(box.read("two"), "a long line");
}, posixOnly("POSIX modes and owners"));

test("edits sent at once, from two servers and the CLI, are all applied", async (box) => {
  const numbers = [...Array(24).keys()];
  box.write({ f: numbers.map((number) => `<${number}>\n`).join("") });
  const servers = await Promise.all([box.mcp(), box.mcp()]);
  await Promise.all(numbers.map(async (number) => {
    const [old, fresh] = [`<${number}>`, `[${number}]`];
    if (number >= 20) {
      const { code, stderr } = await box.cli(["fs-replace-text", "f", old, fresh]);
      assert.equal(code, 0, stderr);
    } else if (number % 4 < 2) {
      await servers[number % 2].text("fs_replace_text", { path: "f", old, new: fresh });
    } else await servers[number % 2].text("fs_replace_regex", { path: "f", pattern: old, repl: fresh });
  }));
  assert.equal(box.read("f"), numbers.map((number) => `[${number}]\n`).join(""));
});

test("a runaway regex times out while the server answers and writes", async (box) => {
  box.write({ f: `${"a".repeat(60)}b`, g: "x" });
  const mcp = await box.mcp();
  let hasEnded = false;
  const runaway = mcp.error("fs_replace_regex", { path: "f", pattern: "(a+)+$" }).finally(() =>
    hasEnded = true
  );
  await mcp.client.ping();
  await mcp.text("fs_replace_text", { path: "g", old: "x", new: "y" });
  assert.equal(hasEnded, false);
  assert.match(await runaway, /timeout.*backtracks/);
  if (Deno.build.os === "linux") {
    const isRunning = (thread) =>
      /\) R /.test(fs.readFileSync(`/proc/${mcp.pid}/task/${thread}/stat`, "utf8"));
    await eventually(() => !fs.readdirSync(`/proc/${mcp.pid}/task`).some(isRunning), "the regex to stop");
  }
  assert.match(await mcp.text("fs_replace_regex", { path: "f", pattern: "a+", repl: "c" }), /\+cb/);
});

test("a regex that overflows its stack is an error, and the advice works", async (box) => {
  const mcp = await box.mcp();
  const replace = (pattern) => ({ path: "f", pattern, repl: "x" });
  box.write({ f: `BEGIN${"some 行 of text\n".repeat(330_000)}END` });
  assert.match(
    await mcp.error("fs_replace_regex", replace("BEGIN(.|\\n)*END")),
    /too_large.*\(\?s:\.\*\?\)/s,
  );
  await mcp.text("fs_replace_regex", replace("BEGIN(?s:.*?)END"));
  assert.equal(box.read("f"), "x");
  // This one is short enough to start on the server's main thread.
  box.write({ f: `BEGIN${"a".repeat(900_000)}END` });
  assert.match(
    await mcp.error("fs_replace_regex", replace(`BEGIN${"(".repeat(12)}.|\\n${")".repeat(12)}*END`)),
    /too_large/,
  );
});

test("property: edits keep every other byte, across encodings and line endings", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const forms = [
    ["utf-8", ""],
    ["utf-8", "\ufeff"],
    ["utf-16le", "\ufeff"],
    ["utf-16be", "\ufeff"],
    ["gbk", ""],
    ["shift_jis", ""],
    ["big5", ""],
  ];
  const line = fc.record({
    text: fc.string({ unit: fc.constantFrom(..."ab \t\f中文上"), maxLength: 6 }),
    end: fc.constantFrom("\n", "\r\n"),
  });
  const cases = fc.record({
    form: fc.constantFrom(...forms),
    lines: fc.array(line, { minLength: 1, maxLength: 8 }),
    at: fc.nat(),
    isTerminated: fc.boolean(),
    tool: fc.constantFrom(
      "fs_replace_text",
      "fs_replace_regex",
      "fs_patch_lines",
      "fs_replace_batch",
      "fs_apply_patch",
    ),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ form: [name, bom], lines, at, isTerminated, tool }) => {
      const index = at % lines.length;
      const fileWith = (word) => {
        const text = lines.map(({ text, end }, each) => text + (each === index ? word : "") + end).join("");
        return iconv.encode(bom + (isTerminated ? text : text.replace(/\r?\n$/, "")), name);
      };
      box.write({ f: fileWith("OLD") });
      const { text } = lines[index];
      const args = {
        fs_replace_text: { path: "f", old: "OLD", new: "新" },
        fs_replace_regex: { path: "f", pattern: "O.D$", flags: "m", repl: "新" },
        fs_patch_lines: { path: "f", start_line: index + 1, content: `${text}新` },
        fs_replace_batch: { old: "OLD", new: "新" },
        fs_apply_patch: {
          patch: `*** Begin Patch\n*** Update File: f\n-${text}OLD\n+${text}新\n*** End Patch`,
        },
      }[tool];
      await mcp.json(tool, { ...args, ...(!bom && { encoding: name }) });
      assert.equal(box.read("f", "hex"), fileWith("新").toString("hex"));
    }),
    { seed: 2026, numRuns: 250 },
  );
});

test("CR endings and trailing spaces are named as the cause, and the cure works", async (box) => {
  box.write({ mac: "one\rtwo\r", spaced: "  one  \ntwo\n" });
  const mcp = await box.mcp();
  const edit = { old: "one\ntwo", new: "x" };
  assert.match(await mcp.error("fs_replace_text", { path: "spaced", ...edit }), /white space at the end/);
  assert.match(await mcp.error("fs_replace_text", { path: "mac", ...edit }), /CR alone/);
  assert.match(await mcp.text("fs_read_text", { path: "mac" }), /Warning: mac ends its lines with CR alone/);
  assert.match(
    await mcp.text("fs_search_text", { query: "two" }),
    /Warning: mac ends its lines with CR alone/,
  );
  await mcp.text("fs_replace_text", { path: "mac", old: "\r", new: "\n", count: 0 });
  assert.equal(box.read("mac"), "one\ntwo\n");
});

test("property: an edit between any bytes copies them", async (box) => {
  const mcp = await box.mcp();
  const noise = fc.uint8Array({ min: 0x7a, maxLength: 12 }).map((each) =>
    Buffer.from(each).toString("latin1")
  );
  const encodings = ["utf-8", "gbk", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr", "windows-1252"];
  await fc.assert(
    fc.asyncProperty(noise, noise, noise, fc.constantFrom(...encodings), async (a, b, c, encoding) => {
      const fileWith = (word) => `#${a}\n${word}\n${b}\r\n${word}\n${c}`;
      box.write({ f: bytes(fileWith("OLD")) });
      await mcp.text("fs_replace_text", { path: "f", old: "OLD", new: "A", encoding, count: 0 });
      assert.equal(box.read("f", "latin1"), fileWith("A"));
    }),
    { seed: 14, numRuns: 200 },
  );
});

test("a ping is answered during many replacements", async (box) => {
  box.write({ f: "old value\r\n".repeat(1_500_000) });
  const mcp = await box.mcp();
  let reply;
  const edit = mcp.text("fs_replace_text", { path: "f", old: "old", new: "newer", expected_count: 1_500_000 })
    .then((text) => reply = text);
  let pings = 0;
  for (; reply === undefined && pings < 5; pings++) await mcp.client.ping();
  assert.equal(pings, 5);
  assert.match(await edit, /@@ -1,\d+ \+1,\d+ @@\n-old value\n[^]*\(over \d+ more lines of diff\)/);
  assert.ok(box.read("f") === "newer value\r\n".repeat(1_500_000));
});

test("property: the diff in a reply turns the old text into the new", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const text = (maxLength) =>
    fc.string({ unit: fc.constantFrom("a\n", "b\n", "\n", "c"), maxLength, size: "max" });
  await fc.assert(
    fc.asyncProperty(
      fc.array(text(8), { minLength: 2, maxLength: 3 }),
      text(2),
      text(2),
      async (parts, tail, fresh) => {
        const old = `X${tail}`;
        box.write({ f: parts.join(old) });
        const { diff } = await mcp.json("fs_replace_text", { path: "f", old, new: fresh, count: 0 });
        assert.equal(box.read("f"), parts.join(fresh));
        // A side without lines states its first line here, and the line before it in a patch.
        if (!/,0 /.test(diff)) {
          assert.equal(
            applyPatch(parts.join(old), `${diff}\n`),
            parts.join(fresh),
            diff,
          );
        }
      },
    ),
    { seed: 14, numRuns: 150 },
  );
});
