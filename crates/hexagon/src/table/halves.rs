//! The short forms in which two instructions share a word, from `tables/halves.table`.

use super::{Pattern, Range};

/// The five groups of sub-instructions, and the two kinds of instruction that join a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    A,
    L1,
    L2,
    S1,
    S2,
    Test,
    Move,
}

impl Group {
    pub fn is_duplex(self) -> bool {
        !matches!(self, Self::Test | Self::Move)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    /// A register that a short field can name, and the field's letter.
    Register(u8),
    LowPredicate,
    Exactly(i32),
    Constant(Range),
}

#[derive(Debug)]
pub struct Half {
    pub group: Group,
    pub pattern: Pattern,
    pub(crate) demands: &'static [Demand],
    pub(crate) is_negated: bool,
    pub(crate) is_new: bool,
}

#[cfg(test)]
mod tests {
    use crate::table::{ROWS, Row};

    #[test]
    fn there_are_52_sub_instructions_and_each_speaks_of_every_operand() {
        let mut opcodes = std::collections::BTreeSet::new();
        for row @ Row { halves, .. } in &ROWS {
            assert!(halves.iter().all(|half| half.demands.len() == row.syntax.operands.len()), "{}", row.name);
            opcodes.extend(
                halves.iter().filter(|half| half.group.is_duplex()).map(|half| (half.group as u8, half.pattern.opcode)),
            );
        }
        assert_eq!(opcodes.len(), 52);
    }
}
