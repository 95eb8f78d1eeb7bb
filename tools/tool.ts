import type * as z from "zod";
import type { Advice } from "#base/advice.ts";
import type { Level } from "../policy/levels.ts";
import type { PathPolicy } from "../policy/paths.ts";
import type { Environment } from "#base/files/places.ts";
import type { Entrance, Settings } from "../policy/settings.ts";
import { requireReachableMarks } from "./fields.ts";
import type { Page } from "./page.ts";

/** A picture for the reply. It does not count against the reply budget. */
export interface Picture {
  data: Uint8Array;
  mimeType: "image/png" | "image/jpeg" | "image/webp";
}

/** A question for a person, in a form that both MCP elicitation and a terminal can put. */
export interface Question {
  title: string;
  prompt: string;
  /** Long read-only text, such as a plan. */
  detail?: string;
  /** Present when the person may type an answer. */
  input?: { initial: string; required: boolean };
  acceptLabel: string;
  declineLabel: string;
}

export interface Answer {
  choice: "accept" | "decline" | "closed";
  input: string;
  /** With `closed`: what the MCP client sent in place of a choice. No person is known to have seen the question. */
  clientAction?: "accept" | "decline" | "cancel";
}

export type Channel = "stdout" | "stderr";

/** Who makes a call. The history keeps it with each change. */
export interface Actor {
  /** "cli", or the client's name, such as "codex" or "claude". */
  client: string;
  /** The client's id for the conversation, or ours for its connection. The CLI has none. */
  conversation?: string;
}

/** What an entrance lends to one call. */
export interface Caller {
  /** Absent on the CLI. */
  actor?: Actor;
  /** Fires on cancel and on shutdown. */
  signal: AbortSignal;
  /** Cheap to call often: the entrance thins the reports out. */
  progress(done: number, total?: number, message?: string): void;
  /**
   * Present when output may be sent as it comes: on the CLI, in text form, with no reply limit.
   * Await it, so that a slow reader slows the tool. What went this way must not be rendered again.
   */
  stream?: (channel: Channel, chunk: string | Uint8Array) => Promise<void>;
  /** Asks through the entrance: elicitation over MCP, the terminal on the CLI. Absent when it cannot. */
  ask?: (question: Question, signal: AbortSignal) => Promise<Answer>;
  /** Whether the text goes to a terminal that shows colours. */
  colour: boolean;
}

export type Style = "path" | "number" | "match" | "added" | "removed" | "faint" | "strong";

/** How to spell things for whoever reads the reply. */
export interface View {
  entrance: Entrance;
  /** Relative to the workspace over MCP and to the current folder on the CLI, where it can be. */
  path(absolute: string): string;
  /** Arguments as the reader would pass them: `start_line: 5` or `--start-line 5`. */
  args(args: Record<string, unknown>): string;
  /** A tool's name as the reader would call it: `fs_undo` or `codextools fs-undo`. */
  tool(name: string): string;
  /** Advice as a sentence, with its tools and arguments spelled as above. */
  advice(advice: Advice | undefined): string;
  paint(style: Style, text: string): string;
}

/** What the audit log keeps of a call, besides its marked arguments. Never content. */
export interface AuditFacts {
  /** Paths or ids that the arguments do not name. */
  targets?: string[];
  changeId?: string;
  /** A few words on the outcome, such as "exit 2". */
  detail?: string;
}

/** All that a running tool may know of the world. In the CLI host, each call brings its own. */
export interface Context extends Caller {
  toolName: string;
  settings: Settings;
  /** Marked fields arrive checked. This is for paths found later, and `paths.base` is the default folder. */
  paths: PathPolicy;
  /** The caller's environment. Use it instead of `Deno.env`. */
  env: Environment;
  view: View;
  /** An empty page with the room of one reply, or with this share of it. A margin for notes is already taken off. */
  page(share?: number): Page;
  /** The text of a `codextools://` resource. */
  readResource(uri: string): Promise<string>;
  /** What the guard found that this call's commands will delete or overwrite. The history records it first. */
  endangered: string[];
  warn(message: string): void;
  showPicture(picture: Picture): void;
  /** For an engine that learns what the call touched. A tool declares its own facts with `audit`. */
  noteForAudit(facts: AuditFacts): void;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Result extends object = object> {
  name: string;
  level: Level;
  /** What a model must know, in few words: every byte is sent with each `tools/list`. */
  description: string;
  /** More for `--help`, the capability resource and the reference, such as limits. */
  details?: string;
  input: Input;
  /** Valid arguments. Help shows them as command lines. */
  examples: z.input<Input>[];
  /** By default L1 is read-only, the rest is destructive, and L3 and L4 reach the open world. */
  hints?: { readOnly?: boolean; destructive?: boolean; openWorld?: boolean };
  /**
   * It uses what outlives a call, so the CLI sends it to the workspace's host. With "existing" it only reads
   * or ends what other calls left there, and no host is started for it.
   */
  stateful?: boolean | "existing";
  /** What these arguments need beyond the tool's own `level` and `stateful`. */
  needs?(args: z.output<Input>): { level?: Level; stateful?: boolean } | undefined;
  /** One of the few tools that a client should load at the start instead of on demand. */
  everyday?: boolean;
  cli?: {
    /** Fields that may be given without a flag, in order. A list field takes all remaining words. */
    positionals?: (keyof z.input<Input> & string)[];
    /** For a positional, the field that takes its place when given: `{ query: "queries" }`. */
    standIns?: Record<string, keyof z.input<Input> & string>;
    /** The field that piped input fills when it is not given. */
    stdin?: keyof z.input<Input> & string;
    /** Piped input is not read when one of these fields is given. */
    stdinUnless?: (keyof z.input<Input> & string)[];
    /** A field that piped input fills only when its flag is given as `-`. */
    stdinOnRequest?: keyof z.input<Input> & string;
    /** Piped input need not be UTF-8: its other bytes reach the tool too. */
    stdinKeepsBytes?: boolean;
    /** One-letter flags, which may be bundled: a field's name, or the arguments that the letter stands for. */
    short?: Record<string, (keyof z.input<Input> & string) | Partial<z.input<Input>>>;
    /** The exit code of a call that did not fail; 0 if absent. */
    exitCode?(result: Result): number;
  };
  run(args: z.output<Input>, ctx: Context): Result | Promise<Result>;
  /** The reply's text. Pure. */
  render(result: Result, view: View): string;
  /** Remarks such as how to continue. They follow the text over MCP, and go to stderr on the CLI. */
  notes?(result: Result, view: View): string[];
  audit?(result: NoInfer<Result>): AuditFacts;
}

/** Infers the result's type from `run`, so write `run` before `cli`, `render`, `notes` and `audit`. */
export function defineTool<Input extends z.ZodObject, Result extends object>(
  tool: Tool<Input, Result>,
): Tool {
  requireReachableMarks(tool.input, tool.name);
  return tool as unknown as Tool;
}

/** A group's tools by name. Each is imported only when it is needed. */
export type ToolTable = Record<string, () => Promise<{ default: Tool }>>;
