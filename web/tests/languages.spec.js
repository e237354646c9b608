import { expect } from "@playwright/test";

import { test } from "./playground.js";

test.beforeEach(({ ui }) => ui.open());

test("machine IR is run through the pass, and its anchor explained", async ({ ui, page }) => {
  await ui.menu.selectOption({ label: "Anchors in machine IR" });
  await expect(page.getByRole("heading", { name: "Machine IR" })).toBeVisible();
  await expect(ui.assembly).toContainText("only offset promotion");
  await ui.row("DWORDX2 %27, 1500").click();
  const card = ui.card("amdgpu.offset.promote");
  await expect(card).toContainText(/gfx1010's field holds -2048..2047.*gfx1100/);
  await expect(ui.editor.locator(".origin")).toHaveText([/^%7:vreg_64 = GLOBAL_LOAD/]);
  await card.getByRole("switch").click();
  await expect(ui.assembly).not.toContainText("%27");
});
