import assert from "node:assert/strict";
import { Sandbox } from "../../support/sandbox.js";

export async function inSandbox(work) {
  const box = new Sandbox();
  try {
    return await work(box);
  } finally {
    await box.close();
  }
}

export async function succeed(box, words) {
  const { code, stdout, stderr } = await box.cli(words);
  assert.equal(code, 0, stderr);
  return stdout;
}
