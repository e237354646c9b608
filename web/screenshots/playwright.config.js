import { defineConfig } from "@playwright/test";

import tests from "../tests/playwright.config.js";

export default defineConfig({ ...tests, testDir: ".", timeout: 600_000 });
