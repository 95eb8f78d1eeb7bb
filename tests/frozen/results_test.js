import assert from "node:assert/strict";
import { notUnderWine } from "../support/machine.js";
import { testScenario } from "./scenarios.js";
import { recordedByEach } from "./surface.js";

testScenario("file tools");
testScenario("history tools");
testScenario("document and code tools");
testScenario("language server tools", notUnderWine("cannot run the native TypeScript server"));
testScenario("process tools");
testScenario("picture and data tools");
testScenario("resources");
testScenario("commands");
testScenario("hosted commands");
// Windows cannot send a program SIGINT or SIGTERM.
testScenario("interrupted commands", { ignore: Deno.build.os === "windows" });

Deno.test("the recording has a result of every tool, and every error code", () => {
  const calls = recordedByEach("results").flatMap(Object.values).flatMap(Object.entries);
  const answered = calls.filter(([, { error }]) => !error).map(([label]) => label.split(" ")[0]);
  assert.deepEqual(
    recordedByEach("tools").flatMap(Object.keys).filter((name) => !answered.includes(name)),
    [],
  );
  assert.deepEqual([...new Set(calls.flatMap(([, { error }]) => error ?? []))].sort(), [
    "cancelled",
    "conflict",
    "encoding",
    "failed",
    "invalid_arguments",
    "invalid_settings",
    "no_match",
    "not_found",
    "refused",
    "timeout",
    "too_large",
    "unavailable",
    "unsupported",
  ]);
});
