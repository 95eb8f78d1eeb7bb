import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { Masker } from "../../../tools/browser/_lib/network/masking.ts";
import { IS_WINDOWS } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { browse, FAST, html, NEEDS_BROWSER, usersBrowser } from "./support.js";

Deno.test("a body's secrets are masked by name, in each format", () => {
  const cases = [
    ['{"user":"li","password":"a \\"b\\"","otp":123456}', '{"user":"li","password":"***","otp":"***"}'],
    ['{"token":{"value":"x"},"token_type":"Bearer"}', '{"token":{"value":"***"},"token_type":"Bearer"}'],
    ['[{"apiKey":["a","b"]},"c"]', '[{"apiKey":["***","***"]},"c"]'],
    ['42["auth",{"密码": "cut sho', '42["auth",{"密码": "***"'],
    ["user=li&user%5Bpassword%5D=a+b&next=/", "user=li&user%5Bpassword%5D=***&next=/"],
    ['-; name="pwd"\r\n\r\nabc\r\n--x', '-; name="pwd"\r\n\r\n***\r\n--x'],
    ["<a><wsse:Password>abc</wsse:Password></a>", "<a><wsse:Password>***</wsse:Password></a>"],
    ["next=%2Fa%3Ftoken%3Dabc&back=%2Fa%3Fb%3Dc", "next=%2Fa%3Ftoken%3D***&back=%2Fa%3Fb%3Dc"],
    ['{"variables":"{\\"pwd\\":\\"a b\\",\\"n\\":1}"}', '{"variables":"{\\"pwd\\":\\"***\\",\\"n\\":1}"}'],
    ['{"password":"admin","admin":"/admin"}', '{"password":"***","admin":"/admin"}'],
  ];
  for (const [text, masked] of cases) assert.equal(new Masker().body(text), masked);
});

function eventStream() {
  const start = (stream) =>
    stream.enqueue(new TextEncoder().encode('event: tick\ndata: 一\n\ndata: {"token":"x"}\n\n'));
  return new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
}

test("requests, routes and logins", async (box, t) => {
  const { mcp, origin, show, evaluate } = await browse(box, {
    "/login": async (request) =>
      Response.json({ input: (await request.json()).password, password: "Too short" }, { status: 422 }),
    "/events": eventStream,
    "/api/订单": () => new Response("real"),
    "/api/orders/7": () => new Response("real"),
    "/enter": () => html("<title>In</title>", { headers: { "set-cookie": "sid=cookie-7731; HttpOnly" } }),
    "/me": (request) => `<title>Me</title>${request.headers.get("cookie") ? "Known" : "Stranger"}`,
  });
  const route = (args) => mcp.text("browser_route", args);
  const get = async (url, init = {}) =>
    (await evaluate(
      `fetch("${url}", ${
        JSON.stringify(init)
      }).then(async (r) => r.status + " " + await r.text(), () => "failed")`,
    )).split("\n")[0];

  await t.step(
    "an action gives a refusal's body, though the page never reads it, and no secret",
    async () => {
      await show(`<button onclick="fetch('/login?access_token=q-4471', { method: 'POST',
      headers: { 'X-Auth-Token': 'h-9920' }, body: JSON.stringify({ password: 'p@ss 1' }) })">Go</button>`);
      const clicked = await mcp.text("browser_click", { selector: "button" });
      assert.match(
        clicked,
        /login\?access_token=\*\*\* 422\n {2}\{"input":"\*\*\*","password":"Too short"\}$/,
      );
      const request_id = clicked.match(/#(\d+)/)[1];
      const seen = await mcp.text("browser_network", { request_id }) + await mcp.text("browser_network") +
        await mcp.text("browser_console");
      assert.doesNotMatch(seen, /q-4471|h-9920|p@ss/);
      assert.match(
        await mcp.text("browser_network", { request_id, show_credentials: true }),
        /q-4471[^]*h-9920[^]*p@ss/,
      );
    },
  );

  await t.step("the console keeps a page's secrets, and all else that it logs", async () => {
    await show(`<button onclick='const form = { user: "li", password: "a, b }c", token: null };
      console.error("sent", form, JSON.stringify(form));
      throw new Error("GET /me?access_token=e-5512 failed: Unexpected token: comma")'>Go</button>`);
    const seen = await mcp.text("browser_click", { selector: "button" }) + await mcp.text("browser_console");
    assert.doesNotMatch(seen, /a, b|\}c|e-5512/);
    assert.match(seen, /sent \{user: li, password: \*\*\*, token: null\} \{"user":"li","password":"\*\*\*"/);
    assert.match(seen, /access_token=\*\*\* failed: Unexpected token: comma/);
  });

  await t.step("no JSON reply has the secret in a page's address", async () => {
    const json = await box.mcp(["--format", "json"]);
    const url = `${origin}/me?page=2#access_token=u-8830`;
    const calls = [["session_start", { url, ...FAST }], ["navigate", { url }], ["snapshot"], ["frame_list"]]
      .concat([["tabs"], ["session_list"], ["click", { selector: "body" }], ["wait", { text: "Stranger" }]]);
    for (const [tool, args] of calls) {
      const reply = await json.text(`browser_${tool}`, args);
      assert.ok(reply.includes("page=2#access_token=***") && !reply.includes("u-8830"), reply);
    }
    await json.text("browser_route", { url: "/gone", abort: true });
    assert.match(
      await json.error("browser_navigate", { url: `${origin}/gone?token=u-8830` }),
      /token=\*\*\* could/,
    );
    await json.text("browser_navigate", { url });
    assert.match(await json.text("browser_eval", { expression: "location.hash" }), /u-8830/);
  });

  await t.step("server-sent events are shown while their stream is open", async () => {
    await show(`<script>new EventSource("/events?a");
      fetch("/events?b").then(({ body }) => body.pipeTo(new WritableStream()))</script>`);
    for (const filter of ["events?a", "events?b"]) {
      const [, request_id] = await eventually(async () =>
        (await mcp.text("browser_network", { filter })).match(/#(\d+) GET \S+ 200, 2 events/)
      );
      assert.match(
        await mcp.text("browser_network", { request_id }),
        /Response body:\nevent: tick\ndata: 一\n\ndata: \{"token":"\*\*\*"\}$/,
      );
    }
  });

  await t.step("a route mocks, fails or delays what fits it, and the list marks that", async () => {
    await show("");
    await route({ url: "**/orders/*", status: 503, body: "down" });
    await route({ url: "/api/orders/7", method: "post", abort: true });
    await route({ url: "api/订单", body: '{"id": 12345678901234567890}' });
    assert.equal(await get("/api/orders/7?page=2"), "503 down");
    assert.equal(await get("/api/orders/7", { method: "POST" }), "failed");
    assert.match(await get("/api/orders/7/lines"), /^404/);
    assert.equal(await get("/api/订单"), '200 {"id": 12345678901234567890}');
    assert.equal(await get(`${origin.replace("127.0.0.1", "localhost")}/orders/1`), "503 down");
    assert.match(
      await route({ url: "**/orders/*", delay_ms: 50 }),
      /^Route set\. It fits 3 earlier requests\./,
    );
    assert.equal(await get("/api/orders/7"), "200 real");
    const listing = await mcp.text("browser_network", { filter: "/api/" });
    for (const mark of [/503 \[mocked\]/, /ERR_FAILED \[aborted\]/, /200 \[delayed\]/]) {
      assert.match(listing, mark);
    }
    assert.match(
      await route({}),
      /^\*\*\/orders\/\*: delayed after 50 ms, 1 hit\n.*\nPOST \S+ aborted, 1 hit$/,
    );
    for (const args of [{ url: "/a" }, { status: 500 }, { url: "/a", abort: true, status: 500 }]) {
      assert.match(await mcp.error("browser_route", args), /invalid_arguments/);
    }
    assert.match(await mcp.error("browser_route", { url: "/a", remove: true }), /No route has the URL/);
    assert.equal(await route({ remove: true }), "Removed 3 routes.\nNo routes are set.");
    assert.equal(await get("/api/orders/7", { method: "POST" }), "200 real");
  });

  const logins = join(box.env.CODEXTOOLS_STATE_DIR, "logins");

  await t.step("a login is saved for its owner alone, and used again", async () => {
    assert.match(await mcp.error("browser_session_stop", { save_login: "a" }), /no cookies or storage/);
    assert.match(await mcp.error("browser_session_stop", { save_login: "../a" }), /invalid_arguments/);
    await mcp.text("browser_navigate", { url: `${origin}/enter` });
    await evaluate("localStorage.a = 'local-1', sessionStorage.b = 'session-2'");
    assert.match(
      await mcp.text("browser_session_stop", { save_login: "商店" }),
      /Saved the login for 127\.0\.0\.1\./,
    );
    assert.deepEqual(fs.readdirSync(logins), ["商店.json"]);
    const modes = [logins, join(logins, "商店.json")].map((path) => fs.statSync(path).mode & 0o777);
    if (!IS_WINDOWS) assert.deepEqual(modes, [0o700, 0o600]);
    assert.match(
      await mcp.error("browser_session_start", { login: "shop" }),
      /no saved login "shop"\.\nSaved: 商店/,
    );
    fs.writeFileSync(join(logins, "cut.json"), '{"cookies": cookie-7731');
    assert.match(await mcp.error("browser_session_start", { login: "cut" }), /^(?![^]*7731).*is damaged/);

    await mcp.text("browser_session_start", { url: `${origin}/me`, login: "商店", ...FAST });
    const state = "[document.body.innerText, localStorage.a, sessionStorage.b]";
    assert.equal(await evaluate(state), '["Known","local-1","session-2"]');
    await evaluate("sessionStorage.clear()");
    await mcp.text("browser_navigate", { url: "reload" });
    assert.equal(await evaluate(state), '["Known","local-1",null]');
    assert.match(await mcp.error("browser_navigate", { url: join(logins, "商店.json") }), /refused/);
    await mcp.text("browser_session_stop");
  });

  await t.step("in the user's browser, routes and a saved login reach only the session's tab", async () => {
    const other = origin.replace("127.0.0.1", "localhost");
    const { cdp_url } = await usersBrowser(box, [`${origin}/enter`, `${other}/enter`]);
    const attach = (session_id, url_contains) =>
      mcp.text("browser_session_attach", { cdp_url, session_id, url_contains, fast: true });
    const status = (session_id) =>
      mcp.text("browser_eval", { session_id, expression: "(await fetch('/api/orders/7')).status" });
    await attach("ours", "127.0.0.1");
    await attach("theirs", "localhost");
    await route({ session_id: "ours", url: "/api/**", status: 202 });
    assert.deepEqual([await status("ours"), await status("theirs")], ["202", "200"]);
    await mcp.text("browser_session_stop", { session_id: "ours", save_login: "mine" });
    const { cookies } = JSON.parse(fs.readFileSync(join(logins, "mine.json"), "utf8"));
    assert.deepEqual(cookies.map(({ domain }) => domain), ["127.0.0.1"]);
    await attach("again", "127.0.0.1");
    assert.equal(await status("again"), "200");
  });
}, NEEDS_BROWSER);

test("a typed secret stays hidden wherever the page puts it", async (box) => {
  const { mcp, show } = await browse(box, { "/login": () => new Response("{}") });
  await show(`<input id=user><input id=word type=password><input name=api_key>
    <a href="/reset?token=t-4471">Reset</a><button onclick="word.type = 'text'; console.log('as', user.value, word.value);
      fetch('/login?p=' + encodeURIComponent(word.value), { method: 'POST', body: JSON.stringify([word.value]) })">Go</button>`);
  const fill = (table) =>
    mcp.text("browser_fill_form", {
      fields: Object.entries(table).map(([selector, value]) => ({ selector, value })),
    });
  const replies = [
    await fill({ "#user": "li", "#word": 'Horse "4471"', "[name=api_key]": "k-4471" }),
    await mcp.text("browser_click", { selector: "button" }),
    await mcp.text("browser_snapshot"),
    await mcp.text("browser_console"),
    await mcp.text("browser_network", { request_id: 2 }),
    await fill({ "#word": "Staple-4471" }),
  ].join("\n");
  assert.doesNotMatch(replies, /Horse|Staple|[kt]-4471/);
  assert.match(replies, /#user = "li"[^]*as li \*{3}[^]*login\?p=\*{3}[^]*\["\*{3}"\]/);
}, NEEDS_BROWSER);
