// The tests' `test`, with tabs of a stock Firefox. Puppeteer drives it over WebDriver BiDi: Playwright needs a patched
// build, or commands that the extended support release lacks.
import { test as base, expect } from "@playwright/test";
import puppeteer from "puppeteer-core";

import { DIST, serve } from "../playground.js";

/** @import { Fixtures } from "@playwright/test" */
/** @import { Browser, BrowserContext, KeyInput, Page } from "puppeteer-core" */

const PATIENCE_MS = 60_000;

export const EDITOR = '[aria-label="LLVM IR"][role="textbox"]';
export const ASSEMBLY = '.pane.assembly [role="textbox"]';

/**
 * The selector of what has this role and this accessible name.
 * @param {string} role
 * @param {string} name
 */
export const named = (role, name) => `::-p-aria([name="${name}"][role="${role}"])`;

export class Tab {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** Waits until the engine has nothing left to do, after which nothing moves under the pointer. */
  async settled() {
    await this.page.waitForSelector('main[aria-busy="false"]');
  }

  /**
   * Asserts on the text of all that a selector finds, until that holds.
   * @param {string} selector
   */
  expect(selector) {
    const text = () => this.page.$$eval(selector, (found) => found.map((element) => element.textContent).join(" "));
    return expect.poll(text, { message: selector });
  }

  /** @param {string} selector */
  async click(selector) {
    await this.settled();
    await this.page.locator(selector).click();
  }

  /** @param {KeyInput} key */
  async shortcut(key) {
    const modifier = process.platform === "darwin" ? "Meta" : "Control";
    await this.page.keyboard.down(modifier);
    await this.page.keyboard.press(key);
    await this.page.keyboard.up(modifier);
  }

  /** @param {string} field */
  async selectAll(field) {
    await this.click(field);
    await this.shortcut("a");
  }

  /**
   * Types over a field's text, key by key.
   * @param {string} text
   */
  async type(text, field = EDITOR) {
    await this.selectAll(field);
    await this.page.keyboard.type(text);
  }

  async reload() {
    await this.page.bringToFront();
    await this.page.reload();
    await this.settled();
  }
}

/**
 * @typedef {object} Own
 * @property {(where?: { address?: string, beside?: Tab }) => Promise<Tab>} open opens the page in a profile that has
 * nothing stored, or in that of another tab
 * @property {Awaited<ReturnType<typeof serve>>} site
 * @property {Tab} tab the page, opened
 */

/** @type {Fixtures<Own, { firefox: Browser }>} */
const fixtures = {
  firefox: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const executablePath = process.env.FIREFOX;
      if (!executablePath) throw new Error("Set $FIREFOX to the path of Firefox, or run `cargo xtask test`.");
      const defaultViewport = { width: 1440, height: 900 };
      const firefox = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport, timeout: 3 * PATIENCE_MS });
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker", timeout: 4 * PATIENCE_MS },
  ],

  // eslint-disable-next-line no-empty-pattern -- as above.
  site: async ({}, use) => {
    const site = await serve(DIST);
    await use(site);
    site.stop();
  },

  // Every test also checks that the page raises no error.
  open: async ({ firefox, site }, use) => {
    /** @type {BrowserContext[]} */
    const profiles = [];
    /** @type {unknown[]} */
    const faults = [];
    await use(async ({ address = site.address, beside } = {}) => {
      const profile = beside?.page.browserContext() ?? (await firefox.createBrowserContext());
      if (!beside) profiles.push(profile);
      const tab = new Tab(await profile.newPage());
      tab.page.setDefaultTimeout(PATIENCE_MS);
      tab.page.on("pageerror", (error) => faults.push(error));
      await tab.page.goto(address);
      await tab.settled();
      return tab;
    });
    expect.soft(faults).toEqual([]);
    for (const profile of profiles) await profile.close();
  },

  tab: async ({ open }, use) => use(await open()),
};

export const test = base.extend(fixtures);
