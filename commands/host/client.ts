import type { Origin } from "../../policy/settings.ts";
import type { Caller } from "../../tools/tool.ts";
import { callTool, type Scope } from "../pipeline/call.ts";
import type { Reply } from "../pipeline/reply.ts";

/** Runs a stateful tool for the CLI. */
export function callThroughHost(
  name: string,
  given: unknown,
  _origin: Origin,
  scope: Scope,
  caller: Caller,
): Promise<Reply> {
  return callTool(name, given, scope, caller);
}
