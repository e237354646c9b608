// The engine comes in two parts. The first is the wasm module with a trap in place of most functions, and zeros in place
// of some data. The second holds what is missing. Joining them gives the module back, byte for byte.

const HEADER_BYTES = 8;
const CODE_SECTION = 10;
/** The body of a function that is in the other part: no locals, `unreachable`, `end`. */
const TRAP = Uint8Array.of(0, 0, 0x0b);
/** A header and an empty code section. */
const BLANK = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, CODE_SECTION, 1, 0);

/**
 * A number in LEB128, and where it ends.
 * @param {Uint8Array} bytes
 * @param {number} at
 */
export function readNumber(bytes, at) {
  for (let value = 0, end = at; ; ) {
    value += (bytes[end] & 0x7f) * 128 ** (end - at);
    if (!(bytes[end++] & 0x80)) return [value, end];
  }
}

/** @type {(value: number) => number[]} */
export const spellNumber = (value) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...spellNumber(value >>> 7)]);

/** @param {ArrayLike<number>[]} pieces */
export function concatenated(pieces) {
  const bytes = new Uint8Array(pieces.reduce((total, piece) => total + piece.length, 0));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

/** @param {Uint8Array} module */
function codeSection(module) {
  for (let start = HEADER_BYTES; start < module.length; ) {
    const [size, content] = readNumber(module, start + 1);
    if (module[start] === CODE_SECTION) return { start, content, end: content + size };
    start = content + size;
  }
  throw new Error("the engine has no code");
}

/** @param {Uint8Array} module */
export function bodiesOf(module) {
  const [count, first] = readNumber(module, codeSection(module).content);
  let end = first;
  return Array.from({ length: count }, () => {
    const [size, start] = readNumber(module, end);
    return module.subarray(start, (end = start + size));
  });
}

/**
 * @param {Uint8Array} module
 * @param {Uint8Array[]} bodies
 */
export function withBodies(module, bodies) {
  const { start, end } = codeSection(module);
  const code = concatenated([spellNumber(bodies.length), ...bodies.flatMap((body) => [spellNumber(body.length), body])]);
  return concatenated([module.subarray(0, start + 1), spellNumber(code.length), code, module.subarray(end)]);
}

/**
 * A view of the sections that follow the code, where the data is.
 * @param {Uint8Array} module
 */
export const dataOf = (module) => module.subarray(codeSection(module).end);

/**
 * @param {Uint8Array} module
 * @param {(index: number) => boolean} comesFirst
 * @param {[number, number][]} lateData the starts and ends of stretches of its data
 */
export function parted(module, comesFirst, lateData) {
  /** @param {boolean} isFirst */
  const bodies = (isFirst) => bodiesOf(module).map((body, index) => (comesFirst(index) === isFirst ? body : TRAP));
  const first = withBodies(module, bodies(true));
  const [data, kept] = [dataOf(module), dataOf(first)];
  for (const [start, end] of lateData) kept.fill(0, start, end);
  return [first, concatenated([withBodies(BLANK, bodies(false)), data.map((byte, at) => byte ^ kept[at])])];
}

/**
 * @param {Uint8Array} first
 * @param {Uint8Array} rest
 */
export function joined(first, rest) {
  const others = bodiesOf(rest);
  /** @param {Uint8Array} body */
  const isTrap = (body) => body.length === TRAP.length && TRAP.every((byte, at) => body[at] === byte);
  const module = withBodies(first, bodiesOf(first).map((body, index) => (isTrap(body) ? others[index] : body)));
  const [data, late] = [dataOf(module), dataOf(rest)];
  for (let at = 0; at < data.length; at++) data[at] ^= late[at];
  return module;
}
