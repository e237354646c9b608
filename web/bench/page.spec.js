// `cargo xtask bench --page`: prints the page's figures beside their goals. It fails only if it cannot measure.
import { expect } from "@playwright/test";

import { FIRST_KILOBYTES, fixture, isFirst, kilobytesOf, test } from "../tests/playground.js";

/** @import { Page } from "@playwright/test" */
/** @import { Playground } from "../tests/playground.js" */

const MODULE_LINES = 5000;

/** @type {(values: number[], share: number) => number} */
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** @type {(name: string, value: number, unit: string, goal?: number) => void} */
function report(name, value, unit, goal) {
  const verdict = goal === undefined ? "" : `${value <= goal ? "within" : "PAST"} the goal of ${goal} ${unit}`;
  console.log(`${name.padEnd(58)} ${value.toFixed(1).padStart(8)} ${unit}  ${verdict}`);
}

/**
 * The milliseconds from the event that `act` causes to the end of the frame that shows a text in a pane.
 * @param {Page} page
 * @param {{ event: string, pane: string, text: string }} watched
 * @param {() => Promise<unknown>} act
 */
async function untilPainted(page, watched, act) {
  const watch = await page.evaluateHandle(({ event, pane, text }) => {
    let start = 0;
    addEventListener(event, ({ timeStamp }) => (start = timeStamp), { capture: true, once: true });
    const content = /** @type {Element} */ (document.querySelector(`${pane} .cm-content`));
    /** @type {Promise<number>} */
    const time = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`${text} did not appear`)), 20_000);
      const observer = new MutationObserver(() => {
        if (!content.textContent?.includes(text)) return;
        observer.disconnect();
        // A task that is posted from a frame's callback runs once that frame is painted.
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      });
      observer.observe(content, { subtree: true, childList: true, characterData: true });
    });
    return { time };
  }, watched);
  await act();
  return watch.evaluate(({ time }) => time);
}

/**
 * Puts the cursor at the end of the first function's name, and gives that name.
 * @param {Playground} ui
 */
async function enterName(ui) {
  await ui.editor.press("ControlOrMeta+Home");
  await expect(ui.editor).toContainText(/define|name:|\w:/);
  const name = await ui.editor.evaluate((editor) => {
    for (const line of editor.querySelectorAll(".cm-line")) {
      const found = /^(?:define [^@]*@|name: |(?=\w+:$))(\w+)/.exec(line.textContent ?? "");
      if (!found) continue;
      const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      let [node, offset] = [/** @type {Text} */ (texts.nextNode()), found[0].length];
      while (offset > node.length) [offset, node] = [offset - node.length, /** @type {Text} */ (texts.nextNode())];
      getSelection()?.collapse(node, offset);
      return found[1];
    }
    throw new Error("no function is in sight");
  });
  await ui.settled();
  return name;
}

test("download", () => {
  report("All that x86 needs to be lowered and explained, gzipped", kilobytesOf(isFirst), "kB", FIRST_KILOBYTES);
  report("All files but clang, gzipped", kilobytesOf(() => true), "kB");
});

test("keystroke to painted assembly", async ({ ui, page }) => {
  await ui.open();
  const times = [];
  for (const label of await ui.menu.getByRole("option").allInnerTexts()) {
    await ui.example(label);
    await ui.assemblyPane.getByRole("tab").first().click();
    await ui.assemblyPane.locator(".cm-scroller").evaluate((scroller) => scroller.scrollTo(0, 0));
    let name = await enterName(ui);
    for (const key of "abcde") {
      name += key;
      times.push(await untilPainted(page, { event: "keydown", pane: ".assembly", text: name }, () => page.keyboard.press(key)));
      await page.waitForTimeout(40);
    }
  }
  report("Keystroke to painted assembly, median", quantile(times, 0.5), "ms", 33);
  report("Keystroke to painted assembly, 95th percentile", quantile(times, 0.95), "ms");
});

test("a long module", async ({ ui, page }) => {
  const [one] = /^define [^]*?^}\n/m.exec(fixture("dot.ll")) ?? [""];
  const copies = Math.ceil(MODULE_LINES / (one.split("\n").length - 1));
  const module = (/** @type {string} */ stem) => Array.from({ length: copies }, (_, index) => one.replace("@dot", `@${stem}${index}`)).join("");
  await ui.open();
  // By the first verdict, all of the page has loaded.
  await expect(ui.row("pair:")).toHaveAttribute("data-rule", /agrees/);
  const shown = [];
  for (const stem of ["one", "two", "three", "four", "five"]) {
    await ui.example("A pair, twice");
    shown.push(await untilPainted(page, { event: "paste", pane: ".assembly", text: stem }, () => ui.paste(module(stem))));
    await expect(ui.errors).toHaveCount(0);
  }
  report(`Paste of ${MODULE_LINES} lines to painted assembly, the first`, shown[0], "ms", 500);
  report(`Paste of ${MODULE_LINES} lines to painted assembly, median`, quantile(shown, 0.5), "ms", 500);

  let name = await enterName(ui);
  const echoes = [];
  for (const key of "abcdefghijklmnopqrstuvwxyz") {
    name += key;
    echoes.push(await untilPainted(page, { event: "keydown", pane: ".source", text: name }, () => page.keyboard.press(key)));
    await page.waitForTimeout(80);
  }
  report("Keystroke to painted character in it, median", quantile(echoes, 0.5), "ms", 33);
  report("Keystroke to painted character in it, 95th percentile", quantile(echoes, 0.95), "ms");

  await page.keyboard.press("a");
  const frames = await page.locator(".assembly .cm-scroller").evaluate(async (scroller) => {
    const lengths = [];
    for (let last = performance.now(); lengths.length < 120; last += lengths[lengths.length - 1]) {
      scroller.scrollTop += 60;
      await new Promise(requestAnimationFrame);
      lengths.push(performance.now() - last);
    }
    return lengths;
  });
  report("Frame while scrolling it as the engine works, median", quantile(frames, 0.5), "ms", 33);
  report("Frame while scrolling it as the engine works, 95th pct.", quantile(frames, 0.95), "ms");
});
