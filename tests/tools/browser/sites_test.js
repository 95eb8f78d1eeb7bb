import assert from "node:assert/strict";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { destination } from "../../../tools/browser/_lib/sites/search.ts";
import { startDisplay } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { choosing } from "../ui/eliciting.js";
import { connect, FAST, html, NEEDS_BROWSER, NEEDS_DISPLAY, site, usersBrowser } from "./support.js";

const ANSWER = ["The first part, ", "第二部分，", "and after a long pause the last."];

/** A search engine and a streaming chat. Both stand behind a wall while `state.isOpen` is false. */
function standIns(box, state) {
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const origin = site(box, {
    "/": "<form action=/search><input name=q></form>",
    "/bare": "Nothing to type in",
    "/search": (_, url) => {
      if (!state.isOpen) return "<div id=captcha>Are you a person?</div>";
      const query = escaped(url.searchParams.get("q"));
      return [1, 2, 2].map((n) =>
        `<li class=hit><h2><a href=/found/${n}>${query} ${n}</a></h2><p>About ${n}</li>`
      ).join("");
    },
    "/login": "<title>Log in</title><input type=password>",
    "/chat": () =>
      !state.isOpen ? html("", { status: 302, headers: { location: "/login" } }) : `<title>Chat</title>
        <div id=log style="white-space:pre-wrap"></div><textarea id=box></textarea>
        <button id=go onclick="send()">Go</button>
        <script>
          const say = (className, textContent) => log.appendChild(Object.assign(document.createElement("p"), { className, textContent }));
          box.onkeydown = (event) => { if (event.key === "Enter") { event.preventDefault(); send(); } };
          async function send() {
            const body = say("question", box.value).textContent;
            box.value = "";
            const reply = await fetch("/stream", { method: "POST", body });
            const answer = say("answer", "");
            for await (const text of reply.body.pipeThrough(new TextDecoderStream())) answer.append(text);
          }
        </script>`,
    "/stream": async (request) => {
      state.prompts.push(await request.text());
      const parts = async function* () {
        for (const [index, part] of ANSWER.entries()) {
          await new Promise((resolve) => setTimeout(resolve, index * 400));
          yield new TextEncoder().encode(part);
        }
      };
      return new Response(ReadableStream.from(parts()), { headers: { "content-type": "text/event-stream" } });
    },
  });
  const sites = {
    search: {
      bing: { url: origin, result_selectors: ["li.hit"] },
      bare: { url: `${origin}/bare`, query_url: `${origin}/search?q={query}` },
    },
    ai: { Local: { url: `${origin}/chat`, submit_selectors: ["#go"], answer_selectors: [".answer"] } },
  };
  return { origin, settings: { sites } };
}

test("search and ask work from the table of sites", async (box, t) => {
  const state = { isOpen: true, prompts: [] };
  const { origin, settings } = standIns(box, state);
  const mcp = await connect(box, ["--format", "json"], { settings });
  const common = { session_id: "s", ...FAST };
  const ask = (args) => mcp.json("browser_ask_visible_ai", { ...common, wait_for_reply_ms: 100, ...args });

  await t.step("a typed search gives titles and links", async () => {
    const found = await mcp.json("browser_search_visible", { ...common, query: "键盘 <b>&" });
    assert.deepEqual([found.submitted_via, found.created_session], ["typed", true]);
    assert.deepEqual(
      found.results,
      [1, 2].map((n) => (
        { title: `键盘 <b>& ${n}`, url: `${origin}/found/${n}`, snippet: `About ${n}` }
      )),
    );
  });

  await t.step("with no search box, the query URL is used", async () => {
    const found = await mcp.json("browser_search_visible", { ...common, query: "a&b $&", engine: "BARE" });
    assert.deepEqual([found.submitted_via, found.created_session, found.results[0].title], [
      "url",
      false,
      "a&b $& 1",
    ]);
  });

  await t.step("a multi-line prompt is sent whole, and the answer outlasts its pauses", async () => {
    const first = await ask({ provider: "local", prompt: "第一行\nsecond line" });
    assert.deepEqual([first.answer, first.complete, first.submitted_via], [ANSWER.join(""), true, "click"]);
    const second = await ask({ provider: "local", prompt: "And then?" });
    assert.equal(second.answer, ANSWER.join(""));
    assert.match(second.text, /second line[^]*And then\?/);
    assert.deepEqual(state.prompts, ["第一行\nsecond line", "And then?"]);
  });

  await t.step("on an unknown site, the answer is the new text", async () => {
    const { provider, submitted_via, answer } = await ask({ url: `${origin}/chat?new`, prompt: "One\nTwo" });
    assert.deepEqual([provider, submitted_via, answer], ["custom", "key", ANSWER.join("")]);
  });

  await t.step("a wall in a headless browser is reported", async () => {
    state.isOpen = false;
    const { submitted, manual_needed, reason } = await ask({ provider: "local", prompt: "Hello" });
    assert.deepEqual([submitted, manual_needed], [false, true]);
    assert.match(reason, /login or a CAPTCHA.*headless/);
  });
}, NEEDS_BROWSER);

test("a wall goes to the person, and the work carries on", async (box) => {
  await startDisplay(box);
  const state = { isOpen: false, prompts: [] };
  const { origin, settings } = standIns(box, state);
  const questions = [];
  let action = "decline";
  const prepare = (client) =>
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      questions.push(params.message);
      state.isOpen = action === "accept";
      return choosing(params, action);
    });
  const mcp = await connect(box, ["--ask", "client"], {
    settings,
    capabilities: { elicitation: {} },
    prepare,
  });
  const ask = {
    session_id: "s",
    provider: "local",
    prompt: "a\nb",
    wait_for_reply_ms: 100,
    typing_delay_ms: 1,
  };
  assert.match(await mcp.text("browser_ask_visible_ai", ask), /"Log in".*\n.*The person chose not to go on/);
  action = "accept";
  assert.equal((await mcp.text("browser_ask_visible_ai", ask)).split("\n")[1], ANSWER.join(""));
  assert.deepEqual(state.prompts, ["a\nb"]);

  state.isOpen = false;
  const found = await mcp.text("browser_search_visible", { session_id: "s", query: "q" });
  assert.match(found, /\n1\. q 1\n {3}http:\S+\/found\/1\n {3}About 1\n2\. /);
  assert.equal(questions.length, 3);
  for (const question of questions) {
    assert.ok(question.includes(`${new URL(origin).host} seems to want a login`));
  }
}, NEEDS_DISPLAY);

test(
  "in the user's browser a search takes a new tab, and with nobody to ask a wall is reported",
  async (box) => {
    const state = { isOpen: false };
    const { settings } = standIns(box, state);
    const user = await usersBrowser(box, [site(box, { "/": "<title>Draft</title>" })]);
    const mcp = await connect(box, ["--format", "json"], { settings });
    const args = { query: "q", session_strategy: "auto", cdp_url: user.cdp_url, fast: true };
    assert.match(
      await mcp.error("browser_search_visible", { ...args, url_contains: "absent" }),
      /No tab matches/,
    );
    const { attached_via_cdp, manual_needed, reason } = await mcp.json("browser_search_visible", args);
    assert.deepEqual([attached_via_cdp, manual_needed], [true, true]);
    assert.match(reason, /nobody to ask.*call again/);
    assert.ok((await user.tabs()).some(({ title }) => title === "Draft"));

    const notABrowser = { ...args, ...FAST, cdp_url: site(box, {}) };
    state.isOpen = true;
    const launched = await mcp.json("browser_search_visible", notABrowser);
    assert.deepEqual([launched.attached_via_cdp, launched.results.length], [false, 2]);
    assert.match(launched.cdp_error, /No browser could be reached/);
  },
  NEEDS_BROWSER,
);

test("mistakes in the table are named before any browser starts", async (box) => {
  const sites = { search: { a: { url: "http://127.0.0.1", results: [] }, b: {}, c: { url: "file:///" } } };
  const mcp = await connect(box, [], { settings: { sites, browser_path: box.path("no-browser") } });
  const problems = {
    a: /sites\.search\.a has the unknown key "results"/,
    b: /sites\.search\.b\.url must be of type string/,
    c: /sites\.search\.c\.url must be an http or https URL/,
    d: /no engine "d"\.\nKnown: a, b, c, bing, duckduckgo, google/,
  };
  for (const [engine, problem] of Object.entries(problems)) {
    assert.match(await mcp.error("browser_search_visible", { query: "q", engine }), problem);
  }
});

Deno.test("click-counting links are unwrapped, and others are left alone", () => {
  const target = "https://example.org/a?b=c";
  const packed = btoa(target).replaceAll("/", "_").replaceAll("=", "");
  for (
    const path of [
      `/ck/a?u=a1${packed}`,
      `/url?q=${encodeURIComponent(target)}`,
      `/l/?uddg=${encodeURIComponent(target)}`,
    ]
  ) {
    assert.equal(destination(`https://engine.test${path}`), target);
  }
  for (const link of ["https://engine.test/ck/a?u=a1!!", "https://engine.test/url?q=words"]) {
    assert.equal(destination(link), link);
  }
});
