// The engine dying, hanging and not arriving, and the page failing itself. The real worker is served with a fault added to it.
import { fileURLToPath } from "node:url";

import { expect } from "@playwright/test";

import { Playground, addToWorkers, adder, sabotage, test } from "./playground.js";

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

for (const file of ["worker.js", "starter-*"]) {
  test(`a missing ${file} is reported, and can be tried again`, async ({ ui, context, page }) => {
    await context.route(`**/${file}`, (route) => route.fulfill({ status: 404 }));
    await ui.open();
    await expect(ui.alert).toContainText("could not be loaded");

    await context.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(ui.assembly).toContainText("movddup");
  });
}

test("a card of one answer means nothing in the next", async ({ ui, page }) => {
  const showcase = (name) => fileURLToPath(new URL(`../../crates/amdgpu/showcase/${name}`, import.meta.url));
  await ui.open();
  await ui.target("gfx900").check();
  await page.getByLabel("Open a file").setInputFiles(showcase("divergent.ll"));
  await ui.row("s_endpgm").click();
  await ui.settled();
  // The pointer enters the cards at every turn of the event loop, also between an answer and its drawing.
  await page.evaluate(() => {
    const enter = () => document.querySelectorAll(".card").forEach((card) => card.dispatchEvent(new MouseEvent("mouseenter")));
    new MutationObserver(enter).observe(document.querySelector(".summary"), { subtree: true, characterData: true, childList: true });
    setInterval(enter);
  });
  await ui.why.getByRole("article").first().hover();
  await page.getByLabel("Open a file").setInputFiles(showcase("shader-sgprs.ll"));
  await expect(ui.assembly).not.toContainText("scale_some");
  await ui.paste(adder("after"));
  await expect(ui.drafts.first()).toContainText("@after");
  await expect(ui.assembly).toContainText("after:");
});

test("a panic of the page says so, and keeps the text", async ({ context, page, site }) => {
  // The page cannot read these decisions, and finds that out only when it looks at them.
  const spoil = `const post = postMessage;
    self.postMessage = (texts) => post(texts[0].includes("fatal:") ? texts.map((text, at) => (at ? "?" : text)) : texts);`;
  await addToWorkers(context, spoil);
  const ui = new Playground(page, site);
  await page.clock.install();
  await ui.open();
  await ui.paste(adder("first"));
  await ui.settled();
  // No timer stores the next text.
  await page.clock.pauseAt(Date.now() + 600_000);
  await ui.paste(adder("fatal"));
  await expect(ui.alert).toContainText(/The page crashed.*panicked at/);
  await expect(ui.editor).toHaveValue(adder("fatal"));

  // The state that crashed is not handed on.
  await page.evaluate(() => dispatchEvent(new Event("pagehide")));
  expect(await page.evaluate(() => sessionStorage.getItem("whyasm.reload"))).toBeNull();

  await page.clock.resume();
  await page.getByRole("button", { name: "Start afresh" }).click();
  await expect(ui.assembly).toContainText("pair:");
  await expect(ui.drafts.first()).toContainText("@fatal");
});

test("after a trap of the page, starting afresh leaves the text behind, as a draft", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("fatal"));
  await ui.settled();
  await page.evaluate(() => dispatchEvent(new ErrorEvent("error", { error: new WebAssembly.RuntimeError("no memory") })));
  await expect(ui.alert).toContainText(/The page crashed.*no memory/);
  await page.getByRole("button", { name: "Start afresh" }).click();
  await expect(ui.assembly).toContainText("pair:");
  await expect(ui.drafts).toHaveText([/@fatal/]);
});
