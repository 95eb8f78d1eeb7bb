import { checkToolLists, offeredTools } from "../capabilities/listing.ts";
import { readResource } from "../capabilities/resources.ts";
import { loadSettings } from "../policy/settings.ts";
import type { Command } from "./cli/command.ts";
import { print } from "./cli/output.ts";

const command: Command = {
  summary: "Show the capability resources that the MCP server offers.",
  positionals: [{
    key: "resource",
    required: false,
    variadic: true,
    description: "index (the default), declaration, levels/L1 to levels/L4, or tools/NAME",
  }],
  examples: ["codextools capabilities", "codextools capabilities tools/fs_search_text"],
  async run({ resource }, origin) {
    const settings = loadSettings(origin);
    checkToolLists(settings);
    const name = (resource as string[] | undefined)?.join("/") ??
      (settings.format === "json" ? "declaration" : "index");
    print((await readResource(name, await offeredTools(settings))).text);
    return 0;
  },
};

export default command;
