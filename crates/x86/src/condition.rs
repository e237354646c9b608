//! Condition codes, and the predicates of the vector comparisons.

use whyasm_codegen::graph::{FloatPredicate, Predicate};
use whyasm_rules::{Kind, RuleValue, rule_value};

pub const FAMILY: &str = "condition code";

/// In the order of their encodings, where the lowest bit gives the opposite.
pub const WORDS: [&str; 16] = [
    "cc.o", "cc.no", "cc.b", "cc.ae", "cc.e", "cc.ne", "cc.be", "cc.a", "cc.s", "cc.ns", "cc.p", "cc.np", "cc.l",
    "cc.ge", "cc.le", "cc.g",
];

/// The predicates of `cmpps` and its like. SSE has the first eight.
pub const FLOAT_PREDICATES: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt",
    "true", "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s", "eq_us", "nge_uq", "ngt_uq",
    "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];
pub const XOP_PREDICATES: [&str; 8] = ["lt", "le", "gt", "ge", "eq", "neq", "false", "true"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

rule_value!(Condition, Kind::Word(FAMILY), |raw| Condition(raw as u8 & 15), |condition| condition.0.into());

/// Each integer predicate with its condition code and its number under XOP.
const PREDICATES: [(Predicate, u8, i64); 10] = {
    use Predicate as P;
    [
        (P::EQ, 4, 4),
        (P::NE, 5, 5),
        (P::ULT, 2, 0),
        (P::UGE, 3, 3),
        (P::ULE, 6, 1),
        (P::UGT, 7, 2),
        (P::SLT, 12, 0),
        (P::SGE, 13, 3),
        (P::SLE, 14, 1),
        (P::SGT, 15, 2),
    ]
};

impl Condition {
    pub const BELOW: Self = Self(2);
    pub const ODD: Self = Self(11);
    pub const EQUAL: Self = Self(4);
    pub const UNEQUAL: Self = Self(5);
    pub const ABOVE: Self = Self(7);

    /// What holds after `cmp` if the predicate does.
    pub fn of(predicate: Predicate) -> Self {
        Self(PREDICATES.iter().find(|row| row.0 == predicate).map_or(4, |row| row.1))
    }

    pub fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn suffix(self) -> &'static str {
        &WORDS[usize::from(self.0 & 15)][3..]
    }

    /// Whether it reads only the zero flag or the sign flag.
    pub fn reads_only_result(self) -> bool {
        matches!(self.0 & !1, 4 | 8 | 10)
    }
}

pub fn xop_predicate(predicate: Predicate) -> i64 {
    PREDICATES.iter().find(|row| row.0 == predicate).map_or(4, |row| row.2)
}

/// The number of a predicate in `cmpps`, and whether the operands must change places for it.
pub fn float_predicate(predicate: FloatPredicate) -> (i64, bool) {
    const BY_OUTCOMES: [(i64, bool); 15] = [
        (11, false),
        (0, false),
        (1, true),
        (2, true),
        (1, false),
        (2, false),
        (12, false),
        (7, false),
        (3, false),
        (8, false),
        (6, false),
        (5, false),
        (6, true),
        (5, true),
        (4, false),
    ];
    BY_OUTCOMES[predicate.to_raw() as usize % BY_OUTCOMES.len()]
}
