//! Whether an instruction fits a short form, and its bits in one.

use crate::instruction::Instruction;
use crate::registers::short_number;
use crate::table::halves::{Demand, Half};
use crate::table::{Kind, isa};

impl Half {
    pub fn keeps_extender(&self) -> bool {
        self.demands.iter().any(|demand| matches!(demand, Demand::Constant(range) if range.is_extendable))
    }

    /// The first operand that has this one's letter.
    fn twin(&self, index: usize) -> usize {
        self.demands.iter().position(|demand| *demand == self.demands[index]).unwrap_or(index)
    }

    fn allows(&self, instruction: &Instruction, index: usize) -> bool {
        let (value, is_known) = (instruction.values[index], !instruction.is_symbolic(index));
        match self.demands[index] {
            Demand::Register(_) => short_number(value).is_some() && instruction.values[self.twin(index)] == value,
            Demand::LowPredicate => value < 2,
            Demand::Exactly(wanted) => is_known && value == wanted,
            Demand::Constant(range) => {
                range.is_extendable && instruction.is_extended || is_known && range.holds(value.into())
            }
        }
    }

    fn has_condition_of(&self, instruction: &Instruction) -> bool {
        (self.is_negated, self.is_new, false) == (instruction.is_negated, instruction.is_new, instruction.is_likely)
    }

    pub fn fits(&self, instruction: &Instruction) -> bool {
        self.has_condition_of(instruction) && (0..self.demands.len()).all(|index| self.allows(instruction, index))
    }

    /// How far it is from fitting. A constant that is merely too large is the nearest miss.
    pub fn distance(&self, instruction: &Instruction) -> usize {
        let cost = |index: usize| match self.demands[index] {
            Demand::Constant(_) => 2,
            Demand::Register(_) if self.twin(index) == index => 3,
            _ => 4,
        };
        let misses = (0..self.demands.len()).filter(|&index| !self.allows(instruction, index));
        misses.map(cost).sum::<usize>() + 9 * usize::from(!self.has_condition_of(instruction))
    }

    /// Why it does not fit.
    pub fn misfit(&self, instruction: &Instruction, symbols: &[String]) -> String {
        let Some(index) = (0..self.demands.len()).find(|&index| !self.allows(instruction, index)) else {
            return "no short form has the hint `:t`".to_owned();
        };
        let spell =
            |instruction: &Instruction| instruction.operand_text(index, symbols).trim_start_matches('#').to_owned();
        let with = |value| {
            let mut changed = Instruction { symbol: None, ..*instruction };
            changed.values[index] = value;
            spell(&changed)
        };
        let (seen, value) = (spell(instruction), instruction.values[index]);
        let noun = if instruction.accesses_memory() && instruction.row.op != isa::ALLOCFRAME { "offset " } else { "" };
        match self.demands[index] {
            Demand::Register(_) if short_number(value).is_none() => format!("{seen} is outside r0-r7 and r16-r23"),
            Demand::Register(_) => {
                format!("{seen} is not the result's register, {}", with(instruction.values[self.twin(index)]))
            }
            Demand::LowPredicate => format!("{seen} is neither p0 nor p1"),
            Demand::Exactly(wanted) => format!("{seen} is not {}", with(wanted)),
            Demand::Constant(range) if range.is_extendable => {
                format!("{seen} is past {range}, and pairing never adds an extender")
            }
            Demand::Constant(range) => format!("{noun}{seen} is past {range}"),
        }
    }

    /// Its bits, for an instruction that fits.
    pub fn encode(&self, instruction: &Instruction) -> u32 {
        let operands = self.demands.iter().zip(instruction.row.syntax.operands).zip(instruction.values);
        operands.fold(self.pattern.opcode, |bits, ((&demand, operand), value)| {
            bits | match demand {
                Demand::Register(letter) => self
                    .pattern
                    .place(letter, short_number(value).unwrap_or(0) >> u32::from(operand.kind == Kind::Pair)),
                Demand::LowPredicate => self.pattern.place(b'p', value as u32),
                Demand::Exactly(_) => 0,
                Demand::Constant(_) if instruction.is_extended => self.pattern.place(b'i', value as u32 & 63),
                Demand::Constant(range) => self.pattern.place(b'i', (value >> range.scale) as u32),
            }
        })
    }
}
