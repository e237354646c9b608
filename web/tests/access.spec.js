// Screen readers, keyboards, small screens and dark rooms.
import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, test } from "./playground.js";

/** @param {import("@playwright/test").Page} page */
async function expectSound(page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => ({ id, nodes: nodes.map((node) => node.html) }))).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  for (const width of [1440, 390]) {
    test(`no axe violation or sideways scrolling, ${colorScheme} at ${width} px`, async ({ ui, page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 850 });
      await ui.open(`${ui.address}#v1:cut`);
      await ui.card(PAIR_SPLAT).getByText("The rule's source").click();
      await expectSound(page);

      await ui.card(PAIR_SPLAT).getByRole("switch").click();
      await ui.target("SSE2").check();
      await ui.editor.press("ControlOrMeta+End");
      await page.keyboard.insertText(adder("bad").replace("add", "frobnicate"));
      await expect(ui.diagnostics).toHaveCount(1);
      await ui.share();
      await expectSound(page);
    });
  }
}

test("the keyboard alone changes the target, chooses an instruction and flips a switch", async ({ ui, page }) => {
  /** @param {import("@playwright/test").Locator} control */
  async function tabTo(control) {
    const isFocused = () => control.evaluate((element) => element === document.activeElement);
    for (let presses = 0; presses < 30 && !(await isFocused()); presses++) await page.keyboard.press("Tab");
    await expect(control).toBeFocused();
  }

  await ui.open();
  await tabTo(ui.target("SSE4.1"));
  await page.keyboard.press("ArrowRight");
  await expect(ui.chosen).toContainText("vmovddup");

  await tabTo(ui.assembly);
  await page.keyboard.press("ArrowDown");
  await expect(ui.chosen).toContainText("retq");
  await page.keyboard.press("ArrowUp");
  await expect(ui.why.getByRole("heading", { level: 3 })).toContainText("vmovddup");

  const ruleSwitch = ui.card(PAIR_SPLAT).getByRole("switch");
  await tabTo(ruleSwitch);
  await page.keyboard.press("Space");
  await expect(ui.card(PAIR_SPLAT).locator(".verdict")).toHaveText("off");
  await expect(ruleSwitch).toBeFocused();
});

test("a pane is resized by dragging or by the arrow keys", async ({ ui, page }) => {
  await ui.open();
  const splitter = page.getByRole("separator", { name: "Width of the explanation" });
  const widthOfWhy = async () => (await ui.why.boundingBox())?.width;
  await splitter.hover();
  await page.mouse.down();
  await page.mouse.move(1080, 400);
  await page.mouse.up();
  await expect.poll(widthOfWhy).toBe(360);
  await splitter.press("ArrowLeft");
  await expect.poll(widthOfWhy).toBeGreaterThan(360);
});

test("a verdict that differs, and its run, are sound on a narrow screen", async ({ ui, page }) => {
  await page.setViewportSize({ width: 390, height: 850 });
  await ui.open();
  await ui.example("A miscompile: two sums swapped");
  await expectSound(page);
  await page.getByRole("button", { name: "Open in Run" }).click();
  await expect(ui.assemblyPane.locator(".current.astray").first()).toBeVisible();
  await expectSound(page);
});

for (const { colorScheme, width } of /** @type {const} */ ([{ colorScheme: "light", width: 390 }, { colorScheme: "dark", width: 1440 }])) {
  test(`every view, panel and picture is sound, ${colorScheme} at ${width} px`, async ({ ui, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 850 });
    await ui.open();
    await ui.card(PAIR_SPLAT).getByRole("switch").click();
    for (const tabs of [["Decisions"], ["Stages", "Rules"], ["Check", "Why not"], ["Run"], ["Why", "Compare"], ["Assembly"]]) {
      for (const name of tabs) await ui.tab(name).click();
      await ui.settled();
      await expectSound(page);
    }
    for (const name of ["Options", "Learn", "More"]) {
      await ui.panel(name);
      await expectSound(page);
      await page.keyboard.press("Escape");
    }
    for (const label of ["More values than registers", "A shader's 44 scalar registers", "Packets and a duplex"]) {
      await ui.example(label);
      await expectSound(page);
    }
    await (await ui.panel("Learn")).getByRole("button", { name: "Write your own" }).click();
    await ui.lesson.getByRole("button", { name: "Next" }).click();
    await ui.settled();
    await expectSound(page);
  });
}

test("the keyboard alone moves between tabs, and into and out of a panel", async ({ ui, page }) => {
  await ui.open();
  await ui.tab("Assembly").press("ArrowRight");
  await expect(ui.tab("Stages")).toBeFocused();
  await expect(page.getByRole("radio", { name: "read" })).toBeChecked();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("radio", { name: "build" })).toBeChecked();

  await page.getByRole("button", { name: "Learn" }).press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(ui.lesson).toContainText("step 1 of");
  await expect(page.getByRole("group", { name: "Learn" })).toBeHidden();
});

test("the IR can be edited on a phone", async ({ ui, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await ui.open();
  await ui.editor.press("ControlOrMeta+Home");
  await page.keyboard.type("define i32 @small(i32 %a) { ret i32 %a }");
  await expect(ui.assembly).toContainText("small:");
  await expect(ui.row("retq")).toBeInViewport();
});

for (const { where, width, height, query } of [
  { where: "a small laptop", width: 1024, height: 700, query: "" },
  { where: "the embed", width: 900, height: 520, query: "?embed" },
  { where: "a wide embed", width: 1200, height: 520, query: "?embed" },
]) {
  test(`on ${where}, a switch leaves room for the listing and its difference`, async ({ ui, page }) => {
    await page.setViewportSize({ width, height });
    await ui.open(ui.address + query);
    await ui.card(PAIR_SPLAT).getByRole("switch").click();
    await expect(ui.assemblyPane.locator("del").first()).toBeInViewport();
    expect((await ui.assemblyPane.locator(".editor").boundingBox()).height).toBeGreaterThan(75);
  });
}

test("a lesson in the embed leaves room for the listing too", async ({ ui, page }) => {
  await page.setViewportSize({ width: 1000, height: 520 });
  await ui.open();
  await (await ui.panel("Learn")).getByRole("button", { name: "A pair, twice" }).click();
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  await ui.open((await ui.share()).replace("#", "?embed#"));
  await expect(ui.assemblyPane.locator("del").first()).toBeVisible();
  expect((await ui.assemblyPane.locator(".editor").boundingBox()).height).toBeGreaterThan(75);
});

test("four targets stand side by side at 1280 px", async ({ ui, page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await ui.open();
  await ui.tab("Compare").click();
  const columns = ui.assemblyPane.getByRole("article");
  await expect(columns).toHaveCount(4);
  expect(new Set(await columns.evaluateAll((all) => all.map((column) => column.offsetTop))).size).toBe(1);
});

test("the keyboard's focus stays in a lesson on its first step, and goes to Learn when it closes", async ({ ui, page }) => {
  await ui.open();
  await (await ui.panel("Learn")).getByRole("button").first().click();
  await ui.lesson.getByRole("button", { name: "Next" }).press("Enter");
  await ui.lesson.getByRole("button", { name: "Back" }).press("Enter");
  await expect(ui.lesson).toContainText("step 1 of");
  await expect(ui.lesson.getByRole("button", { name: "Back" })).toBeFocused();
  await ui.lesson.getByRole("button", { name: "Close" }).press("Enter");
  await expect(page.getByRole("button", { name: "Learn" })).toBeFocused();
});
