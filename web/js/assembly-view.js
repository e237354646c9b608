// The read-only view of the assembly, in which lines are chosen. CodeMirror draws only the lines in sight.
import { standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";

import { basics, reveal, setting } from "./common.js";
import { assembly } from "./languages.js";

/** For each row: the rule that made it, "" if it can be chosen but has no such rule, or else null. */
const labels = setting(/** @type {(string | null)[]} */ ([]));
const chosenRow = setting(/** @type {number | undefined} */ (undefined));

/** The parts of a line that set the width of its columns, by the class that they get. */
const COLUMNS = { mnemonic: /^\t(\S+)\t/d, padding: /^[^"]*?( +)(?:#+|;|\/\/) /d };

/**
 * Gives the rows in sight their labels, and marks their columns so that the style sheet can set them closer than
 * the text does. What is copied is the text as it is.
 * @param {EditorView} view
 */
function decorate({ state, viewport }) {
  const decorations = [];
  const last = state.doc.lineAt(viewport.to).number;
  for (let number = state.doc.lineAt(viewport.from).number; number <= last; number++) {
    const line = state.doc.line(number);
    const label = state.field(labels.field)[number - 1] ?? null;
    if (label !== null) {
      const chosen = state.field(chosenRow.field) === number - 1;
      /** @type {Record<string, string>} */
      const attributes = label ? { "data-rule": label } : {};
      decorations.push(Decoration.line({ class: chosen ? "row chosen" : "row", attributes }).range(line.from));
    }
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
 * @returns {import("@codemirror/view").Command}
 */
function step(direction) {
  return (view) => {
    const rows = view.state.field(labels.field);
    let row = (view.state.field(chosenRow.field) ?? -1) + direction;
    while (rows[row] === null) row += direction;
    if (row in rows) {
      const anchor = view.state.doc.line(row + 1).from;
      view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
    }
    return true;
  };
}

/**
 * The one change that turns `before` into `after` and leaves their common ends alone, which keeps the view from
 * jumping while the reader types.
 * @param {string} before
 * @param {string} after
 */
function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

export class AssemblyView {
  #view;

  /**
   * @param {Element} parent
   * @param {(row: number) => void} onChoose
   */
  constructor(parent, onChoose) {
    const extensions = [
      basics("Assembly: the up and down arrows choose an instruction"),
      assembly,
      EditorState.readOnly.of(true),
      EditorState.tabSize.of(2),
      // A tap chooses a line, and should not raise the on-screen keyboard.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      keymap.of([{ key: "ArrowDown", run: step(1) }, { key: "ArrowUp", run: step(-1) }, ...standardKeymap]),
      labels.field,
      chosenRow.field,
      EditorView.outerDecorations.of(decorate),
      EditorView.updateListener.of(({ state, transactions }) => {
        const cursor = state.selection.main;
        const row = state.doc.lineAt(cursor.head).number - 1;
        const moved = cursor.empty && transactions.some((transaction) => transaction.isUserEvent("select"));
        if (moved && row !== state.field(chosenRow.field)) onChoose(row);
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /**
   * @param {string} text
   * @param {string} json the rows' labels
   */
  show(text, json) {
    const changes = difference(this.#view.state.doc.toString(), text);
    this.#view.dispatch({ changes, effects: labels.set.of(JSON.parse(json)) });
  }

  /** @param {number | undefined} row */
  choose(row) {
    const { state } = this.#view;
    if (row === state.field(chosenRow.field)) return;
    // The cursor goes along: a click on the place where it already is would not count as a move.
    const line = state.doc.line((row ?? 0) + 1);
    const isThere = state.doc.lineAt(state.selection.main.head).number === line.number;
    this.#view.dispatch({ effects: chosenRow.set.of(row), selection: isThere ? undefined : { anchor: line.from } });
  }

  revealChoice() {
    const row = this.#view.state.field(chosenRow.field);
    if (row !== undefined) reveal(this.#view, this.#view.state.doc.line(row + 1).from);
  }
}
