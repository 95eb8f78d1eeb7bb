// Plays a client that has our hooks: it reports its prompts and its own calls to the server.
import { sh, shellServer } from "./support.js";

export async function clientWithHooks(box, options) {
  const mcp = await shellServer(box, [], { name: "claude-code", ...options });
  const hook = async (hook_event_name, fields) =>
    JSON.parse(await mcp.text("hook", { hook_event_name, cwd: box.dir, ...fields }));
  /** Reports that a call is about to run. The result reports its end. */
  async function open(tool_name, tool_input) {
    const fields = { tool_name, tool_input, tool_use_id: crypto.randomUUID() };
    await hook("PreToolUse", fields);
    return () => hook("PostToolUse", fields);
  }
  return {
    ...mcp,
    open,
    prompt: (prompt) => hook("UserPromptSubmit", { prompt }),
    stop: () => hook("Stop"),
    async bash(command) {
      const close = await open("Bash", { command });
      sh(box, command);
      return await close();
    },
    async write(name, text) {
      const close = await open("Write", { file_path: box.path(name) });
      box.write({ [name]: text });
      return await close();
    },
  };
}
