import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { transformSync } from "esbuild";
import { eventually, test } from "../../support/sandbox.js";
import { browse, NEEDS_BROWSER, site } from "./support.js";
import { buildShop, FAULT, serveShop, writeShop } from "./vite_shop.js";

function typed(type, body, headers) {
  return () => new Response(body, { headers: { "content-type": type, ...headers } });
}

const script = (body, headers) => typed("text/javascript", body, headers);

test("a Vite and React app is traced to its sources", async (box, t) => {
  writeShop(box.dir);
  buildShop(box.dir);
  const { mcp, evaluate } = await browse(box);
  const call = (tool, args) => mcp.text(`browser_${tool}`, args);

  for (const built of [false, true]) {
    const mode = built ? "built" : "in development";
    const { url, stop } = await serveShop(box.dir, { built });
    box.defer(stop);

    await t.step(`${mode}, the click on a dead button names the source line`, async () => {
      await call("navigate", { url });
      const reply = await call("click", { selector: "text=Pay", timeout_ms: 50_000 });
      assert.match(reply, RegExp(`\\(reading 'cents'\\) \\(${FAULT} in totalOf\\)\n  total \\+= item`));
      const log = await call("console", { level: "warning", clear: true });
      assert.match(log, /warning: Adding up 1 \(src\/购物车\.ts:8 in totalOf\)/);
      // The minifier merges `pay` into its caller.
      const caller = built ? ".*" : String.raw`at pay \(src/main\.tsx:9:\d+\)`;
      assert.match(
        log,
        RegExp(`\n  at totalOf \\(${FAULT}:\\d+\\)\n  ${caller}\n  ... \\d+ frames in react-dom$`),
      );
    });

    await t.step(`${mode}, a profile names the slow function`, async () => {
      await call("profile", { action: "start" });
      await call("click", { selector: "text=Sort" });
      const reply = await call("profile", { action: "stop" });
      assert.match(reply, /Most self time:[^]*\n {2}\d{2,} ms rankProducts \(src\/购物车\.ts:16\)\n/);
      assert.match(reply, /\n {2}\d{3,} ms at \d+ ms, mostly in rankProducts\n/);
      assert.ok(Buffer.byteLength(reply) < 3000);
      const { traceEvents } = JSON.parse(fs.readFileSync(reply.match(/DevTools: (.+)/)[1], "utf8"));
      for (const name of ["TracingStartedInBrowser", "ProfileChunk", "RunTask"]) {
        assert.ok(traceEvents.some((event) => event.name === name), name);
      }
    });

    await t.step(`${mode}, a style is traced to its rule`, async () => {
      const reply = await call("styles", { selector: "text=Pay", properties: ["color"] });
      assert.match(
        reply,
        built
          ? /won: color: green in \.pay \(http\S+\.css:1\)\n {2}lost: color: gray in main button /
          : /won: color: green in \.pay \(.*src\/shop\.css:6\)\n {2}lost: .*shop\.css:2/,
      );
    });

    if (built) continue;
    await t.step("after an edit, the new line is named", async () => {
      box.write({ "src/购物车.ts": `\n\n${box.read("src/购物车.ts")}` });
      await eventually(async () => (await call("network", { filter: "?t=" })).includes("200"), "the reload");
      assert.match(await call("click", { selector: "text=Pay" }), /src\/购物车\.ts:13 in totalOf/);
      assert.match(await call("network", { filter: "websocket" }), /ws:\S+ open/);
      await evaluate("location = 'about:blank'");
      await call("console", { clear: true });
    });
  }
}, NEEDS_BROWSER);

test("source maps of every kind, and profiles", async (box, t) => {
  const source =
    "type Cart = {\n  n: number;\n};\nfunction addUp(cart?: Cart) {\n  return cart!.n;\n}\naddUp();";
  const options = { loader: "ts", sourcefile: "src/cart.ts", minify: true, sourcemap: true, format: "iife" };
  const { code, map } = transformSync(source, options);
  const linked = (reference) => `${code}//# sourceMappingURL=${reference}\n`;
  const inline = linked(`data:application/json;base64,${Buffer.from(map).toString("base64")}`);
  const pages = { "/cart.map": typed("application/json", map) };
  const { mcp, origin, show, evaluate } = await browse(box, pages, ["--deny", "private"]);
  const MAPPED = /\(src\/cart\.ts:5 in addUp\)\n {2}return cart!\.n;/;
  let count = 0;
  const run = (body, headers) => {
    pages[`/${++count}.js`] = script(body, headers);
    return show(`<script src=/${count}.js></script>`);
  };

  await t.step("inline, linked, named in a header, and evaluated", async () => {
    assert.match(await run(inline), MAPPED);
    assert.match(await run(linked("cart.map").replaceAll("\n", "\r\n")), MAPPED);
    pages["/bare.map"] = typed(
      "application/json",
      JSON.stringify({ ...JSON.parse(map), sourcesContent: undefined }),
    );
    assert.match(await run(linked("bare.map")), /\(src\/cart\.ts:5 in addUp\)$/);
    assert.match(await run(code, { sourcemap: "/cart.map" }), MAPPED);
    assert.match(
      await run(`eval(${JSON.stringify(`${inline}//# sourceURL=webpack-internal:///./cart.ts`)})`),
      /cart\.ts:5 in addUp/,
    );
  });

  await t.step("with no usable map, the compiled place is given with the reason", async () => {
    assert.match(await run(code), /\(http\S+\.js:1\)$/);
    pages["/broken.map"] = "<h1>Not a map</h1>";
    pages["/huge.map"] = typed("application/json", " ".repeat(33 * 2 ** 20) + map);
    const other = site(box, {
      "/private.map": typed("application/json", map),
      "/shared.map": typed("application/json", map, { "access-control-allow-origin": "*" }),
    });
    box.write({ "local.map": map });
    const reasons = {
      "/absent.map": "gave 404",
      "/broken.map": "is not valid",
      "/huge.map": "is over 32",
      [`${other}/private.map`]: "is on another site",
      [pathToFileURL(box.path("local.map"))]: "is a local file",
    };
    for (const [reference, reason] of Object.entries(reasons)) {
      assert.match(
        await run(linked(reference)),
        RegExp(`\\.js:1; a compiled place, as its source map ${reason}`),
      );
    }
    assert.match(await run(linked(`${other}/shared.map`)), MAPPED);
  });

  await t.step("a syntax error, a thrown string and a script's own call have their places", async () => {
    assert.match(await run("let a = 1;\nlet b = ;"), /SyntaxError: Unexpected token ';' \(http\S+\.js:2\)/);
    assert.match(await run("\n\nthrow 'no stock'"), /no stock \(http\S+\.js:3\)/);
    const late = transformSync(source.replace("addUp();", "globalThis.addUp = addUp;"), options);
    pages["/late.map"] = typed("application/json", late.map);
    await run(`${late.code}//# sourceMappingURL=late.map`);
    assert.match(
      await mcp.error("browser_eval", { expression: "addUp()" }),
      /\n {2}at addUp \(src\/cart\.ts:5:/,
    );
  });

  await t.step("a reload's profile has the slowest request, LCP and CLS, in under 3 KB", async () => {
    const long = "很长的名字".repeat(40);
    const busy = Array.from(
      { length: 12 },
      (_, index) =>
        `setTimeout(function ${long}${index}() { for (const t = Date.now(); Date.now() - t < 60;); });`,
    );
    pages[`/${encodeURI(long)}.js`] = script(busy.join("\n"));
    pages["/slow"] = async () => (await new Promise((resolve) => setTimeout(resolve, 400)), "Late");
    await show(`<h1 id=top style="font-size:150px">A large heading</h1><script async src=/${long}.js></script>
      <script>new PerformanceObserver(async () => {
        await (await fetch("/slow")).text();
        document.body.style.paddingTop = "400px";
      }).observe({ type: "largest-contentful-paint" })</script>`);
    const reply = await mcp.text("browser_profile", { action: "reload" });
    assert.match(reply, /\n\d\d tasks took over 50 ms; the longest:\n/);
    assert.match(reply, /Slowest of 3 requests:[^]*\n {2}\d{3,} ms #\d+ \S+\/slow\n/);
    assert.match(reply, /LCP \d+ ms \(h1#top\), CLS 0\.\d+ \(\S+ moved most\)/);
    assert.ok(Buffer.byteLength(reply) < 3000);
  });

  await t.step("a profile is started once and stopped once", async () => {
    await show("Idle");
    assert.match(await mcp.error("browser_profile", { action: "stop" }), /No profile is being recorded/);
    await mcp.text("browser_profile", { action: "start" });
    assert.match(await mcp.error("browser_profile", { action: "reload" }), /being recorded already/);
    await mcp.text("browser_navigate", { url: `${origin.replace("127.0.0.1", "localhost")}/cart.map` });
    pages["/far.js"] = script("function far() { for (const t = Date.now(); Date.now() - t < 100;); }");
    await evaluate(
      "(0, eval)(await (await fetch('/far.js')).text() + '//# sourceURL=http://localhost/far.js'); far()",
    );
    assert.match(
      await mcp.text("browser_profile", { action: "stop" }),
      /ms far \(http:\/\/localhost\/far\.js:1:\d+\)/,
    );
  });

  await t.step("a local page's map passes the path policy", async () => {
    const page = (name) => `<script src=${name}.js></script>`;
    box.write({ "a.html": page("a"), "a.js": linked("local.map") });
    box.write({ "b.html": page("b"), "b.js": linked("private/b.map"), "private/b.map": map });
    assert.match(await mcp.text("browser_navigate", { url: "a.html" }), /src\/cart\.ts:5 in addUp/);
    assert.match(await mcp.text("browser_navigate", { url: "b.html" }), /b\.js:1; .* is blocked by policy/);
  });
}, NEEDS_BROWSER);
