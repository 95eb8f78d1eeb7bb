import { answerRequest } from "../tools/fs/_lib/document/reader.ts";
import type { Command } from "./cli/command.ts";
import { write } from "./cli/output.ts";

const command: Command = {
  summary: "Take the text out of one document, for fs-read-document.",
  hidden: true,
  examples: [],
  async run() {
    await write("stdout", await answerRequest(await new Response(Deno.stdin.readable).json()));
    return 0;
  },
};

export default command;
