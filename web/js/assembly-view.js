// The read-only view of the assembly, in which lines are chosen. CodeMirror draws only the lines in sight.
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, keymap } from "@codemirror/view";

import { aidsFor } from "./aids.js";
import { colouring } from "./colouring.js";
import { basics, difference, lineMovedTo, pointing, reveal, setting } from "./common.js";
import { assembly } from "./languages.js";

/**
 * Gives the label, the tooltip, the class and the caption of a row that can be chosen. Any of them may be empty.
 * @typedef {(row: number) => [string, string, string, string] | undefined} Describe
 */

/**
 * Gives the figure that stands beside any row, and what its tooltip says of its cost. Either may be empty.
 * @typedef {(row: number) => [string, string] | undefined} Cost
 */

const chosenRow = setting(/** @type {number | undefined} */ (undefined));

/** The parts of a line that set the width of its columns, by the class that they get. */
const COLUMNS = { mnemonic: /^\t(\S+)\t/d, padding: /^[^"]*?( +)(?:#+|;|\/\/) /d };

/**
 * Gives the rows in sight their labels, and marks their columns so that the style sheet can set them closer than
 * the text does. What is copied is the text as it is.
 * @param {EditorView} view
 * @param {Describe} describe
 * @param {Cost} cost
 */
function decorate({ state, viewport }, describe, cost) {
  const decorations = [];
  const last = state.doc.lineAt(viewport.to).number;
  for (let number = state.doc.lineAt(viewport.from).number; number <= last; number++) {
    const line = state.doc.line(number);
    const [label, , kind, caption] = describe(number - 1) ?? [];
    if (label !== undefined) {
      const chosen = state.field(chosenRow.field) === number - 1 ? "chosen" : "";
      /** @type {Record<string, string>} */
      const attributes = caption ? { "data-caption": caption } : label ? { "data-rule": label } : {};
      decorations.push(Decoration.line({ class: `row ${kind} ${chosen}`, attributes }).range(line.from));
    }
    const figure = cost(number - 1)?.[0];
    if (figure) decorations.push(Decoration.line({ attributes: { "data-cost": figure } }).range(line.from));
    for (const [column, pattern] of Object.entries(COLUMNS)) {
      const part = pattern.exec(line.text)?.indices?.[1];
      if (part) decorations.push(Decoration.mark({ class: column }).range(line.from + part[0], line.from + part[1]));
    }
  }
  return Decoration.set(decorations, true);
}

/**
 * A command that moves the cursor to the nearest row, up or down, that can be chosen.
 * @param {1 | -1} direction
 * @param {Describe} describe
 * @returns {import("@codemirror/view").Command}
 */
function step(direction, describe) {
  return (view) => {
    const isRow = (/** @type {number} */ row) => row >= 0 && row < view.state.doc.lines;
    let row = (view.state.field(chosenRow.field) ?? -1) + direction;
    while (isRow(row) && !describe(row)) row += direction;
    if (isRow(row)) {
      const anchor = view.state.doc.line(row + 1).from;
      view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
    }
    return true;
  };
}

/**
 * Says what an instruction does and costs, over its mnemonic, or over all of one that is written as an assignment.
 * @param {Describe} describe
 * @param {Cost} cost
 */
function tooltips(describe, cost) {
  return hoverTooltip(({ state }, position) => {
    const line = state.doc.lineAt(position);
    const words = [describe(line.number - 1)?.[1], cost(line.number - 1)?.[1]].filter(Boolean).join("\n");
    const [start, end] = /^[\s{]*([^;]*? = .*?(?=\s+\/\/|$)|\S+)/d.exec(line.text)?.indices?.[1] ?? [0, 0];
    if (!words || position < line.from + start || position > line.from + end) return null;
    const dom = Object.assign(document.createElement("div"), { className: "meaning", role: "tooltip" });
    dom.textContent = words.replaceAll("`", "");
    return { pos: line.from + start, end: line.from + end, above: true, create: () => ({ dom }) };
  }, { hideOnChange: true });
}

export class AssemblyView {
  #view;

  /**
   * @param {Element} parent
   * @param {Describe} describe
   * @param {Cost} cost
   * @param {(row: number) => void} onChoose
   * @param {(row: number | undefined) => void} onPoint
   */
  constructor(parent, describe, cost, onChoose, onPoint) {
    const extensions = [
      basics("Assembly: the up and down arrows choose an instruction"),
      colouring(assembly),
      EditorState.readOnly.of(true),
      EditorState.tabSize.of(2),
      // A tap chooses a line, and should not raise the on-screen keyboard.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      keymap.of([{ key: "ArrowDown", run: step(1, describe) }, { key: "ArrowUp", run: step(-1, describe) }]),
      aidsFor("reading"),
      tooltips(describe, cost),
      pointing(onPoint),
      chosenRow.field,
      EditorView.outerDecorations.of((view) => decorate(view, describe, cost)),
      EditorView.updateListener.of((update) => {
        const row = lineMovedTo(update);
        if (row !== undefined && row !== update.state.field(chosenRow.field)) onChoose(row);
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /**
   * Shows a text, if there is a new one, and chooses a row. Also asks again how the rows in sight look.
   * @param {string | undefined} text
   * @param {number | undefined} row
   */
  show(text, row) {
    const before = this.#view.state;
    const edit = before.update({ changes: text === undefined ? [] : difference(before.doc.toString(), text) });
    const { state } = edit;
    // The cursor goes along: a click on the place where it already is would not count as a move.
    const line = state.doc.line((row ?? 0) + 1);
    const isThere = row === state.field(chosenRow.field) || state.doc.lineAt(state.selection.main.head).number === line.number;
    this.#view.dispatch([edit, state.update({ effects: chosenRow.set.of(row), selection: isThere ? undefined : { anchor: line.from } })]);
  }

  revealChoice() {
    const row = this.#view.state.field(chosenRow.field);
    if (row !== undefined) reveal(this.#view, this.#view.state.doc.line(row + 1).from);
  }
}
