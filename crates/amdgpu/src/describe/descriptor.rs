//! What the hardware must know to launch a kernel or a shader: its inputs, registers and memory, in each system's form.

use super::print_number;
use super::stack::Stack;
use crate::hardware::{Generation, System};
use crate::state::State;
use crate::subtarget::Subtarget;
use crate::subtarget::abi::{Entry, Stage};
use crate::subtarget::inputs::Input;
use whyasm_codegen::listing::Listing;

/// tonga fills a wave's scalar registers wrongly unless it has just so many.
const GFX8_SCALARS: u32 = 96;
const PIXEL_INPUTS_ENABLED: u32 = 0xa1b3;
const PIXEL_INPUTS_PLACED: u32 = 0xa1b4;
const COMPUTE_SCRATCH: u32 = 0x2e18;
const GRAPHICS_SCRATCH: u32 = 0xa1ba;
/// A stage's name and its first resource register. Then the bits there that gfx10 wants set, and the one that lets a
/// work-group span two compute units.
type StageRow = (Stage, &'static str, u32, u32, u32);

const STAGES: [StageRow; 7] = [
    (Stage::Pixel, "ps", 0x2c0a, 1 << 25, 0),
    (Stage::Vertex, "vs", 0x2c4a, 1 << 27, 0),
    (Stage::Geometry, "gs", 0x2c8a, 1 << 25, 1 << 27),
    (Stage::Export, "es", 0x2cca, 0, 0),
    (Stage::Hull, "hs", 0x2d0a, 1 << 24, 1 << 26),
    (Stage::Local, "ls", 0x2d4a, 0, 0),
    (Stage::Compute, "cs", 0x2e12, 3 << 30, 1 << 29),
];

/// The inputs that a kernel can ask for, as amdhsa and Mesa spell them.
const REQUESTS: [(Input, &str, &str); 10] = [
    (Input::ScratchBuffer, "user_sgpr_private_segment_buffer", "private_segment_buffer"),
    (Input::Dispatch, "user_sgpr_dispatch_ptr", "dispatch_ptr"),
    (Input::Queue, "user_sgpr_queue_ptr", "queue_ptr"),
    (Input::Kernarg, "user_sgpr_kernarg_segment_ptr", "kernarg_segment_ptr"),
    (Input::DispatchId, "user_sgpr_dispatch_id", "dispatch_id"),
    (Input::FlatScratch, "user_sgpr_flat_scratch_init", "flat_scratch_init"),
    (Input::WaveOffset, "system_sgpr_private_segment_wavefront_offset", "private_segment_wave_byte_offset"),
    (Input::GroupX, "system_sgpr_workgroup_id_x", "workgroup_id_x"),
    (Input::GroupY, "system_sgpr_workgroup_id_y", "workgroup_id_y"),
    (Input::GroupZ, "system_sgpr_workgroup_id_z", "workgroup_id_z"),
];

pub fn stage(gpu: &Subtarget) -> Option<StageRow> {
    match gpu.abi.entry {
        Entry::Kernel => Some(STAGES[Stage::Compute as usize]),
        Entry::Shader(stage) => Some(STAGES[stage as usize]),
        _ => None,
    }
}

fn has_flat_scratch(state: &State) -> bool {
    state.inputs.place(Input::FlatScratch).is_some()
}

/// With the special registers that lie after the others.
pub fn scalar_count(gpu: &Subtarget, state: &State) -> u32 {
    let (scalars, _, uses_vcc) = state.frame.usage;
    let extra = match gpu.chip.generation {
        Generation::Gfx8 => return GFX8_SCALARS,
        Generation::Gfx9 if has_flat_scratch(state) => 6,
        Generation::Gfx9 => 4,
        _ => 2 * u32::from(uses_vcc),
    };
    u32::from(scalars) + extra
}

/// The scalar and vector registers in the hardware's blocks, less one.
fn register_blocks(gpu: &Subtarget, state: &State) -> (u32, u32) {
    let scalars =
        if gpu.chip.generation >= Generation::Gfx10 { 0 } else { scalar_count(gpu, state).max(1).div_ceil(8) - 1 };
    (scalars, u32::from(state.frame.usage.1).div_ceil(256 / gpu.chip.lanes) - 1)
}

/// The hardware's registers that describe the function, by number.
pub fn resources(gpu: &Subtarget, state: &State) -> Vec<(u32, u32)> {
    let Some((stage, _, first, modes, spans_pair)) = stage(gpu) else { return Vec::new() };
    let (inputs, frame, (scalars, vectors)) = (&state.inputs, &state.frame, register_blocks(gpu, state));
    let floats =
        gpu.mode.float_field() << 12 | u32::from(gpu.mode.clamps_nan) << 21 | u32::from(gpu.mode.is_ieee) << 23;
    let modes = modes | if gpu.chip.is_cu_mode { 0 } else { spans_pair };
    let modes = if gpu.chip.generation >= Generation::Gfx10 { modes } else { 0 };
    let (local_blocks, mut second) = (frame.local_bytes.div_ceil(512) as u32, u32::from(frame.bytes > 0));
    if stage == Stage::Compute {
        let groups = [Input::GroupX, Input::GroupY, Input::GroupZ]
            .iter()
            .zip(7..)
            .map(|(&input, at)| u32::from(inputs.place(input).is_some()) << at);
        second |= u32::from(inputs.user_scalars & 31) << 1
            | groups.sum::<u32>()
            | u32::from(inputs.dimensions.max(1) - 1) << 11
            | local_blocks << 15;
    } else if stage == Stage::Pixel {
        second |= local_blocks.div_ceil(if gpu.chip.generation >= Generation::Gfx11 { 2 } else { 1 }) << 8;
    }
    let mut registers = vec![(first, vectors | scalars << 6 | floats | modes), (first + 1, second)];
    if stage == Stage::Pixel {
        registers.extend([(PIXEL_INPUTS_ENABLED, inputs.pixel.enabled), (PIXEL_INPUTS_PLACED, inputs.pixel.placed)]);
    }
    registers
}

pub fn print_before(gpu: &Subtarget, state: &State, name: &str, listing: &mut Listing) {
    let Some((stage, ..)) = stage(gpu).filter(|_| matches!(gpu.chip.system, System::Mesa | System::Bare)) else {
        return;
    };
    let block = if gpu.chip.generation >= Generation::Gfx11 { 256 } else { 1024 };
    let blocks = (state.frame.bytes * u64::from(gpu.chip.lanes)).div_ceil(block) as u32;
    listing.section(".section\t.AMDGPU.config,\"\",@progbits");
    for (register, value) in resources(gpu, state)
        .into_iter()
        .chain([(if stage == Stage::Compute { COMPUTE_SCRATCH } else { GRAPHICS_SCRATCH }, blocks << 12)])
    {
        listing.line(format_args!("\t.long\t{}", 4 * register));
        listing.line(format_args!("\t.long\t{value}"));
    }
    if gpu.chip.system == System::Mesa && gpu.abi.entry == Entry::Kernel {
        listing.join(&["\t.amdgpu_hsa_kernel ", name]);
    }
}

/// Mesa wants a kernel's descriptor at its start.
pub fn print_inline(gpu: &Subtarget, state: &State, listing: &mut Listing) {
    if gpu.chip.system != System::Mesa || gpu.abi.entry != Entry::Kernel {
        return;
    }
    let (inputs, frame, (scalars, vectors)) = (&state.inputs, &state.frame, register_blocks(gpu, state));
    listing.join(&["\t.amd_kernel_code_t"]);
    let mut field = |name: &str, value: u64| listing.line(format_args!("\t\t{name} = {value}"));
    for (input, _, name) in REQUESTS {
        field(
            &["enable_sgpr_", name].concat(),
            (inputs.place(input).is_some() || input == Input::WaveOffset && frame.bytes > 0).into(),
        );
    }
    for (name, value) in [
        ("user_sgpr_count", inputs.user_scalars.into()),
        ("enable_vgpr_workitem_id", (inputs.dimensions.max(1) - 1).into()),
        ("granulated_workitem_vgpr_count", vectors.into()),
        ("granulated_wavefront_sgpr_count", scalars.into()),
        ("float_mode", gpu.mode.float_field().into()),
        ("enable_dx10_clamp", gpu.mode.clamps_nan.into()),
        ("enable_ieee_mode", gpu.mode.is_ieee.into()),
        ("is_xnack_enabled", gpu.chip.may_replay().into()),
        ("private_element_size", 1),
        ("is_ptr64", 1),
        ("workitem_private_segment_byte_size", frame.bytes),
        ("workgroup_group_segment_byte_size", frame.local_bytes),
        ("kernarg_segment_byte_size", inputs.kernarg_bytes(gpu.chip.system)),
        ("wavefront_sgpr_count", scalar_count(gpu, state).into()),
        ("workitem_vgpr_count", frame.usage.1.into()),
    ] {
        field(name, value);
    }
    if gpu.chip.generation >= Generation::Gfx10 {
        field("enable_wgp_mode", (!gpu.chip.is_cu_mode).into());
        field("enable_mem_ordered", 1);
        field("enable_fwd_progress", 1);
    }
    listing.join(&["\t.end_amd_kernel_code_t"]);
}

/// amdhsa's descriptor. It has as many lines whatever the stack is.
pub fn print_kernel(gpu: &Subtarget, state: &State, name: &str, stack: Stack, listing: &mut Listing) {
    let (inputs, frame, generation) = (&state.inputs, &state.frame, gpu.chip.generation);
    listing.join(&["\t.amdhsa_kernel ", name]);
    let mut field = |name: &str, value: u64| print_number(listing, "\t\t.amdhsa_", name, " ", value);
    field("group_segment_fixed_size", frame.local_bytes);
    field("private_segment_fixed_size", stack.bytes);
    field("kernarg_size", inputs.kernarg_bytes(gpu.chip.system));
    field("user_sgpr_count", inputs.user_scalars.into());
    // gfx1100 finds its private memory by itself.
    let is_known = |input| {
        generation < Generation::Gfx11
            || !matches!(input, Input::ScratchBuffer | Input::FlatScratch | Input::WaveOffset)
    };
    REQUESTS
        .iter()
        .filter(|request| is_known(request.0))
        .for_each(|&(input, name, _)| field(name, inputs.place(input).is_some().into()));
    if generation >= Generation::Gfx11 {
        field("enable_private_segment", (frame.bytes > 0).into());
    } else {
        field("reserve_flat_scratch", has_flat_scratch(state).into());
    }
    if generation >= Generation::Gfx10 {
        field("wavefront_size32", (gpu.chip.lanes == 32).into());
        field("workgroup_processor_mode", (!gpu.chip.is_cu_mode).into());
        field("forward_progress", 1);
    }
    if frame.makes_calls() {
        field("uses_dynamic_stack", stack.is_open.into());
    }
    field("system_vgpr_workitem_id", (inputs.dimensions.max(1) - 1).into());
    field("next_free_vgpr", frame.usage.1.into());
    field("next_free_sgpr", frame.usage.0.into());
    field("reserve_vcc", frame.usage.2.into());
    field("float_denorm_mode_32", gpu.mode.singles.field.into());
    // The assembler's own values for these are the usual ones.
    for (name, value, usual) in [
        ("float_denorm_mode_16_64", gpu.mode.others.field, 3),
        ("dx10_clamp", gpu.mode.clamps_nan.into(), 1),
        ("ieee_mode", gpu.mode.is_ieee.into(), 1),
    ] {
        if value != usual {
            field(name, value.into());
        }
    }
    listing.join(&["\t.end_amdhsa_kernel"]);
}
