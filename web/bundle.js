// Trunk's build hook: bundles the scripts, with CodeMirror, and the style sheets.
import { build } from "esbuild";

await build({
  entryPoints: { scripts: "web/js/scripts.js", page: "web/styles/page.css" },
  outdir: process.env.TRUNK_STAGING_DIR,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome114", "firefox125", "safari17"],
});
