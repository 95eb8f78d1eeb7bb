// Folders of made-up source files, the same on every run.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { kept } from "./kept.ts";
import type { Rig } from "./rig.ts";

export const NEEDLE = "rareNeedle";
export const SEARCHED_FILES = 50_000;
export const FILES_PER_HIT = 500;
const FILES_PER_FOLDER = 50;

/** About 1 KB, with `symbol` on two of its lines. */
export function sourceText(index: number, symbol: string): string {
  return Array.from({ length: 20 }, (_, line) => {
    const callee = line % 10 === 5 ? symbol : `step${(index * 31 + line) % 977}`;
    return `export const value${line} = ${callee}(${index}, "item ${line}");\n`;
  }).join("");
}

function nameOf(index: number): string {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `package${Math.floor(folder / 20)}/module${folder % 20}/file${index}.ts`;
}

function fill(root: string, count: number, create: (path: string, index: number) => void): void {
  for (let index = 0; index < count; index++) {
    const path = join(root, nameOf(index));
    if (index % FILES_PER_FOLDER === 0) Deno.mkdirSync(dirname(path), { recursive: true });
    create(path, index);
  }
}

/** A kept tree with the needle in one file of 500. A larger one is hard links to the usual one's files. */
export function searchTree(rig: Rig, count: number): string {
  const usual = count > SEARCHED_FILES && searchTree(rig, SEARCHED_FILES);
  return kept(rig.cache, `tree-${count}-v1`, (root) =>
    fill(root, count, (path, index) => {
      if (usual) Deno.linkSync(join(usual, nameOf(index % SEARCHED_FILES)), path);
      else Deno.writeTextFileSync(path, sourceText(index, index % FILES_PER_HIT === 0 ? NEEDLE : "common"));
    }));
}

/** Fails unless the output has both lines of every file with the needle. */
export function assertAllHits(output: string, count: number): void {
  const found = [/file\d+\.ts/g, new RegExp(`= ${NEEDLE}\\(`, "g")].map((each) => output.match(each) ?? []);
  assert.equal(new Set(found[0]).size, count / FILES_PER_HIT, "The search missed files.");
  assert.equal(found[1].length, 2 * count / FILES_PER_HIT, "The search missed lines.");
}

/** A scratch tree in which every file uses one symbol, to be renamed back and forth. */
export class RenameTree {
  readonly root: string;
  #names: [string, string] = ["getUser", "fetchUser"];

  constructor(rig: Rig, private readonly count: number) {
    this.root = rig.folder();
    fill(this.root, count, (path, index) => Deno.writeTextFileSync(path, sourceText(index, this.#names[0])));
  }

  /** Lets `work` rename the symbol, then checks every byte of every file. */
  async rename<Sample>(work: (from: string, to: string) => Sample | Promise<Sample>): Promise<Sample> {
    const [from, to] = this.#names;
    const sample = await work(from, to);
    for (let index = 0; index < this.count; index++) {
      assert.equal(Deno.readTextFileSync(join(this.root, nameOf(index))), sourceText(index, to));
    }
    this.#names = [to, from];
    return sample;
  }
}
