import fs from "node:fs";
import { join } from "node:path";

/** Bytes written as a string of character codes, such as "\xD6\xD0". */
export const bytes = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));

/** Everything below a folder as `{ path: "mode content" }`, for comparing whole trees. */
export function snapshot(folder, prefix = "") {
  const tree = {};
  for (const name of fs.readdirSync(folder).sort()) {
    if (name === ".git") continue;
    const path = join(folder, name);
    const info = fs.lstatSync(path);
    const mode = (info.mode & 0o7777).toString(8);
    if (info.isSymbolicLink()) tree[prefix + name] = `-> ${fs.readlinkSync(path)}`;
    else if (info.isFile()) tree[prefix + name] = `${mode} ${fs.readFileSync(path, "latin1")}`;
    else Object.assign(tree, { [`${prefix}${name}/`]: mode }, snapshot(path, `${prefix}${name}/`));
  }
  return tree;
}

export function emptyFolder(folder) {
  for (const name of fs.readdirSync(folder)) fs.rmSync(join(folder, name), { recursive: true });
}
