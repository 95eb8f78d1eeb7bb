import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import * as fc from "fast-check";
import { posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes } from "../../support/trees.js";

const results = (reply) => reply.split("\n").slice(0, -1);

test("a search takes whole words, several paths, and gives files or counts", async (box) => {
  box.write({
    "a/x.ts": "foo foo\nfood\n中foo\n-foo\n",
    "b/y.ts": "Foo\n",
    "b/z.md": "foo\n".repeat(6000),
    c: "foo",
    "b/binary": "foo\n\0",
  });
  const mcp = await box.mcp();
  const search = async (args) => results(await mcp.text("fs_search_text", { query: "foo", ...args }));
  assert.deepEqual(await search({ whole_word: true, path: "a" }), ["a/x.ts", "1:foo foo", "4:-foo"]);
  assert.deepEqual(await search({ output: "files" }), ["a/x.ts", "b/z.md", "c"]);
  assert.deepEqual(await search({ output: "files", offset: 1, max_matches: 1 }), ["b/z.md"]);
  assert.deepEqual(
    await search({ output: "counts", paths: ["c", "b/y.ts", "b/binary", "b/z.md", "b", "a"] }),
    [
      "c:1",
      "b/z.md:6000",
      "a/x.ts:4",
    ],
  );
  assert.match(
    await mcp.error("fs_search_text", { query: "foo", paths: ["a", "gone"] }),
    /gone does not exist/,
  );
});

test("the CLI takes grep's short flags, and --expect-none fails unless the search ran", async (box) => {
  box.write({ "a/x.ts": "1\nFoo\n3\n", "a/y.md": "foo\n", "b/z.ts": "food\nfoo\n" });
  const run = (line) => box.cli(["fs-search", ...line.split(" ")]);
  assert.equal((await run("-iwl foo b a -g *.ts -g !z*")).stdout, "a/x.ts\n");
  assert.equal((await run("-rnC1 -E -e F.o a")).stdout, "a/x.ts\n1-1\n2:Foo\n3-3\n");
  assert.equal((await run("-c foo b")).stdout, "b/z.ts:2\n");
  for (const [line, code] of [["bar", 0], ["foo", 1], ["bar gone", 1], ["bar -g *.typo", 1]]) {
    assert.equal((await run(`--expect-none ${line}`)).code, code, line);
  }
});

test("--expect-none does not pass over a file whose encoding nobody has named", async (box) => {
  const gbk = new Uint8Array([0x61, 0x0d, 0x0a, 0xd6, 0xd0, 0xce, 0xc4]);
  box.write({ "old/a.txt": gbk, "new/b.txt": "好\r\n\n", "new/c.bin": new Uint8Array([0, 0xff]) });
  const run = (...words) => box.cli(["fs-search", "--expect-none", ...words]);
  for (const path of ["old", "old/a.txt"]) {
    const { code, stderr } = await run("中文", path);
    assert.deepEqual([code, /a\.txt \(not valid UTF-8\)/.test(stderr)], [1, true], stderr);
  }
  assert.deepEqual([(await run("中文", "new")).code, (await run("zz", "old")).code], [0, 0]);
  box.configure({ encodings: { "a.txt": "gbk" } });
  assert.deepEqual([(await run("中文")).code, (await run("英文")).code], [1, 0]);
});

test("a multiline match spans lines, whatever their endings", async (box) => {
  box.write({ crlf: "0\r\nif (a) {\r\n  go();\r\n}\r\n4\r\n", other: "if (a) {\n}" });
  const [mcp, json] = await Promise.all([box.mcp(), box.mcp(["--format", "json"])]);
  assert.deepEqual(
    results(await mcp.text("fs_search_text", { query: "{\n  go", multiline: true, after_lines: 1 })),
    ["crlf", "2:if (a) {", "3:  go();", "4-}"],
  );
  const { matches } = await json.json("fs_search_text", {
    query: "\\{$[^}]*^\\}",
    regex: true,
    multiline: true,
  });
  assert.deepEqual(
    matches.map((
      { line, column, end_line, end_column, match },
    ) => [line, column, end_line, end_column, match]),
    [[2, 8, 4, 2, "{\n  go();\n}"], [1, 8, 2, 2, "{\n}"]],
  );
});

test("property: ruling files out loses no match of a regex", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const parts = [
    "a",
    "b",
    "ab",
    "c?",
    "b*",
    "a{0,2}",
    "(c|b)",
    "(ab)?",
    "[a|]",
    "\\.",
    "\\x61",
    "\\n",
    "|c",
    "b+",
  ];
  const texts = ["ab", "b\na", "aab.", "cb", "a", "bc\n", "|b"];
  box.write({ ...texts });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...parts), { minLength: 2, maxLength: 4 }), async (chosen) => {
      const query = chosen.join("");
      const { files } = await mcp.json("fs_search_text", {
        query,
        regex: true,
        multiline: true,
        output: "files",
      });
      assert.deepEqual(
        files.map(({ relative }) => texts[relative]),
        texts.filter((text) => new RegExp(query).test(text)),
      );
    }),
    { seed: 14, numRuns: 60 },
  );
});

test("a pattern never matches the end of its line", async (box) => {
  box.write({ f: "clean\ndirty \ncrlf\r\n" });
  const mcp = await box.mcp(["--format", "json"]);
  const cases = [["\\b\\s+$", [2]], ["\\w(?=\\s)", [2]], ["[nf](?!\\W)$", [1, 3]], ["\\b[^a-z]", [2]], [
    "n\\n",
    [],
  ], ["\\s\\n?", [2]]];
  for (const [query, lines] of cases) {
    const { matches } = await mcp.json("fs_search_text", { query, regex: true });
    assert.deepEqual(matches.map(({ line }) => line), lines, query);
  }
});

test("an encoding's name means the same in a read, a search and a batch replace", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  for (const encoding of ["latin1", "cp1252", "cp437", "iso-8859-9", "macintosh", "koi8_u", "x-sjis"]) {
    box.write({ f: bytes("-\r\nx\x93\xDB\xAE\n") });
    const query = (await mcp.json("fs_read_text", { path: "f", encoding })).content.split("\n")[1];
    const { matches } = await mcp.json("fs_search_text", { query, encoding });
    assert.deepEqual(matches.map(({ line, match }) => [line, match]), [[2, query]], encoding);
    await mcp.json("fs_replace_batch", { old: query, new: "y", encoding });
    assert.equal(box.read("f"), "-\r\ny\n");
  }
  assert.match(
    await mcp.error("fs_search_text", { query: "x", encoding: "constructor" }),
    /Unknown encoding/,
  );
});

test("an ignored folder is searched whole when named, and a depth shows a project's shape", async (box) => {
  box.write({
    ".gitignore": "node_modules\ndist\n",
    "node_modules/lib/dist/a.js": "needle",
    "node_modules/lib/b.js": "needle",
    "src/dist/c.js": "needle",
    "src/main/java/deep/cookie.ts": "needle",
    "src/top.ts": "",
    "docs/.gitignore": "!dist\n",
    "docs/dist/x/y": "",
  });
  const mcp = await box.mcp();
  const search = async (path) =>
    results(await mcp.text("fs_search_text", { query: "needle", output: "files", path }));
  assert.deepEqual(await search("node_modules/lib"), ["node_modules/lib/b.js", "node_modules/lib/dist/a.js"]);
  assert.deepEqual(await search("src"), ["src/main/java/deep/cookie.ts"]);
  const list = async (args) => results(await mcp.text("fs_list", args));
  assert.deepEqual(await list({ depth: 1 }), [".gitignore", "docs/", "src/"]);
  assert.deepEqual(await list({ depth: 2, path: "src" }), ["src/main/", "src/main/java/", "src/top.ts"]);
  assert.deepEqual(await list({ depth: 2, path: "docs" }), ["docs/.gitignore", "docs/dist/", "docs/dist/x/"]);
  assert.match(await mcp.text("fs_list", { pattern: "*cookie*" }), /Only the top was listed.*recursive/);
});

test(
  "a miss names the link that was not followed, and a FIFO for ignore rules ends the walk",
  async (box) => {
    box.write({ "../outside/f": "needle", "sub/g": "" });
    fs.symlinkSync("../outside", box.path("linked"));
    const mcp = await box.mcp();
    assert.match(
      await mcp.text("fs_search_text", { query: "needle" }),
      /Links were not followed, such as linked/,
    );
    execFileSync("mkfifo", [box.path("sub/.gitignore")]);
    for (const [tool, args] of [["fs_search_text", { query: "x" }], ["fs_list", { recursive: true }]]) {
      assert.match(await mcp.error(tool, args), /sub\/.gitignore is a FIFO/);
    }
    assert.match(await mcp.text("fs_search_text", { query: "x", path: "sub/g" }), /No matches/);
  },
  posixOnly("FIFOs"),
);
