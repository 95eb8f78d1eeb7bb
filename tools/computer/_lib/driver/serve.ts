import { IS_LINUX } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { type Desktop, openDesktop } from "./desktop.ts";
import { type DriverReply, type DriverRequest, readMessages } from "./protocol.ts";

const LINUX_LIBRARIES =
  "It needs libX11, libXtst, libxcb and libdbus: on Debian, `apt install libxtst6 libdbus-1-3`.";

function describeFailure(thrown: unknown, wasOpen: boolean): DriverReply["error"] {
  if (thrown instanceof ToolError) return { code: thrown.code, message: thrown.message, next: thrown.next };
  const cause = (thrown instanceof Error ? thrown.message : String(thrown)).split("\n")[0];
  if (wasOpen) return { code: "failed", message: `The desktop driver failed: ${cause}` };
  const next = IS_LINUX ? LINUX_LIBRARIES : undefined;
  return { code: "unavailable", message: `The desktop driver cannot start: ${cause}`, next };
}

/** Answers requests in order until the input ends, as it also does when the parent is killed. */
export async function serveDesktop(
  input: ReadableStream<BufferSource>,
  writeLine: (line: string) => void,
  env: Environment,
): Promise<void> {
  let desktop: Desktop | undefined;
  try {
    for await (const { operation, args } of readMessages<DriverRequest>(input)) {
      const reply: DriverReply = {};
      try {
        desktop ??= await openDesktop(env);
        reply.value = await (desktop[operation] as (...args: unknown[]) => unknown)(...args);
      } catch (thrown) {
        reply.error = describeFailure(thrown, desktop !== undefined && operation !== "open");
      }
      writeLine(JSON.stringify(reply));
    }
  } finally {
    await desktop?.release();
  }
}
