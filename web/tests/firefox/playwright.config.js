// Playwright only runs these tests. `firefox.js` drives the browser.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: ".",
  outputDir: "../../../test-results/firefox",
  // Starting Firefox costs more than any of these tests.
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Generous, as no test is about speed and a busy machine should not fail one.
  timeout: 240_000,
  expect: { timeout: 60_000 },
});
