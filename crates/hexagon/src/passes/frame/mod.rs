//! The stack frame. From r30 down it holds the saved registers, the locals, and the arguments of calls.

mod reasons;

use crate::abi::{BASE, CALLEE_SAVED, units_of};
use crate::code::memory::Access;
use crate::code::ops::{IS_PURE, Pseudo};
use crate::code::{Item, Purpose};
use crate::instruction::Instruction;
use crate::registers::{FP, LR, SP, Units};
use crate::subtarget::Context;
use crate::table::isa;
use reasons::Sizes;
use whyasm_codegen::mir::{Function, Opcode, Operand, Origin, RegOperand, Role, Slot, SlotKind};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    ALLOCATE = required Frame "hexagon.frame.allocate" "A function that calls another or needs stack starts with `allocframe`, and ends by giving the frame back.";
    SAVE = required Frame "hexagon.frame.save" "Registers from r16 to r27 belong to the caller, so those that are used are saved and restored, in pairs.";
    ALIGN = required Frame "hexagon.frame.align" "The stack is aligned to 8 bytes, so it is rounded down for a local that needs more.";
    TAIL = optional Frame "hexagon.runtime.tail" "A call of the runtime whose result is returned at once becomes a jump.";
}

pub const STACK_ALIGN: u64 = 8;
/// The saved r30 and r31, which lie between the frame and the caller's arguments.
pub const RECORD_BYTES: i32 = 8;
/// The most that `allocframe` takes by itself.
const MAX_ALLOCATED: i32 = 2047 * 8;

#[derive(Debug, Default)]
pub struct Frame {
    /// If there is one, the origins of the instructions that take it, take the rest of a large one, and give it back.
    origins: Option<[Origin; 3]>,
    /// Each saved pair's low register, from the top, with the origins of its store and its load.
    saved: Vec<(i32, [Origin; 2])>,
    bytes: i32,
    /// With the origins of rounding r29, and of copying it to the base register.
    aligning: Option<(i32, [Origin; 2])>,
    is_dynamic: bool,
    /// Each slot's register and offset.
    pub places: Vec<(i32, i32)>,
}

pub fn is_dynamic(function: &Function) -> bool {
    function.slots.iter().any(|slot| slot.kind == SlotKind::Dynamic)
}

fn alignment(function: &Function) -> u64 {
    function.slots.iter().filter(|slot| slot.kind == SlotKind::Local).map(|slot| slot.align).fold(STACK_ALIGN, u64::max)
}

/// Neither r29 nor r30 is at a known distance from the locals.
pub fn needs_base(function: &Function) -> bool {
    is_dynamic(function) && alignment(function) > STACK_ALIGN
}

pub fn lay_out(cx: &mut Context, function: &mut Function) {
    join_runtime_tails(cx, function);
    let (mut is_used, mut written, mut is_needed) = (vec![false; function.slots.len()], 0, cx.target.keeps_frame);
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        is_needed |= matches!(Pseudo::of_inst(inst), Some(Pseudo::Call | Pseudo::Grow));
        for operand in &inst.operands {
            match (*operand, inst.opcode) {
                (Operand::Reg(held), _) if held.role != Role::Use => written |= units_of(function, held.vreg, held.reg),
                (Operand::Slot(slot), _) => is_used[slot.0 as usize] = true,
                (Operand::Physical(reg), Opcode::Move(value) | Opcode::Swap(value)) => {
                    written |= units_of(function, value, reg)
                }
                _ => {}
            }
        }
    }
    if is_needed || written & CALLEE_SAVED != 0 || !function.slots.is_empty() {
        cx.state.frame = Frame::new(cx, function, &is_used, written, is_needed);
    }
}

/// It comes first, since a function whose only call becomes a jump needs no frame.
fn join_runtime_tails(cx: &mut Context, function: &mut Function) {
    for block in &mut function.blocks {
        let [.., call, ret] = &mut block.insts[..] else { continue };
        let is_runtime = Pseudo::of_inst(call) == Some(Pseudo::Call) && call.detail[IS_PURE] == 1;
        let place = |operand: &RegOperand| (operand.vreg, operand.reg);
        let is_returned =
            Pseudo::of_inst(ret) == Some(Pseudo::Return) && ret.reg_uses().map(place).eq(call.reg_defs().map(place));
        let remark = || {
            "Its result is returned at once, so a jump does for the call, and the callee returns for both.".to_owned()
        };
        if is_runtime && is_returned && cx.decide(cx.attempt_on(&TAIL, call.origin).remarking(remark)).is_some() {
            call.opcode = Opcode::Target(Pseudo::TailCall.op().0);
            block.insts.pop();
        }
    }
}

fn origin_of(cx: &mut Context, attempt: impl FnOnce(&Context) -> Attempt) -> Origin {
    cx.decide(attempt(cx)).map_or(Origin::Unexplained, |fired| fired.origin())
}

/// Says that a return also gives the frame back.
pub fn explain_return(cx: &mut Context, item: &mut Item) {
    let note = || "It also gives back the frame, from which it restores r30 and the return address.".to_owned();
    item.explain(cx, &ALLOCATE, |_, attempt| attempt.noting(note));
}

impl Frame {
    /// `is_used` tells the slots that an instruction still names.
    fn new(cx: &mut Context, function: &Function, is_used: &[bool], written: Units, is_needed: bool) -> Self {
        let mut locals = cx.graph.own_slots(&function.slots);
        locals.retain(|&index| is_used[index]);
        let (align, is_dynamic, has_base) = (alignment(function), is_dynamic(function), needs_base(function));
        let written = (written | Units::from(has_base) << BASE) & CALLEE_SAVED;
        let pairs = (16..28).step_by(2).filter(|low| written >> low & 3 != 0);
        let mut save = |low| [false, true].map(|is_back| origin_of(cx, |cx| reasons::save(cx, low, written, is_back)));
        let saved: Vec<_> = pairs.map(|low| (low, save(low))).collect();

        let used = || function.slots.iter().enumerate().filter(|&(index, _)| is_used[index]);
        let outgoing = |(_, slot): (_, &Slot)| {
            if let SlotKind::Outgoing(at) = slot.kind { u64::from(at) + slot.bytes } else { 0 }
        };
        let arguments = used().map(outgoing).max().unwrap_or(0).next_multiple_of(STACK_ALIGN);
        // Small slots lie lowest, where short offsets reach them, unless a stack protector has an order of its own.
        if !function.slots.iter().any(|slot| slot.kind == SlotKind::Guard) {
            locals.sort_by_key(|&index| function.slots[index].bytes);
        }
        let (mut offsets, mut end, mut spills) = (vec![0; function.slots.len()], arguments, 0);
        for (index, slot) in locals.into_iter().map(|index| (index, function.slots[index])) {
            offsets[index] = end.next_multiple_of(slot.align.max(1));
            let start = std::mem::replace(&mut end, offsets[index] + slot.bytes);
            spills += if slot.kind == SlotKind::Spill { end - start } else { 0 };
        }
        let bytes = end.next_multiple_of(STACK_ALIGN) as i32 + 8 * saved.len() as i32;
        let sizes = Sizes { bytes, arguments, locals: end - arguments - spills, spills, saved: 8 * saved.len() as u64 };
        let origins = (is_needed || is_dynamic || bytes > 0).then(|| {
            let taking = origin_of(cx, |cx| reasons::allocation(cx, function, &sizes));
            let rest = if bytes > MAX_ALLOCATED { origin_of(cx, |cx| reasons::rest(cx, &sizes)) } else { taking };
            [taking, rest, origin_of(cx, reasons::release)]
        });
        let aligning = (align > STACK_ALIGN && origins.is_some()).then(|| {
            let rounding = origin_of(cx, |cx| reasons::alignment(cx, align));
            (align as i32, [rounding, if is_dynamic { origin_of(cx, reasons::base) } else { rounding }])
        });
        let place = |(slot, &offset): (&Slot, &u64)| match slot.kind {
            SlotKind::Incoming(at) if origins.is_some() => (FP, RECORD_BYTES + at as i32),
            SlotKind::Incoming(at) | SlotKind::Outgoing(at) => (SP, at as i32),
            SlotKind::Dynamic => (SP, arguments as i32),
            _ if has_base => (BASE, offset as i32),
            _ if is_dynamic => (FP, offset as i32 - bytes),
            _ => (SP, offset as i32),
        };
        Self {
            places: function.slots.iter().zip(&offsets).map(place).collect(),
            origins,
            saved,
            bytes,
            aligning,
            is_dynamic,
        }
    }

    pub fn exists(&self) -> bool {
        self.origins.is_some()
    }

    /// Each register that is kept for the caller, and how far below the caller's stack pointer.
    pub fn kept_registers(&self) -> impl Iterator<Item = (i32, i32)> {
        let saved = self.saved.iter().flat_map(|&(low, _)| [low + 1, low]);
        [LR, FP].into_iter().chain(saved).zip((4..).step_by(4))
    }

    /// Each saved pair with its address, as a register and an offset.
    fn saves(&self) -> impl Iterator<Item = (i32, [i32; 2], [Origin; 2])> {
        let (base, top) = if self.is_dynamic || self.aligning.is_some() { (FP, 0) } else { (SP, self.bytes) };
        self.saved.iter().zip(1..).map(move |(&(low, origins), count)| (low, [base, top - 8 * count], origins))
    }

    pub fn prologue(&self, items: &mut Vec<Item>) {
        let Some([origin, rest, _]) = self.origins else { return };
        let mut push = |op, values: &[i32], origin, access| {
            items.push(Item { access, ..Item::new(Instruction::of(op, values), origin) })
        };
        push(isa::ALLOCFRAME, &[if self.bytes > MAX_ALLOCATED { 0 } else { self.bytes }], origin, None);
        if self.bytes > MAX_ALLOCATED {
            push(isa::ADD_I, &[SP, SP, -self.bytes], rest, None);
        }
        for (low, [base, offset], [origin, _]) in self.saves() {
            push(isa::STORE_D, &[base, offset, low], origin, Some(Access::saving(low, true)));
        }
        if let Some((align, [origin, basing])) = self.aligning {
            push(isa::AND_I, &[SP, SP, -align], origin, None);
            if self.is_dynamic {
                push(isa::MOVE, &[BASE, SP], basing, None);
            }
        }
    }

    /// All but the instruction that leaves. A return gives the frame back by itself.
    pub fn epilogue(&self, items: &mut Vec<Item>, is_return: bool) {
        for (low, [base, offset], [_, origin]) in self.saves() {
            items.push(Item {
                access: Some(Access::saving(low, false)),
                ..Item::new(Instruction::of(isa::LOAD_D, &[low, base, offset]), origin)
            });
        }
        let freeing = self
            .origins
            .filter(|_| !is_return)
            .map(|[.., origin]| Item::new(Instruction::of(isa::DEALLOCFRAME, &[]), origin));
        items.extend(freeing.map(|item| Item { purpose: Purpose::Fence, ..item }));
    }
}
