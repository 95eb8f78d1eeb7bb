import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { posixOnly } from "../../../support/machine.js";
import { test } from "../../../support/sandbox.js";

/** A test that changes its tree with shell scripts, modes or links. */
export const posixTest = (name, body) => test(name, body, posixOnly("a POSIX shell"));

export const JSON_REPLIES = ["--format", "json"];

const IDENTITY = { GIT_AUTHOR_NAME: "a", GIT_COMMITTER_NAME: "a", EMAIL: "a@example.com" };

/** Runs a shell script in the workspace, behind the back of codextools. */
export function sh(box, script, cwd = box.dir) {
  return execFileSync("sh", ["-ec", script], {
    cwd,
    env: { ...box.env, ...IDENTITY },
    encoding: "utf8",
    stdio: "pipe",
  });
}

export const COMMIT_ALL = "git init -q; git add -A; git commit -qm all";

/** The arguments of a `proc_run` that runs a shell script. The server needs `allow_shell`. */
export const script = (text) => ({ command: ["sh", "-ec", text], reason: "test" });

/** Its commands are not confined, as they signal to the test through files outside the workspace. */
export function shellServer(box, flags = [], options = {}) {
  box.configure({ allow_shell: true, sandbox: "off" });
  return box.mcp([...JSON_REPLIES, ...flags], { env: IDENTITY, ...options });
}

/** The files of the snapshot stores whose paths match. */
export function storeFiles(box, pattern) {
  const folder = join(box.state, "snapshots");
  return fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name))
    .filter((path) => pattern.test(path));
}

/** Files as users really have them, and a script that changes each in another way. */
export function writeAwkwardTree(box) {
  box.write({
    "crlf.txt": "\ufeffone\r\ntwo\r\n",
    "no newline.txt": "last",
    '报告 "1".txt': "甲\n",
    "tab\tname": "x\n",
    "gbk.txt": Uint8Array.of(0xd6, 0xd0, 0x0a),
    "picture.bin": Uint8Array.from({ length: 3000 }, (_, at) => at * at),
    "tool.sh": "echo\n",
    "emptied": "text\n",
    "empty": "",
    "becomes-folder": "file\n",
    "becomes-link": "file\n",
    "becomes-file/inner/deep": "deep\n",
    "folder-to-link/kept": "kept\n",
    "long": Array.from({ length: 3000 }, (_, line) => `line ${line}\n`).join(""),
  });
  fs.symlinkSync("crlf.txt", box.path("link"));
  return `printf '\\357\\273\\277one\\r\\n2\\r\\n' > crlf.txt; printf ' more' >> 'no newline.txt'
    rm 报告* tab* empty; printf '\\316\\304' >> gbk.txt; printf '\\0' >> picture.bin; chmod +x tool.sh; : > emptied
    rm becomes-folder; mkdir becomes-folder; echo new > becomes-folder/file; : > becomes-folder/empty
    ln -sf tool.sh becomes-link; ln -sfn nowhere link; rm -r becomes-file; echo file > becomes-file
    rm -r folder-to-link; ln -s becomes-folder folder-to-link; sed -i s/line/row/ long; printf 'a\\0b' > new.bin`;
}

/** Makes a record look years old, and the stores look as if they had never been pruned. */
export function makePruningDue(box, oldId) {
  const [record] = storeFiles(box, new RegExp(oldId));
  fs.renameSync(record, record.replace(oldId, "0a0000000"));
  for (const index of storeFiles(box, /index$/)) fs.appendFileSync(index, "pruned 0 0\n");
}

/** What a command's result lists, as "added d/f". */
export const changedBy = (box, { changed }) =>
  changed.map(({ path, status }) => `${status} ${path.slice(box.dir.length + 1)}`);
