//! The library functions that compilers call of their own accord.

use super::float::Format;
use super::{Space, quad, unable, wrong};
use crate::{Class, Failure, Leaf};
use whyasm_ir::FloatKind;

/// The most that `memcpy` and its kin move.
const MAX_BYTES: u128 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer(u32),
    Float(Format),
    Quad,
    /// An address or a size.
    Word,
}

pub(super) const I32: Kind = Kind::Integer(32);
pub(super) const I64: Kind = Kind::Integer(64);
pub(super) const I128: Kind = Kind::Integer(128);
pub(super) const F16: Kind = Kind::Float(Format::Half);
pub(super) const F32: Kind = Kind::Float(Format::Single);
pub(super) const F64: Kind = Kind::Float(Format::Double);

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// On magnitudes, or else on signed numbers.
    Divide {
        is_signed: bool,
        keeps_rest: bool,
    },
    Integer(fn(u128, u128, u32) -> u128),
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Fused,
    /// From the bits of its arguments.
    Bits(fn(&[u128]) -> u128),
    Convert {
        is_signed: bool,
    },
    SineAndCosine,
    Move,
    Fill,
    Compare,
    Length,
    Abort,
}

pub struct Function {
    names: &'static str,
    pub result: Kind,
    pub params: &'static [Kind],
    pub(super) meaning: Meaning,
}

pub(super) const fn function(names: &'static str, result: Kind, params: &'static [Kind], meaning: Meaning) -> Function {
    Function { names, result, params, meaning }
}

const UDIV: Meaning = Meaning::Divide { is_signed: false, keeps_rest: false };
const SDIV: Meaning = Meaning::Divide { is_signed: true, keeps_rest: false };
const UREM: Meaning = Meaning::Divide { is_signed: false, keeps_rest: true };
const SREM: Meaning = Meaning::Divide { is_signed: true, keeps_rest: true };
const SIGNED: Meaning = Meaning::Convert { is_signed: true };
const UNSIGNED: Meaning = Meaning::Convert { is_signed: false };

/// The whole table: what is written out, and then each function of the C library for floats and for doubles.
macro_rules! functions {
    ([$($own:expr),* $(,)?] $($name:literal $($param:ident)* => $meaning:expr;)*) => {
        &[$($own,)* $(
            function(concat!($name, "f"), F32, &[$(functions!(@ $param F32)),*], $meaning),
            function($name, F64, &[$(functions!(@ $param F64)),*], $meaning),
        )*]
    };
    (@ x $float:ident) => { $float };
    (@ n $float:ident) => { I32 };
}

static FUNCTIONS: &[Function] = functions! {
    [
        function("memmove", Kind::Word, &[Kind::Word; 3], Meaning::Move),
        function("memcpy __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes", Kind::Word, &[Kind::Word; 3], Meaning::Move),
        function("memset", Kind::Word, &[Kind::Word, I32, Kind::Word], Meaning::Fill),
        function("memcmp bcmp", I32, &[Kind::Word; 3], Meaning::Compare),
        function("strlen", Kind::Word, &[Kind::Word], Meaning::Length),
        function("sincosf", I32, &[F32, Kind::Word, Kind::Word], Meaning::SineAndCosine),
        function("sincos", I32, &[F64, Kind::Word, Kind::Word], Meaning::SineAndCosine),
        function("fabsf", F32, &[F32], Meaning::Bits(|x| x[0] & !(1 << 31))),
        function("fabs", F64, &[F64], Meaning::Bits(|x| x[0] & !(1 << 63))),
        function("copysignf", F32, &[F32; 2], Meaning::Bits(|x| x[0] & !(1 << 31) | x[1] & 1 << 31)),
        function("copysign", F64, &[F64; 2], Meaning::Bits(|x| x[0] & !(1 << 63) | x[1] & 1 << 63)),
        function("abort __stack_chk_fail", I32, &[], Meaning::Abort),
        function("__udivsi3 __hexagon_udivsi3", I32, &[I32; 2], UDIV),
        function("__divsi3 __hexagon_divsi3", I32, &[I32; 2], SDIV),
        function("__umodsi3 __hexagon_umodsi3", I32, &[I32; 2], UREM),
        function("__modsi3 __hexagon_modsi3", I32, &[I32; 2], SREM),
        function("__udivdi3 __hexagon_udivdi3", I64, &[I64; 2], UDIV),
        function("__divdi3 __hexagon_divdi3", I64, &[I64; 2], SDIV),
        function("__umoddi3 __hexagon_umoddi3", I64, &[I64; 2], UREM),
        function("__moddi3 __hexagon_moddi3", I64, &[I64; 2], SREM),
        function("__udivti3", I128, &[I128; 2], UDIV),
        function("__divti3", I128, &[I128; 2], SDIV),
        function("__umodti3", I128, &[I128; 2], UREM),
        function("__modti3", I128, &[I128; 2], SREM),
        function("__multi3", I128, &[I128; 2], Meaning::Integer(|a, b, _| a.wrapping_mul(b))),
        function("__ashlti3", I128, &[I128, I32], Meaning::Integer(|a, b, _| a.wrapping_shl(b as u32))),
        function("__lshrti3", I128, &[I128, I32], Meaning::Integer(|a, b, _| a.wrapping_shr(b as u32))),
        function("__ashrti3", I128, &[I128, I32], Meaning::Integer(|a, b, bits| signed(a, bits).wrapping_shr(b as u32) as u128)),
        function("__adddf3 __hexagon_adddf3", F64, &[F64; 2], Meaning::Binary(|a, b| a + b)),
        function("__subdf3 __hexagon_subdf3", F64, &[F64; 2], Meaning::Binary(|a, b| a - b)),
        function("__muldf3 __hexagon_muldf3", F64, &[F64; 2], Meaning::Binary(|a, b| a * b)),
        function("__divdf3 __hexagon_divdf3", F64, &[F64; 2], Meaning::Binary(|a, b| a / b)),
        function("__divsf3 __hexagon_divsf3", F32, &[F32; 2], Meaning::Binary(|a, b| a / b)),
        function("__hexagon_sqrtf", F32, &[F32], Meaning::Unary(f64::sqrt)),
        function("__hexagon_sqrtdf2", F64, &[F64], Meaning::Unary(f64::sqrt)),
        function("__powisf2", F32, &[F32, I32], Meaning::Binary(f64::powf)),
        function("__powidf2", F64, &[F64, I32], Meaning::Binary(f64::powf)),
        function("__extendhfsf2", F32, &[F16], SIGNED),
        function("__extendhfdf2", F64, &[F16], SIGNED),
        function("__truncsfhf2", F16, &[F32], SIGNED),
        function("__truncdfhf2", F16, &[F64], SIGNED),
        function("__floatdisf", F32, &[I64], SIGNED),
        function("__floatdidf", F64, &[I64], SIGNED),
        function("__floatundisf", F32, &[I64], UNSIGNED),
        function("__floatundidf", F64, &[I64], UNSIGNED),
        function("__floattisf", F32, &[I128], SIGNED),
        function("__floattidf", F64, &[I128], SIGNED),
        function("__floatuntisf", F32, &[I128], UNSIGNED),
        function("__floatuntidf", F64, &[I128], UNSIGNED),
        function("__fixsfdi", I64, &[F32], SIGNED),
        function("__fixdfdi", I64, &[F64], SIGNED),
        function("__fixunssfdi", I64, &[F32], UNSIGNED),
        function("__fixunsdfdi", I64, &[F64], UNSIGNED),
        function("__fixsfti", I128, &[F32], SIGNED),
        function("__fixdfti", I128, &[F64], SIGNED),
        function("__fixunssfti", I128, &[F32], UNSIGNED),
        function("__fixunsdfti", I128, &[F64], UNSIGNED),
    ]
    "sqrt" x => Meaning::Unary(f64::sqrt);
    "floor" x => Meaning::Unary(f64::floor);
    "ceil" x => Meaning::Unary(f64::ceil);
    "trunc" x => Meaning::Unary(f64::trunc);
    "round" x => Meaning::Unary(f64::round);
    "rint" x => Meaning::Unary(f64::round_ties_even);
    "nearbyint" x => Meaning::Unary(f64::round_ties_even);
    "roundeven" x => Meaning::Unary(f64::round_ties_even);
    "sin" x => Meaning::Unary(f64::sin);
    "cos" x => Meaning::Unary(f64::cos);
    "tan" x => Meaning::Unary(f64::tan);
    "asin" x => Meaning::Unary(f64::asin);
    "acos" x => Meaning::Unary(f64::acos);
    "atan" x => Meaning::Unary(f64::atan);
    "sinh" x => Meaning::Unary(f64::sinh);
    "cosh" x => Meaning::Unary(f64::cosh);
    "tanh" x => Meaning::Unary(f64::tanh);
    "atan2" x x => Meaning::Binary(f64::atan2);
    "exp10" x => Meaning::Unary(|a| 10f64.powf(a));
    "exp" x => Meaning::Unary(f64::exp);
    "exp2" x => Meaning::Unary(f64::exp2);
    "log" x => Meaning::Unary(f64::ln);
    "log2" x => Meaning::Unary(f64::log2);
    "log10" x => Meaning::Unary(f64::log10);
    "pow" x x => Meaning::Binary(f64::powf);
    "fmod" x x => Meaning::Binary(|a, b| a % b);
    "fmin" x x => Meaning::Binary(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() { a } else { b });
    "fmax" x x => Meaning::Binary(|a, b| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_gt() { a } else { b });
    "ldexp" x n => Meaning::Binary(scale);
    "fma" x x x => Meaning::Fused;
};

pub fn functions() -> impl Iterator<Item = &'static Function> {
    FUNCTIONS.iter().chain(quad::FUNCTIONS)
}

pub fn number(name: &str) -> Option<usize> {
    // Hexagon has a second set for fast-math, which may be less exact.
    let name = name.replace("__hexagon_fast2_", "__hexagon_").replace("__hexagon_fast_", "__hexagon_");
    functions().position(|function| function.names.split(' ').any(|known| known == name))
}

pub fn named(name: &str) -> Option<&'static Function> {
    functions().nth(number(name)?)
}

fn scale(value: f64, exponent: f64) -> f64 {
    use rustc_apfloat::{Float, ieee::Double};
    let scaled = Double::from_bits(value.to_bits().into()).scalbn(exponent.clamp(-5000.0, 5000.0) as i32);
    f64::from_bits(scaled.to_bits() as u64)
}

fn encoded(format: Format, value: f64) -> u128 {
    format.encode(value).unwrap_or(format.infinity() | format.quiet()).into()
}

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

impl Kind {
    pub fn leaf(self, word_bytes: usize) -> Leaf {
        let (class, width) = match self {
            Self::Integer(bits) => (Class::Integer, bits),
            Self::Quad => (Class::Float(FloatKind::Fp128), 128),
            Self::Word => (Class::Integer, 8 * word_bytes as u32),
            Self::Float(format) => {
                let kind = [FloatKind::Half, FloatKind::Float, FloatKind::Double][format as usize];
                (Class::Float(kind), kind.bits())
            }
        };
        Leaf { offset: 0, class, width, count: 1, is_vector: false }
    }
}

impl Function {
    /// Absent if it stops the program.
    pub fn run(&self, arguments: &[u128], space: &mut Space) -> Result<Option<u128>, Failure> {
        let mut read = |address: u128, count: u128| {
            let mut bytes = vec![0; count as usize];
            space.read(address as u64, &mut bytes).map(|()| bytes)
        };
        let (to, bytes) = match (self.meaning, arguments, self.params) {
            (Meaning::Move | Meaning::Fill | Meaning::Compare, &[.., count], _) if count > MAX_BYTES => {
                return unable("it moves too much memory");
            }
            (Meaning::Compare, &[a, b, count], _) => {
                return Ok(Some(read(a, count)?.cmp(&read(b, count)?) as i128 as u128));
            }
            (Meaning::Length, &[start], _) => {
                let mut ends = (0..MAX_BYTES).map(|length| Ok((read(start + length, 1)? == [0]).then_some(length)));
                return ends
                    .find_map(Result::transpose)
                    .map_or_else(|| unable("the string is too long"), |end| end.map(Some));
            }
            (Meaning::Move, &[to, from, count], _)
                if self.names != "memmove" && (1..count).contains(&to.abs_diff(from)) =>
            {
                return wrong("it gives `memcpy` ranges that overlap");
            }
            (Meaning::Move, &[to, from, count], _) => (to, read(from, count)?),
            (Meaning::Fill, &[to, byte, count], _) => (to, vec![byte as u8; count as usize]),
            (Meaning::SineAndCosine, &[angle, sine, cosine], &[kind @ Kind::Float(format), ..]) => {
                let bytes = |compute: fn(f64) -> f64| {
                    encoded(format, compute(format.decode(angle as u64))).to_le_bytes()
                        [..kind.leaf(0).width as usize / 8]
                        .to_vec()
                };
                space.write(sine as u64, &bytes(f64::sin))?;
                (cosine, bytes(f64::cos))
            }
            _ => return Ok(self.compute(arguments)),
        };
        space.write(to as u64, &bytes).map(|()| Some(to))
    }

    /// For one that reaches no memory. Absent if it stops the program.
    pub(super) fn compute(&self, arguments: &[u128]) -> Option<u128> {
        let float = |index: usize| match self.params[index] {
            Kind::Float(format) => format.decode(arguments[index] as u64),
            _ => f64::from(arguments[index] as i32),
        };
        let (format, bits) = match self.result {
            Kind::Float(format) => (format, 0),
            Kind::Integer(bits) => (Format::Double, bits),
            Kind::Word | Kind::Quad => (Format::Double, 0),
        };
        let encoded = |value| encoded(format, value);
        Some(match (self.meaning, arguments) {
            (Meaning::Divide { .. }, [_, 0]) => return None,
            (Meaning::Divide { is_signed: false, keeps_rest }, &[a, b]) => [a / b, a % b][usize::from(keeps_rest)],
            (Meaning::Divide { keeps_rest, .. }, &[a, b]) => {
                let (a, b) = (signed(a, bits), signed(b, bits));
                [a.wrapping_div(b), a.wrapping_rem(b)][usize::from(keeps_rest)] as u128
            }
            (Meaning::Integer(compute), &[a, b]) => compute(a, b, bits),
            (Meaning::Unary(compute), _) => encoded(compute(float(0))),
            (Meaning::Binary(compute), _) => encoded(compute(float(0), float(1))),
            (Meaning::Bits(compute), _) => compute(arguments),
            (Meaning::Fused, _) => encoded(format.fused(float(0), float(1), float(2))),
            (Meaning::Convert { is_signed }, &[value]) => match (self.params[0], self.result) {
                (Kind::Float(from), Kind::Float(to)) => from.convert(to, value as u64).into(),
                (Kind::Integer(bits), _) if is_signed => format.round_integer(signed(value, bits)).into(),
                (Kind::Integer(_), F32) => (value as f32).to_bits().into(),
                (Kind::Integer(_), _) => (value as f64).to_bits().into(),
                _ if is_signed => float(0) as i128 as u128,
                _ => float(0) as u128,
            },
            _ => return None,
        })
    }
}
