//! Prints a function's blocks, as `llc` does.

mod comment;
mod conditions;
mod encoding;
mod spelling;
mod syntax;

use crate::address::{Form, Reference};
use crate::calls::is_through_table;
use crate::emit::{Details, instruction};
use crate::features::{Features, Mode};
use crate::loops::lines;
use crate::subtarget::Context;
use crate::table::{Row, isa, op_of, row_of};
use itoa::Buffer;
use spelling::{Argument, Spelt, Symbolic};
use whyasm_codegen::graph::Graph;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::Placed;
use whyasm_codegen::mir::{Function, Inst, Operand};
use whyasm_codegen::unwind::call_label;

pub(crate) use conditions::{RULES, description};
pub use encoding::{codes, immediate};
pub use syntax::is_intel_word;

/// Gives an instruction's bytes in a mode of so many bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoder(fn(&Spelt, u32) -> Option<String>);

pub(crate) const ENCODER: Encoder = Encoder(|spelt, bits| spelt.bytes(bits));

struct Printer<'a> {
    features: Features,
    encoder: Option<Encoder>,
    graph: &'a Graph,
    function: &'a Function,
    /// What the labels of its blocks start with.
    label: String,
    explains: bool,
}

pub fn comment_mark(features: Features) -> &'static str {
    if features.is(Mode::Darwin) { "##" } else { "#" }
}

pub fn print(cx: &mut Context, function: &Function, listing: &mut Listing) {
    let explains = cx.journal.settings.explain;
    if explains {
        conditions::explain(cx, function);
    }
    let (features, placed, format) = (cx.target.features, &function.layout, listing.format);
    let label = [format.private(), "BB", Buffer::new().format(cx.number), "_"].concat();
    let mut comment = String::new();
    let starts = (0..placed.len()).filter(|&place| placed[place].starts_loop);
    let paddings: Vec<_> = starts.map(|place| lines::padding(cx, function, place)).collect();
    let mut paddings = paddings.into_iter();
    let printer = Printer { features, encoder: cx.target.encoder, graph: cx.graph, function, label, explains };
    for (place, block) in placed.iter().enumerate() {
        if block.starts_loop {
            listing.join(&["\t.p2align\t4"]);
            if let Some(most) = paddings.next().flatten() {
                listing.join(&["\t.p2align\t6, , ", Buffer::new().format(most)]);
            }
        }
        if block.has_label {
            listing.join(&[&printer.label, Buffer::new().format(place), ":"]);
        } else {
            listing.join(&[comment_mark(features), " %bb.", Buffer::new().format(place), ":"]);
        }
        let own = &function.blocks[block.block as usize];
        let last = own.insts.last().and_then(op_of);
        let is_idle = last == Some(isa::CFI) && own.successors.is_empty() && place + 1 == placed.len();
        let mark_call = |listing: &mut Listing, is_end| {
            if last == Some(isa::UNWIND) {
                listing.join(&[&call_label(format, cx.number, place, is_end), ":"]);
            }
        };
        mark_call(listing, false);
        for inst in &own.insts[..own.insts.len() - usize::from(is_idle)] {
            printer.print(inst, block, &mut comment, listing);
        }
        mark_call(listing, true);
        if let Some((_, origin)) = block.jump {
            printer.print(&instruction(isa::JMP, 0, [], origin), block, &mut comment, listing);
        }
    }
}

/// Mach-O in 32 bits has no global offset table: a file lists the pointers that the loader is to fill.
pub fn print_pointers(listing: &mut Listing) {
    for (name, pointer) in std::mem::take(&mut listing.records) {
        listing.section(".section\t__IMPORT,__pointers,non_lazy_symbol_pointers");
        listing.join(&[&pointer, ":"]);
        listing.join(&["\t.indirect_symbol\t", &name]);
        listing.join(&["\t.long\t0"]);
    }
}

impl Printer<'_> {
    /// `comment` is room to put one together.
    fn print(&self, inst: &Inst, block: &Placed, comment: &mut String, listing: &mut Listing) {
        let Some(row) = row_of(inst) else { return };
        match (row.op, inst.operands.first()) {
            (isa::END | isa::UNWIND | isa::LANDING, _) => return,
            (isa::CFI, _) if !listing.unwinds => return,
            (isa::CFI, Some(&Operand::Symbol(text, _))) => {
                return listing.join(&["\t.cfi_", &self.function.symbols[text as usize]]);
            }
            (isa::LABEL, Some(&Operand::Symbol(text, _))) => {
                return listing.join(&[&self.function.symbols[text as usize], ":"]);
            }
            (isa::ALIGN, Some(&Operand::Imm(log))) => return listing.line(format_args!("\t.p2align\t{log}")),
            _ => {}
        }
        let (mut target, pointer) = (String::new(), self.pointer(inst, listing));
        let mut spelt = Spelt::of(self.features, inst, row);
        spelt.read(self.features, inst, &self.function.symbols);
        if let (isa::J, Some(&to @ Operand::Symbol(label, _))) = (row.op, inst.operands.first()) {
            let (name, suffix) =
                (&self.function.symbols[label as usize], if is_through_table(to) { "@PLT" } else { "" });
            spelt.arguments.push(Argument::Target(Symbolic { name, suffix, offset: 0 }));
        } else if let Some(place) = self.destination(inst, row, block, &mut spelt) {
            target.extend([&self.label, Buffer::new().format(place)]);
            spelt.arguments.push(Argument::Target(Symbolic { name: &target, suffix: "", offset: 0 }));
        }
        if let (Some(pointer), Some(address)) = (&pointer, spelt.address()) {
            address.displacement.name = pointer;
        }
        let is_intel = self.features.is(Mode::IntelSyntax);
        let write = |text: &mut String| if is_intel { spelt.write_intel(text) } else { spelt.write_att(text) };
        let description = if self.explains { description(spelt.row, spelt.condition) } else { row.description };
        listing.write_instruction(description, inst.origin, write);
        comment.clear();
        if row.op == isa::JMP_TAIL {
            comment.push_str("TAILCALL");
        } else {
            self.write_lanes(inst, row, comment);
        }
        let bits = 8 * u32::from(self.features.word_bytes());
        match self.encoder.and_then(|Encoder(encode)| encode(&spelt, bits)) {
            Some(bytes) if comment.is_empty() => listing.comment(&format!("encoding: [{bytes}]")),
            Some(bytes) => listing.comment(&format!("encoding: [{bytes}] {} {comment}", comment_mark(self.features))),
            None if comment.is_empty() => {}
            None => listing.comment(comment),
        }
    }

    /// The place of the block that a jump goes to, which layout has decided, as it has a branch's condition.
    fn destination(&self, inst: &Inst, row: &Row, block: &Placed, spelt: &mut Spelt) -> Option<usize> {
        match row.op {
            isa::JMP => block.jump.map(|(to, _)| to),
            isa::J => block.branch.map(|(to, _)| {
                spelt.condition = conditions::printed(inst, block).suffix();
                to
            }),
            _ => None,
        }
    }

    /// The name of the pointer that an instruction reads in the place of an entry of the global offset table.
    fn pointer(&self, inst: &Inst, listing: &mut Listing) -> Option<String> {
        let at = inst.address().filter(|_| self.features.is(Mode::Darwin) && self.features.is(Mode::Bits32))?;
        let [Operand::Imm(form), Operand::Symbol(symbol, _)] = inst.operands[at + 2..at + 4] else { return None };
        let name = Some(&self.function.symbols[symbol as usize])
            .filter(|_| Form::unpack(form).reference == Reference::Entry)?;
        let pointer = match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) => format!("\"L{inner}$non_lazy_ptr\""),
            None => format!("L{name}$non_lazy_ptr"),
        };
        listing.records.insert(name.clone(), pointer.clone());
        Some(pointer)
    }
}
