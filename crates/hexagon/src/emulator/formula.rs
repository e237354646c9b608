//! An instruction as the formula that its row's syntax spells.

use crate::instruction::Instruction;
use crate::registers::FIRST_PREDICATE;
use crate::table::{Kind, Piece};
use whyasm_tables::meaning::{Formula, Register, Term};

pub fn of(instruction: &Instruction, symbol: Option<String>) -> Option<Formula> {
    let syntax = &instruction.row.syntax;
    let spelling = |piece: &Piece| match *piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Operand(index) => format!("${index}"),
        Piece::Not if instruction.is_negated => "!".to_owned(),
        Piece::New if instruction.is_new => ".new".to_owned(),
        _ => String::new(),
    };
    let operand = |(index, value): (usize, i32)| {
        let register = |unit: i32, bits| Term::Register(Register { unit: unit as usize, bits, is_new: false });
        match syntax.operands[index].kind {
            Kind::Word | Kind::New => register(value, 32),
            Kind::Pair => register(value, 64),
            Kind::Predicate => register(FIRST_PREDICATE as i32 + value, 8),
            _ => Term::Constant(value.into(), symbol.clone().filter(|_| syntax.extendable == Some(index))),
        }
    };
    let operands = instruction.values.into_iter().take(syntax.operands.len()).enumerate().map(operand).collect();
    Formula::read(&syntax.pieces.iter().map(spelling).collect::<String>(), operands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_spells_a_formula() {
        for row in &crate::table::ROWS {
            let formula = of(&Instruction::new(row, &[], None), None);
            assert!(formula.is_some_and(|it| it.modifiers.is_empty() || it.modifiers.starts_with(':')), "{}", row.name);
        }
    }
}
