import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, fixture, test } from "./playground.js";

test.beforeEach(({ ui }) => ui.open());

test("opens on the pair splat, lowered, with that decision open", async ({ ui, page }) => {
  await expect(ui.target("SSE4.1")).toBeChecked();
  await expect(ui.chosen).toContainText("movddup");
  await expect(ui.why.locator(".answer")).toContainText("%");
  const card = ui.card(PAIR_SPLAT);
  await expect(card.getByRole("img", { name: "passed" }).first()).toBeVisible();
  await expect(card.getByRole("img", { name: "failed" })).toHaveCount(0);
  await expect(card.getByRole("heading", { name: "After" })).toBeVisible();
  await expect(card.getByText(`rule ${PAIR_SPLAT}`)).toBeHidden();
  await card.getByText("The rule's source").click();
  await expect(card.getByText(`rule ${PAIR_SPLAT}`)).toBeVisible();
  await expect(ui.editor.locator(".tok-keyword", { hasText: "insertelement" }).first()).toBeVisible();
  await expect(ui.chosen.locator(".tok-keyword")).toHaveText("movddup");
  await expect(page.getByRole("contentinfo")).toContainText("not from LLVM");
});

test("another target shows what became of the same decision", async ({ ui }) => {
  for (const { target, feature } of [{ target: "SSE2", feature: /sse3/i }, { target: "XOP", feature: /xop/i }]) {
    await ui.target(target).check();
    await expect(ui.card(PAIR_SPLAT).locator(".failed")).toContainText(feature);
    await expect(ui.card(PAIR_SPLAT)).toContainText("rejected");
    await expect(ui.assembly).not.toContainText("movddup");
  }
});

test("clang's loop: four subtargets, a rejected rule, and its link", async ({ ui, openElsewhere }) => {
  await ui.paste(fixture("dot.ll"));
  const multiplies = { SSE2: /\bpmuludq/, "SSE4.1": /\bpmulld/, XOP: /\bvpm(ulld|acsdd)/, AVX2: /\bvpmulld/ };
  for (const [target, multiply] of Object.entries(multiplies)) {
    await ui.target(target).check();
    await expect(ui.summary).toContainText(target);
    await expect(ui.row(multiply)).toBeVisible();
    await expect(ui.errors).toHaveCount(0);
  }

  await ui.target("SSE2").check();
  await ui.row(multiplies.SSE2).click();
  const rejected = ui.why.getByRole("article").filter({ hasText: /^rejected/ }).first();
  await rejected.getByRole("button", { expanded: false }).click();
  await expect(rejected.getByRole("img", { name: "failed" })).toBeVisible();

  const other = await openElsewhere(await ui.share());
  await expect(other.target("SSE2")).toBeChecked();
  await expect(other.editor).toContainText("@dot");
  await expect(other.summary).toHaveText(await ui.summary.innerText());
  await expect(other.page.getByText("different assembly")).toHaveCount(0);
});

test("output follows typing", async ({ ui, page }) => {
  await ui.paste(adder("first"));
  await ui.editor.press("ControlOrMeta+End");
  await page.keyboard.type("define i64 @second(i64 %a, i64 %b) { %c = xor i64 %a, %b ret i64 %c }");
  await expect(ui.assembly).toContainText(/first:.*second:.*xorq/);
});

test("choosing an instruction marks its IR, even after wide characters", async ({ ui }) => {
  await ui.paste(`; π 🦀 é\n${adder("f")}`);
  await ui.row(/lea|add/).click();
  await expect(ui.editor.locator(".origin")).toHaveText(["%sum = add i32 %a, %b"]);
  await ui.row("ret").click();
  await expect(ui.editor.locator(".origin")).toHaveText(["ret i32 %sum"]);
  await expect(ui.why.getByRole("heading", { level: 3 })).toHaveText("retq");
  await expect(ui.why.getByRole("switch")).toHaveCount(0);
});

test("a rule can be switched off, and back on from anywhere", async ({ ui, page }) => {
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  await expect(ui.card(PAIR_SPLAT).locator(".verdict")).toHaveText("off");
  await expect(ui.assembly).not.toContainText("movddup");
  await ui.card(PAIR_SPLAT).getByRole("switch", { checked: false }).click();
  await expect(ui.assembly).toContainText("movddup");

  await ui.card(PAIR_SPLAT).getByRole("switch", { checked: true }).click();
  await ui.row("ret").click();
  await expect(ui.assembly).not.toContainText("movddup");
  await page.getByRole("button", { name: "Switch back on" }).click();
  await expect(ui.assembly).toContainText("movddup");
  await expect(page.getByRole("button", { name: "Switch back on" })).toHaveCount(0);
});

test("every example opens on a decision, without errors", async ({ ui }) => {
  const titles = await ui.menu.getByRole("option").allInnerTexts();
  for (const label of titles.reverse()) {
    await ui.menu.selectOption({ label });
    await ui.settled();
    await expect(ui.why.getByRole("article").getByRole("button", { expanded: true })).toBeInViewport();
    await expect(ui.errors).toHaveCount(0);
    await expect(ui.menu.locator("option:checked")).toHaveText(label);
    await expect(ui.page.getByText("Download clang")).toHaveCount(0);
  }
  await expect(ui.program).toContainText("int dot(");
});

test("routine steps are folded away until they are asked for", async ({ ui }) => {
  const cards = ui.why.getByRole("article");
  const inSight = await cards.count();
  await ui.why.getByRole("button", { name: /^Show \d/ }).click();
  await expect(cards.nth(inSight)).toBeVisible();
  await ui.why.getByRole("button", { name: /^Hide \d/ }).click();
  await expect(cards).toHaveCount(inSight);
});

test("a line far down a long module stays chosen and in sight on another target", async ({ ui }) => {
  const filler = Array.from({ length: 300 }, (_, index) => adder(`f${index}`)).join("");
  await ui.paste(`${filler}define float @last(float %x) {\n  %y = fmul float %x, %x\n  ret float %y\n}\n`);
  await expect(ui.assembly).toContainText("f0:");
  await ui.assembly.press("ControlOrMeta+End");
  await ui.row("mulss").click();
  await ui.assemblyPane.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
  await ui.target("AVX2").check();
  await expect(ui.chosen).toContainText("vmulss");
  await expect(ui.chosen).toBeInViewport();
  await expect(ui.editor.locator(".origin")).toBeInViewport();
});

test("directives are left out until they are asked for", async ({ ui, page }) => {
  await expect(ui.assembly).not.toContainText(".globl");
  await page.getByRole("checkbox", { name: "Directives" }).check();
  await expect(ui.assembly).toContainText(".globl");
  await expect(ui.chosen).toContainText("movddup");
});

test("an error is underlined and listed, and the other function still comes out", async ({ ui, page }) => {
  await ui.paste(`; 🦀\n${adder("bad").replace("add", "frobnicate")}${adder("good")}`);
  await expect(ui.editor.locator(".cm-lintRange-error")).toHaveText("frobnicate");
  await expect(ui.diagnostics).toHaveText([/Syntax error.*@bad.*3:10.*frobnicate/]);
  await expect(ui.assembly).toContainText("good:");

  await page.getByRole("button", { name: "Go to 3:10" }).click();
  await page.keyboard.type("sub");
  await expect(ui.assembly).toContainText(/bad:.*subl/);
  await expect(ui.diagnostics).toHaveCount(0);
  await expect(ui.editor.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("markup in the IR stays text", async ({ ui, page }) => {
  const markup = "<img src=x id=injected>";
  const name = `"${markup}"`;
  await ui.paste(adder(name).replaceAll("%a", `%${name}`) + adder("bad").replace("%a, %b", `%${name}, 1`));
  await expect(ui.assembly).toContainText(markup);
  await expect(ui.diagnostics).toContainText([markup]);
  await expect(ui.menu).toContainText(markup);
  await ui.row(markup).click();
  await expect(ui.why).toContainText(markup);
  await expect(page.locator("#injected")).toHaveCount(0);
});

test("a long paste shows its assembly first, and is then explained", async ({ ui }) => {
  const wasUnexplained = await ui.assembly.evaluateHandle((pane) => ({
    seen: new Promise((resolve) => {
      const look = () => pane.textContent.includes("sum0:") && resolve(!pane.querySelector("[data-caption]"));
      new MutationObserver(look).observe(pane, { subtree: true, childList: true, characterData: true });
    }),
  }));
  await ui.paste(Array.from({ length: 500 }, (_, index) => adder(`sum${index}`)).join(""));
  expect(await wasUnexplained.evaluate(({ seen }) => seen)).toBe(true);
  await expect(ui.row("leal")).toHaveAttribute("data-caption", /%a/);
  await expect(ui.summary).toContainText("1000 instructions");
});
