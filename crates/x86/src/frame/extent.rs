//! Which blocks run with the frame set up. A way through the function that needs none is spared it.

use super::{Frame, is_call};
use crate::features::Mode;
use crate::registers::{RSP, callee_saved};
use crate::subtarget::Context;
use crate::table::{isa, op_of};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::{Function, Inst, Operand, SlotKind};
use whyasm_rules::pass_rules;

pass_rules! {
    LATE = optional Frame "x86.frame.late" "The frame is set up only on the way that needs it, so that an early return costs nothing."
        llvm "ShrinkWrapImpl::performShrinkWrapping in CodeGen/ShrinkWrap.cpp";
}

/// Each place where a way with the frame meets one without takes a copy of the epilogue.
const MAX_EXITS: usize = 2;

/// The blocks that have a frame, where not all do.
pub struct Extent {
    /// The block that sets it up.
    pub start: usize,
    pub is_framed: Vec<bool>,
    /// What tells an unwinder that there is no frame, and that there is one.
    pub directives: [Vec<Inst>; 2],
}

impl Extent {
    /// Whether a block takes the frame down as it goes on to one without.
    pub fn ends_at(&self, function: &Function, block: usize) -> bool {
        self.is_framed[block]
            && function.blocks[block].successors.iter().any(|edge| !self.is_framed[edge.block as usize])
    }

    pub(super) fn of(cx: &mut Context, function: &Function, frame: &Frame) -> Option<Self> {
        let (features, blocks, shape) = (cx.target.features, &function.blocks, &frame.shape);
        // Mach-O's compact unwinding knows only of a prologue at the start.
        let is_plain = !shape.is_dynamic && shape.realignment.is_none() && !features.is(Mode::Darwin);
        if blocks.len() == 1 || !is_plain || function.is_reentered || cx.state.has_flags_across_blocks {
            return None;
        }
        let is_of_frame = |operand: &Operand| match *operand {
            Operand::Physical(reg) => reg == RSP || callee_saved(features).contains(&reg),
            Operand::Slot(slot) => !matches!(function.slots[slot.0 as usize].kind, SlotKind::Incoming(_)),
            _ => false,
        };
        let needs_frame = |inst: &Inst| is_call(inst) || inst.operands.iter().any(is_of_frame);
        let is_needy = |block: usize| blocks[block].insts.iter().any(needs_frame);
        if is_needy(0) {
            return None;
        }
        let needs: Vec<bool> = (0..blocks.len()).map(is_needy).collect();
        let loops = Loops::of_function(function);
        let start = last_gate(&loops, &needs).filter(|&start| start > 0)?;
        let mut is_framed = vec![false; blocks.len()];
        for block in start..blocks.len() {
            let mut earlier = loops.preds[block].iter().filter(|&&from| (from as usize) < block);
            is_framed[block] = block == start || earlier.all(|&from| is_framed[from as usize]);
        }
        let extent = Self { start, is_framed, directives: Default::default() };
        let exits: Vec<usize> = (0..blocks.len()).filter(|&block| extent.ends_at(function, block)).collect();
        let is_sealed = |block: usize| {
            let has_only_framed =
                |is_framed| loops.preds[block].iter().all(|&it| extent.is_framed[it as usize] == is_framed);
            if extent.is_framed[block] { has_only_framed(block != start) } else { !needs[block] }
        };
        let has_way_round = (0..blocks.len()).any(|block| {
            !extent.is_framed[block]
                && matches!(blocks[block].insts.last().and_then(op_of), Some(isa::RET | isa::JMP_TAIL))
        });
        if !has_way_round
            || !(0..blocks.len()).all(is_sealed)
            || exits.iter().any(|&it| blocks[it].successors.len() > 1)
        {
            return None;
        }
        let has_locals = function.slots.iter().any(|slot| slot.kind == SlotKind::Local);
        let is_safe = exits.is_empty() || !has_locals;
        let attempt = (cx.attempt(&LATE))
            .guard("few ways lead from code with the frame to code without", exits.len() <= MAX_EXITS, || {
                format!("{} do, and each would take the frame down", exits.len())
            })
            .guard("no pointer into the frame can outlive it", is_safe, || match is_safe {
                true => "none can".to_owned(),
                false => "it holds variables, and code without the frame would follow".to_owned(),
            })
            .saying(|| "one way through the function needs no frame, so only the other sets it up".to_owned());
        cx.decide(attempt).map(|_| extent)
    }
}

/// The last block outside loops that every forward way to a block in need passes.
fn last_gate(loops: &Loops, needs: &[bool]) -> Option<usize> {
    let mut gates = vec![0; needs.len()];
    let common = |gates: &[usize], mut a: usize, mut b: usize| {
        while a != b {
            if a > b { a = gates[a] } else { b = gates[b] }
        }
        a
    };
    for block in 1..needs.len() {
        let earlier = loops.preds[block].iter().map(|&from| from as usize).filter(|&from| from < block);
        gates[block] = earlier.rev().reduce(|a, b| common(&gates, a, b))?;
    }
    let first = (0..needs.len()).rev().filter(|&block| needs[block]).reduce(|a, b| common(&gates, a, b))?;
    std::iter::successors(Some(first), |&block| Some(gates[block])).find(|&block| loops.depth[block] == 0)
}

/// An unwinder reads the code in the order of its layout, so it is told wherever a block's frame is not that of the last.
pub fn describe(cx: &mut Context, function: &mut Function) {
    let Some(extent) = cx.state.extent.take() else { return };
    let mut had_frame = false;
    for place in 0..function.layout.len() {
        let block = function.layout[place].block as usize;
        let has_frame = extent.is_framed[block] && block != extent.start;
        if has_frame != had_frame {
            function.blocks[block].insts.splice(..0, extent.directives[usize::from(has_frame)].iter().cloned());
        }
        had_frame = extent.is_framed[block] && !extent.ends_at(function, block);
    }
}
