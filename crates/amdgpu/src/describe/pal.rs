//! PAL's metadata: an entry and some registers for each stage, and an entry for each function that shaders call.

use super::{Printed, descriptor, yaml};
use crate::subtarget::abi::{Entry, Stage};
use std::collections::BTreeMap;
use std::fmt::Write;

/// The register and the bit that ask for waves of 32 in a stage.
const NARROW_WAVES: [(Stage, u32, u32); 5] = [
    (Stage::Pixel, 0xa1b6, 1 << 15),
    (Stage::Hull, 0xa2d5, 1 << 21),
    (Stage::Geometry, 0xa2d5, 1 << 22),
    (Stage::Vertex, 0xa2d5, 1 << 23),
    (Stage::Compute, 0x2e00, 1 << 15),
];

/// Absent if there is nothing to describe.
pub fn metadata(functions: &[Printed]) -> Option<String> {
    let (mut stages, mut registers, mut called) = (BTreeMap::new(), BTreeMap::new(), String::new());
    for Printed { gpu, state, name, .. } in functions {
        let (frame, name) = (&state.frame, yaml::symbol(name, ""));
        let with_registers = |sizes: &[(&str, u64)]| {
            let counts =
                [("sgpr_count", descriptor::scalar_count(gpu, state).into()), ("vgpr_count", frame.usage.1.into())];
            sizes
                .iter()
                .chain(&counts)
                .map(|(name, value)| format!("        .{name}: {value:#x}\n"))
                .collect::<String>()
        };
        if let Some((kind, stage, ..)) = descriptor::stage(gpu) {
            let counts = with_registers(&[("scratch_memory_size", frame.bytes.next_multiple_of(16))]);
            stages.insert(stage, format!("      .{stage}:\n        .entry_point_symbol: {name}\n{counts}"));
            registers.extend(descriptor::resources(gpu, state));
            for &(_, register, bit) in NARROW_WAVES.iter().filter(|row| row.0 == kind && gpu.chip.lanes == 32) {
                *registers.entry(register).or_default() |= bit;
            }
        } else if gpu.abi.entry == Entry::Graphics {
            let sizes =
                [("backend_stack_size", frame.bytes), ("lds_size", 0), ("stack_frame_size_in_bytes", frame.bytes)];
            _ = write!(called, "      {name}:\n{}", with_registers(&sizes));
        }
    }
    let parts = [
        ("hardware_stages", stages.into_values().collect()),
        ("registers", registers.iter().map(|(register, value)| format!("      {register:#x}: {value:#x}\n")).collect()),
        ("shader_functions", called),
    ];
    let filled = parts.iter().filter(|part| !part.1.is_empty());
    let text: String = filled.map(|(name, lines)| format!("    .{name}:\n{lines}")).collect();
    Some(format!("amdpal.pipelines:\n  - {}", text.strip_prefix("    ")?))
}
