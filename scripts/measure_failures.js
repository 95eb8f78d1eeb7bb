// Measures how proc_run folds real failing runs, and prints the table of docs/contributing/output.md.
// Words on the command line choose runners by name, and --replies prints each reply too.
import fs from "node:fs";
import { join } from "node:path";
import { installedPackages } from "../tests/support/packages.js";
import { Sandbox } from "../tests/support/sandbox.js";
import { HELD_OUT, judge, TUNED_ON } from "../tests/tools/proc/failing_projects.js";

const chosen = Deno.args.filter((word) => word !== "--replies");
const programs = join(installedPackages("typescript@5.9.3", "vitest@3.2.4"), "node_modules/.bin");
const box = new Sandbox();
const env = {
  PATH: `${programs}:${box.env.PATH}`,
  RUSTUP_HOME: Deno.env.get("RUSTUP_HOME") ?? join(Deno.env.get("HOME"), ".rustup"),
};
const mcp = await box.mcp([], { env });
for (const [name, make] of Object.entries({ ...TUNED_ON, ...HELD_OUT })) {
  if (chosen.length > 0 && !chosen.some((word) => name.includes(word))) continue;
  const cells = [];
  for (const count of [1, 5, 50]) {
    const project = make(count);
    const cwd = fs.mkdtempSync(box.path("p"));
    box.write(
      Object.fromEntries(
        Object.entries(project.files).map(([file, text]) => [join(cwd.slice(box.dir.length), file), text]),
      ),
    );
    const call = { command: project.command, cwd, reason: "measure", record: false, timeout_sec: 300 };
    const reply = await mcp.text("proc_run", call, { timeout: 330_000 });
    const log = reply.match(/\S*codextools-logs\S+/)?.[0];
    const { bytes, shown, counted } = judge(reply, project);
    if (Deno.args.includes("--replies")) console.log(`----- ${name}, ${count}\n${reply}`);
    cells.push(
      `${shown}${counted ? ` + ${counted}` : ""} in ${bytes} B${
        log ? ` of ${Math.round(fs.statSync(log).size / 1000)} KB` : ", whole"
      }`,
    );
  }
  console.log(`| ${name}${name in HELD_OUT ? " (held out)" : ""} | ${cells.join(" | ")} |`);
}
await box.close();
