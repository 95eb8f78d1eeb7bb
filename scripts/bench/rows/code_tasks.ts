// Three tasks on the sources of RxJS. The method is Subscription.add; Set.add and a local function are its namesakes.
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { BenchClient } from "../client.ts";
import { DESKTOP_COMMANDER, FILESYSTEM, labelOf, packageFolder, starterOf } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { costLines, costOf, type CountedCall, type TaskCost } from "../task_cost.ts";

const RXJS = { name: "rxjs", version: "7.8.2" };
/** With TypeScript 7 this release of RxJS has an error before any change. */
const TYPESCRIPT = { name: "typescript", version: "5.9.3" };
const LANGUAGE_SERVER = { name: "typescript-language-server", version: "6.1.0" };
const TSCONFIG = {
  compilerOptions: { strict: true, noEmit: true, target: "esnext", moduleResolution: "bundler" },
  include: ["src"],
};
const COMPILE = ["node", "node_modules/typescript/bin/tsc"];
const DEFINING_FILE = "src/internal/Subscription.ts";
const NAMESAKE_FILES = ["distinct.ts", "fromEvent.ts"];
/** The definition or a call, outside comments. */
const USE = /^(?!\s*(\*|\/\/)).*\badd\(.*$/gm;
const PEER_TIMEOUT_MS = 120_000;

type Script = (call: CountedCall, project: string) => Promise<void>;

function copyOfRxjs(rig: Rig): string {
  const folder = rig.folder({ "tsconfig.json": JSON.stringify(TSCONFIG) });
  const filter = (path: string): boolean => !/^tsconfig|\.js$/.test(basename(path));
  cpSync(join(packageFolder(RXJS, rig), "src"), join(folder, "src"), { recursive: true, filter });
  Deno.mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  Deno.symlinkSync(packageFolder(TYPESCRIPT, rig), join(folder, "node_modules/typescript"));
  const server = join(packageFolder(LANGUAGE_SERVER, rig), "lib/cli.mjs");
  Deno.symlinkSync(server, join(folder, "node_modules/.bin", LANGUAGE_SERVER.name));
  return folder;
}

/** The lines that define or call the method, by their file. */
function usesIn(project: string): [string, string[]][] {
  const uses = readdirSync(join(project, "src"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts") && !NAMESAKE_FILES.includes(basename(name)))
    .map((name) => join(project, "src", name))
    .map((path): [string, string[]] => [path, Deno.readTextFileSync(path).match(USE) ?? []]);
  return uses.filter(([, lines]) => lines.length > 0);
}

function shell(call: CountedCall, command: string): Promise<string> {
  return call("start_process", { command, timeout_ms: PEER_TIMEOUT_MS });
}

/** The filesystem server searches names only, so finding a call means reading every file. */
async function readEverything(call: CountedCall): Promise<string> {
  const found = await call("search_files", { path: "src", pattern: "**/*.ts" });
  const paths = found.split("\n").map((path) => path.slice(path.indexOf("/src/") + 1));
  return await call("read_multiple_files", { paths });
}

/** Each side gets a copy of its own. The peers' scripts know which matches are namesakes, at no cost. */
async function costs(rig: Rig, scripts: [Script, Script, Script]): Promise<TaskCost[]> {
  const starters: ((project: string) => Promise<BenchClient>)[] = [
    (project) => rig.serve(project, "--no-rules"),
    (project) => starterOf(FILESYSTEM, rig)(project, project),
    (project) => starterOf(DESKTOP_COMMANDER, rig)(project, "--no-onboarding"),
  ];
  const measured: TaskCost[] = [];
  for (const [side, start] of starters.entries()) {
    const project = copyOfRxjs(rig);
    await using client = await start(project);
    measured.push(await costOf(client, (call) => scripts[side](call, project)));
  }
  return measured;
}

export async function taskFind(rig: Rig): Promise<Measurement[]> {
  const check = (project: string, method: string, callers: string): void => {
    assert.match(method, /add\(teardown: TeardownLogic\): void \{[^]*\.push\(teardown\)/);
    const lines = usesIn(project).flatMap(([, lines]) => lines);
    assert.equal(lines.length, 28);
    for (const line of lines) assert.ok(callers.includes(line.trim().slice(0, 60)), line);
  };
  const [ours, filesystem, commander] = await costs(rig, [
    async (call, project) => {
      const method = await call("code_read", { symbol: "Subscription.add" });
      assert.ok(method.includes(DEFINING_FILE));
      const callers = await call("code_references", { symbol: "Subscription.add" });
      check(project, method, callers);
      assert.ok(NAMESAKE_FILES.every((name) => !callers.includes(name)));
    },
    async (call, project) => {
      const everything = await readEverything(call);
      check(project, everything, everything);
    },
    async (call, project) => {
      const callers = await shell(call, String.raw`grep -rn '\badd(' src`);
      // From the start of its doc comment, which code_read gives too.
      check(project, await shell(call, `sed -n 98,140p ${DEFINING_FILE}`), callers);
    },
  ]);
  return costLines("Find a method of RxJS, read it and list its callers", ours, { calls: 3, bytes: 8000 }, {
    [labelOf(FILESYSTEM)]: filesystem,
    [`${labelOf(DESKTOP_COMMANDER)}, namesakes included`]: commander,
  });
}

/** The compiler's errors, each as "path:line:column". */
function compilerErrors(project: string): string[] {
  const { stdout } = new Deno.Command(COMPILE[0], { args: COMPILE.slice(1), cwd: project }).outputSync();
  return [...new TextDecoder().decode(stdout).matchAll(/^(\S+)\((\d+),(\d+)\): error/gm)]
    .map(([, ...place]) => place.join(":"));
}

export async function taskBreak(rig: Rig): Promise<Measurement[]> {
  const project = copyOfRxjs(rig);
  // Under this option RxJS has errors of its own, also in the files that the change breaks.
  const compilerOptions = { ...TSCONFIG.compilerOptions, noUncheckedIndexedAccess: true };
  Deno.writeTextFileSync(join(project, "tsconfig.json"), JSON.stringify({ ...TSCONFIG, compilerOptions }));
  const old = compilerErrors(project);
  assert.ok(old.length > 10);
  await using client = await rig.serve(project, "--no-rules");
  let reply = "";
  const ours = await costOf(client, async (call) => {
    await call("fs_replace_text", {
      path: "src/internal/util/arrRemove.ts",
      old: "item: T)",
      new: "item: T, all: boolean)",
    });
    reply = await call("code_diagnostics");
  });
  const broken = compilerErrors(project).filter((place) => !old.includes(place));
  assert.ok(broken.length > 5);
  assert.deepEqual(reply.match(/^\S+(?=: error)/gm)!.sort(), broken.sort());
  const work = "Change a signature in RxJS, which has old errors, and learn every broken caller";
  return costLines(work, ours, { calls: 2, bytes: 2000 });
}

export async function taskRename(rig: Rig): Promise<Measurement[]> {
  const check = (project: string): void => {
    assert.deepEqual(usesIn(project), []);
    assert.match(Deno.readTextFileSync(join(project, "src/internal/operators/distinct.ts")), /Keys\.add\(/);
    rig.run(COMPILE, project);
  };
  const [ours, filesystem, commander] = await costs(rig, [
    async (call, project) => {
      await call("code_rename", { path: DEFINING_FILE, symbol: "Subscription.add", new_name: "addTeardown" });
      assert.match(await call("code_diagnostics", { all: true }), /^0 errors .* 251 checked files/);
      check(project);
    },
    async (call, project) => {
      await readEverything(call);
      for (const [path, lines] of usesIn(project)) {
        // Each edit replaces the first match that is left.
        const edits = lines.map((line) => line.match(/\S*\badd\(\w*/)![0])
          .map((oldText) => ({ oldText, newText: oldText.replace("add(", "addTeardown(") }));
        await call("edit_file", { path: path.slice(project.length + 1), edits });
      }
      check(project);
    },
    async (call, project) => {
      await shell(call, String.raw`grep -rn '\badd(' src`);
      const files = String.raw`grep -rl '\badd(' src | grep -v -e distinct -e fromEvent`;
      const replace = String.raw`${files} | xargs sed -i 's/\badd(/addTeardown(/'`;
      assert.match(await shell(call, `${replace} && ${COMPILE.join(" ")} && echo ok`), /^ok$/m);
      check(project);
    },
  ]);
  const work = "Rename a method of RxJS that has namesakes, and show that it compiles";
  return costLines(work, ours, { calls: 2, bytes: 3000 }, {
    [`${labelOf(FILESYSTEM)}, which cannot compile`]: filesystem,
    [labelOf(DESKTOP_COMMANDER)]: commander,
  });
}
