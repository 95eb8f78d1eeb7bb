// Vue and Svelte files. Their script blocks are parsed as TypeScript or JavaScript, and their markup is not parsed.
import type { Grammar } from "./languages.ts";
import type { Span } from "./source.ts";

/** A comment, or a script block with its attributes and code. Quotes may hold `>`, as in Vue's `generic`. */
const BLOCK =
  /<!--[^]*?-->|(?<=(?:^|>)[ \t]*)(<script(?=[\s>])(?:"[^"]*"|'[^']*'|[^"'>])*(?<!\/)>)([^]*?)(?:<\/script\s*>|(?![^]))/gim;

export interface ScriptBlock extends Span {
  /** The value of its `lang` attribute. */
  lang: string;
}

function attribute(tag: string, name: string): string | undefined {
  return tag.match(new RegExp(`\\s${name}\\s*=\\s*["']?([^"'\\s>]*)`, "i"))?.[1].toLowerCase();
}

/** The code of each script block. A block of data, such as `type="application/ld+json"`, is none. */
export function scriptBlocks(text: string): ScriptBlock[] {
  return [...text.matchAll(BLOCK)].flatMap(({ 1: tag, 2: code, index }) => {
    const type = (tag && attribute(tag, "type")) ?? "module";
    if (!tag || !/^module$|script$|babel$/.test(type)) return [];
    const lang = attribute(tag, "lang") ?? (type.endsWith("typescript") ? "ts" : "js");
    return [{ start: index + tag.length, end: index + tag.length + code.length, lang }];
  });
}

/** The grammar that reads all of the blocks, or undefined if one is in another language. */
export function grammarOfBlocks(blocks: ScriptBlock[]): Grammar | undefined {
  const langs = blocks.map(({ lang }) => lang);
  if (!langs.every((lang) => /^([jt]sx?|javascript|typescript)$/.test(lang))) return undefined;
  return langs.includes("tsx") ? "tsx" : langs.some((lang) => lang[0] === "t") ? "typescript" : "javascript";
}

/** The text with blanks in the place of its markup, so that all code keeps its line and offset. */
export function scriptOnly(text: string): string {
  let result = "";
  for (const { start, end } of scriptBlocks(text)) {
    result += text.slice(result.length, start).replace(/[^\n]/g, " ") + text.slice(start, end);
  }
  return result;
}

/** What lies outside the script blocks, without the styles. */
export function markupOf(text: string): string {
  return text.replace(BLOCK, "\n").replace(/^<style\b[^]*?<\/style\s*>/gim, "");
}
