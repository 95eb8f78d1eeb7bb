/** A grammar, by ast-grep's name for it. */
export type Grammar =
  | "typescript"
  | "tsx"
  | "javascript"
  | "python"
  | "java"
  | "kotlin"
  | "go"
  | "rust"
  | "c"
  | "cpp"
  | "csharp"
  | "markdown";

/** The endings by which ast-grep, with our sgconfig.yml, chooses each grammar. */
const ENDINGS: Record<Grammar, string[]> = {
  typescript: ["ts", "mts", "cts"],
  tsx: ["tsx"],
  javascript: ["js", "jsx", "mjs", "cjs"],
  python: ["py", "pyi"],
  java: ["java"],
  kotlin: ["kt", "kts"],
  go: ["go"],
  rust: ["rs"],
  c: ["c"],
  cpp: ["cpp", "cc", "cxx", "hpp", "hh", "hxx", "h"],
  csharp: ["cs"],
  markdown: ["md", "markdown"],
};

/** Files whose code is in script blocks. What those hold decides the grammar. */
const COMPONENTS = ["vue", "svelte"];

/** The endings of each language that a caller can name. */
export const LANGUAGES = {
  typescript: [...ENDINGS.typescript, ...ENDINGS.tsx, ...COMPONENTS],
  javascript: [...ENDINGS.javascript, ...COMPONENTS],
  vue: ["vue"],
  svelte: ["svelte"],
  python: ENDINGS.python,
  java: ENDINGS.java,
  kotlin: ENDINGS.kotlin,
  go: ENDINGS.go,
  rust: ENDINGS.rust,
  c: [...ENDINGS.c, "h"],
  cpp: ENDINGS.cpp,
  csharp: ENDINGS.csharp,
};

export type Language = keyof typeof LANGUAGES;

export const LANGUAGE_LIST =
  "TypeScript, JavaScript, Vue, Svelte, Python, Java, Kotlin, Go, Rust, C, C++ and C#";

const GRAMMARS = new Map(
  Object.entries(ENDINGS).flatMap(([grammar, endings]) => endings.map((each) => [each, grammar as Grammar])),
);

export const CODE_ENDINGS: string[] = [...new Set(Object.values(LANGUAGES).flat())];
export const MARKDOWN_ENDINGS: string[] = ENDINGS.markdown;

function writtenEnding(path: string): string {
  return path.slice(path.lastIndexOf(".") + 1 || path.length);
}

/** In small letters, without the dot. */
export function endingOf(path: string): string {
  return writtenEnding(path).toLowerCase();
}

export function isComponent(path: string): boolean {
  return COMPONENTS.includes(endingOf(path));
}

export function isMarkdown(path: string): boolean {
  return MARKDOWN_ENDINGS.includes(endingOf(path));
}

/** The grammar of a file of code. For a component it is a first guess, which reading the file corrects. */
export function grammarOf(path: string): Grammar | undefined {
  // By convention, only this capital means another language.
  if (path.endsWith(".C")) return "cpp";
  return isComponent(path) ? "typescript" : isMarkdown(path) ? undefined : GRAMMARS.get(endingOf(path));
}

/** Whether ast-grep chooses this grammar when it is given the path. */
export function astGrepChooses(grammar: Grammar, path: string): boolean {
  return GRAMMARS.get(writtenEnding(path)) === grammar;
}

/** An ending by which ast-grep chooses the grammar. */
export function usualEnding(grammar: Grammar): string {
  return ENDINGS[grammar][0];
}

export function isScript(grammar: Grammar): boolean {
  return grammar === "typescript" || grammar === "tsx" || grammar === "javascript";
}
