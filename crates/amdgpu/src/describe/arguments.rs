//! A kernel's arguments in amdhsa's metadata: its own, and the hidden ones that the runtime adds after them.

use super::{Printed, yaml};
use crate::hardware::{System, space};
use crate::subtarget::abi::code_object_version;
use whyasm_codegen::text::Append;

use whyasm_codegen::abi::Field;
use whyasm_codegen::build::Input;
use whyasm_codegen::listing::Listing;
use whyasm_ir::{Module, Name};

/// When a hidden argument is declared. A runtime must supply each that is, and some cannot supply them all.
#[derive(Clone, Copy)]
enum Need {
    Always,
    /// Unless the kernel has this attribute.
    Unless(&'static str),
    /// The module has formats for `printf`.
    Formats,
    /// Part of local memory gets its size at launch.
    DynamicLocal,
}

/// A name, an offset and a size. Of two at one offset, the first that is needed takes it.
type Hidden = (&'static str, u64, u64, Need);

const HIDDEN: [Hidden; 21] = [
    ("block_count_x", 0, 4, Need::Always),
    ("block_count_y", 4, 4, Need::Always),
    ("block_count_z", 8, 4, Need::Always),
    ("group_size_x", 12, 2, Need::Always),
    ("group_size_y", 14, 2, Need::Always),
    ("group_size_z", 16, 2, Need::Always),
    ("remainder_x", 18, 2, Need::Always),
    ("remainder_y", 20, 2, Need::Always),
    ("remainder_z", 22, 2, Need::Always),
    ("global_offset_x", 40, 8, Need::Always),
    ("global_offset_y", 48, 8, Need::Always),
    ("global_offset_z", 56, 8, Need::Always),
    ("grid_dims", 64, 2, Need::Always),
    ("printf_buffer", 72, 8, Need::Formats),
    ("hostcall_buffer", 80, 8, Need::Unless("amdgpu-no-hostcall-ptr")),
    ("multigrid_sync_arg", 88, 8, Need::Unless("amdgpu-no-multigrid-sync-arg")),
    ("heap_v1", 96, 8, Need::Unless("amdgpu-no-heap-ptr")),
    ("default_queue", 104, 8, Need::Unless("amdgpu-no-default-queue")),
    ("completion_action", 112, 8, Need::Unless("amdgpu-no-completion-action")),
    ("dynamic_lds_size", 120, 4, Need::DynamicLocal),
    ("queue_ptr", 200, 8, Need::Unless("amdgpu-no-queue-ptr")),
];

const HIDDEN_IN_VERSION_4: [Hidden; 12] = [
    ("global_offset_x", 0, 8, Need::Always),
    ("global_offset_y", 8, 8, Need::Always),
    ("global_offset_z", 16, 8, Need::Always),
    ("printf_buffer", 24, 8, Need::Formats),
    ("hostcall_buffer", 24, 8, Need::Unless("amdgpu-no-hostcall-ptr")),
    ("none", 24, 8, Need::Always),
    ("default_queue", 32, 8, Need::Unless("amdgpu-no-default-queue")),
    ("none", 32, 8, Need::Always),
    ("completion_action", 40, 8, Need::Unless("amdgpu-no-completion-action")),
    ("none", 40, 8, Need::Always),
    ("multigrid_sync_arg", 48, 8, Need::Unless("amdgpu-no-multigrid-sync-arg")),
    ("none", 48, 8, Need::Always),
];

const SPACES: [(u32, &str); 6] = [
    (space::FLAT, "generic"),
    (space::GLOBAL, "global"),
    (space::REGION, "region"),
    (space::LOCAL, "local"),
    (space::CONSTANT, "constant"),
    (space::PRIVATE, "private"),
];

fn value_kind(base_type: &str, is_pipe: bool, field: &Field) -> &'static str {
    let is_image = ["image1d_", "image2d_", "image3d_"].iter().any(|start| base_type.starts_with(start));
    match (base_type, field.space) {
        _ if is_pipe => "pipe",
        _ if is_image && base_type.ends_with("_t") => "image",
        ("sampler_t", _) => "sampler",
        ("queue_t", _) => "queue",
        (_, Some(space::LOCAL)) => "dynamic_shared_pointer",
        (_, Some(_)) => "global_buffer",
        (_, None) => "by_value",
    }
}

/// Starts the line of an argument.
fn print_place(listing: &mut Listing, offset: u64, bytes: u64) {
    listing.text.push_str("      - { .offset: ");
    listing.text.put_number(offset as i64);
    listing.text.push_str(", .size: ");
    listing.text.put_number(bytes as i64);
    listing.text.push_str(", .value_kind: ");
}

fn print_own(Input { module, source }: Input, kernel: &Printed, index: usize, field: &Field, listing: &mut Listing) {
    let definition = kernel.definition;
    let param = &definition.function.signature.params[index];
    // OpenCL says these things in lists that have a member for each argument.
    let said = |list| {
        let members = module.metadata_members(definition.symbol.attachment(list)?);
        module.metadata_text(*members.get(index)?).filter(|text| !text.is_empty())
    };
    let qualifiers = said("kernel_arg_type_qual");
    let is_marked = |word| qualifiers.is_some_and(|words| words.split(' ').any(|own| own == word));
    let kind = value_kind(said("kernel_arg_base_type").unwrap_or_default(), is_marked("pipe"), field);
    let is_pointer = matches!(kind, "global_buffer" | "dynamic_shared_pointer");
    let written = match definition.body.param_names.get(index) {
        Some(Name::Written(span)) => Some(span.text(source).trim_matches('"')),
        _ => None,
    };
    let is_shared = kind == "dynamic_shared_pointer";
    let actual = [(param.is_read_only, "read_only"), (param.is_write_only, "write_only")]
        .into_iter()
        .find(|access| access.0 && param.is_unaliased && param.byref.is_none());
    let space = SPACES.iter().find(|space| is_pointer && Some(space.0) == field.space);
    let access = said("kernel_arg_access_qual").filter(|word| ["read_only", "write_only", "read_write"].contains(word));
    print_place(listing, field.offset, field.bytes);
    listing.text.push_str(kind);
    let mut fact =
        |key: &str, value: Option<&str>| value.into_iter().for_each(|value| listing.text.extend([key, value]));
    fact(", .address_space: ", space.map(|space| space.1));
    fact(", .pointee_align: ", is_shared.then(|| param.align.unwrap_or(1).to_string()).as_deref());
    fact(", .name: ", said("kernel_arg_name").or(written).map(yaml::string).as_deref());
    fact(", .type_name: ", said("kernel_arg_type").map(yaml::string).as_deref());
    fact(", .access: ", access);
    fact(", .actual_access: ", actual.map(|access| access.1));
    for word in ["const", "restrict", "volatile", "pipe"].into_iter().filter(|word| is_marked(word)) {
        listing.text.extend([", .is_", word, ": true"]);
    }
    listing.join(&[" }"]);
}

/// Those that the kernel declares.
fn hidden(module: &Module, kernel: &Printed) -> Vec<&'static Hidden> {
    let inputs = &kernel.state.inputs;
    if !inputs.has_implicit_arguments {
        return Vec::new();
    }
    let is_needed = |&&(_, offset, bytes, need): &&Hidden| {
        let is_asked = match need {
            Need::Always => true,
            Need::Unless(denial) => kernel.definition.function.attribute(denial).is_none(),
            Need::Formats => module.named_metadata("llvm.printf.fmts").next().is_some(),
            Need::DynamicLocal => {
                kernel.state.frame.dynamic_align > 0
                    || inputs.fields.iter().any(|field| field.space == Some(space::LOCAL))
            }
        };
        is_asked && offset + bytes <= inputs.implicit_bytes
    };
    let all = if code_object_version(module) < 5 { &HIDDEN_IN_VERSION_4[..] } else { &HIDDEN };
    let mut needed: Vec<_> = all.iter().filter(is_needed).collect();
    needed.dedup_by_key(|hidden| hidden.1);
    needed
}

pub fn print(input: Input, kernel: &Printed, listing: &mut Listing) {
    let (inputs, hidden) = (&kernel.state.inputs, hidden(input.module, kernel));
    listing.join(&[if inputs.fields.is_empty() && hidden.is_empty() { "    .args: []" } else { "    .args:" }]);
    inputs.fields.iter().enumerate().for_each(|(index, field)| print_own(input, kernel, index, field, listing));
    for &(kind, offset, bytes, _) in hidden {
        print_place(listing, inputs.implicit_start(System::Hsa) + offset, bytes);
        listing.join(&["hidden_", kind, " }"]);
    }
}
