import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { transformSync } from "esbuild";
import { imageSize } from "image-size";
import { eventually, test } from "../../support/sandbox.js";
import { browse, NEEDS_BROWSER, site } from "./support.js";

const css = (text) => () => new Response(text, { headers: { "content-type": "text/css" } });

test("styles, emulation and WebSockets", async (box, t) => {
  const pages = {};
  const { mcp, origin, show, evaluate } = await browse(box, pages);
  const styles = async (selector, properties, more) =>
    (await mcp.text("browser_styles", { selector, properties, ...more })).replaceAll(origin, "");
  const emulate = (args) => mcp.text("browser_emulate", args);

  await t.step("the winning rule comes first, and then those that it beat", async () => {
    pages["/a.css"] = css(
      "@layer base, theme;\r\n@layer theme { p { color: teal !important } }\r\n@layer base { p { color: navy !important } }\r\n" +
        "#note { color: red; colr: blue }\r\n@media (min-width: 1px) { p { color: bleu } }\r\nbody { color: gray; font-size: 20px; width: 500px }",
    );
    await show(`<link rel=stylesheet href=/a.css>\n<style>\np { margin: 1px; width: 100px; height: 20px }
      #note { margin-inline-start: 7px; /* margin: 9px; */ }</style><p id=note style="color: pink">Hi`);
    assert.deepEqual((await styles("#note", ["color", "fontSize", "margin", "float"])).split("\n"), [
      "p#note: 100x20 at 15,8; margin 1px 1px 1px 7px; border 0px; padding 0px",
      "color: rgb(0, 0, 128)",
      "  won: color: navy !important in @layer base p (/a.css:3)",
      "  lost: color: teal !important in @layer theme p (/a.css:2)",
      "  lost: color: pink in the style attribute",
      "  lost: color: red in #note (/a.css:4)",
      "  invalid: color: bleu in @media (min-width: 1px) p (/a.css:5)",
      "  lost: color: gray in body (/a.css:6), inherited from body",
      "font-size: 20px",
      "  won: font-size: 20px in body (/a.css:6), inherited from body",
      "margin: 1px 1px 1px 7px",
      "  margin-top",
      "    won: margin: 1px in p (/1:3)",
      "    lost: margin-block-start: 1em in p (the browser's default)",
      "  margin-right",
      "    won: margin: 1px in p (/1:3)",
      "    lost: margin-inline-end: 0px in p (the browser's default)",
      "  margin-bottom",
      "    won: margin: 1px in p (/1:3)",
      "    lost: margin-block-end: 1em in p (the browser's default)",
      "  margin-left",
      "    won: margin-inline-start: 7px in #note (/1:4)",
      "    lost: margin: 1px in p (/1:3)",
      "    lost: margin-inline-start: 0px in p (the browser's default)",
      "float: none",
      "  no rule sets it",
    ]);
    assert.doesNotMatch(await styles("#note", ["width"]), /500px/);
    assert.match(await styles("#note"), /\ndisplay: block\n[^]*\nfont-size: 20px\n/);
    assert.match(
      await mcp.error("browser_styles", { selector: "p", properties: ["colr"] }),
      /no CSS property "colr"/,
    );
    assert.equal(await evaluate("Object.keys(window).filter((key) => /codextools/.test(key))"), "[]");
  });

  await t.step("through source maps, frames, shadow trees and animations", async () => {
    const source = "/* Buttons */\n\nb {\n  --gap: 2px;\n  padding: var(--gap);\n}";
    pages["/b.css"] = css(
      transformSync(source, { loader: "css", minify: true, sourcemap: "inline", sourcefile: "src/b.css" })
        .code,
    );
    const framed = site(box, { "/": "<style>i { top: 1px }</style><i>Far</i>" });
    await show(`<link rel=stylesheet href=/b.css><b hidden>B</b><div id=host></div>
      <iframe src=${framed}></iframe><iframe src=${framed.replace("127.0.0.1", "localhost")}></iframe><script>
      const sheet = new CSSStyleSheet(); sheet.replaceSync("u { opacity: 0.5 }");
      Object.assign(host.attachShadow({ mode: "open" }), { innerHTML: "<u>U</u>", adoptedStyleSheets: [sheet] })
        .firstChild.animate({ opacity: [0, 1] }, 1e6)</script>`);
    assert.match(
      await styles("b", ["padding-top", "--gap"]),
      /^b: not rendered.*\npadding-top: 2px\n {2}won: padding: var\(--gap\) in b \(src\/b\.css:5\)\n--gap: 2px\n.*b\.css:4\)$/,
    );
    assert.match(
      await styles("u", ["opacity"]),
      /animation or transition sets it now\n {2}won: opacity: 0\.5 in u \(a sheet made by a script\)/,
    );
    for (const frame_index of [1, 2]) {
      await mcp.text("browser_wait", { text: "Far", frame_index });
      assert.match(await styles("i", ["top"], { frame_index }), /won: top: 1px in i \(http\S+:1\)/);
    }
  });

  const LOOK =
    `[innerWidth, innerHeight, devicePixelRatio, navigator.maxTouchPoints > 0, /iPhone/.test(navigator.userAgent),
    matchMedia("(pointer: coarse)").matches, matchMedia("(prefers-color-scheme: dark)").matches].join()`;
  const PHONE = "393,659,3,true,true,true,true";

  await t.step("a device lasts through navigations, pictures and new tabs, until it is reset", async () => {
    pages["/phone"] = (request) =>
      `<meta name=viewport content="width=device-width"><title>${request.headers.get("user-agent")}</title>
      <button ontouchstart="seen.push('touch')" onclick="seen.push('click')">Tap</button><p style="height:2000px"><script>seen = []</script>`;
    await mcp.text("browser_navigate", { url: `${origin}/phone` });
    const usual = await evaluate(LOOK);
    assert.match(
      await emulate({ device: "iphone 15", color_scheme: "dark" }),
      /^Emulating iPhone 15 \(393x659, touch\), the dark scheme\./,
    );
    assert.equal(await evaluate(LOOK), PHONE);
    assert.match(
      await mcp.text("browser_navigate", { url: `${origin.replace("127.0.0.1", "localhost")}/phone` }),
      /iPhone/,
    );
    assert.equal(await evaluate(LOOK), PHONE);
    for (const full_page of [false, true]) {
      const { content: [, image] } = await mcp.call("browser_capture", { full_page });
      const { width, height } = imageSize(Buffer.from(image.data, "base64"));
      if (!full_page) assert.deepEqual([width, height], [393, 659]);
      assert.equal(await evaluate(LOOK), PHONE);
    }
    await mcp.text("browser_click", { selector: "button" });
    await mcp.text("browser_wait", { expression: "seen.join() === 'touch,click'" });
    await mcp.text("browser_mouse", { action: "drag", x: 200, y: 500, dy: -300 });
    await mcp.text("browser_wait", { expression: "scrollY > 200" });
    assert.match(await mcp.text("browser_tabs", { action: "new", url: `${origin}/phone` }), /1: ".*iPhone/);
    assert.equal(await evaluate(LOOK), PHONE);
    await mcp.text("browser_tabs", { action: "close" });
    assert.match(
      await mcp.error("browser_emulate", { device: "ifone 15" }),
      /no device "ifone 15"\.\nThe nearest are iPhone 15,/,
    );
    assert.equal(await emulate({ reset: true }), "Nothing is emulated.");
    assert.equal(await evaluate(LOOK), usual);
  });

  await t.step("the network is cut, slowed and restored", async () => {
    await show("Online");
    const fetching =
      `const t = performance.now(); await (await fetch("/phone")).text(); return performance.now() - t`;
    assert.equal(await emulate({ network: "offline" }), "Emulating no network.");
    assert.equal(await evaluate("navigator.onLine"), "false");
    assert.match(await mcp.error("browser_eval", { expression: fetching }), /Failed to fetch/);
    assert.match(
      await mcp.error("browser_navigate", { url: "reload" }),
      /ERR_INTERNET_DISCONNECTED[^]*browser_emulate/,
    );
    assert.match(
      await emulate({ network: "slow-4g", cpu_slowdown: 2 }),
      /^Emulating a slow-4g network, a processor 2 times slower\./,
    );
    await show("Slow");
    assert.ok(parseFloat(await evaluate(fetching)) >= 550);
    assert.equal(await emulate({ network: "none", cpu_slowdown: 1 }), "Nothing is emulated.");
    assert.equal(await evaluate("navigator.onLine"), "true");
  });

  await t.step("a WebSocket is listed, with its latest frames", async () => {
    pages["/live"] = (request) => {
      const { socket, response } = Deno.upgradeWebSocket(request);
      socket.onmessage = ({ data }) =>
        socket.send(data === "bytes" ? new Uint8Array([1, 255]) : `re: ${data}`);
      return response;
    };
    await show(`<script>live = new WebSocket("/live"); new WebSocket("/absent");
      live.onopen = () => [...Array(60).keys(), "你好", "bytes"].forEach((text) => live.send(text))</script>`);
    const network = (args) => mcp.text("browser_network", args);
    const listing = await eventually(async () =>
      (await network({ filter: "websocket" })).match(/.*1 failed[^]*62 received.*/)?.[0]
    );
    assert.match(listing, /\/absent .*404[^]*\/live open, 62 frames sent, 62 received \(websocket\)/);
    const request_id = listing.match(/#(\d+) \S+\/live/)[1];
    assert.match(
      await network({ request_id, limit: 2 }),
      /\n< \d+ ms: re: 你好\n< \d+ ms: \(2 B\w* of binary data\) 01ff\n2 of 124 frames/,
    );
    await evaluate("live.close()");
    await eventually(async () => /live closed/.test(await network({ request_id })), "the socket to close");
  });
}, NEEDS_BROWSER);
