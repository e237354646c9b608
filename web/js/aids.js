// What a view can do without until the first assembly is shown: undo, most keys, searching and underlines. They are a
// quarter of CodeMirror, and web/js/later/aids.js brings them.
import { StateEffect } from "@codemirror/state";
import { EditorView, ViewPlugin } from "@codemirror/view";

import { loadLater } from "./later-loader.js";

/**
 * @typedef {import("@codemirror/state").Extension} Extension
 * @typedef {"editing" | "reading"} Use
 * @typedef {Record<Use, Extension> & { underline: (view: EditorView, json: string) => void }} Aids
 */

/** @type {Aids | undefined} */
let aids;
/** Each is filled when they come, so that a later state has them from its start. @type {Record<Use, Extension[]>} */
const extensions = { editing: [], reading: [] };
/** @type {Map<EditorView, Use>} */
const views = new Map();
/** Those that wait, each with the text that they are for. @type {Map<EditorView, [unknown, string]>} */
const underlines = new Map();

/** @param {Use} use */
export const aidsFor = (use) => [
  extensions[use],
  ViewPlugin.define((view) => (views.set(view, use), {})),
  EditorView.domEventObservers({ focus: () => void loadLater() }),
];

/** @param {Aids} loaded */
export function lendAids(loaded) {
  aids = loaded;
  extensions.editing.push(loaded.editing);
  extensions.reading.push(loaded.reading);
  views.forEach((use, view) => view.dispatch({ effects: StateEffect.appendConfig.of(loaded[use]) }));
  underlines.forEach(([doc, json], view) => doc === view.state.doc && loaded.underline(view, json));
}

/**
 * @param {EditorView} view
 * @param {string} json a list of CodeMirror's diagnostics, each with its `range` apart
 */
export function underline(view, json) {
  if (aids) aids.underline(view, json);
  else underlines.set(view, [view.state.doc, json]);
}
