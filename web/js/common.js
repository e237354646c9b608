// What the two CodeMirror views share.
import { StateEffect, StateField } from "@codemirror/state";
import { EditorView, highlightSpecialChars } from "@codemirror/view";
import { StyleModule } from "style-mod";

// CodeMirror adds a <style> element to a document, which the Content-Security-Policy forbids. To anything that looks
// like a shadow root it adds a constructed sheet instead.
const mount = StyleModule.mount;
const sheets = Object.defineProperty({ ownerDocument: document }, "adoptedStyleSheets", {
  get: () => document.adoptedStyleSheets,
  set(list) {
    document.adoptedStyleSheets = list;
  },
});
StyleModule.mount = (_, modules) => mount(/** @type {ShadowRoot} */ (sheets), modules);

/**
 * CodeMirror would scroll the window too, which on a narrow screen takes away the pane that is being read.
 * Only `reveal` asks for the centre; the cursor scrolls as usual.
 */
const scrollPaneOnly = EditorView.scrollHandler.of((view, range, { y }) => {
  if (y !== "center") return false;
  const line = view.lineBlockAt(range.head);
  const { scrollTop, clientHeight } = view.scrollDOM;
  const top = line.top + view.documentPadding.top;
  if (top < scrollTop || top + line.height > scrollTop + clientHeight) {
    view.scrollDOM.scrollTop = top - clientHeight / 3;
  }
  return true;
});

/**
 * @param {string} label the view's name for a screen reader
 * @returns {import("@codemirror/state").Extension}
 */
export function basics(label) {
  return [
    highlightSpecialChars(),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    scrollPaneOnly,
  ];
}

/**
 * Scrolls the pane, if it must, to bring a place into sight.
 * @param {EditorView} view
 * @param {number} position
 */
export function reveal(view, position) {
  view.dispatch({ effects: EditorView.scrollIntoView(position, { y: "center" }) });
}

/**
 * The same for a card.
 * @param {Element} element
 */
export function bringIntoSight(element) {
  const pane = element.closest(".pane-body");
  if (!pane) return;
  const [own, frame] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (own.bottom > frame.bottom) pane.scrollTop += Math.min(own.top - frame.top, own.bottom - frame.bottom);
}

/**
 * Reports the line under the pointer, counted from 0, whenever that changes.
 * @param {(line: number | undefined) => void} onPoint
 */
export function pointing(onPoint) {
  /** @type {number | undefined} */
  let last;
  /** @param {number | undefined} line */
  const report = (line) => {
    if (line !== last) onPoint((last = line));
  };
  return EditorView.domEventObservers({
    mousemove({ target }, view) {
      const line = target instanceof Element && target.closest(".cm-line");
      report(line ? view.state.doc.lineAt(view.posAtDOM(line)).number - 1 : undefined);
    },
    mouseleave: () => report(undefined),
  });
}

/**
 * The line, from 0, to which the reader has just moved the cursor.
 * @param {import("@codemirror/view").ViewUpdate} update
 */
export function lineMovedTo({ state, transactions }) {
  const cursor = state.selection.main;
  const moved = cursor.empty && transactions.some((transaction) => transaction.isUserEvent("select"));
  return moved ? state.doc.lineAt(cursor.head).number - 1 : undefined;
}

/**
 * A value in a view's state that the page sets from outside.
 * @template T
 * @param {T} initial
 * @param {(value: T, changes: import("@codemirror/state").ChangeSet) => T} [follow] moves it along with an edit
 */
export function setting(initial, follow = (value) => value) {
  /** @type {import("@codemirror/state").StateEffectType<T>} */
  const set = StateEffect.define();
  const field = StateField.define({
    create: () => initial,
    update: (value, { effects, changes }) =>
      effects.reduce((last, effect) => (effect.is(set) ? effect.value : last), follow(value, changes)),
  });
  return { set, field };
}

/**
 * The one change that turns `before` into `after` and leaves their common ends alone, which keeps the view from
 * jumping while the reader types.
 * @param {string} before
 * @param {string} after
 */
export function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
