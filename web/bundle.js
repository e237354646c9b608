// Trunk's build hook: bundles the scripts, with CodeMirror, and the style sheets.
import { build } from "esbuild";

import { packClang } from "./clang.js";

const outdir = process.env.TRUNK_STAGING_DIR ?? "dist";

await build({
  // `later` is fetched once assembly is shown. What it has in common with `scripts` goes into `shared`.
  entryPoints: [
    { in: "web/js/scripts.js", out: "scripts" },
    { in: "web/js/later/index.js", out: "later" },
    { in: "web/styles/page.css", out: "page" },
    { in: "web/styles/later.css", out: "later" },
  ],
  splitting: true,
  chunkNames: "shared",
  define: { CLANG_FILES: JSON.stringify(process.env.WHYASM_NO_CLANG ? [] : await packClang(outdir)) },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome114", "firefox125", "safari17"],
});
