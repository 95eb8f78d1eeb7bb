// Records the tools, flags and result shapes that the earlier releases' recordings do not hold.
import { isDeepStrictEqual } from "node:util";
import { shapeOf } from "../compare.js";
import { observe, SCENARIOS } from "../scenarios.js";
import { inParallel, listedTools, readCommand, readTool, recorded } from "../surface.js";
import { inSandbox, succeed } from "./running.js";

/** The entries of `now` that `was` lacks or has otherwise. `narrow` may cut a changed one down. */
function newIn(now, was = {}, narrow = (value) => value) {
  return Object.fromEntries(
    Object.entries(now).filter(([key, value]) => !isDeepStrictEqual(value, was[key]))
      .map(([key, value]) => [key, key in was ? narrow(value, was[key]) : value]),
  );
}

export async function tools(box) {
  const { client } = await box.mcp();
  const found = {};
  for (const name of await listedTools(client)) found[name] = await readTool(client, name);
  const withoutProse = (key, value) => key === "description" && typeof value === "string" ? undefined : value;
  return newIn(JSON.parse(JSON.stringify(found, withoutProse)), recorded("tools"), (now, was) => ({
    ...now,
    schema: { ...now.schema, properties: newIn(now.schema.properties, was.schema.properties) },
  }));
}

export async function resources(box) {
  const { resources } = await (await box.mcp()).client.listResources();
  const types = Object.fromEntries(resources.map(({ uri, mimeType }) => [uri, mimeType]));
  return { resources: newIn(types, recorded("resources").resources) };
}

export async function commands(box) {
  const overview = (await succeed(box, ["--help"])).split("\nSettings:")[0];
  const names = [...overview.matchAll(/^ {2}([a-z][\w-]+) /gm)].map(([, name]) => name);
  const pages = await inParallel(names, (name) => readCommand(box, name));
  const shared = Object.entries(pages[0].flags).filter(([flag, kind]) =>
    pages.every(({ flags }) => flags[flag] === kind)
  );
  for (const { flags } of pages) for (const [flag] of shared) delete flags[flag];
  const earlier = recorded("commands");
  return {
    shared: newIn(Object.fromEntries(shared), earlier.shared),
    commands: newIn(
      Object.fromEntries(names.map((name, index) => [name, pages[index]])),
      earlier.commands,
      (now, was) => ({ ...now, flags: newIn(now.flags, was.flags) }),
    ),
  };
}

export async function results() {
  const found = {};
  for (const name in SCENARIOS) {
    const seen = Object.entries(await inSandbox((box) => observe(name, box)));
    found[name] = Object.fromEntries(
      seen.sort(([a], [b]) => a < b ? -1 : 1).map((
        [label, { result, ...codes }],
      ) => [label, { ...codes, shape: result && shapeOf(result) }]),
    );
  }
  const newKeys = (now, was) => ({ ...now, shape: newIn(now.shape, was.shape) });
  return newIn(
    JSON.parse(JSON.stringify(found)),
    recorded("results"),
    (now, was) => newIn(now, was, newKeys),
  );
}
