import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { IS_WINDOWS } from "../../support/machine.js";
import { eventually, isAlive } from "../../support/sandbox.js";

/** A command that runs this JavaScript. */
export const script = (code) => [Deno.execPath(), "eval", "--no-config", code];

/** Only for tests that are `posixOnly`. */
export const shell = (text) => ["sh", "-c", text];

/** As `script`, with `print(text, stream)`, which adds no newline, and `readLine()`, which is null at the end. */
export const withIo = (code) =>
  script(`
  const print = (text, stream = Deno.stdout) => {
    for (let rest = typeof text === "string" ? new TextEncoder().encode(text) : text; rest.length;) {
      rest = rest.subarray(stream.writeSync(rest));
    }
  };
  const readLine = () => {
    const [line, byte] = [[], new Uint8Array(1)];
    while (Deno.stdin.readSync(byte) && line.push(byte[0]) && byte[0] !== 10);
    return line.length > 0 ? new TextDecoder().decode(new Uint8Array(line)) : null;
  };
  const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1 + "\\n").join("");
  ${code}`);

// Where a system has a small program for the job, that starts faster than Deno.
export const SLEEP = IS_WINDOWS ? script("setInterval(() => {}, 1000)") : ["sleep", "600"];
export const COUNT_INPUT = IS_WINDOWS
  ? script("console.log(String((await new Response(Deno.stdin.readable).bytes()).length))")
  : ["wc", "-c"];
export const printing = (text) => IS_WINDOWS ? withIo(`print(${JSON.stringify(text)})`) : ["printf", text];
export const counting = (last) => IS_WINDOWS ? withIo(`print(numbers(${last}))`) : ["seq", String(last)];
export const exiting = (code) => script(`Deno.exit(${code})`);

/** Prints "pids A B C": itself, a child that ignores SIGTERM and a child in its own session. All hold stdout. */
export const FAMILY = script(`
  const start = ([name, ...args], detached) => new Deno.Command(name, { args, detached, stdin: "null" }).spawn().pid;
  const stubborn = ${JSON.stringify(IS_WINDOWS ? SLEEP : shell("trap '' TERM; sleep 600"))};
  console.log("pids", Deno.pid, start(stubborn, false), start(${JSON.stringify(SLEEP)}, true));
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

/** Where no sandbox can be made, the first reply would end with a warning. */
export const NO_SANDBOX_NOTICE = Deno.build.os === "linux" ? [] : ["--sandbox", "off"];
