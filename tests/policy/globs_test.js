import assert from "node:assert/strict";
import * as fc from "fast-check";
import picomatch from "picomatch";
import { IGNORES_CASE } from "#base/files/location.ts";
import { escapeGlob, globMatcher, subtreeMatcher } from "../../policy/globs.ts";

/** A glob, the paths that it matches, and some that it does not. */
const GLOBS = [
  ["app/[...slug]/**", ["app/[...slug]/page.tsx"], ["app/other/page.tsx"]],
  ["app/[[...slug]]/*.tsx", ["app/[[...slug]]/page.tsx"], ["app/[...slug]/page.tsx"]],
  ["app/\\[id\\]/*", ["app/[id]/a"], ["app/i/a"]],
  ["[user-id].*", ["pages/[user-id].tsx"], ["pages/user.tsx"]],
  ["{{name}}/{a,b}/*", ["{{name}}/a/x", "{{name}}/{a,b}/x"], ["name/a/x"]],
  ["{*.md,src/{a,b{1..3}}.ts}", ["docs/x.md", "src/a.ts", "src/b2.ts"], ["src/b4.ts", "lib/src/a.ts"]],
  ["log{08..11}", ["log09", "log10"], ["log9"]],
  ["(shop)/a|b+[[:digit:]][!x]", ["(shop)/a|b+1y"], ["shop/a1y", "(shop)/a|b+1x"]],
  ["caf\u00e9?.md", ["cafe\u0301😀.md", "caf\u00e9s.md"], ["cafes.md"]],
  ["cafe\u0301.md", ["caf\u00e9.md"], ["cafe.md"]],
  [escapeGlob("{a,b}[c]*?"), ["{a,b}[c]*?"], ["acxy"]],
];

Deno.test("brackets and braces also match themselves, and accents match in either form", () => {
  for (const [glob, matched, others] of GLOBS) {
    assert.deepEqual([...matched, ...others].filter(globMatcher(glob)), matched, glob);
  }
  assert.deepEqual(["a/gen", "a/gen/b/c", "a/general", ""].filter(subtreeMatcher("gen")), [
    "a/gen",
    "a/gen/b/c",
  ]);
});

Deno.test("a glob that would make a regex backtrack gets an answer or a refusal", () => {
  assert.equal(globMatcher(`${"*a".repeat(40)}*b`)("a".repeat(250)), false);
  assert.equal(globMatcher(`${"**/a/".repeat(40)}b`)("a/".repeat(200)), false);
  assert.equal(globMatcher(`[${"[:alpha:]".repeat(200)}`)("a"), false);
  assert.equal(globMatcher("[".repeat(5000) + "{".repeat(5000))("a"), false);
  for (const glob of ["{a,b}".repeat(40), "{1..999999999}", "*".repeat(40_000)]) {
    assert.throws(() => globMatcher(glob), /A glob may have/);
  }
});

Deno.test("property: ordinary globs match as picomatch's do", () => {
  const joined = (part, separator) =>
    fc.array(part, { minLength: 1, maxLength: 3 }).map((all) => all.join(separator));
  const name = joined(fc.constantFrom("a", "b", "1", ".x"), "");
  const wild = joined(fc.constantFrom("a", "b", "1", ".x", "*", "?", "[ab]", "[!a]", "{a,b1}"), "");
  // picomatch lets `a*/**` match a file `a1` only in some of its code paths, so `**` does not come last here.
  const glob = joined(fc.oneof(wild.filter((text) => !text.includes("**")), fc.constant("**/*")), "/");
  fc.assert(
    fc.property(glob, fc.array(joined(name, "/"), { minLength: 20 }), (glob, paths) => {
      const theirs = picomatch(glob, { dot: true, posix: true, nocase: IGNORES_CASE, fastpaths: false });
      assert.deepEqual(paths.filter(globMatcher(`/${glob}`)), paths.filter((path) => theirs(path)));
    }),
    { seed: 14, numRuns: 500 },
  );
});
