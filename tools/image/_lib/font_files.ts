import type { FontKey } from "@napi-rs/canvas";
import { ToolError } from "#base/errors.ts";

let aliases = 0;

/** The font files of one drawing. The canvas library keeps fonts for the whole process, so release them after. */
export class FontFiles {
  readonly #loaded = new Map<string, { alias: string; key: FontKey }>();

  /** The CSS family list for a font file, or for the system's font. Characters that it lacks fall back. */
  async family(path: string | undefined): Promise<string> {
    if (path === undefined) return "sans-serif";
    if (!this.#loaded.has(path)) {
      const { GlobalFonts } = await import("@napi-rs/canvas");
      const alias = `codextools-font-${++aliases}`;
      const isFile = await Deno.stat(path).then((info) => info.isFile, () => false);
      const key = isFile && GlobalFonts.registerFromPath(path, alias);
      if (!key) {
        throw new ToolError("invalid_arguments", `${path} is not a font file.`, "Name a .ttf or .otf file.");
      }
      this.#loaded.set(path, { alias, key });
    }
    return `"${this.#loaded.get(path)!.alias}", sans-serif`;
  }

  async release(): Promise<void> {
    const keys = [...this.#loaded.values()].map(({ key }) => key);
    if (keys.length > 0) (await import("@napi-rs/canvas")).GlobalFonts.removeBatch(keys);
  }
}
