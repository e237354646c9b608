// The copy that the service worker keeps: hosts that fail in each way, and releases that follow one another.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { expect, test } from "@playwright/test";
import sirv from "sirv";

import { DIST, Playground, adder } from "./playground.js";

/** @import { Page } from "@playwright/test" */
/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @typedef {(request: IncomingMessage, response: ServerResponse, serve: () => void) => unknown} Manner */

const FOLDER = "/some/folder/";
/** The files whose names are the same in every release. */
const UNHASHED = ["page.css", "scripts.js", "shared.js", "later.css", "later.js", "worker.js"];

/** @type {Manner} */
const well = (_request, _response, serve) => serve();

/** @type {Record<string, Manner>} */
const FAILURES = {
  "drops the connection": (request) => request.socket.destroy(),
  "never answers": () => {},
  "stops halfway": (_, response) => response.writeHead(200, { "content-type": "text/html" }).write("<!doctype html>"),
  "answers 500": (_, response) => response.writeHead(500).end("Internal Server Error"),
  "answers 503": (_, response) => response.writeHead(503).end("Service Unavailable"),
};

class Host {
  manner = well;
  /** @type {string[]} */
  asked = [];
  address = "";
  folder = "";
  server = createServer((request, response) => {
    request.url = request.url?.slice(FOLDER.length - 1);
    this.asked.push(request.url ?? "");
    this.manner(request, response, () => sirv(this.folder, { dev: true })(request, response));
  });

  /**
   * Serves a release that has its name in its title, and at the end of each unhashed file.
   * @param {string} name
   */
  publish(name) {
    const folder = test.info().outputPath(name);
    cpSync(DIST, folder, { recursive: true, filter: (path) => path !== join(DIST, "clang") });
    symlinkSync(join(DIST, "clang"), join(folder, "clang"));
    const index = join(folder, "index.html");
    writeFileSync(index, readFileSync(index, "utf8").replace("<title>", `<title>${name} `));
    for (const file of UNHASHED) appendFileSync(join(folder, file), `\n/*${name}*/`);
    execFileSync(process.execPath, [join(DIST, "../web/seal.js")], { env: { TRUNK_STAGING_DIR: folder } });
    this.folder = folder;
  }
}

/** @type {Host} */
let host;

test.use({ serviceWorkers: "allow" });

test.beforeEach(async () => {
  host = new Host();
  await once(host.server.listen(0, "127.0.0.1"), "listening");
  host.address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (host.server.address()).port}${FOLDER}`;
  host.publish("first");
});

test.afterEach(() => {
  host.server.closeAllConnections();
  host.server.close();
});

/**
 * The releases that are kept, once no service worker is on its way in.
 * @param {Page} page
 */
const keptReleases = (page) =>
  page.evaluate(async () => {
    const { installing, waiting, active } = await navigator.serviceWorker.ready;
    if (installing || waiting || active?.state !== "activated") return [];
    const pages = await Promise.all((await caches.keys()).map((cacheName) => caches.match("index.html", { cacheName })));
    const texts = await Promise.all(pages.map((kept) => kept?.text()));
    return texts.flatMap((text) => text?.match(/(?<=<title>)\w+/) ?? []);
  });

/**
 * The release of each unhashed file, if the page were to ask for it now.
 * @param {Page} page
 */
const releasesOfFiles = (page) =>
  page.evaluate((names) => {
    const releaseOf = async (/** @type {string} */ name) => (await (await fetch(name)).text()).match(/(\w+)\*\/$/)?.[1];
    return Promise.all(names.map((name) => releaseOf(name).catch(() => "none")));
  }, UNHASHED);

/**
 * @param {Page} page
 * @param {string} release
 */
async function expectVisit(page, release, address = host.address) {
  const ui = new Playground(page, address);
  // The same address with its fragment would be no new visit.
  await page.goto("about:blank");
  await ui.open();
  await expect(page).toHaveTitle(new RegExp(`^${release} `));
  expect(await releasesOfFiles(page)).toEqual(UNHASHED.map(() => release));
  return ui;
}

/** @param {Page} page */
async function firstVisit(page) {
  await expectVisit(page, "first");
  await expect.poll(() => keptReleases(page)).toEqual(["first"]);
}

/**
 * Uses both workers, and every family.
 * @param {Playground} ui
 */
async function expectWholeEngine(ui) {
  await ui.paste(adder("offline"));
  await ui.tab("Compare").click();
  await expect(ui.page.getByRole("article", { name: "x86 XOP" })).toContainText("offline:");
  await ui.tab("Assembly").click();
  for (const [target, last] of [["gfx900", "s_setpc_b64"], ["v66", "jumpr"], ["SSE2", "retq"]]) {
    await ui.target(target).click();
    await expect(ui.assembly).toContainText(last);
  }
}

for (const [failure, manner] of Object.entries(FAILURES)) {
  test(`the page opens from its copy when the host ${failure}, and asks it for no further file`, async ({ page }) => {
    await firstVisit(page);
    Object.assign(host, { manner, asked: [] });
    await expectWholeEngine(await expectVisit(page, "first"));
    expect(new Set(host.asked.filter((path) => path !== "/offline.js"))).toEqual(new Set(["/"]));
  });
}

test("the page opens from its copy on a host that redirects index.html to the folder", async ({ page }) => {
  host.manner = (request, response, serve) => (request.url === "/index.html" ? response.writeHead(308, { location: FOLDER }).end() : serve());
  await firstVisit(page);
  await expectVisit(page, "first", `${host.address}index.html`);
  host.manner = FAILURES["drops the connection"];
  for (const path of ["", "index.html", "?embed"]) await expectVisit(page, "first", host.address + path);
});

test("a new release shows at the next visit, and then takes the old one's place", async ({ page }) => {
  await firstVisit(page);
  host.publish("second");
  await expectVisit(page, "second");
  await expect.poll(() => keptReleases(page)).toContain("second");
  host.publish("third");
  await expectVisit(page, "third");
  await expect.poll(() => keptReleases(page)).toContain("third");
  expect(await keptReleases(page)).not.toContain("first");
  host.manner = FAILURES["answers 503"];
  await expectWholeEngine(await expectVisit(page, "third"));
});

test("an open page keeps to its release when another tab gets a newer one", async ({ page, context }) => {
  await firstVisit(page);
  host.publish("second");
  const other = await context.newPage();
  await expectVisit(other, "second");
  await expect.poll(() => keptReleases(other)).toEqual(["first", "second"]);
  const browser = await context.newCDPSession(page);
  await browser.send("ServiceWorker.enable");
  await browser.send("ServiceWorker.stopAllWorkers");
  expect(await releasesOfFiles(page)).toEqual(UNHASHED.map(() => "first"));
  expect(await releasesOfFiles(other)).toEqual(UNHASHED.map(() => "second"));
});

test("a visit that began on the copy stays on it when the host comes back with a new release", async ({ page }) => {
  await firstVisit(page);
  host.publish("second");
  host.manner = (request, response, serve) => (request.url === "/" ? response.writeHead(503).end() : serve());
  await expectWholeEngine(await expectVisit(page, "first"));
  await expect.poll(() => keptReleases(page)).toEqual(["first", "second"]);
  expect(await releasesOfFiles(page)).toEqual(UNHASHED.map(() => "first"));
});

test("a release that is half uploaded is not kept, and a visit to it borrows nothing from the old one", async ({ page }) => {
  await firstVisit(page);
  const old = host.folder;
  host.publish("second");
  host.manner = (request, response, serve) => (request.url === "/page.css" ? sirv(old, { dev: true })(request, response) : serve());
  await page.goto("about:blank");
  await new Playground(page, host.address).open();
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await expect.poll(() => keptReleases(page)).toEqual(["first"]);
  host.manner = FAILURES["drops the connection"];
  expect(await releasesOfFiles(page)).toEqual(UNHASHED.map(() => "none"));
  await expectVisit(page, "first");
});

test("clang is fetched once and only when asked for, and then works offline and in the next release", async ({ page }) => {
  test.slow();
  const askedForClang = () => host.asked.splice(0).filter((name) => name.startsWith("/clang/"));
  const expectCompiled = async (ui, factor) => {
    await ui.paste(`int f(int x) { return x * ${factor}; }`, ui.program);
    await expect(ui.assembly).toContainText(`$${factor}`, { timeout: 80_000 });
  };
  await firstVisit(page);
  const ui = new Playground(page, host.address);
  await ui.example("Start from C");
  await ui.paste("int f(int x) { return x * 1001; }", ui.program);
  await expect(ui.programPane).toContainText("Download clang");
  expect(askedForClang()).toEqual([]);
  await ui.fetchClang();
  expect(askedForClang().length).toBeGreaterThan(3);

  host.manner = FAILURES["drops the connection"];
  await expectCompiled(await expectVisit(page, "first"), 1002);
  host.manner = well;
  host.publish("second");
  await expectVisit(page, "second");
  await expect.poll(() => keptReleases(page)).toEqual(["second"]);
  await expectCompiled(await expectVisit(page, "second"), 1003);
  expect(askedForClang()).toEqual([]);
});
