// Text as people paste it, and input that means harm.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";

import { expect } from "@playwright/test";

import { DIST, adder, fragment, reportsInWasm, test, textOf } from "./playground.js";

/** @type {(text: string, change: (line: string, index: number) => string) => string} */
const eachLine = (text, change) => text.trimEnd().split("\n").map(change).join("\n");

for (const { form, note, wrap } of [
  { form: "a bug report", note: "fences", wrap: (/** @type {string} */ ir) => `This is slow 🐌:\n\n\`\`\`llvm\n${ir}\`\`\`\nWhy?` },
  { form: "a quoted patch", note: "diff", wrap: (/** @type {string} */ ir) => `You wrote:\r\n${eachLine(ir, (line) => `> +${line}\r`)}` },
  { form: "a web page", note: "line numbers", wrap: (/** @type {string} */ ir) => eachLine(ir, (line, index) => `\u00a0${index + 1}\u00a0${line}`) },
]) {
  test(`${form} gives the clean text's code, and marks the text as pasted`, async ({ ui }) => {
    await ui.open();
    await ui.paste(adder("f"));
    await expect(ui.assembly).toContainText("f:");
    const clean = (await ui.assembly.textContent()) ?? "";
    await ui.paste(wrap(adder("f")));
    await expect(ui.diagnostics).toContainText([note]);
    await expect(ui.assembly).toHaveText(clean);
    await ui.row(/lea|add/).click();
    await expect(ui.editor.locator(".origin")).toHaveText(["%sum = add i32 %a, %b"]);

    await ui.paste(wrap(adder("f").replace("add", "frobnicate")));
    await expect(ui.editor.locator(".cm-lintRange-error")).toHaveText("frobnicate");
  });
}

test("a lit test offers its RUN lines, and a chosen target overrides its triple", async ({ ui, page }) => {
  await ui.open();
  const runs = "; RUN: llc -mattr=+avx2 < %s\n; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s\n";
  await ui.paste(`${runs}target triple = "aarch64"\n${adder("f")}`);
  await expect(ui.diagnostics).toContainText([/overrides the triple aarch64/]);
  await page.getByRole("combobox", { name: /^RUN line/ }).selectOption({ index: 2 });
  await expect(ui.summary).toContainText("gfx1100");
});

test("C and a GPU's intrinsic each get the way forward", async ({ ui }) => {
  await ui.open();
  await ui.paste("int twice(int x) { return 2 * x; }");
  await expect(ui.errors).toHaveText([/clang -O2 -S -emit-llvm/]);
  await ui.paste("define i32 @f() {\n  %id = call i32 @llvm.amdgcn.workitem.id.x()\n  ret i32 %id\n}");
  await expect(ui.errors).toHaveText([/these targets take it: gfx900/]);
});

test("a slip of the finger is underlined, and is not taken for prose or another language", async ({ ui }) => {
  await ui.open();
  const example = await textOf(ui.editor);
  for (const [text, word] of [
    [example.replace("define", "defin"), "defin"],
    [example.replace("@pair", "pair"), "pair"],
    [`g = global i32 7\n${example}`, "g"],
    [`${example}\natributes #0 = { nounwind }`, "atributes"],
  ]) {
    await ui.paste(text);
    await expect(ui.editor.locator(".cm-lintRange-error")).toHaveText([word]);
    await expect(ui.errors).toHaveText([/^Syntax error/]);
    await expect(ui.editor.locator(".set-aside")).toHaveCount(0);
  }
});

test("what is set aside is dimmed, and machine IR under a sentence keeps its first function", async ({ ui }) => {
  const machineIr = (name) => `---\nname: ${name}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n`;
  await ui.open();
  await ui.target("gfx1010").check();
  await ui.paste(`Here is what I have got.\n${machineIr("first")}${machineIr("second")}`);
  await expect(ui.assembly).toContainText(/first.*second/);
  await expect(ui.editor.locator(".set-aside")).toHaveText(["Here is what I have got."]);
  await expect(ui.editor.locator(".set-aside")).toHaveCSS("font-style", "italic");
  await ui.paste(machineIr("alone"));
  await expect(ui.assembly).toContainText("alone");
  await expect(ui.editor.locator(".set-aside")).toHaveCount(0);
});

test("prompts, bars, demangled names and pieces of a function are read", async ({ ui }) => {
  await ui.open();
  for (const [text, label] of [
    [`julia> @code_llvm f(1, 2)\n${adder("julia")}\njulia>`, "julia:"],
    [`In [3]: print(module)\n${adder("notebook")}\nIn [4]:`, "notebook:"],
    [`|\n${adder("table")}|`, "table:"],
    [adder("ns::sum(int, int)"), "ns::sum(int, int)"],
    ["%r = add i32 %x, %y", "pasted:"],
    [adder("open").replace("}", ""), "open:"],
  ]) {
    await ui.paste(text);
    await expect(ui.assembly).toContainText(label);
    await expect(ui.row(/lea|add/)).toBeVisible();
    await expect(ui.errors).toHaveCount(0);
    await expect(ui.diagnostics.first()).toContainText("Note");
  }
});

test("packets are coloured as assembly, and a click explains its own instruction", async ({ ui }) => {
  const listed = "       0:\t00 42 01 f3\tf3014200 { \tr0 = add(r1,r2)\n       4:\t03 c4 25 f3\tf325c403   \tr3 = sub(r4,r5) }\n";
  await ui.open();
  await ui.paste("{ r0 = add(r1,r2); r3 = sub(r4,r5) } // both\n");
  await ui.page.getByRole("button", { name: "Hexagon v66" }).click();
  await expect(ui.editor.locator(".tok-comment")).toHaveText(["// both"]);
  await expect(ui.editor.locator(".tok-keyword")).toHaveText(["add", "sub"]);
  await expect(ui.assembly).toContainText("r3 = sub(r4,r5)");
  for (const word of ["sub", "add"]) {
    await ui.editor.getByText(word).click();
    await expect(ui.why.getByRole("heading", { level: 3 })).toContainText(word);
  }
  await ui.paste(listed.replace("r0", "r7"));
  await expect(ui.assembly).toContainText(/r7 = add\(r1,r2\).*r3 = sub\(r4,r5\)/);
  await expect(ui.errors).toHaveCount(0);
});

test("a CPU's local variable moves to a GPU's private memory, and harmless flags of a RUN line pass", async ({ ui }) => {
  const local = "define i32 @f(i32 %x) {\n  %s = alloca i32\n  store volatile i32 %x, ptr %s\n  %v = load volatile i32, ptr %s\n  ret i32 %v\n}";
  await ui.open();
  await ui.paste(`; RUN: llc -mtriple=x86_64 -filetype=asm -fast-isel < %s\n${local}`);
  await ui.page.getByRole("combobox", { name: /^RUN line/ }).selectOption({ index: 1 });
  await expect(ui.assembly).toContainText("(%rsp)");
  await ui.settled();
  await expect(ui.diagnostics).toHaveCount(0);
  await ui.target("gfx900").check();
  await expect(ui.diagnostics).toHaveText([/^Note.*private memory/]);
  await expect(ui.row("f:")).toHaveAttribute("data-rule", /agrees/);
});

test("markup in every part of a link stays text, and the policy would stop it if it did not", async ({ ui, page }) => {
  const markup = "<img src=x id=injected onerror=alert(1)>";
  const rules = `/// ${markup}\nrule my.rule match (add a b) when same(a, b) else "${markup}" gives a`;
  const request = { source: `; ${markup}\n${adder(`"${markup}"`)}`, rules, cpu: markup, features: `$(id);${markup}` };
  const scene = { code: "check", side: "editor", function: markup, stage: markup, compared: [markup], other_assembly: markup, lesson: [markup, 9] };
  await ui.open(ui.address + fragment({ request, version: markup, assembly: markup, scene }));
  await expect(ui.card("my.rule")).toContainText(markup);
  await page.getByText("What has changed since").click();
  for (const name of ["Stages", "Assembly", "Why", "Decisions", "Compare"]) {
    await ui.tab(name).click();
    await ui.settled();
    await expect(page.locator("#injected")).toHaveCount(0);
  }
  expect(await ui.copy("Copy as a bug report")).toMatch(/\nllc [-\w=+,. ]+\n/);

  const blank = await page.context().newPage();
  await blank.goto(ui.address);
  await blank.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'ran'" })));
  await expect(blank).toHaveTitle(/^whyasm/);
});

for (const [stored, shown] of [["prepare", "legalise"], ["refine", "fold"], ["finish", "print"], ["peephole", "peephole"]]) {
  test(`a link to the stage ${stored} opens on ${shown}`, async ({ ui, page }) => {
    await ui.open(ui.address + fragment({ request: { source: adder("f") }, version: "0.1.0", scene: { code: "stages", stage: stored } }));
    await expect(page.getByRole("radio", { name: shown, exact: true })).toBeChecked();
  });
}

test("a link that inflates without end is refused", async ({ ui }) => {
  await ui.open(`${ui.address}#v1:${deflateSync(Buffer.alloc(64 << 20, " ")).toString("base64url")}`);
  await expect(ui.alert).toContainText("at most 16 MiB");
  await expect(ui.assembly).toContainText("movddup");
});

test("wasm and the command line give the same report", async ({ ui, page }) => {
  test.slow();
  const root = join(DIST, "..");
  const requests = [
    ...["sse2", "avx2", "xop"].map((target) => ({ target, file: "x86/rules/examples/float.ll" })),
    ...["sse4.1", "gfx1010", "hexagon"].map((target) => ({ target, file: "codegen/rules/examples/folding.ll" })),
    { target: "gfx1100", file: "amdgpu/rules/examples/flow.ll" },
    { target: "gfx1010", file: "amdgpu/showcase/anchors.mir" },
    { target: "hexagon", file: "hexagon/rules/examples/finish.ll" },
    { target: "hexagon", file: "hexagon/showcase/duplex.s" },
  ].map(({ target, file }) => ({ target, explain: true, source: readFileSync(join(root, "crates", file), "utf8") }));
  await ui.open();
  const inWasm = await reportsInWasm(page, "whole", requests);
  for (const [index, { target, source }] of requests.entries()) {
    // `cargo xtask test` has built it for the Rust tests.
    const json = execFileSync(join(root, "target/debug/whyasm"), ["--json", "--target", target], { input: source, maxBuffer: 1 << 28, stdio: "pipe" });
    expect(inWasm[index].functions.length).toBeGreaterThan(0);
    expect(JSON.stringify(inWasm[index]) === JSON.stringify(JSON.parse(json.toString())), `request ${index}`).toBe(true);
  }
});

test("a function of 200,000 instructions, and the deepest type, fit the worker's stack", async ({ ui, page }) => {
  test.slow();
  const chain = Array.from({ length: 200_000 }, (_, index) => `%v${index + 1} = ${index % 2 ? "xor" : "mul"} i32 %v${index}, %k\n`);
  const nested = (/** @type {number} */ depth) => `define void @f(${"[1 x ".repeat(depth)}i8${"]".repeat(depth)} %a) { ret void }`;
  const sources = [`define i32 @f(i32 %v0, i32 %k) {\n${chain.join("")}ret i32 %v200000\n}`, nested(199), nested(100_000)];
  await ui.open();
  for (const engine of ["starter", "whole"]) {
    const [long, deep, deeper] = await reportsInWasm(page, engine, sources.map((source) => ({ source })));
    expect([long.diagnostics, deep.diagnostics]).toEqual([[], []]);
    expect(long.functions[0].instruction_count).toBeGreaterThan(200_000);
    expect(deeper.diagnostics).toMatchObject([{ kind: "limit" }]);
  }
});
