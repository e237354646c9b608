// C in the page, with the real clang.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { DIST, adder, fixture, fragment, linkOf, test, textOf } from "./playground.js";

const SHOWCASE = join(DIST, "../crates/clang/showcase");
const LOOP = "long total(const long *values, int count) {\nlong sum = 0;\nfor (int i = 0; i < count; i++)\nsum += values[i] * 1001;\nreturn sum;\n}";

const says = (ui) => ui.programPane.getByRole("list", { name: "What clang says" });
const marked = async (editor, mark) => (await editor.locator(mark).allTextContents()).join("");

test.beforeEach(() => test.slow());

test("a loop is typed, seen on all eight targets, followed to its reason, mended, and opened again without clang", async ({ ui, page, openElsewhere }) => {
  await ui.open();
  await ui.example("Start from C");
  await ui.program.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.type(LOOP);
  await expect(ui.programPane).toContainText("Download clang (27 MB)");
  expect(ui.asked.filter((address) => address.includes("clang"))).toEqual([]);
  await ui.fetchClang();

  // `long` has 32 bits on Hexagon, so that IR cannot be x86's.
  const targets = [["SSE4.1", "+sse4.1", "imulq"], ["AVX2", "+avx2", "imulq"], ["XOP", "+xop", "imulq"], ["gfx900", "gfx900", "v_mad_u64_u32"],
    ["gfx1010", "gfx1010", "v_mad_u64_u32"], ["gfx1100", "gfx1100", "s_and_not1_b32"], ["v66", "i32 @total", "memw"], ["SSE2", "x86_64", "imulq"]];
  for (const [target, inIr, inAssembly] of targets) {
    await ui.target(target).click();
    await expect.poll(async () => linkOf(page.url()).request.source).toContain(inIr);
    await expect(ui.assembly).toContainText(inAssembly);
    await expect(ui.row("total:")).toHaveAttribute("data-rule", /agrees/);
    await expect(ui.diagnostics).toHaveCount(0);
  }

  await ui.program.getByText("sum += ").hover();
  await expect.poll(() => marked(ui.editor, ".lit")).toMatch(/getelementptr.*load.*mul nsw.*%sum.1 = add/);
  await expect(ui.assembly.locator(".row.lit")).toHaveText([/imulq/, /addq/]);
  await ui.program.getByText("sum += ").click();
  await expect(ui.chosen).toContainText("imulq");
  await expect(ui.why.locator(".answer")).toContainText(/\* 1001 for the sum %sum.1.*%values\[%i\]/);
  await ui.row("retq").click();
  await expect.poll(() => marked(ui.program, ".origin")).toBe("return sum;");

  await ui.paste(LOOP.replace("values[i]", "valeus[i]"), ui.program);
  await expect(ui.program.locator(".cm-lintRange-error")).toHaveText("valeus");
  await expect(says(ui)).toContainText(/Error4:8.*did you mean 'values'/);
  await expect(ui.programPane).toContainText("from before this error");
  await says(ui).getByRole("button", { name: "Go to 4:8" }).click();
  await page.keyboard.type("1002 + values");
  await expect(ui.assembly).toContainText("1002(");
  await expect(says(ui)).toBeHidden();

  await ui.settled();
  const other = await openElsewhere(await ui.share());
  await expect(other.program).toContainText("sum += 1002 + values[i]");
  await expect(other.assembly).toContainText("1002(");
  await other.program.getByText("return").click();
  await expect(other.chosen).toContainText("retq");
  await other.settled();
  await expect(other.programPane).not.toContainText("Download");
  expect(other.asked.filter((address) => address.includes("clang"))).toEqual([]);
});

test("pasted C is offered to clang, with the C library, C++'s, OpenCL's, a level, flags and the pragma", async ({ ui, page }) => {
  const choose = (name, label) => ui.programPane.getByRole("combobox", { name }).selectOption({ label });
  await ui.open();
  const headers = ["assert", "ctype", "errno", "inttypes", "limits", "math", "stdio", "stdlib", "string", "time"].map((name) => `#include <${name}.h>\r\n`).join("");
  await ui.paste(`${headers}double f(char *p, double x) {\r\n  memcpy(p, malloc(8), 8);\r\n  printf("%" PRId64, (int64_t)strlen(p));\r\n  return fabs(x) + sin(x);\r\n}`);
  await ui.assemblyPane.getByRole("button", { name: "C", exact: true }).click();
  await ui.fetchClang();
  for (const target of ["v66", "AVX2"]) {
    await ui.target(target).click();
    await ui.settled();
    await expect(ui.assembly).toContainText(/strlen.*printf.*sin/);
    await expect(says(ui)).toBeHidden();
  }

  await ui.paste("void f(int *restrict a, int *b) {\n  for (int i = 0; i < 512; i++)\n    a[i] += b[i] * N;\n}", ui.program);
  await expect(says(ui)).toContainText("undeclared identifier 'N'");
  await ui.programPane.getByRole("textbox", { name: "Flags for clang" }).fill("-DN=1001");
  await expect(ui.assembly).toContainText("imull");
  await expect(ui.programPane).toContainText("vectorises only if asked");
  await ui.programPane.getByRole("button", { name: "Add the pragma" }).click();
  await expect(ui.assembly).toContainText("vpmulld");
  await expect(ui.programPane.getByText("vectorises only if asked")).toBeHidden();
  await choose("Optimisation level", "-O0");
  await expect(ui.editor).toContainText("alloca");
  await choose("Optimisation level", "-O2");
  await ui.programPane.getByRole("textbox", { name: "Flags for clang" }).fill("-fnonsense");
  await expect(says(ui)).toContainText("unknown argument");
  await ui.programPane.getByRole("textbox", { name: "Flags for clang" }).fill("");

  await choose("Language", "C++");
  const library = ["algorithm", "array", "cmath", "cstdint", "cstdio", "cstring", "map", "memory", "numeric", "string", "vector"].map((name) => `#include <${name}>\n`).join("");
  await ui.paste(`${library}int f(const std::vector<int> &v) { return std::accumulate(v.begin(), v.end(), 4242); }`, ui.program);
  await expect(ui.assembly).toContainText("$4242", { timeout: 60_000 });

  await ui.paste("#include <iostream>\nint f() { return 777; }", ui.program);
  await expect(ui.assembly).toContainText("$777", { timeout: 60_000 });
  await expect(says(ui)).toContainText("has no streams");

  await choose("Language", "OpenCL");
  await ui.paste("kernel void k(global float4 *p) { p[get_global_id(0)] = clamp(sqrt(p[0]), 0.0f, 9.0f); }", ui.program);
  await expect(ui.assembly).toContainText("vsqrtps");
  await ui.target("gfx1010").click();
  await expect(ui.assembly).toContainText("v_sqrt_f32");
  await expect(ui.errors).toHaveCount(0);
  await page.reload();
  await expect(ui.program).toContainText("kernel void k");
  await ui.target("gfx1100").click();
  await expect.poll(() => linkOf(page.url()).request.source, { timeout: 60_000 }).toContain("gfx1100");
});

test("a run that takes long can be stopped, a crash is told, and the next text compiles", async ({ ui }) => {
  await ui.open();
  await ui.example("Start from C++");
  await ui.paste("#pragma clang __debug crash\n", ui.program);
  await ui.fetchClang();
  await expect(says(ui)).toContainText("clang has crashed");
  await ui.programPane.getByRole("textbox", { name: "Flags for clang" }).fill("-fconstexpr-steps=2000000000");
  await ui.paste("constexpr int f() { for (;;) {} return 1; }\nconstexpr int x = f();", ui.program);
  await ui.programPane.getByText("Compiling…").waitFor();
  await ui.programPane.getByRole("button", { name: "Stop" }).click();
  await expect(ui.programPane).toContainText("Clang has made no IR: it was stopped.");
  await ui.paste("int f() { return 4242; }", ui.program);
  await expect(ui.assembly).toContainText("$4242", { timeout: 60_000 });
});

test("the IR is taken over and given back, and no text is lost on the way", async ({ ui, page }) => {
  await ui.open();
  await ui.example("Dividing without a division");
  await expect(ui.program).toContainText("return n / 10;");
  await page.getByRole("button", { name: "Edit the IR" }).click();
  await ui.paste((await textOf(ui.editor)).replace("%n, 10", "%n, 7"));
  await expect(ui.assembly).toContainText("613566757");
  await ui.program.getByText("return").click();
  await expect(ui.assembly.locator(".row.lit").first()).toBeVisible();

  await ui.programPane.getByRole("button", { name: "Make the IR from it" }).click();
  await ui.fetchClang();
  await expect(ui.assembly).toContainText("3435973837");
  await ui.programPane.getByRole("button", { name: "Close the source" }).click();
  await expect(ui.programPane).toHaveCount(0);
  await expect(ui.assembly).toContainText("3435973837");

  await expect(ui.drafts).toHaveCount(3);
  await ui.menu.selectOption(await ui.drafts.last().getAttribute("value"));
  await expect(ui.editor).toContainText("%n, 7");
  await expect(ui.program).toContainText("return n / 10;");
  await ui.example("Dividing without a division");
  await ui.paste(adder("f"));
  await expect(ui.programPane).toHaveCount(0);
});

test("pasted IR keeps its lines and its names, and its source can stand beside it without clang", async ({ ui, page }) => {
  await ui.open();
  await ui.paste(fixture("dot-with-lines.ll"));
  await ui.row("imull").click();
  await expect(ui.why.locator(".subject")).toContainText(/a\[i\].*line 4 of dot.c|b\[i\].*line 4 of dot.c/);
  await page.getByRole("button", { name: "Show dot.c beside it" }).click();
  await ui.paste("int dot(int *a, int *b, int n) {\n  int sum = 0;\n  for (int i = 0; i < n; i++)\n    sum += a[i] * b[i];\n  return sum;\n}", ui.program);
  await ui.program.getByText("return").click();
  await expect(ui.chosen).toContainText("retq");
  await expect(ui.programPane).not.toContainText("Download");
});

test("each program that comes with its IR has what this clang makes of it", async ({ ui, page }) => {
  const files = readdirSync(SHOWCASE).filter((name) => !name.endsWith(".ll"));
  const titles = Object.fromEntries(["x86/src/family.rs", "amdgpu/src/family.rs", "hexagon/src/family/mod.rs"].flatMap((path) =>
    [...readFileSync(join(SHOWCASE, "../..", path), "utf8").matchAll(/"([\w.]+)" "[\w.-]+" "([\w-]+)\.ll"/g)].map(([, target, stem]) => [stem, target])));
  for (const [index, file] of files.entries()) {
    const [stem, ending] = file.split(".");
    const program = { text: readFileSync(join(SHOWCASE, file), "utf8"), dialect: ending === "cpp" ? "c++" : ending, made_of: "none" };
    await page.goto(ui.address + fragment({ request: { target: titles[stem] ?? (ending === "cl" ? "gfx900" : "sse2"), program } }));
    if (index === 0) await ui.fetchClang();
    await expect.poll(() => linkOf(page.url()).request.source ?? "").toContain("define");
    const { source } = linkOf(page.url()).request;
    if (process.env.UPDATE_EXPECT) writeFileSync(join(SHOWCASE, `${file}.ll`), source);
    expect(source, file).toBe(readFileSync(join(SHOWCASE, `${file}.ll`), "utf8"));
  }
});
