// Trunk's last hook: gives the page its Content-Security-Policy, and writes the service worker that keeps it offline.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.TRUNK_STAGING_DIR ?? "dist";
const index = join(folder, "index.html");
const html = readFileSync(index, "utf8");

/** @param {(string | Buffer)[]} parts */
const digest = (parts) => parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("base64");

// `trunk serve` adds a script that reloads the page, and rewrites it as it is sent, so no hash would fit.
if (!html.includes("__TRUNK_ADDRESS__")) {
  const inline = [...html.matchAll(/<script\b[^>]*>([^]+?)<\/script>/g)].map(([, code]) => `'sha256-${digest([code])}'`);
  const policy = [
    "default-src 'none'",
    `script-src 'self' 'wasm-unsafe-eval' ${inline.join(" ")}`,
    ...["style", "img", "connect", "worker"].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`;
  writeFileSync(index, html.replace(/<meta charset[^>]*>/, (charset) => `${charset}\n    ${meta}`));
}

const files = readdirSync(folder).filter((name) => name !== "offline.js").sort();
const release = { id: digest(files.map((name) => readFileSync(join(folder, name)))), files };
const worker = readFileSync(new URL("worker/offline.js", import.meta.url), "utf8");
writeFileSync(join(folder, "offline.js"), `const RELEASE = ${JSON.stringify(release)};\n${worker}`);
