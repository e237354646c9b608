//! What an experienced reader sees in an IR instruction at once, and a student does not.

use super::{Ir, counted};
use whyasm_ir::{BinaryOp, Flags, InstKind, IntPredicate, Type, Value};

/// Of a header's phis and a counter's users, so many are looked at.
const MAX_CANDIDATES: usize = 16;

impl Ir<'_> {
    /// A sentence on what an instruction amounts to.
    pub fn insight(&self, index: u32) -> Option<String> {
        let inst = &self.body.insts[index as usize];
        match inst.kind {
            InstKind::Binary(BinaryOp::Add, Value::Inst(phi), _)
                if self.counter(phi.0).is_some_and(|found| found.0 == index) =>
            {
                self.counting(phi.0, index)
            }
            InstKind::Binary(BinaryOp::Or, a, b) if inst.flags.has(Flags::DISJOINT) => {
                let (a, b) = (self.value(a), self.value(b));
                Some(format!("That is {a} + {b}: the two share no set bit, so `or` adds."))
            }
            InstKind::Binary(op, _, b) => self.by_constant(op, self.number(b)?, self.bits(b)?),
            InstKind::CondBr(_, then, otherwise) => {
                let header = [then.0, otherwise.0].into_iter().find(|&to| self.goes_back(self.block_of(index), to));
                let again = header.map(|header| format!("That decides whether {} runs again.", self.loop_name(header)));
                again.or_else(|| self.choice_of_loops(index))
            }
            InstKind::ICmp(..) | InstKind::FCmp(..) => match *self.users(index) {
                [branch] if matches!(self.kind(branch), InstKind::CondBr(..)) => self.insight(branch),
                _ => None,
            },
            _ => None,
        }
    }

    fn bits(&self, value: Value) -> Option<u32> {
        let types = &self.module.types;
        if let Type::Int(bits @ 2..=64) = types[types.scalar(self.type_of(value))] { Some(bits) } else { None }
    }

    pub(super) fn number(&self, value: Value) -> Option<u64> {
        if let Value::Const(id) = value { self.module.uniform_integer(id) } else { None }
    }

    /// Which half of an operation's wide constant a word is.
    pub(super) fn half_of_constant(&self, index: u32, word: u32) -> Option<&'static str> {
        let InstKind::Binary(_, _, constant) = *self.kind(index) else { return None };
        let number = self.number(constant).filter(|&number| i64::from(number as i32) != number as i64)?;
        let halves = [(number as u32, "low"), ((number >> 32) as u32, "high")];
        halves.into_iter().find(|half| half.0 == word && self.bits(constant) == Some(64)).map(|half| half.1)
    }

    fn by_constant(&self, op: BinaryOp, number: u64, bits: u32) -> Option<String> {
        let (zeros, ones) = (number.trailing_zeros(), number.count_ones());
        let is_run = number != 0 && (number >> zeros).trailing_ones() == ones;
        Some(match op {
            BinaryOp::And if number == 1 => "The lowest bit tells odd from even.".to_owned(),
            BinaryOp::And if is_run && zeros == 0 && ones <= 32 => {
                format!("The mask keeps the low {ones} bits, which are the unsigned remainder by {}.", number + 1)
            }
            BinaryOp::And if is_run && (1..=16).contains(&zeros) && zeros + ones + 2 >= bits.min(32) && ones > 8 => {
                format!(
                    "The mask, {number:#x}, clears the low {}, which rounds a count down to a multiple of {}.",
                    counted(zeros, "bit"),
                    1 << zeros
                )
            }
            BinaryOp::And if is_run && ones > 1 && (1..=16).contains(&zeros) => {
                format!(
                    "The mask, {number:#x}, keeps bits {zeros} to {}, and so a multiple of {}.",
                    zeros + ones - 1,
                    1u64 << zeros
                )
            }
            BinaryOp::Shl if (1..=16).contains(&number) => format!("That multiplies it by {}.", 1 << number),
            BinaryOp::LShr if (1..=16).contains(&number) => format!("That divides it by {}.", 1 << number),
            BinaryOp::AShr if number + 1 == u64::from(bits) => "That leaves its sign in every bit.".to_owned(),
            _ => return None,
        })
    }

    /// Why a variable is loaded or stored at all, which matters less than how.
    pub(super) fn aside(&self, index: u32) -> Option<String> {
        let (address, accessed) = match *self.kind(index) {
            InstKind::Load { address, .. } => (address, self.body.insts[index as usize].ty),
            InstKind::Store { value, address, .. } => (address, self.type_of(value)),
            _ => return None,
        };
        let variable = self.definition(self.stack_variable(address)?);
        let is_whole = matches!(variable, Some(&InstKind::Alloca { ty, count: None, .. }) if ty == accessed);
        is_whole
            .then(|| "The IR keeps this variable in memory, and a back end does not move it to a register.".to_owned())
    }

    /// If a phi goes up or down by a constant in each round: the sum that does so, and the constant.
    fn counter(&self, phi: u32) -> Option<(u32, String)> {
        let InstKind::Phi(entries) = self.kind(phi) else { return None };
        let mut rounds =
            entries.iter().take(MAX_CANDIDATES).filter(|entry| self.goes_back(entry.1.0, self.block_of(phi)));
        let (&(Value::Inst(next), _), None) = (rounds.next()?, rounds.next()) else { return None };
        match *self.kind(next.0) {
            InstKind::Binary(BinaryOp::Add, Value::Inst(own), step) if own.0 == phi && self.number(step).is_some() => {
                Some((next.0, self.value(step)))
            }
            _ => None,
        }
    }

    fn counting(&self, phi: u32, next: u32) -> Option<String> {
        let (header, (_, step)) = (self.block_of(phi), self.counter(phi)?);
        let leaves_when_equal = |&test: &u32| {
            let InstKind::ICmp(IntPredicate::Eq, Value::Inst(own), limit) = *self.kind(test) else { return None };
            let &InstKind::CondBr(_, exit, again) = self.kind(*self.users(test).first()?) else { return None };
            let is_last = again.0 == header && exit.0 != header && !self.goes_back(self.block_of(test), exit.0);
            (own.0 == next && is_last).then(|| format!(", and the loop ends when it reaches {}", self.value(limit)))
        };
        let end = self.users(next).iter().take(MAX_CANDIDATES).find_map(leaves_when_equal).unwrap_or_default();
        Some(format!("{} counts in steps of {step}{end}.", self.result(phi)))
    }

    /// The step of a loop's counter, unless that goes one by one.
    pub(super) fn pace(&self, header: u32) -> Option<String> {
        let mut phis = self.body.blocks[header as usize].insts.clone().take(MAX_CANDIDATES);
        phis.find_map(|phi| self.counter(phi)).map(|found| found.1).filter(|step| !matches!(&**step, "1" | "-1"))
    }
}
