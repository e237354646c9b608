//! A function once its registers are known: real instructions, one after another, not yet in packets.

pub mod expand;
pub mod frame;
pub mod merge;
pub mod predicate;
pub mod tidy;

use crate::instruction::Instruction;
use crate::registers::Units;
use crate::schedule::memory::Access;
use crate::subtarget::Context;
use crate::table::BRANCH;
use smallvec::SmallVec;
use whyasm_codegen::mir::Origin;
use whyasm_rules::{Attempt, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// It gives back stack, so it waits for every access before it.
    Fence,
    /// It sets up or ends the hardware loop of this number.
    Loop(u16),
    EndLoop(u16),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub instruction: Instruction,
    pub origin: Origin,
    /// Those that changed it after selection.
    pub decisions: SmallVec<[u32; 2]>,
    /// What the callee or the caller reads, once the packet has ended.
    pub passes: Units,
    /// What the callee may change.
    pub clobbers: Units,
    pub access: Option<Access>,
    pub purpose: Purpose,
}

impl Item {
    pub fn new(instruction: Instruction, origin: Origin) -> Self {
        Self {
            instruction,
            origin,
            decisions: SmallVec::new(),
            passes: 0,
            clobbers: 0,
            access: None,
            purpose: Purpose::Plain,
        }
    }

    pub fn op(&self) -> Op {
        self.instruction.row.op
    }

    pub fn needs(&self) -> Units {
        self.instruction.reads() | self.passes
    }

    pub fn changes(&self) -> Units {
        self.instruction.writes() | self.clobbers
    }

    pub fn is_branch(&self) -> bool {
        self.instruction.row.has(BRANCH)
    }

    /// It only computes registers from registers.
    pub fn is_pure(&self) -> bool {
        self.purpose == Purpose::Plain && !self.is_branch() && !self.instruction.accesses_memory()
    }

    /// What is live before it.
    pub fn live_before(&self, after: Units) -> Units {
        (if self.instruction.condition().is_some() { after } else { after & !self.changes() }) | self.needs()
    }

    /// Records an attempt that concerns this instruction, and says whether it fires.
    pub fn decide(&mut self, cx: &mut Context, attempt: Attempt) -> bool {
        let before = cx.journal.decision_count();
        let has_fired = cx.decide(attempt.at(self.origin.node().and_then(|node| cx.graph.origin(node)))).is_some();
        self.decisions.extend(before..cx.journal.decision_count());
        has_fired
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub items: Vec<Item>,
    /// A conditional jump, or the end of a loop, which goes to the first of two successors.
    pub branch: Option<Item>,
    pub successors: SmallVec<[u32; 2]>,
}

/// The blocks are in reverse postorder.
#[derive(Debug, Default)]
pub struct Code {
    pub blocks: Vec<Block>,
    pub symbols: Vec<String>,
}

impl Block {
    /// `live` has what is live on entry to each block.
    pub fn live_out(&self, live: &[Units]) -> Units {
        self.successors.iter().fold(0, |units, &next| units | live[next as usize])
    }

    pub fn live_before_branch(&self, live: &[Units]) -> Units {
        self.live_out(live) | self.branch.as_ref().map_or(0, Item::needs)
    }
}

impl Code {
    /// What is live on entry to each block.
    pub fn liveness(&self) -> Vec<Units> {
        let mut live = vec![0; self.blocks.len()];
        let through =
            |block: &Block, after| block.items.iter().rev().fold(after, |after, item| item.live_before(after));
        let effects: Vec<_> = self.blocks.iter().map(|block| (through(block, 0), through(block, !0))).collect();
        loop {
            let mut has_changed = false;
            for (number, (block, &(needed, kept))) in self.blocks.iter().zip(&effects).enumerate().rev() {
                let before = needed | kept & block.live_before_branch(&live);
                has_changed |= std::mem::replace(&mut live[number], before) != before;
            }
            if !has_changed {
                return live;
            }
        }
    }
}
