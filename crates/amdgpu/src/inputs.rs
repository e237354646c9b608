//! What the hardware or a caller puts in registers besides the arguments.
//!
//! A kernel gets only the scalar inputs that its descriptor asks for, one after another. So their registers are known
//! only when the code is, and until then each has a stand-in.

use crate::abi::{Entry, PixelInputs, Stage};
use crate::registers::{FIRST_INPUT, FLAT_SCRATCH, VCC, vector};
use crate::subtarget::{Builder, Context};
use crate::{Generation, Subtarget, System, describe};
use whyasm_codegen::abi::Field;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Constraint, Function, Operand, Reg, RegOperand, Role};
use whyasm_ir::{Diagnostic, Module};
use whyasm_rules::{NodeId, Ty};

/// In the order in which a kernel gets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    ScratchBuffer,
    Dispatch,
    Queue,
    Kernarg,
    DispatchId,
    FlatScratch,
    GroupX,
    GroupY,
    GroupZ,
    WaveOffset,
}

impl Input {
    pub fn name(self) -> &'static str {
        [
            "scratch",
            "dispatch",
            "queue",
            "kernarg",
            "dispatch-id",
            "flat-scratch",
            "group.x",
            "group.y",
            "group.z",
            "wave-offset",
        ][self as usize]
    }
}

/// Each with its width, and whether a stand-in is needed for it.
const INPUTS: [(Input, u16, bool); 10] = [
    (Input::ScratchBuffer, 4, true),
    (Input::Dispatch, 2, true),
    (Input::Queue, 2, true),
    (Input::Kernarg, 2, true),
    (Input::DispatchId, 2, true),
    (Input::FlatScratch, 2, false),
    (Input::GroupX, 1, true),
    (Input::GroupY, 1, true),
    (Input::GroupZ, 1, true),
    (Input::WaveOffset, 1, false),
];

/// What an ordinary function gets: its first register and width, and the attribute that says it does not.
const PASSED: [(Option<Input>, u16, u16, &str); 8] = [
    (Some(Input::Dispatch), 4, 2, "amdgpu-no-dispatch-ptr"),
    (Some(Input::Queue), 6, 2, "amdgpu-no-queue-ptr"),
    (None, PASSED_IMPLICIT.0, 2, IMPLICIT_DENIAL),
    (Some(Input::DispatchId), 10, 2, "amdgpu-no-dispatch-id"),
    (Some(Input::GroupX), 12, 1, "amdgpu-no-workgroup-id-x"),
    (Some(Input::GroupY), 13, 1, "amdgpu-no-workgroup-id-y"),
    (Some(Input::GroupZ), 14, 1, "amdgpu-no-workgroup-id-z"),
    (None, 15, 1, "amdgpu-no-lds-kernel-id"),
];
const WORK_ITEM_DENIALS: [&str; 3] = ["amdgpu-no-workitem-id-x", "amdgpu-no-workitem-id-y", "amdgpu-no-workitem-id-z"];
const IMPLICIT_DENIAL: &str = "amdgpu-no-implicitarg-ptr";
const PASSED_IMPLICIT: Reg = Reg(8);
const PASSED_WORK_ITEM: Reg = vector(31);
/// gfx1100 fills a wave of 32 wrongly unless at least so many scalar inputs are asked for.
const FEWEST_GFX11_INPUTS: u16 = 16;
/// The hull and geometry stages get their wave's offset here, since they were merged with those before them.
const MERGED_WAVE_OFFSET: Reg = Reg(5);

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub fields: Vec<Field>,
    /// Where a kernel's own arguments end, and whether those that the system adds after them are needed.
    pub arguments_end: u64,
    pub has_implicit_arguments: bool,
    pub implicit_bytes: u64,
    pub pixel: PixelInputs,
    /// A flat pointer may point into private memory.
    pub has_flat_scratch: bool,
    /// How many of the work-item IDs x, y and z are asked for.
    pub dimensions: u16,
    /// The registers that are filled: scalar ones by the driver, all scalar ones, and vector ones.
    pub user_scalars: u16,
    pub scalars: u16,
    pub vectors: u16,
    places: [Option<Reg>; INPUTS.len()],
}

impl Inputs {
    pub fn place(&self, input: Input) -> Option<Reg> {
        self.places[input as usize]
    }

    pub fn implicit_start(&self, system: System) -> u64 {
        self.arguments_end.next_multiple_of(if system == System::Hsa { 8 } else { 4 })
    }

    pub fn kernarg_bytes(&self, system: System) -> u64 {
        match self.has_implicit_arguments {
            true => self.implicit_start(system) + self.implicit_bytes,
            false if self.fields.is_empty() => 0,
            false => self.arguments_end.next_multiple_of(4),
        }
    }
}

pub fn study(cx: &mut Builder, module: &Module) {
    cx.state.inputs.implicit_bytes = match cx.target.implicit_bytes {
        _ if cx.target.chip.system == System::Mesa => 16,
        Some(bytes) => bytes.into(),
        None if describe::code_object_version(module) < 5 => 56,
        None => 256,
    };
}

/// The attribute that frees a register in which an ordinary function gets an input.
pub fn passed_in(reg: Reg) -> Option<&'static str> {
    PASSED.iter().find(|passed| Reg(passed.1).overlaps(passed.2, reg, 1)).map(|passed| passed.3)
}

pub fn denials() -> impl Iterator<Item = &'static str> {
    PASSED.iter().map(|passed| passed.3).chain(WORK_ITEM_DENIALS)
}

/// The words that a call passes beside its arguments, each with its register.
pub fn for_callee(cx: &mut Builder) -> Vec<(Reg, NodeId)> {
    let denials = &cx.target.denials;
    let (mut passed, is_wanted) = (Vec::new(), |denial| !denials.contains(&denial));
    for (input, first, width, _) in PASSED.into_iter().filter(|passed| is_wanted(passed.3)) {
        let value = match input {
            Some(input) => read(cx, input).ok(),
            None => (Reg(first) == PASSED_IMPLICIT).then(|| implicit_arguments(cx).ok()).flatten(),
        };
        let Some(value) = value else { continue };
        passed.extend(
            Reg(first)
                .span(width)
                .zip(0..)
                .map(|(reg, half)| (reg, if width == 1 { value } else { cx.half_of(value, half) })),
        );
    }
    let dimensions = WORK_ITEM_DENIALS.into_iter().rposition(is_wanted).map_or(0, |last| last as u16 + 1);
    if dimensions > 0 {
        let known = cx.state.inputs.dimensions;
        cx.state.inputs.dimensions = known.max(dimensions);
        let is_apart = cx.target.abi.entry == Entry::Kernel && cx.target.chip.generation < Generation::Gfx11;
        let first = argument(cx, if cx.target.abi.entry == Entry::Kernel { vector(0) } else { PASSED_WORK_ITEM });
        let packed = (1..dimensions).filter(|_| is_apart).fold(first, |packed, dimension| {
            let own = argument(cx, vector(dimension));
            let shifted = cx.binary_with(op::SHL, own, (10 * dimension).into());
            cx.binary(op::OR, packed, shifted)
        });
        passed.push((PASSED_WORK_ITEM, packed));
    }
    passed
}

fn stand_in(input: Input) -> Reg {
    Reg(FIRST_INPUT.0 + INPUTS[..input as usize].iter().filter(|before| before.2).map(|before| before.1).sum::<u16>())
}

/// The input that a register stands in for, and which word of it.
pub fn stood_for(reg: Reg) -> Option<(Input, u16)> {
    let mut inputs = INPUTS.iter().filter(|_| (FIRST_INPUT..FLAT_SCRATCH).contains(&reg));
    let &(input, ..) = inputs.find(|&&(input, width, has_one)| has_one && stand_in(input).overlaps(width, reg, 1))?;
    Some((input, reg.0 - stand_in(input).0))
}

/// The descriptor through which gfx900 and gfx1010 reach private memory.
pub fn scratch_buffer(gpu: &Subtarget) -> Reg {
    if gpu.abi.entry.is_launched() { stand_in(Input::ScratchBuffer) } else { Reg(0) }
}

fn argument(cx: &mut Builder, reg: Reg) -> NodeId {
    cx.in_block(0, |cx| cx.intern(op::ARGUMENT, Ty::int(32), reg.0.into(), &[]))
}

fn lacking(what: &str) -> Diagnostic {
    Diagnostic::unsupported(format_args!("{what}, which this calling convention does not pass,"))
}

pub fn read(cx: &mut Builder, input: Input) -> Result<NodeId, Diagnostic> {
    let first = match cx.target.abi.entry {
        Entry::Kernel => Some(stand_in(input)),
        Entry::Function => PASSED.iter().find(|passed| passed.0 == Some(input)).map(|passed| Reg(passed.1)),
        _ => None,
    };
    let first = first.ok_or_else(|| lacking("an input of a kernel"))?;
    let words: Vec<NodeId> = first.span(INPUTS[input as usize].1).map(|reg| argument(cx, reg)).collect();
    Ok(cx.pair_all(&words))
}

/// The address of a kernel's arguments, from which the code may read on into those that the system adds.
pub fn all_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    cx.state.inputs.has_implicit_arguments |= !cx.target.denials.contains(&IMPLICIT_DENIAL);
    read(cx, Input::Kernarg)
}

/// The address of the arguments that the system adds to a kernel's own.
pub fn implicit_arguments(cx: &mut Builder) -> Result<NodeId, Diagnostic> {
    if cx.target.abi.entry == Entry::Function {
        let words: Vec<NodeId> = PASSED_IMPLICIT.span(2).map(|reg| argument(cx, reg)).collect();
        return Ok(cx.pair_all(&words));
    }
    let block = read(cx, Input::Kernarg)?;
    cx.state.inputs.has_implicit_arguments = true;
    let start = cx.state.inputs.implicit_start(cx.target.chip.system);
    Ok(cx.offset(block, start))
}

pub fn is_work_item(gpu: &Subtarget, reg: Reg) -> bool {
    gpu.abi.entry == Entry::Kernel || gpu.abi.entry == Entry::Function && reg == PASSED_WORK_ITEM
}

/// Where the three share a register, each has ten bits of it.
pub fn work_item(cx: &mut Builder, dimension: u16) -> Result<NodeId, Diagnostic> {
    let inputs = &mut cx.state.inputs;
    inputs.dimensions = inputs.dimensions.max(dimension + 1);
    let id = match cx.target.abi.entry {
        Entry::Kernel if cx.target.chip.generation < Generation::Gfx11 => argument(cx, vector(dimension)),
        Entry::Kernel | Entry::Function => {
            let packed = argument(cx, if cx.target.abi.entry == Entry::Kernel { vector(0) } else { PASSED_WORK_ITEM });
            let shifted =
                if dimension == 0 { packed } else { cx.binary_with(op::LSHR, packed, (10 * dimension).into()) };
            cx.binary_with(op::AND, shifted, 0x3ff)
        }
        _ => return Err(lacking("the work-item ID")),
    };
    Ok(cx.make(op::ASSUME_ZEXT, Ty::int(32), cx.target.group_size.max(2).next_power_of_two().ilog2().into(), &[id]))
}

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
