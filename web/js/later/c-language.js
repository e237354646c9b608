// Colours for C and its relatives, and the pragma that asks for vectors.
import { language } from "../languages.js";

const KEYWORDS = `break case catch class constexpr const continue default do else enum extern for goto if inline namespace operator
  private public restrict return sizeof static struct switch template throw try typedef typename union using volatile while
  kernel global local constant __kernel __global __local __constant __attribute__`;
const TYPES = String.raw`auto|bool|void|signed|unsigned|\w+_t|__m\d+[id]?|(?:u?(?:char|short|int|long)|half|float|double)\d*`;

export const c = language(
  [
    // A line that starts with a star and a space is taken for the middle of a comment.
    [/\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:\/|\s.*|$)/y, "comment"],
    [/^\s*#\s*\w+(?:\s*<[^>]*>)?/y, "meta"],
    [/"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'/y, "string"],
    [new RegExp(`(?:${KEYWORDS.split(/\s+/).join("|")})\\b`, "y"), "keyword"],
    [new RegExp(`(?:${TYPES})\\b`, "y"), "typeName"],
    [/[A-Za-z_]\w*/y, ""],
    [/\d[\w.']*/y, "number"],
  ],
  "",
  "//",
);

const PRAGMA = "#pragma clang loop vectorize_width(8)";
const LOOP = /^\s*(?:for\s*\(|while\s*\(|do\b)/;

/**
 * The change that puts the pragma above the loop that the cursor is in, or else the first that has none. Absent if all have it.
 * @param {import("@codemirror/state").EditorState} state
 */
export function pragmaFor({ doc, selection }) {
  const lines = Array.from({ length: doc.lines }, (_, index) => doc.line(index + 1));
  const loops = lines.filter(({ text }, index) => LOOP.test(text) && !/#\s*pragma.*vectorize/.test(lines[index - 1]?.text ?? ""));
  const loop = loops.findLast(({ from }) => from <= selection.main.head) ?? loops[0];
  return loop && { from: loop.from, insert: `${PRAGMA}\n` };
}
