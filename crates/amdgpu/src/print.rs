//! Prints instructions as `llc` does.

use crate::finish::hazards::{DEPENDENCIES, SCALAR_RESULTS};
use crate::finish::waits::COUNTERS;
use crate::hardware::code::Field;
use crate::hardware::ops::{CLAMP, DLC, Details, GLC, SHORT, SLC};
use crate::hardware::table::{BARE, Form, Kind, Row, TWO, isa};
use crate::hardware::{Chip, Generation, System, code, ops, registers, table, trap};
use crate::subtarget::Context;
use itoa::Buffer;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::{Function, Inst, Origin, Placed, Reg};
use whyasm_codegen::text::Append;
use whyasm_rules::{Op, pass_rules};

pass_rules! {
    RELATIVE = required Finish "amdgpu.symbol.steps" "An address takes several instructions, since each holds at most 32 bits of it.";
}

struct Printer<'a> {
    chip: Chip,
    function: &'a Function,
    number: usize,
    halts: usize,
    listing: &'a mut Listing,
    /// The instruction that is being written.
    text: String,
}

pub fn print(cx: &mut Context, function: &Function, listing: &mut Listing) {
    let placed = &function.layout;
    let mut printer = Printer {
        chip: cx.target.chip,
        function,
        number: cx.number,
        halts: 0,
        listing,
        text: String::with_capacity(96),
    };
    let mut jumps_to_end = false;
    for (place, block) in placed.iter().enumerate() {
        if block.has_label {
            printer.label(place);
        } else {
            printer.listing.join(&["; %bb.", Buffer::new().format(place), ":"]);
        }
        for inst in &function.blocks[block.block as usize].insts {
            match code::op_of(inst) {
                Some(ops::EPILOG) if place + 1 < placed.len() => {
                    jumps_to_end = true;
                    printer.jump(isa::S_BRANCH, placed.len(), inst.origin);
                }
                Some(ops::EPILOG) => printer.listing.join(&["\t; return to shader part epilog"]),
                Some(ops::END) if cx.target.abi.entry.is_launched() => printer.line(isa::S_ENDPGM, &[], inst.origin),
                Some(ops::HALT) => printer.halt(inst.origin),
                Some(ops::ADDRESS) => printer.address(cx, inst),
                _ => code::row_of(inst).into_iter().for_each(|row| printer.instruction(row, inst, block)),
            }
        }
        block.jump.into_iter().for_each(|(to, origin)| printer.jump(isa::S_BRANCH, to, origin));
    }
    if jumps_to_end {
        printer.label(placed.len());
    }
}

impl Printer<'_> {
    fn start(&mut self, row: &Row) {
        self.text.clear();
        self.text.push_str(row.spelling(self.chip.generation).unwrap_or(row.name));
    }

    /// `rest` follows the mnemonic directly.
    fn line(&mut self, op: Op, rest: &[&str], origin: Origin) {
        let row = table::row(op);
        self.start(row);
        self.text.put(rest);
        self.listing.instruction(&self.text, row.description, origin);
    }

    fn label(&mut self, place: usize) {
        self.listing.join(&[".LBB", Buffer::new().format(self.number), "_", Buffer::new().format(place), ":"]);
    }

    fn jump(&mut self, op: Op, place: usize, origin: Origin) {
        self.line(op, &[" .LBB", Buffer::new().format(self.number), "_", Buffer::new().format(place)], origin);
    }

    fn halt(&mut self, origin: Origin) {
        trap::ABORT_QUEUE.iter().for_each(|&(op, rest)| self.line(op, &[rest], origin));
        let label = format!(".Lhalt{}_{}", self.number, self.halts);
        self.halts += 1;
        self.listing.join(&[&label, ":"]);
        self.line(isa::S_SETHALT, &[" 5"], origin);
        self.line(isa::S_BRANCH, &[" ", &label], origin);
    }

    /// Says what the last line adds to an address.
    fn step(&mut self, cx: &mut Context, origin: Origin, remark: impl FnOnce() -> String) {
        let decision = cx.decide(cx.attempt_for(&RELATIVE, origin).remarking(remark)).and_then(|fired| fired.decision);
        self.listing.remark(decision.map(|decision| decision.0).as_slice());
    }

    /// The relocations count from their own places, which lie past what `s_getpc_b64` gives.
    fn address(&mut self, cx: &mut Context, inst: &Inst) {
        let [Field::Registers { first, .. }, Field::Symbol(symbol, _)] = code::fields(inst)[..] else { return };
        let (symbol, kind) =
            (&self.function.symbols[symbol as usize], if inst.detail[0] == 0 { "rel32" } else { "gotpcrel32" });
        let [low, high] = [0, 1].map(|half| registers::name(Reg(first.0 + half), 1));
        if matches!(self.chip.system, System::Pal | System::Mesa) {
            for (reg, relocation, half) in [(&low, "@abs32@lo", "low"), (&high, "@abs32@hi", "high")] {
                self.line(isa::S_MOV_B32, &[" ", reg, ", ", symbol, relocation], inst.origin);
                self.step(cx, inst.origin, || format!("This is its {half} half, which the loader fills in."));
            }
            return;
        }
        self.line(isa::S_GETPC_B64, &[" ", &registers::name(first, 2)], inst.origin);
        self.step(cx, inst.origin, || {
            "Code may be loaded anywhere, so the address is found from the program counter, which this reads.".into()
        });
        // The pair may have been a lane mask, which cannot be read so soon after it is written.
        let waits = self.chip.generation >= Generation::Gfx11 && self.chip.lanes == 64;
        if waits {
            self.line(isa::S_WAITCNT_DEPCTR, &[" ", DEPENDENCIES[SCALAR_RESULTS]], inst.origin);
            self.step(cx, inst.origin, || {
                "With 64 lanes gfx1100 could read the pair's old value next, so this waits.".into()
            });
        }
        let [to_low, to_high] = if waits { ["@lo+8", "@hi+16"] } else { ["@lo+4", "@hi+12"] };
        for (op, half, distance) in [(isa::S_ADD_U32, &low, to_low), (isa::S_ADDC_U32, &high, to_high)] {
            self.line(op, &[" ", half, ", ", half, ", ", symbol, "@", kind, distance], inst.origin);
            self.step(cx, inst.origin, || {
                let part = if op == isa::S_ADD_U32 { "low half" } else { "carry and the high half" };
                let aim =
                    if inst.detail[0] == 0 { format!("@{symbol}") } else { format!("the table entry for @{symbol}") };
                format!(
                    "This adds the {part} of the distance to {aim} ({}: bytes from the counter to this constant).",
                    &distance[3..]
                )
            });
        }
    }

    fn hexadecimal(&mut self, value: u64) {
        self.text.push_str("0x");
        let digits = (0..=value.max(1).ilog2() / 4).rev();
        self.text.extend(digits.filter_map(|place| char::from_digit((value >> (4 * place) & 15) as u32, 16)));
    }

    /// What stands before the operand of this index.
    fn separate(&mut self, index: usize) {
        if index > 0 {
            self.text.push(',');
        }
        self.text.push(' ');
    }

    fn field(&mut self, field: Field, kind: Kind) {
        match field {
            Field::Registers { first, width, .. } => {
                registers::write_name(&mut self.text, first, width);
                if self.chip.generation >= Generation::Gfx11 && kind.bits() == 16 && field.is_vector() {
                    self.text.push_str(".l");
                }
            }
            Field::Number(value @ -16..=64) => self.text.put_number(value),
            Field::Number(value) => match (ops::inline_float(value, kind), kind.bits()) {
                (Some(name), _) => self.text.push_str(name),
                (_, 16) => self.hexadecimal((value as u16).into()),
                (_, 64) => self.hexadecimal(value as u64 >> 32),
                _ => self.hexadecimal((value as u32).into()),
            },
            Field::Symbol(symbol, _) => self.text.push_str(&self.function.symbols[symbol as usize]),
            Field::Off => self.text.push_str("off"),
        }
    }

    fn instruction(&mut self, row: &Row, inst: &Inst, block: &Placed) {
        let (fields, details) = (code::fields(inst), code::details(inst));
        self.start(row);
        match (row.op, &fields[..], block.branch) {
            (isa::S_CBRANCH_SCC1, _, Some((to, true))) => return self.jump(isa::S_CBRANCH_SCC0, to, inst.origin),
            (isa::S_CBRANCH_EXECZ, _, Some((to, true))) => return self.jump(isa::S_CBRANCH_EXECNZ, to, inst.origin),
            (isa::S_CBRANCH_SCC1 | isa::S_CBRANCH_EXECZ, _, Some((to, _))) => {
                return self.jump(row.op, to, inst.origin);
            }
            (isa::S_WAITCNT, counts, _) => {
                for (name, field) in COUNTERS.iter().zip(counts) {
                    if let &Field::Number(count @ 0..) = field {
                        self.text.put(&[" ", name, "("]);
                        self.text.put_number(count);
                        self.text.push(')');
                    }
                }
            }
            (isa::S_WAITCNT_DEPCTR, &[Field::Number(dependency)], _) => {
                self.text.extend([" ", DEPENDENCIES[dependency as usize]])
            }
            (isa::S_WAITCNT_VSCNT, ..) => self.text.push_str(" null, 0x0"),
            (_, [], _) if ops::is_memory(row.form) => {}
            (_, fields, _) if ops::is_memory(row.form) => self.access(row, fields, details),
            (_, fields, _) => self.computation(row, fields, details),
        }
        self.listing.instruction(&self.text, row.description, inst.origin);
    }

    fn computation(&mut self, row: &Row, fields: &[Field], details: Details) {
        if row.is_short(self.chip.generation) && !row.has(BARE) {
            self.text.push_str(if details.has(SHORT) { "_e32" } else { "_e64" });
        }
        let results = row.results.iter().map(|&kind| (kind, 0));
        let sources = row.sources.iter().enumerate().filter(|&(index, _)| !row.is_tied(index));
        let operands = results.chain(sources.map(|(index, &kind)| (kind, 1 << index)));
        let is_packed = row.form == Form::Vop3p;
        for (index, ((kind, bit), &field)) in operands.filter(|(kind, _)| kind.is_printed()).zip(fields).enumerate() {
            self.separate(index);
            let (before, after) = match (details.negated & bit != 0 && !is_packed, details.absolute & bit != 0) {
                (false, false) => {
                    self.field(field, kind);
                    continue;
                }
                (false, true) => ("|", "|"),
                (true, true) => ("-|", "|"),
                // A minus before a number would be its sign.
                (true, false) if matches!(field, Field::Number(_)) => ("neg(", ")"),
                (true, false) => ("-", ""),
            };
            self.text.push_str(before);
            self.field(field, kind);
            self.text.push_str(after);
        }
        if is_packed {
            self.lane_modifiers(details, row.sources.len());
        }
        if details.has(CLAMP) {
            self.text.push_str(" clamp");
        }
    }

    /// Each is a list with a bit for each source.
    fn lane_modifiers(&mut self, details: Details, sources: usize) {
        let lists = [
            ("op_sel", details.low_from_high, 0),
            ("op_sel_hi", details.high_from_low, !0),
            ("neg_lo", details.negated, 0),
            ("neg_hi", details.negated, 0),
        ];
        for (name, bits, usual) in lists.into_iter().filter(|&(_, bits, _)| bits != 0) {
            self.text.extend([" ", name, ":"]);
            for index in 0..sources {
                self.text
                    .extend([if index == 0 { '[' } else { ',' }, char::from(b'0' + ((bits ^ usual) >> index & 1))]);
            }
            self.text.push(']');
        }
    }

    fn access(&mut self, row: &Row, fields: &[Field], details: Details) {
        for (index, &field) in fields.iter().enumerate() {
            self.separate(index);
            match field {
                Field::Number(offset) if row.form == Form::Smem => self.hexadecimal(offset as u64),
                _ => self.field(field, Kind::I32),
            }
        }
        if row.form == Form::Buffer && fields[1] != Field::Off {
            self.text.push_str(" offen");
        }
        let offsets: &[_] = match row.has(TWO) {
            true => &[(" offset0:", details.offset & 0xff), (" offset1:", details.offset >> 8)],
            false => &[(" offset:", details.offset)],
        };
        for &(name, offset) in offsets.iter().filter(|&&(_, offset)| offset != 0) {
            self.text.push_str(name);
            self.text.put_number(offset);
        }
        for (flag, name) in [(GLC, " glc"), (SLC, " slc"), (DLC, " dlc")] {
            if details.has(flag) {
                self.text.push_str(name);
            }
        }
    }
}
