// Nothing of the reader's own is lost.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, Playground, adder, fragment, test, textOf } from "./playground.js";

const THEIRS = fragment({ request: { source: adder("theirs"), target: "xop" } });
const RULE = "group combine\n/// Mine.\nrule my.swap match (sub a a) gives (xor a a)";

async function inNewTab(ui, address = ui.address) {
  const other = new Playground(await ui.page.context().newPage(), ui.address);
  await other.open(address);
  return other;
}

/** Opens the page on what an earlier release has stored. */
async function openWith(ui, stored) {
  await ui.page.goto(`${ui.address}page.css`);
  await ui.page.evaluate((items) => Object.entries(items).forEach(([key, value]) => localStorage.setItem(key, value)), stored);
  await ui.open();
}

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

  await ui.draft("@mine");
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
  await expect(ui.drafts).toHaveText([/@left/, /@right/]);
});

test("storage that refuses the draft is reported, and the draft stays in the menu", async ({ ui, page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await ui.open();
  await ui.paste(adder("mine"));
  await expect(ui.alert).toContainText("would not store your draft");
  await expect(ui.assembly).toContainText("mine:");
  await ui.example("A pair, twice");
  await ui.draft("@mine");
  await expect(ui.assembly).toContainText("mine:");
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

for (const [size, padding] of [["short", ""], ["too long for the address", `; ${"-".repeat(70_000)}\n`]]) {
  test(`each tab reloads its own text, when that is ${size}`, async ({ ui, page }) => {
    await ui.open();
    await ui.paste(adder("first") + padding);
    const second = await inNewTab(ui);
    await expect(second.assembly).toContainText("first:");
    await second.paste(adder("second"));
    await expect(second.assembly).toContainText("second:");
    await page.reload();
    await expect(ui.assembly).toContainText("first:");
    await second.page.reload();
    await expect(second.assembly).toContainText("second:");
    await expect(ui.drafts).toHaveText([/@second/, /@first/]);
  });

  test(`Back from someone's link returns to one's text, when that is ${size}`, async ({ ui, page }) => {
    await ui.open();
    await ui.paste(adder("mine") + padding);
    await page.evaluate((hash) => void (location.hash = hash), THEIRS);
    await expect(ui.assembly).toContainText("theirs:");
    await page.goBack();
    await expect(ui.assembly).toContainText("mine:");
    await page.goForward();
    await expect(ui.assembly).toContainText("theirs:");
    await expect(ui.drafts).toHaveCount(1);
  });
}

test("Back also returns to a draft that the bare address opened, and to the opening example", async ({ ui, page }) => {
  await ui.open();
  await ui.open(ui.address + THEIRS);
  await ui.paste(adder("mine"));
  await page.goBack();
  await expect(ui.assembly).toContainText("pair:");

  const second = await inNewTab(ui);
  await second.open(ui.address + THEIRS);
  await expect(second.assembly).toContainText("theirs:");
  await second.page.goBack();
  await expect(second.assembly).toContainText("mine:");
});

test("a tab that was opened from another, with a copy of its storage, does not write over its draft", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("first"));
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("."))]);
  const copy = new Playground(popup, ui.address);
  await expect(copy.assembly).toContainText("first:");
  await copy.paste(adder("second"));
  await expect(ui.drafts).toHaveText([/@second/, /@first/]);
});

test("a target chosen in another tab makes no draft, and each tab keeps its own", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("mine"));
  await ui.target("AVX2").check();
  const second = await inNewTab(ui);
  await second.target("gfx900").check();
  await page.reload();
  await expect(ui.summary).toContainText("AVX2");
  await expect(ui.drafts).toHaveCount(1);
});

test("a tab that shows another's draft keeps that text when the other types on", async ({ ui }) => {
  await ui.open();
  await ui.paste(adder("first"));
  const second = await inNewTab(ui);
  await second.target("AVX2").check();
  await ui.paste(adder("second"));
  await expect(second.drafts).toHaveText([/@second/]);
  await second.page.reload();
  await expect(second.assembly).toContainText("first:");
  await second.paste(adder("third"));
  await expect(ui.drafts).toHaveText([/@third/, /@second/]);
});

test("when storage fills up, a reload takes the newer text from the address, and still warns", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("first"));
  await expect(page).toHaveURL(/#v1:/);
  await page.evaluate(() => {
    for (let [size, count] = [1 << 22, 0]; size >= 1; count++) {
      try {
        localStorage.setItem(`filler${count}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await ui.paste(adder("first") + adder("more"));
  await expect(ui.alert).toContainText("would not store");
  await ui.target("AVX2").check();
  await page.reload();
  await expect(ui.assembly).toContainText("more:");
  await expect(ui.alert).toContainText("would not store");
});

test("a long text that was shared keeps its settings over a reload", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(`${adder("long")}; ${"-".repeat(70_000)}\n`);
  await ui.share();
  await ui.target("gfx900").check();
  await page.reload();
  await expect(ui.summary).toContainText("gfx900");
  await expect(ui.drafts).toHaveCount(1);
});

test("links and clicks make no draft, and no draft is dropped to make room", async ({ ui, page }) => {
  test.slow();
  await ui.open();
  await ui.paste(adder("mine"));
  for (let index = 0; index < 22; index++) {
    await ui.open(ui.address + fragment({ request: { source: adder(`link${index}`) } }));
    await expect(ui.editor).toContainText(`@link${index}(`);
    await ui.target("AVX2").check();
  }
  await page.reload();
  await expect(ui.summary).toContainText("AVX2");
  await expect(ui.drafts).toHaveText([/@mine/]);

  for (let index = 0; index < 22; index++) {
    await ui.menu.selectOption({ label: "A pair, twice" });
    await expect(ui.editor).toContainText("@pair");
    await ui.paste(adder(`typed${index}`));
  }
  await expect(ui.drafts).toHaveCount(23);
  await ui.draft("@mine");
  await expect(ui.assembly).toContainText("mine:");
});

test("drafts show their date, are deleted, and can be taken back", async ({ ui, page }) => {
  await page.clock.setFixedTime(new Date(2031, 2, 4, 5, 6));
  await ui.open();
  await ui.paste(adder("old"));
  await ui.example("A pair, twice");
  await ui.paste(adder("new"));
  await expect(ui.drafts).toHaveText(["Draft: @new, 2031-03-04 05:06", "Draft: @old, 2031-03-04 05:06"]);
  const more = await ui.panel("More");
  await more.getByText("Your drafts").click();
  await more.getByRole("button", { name: "Delete: @old" }).click();
  await expect(ui.drafts).toHaveText([/@new/]);
  await expect(more.getByRole("button", { name: "Undo: @old" })).toBeFocused();
  await page.keyboard.press("Enter");
  await more.getByRole("button", { name: "Delete: @new" }).click();
  await expect(ui.editor).toContainText("@new");

  const next = await inNewTab(ui);
  await expect(next.drafts).toHaveText([/@old/]);
  await expect(next.assembly).toContainText("old:");
});

test("assembly typed under Check is in a draft, and its undo history outlasts the tab", async ({ ui }) => {
  await ui.open();
  await ui.tab("Check").click();
  await ui.paste("pair:\n\tretq\n", ui.otherAssembly);
  const next = await inNewTab(ui);
  await next.tab("Check").click();
  await expect(next.otherAssembly).toHaveText("pair: retq");

  await ui.example("One shuffle, four ways");
  await expect(ui.otherAssembly).not.toContainText("retq");
  await ui.draft("@pair");
  await expect(ui.otherAssembly).toHaveText("pair: retq");
  await ui.paste("gone", ui.otherAssembly);
  for (const name of ["Run", "Check"]) await ui.tab(name).click();
  await ui.otherAssembly.press("ControlOrMeta+z");
  await expect(ui.otherAssembly).toHaveText("pair: retq");
});

test("discarded rules come back, and their undo history outlasts the tab", async ({ ui, page }) => {
  await ui.open();
  await ui.writeRules(RULE);
  await ui.tab("Why").click();
  await page.getByRole("button", { name: /^Discard/ }).click();
  await page.getByRole("button", { name: /^Undo/ }).click();
  await ui.tab("Yours").click();
  await expect(ui.rules).toContainText("my.swap");

  await page.getByRole("button", { name: /^Discard/ }).click();
  await expect(ui.rules).not.toContainText("my.swap");
  await ui.rules.press("ControlOrMeta+z");
  await expect(ui.settings).toHaveText(/^Edited rules are in useDiscard$/);

  await ui.paste("// all gone", ui.rules);
  for (const name of ["Rules", "Compare", "Assembly", "Yours"]) await ui.tab(name).click();
  await ui.rules.press("ControlOrMeta+z");
  await expect(ui.rules).toContainText("my.swap");
  await page.reload();
  await ui.tab("Yours").click();
  await expect(ui.rules).toContainText("my.swap");

  await page.getByRole("button", { name: /^Discard/ }).click();
  const next = await inNewTab(ui);
  await expect(next.settings).toHaveCount(0);
  await next.tab("Yours").click();
  await next.why.getByRole("button", { name: "Take back the rules" }).click();
  await expect(next.rules).toContainText("my.swap");
});

test("a lesson's Back and Next keep what was done, until Start over", async ({ ui, page }) => {
  const press = async (name) => {
    await ui.lesson.getByRole("button", { name, exact: true }).click();
    await ui.settled();
  };
  await ui.open();
  await (await ui.panel("Learn")).getByRole("button", { name: "An add whose low half" }).click();
  await ui.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText("; my notes");
  await press("Next");
  await expect(ui.editor).not.toContainText("my notes");
  await press("Next");
  await ui.card("amdgpu.add64.known-low-zero").getByRole("switch").click();
  await press("Back");
  await page.reload();
  await press("Next");
  await expect(ui.lesson).toContainText("You did it");
  await press("Start over");
  await expect(ui.lesson).not.toContainText("You did it");
  await press("Back");
  await press("Back");
  await expect(ui.editor).toContainText("my notes");

  // The step's draft goes on to hold something else.
  await press("Close");
  await ui.paste(adder("unrelated"));
  await (await ui.panel("Learn")).getByRole("button", { name: "An add whose low half" }).click();
  await expect(ui.editor).toContainText("my notes");
  await expect(ui.drafts).toHaveText([/@unrelated/]);
});

test("the first release's drafts open whole and in their order, also one that its list had lost", async ({ ui }) => {
  const draft = (name, more) => JSON.stringify({ source: adder(name), target: "avx2", explain: true, ...more });
  await openWith(ui, {
    "whyasm.draft.a": draft("older"),
    "whyasm.draft.b": draft("newer", { rules: RULE, disabled_rules: ["x86.fold.load"] }),
    "whyasm.draft.c": draft("lost"),
    "whyasm.drafts": JSON.stringify([{ key: "whyasm.draft.b", title: "@newer" }, { key: "whyasm.draft.a", title: "@older" }]),
  });
  await expect(ui.drafts).toHaveText(["Draft: @newer, undated", "Draft: @older, undated", "Draft: @lost, undated"]);
  expect(await textOf(ui.editor)).toBe(adder("newer"));
  await expect(ui.summary).toContainText("AVX2");
  await expect(ui.settings).toContainText(/x86.fold.load is off.*Edited rules/);
});

test("the storage of a released page opens with its draft whole", async ({ ui }) => {
  const file = join(DIST, "../../shared/cases/released/local-storage.json");
  test.skip(!existsSync(file), "it lies beside the scoreboard, which is not part of the repository");
  const stored = JSON.parse(readFileSync(file, "utf8"));
  const { source, target } = JSON.parse(stored[JSON.parse(stored["whyasm.drafts"])[0].key]);
  await openWith(ui, stored);
  expect(await textOf(ui.editor)).toBe(source);
  await expect(ui.summary).toContainText(target, { ignoreCase: true });
});
