// What takes the page's place when its own code fails.
import { element } from "./elements.js";
import { editorTexts } from "./source-editor.js";

/** The note on an address that shows something built in: see web/src/document.rs. */
const BUILT_IN = "built-in";
let isShown = false;

/** By a panic or by a trap. The page must then leave its address and its storage alone. */
export const hasCrashed = () => isShown;

/** For a link or a text that would only bring the same end again. */
function startAfresh() {
  history.replaceState(BUILT_IN, "", location.pathname + location.search);
  location.reload();
}

/**
 * Nothing would store further typing, so the editors go, and their texts stay to be copied.
 * @param {string} words
 */
export function showCrash(words) {
  if (isShown) return;
  isShown = true;
  const texts = editorTexts().filter(([, text]) => text);
  const reload = element("button", { className: "primary", onclick: () => location.reload() }, "Reload");
  const message = element(
    "div",
    { className: "failure", role: "alert" },
    element("h1", {}, "The page crashed."),
    element("pre", {}, words),
    element("p", {}, "This is a fault in whyasm. Your text is below, and Reload opens it again. Starting afresh keeps your drafts."),
    element("div", { className: "actions" }, reload, element("button", { onclick: startAfresh }, "Start afresh")),
  );
  const copies = texts.map(([ariaLabel, value]) => element("textarea", { ariaLabel, value, readOnly: true, rows: 14 }));
  document.body.replaceChildren(element("main", { className: "crashed" }, element("div", { className: "stack" }, message, ...copies)));
  reload.focus();
}

// A trap, as when memory runs out, does not pass through Rust's hook. The engine's own traps stay in its workers.
/** @param {unknown} error */
const showTrap = (error) => error instanceof WebAssembly.RuntimeError && showCrash(error.message);
addEventListener("error", ({ error }) => showTrap(error));
addEventListener("unhandledrejection", ({ reason }) => showTrap(reason));
