// The definitions that other parsers find, to judge our outlines by.
import { createRequire } from "node:module";
import { join } from "node:path";
import { installedPackages } from "../../tests/support/packages.js";

export interface Reference {
  path: string;
  /** Qualified where `end_line` is given, and else plain. */
  name: string;
  /** A line of the definition: its first where `end_line` is given. */
  line: number;
  end_line?: number;
}

function outputOf(program: string, args: string[], files: string[]): string[] {
  const list = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(list, files.join("\n"));
    const { success, stdout, stderr } = new Deno.Command(program, { args: [...args, list] }).outputSync();
    if (!success) throw new Error(`${program} failed. ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout).split("\n").filter(Boolean);
  } finally {
    Deno.removeSync(list);
  }
}

const PYTHON_SCRIPT = `
import ast, json, pathlib, sys
def visit(path, node, prefix):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            line = min(each.lineno for each in [child, *child.decorator_list])
            print(json.dumps(dict(path=path, name=prefix + child.name, line=line, end_line=child.end_lineno)))
            visit(path, child, prefix + child.name + ".")
        else:
            visit(path, child, prefix)
for path in pathlib.Path(sys.argv[1]).read_text("utf-8").splitlines():
    try:
        tree = ast.parse(pathlib.Path(path).read_bytes())
    except (SyntaxError, ValueError):
        continue
    visit(path, tree, "")
`;

/** Classes and functions at any depth, by Python's own parser. Files that it refuses have none. */
export function pythonDefinitions(files: string[], python = "python3"): Reference[] {
  return outputOf(python, ["-W", "ignore", "-c", PYTHON_SCRIPT], files).map((line) => JSON.parse(line));
}

const TYPESCRIPT_KINDS = [
  "ClassDeclaration",
  "InterfaceDeclaration",
  "EnumDeclaration",
  "TypeAliasDeclaration",
  "FunctionDeclaration",
  "MethodDeclaration",
  "GetAccessor",
  "SetAccessor",
];

/** Types, methods, and functions that are declared or are the value of a name, by the TypeScript compiler. */
export function typescriptDefinitions(files: string[]): Reference[] {
  const ts = createRequire(join(installedPackages("typescript@5.9.3"), "main.js"))("typescript");
  const kinds = new Set(TYPESCRIPT_KINDS.map((name) => ts.SyntaxKind[name]));
  return files.flatMap((path) => {
    const file = ts.createSourceFile(path, Deno.readTextFileSync(path), ts.ScriptTarget.Latest, true);
    const found: Reference[] = [];
    const visit = (node: typeof file): void => {
      const holdsFunction = node.initializer && ts.isFunctionLike(node.initializer) &&
        !ts.isParameter(node) &&
        !ts.isBindingElement(node);
      if ((kinds.has(node.kind) || holdsFunction) && node.name && ts.isMemberName(node.name)) {
        found.push({
          path,
          name: node.name.text,
          line: file.getLineAndCharacterOfPosition(node.name.getStart()).line + 1,
        });
      }
      ts.forEachChild(node, visit);
    };
    visit(file);
    return found;
  });
}

const KOTLIN_KEYWORD = /\b(fun|class|interface|object|typealias)\b/;
const CTAGS_KINDS = /^(class|interface|struct|union|enum|object|typealias|function|func|method)$/;

/** Types, functions and methods by Universal Ctags, which has parsers of its own. */
export function ctagsDefinitions(files: string[]): Reference[] {
  const args = [
    "--output-format=json",
    "--fields=+nK",
    "--extras=-{anonymous}",
    "--sort=no",
    "-f",
    "-",
    "-L",
  ];
  return outputOf("ctags", args, files).map((line) => JSON.parse(line))
    .filter(({ kind, name }) => CTAGS_KINDS.test(kind) && !/^(<|__anon)/.test(name))
    // In Kotlin it also lists the parameters of lambdas, and makes up a name for a companion object.
    .filter(({ path, name, pattern }) =>
      !/\.kts?$/.test(path) || (KOTLIN_KEYWORD.test(pattern) && pattern.includes(name))
    )
    .map(({ path, name, line }) => ({ path, name, line }));
}
