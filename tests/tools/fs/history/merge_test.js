// Undo around later edits, and of single hunks.
import assert from "node:assert/strict";
import fs from "node:fs";
import * as fc from "fast-check";
import iconv from "iconv-lite";
import { merge } from "../../../../tools/_engines/history/diff/merge.ts";
import { test } from "../../../support/sandbox.js";
import { JSON_REPLIES } from "./support.js";

const numbered = (count, each = (line) => `第 ${line} 行`) =>
  Array.from({ length: count }, (_, line) => each(line));

test("the first of four edits comes out alone, in any encoding and with any line ending", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  for (
    const [encoding, ending, start] of [["utf-8", "\n", ""], ["gbk", "\r\n", ""], [
      "utf-16le",
      "\r\n",
      "\ufeff",
    ]]
  ) {
    const bytesOf = (lines) => iconv.encode(start + lines.join(ending), encoding);
    box.write({ f: bytesOf(numbered(5)) });
    const ids = [];
    for (const line of [1, 0, 2, 4]) {
      ids.push(
        (await mcp.json("fs_replace_text", { path: "f", old: `第 ${line} 行`, new: `改 ${line}`, encoding }))
          .change_id,
      );
    }
    assert.match((await mcp.json("fs_diff", { change_id: ids[0] })).diff, /-第 1 行\r?\n\+改 1/);
    const { merged } = await mcp.json("fs_undo", { change_id: ids[0] });
    assert.deepEqual([merged, box.read("f", null)], [
      [box.path("f")],
      bytesOf(["改 0", "第 1 行", "改 2", "第 3 行", "改 4"]),
    ]);
  }
});

test("overlapping lines are refused with both sides, and a forced undo names what it drops", async (box) => {
  box.write({ f: "a\nb\nc\n", g: "" });
  const first = await box.json(["fs-replace-text", "f", "b", "first"]);
  const second = await box.json(["fs-replace-text", "f", "first", "second"]);
  const { stderr } = await box.cli(["fs-undo", first.change_id]);
  assert.match(
    stderr,
    new RegExp(
      `At f:2 the undo would put:\n  b\nwhere it now has:\n  second\n.*--change-id ${second.change_id}`,
    ),
  );
  for (const flags of [["--dry-run"], []]) {
    assert.equal(box.read("f"), "a\nsecond\nc\n");
    const { dropped, warnings } = await box.json(["fs-undo", first.change_id, "--force", ...flags]);
    assert.deepEqual(dropped, [second.change_id]);
    assert.match(warnings[0], /drop.*fs_replace_text/);
  }
  assert.equal(box.read("f"), "a\nb\nc\n");
  assert.deepEqual((await box.json(["fs-history"])).changes.map(({ undone }) => undone), [false, true, true]);
});

test("hunks are taken back one by one, and the rest later, around a person's edit", async (box) => {
  const text = (...changed) =>
    numbered(40, (line) => changed.includes(line) ? `changed ${line}\n` : `${line}\n`).join("");
  box.write({ f: text() });
  await box.json(["fs-write", "f"], { stdin: text(2, 15, 30) });
  box.write({ f: `mine\n${text(2, 15, 30)}` });
  assert.match((await box.cli(["fs-undo", "--paths", "f", "--hunks", "4"])).stderr, /no hunk 4.*3 hunks/);
  assert.match((await box.cli(["fs-undo", "--hunks", "1"])).stderr, /one file[^]*--paths/);
  await box.json(["fs-undo", "--paths", "f", "--hunks", "2"]);
  assert.equal(box.read("f"), `mine\n${text(2, 30)}`);
  assert.equal((await box.json(["fs-history"])).changes[1].partly_undone, true);
  await box.json(["fs-undo"]);
  assert.equal(box.read("f"), `mine\n${text()}`);
});

test("a change whose hunks have all been taken back counts as undone", async (box) => {
  const text = (...changed) =>
    numbered(40, (line) => changed.includes(line) ? `changed ${line}\n` : `${line}\n`).join("");
  box.write({ f: text() });
  await box.json(["fs-write", "earlier", "1"]);
  await box.json(["fs-write", "f"], { stdin: text(2, 30) });
  box.write({ f: `mine\n${text(2, 30)}` });
  for (const hunk of ["2", "1"]) await box.json(["fs-undo", "--paths", "f", "--hunks", hunk]);
  await box.json(["fs-undo"]);
  assert.deepEqual([box.read("f"), box.exists("earlier")], [`mine\n${text()}`, false]);
});

test("hunks keep the bytes of an unnamed encoding, and never mix two encodings", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const bytesOf = (encoding, ...changed) =>
    iconv.encode(
      numbered(30, (line) => `${changed.includes(line) ? "改" : "第"} ${line}\r\n`).join(""),
      encoding,
      { addBOM: encoding === "utf-16le" },
    );
  const overwrite = async (before, after) => {
    box.write({ f: before, new: after });
    await mcp.json("fs_copy_file", { source: "new", destination: "f", overwrite: true });
  };
  await overwrite(bytesOf("gbk"), bytesOf("gbk", 2, 20));
  await mcp.json("fs_undo", { paths: ["f"], hunks: [2] });
  assert.equal(box.read("f", "hex"), bytesOf("gbk", 2).toString("hex"));
  for (const [from, to] of [["utf-16le", "utf-8"], ["utf-8", "utf-16le"], ["gbk", "utf-8"]]) {
    await overwrite(bytesOf(from), bytesOf(to, 2, 20));
    assert.match(await mcp.error("fs_undo", { paths: ["f"], hunks: [1] }), /converted to another encoding/);
  }
});

test("an append and a move come out from under later edits, and a conversion of the endings", async (box) => {
  box.write({ log: "a\nb\n" });
  const append = await box.json(["fs-write", "log", "c\n", "--append"]);
  const move = await box.json(["fs-move", "log", "moved"]);
  box.write({ moved: "A\nb\nc\n" });
  for (const { change_id } of [move, append]) await box.json(["fs-undo", change_id]);
  assert.deepEqual([fs.readdirSync(box.dir), box.read("log")], [["log"], "A\nb\n"]);
  await box.json(["fs-replace-text", "log", "b", "B"]);
  box.write({ log: "A\r\nB\r\n" });
  await box.json(["fs-undo"]);
  assert.equal(box.read("log"), "A\r\nb\r\n");
});

test("old lines are not put into a file that has been converted to another encoding", async (box) => {
  for (const [from, to] of [["gbk", "utf8"], ["utf8", "gbk"]]) {
    box.write({ f: iconv.encode("中\na\n文\n", from) });
    await box.json(["fs-replace-text", "f", "文", "b", "--encoding", from]);
    box.write({ f: iconv.encode("中\na\nb\n", to) });
    assert.match((await box.cli(["undo"])).stderr, /f changed since/);
  }
});

Deno.test("a line that is already back is not doubled when its neighbour has been edited", () => {
  const merged = (...sides) => {
    const result = merge(...sides.map((text) => new TextEncoder().encode(text.replace(/./g, "$&\n"))));
    return "line" in result ? "refused" : new TextDecoder().decode(result).replaceAll("\n", "");
  };
  // What the change left, what its undo would put, and what is there now.
  assert.equal(merged("ac", "abc", "Abc"), "Abc");
  assert.equal(merged("ac", "abc", "abC"), "abC");
  assert.equal(merged("ad", "abcd", "Abd"), "refused");
  assert.equal(merged("aBc", "abc", "abBc"), "refused");
  assert.equal(merged("ac", "abc", "Ac"), "Abc");
  assert.equal(merged("ac", "ab}c", "A}c"), "A}b}c");
});

Deno.test("property: edits of different lines merge to both, and edits of one line are refused", () => {
  const edit = fc.constantFrom("keep", "keep", "replace", "delete");
  const bytesOf = (edits, sides) =>
    new TextEncoder().encode(
      edits.map((pair, line) => {
        const side = sides.find((each) => pair[each] !== "keep");
        return side === undefined ? `${line}\n` : pair[side] === "delete" ? "" : `${line} by ${side}\n`;
      }).join(""),
    );
  fc.assert(
    fc.property(fc.array(fc.tuple(edit, edit), { maxLength: 8 }), (edits) => {
      const result = merge(bytesOf(edits, []), bytesOf(edits, [0]), bytesOf(edits, [1]));
      const both = edits.filter((pair) => !pair.includes("keep"));
      if (both.some((pair) => pair.includes("replace"))) assert.ok("line" in result);
      else if (both.length === 0) assert.deepEqual(result, bytesOf(edits, [0, 1]));
    }),
    { seed: 24, numRuns: 2000 },
  );
});
