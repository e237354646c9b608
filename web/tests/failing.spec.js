// The engine dying, hanging and not arriving. The real worker is served with a fault added to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, adder, test } from "./playground.js";

/** @import { BrowserContext } from "@playwright/test" */

/**
 * Makes the worker run `fault` on any request that mentions `trigger`.
 * @param {BrowserContext} context
 * @param {string} fault
 */
async function sabotage(context, fault, trigger = "@fatal") {
  const trap = `addEventListener("message", (event) => {
    if (event.data.includes(${JSON.stringify(trigger)})) { event.stopImmediatePropagation(); ${fault} }
  });`;
  // From the disk, as `route.fetch` fails if it takes up an idle connection just as the server closes that.
  const body = trap + readFileSync(join(DIST, "worker.js"), "utf8");
  await context.route("**/worker.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
}

test("the page says that it waits for a slow engine", async ({ ui, page, context }) => {
  const held = new Promise((resolve) => context.route("**/worker.js", resolve, { times: 1 }));
  await page.goto(ui.address);
  await expect(ui.summary).toHaveText("Waiting for the engine…");
  await (await held).continue();
  await expect(ui.summary).toContainText("3 instructions");
});

for (const { name, trigger } of [
  { name: "POPCNT", trigger: "+popcnt" },
  { name: "Intel syntax", trigger: '"intel":true' },
]) {
  test(`the box for ${name} follows each click before the engine answers`, async ({ ui, context, page }) => {
    await sabotage(context, "", trigger);
    await page.clock.install({ time: 0 });
    await ui.open();
    await page.clock.pauseAt(3_600_000);
    const box = (await ui.panel("Options")).getByRole("checkbox", { name, exact: true });
    await box.click();
    await expect(ui.assemblyPane).toHaveAttribute("aria-busy", "true");
    await expect(box).toBeChecked();
    await box.click();
    await expect(box).not.toBeChecked();
  });
}

for (const { death, fault, words } of [
  { death: "a stack overflow", fault: "(function deeper() { deeper(); })();", words: /call stack/ },
  { death: "a trap", fault: 'throw new WebAssembly.RuntimeError("unreachable");', words: /unreachable/ },
  // The real worker panics, through its own hook, at a message that is no request.
  { death: "a panic", fault: 'dispatchEvent(new MessageEvent("message", { data: "?" }));', words: /panicked at/ },
]) {
  test(`${death} gives a message and a fresh worker`, async ({ ui, context }) => {
    await sabotage(context, fault);
    await ui.open();
    await ui.paste(adder("fatal"));
    await expect(ui.alert).toContainText("The engine crashed");
    await expect(ui.alert).toContainText(words);
    await expect(ui.editor).toContainText("@fatal");

    await ui.paste(adder("fine"));
    await expect(ui.assembly).toContainText("fine:");
    await expect(ui.alert).toHaveCount(0);
  });
}

test("an endless loop is stopped, and the text is kept", async ({ ui, context, page }) => {
  await sabotage(context, "for (;;);");
  await page.clock.install();
  await ui.open();
  await ui.paste(adder("fatal"));
  await expect(ui.assemblyPane).toHaveAttribute("aria-busy", "true");
  await page.clock.fastForward(60_000);
  await expect(ui.alert).toContainText("The engine was stopped");

  await page.reload();
  await expect(ui.editor).toContainText("@fatal");
  await ui.paste(adder("fine"));
  await expect(ui.assembly).toContainText("fine:");
});

test("newer text does not wait for a stuck request to run out of time", async ({ ui, context, page }) => {
  await sabotage(context, "for (;;);");
  await page.clock.install({ time: 0 });
  await ui.open();
  await page.clock.pauseAt(3_600_000);
  await ui.paste(adder("fatal"));
  await ui.paste(adder("fine"));
  await page.clock.runFor(2000);
  await expect(ui.assembly).toContainText("fine:");
  await expect(ui.alert).toHaveCount(0);
});

for (const file of ["worker.js", "engine-first-*"]) {
  test(`a missing ${file} is reported, and can be tried again`, async ({ ui, context, page }) => {
    await context.route(`**/${file}`, (route) => route.fulfill({ status: 404 }));
    await ui.open();
    await expect(ui.alert).toContainText("could not be loaded");

    await context.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(ui.assembly).toContainText("movddup");
  });
}

test("the opening example needs only the engine's first part, and the rest is waited for", async ({ ui, context, page }) => {
  let release = () => {};
  const held = new Promise((resolve) => (release = () => resolve(null)));
  await context.route("**/engine-rest-*", (route) => held.then(() => route.continue()));
  await page.clock.install();
  await page.goto(ui.address);
  await expect(ui.assembly).toContainText("movddup");

  const fetches = context.waitForEvent("request", (request) => request.url().includes("engine-first"));
  await ui.target("gfx900").click();
  await fetches;
  await page.clock.fastForward(60_000);
  release();
  await expect(ui.assembly).toContainText("s_setpc_b64");
  await expect(ui.alert).toHaveCount(0);
});
