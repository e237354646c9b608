//! The predicates of `icmp` and `fcmp`, as sets of the outcomes that satisfy them.

use super::op::{FLOAT_PREDICATE, PREDICATE};
use std::cmp::Ordering;
use whyasm_ir::IntPredicate;
use whyasm_rules::rule_value;

const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
/// On integers; on floats this bit is the outcome "unordered".
const SIGNED: u8 = 8;

fn swap_sides(bits: u8) -> u8 {
    bits & !(GREATER | LESS) | (bits & GREATER) << 1 | (bits & LESS) >> 1
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate(u8);

rule_value!(Predicate, PREDICATE, |raw| Predicate(raw as u8 & 15), |predicate| predicate.0.into());

impl Predicate {
    /// In the order of their numbers, some of which no predicate has.
    pub(crate) const NAMES: [&str; 14] =
        ["", "eq", "ugt", "uge", "ult", "ule", "ne", "", "", "", "sgt", "sge", "slt", "sle"];
    pub const EQ: Self = Self(EQUAL);
    pub const NE: Self = Self(GREATER | LESS);
    pub const UGT: Self = Self(GREATER);
    pub const UGE: Self = Self(GREATER | EQUAL);
    pub const ULT: Self = Self(LESS);
    pub const ULE: Self = Self(LESS | EQUAL);
    pub const SGT: Self = Self(SIGNED | GREATER);
    pub const SGE: Self = Self(SIGNED | GREATER | EQUAL);
    pub const SLT: Self = Self(SIGNED | LESS);
    pub const SLE: Self = Self(SIGNED | LESS | EQUAL);

    pub fn inverse(self) -> Self {
        Self(self.0 ^ (EQUAL | GREATER | LESS))
    }

    /// The predicate that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Self {
        Self(swap_sides(self.0))
    }

    pub fn is_signed(self) -> bool {
        self.0 & SIGNED != 0
    }

    pub fn is_equality(self) -> bool {
        self == Self::EQ || self == Self::NE
    }

    pub fn with_sign(self, signed: bool) -> Self {
        if signed && !self.is_equality() { Self(self.0 | SIGNED) } else { Self(self.0 & !SIGNED) }
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        self.0 & [LESS, EQUAL, GREATER][(ordering as i8 + 1) as usize] != 0
    }
}

impl From<IntPredicate> for Predicate {
    fn from(predicate: IntPredicate) -> Self {
        const IN_IR_ORDER: [Predicate; 10] = {
            use Predicate as P;
            [P::EQ, P::NE, P::UGT, P::UGE, P::ULT, P::ULE, P::SGT, P::SGE, P::SLT, P::SLE]
        };
        IN_IR_ORDER[predicate as usize]
    }
}

/// Numbered as [`whyasm_ir::FloatPredicate`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatPredicate(u8);

rule_value!(FloatPredicate, FLOAT_PREDICATE, |raw| FloatPredicate(raw as u8 & 15), |predicate| predicate.0.into());

impl FloatPredicate {
    /// The unordered ones start with `f`, as `ult` and its like name integer predicates.
    pub(crate) const NAMES: [&str; 16] = [
        "never", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "fueq", "fugt", "fuge", "fult", "fule",
        "fune", "always",
    ];

    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }
}
