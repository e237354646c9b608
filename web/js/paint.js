// Code that is only read, in the editors' colours. It is made of text nodes alone.
import { assembly, ir, tokens } from "./languages.js";

/** The element of a line, by its mark in a difference. @type {Record<string, string>} */
const TAGS = { added: "ins", removed: "del" };

/**
 * @param {Element} host
 * @param {string} json the lines, each with its `text`, its `mark` and perhaps its `number`
 * @param {boolean} isIr
 */
export function paintCode(host, json, isIr) {
  /** @type {{ text: string, mark: string, number?: number }[]} */
  const lines = JSON.parse(json);
  const rows = lines.map(({ text, mark, number }) => {
    const row = Object.assign(document.createElement(TAGS[mark] ?? "span"), { className: mark });
    if (number) row.dataset.line = `${number}`.padStart(3);
    // Assembly pads its comments out to a far column, for which there is no room here.
    // Nor is there for the indentation of pasted text, whose lines have numbers.
    const code = text.replace(number ? /^\t|^ {3,}/ : /^\t/, "  ").replaceAll("\t", " ").replace(/(?<=\S) {3,}/g, "  ");
    let done = 0;
    for (const { from, to, className } of tokens(isIr ? ir : assembly, code)) {
      row.append(code.slice(done, from), Object.assign(document.createElement("span"), { textContent: code.slice(from, to), className }));
      done = to;
    }
    row.append(code.slice(done));
    return row;
  });
  host.replaceChildren(...rows);
}
