import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { IgnoreRules, repositoryOf } from "../../../tools/_engines/git/mod.ts";
import { findProgram, needs } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

const GIT = findProgram("git");
const CODE = "function f() { needle(1); }\n";

const gitIn = (box, folder = ".") => (...args) =>
  execFileSync(GIT, ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd: box.path(folder),
    env: box.env,
    encoding: "utf8",
    stdio: "pipe",
  });
const listedBy = (git) =>
  git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0").filter(Boolean);
const sources = (names) => Object.fromEntries(names.split(" ").map((name) => [name, CODE]));

/** What each tool takes for the .ts files below a folder. */
async function answers(box, { json }, path) {
  const relative = (paths) =>
    [...new Set(paths)].map((each) => each.slice(box.dir.length + 1).replaceAll("\\", "/"));
  const pathsOf = (items) =>
    relative(items.map((item) => item.path)).filter((name) => name.endsWith(".ts")).sort();
  const search = (args) => json("fs_search_text", { query: "needle", path, ...args });
  return {
    search: pathsOf((await search({})).matches),
    "search in order": pathsOf((await search({ max_files: 999 })).matches),
    "search by name": pathsOf((await search({ pattern: "*.ts", output: "counts" })).files),
    "search across lines": pathsOf((await search({ multiline: true })).matches),
    list: pathsOf((await json("fs_list", { path, recursive: true })).entries),
    "list to a depth": pathsOf((await json("fs_list_files", { path, depth: 9 })).entries),
    replace: pathsOf(
      (await json("fs_replace_batch", { path, old: "needle", new: "n", dry_run: true })).files,
    ),
    outline: pathsOf((await json("code_outline", { path })).symbols),
    code_search: pathsOf((await json("code_search", { path, pattern: "needle($A)" })).matches),
    code_rewrite: pathsOf(
      (await json("code_rewrite", { path, pattern: "needle($A)", rewrite: "n($A)", dry_run: true })).files,
    ),
  };
}

test("search, list, replace and the code tools take the files that git lists", async (box) => {
  const [git, inner] = [gitIn(box), gitIn(box, "inner")];
  box.write({
    "../home/.gitconfig": '[include]\n\tpath = "more.inc" # a comment\n',
    "../home/more.inc": "[core]\n\texcludesFile = ~/ignores\n",
    "../home/ignores": "scratch/\n/top.ts\n",
    ".gitignore": "\ufeffbuild/\r\n*.gen.ts\r\nlinked\r\n",
    "src/.gitignore": "!kept.gen.ts\nlocal/*\n",
    "odd/.gitignore": "*.{ts,js}\nb.ts\n",
    "inner/.gitignore": "*.own.ts\n",
    ...sources("a.ts top.ts z.gen.ts 中.gen.ts other.gen.ts private.ts scratch/a.ts odd/a.ts odd/b.ts"),
    ...sources(
      "Build/tracked.ts Build/deep/tracked.ts Build/other.ts src/build/a.ts src/top.ts src/kept.gen.ts",
    ),
    ...sources("src/local/tracked.ts src/local/other.ts src/scratch/a.ts"),
    ...sources("inner/a.gen.ts inner/tracked.own.ts inner/other.own.ts"),
    "Build/binary.bin": "needle\0",
  });
  git("init");
  git("config", "core.ignorecase", "true");
  box.write({ ".git/info/exclude": "private.ts\n" });
  git(
    "add",
    "-f",
    "z.gen.ts",
    "中.gen.ts",
    "Build/tracked.ts",
    "Build/deep",
    "Build/binary.bin",
    "src/local/tracked.ts",
  );
  git("add", "odd/a.ts");
  inner("init");
  inner("add", "-f", "tracked.own.ts");
  const all = [...listedBy(git), ...listedBy(inner).map((name) => `inner/${name}`)]
    .filter((name) => name.endsWith(".ts")).sort();
  assert.equal(all.length, 11);
  const mcp = await box.mcp(["--format", "json"]);
  for (const path of [".", "src", "odd"]) {
    const expected = all.filter((name) => path === "." || name.startsWith(`${path}/`));
    for (const [tool, found] of Object.entries(await answers(box, mcp, path))) {
      assert.deepEqual(found, expected, `${tool} in ${path}`);
    }
  }
  for (const args of [{ depth: 1 }, { recursive: true }]) {
    const { entries } = await mcp.json("fs_list", args);
    const folders = entries.filter(({ kind, relative }) => kind === "directory" && !relative.includes("/"));
    assert.deepEqual(folders.map(({ relative }) => relative), ["Build", "inner", "odd", "src"]);
  }
  const counts = await mcp.json("fs_search_text", { query: "needle", output: "counts", pattern: "*.bin" });
  assert.deepEqual(counts.files, []);
  // A named folder is taken whole, although it holds a tracked file.
  assert.equal((await mcp.json("fs_search_text", { query: "needle", path: "Build" })).matched_files, 3);
  assert.equal((await box.cli(["fs-search", "needle", "-g", "z.*", "--expect-none"])).code, 1);
  // A server notices a new rule for a tracked file.
  box.write({ "odd/.gitignore": "*.ts\n" });
  assert.equal((await mcp.json("fs_search_text", { query: "needle", pattern: "odd/*" })).matched_files, 1);
  // What only searches ignore stays hidden even if it is tracked.
  box.write({ ".ignore": "z.gen.ts\n" });
  assert.equal((await mcp.json("fs_search_text", { query: "needle", pattern: "z.*" })).match_count, 0);
}, needs({ git: GIT }));

test("the evaluator agrees with git on random rules, in each form of the index", (box) => {
  const git = gitIn(box);
  const names = ["a", "b.c", "[x]", "d e"];
  const files = ["", "a1/", "a1/B/", "B/"].flatMap((folder) => names.map((name) => folder + name));
  box.write(Object.fromEntries(files.map((name) => [name, ""])));
  git("init");
  git("add", "a1/B/a", "b.c");
  const part = fc.constantFrom(
    "a",
    "a1",
    "b",
    "B",
    "*",
    "**",
    "*.c",
    "a*",
    "?",
    "[ab]",
    "\\[x]",
    "d e",
    "*.C",
  );
  const line = fc.tuple(
    fc.constantFrom("", "", "!", "/", "!/"),
    fc.array(part, { minLength: 1, maxLength: 3 }),
  )
    .chain(([start, parts]) => fc.constantFrom("", "", "/", " ").map((end) => start + parts.join("/") + end));
  const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.join("\n"));
  for (
    const [flag, ignoresCase] of [["--index-version=2", false], ["--index-version=4", true], [
      "--split-index",
      false,
    ]]
  ) {
    git("update-index", flag);
    git("config", "core.ignorecase", String(ignoresCase));
    const agrees = (outer, inner) => {
      box.write({ ".gitignore": outer, "a1/.gitignore": inner });
      const rules = new IgnoreRules(box.env);
      const listed = new Set(listedBy(git));
      assert.deepEqual(
        files.filter((name) => rules.isIgnored(box.path(name), false) === listed.has(name)),
        [],
      );
    };
    fc.assert(fc.property(text, text, agrees), {
      seed: flag.length,
      numRuns: 50,
    });
  }
}, needs({ git: GIT }));

test("the rules of a folder of projects end at each repository in it", async (box) => {
  box.write({ ".gitignore": "lib\n", ...sources("lib/a.ts one/lib/a.ts") });
  gitIn(box, "one")("init");
  for (const [tool, found] of Object.entries(await answers(box, await box.mcp(["--format", "json"]), "."))) {
    assert.deepEqual(found, ["one/lib/a.ts"], tool);
  }
}, needs({ git: GIT }));

test("a second worktree is found, with the folder that it shares", (box) => {
  const git = gitIn(box);
  git("init");
  git("commit", "--allow-empty", "-m", "first");
  git("worktree", "add", "../second");
  assert.deepEqual(repositoryOf(join(box.root, "second", "not", "there")), {
    top: join(box.root, "second"),
    gitFolder: box.path(".git/worktrees/second"),
    commonFolder: box.path(".git"),
  });
  assert.equal(repositoryOf(box.home), undefined);
}, needs({ git: GIT }));

test("the encodings setting applies to search and the code tools, file by file", async (box) => {
  const inGbk = (text) => Buffer.from(text.replaceAll("中", "\xd6\xd0"), "latin1");
  const java = (name) => `class ${name} { void 中() { f("中"); } }\n`;
  box.write({
    ".codextools.json": JSON.stringify({ encodings: { "*.java": "gbk" } }),
    "A.java": inGbk(java("A")),
    "B.ts": 'f("中");\n',
    "C.java": inGbk(java("C")),
    "D.java": `\ufeff${java("D")}`,
  });
  const { text } = await box.mcp();
  for (const args of [{}, { max_files: 9 }, { multiline: true }]) {
    assert.match(
      await text("fs_search_text", { query: '"中"', ...args }),
      /^A\.java\n1:class A.*"中".*\nB\.ts\n.*\nC\.java\n.*\nD\.java\n.*\n\[4 matches[^\n]*$/,
    );
  }
  assert.match(await text("fs_search_text", { query: "中", encoding: "utf-8" }), /in 2 files/);
  assert.match(await text("code_read", { symbol: "C.中" }), /void 中\(\)/);
  await text("code_rewrite", { pattern: 'f("中")', rewrite: 'g("中中")', expected_count: 4 });
  await text("code_edit", { path: "A.java", symbol: "中", content: "int 中中;" });
  assert.deepEqual(fs.readFileSync(box.path("A.java")), inGbk("class A { int 中中; }\n"));
  assert.deepEqual(fs.readFileSync(box.path("C.java")), inGbk(java("C").replace('f("中', 'g("中中')));
});
