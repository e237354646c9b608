// Lessons, the rule editor, and running code. The engine's own tests check what each step of a lesson claims.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, test, textOf } from "./playground.js";

test.beforeEach(({ ui }) => ui.open());

test("every step of every lesson drives the page, and each lesson ends in something to try", async ({ ui }) => {
  test.slow();
  const titles = await (await ui.panel("Learn")).locator("li b").allInnerTexts();
  expect(titles.length).toBeGreaterThanOrEqual(10);
  await ui.page.getByRole("button", { name: titles[0] }).click();
  for (const title of titles) {
    await expect(ui.lesson.getByRole("heading")).toContainText(`${title} step 1 of`);
    const steps = Number((await ui.lesson.getByRole("heading").innerText()).split(" ").at(-1));
    for (let step = 1; step <= steps; step++) {
      await expect(ui.lesson).toContainText(`step ${step} of`);
      await ui.settled();
      await expect(ui.page.locator(".card, .painted, .picture").first()).toBeVisible();
      await expect(ui.lesson.getByText("Your turn.")).toHaveCount(step === steps ? 1 : 0);
      await expect(ui.lesson).not.toContainText("You did it");
      await ui.lesson.locator(".primary").click();
    }
  }
  await expect(ui.lesson).toHaveCount(0);
});

test("an exercise notices that it is done, and a link opens on the same step", async ({ ui, openElsewhere }) => {
  await (await ui.panel("Learn")).getByRole("button", { name: "An add whose low half" }).click();
  await ui.lesson.getByRole("button", { name: "Next" }).click();
  await ui.lesson.getByRole("button", { name: "Next" }).click();
  await ui.card("amdgpu.add64.known-low-zero").getByRole("switch").click();
  await expect(ui.lesson).toContainText("You did it");
  await expect((await openElsewhere(await ui.share())).lesson).toContainText(/step 3 of 3.*You did it/);
});

/**
 * Opens a lesson, and goes on to its task.
 * @param {Playground} ui
 * @param {string} title
 */
async function openTask(ui, title) {
  await (await ui.panel("Learn")).getByRole("button", { name: title }).click();
  const steps = Number((await ui.lesson.getByRole("heading").innerText()).split(" ").at(-1));
  for (let step = 2; step <= steps; step++) {
    await ui.lesson.getByRole("button", { name: "Next", exact: true }).click();
    await expect(ui.lesson).toContainText(`step ${step} of`);
  }
  await ui.settled();
  await expect(ui.lesson).not.toContainText(/Not yet|You did it/);
}

test("a task about the text says what is amiss with a wrong answer, and passes a right one", async ({ ui }) => {
  await openTask(ui, "Packets");
  const wrong = (await textOf(ui.editor)).replace("%count, 1", "%count, 2");
  await ui.paste(wrong);
  await expect(ui.lesson).toContainText("Not yet the function must return (%value + 2) * %count");
  await ui.paste(wrong.replace("%count, 2", "2, %value").replace("mul i32 %value", "mul i32 %count"));
  await expect(ui.lesson).toContainText("You did it");
});

test("a rule that is right for 7 alone gets a counterexample, and a right one passes by any name", async ({ ui }) => {
  await openTask(ui, "Write your own lowering");
  const start = (await textOf(ui.rules)).replace("my.shift-subtract", "mine");
  await ui.paste(start.replace(/gives .*/, "gives (sub (shl a 3) a)"), ui.rules);
  await expect(ui.lesson).toContainText(/Not yet multiplying by 15 goes wrong.*%x = /);
  await ui.paste(start.replace(/gives .*/, "gives (add (shl a log2(k + 1)) (sub 0 a))"), ui.rules);
  await expect(ui.lesson).toContainText("You did it");
});

test("the starter rule fires on the IR that its comment suggests", async ({ ui }) => {
  await ui.tab("Rules").click();
  await ui.why.getByRole("button", { name: "Write your own" }).click();
  await ui.why.getByRole("button", { name: "Start from a small rule" }).click();
  await expect(ui.rules).toContainText("my.double");
  await ui.paste((await textOf(ui.rules)).match(/(?<=^\/\/ {3}).*/gm)?.join("\n") ?? "");
  await expect(ui.assembly).toContainText("twice:");
  await expect(ui.card("my.double").locator(".verdict")).toHaveText(/fired|made it/);
});

for (const { fault, result, message } of [
  { fault: "loops", result: "gives (add (xor a b) b)", message: "a cycle through mine" },
  { fault: "is ill-typed", result: "gives (fadd a b)", message: "the rule mine makes fadd" },
]) {
  test(`a rule that ${fault} is underlined, with the reason`, async ({ ui }) => {
    await ui.paste(adder("f"));
    await ui.writeRules(`group combine\n/// Faulty.\nrule mine match (add a b) ${result}`);
    await expect.poll(async () => (await ui.rules.locator(".cm-lintRange-error").allTextContents()).join("")).toBe(result);
    await expect(ui.why.locator(".fault")).toContainText(message);
  });
}

test("a built-in rule is edited, its error underlined, and the link warns of it", async ({ ui, openElsewhere }) => {
  await ui.card(PAIR_SPLAT).getByText("The rule's source").click();
  await ui.why.getByRole("button", { name: "Edit this rule" }).click();
  const text = await textOf(ui.rules);
  await ui.paste(text.replace("xop)", "nonsense)"), ui.rules);
  await expect(ui.rules.locator(".cm-lintRange-error")).toHaveText("nonsense");
  await ui.paste(text.replace("xop)", "sse3)"), ui.rules);
  await expect(ui.assembly).toContainText(/insertps.*insertps/);
  await expect(ui.rules.locator(".cm-lintRange-error")).toHaveCount(0);

  const other = await openElsewhere(await ui.share());
  await expect(other.page.getByText("This link brings rules of its own")).toBeVisible();
  await other.page.getByRole("button", { name: /^Discard/ }).click();
  await expect(other.assembly).toContainText("movddup");
});

test("a wrong rule gets a counterexample, and a looping one names its cycle", async ({ ui }) => {
  await ui.paste(adder("f"));
  await ui.target("gfx900").check();
  await expect(ui.row("f:")).toHaveAttribute("data-rule", /agrees on \d+ inputs/);
  await ui.writeRules("group combine\n/// Wrong.\nrule my.or match (add a b) gives (or a b)");
  await expect(ui.why.getByRole("list", { name: "Verdicts" })).toContainText(/@f differs.*%a = /);
  await expect(ui.row("f:")).toHaveAttribute("data-rule", /differs/);

  await ui.writeRules("group combine\n/// There.\nrule my.there match (add a b) gives (xor a b)\n/// Back.\nrule my.back match (xor a b) gives (add a b)");
  await expect(ui.errors).toContainText([/my\.there.*my\.back|my\.back.*my\.there/]);
});

test("other assembly is checked against the IR", async ({ ui, page }) => {
  await ui.paste(adder("f"));
  await ui.target("gfx900").check();
  await ui.tab("Check").click();
  const [box, verdicts] = [ui.otherAssembly, page.getByRole("list", { name: "Verdicts on the other" })];
  const using = (/** @type {string} */ line) => `f:\n\ts_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n\t${line}\n\ts_setpc_b64 s[30:31]\n`;
  await ui.paste(using("v_add_u32_e32 v0, v1, v0"), box);
  await expect(verdicts).toContainText("@f agrees");
  await ui.paste(using("v_sub_u32_e32 v0, v1, v0"), box);
  await expect(verdicts).toContainText(/@f differs.*%a = /);
  await expect(ui.assemblyPane.locator("ins")).toHaveText([/v_sub_u32/]);
  await ui.paste(using("v_imaginary v0"), box);
  await expect(verdicts).toContainText(/not run.*v_imaginary/);
});

test("a function is run on typed or random arguments, and stepped through both ways", async ({ ui, page }) => {
  await ui.paste(adder("f"));
  await ui.tab("Run").click();
  const [results, registers] = ["Results", "Registers"].map((name) => page.getByRole("table", { name }));
  await page.getByRole("textbox", { name: "%a" }).fill("40");
  await page.getByRole("textbox", { name: "%b" }).fill("two");
  await expect(ui.assemblyPane.locator(".fault")).toContainText("%b");
  await page.getByRole("textbox", { name: "%b" }).fill("2");
  for (const [target, register] of [["gfx900", "v0"], ["v66", "r0"], ["SSE2", "rax"]]) {
    await ui.target(target).check();
    await expect(registers).toContainText(register);
    await expect(results.getByRole("row").nth(1).getByRole("cell")).toHaveText(["42", "42"]);
  }
  await page.getByRole("button", { name: "Step", exact: true }).click();
  await expect(ui.assemblyPane.locator(".current")).toContainText(/lea|mov/);
  await expect(registers.locator("mark").first()).toHaveText(/002[8a]$/);
  await page.getByRole("button", { name: "Back" }).click();
  await expect(registers.locator("mark")).toHaveCount(0);
  await page.getByRole("button", { name: "Take random inputs" }).click();
  await expect(page.getByRole("textbox", { name: "%a" })).toHaveValue("");
  await expect(results).not.toContainText("42");

  await ui.paste("define void @f(ptr %p) {\nentry:\n  br label %loop\nloop:\n  store volatile i8 7, ptr %p\n  br label %loop\n}");
  await expect(ui.assemblyPane.getByRole("status")).toContainText("not run");
  await page.getByRole("slider").fill("1");
  await expect(ui.assemblyPane.locator(".stored mark")).toHaveText("07");
});

test("the examples of miscompiles agree in our code, and differ in the other", async ({ ui, page }) => {
  for (const label of ["A miscompile: two sums swapped", "A miscompile: a count not masked"]) {
    await ui.example(label);
    await expect(page.getByRole("list", { name: "Verdicts", exact: true })).toContainText("agrees");
    await expect(page.getByRole("list", { name: "Verdicts on the other" })).toContainText("differs");
    await expect(ui.assemblyPane.locator("del").filter({ hasText: /x86\.|hexagon\./ }).first()).toBeVisible();
  }
});
