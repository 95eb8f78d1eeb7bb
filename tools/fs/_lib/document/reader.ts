// A document is parsed in a process of its own, which can be ended however long or large the work turns out.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { selfCommand, workerUrl } from "#base/system/installation.ts";
import { formatBytes, shorten, utf8 } from "#base/text/strings.ts";
import { runProgram } from "../../../_engines/process/mod.ts";
import { type Extract, type ExtractRequest, MAX_MEMORY_BYTES, MAX_SECONDS } from "./extract.ts";

export type ReaderAnswer = { extract: Extract } | { error: Pick<ToolError, "code" | "message" | "next"> };

const MEMORY_CHECK_MS = 25;

export async function readDocument(request: ExtractRequest, signal: AbortSignal): Promise<Extract> {
  const { code, stdout, stderr } = await runProgram(
    { command: [...selfCommand(), "document-reader"] },
    { stdin: JSON.stringify(request), timeoutMs: MAX_SECONDS * 1000, signal },
  ).catch((error) => {
    if (error.code !== "timeout") throw error;
    throw new ToolError(
      "timeout",
      `${request.shown} was not read within ${MAX_SECONDS} s.`,
      advice`Ask for less of it, as with ${{ args: { pages: "1-50" } }} or ${{ args: { sheet: "NAME" } }}.`,
    );
  });
  if (code !== 0) {
    throw new ToolError("failed", `${request.shown} could not be read: ${shorten(stderr.trim(), 300)}`);
  }
  // A library may have printed warnings before the answer.
  const answer: ReaderAnswer = JSON.parse(stdout.trimEnd().split("\n").at(-1)!);
  if ("extract" in answer) return answer.extract;
  throw new ToolError(answer.error.code, answer.error.message, answer.error.next);
}

/** Runs in that process, and gives the answer as JSON. A worker parses, so that this thread is free to watch the memory. */
export function answerRequest(request: ExtractRequest): Promise<Uint8Array> {
  return new Promise((resolve) => {
    const worker = new Worker(workerUrl("tools/fs/_lib/document/document.worker.ts"), { type: "module" });
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(request);
    const message = `${request.shown} needs over ${formatBytes(MAX_MEMORY_BYTES)} of memory to be read.`;
    const refusal: ReaderAnswer = { error: { code: "too_large", message } };
    setInterval(() => {
      if (Deno.memoryUsage().rss > MAX_MEMORY_BYTES) resolve(utf8(JSON.stringify(refusal)));
    }, MEMORY_CHECK_MS);
  });
}
