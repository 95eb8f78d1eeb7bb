import assert from "node:assert/strict";
import { join } from "node:path";
import { ripgrepPath } from "../../../tools/_engines/search/ripgrep.ts";
import { astGrepPath } from "../../../tools/_engines/syntax/ast_grep.ts";
import { kept } from "../kept.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { interleave, timed } from "../sampling.ts";
import { NEEDLE, sourceText } from "../trees.ts";

const FILES = 5000;
const FILES_PER_USE = 100;
/** `sourceText` calls the symbol twice. */
const CALLS = 2 * FILES / FILES_PER_USE;

/** One file defines the needle, and one in a hundred calls it. */
function codeTree(rig: Rig): string {
  return kept(rig.cache, `code-${FILES}-v2`, (root) => {
    for (let index = 0; index < FILES; index++) {
      const folder = join(root, `module${Math.floor(index / 50)}`);
      const definition = index === FILES / 2 + 1
        ? `export function ${NEEDLE}(n: number) {\n  return common(n, n, n);\n}\n`
        : "";
      const calls = sourceText(index, index % FILES_PER_USE === 0 ? NEEDLE : "common");
      Deno.mkdirSync(folder, { recursive: true });
      Deno.writeTextFileSync(join(folder, `file${index}.ts`), calls + definition);
    }
  });
}

/** Times a call of ours and a bare program in that tree. Each has a check for its output. */
async function besideProgram(
  rig: Rig,
  [tool, args, checkOurs]: [string, Record<string, unknown>, (reply: string) => void],
  [command, checkBare]: [string[], (stdout: string) => void],
): Promise<number[][]> {
  const tree = codeTree(rig);
  await using server = await rig.serve(tree, "--no-rules");
  return await interleave(rig, 11, [
    async () => {
      const [ms, reply] = await timed(() => server.call(tool, args));
      checkOurs(reply);
      return ms;
    },
    () => {
      const { ms, stdout } = rig.run(command, tree);
      checkBare(stdout);
      return ms;
    },
  ]);
}

function assertAllCalls(output: string): void {
  assert.equal(output.split(`= ${NEEDLE}(`).length - 1, CALLS, "The search missed calls.");
}

/** We parse only the files that hold the pattern's words, so the second line shows the case without that gain. */
export async function codeSearch(rig: Rig): Promise<Measurement[]> {
  const measure = async (
    which: string,
    pattern: string,
    check: (output: string) => void,
  ): Promise<Measurement> => {
    const [ours, samples] = await besideProgram(
      rig,
      ["code_search", { pattern, language: "typescript" }, check],
      [[astGrepPath(), "run", "--lang=typescript", `--pattern=${pattern}`, "."], check],
    );
    const beside = { name: "the same ast-grep, run bare", samples };
    return { work: `\`code_search\` in 5,000 files over MCP, ${which}`, unit: "ms", ours, beside, most: 1.3 };
  };
  return [
    await measure("for a name in 1% of them", `${NEEDLE}($A, $B)`, assertAllCalls),
    await measure(
      "for a name in 99% of them",
      "common($A, $B, $C)",
      (output) => assert.equal(output.split("common(n, n, n)").length - 1, 1, "The search missed calls."),
    ),
  ];
}

export async function codeRead(rig: Rig): Promise<Measurement[]> {
  const [ours, samples] = await besideProgram(
    rig,
    ["code_read", { symbol: NEEDLE }, (reply) => assert.match(reply, /file2501\.ts:21-23 [^]*return common/)],
    [[ripgrepPath(), "--line-number", "--fixed-strings", NEEDLE, "."], assertAllCalls],
  );
  const beside = { name: "bare ripgrep, searching for the name", samples };
  return [{ work: "`code_read` without a path in 5,000 files over MCP", unit: "ms", ours, beside, most: 3 }];
}
