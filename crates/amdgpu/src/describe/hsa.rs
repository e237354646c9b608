//! amdhsa's metadata, from which a runtime learns how to launch each kernel.

use super::{Printed, arguments, descriptor, target_name, yaml};
use crate::hardware::{Chip, Generation};
use crate::subtarget::abi::{Entry, code_object_version};
use crate::subtarget::read_number;
use std::fmt::Write;
use whyasm_codegen::build::Input;
use whyasm_ir::{ConstKind, MetadataId, Module, Type, TypeId};

/// Absent without a kernel.
pub fn metadata(chip: Chip, input: Input, functions: &[Printed]) -> Option<String> {
    let module = input.module;
    let kernels = functions.iter().filter(|function| function.gpu.abi.entry == Entry::Kernel);
    let kernels: String = kernels.map(|kernel| describe(input, kernel)).collect();
    let formats: String = (module.named_metadata("llvm.printf.fmts"))
        .filter_map(|node| module.metadata_text(*module.metadata_members(node).first()?))
        .map(|format| format!("  - {}\n", yaml::string(format)))
        .collect();
    let printf = if formats.is_empty() { "" } else { "amdhsa.printf:\n" };
    let (target, minor) = (yaml::string(&target_name(chip)), if code_object_version(module) < 5 { 1 } else { 2 });
    (!kernels.is_empty()).then(|| {
        format!("amdhsa.kernels:\n{kernels}{printf}{formats}amdhsa.target: {target}\namdhsa.version: [1, {minor}]")
    })
}

/// A node of so many integers, as a list.
fn numbers(module: &Module, node: Option<MetadataId>, count: usize) -> Option<String> {
    let members = module.metadata_members(node?).get(..count)?;
    let numbers: Option<Vec<_>> = members.iter().map(|&member| module.metadata_integer(member)).collect();
    Some(format!("{:?}", numbers?))
}

fn opencl_type(module: &Module, ty: TypeId, is_signed: bool) -> Option<String> {
    let sign = if is_signed { "" } else { "u" };
    Some(match module.types[ty] {
        Type::Int(bits) => {
            let names = [(8, "char"), (16, "short"), (32, "int"), (64, "long")];
            [sign, names.iter().find(|name| name.0 == bits)?.1].concat()
        }
        Type::Float(_) => module.types.display(ty).to_string(),
        Type::Vector { lanes, element } => format!("{}{lanes}", opencl_type(module, element, is_signed)?),
        _ => return None,
    })
}

/// What the source language said of the kernel.
fn declared(module: &Module, kernel: &Printed) -> Vec<(&'static str, Option<String>)> {
    let (symbol, function) = (kernel.definition.symbol, kernel.definition.function);
    let members = |name| symbol.attachment(name).map_or(&[][..], |node| module.metadata_members(node));
    let version = numbers(module, module.named_metadata("opencl.ocl.version").next(), 2);
    let vector_hint = || {
        let &[value, sign] = members("vec_type_hint") else { return None };
        opencl_type(module, module.constant(module.metadata_constant(value)?).ty, module.metadata_integer(sign)? != 0)
    };
    // A kernel that other kernels enqueue has a variable, which the loader fills.
    let handle = || {
        let constant = module.constant(module.metadata_constant(*members("associated").first()?)?);
        let ConstKind::Address(handle) = constant.kind else { return None };
        let handle = module.symbol(handle);
        (handle.section.as_deref() == Some(".amdgpu.kernel.runtime.handle")).then(|| yaml::string(&handle.name))
    };
    let most_groups = |axis| {
        let count = read_number(function.attribute("amdgpu-max-num-workgroups")?.split(',').nth(axis)?)?;
        (1..u32::MAX).contains(&count).then(|| count.to_string())
    };
    let kind = ["init", "fini"].into_iter().find(|kind| function.attribute(&["device-", kind].concat()).is_some());
    let is_uniform = code_object_version(module) >= 5 && function.attribute("uniform-work-group-size") == Some("true");
    vec![
        ("language", version.as_ref().map(|_| "OpenCL C".to_owned())),
        ("language_version", version),
        ("reqd_workgroup_size", numbers(module, symbol.attachment("reqd_work_group_size"), 3)),
        ("workgroup_size_hint", numbers(module, symbol.attachment("work_group_size_hint"), 3)),
        ("vec_type_hint", vector_hint()),
        ("device_enqueue_symbol", handle()),
        ("kind", kind.map(str::to_owned)),
        ("uniform_work_group_size", is_uniform.then(|| "1".to_owned())),
        ("max_num_workgroups_x", most_groups(0)),
        ("max_num_workgroups_y", most_groups(1)),
        ("max_num_workgroups_z", most_groups(2)),
    ]
}

fn describe(input: Input, kernel: &Printed) -> String {
    let Printed { gpu, state, ref name, stack, .. } = *kernel;
    let (inputs, frame, arguments) = (&state.inputs, &state.frame, arguments::describe(input, kernel));
    let mut text = format!(
        "  - .name: {}\n    .symbol: {}\n    .args:{}\n",
        yaml::symbol(name, ""),
        yaml::symbol(name, ".kd"),
        if arguments.is_empty() { " []" } else { "" }
    );
    arguments.iter().for_each(|argument| _ = writeln!(text, "      - {{ {argument} }}"));

    let least_align = if inputs.has_implicit_arguments { 8 } else { 4 };
    let counts = [
        ("group_segment_fixed_size", frame.local_bytes),
        ("kernarg_segment_align", inputs.fields.iter().map(|field| field.align).fold(least_align, u64::max)),
        ("kernarg_segment_size", inputs.kernarg_bytes(gpu.chip.system)),
        ("max_flat_workgroup_size", gpu.group_size.into()),
        ("private_segment_fixed_size", stack.bytes),
        ("sgpr_count", descriptor::scalar_count(gpu, state).into()),
        ("sgpr_spill_count", frame.spilled_scalars.into()),
        ("vgpr_count", frame.usage.1.into()),
        ("vgpr_spill_count", frame.spilled_vectors),
        ("wavefront_size", gpu.chip.lanes.into()),
    ];
    let is_recent = code_object_version(input.module) >= 5;
    let has_pairs = is_recent && gpu.chip.generation >= Generation::Gfx10;
    let modes = [
        ("uses_dynamic_stack", is_recent.then(|| stack.is_open.to_string())),
        ("workgroup_processor_mode", has_pairs.then(|| u8::from(!gpu.chip.is_cu_mode).to_string())),
    ];
    let counts = counts.map(|(key, count)| (key, Some(count.to_string())));
    for (key, value) in declared(input.module, kernel).into_iter().chain(counts).chain(modes) {
        value.iter().for_each(|value| _ = writeln!(text, "    .{key}: {value}"));
    }
    text
}
