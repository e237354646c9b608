// Pointing, tooltips, the list of decisions, stages and pictures.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, test } from "./playground.js";

const TWO_STEPS = "define i32 @f(i32 %a, i32 %b) {\n  %p = mul i32 %a, %b\n  %x = xor i32 %p, %a\n  ret i32 %x\n}\n";

test.beforeEach(({ ui }) => ui.open());

test("pointing at IR, an instruction or a decision lights up the other two", async ({ ui }) => {
  await ui.paste(TWO_STEPS);
  await ui.row("imull").click();
  const lit = { ir: ui.editor.locator(".lit"), rows: ui.assembly.locator(".lit"), cards: ui.why.locator(".card.lit") };
  const line = (/** @type {string} */ text) => ui.editor.locator(".cm-line", { hasText: text });
  for (const pointed of [line("%p = mul"), ui.row("imull"), ui.why.getByRole("article").first()]) {
    await ui.summary.hover();
    await expect(lit.rows).toHaveCount(0);
    await pointed.hover();
    await expect(lit.ir).toHaveText(["%p = mul i32 %a, %b"]);
    await expect(lit.rows.filter({ hasText: "imull" })).toHaveCount(1);
    await expect(lit.rows.filter({ hasText: "xorl" })).toHaveCount(0);
    await expect(lit.cards.first()).toBeVisible();
  }
  await line("%x = xor").click();
  await expect(ui.chosen).toContainText("xorl");
  await expect(ui.why.getByRole("heading", { level: 3 })).toContainText("xorl");
});

test("a mnemonic has a tooltip on each family", async ({ ui, page }) => {
  await ui.paste(TWO_STEPS);
  for (const [target, mnemonic] of [["SSE2", "imull"], ["gfx900", "v_mul_lo_u32"], ["v66", "mpyi"]]) {
    await ui.target(target).check();
    await ui.row(mnemonic).getByText(mnemonic).hover();
    await expect(page.getByRole("tooltip")).toContainText(/multipl|product/i);
  }
});

test("decisions are ranked, and filtered by function, stage, outcome and text", async ({ ui }) => {
  await ui.editor.press("ControlOrMeta+End");
  await ui.page.keyboard.insertText("define i32 @tenth(i32 %n) {\n  %q = udiv i32 %n, 10\n  ret i32 %q\n}\n");
  await ui.tab("Decisions").click();
  const cards = ui.why.getByRole("article");
  await expect(ui.card("legalise.divide.constant")).toBeVisible();
  await expect(cards.first().locator(".verdict")).toHaveText("fired");
  await expect(ui.card("call.return")).toHaveCount(0);
  await ui.why.getByRole("checkbox", { name: /^Routine/ }).check();
  await expect(ui.card("call.return")).toBeVisible();

  for (const { name, label, stays, goes } of [
    { name: "Function", label: "@pair", stays: PAIR_SPLAT, goes: "legalise.divide.constant" },
    { name: "Stage", label: "legalise", stays: "legalise.divide.constant", goes: PAIR_SPLAT },
    { name: "Outcome", label: "outranked", stays: "x86.insert.shuffled", goes: PAIR_SPLAT },
  ]) {
    await ui.why.getByRole("combobox", { name }).selectOption({ label });
    await expect(ui.card(goes)).toHaveCount(0);
    await expect(ui.card(stays)).toBeVisible();
    await ui.why.getByRole("combobox", { name }).selectOption({ index: 0 });
  }
  await ui.why.getByRole("searchbox").fill("DIVIDE.constant udiv");
  await expect(cards).toHaveCount(1);
  await cards.getByRole("button", { expanded: false }).click();
  await expect(ui.editor.locator(".origin")).toContainText(["udiv"]);
});

test("each stage shows its code, and its difference from the last", async ({ ui, page }) => {
  await ui.paste(adder("first") + adder("wide").replaceAll("i32", "i128"));
  await ui.tab("Stages").click();
  await page.getByRole("combobox", { name: "Function" }).selectOption({ label: "@wide" });
  await expect(page.getByRole("group", { name: "The code after read" })).toContainText("add i128");
  await page.getByRole("radio", { name: "legalise" }).check();
  const code = page.getByRole("group", { name: "The code after legalise" });
  await expect(code.locator("del").filter({ hasText: "add:i128" })).toBeVisible();
  await expect(code.locator("ins").filter({ hasText: "addc:i64" })).toBeVisible();
  await expect(ui.assemblyPane).toContainText("halve.add");
  await page.getByRole("checkbox", { name: "Show the lines that it removed" }).uncheck();
  await expect(code).not.toContainText("add:i128");
});

for (const { kind, example, from, to, before, after } of [
  { kind: "lanes", example: "One shuffle, four ways", from: "i32 7, i32 6", to: "i32 6, i32 7", before: /a7, a6, a5/, after: /a6, a7, a5/ },
  { kind: "halves", example: "A 64-bit add whose low half is zero", from: "12884901888", to: "21474836480", before: /0x00000003 0x00000000/, after: /0x00000005 0x00000000/ },
  { kind: "offsets", example: "Offsets that share an anchor", from: "7500", to: "8000", before: /5452\.\.9547/, after: /5952\.\.10047/ },
  { kind: "registers", example: "A shader's 44 scalar registers", from: "%last)", to: "%last, i64 inreg %more)", before: /44 of 44/, after: /46 of 44/ },
  { kind: "live-ranges", example: "More values than registers", from: "%a", to: "%mine", before: /17 of 16. Spilled: %a/, after: /Spilled: %mine/ },
  { kind: "flow", example: "Lanes that part and meet", from: "ugt i32 %count, %id", to: "ugt i32 %count, %factor", before: /entry divergent/, after: /entry uniform/ },
]) {
  test(`the picture of ${kind} follows the input`, async ({ ui }) => {
    await ui.example(example);
    const drawing = ui.why.locator(`.picture.${kind}`).getByRole("img").first();
    await expect(drawing).toHaveAccessibleName(before);
    await ui.edit(from, to);
    if (kind === "flow") await ui.row("scale_some:").click();
    await expect(drawing).toHaveAccessibleName(after);
  });
}

test("a packet is drawn as its slots, and a duplex as the fields of its word", async ({ ui }) => {
  await ui.paste("{ r3 = mpyi(r4,r5); r0 = memw(r1+#4); r2 = add(r2,#1) }");
  await ui.target("v66").check();
  const packet = ui.why.locator(".picture.packet").first();
  await expect(packet.getByRole("definition")).toHaveText(["r3 = mpyi(r4,r5)", "idle", "r2 = add(r2,#1)", "r0 = memw(r1+#4)"]);
  await expect(packet.locator(".word")).toHaveText((0x51220110).toString(2).padStart(32, "0"));
});

test("a long list of rules or of decisions grows on Show more", async ({ ui }) => {
  await ui.open();
  await ui.paste(Array.from({ length: 90 }, (_, index) => adder(`f${index}`)).join(""));
  await expect(ui.assembly).toContainText("f0:");
  for (const name of ["Rules", "Decisions"]) {
    await ui.tab(name).click();
    if (name === "Decisions") await ui.why.getByRole("checkbox", { name: /^Routine/ }).check();
    await expect(ui.why.getByRole("article")).toHaveCount(40);
    await ui.why.getByRole("button", { name: "Show more" }).click();
    await expect(ui.why.getByRole("article")).toHaveCount(80);
  }
});

test("a loop whose rounds overlap shows them side by side", async ({ ui }) => {
  await ui.paste(`target triple = "hexagon"
define void @square(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %y = ashr i32 %square, 4
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
`);
  await ui.target("v66").click();
  await ui.row("loop0(").click();
  await ui.card("hexagon.loop.pipeline").getByText("hexagon.loop.pipeline").first().click();
  const picture = ui.why.locator(".picture.overlap");
  await expect(picture).toContainText("round 2");
  await expect(picture).toContainText("one starts every 2");
});
