//! The sources of a vector instruction: their modifiers, their order, and which of them come over the bus.

use super::constants::Position;
use super::reasons::Need;
use super::{BUS, Legaliser, MODIFIER, SAME_LANE, SWAP};
use crate::hardware::ops::Details;
use crate::hardware::registers::Bank;
use crate::hardware::table::{COMMUTES, Form, Kind, Row, isa};
use crate::hardware::{Generation, ops};
use smallvec::SmallVec;
use whyasm_codegen::graph::{Operands, op};
use whyasm_codegen::journal::Fired;
use whyasm_rules::{NodeId, Op};

/// The instructions that read only five bits of their last source. gfx1100 encodes no more than 16 of a constant there.
const NARROW_SOURCES: [Op; 2] = [isa::V_ALIGNBIT_B32, isa::V_ALIGNBYTE_B32];

/// One source of a vector instruction.
struct Source {
    value: NodeId,
    kind: Kind,
    words: Operands,
    is_negated: bool,
    is_absolute: bool,
}

impl Source {
    fn is_mask(&self) -> bool {
        matches!(self.kind, Kind::Mask | Kind::Vcc)
    }

    fn is_pair(&self) -> bool {
        matches!(self.kind, Kind::V2I16 | Kind::V2F16)
    }
}

/// What brings an instruction its scalar registers, its masks and its literal.
struct Bus {
    width: usize,
    used: usize,
    has_mask: bool,
    literal: Option<i64>,
    can_be_short: bool,
}

impl Legaliser<'_, '_> {
    pub(super) fn vector_alu(&mut self, id: NodeId, row: &'static Row, operands: &[NodeId]) -> NodeId {
        let mut sources = SmallVec::<[Source; 4]>::new();
        for (&operand, kind) in operands.iter().zip(ops::sources(row)) {
            sources.push(self.source(row, operand, kind));
        }
        if let Some(last) = sources.last_mut().filter(|_| NARROW_SOURCES.contains(&row.op))
            && let Some(value) = self.constant(&last.words, 32)
        {
            last.words[0] = self.immediate(value & 31);
        }
        if row.results[0] == Kind::S32 {
            return self.read_lane(id, &sources);
        }
        let (row, swap) = self.order_sources(id, row, &mut sources);
        self.op = row.op;
        let mut details = Details::unpack(self.cx.graph[id].payload);
        for (index, source) in sources.iter().enumerate() {
            details.negated |= u8::from(source.is_negated) << index;
            details.absolute |= u8::from(source.is_absolute) << index;
        }
        let placed = self.place_sources(row, &sources, &mut details);
        self.cx.as_work_of(swap, |cx| cx.intern(row.op, cx.graph[id].ty, details.pack(), &placed))
    }

    fn source(&mut self, row: &Row, operand: NodeId, kind: Kind) -> Source {
        let mut source = Source { value: operand, kind, words: Operands::new(), is_negated: false, is_absolute: false };
        source.words = self.raw_words(operand, if source.is_mask() { 1 } else { kind.bits().div_ceil(32) });
        if kind.is_float() {
            self.fold_signs(&mut source, row.form != Form::Vop3p && row.results.len() == 1);
        }
        self.keep_past_loops(&mut source.words);
        source
    }

    /// Looks through the instructions that only change a float's sign.
    fn fold_signs(&mut self, source: &mut Source, takes_absolute: bool) {
        let (sign, read) = match source.kind {
            Kind::F16 => (0x8000, 0xffff),
            Kind::V2F16 => (0x8000_8000, 0xffff_ffff),
            _ => (0x8000_0000, 0xffff_ffff),
        };
        let top = source.words.len() - 1;
        while let node = &self.cx.graph[source.words[top]]
            && let (Some(row), &[a, b]) = (ops::row(node.op), node.operands.as_slice())
            && let Some((value, bits)) =
                [(a, b), (b, a)].into_iter().find_map(|(value, bits)| Some((value, self.held(bits)? & read)))
        {
            let (negates, clears) = match row.op {
                isa::S_XOR_B32 | isa::V_XOR_B32 if bits == sign => (true, false),
                isa::S_OR_B32 | isa::V_OR_B32 if bits == sign => (true, true),
                isa::S_AND_B32 | isa::V_AND_B32 if bits == read ^ sign => (false, true),
                _ => return,
            };
            let attempt = (self.cx.attempt(&MODIFIER, self.user).covering([source.words[top]]))
                .guard("the encoding has the bit for it", takes_absolute || !clears, || {
                    format!("it {} take a magnitude", if takes_absolute { "can" } else { "cannot" })
                })
                .saying(|| format!("{value} is read as it is"))
                .noting(|| match clears {
                    true => "The bars take an operand's magnitude as it is read, at no cost.".to_owned(),
                    false => "An operand is negated as it is read, at no cost.".to_owned(),
                });
            if self.cx.graph[value].op == ops::REGISTER || self.cx.decide(attempt).is_none() {
                return;
            }
            // Under a magnitude, nothing that was done to the sign matters.
            source.is_negated ^= negates && !source.is_absolute;
            source.is_absolute |= clears;
            source.words[top] = value;
        }
    }

    /// The constant that a legalised operand holds, in the instruction or in a register.
    fn held(&self, operand: NodeId) -> Option<i64> {
        let node = &self.cx.graph[operand];
        let is_move = matches!(node.op, isa::S_MOV_B32 | isa::V_MOV_B32);
        let source = &self.cx.graph[if is_move { node.operands[0] } else { operand }];
        (source.op == op::IMMEDIATE).then_some(source.payload)
    }

    fn is_in_vectors(&self, source: &Source) -> bool {
        source.words.iter().any(|&word| self.bank(word) == Some(Bank::Vector))
    }

    /// For an instruction that reads one lane of its first source. The second, if any, is the lane's number.
    fn read_lane(&mut self, id: NodeId, sources: &[Source]) -> NodeId {
        let word = sources[0].words[0];
        if !self.is_in_vectors(&sources[0]) {
            let reason =
                || format!("{} is in no vector register, so every lane has the same", self.cx.view().name_of(word));
            self.cx.decide(self.cx.attempt(&SAME_LANE, id).saying(reason));
            return word;
        }
        let lane = sources.get(1).map(|lane| match self.constant(&lane.words, 32) {
            Some(number) => self.immediate(number & i64::from(self.cx.target.chip.lanes - 1)),
            None => {
                self.want(lane.value, Need::Bank);
                self.gather(&lane.words, Bank::Scalar)
            }
        });
        self.cx.copy(id, &[&[word], lane.as_slice()].concat())
    }

    /// Exchanges the first two if that lets the instruction be short. Returns the instruction for that order, and the
    /// decision if that is another one.
    fn order_sources(
        &mut self,
        id: NodeId,
        row: &'static Row,
        sources: &mut [Source],
    ) -> (&'static Row, Option<Fired>) {
        let generation = self.cx.target.chip.generation;
        let swapped = row.swapped.or(row.has(COMMUTES).then_some(row.op)).and_then(ops::row);
        let (Some(swapped), [first, second, ..]) = (swapped, sources) else { return (row, None) };
        let is_short = swapped.is_short(generation) && swapped.spelling(generation).is_some();
        if !is_short || self.is_in_vectors(second) || !self.is_in_vectors(first) {
            return (row, None);
        }
        let (is_other, value) = (swapped.op != row.op, second.value);
        let mut attempt = self.cx.attempt(&SWAP, id).saying(|| format!("{value} goes first"));
        if is_other {
            let change = if row.comparison.is_some() { "the test is mirrored" } else { "the operands are reversed" };
            attempt =
                attempt.noting(|| format!("{value} goes first, its only place in the short encoding, so {change}."));
        }
        let Some(fired) = self.cx.decide(attempt) else { return (row, None) };
        std::mem::swap(first, second);
        (swapped, is_other.then_some(fired))
    }

    fn place_sources(&mut self, row: &Row, sources: &[Source], details: &mut Details) -> Operands {
        let generation = self.cx.target.chip.generation;
        let is_wide_shift = row.sources[..] == [Kind::I32, Kind::I64];
        let mut bus = Bus {
            width: if generation >= Generation::Gfx10 && !is_wide_shift { 2 } else { 1 },
            used: sources.iter().filter(|source| source.is_mask()).count(),
            has_mask: sources.iter().any(Source::is_mask),
            literal: None,
            can_be_short: row.is_short(generation)
                && !details.is_modified()
                && sources.get(1).is_none_or(|second| self.is_in_vectors(second)),
        };
        let mut placed = Operands::new();
        for (index, source) in sources.iter().enumerate() {
            let is_twin = |other: &Source| other.kind == source.kind && other.words == source.words;
            self.want(source.value, Need::Bank);
            let operand = if source.is_mask() {
                self.place(source.words[0], Bank::Mask, None)
            } else if let Some(value) = self.inline_value(source) {
                details.high_from_low |= u8::from(source.is_pair()) << index;
                self.inline(value, source.kind)
            } else if let Some(twin) = sources[..index].iter().position(is_twin) {
                placed[twin]
            } else if self.is_in_vectors(source) {
                self.wanted.need = Need::Pair;
                self.gather(&source.words, Bank::Vector)
            } else {
                self.bring_over(&mut bus, source, index == 0)
            };
            placed.push(operand);
        }
        placed
    }

    /// The inline constant that a source is, or that both its lanes are.
    fn inline_value(&self, source: &Source) -> Option<i64> {
        let value = self.constant(&source.words, source.kind.bits())?;
        let lane =
            if source.is_pair() { Some(value >> 16).filter(|&high| high as i16 == value as i16)? } else { value };
        ops::is_inline(lane, source.kind).then_some(lane)
    }

    /// A scalar or a constant takes a place on the bus, if one is left.
    fn bring_over(&mut self, bus: &mut Bus, source: &Source, is_first: bool) -> NodeId {
        let (generation, word) = (self.cx.target.chip.generation, source.words[0]);
        let Bus { width, used, can_be_short, .. } = *bus;
        if used >= width {
            let (chip, verb) = (generation.processor(), if used == 1 { "is" } else { "are" });
            let attempt = self.cx.attempt(&BUS, self.user).saying(|| {
                let name = self.cx.name_of(word);
                format!("{name} goes to a vector register: {chip}'s bus carries {width}, and {used} {verb} on it")
            });
            self.cx.decide(attempt);
            self.wanted.need = Need::Bus { width, has_mask: bus.has_mask };
            return self.gather(&source.words, Bank::Vector);
        }
        bus.used += 1;
        let position = (generation < Generation::Gfx10).then_some(Position { is_first, can_be_short });
        let constant = self.constant(&source.words, source.kind.bits());
        let held = constant.and_then(|value| self.literal(value, source.kind, &mut bus.literal, position));
        let is_register = self.cx.graph[word].op == ops::REGISTER;
        held.or(is_register.then_some(word)).unwrap_or_else(|| self.gather(&source.words, Bank::Scalar))
    }
}
