import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { browse, NEEDS_BROWSER } from "./support.js";

test("finding elements, and using the mouse at a point", async (box, t) => {
  const { mcp, show, evaluate } = await browse(box);
  const mouse = (action, args) => mcp.text("browser_mouse", { action, ...args });
  const drag = (selector, drag_to, more) => mcp.text("browser_hover", { selector, drag_to, ...more });

  await t.step("a hidden first match gives way to the visible one", async () => {
    await show("<a hidden href=#a>next</a><a href=#b>next</a>");
    await mcp.text("browser_click", { selector: "text=next" });
    assert.equal(await evaluate("location.hash"), "#b");
  });

  await t.step(
    "on an idle page, a selector that matches nothing fails with the nearest matches",
    async () => {
      await show("<button id=checkout>Check out</button>");
      assert.match(
        await mcp.error("browser_click", { selector: "#chekout" }),
        /No element matches #chekout \(the page was idle .*\)\.\nNearest: #checkout, text=Check out\./,
      );
      await evaluate("void setTimeout(() => checkout.id = 'late', 3500)");
      await mcp.text("browser_click", { selector: "#late", timeout_ms: 50_000 });
    },
  );

  await t.step("clicks, moves and drags go to a point of a canvas or of the viewport", async () => {
    await show(`<body style="margin:0"><p style="margin:0;height:2000px"></p>
      <canvas id=map width=300 height=3000 style="margin-left:50px"></canvas><script>seen = [];
      for (const type of ["mousedown", "mouseup", "dblclick", "contextmenu"])
        map.addEventListener(type, (e) => seen.push([type, e.offsetX, e.offsetY].join(" ")));
      onmousemove = (e) => at = [e.x, e.y]</script>`);
    const seen = async () => JSON.parse(await evaluate("seen.splice(0)"));
    assert.equal(await mouse("move", { x: 7, y: 9 }), "Moved to 7,9 on p.");
    assert.equal(await evaluate("at"), "[7,9]");
    assert.match(
      await mouse("click", { selector: "#map", x: 20, y: 2900 }),
      /^Clicked at 70,\d+ on canvas#map\.$/,
    );
    assert.deepEqual(await seen(), ["mousedown 20 2900", "mouseup 20 2900"]);
    await mouse("click", { selector: "#map", x: 5, y: 5, click_count: 2 });
    assert.equal((await seen()).at(-1), "dblclick 5 5");
    for (const pace of [{}, { human_like: true, mouse_move_steps: 4 }]) {
      await mouse("drag", { selector: "#map", x: 10, y: 20, dx: 100, dy: 30, ...pace });
      assert.deepEqual(await seen(), ["mousedown 10 20", "mouseup 110 50"]);
    }
    const refusals = [
      [{ action: "click", selector: "#map", x: 300, y: 0 }, /300,0 is outside #map, which is 300x3000/],
      [{ action: "drag", x: 60, y: 600, dx: -100 }, /-40,600 is outside the viewport, which is 1440x900/],
      [{ action: "click", x: 1 }, /both x and y/],
      [{ action: "click" }, /Give x and y/],
      [{ action: "scroll" }, /need dx or dy/],
    ];
    for (const [args, cause] of refusals) assert.match(await mcp.error("browser_mouse", args), cause);
    assert.deepEqual(await seen(), []);
  });

  await t.step("scrolling says what moved, and how far it can", async () => {
    await show(`<body style="margin:0;height:1900px"><div id=list style="height:100px;overflow:auto">
      <div style="height:600px"></div></div>`);
    assert.match(
      await mouse("scroll", { selector: "#list", dy: 200 }),
      /Now div#list is at 0,200 of 0,500\.$/,
    );
    assert.match(await mouse("scroll", { dy: -50 }), /Nothing around that point changed/);
    assert.match(await mouse("scroll", { dy: 300 }), /Now the page is at 0,300 of 0,1000\.$/);
  });

  await t.step("a drag succeeds though the dragged element covers its target, also out of view", async () => {
    for (const top of [20, 2000]) {
      await show(`<style>div { position: absolute; width: 60px; height: 60px }</style>
        <div id=a style="left:20px;top:20px;z-index:2">A</div><div id=b style="left:300px;top:${top}px">B</div>
        <script>held = false; a.onmousedown = () => !(held = true); onmouseup = (e) => { held = false; at = e.pageX };
        onmousemove = (e) => held && Object.assign(a.style, { left: e.pageX - 30 + "px", top: e.pageY - 30 + "px" })</script>`);
      assert.equal(await drag("#a", "#b"), "Dragged #a to #b.");
      assert.equal(await evaluate("at"), "330");
    }
  });

  await t.step("a drag that nothing takes says so, and a drop zone may appear late", async () => {
    await show(
      `<p id=card draggable=true ondragstart="setTimeout(() => bin.hidden = false)">Card</p><p id=wall>Wall</p>
      <p id=bin hidden ondragover="return false" ondrop="card.remove(); return false">Bin</p>`,
    );
    assert.match(await drag("#card", "#wall"), /#card is back where it was, and #wall reported no drop\.$/);
    await evaluate("bin.hidden = true");
    assert.equal(await drag("#card", "#bin"), "Dragged #card to #bin.");
    assert.equal(await evaluate("typeof card"), "undefined");
  });

  await t.step("a list that opens only by key and hides what is chosen says so", async () => {
    await show(`<input id=pick role=combobox readonly aria-controls=menu style="transform:scale(0.001)"
        onkeydown="menu.hidden = event.key !== 'ArrowDown'">
      <ul id=menu role=listbox aria-multiselectable=true hidden onclick="chosen = event.target.innerText; event.target.remove()">
        <li role=option>a<li role=option>b</ul><p id=wrapper><input id=range type=range></p><p id=plain>Text</p>`);
    const fields = [{ selector: "#pick", values: ["b"] }, { selector: "#wrapper", value: 42 }];
    assert.match(await mcp.text("browser_fill_form", { fields }), /#pick hides the options that are chosen/);
    assert.equal(await evaluate("[chosen, range.value]"), '["b","42"]');
    const refused = await mcp.error("browser_fill_form", { fields: [{ selector: "#plain", value: "x" }] });
    assert.match(refused, /takes no text: it is a p\.\nName the control itself/);
  });

  await t.step("a list that takes some slow frames to open is left to do so", async () => {
    await show(`<button id=pick role=combobox aria-controls=menu onclick="unfold()">None</button>
      <ul id=menu role=listbox hidden><li role=option onclick="choose(this)">a</ul><script>
      requestAnimationFrame = (draw) => setTimeout(draw, 60);
      async function unfold() {
        menu.hidden = false;
        for (menu.className of ["prepare", "start", "active"]) {
          for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
        }
        menu.className = "";
      }
      choose = (option) => (pick.innerText = menu.className ? "Too early" : option.innerText, menu.hidden = true)</script>`);
    await mcp.text("browser_fill_form", { fields: [{ selector: "#pick", value: "a" }] });
    assert.equal(await evaluate("pick.innerText"), "a");
  });

  await t.step("plain ARIA lists and sliders are filled", async () => {
    await show(`<label for=pick>Fruit</label>
      <button id=pick role=combobox aria-expanded=false aria-controls=fruit
        onclick="fruit.hidden = false; this.ariaExpanded = true">None</button>
      <div id=fruit role=listbox hidden style="height:100px;overflow:auto"
        onclick="pick.textContent = event.target.textContent; this.hidden = true; pick.ariaExpanded = false">
        <div id=rows style="height:4000px;position:relative"></div></div>
      <ul id=tags role=listbox aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected !== 'true'">
        <li role=option aria-selected=true>a<li role=option data-value=2>b<li role=option>c</ul>
      <div id=knob role=slider tabindex=0 aria-valuenow=3 style="width:20px;height:20px"
        onkeydown="this.ariaValueNow -= event.key === 'ArrowRight' ? 1 : -1"></div>
      <script>(fruit.onscroll = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => n + Math.floor(fruit.scrollTop / 20))
        .filter((n) => n < 200).map((n) => '<div role=option style="position:absolute;height:20px;top:' + n * 20 + 'px">果 ' + n + "</div>").join(""))()</script>`);
    const fields = [
      { selector: "text=Fruit", value: "果 150" },
      { selector: "#tags", values: ["2", "c"] },
      { selector: "#knob", value: 7 },
    ];
    assert.equal(
      await mcp.text("browser_fill_form", { fields }),
      'Filled 3 fields.\n  text=Fruit = "果 150"\n  #tags = "b", "c"\n  #knob = "7"',
    );
    const state =
      "[pick.textContent, [...tags.children].map((li) => li.ariaSelected).join(), knob.ariaValueNow]";
    assert.deepEqual(JSON.parse(await evaluate(state)), ["果 150", "false,true,true", "7"]);
  });
}, NEEDS_BROWSER);
