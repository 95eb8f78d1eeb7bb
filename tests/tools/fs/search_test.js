import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { HAS_LINKS } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes, emptyFolder, snapshot } from "../../support/trees.js";

const places = ({ matches }) => matches.map(({ relative, line, column }) => `${relative}:${line}:${column}`);

test("hits are grouped by file, in order, with merged context", async (box) => {
  box.write({
    "b.txt": "1\nhit\nhit\n4\n5\n6\nhit\r\n",
    "a/z.txt": "hit",
    "a.txt": "\ufeffhit",
    ".hidden": "hit",
    ".git/x": "hit",
    bin: "hit\0",
  });
  const mcp = await box.mcp();
  assert.equal(
    await mcp.text("fs_search_text", { query: "hit", before_lines: 1, after_lines: 1 }),
    ".hidden\n1:hit\na/z.txt\n1:hit\na.txt\n1:hit\nb.txt\n1-1\n2:hit\n3:hit\n4-4\n--\n6-6\n7:hit\n" +
      "[6 matches in 4 files. Ignored files, binary files and .git were left out.]",
  );
});

test("records count characters, in every encoding", async (box) => {
  box.write({
    u8: "😀中 foobar\f\u2028\nfoo",
    u16: Buffer.from("\ufeff😀中 foobar", "utf16le"),
    bad: bytes("\x99 foo"),
    gbk: bytes("x\xD6\xD0"),
  });
  const mcp = await box.mcp(["--format", "json"]);
  const search = (args) => mcp.json("fs_search_text", { path: ".", ...args });
  assert.deepEqual(places(await search({ query: "foo" })), ["bad:1:3", "u16:1:4", "u8:1:4", "u8:2:1"]);
  assert.deepEqual(places(await search({ query: "中", path: "gbk", encoding: "cp936" })), ["gbk:1:2"]);
  for (const regex of [false, true]) {
    const { matches } = await search({
      queries: ["FOO", "foobar"],
      query: "x",
      path: "u16",
      case_sensitive: false,
      regex,
    });
    assert.deepEqual(matches.map(({ query, match, end_column }) => [query, match, end_column]), [[
      "FOO",
      "foo",
      7,
    ], ["foobar", "foobar", 10]]);
  }
  assert.equal((await search({ query: " ", path: "u16" })).match_count, 1);
});

test("what was left out is said, with the way to include it", async (box) => {
  box.write({
    ".gitignore": "gen/\nout/*\n*.log.ts\n",
    "gen/a.ts": "needle",
    "out/a.ts": "needle",
    "x.log.ts": "needle",
    "pkg/src/a.ts": "word",
  });
  const mcp = await box.mcp();
  const search = (args) => mcp.text("fs_search_text", { query: "needle", ...args });
  assert.match(await search({}), /No matches.*Ignored files.*respect_common_ignores/);
  assert.match(await search({ pattern: "*.ts" }), /No matches in 1 file/);
  assert.match(await search({ path: "gen" }), /^gen\/a.ts\n1:needle/);
  assert.match(await search({ path: "out" }), /^out\/a.ts\n1:needle/);
  assert.match(await search({ respect_common_ignores: false }), /3 matches/);
  assert.match(
    await search({ query: "word", pattern: "src/*.ts" }),
    /No file matched the glob.*\*\*\/src\/\*.ts/,
  );
  assert.match(await search({ query: "word", pattern: "**/src/*.{js,ts}" }), /1 match/);
  assert.match(await search({ query: "word", exclude_globs: ["src"] }), /No matches/);
  assert.match(await search({ query: "word", recursive: false }), /No matches/);
  assert.match(await search({ query: "word", max_file_bytes: 2 }), /Skipped 2 files.*max_file_bytes/);
  assert.match(await mcp.error("fs_search_text", { query: "foo(", regex: true }), /syntax error/);
  assert.match(await mcp.error("fs_search_text", { query: "a\nb" }), /line by line/);
});

test("a cut search continues where it stopped, also when the hits are too many to hold", async (box) => {
  const names = Array.from({ length: 30 }, (_, index) => `d${index % 3}/f${String(index).padStart(2, "0")}`)
    .sort();
  box.write(Object.fromEntries(names.map((name) => [name, "x x\n".repeat(5000)])));
  const mcp = await box.mcp(["--format", "json"]);
  const seen = [];
  for (let more = {}; more;) {
    const page = await mcp.json("fs_search_text", {
      query: "x",
      max_matches: 40,
      max_matches_per_file: 3,
      ...more,
    });
    assert.equal(page.truncated, true);
    seen.push(...places(page));
    more = page.next;
  }
  assert.deepEqual(seen, names.flatMap((name) => [`${name}:1:1`, `${name}:1:3`, `${name}:2:1`]));
  const { stdout, stderr } = await box.cli(["fs-search", "x"]);
  assert.deepEqual(stdout.split("\n").filter((line) => line.startsWith("d")), names);
  assert.match(stderr, /300000 matches in 30 files/);
});

test("a long line is shown around its match", async (box) => {
  box.write({ f: `${"😀".repeat(5000)}needle${"x".repeat(5000)}` });
  const mcp = await box.mcp(["--format", "json"]);
  const [{ preview, column }] = (await mcp.json("fs_search_text", { query: "needle" })).matches;
  assert.match(preview, /^\.\.\.(😀)+needlex+\.\.\.$/u);
  assert.deepEqual([column, [...preview].length], [5001, 220]);
});

// The matches are what Python's re.finditer gives.
const REGEXES = [
  ["\\w+", "中文_1 é-①", ["中文_1", "é", "①"]],
  ["\\bfoo\\b", "foo 中foo foo。", ["foo", "foo"]],
  ["(?a)\\w+", "ab中c", ["ab", "c"]],
  ["\\d+", "12 ３４", ["12", "３４"]],
  ["[^\\W\\d]+", "ab1中_", ["ab", "中_"]],
  ["\\s\\S", "a\u3000b", ["\u3000b"]],
  ["(?i)straße|É", "STRAßE é", ["STRAßE", "é"]],
  ["(?P<q>['\"]).*?(?P=q)", `"a'b" 'c'`, [`"a'b"`, "'c'"]],
  ["(a)\\1", "aab", ["aa"]],
  ["(?<=a)b(?!c)", "abc ab", ["b"]],
  ["\\Aa|b\\Z", "aabb", ["a", "b"]],
  ["a{,2}b|c{|x{a}", "aaab c{ x{a}", ["aab", "c{", "x{a}"]],
  ["[]a-][[&&~~]", "]& -[ a~", ["]&", "-[", "a~"]],
  ["(?x) a \\  b  # note", "a b ab", ["a b"]],
  ["a++a|(?>b+)c", "aaa bbc", ["bbc"]],
  ["(?i:a)b\\x41\\u4e2d\\101", "AbA中A ABA中A", ["AbA中A"]],
  ["\\<a\\>|.$", "<a> z", ["<a>", "z"]],
];

test("a regex means the same in search and in replace", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  for (const [pattern, text, expected] of REGEXES) {
    box.write({ f: `${text}\r\n`, g: text });
    const { matches } = await mcp.json("fs_search_text", { path: "f", query: pattern, regex: true });
    assert.deepEqual(matches.map(({ match }) => match), expected, pattern);
    await mcp.json("fs_replace_regex", { path: "g", pattern, repl: "«\\g<0>»" });
    assert.deepEqual(box.read("g").match(/(?<=«).*?(?=»)/g), expected, pattern);
  }
});

test("a backtracking search gives an answer or a timeout", async (box) => {
  box.write({ f: `${"a".repeat(5000)}b\n` });
  const mcp = await box.mcp();
  assert.match(await mcp.text("fs_search_text", { query: "(a+)+$", regex: true }), /No matches/);
  assert.match(await mcp.error("fs_search_text", { query: "\\b(a+)+$", regex: true }), /backtracks/);
});

test("lists are sorted, show links and empty folders, and continue", async (box) => {
  box.write({ ".gitignore": "gen/\n", "gen/x": "", "src/(a)/b.ts": "12", "src/c d.js": "", ".git/HEAD": "" });
  fs.mkdirSync(box.path("empty"));
  fs.symlinkSync("src", box.path("link"));
  const links = HAS_LINKS ? ["link/ -> src"] : [];
  const mcp = await box.mcp();
  const entries = async (tool, args) => (await mcp.text(tool, args)).split("\n").slice(0, -1);
  assert.deepEqual(await entries("fs_list", {}), [
    ".git/",
    ".gitignore",
    "empty/",
    "gen/",
    ...links,
    "src/",
  ]);
  assert.deepEqual(await entries("fs_list", { recursive: true }), [
    ".gitignore",
    "empty/",
    ...links,
    "src/",
    "src/(a)/",
    "src/(a)/b.ts",
    "src/c d.js",
  ]);
  assert.deepEqual(await entries("fs_list_files", { recursive: true, pattern: "*.ts" }), ["src/(a)/b.ts\t2"]);
  assert.deepEqual(await entries("fs_list_files", { pattern: "src/(a)/*" }), ["src/(a)/b.ts\t2"]);
  assert.match(
    await mcp.text("fs_list", { max_entries: 2, offset: 1 }),
    /^.gitignore\nempty\/\n.*\{"offset":3\}/,
  );
  const json = await box.mcp(["--format", "json"]);
  for (const tool of ["fs_list", "fs_list_files"]) {
    assert.equal((await json.json(tool, { path: "gen", recursive: true })).count, 1);
  }
});

test("property: a recursive list has every entry once, in order, across its pages", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const path = fc.array(fc.constantFrom("a", "a.b", "a b", "B", "中"), { minLength: 1, maxLength: 3 });
  const entries = fc.array(fc.tuple(path, fc.constantFrom("file", "file", "folder", "link")), {
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(entries, async (wanted) => {
      emptyFolder(box.dir);
      for (const [names, kind] of wanted) {
        const place = box.path(names.join("/"));
        try {
          fs.mkdirSync(kind === "folder" ? place : dirname(place), { recursive: true });
          if (kind === "file") fs.writeFileSync(place, "", { flag: "wx" });
          if (kind === "link") fs.symlinkSync("/nowhere/at/all", place);
        } catch {
          // An earlier entry has taken the name.
        }
      }
      const listed = [];
      for (let next = {}; next;) {
        const page = await mcp.json("fs_list", { recursive: true, max_entries: 7, ...next });
        listed.push(
          ...page.entries.map(({ relative, kind }) => relative + (kind === "directory" ? "/" : "")),
        );
        next = page.next;
      }
      assert.deepEqual(listed, Object.keys(snapshot(box.dir)));
    }),
    { seed: 7, numRuns: 40 },
  );
});
