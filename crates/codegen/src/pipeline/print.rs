//! Prints what stands round a function's blocks: its constants, its label and its tables.

use super::{Code, Definition};
use crate::allocated::Instruction;
use crate::context::Context;
use crate::listing::Listing;
use crate::sections::{Content, Section};
use crate::target::Machinery;
use crate::{data, symbols};
use itoa::Buffer;
use whyasm_ir::{Arrange, Module};

/// A function that is in the listing, with what its passes found out.
pub struct Printed<'a, T: Machinery> {
    pub definition: Definition<'a>,
    pub target: &'a T,
    pub state: T::State,
}

/// Returns the line of the function's label.
pub(super) fn print<T: Machinery>(
    cx: &mut Context<T>,
    function: &Code<T>,
    module: &Module,
    definition: Definition,
    section: &Section,
    listing: &mut Listing,
) -> u32 {
    let (symbol, pointer_bytes) = (definition.symbol, cx.target.data_layout().pointer_bits(0) / 8);
    let with_pool = function.blocks.iter().filter(|_| !cx.graph.pool.is_empty());
    let mut used: Vec<u32> = with_pool.flat_map(|block| &block.insts).flat_map(Instruction::symbols).collect();
    used.arrange();
    used.dedup();
    for (index, entry) in used.into_iter().filter_map(|index| Some((index, cx.graph.pool.get(&index)?))) {
        data::print_pool_entry(listing, &function.symbols[index as usize], entry);
    }

    let name = listing.format.symbol_name(symbol);
    cx.target.print_before(cx.state, &name, listing);
    section.enter(listing);
    symbols::print_linkage(listing, symbol, &name);
    listing
        .join(&["\t.p2align\t", Buffer::new().format(symbol.align.unwrap_or(1).max(cx.habits.function_align).ilog2())]);
    let is_elf = listing.format == symbols::Format::Elf;
    if is_elf {
        listing.join(&["\t.type\t", &name, ",@function"]);
    }
    let line = listing.lines;
    listing.join(&[&name, ":"]);
    listing.write_comment(|text| text.extend(["@", &name]));
    symbols::local_alias(module, cx.habits, symbol).inspect(|alias| listing.join(&[alias, ":"]));
    let catches = !cx.graph.handlers.is_empty();
    let has = |attribute| definition.function.attribute(attribute).is_some();
    listing.unwinds = cx.habits.unwinds && (!has("nounwind") || has("uwtable") || catches);
    if listing.unwinds {
        listing.join(&["\t.cfi_startproc"]);
    }
    if catches {
        cx.graph.handlers.print_start(listing, cx.number, pointer_bytes);
    }
    T::print(cx, function, listing);
    let mut digits = Buffer::new();
    let number = digits.format(cx.number);
    if is_elf || catches {
        listing.join(&[listing.format.private(), "func_end", number, ":"]);
    }
    if is_elf {
        listing.join(&["\t.size\t", &name, ", .Lfunc_end", number, "-", &name]);
    }
    if listing.unwinds {
        listing.join(&["\t.cfi_endproc"]);
    }
    for table in cx.graph.tables.iter().filter(|table| table.is_placed) {
        // Mach-O has no relocation for a distance between two sections' private labels.
        if is_elf {
            Section::beside(symbol, Content::Constant).enter(listing);
        }
        let entry_bytes = (!cx.habits.is_position_independent).then_some(pointer_bytes);
        data::print_jump_table(listing, &function.symbols[table.symbol as usize], table, cx.number, entry_bytes);
    }
    if catches {
        cx.graph.handlers.print_table(listing, symbol, cx.number, pointer_bytes);
    }
    cx.target.print_after(cx.state, &name, listing);
    line
}
