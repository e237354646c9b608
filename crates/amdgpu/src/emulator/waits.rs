//! Tracks the registers that loads have yet to fill, as `s_waitcnt` does.
//!
//! The emulator loads at once, so a missing wait would never show in a value. It is found here.

use super::decode::Op;
use crate::hardware::Generation;
use crate::hardware::table::Form;
use crate::reader::{Instruction, REGISTERS, Register, V0};

const COUNTERS: [&str; 2] = ["vmcnt", "lgkmcnt"];

#[derive(Clone, Copy, Default)]
struct Counter {
    /// These count the operations that end in the order in which they began.
    issued: u64,
    ended: u64,
    /// How often it has been waited down to zero, which alone ends the others.
    drained: u64,
}

#[derive(Clone, Copy)]
enum Ticket {
    InOrder(u64),
    AnyOrder(u64),
}

#[derive(Clone, Copy, Default)]
struct Load {
    /// By counter.
    tickets: [Option<Ticket>; 2],
    /// Absent for a load that the caller may have begun.
    statement: Option<usize>,
}

/// Where the lanes of an access went.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub lds: bool,
    pub elsewhere: bool,
}

pub struct Unwaited {
    pub register: Register,
    pub counter: &'static str,
    pub statement: Option<usize>,
}

pub struct Waits {
    generation: Generation,
    counters: [Counter; 2],
    loads: Vec<Load>,
}

impl Waits {
    /// A caller need not wait for its own loads, so a function must before it uses a vector register.
    pub fn new(generation: Generation, has_caller: bool) -> Self {
        let mut loads = vec![Load::default(); REGISTERS];
        if has_caller {
            loads[V0..].fill(Load { tickets: [Some(Ticket::AnyOrder(0)); 2], statement: None });
        }
        Self { generation, counters: Default::default(), loads }
    }

    /// For each counter that an instruction raises, whether it ends in order.
    fn counted(&self, op: &Op, reach: Reach) -> [Option<bool>; 2] {
        // From gfx10 on, stores have a counter of their own, on which no register depends.
        let is_newer = self.generation >= Generation::Gfx10;
        let is_counted = !is_newer || !op.writes.is_empty();
        match op.form() {
            Form::Smem => [None, Some(false)],
            Form::Ds => [None, Some(true)],
            // Before gfx10, a flat access may leave early the counter of the memory that it does not go to.
            Form::Flat if is_newer => [is_counted.then_some(true), Some(true)],
            Form::Flat => [Some(!reach.lds), Some(reach.lds && !reach.elsewhere)],
            form => [(form.is_vector_memory() && is_counted).then_some(true), None],
        }
    }

    /// `behind` says by counter whether the user ends in order, and so after any load that does.
    fn unwaited(&self, register: Register, behind: [Option<bool>; 2]) -> Option<Unwaited> {
        let Load { tickets, statement } = *self.loads.get(register)?;
        let is_open = |&index: &usize| match tickets[index] {
            Some(Ticket::InOrder(number)) => number > self.counters[index].ended && behind[index] != Some(true),
            Some(Ticket::AnyOrder(drained)) => drained == self.counters[index].drained,
            None => false,
        };
        (0..2).find(is_open).map(|index| Unwaited { register, counter: COUNTERS[index], statement })
    }

    /// A register that the instruction uses too early.
    pub fn check(&self, op: &Op) -> Option<Unwaited> {
        let read = op.reads.iter().find_map(|&register| self.unwaited(register, [None; 2]));
        read.or_else(|| {
            op.writes.iter().find_map(|&register| self.unwaited(register, self.counted(op, Reach::default())))
        })
    }

    /// A load of the function's own that would land after it has returned.
    pub fn outstanding(&self) -> Option<Unwaited> {
        (0..REGISTERS).filter_map(|register| self.unwaited(register, [None; 2])).find(|load| load.statement.is_some())
    }

    pub fn issue(&mut self, op: &Op, reach: Reach, statement: usize) {
        let mut tickets = [None; 2];
        for (index, in_order) in self.counted(op, reach).into_iter().enumerate() {
            let counter = &mut self.counters[index];
            counter.issued += u64::from(in_order == Some(true));
            let ticket =
                |in_order| if in_order { Ticket::InOrder(counter.issued) } else { Ticket::AnyOrder(counter.drained) };
            let matters = op.form() != Form::Flat || [reach.elsewhere, reach.lds][index];
            tickets[index] = in_order.filter(|_| matters).map(ticket);
        }
        op.writes.iter().for_each(|&register| self.loads[register] = Load { tickets, statement: Some(statement) });
    }

    pub fn wait(&mut self, instruction: &Instruction) {
        for (counter, name) in self.counters.iter_mut().zip(COUNTERS) {
            if let Some(left) = instruction.wait_limit(name, self.generation) {
                counter.ended = counter.ended.max(counter.issued.saturating_sub(left));
                counter.drained += u64::from(left == 0);
            }
        }
    }
}
