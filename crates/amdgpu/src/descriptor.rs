//! What the system must know to launch a kernel or a shader: its inputs, registers and memory, in each system's form.

use crate::abi::{Entry, Stage};
use crate::inputs::Input;
use crate::{Chip, Generation, Subtarget, System, space};
use std::fmt::Write;
use whyasm_codegen::listing::Listing;

/// The bits of a mode register that keep denormals of every size.
const KEEP_DENORMALS: u32 = 0xf0;
const PIXEL_INPUTS_ENABLED: u32 = 0xa1b3;
const PIXEL_INPUTS_PLACED: u32 = 0xa1b4;
const PIXEL_CONTROL: u32 = 0xa1b6;
const COMPUTE_SCRATCH: u32 = 0x2e18;
const GRAPHICS_SCRATCH: u32 = 0xa1ba;

/// Each stage's name, its first resource register, and the bits there that gfx10 wants set.
const STAGES: [(Stage, &str, u32, u32); 7] = [
    (Stage::Pixel, "ps", 0x2c0a, 1 << 25),
    (Stage::Vertex, "vs", 0x2c4a, 1 << 27),
    (Stage::Geometry, "gs", 0x2c8a, 1 << 25 | 1 << 27),
    (Stage::Export, "es", 0x2cca, 0),
    (Stage::Hull, "hs", 0x2d0a, 1 << 24 | 1 << 26),
    (Stage::Local, "ls", 0x2d4a, 0),
    (Stage::Compute, "cs", 0x2e12, 7 << 29),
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

/// The arguments that the runtime adds if the metadata asks for them, each with its offset and size.
const HIDDEN: [(&str, u64, u64); 19] = [
    ("block_count_x", 0, 4),
    ("block_count_y", 4, 4),
    ("block_count_z", 8, 4),
    ("group_size_x", 12, 2),
    ("group_size_y", 14, 2),
    ("group_size_z", 16, 2),
    ("remainder_x", 18, 2),
    ("remainder_y", 20, 2),
    ("remainder_z", 22, 2),
    ("global_offset_x", 40, 8),
    ("global_offset_y", 48, 8),
    ("global_offset_z", 56, 8),
    ("grid_dims", 64, 2),
    ("hostcall_buffer", 80, 8),
    ("multigrid_sync_arg", 88, 8),
    ("heap_v1", 96, 8),
    ("default_queue", 104, 8),
    ("completion_action", 112, 8),
    ("queue_ptr", 200, 8),
];

fn target_name(chip: Chip) -> String {
    let system = match chip.system {
        System::Hsa => "amd-amdhsa",
        System::Pal => "amd-amdpal",
        System::Mesa => "mesa-mesa3d",
        System::Bare => "-",
    };
    format!("amdgcn-{system}--{}", chip.generation.processor())
}

fn stage(gpu: &Subtarget) -> Option<(Stage, &'static str, u32, u32)> {
    match gpu.abi.entry {
        Entry::Kernel => Some(STAGES[Stage::Compute as usize]),
        Entry::Shader(stage) => Some(STAGES[stage as usize]),
        _ => None,
    }
}

fn has_flat_scratch(gpu: &Subtarget) -> bool {
    gpu.inputs.borrow().place(Input::FlatScratch).is_some()
}

/// With the special registers that lie after the others.
fn scalar_count(gpu: &Subtarget) -> u32 {
    let (scalars, _, uses_vcc) = gpu.frame.borrow().usage;
    let extra = match gpu.chip.generation {
        Generation::Gfx9 if has_flat_scratch(gpu) => 6,
        Generation::Gfx9 => 4,
        _ => 2 * u32::from(uses_vcc),
    };
    u32::from(scalars) + extra
}

/// The scalar and vector registers in the hardware's blocks, less one.
fn register_blocks(gpu: &Subtarget) -> (u32, u32) {
    let scalars = if gpu.chip.generation >= Generation::Gfx10 { 0 } else { scalar_count(gpu).max(1).div_ceil(8) - 1 };
    (scalars, u32::from(gpu.frame.borrow().usage.1).div_ceil(256 / gpu.chip.lanes) - 1)
}

/// The hardware's registers that describe the function, by number.
fn resources(gpu: &Subtarget) -> Vec<(u32, u32)> {
    let Some((stage, _, first, modes)) = stage(gpu) else { return Vec::new() };
    let (inputs, frame, (scalars, vectors)) = (gpu.inputs.borrow(), gpu.frame.borrow(), register_blocks(gpu));
    let is_ieee = u32::from(gpu.abi.entry == Entry::Kernel);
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
    let mut registers = vec![
        (first, vectors | scalars << 6 | KEEP_DENORMALS << 12 | 1 << 21 | is_ieee << 23 | modes),
        (first + 1, second),
    ];
    if stage == Stage::Pixel {
        registers.extend([(PIXEL_INPUTS_ENABLED, inputs.pixel.enabled), (PIXEL_INPUTS_PLACED, inputs.pixel.placed)]);
        registers.extend((gpu.chip.lanes == 32 && gpu.chip.system == System::Pal).then_some((PIXEL_CONTROL, 1 << 15)));
    }
    registers
}

pub fn begin_file(chip: Chip, listing: &mut Listing) {
    if matches!(chip.system, System::Hsa | System::Pal) {
        listing.line(format_args!("\t.amdgcn_target \"{}\"", target_name(chip)));
    }
    if chip.system == System::Hsa {
        listing.join(&["\t.amdhsa_code_object_version 6"]);
    }
}

pub fn print_before(gpu: &Subtarget, name: &str, listing: &mut Listing) {
    let Some((stage, ..)) = stage(gpu).filter(|_| matches!(gpu.chip.system, System::Mesa | System::Bare)) else {
        return;
    };
    let block = if gpu.chip.generation >= Generation::Gfx11 { 256 } else { 1024 };
    let blocks = (gpu.frame.borrow().bytes * u64::from(gpu.chip.lanes)).div_ceil(block) as u32;
    listing.section(".section\t.AMDGPU.config,\"\",@progbits");
    for (register, value) in resources(gpu)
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
pub fn print_inline(gpu: &Subtarget, listing: &mut Listing) {
    if gpu.chip.system != System::Mesa || gpu.abi.entry != Entry::Kernel {
        return;
    }
    let (inputs, frame, (scalars, vectors)) = (gpu.inputs.borrow(), gpu.frame.borrow(), register_blocks(gpu));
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
        ("float_mode", KEEP_DENORMALS.into()),
        ("enable_dx10_clamp", 1),
        ("enable_ieee_mode", 1),
        ("private_element_size", 1),
        ("is_ptr64", 1),
        ("workitem_private_segment_byte_size", frame.bytes),
        ("workgroup_group_segment_byte_size", frame.local_bytes),
        ("kernarg_segment_byte_size", inputs.kernarg_bytes(gpu.chip.system)),
        ("wavefront_sgpr_count", scalar_count(gpu).into()),
        ("workitem_vgpr_count", frame.usage.1.into()),
    ] {
        field(name, value);
    }
    listing.join(&["\t.end_amd_kernel_code_t"]);
}

/// A symbol's name, with a suffix, as a string in YAML.
fn yaml(name: &str, suffix: &str) -> String {
    match name.strip_suffix('"') {
        Some(open) => format!("!str {open}{suffix}\""),
        None if suffix.is_empty() && name.len() <= 5 || name.starts_with('.') => format!("!str {name}{suffix}"),
        None => [name, suffix].concat(),
    }
}

pub fn print_after(gpu: &Subtarget, name: &str, listing: &mut Listing) {
    let Some((_, stage, ..)) = stage(gpu) else { return };
    let frame = gpu.frame.borrow();
    if gpu.chip.system == System::Hsa {
        print_kernel(gpu, name, listing);
        listing.records.insert(name.to_owned(), kernel_metadata(gpu, name));
    } else if gpu.chip.system == System::Pal {
        let mut text = format!("      .{stage}:\n        .entry_point_symbol: {}\n", yaml(name, ""));
        let counts = [
            ("scratch_memory_size", frame.bytes.next_multiple_of(16)),
            ("sgpr_count", scalar_count(gpu).into()),
            ("vgpr_count", frame.usage.1.into()),
        ];
        counts.iter().for_each(|(name, value)| _ = writeln!(text, "        .{name}: {value:#x}"));
        listing.records.insert(format!("hardware_stages {stage}"), text);
        for (register, value) in resources(gpu) {
            listing.records.insert(format!("registers {register:x}"), format!("      {register:#x}: {value:#x}\n"));
        }
    }
}

fn print_kernel(gpu: &Subtarget, name: &str, listing: &mut Listing) {
    let (inputs, frame, generation) = (gpu.inputs.borrow(), gpu.frame.borrow(), gpu.chip.generation);
    listing.section(".section\t.rodata,\"a\",@progbits");
    listing.join(&["\t.p2align\t6, 0x0"]);
    listing.join(&["\t.amdhsa_kernel ", name]);
    let mut field = |name: &str, value: u64| listing.line(format_args!("\t\t.amdhsa_{name} {value}"));
    field("group_segment_fixed_size", frame.local_bytes);
    field("private_segment_fixed_size", frame.bytes);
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
        field("reserve_flat_scratch", has_flat_scratch(gpu).into());
    }
    if generation >= Generation::Gfx10 {
        field("wavefront_size32", (gpu.chip.lanes == 32).into());
    }
    if frame.makes_calls {
        field("uses_dynamic_stack", 1);
    }
    field("system_vgpr_workitem_id", (inputs.dimensions.max(1) - 1).into());
    field("next_free_vgpr", frame.usage.1.into());
    field("next_free_sgpr", frame.usage.0.into());
    field("reserve_vcc", frame.usage.2.into());
    field("float_denorm_mode_32", 3);
    listing.join(&["\t.end_amdhsa_kernel"]);
}

fn kernel_metadata(gpu: &Subtarget, name: &str) -> String {
    let (inputs, frame) = (gpu.inputs.borrow(), gpu.frame.borrow());
    let mut text = format!(
        "  - .name: {}\n    .symbol: {}\n    .args:{}\n",
        yaml(name, ""),
        yaml(name, ".kd"),
        if inputs.fields.is_empty() && !inputs.has_implicit_arguments { " []" } else { "" }
    );
    for field in &inputs.fields {
        let kind = match field.space {
            Some(space::LOCAL) => "dynamic_shared_pointer, .address_space: local, .pointee_align: 16".to_owned(),
            Some(space::FLAT) => "global_buffer, .address_space: generic".to_owned(),
            Some(other) => format!("global_buffer, .address_space: {}", space::name(other)),
            None => "by_value".to_owned(),
        };
        _ = writeln!(text, "      - {{ .offset: {}, .size: {}, .value_kind: {kind} }}", field.offset, field.bytes);
    }
    for (kind, offset, bytes) in HIDDEN.iter().filter(|_| inputs.has_implicit_arguments) {
        let offset = inputs.implicit_start(System::Hsa) + offset;
        _ = writeln!(text, "      - {{ .offset: {offset}, .size: {bytes}, .value_kind: hidden_{kind} }}");
    }
    text += if frame.makes_calls { "    .uses_dynamic_stack: true\n" } else { "" };
    for (name, value) in [
        ("group_segment_fixed_size", frame.local_bytes),
        (
            "kernarg_segment_align",
            inputs.fields.iter().map(|field| field.align).fold(4 << u8::from(inputs.has_implicit_arguments), u64::max),
        ),
        ("kernarg_segment_size", inputs.kernarg_bytes(gpu.chip.system)),
        ("max_flat_workgroup_size", gpu.group_size.into()),
        ("private_segment_fixed_size", frame.bytes),
        ("sgpr_count", scalar_count(gpu).into()),
        ("vgpr_count", frame.usage.1.into()),
        ("wavefront_size", gpu.chip.lanes.into()),
    ] {
        _ = writeln!(text, "    .{name}: {value}");
    }
    text
}

pub fn end_file(chip: Chip, listing: &mut Listing) {
    let records = std::mem::take(&mut listing.records);
    let under = |subject: &str| {
        records
            .iter()
            .filter(|record| record.0.starts_with(subject))
            .map(|record| record.1.as_str())
            .collect::<String>()
    };
    let (directive, text) = match chip.system {
        _ if records.is_empty() => return,
        System::Hsa => (
            "amdgpu_metadata",
            format!("amdhsa.kernels:\n{}amdhsa.target: {}\namdhsa.version: [1, 2]", under(""), target_name(chip)),
        ),
        _ => (
            "amdgpu_pal_metadata",
            format!(
                "amdpal.pipelines:\n  - .hardware_stages:\n{}    .registers:\n{}",
                under("hardware_stages"),
                under("registers")
            ),
        ),
    };
    listing.join(&["\t.", directive]);
    ["---"].into_iter().chain(text.lines()).chain(["..."]).for_each(|line| listing.join(&[line]));
    listing.join(&["\t.end_", directive]);
}
