import assert from "node:assert/strict";
import * as z from "zod";
import { markedValues } from "../../commands/pipeline/guard.ts";
import { commandField, pathField } from "../../tools/fields.ts";
import { defineTool } from "../../tools/tool.ts";

Deno.test("a path or command mark survives what is chained to it, or the tool cannot be defined", () => {
  const path = () => pathField("write");
  const cases = [
    [path().min(1), "x"],
    [path().describe("Where").max(9).optional(), "x"],
    [path().refine(Boolean).default("a").nullable(), "x"],
    [path().trim().catch("a"), "x"],
    [path().transform(String), "x"],
    [z.string().pipe(path()), "x"],
    [z.array(path().min(1)).min(1), ["x"]],
    [z.tuple([path()]), ["x"]],
    [z.record(z.string(), path()), { a: "x" }],
    [z.union([z.number(), path()]), "x"],
    [z.lazy(path), "x"],
    [commandField().refine(Boolean).optional(), "x"],
  ];
  const outcomes = cases.map(([field, value]) => {
    let tool;
    try {
      tool = defineTool({ name: "fs_probe", level: "L2", description: "", input: z.object({ field }) });
    } catch (error) {
      return /could go unchecked/.test(error.message) ? "refused" : error.message;
    }
    return markedValues(tool, { field: value }).length > 0 ? "kept" : "lost";
  });
  assert.deepEqual(outcomes.slice(0, 3), ["kept", "kept", "kept"]);
  assert.deepEqual(outcomes.filter((outcome) => !["kept", "refused"].includes(outcome)), []);
});
