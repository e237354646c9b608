// Loads what the first screen can do without, which is all of web/js/later/.
import { element } from "./elements.js";

/**
 * How the pane of the program speaks to the page: see web/src/app/program.rs.
 * @typedef {(kind: "edit" | "made" | "busy" | "choose" | "point", number: number | undefined, texts: string[]) => void} Report
 * @typedef {Record<string, (text: string, host: Element | undefined, report: Report) => void>} Later
 */

/** @type {Promise<Later | undefined> | undefined} */
let loading;
let failures = 0;
/** @type {Report} */
let report = () => {};

/** @param {Report} onReport */
export function watchProgram(onReport) {
  report = onReport;
}

/** Gives nothing if that fails, and the next call tries again. */
export function loadLater() {
  if (!loading) {
    // A browser remembers that a module has failed to load.
    const again = failures ? `?${failures}` : "";
    const sheet = element("link", { rel: "stylesheet", href: "./later.css" });
    const styled = new Promise((onload, onerror) => document.head.append(Object.assign(sheet, { onload, onerror })));
    const address = `./later.js${again}`;
    loading = Promise.all([import(address), styled]).then(([later]) => later, () => void (failures++, (loading = undefined)));
  }
  return loading;
}

/**
 * @param {string} name
 * @param {string} text
 * @param {Element} [host]
 */
export async function callLater(name, text, host) {
  const later = await loadLater();
  if (later) return later[name](text, host, report);
  const retry = element("button", { onclick: () => callLater(name, text, host) }, "The source could not be shown. Try again");
  if (host?.matches(".pane")) host.replaceChildren(retry);
}
