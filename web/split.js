// A hook of Trunk's: cuts the engine in two, so that the page can start on the functions that its opening example runs.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { build } from "esbuild";

import { bodiesOf, concatenated, parted, readNumber, spellNumber, withBodies } from "./worker/parts.js";

const folder = process.env.TRUNK_STAGING_DIR ?? "dist";
/** The whole engine is kept here, for the npm package. */
const KEPT = resolve("target/engine");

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
 * A byte for each function, set if the opening job runs it. The marks lie at the far end of the stack, which starts memory.
 * @param {Uint8Array} module
 */
async function rehearse(module) {
  /** @type {typeof import("generated:bindings")} */
  const engine = await import(pathToFileURL(join(KEPT, "bindings.mjs")).href);
  const { memory } = await engine.default({ module_or_path: withBodies(module, bodiesOf(module).map(marking)) });
  engine.greeting();
  engine.carry_out(engine.opening_job());
  return new Uint8Array(memory.buffer);
}

for (const [built, kept] of [["engine.js", "bindings.mjs"], ["engine_bg.wasm", "engine_bg.wasm"]]) {
  cpSync(join(folder, built), join(KEPT, kept));
  rmSync(join(folder, built));
}
const whole = readFileSync(join(KEPT, "engine_bg.wasm"));
const marks = await rehearse(whole);
const parts = parted(whole, (index) => marks[index] === 1);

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
