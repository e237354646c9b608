// No dead ends, and no answer under a question that it is not to.
import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, fragment, sabotage, test } from "./playground.js";

const COUNT = "define i32 @f(i32 %a) {\n  %n = call i32 @llvm.ctpop.i32(i32 %a)\n  ret i32 %n\n}\n";
const RUNS = "; RUN: llc -mattr=+avx2 < %s\n; RUN: llc -mtriple=i686-linux -mattr=+avx,-popcnt < %s\n";
const runLines = (ui) => ui.page.getByRole("combobox", { name: /^RUN line/ });

test("options that cannot be had together leave their boxes and Reset, also after a reload", async ({ ui, page }) => {
  await ui.open();
  await ui.tick("32-bit (i686)", "Darwin", "Position-independent");
  await page.reload();
  await expect(ui.errors).toContainText(["32-bit Darwin"]);
  await ui.tick("Darwin");
  await expect(ui.summary).toContainText("i686");
  await ui.tick("Darwin");
  await page.getByRole("button", { name: /^Reset: 32-bit/ }).click();
  await expect(ui.assembly).toContainText("movddup");
});

test("a setting that kills the engine leaves its box, its Reset and the rules", async ({ ui, context, page }) => {
  await sabotage(context, 'throw new Error("dead");', '"bytes":true');
  await ui.open();
  await ui.tick("Instruction bytes");
  await expect(ui.alert).toContainText("The engine crashed");
  await ui.tab("Rules").click();
  await expect(ui.why).toContainText("rules for x86");
  await expect((await ui.panel("Options")).getByRole("checkbox", { name: "Instruction bytes" })).toBeChecked();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: /^Reset/ }).click();
  await expect(ui.assembly).toContainText("movddup");
});

test("after a run times out, its fields are there for other arguments", async ({ ui, context, page }) => {
  await sabotage(context, "for (;;);", '"arguments":[]');
  await page.clock.install();
  await ui.open();
  await ui.paste(adder("f"));
  await ui.settled();
  await ui.tab("Run").click();
  await expect(page.getByRole("textbox", { name: "%a" })).toBeVisible();
  await page.clock.fastForward(60_000);
  await expect(ui.alert).toContainText("The engine was stopped");
  await page.getByRole("textbox", { name: "%a" }).fill("40");
  await page.getByRole("textbox", { name: "%b" }).fill("2");
  await expect(page.getByRole("table", { name: "Results" })).toContainText("42");
});

for (const { lack, header, words, offer } of [
  { lack: "arm64", header: 'target triple = "arm64-apple-macosx"', words: /no back end for arm64/, offer: "x86 SSE2" },
  { lack: "gfx942", header: "; RUN: llc -mtriple=amdgcn -mcpu=gfx942", words: /the nearest is gfx900/, offer: "AMDGPU gfx900" },
  { lack: "gfx1030", header: "; RUN: llc -mtriple=amdgcn -mcpu=gfx1030", words: /the nearest is gfx1010/, offer: "AMDGPU gfx1010" },
]) {
  test(`text for ${lack} shows a family's rules, names no flag, and offers a target`, async ({ ui, page }) => {
    await ui.open(ui.address + fragment({ request: { source: `${header}\n${adder("f")}` }, scene: { side: "rules" } }));
    await expect(ui.errors).toHaveText([words]);
    await expect(ui.errors).not.toContainText(["--"]);
    await expect(ui.why).toContainText(`rules for ${offer.split(" ")[0]}`);
    await page.getByRole("button", { name: offer }).click();
    await expect(ui.assembly).toContainText("f:");
  });
}

test("a chosen RUN line does not bind the next text", async ({ ui }) => {
  const mir = readFileSync(new URL("../../crates/amdgpu/showcase/anchors.mir", import.meta.url), "utf8");
  const numbered = mir.trimEnd().split("\n").map((line, index) => `${String(index + 1).padStart(3)} ${line}`).join("\n");
  await ui.open();
  await ui.paste(RUNS + adder("f"));
  await runLines(ui).selectOption({ index: 2 });
  await expect(ui.summary).toContainText("i686 AVX");
  await ui.paste(adder("plain"));
  await expect(ui.assembly).toContainText("plain:");
  await expect(ui.diagnostics).toHaveCount(0);
  await ui.paste(numbered);
  await expect(ui.summary).toContainText("AMDGPU");
  await expect(ui.errors).toHaveCount(0);
});

for (const [how, target] of [["chosen", "i686 AVX"], ["the first", "x86-64 AVX2"]]) {
  test(`a feature changes the target of a RUN line that is ${how}`, async ({ ui, page }) => {
    await ui.open(ui.address + fragment({ request: { source: RUNS + COUNT } }));
    if (how === "chosen") await runLines(ui).selectOption({ index: 2 });
    await expect(ui.summary).toContainText(target);
    await ui.tick("POPCNT");
    await expect(ui.assembly).toContainText("popcntl");
    await expect(ui.summary).toContainText(target);
    await page.getByRole("button", { name: /^Reset/ }).click();
    await expect(ui.assembly).not.toContainText("popcntl");
  });
}

test("a rule of one's own that was switched off can be renamed", async ({ ui }) => {
  await ui.open();
  await ui.paste(adder("f"));
  const rule = "/// Mine.\nrule my.first match (add:i32 a b) gives (xor a b)";
  await ui.writeRules(rule);
  await ui.card("my.first").getByRole("switch").click();
  await ui.paste(rule.replace("first", "second"), ui.rules);
  await expect(ui.diagnostics).toHaveText([/^Note.*no rule my\.first/]);
  await expect(ui.assembly).toContainText("f:");
});

test("an edited x86 rule and a feature keep to x86 in a comparison", async ({ ui, page }) => {
  await ui.open();
  await ui.card(PAIR_SPLAT).getByText("The rule's source").click();
  await ui.why.getByRole("button", { name: "Edit this rule" }).click();
  await ui.paste(COUNT);
  await ui.tick("POPCNT");
  await ui.tab("Compare").click();
  await page.getByRole("checkbox", { name: "gfx900" }).check();
  await expect(page.getByRole("article", { name: "AMDGPU gfx900" })).toContainText("v_bcnt");
  await expect(page.getByRole("article", { name: "x86 SSE2" })).toContainText(/\+popcnt.*popcntl/);
  await ui.target("gfx900").check();
  await expect(ui.diagnostics).toHaveText([/^Note.*pair-splat suits x86/]);
});

test("Run and Why not show no answer to an earlier question", async ({ ui, context, page }) => {
  await sabotage(context, "", "fold.load");
  await page.clock.install({ time: 0 });
  const scene = { code: "run", side: "why-not", asked_rule: PAIR_SPLAT, input: { seed: 0, arguments: ["40", "2"] } };
  await ui.open(ui.address + fragment({ request: { source: adder("f") }, scene }));
  await expect(page.getByRole("table", { name: "Results" })).toContainText("42");
  await expect(ui.card(PAIR_SPLAT)).toContainText("no match");

  // From here on the second worker never answers, and is never replaced.
  await page.clock.pauseAt(3_600_000);
  await ui.why.getByRole("searchbox").fill("x86.fold.load");
  await page.keyboard.press("Enter");
  await expect(ui.card("x86.fold.load")).toContainText("Working…");
  await expect(ui.why).not.toContainText("no match");
  await page.getByRole("textbox", { name: "%a" }).fill("1");
  await expect(ui.assemblyPane).toContainText("Working…");
  await expect(ui.assemblyPane).not.toContainText("42");
  await expect(page.getByRole("textbox", { name: "%a" })).toBeFocused();
});

test("typed arguments and the step belong to their function", async ({ ui, page }) => {
  const [field, slider] = [page.getByRole("textbox", { name: "%a" }), page.getByRole("slider")];
  const type = async () => {
    await field.fill("40");
    await ui.settled();
    await slider.fill("1");
  };
  const expectFresh = async () => {
    await ui.settled();
    await expect(field).toHaveValue("");
    await expect(slider).toHaveValue("0");
  };
  await ui.open();
  await ui.paste(adder("f") + adder("g"));
  await ui.tab("Run").click();
  await type();
  await page.getByRole("combobox", { name: "Function" }).selectOption({ label: "@g" });
  await expectFresh();
  await type();
  await ui.paste(adder("g").replaceAll("i32", "i64"));
  await expectFresh();
  await type();
  await ui.paste(adder("g").replaceAll("i32", "i64").replace("add", "sub"));
  await ui.settled();
  await expect(field).toHaveValue("40");
});

test("an exact rule ID and Enter picks that rule, and one's own rules can be asked about", async ({ ui, page }) => {
  await ui.open();
  await ui.writeRules("/// Mine.\nrule my.own match (udiv:i32 a 1) gives a");
  await ui.tab("Why not").click();
  await ui.settled();
  for (const id of [PAIR_SPLAT, "my.own"]) {
    await ui.why.getByRole("searchbox").fill(id);
    await page.keyboard.press("Enter");
    await expect(ui.card(id)).toBeVisible();
  }
});

test("Why not names a fault in one's rules that comes before the question", async ({ ui }) => {
  for (const [result, words] of [["(add b (add a b))", /my\.own/], ["(fadd a b)", /fadd/], ["(add a", /expected/]]) {
    const rules = `group combine\n/// Mine.\nrule my.own match (add a b) gives ${result}`;
    const scene = { side: "why-not", asked_rule: "my.own", asked_at: adder("f").indexOf("%sum") };
    await ui.open(ui.address + fragment({ request: { source: adder("f"), rules }, scene }));
    await expect(ui.why.locator(".fault")).toContainText(words);
  }
});
