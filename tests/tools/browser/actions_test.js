import assert from "node:assert/strict";
import fs from "node:fs";
import { eventually, test } from "../../support/sandbox.js";
import { browse, NEEDS_BROWSER, refOf, site, timesOut } from "./support.js";

test("clicks", async (box, t) => {
  const { mcp, show, evaluate } = await browse(box, {
    "/next": "<title>Next</title>",
    "/closing": "<button onclick='window.close()'>Done</button>",
    "/alerting": "<script>alert('from the popup')</script>",
    "/report": () =>
      new Response("a,b", { headers: { "content-disposition": "attachment; filename=r.csv" } }),
  });
  const click = (selector, more) => mcp.text("browser_click", { selector, ...more });
  const miss = (selector, cause, more) => timesOut(mcp, "browser_click", { selector, ...more }, cause);

  await t.step("one under an overlay is an error that names the overlay", async () => {
    await show(
      `<button onclick="hit = 1">Buy</button><div id=cookies style="position:fixed;inset:0">Cookies</div>`,
    );
    await miss("button", /button is covered by <div id="cookies">Cookies<\/div>/);
    await miss("button", /is covered by <div id="cookies"/, { human_like: true, mouse_move_steps: 2 });
    assert.equal(await evaluate("typeof hit"), "undefined");
  });

  await t.step("other misses say why", async () => {
    await show("<button id=off disabled>A</button><button id=unseen hidden>B</button>");
    await miss("#off", /#off is disabled/);
    await miss("#unseen", /#unseen is not visible/);
    await miss("#absent", /no_match.*No element matches #absent/);
    assert.match(await mcp.error("browser_click", { selector: "a[[" }), /invalid_arguments/);
  });

  await t.step("a human-like click travels, and lands on a tiny or wrapped element", async () => {
    await show(`<script>hits = []; moves = 0; onmousemove = () => moves++</script>
      <div id=dot style="margin:300px;width:2px;height:2px" onclick="hits.push(id)"></div>
      <p style="width:20ch;font:16px/3 monospace">aaaaaaaaaaaaaaaa <a id=wrapped onclick="hits.push(id)">bb cc</a> d`);
    for (const selector of ["#dot", "#wrapped"]) {
      await click(selector, { human_like: true, mouse_jitter_px: 50 });
    }
    assert.equal(await evaluate("[hits, moves > 20, navigator.webdriver]"), '[["dot","wrapped"],true,true]');
  });

  await t.step("the reply mentions an error that the click threw, once", async () => {
    await show(`<button id=bad onclick="setTimeout(() => cart.add())">A</button><button id=fine>B</button>`);
    assert.match(
      await click("#bad"),
      /^Clicked #bad\.\nConsole error: Uncaught ReferenceError: cart is not defined/,
    );
    assert.equal(await click("#fine"), "Clicked #fine.");
  });

  await t.step("and a navigation, a new tab and downloads", async () => {
    await show(
      `<a id=tab href=/next target=_blank>A</a> <a id=served href=/report>B</a> <a id=go href=/next>C</a>
      <button onclick="Object.assign(document.createElement('a'),
        { href: window.URL.createObjectURL(new Blob(['made here'])), download: '表.txt' }).click()">D</button>`,
    );
    const saved = async (selector) => {
      let reply = await click(selector);
      await eventually(async () => /saved to/.test(reply += `\n${await evaluate("0")}`), "the download");
      return fs.readFileSync(reply.match(/saved to (.+)/)[1], "utf8");
    };
    assert.equal(await saved("#served"), "a,b");
    assert.equal(await saved("button"), "made here");
    assert.deepEqual((await box.json(["fs-history"])).changes, []);
    assert.match(await click("#tab"), /\nNew tab 1: .*\/next/);
    assert.match(await click("#go"), /\nNavigated to "Next" http:\S+\/next$/);
    assert.match(
      await mcp.text("browser_tabs", { action: "close", page_index: 1 }),
      /^0: "Next" \S+ \(current\)$/,
    );
  });

  await t.step("a dialog hangs nothing, even in a popup", async () => {
    await show(`<button id=ask onclick="answer = prompt('Name?', 'nobody'); alert('Thanks')">A</button>
      <button id=pop onclick="window.open('/alerting')">B</button>`);
    assert.match(await click("#ask"), /Dialog open: prompt "Name\?"/);
    for (
      const [tool, args] of [["snapshot"], ["capture"], ["eval", { expression: "1" }], ["navigate", {
        url: "reload",
      }]]
    ) {
      assert.match(await mcp.error(`browser_${tool}`, args), /A dialog blocks the page: prompt "Name\?"/);
    }
    for (const tool of ["tabs", "console", "network", "session_list"]) await mcp.text(`browser_${tool}`);
    assert.match(
      await mcp.text("browser_dialog", { action: "accept", text: "小王" }),
      /Dialog open: alert "Thanks"/,
    );
    await mcp.text("browser_dialog", { action: "dismiss" });
    assert.equal(await evaluate("answer"), "小王");
    assert.match(await mcp.error("browser_dialog", { action: "accept" }), /No dialog is open/);

    await click("#pop");
    assert.match(await mcp.error("browser_wait", { text: "never" }), /alert "from the popup"/);
    await mcp.text("browser_dialog", { action: "accept" });
    await mcp.text("browser_tabs", { action: "close", page_index: 1 });
  });

  await t.step("a dialog or a closed tab counts as a click's effect only if the click was made", async () => {
    await show(`<button disabled>A</button><a href=/closing target=_blank rel=opener>B</a>`);
    await evaluate("void setTimeout(() => alert('Unasked'), 500)");
    const blocked = await mcp.error("browser_click", { selector: "button", timeout_ms: 50_000 });
    assert.match(blocked, /A dialog blocks the page/);
    await mcp.text("browser_dialog", { action: "accept" });

    await click("a");
    await eventually(async () => /\n1: /.test(await mcp.text("browser_tabs")), "the new tab");
    await mcp.text("browser_tabs", { action: "select", page_index: 1 });
    assert.match(await click("button"), /^Clicked button\./);
    await eventually(async () => /^0: \S+ \(current\)$/.test(await mcp.text("browser_tabs")), "it to close");
  });

  await t.step("leaving a page that objects asks first", async () => {
    await show("<button onclick='onbeforeunload = (event) => event.preventDefault()'>Edit</button>");
    await click("button");
    assert.match(await show("<title>Elsewhere</title>"), /Dialog open: beforeunload/);
    await mcp.text("browser_dialog", { action: "accept" });
    await mcp.text("browser_wait", { expression: "document.title === 'Elsewhere'" });
  });

  await t.step("double and right clicks, hovering and dragging", async () => {
    await show(`<script>seen = []</script><style>#menu:not(:hover) a { display: none }</style>
      <p id=menu>Menu <a href=#>Quit</a></p>
      <p id=card draggable=true ondblclick="seen.push('double')" oncontextmenu="return !seen.push('right')">Card</p>
      <p id=done ondragover="return false" ondrop="return !seen.push('drop')">Done</p>`);
    await click("#card", { click_count: 2 });
    await click("#card", { button: "right" });
    await mcp.text("browser_hover", { selector: "#card", drag_to: "#done" });
    assert.equal(await evaluate("seen"), '["double","right","drop"]');
    await mcp.text("browser_hover", { selector: "#menu" });
    await click(refOf(await mcp.text("browser_snapshot"), 'link "Quit"'));
  });
}, NEEDS_BROWSER);

test("typing and forms", async (box, t) => {
  const { mcp, show, evaluate } = await browse(box);
  const type = (selector, text, more) => mcp.text("browser_type", { selector, text, ...more });
  const fill = (...fields) => ({ fields });

  for (const pace of [{}, { human_like: true, mouse_move_steps: 2 }]) {
    await t.step(`text arrives exactly, ${pace.human_like ? "key by key" : "at once"}`, async () => {
      await show(
        `<script>enters = 0; keys = 0; onkeydown = (e) => { keys++; enters += e.key === "Enter" }</script>
        <input id=line value=old><textarea id=notes>old</textarea><div id=rich contenteditable>old</div>`,
      );
      await type("#line", "中文 Aa!😀", pace);
      assert.equal(await evaluate("keys > 3"), String(Boolean(pace.human_like)));
      await type("#line", " ", { clear_first: false, ...pace });
      await type("#notes", "一\r\n二", pace);
      await type("#notes", "\n三", { clear_first: false, ...pace });
      await type("#rich", `a\n${"长".repeat(300)}`, pace);
      const values = JSON.parse(await evaluate("[line.value, notes.value, rich.innerText, enters]"));
      assert.deepEqual(values, ["中文 Aa!😀 ", "一\n二\n三", `a\n${"长".repeat(300)}`, 0]);
      await type("#line", "", pace);
      assert.equal(await evaluate("line.value"), '""');
    });
  }

  await t.step("keys, and Enter after typing", async () => {
    await show(`<form onsubmit="sent = q.value; return false"><input id=q></form><button>B</button>`);
    await type("#q", "abc");
    await mcp.text("browser_press_key", { key: "ctrl+a" });
    assert.match(await mcp.error("browser_press_key", { key: "Control+Nope" }), /Unknown key/);
    await mcp.text("browser_press_key", { key: "x" });
    await type("#q", "y", { clear_first: false, submit: true });
    assert.equal(await evaluate("sent"), "xy");
    assert.match(await mcp.error("browser_type", { selector: "#q", text: "a\nb" }), /single line/);
    assert.match(await mcp.error("browser_type", { selector: "button", text: "a" }), /takes no text/);
  });

  await t.step("a field that keeps something else says so", async () => {
    await show(`<input id=short maxlength=3><input id=pin type=password maxlength=3><input id=day type=date>
      <input id=amount type=number><input id=code oninput="this.remove()">`);
    assert.match(await type("#short", "abcdef"), /#short did not keep the text as typed: it holds "abc"/);
    assert.match(await type(refOf(await mcp.text("browser_snapshot"), "textbox"), "abcdef"), /holds "abc"/);
    assert.match(await type("#pin", "123456"), /it holds something else/);
    await type("#day", "2020-03-04");
    const misspelt = await mcp.error("browser_type", { selector: "#day", text: "3/4/2020" });
    assert.match(misspelt, /date field, which cannot hold "3\/4\/2020"\.\nWrite it like 2030-12-31/);
    assert.equal(await evaluate("day.value"), "2020-03-04");
    assert.match(await type("#amount", "abc", { typing_delay_ms: 1 }), /it holds ""/);
    assert.equal(await type("#short", "ab"), "Typed 2 characters into #short.");
    assert.equal(await type("#short", "c", { clear_first: false }), "Typed 1 character into #short.");
    assert.equal(await type("#code", "1"), "Typed 1 character into #code.");
  });

  await t.step("every kind of control is filled", async () => {
    box.write({ "a.txt": "a", "b.txt": "b" });
    await show(`<select id=many multiple><option>a<option>b<option value=c>C</select><input id=day type=date>
      <input id=styled type=checkbox hidden><label for=styled>Styled</label><input id=ticked type=checkbox checked>
      <input id=radio type=radio><input id=amount type=number><textarea id=code></textarea>
      <input id=files type=file multiple hidden><button onclick="files.click()">Attach</button>`);
    await mcp.text(
      "browser_fill_form",
      fill(
        { selector: "#many", values: ["a", "c"] },
        { selector: "#day", value: "2026-02-03" },
        { selector: "#styled", value: true },
        { selector: "#ticked", value: "false" },
        { selector: "#radio", value: true },
        { selector: "#amount", value: 12 },
        { selector: "#code", value: "[1, 2]" },
        { selector: "button", files: ["a.txt", "b.txt"] },
      ),
    );
    const values = await evaluate(
      `[[...many.selectedOptions].map((each) => each.value), day.value, styled.checked,
      ticked.checked, radio.checked, amount.value, code.value, files.files.length]`,
    );
    assert.deepEqual(JSON.parse(values), [["a", "c"], "2026-02-03", true, false, true, "12", "[1, 2]", 2]);
  });

  await t.step("a click or key that asks for a file says how to upload it", async () => {
    const picker = `<input id=file type=file hidden><button onclick="file.click()">Attach</button>`;
    const other = site(box, { "/": picker }).replace("127.0.0.1", "localhost");
    await show(`${picker}<a href=#x>Plain</a><iframe name=far src=${other}></iframe>`);
    const asks = /It asks for a file\. .*browser_fill_form/;
    for (const frame of [{}, { frame_name: "far" }]) {
      assert.match(await mcp.text("browser_click", { selector: "button", ...frame }), asks);
      assert.match(await mcp.text("browser_press_key", { key: "Enter", selector: "button", ...frame }), asks);
      const upload = { ...fill({ selector: "button", files: ["a.txt"] }), ...frame };
      assert.equal(await mcp.text("browser_fill_form", upload), "Filled 1 field.");
      assert.equal(await mcp.text("browser_eval", { expression: "file.files[0].name", ...frame }), "a.txt");
    }
    assert.doesNotMatch(await mcp.text("browser_click", { selector: "a" }), asks);
  });

  await t.step("a form that the browser rejects is not called submitted", async () => {
    await show(`<form onsubmit="sent = true; return false"><label>Name <input id=who required></label>
      <input id=mail type=email><select><option>a<option id=b>b</select><button>Send</button></form>`);
    const send = (...fields) => mcp.text("browser_fill_form", { fields, submit: "button" });
    assert.match(
      await send({ selector: "#mail", value: "nobody" }),
      /^Filled 1 field and clicked submit\.\n.*\nInvalid field Name: .+\nInvalid field mail: .*@/,
    );
    assert.match(await mcp.text("browser_press_key", { key: "Enter" }), /Invalid field Name/);
    const good = await send({ selector: "#who", value: "Li" }, {
      selector: "#mail",
      value: "li@example.com",
    });
    assert.equal(good, 'Filled 2 fields and submitted.\n  #who = "Li"\n  #mail = "li@example.com"');
    assert.equal(await evaluate("sent"), "true");
    await timesOut(mcp, "browser_click", { selector: "#b" }, /is an option[^]*browser_fill_form/);
  });

  await t.step("a form that stops half-way says where", async () => {
    await show(
      `<input id=a><select id=s onchange="alert('Changed')"><option>x<option>y</select><input id=b>`,
    );
    const first = { selector: "#a", value: "1" };
    const wrong = await mcp.error("browser_fill_form", fill(first, { selector: "#s", value: "z" }));
    assert.match(wrong, /no option "z"\. Fields filled: 1 of 2\.\nIts options: "x", "y"/);
    assert.match(
      await mcp.error("browser_fill_form", fill({ selector: "#a" })),
      /one of value, values and files/,
    );
    const cut = await mcp.text(
      "browser_fill_form",
      fill(first, { selector: "#s", value: "y" }, { selector: "#b", value: "2" }),
    );
    assert.match(
      cut,
      /^Filled 1 field\. Interrupted at #s; check its value\. Not reached: #b\.\nDialog open/,
    );
    await mcp.text("browser_dialog", { action: "accept" });
    assert.equal(await evaluate("[s.value, b.value]"), '["y",""]');
  });

  await t.step("calls sent at once do not mix their keys", async () => {
    await show("<input id=a><input id=b>");
    await Promise.all([
      type("#a", "aaaaa", { typing_delay_ms: 5 }),
      type("#b", "bbbbb", { typing_delay_ms: 5 }),
    ]);
    assert.equal(await evaluate("[a.value, b.value]"), '["aaaaa","bbbbb"]');
  });
}, NEEDS_BROWSER);
