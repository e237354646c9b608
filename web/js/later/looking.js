// Brings what a lesson's step speaks of into sight. The names are those of `Look` in crates/lessons/src/written.rs.

/** For each, the first of these that is there. @type {Record<string, string[]>} */
const PARTS = {
  program: [".pane.program"],
  ir: [".pane.source"],
  code: [".pane.assembly"],
  change: [".what-if", ".pane.assembly"],
  why: [".pane.why"],
  card: [".why article:has([aria-expanded=true])", ".pane.why"],
  picture: [".why .picture.live-ranges", ".why .picture", ".pane.why"],
  clashes: [".why .clashes", ".pane.why"],
};
const POLL_MS = 60;
/** A reader who has begun to look around is left alone. */
const OWN_MOVES = ["pointerdown", "wheel", "keydown"];

/** @type {AbortController | undefined} */
let waiting;

/** @param {string} state the part's name, and then what tells one opening of a step from the next */
export function lookAt(state) {
  waiting?.abort();
  const own = (waiting = new AbortController());
  const poll = setInterval(() => {
    if (document.querySelector("main")?.ariaBusy !== "false") return;
    own.abort();
    const part = PARTS[state.split(" ")[0]]?.map((selector) => document.querySelector(selector)).find(Boolean);
    if (part) scrollTo(part);
  }, POLL_MS);
  own.signal.addEventListener("abort", () => clearInterval(poll));
  OWN_MOVES.forEach((name) => addEventListener(name, () => own.abort(), { signal: own.signal, passive: true }));
}

/** @param {Element} part */
function scrollTo(part) {
  const [lesson, pane] = [document.querySelector(".lesson"), part.closest(".pane-body")];
  if (part instanceof HTMLDetailsElement) part.open = true;
  if (pane) pane.scrollTop += part.getBoundingClientRect().top - pane.getBoundingClientRect().top - 8;
  // Where the panes stand side by side, the window itself does not scroll.
  if (lesson) scrollBy({ top: part.getBoundingClientRect().top - lesson.getBoundingClientRect().height });
}
