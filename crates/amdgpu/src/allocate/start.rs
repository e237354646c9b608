//! Gives the inputs that are read their registers.

use crate::hardware::registers::VCC;
use crate::hardware::{Generation, System};
use crate::subtarget::Context;
use crate::subtarget::abi::{Entry, Stage};
use crate::subtarget::inputs::{INPUTS, Input, stood_for};
use whyasm_codegen::mir::{Constraint, Function, Operand, Reg, RegOperand, Role};

/// gfx1100 fills a wave of 32 wrongly unless at least so many scalar inputs are asked for.
const FEWEST_GFX11_INPUTS: u16 = 16;
/// The hull and geometry stages get their wave's offset here, since they were merged with those before them.
const MERGED_WAVE_OFFSET: Reg = Reg(5);

/// Gives each input that is read its registers, in the place of its stand-in.
pub fn place(cx: &mut Context, function: &mut Function, has_scratch: bool) {
    let chip = cx.target.chip;
    let inputs = &mut cx.state.inputs;
    let mut is_wanted = [false; INPUTS.len()];
    for (role, reg) in fixed_scalars(function) {
        stood_for(reg)
            .filter(|_| role != Role::Use)
            .into_iter()
            .for_each(|(input, _)| is_wanted[input as usize] = true);
    }
    let is_kernel = cx.target.abi.entry == Entry::Kernel;
    let has_buffer = has_scratch && chip.generation < Generation::Gfx11 && cx.target.abi.entry.is_launched();
    let is_given = is_kernel && matches!(chip.system, System::Hsa | System::Mesa);
    is_wanted[Input::ScratchBuffer as usize] = has_buffer && is_given;
    is_wanted[Input::FlatScratch as usize] =
        has_buffer && is_given && (inputs.has_flat_scratch || cx.state.frame.makes_calls());
    is_wanted[Input::WaveOffset as usize] = has_buffer;

    let mut next = inputs.user_scalars;
    for &(input, width, _) in &INPUTS {
        if input == Input::GroupX {
            let later = is_wanted[Input::GroupX as usize..].iter().filter(|&&is_wanted| is_wanted).count() as u16;
            let is_padded = is_kernel && chip.generation == Generation::Gfx11 && chip.lanes == 32;
            next = next.max(if is_padded { FEWEST_GFX11_INPUTS - later } else { 0 });
            inputs.user_scalars = next;
        }
        if is_wanted[input as usize] {
            inputs.places[input as usize] = Some(Reg(next));
            next += width;
        }
    }
    inputs.scalars = next;
    if has_buffer && matches!(cx.target.abi.entry, Entry::Shader(Stage::Hull | Stage::Geometry)) {
        inputs.places[Input::WaveOffset as usize] = Some(MERGED_WAVE_OFFSET);
    }
    if has_buffer && !is_given {
        // It is made by the function itself, clear of the inputs and of a shader's results.
        let results = fixed_scalars(function).filter(|&(_, reg)| reg < VCC).map(|(_, reg)| reg.0 + 1);
        let first = results.fold(next.max(MERGED_WAVE_OFFSET.0 + 1), u16::max);
        inputs.places[Input::ScratchBuffer as usize] = Some(Reg(first.next_multiple_of(4)));
    }
    if is_kernel {
        inputs.vectors = if chip.generation < Generation::Gfx11 { inputs.dimensions.max(1) } else { 1 };
    }

    let real =
        |reg: Reg| stood_for(reg).and_then(|(input, word)| Some(Reg(inputs.place(input)?.0 + word))).unwrap_or(reg);
    for operand in function.blocks.iter_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.operands) {
        if let Operand::Aside(unit) = operand {
            unit.reg = real(unit.reg);
            if let Constraint::Fixed(reg) = &mut unit.constraint {
                *reg = real(*reg);
            }
        }
    }
}

/// The scalar registers that arguments and results must be in. They are set aside while this runs.
fn fixed_scalars(function: &Function) -> impl Iterator<Item = (Role, Reg)> {
    let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands);
    operands.filter_map(|operand| match *operand {
        Operand::Aside(RegOperand { role, constraint: Constraint::Fixed(reg), .. }) => Some((role, reg)),
        _ => None,
    })
}
