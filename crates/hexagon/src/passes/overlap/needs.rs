//! What each instruction of a loop needs: a slot, and a distance in cycles from others, of its own round or an earlier one.

use super::body::{Body, MAX_STAGES, Pointer, base_of};
use crate::code::memory::{Access, Sums};
use crate::code::ops::{FLAGS, KEEPS_A_WORD, high_word, is_copy, overwritten, row_of_inst};
use crate::instruction::{Instruction, MAX_OPERANDS};
use crate::table::{ALONE, Cost, Kind, LOAD, STORE, Variant, isa};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::mir::{Function, Inst, Operand, VReg};

#[derive(Clone, Copy)]
pub struct Wait {
    pub from: usize,
    pub to: usize,
    /// How many rounds after the first the second comes.
    pub rounds: i32,
    pub cycles: i32,
    /// The two may also share a packet, by `.new`.
    pub may_share: bool,
}

impl Wait {
    fn is_for_result(&self) -> bool {
        self.cycles > 0 && self.rounds == 0
    }

    /// The least that the second's time may exceed the first's, if a round starts every `interval` cycles.
    pub fn least(&self, interval: i32) -> i32 {
        (if self.may_share { 0 } else { self.cycles }) - self.rounds * interval
    }
}

#[derive(Clone)]
pub struct Needs {
    /// What stands for each in a packet. The step of a pointer has none if its one access does it.
    pub forms: Vec<Option<Instruction>>,
    /// Such steps, each with that access.
    pub riders: Vec<(usize, usize)>,
    pub waits: Vec<Wait>,
    /// For each instruction, the indices of the waits that end at it, and of those that start.
    pub before: Vec<SmallVec<[u32; 6]>>,
    pub after: Vec<SmallVec<[u32; 6]>>,
}

/// It has the constants, which may take an extender, but no real registers.
fn form(inst: &Inst) -> Instruction {
    let Some(row) = row_of_inst(inst) else { return Instruction::of(isa::MOVE, &[]) };
    let (mut values, mut symbol) = ([0; MAX_OPERANDS], None);
    for (value, operand) in values.iter_mut().zip(&inst.operands) {
        match *operand {
            Operand::Imm(constant) => *value = constant as i32,
            Operand::Symbol(index, _) => symbol = Some(index),
            _ => {}
        }
    }
    Instruction::new(row, &values, symbol)
}

/// The index of the operand that defines a value.
fn place_of(maker: &Inst, value: VReg) -> Option<usize> {
    (0..maker.operands.len()).find(|&at| maker.reg_operand(at).is_some_and(|it| it.vreg == value))
}

/// Whether an operand is the high or the low word of a pair, if it is only one of them.
fn half(inst: &Inst, at: usize) -> Option<bool> {
    let at = inst.def_tied_to(at).and_then(|def| place_of(inst, def.vreg)).unwrap_or(at);
    let is_word = row_of_inst(inst)?.syntax.operands.get(at)?.kind == Kind::Word;
    is_word.then_some(inst.detail[FLAGS] & high_word(at) != 0)
}

/// The cycles from a value to the reader that has it as operand `at`, and whether that can have it as `.new`.
pub fn latency(maker: &Inst, value: VReg, reader: &Inst, at: usize) -> (i32, bool) {
    let Some((made, place)) = row_of_inst(maker).zip(place_of(maker, value)) else { return (1, false) };
    if maker.detail[FLAGS] & KEEPS_A_WORD != 0 && half(reader, at).is_some_and(|it| Some(it) != half(maker, place)) {
        return (0, false);
    }
    let Some(&result) = made.syntax.operands.get(place) else { return (1, false) };
    let Some((row, &operand)) = row_of_inst(reader).and_then(|row| Some((row, row.syntax.operands.get(at)?))) else {
        return (made.latencies(result)[0] as i32, false);
    };
    let is_stored = row.has(STORE) && operand.letter == b't' && result.kind == Kind::Word && place == 0;
    let may_share = is_stored && row.variant(Variant::NewValue).is_some() || row.syntax.is_conditional && at == 0;
    let is_prompt = !made.syntax.is_conditional && made.cost != Cost::Late;
    (made.latencies(result)[usize::from(row.reads_early(operand))] as i32, may_share && is_prompt)
}

impl Needs {
    /// Every wait within a round leads to a later instruction of the body.
    pub fn of(function: &Function, body: &Body, advances: bool) -> Self {
        let (forms, pointers) = (body.steps.iter().map(|step| Some(form(&step.inst))).collect(), body.pointers());
        let lists = vec![SmallVec::new(); body.steps.len()];
        let mut needs = Self { forms, riders: Vec::new(), waits: Vec::new(), before: lists.clone(), after: lists };
        needs.add_values(body, &pointers);
        needs.add_memory(function, body, &pointers);
        for pointer in body.params.iter().filter_map(|param| pointers.get(param)).filter(|_| advances) {
            needs.add_rider(body, pointer);
        }
        needs
    }

    fn add(&mut self, [from, to]: [usize; 2], rounds: i32, (cycles, may_share): (i32, bool)) {
        if from != to || cycles > 1 {
            self.after[from].push(self.waits.len() as u32);
            self.before[to].push(self.waits.len() as u32);
            self.waits.push(Wait { from, to, rounds, cycles, may_share });
        }
    }

    /// A value is read once it is made, and before its register is written again.
    fn add_values(&mut self, body: &Body, pointers: &FxHashMap<VReg, Pointer>) {
        let (makers, roots) = (body.makers(), body.roots());
        let root = |value: VReg| *roots.get(&value).unwrap_or(&value);
        let next: FxHashMap<VReg, VReg> = body.params.iter().copied().zip(body.next.iter().copied()).collect();
        let overwriting = body.steps.iter().enumerate().filter_map(|(at, it)| Some((overwritten(&it.inst)?.2, at)));
        let overwriters: FxHashMap<VReg, usize> = overwriting.collect();
        for (reader, step) in body.steps.iter().enumerate() {
            for (at, value) in step.needs() {
                let (made, rounds) = next.get(&value).map_or((value, 0), |&made| (made, 1));
                if let Some(&maker) = makers.get(&made) {
                    let (cycles, may_share) = latency(&body.steps[maker].inst, made, &step.inst, at);
                    self.add([maker, reader], rounds, (cycles, may_share && !pointers.contains_key(&made)));
                }
                let (again, rounds) = next.get(&root(value)).map_or((root(value), 1), |&next| (root(next), 0));
                makers.get(&again).into_iter().for_each(|&maker| self.add([reader, maker], rounds, (0, false)));
                overwriters.get(&value).into_iter().for_each(|&writer| self.add([reader, writer], 0, (0, false)));
            }
        }
    }

    fn add_memory(&mut self, function: &Function, body: &Body, pointers: &FxHashMap<VReg, Pointer>) {
        let (makers, sums) = (body.makers(), Sums::default());
        let found =
            body.steps.iter().enumerate().filter_map(|(at, it)| Some((at, Access::of(function, &sums, &it.inst)?)));
        let accesses: Vec<(usize, Access)> = found.collect();
        let is_plain =
            |at: usize| row_of_inst(&body.steps[at].inst).is_some_and(|row| row.slots == 0b11 && !row.has(LOAD));
        for &(to, second) in &accesses {
            let step = second.base_value().map_or(Some(0), |base| match pointers.get(&base) {
                None if !makers.contains_key(&base) && !body.params.contains(&base) => Some(0),
                pointer => pointer.map(|pointer| pointer.step),
            });
            let later =
                |rounds: i32| if rounds == 0 { second } else { second.moved(step.map(|it| it.wrapping_mul(rounds))) };
            for &(from, first) in
                accesses.iter().filter(|(_, first)| first.is_store || second.is_store || first.is_volatile)
            {
                if let Some(rounds) =
                    (i32::from(from >= to)..=MAX_STAGES).find(|&rounds| first.conflicts(later(rounds)))
                {
                    let is_ordered = !(first.is_volatile && second.is_volatile)
                        && (!first.is_store || is_plain(from) && is_plain(to));
                    self.add([from, to], rounds, ((!is_ordered).into(), false));
                }
            }
        }
    }

    fn add_rider(&mut self, body: &Body, pointer: &Pointer) {
        let is_user = |&at: &usize| base_of(&body.steps[at].inst).is_some_and(|base| base.1 == pointer.before);
        let mut users = (0..body.steps.len()).filter(is_user);
        let (Some(access), None) = (users.next(), users.next()) else { return };
        let advancing = self.forms[access].filter(|form| form.field(b'i') == Some(0) && body.steps[access].floats);
        let ranges = advancing.and_then(|form| form.row.variant(Variant::PostIncrement)).map(|row| row.syntax.operands);
        let fits =
            ranges.into_iter().flatten().any(|it| it.range().is_some_and(|range| range.holds(pointer.step.into())));
        if fits && self.before[pointer.at].is_empty() && self.after[pointer.at].is_empty() {
            self.forms[pointer.at] = None;
            self.riders.push((pointer.at, access));
        }
    }

    /// How many values of its own round an instruction waits for.
    pub fn inputs(&self, at: usize) -> usize {
        self.before[at].iter().filter(|&&it| self.waits[it as usize].is_for_result()).count()
    }

    pub fn has_readers(&self, at: usize) -> bool {
        self.after[at].iter().any(|&it| self.waits[it as usize].is_for_result())
    }

    /// The fewest packets that have slots for all, and what has the fewest to spare.
    pub fn least_packets(&self) -> (i32, &'static str) {
        const SHARES: [(u8, &str); 4] = [
            (0b1111, "a packet has four words"),
            (0b0011, "a packet reaches memory at most twice"),
            (0b1100, "a packet has two slots for shifts, multiplications and the like"),
            (0b0001, "a packet changes memory in place at most once"),
        ];
        let packets = |(slots, limit): (u8, &'static str)| {
            let forms = self.forms.iter().flatten().filter(|form| form.row.slots & !slots == 0);
            let count: usize = forms.map(|form| if slots == 0b1111 { form.words() } else { 1 }).sum();
            (count.div_ceil(slots.count_ones() as usize) as i32, limit)
        };
        SHARES.into_iter().map(packets).max_by_key(|found| found.0).unwrap_or_default()
    }
}

/// Whether an instruction can be planned: it is one real instruction, or a copy.
pub fn is_plannable(inst: &Inst) -> bool {
    row_of_inst(inst).is_some_and(|row| !row.has(ALONE)) || is_copy(inst)
}
