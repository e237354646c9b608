//! What an experienced reader sees in an IR instruction at once, and a student does not.

use super::{Ir, counted};
use whyasm_ir::{BinaryOp, Flags, InstKind, IntPredicate, Type, Value};

/// A loop is looked for so many blocks after a branch.
const MAX_WAY_IN: usize = 3;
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
            InstKind::Load { address, .. } => self.variable(address, inst.ty),
            InstKind::Store { value, address, .. } => self.variable(address, self.type_of(value)),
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

    fn number(&self, value: Value) -> Option<u64> {
        if let Value::Const(id) = value { self.module.uniform_integer(id) } else { None }
    }

    fn by_constant(&self, op: BinaryOp, number: u64, bits: u32) -> Option<String> {
        let (zeros, ones) = (number.trailing_zeros(), number.count_ones());
        let is_run = number != 0 && (number >> zeros).trailing_ones() == ones;
        Some(match op {
            BinaryOp::And if number == 1 => "The lowest bit tells odd from even.".to_owned(),
            BinaryOp::And if is_run && zeros == 0 && ones <= 32 => {
                format!("The mask keeps the low {ones} bits, which for a count is the remainder by {}.", number + 1)
            }
            BinaryOp::And if is_run && (1..=16).contains(&zeros) && zeros + ones + 2 >= bits.min(32) && ones > 8 => {
                format!(
                    "The mask, {number:#x}, clears the low {}, which rounds a count down to a multiple of {}.",
                    counted(zeros, "bit"),
                    1 << zeros
                )
            }
            BinaryOp::And if is_run && ones > 1 => {
                format!("The mask, {number:#x}, keeps bits {zeros} to {}.", zeros + ones - 1)
            }
            BinaryOp::Shl if (1..=16).contains(&number) => format!("That multiplies it by {}.", 1 << number),
            BinaryOp::AShr if number + 1 == u64::from(bits) => "That leaves its sign in every bit.".to_owned(),
            _ => return None,
        })
    }

    fn variable(&self, address: Value, accessed: whyasm_ir::TypeId) -> Option<String> {
        let is_whole =
            matches!(self.definition(address), Some(&InstKind::Alloca { ty, count: None, .. }) if ty == accessed);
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

    /// The header of the loop that an edge leads straight into.
    fn loop_after(&self, from: u32, to: u32) -> Option<u32> {
        let end = |block: u32| self.kind(self.body.blocks[block as usize].insts.end - 1);
        let next =
            |&(_, block): &(u32, u32)| if let InstKind::Br(next) = end(block) { Some((block, next.0)) } else { None };
        let way = std::iter::successors(Some((from, to)), next).take(MAX_WAY_IN);
        let mut forward = way.take_while(|&(from, to)| !self.goes_back(from, to));
        forward
            .find(|&(_, block)| self.is_loop_variable(self.body.blocks[block as usize].insts.start))
            .map(|edge| edge.1)
    }

    /// "the loop at %body, which counts in steps of 8"
    fn loop_name(&self, header: u32) -> String {
        let mut phis = self.body.blocks[header as usize].insts.clone().take(MAX_CANDIDATES);
        let step =
            phis.find_map(|phi| self.counter(phi)).map(|found| found.1).filter(|step| !matches!(&**step, "1" | "-1"));
        let pace = step.map(|step| format!(" (in steps of {step})")).unwrap_or_default();
        format!("the loop at {}{pace}", self.block(header).unwrap_or_default())
    }

    /// What a branch does about the loops that come after it.
    pub(super) fn choice_of_loops(&self, branch: u32) -> Option<String> {
        let &InstKind::CondBr(_, then, otherwise) = self.kind(branch) else { return None };
        let (from, ways) = (self.block_of(branch), [then.0, otherwise.0]);
        match ways.map(|to| self.loop_after(from, to)) {
            [Some(first), Some(second)] if first != second => {
                Some(format!("That chooses between {} and {}.", self.loop_name(first), self.loop_name(second)))
            }
            [Some(only), None] | [None, Some(only)] => {
                Some(format!("That decides whether to enter {}.", self.loop_name(only)))
            }
            _ => None,
        }
    }
}
