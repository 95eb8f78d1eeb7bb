// Real calls, whose exit codes, error codes and result shapes are recorded in data/results.json.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { startDesktop } from "../support/dialogs.js";
import { BROWSER_SETTINGS, CHROMIUM, OFFLINE_BROWSER_FLAGS, serve } from "../support/machine.js";
import { installedPackages } from "../support/packages.js";
import { pdfWith } from "../support/pdf.js";
import { eventually, isAlive, test } from "../support/sandbox.js";
import { shapeBreaks } from "./compare.js";
import { CAPABILITIES, inParallel, readResource, recorded, recordedByEach } from "./surface.js";

export const PATIENT = { timeout: 600_000 };

const reason = "check the interface";
const FAST = { headless: true, fast: true };
const SMALL = { viewport_width: 400, viewport_height: 300 };

/** Runs a scenario and returns, by label, what each call gave: `{ result, error, exit }`. */
export async function observe(name, box) {
  const seen = {};
  await SCENARIOS[name](box, (label, { result, ...codes }) => {
    assert.ok(!(label in seen), `"${label}" is used twice`);
    // Warnings and advice come and go with the wording.
    delete result?.warnings;
    delete result?.error?.next;
    seen[label] = { ...codes, error: result?.error?.code, result };
  });
  return seen;
}

/** Declares the test that holds a scenario to its recording. */
export function testScenario(name, options) {
  test(`${name} keep their result keys, error codes and exit codes`, async (box) => {
    const seen = await observe(name, box);
    const calls = recordedByEach("results").flatMap((results) => Object.entries(results[name] ?? {}));
    const found = calls.flatMap(([label, { exit, error, shape }]) => {
      const now = seen[label];
      if (now.exit !== exit || now.error !== error) {
        return `${label}: expected ${JSON.stringify({ exit, error })}, got ${JSON.stringify(now)}`;
      }
      return shape ? shapeBreaks(shape, [now.result], label) : [];
    });
    assert.deepEqual(found, []);
  }, options);
}

/** A function that calls the tool which its label begins with. `varying` keys, at any depth, depend on the machine. */
async function connect(box, see, flags = []) {
  const mcp = await box.mcp(["--format", "json", ...flags]);
  return async (label, args = {}, varying = []) => {
    const { content, isError = false } = await mcp.call(label.split(" ")[0], args, PATIENT);
    const result = JSON.parse(content[0].text, (key, value) => varying.includes(key) ? null : value);
    assert.equal(isError, label.includes(" failing"), `${label}: ${content[0].text}`);
    see(label, { result });
    return result;
  };
}

/** A function that runs a command line, and keeps its JSON if `--json` is among the words. */
function commandLine(box, see) {
  return async (label, words, options) => {
    const { code, stdout, stderr } = await box.cli(words, options);
    const json = stdout || stderr.slice(stderr.indexOf("{"));
    see(label, { exit: code, result: words.includes("--json") ? JSON.parse(json) : undefined });
    return stdout;
  };
}

/** The command that runs a script with Deno, the one program that every machine has. */
function script(box, name, source) {
  const file = join(box.root, `${name}.js`);
  fs.writeFileSync(file, source);
  return [Deno.execPath(), "run", "--no-config", file];
}

const WAITS = "console.log('ready'); setTimeout(() => {}, 300_000);";

/** A zip that holds `a.txt`, and the binary `b.bin`. */
const ZIP = Uint8Array.fromBase64(
  "UEsDBBQAAAAAAAAAIQAn2uw3BQAAAAUAAAAFAAAAYS50eHR0ZXh0ClBLAwQUAAAAAAAAACEAWUiiswQAAAAEAAAABQAAAGIu" +
    "YmluAAH/AFBLAQIUAxQAAAAAAAAAIQAn2uw3BQAAAAUAAAAFAAAAAAAAAAAAAACAAQAAAABhLnR4dFBLAQIUAxQAAAAAAAAA" +
    "IQBZSKKzBAAAAAQAAAAFAAAAAAAAAAAAAACAASgAAABiLmJpblBLBQYAAAAAAgACAGYAAABPAAAAAAA=",
);

async function files(box, see) {
  box.write({ "src/b.txt": "one\ntwo\nthree\ntwo\n", "binary": "\0\x01\x02\0", "a.zip": ZIP });
  const call = await connect(box, see, ["--deny", "*.secret"]);
  const path = "a.txt";
  await call("fs_write_text", { path, content: "one\ntwo\n" });
  await call("fs_write_text appending", { path, content: "three\n", append: true });
  await call("fs_read_text", { path });
  await call("fs_read_text in part", { path, max_lines: 1 });
  await call("fs_read_text of an archive", { path: "a.zip" });
  await call("fs_read_text of an entry", { path: "a.zip!/a.txt" });
  await call("fs_read_text of a binary entry", { path: "a.zip", jar_entry: "b.bin" });
  await call("fs_read_texts", { paths: [path, "missing"] });
  await call("fs_read_texts of ranges", { ranges: [{ path, start_line: 2, end_line: 2 }] });
  await call("fs_search_text", { query: "two", before_lines: 1, after_lines: 1 });
  await call("fs_search_text in part", { queries: ["one", "two"], max_matches: 1 });
  await call("fs_search_text skipping", { query: "two", max_file_bytes: 15, include_skipped_files: true });
  await call("fs_list", { recursive: true });
  await call("fs_list in part", { max_entries: 1 });
  await call("fs_list_files");
  await call("fs_stat", { path });
  await call("fs_stat of nothing", { path: "missing" });
  await call("fs_replace_text", { path, old: "one", new: "1" });
  await call("fs_replace_regex", { path, pattern: "t(w)o", repl: "\\1" });
  await call("fs_patch_lines", { path, start_line: 1, content: "first" });
  await call("fs_replace_batch as a dry run", { path: "src", old: "two", new: "2", dry_run: true });
  await call("fs_replace_batch", { path: "src", old: "two", new: "2" });
  await call("fs_replace_batch of edits", { edits: [{ path, old: "three", new: "3" }] });
  const patch = "*** Begin Patch\n*** Add File: n.txt\n+new\n*** Update File: a.txt\n*** Move to: m.txt\n" +
    "@@\n-first\n+1st\n*** Delete File: src/b.txt\n*** End Patch";
  await call("fs_apply_patch as a dry run", { patch, dry_run: true });
  await call("fs_apply_patch", { patch });
  await call("fs_undo");
  await call("fs_history");
  await call("fs_create", { path: "new.txt", content: "x" });
  await call("fs_create of a folder", { path: "folder", kind: "dir" });
  await call("fs_copy_file", { source: path, destination: "b" });
  await call("fs_move_file", { source: "b", destination: "c" });
  await call("fs_move", { source: "c", destination: "d" });
  await call("fs_delete", { path: "d" });

  await call("fs_read_text failing on an argument", { path, max_lines: 0 });
  await call("fs_read_text failing on a missing file", { path: "missing" });
  await call("fs_read_text failing on a binary file", { path: "binary" });
  await call("fs_read_text failing on a denied file", { path: "a.secret" });
  await call("fs_write_text failing outside the workspace", { path: join(box.home, "x"), content: "x" });
  await call("fs_write_text failing to encode", { path: "e", content: "中", encoding: "windows-1252" });
  await call("fs_replace_text failing to match", { path, old: "absent", new: "x" });
  await call("fs_move failing on a taken name", { source: path, destination: "new.txt" });
  await call("fs_undo failing on an unknown id", { change_id: "000000000" });
}

async function histories(box, see) {
  box.write({ "a.txt": "one\n", "b.txt": "two\n" });
  const call = await connect(box, see);
  await call("fs_checkpoint", { name: "start" });
  const edit = await call("fs_replace_text", { path: "a.txt", old: "one", new: "1" });
  const command = script(box, "writes", 'Deno.writeTextFileSync("b.txt", "2\\n");').toSpliced(2, 0, "-W");
  const { change_id } = await call("proc_run", { command, reason });
  await call("fs_history");
  await call("fs_diff", { change_id: edit.change_id });
  await call("fs_diff of a command", { change_id });
  await call("fs_diff since a checkpoint", { since: "start" });
  await call("fs_undo as a dry run", { change_id, dry_run: true });
  await call("fs_undo of a command", { change_id, paths: ["b.txt"] });
  await call("fs_undo to a checkpoint", { to: "start" });
  await call("fs_diff failing on an unknown checkpoint", { since: "never" });
}

const CART = "export function total(price: number) {\n  return Math.max(price, 0);\n}\n";

async function sources(box, see) {
  const cells = [{ cell_type: "code", source: "1", outputs: [] }];
  box.write({
    "src/cart.ts": CART,
    "a.pdf": await pdfWith("BT /F 12 Tf 20 200 Td <d6d0cec4> Tj ET"),
    "a.ipynb": JSON.stringify({ nbformat: 4, cells }),
  });
  const call = await connect(box, see);
  const path = "src/cart.ts";
  await call("fs_read_document", { path: "a.pdf" });
  await call("fs_read_document of a notebook", { path: "a.ipynb", pages: "1" });
  await call("fs_read_document failing on a page", { path: "a.pdf", pages: "2" });
  await call("code_outline", { path });
  await call("code_outline of a folder", { path: "src" });
  await call("code_read", { symbol: "total" });
  await call("code_read failing on a name", { path, symbol: "absent" });
  const pattern = "Math.max($A, $B)";
  await call("code_search", { pattern });
  await call("code_rewrite as a dry run", { pattern, rewrite: "Math.min($A, $B)", dry_run: true });
  await call("code_rewrite", { pattern, rewrite: "Math.min($A, $B)" });
  await call("code_edit", { path, symbol: "total", action: "insert_after", content: "function more() {}" });
}

async function languageServers(box, see) {
  fs.symlinkSync(
    join(installedPackages("typescript@7.1.2"), "node_modules"),
    box.path("node_modules"),
    "junction",
  );
  box.write({
    "tsconfig.json": JSON.stringify({ compilerOptions: { lib: ["es5"], types: [] }, include: ["src"] }),
    "src/cart.ts": CART,
    "src/main.ts": 'import { total } from "./cart";\ntotal("total");\n',
  });
  const call = await connect(box, see);
  const target = { path: "src/cart.ts", symbol: "total" };
  await call("code_references", target);
  await call("code_diagnostics", { paths: ["src"], all: true });
  await call("code_rename", { ...target, new_name: "sum" });
  await call("fs_move with its imports", {
    source: target.path,
    destination: "src/b.ts",
    update_imports: true,
  });
}

async function processes(box, see) {
  const call = await connect(box, see);
  const command = [Deno.execPath(), "--version"];
  const waits = script(box, "waits", WAITS);
  await call("proc_run", { command, reason });
  await call("proc_run timing out", { command: waits, reason, timeout_sec: 1 });
  await call("proc_run of no program", { command: ["no-such-program"], reason });
  await call("proc_run failing on a shell", { command, reason, shell: true });
  await call("proc_run_batch", { commands: [{ command }], reason });
  await call("debug_run", { command, reason });
  await call("debug_trace", { steps: [{ title: "look", status: "done", note: "seen" }] });
  await call("perf_benchmark", { command, reason, samples: 2 });
  await call("perf_report_list", { items: [{ name: "a", value: 1, unit: "ms", category: "c" }] });
  const echoes = script(
    box,
    "echoes",
    "console.log('ready'); await Deno.stdin.readable.pipeTo(Deno.stdout.writable);",
  );
  const process_id = "p";
  await call("proc_start", { command: echoes, reason, process_id, wait_for: "ready", timeout_sec: 300 });
  await call("proc_write", { process_id, text: "hello\n" });
  await call("proc_read", { process_id, offset: 0, wait_for: "hello", timeout_sec: 300 });
  await call("proc_list");
  await call("proc_write closing", { process_id, close_stdin: true });
  await call("proc_read to the end", { process_id, wait_for_exit: true, timeout_sec: 300 });
  await call("proc_stop", { process_id });
  await call("proc_read failing on an unknown id", { process_id: "unknown" });
}

async function pictures(box, see) {
  const call = await connect(box, see, ["--ask", "client"]);
  const path = "a.png";
  const shapes = [{ type: "rectangle", x2: 20, y2: 20, fill: "black" }];
  await call("img_draw", { path, width: 200, height: 60, background: "white", shapes });
  await call("img_read", { path });
  box.write({ "word.png": Uint8Array.fromBase64(recorded("word").base64) });
  await call("img_ocr", { path: "word.png", positions: true });
  // Only the header of a PNG of 100,000 by 100,000 pixels.
  box.write({
    "huge.png": Uint8Array.fromHex("89504e470d0a1a0a0000000d49484452000186a0000186a00806000000a8520bc8"),
  });
  await call("img_read failing on a huge picture", { path: "huge.png" });
  await call("ui_line_chart", { y: [1, 2], path: "chart.png", show: false });
  await call("ui_prompt", { prompt: "Which?", options: ["a", { id: "b", label: "B" }], default: "b" });
  await call("ui_table", { columns: ["a"], rows: [[1]], sort_by: "a" });
  await call("ui_progress", { task_id: "t", current: 1, total: 2, message: "Half" });
  await call("ui_dialog_input answering itself", { default: "x", auto_submit_after_ms: 1 });
  await call("ui_plan_confirm failing with nobody to ask", { plan_content: "Do it" });
  await call("sound_beep", { duration_ms: 10 }, ["player", "reason"]);
}

async function resources(box, see) {
  const { client } = await box.mcp();
  for (const name of ["declaration", "levels/L1", "levels/L2", "levels/L3", "levels/L4", "tools/fs_stat"]) {
    const result = JSON.parse((await readResource(client, CAPABILITIES + name)).text);
    // The schema has a test of its own, and the examples are prose.
    for (const key of ["inputSchema", "examples", "details"]) if (result[key]) result[key] = null;
    see(name, { result });
  }
}

async function commands(box, see) {
  box.write({ "a.txt": "One\n--two\n", "input.json": '{"path": "a.txt"}' });
  const run = commandLine(box, see);
  const proc = (...command) => ["--reason", reason, "--", ...command];
  const fails = script(box, "fails", "Deno.exit(7);");
  await inParallel([
    ["--version", ["--version"]],
    ["-V", ["-V"]],
    ["--help", ["--help"]],
    ["-h", ["-h"]],
    ["help COMMAND", ["help", "fs-stat"]],
    ["no command", []],
    ["an unknown command", ["no-such-command", "--json"]],
    ["an unknown flag", ["fs-stat", "a.txt", "--no-such-flag", "--json"]],
    ["a wrong setting", ["fs-stat", "a.txt", "--max-level", "L9", "--json"]],
    ["a refusal", ["fs-read", "a.txt", "--deny", "a.txt", "--json"]],
    ["a missing file", ["fs-read", "missing", "--json"]],
    ["an MCP name, after a setting", ["--format", "json", "fs_stat", "a.txt"]],
    ["fs-stat of nothing", ["fs-stat", "missing"]],
    ["fs-read-texts with a missing file", ["fs-read-texts", "a.txt", "missing"]],
    ["--input @FILE", ["fs-read", "--input", "@input.json", "--json"]],
    ["--input -", ["fs-stat", "--input", "-"], { stdin: '{"path": "a.txt"}' }],
    ["fs-search without a match", ["fs-search", "one", "a.txt"]],
    ["--no-SWITCH", ["fs-search", "one", "a.txt", "--no-case-sensitive", "--json"]],
    ["--SWITCH=false", ["fs-search", "one", "a.txt", "--case-sensitive=false"]],
    ["words after --", ["fs-search", "--", "--two", "a.txt"]],
    ["fs-replace", ["fs-replace", "One", "1", "a.txt", "--dry-run", "--json"]],
    ["fs-write with empty stdin", ["fs-write", "b.txt"]],
    ["proc-run passing a code on", ["proc-run", ...proc(...fails)]],
    ["proc-run timing out", ["proc-run", "--timeout-sec", "1", ...proc(...script(box, "waits", WAITS))]],
    ["proc-run of no program", ["proc-run", ...proc("no-such-program")]],
    ["proc-run refused", ["proc-run", ...proc("rm", "missing")]],
    ["proc-run-batch with a failure", [
      "proc-run-batch",
      "--input",
      JSON.stringify({ commands: [{ command: fails }], reason }),
    ]],
    ["ui-dialog-input declined", [
      "ui-dialog-input",
      "--ask",
      "terminal",
      "--auto-submit-after-ms",
      "1",
      "--auto-button",
      "button2",
    ]],
    ["capabilities", ["capabilities", "levels/L1", "--json"]],
    ...["bash", "zsh", "fish", "powershell"].map((shell) => [`completions ${shell}`, ["completions", shell]]),
    ["install --print", ["install", "claude", "--print", "--command", "codextools", "--json"]],
  ], (row) => run(...row));
  await run("fs-write from stdin", ["fs-write", "b.txt", "--json"], { stdin: "piped\n" });
  assert.equal(box.read("b.txt"), "piped\n");
  await run("rules check without a block", ["rules", "check", "--json"]);
  await run("rules sync", ["rules", "sync", "--json"]);
  await run("rules check", ["rules", "check", "--json"]);
  await run("install", ["install", "claude", "--command", "codextools", "--json"]);
  await run("install --uninstall", ["install", "claude", "--uninstall", "--json"]);
  await run("audit", ["audit", "--here", "--outcome", "refused", "--limit", "5", "--json"]);
  // Whether it passes depends on the machine, and so do the checks that have a cure.
  const report = await box.json(["doctor"]);
  for (const check of report.checks) delete check.cure;
  see("doctor", { result: report });
}

async function hosts(box, see) {
  const run = commandLine(box, see);
  box.defer(() => box.cli(["host", "stop"]));
  await run("host status without one", ["host", "status", "--json"]);
  const waits = script(box, "waits", WAITS);
  await run("proc-start", ["proc-start", "--reason", reason, "--process-id", "p", "--", ...waits]);
  await run("proc-read in vain", ["proc-read", "p", "--wait-for", "never", "--timeout-sec", "1"]);
  await run("host status", ["host", "--json"]);
  await run("host stop", ["host", "stop", "--json"]);
}

async function signals(box, see) {
  box.defer(() => box.cli(["host", "stop"]));
  const cases = [["SIGINT", "proc-run"], [
    "SIGTERM",
    "proc-start",
    "--wait-for",
    "never",
    "--timeout-sec",
    "300",
  ]];
  for (const [signal, ...words] of cases) {
    const source = `Deno.writeTextFileSync("${signal}", ""); ${WAITS}`;
    const command = script(box, signal, source).toSpliced(2, 0, "--allow-write");
    const { child, done } = box.start([...words, "--json", "--reason", reason, "--", ...command]);
    await eventually(() => box.exists(signal), "the program to start");
    // Not `child.kill`, after which Deno reports the signal in place of the exit code.
    Deno.kill(child.pid, signal);
    const { code, stdout, stderr } = await done;
    see(`${words[0]} stopped by ${signal}`, { exit: code, result: JSON.parse(stdout || stderr) });
  }
}

const PAGE = `<!doctype html><title>Page</title><link rel=icon href="data:,">
  <h1 style="font:32px sans-serif">Welcome</h1>
  <form action=/found><input name=q></form><textarea></textarea>
  <button id=send onclick="document.body.append('An answer')">Send</button>
  <button id=ask onclick="confirm('Sure?')">Ask</button>
  <iframe name=inner srcdoc="<p>Framed" width=100 height=40></iframe>
  <script>console.error("Logged")</script>`;

function servePages(box) {
  return serve(
    box,
    ({ url }) =>
      new Response(url.includes("/found") ? "<li><h2><a href=/hit>A hit</a></h2><p>About it</li>" : PAGE, {
        headers: { "content-type": "text/html" },
      }),
  );
}

/** Starts a browser with a scratch profile and a debugging port, and returns that port's URL. */
async function startBrowser(box, url) {
  const profile = join(box.root, "profile");
  const flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", `--user-data-dir=${profile}`];
  const options = { env: box.env, stdio: "ignore", detached: true };
  const child = spawn(CHROMIUM, [...flags, ...OFFLINE_BROWSER_FLAGS, url], options);
  const exited = new Promise((resolve) => child.on("exit", resolve));
  box.defer(() => {
    if (isAlive(child.pid)) Deno.kill(-child.pid, "SIGKILL");
    return exited;
  });
  const file = join(profile, "DevToolsActivePort");
  const port = await eventually(() => fs.existsSync(file) && parseInt(fs.readFileSync(file, "utf8")));
  const origin = `http://127.0.0.1:${port}`;
  await eventually(async () =>
    (await (await fetch(`${origin}/json/list`)).json()).some(({ title }) => title === "Page")
  );
  return origin;
}

async function browsers(box, see) {
  const url = servePages(box);
  const sites = { search: { local: { url, result_selectors: ["li"] } }, ai: { local: { url } } };
  box.configure({ ...BROWSER_SETTINGS, sites, desktop_consent: true });
  const callTool = await connect(box, see);
  const call = (label, args, varying) => callTool(label, { session_id: "s", ...args }, varying);
  await call("browser_session_start", { ...FAST, ...SMALL, url });
  await call("browser_navigate", { url: `${url}/again` });
  await call("browser_snapshot");
  await call("browser_snapshot with a filter", { filter: "Send" });
  await call("browser_frame_list");
  await call("browser_type", { selector: "input", text: "x" });
  await call("browser_press_key", { key: "End" });
  await call("browser_fill_form", { fields: [{ selector: "input", value: "y" }] });
  await call("browser_hover", { selector: "#send" });
  await call("browser_click", { selector: "#send" });
  await call("browser_wait", { text: "An answer" });
  await call("browser_wait failing in time", { text: "Never", timeout_ms: 200 });
  await call("browser_click opening a dialog", { selector: "#ask" });
  await call("browser_dialog", { action: "accept" });
  await call("browser_eval", { expression: "1" });
  await call("browser_eval failing", { expression: "null.x" });
  await call("browser_capture");
  await call("browser_capture to a file", { path: "page.png" });
  await call("browser_console");
  const { requests } = await call("browser_network", { filter: "again" });
  await call("browser_network of one request", { request_id: requests[0].request_id }, [
    "request_headers",
    "response_headers",
  ]);
  await call("browser_tabs");
  await call("browser_mouse", { action: "move", selector: "#send" });
  await call("browser_styles", { selector: "h1", properties: ["font-size"] });
  await call("browser_emulate", { color_scheme: "dark" });
  await call("browser_profile", { action: "start" });
  await call("browser_profile stopping", { action: "stop" }, ["functions", "long_tasks", "lcp", "cls"]);
  await call("browser_read_active", { source: "browser" });
  const reuse = { session_strategy: "reuse" };
  await call("browser_search_visible", { ...reuse, engine: "local", query: "x" });
  await call("browser_ask_visible_ai", {
    ...reuse,
    provider: "local",
    prompt: "x",
    submit_selectors: ["#send"],
    wait_for_reply_ms: 100,
  });
  await callTool("browser_session_list");
  await call("browser_session_stop");

  const cdp_url = await startBrowser(box, url);
  await call("browser_session_attach", { cdp_url });
  await call("browser_handoff_start", { session_id: "handed", mode: "cdp", cdp_url });
}

async function screens(box, see) {
  const url = servePages(box);
  const person = await startDesktop(box);
  const call = await connect(box, see, ["--ask", "window"]);
  const answered = async (button, label, args) => {
    await Promise.all([call(label, args), person.click(button)]);
    await person.dialogGone();
  };
  await answered("accept", "ui_dialog_input", { prompt: "Name?", default: "x" });
  await answered("decline", "ui_plan_confirm to modify", { plan_content: "Do it" });
  await answered("accept", "ui_plan_confirm", { plan_content: "Do it" });
  await answered("accept", "computer_use_manual_prompt", { prompt: "Log in" });

  const desk = { session_id: "desk" };
  await call("computer_use_session_start", {
    ...desk,
    environment: "desktop",
    capture_initial_screenshot: false,
  });
  await answered("accept", "computer_use_request_consent", { ...desk, task: "Look" });
  await call("computer_use_screenshot", { ...desk, path: "screen.png" });
  await call("computer_use_execute", { ...desk, actions: [{ type: "move", x: 5, y: 5 }] });
  const region = { x: 0, y: 0, width: 200, height: 80 };
  await call("browser_read_active of the desktop", { ...desk, source: "desktop", region });
  await call("computer_use_revoke_consent", desk);
  await call("computer_use_session_stop", desk);

  const page = { session_id: "page" };
  await call("computer_use_session_start in a browser", {
    ...page,
    ...SMALL,
    environment: "browser",
    headless: true,
    url,
  });
  await answered("accept", "computer_use_request_consent in a browser", page);
  await call("computer_use_screenshot in a browser", page);
  await call("computer_use_ocr", { ...page, region });
  await call("computer_use_find_text", { ...page, region, text: "Welcome" });
  await call("computer_use_execute of a computer call", {
    ...page,
    computer_call: { call_id: "1", action: { type: "click", x: 5, y: 5 } },
  });
}

export const SCENARIOS = {
  "file tools": files,
  "history tools": histories,
  "document and code tools": sources,
  "language server tools": languageServers,
  "process tools": processes,
  "picture and data tools": pictures,
  "resources": resources,
  "commands": commands,
  "hosted commands": hosts,
  "interrupted commands": signals,
  "browser tools": browsers,
  "dialog and desktop tools": screens,
};
