import { answerRequest } from "../tools/fs/_lib/document/reader.ts";
import type { Command } from "./cli/command.ts";
import { print } from "./cli/output.ts";

const command: Command = {
  summary: "Take the text out of one document, for fs-read-document.",
  hidden: true,
  examples: [],
  async run() {
    print(JSON.stringify(await answerRequest(await new Response(Deno.stdin.readable).json())));
    return 0;
  },
};

export default command;
