// Compares what fs_read_document reads with what another program reads, for each document in some folders.
// docs/contributing/documents.md has the method. It needs LibreOffice and Poppler's pdftotext.
import fs from "node:fs";
import { extname, join, parse } from "node:path";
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

function theirText(path: string): string {
  if (extname(path) === ".pdf") return output("pdftotext", "-layout", path, "-");
  const folder = join(scratch, "out");
  const profile = `-env:UserInstallation=${pathToFileURL(join(scratch, "office"))}`;
  output("soffice", profile, "--headless", "--convert-to", FILTERS[extname(path)], "--outdir", folder, path);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const text = names.map((name) => fs.readFileSync(join(folder, name), "utf8")).join("\n");
  fs.rmSync(folder, { recursive: true, force: true });
  return text;
}

function ourText(path: string): string {
  const program = Deno.env.get("CODEXTOOLS_TEST_PROGRAM") ?? join(PACKAGE_ROOT, "main.ts");
  return output(Deno.execPath(), "run", "-A", program, "fs-read-document", path)
    // The others spell none of these, and so join the text around them.
    .replace(/~~|<\/?su[bp]>|\]\(\S+?\)|\[\^\w+\]|\[(?:inserted|deleted|hidden): |\[comment \d+\]|[[\]]/g, "")
    .replaceAll("<br>", " ");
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
  const right = names.filter((name) => {
    const path = join(folder, name);
    const theirs = wordsOf(theirText(path));
    const lost = missing(theirs, wordsOf(ourText(path)));
    const isRight = lost.length <= (parse(name).ext === ".pdf" ? (1 - PDF_SHARE) * theirs.length : 0);
    if (!isRight) {
      console.log(`  ${name} lacks ${lost.length} of ${theirs.length}: ${lost.slice(0, 12).join(" ")}`);
    }
    return isRight;
  });
  console.log(`${folder}: ${right.length} of ${names.length}`);
}
fs.rmSync(scratch, { recursive: true });
