//! PAL's metadata: an entry and some registers for each stage, and an entry for each function that shaders call.

use super::{Printed, descriptor, yaml};
use crate::abi::Entry;
use std::collections::BTreeMap;
use std::fmt::Write;

/// Absent if there is nothing to describe.
pub fn metadata(functions: &[Printed]) -> Option<String> {
    let (mut stages, mut registers, mut called) = (BTreeMap::new(), BTreeMap::new(), String::new());
    for Printed { gpu, name, .. } in functions {
        let (frame, name) = (gpu.frame.borrow(), yaml::symbol(name, ""));
        let with_registers = |sizes: &[(&str, u64)]| {
            let counts = [("sgpr_count", descriptor::scalar_count(gpu).into()), ("vgpr_count", frame.usage.1.into())];
            sizes
                .iter()
                .chain(&counts)
                .map(|(name, value)| format!("        .{name}: {value:#x}\n"))
                .collect::<String>()
        };
        if let Some((_, stage, ..)) = descriptor::stage(gpu) {
            let counts = with_registers(&[("scratch_memory_size", frame.bytes.next_multiple_of(16))]);
            stages.insert(stage, format!("      .{stage}:\n        .entry_point_symbol: {name}\n{counts}"));
            let line = |(register, value): (u32, u32)| (register, format!("      {register:#x}: {value:#x}\n"));
            registers.extend(descriptor::resources(gpu).into_iter().map(line));
        } else if gpu.abi.entry == Entry::Graphics {
            let sizes =
                [("backend_stack_size", frame.bytes), ("lds_size", 0), ("stack_frame_size_in_bytes", frame.bytes)];
            _ = write!(called, "      {name}:\n{}", with_registers(&sizes));
        }
    }
    let parts = [
        ("hardware_stages", stages.into_values().collect()),
        ("registers", registers.into_values().collect()),
        ("shader_functions", called),
    ];
    let filled = parts.iter().filter(|part| !part.1.is_empty());
    let text: String = filled.map(|(name, lines)| format!("    .{name}:\n{lines}")).collect();
    Some(format!("amdpal.pipelines:\n  - {}", text.strip_prefix("    ")?))
}
