import { join } from "node:path";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import { BenchClient } from "./client.ts";

export interface Finished {
  ms: number;
  stdout: string;
}

/** What every row runs on: the program, the kept folder, and a scratch home for both sides. */
export class Rig {
  readonly #scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "ct-bench-" }));

  /** The whole environment of both sides. NODE_EXTRA_CA_CERTS, which doubles Node's start-up, is not in it. */
  readonly env: Record<string, string> = {
    PATH: Deno.env.get("PATH")!,
    LANG: "C.UTF-8",
    HOME: this.folder(),
    TMPDIR: this.folder(),
    CODEXTOOLS_STATE_DIR: this.folder(),
    CODEXTOOLS_CONFIG: join(this.#scratch, "config.json"),
    DENO_NO_UPDATE_CHECK: "1",
    NO_UPDATE_NOTIFIER: "1",
    DO_NOT_TRACK: "1",
  };

  /** The words that start codextools. */
  readonly program: string[];

  constructor(file: string, readonly cache: string, readonly rounds?: number) {
    this.program = file.endsWith(".js") ? [Deno.execPath(), "run", "-A", ...BUNDLE_FLAGS, file] : [file];
  }

  /** A new scratch folder, with these files in it. */
  folder(files: Record<string, string> = {}): string {
    const folder = Deno.makeTempDirSync({ dir: this.#scratch });
    for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(join(folder, name), text);
    return folder;
  }

  /** Times a whole process, which must succeed. */
  run([program, ...args]: string[], cwd: string = this.#scratch): Finished {
    const command = new Deno.Command(program, { args, cwd, env: this.env, clearEnv: true, stdin: "null" });
    const started = performance.now();
    const { success, stdout, stderr } = command.outputSync();
    const ms = performance.now() - started;
    if (!success) throw new Error(`${program} ${args.join(" ")} failed. ${new TextDecoder().decode(stderr)}`);
    return { ms, stdout: new TextDecoder().decode(stdout) };
  }

  /** Our server, with this folder as its workspace. */
  serve(workspace: string, ...flags: string[]): Promise<BenchClient> {
    return BenchClient.start([...this.program, "mcp", ...flags], workspace, this.env);
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.#scratch, { recursive: true });
  }
}
