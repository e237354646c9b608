// A hook of Trunk's: cuts the engine in two, so that the page can start on the functions that its opening example runs.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { build } from "esbuild";

import { bodiesOf, concatenated, dataOf, joined, parted, readNumber, spellNumber, withBodies } from "./worker/parts.js";

const folder = process.env.TRUNK_STAGING_DIR ?? "dist";
/** The whole engine is kept here, for the npm package. */
const KEPT = resolve("target/engine");
/**
 * The folders whose files the engine holds, and that only functions of its second part read: the rules and tables of
 * the families that the page does not open on, and the rules' examples.
 */
const LATE_FOLDERS = ["amdgpu/rules", "hexagon/rules", "hexagon/tables", "codegen/rules/examples", "x86/rules/examples"];

/**
 * A body that first sets the byte at `address`.
 * @param {Uint8Array} body
 * @param {number} address
 */
function marking(body, address) {
  let [groups, code] = readNumber(body, 0);
  for (; groups > 0; groups--) code = readNumber(body, code)[1] + 1;
  const [CONST, STORE8] = [0x41, 0x3a];
  return concatenated([body.subarray(0, code), [CONST, 0, CONST, 1, STORE8, 0, ...spellNumber(address)], body.subarray(code)]);
}

/**
 * What a module says to a first visit, and its memory after that.
 * @param {Uint8Array} module
 * @param {string} name the bindings hold one module, so each name loads them anew
 */
async function rehearse(module, name) {
  /** @type {typeof import("generated:bindings")} */
  const engine = await import(`${pathToFileURL(join(KEPT, "bindings.mjs")).href}?${name}`);
  const { memory } = await engine.default({ module_or_path: module });
  const answers = [engine.greeting(), engine.carry_out(engine.opening_job())];
  return { answers, memory: new Uint8Array(memory.buffer) };
}

/**
 * Where the files of `LATE_FOLDERS` lie in a module's data.
 * @param {Uint8Array} module
 * @returns {[number, number][]}
 */
function lateData(module) {
  const data = Buffer.from(dataOf(module));
  const entries = LATE_FOLDERS.flatMap((path) => readdirSync(join("crates", path), { recursive: true, withFileTypes: true }));
  const files = entries.filter((entry) => entry.isFile()).map((entry) => readFileSync(join(entry.parentPath, entry.name)));
  return files.flatMap((file) => {
    const start = data.indexOf(file);
    return start < 0 ? [] : [[start, start + file.length]];
  });
}

for (const [built, kept] of [["engine.js", "bindings.mjs"], ["engine_bg.wasm", "engine_bg.wasm"]]) {
  cpSync(join(folder, built), join(KEPT, kept));
  rmSync(join(folder, built));
}
const whole = readFileSync(join(KEPT, "engine_bg.wasm"));
// Each function that runs sets a byte. These lie at the far end of the stack, which starts memory.
const { answers, memory: marks } = await rehearse(withBodies(whole, bodiesOf(whole).map(marking)), "marking");
const parts = parted(whole, (index) => marks[index] === 1, lateData(whole));
assert.deepEqual((await rehearse(parts[0], "first")).answers, answers, "the first part answers a first visit otherwise");
assert.ok(whole.equals(joined(parts[0], parts[1])), "the parts do not join into the engine");

// Parts of two releases must never be joined.
const release = createHash("sha256").update(parts[0]).update(parts[1]).digest("hex").slice(0, 16);
const names = ["first", "rest"].map((part) => `engine-${part}-${release}.wasm`);
names.forEach((name, index) => writeFileSync(join(folder, name), parts[index]));
writeFileSync(join(KEPT, "addresses.json"), JSON.stringify(names));

await build({
  entryPoints: ["web/worker/worker.js"],
  outdir: folder,
  alias: { "generated:bindings": join(KEPT, "bindings.mjs"), "generated:addresses": join(KEPT, "addresses.json") },
  bundle: true,
  minify: true,
  format: "esm",
});
