// From other assembly to a verdict, a stepped counterexample and a report.
import { expect } from "@playwright/test";

import { addToWorkers, adder, fragment, reportsInWasm, test } from "./playground.js";

/** @import { Playground } from "./playground.js" */

const DOUBLE = `define void @double(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %source = getelementptr i16, ptr %from, i64 %i
  %x = load i16, ptr %source
  %y = shl i16 %x, 1
  %target = getelementptr i16, ptr %to, i64 %i
  store i16 %y, ptr %target
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}
`;

/** As it would be copied from a tracker. The fault is on line 8. */
const TRIPLES = `\`\`\`asm
double:
        xor     ecx, ecx
.L1:
        cmp     rcx, rdx
        jge     .L2
        movzx   eax, word ptr [rsi + 2*rcx]
        imul    eax, eax, 3
        mov     word ptr [rdi + 2*rcx], ax
        inc     rcx
        jmp     .L1
.L2:
        ret
\`\`\`
`;

const SUBTRACTS = "f:\n  mov eax, edi\n  sub eax, esi\n  ret\n";

/**
 * @param {Playground} ui
 * @param {string} source
 * @param {object} scene
 * @param {object} [request]
 */
const openOn = (ui, source, scene, request) => ui.open(ui.address + fragment({ request: { source, target: "sse2", ...request }, scene }));

/** @param {Playground} ui */
function partsOf({ page, assemblyPane }) {
  return {
    own: page.getByRole("list", { name: "Verdicts", exact: true }),
    other: page.getByRole("list", { name: "Verdicts on the other" }),
    current: assemblyPane.locator(".painted .current"),
    status: assemblyPane.getByRole("status"),
    field: (/** @type {string} */ name) => page.getByRole("textbox", { name, exact: true }),
    button: (/** @type {string} */ name) => assemblyPane.getByRole("button", { name, exact: true }),
    table: (/** @type {string} */ name) => page.getByRole("table", { name }),
  };
}

/** @param {Playground} ui */
async function copiedReport({ page }) {
  await expect(page.getByText("Bug report copied.")).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** @param {string} report */
const linkIn = (report) => /\(<(.*)>\)/.exec(report)?.[1] ?? "";

test("pasted Intel assembly leads to a stepped counterexample, and to a report whose link opens on it", async ({ ui, openElsewhere }) => {
  const { other, current, field, button, table } = partsOf(ui);
  await ui.open();
  await ui.paste(DOUBLE);
  await ui.tab("Check").click();
  await ui.paste(TRIPLES, ui.otherAssembly);
  await expect(other).toContainText("@double differs memory at %to[0] holds 3, not 2");
  await expect(ui.assemblyPane).toContainText(/Note: .*setting aside.*fence/);

  await button("Open in Run").click();
  await expect(current).toHaveText(/imul/);
  await expect(current).toHaveClass(/astray/);
  await expect(current).toHaveAttribute("data-line", /\b8$/);
  await expect(current).toBeInViewport();
  await expect(ui.tab("Run")).toBeFocused();
  await expect(field("i64 %n")).toHaveValue("1");
  await expect(field("i16 %from[]")).toHaveValue("1");
  await expect(table("Memory at %to").getByRole("cell")).toHaveText([/\d/, "2", "3"]);
  await expect(table("Registers").locator("mark").first()).toHaveText(/0003$/);
  await button("Step").click();
  await expect(current).toHaveText(/mov +word ptr/);
  await expect(ui.assemblyPane.locator(".stored mark")).toHaveText("03 00");
  await button("step 5, on line 8").click();
  await expect(current).toHaveText(/imul/);

  await button("Copy a bug report").click();
  const report = await copiedReport(ui);
  for (const part of [DOUBLE, TRIPLES, "llc -mtriple=x86_64", "%to[0]: the IR leaves 2, the code 3", "line 8: imul", "@double: agrees"]) {
    expect(report).toContain(part);
  }
  await expect(partsOf(await openElsewhere(linkIn(report))).current).toHaveText(/imul/);
});

test("the link of a counterexample opens on its function, its code and its step", async ({ ui, openElsewhere }) => {
  await openOn(ui, adder("first") + DOUBLE, { code: "check", other_assembly: `first:\n  lea eax, [rdi + rsi]\n  ret\n${TRIPLES.replace(/```.*\n/g, "")}` });
  await partsOf(ui).button("Open in Run").click();
  await expect(partsOf(ui).current).toHaveText(/imul/);
  const elsewhere = await openElsewhere(await ui.share());
  await expect(partsOf(elsewhere).current).toHaveText(/imul/);
  await expect(elsewhere.page.getByRole("combobox", { name: "Function" })).toHaveValue("double");
  await expect(partsOf(elsewhere).field("i16 %from[]")).toHaveValue("1");
});

test("memory is typed, shown in each notation with what differs first, and shrunk", async ({ ui, page }) => {
  const { field, button, table, status } = partsOf(ui);
  await openOn(ui, DOUBLE, { code: "run", other_assembly: TRIPLES, runs_other: true });
  await field("i64 %n").fill("9");
  await field("i16 %from[]").fill("0, 70000");
  await expect(status).toContainText("the memory at %from: 70000 does not fit in 16 bits");
  await expect(field("i16 %from[]")).toHaveValue("0, 70000");

  await field("i16 %from[]").fill("[7] = -5");
  const [memory, wrong] = [table("Memory at %to"), table("Memory at %to").locator(".wrong")];
  await expect(memory.getByRole("rowheader")).toHaveText(["[7]", "[0]", "[1]", "[2]"]);
  for (const [notation, value] of [["Unsigned", "65521"], ["Hex", "0xfff1"], ["Signed", "-15"]]) {
    await page.getByRole("combobox", { name: "Notation" }).selectOption(notation);
    await expect(wrong).toHaveText([value]);
  }
  await page.getByRole("checkbox", { name: "Show all 9 elements" }).first().check();
  await expect(memory.getByRole("rowheader")).toHaveCount(9);

  await button("Shrink the input").click();
  await expect(field("i16 %from[]")).toHaveValue("[7] = 1");
  await expect(field("i64 %n")).toHaveValue("8");
  await expect(wrong).toHaveText(["3"]);
});

test("lines that never ran are marked, in the other assembly and in whyasm's", async ({ ui }) => {
  const { own, other } = partsOf(ui);
  const source = `declare void @g()\ndefine i32 @f(i32 %a) {\n  %square = mul i32 %a, %a\n  %never = icmp eq i32 %square, 2\n  br i1 %never, label %odd, label %done
odd:\n  call void @g()\n  br label %done\ndone:\n  ret i32 %a\n}\n`;
  await openOn(ui, source, { code: "check", other_assembly: "f:\n  mov eax, edi\n  jmp .L1\n  neg eax\n.L1:\n  ret\n" });
  await expect(other).toContainText("3 of 4 instructions ran (never line 4)");
  await expect(ui.otherAssembly.locator(".never-ran")).toHaveText([/neg eax/]);
  await ui.paste("f:\n  mov eax, edi\n  ret\n", ui.otherAssembly);
  await expect(other).toContainText("every instruction ran");
  await expect(ui.otherAssembly.locator(".never-ran")).toHaveCount(0);

  await own.getByRole("button", { name: "Show what never ran" }).click();
  await expect(ui.chosen).toHaveClass(/never-ran/);
  await expect(ui.row("callq")).toHaveClass(/never-ran/);
  await expect(ui.row("imull")).not.toHaveClass(/never-ran/);
  await expect(ui.row("f:")).toHaveAttribute("data-rule", /agrees; \d+ of \d+ ran/);
});

test("the bug report is on the other assembly as it is now, also outside Check", async ({ ui, openElsewhere }) => {
  await openOn(ui, adder("f"), { other_assembly: SUBTRACTS });
  const report = await ui.copy("Copy as a bug report");
  expect(report).toContain("@f: differs");
  await expect(partsOf(await openElsewhere(linkIn(report))).other).toContainText("@f differs");

  await ui.paste(adder("f").replace("add", "sub"));
  await ui.settled();
  const next = await ui.copy("Copy as a bug report");
  expect(next).toContain("@f: agrees");
  expect(next).not.toContain("differs");
});

test("a report from Run has the input that is in sight", async ({ ui }) => {
  await openOn(ui, adder("f"), { code: "run", other_assembly: SUBTRACTS, runs_other: true, input: { seed: 0, arguments: ["40", "2"] } });
  await partsOf(ui).button("Copy a bug report").click();
  expect(await copiedReport(ui)).toContain("the IR returns 42, the code 38");
});

test("other assembly is checked and run for a function that whyasm refuses", async ({ ui, page, openElsewhere }) => {
  const { own, other, current, button, field, table } = partsOf(ui);
  const refused = adder("f").replace(") {", ') "split-stack" {');
  for (const source of [refused, adder("g") + refused]) {
    await page.goto("about:blank");
    await openOn(ui, source, { code: "check", other_assembly: SUBTRACTS });
    await expect(own).toContainText(/@f not run.*split-stack/);
    await expect(other).toContainText("@f differs");
    await button("Open in Run").click();
    await expect(current).toHaveText(/sub/);
    await field("i32 %a").fill("5");
    await expect(table("Results").getByRole("cell")).toHaveText(["6", "4"]);
    await expect(partsOf(await openElsewhere(await ui.share())).table("Results").getByRole("cell")).toHaveText(["6", "4"]);
  }
});

test("a call of a declared function says what it was given", async ({ ui, page }) => {
  await openOn(ui, "declare i32 @g(i32)\ndefine i32 @f() {\n  %r = call i32 @g(i32 5)\n  ret i32 %r\n}\n", {
    code: "run",
    other_assembly: "f:\n  push rax\n  mov edi, 5\n  call g\n  pop rcx\n  ret\n",
    runs_other: true,
  });
  await page.getByRole("slider").fill("3");
  await expect(ui.assemblyPane).toContainText("It calls @g(5)");
});

test("a wave's lanes have numbers, and those that are on come first", async ({ ui, page }) => {
  const code = "f:\n  s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n  s_mov_b64 s[4:5], exec\n  s_mov_b64 exec, 0x300\n  v_mov_b32 v2, 7\n  s_mov_b64 exec, s[4:5]\n  s_setpc_b64 s[30:31]\n";
  await openOn(ui, "define void @f() {\n  ret void\n}\n", { code: "run", other_assembly: code, runs_other: true, steps: 4 }, { target: "gfx900" });
  const lanes = partsOf(ui).table("Registers").getByRole("row", { name: /^v2/ }).locator(".lane");
  const described = () => lanes.evaluateAll((all) => all.map((lane) => `${lane.dataset.lane} ${lane.matches(".idle") ? "off" : lane.textContent}`));
  await expect.poll(async () => (await described()).slice(0, 4)).toEqual(["8 7", "9 7", "0 off", "1 off"]);
  await page.getByRole("checkbox", { name: "Show every lane" }).check();
  await expect(lanes).toHaveCount(64);
});

test("a kernel without its barrier differs, and a step shows the registers of its own wave", async ({ ui, page }) => {
  const source = `@shared = internal addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @swap(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="128,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %id, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %id, 64
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %partner
  %value = load i32, ptr addrspace(3) %theirs
  %out = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %value, ptr addrspace(1) %out
  ret void
}`;
  await ui.open();
  const request = { source, target: "gfx900" };
  const [{ assembly }] = await reportsInWasm(page, "whole", [request]);
  await openOn(ui, source, { code: "check", other_assembly: assembly.replace(/.*s_barrier.*\n/, "") }, request);
  const { button, current, table } = partsOf(ui);
  await button("Open in Run").click();
  await expect(current).toHaveText(/ds_read/);
  const waves = async () => [...new Set((await table("Registers").getByRole("rowheader").allTextContents()).map((name) => name.split(":")[0]))];
  const slider = page.getByRole("slider");
  const seen = [];
  for (const steps of ["1", `${await slider.getAttribute("max")}`]) {
    await slider.fill(steps);
    await expect(ui.assemblyPane.locator(".stepper")).toContainText(`${steps} of`);
    seen.push(await waves());
  }
  expect(seen.sort()).toEqual([["wave 0"], ["wave 1"]]);
});

const many = (/** @type {number} */ count) => Array.from({ length: count }, (_, index) => adder(`f${index}`)).join("");

test("verdicts come one by one, the chosen function's first, and typing stops the check", async ({ ui, context, page }) => {
  const { own } = partsOf(ui);
  // The check of this module never gets past its first part.
  await addToWorkers(context, `let isHeld = false;
    addEventListener("message", ({ data }) => (isHeld = data.includes("@f39")));
    const post = postMessage;
    self.postMessage = (texts) => { post(texts); while (isHeld && texts[0].startsWith('{"Part"')); };`);
  await page.addInitScript(() => {
    // The first worker is stopped too, when it changes to the whole engine.
    const { postMessage, terminate } = Worker.prototype;
    const checkers = new Set();
    Worker.prototype.postMessage = function (job) {
      if (job.includes('{"Verdicts"')) checkers.add(this);
      postMessage.call(this, job);
    };
    Worker.prototype.terminate = function () {
      if (checkers.has(this)) document.title = "stopped";
      terminate.call(this);
    };
  });
  await page.clock.install();
  await page.goto(ui.address + fragment({ request: { source: many(40) }, scene: { code: "check", function: "f25" } }));
  await expect(own.getByRole("listitem")).toHaveText([/@f25 agrees/]);
  await expect(ui.assemblyPane).toContainText("Checked 1 of 40 functions");

  // Time stands still, so neither the limit nor the next check can be what stops it.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 3000);
  await expect(page).not.toHaveTitle("stopped");
  await ui.paste(many(6));
  await page.clock.runFor(100);
  await expect(page).toHaveTitle("stopped");
  await page.clock.resume();
  await expect(ui.assemblyPane).toContainText("Checked 6 of 6 functions. Agree: 6.");
  await expect(ui.alert).toHaveCount(0);
});

test("Yours shows verdicts in a module that is too large to be checked unasked, and they lead to Run", async ({ ui }) => {
  test.slow();
  const steps = Array.from({ length: 1100 }, (_, index) => `  %x${index + 1} = mul i32 %x${index}, %b\n  store volatile i32 %x${index + 1}, ptr %p\n`);
  const source = `${adder("f")}define void @long(i32 %x0, i32 %b, ptr %p) {\n${steps.join("")}  ret void\n}\n`;
  const rules = "group combine\n/// Wrong.\nrule my.or match (add:i32 a b) gives (or a b)";
  await ui.page.goto(ui.address + fragment({ request: { source, rules }, scene: { side: "editor" } }));
  await expect(ui.why.getByRole("list", { name: "Verdicts" })).toContainText("@f differs", { timeout: 60_000 });
  await ui.why.getByRole("button", { name: "Open in Run" }).click();
  await expect(partsOf(ui).current).toHaveText(/orl/);
});
