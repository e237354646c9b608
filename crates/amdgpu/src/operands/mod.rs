//! Gives each selected instruction operands that its encoding can hold.
//!
//! Rules choose instructions and leave their operands as they find them. Here each operand becomes single registers
//! of the right bank, or a constant in the instruction.

use crate::hardware::ops::{Details, OnMasks};
use crate::hardware::registers::{Bank, is_vector};
use crate::hardware::table::{COMMUTES, Form, Kind, Row, isa};
use crate::hardware::{Generation, ops};
use crate::subtarget::Builder;
use whyasm_codegen::graph::{FLOATING, Operands, op, sign_extended};
use whyasm_rules::{Attempt, NodeId, Op, Ty, pass_rules};

pass_rules! {
    INLINE = required Refine "amdgpu.operand.inline" "A few small constants have codes of their own, and cost an instruction nothing.";
    LITERAL = optional Refine "amdgpu.operand.literal" "One other constant can follow the instruction as a literal word.";
    CONSTANT = required Refine "amdgpu.operand.constant" "A constant that the instruction cannot hold is put in a register.";
    BUS = required Refine "amdgpu.operand.constant-bus" "A vector instruction gets scalar registers and literals over one narrow bus, so what does not fit is copied to a vector register.";
    TO_VECTOR = required Refine "amdgpu.operand.to-vector" "A scalar is copied to every lane, where only a vector register will do.";
    FIRST_LANE = required Refine "amdgpu.operand.first-lane" "Where only a scalar register will do, the value is taken from the first running lane.";
    ROUND = required Refine "amdgpu.operand.leaves-loop" "Lanes leave this loop in different rounds, so each keeps its own copy of a scalar that is needed afterwards.";
    MODIFIER = optional Refine "amdgpu.operand.modifier" "A float instruction negates a source, or takes its magnitude, as it reads it.";
    SWAP = optional Refine "amdgpu.operand.swap" "Sources change places so that the second is a vector register, as the short encoding needs.";
}

const WORD: Ty = Ty::int(32);
/// The instructions that read only five bits of their last source. gfx1100 encodes no more than 16 of a constant there.
const NARROW_SOURCES: [Op; 2] = [isa::V_ALIGNBIT_B32, isa::V_ALIGNBYTE_B32];

/// One source of a vector instruction.
struct Source {
    kind: Kind,
    words: Operands,
    is_negated: bool,
    is_absolute: bool,
}

struct Legaliser<'a, 'b> {
    cx: &'a mut Builder<'b>,
    /// The instruction at hand, as it was selected.
    user: Option<NodeId>,
}

pub fn legalise(cx: &mut Builder) {
    cx.count_uses();
    cx.map_nodes(|cx, id, operands| Legaliser { cx, user: Some(id) }.node(id, operands));
    for block in cx.graph.order.clone() {
        // What lanes bring along an edge without code of its own is made before they part, which spares it a turn.
        let analysis = &cx.state.divergence;
        let parent = analysis.parents[analysis.shape.places[block as usize]];
        let is_bare = cx.graph[cx.graph.blocks[block as usize].exit].op == op::ENTRY;
        let maker =
            parent.filter(|&parent| is_bare && analysis.is_masked(parent) && !analysis.crosses_rounds(parent, block));

        let mut edges = std::mem::take(&mut cx.graph.blocks[block as usize].successors);
        for edge in &mut edges {
            for (arg, param) in edge.args.iter_mut().zip(cx.graph.blocks[edge.block as usize].params.clone()) {
                cx.focus(*arg);
                let bank = cx.state.bank(&cx.graph, param);
                let pass = |cx: &mut Builder| {
                    let mut legaliser = Legaliser { cx, user: None };
                    let word = legaliser.words(*arg, 1)[0];
                    let is_early = bank == Bank::Vector && legaliser.cx.graph[word].block != block;
                    legaliser.place(word, bank, maker.filter(|_| is_early))
                };
                *arg = cx.in_block(block, |cx| cx.as_copy_of(None, pass));
            }
        }
        cx.graph.blocks[block as usize].successors = edges;
    }
}

impl Legaliser<'_, '_> {
    fn node(&mut self, id: NodeId, operands: &[NodeId]) -> NodeId {
        let node = self.cx.graph[id].clone();
        let mut operands = Operands::from_slice(operands);
        match (node.op, ops::row(node.op)) {
            (op::RESULT, _) if !self.is_instruction(operands[0]) => {
                let count = (node.payload as u32).min(16) + 1;
                return self.raw_words(operands[0], count)[count as usize - 1];
            }
            (op::KEEP, _) => {
                let mut words = self.raw_words(operands[1], self.count(operands[1]));
                words.retain(|word| self.bank(*word).is_some());
                operands[1] = self.cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words);
            }
            (op::RET | op::CALL, _) => {
                let first = 1 + usize::from(node.op == op::CALL);
                operands[1..first].iter_mut().for_each(|callee| *callee = self.in_bank(*callee, 2, Bank::Scalar));
                for (value, reg) in
                    operands[first..].iter_mut().zip(self.cx.graph.calls[node.payload as usize].arguments.clone())
                {
                    *value = self.in_bank(*value, 1, if is_vector(reg) { Bank::Vector } else { Bank::Scalar });
                }
            }
            (ops::BRANCH_LANES, _) => operands[1] = self.in_bank(operands[1], 1, Bank::Mask),
            (_, Some(row)) if row.form.is_vector_alu() => return self.vector_alu(id, row, &operands),
            (_, Some(row)) if row.form.is_scalar_alu() => self.scalar_alu(row, &mut operands),
            (_, Some(row)) => self.memory(row.form, &mut operands[1..]),
            _ => {}
        }
        self.cx.copy(id, &operands)
    }

    fn is_instruction(&self, id: NodeId) -> bool {
        matches!(self.cx.graph[id].op, ops::ADDRESS | op::CALL) || ops::row(self.cx.graph[id].op).is_some()
    }

    fn count(&self, id: NodeId) -> u32 {
        let node = &self.cx.graph[id];
        if node.ty.is_value() { node.ty.size().div_ceil(32) } else { node.operands.len() as u32 }
    }

    /// The first `count` registers' worth of a value, with undefined ones past its end.
    fn raw_words(&mut self, id: NodeId, count: u32) -> Operands {
        let node = self.cx.graph[id].clone();
        let own = self.count(id).min(count);
        let mut words: Operands = match node.op {
            op::VIEW | op::ZEROED => self.raw_words(node.operands[0], own),
            ops::TUPLE => node.operands.iter().flat_map(|&part| self.raw_words(part, self.count(part))).collect(),
            op::POISON | op::UNDEF => Operands::new(),
            _ if node.ty.size() <= 32 => Operands::from_elem(id, 1),
            op::IMMEDIATE => [0, 32].iter().map(|at| self.immediate(node.payload >> at)).collect(),
            _ => {
                let (whole, first) = if node.op == op::RESULT { (node.operands[0], node.payload) } else { (id, 0) };
                let word =
                    |cx: &mut Builder, index: u32| cx.intern(op::RESULT, WORD, first + i64::from(index), &[whole]);
                self.cx.in_block(node.block, |cx| (0..own).map(|index| word(cx, index)).collect())
            }
        };
        words.resize(count as usize, self.cx.poison(WORD));
        words
    }

    /// Likewise, as the block at hand can read them.
    fn words(&mut self, id: NodeId, count: u32) -> Operands {
        self.raw_words(id, count).into_iter().map(|word| self.after_loop(word)).collect()
    }

    fn immediate(&mut self, value: i64) -> NodeId {
        self.cx.intern(op::IMMEDIATE, WORD, sign_extended(value, 32), &[])
    }

    /// Absent for a constant, or for what is undefined.
    fn bank(&self, word: NodeId) -> Option<Bank> {
        (!matches!(self.cx.graph[word].op, op::IMMEDIATE | op::POISON | op::UNDEF))
            .then(|| self.cx.state.bank(&self.cx.graph, word))
    }

    /// The value of words that are all constant or undefined, sign-extended from `bits`.
    fn constant(&self, words: &[NodeId], bits: u32) -> Option<i64> {
        let join = |high: i64, &word: &NodeId| {
            self.bank(word).is_none().then(|| high << 32 | self.cx.graph[word].payload & 0xffff_ffff)
        };
        words.iter().rev().try_fold(0, join).map(|value| sign_extended(value, bits))
    }

    fn build(&mut self, attempt: Attempt, block: u32, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        self.cx.in_block(block, |cx| cx.fire(attempt, |cx| cx.intern(op, ty, 0, operands))).unwrap_or(operands[0])
    }

    /// A scalar from a loop that lanes leave in different rounds is kept in a vector register, in that loop.
    fn after_loop(&mut self, word: NodeId) -> NodeId {
        let node = &self.cx.graph[word];
        let home = if node.op == op::RESULT { self.cx.graph[node.operands[0]].block } else { node.block };
        if node.op == ops::REGISTER || !self.cx.state.divergence.crosses_rounds(home, self.cx.block()) {
            return word;
        }
        let attempt =
            |cx: &Builder| cx.attempt(&ROUND, None).saying(|| format!("{} is needed after its loop", cx.name_of(word)));
        match self.bank(word) {
            Some(Bank::Scalar) => self.build(attempt(self.cx), home, isa::V_MOV_B32, WORD, &[word]),
            Some(Bank::Mask) => {
                let (zero, one) = (self.immediate(0), self.immediate(1));
                let kept = self.build(attempt(self.cx), home, isa::V_CNDMASK_B32, WORD, &[zero, one, word]);
                self.build(attempt(self.cx), self.cx.block(), isa::V_CMP_NE_U32, Ty::BOOL, &[zero, kept])
            }
            _ => word,
        }
    }

    /// A word in a register of this bank. A copy is made in `block`, if there is one.
    fn place(&mut self, word: NodeId, bank: Bank, block: Option<u32>) -> NodeId {
        let (cx, here) = (&*self.cx, block.unwrap_or(self.cx.block()));
        let mov = match bank {
            Bank::Scalar => isa::S_MOV_B32,
            Bank::Mask => ops::for_masks(OnMasks::Move, self.cx.target.chip),
            Bank::Vector => isa::V_MOV_B32,
        };
        let ty = if bank == Bank::Mask { Ty::BOOL } else { WORD };
        let attempt = |rule, text: &str| cx.attempt(rule, None).saying(|| format!("{} {text}", cx.name_of(word)));
        match self.bank(word) {
            None if cx.graph[word].op == op::IMMEDIATE => {
                self.build(attempt(&CONSTANT, "is needed in a register"), block.unwrap_or(FLOATING), mov, ty, &[word])
            }
            None => self.cx.in_block(FLOATING, |cx| cx.intern(ops::UNDEFINED, ty, (bank == Bank::Vector).into(), &[])),
            Some(own) if own == bank && cx.graph[word].op != ops::REGISTER => word,
            Some(Bank::Scalar) if bank != Bank::Mask => {
                self.build(attempt(&TO_VECTOR, "is a scalar"), here, mov, ty, &[word])
            }
            Some(Bank::Vector) if bank == Bank::Scalar => {
                self.build(attempt(&FIRST_LANE, "is in a vector register"), here, isa::V_READFIRSTLANE_B32, ty, &[word])
            }
            _ => self.cx.misuse(ty, "a lane mask in the place of a number, or the reverse".into()),
        }
    }

    fn gather(&mut self, words: &[NodeId], bank: Bank) -> NodeId {
        let placed: Operands = words.iter().map(|&word| self.place(word, bank, None)).collect();
        if let [only] = placed[..] {
            only
        } else {
            self.cx.intern(ops::TUPLE, Ty::int(32 * placed.len() as u32), 0, &placed)
        }
    }

    fn in_bank(&mut self, id: NodeId, count: u32, bank: Bank) -> NodeId {
        let words = self.words(id, count);
        self.gather(&words, bank)
    }

    /// Whether an operand is already what the instruction will hold.
    fn is_final(&self, id: NodeId) -> bool {
        let node = &self.cx.graph[id];
        matches!(node.op, op::NONE | op::RELOCATION | ops::REGISTER) || node.ty == Ty::FLAGS
    }

    fn inline(&mut self, value: i64, kind: Kind) -> NodeId {
        let text = || {
            format!(
                "{} has such a code",
                ops::inline_float(value, kind).map_or_else(|| value.to_string(), str::to_owned)
            )
        };
        self.cx.decide(self.cx.attempt(&INLINE, self.user).saying(text));
        self.cx.intern(op::IMMEDIATE, Ty::int(kind.bits()), value, &[])
    }

    /// Tries for the instruction's one literal. `obstacle` is what else may be against it.
    fn literal(&mut self, value: i64, kind: Kind, taken: &mut Option<i64>, obstacle: Option<String>) -> Option<NodeId> {
        let word = if kind.bits() == 64 { value >> 32 } else { value };
        let fits = kind.bits() < 64 || kind == Kind::F64 && value as i32 == 0;
        let mut attempt = self.cx.attempt(&LITERAL, self.user);
        if fits && kind.bits() == 64 && (1..=64).contains(&word) {
            attempt = attempt.guard("its high word is no inline constant", false, || {
                format!("the assembler would take {word} for the whole of the double")
            });
        }
        let attempt = attempt
            .guard("it fits one word", fits, || format!("{value:#x} is a source of {} bits", kind.bits()))
            .guard("there is no other literal", taken.is_none_or(|other| other == word), || {
                taken.map_or("there is none".into(), |other| format!("{:#x} is one already", other as u32))
            })
            .guard("the encoding has room", obstacle.is_none(), || obstacle.unwrap_or_else(|| "it has".into()))
            .saying(|| format!("{:#x} follows the instruction", word as u32));
        self.cx.decide(attempt)?;
        *taken = Some(word);
        Some(self.cx.intern(op::IMMEDIATE, Ty::int(kind.bits()), value, &[]))
    }

    fn scalar_alu(&mut self, row: &Row, operands: &mut [NodeId]) {
        let skipped = usize::from(operands.first().is_some_and(|&first| self.cx.graph[first].ty == Ty::MEMORY));
        let mut literal = None;
        for (operand, kind) in operands[skipped..].iter_mut().zip(ops::sources(row)) {
            if self.is_final(*operand) || kind == Kind::K {
                continue;
            }
            let is_mask = self.cx.graph[*operand].ty == Ty::BOOL;
            let words = self.words(*operand, if is_mask { 1 } else { kind.bits().div_ceil(32) });
            let held = match self.constant(&words, 32 * words.len() as u32) {
                Some(value) if ops::is_inline(value, kind) => Some(self.inline(value, kind)),
                Some(value) => self.literal(value, kind, &mut literal, None),
                None => None,
            };
            *operand = held.unwrap_or_else(|| self.gather(&words, if is_mask { Bank::Mask } else { Bank::Scalar }));
        }
    }

    /// The operands of an access are vector registers, but for the last one or two of some forms.
    fn memory(&mut self, form: Form, operands: &mut [NodeId]) {
        let scalars = match form {
            Form::Smem | Form::Buffer => 2,
            Form::Global | Form::Scratch => 1,
            _ => 0,
        };
        for (from_end, operand) in operands.iter_mut().rev().enumerate() {
            if self.is_final(*operand) {
                continue;
            }
            let words = self.words(*operand, self.count(*operand));
            let offset = self.constant(&words, 32).filter(|&value| {
                from_end == 0 && scalars == 2 && (form == Form::Smem || ops::is_inline(value, Kind::I32))
            });
            *operand = match offset {
                Some(value) => self.immediate(value),
                None => self.gather(&words, if from_end < scalars { Bank::Scalar } else { Bank::Vector }),
            };
        }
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
                .saying(|| format!("{} is read as it is", self.cx.name_of(value)));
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

    fn vector_alu(&mut self, id: NodeId, mut row: &'static Row, operands: &[NodeId]) -> NodeId {
        let (mut op, ty, mut details) =
            (self.cx.graph[id].op, self.cx.graph[id].ty, Details::unpack(self.cx.graph[id].payload));
        let generation = self.cx.target.chip.generation;
        let is_mask = |kind: Kind| matches!(kind, Kind::Mask | Kind::Vcc);
        let mut sources = Vec::new();
        for (&operand, kind) in operands.iter().zip(ops::sources(row)) {
            let words = self.raw_words(operand, if is_mask(kind) { 1 } else { kind.bits().div_ceil(32) });
            let mut source = Source { kind, words, is_negated: false, is_absolute: false };
            if kind.is_float() {
                self.fold_signs(&mut source, row.form != Form::Vop3p && row.results.len() == 1);
            }
            source.words = source.words.iter().map(|&word| self.after_loop(word)).collect();
            sources.push(source);
        }
        if let Some(last) = sources.last_mut().filter(|_| NARROW_SOURCES.contains(&row.op))
            && let Some(value) = self.constant(&last.words, 32)
        {
            last.words[0] = self.immediate(value & 31);
        }
        if row.results[0] == Kind::S32 {
            // A scalar is the same in whichever lane is read.
            let word = sources[0].words[0];
            if !self.is_in_vectors(&sources[0]) {
                return word;
            }
            let lane = sources.get(1).map(|lane| match self.constant(&lane.words, 32) {
                Some(number) => self.immediate(number & i64::from(self.cx.target.chip.lanes - 1)),
                None => self.gather(&lane.words, Bank::Scalar),
            });
            return self.cx.copy(id, &[&[word], lane.as_slice()].concat());
        }
        let swapped = row.swapped.or(row.has(COMMUTES).then_some(op));
        if let (Some(other), [first, second, ..]) = (swapped, &sources[..])
            && let Some(other_row) =
                ops::row(other).filter(|row| row.is_short(generation) && row.spelling(generation).is_some())
            && self.is_in_vectors(first)
            && !self.is_in_vectors(second)
            && self
                .cx
                .decide(
                    self.cx.attempt(&SWAP, id).saying(|| format!("{} goes first", self.cx.name_of(second.words[0]))),
                )
                .is_some()
        {
            sources.swap(0, 1);
            (op, row) = (other, other_row);
        }
        for (index, source) in sources.iter().enumerate() {
            details.negated |= u8::from(source.is_negated) << index;
            details.absolute |= u8::from(source.is_absolute) << index;
        }
        let can_be_short = row.is_short(generation)
            && !details.is_modified()
            && sources.get(1).is_none_or(|second| self.is_in_vectors(second));
        let is_wide_shift = row.sources[..] == [Kind::I32, Kind::I64];
        let width = if generation >= Generation::Gfx10 && !is_wide_shift { 2 } else { 1 };
        let (mut used, mut literal) = (sources.iter().filter(|source| is_mask(source.kind)).count(), None);

        let mut placed = Operands::new();
        for (index, source) in sources.iter().enumerate() {
            let Source { kind, ref words, .. } = *source;
            let constant = self.constant(words, kind.bits());
            let is_pair = matches!(kind, Kind::V2I16 | Kind::V2F16);
            let lane = constant
                .filter(|&value| !is_pair || value as i16 == (value >> 16) as i16)
                .map(|value| if is_pair { value >> 16 } else { value });
            let twin = sources[..index].iter().position(|other| other.words == *words && other.kind == kind);
            let bus = || {
                format!(
                    "{}'s bus carries {width}, and {used} {} on it",
                    generation.processor(),
                    if used == 1 { "is" } else { "are" }
                )
            };
            let operand = if is_mask(kind) {
                self.place(words[0], Bank::Mask, None)
            } else if let Some(value) = lane.filter(|&value| ops::is_inline(value, kind)) {
                details.high_from_low |= u8::from(is_pair) << index;
                self.inline(value, kind)
            } else if let Some(twin) = twin {
                placed[twin]
            } else if self.is_in_vectors(source) {
                self.gather(words, Bank::Vector)
            } else if used >= width {
                let attempt = self
                    .cx
                    .attempt(&BUS, id)
                    .saying(|| format!("{} goes to a vector register: {}", self.cx.name_of(words[0]), bus()));
                self.cx.decide(attempt);
                self.gather(words, Bank::Vector)
            } else {
                used += 1;
                let has_room = generation >= Generation::Gfx10 || index == 0 && can_be_short;
                let obstacle = (!has_room).then(|| {
                    format!(
                        "on {} only the first source of the short encoding can be a literal",
                        generation.processor()
                    )
                });
                let held = constant.and_then(|value| self.literal(value, kind, &mut literal, obstacle));
                let is_register = self.cx.graph[words[0]].op == ops::REGISTER;
                held.or(is_register.then(|| words[0])).unwrap_or_else(|| self.gather(words, Bank::Scalar))
            };
            placed.push(operand);
        }
        self.cx.intern(op, ty, details.pack(), &placed)
    }
}
