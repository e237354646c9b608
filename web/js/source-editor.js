// The editor for IR.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { basics, reveal, setting } from "./common.js";
import { ir } from "./languages.js";

/** @typedef {{ from: number, to: number }} Range */

const ORIGIN = Decoration.mark({ class: "origin" });
const origins = setting(Decoration.none, (marks, changes) => marks.map(changes));

/** LLVM pads a block's `; preds` comment out to column 50. Drawn narrower, the padding lets the line fit. */
const padding = new MatchDecorator({ regexp: / {12,}(?=;)/g, decoration: Decoration.mark({ class: "padding" }) });
const narrowPadding = ViewPlugin.define(
  (view) => ({
    marks: padding.createDeco(view),
    update(update) {
      this.marks = padding.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

export class SourceEditor {
  #view;
  #extensions;

  /**
   * @param {Element} parent
   * @param {(text: string) => void} onEdit
   */
  constructor(parent, onEdit) {
    this.#extensions = [
      basics("LLVM IR"),
      ir,
      narrowPadding,
      lineNumbers(),
      history(),
      bracketMatching(),
      placeholder("Paste LLVM IR, such as the output of clang -O2 -S -emit-llvm"),
      // Tab is left to move the focus.
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      origins.field,
      EditorView.outerDecorations.from(origins.field),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit(update.state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  /**
   * Starts afresh on another text, with an undo history of its own.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** @param {string} json a list of CodeMirror's diagnostics */
  underline(json) {
    this.#view.dispatch(setDiagnostics(this.#view.state, JSON.parse(json)));
  }

  /** @param {string} json a list of the ranges that the chosen instruction comes from */
  mark(json) {
    /** @type {Range[]} */
    const ranges = JSON.parse(json);
    const marks = ranges.filter(({ from, to }) => from < to).map(({ from, to }) => ORIGIN.range(from, to));
    this.#view.dispatch({ effects: origins.set.of(Decoration.set(marks, true)) });
  }

  revealMarks() {
    const first = this.#view.state.field(origins.field).iter();
    if (first.value) reveal(this.#view, first.from);
  }

  /**
   * The range may come from an answer to older text.
   * @param {number} from
   * @param {number} to
   */
  select(from, to) {
    const end = this.#view.state.doc.length;
    this.#view.dispatch({ selection: { anchor: Math.min(from, end), head: Math.min(to, end) }, scrollIntoView: true });
    this.#view.focus();
  }
}
