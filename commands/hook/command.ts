import { isTable } from "#base/values/table.ts";
import type { Command } from "../cli/command.ts";
import { print } from "../cli/output.ts";

const command: Command = {
  summary: "Answer a client's hook: record its own commands and edits, and stop what cannot be undone.",
  details: "It reads the hook's JSON on stdin, prints the answer as JSON, and always exits with 0.",
  hidden: true,
  positionals: [{ key: "client", required: true, description: "The client that runs the hook" }],
  examples: [],
  async run(values, origin) {
    const client = String(values.client);
    const [given, { answerHook }, { conversationOf }, { hookScope }] = await Promise.all([
      new Response(Deno.stdin.readable).json().catch(() => undefined),
      import("./handler.ts"),
      import("./events.ts"),
      import("./scope.ts"),
    ]);
    const message = isTable(given) ? given : {};
    const actor = { client, conversation: conversationOf(message) };
    const caller = { signal: new AbortController().signal, progress() {}, colour: false, actor };
    const answer = await answerHook({
      message,
      caller,
      env: origin.env,
      openScope: () => hookScope(client, origin),
    });
    // PowerShell, which runs the hooks on Windows, would garble what is not ASCII.
    print(answer.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`));
    return 0;
  },
};

export default command;
