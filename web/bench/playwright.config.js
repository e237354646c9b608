import { defineConfig } from "@playwright/test";

import tests from "../tests/playwright.config.js";

export default defineConfig({ ...tests, testDir: ".", fullyParallel: false, workers: 1, timeout: 600_000 });
