//! What a file tells the system about its kernels and shaders.

mod arguments;
mod descriptor;
mod hsa;
mod pal;
mod stack;
mod yaml;

pub use descriptor::{print_before, print_inline};

use crate::hardware::{Chip, Generation, System};
use crate::state::State;
use crate::subtarget::Subtarget;
use crate::subtarget::abi::Entry;
use crate::subtarget::abi::code_object_version;
use stack::Stack;
use whyasm_codegen::build::Input;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::pipeline;
use whyasm_codegen::pipeline::Definition;
use whyasm_codegen::text::Append;
use whyasm_ir::{Module, SymbolKind};

const CODE_END: u32 = 0xbf9f_0000;
/// The instruction cache may fetch so many lines ahead.
const PREFETCHED_LINES: u32 = 3;

fn target_name(chip: Chip) -> String {
    let system = if chip.system == System::Hsa { "amdhsa" } else { "amdpal" };
    let replays = chip.replays.map_or("", |is_on| if is_on { ":xnack+" } else { ":xnack-" });
    format!("amdgcn-amd-{system}--{}{replays}", chip.generation.processor())
}

pub fn begin_file(chip: Chip, module: &Module, listing: &mut Listing) {
    if matches!(chip.system, System::Hsa | System::Pal) {
        listing.line(format_args!("\t.amdgcn_target \"{}\"", target_name(chip)));
    }
    if chip.system == System::Hsa {
        listing.line(format_args!("\t.amdhsa_code_object_version {}", code_object_version(module)));
    }
}

/// A kernel's descriptor follows its code. Its callees may come later, so its stack is not known until the file ends.
pub fn print_after(gpu: &Subtarget, state: &mut State, name: &str, listing: &mut Listing) {
    let is_described = gpu.chip.system == System::Hsa && gpu.abi.entry.is_launched();
    if is_described {
        listing.section(".section\t.rodata,\"a\",@progbits");
        listing.join(&["\t.p2align\t6, 0x0"]);
    }
    let start = listing.text.len();
    if is_described {
        let own = Stack { bytes: state.frame.bytes, is_open: false };
        descriptor::print_kernel(gpu, state, name, own, listing);
    }
    state.descriptor_text = start..listing.text.len();
}

/// A function that has been printed.
struct Printed<'a> {
    definition: Definition<'a>,
    gpu: &'a Subtarget,
    state: &'a State,
    /// As the assembly spells it.
    name: String,
    stack: Stack,
}

fn printed<'a>(module: &Module, functions: &'a [pipeline::Printed<Subtarget>], listing: &Listing) -> Vec<Printed<'a>> {
    let named = |function: &'a pipeline::Printed<Subtarget>| Printed {
        definition: function.definition,
        gpu: function.target,
        state: &function.state,
        name: listing.format.symbol_name(function.definition.symbol),
        stack: Stack::default(),
    };
    let mut functions: Vec<_> = functions.iter().map(named).collect();
    let aliases = module.symbols.iter().filter(|symbol| matches!(symbol.kind, SymbolKind::Alias { .. }));
    let aliases: Vec<_> = aliases.map(|alias| listing.format.symbol_name(alias)).collect();
    let (stacks, must_close) = (stack::measure(&functions, &aliases), code_object_version(module) < 5);
    for (function, stack) in functions.iter_mut().zip(stacks) {
        function.stack = if must_close { stack.closed_by_guess() } else { stack };
    }
    functions
}

/// Writes the descriptors of the kernels that make calls again, in as many lines.
fn complete_descriptors(functions: &[Printed], listing: &mut Listing) {
    let (mut anew, mut copied) = (Listing::new(""), 0);
    for Printed { gpu, state, name, stack, .. } in
        functions.iter().filter(|function| function.state.frame.makes_calls())
    {
        let old = &state.descriptor_text;
        if !old.is_empty() {
            anew.text.push_str(&listing.text[copied..old.start]);
            descriptor::print_kernel(gpu, state, name, *stack, &mut anew);
            copied = old.end;
        }
    }
    listing.text.replace_range(..copied, &anew.text);
}

/// The instruction cache reads on past the last instruction, and must not find a page that is not mapped.
fn pad_code(chip: Chip, listing: &mut Listing) {
    let line_bytes: u32 = match chip.generation {
        Generation::Gfx10 => 64,
        Generation::Gfx11 => 128,
        _ => return,
    };
    listing.section(".text");
    listing.line(format_args!("\t.p2alignl {}, {CODE_END}", line_bytes.ilog2()));
    listing.comment("s_code_end");
    listing.line(format_args!("\t.fill {}, 4, {CODE_END}", PREFETCHED_LINES * line_bytes / 4));
}

pub fn end_file(chip: Chip, input: Input, functions: &[pipeline::Printed<Subtarget>], listing: &mut Listing) {
    let functions = printed(input.module, functions, listing);
    // Mesa's driver pads the code itself.
    if functions.is_empty() || !matches!(chip.system, System::Hsa | System::Pal) {
        return;
    }
    complete_descriptors(&functions, listing);
    pad_code(chip, listing);
    if chip.system == System::Pal {
        if let Some(text) = pal::metadata(&functions) {
            print_document(listing, "amdgpu_pal_metadata", |listing| {
                text.lines().for_each(|line| listing.join(&[line]))
            });
        }
    } else if functions.iter().any(|function| function.gpu.abi.entry == Entry::Kernel) {
        print_document(listing, "amdgpu_metadata", |listing| hsa::print_metadata(chip, input, &functions, listing));
    }
}

/// The YAML that `print` gives, between a directive and its end.
fn print_document(listing: &mut Listing, directive: &str, print: impl FnOnce(&mut Listing)) {
    listing.join(&["\t.", directive]);
    listing.join(&["---"]);
    print(listing);
    listing.join(&["..."]);
    listing.join(&["\t.end_", directive]);
}

/// A line that gives a name a number. Most lines of a small kernel are such, so its fixed pieces are inlined.
#[inline(always)]
fn print_number(listing: &mut Listing, before: &str, name: &str, between: &str, value: u64) {
    listing.text.put(&[before, name, between]);
    listing.text.put_number(value as i64);
    listing.join(&[]);
}
