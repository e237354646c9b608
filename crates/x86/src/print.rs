//! Prints instructions in AT&T syntax, as `llc` does.

use crate::condition::{FLOAT_PREDICATES, XOP_PREDICATES};
use crate::emit::Details;
use crate::features::Features;
use crate::lanes::{self, Movement};
use crate::registers::name;
use crate::table::{ADDRESS, EXTENDS, IDIOM, LOAD, MERGES, NARROWS, Place, Row, SIZED, Spec, named, row, row_of};
use itoa::Buffer;
use smallvec::SmallVec;
use std::fmt::Write;
use whyasm_codegen::graph::{Graph, PoolEntry, op};
use whyasm_codegen::layout::{Placed, lay_out};
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, Operand};
use whyasm_codegen::rewrite::{Lowering, spell_lane};
use whyasm_rules::{Kind, NodeId};

struct Printer<'a> {
    features: Features,
    graph: &'a Graph,
    function: &'a Function,
    number: usize,
    /// The line being put together.
    text: String,
}

pub fn print(features: Features, cx: &mut Lowering, function: &Function, listing: &mut Listing) {
    let placed = lay_out(cx, function);
    let mut printer =
        Printer { features, graph: &cx.graph, function, number: cx.number, text: String::with_capacity(64) };
    for (place, block) in placed.iter().enumerate() {
        if block.starts_loop {
            listing.line(format_args!("\t.p2align\t4"));
        }
        if block.has_label {
            listing.line(format_args!(".LBB{}_{place}:", printer.number));
        } else {
            listing.join(&["# %bb.", Buffer::new().format(place), ":"]);
        }
        let mut insts = &function.blocks[block.block as usize].insts[..];
        if let (true, [rest @ .., last]) = (place + 1 == placed.len(), insts)
            && row_of(last).is_some_and(|row| row.name == "CFI")
            && function.blocks[block.block as usize].successors.is_empty()
        {
            insts = rest;
        }
        insts.iter().for_each(|inst| printer.print(inst, block, listing));
        if let Some((to, origin)) = block.jump {
            listing.instruction(&format!("jmp\t.LBB{}_{to}", printer.number), &row(named("JMP")).description, origin);
        }
    }
}

fn size_letter(bytes: u16) -> char {
    ['b', 'w', 'l', 'q'][bytes.clamp(1, 8).ilog2() as usize]
}

/// Each operand that is a register, memory or an immediate, with the index of its first place in the instruction.
fn operands(inst: &Inst, row: &Row) -> SmallVec<[(Spec, usize); 5]> {
    let mut at = 0;
    let placed = |&spec: &Spec| {
        let first = at;
        at += if inst.address() == Some(first) { 4 } else { 1 };
        (spec, first)
    };
    row.results
        .iter()
        .chain(&row.operands)
        .filter(|spec| spec.place.is_register() || spec.place == Place::Memory)
        .map(placed)
        .collect()
}

impl Printer<'_> {
    fn print(&mut self, inst: &Inst, block: &Placed, listing: &mut Listing) {
        let Some(row) = row_of(inst) else { return };
        self.text.clear();
        match (row.mnemonic, inst.operands.first()) {
            ("end", _) => return,
            ("cfi", Some(&Operand::Symbol(text, _))) => {
                if listing.unwinds {
                    listing.join(&["\t.cfi_", &self.function.symbols[text as usize]]);
                }
                return;
            }
            ("j%", _) => {
                let (to, is_inverted) = block.branch.unwrap_or_default();
                let condition = if is_inverted { inst.condition().inverse() } else { inst.condition() };
                _ = write!(self.text, "j{}\t.LBB{}_{to}", condition.suffix(), self.number);
            }
            ("callq" | "jmp", Some(&Operand::Symbol(callee, _))) => {
                _ = write!(self.text, "{}\t{}", row.mnemonic, self.function.symbols[callee as usize])
            }
            ("callq" | "jmp", Some(&Operand::Physical(callee))) => {
                _ = write!(self.text, "{}q\t*%{}", row.mnemonic.trim_end_matches('q'), name(callee, 8))
            }
            _ => self.write_instruction(inst, row),
        }
        listing.instruction(&self.text, &row.description, inst.origin);
        if row.mnemonic == "jmp" {
            listing.comment("TAILCALL");
        } else if let Some(comment) = self.lane_comment(inst, row) {
            listing.comment(&comment);
        }
    }

    fn write_instruction(&mut self, inst: &Inst, row: &Row) {
        let (mut sizes, is_vex) = (inst.sizes(), row.is_vex(self.features));
        let mut immediate = inst.operands.last().filter(|_| row.payload == Some(Kind::Int));
        // Writing 32 bits clears the rest, so a small constant needs no 64-bit move.
        if row.name == "MOV.imm"
            && matches!(immediate, Some(&Operand::Imm(value)) if value >> 32 == 0 || sizes.main < 4)
        {
            sizes.main = 4;
        }
        let (start, end) = row.mnemonic.split_once('%').unwrap_or((row.mnemonic, ""));
        let condition = match (row.mnemonic.contains('%'), row.payload) {
            (false, _) => "",
            (_, Some(Kind::Int)) => {
                immediate = None;
                let names = if start == "vpcom" { &XOP_PREDICATES[..] } else { &FLOAT_PREDICATES };
                names[usize::from(inst.detail[3]) % names.len()]
            }
            _ => inst.condition().suffix(),
        };
        self.text.extend([if is_vex && !start.starts_with('v') { "v" } else { "" }, start, condition, end]);
        let has_memory = inst.address().is_some();
        self.text.extend(row.has(EXTENDS).then(|| size_letter(sizes.own)));
        self.text.extend(
            (row.has(SIZED | EXTENDS) || has_memory && start.starts_with("cvtsi")).then(|| size_letter(sizes.main)),
        );
        self.text.extend((row.has(NARROWS) && has_memory && is_vex).then_some(if sizes.main > 16 { 'y' } else { 'x' }));

        let mut shown = operands(inst, row);
        if row.is_tied(self.features) {
            shown.remove(1);
        }
        let repeats = usize::from(row.has(IDIOM)) + usize::from(is_vex && row.has(IDIOM | MERGES));
        (0..repeats).for_each(|_| shown.insert(1, shown[0]));
        let mut separator = "\t";
        if let Some(Operand::Imm(value)) = immediate {
            self.text.extend(["\t$", Buffer::new().format(*value)]);
            separator = ", ";
        }
        for &(spec, at) in shown.iter().rev().filter(|(spec, _)| !matches!(spec.place, Place::Implied(_))) {
            self.text.push_str(std::mem::replace(&mut separator, ", "));
            _ = match inst.operands[at] {
                _ if inst.address() == Some(at) => self.write_address(&inst.operands[at..at + 4]),
                Operand::Physical(reg) => ["%", name(reg, spec.register_bytes(sizes))]
                    .into_iter()
                    .try_for_each(|part| self.text.write_str(part)),
                Operand::Imm(value) => write!(self.text, "${value}"),
                _ => Ok(()),
            };
        }
    }

    fn write_address(&mut self, parts: &[Operand]) -> std::fmt::Result {
        let &[base, index, Operand::Imm(scale), displacement] = parts else { return Ok(()) };
        let has_register = base != Operand::Absent || index != Operand::Absent;
        match displacement {
            Operand::Symbol(symbol, offset) => {
                self.text.push_str(&self.function.symbols[symbol as usize]);
                if offset != 0 {
                    write!(self.text, "{offset:+}")?;
                }
                if !has_register {
                    return write!(self.text, "(%rip)");
                }
            }
            Operand::Imm(offset) if offset != 0 || !has_register => self.text.push_str(Buffer::new().format(offset)),
            _ => {}
        }
        match (base, index) {
            (Operand::Physical(base), _) => self.text.extend(["(%", name(base, 8)]),
            (_, Operand::Physical(_)) => self.text.push('('),
            _ => return Ok(()),
        }
        if let Operand::Physical(index) = index {
            write!(self.text, ",%{}", name(index, 8))?;
            if scale != 1 {
                write!(self.text, ",{scale}")?;
            }
        }
        self.text.write_char(')')
    }

    /// The constant that a node loads, or is the address of.
    fn constant(&self, mut id: NodeId) -> Option<&PoolEntry> {
        while self.graph[id].op != ADDRESS {
            let op = self.graph[id].op;
            id = *self.graph[id]
                .operands
                .first()
                .filter(|_| op == op::VIEW || op::is_instruction(op) && row(op).has(LOAD))?;
        }
        let displacement = &self.graph[self.graph[id].operands[3]];
        self.graph.pool.get(&(displacement.payload as u32)).filter(|_| displacement.op == op::RELOCATION)
    }

    /// What a shuffle or a load of a constant leaves in its destination: `xmm0 = xmm0[0],xmm1[0]`.
    fn lane_comment(&self, inst: &Inst, row: &Row) -> Option<String> {
        if row.movement.is_none() && !row.has(LOAD)
            || matches!(row.movement, Some(Movement::BitsUp | Movement::BitsDown))
        {
            return None;
        }
        let (sizes, shown) = (inst.sizes(), operands(inst, row));
        let spelt = |&(spec, at): &(Spec, usize)| match inst.operands[at] {
            Operand::Physical(reg) if inst.address() != Some(at) => name(reg, spec.register_bytes(sizes)),
            _ => "mem",
        };
        let names: SmallVec<[&str; 4]> = shown.iter().map(spelt).collect();
        let symbol = inst
            .address()
            .and_then(|at| if let Operand::Symbol(symbol, _) = inst.operands[at + 3] { Some(symbol) } else { None });
        if let Some(entry) = symbol.and_then(|symbol| self.graph.pool.get(&symbol)).filter(|_| row.has(LOAD)) {
            let lanes = entry
                .lanes
                .chunk_by(|a, b| a == b)
                .map(|run| (spell_lane(entry.ty.lane(), run[0]) + ",").repeat(run.len()));
            return Some(format!("{} = [{}]", names[0], lanes.collect::<String>().trim_end_matches(',')));
        }
        let node = inst.origin.node().and_then(|node| self.graph[node].operands.last());
        let numbers =
            node.and_then(|&last| self.constant(last)).filter(|entry| entry.ty.bits == 8 * u32::from(row.lane_bytes));
        let count = usize::from(shown[0].0.register_bytes(sizes))
            .checked_div(row.moved_bytes())
            .filter(|_| row.movement.is_some())?;
        let picks: lanes::Picks = (0..count)
            .map(row.picks(inst.detail[3].into(), numbers.map_or(&[], |entry| &entry.lanes)))
            .collect::<Option<_>>()?;
        Some(format!("{} = {}", names[0], lanes::describe(&picks, &names[1..])))
    }
}
