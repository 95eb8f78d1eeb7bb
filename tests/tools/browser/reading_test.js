import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { imageSize } from "image-size";
import { test } from "../../support/sandbox.js";
import { browse, html, NEEDS_BROWSER, refOf, site, timesOut } from "./support.js";

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");
const withoutRefs = (outline) => outline.split("\n").slice(1).join("\n").replace(/\[(f\d+)?e\d+\]/g, "[ref]");

test("snapshots", async (box, t) => {
  const { mcp, show, evaluate } = await browse(box, { "/never": () => new Promise(() => {}) });
  const snapshot = (args) => mcp.text("browser_snapshot", args);

  await t.step("the outline is compact, and hides passwords", async () => {
    await show(`<main><h2>订单</h2><div><div><p>Read the <a href=/terms>terms</a> <b>now</b></p></div></div>
      <label>Name <input required value=Li></label><input type=password aria-label=Secret value=hunter2>
      <select aria-label=Size><option>S<option selected>M</select><label><input type=checkbox checked> Gift</label>
      <ul><li>One<li>Two<ul><li>Deep</ul></ul><div style="cursor:pointer">Card</div><p hidden>Unseen</p>
      <table><tr><th>Id<th>Note<th><tr><td>1<td>a|b<td><button disabled>Edit</button></table></main>`);
    assert.deepEqual(withoutRefs(await snapshot()).split("\n"), [
      "main [ref]",
      ' h2 "订单"',
      ' Read the link "terms" [ref] (/terms) now',
      ' textbox "Name" [ref] required = "Li"',
      ' textbox "Secret" [ref] = (hidden)',
      ' combobox "Size" [ref] = "M" options: "S", "M"',
      ' checkbox "Gift" [ref] checked',
      " - One",
      " - Two",
      "  - Deep",
      ' clickable "Card" [ref]',
      " table [ref]",
      "  | Id | Note |  |",
      '  | 1 | a\\|b | button "Edit" [ref] disabled |',
    ]);
    assert.match(
      withoutRefs(await snapshot({ filter: "EDIT" })),
      /^main.*\n table.*\n {2}\| Id.*\n {2}\| 1 .*$/,
    );
    assert.match(await snapshot({ filter: "absent" }), /no line matches/);
    assert.match(await snapshot({ selector: "ul", show: "text" }), /\nOne\nTwo\nDeep$/);
    assert.match(await snapshot({ selector: "h2", show: "html" }), /\n<h2>订单<\/h2>$/);
  });

  await t.step("editors and click targets with no role have refs, and the page sees no change", async () => {
    const body = `<script>hits = []; changes = 0; plain = Element.prototype.getAttribute</script>
      <div id=empty contenteditable></div><div contenteditable>草稿 <b>one</b></div>
      <div contenteditable role=textbox aria-label=Message>Hello</div><div contenteditable=false>Fixed</div>
      <div onclick="hits.push('card')">Card</div><p>See <span onclick="hits.push('more')">more</span> or
      <a style="cursor:pointer">less</a></p><table><tr onclick=""><td>1<td>2<tr><td>3<td><a onclick="">Edit</a></table>
      <div onclick=""><div style="cursor:pointer">Inner</div><div>Backdrop</div></div>
      <div><div style="cursor:pointer;width:60px"><span>Wrapped</span></div></div>
      <button><span style="cursor:pointer">Save</span></button>
      <form onclick=""><input type=hidden name=matches><input type=hidden name=querySelector></form>
      <iframe srcdoc="<div onclick=''>Framed</div>"></iframe>`;
    const policy = "script-src 'unsafe-inline'; require-trusted-types-for 'script'";
    await show(() => html(body, { headers: { "content-security-policy": policy } }));
    await mcp.text("browser_wait", { text: "Framed", frame_index: 1 });
    await evaluate(`new MutationObserver(() => changes++)
      .observe(document, { subtree: true, attributes: true, childList: true })`);
    const page = await snapshot();
    assert.deepEqual(withoutRefs(page).split("\n"), [
      "textbox [ref]",
      'textbox [ref] = "草稿 one"',
      'textbox "Message" [ref] = "Hello"',
      "Fixed",
      'clickable "Card" [ref]',
      'See clickable "more" [ref] or clickable "less" [ref]',
      "table [ref]",
      " | 1 | 2 | row [ref]",
      ' | 3 | clickable "Edit" [ref] |',
      'clickable "Inner" [ref]',
      "Backdrop",
      'clickable "Wrapped" [ref]',
      'button "Save" [ref]',
      "iframe [ref]",
      ' clickable "Framed" [ref]',
    ]);
    assert.equal(await evaluate("[changes, plain === Element.prototype.getAttribute]"), "[0,true]");
    await mcp.text("browser_type", { selector: refOf(page, "textbox"), text: "你好" });
    for (const name of ['"Card"', '"more"']) await mcp.text("browser_click", { selector: refOf(page, name) });
    assert.equal(await evaluate("[empty.innerText, hits]"), '["你好",["card","more"]]');
  });

  await t.step("headers, code, sliders, signatures and shadow trees are read as they are seen", async () => {
    await show(`<div role=grid><div role=row>
        <div role=columnheader><span aria-hidden=true>*</span><div role=presentation style="cursor:pointer;display:flex">
          <span>Price</span><span aria-hidden=true>^</span></div></div>
        <div role=columnheader><span aria-hidden=true>*</span><div style="display:flex"><span>Name</span></div></div>
      </div><div role=row><div role=gridcell>1</div><div role=gridcell>a</div></div></div>
      <pre>while a:\n    b()\nc()</pre>
      <dl><dt><span>list.</span><span>append</span><span>(</span><em>item</em><span>)</span><dd>Adds it.</dl>
      <div role=slider tabindex=0 aria-label=Qty aria-valuenow=30 style="width:99px;height:9px"></div>
      <canvas></canvas><div id=host><b>slotted</b></div>
      <script>host.attachShadow({ mode: "open" }).innerHTML = "<p>In shadow, <slot></slot></p>"</script>`);
    assert.deepEqual(withoutRefs(await snapshot()).split("\n"), [
      "grid [ref]",
      " | Price | Name |",
      " | 1 | a |",
      "while a:",
      "    b()",
      "c()",
      "list.append(item)",
      "Adds it.",
      'slider "Qty" [ref] = "30"',
      "canvas [ref]",
      "In shadow, slotted",
    ]);
    assert.match(await snapshot({ show: "text" }), /\nwhile a:\n {4}b\(\)\nc\(\)\n[^]*\nIn shadow, slotted$/);
  });

  await t.step("a filter looks at the page's text, and not at refs", async () => {
    await show(`${repeat(200, () => "<button>Buy</button>")}<p>15 left`);
    assert.equal(withoutRefs(await snapshot({ filter: "15" })), "15 left");
  });

  await t.step("an open modal stands for the page", async () => {
    await show(
      "<h1>Behind</h1><dialog id=ask><button>Agree</button></dialog><script>ask.showModal()</script>",
    );
    assert.match(
      withoutRefs(await snapshot()),
      /^dialog \[ref\]\n button "Agree".*\n\(The page behind .*\)$/,
    );
    assert.match(await snapshot({ selector: "body" }), /Behind/);
  });

  await t.step("5,000 links come in bounded parts that miss none", async () => {
    await show(repeat(5000, (index) => `<a href=/p/${index}>链接 ${index}</a> `));
    const seen = [];
    for (let offset = 0; offset !== undefined;) {
      const part = await snapshot({ offset });
      assert.ok(Buffer.byteLength(part) <= 32_000);
      if (offset === 0) assert.match(part, /Lines 1-\d+ of 5000\. Continue with .*filter/);
      seen.push(...[...part.matchAll(/"链接 (\d+)"/g)].map((match) => Number(match[1])));
      offset = part.match(/"offset":(\d+)/)?.[1];
    }
    assert.deepEqual(seen, [...Array(5000).keys()]);
  });

  await t.step("one huge paragraph is paged too", async () => {
    await show(`<h1>Outside</h1><p>${"😀".repeat(10_000)}`);
    const first = await snapshot({ selector: "p", show: "text", filter: "😀" });
    const rest = await snapshot(JSON.parse(first.match(/Continue with \w+ (\{.*\})/)[1]));
    assert.doesNotMatch(first + rest, /bytes cut|\ufffd/);
    assert.equal(first.split("\nLines ")[0].match(/😀/g).length + rest.match(/😀/g).length, 10_000);
  });

  await t.step("refs outlive a scoped snapshot, and die with their page", async () => {
    const body =
      "<nav><button onclick='this.remove()'>Outside</button></nav><main><button>Inside</button></main>";
    await show(body);
    const page = await snapshot();
    const [outside, inside] = [refOf(page, '"Outside"'), refOf(page, '"Inside"')];
    assert.doesNotMatch(await snapshot({ selector: refOf(page, "main") }), /Outside/);
    assert.equal(
      await mcp.text("browser_eval", { selector: `[${inside}]`, expression: "e => e.innerText" }),
      "Inside",
    );
    await mcp.text("browser_click", { selector: `ref=${outside}` });
    await mcp.text("browser_wait", { selector: outside, gone: true });
    await show(body);
    await snapshot();
    assert.match(await mcp.error("browser_click", { selector: inside }), /No element has the ref/);
  });

  await t.step("frames are chosen by index, name or URL, across origins", async () => {
    const other = site(box, { "/pay": "<title>Pay</title><input id=card>" }).replace(
      "127.0.0.1",
      "localhost",
    );
    await show(`<iframe name=same srcdoc="<p>Near"></iframe><iframe name=bank src=${other}/pay></iframe>`);
    await mcp.text("browser_type", { selector: "#card", text: "42", frame_url_contains: "/pay" });
    for (const choice of [{ frame_index: 2 }, { frame_name: "bank" }]) {
      assert.equal(await mcp.text("browser_eval", { expression: "card.value", ...choice }), "42");
    }
    assert.match(await snapshot({ frame_name: "same" }), /Frame 1: about:srcdoc name="same"\nNear$/);
    assert.match(await mcp.text("browser_frame_list"), /\n2: http:\/\/localhost:\d+\/pay name="bank" "Pay"$/);
    assert.match(
      await mcp.error("browser_snapshot", { frame_name: "ban" }),
      /No frame matches[^]*name="bank"/,
    );
  });

  await t.step("a frame that never loads does not hold the page back", async () => {
    await show(`<h1>Here</h1><iframe src=/never></iframe>
      <div style="height:20000px"></div><iframe loading=lazy src=/never></iframe>`);
    assert.match(await snapshot(), /h1 "Here"\niframe \S+ not loaded/);
    assert.match(await mcp.text("browser_frame_list"), /\n2: /);
  });

  await t.step("pictures show the viewport, the page or an element", async () => {
    await show(
      `<body style="margin:0;height:5000px"><div id=box style="width:120px;height:80px;background:red">`,
    );
    const capture = async (args) => {
      const { content: [{ text }, image] } = await mcp.call("browser_capture", args);
      const { width, height } = imageSize(Buffer.from(image.data, "base64"));
      return { text, size: [width, height] };
    };
    assert.deepEqual((await capture({ full_page: false })).size, [1440, 900]);
    assert.deepEqual((await capture({ selector: "#box" })).size, [120, 80]);
    assert.match((await capture({})).text, /shown at 52%\nThese are the top 3000 of 5000 pixels/);
    await mcp.text("browser_tabs", { action: "resize", viewport_width: 390, viewport_height: 844 });
    await mcp.text("browser_capture", { path: "out/page.jpg" });
    assert.deepEqual({ ...imageSize(box.read("out/page.jpg", null)) }, {
      width: 390,
      height: 5000,
      type: "jpg",
    });
    assert.match(await mcp.error("browser_capture", { path: "page.gif" }), /must end in \.png/);
  });

  await t.step("scripts give readable values", async () => {
    await show("<p>Hi</p>");
    const values = {
      "async () => 1 + 1": "2",
      "function () { return 3 }": "3",
      "function twice(n) { return 2 * n }; twice(2)": "4",
      "(await Promise.resolve([5]))[0]": "5",
      "const six = await 6; return six;": "6",
      "[new Set([1n]), NaN, new Map([['p', document.querySelector('p')]])]":
        '[["1"],"NaN",[["p","<p>Hi</p>"]]]',
      "const shared = {}, a = { shared, again: shared }; a.self = a; a":
        '{"shared":{},"again":{},"self":"[circular]"}',
      "{ a: 1, b: await 2 }": '{"a":1,"b":2}',
      "{ const block = 8; block }": "8",
      "undefined": "null",
    };
    for (const [expression, value] of Object.entries(values)) assert.equal(await evaluate(expression), value);
    assert.equal(await mcp.text("browser_eval", { expression: "({ n }) => n", arg: { n: 7 } }), "7");
    assert.match(await mcp.error("browser_eval", { expression: "null.x" }), /threw TypeError: Cannot read/);
  });

  await t.step("waiting ends when its conditions hold, and otherwise says which did not", async () => {
    await show(
      `<p id=spin>Loading</p><script>setTimeout(() => { spin.outerHTML = "完成"; app = { ready: 1 } }, 200)</script>`,
    );
    await mcp.text("browser_wait", { text: "完成", expression: "await app.ready" });
    await mcp.text("browser_wait", { selector: "#spin", gone: true });
    await timesOut(mcp, "browser_wait", { text: "完成", gone: true }, /"完成" is still shown/);
    await timesOut(mcp, "browser_wait", { expression: "async () => !app" }, /is not truthy/);
    assert.match(await mcp.error("browser_wait", { expression: "1 +" }), /invalid_arguments.*SyntaxError/);
    assert.match(await mcp.error("browser_wait"), /Give selector, text/);
  });
}, NEEDS_BROWSER);

test("the console and the network log", async (box, t) => {
  const { mcp, show, evaluate } = await browse(box, {
    "/ok": () => html("好".repeat(20_000), { headers: { "set-cookie": "sid=abc123; Path=/" } }),
  });

  await t.step("a flood pushes out chatter, but not an error", async () => {
    await show(
      `<script>console.warn("w"); console.warn("w"); Promise.reject(new RangeError("early"))</script>`,
    );
    assert.match(
      await mcp.text("browser_console"),
      /^warning x2: w \(http\S+:1\)\nerror: Uncaught RangeError: early\n {2}at /,
    );
    await evaluate("for (let n = 0; n < 1200; n++) console.log('line', n)");
    assert.match(
      await mcp.text("browser_console"),
      /line 1199.*\nThe latest 50 of 501\..*\n702 older messages dropped/,
    );
    assert.match(await mcp.text("browser_console", { level: "error", clear: true }), /early/);
    assert.equal(await mcp.text("browser_console"), "No console messages.");
  });

  await t.step("format strings are filled in", async () => {
    await evaluate("console.log('%c[app] %s has %d: %o', 'color:red', '表', 2, { a: 1 }, 'more')");
    assert.equal(await mcp.text("browser_console"), "info: [app] 表 has 2: {a: 1} more");
  });

  await t.step("failures come first, and one request shows its headers and body", async () => {
    await evaluate(`await (await fetch("/ok")).text();
      await (await fetch("/ok", { method: "PUT", body: "x=1", headers: { authorization: "Bearer abc123" } })).text();
      await (await fetch("/gone")).text()`);
    const listing = await mcp.text("browser_network");
    assert.match(listing, /^4 requests, 1 failed\n#4 GET \S+\/gone 404 \(fetch.*\n#1 GET/);
    assert.match(await mcp.text("browser_network", { filter: "put" }), /^1 request, 0 failed\n#3 PUT/);
    const first = await mcp.text("browser_network", { request_id: 3 });
    assert.match(
      first,
      /> authorization: Bearer \*\*\*[^]*Request body:\nx=1\n[^]*< content-type: text\/html/,
    );
    assert.doesNotMatch(first, /abc123/);
    assert.match(
      await mcp.text("browser_network", { request_id: 3, show_credentials: true }),
      /cookie: sid=abc123/,
    );
    let count = 0;
    for (let offset = 0; offset !== undefined;) {
      const part = await mcp.text("browser_network", { request_id: 3, offset });
      count += part.match(/好/g).length;
      offset = part.match(/"offset":(\d+)/)?.[1];
    }
    assert.equal(count, 20_000);
    assert.match(await mcp.error("browser_network", { request_id: 99 }), /no request #99/);
  });
}, NEEDS_BROWSER);
