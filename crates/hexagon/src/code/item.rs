//! A real instruction on real registers, with what the passes know of it.

use super::Cargo;
use super::memory::Access;
use crate::instruction::Instruction;
use crate::registers::Units;
use crate::subtarget::Context;
use crate::table::{BRANCH, isa};
use smallvec::SmallVec;
use whyasm_codegen::allocated::{self, Touched};
use whyasm_codegen::mir::{Origin, RegSet};
use whyasm_codegen::snapshot::Speller;
use whyasm_codegen::view::View;
use whyasm_rules::{Attempt, Op, PassRule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// It gives back stack, so it waits for every access before it.
    Fence,
    /// It sets up or ends the hardware loop of this number, which is odd for `loop1`.
    Loop(u16),
    EndLoop(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Packet,
    /// The packet is the last of `loop0` or of `loop1`.
    Loop(u16),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub instruction: Instruction,
    pub origin: Origin,
    /// Those that changed it after selection.
    pub decisions: SmallVec<[u32; 2]>,
    /// What it carries, where it is one of several instructions for its origin or has taken over another's work.
    pub cargo: Option<Box<Cargo>>,
    /// What the callee or the caller reads, once the packet has ended.
    pub passes: Units,
    /// What the callee may change.
    pub clobbers: Units,
    pub access: Option<Access>,
    pub purpose: Purpose,
    /// The packet that a loop's plan has for it, from 1, or else 0.
    pub planned: u16,
    /// These two are set when packets are filled.
    pub starts_packet: bool,
    pub ends: Option<End>,
}

impl Item {
    pub fn new(instruction: Instruction, origin: Origin) -> Self {
        Self {
            instruction,
            origin,
            decisions: SmallVec::new(),
            cargo: None,
            passes: 0,
            clobbers: 0,
            access: None,
            purpose: Purpose::Plain,
            planned: 0,
            starts_packet: false,
            ends: None,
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

    /// It chooses between the two successors of its block: a conditional jump, or the end of a loop.
    pub fn is_fork(&self) -> bool {
        self.op() == isa::JUMP_IF || matches!(self.purpose, Purpose::EndLoop(_))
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
        let has_fired = cx.decide(attempt.at(cx.view().goal_of(self.origin))).is_some();
        self.note_decisions_since(cx, before);
        has_fired
    }

    /// Records a rule that is always on, and only has something to say of this instruction.
    pub fn explain(&mut self, cx: &mut Context, rule: &'static PassRule, say: impl FnOnce(View, Attempt) -> Attempt) {
        if cx.journal.settings.explain {
            self.decide(cx, say(cx.view(), cx.attempt(rule)));
        }
    }

    /// Lists with it all decisions but the first `count`.
    pub fn note_decisions_since(&mut self, cx: &Context, count: u32) {
        (count..cx.journal.decision_count()).for_each(|decision| self.decisions.push(decision));
    }
}

impl allocated::Instruction for Item {
    fn opcode(&self) -> Option<Op> {
        Some(self.op())
    }

    fn origin(&self) -> Origin {
        self.origin
    }

    #[inline]
    fn touched(&self) -> Touched {
        let (reads, writes) = (RegSet::of_word(self.needs()), RegSet::of_word(self.changes()));
        Touched { reads, writes, is_conditional: self.instruction.condition().is_some() }
    }

    fn symbols(&self) -> impl Iterator<Item = u32> {
        self.instruction.symbol.into_iter()
    }

    fn spell(&self, speller: &Speller) -> String {
        let instruction = self.instruction;
        let text = match self.purpose {
            Purpose::EndLoop(number) => format!("endloop{}", number % 2),
            // Until the blocks have their places, there are no labels.
            _ if instruction.symbol.is_none() && instruction.label_reach().is_some() => {
                Instruction { symbol: Some(0), ..instruction }.text(&["...".to_owned()])
            }
            _ => instruction.text(speller.symbols),
        };
        let closing = match self.ends {
            None => "",
            Some(End::Packet) => " }",
            Some(End::Loop(0)) => " } :endloop0",
            Some(End::Loop(_)) => " } :endloop1",
        };
        [if self.starts_packet { "{ " } else { "  " }, &text, closing].concat()
    }
}
