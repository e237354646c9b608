// The editors for IR, for rules and for other assembly, and what the later ones are made of.
import { Annotation, Compartment, EditorState, Transaction } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, lineNumbers, placeholder } from "@codemirror/view";

import { aidsFor, underline } from "./aids.js";
import { colouring } from "./colouring.js";
import { basics, difference, lineMovedTo, pointing, reveal, setting } from "./common.js";
import { assembly, ir, packets, rules } from "./languages.js";

/** @typedef {{ from: number, to: number }} Range */

const ORIGIN = Decoration.mark({ class: "origin" });
const LIT = Decoration.mark({ class: "lit" });
const origins = setting(Decoration.none, (marks, changes) => marks.map(changes));
const SET_ASIDE = Decoration.mark({ class: "set-aside" });
const setAside = setting(Decoration.none, (marks, changes) => marks.map(changes));
const NEVER_RAN = Decoration.line({ class: "never-ran", attributes: { title: "This line never ran in the check" } });
const neverRan = setting(Decoration.none, (marks, changes) => marks.map(changes));
/** On an edit that the page made, and so knows of. */
const known = Annotation.define();

/**
 * @param {string} json a list of ranges
 * @param {Decoration} mark
 */
function marked(json, mark) {
  /** @type {Range[]} */
  const ranges = JSON.parse(json);
  return ranges.filter(({ from, to }) => from < to).map(({ from, to }) => mark.range(from, to));
}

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

const language = new Compartment();
const [IR_COLOURS, PACKET_COLOURS] = [ir, packets].map(colouring);

/** @type {Record<string, import("@codemirror/state").Extension>} */
const KINDS = {
  ir: [basics("LLVM IR"), language.of(IR_COLOURS), narrowPadding, placeholder("Paste C, or LLVM IR such as the output of clang -O2 -S -emit-llvm")],
  assembly: [basics("Other assembly"), colouring(assembly), placeholder("Paste assembly")],
  rules: [basics("Your rules"), colouring(rules), placeholder("Write a rule here, or choose Edit this rule on a built-in one")],
};

/** The page has at most one of each kind. @type {Map<string, { view: EditorView, isEdited: boolean }>} */
const editors = new Map();

/** The name and the text of each. */
export const editorTexts = () => [...editors.values()].map(({ view }) => [view.contentDOM.ariaLabel, view.state.doc.toString()]);

/** The IR, if the reader has edited it since it was opened. */
export function typedSource() {
  const editor = editors.get("ir");
  return editor?.isEdited ? editor.view.state.doc.toString() : undefined;
}

export class SourceEditor {
  #view;
  #extensions;
  #record;

  /**
   * @param {Element} parent
   * @param {string} kind
   * @param {(text: string) => void} onEdit
   * @param {import("@codemirror/state").Extension} [own] for a kind that is not known here
   */
  constructor(parent, kind, onEdit, own = KINDS[kind]) {
    this.#extensions = [
      own,
      lineNumbers(),
      aidsFor("editing"),
      origins.field,
      EditorView.outerDecorations.from(origins.field),
      setAside.field,
      EditorView.outerDecorations.from(setAside.field),
      neverRan.field,
      EditorView.decorations.from(neverRan.field),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.every((transaction) => transaction.annotation(known))) return;
        this.#record.isEdited = true;
        onEdit(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
    this.#record = { view: this.#view, isEdited: false };
    editors.set(kind, this.#record);
  }

  get view() {
    return this.#view;
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /**
   * Takes effect with the next text that is opened. Lines and columns count from 0.
   * @param {(line: number, column: number) => void} onChoose
   * @param {(line: number | undefined) => void} onPoint
   */
  watch(onChoose, onPoint) {
    const choosing = EditorView.updateListener.of((update) => {
      const line = lineMovedTo(update);
      if (line !== undefined) onChoose(line, update.state.selection.main.head - update.state.doc.line(line + 1).from);
    });
    this.#extensions.push(choosing, pointing(onPoint));
  }

  /** @param {Element} parent */
  moveTo(parent) {
    if (this.#view.dom.parentElement !== parent) parent.append(this.#view.dom);
    this.#view.requestMeasure();
  }

  /**
   * Starts afresh on another text, with an undo history of its own.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
    this.#record.isEdited = false;
  }

  /**
   * Changes to another text, in one step.
   * @param {string} insert
   * @param {boolean} [isFinal] undo does not take it back
   */
  replace(insert, isFinal) {
    const changes = difference(this.text, insert.replace(/\r\n?/g, "\n"));
    this.#view.dispatch({ changes, annotations: [known.of(true), Transaction.addToHistory.of(!isFinal)], userEvent: "replace" });
  }

  /**
   * Shows how the engine read the text.
   * @param {boolean} isPackets
   * @param {string} json the ranges that it set aside
   */
  describe(isPackets, json) {
    const [{ state }, colours, marks] = [this.#view, isPackets ? PACKET_COLOURS : IR_COLOURS, marked(json, SET_ASIDE)];
    const effects = [];
    if (language.get(state) !== colours) effects.push(language.reconfigure(colours));
    if (marks.length + state.field(setAside.field).size > 0) effects.push(setAside.set.of(Decoration.set(marks, true)));
    if (effects.length > 0) this.#view.dispatch({ effects });
  }

  /** @param {string} json a list of CodeMirror's diagnostics, each with its `range` apart */
  underline(json) {
    underline(this.#view, json);
  }

  /**
   * Takes two lists of ranges, as JSON.
   * @param {string} chosen what the chosen instruction comes from
   * @param {string} lit what the thing under the pointer does
   */
  mark(chosen, lit) {
    const wanted = Decoration.set([...marked(chosen, ORIGIN), ...marked(lit, LIT)], true);
    // After a keystroke, the marks have usually moved to the right place already.
    if (spelt(wanted) !== spelt(this.#view.state.field(origins.field))) this.#view.dispatch({ effects: origins.set.of(wanted) });
  }

  /** @param {string} json the lines that never ran, from 0 */
  markIdle(json) {
    const { state } = this.#view;
    const lines = /** @type {number[]} */ (JSON.parse(json)).filter((line) => line < state.doc.lines);
    const marks = lines.map((line) => NEVER_RAN.range(state.doc.line(line + 1).from));
    if (marks.length + state.field(neverRan.field).size > 0) this.#view.dispatch({ effects: neverRan.set.of(Decoration.set(marks, true)) });
  }

  /** @param {number} line from 0 */
  revealLine(line) {
    const { doc } = this.#view.state;
    const { from } = doc.line(Math.min(line + 1, doc.lines));
    this.select(from, from);
    reveal(this.#view, from);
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
