//! The types of values in the graph, and the patterns that rules match them with.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum Class {
    Int,
    Float,
    /// The state of memory, which orders loads, stores and calls.
    Memory,
    /// A processor's condition flags.
    Flags,
    /// No value of its own: a missing operand, or a node that is read through `result`.
    Nothing,
}

/// It is laid out as [`Ty::pack`] has it, so that it moves and compares as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Ty {
    /// The width of a scalar, or of one lane.
    pub bits: u32,
    /// 0 for a scalar.
    lanes: u16,
    pub class: Class,
}

impl Ty {
    pub const MEMORY: Self = Self { class: Class::Memory, lanes: 0, bits: 0 };
    pub const FLAGS: Self = Self { class: Class::Flags, lanes: 0, bits: 0 };
    pub const NOTHING: Self = Self { class: Class::Nothing, lanes: 0, bits: 0 };
    pub const BOOL: Self = Self::int(1);

    pub const fn int(bits: u32) -> Self {
        Self { class: Class::Int, lanes: 0, bits }
    }

    pub const fn float(bits: u32) -> Self {
        Self { class: Class::Float, lanes: 0, bits }
    }

    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes: lanes as u16, ..self }
    }

    pub const fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub const fn as_int(self) -> Self {
        Self { class: Class::Int, ..self }
    }

    pub const fn lane(self) -> Self {
        self.with_lanes(0)
    }

    /// The result of comparing two such values.
    pub const fn as_bool(self) -> Self {
        self.as_int().with_bits(1)
    }

    /// The vector of this size whose lanes are `lane`.
    pub fn recut(self, lane: Self) -> Self {
        lane.with_lanes(self.size() / lane.bits.max(1))
    }

    /// Half the lanes of a vector, or half the bits of a scalar.
    pub fn half(self) -> Self {
        if self.is_vector() { self.with_lanes(self.lanes().div_ceil(2)) } else { self.with_bits(self.bits / 2) }
    }

    /// 1 for a scalar.
    pub fn lanes(self) -> u32 {
        u32::from(self.lanes.max(1))
    }

    /// The width of the whole value in bits.
    pub fn size(self) -> u32 {
        self.bits.saturating_mul(self.lanes())
    }

    pub fn bytes(self) -> u32 {
        self.size().div_ceil(8)
    }

    pub fn is_vector(self) -> bool {
        self.lanes != 0
    }

    pub fn is_int(self) -> bool {
        self.class == Class::Int
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn is_value(self) -> bool {
        self.is_int() || self.is_float()
    }

    #[inline]
    pub fn pack(self) -> i64 {
        (self.class as i64) << 48 | i64::from(self.lanes) << 32 | i64::from(self.bits)
    }

    pub(crate) fn unpack(raw: i64) -> Self {
        let class = match raw >> 48 {
            0 => Class::Int,
            1 => Class::Float,
            2 => Class::Memory,
            3 => Class::Flags,
            _ => Class::Nothing,
        };
        Self { class, lanes: (raw >> 32) as u16, bits: raw as u32 }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            write!(f, "{}x", self.lanes)?;
        }
        match self.class {
            Class::Int => write!(f, "i{}", self.bits),
            Class::Float => write!(f, "f{}", self.bits),
            Class::Memory => f.write_str("memory"),
            Class::Flags => f.write_str("flags"),
            Class::Nothing => f.write_str("nothing"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lanes {
    Scalar,
    Exactly(u16),
    /// `Nx`: a vector of any length.
    Vector,
}

/// A type with parts left open: `i32`, `4x32`, `Nxi8`, `Nxfloat`, `int`, `vector`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypePattern {
    pub lanes: Lanes,
    class: Option<Class>,
    bits: Option<u32>,
}

impl TypePattern {
    pub fn parse(word: &str) -> Option<Self> {
        let (lanes, lane) = match word.split_once('x') {
            None if word == "vector" => return Some(Self { lanes: Lanes::Vector, class: None, bits: None }),
            None if word == "scalar" => return Some(Self { lanes: Lanes::Scalar, class: None, bits: None }),
            None => (Lanes::Scalar, word),
            Some(("N", lane)) => (Lanes::Vector, lane),
            Some((count, lane)) => (Lanes::Exactly(count.parse().ok().filter(|&n| n > 0)?), lane),
        };
        let width = |digits: &str| digits.parse().ok().filter(|bits| (1..=4096).contains(bits));
        let (class, bits) = match (lane, lane.split_at_checked(1)?) {
            ("int", _) => (Some(Class::Int), None),
            ("float", _) => (Some(Class::Float), None),
            (_, ("i", digits)) => (Some(Class::Int), Some(width(digits)?)),
            (_, ("f", digits @ ("16" | "32" | "64"))) => (Some(Class::Float), Some(width(digits)?)),
            _ if lanes != Lanes::Scalar => (None, Some(width(lane)?)),
            _ => return None,
        };
        Some(Self { lanes, class, bits })
    }

    pub fn matches(self, ty: Ty) -> bool {
        let lanes = match self.lanes {
            Lanes::Scalar => ty.lanes == 0,
            Lanes::Exactly(count) => ty.lanes == count,
            Lanes::Vector => ty.lanes != 0,
        };
        lanes && self.class.is_none_or(|class| class == ty.class) && self.bits.is_none_or(|bits| bits == ty.bits)
    }

    pub fn matches_any_length(self, ty: Ty) -> bool {
        Self { lanes: if self.lanes == Lanes::Scalar { Lanes::Scalar } else { Lanes::Vector }, ..self }.matches(ty)
    }

    /// Whether it matches every type that `other` does.
    pub fn covers(self, other: Self) -> bool {
        (self.lanes == other.lanes || self.lanes == Lanes::Vector && other.lanes != Lanes::Scalar)
            && (self.class.is_none() || self.class == other.class)
            && (self.bits.is_none() || self.bits == other.bits)
    }

    /// The lane's type, if the pattern settles it.
    pub fn lane(self) -> Option<Ty> {
        Some(Ty { class: self.class?, lanes: 0, bits: self.bits? })
    }
}

impl std::fmt::Display for TypePattern {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let lane = match (self.class, self.bits) {
            (None, None) => return f.write_str(if self.lanes == Lanes::Scalar { "scalar" } else { "vector" }),
            (None, Some(bits)) => bits.to_string(),
            (Some(class), None) => if class == Class::Float { "float" } else { "int" }.to_owned(),
            (Some(class), Some(bits)) => Ty { class, lanes: 0, bits }.to_string(),
        };
        match self.lanes {
            Lanes::Scalar => f.write_str(&lane),
            Lanes::Exactly(count) => write!(f, "{count}x{lane}"),
            Lanes::Vector => write!(f, "Nx{lane}"),
        }
    }
}

/// The low `bits` of `value`, sign-extended: the form in which constants are kept.
pub fn sign_extended(value: i64, bits: u32) -> i64 {
    let spare = 64 - bits.clamp(1, 64);
    value << spare >> spare
}
