import * as z from "zod";
import { allRare } from "../browser/_lib/fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import {
  consentFields,
  fullPage,
  includeScreenshot,
  matchFields,
  ocrFields,
  sessionId,
} from "./_lib/fields.ts";
import { plainText, renderEntries } from "../_engines/ocr/mod.ts";
import { renderScreenshot, viewportAdvice } from "./_lib/pictures.ts";
import { readSession } from "./_lib/reading.ts";
import { requireSession } from "./_lib/sessions.ts";
import { searchEntries } from "./_lib/text_search.ts";

const USUAL_RESULTS = 10;

export default defineTool({
  name: "computer_use_find_text",
  level: "L4",
  description: "Find where a text stands on a session's screen or page, by OCR.",
  details:
    "Matches are in reading order, and `target` is the one that `occurrence` names; by default the first that " +
    "is a whole text, else the first. A match's box is " +
    "that of the words found, not of their whole line. A miss is no error: `found` is false.",
  input: z.object({
    session_id: sessionId,
    text: z.string().refine((text) => text.trim() !== "", "must not be blank."),
    ...matchFields,
    ...allRare({ full_page: fullPage, ...ocrFields }),
    include_screenshot: includeScreenshot,
    ...allRare(consentFields),
  }),
  examples: [{ session_id: "desk", text: "Save", match_mode: "exact" }],
  hints: { readOnly: true, destructive: false },
  stateful: true,
  async run(args, ctx) {
    const { text, match_mode, case_sensitive, normalize_whitespace } = args;
    const { entries, ...reading } = await readSession(requireSession(args.session_id, ctx), args, ctx);
    const { matches, target, miss } = searchEntries(entries, args);
    const occurrence = args.occurrence ?? (target ? matches.indexOf(target) + 1 : 1);
    return {
      ...reading,
      text,
      match_mode,
      case_sensitive,
      normalize_whitespace,
      found: target !== null,
      reason: miss,
      match_count: matches.length,
      matches: matches.slice(0, args.max_results ?? Math.max(occurrence, USUAL_RESULTS)),
      target,
      requested_occurrence: occurrence,
      recognized_text: plainText(entries),
    };
  },
  cli: { positionals: ["session_id", "text"], exitCode: ({ found }) => found ? 0 : 1 },
  render(result, view) {
    const { text, target, reason, match_count, matches, requested_occurrence, screenshot } = result;
    const which = match_count > 1 ? ` (occurrence ${requested_occurrence} of ${match_count})` : "";
    const heading = target
      ? `${JSON.stringify(text)} is at ${target.center.x},${target.center.y}${which}.` +
        viewportAdvice(result.viewport_origin, result, view)
      : reason;
    return [heading, renderEntries(matches), screenshot && renderScreenshot(screenshot, view)].filter(Boolean)
      .join("\n");
  },
  notes: ({ matches, match_count }, view) =>
    matches.length < match_count
      ? [
        `Showing ${matches.length} of ${counted(match_count, "match", "matches")}; ${
          view.args({ max_results: Math.min(match_count, 200) })
        } lists more.`,
      ]
      : [],
});
