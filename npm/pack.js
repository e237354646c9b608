// Makes the npm package in target/npm/, from npm/package/ and the engine that the page's build has left.
import { execSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";

const [OUT, STAGING] = ["target/npm", "target/npm/package"];

rmSync(OUT, { recursive: true, force: true });
cpSync("npm/package", STAGING, { recursive: true, filter: (path) => !path.endsWith(".d.mts") });
for (const file of ["target/engine/bindings.mjs", "target/engine/engine_bg.wasm", "LICENSE-MIT", "LICENSE-APACHE"]) {
  cpSync(file, join(STAGING, basename(file)));
}
const name = execSync("npm pack --silent --pack-destination ..", { cwd: STAGING, encoding: "utf8" });
console.log(`The npm package is ${join(OUT, name.trim())}`);
