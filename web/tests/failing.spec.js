// The engine dying, hanging and not arriving. The real worker is served with a fault added to it.
import { expect } from "@playwright/test";

import { adder, test } from "./playground.js";

/** @import { BrowserContext } from "@playwright/test" */

/**
 * Makes the worker run `fault` on any request that mentions `@fatal`.
 * @param {BrowserContext} context
 * @param {string} fault
 */
async function sabotage(context, fault) {
  await context.route("**/worker.js", async (route) => {
    const real = await route.fetch();
    const trap = `addEventListener("message", (event) => {
      if (event.data.includes("@fatal")) { event.stopImmediatePropagation(); ${fault} }
    });`;
    await route.fulfill({ response: real, body: trap + (await real.text()) });
  });
}

test("the page says that it waits for a slow engine", async ({ ui, page, context }) => {
  const held = new Promise((resolve) => context.route("**/worker.js", resolve, { times: 1 }));
  await page.goto(ui.address);
  await expect(ui.summary).toHaveText("Waiting for the engine…");
  await (await held).continue();
  await expect(ui.summary).toContainText("3 instructions");
});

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
