import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { test } from "../../support/sandbox.js";

const GBK_NAME = "\xD6\xD0.txt";

/** An archive with one stored entry, whose name is then overwritten with GBK bytes. */
function archiveWith(extra) {
  const zip = zipSync({ "QQ.txt": [strToU8("内容 text"), { level: 0, extra }] }, { mtime: "2026-01-01" });
  return Buffer.from(Buffer.from(zip).toString("latin1").replaceAll("QQ.txt", GBK_NAME), "latin1");
}

test("archives are read as real programs write them, and damage is reported", async (box) => {
  const unicodePath = Buffer.concat([Buffer.from([1, 0, 0, 0, 0]), Buffer.from("中.txt")]);
  unicodePath.writeUInt32LE(crc32(Buffer.from(GBK_NAME, "latin1")), 1);
  const marked = archiveWith({ 0x7075: unicodePath });
  box.write({
    "gbk.zip": archiveWith(),
    "marked.zip": marked,
    "run.jar": Buffer.concat([Buffer.from('#!/bin/sh\nexec java -jar "$0"\n'), marked]),
    "damaged.zip": Buffer.from(marked.toString("latin1").replace(" text", " test"), "latin1"),
    "odd.zip": zipSync({ "/a": strToU8("x"), "./b": strToU8("x"), "e\u0301": strToU8("x") }),
    "spec.docx": zipSync({ "word/document.xml": strToU8("<w/>") }),
  });
  const mcp = await box.mcp();
  const read = (path, args) => mcp.text("fs_read_text", { path, ...args });
  assert.match(await read("gbk.zip"), /names are not UTF-8.*name_encoding/);
  assert.equal(await read("gbk.zip!/中.txt", { name_encoding: "gbk" }), "1\t内容 text");
  for (const name of ["marked.zip", "run.jar"]) assert.equal(await read(`${name}!/中.txt`), "1\t内容 text");
  assert.match(await mcp.error("fs_read_text", { path: "damaged.zip!/中.txt" }), /CRC/);
  for (const name of ["a", "b", "./b", "\xe9"]) assert.equal(await read(`odd.zip!/${name}`), "1\tx");
  assert.match(await read("spec.docx"), /word\/document.xml[^]*fs_read_document/);
  box.write({ "big.docx": zipSync({ "[Content_Types].xml": strToU8("<t/>") }) });
  assert.match(
    await mcp.error("fs_replace_text", { path: "big.docx", old: "a", new: "b" }),
    /fs_read_document/,
  );
});
