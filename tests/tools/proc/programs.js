import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { eventually, isAlive } from "../../support/sandbox.js";

/** A command that runs this JavaScript. */
export const script = (code) => [Deno.execPath(), "eval", "--no-config", code];

export const shell = (text) => ["sh", "-c", text];

/** Prints "pids A B C": itself, a child that ignores SIGTERM and a child in its own session. All hold stdout. */
export const FAMILY = script(`
  const start = (args, detached) => new Deno.Command("sh", { args: ["-c", args], detached, stdin: "null" }).spawn().pid;
  console.log("pids", Deno.pid, start("trap '' TERM; sleep 600", false), start("sleep 600", true));
  setInterval(() => {}, 1000);`);

export const pidsIn = (text) => text.match(/pids ([\d ]+)/)[1].trim().split(" ").map(Number);

export const allGone = (pids) => eventually(() => !pids.some(isAlive), `the end of ${pids}`);

/** Logs each request. It says its port only once it listens. */
export const httpServer = (port = 0) =>
  script(`
  const onListen = ({ port }) => console.log("\\x1b[32mlistening\\x1b[0m on " + port);
  Deno.serve({ hostname: "127.0.0.1", port: ${port}, onListen }, (request) => {
    console.error(request.method, new URL(request.url).pathname);
    return new Response("hello");
  });`);

export function freePort() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.close();
  return listener.addr.port;
}

/** Makes the workspace a repository with one commit for each set of files. Returns what runs git in it. */
export function repository(box, ...commits) {
  fs.writeFileSync(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  const git = (...args) => execFileSync("git", args, { cwd: box.dir, env: box.env, encoding: "utf8" });
  git("init", "-q", "-b", "main");
  for (const [index, files] of commits.entries()) {
    box.write(files);
    git("add", ".");
    git("commit", "-qm", `commit ${index + 1}`);
  }
  return git;
}
