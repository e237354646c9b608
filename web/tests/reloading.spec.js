// A reload shows what was in sight, however far the address lags behind.
import { setTimeout as sleep } from "node:timers/promises";

import { expect } from "@playwright/test";

import { adder, fragment, test } from "./playground.js";

const THEIRS = fragment({ request: { source: adder("theirs") } });

/** Yew waits for a timer after a turn that was long by the clock. This holds that timer, and gives what lets it go. */
async function pauseDrawing(ui) {
  const resume = await ui.page.evaluateHandle(() => {
    const [start, { now }, held] = [setTimeout, Date, []];
    let ahead = 0;
    Date.now = () => now() + (ahead += 100);
    globalThis.setTimeout = (then, delay) => (delay > 0 ? start(then, delay) : -held.push(then));
    return () => {
      [globalThis.setTimeout, Date.now] = [start, now];
      held.forEach((then) => then());
    };
  });
  await ui.tab("Rules").click();
  return () => resume.evaluate((go) => go());
}

/** Keeps the page from ever being quiet, which is when the address would follow. */
const stopTimers = (page) =>
  page.evaluate(() => {
    const start = setTimeout;
    globalThis.setTimeout = (then, delay) => (delay > 100 ? 0 : start(then, delay));
  });

test("a reload finds the views and the search that came just before it", async ({ ui, page }) => {
  await ui.open();
  await ui.tab("Compare").click();
  await expect(page).toHaveURL(/#v1:/);
  await stopTimers(page);
  for (const name of ["Assembly", "Rules"]) await ui.tab(name).click();
  const search = page.getByRole("searchbox", { name: "Search the rules" });
  await search.fill("splat");
  await page.reload();
  await expect(ui.tab("Assembly")).toHaveAttribute("aria-selected", "true");
  await expect(search).toHaveValue("splat");
});

test("a slow reload finds the last text, as one's own, though the address changed meanwhile", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("first"));
  await ui.writeRules("// mine");
  await ui.target("AVX2").check();
  await ui.settled();
  await page.route(ui.address, async (route) => {
    await sleep(2000);
    await route.continue();
  });
  await ui.paste(adder("second"));
  await page.reload();
  await expect(ui.assembly).toContainText("second:");
  await expect(ui.alert).toHaveCount(0);
  await ui.paste(adder("third"));
  await expect(ui.drafts).toHaveText([/@third/]);
});

test("a reload finds text that the page had no turn to draw", async ({ ui, page }) => {
  await ui.open();
  await pauseDrawing(ui);
  await ui.paste(adder("last"));
  await expect(ui.drafts).toHaveCount(0);
  await page.reload();
  await expect(ui.assembly).toContainText("last:");
  await expect(ui.drafts).toHaveText([/@last/]);
});

test("so does Back, from a link that came before that turn", async ({ ui, page }) => {
  await ui.open();
  const resume = await pauseDrawing(ui);
  await ui.paste(adder("last"));
  await page.evaluate((hash) => void (location.hash = hash), THEIRS);
  await resume();
  await expect(ui.assembly).toContainText("theirs:");
  await page.goBack();
  await expect(ui.assembly).toContainText("last:");
});

test("one's own earlier link, followed in the same tab, shows what it holds", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("shared"));
  const link = await ui.share();
  await ui.paste(adder("later"));
  await page.goto(`${ui.address}page.css`);
  await ui.open(link);
  await expect(ui.assembly).toContainText("shared:");
});

test("a link that is reloaded before the page has started is not taken for the page before it", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(adder("mine"));
  await page.goto(`${ui.address}page.css`);
  await page.route("**/app-*.js", (route) => route.fulfill({ status: 404 }));
  await page.goto(ui.address + THEIRS);
  await expect(page.getByText("Loading whyasm")).toBeVisible();
  await page.unrouteAll();
  await page.reload();
  await expect(ui.assembly).toContainText("theirs:");
});

test("a reload after a click on a page whose engine never came opens the example", async ({ ui, context, page }) => {
  await context.route("**/worker.js", (route) => route.fulfill({ status: 404 }));
  await ui.open();
  await ui.tab("Rules").click();
  await context.unrouteAll();
  await page.reload();
  await expect(ui.assembly).toContainText("pair:");
});
