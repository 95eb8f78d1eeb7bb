// Reads the program's declared interface, as a client or a person would.
import assert from "node:assert/strict";

export const CAPABILITIES = "codextools://capabilities/";

/** A recording from `data/`. */
export function recorded(name) {
  return JSON.parse(Deno.readTextFileSync(new URL(`data/${name}.json`, import.meta.url)));
}

/** The folder below `data/` of each release, oldest first. A later surface holds only what is new or differs. */
export const RELEASES = { "1.0.0": "", "1.1.0": "1.1.0/" };

/** One part of the surface, as each release recorded it. */
export function recordedByEach(name) {
  return Object.values(RELEASES).map((folder) => recorded(folder + name));
}

/** Maps with a few at a time, as each item starts a program. */
export async function inParallel(items, work) {
  const results = [];
  const waiting = items.entries();
  const worker = async () => {
    for (const [index, item] of waiting) results[index] = await work(item);
  };
  await Promise.all([worker(), worker(), worker()]);
  return results;
}

export async function listedTools(client) {
  const tools = [];
  let cursor;
  do {
    const page = await client.listTools({ cursor });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools.map(({ name }) => name);
}

export async function readResource(client, uri) {
  return (await client.readResource({ uri })).contents[0];
}

/** A tool's level, group and every argument. */
export async function readTool(client, name) {
  const { classification, inputSchema } = JSON.parse(
    (await readResource(client, `${CAPABILITIES}tools/${name}`)).text,
  );
  return { level: classification.level, group: classification.category, schema: inputSchema };
}

/** The positionals of a help page's usage line, and the long flags that begin its rows. */
export function parseHelp(text) {
  const usage = text.match(/^.*codextools .*$/m)?.[0] ?? "";
  const rows = text.matchAll(/^ {1,8}(?:-\w, )*(--[\w-]+)(?:, --?[\w-]+)*([ =][<A-Z])?/gm);
  return {
    positionals: (usage.match(/<[^>]+>|\[[^\]]+\]/g) ?? []).filter((word) => !/^.options.$/i.test(word)),
    flags: Object.fromEntries([...rows].map(([, name, value]) => [name, value ? "value" : "switch"])),
  };
}

export async function readCommand(box, name) {
  const { code, stdout, stderr } = await box.cli([name, "--help"]);
  assert.equal(code, 0, `${name}: ${stderr}`);
  return parseHelp(stdout);
}
