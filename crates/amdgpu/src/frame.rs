//! Private memory: where a function's variables and spills lie, and the code that makes them reachable.
//!
//! The stack grows upwards. On gfx900 and gfx1010 the stack pointer counts the bytes of the whole wave, while a
//! pointer counts those of one lane.

use crate::abi::{Entry, Stage};
use crate::calls::Callee;
use crate::code::{self, Operands, number, read, single, written};
use crate::inputs::{self, Input};
use crate::memory::{self, PRIVATE_REACH};
use crate::ops::{self, Details, OnMasks};
use crate::registers::{EXEC, FLAT_SCRATCH, STACK_POINTER, VCC, mask_width};
use crate::subtarget::{Builder, Context};
use crate::table::{Form, isa};
use crate::{Generation, Subtarget, System, calls, trap};
use rustc_hash::FxHashMap;
use std::ops::Range;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, Reg, Role, SlotKind};
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{NodeId, PassRule, Ty, pass_rules};

pass_rules! {
    SCRATCH = required Frame "amdgpu.frame.scratch" "A wave that has private memory starts by finding its own part of the scratch buffer.";
    WHOLE_WAVE = required Frame "amdgpu.frame.whole-wave" "A register that takes scalar spills is written in lanes that are not running, so the caller's values there are saved and restored.";
}

const STACK_ALIGN: u64 = 16;
/// A call's arguments on the stack lie above the spills, whose size is not known when those arguments are placed.
const SPILL_ROOM: u64 = 1024;

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The private bytes of one lane so far, from the stack pointer on.
    pub bytes: u64,
    pub local_bytes: u64,
    /// Those of the local bytes that a kernel keeps for its callees.
    pub shared_local_bytes: u64,
    pub callees: Vec<Callee>,
    /// Where the arguments of its calls lie, if any go on the stack.
    outgoing: Option<Range<u64>>,
    /// Where the offset field does not reach the spills: the register that does, and the offset that it stands for.
    pub spill_base: Option<(Reg, u64)>,
    /// The vector registers whose lanes hold scalar spills.
    pub spill_lanes: Vec<Reg>,
    pub spilled_scalars: u32,
    pub spilled_vectors: u64,
    /// One more than the highest scalar and vector register, and whether `vcc` is used.
    pub usage: (u16, u16, bool),
    offsets: Vec<u64>,
    pub variables: FxHashMap<String, u64>,
    /// The alignment of the local variables whose size is given at launch.
    pub dynamic_align: u64,
    /// The decision that found no kernel with room for the local variables that the function names.
    pub homeless: Option<Origin>,
}

impl Frame {
    pub fn makes_calls(&self) -> bool {
        !self.callees.is_empty()
    }

    pub fn take(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(align);
        self.bytes = offset + bytes;
        offset
    }
}

/// The most private bytes that a lane can have.
pub fn max_bytes(gpu: &Subtarget) -> u64 {
    (8191 << 10) / u64::from(gpu.chip.lanes)
}

/// Gives each variable that is still used its offset.
pub fn lay_out(cx: &mut Builder) {
    cx.count_uses();
    let (uses, frame) = (&cx.uses, &mut cx.state.frame);
    frame.local_bytes = frame.local_bytes.next_multiple_of(frame.dynamic_align.max(1));
    frame.offsets = vec![0; cx.graph.slots.len()];
    let mut outgoing_bytes = 0;
    for id in (0..uses.len() as u32).map(NodeId).filter(|&id| uses[id.index()] > 0 && cx.graph[id].op == op::FRAME) {
        let slot = cx.graph.slots[cx.graph[id].payload as usize];
        let bytes = slot.bytes.min(1 << 32);
        frame.offsets[cx.graph[id].payload as usize] = match slot.kind {
            SlotKind::Incoming(offset) => offset.into(),
            SlotKind::Outgoing(offset) => {
                outgoing_bytes = outgoing_bytes.max(u64::from(offset) + bytes);
                offset.into()
            }
            _ if slot.align > STACK_ALIGN && !cx.target.abi.entry.is_launched() => {
                frame.take(bytes + slot.align - STACK_ALIGN, STACK_ALIGN)
            }
            _ => frame.take(bytes, slot.align),
        };
    }
    let start = (frame.bytes + SPILL_ROOM).next_multiple_of(STACK_ALIGN);
    frame.outgoing = (outgoing_bytes > 0).then_some(start..start + outgoing_bytes);
    if frame.bytes > max_bytes(cx.target) {
        cx.fail(DiagnosticKind::Limit, format!("a lane has at most {} bytes of private memory", max_bytes(cx.target)));
    }
}

pub fn stack_pointer(cx: &mut Builder) -> NodeId {
    cx.intern(ops::REGISTER, Ty::int(32), STACK_POINTER.0.into(), &[])
}

pub fn slot_address(cx: &mut Builder, id: NodeId) -> NodeId {
    let (index, word) = (cx.graph[id].payload as usize, Ty::int(32));
    let offset = cx.state.frame.offsets.get(index).copied().filter(|_| cx.graph[id].op == op::FRAME);
    let Some(offset) = offset else { return cx.misuse(word, "the address of what is no slot".into()) };
    let outgoing =
        cx.state.frame.outgoing.clone().filter(|_| matches!(cx.graph.slots[index].kind, SlotKind::Outgoing(_)));
    let offset = offset + outgoing.map_or(0, |outgoing| outgoing.start);
    if cx.target.abi.entry.is_launched() {
        return cx.int(word, offset as i64);
    }
    let (none, slot) = (cx.none(), cx.graph.slots[index]);
    let base = cx.intern(op::STACK_TOP, word, 0, &[none]);
    if slot.align <= STACK_ALIGN || slot.kind != SlotKind::Local {
        return cx.offset(base, offset);
    }
    let raised = cx.offset(base, offset + slot.align - 1);
    cx.binary_with(op::AND, raised, (slot.align as i64).wrapping_neg())
}

/// Stores or loads a vector register at an offset in the frame. Absent if that is out of reach.
pub fn spill_access(cx: &Context, reg: Reg, role: Role, offset: u64, origin: Origin) -> Option<Inst> {
    let (spill_base, off) = (cx.state.frame.spill_base, || single(Operand::Absent));
    let base = spill_base
        .map(|base| base.0)
        .or((!cx.target.abi.entry.is_launched()).then_some(STACK_POINTER))
        .map(|base| read(base, 1));
    let offset = (offset - spill_base.map_or(0, |base| base.1)) as i64;
    let data = code::units(reg, 1, role);
    let (form, fields): (_, Vec<Operands>) = match role {
        _ if cx.target.chip.generation < Generation::Gfx11 => {
            let buffer = cx.state.inputs.place(Input::ScratchBuffer).unwrap_or(inputs::scratch_buffer(cx.target));
            (Form::Buffer, vec![data, off(), read(buffer, 4), base.unwrap_or(number(0))])
        }
        Role::Use => (Form::Scratch, vec![off(), data, base.unwrap_or(off())]),
        _ => (Form::Scratch, vec![data, off(), base.unwrap_or(off())]),
    };
    let inst = code::instruction(memory::instruction(form, role == Role::Use, 32, 0)?, fields, origin);
    PRIVATE_REACH
        .contains(&offset)
        .then(|| Inst { detail: Details { offset: offset as i32, ..Details::default() }.to_words(), ..inst })
}

fn origin(cx: &mut Context, rule: &'static PassRule) -> Origin {
    cx.decide(cx.attempt(rule)).map_or(Origin::Node(0), |fired| fired.origin())
}

/// A name that the assembler knows, as an operand.
pub fn symbol(function: &mut Function, name: &str) -> Operands {
    function.symbols.push(name.to_owned());
    single(Operand::Symbol(function.symbols.len() as u32 - 1, 0))
}

/// Makes the descriptor of the wave's private memory, from what the system provides.
fn find_scratch(cx: &mut Context, function: &mut Function) -> Vec<Inst> {
    let inputs = &cx.state.inputs;
    let flat = inputs.place(Input::FlatScratch);
    let (Some(buffer), Some(wave)) = (inputs.place(Input::ScratchBuffer), inputs.place(Input::WaveOffset)) else {
        return Vec::new();
    };
    let (origin, chip, entry) = (origin(cx, &SCRATCH), cx.target.chip, cx.target.abi.entry);
    let mut insts = Vec::new();
    let mut push = |op, fields: &[Operands]| insts.push(code::instruction(op, fields.iter().cloned(), origin));
    let word = |index: u16| Reg(buffer.0 + index);
    match chip.system {
        System::Hsa | System::Mesa if entry == Entry::Kernel => {}
        // The driver's table is in the same 4 GiB as the code, and the low half of its address comes in a register.
        System::Pal => {
            let table = Reg(if matches!(entry, Entry::Shader(Stage::Hull | Stage::Geometry)) { 8 } else { 0 });
            match cx.target.table_high_bits {
                Some(bits) => push(isa::S_MOV_B32, &[written(word(3), 1), number(bits as i32)]),
                None => push(isa::S_GETPC_B64, &[written(word(2), 2)]),
            }
            push(isa::S_MOV_B32, &[written(word(2), 1), read(table, 1)]);
            let place = if entry == Entry::Shader(Stage::Compute) { 16 } else { 0 };
            push(isa::S_LOAD_DWORDX4, &[written(buffer, 4), read(word(2), 2), number(place)]);
            if chip.lanes == 32 {
                // The stride between a lane's words is set for 64 lanes.
                push(isa::S_AND_B32, &[written(word(3), 1), read(word(3), 1), number(!(1 << 21))]);
            }
        }
        _ => {
            let format = if chip.generation >= Generation::Gfx10 { 0x3101_6000 } else { 0 };
            let swizzle = 1 << 23 | if chip.lanes == 64 { 3 } else { 2 } << 21;
            match (chip.system, entry) {
                // Mesa passes the first half itself to a compute shader, and its address to any other.
                (System::Mesa, Entry::Shader(Stage::Compute)) => {
                    push(isa::S_MOV_B64, &[written(buffer, 2), read(Reg(0), 2)])
                }
                (System::Mesa, _) => push(isa::S_LOAD_DWORDX2, &[written(buffer, 2), read(Reg(0), 2), number(0)]),
                _ => {
                    for (name, index) in ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"].into_iter().zip(0..) {
                        push(isa::S_MOV_B32, &[written(word(index), 1), symbol(function, name)]);
                    }
                }
            }
            push(isa::S_MOV_B32, &[written(word(2), 1), number(-1)]);
            push(isa::S_MOV_B32, &[written(word(3), 1), number(format | swizzle)]);
        }
    }
    let mut add_wave = |to: Reg, from: Reg| {
        push(isa::S_ADD_U32, &[written(to, 1), read(from, 1), read(wave, 1)]);
        push(isa::S_ADDC_U32, &[written(Reg(to.0 + 1), 1), read(Reg(from.0 + 1), 1), number(0)]);
    };
    add_wave(buffer, buffer);
    match flat {
        Some(flat) if chip.generation == Generation::Gfx9 => add_wave(FLAT_SCRATCH, flat),
        Some(flat) => {
            add_wave(flat, flat);
            for (name, half) in ["hwreg(HW_REG_FLAT_SCR_LO)", "hwreg(HW_REG_FLAT_SCR_HI)"].into_iter().zip(flat.span(2))
            {
                push(isa::S_SETREG_B32, &[symbol(function, name), read(half, 1)]);
            }
        }
        None => {}
    }
    insts
}

/// Adds the code before the function's own, and that before it returns. Says whether the spills are within reach.
pub fn enclose(cx: &mut Context, function: &mut Function) -> Option<()> {
    let mut prologue = find_scratch(cx, function);
    let (spill_base, spill_lanes) = (cx.state.frame.spill_base, cx.state.frame.spill_lanes.clone());
    let find_spills = spill_base.map(|(base, offset)| {
        let start = if cx.target.abi.entry.is_launched() { number(0) } else { read(STACK_POINTER, 1) };
        code::instruction(
            isa::S_ADD_I32,
            [written(base, 1), start, number(calls::stack_units(cx.target, offset))],
            origin(cx, &SCRATCH),
        )
    });
    prologue.extend(find_spills.clone());
    let makes_calls = cx.state.frame.makes_calls();
    if !cx.target.abi.entry.is_launched() && !spill_lanes.is_empty() {
        let (origin, width) = (origin(cx, &WHOLE_WAVE), mask_width(cx.target.chip));
        let first = cx.state.frame.take(4 * spill_lanes.len() as u64, 4);
        let [keep, take] = if makes_calls { calls::keep_way_back(cx, spill_lanes[0]) } else { Default::default() };
        let for_other_lanes = |role| {
            let mut insts = vec![code::instruction(
                ops::for_masks(if makes_calls { OnMasks::SaveOr } else { OnMasks::SaveXor }, cx.target.chip),
                [written(VCC, width), number(-1)],
                origin,
            )];
            for (&reg, offset) in spill_lanes.iter().zip((first..).step_by(4)) {
                insts.push(spill_access(cx, reg, role, offset, origin)?);
            }
            insts.push(code::instruction(
                ops::for_masks(OnMasks::Move, cx.target.chip),
                [written(EXEC, width), read(VCC, width)],
                origin,
            ));
            Some(insts)
        };

        prologue.extend(for_other_lanes(Role::Use)?.into_iter().chain(keep));
        for block in function.blocks.iter_mut().filter(|block| block.successors.is_empty()) {
            let last = block.insts.pop();
            block.insts.extend(take.iter().cloned().chain(for_other_lanes(Role::Def)?).chain(last));
        }
    }
    if makes_calls {
        let end = cx.state.frame.take(0, STACK_ALIGN);
        let outgoing = cx.state.frame.outgoing.clone().unwrap_or(end..end);
        (end <= outgoing.start).then_some(())?;
        cx.state.frame.bytes = outgoing.end;
        calls::move_stack(cx, function, outgoing.start, find_spills.as_slice());
    }
    let trap = cx.state.frame.homeless.map(|origin| trap::instructions(cx.target.chip, origin));
    function.blocks[0].insts.splice(..0, trap.into_iter().flatten().chain(prologue));
    Some(())
}
