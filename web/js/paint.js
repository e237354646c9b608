// Code that is only read, in the editors' colours. It is made of text nodes alone.
import { classHighlighter, highlightCode } from "@lezer/highlight";

import { assembly, ir } from "./languages.js";

/** The element of a line, by its mark in a difference. @type {Record<string, string>} */
const TAGS = { added: "ins", removed: "del" };

/**
 * @param {Element} host
 * @param {string} json the lines, each with its `text` and its `mark`
 * @param {boolean} isIr
 */
export function paintCode(host, json, isIr) {
  /** @type {{ text: string, mark: string }[]} */
  const lines = JSON.parse(json);
  const rows = lines.map(({ mark }) => Object.assign(document.createElement(TAGS[mark] ?? "span"), { className: mark }));
  // Assembly pads its comments out to a far column, for which there is no room here.
  const code = lines.map(({ text }) => text.replace(/^\t/, "  ").replaceAll("\t", " ").replace(/(?<=\S) {3,}/g, "  ")).join("\n");
  let row = 0;
  highlightCode(
    code,
    (isIr ? ir : assembly).parser.parse(code),
    classHighlighter,
    (textContent, className) => rows[row].append(Object.assign(document.createElement("span"), { textContent, className })),
    () => row++,
  );
  host.replaceChildren(...rows);
}
