// How words and paths are spelled for Windows. These are pure functions, so they are tested on every system.
import assert from "node:assert/strict";
import fc from "fast-check";
import { withDriveLetter } from "#base/files/location.ts";
import { splitWords } from "../../policy/commands/words.ts";
import { faultOfName } from "../../policy/names.ts";
import { onMappedDrive } from "../../tools/_engines/process/windows/drives.ts";
import {
  cmdScript,
  quoteForBatchFile,
  quoteForProgram,
} from "../../tools/_engines/process/windows/quoting.ts";
import { ON_WINDOWS } from "./support.js";

const { raw } = String;

Deno.test("a command string is split as Windows does, with single quotes added", () => {
  const cases = [
    [raw`x "C:\my dir\" y`, ["x", "C:\\my dir\\", "y"]],
    [raw`x "C:\my dir\\" y`, ["x", "C:\\my dir\\", "y"]],
    [raw`x C:\Users\O'Brien D:\O'Neil`, ["x", raw`C:\Users\O'Brien`, raw`D:\O'Neil`]],
    [raw`x \\server\share "\\server\my share"`, ["x", raw`\\server\share`, raw`\\server\my share`]],
    [raw`node -e "console.log(\"a b\")"`, ["node", "-e", 'console.log("a b")']],
    [`x "say ""hi""" "" --name='a b'`, ["x", 'say "hi"', "", "--name=a b"]],
    ['x "open', undefined],
  ];
  for (const [text, words] of cases) assert.deepEqual(splitWords(text, "windows"), words, text);
});

Deno.test("a quoted word is split into the same word", () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab "\\&%中'), maxLength: 8 });
  for (const quote of [quoteForProgram, quoteForBatchFile]) {
    const isKept = (words) => assert.deepEqual(splitWords(words.map(quote).join(" "), "windows"), words);
    // A word that begins with a backslash may be read as a path, in which a backslash escapes nothing.
    fc.assert(fc.property(fc.array(word.filter((each) => !each.startsWith("\\"))), isKept), { seed: 17 });
  }
});

Deno.test("among the words after cmd /c, only a word of its own is an operator", () => {
  assert.equal(cmdScript(["a & b"]), "a & b");
  assert.equal(cmdScript(["a", "x&y", "&&", "b", "c d", "2>&1"]), 'a "x&y" && b "c d" 2>&1');
});

Deno.test("only names that Windows would read as another have a fault", () => {
  const faulty = [
    "a.",
    "a ",
    "a:b",
    "NUL",
    "nul.txt",
    "Con .log",
    "COM¹",
    "lpt9.c",
    "CONOUT$",
    "a|b",
    "a\tb",
  ];
  assert.deepEqual(faulty.filter((name) => !faultOfName(name)), []);
  assert.deepEqual([".env", "console.ts", "null", "com10", "a.nul", " a", "报告：1"].filter(faultOfName), []);
});

Deno.test("other programs' spellings of a drive become Windows's", () => {
  for (const path of ["/c/x", "/C:/x", "/mnt/c/x", "/cygdrive/c/x", raw`\\?\C:\x`, raw`\\localhost\c$\x`]) {
    assert.equal(withDriveLetter(path), raw`C:\x`, path);
  }
  assert.equal(withDriveLetter(raw`\\?\UNC\server\share`), raw`\\server\share`);
  for (const path of ["/src/x", "c/x", raw`\\server\c$\x`]) assert.equal(withDriveLetter(path), path);
});

Deno.test("a folder on a share gets the letter of the drive that is mapped to it", ON_WINDOWS, () => {
  const drives = [["Y:\\", raw`\\nas\team2`], ["Z:\\", "\\\\NAS\\team\\"]];
  assert.equal(onMappedDrive(raw`\\nas\team\app`, drives), raw`Z:\app`);
  assert.equal(onMappedDrive(raw`\\nas\other\app`, drives), raw`\\nas\other\app`);
});
