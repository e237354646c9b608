// The editors for IR and for rules.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { colouring } from "./colouring.js";
import { basics, lineMovedTo, pointing, reveal, setting } from "./common.js";
import { ir, rules } from "./languages.js";

/** @typedef {{ from: number, to: number }} Range */

const ORIGIN = Decoration.mark({ class: "origin" });
const LIT = Decoration.mark({ class: "lit" });
const origins = setting(Decoration.none, (marks, changes) => marks.map(changes));

/**
 * Marks as text to compare. `RangeSet.eq` will not do, as it looks only at widgets.
 * @param {import("@codemirror/view").DecorationSet} marks
 */
function spelt(marks) {
  const places = [];
  for (const at = marks.iter(); at.value; at.next()) places.push(at.from, at.to, at.value === LIT);
  return places.join();
}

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

const KINDS = {
  ir: [basics("LLVM IR"), colouring(ir), narrowPadding, placeholder("Paste LLVM IR, such as the output of clang -O2 -S -emit-llvm")],
  rules: [basics("Your rules"), colouring(rules), placeholder("Write a rule here, or choose Edit this rule on a built-in one")],
};

export class SourceEditor {
  #view;
  #extensions;

  /**
   * @param {Element} parent
   * @param {keyof typeof KINDS} kind
   * @param {(text: string) => void} onEdit
   */
  constructor(parent, kind, onEdit) {
    this.#extensions = [
      KINDS[kind],
      lineNumbers(),
      history(),
      bracketMatching(),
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
   * Takes effect with the next text that is opened. Lines count from 0.
   * @param {(line: number) => void} onChoose
   * @param {(line: number | undefined) => void} onPoint
   */
  watch(onChoose, onPoint) {
    const choosing = EditorView.updateListener.of((update) => {
      const line = lineMovedTo(update);
      if (line !== undefined) onChoose(line);
    });
    this.#extensions.push(choosing, pointing(onPoint));
  }

  destroy() {
    this.#view.destroy();
  }

  /**
   * Starts afresh on another text, with an undo history of its own.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** @param {string} json a list of CodeMirror's diagnostics, each with its `range` apart */
  underline(json) {
    /** @type {{ range: Range, severity: "error" | "info", message: string }[]} */
    const found = JSON.parse(json);
    if (found.length + diagnosticCount(this.#view.state) === 0) return;
    this.#view.dispatch(setDiagnostics(this.#view.state, found.map(({ range, ...rest }) => ({ ...range, ...rest }))));
  }

  /**
   * Takes two lists of ranges, as JSON.
   * @param {string} chosen what the chosen instruction comes from
   * @param {string} lit what the thing under the pointer does
   */
  mark(chosen, lit) {
    /** @type {(json: string, mark: Decoration) => import("@codemirror/state").Range<Decoration>[]} */
    const marks = (json, mark) =>
      /** @type {Range[]} */ (JSON.parse(json)).filter(({ from, to }) => from < to).map(({ from, to }) => mark.range(from, to));
    const wanted = Decoration.set([...marks(chosen, ORIGIN), ...marks(lit, LIT)], true);
    // After a keystroke, the marks have usually moved to the right place already.
    if (spelt(wanted) !== spelt(this.#view.state.field(origins.field))) this.#view.dispatch({ effects: origins.set.of(wanted) });
  }

  revealMarks() {
    const marks = this.#view.state.field(origins.field).iter();
    while (marks.value && marks.value !== ORIGIN) marks.next();
    if (marks.value) reveal(this.#view, marks.from);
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
