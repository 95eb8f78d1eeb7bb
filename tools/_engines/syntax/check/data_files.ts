// The syntax errors of JSON, YAML, TOML and XML. Each parser is loaded only when a file needs it.
import { type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import type { Problem } from "../faults.ts";
import type { Source } from "../source.ts";
import type { DataFormat } from "./formats.ts";

/** The programs that read these allow comments and trailing commas. */
const LENIENT =
  /\.jsonc$|[\\/](\.vscode[\\/].*|\.?([jt]sconfig.*|devcontainer|deno|eslintrc|babelrc|appsettings.*))\.json$/i;

/** A file for Helm, Jinja or ERB is not in its format until it is filled in. */
const TEMPLATE = /\{%|<%|(?<!\$)\{\{(-|\s*(\.|(if|range|end|include|with)\b))/;

/** The problems of a file before and after an edit. The first is left empty when the second is. */
export async function dataProblems(
  format: DataFormat,
  before: Source,
  after: Source,
): Promise<[Problem[], Problem[]]> {
  if (format === "json") {
    // A file that had comments or trailing commas may have more.
    const isLenient = LENIENT.test(after.path) ||
      jsonProblems(before.text, true).length < jsonProblems(before.text, false).length;
    return [jsonProblems(before.text, isLenient), jsonProblems(after.text, isLenient)];
  }
  const problemsIn = { yaml: yamlProblems, toml: tomlProblems, xml: xmlProblems }[format];
  const fresh = await problemsIn(after);
  return fresh.length === 0 || TEMPLATE.test(after.text) ? [[], []] : [await problemsIn(before), fresh];
}

function jsonProblems(text: string, isLenient: boolean): Problem[] {
  const problems: Problem[] = [];
  const onError = (error: ParseError["error"], offset: number): void =>
    void problems.push({
      offset,
      cause: printParseErrorCode(error).replace(/\B(?=[A-Z])/g, " ").toLowerCase(),
    });
  visit(text, { onError }, {
    disallowComments: !isLenient,
    allowTrailingComma: isLenient,
    allowEmptyContent: true,
  });
  return problems;
}

async function yamlProblems({ text }: Source): Promise<Problem[]> {
  return (await import("./yaml.ts")).yamlProblems(text);
}

async function tomlProblems(source: Source): Promise<Problem[]> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    parse(source.text, { integersAsBigInt: true });
    return [];
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0].replace("Invalid TOML document: ", "");
    return [{ offset: source.offsetAt(error.line - 1, error.column - 1), cause }];
  }
}

async function xmlProblems(source: Source): Promise<Problem[]> {
  if (source.text.trim() === "") return [];
  const { parseXml, XmlError } = await import("@rgrove/parse-xml");
  try {
    // An entity may be defined in a DTD, which is not read.
    parseXml(source.text, { ignoreUndefinedEntities: true });
    return [];
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    const cause = error.message.replace(/ \(line \d+[^]*/, "");
    return [{ offset: source.offsetAt(error.line - 1, error.column - 1), cause }];
  }
}
