import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { pathToFileURL } from "node:url";
import { openPage } from "../../../tools/browser/_lib/session/open_page.ts";
import { startDisplay } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import {
  assertNoBrowserLeft,
  browse,
  browserProcesses,
  connect,
  FAST,
  NEEDS_BROWSER,
  NEEDS_DISPLAY,
  site,
  timesOut,
  usersBrowser,
} from "./support.js";

/** A loopback address at which a server has just stopped listening. */
async function deadOrigin() {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response());
  await server.shutdown();
  return `http://127.0.0.1:${server.addr.port}`;
}

test("JSON replies keep the original's keys and defaults", async (box) => {
  const origin = site(box, { "/": "<title>T</title><input><button>😀😀😀</button>" });
  const mcp = await connect(box, ["--format", "json"]);
  const call = (tool, args) => mcp.json(`browser_${tool}`, { session_id: "a", ...args });
  const started = await call("session_start");
  assert.match(started.warnings[0], /runs headless, as there is no display: neither DISPLAY/);
  const { headless, human_like, bring_to_front, slow_mo_ms, typing_delay_ms } = started;
  assert.deepEqual([headless, human_like, bring_to_front, slow_mo_ms, typing_delay_ms], [
    true,
    true,
    true,
    120,
    90,
  ]);
  assert.match(await mcp.error("browser_session_start", { session_id: "a" }), /exists already/);

  assert.deepEqual((await call("navigate", { url: `${origin}/absent` })).ok, false);
  assert.equal((await call("navigate", { url: origin.replace("http://", "") })).status, 200);
  const clicked = await call("click", { selector: "button" });
  assert.ok(
    clicked.mouse_target.x > 0 && clicked.pre_action_delay_ms >= 96 && clicked.post_action_delay_ms >= 144,
  );
  assert.equal((await call("type", { selector: "input", text: "😀a" })).typed_chars, 2);
  assert.equal((await call("press_key", { key: "Tab" })).title, "T");
  assert.deepEqual((await call("eval", { expression: "({ a: [1] })" })).value, { a: [1] });
  assert.equal((await call("frame_list")).frames[0].is_main_frame, true);
  const { html, text, text_length, content } = await call("snapshot", {
    max_html_chars: 0,
    max_text_chars: 2,
  });
  assert.deepEqual([html, text, text_length], ["", "😀😀", 2]);
  assert.match(content, /button "😀😀😀"/);
  assert.match((await call("snapshot")).html, /<title>T<\/title>/);
  const picture = await call("capture");
  assert.equal(Buffer.from(picture.image_base64, "base64").length, picture.bytes);

  const recipe = { headless: true, human_like: false, slow_mo_ms: 0, typing_delay_ms: 0 };
  await call("session_start", { session_id: "b", url: origin, ...recipe });
  const quick = await call("click", { session_id: "b", selector: "button" });
  assert.deepEqual([quick.pre_action_delay_ms, quick.post_action_delay_ms, quick.mouse_target], [
    0,
    0,
    undefined,
  ]);
  assert.equal((await mcp.json("browser_session_list")).count, 2);
  assert.match(await mcp.error("browser_snapshot"), /Several browser sessions are open.*a, b.*session_id/);
  assert.equal((await call("session_stop")).stopped, true);
  assert.deepEqual(await call("session_stop"), { session_id: "a", stopped: false, reason: "not found" });
}, NEEDS_BROWSER);

// A real browser does each of these in about one of 50 tries after its processes were killed.
test("a tab that crashes while it opens, or never opens, is opened again", async () => {
  const crash = () => Promise.reject(new Error("browserContext.newPage: Target crashed"));
  const late = Promise.withResolvers();
  const attempts = [() => late.promise, crash, () => Promise.resolve("page")];
  assert.equal(await openPage({ newPage: () => attempts.shift()() }), "page");
  await new Promise((close) => late.resolve({ close }));
  await assert.rejects(openPage({ newPage: crash }), /could not open a tab/);
});

test("trouble gives a clear error and leaks nothing", async (box, t) => {
  const { mcp, origin, show, evaluate } = await browse(box, {
    "/never": () => new Promise(() => {}),
    "/status": (_, { search }) =>
      new Response(null, { status: Number(search.slice(1)), headers: { "www-authenticate": "Basic" } }),
  });

  await t.step("our list of Chromium's features leaves out none of Playwright's", async () => {
    await mcp.text("browser_navigate", { url: "chrome://version" });
    const words = await evaluate("command_line.innerText");
    const lists = [...words.matchAll(/--enable-features=(\S+)/g)].map(([, list]) => list.split(","));
    assert.ok(lists.length > 1, words);
    assert.deepEqual(lists[0].filter((feature) => !lists.at(-1).includes(feature)), []);
  });

  await t.step("an endless script is stopped, and the page lives on", async () => {
    await show("<script>kept = 'yes'</script><button onclick='for (;;);'>Spin</button>");
    const stopped = /timeout.*script kept the page busy/;
    await timesOut(mcp, "browser_eval", { expression: "for (;;);" }, stopped);
    await timesOut(mcp, "browser_click", { selector: "button" }, stopped);
    assert.equal(await evaluate("kept"), "yes");
  });

  await t.step("a server that is down, never answers, or answers with no page", async () => {
    await timesOut(mcp, "browser_navigate", { url: `${origin}/never` }, /did not answer/);
    assert.equal(await evaluate("kept"), "yes");
    assert.match(await mcp.error("browser_navigate", { url: await deadOrigin() }), /ERR_CONNECTION_REFUSED/);
    const visit = (status) => mcp.text("browser_navigate", { url: `${origin}/status?${status}` });
    assert.equal(await visit(500), `At ${origin}/status?500 (HTTP 500)`);
    assert.equal(await visit(401), `At ${origin}/status?401 (HTTP 401)`);
    assert.match(await visit(204), /HTTP 204/);
    assert.match(await show("<title>Back</title>"), /^At "Back" \S+ \(HTTP 200\)$/);
  });

  await t.step("a cancelled call frees the session", async () => {
    const signal = AbortSignal.timeout(300);
    await assert.rejects(mcp.call("browser_click", { selector: "#never", timeout_ms: 600_000 }, { signal }));
    assert.equal(await evaluate("1"), "1");
  });

  await t.step("a crashed tab is replaced by the next navigation", async () => {
    const waiting = mcp.error("browser_wait", { text: "never" });
    for (const { pid, type } of browserProcesses(box)) if (type === "renderer") Deno.kill(pid, "SIGKILL");
    assert.match(await waiting, /The tab has crashed/);
    assert.match(await mcp.text("browser_navigate", { url: "reload" }), /^At "Back"/);
  });

  await t.step("a killed browser ends its session", async () => {
    const waiting = mcp.error("browser_wait", { text: "never" });
    Deno.kill(browserProcesses(box).find(({ type }) => type === "browser").pid, "SIGKILL");
    assert.match(await waiting, /has ended: its browser crashed or was closed/);
    assert.match(await mcp.error("browser_snapshot"), /has ended[^]*browser_session_start/);
    await assertNoBrowserLeft(box);
  });

  await t.step("a failed start URL closes the browser again", async () => {
    const failure = await mcp.error("browser_session_start", { ...FAST, url: await deadOrigin() });
    assert.match(failure, /ERR_CONNECTION_REFUSED\. The browser was closed again/);
    assert.equal(await mcp.text("browser_session_list"), "No browser session is open.");
    await assertNoBrowserLeft(box);
  });

  await t.step("an address where no browser listens", async () => {
    assert.match(
      await mcp.error("browser_session_attach", { cdp_url: await deadOrigin() }),
      /--remote-debugging-port/,
    );
  });
}, NEEDS_BROWSER);

test("two servers each start a browser, which ends with its server; an attached one lives", async (box) => {
  const origin = site(box, { "/": "<title>Mine</title>" });
  const user = await usersBrowser(box, [origin]);
  const servers = [await connect(box), await connect(box)];
  for (const mcp of servers) {
    assert.match(await mcp.text("browser_session_start", { ...FAST, url: origin }), /"Mine"/);
    await mcp.text("browser_session_attach", { cdp_url: user.cdp_url });
  }
  assert.equal(browserProcesses(box).filter(({ type }) => type === "browser").length, 2);
  await servers[0].client.close();
  Deno.kill(servers[1].pid, "SIGTERM");
  await eventually(() => !servers.some(({ pid }) => isAlive(pid)), "the servers to end");
  await assertNoBrowserLeft(box);
  assert.deepEqual((await user.tabs()).map(({ title }) => title), ["Mine"]);
}, NEEDS_BROWSER);

test("attaching takes the chosen tab, reading leaves focus alone, and stopping detaches", async (box) => {
  await startDisplay(box);
  const origin = site(box, {
    "/mail":
      "<title>Mail</title><button onclick='document.title = `Sent`'>Send</button><div contenteditable>Hi",
    "/docs": "<title>Docs</title>",
  });
  const user = await usersBrowser(box, [`${origin}/mail`, `${origin}/docs`]);
  const front = async () => (await user.tabs())[0].title;
  const { cdp_url } = user;
  const mcp = await connect(box, ["--format", "json"]);
  const wrong = await mcp.error("browser_session_attach", { cdp_url, url_contains: "bank" });
  for (const listed of [/No tab matches/, /Mail/, /Docs/]) assert.match(wrong, listed);

  const attached = await mcp.json("browser_session_attach", {
    cdp_url,
    title_contains: "mail",
    bring_to_front: false,
  });
  assert.deepEqual([attached.title, attached.page_count, attached.browser_visible], ["Mail", 2, true]);
  const { text, content } = await mcp.json("browser_snapshot");
  assert.match(text, /Send/);
  assert.match(content, /textbox \[\w+\] = "Hi"/);
  for (const full_page of [true, false, true]) {
    assert.ok((await mcp.json("browser_capture", { full_page })).bytes > 0);
  }
  assert.equal((await mcp.json("browser_eval", { expression: "document.title" })).value, "Mail");
  assert.equal(await front(), "Docs");
  await mcp.json("browser_click", { selector: "button", bring_to_front: true });
  await eventually(async () => await front() === "Sent", "the tab to come to the front");

  await mcp.json("browser_tabs", { action: "new", url: `${origin}/docs` });
  assert.equal((await mcp.json("browser_tabs", { action: "close" })).count, 2);
  assert.equal((await mcp.json("browser_session_stop")).detached, true);
  assert.equal((await user.tabs()).length, 2);

  await mcp.json("browser_session_attach", { cdp_url, url_contains: "docs" });
  await (await fetch(`${cdp_url}/json/close/${(await user.tabs()).find(({ title }) => title === "Docs").id}`))
    .text();
  assert.match(await mcp.error("browser_wait", { text: "never" }), /The tab was closed/);
}, NEEDS_DISPLAY);

test("a visible window fits the screen, unless its viewport was chosen", async (box) => {
  await startDisplay(box, "1440x900");
  const mcp = await connect(box);
  const measure = async (args, expression) => {
    await mcp.text("browser_session_start", { fast: true, ...args });
    const value = JSON.parse(await mcp.text("browser_eval", { expression }));
    await mcp.text("browser_session_stop");
    return value;
  };
  const [right, bottom] = await measure({}, "[screenX + outerWidth, screenY + outerHeight]");
  assert.ok(right > 1400 && right <= 1440 && bottom > 850 && bottom <= 900, `${right}x${bottom}`);
  assert.equal(await measure({ viewport_width: 1600 }, "innerWidth"), 1600);
}, NEEDS_DISPLAY);

test("local files, uploads and saved pictures pass the path policy", async (box) => {
  box.write({
    "页 #1%.html": `<title>Local</title><input type=file><iframe src=private/notes.html></iframe>
      <script src=private/key.js></script><script src=open.js></script><a href=private/notes.html>Notes</a>`,
    "open.js": "opened = true",
    "private/notes.html": "Top secret",
    "private/key.js": "key = 'Top secret'",
  });
  const { mcp, evaluate } = await browse(box, {}, ["--deny", "private"]);
  const refused = async (tool, args) =>
    assert.match(await mcp.error(tool, args), /refused.*blocked by policy/);
  const { href } = pathToFileURL(box.path("private/notes.html"));
  const folder = pathToFileURL(box.dir).href;
  for (
    const url of [
      href,
      `view-source:${href}`,
      href.replace("private", "%70rivate"),
      "./private/notes.html",
      folder,
    ]
  ) {
    await refused("browser_navigate", { url });
  }
  await refused("browser_tabs", { action: "new", url: href });
  await refused("browser_session_start", { ...FAST, url: href });

  assert.match(
    await mcp.text("browser_navigate", { url: "./页 #1%.html", wait_until: "load" }),
    /^At "Local"/,
  );
  assert.equal(await evaluate("[opened, typeof key]"), '[true,"undefined"]');
  assert.doesNotMatch(await mcp.text("browser_snapshot"), /Top secret/);
  await refused("browser_fill_form", { fields: [{ selector: "input", files: ["private/key.js"] }] });
  assert.match(
    await mcp.error("browser_fill_form", { fields: [{ selector: "input", files: ["."] }] }),
    /not a file/,
  );
  await refused("browser_capture", { path: `${box.root}/outside.png` });
  assert.match(await mcp.text("browser_click", { selector: "a" }), /ERR_ACCESS_DENIED/);
  assert.doesNotMatch(await mcp.text("browser_snapshot"), /Top secret/);
}, NEEDS_BROWSER);
