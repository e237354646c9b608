// An instruction's reason and story, the listing's captions, and what makes clang's output legible.
import { expect } from "@playwright/test";

import { adder, fixture, fragment, reportsInWasm, test } from "./playground.js";

/** @import { Playground } from "./playground.js" */

const SEVENTH = "define i32 @seventh(i32 %x) {\n  %q = udiv i32 %x, 7\n  ret i32 %q\n}\n";

/**
 * Opens some IR, and gives the engine's own report on it.
 * @param {Playground} ui
 * @param {object} request
 * @returns {Promise<import("../../npm/package/index.js").Report>}
 */
async function openWithReport(ui, request) {
  await ui.open(ui.address + fragment({ request }));
  return (await reportsInWasm(ui.page, "whole", [{ ...request, explain: true }]))[0];
}

/** @param {string} words */
const plain = (words) => words.replaceAll("`", "");

/** The headings of Why's parts, and the rules of its cards, from the top. @param {Playground} ui */
const outline = (ui) => ui.why.locator(".cards > *").evaluateAll((all) => all.map((part) => part.ariaLabel ?? part.textContent));

/** @param {Playground} ui */
const captions = (ui) => ui.assembly.locator("[data-caption]").evaluateAll((rows) => rows.map((row) => row.dataset.caption));

for (const target of ["sse2", "gfx900", "hexagon"]) {
  test(`Why has the reason, the story in order and the near misses, and folds the rest, on ${target}`, async ({ ui }) => {
    const { instructions, decisions, rules } = await openWithReport(ui, { source: SEVENTH, target });
    const ids = (/** @type {number[]} */ indices) => indices.map((index) => rules[decisions[index].rule].id);
    expect(instructions.some(({ story }) => story.length > 1)).toBe(true);
    for (const [index, { why, story, near_misses: misses, decisions: all }] of instructions.entries()) {
      await ui.assembly.locator(".row").nth(index + 1).click();
      await expect(ui.why.locator(".subject p").first()).toHaveText(plain(why));
      const told = story.length ? ["From the IR to this line", ...ids(story)] : [];
      await expect.poll(async () => (await outline(ui)).slice(0, told.length)).toEqual(told);
      const rest = (await outline(ui)).slice(told.length);
      expect(rest.sort()).toEqual(misses.length ? ["Near misses", ...ids(misses)].sort() : []);
      if (all.length === story.length + misses.length) continue;
      await ui.why.getByRole("button", { name: /^Show \d/ }).click();
      await expect(ui.why.getByRole("article")).toHaveCount(all.length);
      await ui.why.getByRole("button", { name: /^Hide \d/ }).click();
    }
  });
}

test("before and after read like IR and assembly, and the rules' notation is a click further", async ({ ui }) => {
  await ui.open(ui.address + fragment({ request: { source: SEVENTH.replace("udiv i32 %x, 7", "mul i32 %x, 11") } }));
  await ui.row("imull").click();
  const card = ui.card("x86.mul.constant");
  await expect(card.locator(".code")).toHaveText([/^Before%q = mul i32 %x, 11/, /^After.*imul/i]);
  await expect(card).not.toContainText("(mul", { useInnerText: true });
  await card.getByText("The rule's source").click();
  await expect(card).toContainText("(mul:i32 %x 11)", { useInnerText: true });
});

test("each run of instructions has its caption once, and rule IDs are a choice that a link keeps", async ({ ui, openElsewhere }) => {
  const { instructions } = await openWithReport(ui, { source: SEVENTH });
  const runs = instructions.map(({ caption }) => plain(caption)).filter((caption, index, all) => caption !== all[index - 1]);
  expect(runs.length).toBeLessThan(instructions.length);
  expect(await captions(ui)).toEqual(runs);
  expect(runs[0]).toMatch(/%x.*7/);
  await expect(ui.row("imul")).not.toHaveAttribute("data-rule");
  await expect(ui.assembly).not.toContainText(runs[0]);

  await ui.tick("Rule IDs, not captions");
  for (const shown of [ui, await openElsewhere(await ui.share())]) {
    await expect(shown.row("imul")).toHaveAttribute("data-rule", /^x86\./);
    expect(await captions(shown)).toEqual([]);
  }
  await ui.tick("Rule IDs, not captions");
  await expect.poll(() => captions(ui)).toEqual(runs);
});

test("clang's attributes and metadata are set back, open under the cursor, and stay in the text", async ({ ui, page }) => {
  const source = fixture("dot.ll");
  await ui.open();
  await ui.paste(source);
  await ui.editor.press("ControlOrMeta+Home");
  const header = ui.editor.locator(".cm-line", { hasText: /^define/ });
  await expect(header.locator(".tok-aside")).toContainText(["dso_local", "noundef", "#0"]);
  await expect(header.locator(".tok-aside", { hasText: /[%@]/ })).toHaveCount(0);

  await ui.editor.press("ControlOrMeta+End");
  const attributes = ui.editor.locator(".cm-line", { hasText: /^attributes #0/ });
  const height = async () => (await attributes.boundingBox())?.height ?? 0;
  const folded = await height();
  await attributes.click();
  await expect.poll(height).toBeGreaterThan(2 * folded);
  await ui.editor.press("ControlOrMeta+End");
  await expect.poll(height).toBe(folded);

  await ui.editor.press("ControlOrMeta+a");
  await ui.editor.press("ControlOrMeta+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(source);
});

test("a rule's counterpart in LLVM is a link, if it names a function and a file", async ({ ui }) => {
  const rule = (/** @type {string} */ llvm) => `/// Mine.\n/// llvm: ${llvm}\nrule mine match (add:i32 a b) gives (ADD a b)`;
  await ui.open(ui.address + fragment({ request: { source: adder("f"), rules: rule("combineAdd in Target/X86/X86ISelLowering.cpp") }, scene: { rule: "mine" } }));
  const link = ui.card("mine").getByRole("link");
  await expect(link).toContainText("combineAdd");
  await expect(link).toHaveAttribute("href", /^https:\/\/github\.com\/llvm\/llvm-project\/.*\/X86ISelLowering\.cpp#.*combineAdd$/);

  await ui.writeRules(rule("javascript:alert(1)"));
  await ui.tab("Why").click();
  await expect(ui.card("mine")).toContainText("In LLVM: javascript:alert(1)");
  await expect(link).toHaveCount(0);
});
