import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CLIENTS } from "../../../commands/install/clients.ts";
import { withServers } from "../../../commands/install/registration.ts";

const ENTRY = { command: 'C:\\工具 "x"\\$&.exe', args: ["mcp"], env: { "a b": "1" } };

function edit(client, text, entry) {
  const values = client.format.parse(text);
  return withServers(client, { bom: "", text, values, servers: values[client.key] ?? {} }, {
    CodexTools: entry,
  });
}

function assertOnlyAdded(before, after) {
  let kept = 0;
  for (const char of after) if (char === before[kept]) kept++;
  assert.equal(kept, before.length, `${JSON.stringify(before)} became ${JSON.stringify(after)}`);
}

const gap = fc.constantFrom("", " ", "\n", "\r\n\t", "\n\n  ", " /* a, } */ ", " // b, }\n", " // c\r\n  ");

/** An object of these properties with white space and comments at every joint. */
function jsonObject(properties) {
  return fc.tuple(fc.array(fc.tuple(gap, gap), { minLength: 3, maxLength: 3 }), gap, fc.boolean()).map((
    [gaps, last, trailing],
  ) =>
    `{${properties.map((property, at) => gaps[at][0] + property + gaps[at][1]).join(",")}${
      trailing && properties.length > 0 ? "," : ""
    }${last}}`
  );
}

const jsonConfig = (servers) =>
  fc.shuffledSubarray(servers).chain(jsonObject)
    .chain((table) => fc.shuffledSubarray([`"mcpServers": ${table}`, '"n": 1.50', '"s": "// }"']))
    .chain(jsonObject);

const OTHERS = ['"a": {"command": "x"}', '"b": {}'];

Deno.test("JSON: adding an entry keeps every byte, in any layout", () => {
  fc.assert(
    fc.property(jsonConfig(OTHERS), (text) => {
      const added = edit(CLIENTS.claude, text, ENTRY);
      assertOnlyAdded(text, added);
      assert.deepEqual(CLIENTS.claude.format.parse(added).mcpServers.CodexTools, ENTRY);
      assert.equal(edit(CLIENTS.claude, added, ENTRY), added);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

Deno.test("JSON: removing an entry keeps every comment, wherever the entry stands", () => {
  const comments = (text) => text.match(/\/\*.*?\*\/|\/\/ [bc].*/g);
  fc.assert(
    fc.property(jsonConfig([...OTHERS, '"CodexTools": {"args": [1]}']), (text) => {
      fc.pre(text.includes("CodexTools"));
      const removed = edit(CLIENTS.claude, text, undefined);
      assert.doesNotMatch(removed, /CodexTools/);
      assert.deepEqual(comments(removed), comments(text));
    }),
    { seed: 2, numRuns: 1000 },
  );
});

const TOML_BLOCKS = [
  ["[mcp_servers.other] # ours", 'command = "😀" # 中'],
  ["# about profiles", "[profiles.a]", "big = 9007199254740993", "ratio = 1.0", "day = 2026-01-02"],
  ["[[hooks]]", 'text = """', "[mcp_servers.CodexTools]", '"""'],
  ["", '  [projects."/a b"]', "\tlist = [", "  1, # one", "]"],
];

Deno.test("TOML: adding an entry and removing it gives back the same bytes", () => {
  const endings = fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(fc.shuffledSubarray(TOML_BLOCKS), endings, fc.boolean(), (blocks, eols, finalNewline) => {
      const whole = ['model = "m" # top', ...blocks.flat()].map((line, at) => line + eols[at % eols.length])
        .join("");
      const text = finalNewline ? whole : whole.trimEnd();
      const added = edit(CLIENTS.codex, text, ENTRY);
      assert.ok(added.startsWith(text));
      assert.equal(edit(CLIENTS.codex, added, undefined), text);
    }),
    { seed: 3, numRuns: 300 },
  );
});

Deno.test("TOML: an entry is updated and removed in each way of writing it", () => {
  for (
    const text of [
      '[mcp_servers.CodexTools]\ncommand = "😀" # kept\nargs = [\n  "x",\n]\n\n[mcp_servers.CodexTools.env]\nOLD = "1"\n[z]\n',
      '[mcp_servers]\nCodexTools = { command = "x" } # note\nother = { command = "y" }\n',
      '[mcp_servers]\nCodexTools.command = "x"\nCodexTools.env.OLD = "1"\n',
      'mcp_servers.CodexTools.command = "x"\n[z]\n',
      'mcp_servers = { other = { command = "y" }, CodexTools = { command = "x" } }\n',
      'mcp_servers = { other = { command = "y" } }\n',
      "[mcp_servers.'CodexTools']\n",
      '[mcp_servers.CodexTools.env]\nOLD = "1"\n',
    ]
  ) {
    const updated = edit(CLIENTS.codex, text, ENTRY);
    assert.deepEqual(structuredClone(CLIENTS.codex.format.parse(updated).mcp_servers.CodexTools), ENTRY);
    assert.deepEqual(updated.match(/#.*/g), text.match(/#.*/g));
    assert.doesNotMatch(edit(CLIENTS.codex, updated, undefined), /CodexTools/);
  }
});
