// Colours for IR, assembly and rules, from the shapes of their words alone: no opcode or register is listed.
import { StreamLanguage } from "@codemirror/language";

/** What the next word is to the line, for a word that has no sigil. @typedef {{ expectsOperation: boolean }} Line */
/** A pattern, and the name of a highlighting tag. The first to match wins. @typedef {[RegExp, string]} Shape */

/** @type {Shape} */
const NUMBER = [/^[$#]*-?(?:0x[0-9A-Za-z]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?)\b/i, "number"];

/** @type {Shape[]} */
const IR_SHAPES = [
  [/^(?:;|#(?= |$)|\/\/).*/, "comment"],
  [/^\$\w+/, "variableName"],
  [/^%(?:[-\w$.]+|"[^"]*")/, "variableName"],
  [/^@(?:[-\w$.]+|"[^"]*")/, "labelName"],
  [/^(?:[-\w$.]+|"[^"]*"):/, "labelName"],
  [/^[!#][-\w$.]*/, "meta"],
  [/^c?"[^"]*"?/, "string"],
  NUMBER,
  [/^(?:i\d+|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|ptr|void|label|metadata|token|x)\b/, "typeName"],
  [/^(?:true|false|null|none|undef|poison|zeroinitializer)\b/, "atom"],
  [/^(?:tail|musttail|notail)\b/, "keyword"],
];

/** @type {Shape[]} */
const ASSEMBLY_SHAPES = [
  [/^(?:#+|;|\/\/)(?: .*|$)/, "comment"],
  [/^(?:[\w$.]+|"[^"]*"):(?=\s|$)/, "labelName"],
  [/^\.L[\w$.]*/, "labelName"],
  [/^[.@][\w.]+/, "meta"],
  [/^(?:%[\w.]+|\$[a-z]\w*|[a-z]\d+\b)/, "variableName"],
  [/^:\d*x?[if]\d+\b/, "typeName"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  NUMBER,
];

/** @type {Shape[]} */
const RULE_SHAPES = [
  [/^\/\/.*/, "comment"],
  [/^"[^"]*"?/, "string"],
  [/^(?:group|rule|required|off|for|in|match|where|when|else|let|gives|and|or|not)\b(?![-.])/, "keyword"],
  [/^:[\w|*]+/, "typeName"],
  NUMBER,
  [/^[#$]?[A-Za-z_][-\w.]*/, "variableName"],
];

/**
 * @param {Shape[]} shapes
 * @param {string} otherWords the tag of a word that is not the line's operation
 * @param {string} comment what starts one
 */
function language(shapes, otherWords, comment = ";") {
  return StreamLanguage.define({
    /** @returns {Line} */
    startState: () => ({ expectsOperation: true }),
    token(stream, line) {
      if (stream.sol()) line.expectsOperation = true;
      if (stream.eatSpace()) return null;
      const shape = shapes.find(([pattern]) => stream.match(pattern));
      if (shape) return shape[1];
      if (!stream.match(/^[A-Za-z_][\w$.]*/)) {
        stream.next();
        return null;
      }
      const tag = line.expectsOperation ? "keyword" : otherWords;
      line.expectsOperation = false;
      return tag;
    },
    languageData: { commentTokens: { line: comment } },
  });
}

export const ir = language(IR_SHAPES, "meta");
export const assembly = language(ASSEMBLY_SHAPES, "variableName");
export const rules = language(RULE_SHAPES, "variableName", "//");
