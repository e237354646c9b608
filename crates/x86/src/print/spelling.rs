//! What an instruction says, in the terms that both syntaxes and the encoder share.

use crate::address::{Form, Reference, SEGMENTS};
use crate::calls::{UNTRACKED, is_through_table, popped_bytes};
use crate::condition::{FLOAT_PREDICATES, XOP_PREDICATES};
use crate::emit::{Details, placed_operands};
use crate::features::{Feature, Features, Mode};
use crate::registers::name;
use crate::table::{self, COMMUTES, EXTENDS, IDIOM, LOCKED, MERGES, NARROWS, Place, Row, SIZED, TRANSFERS, WORD, isa};
use smallvec::SmallVec;
use whyasm_codegen::mir::{Inst, Operand};
use whyasm_rules::Kind;

/// A number, or a symbol and an offset from it.
#[derive(Clone, Copy, Default)]
pub struct Symbolic<'a> {
    /// Empty for a number.
    pub name: &'a str,
    pub suffix: &'static str,
    pub offset: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Address<'a> {
    pub segment: Option<&'static str>,
    pub base: Option<&'static str>,
    pub index: Option<&'static str>,
    pub scale: i64,
    pub displacement: Symbolic<'a>,
    /// How much is read or written there; nothing for `lea`.
    pub bytes: u16,
}

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Register(&'static str),
    Immediate(Symbolic<'a>),
    Memory(Address<'a>),
    /// Where a jump or a call goes.
    Target(Symbolic<'a>),
}

pub struct Spelt<'a> {
    pub row: &'static Row,
    pub is_locked: bool,
    pub is_untracked: bool,
    /// The mnemonic is `v` or nothing, `start`, `condition` and `end`.
    pub gains_v: bool,
    pub start: &'static str,
    pub condition: &'static str,
    pub end: &'static str,
    /// The immediate that the condition stands for, in a comparison of lanes.
    pub predicate: Option<i64>,
    /// What AT&T's syntax adds to the mnemonic for the operands' sizes.
    pub letters: [&'static str; 2],
    /// Its operand holds the address to go to.
    pub is_indirect: bool,
    /// Its last two operands may change places, which can shorten its encoding.
    pub commutes: bool,
    /// In Intel's order.
    pub arguments: SmallVec<[Argument<'a>; 4]>,
}

fn size_letter(bytes: u16) -> &'static str {
    ["b", "w", "l", "q"][bytes.clamp(1, 8).ilog2() as usize]
}

fn number<'a>(offset: i64) -> Argument<'a> {
    Argument::Immediate(Symbolic { offset, ..Symbolic::default() })
}

fn symbolic(operand: Operand, symbols: &[String]) -> Symbolic<'_> {
    match operand {
        Operand::Symbol(symbol, offset) => Symbolic { name: &symbols[symbol as usize], suffix: "", offset },
        Operand::Imm(offset) => Symbolic { offset, ..Symbolic::default() },
        _ => Symbolic::default(),
    }
}

/// How the assembler is told what to make of a symbol.
fn suffix(features: Features, form: Form) -> &'static str {
    match (form.reference, features.is(Mode::Bits32)) {
        (Reference::Address, _) if form.is_from_table(features) => "@GOTOFF",
        (Reference::Entry, true) if form.is_from_table(features) => "@GOT",
        (Reference::Address, _) | (Reference::Entry, true) => "",
        (Reference::Entry, false) => "@GOTPCREL",
        (Reference::InThread, true) => "@NTPOFF",
        (Reference::InThread, false) => "@TPOFF",
        (Reference::ThreadEntry, true) if form.is_from_table(features) => "@GOTNTPOFF",
        (Reference::ThreadEntry, true) => "@INDNTPOFF",
        (Reference::ThreadEntry, false) => "@GOTTPOFF",
        (Reference::ThreadLookUp, _) => "@TLSGD",
    }
}

fn address<'a>(features: Features, parts: &[Operand], bytes: u16, symbols: &'a [String]) -> Address<'a> {
    let register =
        |at: usize, bytes| if let Operand::Physical(reg) = parts[at] { Some(name(reg, bytes)) } else { None };
    let (form, mut displacement) = (Form::unpack(symbolic(parts[2], symbols).offset), symbolic(parts[3], symbols));
    let (mut base, index) =
        (register(0, features.word_bytes()), register(1, features.word_bytes().max(form.vector_bytes)));
    if !displacement.name.is_empty() {
        displacement.suffix = suffix(features, form);
        if base.or(index).is_none() && !features.is(Mode::Bits32) && form.reference != Reference::InThread {
            base = Some("rip");
        }
    }
    Address { segment: form.segment.map(|index| SEGMENTS[index]), base, index, scale: form.scale, displacement, bytes }
}

impl<'a> Spelt<'a> {
    /// It says nothing of operands until it has [`read`](Self::read) them. It is large, so the two steps spare a move.
    #[inline]
    pub fn of(features: Features, inst: &Inst, row: &'static Row) -> Self {
        let (start, end) = row.mnemonic.split_at(row.condition_at.map_or(row.mnemonic.len(), usize::from));
        Self {
            row,
            is_locked: row.has(LOCKED),
            is_untracked: row.has(WORD) && inst.detail[3] & UNTRACKED != 0,
            gains_v: row.gains_v(features),
            start,
            condition: "",
            end,
            predicate: None,
            letters: [if row.has(WORD) { size_letter(features.word_bytes()) } else { "" }, ""],
            is_indirect: row.has(WORD) && row.op != isa::RET,
            commutes: matches!(row.op, isa::XCHG | isa::XCHG_MEMORY)
                || row.has(COMMUTES)
                    && row.is_vex(features)
                    && row.operands.len() == 2
                    && row.results[0].place == Place::Vector,
            arguments: SmallVec::new(),
        }
    }

    pub fn read(&mut self, features: Features, inst: &Inst, symbols: &'a [String]) {
        let row = self.row;
        match inst.operands.first() {
            _ if !row.has(TRANSFERS) => self.add_operands(features, inst, row, symbols),
            _ if row.op == isa::RET => {
                self.arguments.extend(Some(popped_bytes(inst)).filter(|&bytes| bytes > 0).map(number))
            }
            Some(&Operand::Physical(callee)) => {
                self.arguments.push(Argument::Register(name(callee, features.word_bytes())))
            }
            Some(&callee) => {
                let suffix = if is_through_table(callee) { "@PLT" } else { "" };
                self.arguments.push(Argument::Target(Symbolic { suffix, offset: 0, ..symbolic(callee, symbols) }));
                self.is_indirect = false;
                self.letters[0] = if row.op == isa::JMP_TAIL { "" } else { self.letters[0] };
            }
            None => {}
        }
    }

    fn add_operands(&mut self, features: Features, inst: &Inst, row: &'static Row, symbols: &'a [String]) {
        let (mut sizes, is_vex, has_memory) = (inst.sizes(), row.is_vex(features), inst.address().is_some());
        let mut immediate = inst
            .operands
            .last()
            .filter(|_| matches!(row.payload, Some(Kind::Int)))
            .map(|&last| symbolic(last, symbols).offset);
        // Writing 32 bits clears the rest, so a small constant needs no 64-bit move.
        if row.op == isa::MOV_IMM && immediate.is_some_and(|value| value >> 32 == 0 || sizes.main < 4) {
            sizes.main = 4;
        }
        match (row.condition_at.is_some(), row.payload) {
            (false, _) => {}
            (_, Some(Kind::Int)) => {
                let names =
                    if row.feature(false) == Some(Feature::Xop) { &XOP_PREDICATES[..] } else { &FLOAT_PREDICATES };
                (self.condition, self.predicate) = (names[usize::from(inst.detail[3]) % names.len()], immediate.take());
            }
            _ => self.condition = inst.condition().suffix(),
        }
        if row.has(EXTENDS) {
            self.letters = [sizes.own, sizes.main].map(size_letter);
        } else if row.has(SIZED) || has_memory && matches!(row.op, isa::CVTSI2SS | isa::CVTSI2SD) {
            self.letters[0] = size_letter(if row.op == isa::CRC32 { sizes.own } else { sizes.main });
        } else if row.has(NARROWS) && has_memory && is_vex {
            self.letters[0] = if sizes.main > 16 { "y" } else { "x" };
        }

        let mut placed = placed_operands(inst, row);
        // The result stands for the operand that it overwrites, in that operand's place.
        let overwriting =
            row.tied(features).and_then(|_| placed.clone().position(|(spec, _)| spec.is_tied).or(Some(0)));
        let result = overwriting.and_then(|_| placed.next()).map(|(spec, _)| spec.place);
        let mut repeats = usize::from(row.has(IDIOM)) + usize::from(is_vex && row.has(IDIOM | MERGES));
        for ((&(mut spec), at), number) in placed.zip(1..) {
            spec.place = result.filter(|_| overwriting == Some(number)).unwrap_or(spec.place);
            let copies = 1 + std::mem::take(&mut repeats);
            let argument = match inst.operands[at] {
                _ if matches!(spec.place, Place::Implied(_)) => continue,
                _ if inst.address() == Some(at) => {
                    let bytes = spec.memory_bytes(sizes).unwrap_or_else(|| row.memory_bytes(sizes));
                    Argument::Memory(address(features, &inst.operands[at..at + 4], bytes, symbols))
                }
                Operand::Physical(reg) => Argument::Register(name(reg, spec.register_bytes(sizes))),
                other => Argument::Immediate(symbolic(other, symbols)),
            };
            (0..copies).for_each(|_| self.arguments.push(argument));
        }
        immediate.into_iter().for_each(|value| self.arguments.push(number(value)));
        // An address that is only a symbol is a constant.
        if let (isa::LEA, [_, Argument::Memory(Address { base: None, index: None, displacement, .. })]) =
            (row.op, &self.arguments[..])
        {
            self.arguments[1] = Argument::Immediate(*displacement);
            self.row = table::row(isa::MOV_IMM);
            self.start = self.row.mnemonic;
        }
    }

    pub fn address(&mut self) -> Option<&mut Address<'a>> {
        self.arguments
            .iter_mut()
            .find_map(|argument| if let Argument::Memory(address) = argument { Some(address) } else { None })
    }
}
