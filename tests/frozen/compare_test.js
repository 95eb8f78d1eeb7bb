import assert from "node:assert/strict";
import { xxh64 } from "./archive.js";
import { commandBreaks, schemaBreaks, shapeBreaks, shapeOf, valueBreaks } from "./compare.js";
import { parseHelp } from "./surface.js";

const [TEXT, WHOLE, NUMBER] = ["string", "integer", "number"].map((type) => ({ type }));
const object = (properties, ...required) => ({ type: "object", properties, required });
const list = (items) => ({ type: "array", items });
const choice = (...values) => ({ ...TEXT, enum: values });

function check(breaks, { passes, fails }) {
  for (const pair of passes) assert.deepEqual(breaks(...pair), [], JSON.stringify(pair));
  for (const pair of fails) assert.notDeepEqual(breaks(...pair), [], JSON.stringify(pair));
}

Deno.test("an argument may widen, but not narrow", () => {
  check((was, now) => schemaBreaks(was, now, "tool"), {
    passes: [
      [object({ a: TEXT }, "a"), object({ a: TEXT, b: TEXT })],
      [TEXT, { anyOf: [object({}), TEXT] }],
      [TEXT, { type: ["string", "object"] }],
      [object({ a: TEXT }), {}],
      [WHOLE, NUMBER],
      [choice("a"), choice("b", "a")],
      [choice("a"), TEXT],
      [{ ...WHOLE, minimum: 1, maximum: 5 }, { ...WHOLE, minimum: 0 }],
      [{ ...WHOLE, default: 1 }, WHOLE],
      [object({ timeout_ms: { ...WHOLE, default: 1 } }), object({ timeout_ms: { ...WHOLE, default: 2 } })],
    ],
    fails: [
      [object({ a: TEXT }), object({})],
      [object({ a: TEXT }), object({ a: TEXT }, "a")],
      [object({}), object({ b: TEXT }, "b")],
      [list(object({ a: TEXT })), list(object({ a: WHOLE }))],
      [{ anyOf: [TEXT, list(TEXT)] }, TEXT],
      [{}, TEXT],
      [NUMBER, WHOLE],
      [choice("a", "b"), choice("a")],
      [choice("a", "b"), { ...TEXT, const: "a" }],
      [TEXT, choice("a")],
      [{ ...WHOLE, minimum: 0 }, { ...WHOLE, minimum: 1 }],
      [{ ...WHOLE, maximum: 5 }, { ...WHOLE, maximum: 4 }],
      [{ ...WHOLE, default: 1 }, { ...WHOLE, default: 2 }],
      [{ type: "object", additionalProperties: TEXT }, { type: "object", additionalProperties: false }],
    ],
  });
});

Deno.test("a result may gain keys, but not lose one or change its type", () => {
  check((was, now) => shapeBreaks(shapeOf(was), [now], "result"), {
    passes: [
      [{ a: 1 }, { a: 2.5, b: "" }],
      [{ a: null }, { a: "known now" }],
      [{ a: [] }, { a: [1] }],
      [[{ a: 1, b: 1 }, { a: null }], [{ a: null }, { a: 3 }, { a: 2, b: 2, c: 2 }]],
    ],
    fails: [
      [{ a: 1 }, {}],
      [{ a: null }, {}],
      [{ a: 1 }, { a: "1" }],
      [{ a: 1 }, { a: null }],
      [{ a: [] }, { a: {} }],
      [{ a: { b: true } }, { a: { c: true } }],
      [[{ a: 1 }], []],
      [[{ a: 1 }], [{ a: 1 }, {}]],
      [[{ a: 1 }, {}], [{}, {}]],
    ],
  });
});

Deno.test("a command may gain flags, short forms and words, but not lose them", () => {
  const help = (usage, ...flags) =>
    parseHelp(
      [`Usage: codextools x [options] ${usage}`, ...flags.map((flag) => `  ${flag}   Text`)].join("\n"),
    );
  check((was, now) => commandBreaks(was, now, "x"), {
    passes: [
      [help("", "--after <N>"), help("", "-A, --after <LINES>", "--new")],
      [help("<a>"), help("[a] [b]")],
      [help("[query] [path]"), help("[query] [paths...]")],
    ],
    fails: [
      [help("", "--all"), help("", "--all-files")],
      [help("", "--all"), help("", "--all <N>")],
      [help("", "--after <N>"), help("", "--after")],
      [help("[a]"), help("")],
      [help("[a]"), help("<a>")],
      [help("<a>"), help("<a> <b>")],
      [help("<a> <b>"), help("<b> <a>")],
      [help("[a...]"), help("[a]")],
    ],
  });
});

Deno.test("a stored value must come back whole", () => {
  check((was, now) => valueBreaks(was, now, "value"), {
    passes: [[[{ a: null, b: ["x"] }], [{ a: null, b: ["x"], c: 1 }]]],
    fails: [[{ a: 1 }, { a: 2 }], [{ a: null }, {}], [[1], [1, 2]], [[1, 2], [2, 1]], [{}, []]],
  });
});

Deno.test("the hash that names a workspace's journal is XXH64", () => {
  assert.equal(xxh64(""), "ef46db3751d8e999");
  assert.equal(xxh64("abc"), "44bc2cf5ad770999");
  assert.equal(xxh64("Nobody inspects the spammish repetition"), "fbcea83c8a378bf1");
});
