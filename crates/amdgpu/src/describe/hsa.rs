//! amdhsa's metadata, from which a runtime learns how to launch each kernel.

use super::print_number;
use super::{Printed, arguments, descriptor, target_name, yaml};
use crate::hardware::{Chip, Generation};
use crate::subtarget::abi::{Entry, code_object_version};
use crate::subtarget::read_number;
use whyasm_codegen::build::Input;
use whyasm_codegen::listing::Listing;
use whyasm_ir::{ConstKind, MetadataId, Module, Type, TypeId};

pub fn print_metadata(chip: Chip, input: Input, functions: &[Printed], listing: &mut Listing) {
    let module = input.module;
    listing.join(&["amdhsa.kernels:"]);
    for kernel in functions.iter().filter(|function| function.gpu.abi.entry == Entry::Kernel) {
        print_kernel(input, kernel, listing);
    }
    let formats = module.named_metadata("llvm.printf.fmts");
    for (index, format) in
        formats.filter_map(|node| module.metadata_text(*module.metadata_members(node).first()?)).enumerate()
    {
        if index == 0 {
            listing.join(&["amdhsa.printf:"]);
        }
        listing.join(&["  - ", &yaml::string(format)]);
    }
    listing.join(&["amdhsa.target: ", &yaml::string(&target_name(chip))]);
    listing.join(&["amdhsa.version: [1, ", if code_object_version(module) < 5 { "1]" } else { "2]" }]);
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
fn declared(module: &Module, kernel: &Printed) -> [(&'static str, Option<String>); 11] {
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
        (handle.section.as_deref() == Some(".amdgpu.kernel.runtime.handle"))
            .then(|| yaml::string(&handle.name).into_owned())
    };
    let most_groups = |axis| {
        let count = read_number(function.attribute("amdgpu-max-num-workgroups")?.split(',').nth(axis)?)?;
        (1..u32::MAX).contains(&count).then(|| count.to_string())
    };
    let kinds = [("init", "device-init"), ("fini", "device-fini")];
    let kind = kinds.into_iter().find(|kind| function.attribute(kind.1).is_some()).map(|kind| kind.0);
    let is_uniform = code_object_version(module) >= 5 && function.attribute("uniform-work-group-size") == Some("true");
    [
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

fn print_kernel(input: Input, kernel: &Printed, listing: &mut Listing) {
    let Printed { gpu, state, ref name, stack, .. } = *kernel;
    let (inputs, frame) = (&state.inputs, &state.frame);
    listing.join(&["  - .name: ", &yaml::symbol(name, "")]);
    listing.join(&["    .symbol: ", &yaml::symbol(name, ".kd")]);
    arguments::print(input, kernel, listing);
    for (key, value) in declared(input.module, kernel) {
        value.inspect(|value| listing.join(&["    .", key, ": ", value]));
    }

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
    counts.into_iter().for_each(|(key, count)| print_number(listing, "    .", key, ": ", count));
    if code_object_version(input.module) >= 5 {
        listing.join(&["    .uses_dynamic_stack: ", if stack.is_open { "true" } else { "false" }]);
        if gpu.chip.generation >= Generation::Gfx10 {
            listing.join(&["    .workgroup_processor_mode: ", if gpu.chip.is_cu_mode { "0" } else { "1" }]);
        }
    }
}
