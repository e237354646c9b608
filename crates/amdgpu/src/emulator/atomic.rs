//! Atomic changes of memory. The lanes take their turns in order.

use super::decode::{Op, look_up};
use super::execute::Execution;
use super::float::Format;
use super::integer::extend;
use super::memory::Address;
use super::waits::Reach;
use super::wrong;
use crate::table::{Form, Row};
use whyasm_judge::{Failure, lanes_of};

/// From the old value and the instruction's two.
type Operation = fn(i128, i128, i128) -> i128;

const OPERATIONS: &[(&str, Operation)] = &[
    ("swap wrxchg", |_, new, _| new),
    ("cmpswap cmpstore", |old, new, expected| if old == expected { new } else { old }),
    ("cmpst", |old, expected, new| if old == expected { new } else { old }),
    ("add", |old, value, _| old + value),
    ("sub", |old, value, _| old - value),
    ("min smin umin", |old, value, _| old.min(value)),
    ("max smax umax", |old, value, _| old.max(value)),
    ("and", |old, value, _| old & value),
    ("or", |old, value, _| old | value),
    ("xor", |old, value, _| old ^ value),
    ("inc", |old, limit, _| if old >= limit { 0 } else { old + 1 }),
    ("dec", |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
];

#[derive(Clone, Copy)]
pub struct Change {
    operation: Operation,
    words: usize,
    is_signed: bool,
}

impl Change {
    pub fn of(row: &Row) -> Option<Self> {
        let (stem, last) = (row.name.split('_').skip(1).find(|&word| word != "atomic")?, row.name.rsplit('_').next()?);
        let float_sum: Operation = |old, value, _| {
            let [old, value] = [old, value].map(|bits| Format::Single.decode(bits as u64));
            Format::Single.encode(old + value).into()
        };
        Some(Self {
            operation: if last == "f32" { float_sum } else { look_up(OPERATIONS, stem)? },
            words: if last == "x2" || last.ends_with("64") { 2 } else { 1 },
            is_signed: matches!(last, "i32" | "i64") || stem.starts_with("sm"),
        })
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
