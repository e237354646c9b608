// A hook of Trunk's: names each build of the engine after its content, and bundles the script of the workers that load them.
// It also minifies the page's own bindings.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

import { build } from "esbuild";

const folder = resolve(process.env.TRUNK_STAGING_DIR ?? "dist");
const [starter, engine] = ["starter.js", "engine.js"].map((bindings) => join(folder, bindings));

// The npm package is made of these.
cpSync(engine, "target/engine/bindings.mjs");
cpSync(join(folder, "engine_bg.wasm"), "target/engine/engine_bg.wasm");

/**
 * Gives the new name, in quotes. With it, a worker never gets the module of another release than its bindings'.
 * @param {string} program
 */
function renamed(program) {
  const built = join(folder, `${program}_bg.wasm`);
  const name = `${program}-${createHash("sha256").update(readFileSync(built)).digest("hex").slice(0, 16)}.wasm`;
  renameSync(built, join(folder, name));
  return JSON.stringify(name);
}

await build({
  entryPoints: ["web/worker/worker.js"],
  outdir: folder,
  alias: { "generated:starter": starter, "generated:bindings": engine },
  define: { STARTER_ADDRESS: renamed("starter"), ENGINE_ADDRESS: renamed("engine") },
  bundle: true,
  minify: true,
  format: "esm",
});
[starter, engine].forEach((bindings) => rmSync(bindings));

const ownBindings = readdirSync(folder).filter((name) => /^app\b.*\.js$/.test(name));
await build({ entryPoints: ownBindings.map((name) => join(folder, name)), outdir: folder, allowOverwrite: true, minify: true });
