//! Says why a frame is as it is.

use super::{Frame, STACK_ALIGN, Shape, insts, is, is_call};
use crate::duties::FramePointer;
use crate::emit::Details;
use crate::registers::{RBP, RBX, RSP, name};
use crate::table::{isa, row_of};
use whyasm_codegen::mir::{Function, Inst, Operand, Reg, SlotKind};
use whyasm_codegen::reasons::listed;
use whyasm_codegen::view::View;
use whyasm_rules::NodeId;

/// The texts of one frame's prologue and epilogue.
#[derive(Default)]
pub(super) struct Texts {
    pub save_pointer: String,
    pub set_pointer: String,
    /// For each saved register.
    pub saves: Vec<String>,
    pub reserve: String,
}

impl Frame {
    pub(super) fn texts(&self, cx: View, function: &Function) -> Texts {
        let (cause, rbp) = (pointer_cause(&self.shape, function), self.name(RBP));
        Texts {
            save_pointer: format!(
                "{cause}. That will be {rbp}, which the caller expects back unchanged, so it is saved first."
            ),
            set_pointer: format!(
                "{cause}, so {rbp} takes the stack pointer's value, and marks this frame until the function ends."
            ),
            saves: self.saved.iter().map(|&reg| self.save(cx, function, reg)).collect(),
            reserve: self.reserve(function),
        }
    }

    pub(super) fn name(&self, reg: Reg) -> &'static str {
        name(reg, self.word() as u16)
    }

    fn save(&self, cx: View, function: &Function, reg: Reg) -> String {
        let swaps_pair = |inst: &Inst| is(inst, isa::CMPXCHG8B) || is(inst, isa::CMPXCHG16B);
        let (held, choice) = match reg {
            _ if self.shape.base_pointer() == Some(reg) => ("the address of its aligned variables".to_owned(), ""),
            RBX if self.needs_table => ("the address of the global offset table".to_owned(), ""),
            _ if self.probing.is_some_and(|probing| probing.goal == Some(reg)) => {
                ("the end of its stack probes".to_owned(), "")
            }
            RBX if insts(function).any(swaps_pair) => ("an operand of its compare-and-swap".to_owned(), ""),
            _ if outlives_call(function, reg) => {
                (held_in(cx, function, reg), " Only such a register keeps a value across the calls here.")
            }
            _ => (held_in(cx, function, reg), " Such registers are taken when the others run short."),
        };
        let reg = self.name(reg);
        format!(
            "The function will put {held} in {reg}, which its caller expects back unchanged, so the old value is saved.{choice}"
        )
    }

    fn reserve(&self, function: &Function) -> String {
        let bytes_of = |kind| {
            let slots =
                function.slots.iter().zip(&self.is_used).filter(|&(slot, &is_used)| is_used && slot.kind == kind);
            slots.map(|(slot, _)| slot.bytes).sum::<u64>()
        };
        let parts = [
            (bytes_of(SlotKind::Local), "local data"),
            (bytes_of(SlotKind::Spill), "spilled values"),
            (bytes_of(SlotKind::Guard), "the stack guard"),
            (super::argument_bytes(function), "arguments of calls"),
        ];
        let (size, rsp) = (self.size, self.name(RSP));
        let padding = size.saturating_sub(parts.iter().map(|part| part.0).sum());
        let pushed = self.word() * (1 + i64::from(self.shape.has_pointer)) + self.saved_bytes();
        let pushes = if pushed > self.word() { "the return address and the pushes" } else { "the return address" };
        let is_for_calls = self.shape.calls && self.shape.realignment.is_none();
        if padding == size && is_for_calls {
            return format!(
                "Calls expect {rsp} to be a multiple of {STACK_ALIGN}. With {pushes}, the stack has grown by {pushed} bytes, so {size} more are skipped."
            );
        }
        if let Some((_, what)) = parts.iter().find(|part| part.0 == size) {
            return format!(
                "The function needs {size} bytes of stack for {what}, so the stack pointer moves down past them."
            );
        }
        let shares = parts.iter().filter(|part| part.0 > 0).map(|(bytes, what)| format!("{bytes} for {what}"));
        let shares = listed(shares.chain((padding > 0).then(|| format!("{padding} of padding"))), 5);
        let note = match padding {
            0 => String::new(),
            _ if is_for_calls => {
                format!(" With {pushed} for {pushes}, that keeps {rsp} a multiple of {STACK_ALIGN} for calls.")
            }
            _ => " The padding keeps them aligned.".to_owned(),
        };
        format!("The function needs {size} bytes of stack: {shares}.{note}")
    }
}

fn pointer_cause(shape: &Shape, function: &Function) -> &'static str {
    let grows = insts(function).any(|inst| is(inst, isa::SUB_STACK) || is(inst, isa::SUB_PROBED));
    match shape.duties.frame_pointer {
        _ if grows => "The stack grows by an amount known only at run time, which calls for a frame pointer",
        FramePointer::Always => "The IR asks for a frame pointer (\"frame-pointer\"=\"all\")",
        FramePointer::WhereCalling { .. } if shape.calls => {
            "The IR asks for a frame pointer in a function that calls another"
        }
        _ if shape.realignment.is_some() => {
            "Aligning the stack pointer loses its old value, which calls for a frame pointer"
        }
        _ => "The IR works with the stack's own addresses, which calls for a frame pointer",
    }
}

fn writes(inst: &Inst, reg: Reg) -> bool {
    let has_result = row_of(inst).is_some_and(|row| row.op != isa::XCHG && row.results[0].place.is_register());
    has_result && inst.address() != Some(0) && inst.operands.first() == Some(&Operand::Physical(reg))
}

/// Whether what a register holds at some call is read after it.
fn outlives_call(function: &Function, reg: Reg) -> bool {
    let (mut is_needed, mut has_changed) = (vec![false; function.blocks.len()], true);
    while std::mem::take(&mut has_changed) {
        for (number, block) in function.blocks.iter().enumerate().rev() {
            let mut is_live = block.successors.iter().any(|edge| is_needed[edge.block as usize]);
            for inst in block.insts.iter().rev() {
                if is_live && is_call(inst) {
                    return true;
                }
                let is_written = writes(inst, reg);
                let is_read = inst.operands[usize::from(is_written)..].contains(&Operand::Physical(reg));
                is_live = is_read || is_live && !is_written;
            }
            has_changed |= std::mem::replace(&mut is_needed[number], is_live) != is_live;
        }
    }
    false
}

/// The values that are put in a register, by one that the IR names if there is any.
fn held_in(cx: View, function: &Function, reg: Reg) -> String {
    let values: Vec<NodeId> =
        insts(function).filter(|inst| writes(inst, reg)).filter_map(|inst| cx.value_of(inst.origin)).collect();
    let names: Vec<String> = values.into_iter().take(64).map(|value| cx.name_of(value)).collect();
    match names.iter().min_by_key(|name| !name.starts_with('%') || name.contains(' ')) {
        None => "values".to_owned(),
        Some(first) if names.iter().all(|other| other == first) => first.clone(),
        Some(first) => format!("{first} and other values"),
    }
}
