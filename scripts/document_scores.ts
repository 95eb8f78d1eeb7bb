// Compares what fs_read_document reads with what another program reads, for each document in some folders.
// docs/contributing/documents.md has the method. It needs LibreOffice and Poppler's pdftotext.
import fs from "node:fs";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "#base/system/installation.ts";

const AS_SHOWN_CSV = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1";
const FILTERS: Record<string, string> = {
  ".xlsx": AS_SHOWN_CSV,
  ".xlsm": AS_SHOWN_CSV,
  ".docx": "txt:Text (encoded):UTF8",
};
/** PDF readers differ in where they put spaces, so a PDF passes with this share of the words. */
const PDF_SHARE = 0.98;

const scratch = Deno.makeTempDirSync();

function output(program: string, ...args: string[]): string {
  const env = { CODEXTOOLS_STATE_DIR: join(scratch, "state") };
  return new TextDecoder().decode(new Deno.Command(program, { args, env }).outputSync().stdout);
}

/** The other program's text of each file. LibreOffice starts slowly, so it gets all files of a kind at once. */
function theirTexts(paths: string[]): string[] {
  const folder = Deno.makeTempDirSync({ dir: scratch });
  const copies = paths.map((path, at) => join(folder, `${at}${extname(path)}`));
  paths.forEach((path, at) => fs.copyFileSync(path, copies[at]));
  const profile = `-env:UserInstallation=${pathToFileURL(join(scratch, "office"))}`;
  for (const [ending, filter] of Object.entries(FILTERS)) {
    const files = copies.filter((path) => extname(path) === ending);
    if (files.length > 0) {
      output("soffice", profile, "--headless", "--convert-to", filter, "--outdir", folder, ...files);
    }
  }
  return paths.map((path, at) => {
    if (extname(path) === ".pdf") return output("pdftotext", "-layout", path, "-");
    const texts = fs.globSync([`${at}.txt`, `${at}-*.csv`], { cwd: folder });
    return texts.map((name) => fs.readFileSync(join(folder, name), "utf8")).join("\n");
  });
}

/** Pandoc keeps what it must read beside each of its files. Unlike LibreOffice's text, that has the notes. */
function pandocsText(path: string): string {
  const expected = path.replace(/\.docx$/, ".native");
  if (expected === path || !fs.existsSync(expected)) return "";
  return [
    ...fs.readFileSync(expected, "utf8").replace(/"\s*,\s*Str\s+"/g, "").matchAll(
      /Str\s+"((?:[^"\\]|\\.)*)"/g,
    ),
  ].map(([, text]) => text)
    .join(" ")
    .replace(/\\(\d+)(?:\\&)?/g, (_, code) => String.fromCodePoint(Number(code)));
}

function ourText(path: string): string {
  const program = Deno.env.get("CODEXTOOLS_TEST_PROGRAM") ?? join(PACKAGE_ROOT, "main.ts");
  const text = output(Deno.execPath(), "run", "-A", program, "fs-read-document", path).replaceAll(
    "<br>",
    " ",
  );
  // The others have no such marks. One may stand inside a word or between two, so both readings count.
  const marks = /~~|<\/?su[bp]>|\]\(\S+?\)|\[(?:\^|inserted: |deleted: |hidden: |comment \d+\])?|\]/g;
  return text.replace(
    /\S*(?:~~|<su|\[|\]).*/g,
    (rest) => `${rest.replace(marks, "")} ${rest.replace(marks, " ")}`,
  );
}

/** Each Chinese or Japanese character counts as a word, as those scripts have no spaces. */
function wordsOf(text: string): string[] {
  const pattern = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu;
  return text.normalize("NFKC").replace(/[[\]\u00ad]/g, "").toLowerCase().match(pattern)
    // The programs write a month or a day with or without a zero.
    ?.map((word) => word.replace(/^0(?=\d$)/, "")) ?? [];
}

/** The words of theirs that ours has less often. */
function missing(theirs: string[], ours: string[]): string[] {
  const left = Map.groupBy(ours, (word) => word);
  return theirs.filter((word) => !left.get(word)?.pop());
}

for (const folder of Deno.args) {
  const names = fs.readdirSync(folder).filter((name) => /\.(pdf|docx|xls[xm])$/.test(name)).sort();
  const texts = theirTexts(names.map((name) => join(folder, name)));
  const right = names.filter((name, at) => {
    const path = join(folder, name);
    const [theirs, ours] = [wordsOf(texts[at]), wordsOf(ourText(path))];
    const lost = [...missing(theirs, ours), ...missing(wordsOf(pandocsText(path)), ours)];
    const isRight = lost.length <= (extname(name) === ".pdf" ? (1 - PDF_SHARE) * theirs.length : 0);
    if (!isRight) {
      console.log(`  ${name} lacks ${lost.length} of ${theirs.length}: ${lost.slice(0, 12).join(" ")}`);
    }
    return isRight;
  });
  console.log(`${folder}: ${right.length} of ${names.length}`);
}
fs.rmSync(scratch, { recursive: true });
