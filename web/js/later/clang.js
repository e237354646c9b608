// Clang in its worker.
import { SCRIPT, discard, keep } from "./download.js";
import { errand } from "./errands.js";
import { Servant } from "./servant.js";

const TIME_LIMIT_SECONDS = 60;
/** It has 100 MB to unpack and to compile. */
const START_LIMIT_SECONDS = 300;

/** @type {{ servant: Servant, started: Promise<object> } | undefined} */
let running;
let isKept = true;

export const isStarted = () => running !== undefined && !running.servant.isStopped;
/** False if the browser would not store the files. */
export const willLast = () => isKept;

/** @param {string} reason */
export const stop = (reason) => running?.servant.stop(reason);

/**
 * Gives the headers.
 * @param {Servant} servant
 * @param {Record<string, Blob>} packed
 */
async function start(servant, packed) {
  isKept = await keep();
  const [headers, answer] = await Promise.all([errand("headers", null), servant.ask({ packed }, START_LIMIT_SECONDS)]);
  if (!(/** @type {{ isDamaged?: boolean }} */ (answer).isDamaged)) return headers;
  await discard();
  throw new Error("its files are damaged");
}

/**
 * Gives the IR, unless there are errors, and what clang says. It fails if clang is stopped.
 * @param {Record<string, Blob>} packed
 * @param {import("./errands.js").Command} command
 * @param {string} text
 * @param {() => void} onStarted
 */
export async function compile(packed, { file, arguments: flags }, text, onStarted) {
  if (!running || running.servant.isStopped) {
    const servant = new Servant(SCRIPT, "clang");
    running = { servant, started: start(servant, packed) };
    running.started.catch(() => servant.stop(""));
  }
  const { servant, started } = running;
  const headers = await started;
  onStarted();
  const made = /** @type {{ ir?: string, output: string }} */ (await servant.ask({ flags, file, text, headers }, TIME_LIMIT_SECONDS));
  return errand("result", { ...made, file, text });
}
