import assert from "node:assert/strict";
import { test } from "../support/sandbox.js";
import { NEEDS_DESKTOP, startInspectedDesktop } from "../tools/ui/window_support.js";

const numbered = (count, word) =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");

test(
  "500 files and a 20,000-line diff can be reviewed, and an overlap keeps the window open",
  async (box) => {
    const { window } = await startInspectedDesktop(box);
    const names = Array.from({ length: 500 }, (_, index) => `src/${1000 + index}.txt`);
    box.write({
      ...Object.fromEntries(names.map((name) => [name, "old\n"])),
      "zz.txt": numbered(10_000, "old"),
    });
    await box.json(["fs-replace", "old", "new", "."]);
    box.write({ [names[0]]: "mine\n" });
    const { done } = box.start(["review", "--json"], { env: { LANG: "zh_CN.UTF-8" } });
    const page = await window();
    await page.click("h1");
    await page.locator(".file").nth(500).scrollIntoViewIfNeeded();
    await page.locator(".file").nth(500).locator(".row").nth(19_999).locator(".gutter").click();
    await page.locator(".comment textarea:focus").fill("最后一行");
    assert.ok(
      await page.locator(".file[aria-busy]").count() > 400,
      "only what came near the screen was loaded",
    );

    await page.getByRole("button", { name: "拒绝此步" }).click();
    await page.keyboard.press("Control+Enter");
    assert.match(await page.locator(".obstacle pre").textContent(), /1000\.txt/);
    assert.equal(box.read(names[1]), "new\n");
    await page.locator(".reject-file").first().click();
    await page.getByRole("button", { name: "应用" }).click();
    const { rejected, comments: [{ line, text }] } = JSON.parse((await done).stdout);
    assert.deepEqual([rejected.length, line, text], [500, 10_000, "最后一行"]);
    assert.deepEqual([names[0], names[499], "zz.txt"].map((name) => box.read(name)), [
      "mine\n",
      "old\n",
      numbered(10_000, "old"),
    ]);
  },
  NEEDS_DESKTOP,
);
