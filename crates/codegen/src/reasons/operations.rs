//! Operations in words, by the names that the IR and the graph share.

use super::sentence::filled;

#[derive(Clone, Copy)]
pub(super) struct Wording {
    /// What its result is called.
    pub noun: &'static str,
    formula: &'static str,
    command: &'static str,
}

impl Wording {
    pub fn formula(self, operands: &[String]) -> String {
        filled(self.formula, operands)
    }

    pub fn command(self, operands: &[String]) -> String {
        if self.command.is_empty() {
            format!("take {}", self.formula(operands))
        } else {
            filled(self.command, operands)
        }
    }
}

/// A conversion's second operand is the width or the type of its result.
pub(super) fn wording(name: &str) -> Option<Wording> {
    let (noun, formula, command) = match name {
        "add" | "fadd" => ("sum", "{0} + {1}", "add {1} to {0}"),
        "sub" | "fsub" => ("difference", "{0} - {1}", "subtract {1} from {0}"),
        "mul" | "fmul" => ("product", "{0} * {1}", "multiply {0} by {1}"),
        "mulhu" => ("product", "the high half of the unsigned {0} * {1}", ""),
        "mulhs" => ("product", "the high half of {0} * {1}", ""),
        "udiv" | "sdiv" | "fdiv" => ("quotient", "{0} / {1}", "divide {0} by {1}"),
        "urem" | "srem" | "frem" => ("remainder", "{0} % {1}", "take {0} modulo {1}"),
        "and" => ("bitwise and", "{0} & {1}", "mask {0} with {1}"),
        "or" => ("bitwise or", "{0} | {1}", "or {0} with {1}"),
        "xor" => ("xor", "{0} ^ {1}", "xor {0} with {1}"),
        "not" => ("complement", "~{0}", "invert {0}"),
        "shl" => ("shift", "{0} << {1}", "shift {0} left by {1}"),
        "lshr" | "ashr" => ("shift", "{0} >> {1}", "shift {0} right by {1}"),
        "rotl" => ("rotation", "{0} rotated left by {1}", "rotate {0} left by {1}"),
        "rotr" => ("rotation", "{0} rotated right by {1}", "rotate {0} right by {1}"),
        "fshl" => ("shift", "{0} shifted left by {2} and filled from {1}", "shift {1} into {0}"),
        "fshr" => ("shift", "{1} shifted right by {2} and filled from {0}", "shift {0} into {1}"),
        "smin" | "umin" | "minnum" | "minimum" | "minimumnum" => ("minimum", "the smaller of {0} and {1}", ""),
        "smax" | "umax" | "maxnum" | "maximum" | "maximumnum" => ("maximum", "the larger of {0} and {1}", ""),
        "uadd_sat" | "sadd_sat" => ("sum", "{0} + {1} held within range", "add {1} to {0}, saturating"),
        "usub_sat" | "ssub_sat" => ("difference", "{0} - {1} held within range", "subtract {1} from {0}, saturating"),
        "addc" => ("sum", "{0} + {1} plus a carry", ""),
        "subc" => ("difference", "{0} - {1} less a borrow", ""),
        "uaddo" | "carry" => ("carry", "the carry out of {0} + {1}", ""),
        "usubo" | "borrow" => ("borrow", "the borrow out of {0} - {1}", ""),
        "saddo" => ("overflow", "whether {0} + {1} overflows", "test {0} + {1} for overflow"),
        "ssubo" => ("overflow", "whether {0} - {1} overflows", "test {0} - {1} for overflow"),
        "umulo" | "smulo" => ("overflow", "whether {0} * {1} overflows", "test {0} * {1} for overflow"),
        "uadd_with_overflow" | "sadd_with_overflow" => ("sum", "{0} + {1} and whether it overflows", "add {1} to {0}"),
        "usub_with_overflow" | "ssub_with_overflow" => {
            ("difference", "{0} - {1} and whether it overflows", "subtract {1} from {0}")
        }
        "umul_with_overflow" | "smul_with_overflow" => {
            ("product", "{0} * {1} and whether it overflows", "multiply {0} by {1}")
        }
        "abs" | "fabs" => ("magnitude", "the magnitude of {0}", ""),
        "fneg" => ("negation", "-{0}", "negate {0}"),
        "sqrt" => ("root", "the square root of {0}", ""),
        "fma" | "fmuladd" => ("multiply-add", "{0} * {1} + {2}", "multiply {0} by {1} and add {2}"),
        "copysign" => ("value", "{0} with the sign of {1}", ""),
        "floor" => ("rounding", "{0} rounded down", "round {0} down"),
        "ceil" => ("rounding", "{0} rounded up", "round {0} up"),
        "ftrunc" => ("rounding", "{0} rounded towards zero", "round {0} towards zero"),
        "rint" | "nearbyint" | "round" => ("rounding", "{0} rounded to a whole number", "round {0}"),
        "ctpop" => ("count", "the number of set bits in {0}", "count the set bits of {0}"),
        "ctlz" => ("count", "the number of leading zeros in {0}", "count the leading zeros of {0}"),
        "cttz" => ("count", "the number of trailing zeros in {0}", "count the trailing zeros of {0}"),
        "bswap" => ("reversal", "{0} with its bytes reversed", "reverse the bytes of {0}"),
        "bitreverse" => ("reversal", "{0} with its bits reversed", "reverse the bits of {0}"),
        "select" => ("choice", "{0} ? {1} : {2}", "choose {1} or {2}"),
        "freeze" => ("copy", "{0}, frozen", "freeze {0}"),
        "zext" | "zext_low" => ("widening", "{0} widened with zeros to {1}", "widen {0} to {1}"),
        "sext" | "sext_low" => ("widening", "{0} widened with its sign to {1}", "widen {0} to {1}"),
        "anyext" | "fpext" => ("widening", "{0} widened to {1}", "widen {0} to {1}"),
        "trunc" => ("narrowing", "the low {1} of {0}", "narrow {0} to {1}"),
        "fptrunc" => ("narrowing", "{0} rounded to {1}", "narrow {0} to {1}"),
        "sitofp" | "uitofp" => ("conversion", "{0} converted to floating point", "convert {0} to floating point"),
        "fptosi" | "fptoui" => ("conversion", "{0} converted to an integer", "convert {0} to an integer"),
        "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" => ("cast", "{0} seen as {1}", "see {0} as {1}"),
        "pack" => ("narrowing", "{0} and {1} in lanes of {2}", ""),
        "signs" => ("mask", "the top bit of each lane of {0}", ""),
        "vector_reduce_add" => ("total", "the sum of the lanes of {0}", "add up the lanes of {0}"),
        "vector_reduce_fadd" => ("total", "{0} plus the lanes of {1}", "add up the lanes of {1}"),
        "vector_reduce_mul" => ("product", "the product of the lanes of {0}", ""),
        "vector_reduce_smax" | "vector_reduce_umax" | "vector_reduce_fmax" => {
            ("maximum", "the largest lane of {0}", "")
        }
        "vector_reduce_smin" | "vector_reduce_umin" | "vector_reduce_fmin" => {
            ("minimum", "the smallest lane of {0}", "")
        }
        _ => return None,
    };
    Some(Wording { noun, formula, command })
}

/// A comparison, by the outcomes that satisfy it: 1 equal, 2 greater, 4 less.
pub(super) fn comparison(outcomes: i64, [a, b]: [&str; 2], is_unsigned: bool) -> String {
    let mark = match outcomes & 7 {
        0 => return format!("{a} or {b} is a NaN"),
        7 => return format!("neither {a} nor {b} is a NaN"),
        some => ["", "==", ">", ">=", "<", "<=", "!="][some as usize],
    };
    format!("{a} {mark} {b}{}", if is_unsigned && !matches!(mark, "==" | "!=") { " (unsigned)" } else { "" })
}

/// Lanes of one or two vectors, where the second's are numbered after the first's `count`.
pub(super) fn shuffle(mask: &[Option<u32>], count: u32, [first, second]: [&str; 2], word: &str) -> String {
    let lanes: Vec<u32> = mask.iter().flatten().copied().collect();
    let source = match (lanes.iter().any(|&lane| lane < count), lanes.iter().any(|&lane| lane >= count)) {
        (true, true) => return format!("a mix of the {word}s of {first} and {second}"),
        (false, true) => second,
        _ => first,
    };
    let lanes: Vec<u32> = lanes.iter().map(|lane| lane % count).collect();
    let steps_by = |step| lanes.windows(2).all(|pair| pair[1] == pair[0].wrapping_add(step));
    match lanes[..] {
        [only] => format!("{word} {only} of {source}"),
        [lane, ..] if steps_by(0) => format!("{word} {lane} of {source} in every {word}"),
        [low, _, .., high] if steps_by(1) => format!("{word}s {low} to {high} of {source}"),
        [a, b, c, _, _, ..] if steps_by(b.wrapping_sub(a)) => format!("{word}s {a}, {b}, {c} and so on of {source}"),
        [_, _, _, _, _, ..] => format!("a new arrangement of the {word}s of {source}"),
        _ => format!("{word}s {} of {source}", super::listed(lanes.iter().map(u32::to_string), 4)),
    }
}
