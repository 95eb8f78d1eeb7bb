import { dirname, join } from "node:path";
import { isMissing, ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Settings } from "../../policy/settings.ts";
import { byteLength, utf8 } from "#base/text/strings.ts";

/** How to reach a host. Only its owner can read this, and the token keeps others out on every system. */
export interface HostRecord {
  pid: number;
  version: string;
  /** A socket's path, or `127.0.0.1:PORT`. */
  address: string;
  token: string;
}

/** macOS allows 103 bytes, and Linux 107. */
const MAX_SOCKET_PATH = 100;

/**
 * The place of a workspace's one host. The host holds the lock for as long as it lives, and the system
 * frees it however the host dies, so a record beside a free lock is what a crash left behind.
 */
export class HostFiles {
  readonly #stem: string;

  static async of({ stateDir, workspace }: Settings): Promise<HostFiles> {
    const digest = await crypto.subtle.digest("SHA-256", utf8(`${stateDir}\0${workspace}`) as BufferSource);
    return new HostFiles(join(stateDir, "hosts"), new Uint8Array(digest, 0, 10).toHex());
  }

  private constructor(readonly folder: string, private readonly key: string) {
    this.#stem = join(folder, key);
  }

  /**
   * Makes the folders, and returns an address at which a new host may listen. On Windows that is any free port
   * of loopback, as Deno's server for named pipes stops answering when several callers come at once.
   */
  prepareAddress(): string {
    Deno.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (IS_WINDOWS) return "127.0.0.1:0";
    const near = `${this.#stem}.sock`;
    // Not TMPDIR, which may be as long as the state folder.
    const path = byteLength(near) <= MAX_SOCKET_PATH
      ? near
      : `/tmp/codextools-${Deno.uid()}/${this.key}.sock`;
    requirePrivateFolder(dirname(path));
    return path;
  }

  /** The lock, which lasts until the file is closed, or undefined if somebody holds it. */
  tryLock(): Deno.FsFile | undefined {
    const file = Deno.openSync(`${this.#stem}.lock`, { write: true, create: true, mode: 0o600 });
    if (file.tryLockSync(true)) return file;
    file.close();
    return undefined;
  }

  read(): HostRecord | undefined {
    try {
      return JSON.parse(Deno.readTextFileSync(`${this.#stem}.json`));
    } catch (error) {
      if (isMissing(error) || error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  /** Call it with the lock held. */
  publish(record: HostRecord): void {
    Deno.writeTextFileSync(`${this.#stem}.new`, JSON.stringify(record), { mode: 0o600 });
    Deno.renameSync(`${this.#stem}.new`, `${this.#stem}.json`);
  }

  /** Removes the record and the socket. Call it with the lock held. */
  clear(address: string): void {
    for (const path of [`${this.#stem}.json`, ...IS_WINDOWS ? [] : [address]]) {
      try {
        Deno.removeSync(path);
      } catch (error) {
        if (!isMissing(error)) throw error;
      }
    }
  }

  /** Clears what a crashed host left, and returns its record. */
  clearCrashed(): HostRecord | undefined {
    using lock = this.tryLock();
    const record = lock && this.read();
    if (record) this.clear(record.address);
    return record;
  }
}

function requirePrivateFolder(folder: string): void {
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { isDirectory, uid, mode } = Deno.lstatSync(folder);
  if (!isDirectory || uid !== Deno.uid()) {
    const next = "Remove it, or set CODEXTOOLS_STATE_DIR to a short path.";
    throw new ToolError(
      "unavailable",
      `${folder} is not a folder of yours, so the host cannot listen there.`,
      next,
    );
  }
  if (mode! & 0o077) Deno.chmodSync(folder, 0o700);
}
