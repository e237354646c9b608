// A seeded random walk of clicks, pastes, reloads and Back, in two tabs. `WALKS=100..140` takes other seeds.
import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { Playground, adder, fragment, test } from "./playground.js";

const [FIRST, END] = (process.env.WALKS ?? "0..2").split("..").map(Number);
const STEPS = 150;

const showcase = (name) => readFileSync(new URL(`../../crates/${name.replace("/", "/showcase/")}`, import.meta.url), "utf8");

const TEXTS = [
  adder("f") + adder("g"),
  `; RUN: llc -mattr=+avx2\n; RUN: llc -mtriple=amdgcn -mcpu=gfx942\n; RUN: llc -mtriple=hexagon\n${adder("f")}`,
  `target triple = "arm64-apple-macosx"\n${adder("f")}`,
  `Look:\n\n\`\`\`\n${adder("f")}\`\`\`\n`,
  adder("f").replace("define", "defin"),
  "",
  ...["amdgpu/divergent.ll", "amdgpu/shader-sgprs.ll", "amdgpu/anchors.mir", "hexagon/duplex.s"].map(showcase),
];
const RULES = [
  "group combine\n/// Wrong.\nrule my.or match (add a b) gives (or a b)",
  "group combine\n/// Endless.\nrule my.loop match (add a b) gives (add b (add a b))",
  "/// For x86.\nrule my.pair match (build:4x32 a b a b) gives (MOVDDUP (build a b a a))",
  "/// Cut off.\nrule my.half match (add",
];
const LINKS = [
  fragment({ request: { source: adder("theirs"), target: "xop", disabled_rules: ["no.such.rule"], run_line: 3 } }),
  fragment({ request: { source: adder("theirs"), cpu: "gfx1030", rules: RULES[0] }, scene: { code: "run", steps: 99, position: 99 } }),
  fragment({ request: { source: adder("theirs"), language: "mir", run_pass: "none" }, scene: { side: "decisions", rule: "call.return", decision: 7 } }),
  "#v1:cut",
];

/** What leaves the page, and what deletes a draft because it was asked to. */
const NOT_CLICKED = /^(Open in Compiler|Download|Delete)/;
const CLICKED = "button, input[type=radio], input[type=checkbox], summary";
const MARK = /typed\d+x/g;

/** A number below `bound`, by the constants of a well-known linear congruential generator. */
function generator(seed) {
  let state = seed;
  return (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

class Walk {
  /** The mark in each typed text that must be in some draft, with the tab that typed it. */
  owed = new Map();
  typed = 0;

  constructor(seed) {
    this.below = generator(Math.imul(seed + 1, 0x9e3779b1));
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** A tab may replace what it typed itself, and nothing else. */
  release(ui, text) {
    for (const mark of text.match(MARK) ?? []) if (this.owed.get(mark) === ui) this.owed.delete(mark);
  }

  mark(ui) {
    const mark = `typed${this.typed++}x`;
    this.owed.set(mark, ui);
    return mark;
  }

  async paste(ui, editor, comment, text) {
    await editor.press("ControlOrMeta+Home");
    // Only the lines in sight are there to be read.
    await expect.poll(() => editor.evaluate((content) => content.closest(".cm-editor").querySelector(".cm-lineNumbers").innerText)).toMatch(/^1$/m);
    this.release(ui, await editor.innerText());
    await ui.paste(`${comment} ${this.mark(ui)}\n${text}`, editor);
  }

  /** A draft keeps only the rules that were discarded last. */
  async releaseRules(ui) {
    const draft = await ui.page.evaluate(() => JSON.parse(localStorage.getItem(history.state?.split(" ")[0]) ?? "{}"));
    this.release(ui, draft.discarded_rules ?? "");
  }

  async click(ui, within) {
    const found = await ui.page.evaluateHandle(([selector, share, banned]) => {
      const isOffered = (control) => !control.disabled && !new RegExp(banned).test(control.textContent);
      const all = [...document.querySelectorAll(selector)].filter(isOffered);
      return all[Math.floor(share * all.length)];
    }, [`${within} :is(${CLICKED})`, this.below(1000) / 1000, NOT_CLICKED.source]);
    if (await found.evaluate((control) => control?.textContent === "Discard")) await this.releaseRules(ui);
    await found.evaluate((control) => control?.click());
  }

  async travel(ui, delta) {
    // The entries before the page's first are not the page's.
    const target = await ui.page.evaluate((step) => navigation.entries()[navigation.currentEntry.index + step]?.key, delta);
    if (target) await (delta < 0 ? ui.page.goBack() : ui.page.goForward());
  }

  /** Each with its weight. */
  moves = [
    ...["header", ".targets", "#options", ".pane-head", ".pane.assembly", ".pane.why", "footer", ".lesson"].map((part) => [3, (ui) => this.click(ui, part)]),
    [5, (ui) => this.paste(ui, ui.editor, ";", this.pick(TEXTS))],
    [2, async (ui) => {
      await ui.tab("Assembly").or(ui.tab("After the pass")).click();
      await ui.tab("Rules").click();
      await ui.why.getByRole("button", { name: "Write your own" }).click();
      await this.paste(ui, ui.rules, "//", this.pick(RULES));
    }],
    [1, async (ui) => {
      await ui.tab("Check").click();
      await ui.settled();
      if (await ui.otherAssembly.isVisible()) await this.paste(ui, ui.otherAssembly, "#", "f:\n\tretq\n");
    }],
    [4, (ui) => ui.page.evaluate(([menu, option]) => {
      const of = (list, share) => list[Math.floor(share * list.length)];
      const select = of(document.querySelectorAll("select"), menu);
      select.value = of([...select.options].filter(({ disabled }) => !disabled), option)?.value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    }, [this.below(100) / 100, this.below(100) / 100])],
    [4, async (ui) => {
      const [x, y] = [this.below(1440), 150 + this.below(500)];
      await ui.page.mouse.move(x, y);
      if (await ui.page.evaluate((at) => document.elementFromPoint(...at)?.closest(".cm-line") !== null, [x, y])) await ui.page.mouse.click(x, y);
    }],
    [2, (ui) => ui.page.goto(ui.address + this.pick(LINKS))],
    [3, async (ui) => {
      await ui.page.goto(ui.address);
      await this.paste(ui, ui.editor, ";", this.pick(TEXTS));
    }],
    [2, (ui) => this.travel(ui, -1)],
    [1, (ui) => this.travel(ui, 1)],
    [2, (ui) => ui.page.reload()],
    [1, (ui) => this.reset(ui)],
    [6, (ui) => ui.settled()],
  ].flatMap(([weight, move]) => Array(weight).fill(move));

  async reset(ui) {
    await this.paste(ui, ui.editor, ";", adder("plain"));
    await ui.settled();
    await this.releaseRules(ui);
    const resets = ui.settings.getByRole("button", { name: /^(Reset|Discard|Drop|Switch back)/ });
    while (await resets.count()) {
      await resets.first().click();
      await ui.settled();
    }
    await ui.tab("Assembly").click();
    await expect(ui.assembly).toContainText("plain:");
  }

  async step(ui) {
    await this.pick(this.moves)(ui);
    await expect(ui.editor).toBeVisible();
    await ui.page.evaluate(() => document.querySelector(":popover-open")?.hidePopover());
    const stored = () => ui.page.evaluate(() => Object.values(localStorage).join());
    await expect.poll(async () => ((all) => [...this.owed.keys()].filter((mark) => !all.includes(mark)))(await stored())).toEqual([]);
  }
}

for (let seed = FIRST; seed < END; seed++) {
  test(`walk ${seed} never panics, keeps all typed text, and can always be reset`, async ({ ui, context }) => {
    test.setTimeout(400_000);
    const walk = new Walk(seed);
    const tabs = [ui, new Playground(await context.newPage(), ui.address)];
    const panics = [];
    for (const tab of tabs) {
      tab.page.on("console", (message) => message.text().includes("panicked") && panics.push(message.text()));
      tab.page.on("pageerror", (error) => panics.push(error.message));
      await tab.open();
    }
    for (let step = 0; step < STEPS; step++) {
      const tab = walk.pick(tabs);
      await walk.step(tab).finally(() => expect(panics).toEqual([]));
      await expect(tab.page.getByText("crashed")).toHaveCount(0);
    }
    for (const tab of tabs) await walk.reset(tab);
    expect(walk.typed).toBeGreaterThan(5);
  });
}
