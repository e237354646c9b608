// The parts of CodeMirror that web/js/aids.js waits for.
import { defaultKeymap, history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

/** @type {import("../aids.js").Aids} */
export const AIDS = {
  // Tab is left to move the focus.
  editing: [history(), bracketMatching(), keymap.of([...searchKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap])],
  reading: keymap.of([...searchKeymap, ...standardKeymap]),
  underline(view, json) {
    /** @type {{ range: { from: number, to: number }, severity: "error" | "warning" | "info", message: string }[]} */
    const found = JSON.parse(json);
    if (found.length + diagnosticCount(view.state) === 0) return;
    view.dispatch(setDiagnostics(view.state, found.map(({ range, ...rest }) => ({ ...range, ...rest }))));
  },
};
