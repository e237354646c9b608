// Exports, files and embedding.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

import { expect } from "@playwright/test";

import { PAIR_SPLAT, adder, test } from "./playground.js";

test("a bug report holds the whole story, whatever backticks the text has", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await ui.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText("; ```` fence");
  await ui.settled();
  const report = await ui.copy("Copy as a bug report");
  expect(report).toMatch(/^whyasm \d.* for x86-64 SSE4\.1\n[^]*\n`````llvm\n[^]*; ```` fence\n`````\n[^]*movddup/);
  expect(report).toContain(`fired ${PAIR_SPLAT}: `);
  expect(report).toMatch(/\nllc -mtriple=x86_64\S* -mattr=\+sse4\.1 /);
  await expect((await openElsewhere(/\(<(.*)>\)/.exec(report)?.[1] ?? "")).editor).toContainText("```` fence");
});

test("a lit test has a RUN line and checks, and the assembly can be downloaded", async ({ ui, page }) => {
  await ui.open();
  expect(await ui.copy("Copy as a lit test")).toMatch(/^; RUN: llc .*FileCheck[^]*CHECK-LABEL: pair:[^]*CHECK-NEXT: movddup/);
  const download = page.waitForEvent("download");
  await (await ui.panel("More")).getByRole("button", { name: "Download" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/\.globl\tpair[^]*movddup/);
});

test("Compiler Explorer is opened on a click, with the IR and the flags", async ({ ui, page }) => {
  // The test only looks at the address, and goes nowhere.
  await page.addInitScript(() => Object.assign(window, { open: (/** @type {string} */ address) => void (document.title = address) }));
  await ui.open();
  await (await ui.panel("More")).getByRole("button", { name: "Compiler Explorer" }).click();
  await expect(page).toHaveTitle(/^https:\/\/godbolt\.org\/clientstate\/[^/]+$/);
  const state = Buffer.from((await page.title()).split("/").at(-1) ?? "", "base64");
  const [session] = JSON.parse(inflateSync(state).toString()).sessions;
  expect(session).toMatchObject({ language: "llvm", source: /@pair/, compilers: [{ id: "llctrunk", options: /\+sse4\.1/ }] });
});

test("IR that is too long for Compiler Explorer's address is not sent, and the page says so", async ({ ui, page }) => {
  await page.addInitScript(() => Object.assign(window, { open: () => void (document.title = "opened") }));
  await ui.open();
  await ui.paste(`; ${randomBytes(9000).toString("base64")}\n${adder("f")}`);
  await expect(ui.assembly).toContainText("f:");
  await ui.settled();
  await (await ui.panel("More")).getByRole("button", { name: "Compiler Explorer" }).click();
  await expect(page.getByText(/Not opened: the address would have \d+ characters/)).toBeVisible();
  await expect(page).not.toHaveTitle("opened");
});

test("a file is opened or dropped, and the draft before it is kept", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("typed"));
  const buffer = Buffer.from(`\ufeff${adder("chosen").replaceAll("\n", "\r\n")}`, "utf16le");
  await (await ui.panel("More")).getByLabel("Open a file").setInputFiles({ name: "a.ll", mimeType: "text/plain", buffer });
  await expect(ui.assembly).toContainText("chosen:");

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "b.ll"));
    return transfer;
  }, adder("dropped"));
  await ui.editor.dispatchEvent("drop", { dataTransfer });
  await expect(ui.assembly).toHaveText(/^dropped:/);
  await expect(ui.drafts).toHaveText([/@dropped/, /@chosen/, /@typed/]);
});

test("the embedding code shows the same state in a frame, which keeps no drafts", async ({ ui, context }) => {
  await ui.open();
  await ui.target("AVX2").check();
  await ui.settled();
  const markup = await ui.copy("Copy the code to embed");
  const course = await context.newPage();
  await course.route("**/course.html", (route) => route.fulfill({ contentType: "text/html", body: markup }));
  await course.goto(`${ui.address}course.html`);
  const frame = course.frameLocator("iframe");
  await expect(frame.locator(".chosen")).toContainText("vmovddup");
  await expect(frame.getByRole("button", { name: "Open in whyasm" })).toBeVisible();
  await expect(frame.getByRole("combobox")).toHaveCount(0);
  await frame.getByRole("textbox", { name: "LLVM IR" }).fill(adder("exercise"));
  await expect(frame.locator(".assembly")).toContainText("exercise:");
  expect(await course.evaluate(() => localStorage.length)).toBe(0);
});
