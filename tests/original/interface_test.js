import assert from "node:assert/strict";
import { ORIGINAL_TOOLS } from "../support/original.js";
import { test } from "../support/sandbox.js";

/** Defaults that differ on purpose; docs/from-python.md gives the reasons. */
const OWN_DEFAULTS = {
  "fs_search_text.max_files": undefined,
  "fs_search_text.max_file_bytes": 0,
  "browser_type.clear_first": true,
  "fs_replace_text.new": undefined,
  "fs_replace_text.count": undefined,
};

/** These follow the locale, a setting, the matches or another argument, so the schema cannot state them. */
const COMPUTED_DEFAULTS = /_label$|\.actions?\.full_page$|\.(max_results|encoding|occurrence)$/;

const objectIn = ({ items, anyOf, ...own }) =>
  items ? objectIn(items) : anyOf?.find(({ properties }) => properties) ?? own;

function differences(args, schema, at) {
  return Object.entries(args).flatMap(([name, original]) => {
    const place = `${at}.${name}`;
    const ours = schema.properties?.[name];
    if (!ours) return `${place} is missing`;
    const types = (ours.anyOf ?? [ours]).flatMap(({ type }) =>
      type === "number" ? ["number", "integer"] : type ?? "any"
    );
    const wanted = place in OWN_DEFAULTS ? OWN_DEFAULTS[place] : original.default;
    const keepsDefault = !("default" in original) || COMPUTED_DEFAULTS.test(place) ||
      JSON.stringify(ours.default) === JSON.stringify(wanted);
    const lacksChoice = ours.enum && original.enum?.some((choice) => !ours.enum.includes(choice));
    return [
      !types.includes("any") && [original.type].flat().some((type) => !types.includes(type)) &&
      `${place} is no ${original.type}`,
      !original.required && schema.required?.includes(name) && `${place} has become required`,
      !keepsDefault && `${place} defaults to ${JSON.stringify(ours.default)}, not ${JSON.stringify(wanted)}`,
      lacksChoice && `${place} lacks a choice`,
      ...original.fields ? differences(original.fields, objectIn(ours), place) : [],
    ].filter(Boolean);
  });
}

test("all 54 tools of the original keep their levels, arguments and defaults", async (box) => {
  const { client } = await box.mcp();
  assert.equal(Object.keys(ORIGINAL_TOOLS).length, 54);
  const found = [];
  for (const [name, { level, args }] of Object.entries(ORIGINAL_TOOLS)) {
    const { contents } = await client.readResource({ uri: `codextools://capabilities/tools/${name}` });
    const { inputSchema, classification } = JSON.parse(contents[0].text);
    if (classification.level !== level) found.push(`${name} is ${classification.level}`);
    found.push(...differences(args, inputSchema, name));
    const added = inputSchema.required?.filter((key) => !(key in args)) ?? [];
    found.push(...added.map((key) => `${name} needs the new ${key}`));
  }
  assert.deepEqual(found, []);
});
