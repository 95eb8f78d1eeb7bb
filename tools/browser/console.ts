import * as z from "zod";
import { capField, rare } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { sessionField } from "./_lib/fields.ts";
import { checkFrames, mayRead } from "./_lib/page/addresses.ts";
import { type ConsoleEntry, KEPT_ENTRIES } from "./_lib/session/activity_log.ts";
import { renderMapProblem, renderPlace } from "./_lib/session/console_entries.ts";
import { requireSession } from "./_lib/sessions.ts";
import { fitting } from "./_lib/snapshot/paging.ts";

const LEVELS = ["error", "warning", "info", "debug"] as const;

type Counted = ConsoleEntry & { repeats: number };

function renderMessage(message: Counted): string {
  const { level, text, stack = [], repeats, code } = message;
  const lines = [...stack.length > 0 && code ? [code] : [], ...stack].map((line) => `\n  ${line}`).join("");
  const where = lines ? lines + renderMapProblem(message) : renderPlace(message);
  return `${level}${repeats > 1 ? ` x${repeats}` : ""}: ${text}${where}`;
}

function foldRepeats(messages: ConsoleEntry[]): Counted[] {
  const folded: Counted[] = [];
  for (const message of messages) {
    const last = folded.at(-1);
    if (last?.text === message.text && last.level === message.level && last.location === message.location) {
      last.repeats++;
    } else folded.push({ ...message, repeats: 1 });
  }
  return folded;
}

export default defineTool({
  name: "browser_console",
  level: "L4",
  description: "Console messages and uncaught errors, source-mapped.",
  details:
    `The latest ${KEPT_ENTRIES} errors and ${KEPT_ENTRIES} other messages are kept, across navigations and tabs.`,
  input: z.object({
    ...sessionField,
    level: z.enum(LEVELS).default("info").describe("This and worse"),
    filter: z.string().optional(),
    limit: capField(50, 1),
    clear: rare(z.boolean().default(false).describe("Empty the log afterwards")),
  }),
  examples: [{ level: "error" }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  stateful: true,
  async run({ session_id, level, filter = "", limit = Infinity, clear }, ctx) {
    const session = requireSession(session_id);
    checkFrames(session, ctx.paths);
    const { messages: log, told } = session.activity;
    const severe = log.all().filter((message) => LEVELS.indexOf(message.level) <= LEVELS.indexOf(level));
    await session.activity.traced(severe, session.dialog !== undefined);
    const matching = severe.filter((message) =>
      mayRead(message.location?.replace(/:\d+$/, "") ?? "", ctx.paths) &&
      `${message.text} ${message.location}`.toLowerCase().includes(filter.toLowerCase())
    );
    const folded = foldRepeats(matching);
    const messages = fitting(folded.toReversed().slice(0, limit), renderMessage, ctx).reverse();
    for (const message of matching) if (message.id >= messages[0].id) told.add(message);
    const result = { session_id: session.id, total: folded.length, dropped: log.dropped, messages };
    if (clear) log.clear();
    return result;
  },
  render: ({ messages }) => messages.map(renderMessage).join("\n") || "No console messages.",
  notes: ({ messages, total, dropped }) => [
    ...total > messages.length
      ? [`The latest ${messages.length} of ${total}. Use level, filter or limit for others.`]
      : [],
    ...dropped > 0 ? [`${counted(dropped, "older message")} dropped from the log.`] : [],
  ],
});
