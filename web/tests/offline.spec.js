// Use without a network.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, Playground, adder, serve, test } from "./playground.js";

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("the page works offline after one visit, and still picks up a new release", async ({ page }, { outputDir }) => {
    cpSync(DIST, outputDir, { recursive: true });
    const { address, stop } = await serve(outputDir);
    const ui = new Playground(page, address);
    const releases = () => page.evaluate(async () => (navigator.serviceWorker.controller ? caches.keys() : []));
    await ui.open();
    await expect.poll(releases).toHaveLength(1);
    const [first] = await releases();

    const index = join(outputDir, "index.html");
    writeFileSync(index, readFileSync(index, "utf8").replace(/<meta http-equiv.*/, "").replace("<title>", "<title>Newer "));
    execFileSync(process.execPath, [join(DIST, "../web/seal.js")], { env: { TRUNK_STAGING_DIR: outputDir } });
    await ui.open();
    await expect(page).toHaveTitle(/^Newer/);
    await expect.poll(async () => (await releases()).map((name) => name === first)).toEqual([false]);

    stop();
    await ui.open();
    await expect(page).toHaveTitle(/^Newer/);
    await ui.paste(adder("offline"));
    await ui.tab("Compare").click();
    await expect(page.getByRole("article", { name: "x86 XOP" })).toContainText("offline:");
  });
});
