import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { Finder } from "../../../tools/_engines/regex/finder.ts";
import { needs } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

const CASE_COUNT = Number(Deno.env.get("REGEX_CASES") ?? 5000);

async function substitute(pattern, flags, text, replacement) {
  const finder = new Finder({ text: pattern, regex: true, flags }, replacement);
  const [splices] = await finder.find([text], Infinity, new AbortController().signal);
  return splices.reduceRight(
    (rest, { start, end, text }) => rest.slice(0, start) + text + rest.slice(end),
    text,
  );
}

Deno.test("regexes on which JavaScript differs give Python's result", async () => {
  const cases = [
    ["(')?foo\\1", "", "foo 'foo'", "X", "foo X"],
    ["(?:(a)|b)+", "", "ab", "<\\1>", "<a>"],
    ["é", "ai", "Éé", "X", "ÉX"],
    ["[a-k]", "ai", "KK\u212a", "X", "XX\u212a"],
    ["a??", "", "ab", "X", "XXXbX"],
    ["(|a)*", "", "a", "<\\g<0>>", "<><a><>"],
    ["^", "m", "a 😀 b\n😀", "> ", "> a 😀 b\n> 😀"],
    ["\\W", "i", "ι ", "X", "ιX"],
    ["(?<=(a|b){2})c", "", "abc", "\\1", "abb"],
    ["(?:(a)|b)+", "", "ab".repeat(200_000), "\\1", "a"],
  ];
  for (const [pattern, flags, text, replacement, expected] of cases) {
    assert.equal(await substitute(pattern, flags, text, replacement), expected, pattern);
  }
});

const pick = (list) => fc.constantFrom(...list.split(" "));
const joined = (part, most, glue = "") =>
  fc.array(part, { minLength: 1, maxLength: most }).map((all) => all.join(glue));
const CHARACTER = pick(
  "a a b b A é É ı k ι 中 😀 1 _ - \\n \\x20 . \\w \\W \\s \\S \\d [ab] [^a] [a-z] [^\\W_] [\\Wb] [À-Ý]",
);
const QUANTIFIER = fc.oneof(fc.constant(""), pick("* + ? *? +? ?? {2} {,2} {1,} {1,2}?"));
const { pattern: PATTERN } = fc.letrec((tie) => ({
  pattern: joined(fc.oneof({ weight: 9, arbitrary: joined(tie("piece"), 3) }, fc.constant("")), 2, "|"),
  piece: fc.oneof(
    { maxDepth: 3 },
    { weight: 5, arbitrary: fc.tuple(CHARACTER, QUANTIFIER) },
    { weight: 1, arbitrary: fc.tuple(CHARACTER, pick("*+ ++ ?+")) },
    { weight: 1, arbitrary: fc.tuple(pick("^ $ \\b \\B \\A \\Z")) },
    { weight: 1, arbitrary: fc.tuple(pick("(?:\\1) (?:\\2)"), QUANTIFIER) },
    { weight: 1, arbitrary: fc.tuple(pick("(?<= (?<!"), joined(CHARACTER, 2), fc.constant(")")) },
    {
      weight: 4,
      arbitrary: fc.tuple(
        pick("( ( ( (?: (?: (?= (?! (?> (?i: (?-i:"),
        tie("pattern"),
        fc.constant(")"),
        QUANTIFIER,
      ),
    },
  ).map((parts) => parts.join("")),
}));
const CASE = fc.tuple(
  PATTERN,
  fc.constantFrom("", "", "i", "m", "s", "a", "ai", "im"),
  joined(fc.constantFrom(..."aaabbAB éÉiİKι中😀1_-\n"), 8),
);

/** For each case that Python accepts, a replacement that shows every group, its result, and the lines that match. */
const ORACLE = String.raw`
import json, re, sys
def solve(pattern, letters, text):
    try:
        regex = re.compile(pattern, sum(getattr(re, letter.upper()) for letter in letters))
    except re.error:
        return None
    replacement = "<" + "|".join("\\g<%d>" % n for n in range(regex.groups + 1)) + ">"
    lines = [n + 1 for n, line in enumerate(text.split("\n")) if line and regex.search(line)]
    return [replacement, regex.sub(replacement, text), lines]
print(json.dumps([solve(*case) for case in json.loads(sys.stdin.buffer.read())]))`;

function solvedByPython(cases) {
  const answers = JSON.parse(
    execFileSync("python3", ["-c", ORACLE], { input: JSON.stringify(cases), maxBuffer: 1e9 }),
  );
  return cases.flatMap((given, index) => answers[index] ? [[...given, ...answers[index]]] : []);
}

const WITH_PYTHON = needs({
  "Python 3.11": spawnSync("python3", ["-c", "import re; re.compile('a++')"]).status === 0,
});

Deno.test("generated replacements give the same text as Python's re.sub", WITH_PYTHON, async () => {
  const solved = solvedByPython(fc.sample(CASE, { numRuns: CASE_COUNT * 2, seed: 11 })).slice(0, CASE_COUNT);
  assert.equal(solved.length, CASE_COUNT);
  const different = [];
  for (const [pattern, flags, text, replacement, python] of solved) {
    const ours = await substitute(pattern, flags, text, replacement);
    if (ours !== python) different.push({ pattern, flags, text, python, ours });
  }
  assert.deepEqual(
    different.sort((a, b) => a.pattern.length - b.pattern.length).slice(0, 10),
    [],
    `${different.length}`,
  );
});

test("generated searches find the same lines as Python's re.search", async (box) => {
  const text = fc.sample(CASE, { numRuns: 30, seed: 12 }).map(([, , line]) => line).join("\n").replace(
    /\n+/g,
    "\n",
  ).trim();
  box.write({ f: text });
  const mcp = await box.mcp(["--format", "json", "--max-output", "1000000"]);
  const cases = fc.sample(CASE, { numRuns: CASE_COUNT / 25, seed: 13 }).filter(([pattern]) => pattern);
  for (
    const [query, flags, , , , lines] of solvedByPython(
      cases.map(([pattern, flags]) => [pattern, flags, text]),
    )
  ) {
    const { matches } = await mcp.json("fs_search_text", {
      query,
      flags,
      regex: true,
      path: "f",
      max_matches: 9999,
      max_matches_per_file: 9999,
    });
    assert.deepEqual([...new Set(matches.map(({ line }) => line))], lines, `${query} with flags "${flags}"`);
  }
}, WITH_PYTHON);
