//! Prints instructions as `llc` does.

use crate::finish::hazards::{DEPENDENCIES, SCALAR_RESULTS};
use crate::finish::waits::COUNTERS;
use crate::hardware::code::Field;
use crate::hardware::ops::{CLAMP, DLC, Details, GLC, SHORT, SLC};
use crate::hardware::table::{BARE, Form, Kind, Row, TWO, isa};
use crate::hardware::{Chip, Generation, System, code, ops, registers, table, trap};
use crate::subtarget::Context;
use std::fmt::Write;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, Origin, Placed, Reg};
use whyasm_rules::Op;

struct Printer<'a> {
    chip: Chip,
    function: &'a Function,
    number: usize,
    halts: usize,
    listing: &'a mut Listing,
}

pub fn print(cx: &Context, function: &Function, listing: &mut Listing) {
    let placed = &function.layout;
    let mut printer = Printer { chip: cx.target.chip, function, number: cx.number, halts: 0, listing };
    let mut jumps_to_end = false;
    for (place, block) in placed.iter().enumerate() {
        if block.has_label {
            printer.listing.line(format_args!(".LBB{}_{place}:", cx.number));
        } else {
            printer.listing.line(format_args!("; %bb.{place}:"));
        }
        for inst in &function.blocks[block.block as usize].insts {
            match code::op_of(inst) {
                Some(ops::EPILOG) if place + 1 < placed.len() => {
                    jumps_to_end = true;
                    printer.jump(isa::S_BRANCH, placed.len(), inst.origin);
                }
                Some(ops::EPILOG) => printer.listing.join(&["\t; return to shader part epilog"]),
                Some(ops::END) if cx.target.abi.entry.is_launched() => printer.line(isa::S_ENDPGM, "", inst.origin),
                Some(ops::HALT) => printer.halt(inst.origin),
                Some(ops::ADDRESS) => printer.address(inst),
                _ => code::row_of(inst).into_iter().for_each(|row| printer.instruction(row, inst, block)),
            }
        }
        block.jump.into_iter().for_each(|(to, origin)| printer.jump(isa::S_BRANCH, to, origin));
    }
    if jumps_to_end {
        printer.listing.line(format_args!(".LBB{}_{}:", cx.number, placed.len()));
    }
}

fn list(name: &str, bits: u8, count: usize) -> String {
    format!(" {name}:[{}]", (0..count).map(|index| (bits >> index & 1).to_string()).collect::<Vec<_>>().join(","))
}

impl Printer<'_> {
    /// `rest` follows the mnemonic directly.
    fn line(&mut self, op: Op, rest: &str, origin: Origin) {
        let row = table::row(op);
        let text = [row.spelling(self.chip.generation).unwrap_or(row.name), rest].concat();
        self.listing.instruction(&text, row.description, origin);
    }

    fn jump(&mut self, op: Op, place: usize, origin: Origin) {
        self.line(op, &format!(" .LBB{}_{place}", self.number), origin);
    }

    fn halt(&mut self, origin: Origin) {
        trap::ABORT_QUEUE.iter().for_each(|&(op, rest)| self.line(op, rest, origin));
        let label = format!(".Lhalt{}_{}", self.number, self.halts);
        self.halts += 1;
        self.listing.join(&[&label, ":"]);
        self.line(isa::S_SETHALT, " 5", origin);
        self.line(isa::S_BRANCH, &[" ", &label].concat(), origin);
    }

    /// The relocations count from their own places, which lie past what `s_getpc_b64` gives.
    fn address(&mut self, inst: &Inst) {
        let [Field::Registers { first, .. }, Field::Symbol(symbol, _)] = code::fields(inst)[..] else { return };
        let (symbol, kind) =
            (&self.function.symbols[symbol as usize], if inst.detail[0] == 0 { "rel32" } else { "gotpcrel32" });
        let [low, high] = [0, 1].map(|half| registers::name(Reg(first.0 + half), 1));
        if matches!(self.chip.system, System::Pal | System::Mesa) {
            self.line(isa::S_MOV_B32, &format!(" {low}, {symbol}@abs32@lo"), inst.origin);
            return self.line(isa::S_MOV_B32, &format!(" {high}, {symbol}@abs32@hi"), inst.origin);
        }
        self.line(isa::S_GETPC_B64, &format!(" {}", registers::name(first, 2)), inst.origin);
        // The pair may have been a lane mask, which cannot be read so soon after it is written.
        let waits = self.chip.generation >= Generation::Gfx11 && self.chip.lanes == 64;
        if waits {
            self.line(isa::S_WAITCNT_DEPCTR, &[" ", DEPENDENCIES[SCALAR_RESULTS]].concat(), inst.origin);
        }
        let past = if waits { 8 } else { 4 };
        self.line(isa::S_ADD_U32, &format!(" {low}, {low}, {symbol}@{kind}@lo+{past}"), inst.origin);
        self.line(isa::S_ADDC_U32, &format!(" {high}, {high}, {symbol}@{kind}@hi+{}", past + 8), inst.origin);
    }

    fn field(&self, field: Field, kind: Kind) -> String {
        match field {
            Field::Registers { first, width, .. } => {
                let names_half = self.chip.generation >= Generation::Gfx11 && kind.bits() == 16 && field.is_vector();
                registers::name(first, width) + if names_half { ".l" } else { "" }
            }
            Field::Number(value @ -16..=64) => value.to_string(),
            Field::Number(value) => ops::inline_float(value, kind).map_or_else(
                || match kind.bits() {
                    16 => format!("{:#x}", value as u16),
                    64 => format!("{:#x}", (value >> 32) as u32),
                    _ => format!("{:#x}", value as u32),
                },
                str::to_owned,
            ),
            Field::Symbol(symbol, _) => self.function.symbols[symbol as usize].clone(),
            Field::Off => "off".to_owned(),
        }
    }

    fn instruction(&mut self, row: &Row, inst: &Inst, block: &Placed) {
        let (fields, details) = (code::fields(inst), code::details(inst));
        let rest = match (row.op, &fields[..], block.branch) {
            (isa::S_CBRANCH_SCC1, _, Some((to, true))) => return self.jump(isa::S_CBRANCH_SCC0, to, inst.origin),
            (isa::S_CBRANCH_EXECZ, _, Some((to, true))) => return self.jump(isa::S_CBRANCH_EXECNZ, to, inst.origin),
            (isa::S_CBRANCH_SCC1 | isa::S_CBRANCH_EXECZ, _, Some((to, _))) => {
                return self.jump(row.op, to, inst.origin);
            }
            (isa::S_WAITCNT, counts, _) => {
                let count = |(name, field): (&&str, &Field)| {
                    if let Field::Number(count @ 0..) = field { format!(" {name}({count})") } else { String::new() }
                };
                COUNTERS.iter().zip(counts).map(count).collect()
            }
            (isa::S_WAITCNT_DEPCTR, &[Field::Number(dependency)], _) => {
                [" ", DEPENDENCIES[dependency as usize]].concat()
            }
            (isa::S_WAITCNT_VSCNT, ..) => " null, 0x0".to_owned(),
            (_, [], _) if ops::is_memory(row.form) => String::new(),
            _ if ops::is_memory(row.form) => self.access(row, &fields, details),
            _ => self.computation(row, &fields, details),
        };
        self.line(row.op, &rest, inst.origin);
    }

    fn computation(&self, row: &Row, fields: &[Field], details: Details) -> String {
        let has_suffix = row.is_short(self.chip.generation) && !row.has(BARE);
        let mut text = if !has_suffix {
            ""
        } else if details.has(SHORT) {
            "_e32"
        } else {
            "_e64"
        }
        .to_owned();
        let results = row.results.iter().map(|&kind| (kind, 0));
        let sources = row
            .sources
            .iter()
            .enumerate()
            .filter(|&(index, _)| !row.is_tied(index))
            .map(|(index, &kind)| (kind, 1 << index));
        let is_packed = row.form == Form::Vop3p;
        for (index, ((kind, bit), &field)) in
            results.chain(sources).filter(|(kind, _)| kind.is_printed()).zip(fields).enumerate()
        {
            let mut operand = self.field(field, kind);
            if details.absolute & bit != 0 {
                operand = format!("|{operand}|");
            }
            if details.negated & bit != 0 && !is_packed {
                // A minus before a number would be its sign.
                operand = if matches!(field, Field::Number(_)) && details.absolute & bit == 0 {
                    format!("neg({operand})")
                } else {
                    format!("-{operand}")
                };
            }
            text.extend([if index == 0 { " " } else { ", " }, &operand]);
        }
        let lists = [
            ("op_sel", details.low_from_high, 0),
            ("op_sel_hi", details.high_from_low, !0),
            ("neg_lo", details.negated, 0),
            ("neg_hi", details.negated, 0),
        ];
        for (name, bits, usual) in lists.into_iter().filter(|&(_, bits, _)| is_packed && bits != 0) {
            text += &list(name, bits ^ usual, row.sources.len());
        }
        text + if details.has(CLAMP) { " clamp" } else { "" }
    }

    fn access(&self, row: &Row, fields: &[Field], details: Details) -> String {
        let spell = |&field| match field {
            Field::Number(offset) if row.form == Form::Smem => format!("{offset:#x}"),
            _ => self.field(field, Kind::I32),
        };
        let mut text = [" ", &fields.iter().map(spell).collect::<Vec<_>>().join(", ")].concat();
        if row.form == Form::Buffer && fields[1] != Field::Off {
            text += " offen";
        }
        let offsets = if row.has(TWO) {
            vec![("offset0", details.offset), ("offset1", details.offset + 1)]
        } else {
            vec![("offset", details.offset)]
        };
        offsets
            .into_iter()
            .filter(|&(_, offset)| offset != 0)
            .for_each(|(name, offset)| _ = write!(text, " {name}:{offset}"));
        text.extend(
            [(GLC, " glc"), (SLC, " slc"), (DLC, " dlc")]
                .into_iter()
                .filter(|&(flag, _)| details.has(flag))
                .map(|(_, name)| name),
        );
        text
    }
}
