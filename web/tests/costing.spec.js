// Figures beside the assembly, the Cost view, what a change costs, and the choice of a processor.
import { expect } from "@playwright/test";

import { PAIR_SPLAT, addToWorkers, test } from "./playground.js";

const FUSED = `define float @f(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}
`;

const LANES = "define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {\n  %r = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %a, <4 x i32> %b)\n  ret <4 x i32> %r\n}\n";

const TWO_CHAINS = `product:
  movl $1, %eax
  movl $1, %ecx
.Lround:
  imulq (%rdi), %rax
  imulq 8(%rdi), %rcx
  imulq 16(%rdi), %rax
  imulq 24(%rdi), %rcx
  addq $32, %rdi
  decl %esi
  jg .Lround
  imulq %rcx, %rax
  retq
`;

const figures = (ui) => ui.assembly.locator("[data-cost]");
const view = (ui) => ui.assemblyPane.locator(".costs");
const drawing = (ui, name) => view(ui).getByRole("figure").filter({ hasText: name }).first();

test.beforeEach(({ ui }) => ui.open());

test("a loop has its figure, and an instruction its latency on hover", async ({ ui, page }) => {
  await expect(figures(ui)).toHaveCount(0);
  await ui.example("A chain of multiplications");
  await expect(figures(ui)).toHaveAttribute("data-cost", "≈ 12 cycles");
  await expect(figures(ui)).toHaveText(/^\.LBB0_1:/);
  await ui.row("imulq").getByText("imulq").hover();
  await expect(page.getByRole("tooltip")).toContainText("Estimated for Skylake: latency 8 (5 to load, then 3)");
  await ui.target("XOP").check();
  await expect(figures(ui)).toHaveAttribute("data-cost", "≈ 24 cycles");
  await ui.assemblyPane.getByRole("checkbox", { name: "Directives" }).check();
  await expect(figures(ui)).toHaveText(/^\.LBB0_1:/);
});

test("the assembly is painted while its costs are still being worked out", async ({ ui, context }) => {
  await addToWorkers(context, `addEventListener("message", (event) => {
    if (event.data.includes('"Figures"')) event.stopImmediatePropagation();
  });`);
  await ui.page.reload();
  await ui.menu.selectOption({ label: "A chain of multiplications" });
  await expect(ui.row("imulq")).toBeVisible();
  await expect(figures(ui)).toHaveCount(0);
  await ui.paste(LANES);
  await expect(ui.row("ret")).toBeVisible();
  await expect(ui.row("imulq")).toHaveCount(0);
});

test("the Cost view names the chain, and draws it, a timeline and the ports", async ({ ui, openElsewhere }) => {
  await ui.example("A chain of multiplications");
  await ui.tab("Cost").click();
  await expect(view(ui)).toContainText("12 cycles an iteration, estimated for Skylake; limited by the chain carried through rax");
  await expect(drawing(ui, "Dependences").locator(".arc.critical")).toHaveCount(4);
  await expect(drawing(ui, "Dependences").locator(".arc.critical.carried")).toHaveCount(1);
  await expect(drawing(ui, "Timeline").locator("[data-line]", { hasText: "imulq 8(" })).toHaveCount(4);
  await expect(drawing(ui, "Pressure on each port")).toContainText("port 1");

  await drawing(ui, "Dependences").locator("text", { hasText: "addq $32" }).click();
  await expect(ui.why.getByRole("heading", { level: 3 })).toContainText("addq $32");

  await view(ui).getByRole("combobox", { name: "Model" }).selectOption({ label: "Zen 3" });
  await expect(view(ui)).toContainText("estimated for Zen 3");
  await expect(view(await openElsewhere(await ui.share()))).toContainText("estimated for Zen 3");
});

test("pasted assembly is costed beside ours, and stays text", async ({ ui }) => {
  await ui.example("A chain of multiplications");
  await ui.tab("Cost").click();
  await ui.paste(TWO_CHAINS, ui.otherAssembly);
  await expect(view(ui).locator(".answer")).toHaveText(
    "This code: about 6 cycles an iteration on Skylake. whyasm's: about 12 cycles an iteration on Skylake.",
  );
  await ui.paste(TWO_CHAINS.replaceAll(".Lround", '"<img src=x>"'), ui.otherAssembly);
  await ui.settled();
  await expect(view(ui).locator("img")).toHaveCount(0);
  await ui.paste("product:\n  vpaddd %zmm0, %zmm1, %zmm2\n  retq\n", ui.otherAssembly);
  await expect(view(ui)).toContainText("No estimate");
});

test("a kernel has its occupancy, what limits it, and its waits", async ({ ui }) => {
  await ui.example("Registers against waves");
  await expect(figures(ui).first()).toHaveAttribute("data-cost", "occupancy 10");
  await ui.tab("Cost").click();
  await expect(view(ui)).toContainText(/24 VGPRs, \d+ SGPRs, 1024 bytes of LDS, no scratch/);
  await view(ui).getByText(/^Waits for memory/).click();
  await expect(view(ui).getByRole("listitem").filter({ hasText: "vmcnt(2)" }).first()).toContainText("waits for global_load");

  await ui.edit("[256 x", "[4096 x");
  await expect(view(ui).getByText("Occupancy 4 of 10", { exact: true })).toBeVisible();
  await expect(drawing(ui, "Waves").locator(".over")).toHaveCount(1);
});

test("a loop on Hexagon has its packets, bytes, slots and stalls", async ({ ui }) => {
  await ui.example("A chain of multiplications");
  await ui.target("v66").check();
  await ui.tab("Cost").click();
  await expect(view(ui)).toContainText(/issuing \d+ packets.*\d+ bytes, \d+ of \d+ slots used, no stalls/);
});

test("a card says what its rule saved, and its switch what that costs", async ({ ui }) => {
  await expect(ui.card(PAIR_SPLAT)).toContainText("this rule saves 3 instructions and about 3 cycles on Skylake");
  await ui.card(PAIR_SPLAT).getByRole("switch").click();
  await expect(ui.assemblyPane.locator(".what-if")).toContainText("about 5 cycles on Skylake, up from 2");
});

test("a rule of the reader's own shows its change in cost", async ({ ui }) => {
  await ui.paste("define i32 @f(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}\n");
  await ui.writeRules("/// Always multiplies.\nrule mine match (mul:i32 a #k) gives (IMUL.imm k a)");
  await expect(ui.assemblyPane.locator(".what-if")).toContainText("about 3 cycles on Skylake, up from 1");
});

test("Compare marks the fastest on one processor", async ({ ui }) => {
  await ui.paste(LANES);
  await ui.tab("Compare").click();
  const column = (title) => ui.assemblyPane.locator(".columns > *").filter({ hasText: title });
  await expect(column("SSE4.1")).toContainText(/fastest on Skylake.*about 1 cycle on Skylake/);
  await expect(column("SSE2")).not.toContainText("fastest");
  await expect(column("XOP")).toContainText("on Piledriver");
});

test("a call that a feature would remove offers that feature", async ({ ui }) => {
  await ui.paste(FUSED);
  await ui.target("AVX2").check();
  await expect(ui.row("fmaf")).toBeVisible();
  await ui.assemblyPane.locator(".remedies").getByRole("button", { name: /fma\b/i }).first().click();
  await expect(ui.row("vfmadd")).toBeVisible();
});

test("a processor is chosen under Options, and IR keeps its own if that fits the button", async ({ ui, page }) => {
  await ui.paste(FUSED);
  await (await ui.panel("Options")).getByRole("combobox", { name: "Processor" }).selectOption("x86-64-v3");
  await page.keyboard.press("Escape");
  await expect(ui.row("vfmadd")).toBeVisible();
  await expect(ui.target("x86-64-v3")).toBeChecked();

  await ui.paste(FUSED.replace(") {", ') "target-cpu"="haswell" {'));
  await ui.target("SSE4.1").check();
  await expect(ui.row("fmaf")).toBeVisible();
  await ui.target("AVX2").check();
  await expect(ui.row("vfmadd")).toBeVisible();
});
