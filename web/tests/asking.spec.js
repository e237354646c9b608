// Comparing targets, what if, why not, and the catalogue.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, test } from "./playground.js";

test.beforeEach(({ ui }) => ui.open());

test("all eight targets are compared, and a parting leads to its decision", async ({ ui, page }) => {
  await ui.tab("Compare").click();
  for (const box of await page.getByRole("group", { name: "Targets to compare" }).getByRole("checkbox").all()) await box.check();
  await expect(ui.assemblyPane.getByRole("article")).toHaveCount(8);
  await expect(page.getByRole("article", { name: "x86 SSE4.1" })).toContainText(/3 instructions.*movddup/);
  await expect(page.getByRole("article", { name: "AMDGPU gfx1100" })).toContainText("s_setpc_b64");
  await expect(page.getByRole("article", { name: "Hexagon v66" })).toContainText("jumpr");

  const parting = page.getByRole("list", { name: "Where they part" }).getByRole("listitem").first();
  await expect(parting).toContainText(PAIR_SPLAT);
  await parting.locator(".outcome", { hasText: "rejected" }).getByRole("button", { name: "XOP" }).click();
  await expect(ui.target("XOP")).toBeChecked();
  await expect(ui.card(PAIR_SPLAT).locator(".failed")).toContainText("xop");
});

test("a switch shows what it changed", async ({ ui, page }) => {
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  const changes = page.getByRole("group", { name: "What your switches changed" }).last();
  await expect(changes.locator("del").filter({ hasText: "movddup" })).toBeVisible();
  await expect(changes.locator("ins").last()).toContainText(/insertps|movaps/);
  await expect(ui.assemblyPane).toContainText("up from 3");
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  await expect(ui.assemblyPane).not.toContainText("Your switches", { ignoreCase: true });
});

test("a rejection offers the targets, or else the feature, with which the rule fires", async ({ ui }) => {
  await ui.target("SSE2").check();
  await expect(ui.card(PAIR_SPLAT).locator(".remedies button")).toHaveText(["on x86 SSE4.1", "on x86 AVX2"]);
  await ui.card(PAIR_SPLAT).getByRole("button", { name: "on x86 AVX2" }).click();
  await expect(ui.chosen).toContainText("vmovddup");

  await ui.target("SSE2").check();
  await ui.paste("define i32 @f(i32 %a) {\n  %n = call i32 @llvm.ctpop.i32(i32 %a)\n  ret i32 %n\n}\n");
  await ui.tab("Decisions").click();
  await ui.why.getByRole("checkbox", { name: /^Routine/ }).check();
  await ui.why.getByRole("article").filter({ hasText: "needs POPCNT" }).first().getByRole("button").first().click();
  await ui.why.getByRole("button", { name: "with POPCNT" }).first().click();
  await expect(ui.assembly).toContainText("popcntl");
});

test("a feature is switched singly, and reset", async ({ ui, page }) => {
  await ui.target("SSE2").check();
  await ui.settled();
  await (await ui.panel("Options")).getByRole("checkbox", { name: "SSE3", exact: true }).check();
  await expect(ui.assembly).toContainText(/unpcklps.*movddup/);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Reset: -mattr=+sse3" }).click();
  await expect(ui.assembly).toContainText("movlhps");
  await expect((await ui.panel("Options")).getByRole("checkbox", { name: "SSE3", exact: true })).not.toBeChecked();
});

test("why not names the first place where any rule fails, at any instruction", async ({ ui, page }) => {
  await ui.paste("define i64 @f(i64 %a, i64 %b) {\n  %p = xor i64 %a, %b\n  %q = add i64 %p, 7\n  ret i64 %q\n}\n");
  await ui.target("gfx900").check();
  await ui.tab("Why not").click();
  await ui.settled();
  await ui.why.getByRole("searchbox").fill("const-low-zero");
  await page.keyboard.press("Enter");
  const card = ui.card("amdgpu.add64.const-low-zero");
  await ui.editor.getByText("xor").click();
  await expect(card).toContainText(/no match.*wants add/);
  await page.keyboard.press("ArrowDown");
  await expect(card).toContainText(/rejected.*7 has 0 trailing zero bits/);
});

const PRODUCTS = `define <4 x i32> @lanes(<4 x i32> %a, <4 x i32> %b) {
  %p = mul <4 x i32> %a, %b
  ret <4 x i32> %p
}
define i32 @nine(i32 %x) {
  %t = mul i32 %x, 9
  ret i32 %t
}
`;

/**
 * @param {import("./playground.js").Playground} ui
 * @param {string} name
 */
async function askAbout(ui, name) {
  await ui.tab("Why not").click();
  await ui.why.getByRole("searchbox").fill(name);
  await ui.page.keyboard.press("Enter");
  await ui.settled();
  return ui.why.locator(".answer");
}

test("why not takes a mnemonic, names the missing feature, and leads to the instruction", async ({ ui, openElsewhere }) => {
  await ui.paste(PRODUCTS);
  await ui.target("SSE2").check();
  const answer = await askAbout(ui, "PMULLD");
  await expect(answer).toContainText("pmulld needs SSE4.1");
  await expect(ui.why.getByRole("article").first()).toContainText(/rejected.*%p = mul <4 x i32>/);
  await expect((await openElsewhere(await ui.share())).why.locator(".answer")).toContainText("pmulld needs SSE4.1");
  await ui.why.getByRole("button", { name: "on x86 SSE4.1" }).click();
  await expect(answer).toContainText("pmulld is in the code of @lanes");
  await askAbout(ui, "lea");
  await ui.why.getByRole("list", { name: "Where it is" }).getByRole("button", { name: "in @nine" }).click();
  await expect(ui.chosen).toContainText("leal");
});

test("why not asks of the line that has the cursor, or of its whole function", async ({ ui }) => {
  await ui.paste(PRODUCTS);
  const answer = await askAbout(ui, "imul");
  await ui.editor.locator(".cm-line", { hasText: "ret i32 %t" }).click();
  await expect(answer).toContainText("not in the code for this line");
  await ui.why.getByRole("button", { name: "Ask about the whole function" }).click();
  await expect(answer).toContainText("not in the code of @nine");
  await expect(ui.card("x86.mul.constant")).toContainText(/outranked.*%t = mul i32 %x, 9.*x86.mul.lea comes first/);
});

test("why not says what whyasm has no rule or row for, and starts a rule", async ({ ui }) => {
  await ui.paste(PRODUCTS);
  await expect(await askAbout(ui, "<b>rsqrt</b>")).toContainText("<b>rsqrt</b>");
  const answer = await askAbout(ui, "rsqrtp");
  await expect(answer).toContainText("it needs a row");
  await expect(ui.why.getByRole("button", { name: "Start a rule" })).toHaveCount(0);
  await ui.why.getByRole("button", { name: "rsqrtps" }).click();
  await expect(answer).toContainText("whyasm has no rule for rsqrtps");
  await ui.why.getByRole("button", { name: "Start a rule for it" }).click();
  await expect(ui.rules).toContainText("gives (RSQRTPS a)");
  await ui.settled();
  await expect(ui.why.locator(".fault")).toHaveCount(0);
  await ui.tab("Why not").click();
  await expect(ui.card("my.rsqrtps")).toBeVisible();
});

test("a rule that is started for a line has its pattern, and works once its guard is gone", async ({ ui }) => {
  await ui.paste(`define <16 x i8> @signed(<16 x i8> %a, <16 x i8> %b) "target-features"="+ssse3" {
  %low = call <16 x i8> @llvm.smin.v16i8(<16 x i8> %b, <16 x i8> splat (i8 1))
  %sign = call <16 x i8> @llvm.smax.v16i8(<16 x i8> %low, <16 x i8> splat (i8 -1))
  %r = mul <16 x i8> %a, %sign
  ret <16 x i8> %r
}`);
  await askAbout(ui, "psignb");
  await ui.editor.locator(".cm-line", { hasText: "%r = mul" }).click();
  await expect(ui.why.locator(".subject")).toContainText("%r = mul");
  await ui.why.getByRole("button", { name: "Start a rule for it" }).click();
  await expect(ui.rules).toContainText(/match \(mul.*smax.*smin/);
  await ui.rules.locator(".cm-line", { hasText: "0 == 1" }).click();
  await ui.page.keyboard.press("ControlOrMeta+/");
  await expect(ui.row("psignb")).toBeVisible();
  await expect(ui.row("signed:")).toHaveAttribute("data-rule", /agrees/);
});

test("the catalogue is searched, shows a rule's source, and opens its example", async ({ ui }) => {
  await ui.target("v66").check();
  await ui.tab("Rules").click();
  await expect(ui.why).toContainText("rules for Hexagon");
  await ui.target("SSE2").check();
  await ui.why.getByRole("searchbox").fill("movddup pair twice");
  const entry = ui.card(PAIR_SPLAT);
  await entry.getByRole("button", { expanded: false }).click();
  await expect(entry).toContainText(`rule ${PAIR_SPLAT}`);
  await entry.getByRole("button", { name: "Open its example" }).click();
  await expect(ui.editor).toContainText(`@"${PAIR_SPLAT}"`);
  await expect(ui.chosen).toContainText("movddup");
});

test("x86's options are one click away, and travel in the link", async ({ ui, page, openElsewhere }) => {
  const options = await ui.panel("Options");
  for (const name of ["32-bit", "Darwin", "Intel syntax", "Instruction bytes"]) await options.getByRole("checkbox", { name }).click();
  await expect(ui.assembly).toContainText(/_pair:.*\[esp.*encoding: \[0x/);
  await page.keyboard.press("Escape");
  const other = await openElsewhere(await ui.share());
  await expect(other.assembly).toContainText(/_pair:.*\[esp.*encoding: \[0x/);
  await other.page.getByRole("button", { name: /^Reset: 32-bit/ }).click();
  await expect(other.summary).toContainText("x86-64");
});

test("the editor keeps its undo history across views", async ({ ui, page }) => {
  await ui.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText("; mine");
  await ui.tab("Compare").click();
  await ui.tab("Assembly").click();
  await ui.editor.press("ControlOrMeta+z");
  await expect(ui.editor).not.toContainText("; mine");
});
