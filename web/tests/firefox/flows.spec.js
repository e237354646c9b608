// The main flows, in Firefox. Chromium's tests go into each of them in depth.
import { PAIR_SPLAT } from "../playground.js";
import { ASSEMBLY, EDITOR, named, test } from "./firefox.js";

/** @import { Tab } from "./firefox.js" */

/**
 * Types a function on one line, and waits for its assembly.
 * @param {Tab} tab
 * @param {string} name
 */
async function typeAdder(tab, name) {
  await tab.type(`define i32 @${name}(i32 %a, i32 %b) { %sum = add i32 %a, %b ret i32 %sum }`);
  await tab.expect(ASSEMBLY).toMatch(new RegExp(`${name}:.*leal`));
}

/** @param {string} rule */
const card = (rule) => `.pane.why article[aria-label="${rule}"]`;

test("the first screen shows assembly, which follows the target and a rule's switch", async ({ tab }) => {
  await tab.expect(ASSEMBLY).toContain("movddup");
  await tab.click(named("radio", "XOP"));
  await tab.expect(ASSEMBLY).toContain("vpermil2ps");
  await tab.click(named("radio", "SSE4.1"));
  await tab.expect(ASSEMBLY).toContain("movddup");
  await tab.click(`${card(PAIR_SPLAT)} [role="switch"]`);
  await tab.expect(`${card(PAIR_SPLAT)} .verdict`).toBe("off");
  await tab.expect(ASSEMBLY).toMatch(/insertps.*insertps/);
});

test("typed and pasted text is lowered, and a click on an instruction says why it is there", async ({ tab }) => {
  await tab.selectAll(EDITOR);
  await tab.shortcut("c");
  await typeAdder(tab, "typed");
  await tab.expect(ASSEMBLY).not.toContain("pair:");
  await tab.shortcut("v");
  await tab.expect(ASSEMBLY).toMatch(/typed:.*pair:/);
  await tab.click(`${ASSEMBLY} .row ::-p-text(leal)`);
  await tab.expect(".pane.why h3").toContain("leal");
  await tab.expect(".pane.why article").toContain("made it");
  await tab.expect(`${EDITOR} .origin`).toContain("add i32");
});

test("a link opens on the same text and target where nothing is stored", async ({ tab, open }) => {
  await typeAdder(tab, "shared");
  await tab.click(named("radio", "gfx900"));
  await tab.expect(ASSEMBLY).toContain("v_add_u32");
  await tab.click(named("button", "Share"));
  await tab.expect("body").toMatch(/Link copied|The link is in the address bar/);
  const other = await open({ address: await tab.page.evaluate(() => location.href) });
  await other.expect(EDITOR).toContain("@shared");
  await other.expect(ASSEMBLY).toMatch(/shared:.*v_add_u32/);
});

test("typed text survives a reload, for which the host is no longer needed", async ({ tab, site }) => {
  await typeAdder(tab, "kept");
  await tab.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  site.stop();
  await tab.reload();
  await tab.expect(EDITOR).toContain("@kept");
  await tab.expect(ASSEMBLY).toContain("kept:");
});

test("a reload finds the view that was chosen just before it", async ({ tab }) => {
  await typeAdder(tab, "f");
  await tab.page.evaluate(() => void (history.replaceState = () => {}));
  await tab.click(named("tab", "Stages"));
  await tab.reload();
  await tab.expect('.pane.assembly [aria-selected="true"]').toBe("Stages");
});

test("two tabs keep their own texts across a reload", async ({ tab, open }) => {
  await typeAdder(tab, "left");
  const other = await open({ beside: tab });
  await typeAdder(other, "right");
  await tab.reload();
  await tab.expect(ASSEMBLY).toContain("left:");
  await other.reload();
  await other.expect(ASSEMBLY).toContain("right:");
});

test("Run gives the IR's result and the machine's", async ({ tab }) => {
  await typeAdder(tab, "f");
  await tab.click(named("tab", "Run"));
  await tab.type("40", named("textbox", "i32 %a"));
  await tab.type("2", named("textbox", "i32 %b"));
  await tab.expect('table[aria-label="Results"] td').toBe("42 42");
});

test("a lesson opens, and its next step drives the page", async ({ tab }) => {
  await tab.click(named("button", "Learn"));
  await tab.click(":popover-open ::-p-text(A pair)");
  await tab.expect(".lesson").toContain("step 1 of");
  await tab.click(named("button", "Next"));
  await tab.expect(ASSEMBLY).toContain("movlhps");
});
