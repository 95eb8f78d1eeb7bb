import { ToolError, toToolError } from "#base/errors.ts";
import { realLocation } from "#base/files/location.ts";
import { PathPolicy } from "../../policy/paths.ts";
import type { Environment } from "#base/files/places.ts";
import { loadSettings, type Origin, type Settings } from "../../policy/settings.ts";
import { Page } from "../../tools/page.ts";
import { loadTool } from "../../tools/registry.ts";
import type { AuditFacts, Caller, Context, Picture, Tool } from "../../tools/tool.ts";
import { recordCall } from "../audit/record.ts";
import { guard, markedValues, requireLevel, requireOffered } from "./guard.ts";
import { failureReply, type Reply, successReply } from "./reply.ts";
import { validate } from "./validate.ts";
import { createView } from "./view.ts";
import { once } from "#base/async/once.ts";

const MAX_PATHS_COMPARED = 20;

const capabilities = once(() =>
  Promise.all([import("../../capabilities/resources.ts"), import("../../capabilities/listing.ts")])
);

/** The settings and rights under which calls run: one per MCP connection, and one per CLI call. */
export interface Scope {
  settings: Settings;
  paths: PathPolicy;
  env: Environment;
}

export function openScope(origin: Origin): Scope {
  const settings = loadSettings(origin);
  const base = origin.entrance === "mcp" ? settings.workspace : realLocation(origin.cwd);
  return { settings, paths: new PathPolicy(settings, base), env: origin.env };
}

/** A context whose warnings, pictures and audit facts collect in the arrays beside it. */
export function createContext(
  toolName: string,
  scope: Scope,
  caller: Caller,
): { ctx: Context; warnings: string[]; pictures: Picture[]; noted: AuditFacts[] } {
  const { settings, paths } = scope;
  const warnings: string[] = [];
  const pictures: Picture[] = [];
  const noted: AuditFacts[] = [];
  const budget = Math.max(settings.maxOutput - 1500, Math.floor(settings.maxOutput * 0.4));
  const ctx: Context = {
    ...caller,
    ...scope,
    toolName,
    view: createView(settings.entrance, (path) => paths.show(path), caller.colour),
    endangered: [],
    page: (share = 1) => new Page(budget * share, settings),
    async readResource(uri) {
      const [{ readResource }, { offeredTools }] = await capabilities();
      return (await readResource(uri, await offeredTools(settings))).text;
    },
    warn: (message) => void (warnings.includes(message) || warnings.push(message)),
    showPicture: (picture) => void pictures.push(picture),
    noteForAudit: (facts) => void noted.push(facts),
  };
  return { ctx, warnings, pictures, noted };
}

/** Adds the existing name that a missing path was probably meant to be. */
async function withLookAlike(
  error: ToolError,
  tool: Tool,
  args: Record<string, unknown>,
  paths: PathPolicy,
): Promise<ToolError> {
  const { describeLookAlike } = await import("../../policy/look_alike.ts");
  const hint = markedValues(tool, args).filter(({ field }) => field.access).slice(0, MAX_PATHS_COMPARED)
    .map(({ holder, key }) => describeLookAlike(holder[key] as string, paths)).find(Boolean);
  return hint ? new ToolError(error.code, error.message, hint) : error;
}

/**
 * The one way into a tool: validate, apply policy, run, and render within the budget. Never throws.
 * `prepare` runs once the tool is known to be on offer.
 */
export async function callTool(
  name: string,
  given: unknown,
  scope: Scope,
  caller: Caller,
  prepare?: (ctx: Context) => void | Promise<void>,
): Promise<Reply> {
  const { ctx, noted, ...extras } = createContext(name, scope, caller);
  const startedAt = Date.now();
  scope.settings.warnings.splice(0).forEach(ctx.warn);
  let tool: Tool | undefined;
  let args: Record<string, unknown> | undefined;
  let result: object | undefined;
  let error: ToolError | undefined;
  try {
    tool = await loadTool(name);
    requireOffered(tool, scope.settings);
    await prepare?.(ctx);
    args = validate(tool, given, ctx.view);
    const level = tool.needs?.(args)?.level;
    if (level) requireLevel(tool = { ...tool, level }, scope.settings, " with these arguments");
    await guard(tool, args, ctx);
    ctx.signal.throwIfAborted();
    result = await tool.run(args, ctx);
    return successReply(tool, result, extras, ctx.view, scope.settings);
  } catch (thrown) {
    error = toToolError(thrown);
    if (error.code === "not_found" && tool && args) {
      error = await withLookAlike(error, tool, args, scope.paths);
    }
    return failureReply(error, scope.settings, extras.warnings);
  } finally {
    if (tool && tool.level !== "L1") {
      recordCall({ tool, given, args, result, error, noted, startedAt }, scope.settings);
    }
  }
}
