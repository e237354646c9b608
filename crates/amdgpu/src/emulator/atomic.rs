//! Atomic changes of memory. The lanes take their turns in order.

use super::decode::Op;
use super::execute::Execution;
use super::float::Format;
use super::integer::extend;
use super::memory::Address;
use super::waits::Reach;
use super::wrong;
use crate::hardware::table::{EXPECTS_FIRST, Form, Row};
use whyasm_ir::AtomicAction as Action;
use whyasm_judge::{Failure, lanes_of};

/// From the old value and the instruction's two.
type Operation = fn(i128, i128, i128) -> i128;

#[derive(Clone, Copy)]
pub struct Change {
    operation: Operation,
    words: usize,
    is_signed: bool,
}

/// It passes over a NaN.
fn extreme_of(format: Format, is_least: bool, old: i128, value: i128) -> i128 {
    let [a, b] = [old, value].map(|bits| format.decode(bits as u64));
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() == is_least { old } else { value }
}

impl Change {
    pub fn of(row: &Row) -> Option<Self> {
        let operation: Operation = match row.change? {
            Action::Swap => |_, new, _| new,
            Action::CompareSwap if row.has(EXPECTS_FIRST) => {
                |old, expected, new| if old == expected { new } else { old }
            }
            Action::CompareSwap => |old, new, expected| if old == expected { new } else { old },
            Action::Add => |old, value, _| old + value,
            Action::Sub => |old, value, _| old - value,
            Action::Min | Action::UMin => |old, value, _| old.min(value),
            Action::Max | Action::UMax => |old, value, _| old.max(value),
            Action::And => |old, value, _| old & value,
            Action::Or => |old, value, _| old | value,
            Action::Xor => |old, value, _| old ^ value,
            Action::IncrementWrap => |old, limit, _| if old >= limit { 0 } else { old + 1 },
            Action::DecrementWrap => |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
            Action::FAdd => |old, value, _| {
                let [old, value] = [old, value].map(|bits| Format::Single.decode(bits as u64));
                Format::Single.encode(old + value).into()
            },
            Action::FMin if row.changed_bits() == 32 => |old, value, _| extreme_of(Format::Single, true, old, value),
            Action::FMax if row.changed_bits() == 32 => |old, value, _| extreme_of(Format::Single, false, old, value),
            Action::FMin => |old, value, _| extreme_of(Format::Double, true, old, value),
            Action::FMax => |old, value, _| extreme_of(Format::Double, false, old, value),
            _ => return None,
        };
        let is_signed = matches!(row.change, Some(Action::Min | Action::Max));
        Some(Self { operation, words: row.changed_bits() as usize / 32, is_signed })
    }
}

impl Execution<'_, '_, '_> {
    pub fn change(&mut self, op: &Op, Change { operation, words, is_signed }: Change) -> Result<Reach, Failure> {
        let (instruction, mut reach) = (&op.instruction, Reach::default());
        let data: Vec<_> = instruction.sources.iter().flat_map(|operand| operand.registers()).step_by(words).collect();
        let number = |bits: u64| extend(bits, 32 * words as u32, is_signed);
        for lane in lanes_of(self.wave.exec()) {
            let Some(address) = self.address(instruction, instruction.number("offset").unwrap_or(0), lane)? else {
                continue;
            };
            match address {
                _ if !address.number().is_multiple_of(4 * words as u64) => {
                    return wrong(format!("address {:#x} is not aligned for an atomic access", address.number()));
                }
                Address::Private(..) if op.form() == Form::Flat && words == 2 => {
                    return wrong("a flat atomic access of 64 bits does not reach private memory");
                }
                Address::Local(_) => reach.lds = true,
                _ => reach.elsewhere = true,
            }
            let bytes = self.memory.load_all(address, 4 * words as u64)?;
            let old = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
            let source =
                |index: usize| data.get(index).map_or(0, |&first| number(self.wave.get_wide(first, words, lane)));
            let new = operation(number(old), source(0), source(1));
            self.memory.store_all(address, &new.to_le_bytes()[..4 * words])?;
            instruction
                .results
                .iter()
                .for_each(|result| self.wave.set_wide(result.registers().start, words, lane, old));
        }
        Ok(reach)
    }
}
