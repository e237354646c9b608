// The tests' `test`, which serves dist/, and the parts of the page by name.
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { deflateSync, gzipSync, inflateSync } from "node:zlib";

import { test as base, expect } from "@playwright/test";
import sirv from "sirv";

/** @import { BrowserContext, Fixtures, Page, PlaywrightTestArgs, PlaywrightWorkerArgs } from "@playwright/test" */

/** The page must work from any folder of a site, so it is never tested at the root. */
const FOLDER = "/some/folder/";

export const PAIR_SPLAT = "x86.build-vector.pair-splat";

/** @param {string} name */
export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

/**
 * A function that adds its arguments.
 * @param {string} name
 */
export const adder = (name) => `define i32 @${name}(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n`;

/**
 * A fragment made as docs/formats.md describes, without the page's help.
 * @param {object} content
 */
export const fragment = (content) => `#v1:${deflateSync(JSON.stringify(content)).toString("base64url")}`;

/**
 * The other way round.
 * @param {string} address
 */
export const linkOf = (address) => JSON.parse(`${inflateSync(Buffer.from(address.split("#v1:")[1] ?? fragment({ request: {} }).slice(4), "base64url"))}`);

/**
 * The lines that are in sight.
 * @param {import("@playwright/test").Locator} editor
 */
export const textOf = async (editor) => (await editor.locator(".cm-line").allTextContents()).join("\n");

export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));

/** The goal for all that is fetched before any input of the first family can be lowered and explained. */
export const FIRST_KILOBYTES = 1400;

/**
 * Whether a file is fetched before assembly can be shown. The service worker's own script is counted too.
 * @param {string} name
 */
export const isFirst = (name) => !/^(engine-|later\.)/.test(name);

/**
 * The gzipped size of the page's files that pass a test, clang apart.
 * @param {(name: string) => boolean} counts
 */
export const kilobytesOf = (counts) =>
  readdirSync(DIST).filter((name) => name !== "clang" && counts(name)).reduce((sum, name) => sum + gzipSync(readFileSync(`${DIST}/${name}`), { level: 9 }).length, 0) / 1000;

/**
 * Serves a folder, and gives its address and what stops that.
 * @param {string} folder
 */
export async function serve(folder) {
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(FOLDER)) return void response.writeHead(404).end();
    request.url = request.url.slice(FOLDER.length - 1);
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { address: `http://127.0.0.1:${port}${FOLDER}`, stop };
}

/**
 * Makes the workers run `fault` on any job that mentions `trigger`.
 * @param {BrowserContext} context
 * @param {string} fault
 */
export async function sabotage(context, fault, trigger = "@fatal") {
  const trap = `addEventListener("message", (event) => {
    if (event.data.includes(${JSON.stringify(trigger)})) { event.stopImmediatePropagation(); ${fault} }
  });`;
  await addToWorkers(context, trap);
}

/**
 * Makes the workers run `code` before their own.
 * @param {BrowserContext} context
 * @param {string} code
 */
export async function addToWorkers(context, code) {
  // From the disk, as `route.fetch` fails if it takes up an idle connection just as the server closes that.
  const body = code + readFileSync(`${DIST}/worker.js`, "utf8");
  await context.route("**/worker.js", (route) => route.fulfill({ body, contentType: "text/javascript" }));
}

/**
 * The reports of a worker of the test's own, with `"Declined"` for each that it cannot give.
 * @param {Page} page
 * @param {"starter" | "whole"} engine
 * @param {object[]} requests
 */
export const reportsInWasm = (page, engine, requests) =>
  page.evaluate(async ({ name, all }) => {
    const worker = new Worker("./worker.js", { type: "module", name });
    /** @type {() => Promise<string[]>} */
    const next = () => new Promise((resolve, reject) => Object.assign(worker, { onmessage: (/** @type {MessageEvent} */ { data }) => resolve(data), onerror: reject }));
    await next();
    const reports = [];
    for (const request of all) {
      worker.postMessage(JSON.stringify([request, "Report"]));
      const [message, ...pages] = (await next()).map((text) => JSON.parse(text));
      const { report, deciding_rules: rules } = message.Reply?.Report ?? {};
      reports.push(report ? { ...report, decisions: pages.flat().slice(0, rules.length), pictures: pages.flat().slice(rules.length) } : message);
    }
    return reports;
  }, { name: engine, all: requests });

export class Playground {
  /**
   * @param {Page} page
   * @param {string} address
   */
  constructor(page, address) {
    this.page = page;
    this.address = address;
    /** The addresses that it has fetched. @type {string[]} */
    this.asked = [];
    page.on("request", (request) => this.asked.push(request.url()));
    this.editor = page.getByRole("textbox", { name: "LLVM IR" });
    this.programPane = page.getByRole("region", { name: "Source", exact: true });
    this.program = this.programPane.getByRole("textbox", { name: "Source code" });
    this.assemblyPane = page.locator(".pane.assembly");
    this.assembly = this.assemblyPane.getByRole("textbox", { name: /^Assembly/ });
    this.summary = this.assemblyPane.locator(".summary");
    this.chosen = this.assembly.locator(".chosen");
    this.why = page.locator(".pane.why");
    this.diagnostics = page.getByRole("list", { name: "Diagnostics" }).getByRole("listitem");
    this.errors = page.locator(".diagnostics .error");
    this.menu = page.getByRole("combobox", { name: /^Open/ });
    this.drafts = this.menu.getByRole("option", { name: "Draft:" });
    this.rules = page.getByRole("textbox", { name: "Your rules" });
    this.otherAssembly = page.getByRole("textbox", { name: "Other assembly" });
    this.settings = page.getByRole("list", { name: "Changed settings" });
    this.lesson = page.getByRole("region", { name: "Lesson" });
    this.alert = page.getByRole("alert");
  }

  async open(address = this.address) {
    await this.page.goto(address);
    await this.settled();
  }

  /** Waits until the engine has nothing left to do. */
  async settled() {
    await expect(this.page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  }

  /**
   * Pastes over the IR, or over another editor's text.
   * @param {string} text
   */
  async paste(text, into = this.editor) {
    await into.press("ControlOrMeta+a");
    await into.evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, text);
  }

  /** @param {string} label */
  target(label) {
    return this.page.getByRole("radio", { name: label, exact: true });
  }

  /** @param {string | RegExp} text */
  row(text) {
    return this.assembly.locator(".row").filter({ hasText: text }).first();
  }

  /** @param {string} rule */
  card(rule) {
    return this.why.getByRole("article", { name: rule, exact: true }).first();
  }

  /** @param {string} name */
  tab(name) {
    return this.page.getByRole("tab", { name, exact: true });
  }

  /** @param {string} label */
  async example(label) {
    await this.menu.selectOption({ label });
    await this.settled();
  }

  /**
   * Replaces a piece of the IR wherever it stands, in sight or not.
   * @param {string} from
   * @param {string} to
   */
  async edit(from, to) {
    const { source } = linkOf(await this.share()).request;
    expect(source).toContain(from);
    await this.paste(source.replaceAll(from, to));
  }

  /** Accepts the offer of clang, and waits for its IR. */
  async fetchClang() {
    await this.programPane.getByRole("button", { name: /^Download clang \(27 MB\)$/ }).click();
    await expect(this.programPane.locator(".standing")).toHaveAttribute("data-kind", /current|refused/, { timeout: 80_000 });
    await this.settled();
  }

  /** @param {string} title */
  async draft(title) {
    await this.menu.selectOption(await this.drafts.filter({ hasText: `Draft: ${title},` }).first().getAttribute("value"));
    await this.settled();
  }

  /** @param {string} text */
  async writeRules(text) {
    await this.tab("Rules").click();
    await this.why.getByRole("button", { name: "Write your own" }).click();
    await this.paste(text, this.rules);
  }

  /**
   * Clicks boxes under Options.
   * @param {string[]} names
   */
  async tick(...names) {
    const options = await this.panel("Options");
    for (const name of names) await options.getByRole("checkbox", { name, exact: true }).click();
    await this.page.keyboard.press("Escape");
    await this.settled();
  }

  /**
   * Opens a panel of the top bar.
   * @param {string} name
   */
  async panel(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
    return this.page.getByRole("group", { name, exact: true });
  }

  /**
   * Chooses an entry under More, and gives what it copied.
   * @param {string} name
   */
  async copy(name) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await (await this.panel("More")).getByRole("button", { name }).click();
    const copied = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(copied).not.toBe("");
    return copied();
  }

  /** Presses Share, and gives what it copied. */
  async share() {
    await this.page.getByRole("button", { name: "Share", exact: true }).click();
    await expect(this.page.getByText("Link copied.")).toBeVisible();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/**
 * @typedef {object} Own
 * @property {string} site the page's address
 * @property {Playground} ui the page, not opened yet
 * @property {(link: string) => Promise<Playground>} openElsewhere opens a link in a browser that has nothing stored
 */

/** @type {Fixtures<Own, {}, PlaywrightTestArgs, PlaywrightWorkerArgs>} */
const fixtures = {
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const { address, stop } = await serve(DIST);
    await use(address);
    stop();
  },

  // Every test also checks that the page raises no error, keeps to its policy, and asks for nothing outside its folder.
  ui: async ({ page, context, site }, use) => {
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!request.url().replace(/^blob:.*/, site).startsWith(site)) faults.push(`asked for ${request.url()}`);
    });
    await use(new Playground(page, site));
    expect(faults).toEqual([]);
  },

  openElsewhere: async ({ browser }, use) => {
    const context = await browser.newContext({ serviceWorkers: "block" });
    await use(async (link) => {
      const other = new Playground(await context.newPage(), link);
      await other.open();
      return other;
    });
    await context.close();
  },
};

export const test = base.extend(fixtures);
