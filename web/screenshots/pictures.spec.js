// `cargo xtask screenshots`: the README's picture, and the lessons as their readers see them.
import { expect } from "@playwright/test";

import { test } from "../tests/playground.js";

const VIEWPORTS = { wide: { width: 1440, height: 900 }, narrow: { width: 390, height: 844 } };

test("the README's picture", async ({ ui, page }) => {
  await page.setViewportSize({ width: 1440, height: 680 });
  await ui.open();
  await expect(ui.row("pair:")).toHaveAttribute("data-rule", /agrees/);
  await page.screenshot({ path: "docs/screenshot.png" });
});

for (const [shape, viewport] of Object.entries(VIEWPORTS)) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`the lessons, ${shape} and ${colorScheme}`, async ({ ui, page }) => {
      test.slow();
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      await ui.open();
      await (await ui.panel("Learn")).locator("b").first().click();
      for (let step = 1; await ui.lesson.count(); step++) {
        await ui.settled();
        // Verdicts come after a pause in typing.
        await page.waitForTimeout(1000);
        await page.screenshot({ path: `target/screenshots/${shape}-${colorScheme}-${`${step}`.padStart(2, "0")}.png` });
        await ui.lesson.locator(".primary").click();
      }
    });
  }
}
