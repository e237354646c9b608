//! Writes the allocator's copies, spills and reloads as instructions.

use super::kept;
use super::spills::{self, Parking};
use crate::hardware::access::PRIVATE_REACH;
use crate::hardware::code::{Operands, number, read, single, written};
use crate::hardware::ops::Details;
use crate::hardware::registers::STACK_POINTER;
use crate::hardware::table::{Form, isa};
use crate::hardware::{Generation, access, code};
use crate::subtarget::inputs::Input;
use crate::subtarget::{Context, inputs};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::mir::VReg;
use whyasm_codegen::mir::{Function, Inst, Opcode, Operand, Origin, Reg, Role, SlotId};

/// Takes the allocated operands out of allocation, and writes the allocator's moves as instructions.
fn settle(function: &mut Function, mut expand: impl FnMut(&Inst, u16, &mut Vec<Inst>) -> Option<()>) -> Option<()> {
    let Function { blocks, vregs, .. } = function;
    let moved =
        |inst: &Inst| if let Opcode::Move(value) | Opcode::Swap(value) = inst.opcode { Some(value) } else { None };
    let width = |value: VReg| vregs[value.index()].bytes / 4;
    for block in blocks {
        block.insts.iter_mut().for_each(|inst| set_aside(&mut inst.operands, width));
        if block.insts.iter().any(|inst| moved(inst).is_some()) {
            let room = Vec::with_capacity(block.insts.len() + 1);
            for inst in std::mem::replace(&mut block.insts, room) {
                match moved(&inst) {
                    Some(value) => expand(&inst, width(value), &mut block.insts)?,
                    None => block.insts.push(inst),
                }
            }
        }
    }
    Some(())
}

fn set_aside(operands: &mut code::Operands, width: impl Fn(VReg) -> u16) {
    let mut pairs = SmallVec::<[(usize, Operand); 4]>::new();
    for (at, operand) in operands.iter_mut().enumerate() {
        let Operand::Reg(value) = *operand else { continue };
        *operand = code::unit(value.reg, value.role, value.follows);
        if width(value.vreg) == 2 {
            pairs.push((at + 1, code::unit(Reg(value.reg.0 + 1), value.role, true)));
        }
    }
    while let Some((at, high)) = pairs.pop() {
        operands.insert(at, high);
    }
}

pub fn vector_moves(cx: &mut Context, function: &mut Function) -> Option<()> {
    let mut offsets: FxHashMap<SlotId, u64> = FxHashMap::default();
    settle(function, |inst, _, out| {
        let mut spill = |reg, role, slot| {
            let offset = *offsets.entry(slot).or_insert_with(|| cx.state.frame.take(4, 4));
            spills::explain_slot(cx, inst.origin, reg, offset);
            spill_access(cx, reg, role, offset, inst.origin).filter(|_| cx.target.chip.generation >= Generation::Gfx9)
        };
        out.push(match (inst.opcode, &inst.operands[..]) {
            (Opcode::Swap(_), &[Operand::Physical(a), Operand::Physical(b)]) => {
                code::instruction(isa::V_SWAP_B32, [written(a, 1), written(b, 1)], inst.origin)
            }
            (_, &[Operand::Physical(to), Operand::Physical(from)]) => {
                code::instruction(isa::V_MOV_B32, [written(to, 1), read(from, 1)], inst.origin)
            }
            (_, &[Operand::Physical(to), Operand::Slot(slot)]) => spill(to, Role::Def, slot)?,
            (_, &[Operand::Slot(slot), Operand::Physical(from)]) => spill(from, Role::Use, slot)?,
            _ => return None,
        });
        Some(())
    })
}

/// A scalar is spilled to one lane of a vector register. Nothing here may change SCC.
pub fn scalar_moves(cx: &mut Context, function: &mut Function, spare: Reg, free_vectors: &[Reg]) -> Option<()> {
    let mut lanes: FxHashMap<(SlotId, u16), u32> = FxHashMap::default();
    // The return address comes first.
    let first = if cx.state.frame.makes_calls() && !cx.target.abi.entry.is_launched() { 2 } else { 0 };
    settle(function, |inst, width, out| {
        let mut push = |op, fields: &[code::Operands], origin| out.push(code::instruction(op, fields, origin));
        let mut lane = |slot, unit, scalar, is_fetched| {
            let count = first + lanes.len() as u32;
            let (place, size) = (*lanes.entry((slot, unit)).or_insert(count), cx.target.chip.lanes);
            let (holder, lane) = (*free_vectors.get((place / size) as usize)?, place % size);
            let parking = Parking { scalar, holder, lane, word: (unit, width), is_fetched };
            Some((holder, number(lane), spills::park(cx, inst.origin, parking)))
        };
        if let (Opcode::Move(_), &[Operand::Physical(to), Operand::Physical(from)]) = (inst.opcode, &inst.operands[..])
        {
            push(
                if width == 1 { isa::S_MOV_B32 } else { isa::S_MOV_B64 },
                &[written(to, width), read(from, width)],
                inst.origin,
            );
            return Some(());
        }
        for unit in 0..width {
            let word = |reg: Reg| Reg(reg.0 + unit);
            match inst.operands[..] {
                [Operand::Physical(a), Operand::Physical(b)] => {
                    let steps = [(spare, word(a)), (word(a), word(b)), (word(b), spare)];
                    steps
                        .into_iter()
                        .for_each(|(to, from)| push(isa::S_MOV_B32, &[written(to, 1), read(from, 1)], inst.origin));
                }
                [Operand::Physical(to), Operand::Slot(slot)] => {
                    let (holder, lane, origin) = lane(slot, unit, word(to), true)?;
                    push(isa::V_READLANE_B32, &[written(word(to), 1), read(holder, 1), lane], origin);
                }
                [Operand::Slot(slot), Operand::Physical(from)] => {
                    let (holder, lane, origin) = lane(slot, unit, word(from), false)?;
                    push(isa::V_WRITELANE_B32, &[written(holder, 1), read(word(from), 1), lane], origin);
                }
                _ => return None,
            }
        }
        Some(())
    })?;
    let (kept, size, first_kept) =
        (kept::in_use(cx, function, false), cx.target.chip.lanes, first + lanes.len() as u32);
    let frame = &mut cx.state.frame;
    frame.spilled_scalars = (lanes.len() + kept.len()) as u32;
    frame.spill_lanes = free_vectors.get(..(first + frame.spilled_scalars).div_ceil(size) as usize)?.to_vec();
    let place = |(reg, place): (Reg, u32)| (reg, free_vectors[(place / size) as usize], place % size);
    frame.kept_scalars = kept.into_iter().zip(first_kept..).map(place).collect();
    Some(())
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
    let inst = code::instruction(access::instruction(form, role == Role::Use, 32, 0)?, fields, origin);
    PRIVATE_REACH
        .contains(&offset)
        .then(|| Inst { detail: Details { offset: offset as i32, ..Details::default() }.to_words(), ..inst })
}
