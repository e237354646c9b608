//! Calls of the general intrinsics that compute a value.

use crate::types::{BOOL, Type, WORD};
use crate::writer::{Family, Value, Writer, list};

/// Names, and a letter for each result and each argument. `Writer::letter` and `Writer::argument` say what they mean.
type Table = [(&'static str, &'static str, &'static str)];

const ON_INTEGERS: &Table = &[
    ("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat", "T", "TT"),
    ("ctpop bitreverse bswap", "T", "T"),
    ("abs ctlz cttz", "T", "Tp"),
    ("expect", "T", "TT"),
    ("fshl fshr", "T", "TTT"),
    ("ushl.sat sshl.sat", "T", "TA"),
    ("scmp ucmp", "I", "TT"),
    ("uadd.with.overflow usub.with.overflow umul.with.overflow", "TB", "TT"),
    ("sadd.with.overflow ssub.with.overflow smul.with.overflow", "TB", "TT"),
];
const ON_FLOATS: &Table = &[
    ("fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize arithmetic.fence", "T", "T"),
    ("minnum maxnum minimum maximum minimumnum maximumnum", "T", "TT"),
    ("fma", "T", "TTT"),
    ("fptosi.sat fptoui.sat", "I", "T"),
    ("ldexp", "T", "TI"),
    ("modf", "TT", "T"),
];
const ON_VECTORS: &Table = &[
    ("vector.reverse", "T", "T"),
    ("vector.splice", "T", "TTs"),
    ("vector.extract", "T", "2o"),
    ("vector.insert", "2", "2To"),
    ("vector.interleave2", "2", "TT"),
    ("vector.interleave3", "3", "TTT"),
    ("vector.interleave4", "4", "TTTT"),
    ("vector.deinterleave2", "TT", "2"),
    ("vector.deinterleave3", "TTT", "3"),
    ("vector.deinterleave4", "TTTT", "4"),
];
const ON_INTEGER_VECTORS: &Table = &[
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor", "E", "T"),
    ("vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax", "E", "T"),
    ("get.active.lane.mask", "B", "EE"),
    ("stepvector", "T", ""),
];
const ON_FLOAT_VECTORS: &Table = &[
    ("vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum", "E", "T"),
    ("vector.reduce.fadd vector.reduce.fmul", "E", "ET"),
];

/// These may give poison, or one of several results.
const LOOSE_ON_INTEGERS: &Table = &[
    ("umul.fix smul.fix umul.fix.sat smul.fix.sat", "T", "TTf"),
    ("udiv.fix sdiv.fix udiv.fix.sat sdiv.fix.sat", "T", "TDf"),
];
const LOOSE_ON_FLOATS: &Table = &[
    ("copysign", "T", "TT"),
    ("fmuladd", "T", "TTT"),
    ("lrint llrint lround llround", "L", "T"),
    ("frexp", "TL", "T"),
    ("is.fpclass", "B", "Tc"),
    ("powi", "T", "Tw"),
];
/// A GPU has these only for halves and floats, and the next not at all.
const APPROXIMATED: &Table =
    &[("sin cos exp exp2 exp10 log log2 log10", "T", "T"), ("pow", "T", "TT"), ("sincos", "TT", "T")];
const IN_THE_LIBRARY: &Table = &[("tan asin acos atan sinh cosh tanh", "T", "T"), ("atan2", "T", "TT")];

fn suits(name: &str, ty: Type) -> bool {
    match name {
        "bswap" => ty.bits.is_multiple_of(16),
        "stepvector" => ty.bits >= 8,
        "llround" | "expect" => ty.lanes == 0,
        _ => ty.bits > 1 || !name.contains(".fix"),
    }
}

impl Writer {
    fn letter(&mut self, letter: char, ty: Type) -> Type {
        match letter {
            'E' => ty.lane(),
            'B' => ty.truth(),
            'I' => Type::int(self.any_integer().bits.max(2)).with_lanes(ty.lanes),
            'L' => Type::int(self.pick(&[32, 64])).with_lanes(ty.lanes),
            'w' => WORD,
            '2'..='4' => ty.with_lanes(ty.lanes * letter.to_digit(10).unwrap()),
            _ => ty,
        }
    }

    fn argument(&mut self, values: &[Value], letter: char, ty: Type) -> Value {
        let lanes = i64::from(ty.lanes);
        match letter {
            'A' => (ty, self.amount(values, ty)),
            'D' => (ty, self.divisor(values, ty)),
            // Whether an edge case is poison, the bits after the point, and a set of classes.
            'p' => (BOOL, (self.is_loose && self.random.one_in(2)).to_string()),
            'f' => (WORD, self.random.below(ty.bits.into()).to_string()),
            'c' => (WORD, self.random.below(1024).to_string()),
            // Where a splice starts, and where a half of a vector does.
            's' => (WORD, (self.random.below(2 * lanes as u64) as i64 - lanes).to_string()),
            'o' => (Type::int(64), self.pick(&[0, lanes]).to_string()),
            _ => {
                let own = self.letter(letter, ty);
                (own, self.operand(values, own))
            }
        }
    }

    /// One of the results of an intrinsic that works on `ty`.
    pub fn intrinsic(&mut self, values: &[Value], ty: Type) -> Value {
        let (is_vector, has_library) = (ty.lanes > 0, self.family != Family::Amdgpu);
        let tables = [
            (ON_INTEGERS, !ty.is_float),
            (ON_FLOATS, ty.is_float),
            (ON_VECTORS, is_vector && ty.size() <= 256),
            (ON_INTEGER_VECTORS, is_vector && !ty.is_float),
            (ON_FLOAT_VECTORS, is_vector && ty.is_float),
            (LOOSE_ON_INTEGERS, self.is_loose && !ty.is_float),
            (LOOSE_ON_FLOATS, self.is_loose && ty.is_float),
            (APPROXIMATED, self.is_loose && ty.is_float && (has_library || ty.bits <= 32)),
            (IN_THE_LIBRARY, self.is_loose && ty.is_float && has_library),
        ];
        let rows = tables.into_iter().filter(|table| table.1).flat_map(|table| table.0);
        let each =
            rows.flat_map(|&(names, results, letters)| names.split(' ').map(move |name| (name, results, letters)));
        let (name, results, letters) = self.pick(&each.filter(|row| suits(row.0, ty)).collect::<Vec<_>>());

        let arguments: Vec<Value> = letters.chars().map(|letter| self.argument(values, letter, ty)).collect();
        let results: Vec<Type> = results.chars().map(|letter| self.letter(letter, ty)).collect();
        let mut suffixes: Vec<_> =
            results.iter().chain(arguments.iter().map(|it| &it.0)).map(|ty| ty.suffix()).collect();
        suffixes.dedup();
        let call = format!("@llvm.{name}.{}({})", suffixes.join("."), list(&arguments));
        if let [only] = results[..] {
            let flags = if only.is_float { self.float_flags() } else { "" };
            return (only, self.emit(format!("call {flags}{only} {call}")));
        }
        let whole = format!("{{{}}}", results.iter().map(Type::to_string).collect::<Vec<_>>().join(", "));
        let (both, at) = (self.emit(format!("call {whole} {call}")), self.between(0, results.len() - 1));
        (results[at], self.emit(format!("extractvalue {whole} {both}, {at}")))
    }
}
