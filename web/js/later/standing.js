// The line under the program that says how its IR stands to it, and what can be done.
import { element } from "../elements.js";
import { willLast } from "./clang.js";
import { SIZE } from "./download.js";

/** @typedef {Record<"download" | "stop" | "again" | "attach", () => void>} Actions */

/** @param {import("./download.js").Headway} headway */
function ofDownload({ isStalled, secondsLeft }) {
  if (isStalled) return "The download of clang has stalled.";
  const minutes = Math.ceil((secondsLeft ?? 0) / 60);
  return secondsLeft ? `The download is slow: about ${minutes} more minute${minutes === 1 ? "" : "s"}.` : `Downloading clang, ${SIZE}.`;
}

/**
 * Its words, and the titles of its buttons with their actions.
 * @param {import("./follower.js").Standing} standing
 * @returns {[string, ...[string, keyof Actions][]]}
 */
function spelt(standing) {
  switch (standing.kind) {
    case "current":
      return [willLast() ? "" : "This browser would not store clang, so the next visit must download it again."];
    case "detached":
      return ["The IR is yours to edit, and does not follow this text.", ["Make the IR from it", "attach"]];
    case "absent":
      return ["The IR has yet to be made for this text and target. Clang does that here in your browser, after one download.", [`Download clang (${SIZE})`, "download"]];
    case "unoffered":
      return ["The IR is not made for this text and target, as this copy of whyasm has no clang. You can still edit the IR, or paste some."];
    case "downloading": {
      const isSlow = standing.headway.isStalled || standing.headway.secondsLeft !== undefined;
      return isSlow ? [ofDownload(standing.headway), ["Try again", "download"], ["Cancel", "stop"]] : [ofDownload(standing.headway), ["Cancel", "stop"]];
    }
    case "undownloaded":
      return [`Clang could not be downloaded: ${standing.reason}.`, [`Try again (${SIZE})`, "download"]];
    case "starting":
      return ["Starting clang…", ["Stop", "stop"]];
    case "compiling":
      return ["Compiling…", ["Stop", "stop"]];
    case "refused":
      return ["The IR and the assembly are those from before this error."];
    case "failed":
      return [`Clang has made no IR: ${standing.reason}.`, ["Try again", "again"]];
  }
}

export class StandingLine {
  #words = element("span", { role: "status" });
  #progress = element("progress", { ariaLabel: "Download of clang" });
  #buttons = element("span", { className: "actions" });
  #actions;
  #shown = "";
  dom = element("div", { className: "standing" }, this.#words, this.#progress, this.#buttons);

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    this.show({ kind: "current" });
  }

  /** @param {import("./follower.js").Standing} standing */
  show(standing) {
    const [words, ...buttons] = spelt(standing);
    Object.assign(this.dom.dataset, { kind: standing.kind });
    Object.assign(this.#progress, standing.kind === "downloading" ? { hidden: false, value: standing.headway.share } : { hidden: true });
    if (this.#words.textContent !== words) this.#words.textContent = words;
    // A button that was made anew four times a second could not be clicked.
    if (this.#shown === `${buttons}`) return;
    this.#shown = `${buttons}`;
    const hadFocus = this.#buttons.contains(document.activeElement);
    this.#buttons.replaceChildren(...buttons.map(([title, action]) => element("button", { onclick: this.#actions[action] }, title)));
    if (hadFocus) /** @type {HTMLElement | null | undefined} */ (this.dom.parentElement?.querySelector(".cm-content"))?.focus();
  }
}
