// The page starts on a small engine for x86, and loads the whole when something takes more.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, FIRST_KILOBYTES, adder, isFirst, kilobytesOf, reportsInWasm, test } from "./playground.js";

const WHOLE = "**/engine-*";

/** The texts of a folder of the crates. */
const textsOf = (folder) => {
  const path = join(DIST, "../crates", folder);
  return readdirSync(path).filter((name) => name.endsWith(".ll")).map((name) => readFileSync(join(path, name), "utf8"));
};

/** Keeps the whole engine back, and gives what lets it through. */
async function holdWhole(context) {
  let release = () => {};
  const held = new Promise((resolve) => (release = () => resolve(null)));
  await context.route(WHOLE, (route) => held.then(() => route.continue()));
  return release;
}

test("the files of the first load are within the goal", () => {
  test.skip("QUICK_BUILD" in process.env, "only the full build is small");
  expect(kilobytesOf(isFirst)).toBeLessThanOrEqual(FIRST_KILOBYTES);
});

test("x86 is lowered and explained without the whole engine and the later scripts, and another family waits for it", async ({ ui, context, page }) => {
  const release = await holdWhole(context);
  await context.route("**/later.*", () => {});
  await page.clock.install();
  await page.goto(ui.address);
  await expect(ui.assembly).toContainText("movddup");
  await ui.target("AVX2").click();
  await ui.paste("> define i32 @seventh(i32 %x) {\n>   %q = udiv i32 %x, 7\n>   ret i32 %q\n> }");
  await ui.row("imul").click();
  await expect(ui.why).toContainText("legalise.divide.constant");

  const [starter] = page.workers();
  await Promise.all([starter.waitForEvent("close"), ui.target("gfx900").click()]);
  await page.clock.fastForward(60_000);
  release();
  await expect(ui.assembly).toContainText("s_setpc_b64");
  await expect(ui.alert).toHaveCount(0);
});

test("the whole engine takes the starter's place unasked, and what is lit stays so", async ({ ui, context, page }) => {
  const release = await holdWhole(context);
  const [starter] = await Promise.all([page.waitForEvent("worker"), page.goto(ui.address)]);
  await ui.row("movddup").hover();
  await expect(ui.editor.locator(".lit").first()).toBeVisible();
  const replaced = starter.waitForEvent("close");
  release();
  await replaced;
  await expect(ui.row("pair:")).toHaveAttribute("data-rule", /agrees/);
  await ui.settled();
  await expect(ui.editor.locator(".lit").first()).toBeVisible();
});

test("if the whole engine cannot be had, the page says so and x86 still works", async ({ ui, context, page }) => {
  await context.route(WHOLE, (route) => route.fulfill({ status: 404 }));
  await page.goto(ui.address);
  await expect(ui.assembly).toContainText("movddup");
  await ui.target("gfx900").click();
  await expect(ui.alert).toContainText("could not be loaded");
  await ui.target("AVX2").click();
  await expect(ui.assembly).toContainText("vmovddup");

  await context.unrouteAll();
  await ui.target("gfx900").click();
  await expect(ui.assembly).toContainText("s_setpc_b64");
});

test("the starter gives the whole engine's report on x86, and declines what takes another family or the encoder", async ({ ui, page }) => {
  test.slow();
  const source = adder("f");
  const options = { "32-bit": true, pic: true, intel: true };
  const own = [
    ...textsOf("x86/rules/examples").map((text) => ({ source: text, target: "xop" })),
    ...textsOf("x86/showcase").map((text) => ({ source: text, target: "avx2", options })),
    { source: `target triple = "amdgcn-amd-amdhsa"\n${source}`, target: "sse2" },
    { source: `target triple = "aarch64"\n${source}` },
    { source, disabled_rules: ["x86.address"], rules: readFileSync(join(DIST, "../web/starter.rules"), "utf8"), lenient: true },
  ].map((request) => ({ ...request, explain: true }));
  const others = [
    { source, target: "hexagon" },
    { source, target: "avx2", options: { bytes: true } },
    { source: `; RUN: llc -mtriple=x86_64 -show-mc-encoding\n${source}` },
    { source: `target triple = "amdgcn-amd-amdhsa"\n${source}` },
    { source: `; RUN: llc -mcpu=gfx1010\n${source}` },
    { source: "> { r0 = add(r1, r2) }\n> { jumpr r31 }" },
    { source: "define amdgpu_kernel void @f() {\n  ret void\n}", target: "sse2" },
    { source, disabled_rules: ["hexagon.duplex.form"] },
  ];
  await ui.open();
  const [small, whole] = [await reportsInWasm(page, "starter", own), await reportsInWasm(page, "whole", own)];
  own.forEach((_, index) => expect(JSON.stringify(small[index]) === JSON.stringify(whole[index]), `request ${index}`).toBe(true));
  expect(await reportsInWasm(page, "starter", others)).toEqual(others.map(() => "Declined"));
});
