import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: ".",
  testIgnore: "**/tests/firefox/**",
  outputDir: "../../test-results",
  fullyParallel: true,
  // By default, two cores would get one worker.
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, as no test is about speed and a busy machine should not fail one.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    // A service worker would hide requests from the tests that spoil them. It has tests of its own.
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
    // `cargo xtask test` finds the browser. Without one, Playwright uses its own.
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
