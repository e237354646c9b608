// Links and drafts.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, Playground, adder, fragment, test } from "./playground.js";

const THEIRS = fragment({ request: { source: adder("theirs"), target: "xop" } });

test("a link restores text, target and switches in a fresh browser", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await ui.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText("; mine: é🦀");
  await ui.target("AVX2").check();
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  await ui.settled();

  const other = await openElsewhere(await ui.share());
  await expect(other.editor).toHaveText((await ui.editor.textContent()) ?? "");
  await expect(other.assembly).toHaveText((await ui.assembly.textContent()) ?? "");
  await expect(other.target("AVX2")).toBeChecked();
  await expect(other.page.getByRole("list", { name: "Changed settings" })).toContainText(`${PAIR_SPLAT} is off`);
});

for (const { fault, link, words } of [
  { fault: "cut-off", link: THEIRS.slice(0, -20), words: "cut off" },
  { fault: "damaged", link: `${THEIRS.slice(0, -5)}AAAAA`, words: "damaged" },
  { fault: "future", link: THEIRS.replace("v1", "v9"), words: "newer whyasm" },
]) {
  test(`a ${fault} link says so, and the page still works`, async ({ ui, page }) => {
    await ui.open(ui.address + link);
    await expect(ui.alert).toContainText(words);
    await expect(ui.assembly).toContainText("movddup");
    await page.getByRole("button", { name: "Dismiss" }).click();
    await expect(ui.alert).toHaveCount(0);
  });
}

test("a link says when its author saw other assembly", async ({ ui, page }) => {
  await ui.open(ui.address + fragment({ request: { source: adder("f") }, version: "0.0.1", assembly: "\tud2\n" }));
  await expect(page.getByText("whyasm 0.0.1 gave different assembly")).toBeVisible();
  await page.getByText("What has changed since").click();
  await expect(page.locator("del")).toHaveText(["ud2"]);
  await expect(page.locator("ins").filter({ hasText: "retq" })).toBeVisible();
});

test("a link's flags and unknown rules are shown, and can be dropped", async ({ ui, page }) => {
  const request = { source: adder("f"), cpu: "haswell", disabled_rules: ["no.such.rule"] };
  await ui.open(ui.address + fragment({ request }));
  await expect(ui.diagnostics).toContainText(["no.such.rule"]);
  await page.getByRole("button", { name: "Switch back on" }).click();
  await expect(ui.assembly).toContainText("f:");
  await expect(page.getByRole("contentinfo")).toContainText("-mcpu=haswell");
  await page.getByRole("button", { name: "Drop" }).click();
  await expect(page.getByRole("contentinfo")).not.toContainText("-mcpu");
});

test("without a clipboard, Share leaves the link in the address bar", async ({ ui, page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await ui.open();
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await expect(page.getByText("The link is in the address bar")).toBeVisible();
  await expect(page).toHaveURL(/#v1:/);
});

test("a draft outlasts a reload, a link, and edits to that link", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("mine"));
  await ui.target("AVX2").check();
  await page.reload();
  await expect(ui.assembly).toContainText("mine:");
  await expect(ui.target("AVX2")).toBeChecked();

  await ui.open(ui.address + THEIRS);
  await expect(ui.assembly).toContainText("theirs:");
  await ui.paste(adder("edited"));
  await page.reload();
  await expect(ui.assembly).toContainText("edited:");

  await ui.menu.selectOption({ label: "Draft: @mine" });
  await expect(ui.assembly).toContainText("mine:");
  await expect(ui.target("AVX2")).toBeChecked();
});

test("two tabs that edit one draft both keep their work", async ({ ui, context }) => {
  await ui.open();
  await ui.paste(adder("common"));
  const second = new Playground(await context.newPage(), ui.address);
  await second.open();
  await second.paste(adder("right"));
  await expect(second.assembly).toContainText("right:");
  await ui.paste(adder("left"));
  await expect(ui.menu.getByRole("option", { name: "Draft" })).toHaveText(["Draft: @left", "Draft: @right"]);
});

test("storage that refuses the draft is reported", async ({ ui, page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await ui.open();
  await ui.paste(adder("mine"));
  await expect(ui.alert).toContainText("would not store your draft");
  await expect(ui.assembly).toContainText("mine:");
});

test("a link restores the comparison, the stage and the chosen decision", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await ui.row("insertps").click();
  await ui.card("x86.build-vector.inserts").getByRole("button", { expanded: false }).click();
  await ui.tab("Compare").click();
  await page.getByRole("checkbox", { name: "gfx900" }).check();
  await ui.tab("Stages").click();
  await page.getByRole("radio", { name: "select" }).check();

  const other = await openElsewhere(await ui.share());
  await expect(other.page.getByRole("radio", { name: "select" })).toBeChecked();
  await expect(other.why.getByRole("heading", { level: 3 })).toContainText("insertps");
  await expect(other.card("x86.build-vector.inserts").getByRole("button", { expanded: true })).toBeVisible();
  await other.tab("Compare").click();
  await expect(other.page.getByRole("article", { name: "AMDGPU gfx900" })).toBeVisible();
});

test("the address follows the state, adds nothing to the history, and reopens the same draft", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  const steps = await page.evaluate(() => history.length);
  expect(page.url()).toBe(ui.address);
  await ui.paste(adder("mine"));
  await expect(page).toHaveURL(/#v1:/);
  const first = page.url();
  await ui.target("gfx1100").check();
  await expect(page).not.toHaveURL(first);
  expect(await page.evaluate(() => history.length)).toBe(steps);
  await expect((await openElsewhere(page.url())).summary).toContainText("gfx1100");

  await page.reload();
  await ui.paste(adder("more"));
  await expect(ui.menu.getByRole("option", { name: "Draft" })).toHaveText(["Draft: @more"]);
});

test("the last keystroke before the page is left is in the draft", async ({ ui, page }) => {
  await page.clock.install();
  await ui.open();
  await ui.paste(adder("first"));
  await ui.settled();
  await page.clock.pauseAt(Date.now() + 600_000);
  await ui.paste(adder("last"));
  await page.reload();
  await expect(ui.editor).toContainText("@last");
});
