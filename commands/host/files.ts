import { dirname, join } from "node:path";
import { readJson, removeIfThere } from "#base/files/entries.ts";
import { FileLock } from "#base/files/file_lock.ts";
import { replaceText } from "#base/files/flush.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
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
    makePrivateFolder(dirname(path));
    return path;
  }

  /** Undefined if somebody holds the lock. */
  tryLock(): FileLock | undefined {
    return FileLock.tryToTake(`${this.#stem}.lock`);
  }

  read(): HostRecord | undefined {
    return readJson(`${this.#stem}.json`);
  }

  /** Call it with the lock held. */
  publish(record: HostRecord): void {
    replaceText(`${this.#stem}.json`, JSON.stringify(record), { flush: false });
  }

  /** Removes the record and the socket. Call it with the lock held. */
  clear(address: string): void {
    removeIfThere(`${this.#stem}.json`);
    if (!IS_WINDOWS) removeIfThere(address);
  }

  /** Clears what a crashed host left, and returns its record. */
  clearCrashed(): HostRecord | undefined {
    using lock = this.tryLock();
    const record = lock && this.read();
    if (record) this.clear(record.address);
    return record;
  }
}
