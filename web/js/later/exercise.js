// The lecturer's dialog: a lesson's file, tested as it is typed, and the link that sets it.
import { colouring } from "../colouring.js";
import { basics } from "../common.js";
import { element } from "../elements.js";
import { download } from "../files.js";
import { language } from "../languages.js";
import { SourceEditor } from "../source-editor.js";
import { errand } from "./errands.js";
import { wordsOf } from "./servant.js";

const KEY = "whyasm.exercise";
const PAUSE_MS = 400;
const TOML = language([[/^\s*# .*/y, "comment"], [/^\[\[?[\w.]+\]\]?$/y, "keyword"], [/^[\w.]+(?= =)/y, "variableName"], [/\w+/y, ""]], "", "#");

class ExerciseDialog {
  #editor;
  #status = element("div", { role: "status" });
  #copy = element("button", { className: "primary", onclick: () => this.#copyLink() }, "Copy the students' link");
  #try = element("a", { target: "_blank", rel: "noopener" }, "Try it as a student");
  /** @type {HTMLDialogElement} */
  #dialog;
  /** What the page held when the dialog was opened. @type {object | undefined} */
  #request;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #pause;
  #isStored = true;

  constructor() {
    const host = element("div", { className: "editor boxed" });
    const link = (/** @type {string} */ title, /** @type {() => unknown} */ onclick) => element("button", { className: "link", onclick }, title);
    this.#editor = new SourceEditor(host, "lesson", () => this.#store(), [basics("The lesson's file"), colouring(TOML)]);
    this.#dialog = element(
      "dialog",
      { className: "exercise", ariaLabel: "Set an exercise" },
      element("div", { className: "spread" }, element("h2", {}, "Set an exercise"), link("Close", () => this.#dialog.close())),
      element("p", {}, "The link carries this file, and the page checks its goal as students work. To mark their links, download the file and give both to ", element("code", {}, "whyasm grade"), "."),
      host,
      this.#status,
      element("div", { className: "actions" }, this.#copy, this.#try, link("Download", () => download("exercise.toml", this.#editor.text)), link("Start again from the page's text", () => this.#restart())),
    );
    document.body.append(this.#dialog);
    this.#editor.open(stored() ?? "");
    addEventListener("storage", ({ key, newValue }) => key === KEY && newValue !== null && (this.#editor.replace(newValue), this.#review()));
  }

  /** @param {{ request?: object, file?: string }} start */
  async open({ request, file }) {
    this.#request = request ?? this.#request;
    this.#dialog.showModal();
    if (file !== undefined) this.#replace(file);
    else if (this.#editor.text.trim()) this.#review();
    else await this.#restart();
    this.#editor.view.focus();
  }

  async #restart() {
    await errand("template", this.#request ?? {}).then((file) => this.#replace(file), (error) => this.#show([`The engine failed: ${wordsOf(error)}.`]));
  }

  /**
   * It can be undone.
   * @param {string} file
   */
  #replace(file) {
    this.#editor.replace(file);
    this.#store();
  }

  #store() {
    try {
      localStorage.setItem(KEY, this.#editor.text);
      this.#isStored = true;
    } catch {
      this.#isStored = false;
    }
    this.#review();
  }

  #review() {
    clearTimeout(this.#pause);
    this.#offer(undefined);
    this.#pause = setTimeout(async () => {
      const { text } = this.#editor;
      const found = await errand("exercise", text).catch((error) => ({ fragment: undefined, faults: [`The engine failed: ${wordsOf(error)}.`] }));
      if (text !== this.#editor.text) return;
      this.#offer(found.fragment);
      this.#show(found.faults);
    }, PAUSE_MS);
  }

  /** @param {string | undefined} fragment */
  #offer(fragment) {
    this.#copy.disabled = !fragment;
    if (fragment) this.#try.href = location.pathname + fragment;
    else this.#try.removeAttribute("href");
  }

  /** @param {string[]} faults */
  #show(faults, words = "It is ready to be set.") {
    const all = this.#isStored ? faults : [...faults, "This browser would not store the file. Download it before you leave."];
    this.#status.replaceChildren(...(all.length ? all.map((fault) => element("pre", { className: "fault" }, fault)) : [words]));
  }

  async #copyLink() {
    const link = this.#try.href;
    try {
      await navigator.clipboard.writeText(link);
      this.#show([], "Link copied.");
    } catch {
      download("exercise.txt", link);
      this.#show([], "The link is downloaded, as the clipboard cannot be used here.");
    }
  }
}

function stored() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

/** @type {ExerciseDialog | undefined} */
let dialog;

/** @param {string} request the page's, as JSON */
export const setExercise = (request) => (dialog ??= new ExerciseDialog()).open({ request: JSON.parse(request) });

/** @param {string} file */
export const openExercise = (file) => (dialog ??= new ExerciseDialog()).open({ file });
