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
  await ui.target("gfx1100").check();
  await expect(ui.assembly).toContainText("DWORDX2 %27, -3000");
  await card.getByRole("switch").click();
  await expect(ui.assembly).not.toContainText("%27");
});

test("Hexagon's packets show their bytes, from IR and from assembly", async ({ ui }) => {
  for (const label of ["Packets and a duplex", "Duplexes in assembly"]) {
    await ui.menu.selectOption({ label });
    await expect(ui.target("v66")).toBeChecked();
    await expect(ui.card("hexagon.duplex.form")).toContainText(/L1, slot 0.*class 4/);
    await expect(ui.assembly).toContainText(/without duplexes/);
  }
  await ui.paste("{ r8 = #1; r1 = #2 }\n{ r0 = #1; r0 = #2 }");
  await expect(ui.errors).toHaveText([/writes r0/]);
  await ui.row("r8 = #1").click();
  await expect(ui.card("hexagon.duplex.form")).toContainText("r8 is outside r0-r7 and r16-r23");
});
