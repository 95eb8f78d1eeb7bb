import assert from "node:assert/strict";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { BROWSER_SETTINGS } from "../support/machine.js";
import { ORIGINAL_TOOLS } from "../support/original.js";
import { test } from "../support/sandbox.js";
import { FAST, NEEDS_BROWSER, site, usersBrowser } from "../tools/browser/support.js";
import { choosing } from "../tools/ui/eliciting.js";

const PAGE = `<title>Page</title><h1>Welcome</h1><form action=/><input name=q></form>
  <textarea></textarea><button onclick="document.body.append('An answer')">Send</button>`;

function everyCall(url, cdp_url) {
  const run = { command: [Deno.execPath(), "--version"], reason: "check the keys" };
  const session = { session_id: "s" };
  const screen = { session_id: "c" };
  return {
    fs_write_text: { path: "a", content: "one\ntwo\n" },
    fs_read_text: { path: "a" },
    fs_read_texts: { paths: ["a"] },
    fs_replace_text: { path: "a", old: "one", new: "1" },
    fs_replace_regex: { path: "a", pattern: "t(w)o", repl: "\\1" },
    fs_patch_lines: { path: "a", start_line: 1, content: "first" },
    fs_search_text: { path: ".", query: "first" },
    fs_list: { path: "." },
    fs_list_files: { path: "." },
    fs_stat: { path: "a" },
    fs_create: { path: "new" },
    fs_copy_file: { source: "a", destination: "b" },
    fs_move_file: { source: "b", destination: "c" },
    fs_move: { source: "c", destination: "d" },
    fs_delete: { path: "d" },
    proc_run: run,
    proc_run_batch: { commands: [{ command: run.command }], reason: run.reason },
    debug_run: run,
    debug_trace: { steps: [{ title: "look" }] },
    perf_benchmark: { ...run, samples: 2 },
    perf_report_list: { items: [{ name: "a", avg_ms: 1 }] },
    img_draw: { path: "drawn.png" },
    sound_beep: { duration_ms: 10 },
    ui_prompt: { prompt: "Which?", options: ["a"] },
    ui_table: { columns: ["a"], rows: [[1]] },
    ui_progress: { task_id: "t" },
    ui_dialog_input: {},
    ui_plan_confirm: { plan_content: "1. Do it" },
    ui_line_chart: { y: [1, 2] },
    browser_session_start: { ...session, ...FAST },
    browser_navigate: { ...session, url },
    browser_frame_list: session,
    browser_type: { ...session, selector: "input", text: "x" },
    browser_press_key: { ...session, key: "End" },
    browser_click: { ...session, selector: "button" },
    browser_eval: { ...session, expression: "1" },
    browser_capture: session,
    browser_snapshot: session,
    browser_read_active: session,
    browser_search_visible: { ...session, query: "x" },
    browser_ask_visible_ai: { ...session, url, prompt: "x", wait_for_reply_ms: 100 },
    browser_session_attach: { session_id: "attached", cdp_url },
    browser_handoff_start: { session_id: "handed", mode: "cdp", cdp_url },
    browser_session_list: {},
    browser_session_stop: session,
    computer_use_session_start: { ...screen, environment: "browser", url, headless: true },
    computer_use_request_consent: screen,
    computer_use_execute: {
      ...screen,
      computer_call: { call_id: "1", action: { type: "click", x: 5, y: 5 } },
    },
    computer_use_screenshot: screen,
    computer_use_ocr: screen,
    computer_use_find_text: { ...screen, text: "Welcome" },
    computer_use_manual_prompt: { prompt: "Log in" },
    computer_use_revoke_consent: screen,
    computer_use_session_stop: screen,
  };
}

test("each of the original's 54 tools runs and gives its result keys", async (box) => {
  const url = site(box, { "/": PAGE });
  const { cdp_url } = await usersBrowser(box, [url]);
  box.configure({
    ...BROWSER_SETTINGS,
    sites: { search: { bing: { url, query_url: `${url}/?q={query}`, result_selectors: ["h1"] } } },
  });
  const mcp = await box.mcp(["--format", "json", "--ask", "client"], {
    capabilities: { elicitation: {} },
    prepare: (client) =>
      client.setRequestHandler(ElicitRequestSchema, ({ params }) => choosing(params, "accept")),
  });
  const calls = everyCall(url, cdp_url);
  assert.deepEqual(Object.keys(calls).sort(), Object.keys(ORIGINAL_TOOLS).sort());
  // `json` asserts the keys.
  for (const [tool, args] of Object.entries(calls)) await mcp.json(tool, args, { timeout: 300_000 });
}, NEEDS_BROWSER);
