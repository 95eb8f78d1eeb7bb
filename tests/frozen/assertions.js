import assert from "node:assert/strict";
import { IS_WINDOWS, readTree } from "./archive.js";
import { valueBreaks } from "./compare.js";

/** Asserts the bytes and modes of the workspace. What `.git` holds is left out, as git rewrites it at a look. */
export function assertTree(box, expected, when) {
  const comparable = (tree) =>
    Object.fromEntries(
      Object.entries(tree).filter(([name]) => !name.startsWith("work/.git/")).map((
        [name, entry],
      ) => [name, IS_WINDOWS ? { ...entry, mode: null } : entry]),
    );
  assert.deepEqual({ [when]: comparable(readTree(box, ["work"])) }, { [when]: comparable(expected) });
}

/** Asserts that a listing has each stored change, whole and in order. */
export function assertListed(stored, { changes }) {
  const ids = stored.map(({ change_id }) => change_id);
  assert.deepEqual(
    valueBreaks(stored, changes.filter(({ change_id }) => ids.includes(change_id)), "changes"),
    [],
  );
}

export const serverFlags = ({ args }) => args.slice(args.indexOf("mcp") + 1);

/** Asserts that each stored rules block becomes the current one, between the same text as before. */
export async function assertRulesUpgrade(box, { names, before, after }) {
  for (const [client, name] of Object.entries(names)) {
    const state = async () => (await box.json(["rules", "check", "--client", client])).state;
    assert.match(await state(), /^(current|outdated)$/);
    await box.json(["rules", "sync", "--client", client]);
    assert.equal(await state(), "current");
    const parts = box.read(name).split(/<!-- codextools:auto-agent-rules:v\d+:(?:start|end) -->/);
    assert.deepEqual(parts.toSpliced(1, 1), [before, after]);
  }
}
