// Asks the whole engine, in a worker of its own: see web/src/work/errands.rs.
import { Servant } from "./servant.js";

/**
 * @typedef {{ severity: "error" | "warning" | "info", message: string, range: [number, number] | null }} Remark
 * @typedef {{ file: string, settings: string, arguments?: string[], fault?: string }} Command
 * @typedef {object} Answers
 * @property {Command} command
 * @property {object} headers
 * @property {{ ir: string | null, remarks: Remark[] }} result
 * @property {string} template
 * @property {{ fragment?: string, faults: string[] }} exercise
 */

const TIME_LIMIT_SECONDS = 30;

/**
 * Half of a surrogate pair is no text to Rust.
 * @param {unknown} value
 */
export const jsonForRust = (value) => JSON.stringify(value, (_, it) => (typeof it === "string" ? it.replace(/\p{Surrogate}/gu, "\ufffd") : it));

/** @type {Servant | undefined} */
let engine;

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {unknown} subject
 * @returns {Promise<Answers[Name]>}
 */
export async function errand(name, subject) {
  if (!engine || engine.isStopped) engine = new Servant("./worker.js", "errands");
  return JSON.parse(`${await engine.ask(jsonForRust({ [name]: subject }), TIME_LIMIT_SECONDS)}`);
}
