// The download of clang, from hosts that fail in each way, and a page that is built without it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import sirv from "sirv";

import { DIST, Playground } from "./playground.js";

/** Serves a folder. `host.spoil` may answer for the largest of clang's files instead. */
async function edited(page, folder = DIST) {
  const [files, host] = [sirv(folder, { dev: true }), { spoil: undefined, ranges: [] }];
  const server = createServer((request, response) => {
    const content = request.url.endsWith(".bin") && readFileSync(join(folder, request.url));
    if (content.length > 1e7) host.ranges.push(request.headers.range);
    return content.length > 1e7 && host.spoil ? host.spoil(response, content) : files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  page.on("close", () => server.close().closeAllConnections());
  const ui = new Playground(page, `http://127.0.0.1:${server.address().port}/`);
  await ui.open();
  await ui.example("Start from C");
  await ui.paste("int f(void) { return 4242; }", ui.program);
  return { ui, host, press: (name) => ui.programPane.getByRole("button", { name }).click() };
}

test.beforeEach(() => test.slow());

test("a download that fails, stalls or is cancelled says so, and a retry goes on from where it was", async ({ page }) => {
  const { ui, host, press } = await edited(page);
  host.spoil = (response) => response.writeHead(503).end();
  await press("Download clang");
  await expect(ui.programPane).toContainText("Clang could not be downloaded: the host answers 503.");
  host.spoil = (response) => response.end("<!doctype html>Please log in");
  await press("Try again (27 MB)");
  await expect(ui.programPane).toContainText("what the host has sent is not clang");

  host.spoil = (response, content) => response.writeHead(200, { "content-length": content.length }).write(content.subarray(0, 9e6));
  await press("Try again");
  await expect.poll(() => ui.programPane.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0.3);
  await expect(ui.programPane).toContainText("The download of clang has stalled.", { timeout: 40_000 });
  await expect(ui.programPane.getByRole("button")).toContainText(["Try again", "Cancel"]);
  await press("Cancel");
  host.spoil = undefined;
  await ui.fetchClang();
  await expect(ui.assembly).toContainText("$4242");
  expect(host.ranges.at(-1)).toBe("bytes=9000000-");
});

test("a file that is damaged on the way is not kept", async ({ page }) => {
  const { ui, host, press } = await edited(page);
  host.spoil = (response, content) => response.end(content.fill(7, 5e6, 5e6 + 100));
  await press("Download clang");
  await expect(ui.programPane).toContainText("its files are damaged", { timeout: 80_000 });
  host.spoil = undefined;
  await press("Try again");
  await ui.fetchClang();
  await expect(ui.assembly).toContainText("$4242");
});

test("a page that is built without clang shows C, and says why it does not compile it", async ({ page }) => {
  const folder = test.info().outputPath("dist");
  cpSync(DIST, folder, { recursive: true, filter: (path) => path !== join(DIST, "clang") });
  execFileSync(process.execPath, ["web/bundle.js"], { cwd: join(DIST, ".."), env: { TRUNK_STAGING_DIR: folder, WHYASM_NO_CLANG: "1" } });
  expect(existsSync(join(folder, "clang"))).toBe(false);
  const { ui } = await edited(page, folder);
  await expect(ui.programPane).toContainText("this copy of whyasm has no clang");
  await expect(ui.assembly).toContainText("imull");
});
