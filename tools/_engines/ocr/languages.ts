import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { IS_BUNDLED, PACKAGE_ROOT, packageFile } from "#base/system/installation.ts";

export const LANGUAGES = ["eng", "chi_sim"] as const;

export type Language = typeof LANGUAGES[number];

/** What results give as `ocr_engine`. */
export const OCR_ENGINE = "tesseract.js";

const fileName = (language: Language): string => `${language}.traineddata.gz`;

function packagedFile(language: Language): string {
  const path = [`@tesseract.js-data/${language}`, "4.0.0_best_int", fileName(language)] as const;
  return packageFile(...path) ?? join(PACKAGE_ROOT, "node_modules", ...path);
}

/** Each language's gzipped model. A release has no development packages, so it carries copies. */
export function languageFiles(): Record<Language, string> {
  const locate = (language: Language): string =>
    IS_BUNDLED ? join(import.meta.dirname!, "ocr", fileName(language)) : packagedFile(language);
  return { eng: locate("eng"), chi_sim: locate("chi_sim") };
}

/** For the bundler, which passes `<bundle folder>/ocr`. */
export async function copyLanguageData(folder: string): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  for (const language of LANGUAGES) {
    await Deno.copyFile(packagedFile(language), join(folder, fileName(language)));
  }
}

/** The error for a part of the engine that is missing or damaged. */
export function brokenInstallation(cause: string): ToolError {
  return new ToolError("unavailable", cause, IS_BUNDLED ? "Install codextools again." : "Run npm ci.");
}

/** Why OCR cannot run, or undefined when its engine and data are in place. It loads neither. */
export function probeOcr(): ToolError | undefined {
  if (!packageFile("tesseract.js", "package.json")) {
    return brokenInstallation("The OCR engine, tesseract.js, is not installed.");
  }
  for (const file of Object.values(languageFiles())) {
    try {
      Deno.statSync(file);
    } catch {
      return brokenInstallation(`The OCR language data is missing: ${file}`);
    }
  }
}
