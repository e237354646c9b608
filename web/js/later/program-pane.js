// The pane of the C that the IR is made of: see web/src/view/program.rs.
import { placeholder } from "@codemirror/view";

import { colouring } from "../colouring.js";
import { basics } from "../common.js";
import { element } from "../elements.js";
import { SourceEditor } from "../source-editor.js";
import { c, pragmaFor } from "./c-language.js";
import { jsonForRust } from "./errands.js";
import { Follower } from "./follower.js";
import { StandingLine } from "./standing.js";

/** `lines` has those that are chosen and those that are lit, unless they are unknown for now.
 * @typedef {import("./follower.js").Subject & { revealed: number, lines: [number[], number[]] | null }} State */

const DIALECTS = { c: "C", "c++": "C++", cl: "OpenCL" };
const LEVELS = { 0: "-O0", 1: "-O1", 2: "-O2", 3: "-O3", s: "-Os", z: "-Oz" };
const SEVERITIES = { error: "Error", warning: "Warning", info: "Note" };
const MAX_LISTED = 50;

/**
 * @param {string} ariaLabel
 * @param {Record<string, string>} titles by their values
 * @param {(value: string) => void} onChoose
 */
function menu(ariaLabel, titles, onChoose) {
  const options = Object.entries(titles).map(([value, title]) => element("option", { value }, title));
  const select = element("select", { ariaLabel, onchange: () => onChoose(select.value) }, ...options);
  return select;
}

class ProgramPane {
  /** @type {State | undefined} */
  #state;
  #report;
  #editor;
  #follower;
  #dialect = menu("Language", DIALECTS, (dialect) => this.#edit({ dialect }));
  #level = menu("Optimisation level", LEVELS, (level) => this.#edit({ level: level === "2" ? "" : level }));
  #flags = element("input", { type: "text", ariaLabel: "Flags for clang", placeholder: "Flags", spellcheck: false, autocapitalize: "off" });
  #remarks = element("ul", { className: "diagnostics", ariaLabel: "What clang says", tabIndex: 0, hidden: true });
  #vectors = element("p", { className: "vectors" }, "This clang vectorises only if asked. ");
  #parts;

  /** @param {import("../later-loader.js").Report} report */
  constructor(report) {
    const host = element("div", { className: "editor" });
    const own = [basics("Source code"), colouring(c), placeholder("Type or paste the source")];
    this.#report = report;
    this.#editor = new SourceEditor(host, "program", () => this.#edit({}), own);
    this.#editor.watch((line) => report("choose", line, []), (line) => report("point", line, []));
    const line = new StandingLine({
      download: () => this.#follower.fetchClang(),
      stop: () => this.#follower.stop(),
      again: () => this.#follower.again(),
      attach: () => this.#edit({ is_detached: false }),
    });
    this.#follower = new Follower(report, (standing) => line.show(standing), (remarks, text) => this.#remark(remarks, text));
    this.#flags.oninput = () => this.#edit({});
    this.#vectors.append(element("button", { className: "link", onclick: () => this.#addPragma() }, "Add the pragma"));
    const close = element("button", { className: "link", ariaLabel: "Close the source", title: "Close the source, and keep the IR" }, "✕");
    close.onclick = () => {
      /** @type {HTMLElement | null} */ (document.querySelector(".source .cm-content"))?.focus();
      report("edit", this.#state?.opened, ["null"]);
    };
    const title = element("h2", { className: "unseen" }, "Source");
    const head = element("div", { className: "pane-head" }, title, this.#dialect, this.#level, this.#flags, close);
    const compared = element("p", { className: "compared" }, "Each target here lowers the one IR below.");
    this.#parts = [head, host, this.#remarks, line.dom, this.#vectors, compared];
  }

  /**
   * @param {State} state
   * @param {Element} host
   */
  show(state, host) {
    const [before, { program }] = [this.#state, state.request];
    const isNew = this.#parts[0].parentElement !== host;
    this.#state = state;
    if (isNew) Object.assign(host, { role: "region", ariaLabel: "Source" }).replaceChildren(...this.#parts);
    if (isNew || before?.opened !== state.opened) {
      this.#editor.open(program.text);
      this.#flags.value = program.flags;
      this.#remark([], this.#editor.text);
    }
    [this.#dialect.value, this.#level.value] = [program.dialect, program.level || "2"];
    this.#vectors.hidden = program.is_detached || !pragmaFor(this.#editor.view.state);
    if (state.lines) this.#mark(state.lines);
    if (state.lines && before?.revealed !== state.revealed) this.#editor.revealMarks();
    this.#follower.follow(state);
  }

  /** @param {Partial<import("./follower.js").Program>} change */
  #edit(change) {
    const program = { ...this.#state?.request.program, text: this.#editor.text, flags: this.#flags.value, ...change };
    this.#report("edit", this.#state?.opened, [jsonForRust(program)]);
  }

  #addPragma() {
    const { view } = this.#editor;
    view.dispatch({ changes: pragmaFor(view.state), userEvent: "input" });
    view.focus();
  }

  /** @param {number[][]} lists of lines, from 0 */
  #mark(lists) {
    const { doc } = this.#editor.view.state;
    const range = (/** @type {number} */ index) => {
      const { from, to, text } = doc.line(index + 1);
      return { from: from + text.length - text.trimStart().length, to };
    };
    const [chosen, lit] = lists.map((lines) => JSON.stringify([...new Set(lines)].filter((line) => line < doc.lines).map(range)));
    this.#editor.mark(chosen, lit);
  }

  /**
   * @param {import("./errands.js").Remark[]} remarks
   * @param {string} text what they are about. If the reader has typed on, the editor moves the underlines that it has.
   */
  #remark(remarks, text) {
    const { doc } = this.#editor.view.state;
    if (text.replace(/\r\n?/g, "\n") !== this.#editor.text) return;
    const shown = remarks.slice(0, MAX_LISTED);
    const placed = shown.flatMap(({ range, ...rest }) => (range ? [{ range: { from: range[0], to: range[1] }, ...rest }] : []));
    this.#editor.underline(JSON.stringify(placed));
    const item = (/** @type {import("./errands.js").Remark} */ { severity, message, range }) => {
      const line = range && doc.lineAt(range[0]);
      const place = line ? `${line.number}:${range[0] - line.from + 1}` : "";
      const goTo = range ? element("button", { ariaLabel: `Go to ${place}`, onclick: () => this.#editor.select(...range) }, place) : "";
      return element("li", { className: severity }, element("b", {}, SEVERITIES[severity]), goTo, element("p", {}, message));
    };
    this.#remarks.replaceChildren(...shown.map(item));
    this.#remarks.hidden = shown.length === 0;
  }
}

/** @type {ProgramPane | undefined} */
let pane;

/**
 * @param {string} state as JSON
 * @param {Element} host
 * @param {import("../later-loader.js").Report} report
 */
export function showProgram(state, host, report) {
  (pane ??= new ProgramPane(report)).show(JSON.parse(state), host);
}
