// Puts clang into the page's folder `clang/`, with each file named after its content.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

const PACKAGE = "node_modules/@yowasp/clang/gen";
/** Compressing takes ten seconds, so it is done once. */
const PACKED = "target/clang";
const NOTICE = `This is clang, of the LLVM project, as the npm package @yowasp/clang has built it for WebAssembly.
It is under the Apache License 2.0 with LLVM Exceptions: https://llvm.org/LICENSE.txt
`;

/** @param {Uint8Array} content */
const hashOf = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);

/**
 * The page unpacks it itself. So it is small on any host, and no host takes it for something to unpack on the way.
 * @param {Uint8Array} content
 */
function packed(content) {
  const file = join(PACKED, hashOf(content));
  if (!existsSync(file)) {
    mkdirSync(PACKED, { recursive: true });
    writeFileSync(`${file}.part`, gzipSync(content, { level: 9 }));
    renameSync(`${file}.part`, file);
  }
  return readFileSync(file);
}

/**
 * Gives the list of its files. The worker's script is the first.
 * @param {string} folder the page's
 * @returns {Promise<typeof CLANG_FILES>}
 */
export async function packClang(folder) {
  const script = await build({ entryPoints: ["web/worker/clang.js"], external: ["node:*"], bundle: true, minify: true, format: "esm", write: false });
  const data = readdirSync(PACKAGE).filter((name) => !name.endsWith(".js"));
  const files = [
    { name: "worker.js", ending: "js", content: script.outputFiles[0].contents },
    ...data.map((name) => ({ name, ending: "bin", content: packed(readFileSync(join(PACKAGE, name))) })),
  ];
  mkdirSync(join(folder, "clang"), { recursive: true });
  writeFileSync(join(folder, "clang/NOTICE.txt"), NOTICE);
  return files.map(({ name, ending, content }) => {
    const address = `clang/${hashOf(content)}.${ending}`;
    writeFileSync(join(folder, address), content);
    return { name, address, bytes: content.length };
  });
}
