// Trunk's build hook: bundles the editors, with CodeMirror, and the style sheets.
import { build } from "esbuild";

await build({
  entryPoints: { editors: "web/js/editors.js", page: "web/styles/page.css" },
  outdir: process.env.TRUNK_STAGING_DIR,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
});
