// Drives tesseract's WebAssembly core directly. The library's own worker hangs on bad data, wants both languages
// in one folder, and runs every model over every word.
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import { packageFile } from "#base/system/installation.ts";
import type { CharacterSpan } from "./entry.ts";
import { brokenInstallation, type Language, LANGUAGES } from "./languages.ts";
import type { Strip } from "./strip.ts";

/** `confidence` is from 0 to 100. */
export interface Word {
  text: string;
  confidence: number;
  span: CharacterSpan;
}

export type Models = Record<Language, (strip: Strip) => Word[]>;

interface Api {
  Init(folder: null, language: string, engine: number, configFile: string): number;
  SetImageFile(orientation: number, angle: number): number;
  Recognize(monitor: null): number;
  GetJSONText(): string;
}

interface Core {
  FS: { writeFile(path: string, content: Uint8Array | string): void };
  TessBaseAPI: new () => Api;
}

interface TesseractPage {
  blocks: {
    paragraphs: {
      lines: { words: { text: string; confidence: number; bbox: { x0: number; x1: number } }[] }[];
    }[];
  }[];
}

const LSTM_ONLY = 1;

/** Mode 13 takes the picture as one raw line, with no layout analysis. */
const CONFIG = "tessedit_pageseg_mode 13\ntessedit_do_invert 0\nuser_defined_dpi 300\n";

function read(core: Core, api: Api, { grey, width, height, margin }: Strip): Word[] {
  const header = new TextEncoder().encode(`P5 ${width} ${height} 255\n`);
  const file = new Uint8Array(header.length + grey.length);
  file.set(header);
  file.set(grey, header.length);
  core.FS.writeFile("/input", file);
  if (api.SetImageFile(1, 0) !== 0 || api.Recognize(null) !== 0) {
    throw new Error("Tesseract could not take a line.");
  }
  const along = (x: number): number => Math.min(1, Math.max(0, (x - margin) / (width - 2 * margin)));
  return (JSON.parse(api.GetJSONText()) as TesseractPage).blocks
    .flatMap(({ paragraphs }) => paragraphs).flatMap(({ lines }) => lines).flatMap(({ words }) => words)
    .filter(({ text }) => text.trim())
    .map(({ text, confidence, bbox }) => ({ text, confidence, span: [along(bbox.x0), along(bbox.x1)] }));
}

export async function loadModels(files: Record<Language, string>): Promise<Models> {
  const getCore = createRequire(packageFile("tesseract.js", "package.json")!)(
    "./src/worker-script/node/getCore.js",
  );
  const quiet = (): void => {};
  const core: Core = await (await getCore(LSTM_ONLY, undefined, { progress: quiet }))({
    print: quiet,
    printErr: quiet,
  });
  core.FS.writeFile("/config", CONFIG);
  return Object.fromEntries(LANGUAGES.map((language) => {
    const api = new core.TessBaseAPI();
    try {
      core.FS.writeFile(`${language}.traineddata`, gunzipSync(Deno.readFileSync(files[language])));
      if (api.Init(null, language, LSTM_ONLY, "/config") !== 0) {
        throw new Error("it is not a tesseract model");
      }
    } catch (error) {
      throw brokenInstallation(
        `The OCR language data in ${files[language]} cannot be used: ${(error as Error).message}.`,
      );
    }
    return [language, (strip: Strip) => read(core, api, strip)];
  })) as Models;
}
