export const ON_WINDOWS = { ignore: Deno.build.os !== "windows" };

/** An MCP client whose `run` gives the result of proc_run. */
export async function runner(box, flags = [], options = {}) {
  const mcp = await box.mcp(["--format", "json", ...flags], options);
  const args = (command, more) => ({ command, reason: "test", ...more });
  return {
    ...mcp,
    run: (command, more) => mcp.json("proc_run", args(command, more)),
  };
}

/** JavaScript for a function of kernel32.dll that takes nothing and gives a number. */
export const kernel32 = (name) =>
  `Deno.dlopen("kernel32.dll", { ${name}: { parameters: [], result: "u32" } }).symbols.${name}`;
