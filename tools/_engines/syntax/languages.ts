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
  | "csharp";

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
};

/** The endings of each language that a caller can name. */
export const LANGUAGES = {
  typescript: [...ENDINGS.typescript, ...ENDINGS.tsx],
  javascript: ENDINGS.javascript,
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

export const LANGUAGE_LIST = "TypeScript, JavaScript, Python, Java, Kotlin, Go, Rust, C, C++ and C#";

const GRAMMARS = new Map(
  Object.entries(ENDINGS).flatMap(([grammar, endings]) => endings.map((each) => [each, grammar as Grammar])),
);

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.get(path.slice(path.lastIndexOf(".") + 1 || path.length));
}

/** The glob for the files of one language, or of all. */
export function globOf(language?: Language): string {
  const endings = language ? LANGUAGES[language] : [...GRAMMARS.keys()];
  return endings.length > 1 ? `*.{${endings.join(",")}}` : `*.${endings[0]}`;
}
