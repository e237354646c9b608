// Runs clang for the page. The first message brings its files, and each later one a text.
import { files } from "./clang-files.js"; // Before the package, which takes its `fetch` as it loads.

import { runClang } from "@yowasp/clang";

const OUTPUT = "output.ll";
/** A template can raise errors without end. */
const MAX_OUTPUT_CHARS = 200_000;

/** @param {Record<string, Blob>} packed */
async function start(packed) {
  Object.entries(packed).forEach(([name, blob]) => files.set(name, blob));
  try {
    await runClang(null, {}, { fetchProgress() {} });
    return {};
  } catch (error) {
    if (error instanceof RangeError) throw error; // Memory is short, which says nothing of the files.
    return { isDamaged: true };
  }
}

/** @param {{ flags: string[], file: string, text: string, headers: Record<string, Record<string, string>> }} job */
async function compile({ flags, file, text, headers }) {
  const decoder = new TextDecoder();
  let output = "";
  /** @param {Uint8Array | null} bytes */
  const take = (bytes) => bytes && output.length < MAX_OUTPUT_CHARS && (output += decoder.decode(bytes, { stream: true }));
  try {
    const made = await runClang(["clang", ...flags, file, "-o", OUTPUT], { ...headers, [file]: text }, { stdout: take, stderr: take });
    const ir = made[OUTPUT];
    return { ir: ir instanceof Uint8Array ? new TextDecoder().decode(ir) : ir, output };
  } catch (error) {
    // Only an orderly end has a code.
    return { output: error instanceof Error && "code" in error ? output : `${output}\nerror: clang has crashed: ${error}\n` };
  }
}

addEventListener("message", ({ data }) => (data.packed ? start(data.packed) : compile(data)).then(postMessage, reportError));
postMessage({});
