// Trunk's last hook: gives the page its Content-Security-Policy and the name of its release, and writes the service
// worker that keeps it offline.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { transformSync } from "esbuild";

const folder = process.env.TRUNK_STAGING_DIR ?? "dist";
const index = join(folder, "index.html");
// Without what an earlier run added, so that a folder can be changed and sealed again.
const html = readFileSync(index, "utf8").replace(/\s*<meta (name="release"|http-equiv="Content-Security-Policy")[^>]*>/g, "");

/** @param {string | Buffer} content */
const digest = (content) => `sha256-${createHash("sha256").update(content).digest("base64")}`;

// Clang is fetched only if the reader asks for it, and is kept apart from any release.
const files = readdirSync(folder).filter((name) => !["offline.js", "index.html", "clang"].includes(name)).sort();
const digests = Object.fromEntries(files.map((name) => [name, digest(readFileSync(join(folder, name)))]));
const release = { id: digest(html + JSON.stringify(digests)), digests };
const tags = [`<meta name="release" content="${release.id}">`];

// `trunk serve` adds a script that reloads the page, and rewrites it as it is sent, so no hash would fit.
if (!html.includes("__TRUNK_ADDRESS__")) {
  const inline = [...html.matchAll(/<script\b[^>]*>([^]+?)<\/script>/g)].map(([, code]) => `'${digest(code)}'`);
  const policy = [
    "default-src 'none'",
    `script-src 'self' 'wasm-unsafe-eval' ${inline.join(" ")}`,
    ...["style", "img", "connect", "worker"].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  tags.unshift(`<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`);
}
writeFileSync(index, html.replace(/<meta charset[^>]*>/, (charset) => [charset, ...tags].join("\n    ")));

const worker = readFileSync(new URL("worker/offline.js", import.meta.url), "utf8");
writeFileSync(join(folder, "offline.js"), transformSync(`const RELEASE = ${JSON.stringify(release)};\n${worker}`, { minify: true }).code);
