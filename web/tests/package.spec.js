// The npm package, installed from its tarball into a project of its own.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { expect, test } from "@playwright/test";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Prints TypeScript that gives each real answer its declared type, so that a field too many or too few is an error. */
const ANSWERS = `
import { readFileSync } from "node:fs";
import { check, compile, estimate, presets, rules } from "whyasm";
const showcase = (file) => readFileSync(process.argv[2] + file.replace("/", "/showcase/"), "utf8");
const example = (file, target, more) => ({ source: showcase(file), target, explain: true, ...more });
const pair = example("x86/pair-splat.ll", "xop");
const requests = [
  pair, example("amdgpu/low-zero.ll", "gfx900"), example("amdgpu/anchors.ll", "gfx1010"), example("amdgpu/shader-sgprs.ll", "gfx900"),
  example("amdgpu/divergent.ll", "gfx1100"), example("hexagon/duplex.ll", "hexagon"), example("x86/spill.ll", "sse2"),
  { ...pair, rules: "rule" }, { ...pair, question: { stages: { function: compile(pair).functions[0].name } } },
  { ...pair, question: { why_not: { rule: "x86.build-vector.pair-splat", at: pair.source.lastIndexOf("insertelement") } } },
  { source: "#include <math.h>" }, { ...example("clang/mix.c.ll", "sse2"), registers: 4, program: { text: "", dialect: "c" } },
  { source: "> ; RUN: llc -mcpu=gfx900\\n> define void @f() {\\n>   ret void\\n> }" },
];
const wrong = check(example("x86/swapped-sums.ll", "avx2"), showcase("x86/swapped-sums.s"));
const answers = [["Judgement", wrong], ["Preset[]", presets()], ["Rule[]", rules()]];
for (const target of ["avx2", "gfx900", "hexagon"]) answers.push(["Estimate", estimate(example("x86/product.ll", target))]);
answers.push(["Estimate", estimate(example("amdgpu/occupancy.ll", "gfx1100"))]);
for (const request of requests) answers.push(["Request", request], ["Report", compile(request)]);
console.log('import type * as whyasm from "whyasm";');
answers.forEach(([type, value], index) => console.log("const v" + index + ": whyasm." + type + " = " + JSON.stringify(value)));
`;

// eslint-disable-next-line no-empty-pattern
test("the npm package runs its README's example in Node, and its types fit its answers", ({}, { outputDir }) => {
  /** @type {(program: string, ...words: string[]) => string} */
  const run = (program, ...words) => execFileSync(program, words, { cwd: outputDir, encoding: "utf8", maxBuffer: 1 << 26 });
  /** @type {(name: string, text: string) => string} */
  const write = (name, text) => (writeFileSync(join(outputDir, name), text), name);
  mkdirSync(outputDir, { recursive: true });
  write("package.json", '{ "type": "module" }');
  const [tarball] = readdirSync(join(ROOT, "target/npm")).filter((name) => name.endsWith(".tgz"));
  run("npm", "install", "--offline", "--no-audit", "--no-fund", join(ROOT, "target/npm", tarball));

  const [, example] = readFileSync(join(outputDir, "node_modules/whyasm/README.md"), "utf8").split(/```(?:js)?/);
  expect(run("node", write("example.js", example))).toMatch(/leal\t\(%rdi,%rdi,8\), %eax[^]*\nfired x86[^]*\nagrees\n.*leal 1\n$/);

  const answers = run("node", write("answers.js", ANSWERS), join(ROOT, "crates/"));
  const pictures = ["lanes", "halves", "offsets", "registers", "packet", "live-ranges", "flow"];
  for (const field of [...pictures, "cleaned_source", "run_lines", "rule_fault", "source_lines", "is_program", "fired", "reach", "seed"]) expect(answers).toContain(`"${field}":`);
  expect(answers).toContain(`"version":"${JSON.parse(readFileSync(join(ROOT, "npm/package/package.json"), "utf8")).version}"`);
  write("tsconfig.json", '{ "compilerOptions": { "strict": true, "noEmit": true, "module": "nodenext", "types": [] } }');
  write("answers.ts", answers);
  write("example.ts", example);
  run(join(ROOT, "node_modules/.bin/tsc"));
});
