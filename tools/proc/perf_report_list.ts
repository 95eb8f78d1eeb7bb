import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";

const item = z.looseObject({
  name: z.string().optional(),
  value: z.number().default(0),
  unit: z.string().default("ms"),
  category: z.string().default("general"),
  meta: z.unknown().default({}),
});

const SORT_KEYS = ["value", "name", "unit", "category"] as const;

export default defineTool({
  name: "perf_report_list",
  level: "L1",
  description: "Sort measurements and keep the top_n. Runs nothing.",
  details:
    "Items without a name are dropped. `count` is their number before the cut, and ties keep their order.",
  input: z.object({
    items: z.array(item).min(1),
    sort_by: z.string().default("value"),
    descending: z.boolean().default(true),
    top_n: z.number().int().min(1).optional(),
  }),
  examples: [{ items: [{ name: "parse", value: 12 }, { name: "render", value: 140 }], top_n: 1 }],
  run({ items, sort_by, descending, top_n }, ctx) {
    const key = SORT_KEYS.find((each) => each === sort_by.trim().toLowerCase());
    if (!key) {
      throw new ToolError(
        "invalid_arguments",
        `Cannot sort by "${sort_by}".`,
        `Use ${SORT_KEYS.join(", ")}.`,
      );
    }
    const named = items.flatMap(({ name, value, unit, category, meta }) =>
      name?.trim() ? [{ name: name.trim(), value, unit, category, meta }] : []
    );
    if (named.length < items.length) {
      ctx.warn(`Dropped ${counted(items.length - named.length, "item")} without a name.`);
    }
    const order = descending ? -1 : 1;
    named.sort((a, b) => a[key] === b[key] ? 0 : a[key] < b[key] ? -order : order);
    return {
      count: named.length,
      sort_by: key,
      descending,
      top_n: top_n ?? named.length,
      items: named.slice(0, top_n),
    };
  },
  render: ({ count, sort_by, descending, items }) =>
    [
      `${items.length < count ? `${items.length} of ` : ""}${counted(count, "item")} by ${sort_by}, ` +
      (descending ? "descending" : "ascending"),
      ...items.map(({ name, value, unit, category, meta }, at) => {
        const extra = JSON.stringify(meta);
        return `${at + 1}. ${name}: ${value} ${unit} (${category})${extra === "{}" ? "" : ` ${extra}`}`;
      }),
    ].join("\n"),
});
