// Colours for IR, assembly and rules, from the shapes of their words alone: no opcode or register is listed.

/** A pattern, and the name of a colour. The first to match wins. @typedef {[RegExp, string]} Shape */
/** @typedef {{ shapes: Shape[], otherWords: string, comment: string, asideLine?: RegExp }} Language */

/** The rest of a longer line is left plain. */
const MAX_COLOURED = 2000;
/** The first such word of a line is its operation. @type {Shape} */
const WORD = [/[A-Za-z_][\w$.]*/y, "keyword"];
/** @type {Shape[]} */
const LAST_SHAPES = [WORD, [/\s+|[^]/y, ""]];

/** @type {Shape} */
const NUMBER = [/[$#]*-?(?:0x[0-9A-Za-z]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?)\b/iy, "number"];

/** What clang says of parameters and symbols, which seldom changes the code. */
const ATTRIBUTES = `noundef nonnull noalias nocapture nofree readonly readnone writeonly writable returned immarg signext zeroext
  dead_on_unwind dead_on_return dso_local local_unnamed_addr unnamed_addr`;
const ATTRIBUTES_WITH_VALUES = "captures dereferenceable dereferenceable_or_null initializes range nofpclass";

/** @param {string} words */
const anyOf = (words) => `(?:${words.split(/\s+/).join("|")})`;

/** A line that holds nothing but attributes, metadata or facts about the module. */
const ASIDE_LINE = /^\s*(?:attributes #\d|![\w.]+ = |#dbg_|; Function Attrs:|; ModuleID|source_filename =|target datalayout =)/;

/** @type {Shape[]} */
const IR_SHAPES = [
  [/(?:;|#(?= |$)|\/\/).*/y, "comment"],
  [/\$\w+/y, "variableName"],
  [/%(?:[-\w$.]+|"[^"]*")/y, "variableName"],
  [/@(?:[-\w$.]+|"[^"]*")/y, "labelName"],
  [/(?:[-\w$.]+|"[^"]*"):/y, "labelName"],
  [/(?:, )?![\w.]+ !\d+\b/y, "aside attachment"],
  [/(?:, )?align \d+\b|#\d+\b/y, "aside"],
  [new RegExp(`${anyOf(ATTRIBUTES)}\\b|${anyOf(ATTRIBUTES_WITH_VALUES)}\\((?:[^()]|\\([^()]*\\))*\\)`, "y"), "aside"],
  [/[!#][-\w$.]*/y, "meta"],
  [/c?"[^"]*"?/y, "string"],
  NUMBER,
  [/(?:i\d+|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|ptr|void|label|metadata|token|x)\b/y, "typeName"],
  [/(?:true|false|null|none|undef|poison|zeroinitializer)\b/y, "atom"],
  [/(?:tail|musttail|notail)\b/y, "keyword"],
];

/** @type {Shape[]} */
const ASSEMBLY_SHAPES = [
  [/(?:#+|;|\/\/)(?: .*|$)/y, "comment"],
  [/(?:[\w$.]+|"[^"]*"):(?=\s|$)/y, "labelName"],
  [/\.L[\w$.]*/y, "labelName"],
  [/[.@][\w.]+/y, "meta"],
  [/(?:%[\w.]+|\$[a-z]\w*|[a-z]\d+\b)/y, "variableName"],
  [/:\d*x?[if]\d+\b/y, "typeName"],
  [/"(?:[^"\\]|\\.)*"?/y, "string"],
  NUMBER,
];

/** @type {Shape[]} */
const RULE_SHAPES = [
  [/\/\/.*/y, "comment"],
  [/"[^"]*"?/y, "string"],
  [/(?:group|rule|required|off|for|in|match|where|when|else|let|gives|and|or|not)\b(?![-.])/y, "keyword"],
  [/:[\w|*]+/y, "typeName"],
  NUMBER,
  [/[#$]?[A-Za-z_][-\w.]*/y, "variableName"],
];

/** @type {(shapes: Shape[], otherWords: string, comment: string) => Language} */
export const language = (shapes, otherWords, comment) => ({ shapes: [...shapes, ...LAST_SHAPES], otherWords, comment });

export const ir = { ...language(IR_SHAPES, "meta", ";"), asideLine: ASIDE_LINE };
export const assembly = language(ASSEMBLY_SHAPES, "variableName", ";");
/** In a packet `;` parts instructions, and an operation may stand anywhere in its line. */
export const packets = language([[/\/\/.*|\/\*.*?(?:\*\/|$)/y, "comment"], ...ASSEMBLY_SHAPES.slice(1)], "keyword", "//");
export const rules = language(RULE_SHAPES, "variableName", "//");

/**
 * The coloured parts of a line, in order. No line depends on another.
 * @param {Language} language
 * @param {string} line
 */
export function* tokens({ shapes, otherWords }, line) {
  const text = line.slice(0, MAX_COLOURED);
  for (let from = 0, hasOperation = false; from < text.length; ) {
    const shape = /** @type {Shape} */ (shapes.find(([pattern]) => ((pattern.lastIndex = from), pattern.test(text))));
    const [to, colour] = [shape[0].lastIndex, shape === WORD && hasOperation ? otherWords : shape[1]];
    if (colour) yield { from, to, className: `tok-${colour}` };
    hasOperation ||= shape === WORD;
    from = to;
  }
}
