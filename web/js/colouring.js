// Colours the lines in sight. CodeMirror's own languages would parse all of a long text again after each keystroke.
import { EditorState, Prec, RangeSetBuilder } from "@codemirror/state";
import { Decoration, ViewPlugin } from "@codemirror/view";

import { tokens } from "./languages.js";

/** @import { EditorView } from "@codemirror/view" */
/** @import { Language } from "./languages.js" */

const ASIDE = Decoration.mark({ class: "tok-aside" });
const OPEN_ASIDE = Decoration.line({ class: "aside-line" });
const FOLDED_ASIDE = Decoration.line({ class: "aside-line folded" });

/**
 * @param {EditorView} view
 * @param {Language} language
 */
function marks({ state: { doc, selection }, viewport }, language) {
  /** @type {RangeSetBuilder<Decoration>} */
  const found = new RangeSetBuilder();
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const line = doc.line(number);
    if (language.asideLine?.test(line.text)) {
      const hasCursor = line.from <= selection.main.head && selection.main.head <= line.to;
      found.add(line.from, line.from, hasCursor ? OPEN_ASIDE : FOLDED_ASIDE);
      found.add(line.from, line.to, ASIDE);
      continue;
    }
    for (const { from, to, className } of tokens(language, line.text)) {
      found.add(line.from + from, line.from + to, Decoration.mark({ class: className }));
    }
  }
  return found.finish();
}

/** @param {Language} language */
export function colouring(language) {
  const plugin = ViewPlugin.define(
    (view) => ({
      marks: marks(view, language),
      update({ docChanged, viewportChanged, startState, state }) {
        const isInAside = (/** @type {EditorState} */ { doc, selection }) => language.asideLine?.test(doc.lineAt(selection.main.head).text);
        const hasMoved = !state.selection.eq(startState.selection) && [startState, state].some(isInAside);
        if (docChanged || viewportChanged || hasMoved) this.marks = marks(view, language);
      },
    }),
    { decorations: (drawn) => drawn.marks },
  );
  return [Prec.high(plugin), EditorState.languageData.of(() => [{ commentTokens: { line: language.comment } }])];
}
