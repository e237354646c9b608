// Keeps the IR up with the program: finds out whether it lags, and has clang make it again.
import * as clang from "./clang.js";
import { IS_OFFERED, download, filesAtHand } from "./download.js";
import { errand } from "./errands.js";
import { wordsOf } from "./servant.js";

/**
 * @typedef {object} Program
 * @property {string} text
 * @property {string} dialect
 * @property {string} level
 * @property {string} flags
 * @property {boolean} is_detached
 * @property {string} made_with
 * @typedef {{ opened: number, isAhead: boolean, request: { source: string, program: Program } }} Subject
 * @typedef {{ kind: "current" | "detached" | "starting" | "compiling" | "refused" | "unoffered" | "absent" }
 *   | { kind: "downloading", headway: import("./download.js").Headway }
 *   | { kind: "undownloaded" | "failed", reason: string }} Standing
 */

/** A pause in the typing, which saves clang a run for each key. */
const PAUSE_MS = 150;
/** A run that has taken this long is given up for a newer text. To start clang again takes nearly as long. */
const PATIENCE_MS = 5000;

export class Follower {
  /** @type {Subject | undefined} */
  #subject;
  #key = "";
  /** The key that the last run was for. */
  #settled = "";
  #isAtWork = false;
  #began = Infinity;
  /** For a program that does not say what its IR was made with: the settings that it was opened with. */
  #first = { opened: -1, settings: "" };
  /** What clang said when it last made IR, for when an edit is undone. */
  #last = { for: "", remarks: /** @type {import("./errands.js").Remark[]} */ ([]) };
  /** @type {AbortController | undefined} */
  #downloading;
  /** @type {Promise<void>} */
  #download = Promise.resolve();
  #report;
  #show;
  #remark;

  /**
   * @param {import("../later-loader.js").Report} report
   * @param {(standing: Standing) => void} show
   * @param {(remarks: import("./errands.js").Remark[], text: string) => void} remark
   */
  constructor(report, show, remark) {
    this.#report = report;
    this.#show = show;
    this.#remark = remark;
  }

  /** @param {Subject} subject */
  follow(subject) {
    const { opened, request } = (this.#subject = subject);
    // New IR counts too: it may be of a text that the reader has since gone back from.
    this.#key = JSON.stringify([opened, { ...request, source: "" }]);
    if (this.#key === this.#settled) return;
    this.#report("busy", 1, []);
    this.#giveUpIfSlow();
    this.#work();
  }

  again() {
    this.#settled = "";
    if (this.#subject) this.follow(this.#subject);
  }

  stop() {
    clang.stop("it was stopped");
    this.#downloading?.abort();
  }

  /** Starts the download, or starts it again from where it has got to. */
  fetchClang() {
    this.#downloading?.abort();
    const own = (this.#downloading = new AbortController());
    this.#download = this.#download.then(async () => {
      const failure = await download(own.signal, (headway) => this.#show({ kind: "downloading", headway })).catch(wordsOf);
      if (own !== this.#downloading) return;
      this.#downloading = undefined;
      if (failure && !own.signal.aborted) this.#show({ kind: "undownloaded", reason: failure });
      else this.again();
    });
  }

  #giveUpIfSlow() {
    if (this.#key !== this.#settled && Date.now() - this.#began > PATIENCE_MS) clang.stop("");
  }

  async #work() {
    if (this.#isAtWork) return;
    this.#isAtWork = true;
    const watch = setInterval(() => this.#giveUpIfSlow(), PATIENCE_MS / 5);
    while (this.#subject && this.#key !== this.#settled) {
      const key = (this.#settled = this.#key);
      /** @type {Standing | undefined} */
      const standing = await this.#catchUp(this.#subject).catch((error) => ({ kind: "failed", reason: wordsOf(error) }));
      this.#began = Infinity;
      if (standing && key === this.#key && !this.#downloading) this.#show(standing);
    }
    clearInterval(watch);
    this.#isAtWork = false;
    this.#report("busy", 0, []);
  }

  /**
   * Gives nothing if a newer subject has come meanwhile.
   * @param {Subject} subject
   * @returns {Promise<Standing | undefined>}
   */
  async #catchUp({ opened, isAhead, request }) {
    const { text, is_detached: isDetached, made_with: madeWith } = request.program;
    if (isDetached) return this.#remark([], text), { kind: "detached" };
    const command = await errand("command", { ...request, source: "" });
    if (this.#first.opened !== opened) this.#first = { opened, settings: command.settings };
    if (command.fault) return this.#remark([{ severity: "error", message: command.fault, range: null }], text), { kind: "refused" };
    const isCurrent = !isAhead && (madeWith || this.#first.settings) === command.settings;
    if (isCurrent) return this.#remark(this.#last.for === command.settings + text ? this.#last.remarks : [], text), { kind: "current" };

    const packed = await filesAtHand();
    if (!packed) return { kind: IS_OFFERED ? "absent" : "unoffered" };
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (this.#key !== this.#settled) return void (this.#settled = "");
    this.#show({ kind: clang.isStarted() ? "compiling" : "starting" });
    // Clang's places are then the editor's, which has one kind of line break.
    const { ir, remarks } = await clang.compile(packed, command, text.replace(/\r\n?/g, "\n"), () => {
      this.#began = Date.now();
      this.#show({ kind: "compiling" });
    });
    const isSilent = ir === null && !remarks.some((remark) => remark.severity === "error");
    this.#remark(isSilent ? [...remarks, { severity: "error", message: "with these flags, clang makes no IR", range: null }] : remarks, text);
    if (ir === null) return { kind: "refused" };
    this.#last = { for: command.settings + text, remarks };
    this.#report("made", opened, [ir, text, command.settings]);
    return { kind: "current" };
  }
}
