// Links.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, fragment, test } from "./playground.js";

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
  await expect(ui.diagnostics).toHaveText([/^Note.*no rule no\.such\.rule/]);
  await expect(ui.assembly).toContainText("f:");
  await page.getByRole("button", { name: "Switch back on" }).click();
  await expect(ui.diagnostics).toHaveCount(0);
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
  await expect(ui.drafts).toHaveText([/@more/]);
});

test("a link opens with what stood after it in a sentence", async ({ ui, page }) => {
  for (const after of [">", '"', "'", "`", ">)."]) {
    await page.goto("about:blank");
    await ui.open(ui.address + THEIRS + after);
    await expect(ui.assembly).toContainText("theirs:");
    await expect(ui.alert).toHaveCount(0);
  }
});

test("a language that the text tells anyway is not listed, and does not bind the next text", async ({ ui }) => {
  await ui.open(ui.address + fragment({ request: { source: adder("f"), language: "ir", target: "hexagon" } }));
  await expect(ui.assembly).toContainText("f:");
  await expect(ui.settings).toHaveCount(0);
  await ui.paste("{ r0 = add(r1,r2) }");
  await expect(ui.assembly).toContainText("r0 = add(r1,r2)");
});

test("the warning about a link's rules stays as long as they do", async ({ ui, page }) => {
  const rules = "group combine\n/// Wrong.\nrule their.or match (add a b) gives (or a b)";
  const warning = page.getByText("rules of its own");
  const stays = async () => {
    await ui.settled();
    await expect(warning).toBeVisible();
    await page.reload();
    await expect(warning).toBeVisible();
    await ui.settled();
  };
  await ui.open(ui.address + fragment({ request: { source: adder("f"), rules } }));
  await ui.target("AVX2").check();
  await stays();
  await ui.paste(adder("mine"));
  await stays();
  await ui.tab("Rules").click();
  await ui.why.getByRole("searchbox").fill(PAIR_SPLAT);
  await ui.card(PAIR_SPLAT).getByRole("button", { expanded: false }).click();
  await ui.why.getByRole("button", { name: "Open its example" }).click();
  await expect(ui.editor).toContainText(PAIR_SPLAT);
  await stays();

  await page.getByRole("button", { name: /^Discard/ }).click();
  await expect(warning).toHaveCount(0);
  await page.getByRole("button", { name: /^Undo/ }).click();
  await expect(warning).toBeVisible();
  await ui.writeRules("group combine\n/// Mine.\nrule my.swap match (sub a a) gives (xor a a)");
  await expect(warning).toHaveCount(0);
});

test.describe("a rule that is rejected and fires on one line", () => {
  const source = "define i32 @f(i32 %a) {\n  %p = mul i32 %a, 7\n  ret i32 %p\n}\n";
  // It rewrites a product as another, on which it is then rejected.
  const rules = 'group combine\n/// Wrong.\nrule my.step match (mul a #k) when k == 7 else "{k} is not 7" gives (mul a 11)';
  const opened = (ui) => ui.why.getByRole("article").filter({ has: ui.page.getByRole("button", { expanded: true }) }).first();

  for (const outcome of ["rejected", "fired"]) {
    test(`is ${outcome} for the reader too, under Why and under Decisions`, async ({ ui, openElsewhere }) => {
      await ui.open(ui.address + fragment({ request: { source, rules, target: "sse2" } }));
      await ui.tab("Decisions").click();
      await ui.why.getByRole("searchbox").fill("my.step %a");
      await ui.why.getByRole("button", { name: `${outcome} my.step` }).click();
      const listed = await openElsewhere(await ui.share());
      await expect(listed.why.getByRole("searchbox")).toHaveValue("my.step %a");
      await expect(listed.why.getByRole("article")).toHaveCount(2);
      await expect(opened(listed)).toContainText(`${outcome} my.step`);

      await ui.tab("Why").click();
      await expect(opened(ui)).toContainText(`${outcome} my.step`);
      await expect(opened(await openElsewhere(await ui.share()))).toContainText(`${outcome} my.step`);
    });
  }
});

test("a link has the filters, the search of the rules, Directives and the step of a run", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await page.getByRole("checkbox", { name: "Directives" }).check();
  await ui.tab("Decisions").click();
  await ui.why.getByRole("combobox", { name: "Outcome" }).selectOption("rejected");
  await ui.why.getByRole("checkbox", { name: /^Routine/ }).check();
  await ui.tab("Rules").click();
  await ui.why.getByRole("searchbox").fill("movddup");
  await ui.card(PAIR_SPLAT).getByRole("button", { expanded: false }).click();
  await ui.tab("Run").click();
  await page.getByRole("slider").fill("2");

  const other = await openElsewhere(await ui.share());
  await expect(other.page.getByRole("slider")).toHaveValue("2");
  await expect(other.why.getByRole("searchbox")).toHaveValue("movddup");
  await expect(other.card(PAIR_SPLAT).locator(".rule-source")).toBeInViewport();
  await other.tab("Assembly").click();
  await expect(other.assembly).toContainText(".globl");
  await other.tab("Decisions").click();
  await expect(other.why.getByRole("combobox", { name: "Outcome" })).toHaveValue("rejected");
  await expect(other.why.getByRole("checkbox", { name: /^Routine/ })).toBeChecked();
});
