//! Fills packets, most urgent instruction first. Every read in a packet sees what was there before it, unless it is `.new`.

use super::stalls;
use crate::code::urgency::{STRETCH, Urgency, Waits, members};
use crate::code::{End, Item, Purpose};
use crate::instruction::{Instruction, units};
use crate::packet::{MAX_WORDS, Packet};
use crate::passes::frame::RECORD_BYTES;
use crate::registers::{FIRST_PREDICATE, PREDICATES, SP, Units, first_name};
use crate::subtarget::Context;
use crate::table::{ALONE, Cost, LOAD, Piece, STORE, Variant, isa};
use smallvec::SmallVec;
use whyasm_rules::{Attempt, PassRule, pass_rules};

pass_rules! {
    FILL = optional Finish "hexagon.packet.fill" "An instruction joins the open packet if it waits for nothing in it, and a slot is left for it."
        llvm "VLIWPacketizerList::PacketizeMIs in CodeGen/DFAPacketizer.cpp";
    NEW_PREDICATE = optional Finish "hexagon.packet.new-predicate" "A conditional instruction shares a packet with its comparison, by reading the predicate as `.new`."
        llvm "HexagonPacketizerList::promoteToDotNew in Target/Hexagon/HexagonVLIWPacketizer.cpp";
    NEW_VALUE = optional Finish "hexagon.packet.new-value" "A store shares a packet with what it stores, by reading the register as `.new`."
        llvm "HexagonPacketizerList::canPromoteToNewValueStore in Target/Hexagon/HexagonVLIWPacketizer.cpp";
    OLD_STACK = optional Finish "hexagon.packet.old-stack" "An instruction shares a packet with `allocframe`, by counting its offset from the old stack pointer."
        llvm "HexagonPacketizerList::useCallersSP in Target/Hexagon/HexagonVLIWPacketizer.cpp";
}

/// Why an instruction stays out of a packet. Each names the index of the one in its way.
enum Obstacle {
    Reads(usize, Units),
    Writes(usize, Units),
    Memory(usize),
    Branch(usize),
    /// That one, or the instruction itself, takes a whole packet.
    Alone(usize),
    /// It finds no slot or no word, in this form.
    Slots(Instruction),
}

/// The form in which an instruction can join a packet, and the rules that give it that form.
type Admission = (Instruction, SmallVec<[(&'static PassRule, usize); 2]>);

struct Stretch<'a> {
    items: &'a mut [Item],
    /// What each reads and writes.
    registers: SmallVec<[(Units, Units); 16]>,
    version: u8,
    symbols: &'a [String],
}

pub fn run(cx: &mut Context, items: &mut [Item], symbols: &[String]) -> Vec<Item> {
    let mut packed = Vec::with_capacity(items.len());
    // Stretches of one length leave no short one at the end.
    let length = items.len().div_ceil(items.len().div_ceil(STRETCH).max(1)).max(1);
    let mut rest = items;
    while !rest.is_empty() {
        // A planned packet is not cut in two.
        let is_between =
            |&end: &usize| rest.get(end).is_none_or(|next| next.planned == 0 || next.planned != rest[end - 1].planned);
        let most = if rest.len() <= STRETCH { rest.len() } else { length };
        let end = (1..=most).rev().find(is_between).unwrap_or(most);
        let items;
        (items, rest) = rest.split_at_mut(end);
        let registers = items.iter().map(|item| (item.instruction.reads(), item.instruction.writes())).collect();
        Stretch { items, registers, version: cx.target.core.version, symbols }.fill(cx, &mut packed);
    }
    packed
}

/// The same instruction, reading its predicate as `.new`.
fn with_new_predicate(instruction: Instruction) -> Option<Instruction> {
    let row = if instruction.row.syntax.pieces.contains(&Piece::New) {
        instruction.row
    } else {
        instruction.row.variant(Variant::NewPredicate)?
    };
    Some(Instruction { row, is_new: true, ..instruction })
}

/// The same store, reading its value as `.new`.
fn with_new_value(store: Instruction) -> Option<Instruction> {
    Some(Instruction { row: store.row.variant(Variant::NewValue)?, ..store })
}

/// The same access or sum, from the stack pointer as it is before a frame of `bytes` is taken.
fn with_old_stack(instruction: Instruction, bytes: i32) -> Option<Instruction> {
    let at =
        instruction.row.syntax.extendable.filter(|&at| at > 0 && instruction.row.syntax.operands[at].letter == b'i')?;
    let mut values = instruction.values;
    values[at] = values[at].wrapping_sub(bytes + RECORD_BYTES);
    let moved = Instruction::new(instruction.row, &values, None);
    let names_stack = instruction.operands().filter(|&operand| units(operand) >> SP & 1 == 1).count();
    let is_offset = instruction.row.op == isa::ADD_I || instruction.row.has(STORE) && !instruction.row.has(LOAD);
    (is_offset
        && values[at - 1] == SP
        && names_stack == 1
        && instruction.condition().is_none()
        && !moved.is_extended
        && !instruction.is_extended)
        .then_some(moved)
}

/// Says what an instruction's new form means, by which it need not wait for another of its packet.
fn explain_bypass(attempt: Attempt, old: &Instruction, new: &Instruction) -> Attempt {
    let note = |register: String| format!("With `.new` it reads the {register} that this same packet computes.");
    if attempt.rule.id == OLD_STACK.id {
        let [old, new] = [old, new].map(|form| form.field(b'i').unwrap_or_default());
        attempt.remarking(|| {
            format!("In the packet of `allocframe` r29 is still {} higher, so offset {old} becomes {new}.", old - new)
        })
    } else if attempt.rule.id == NEW_VALUE.id {
        attempt.noting(|| note(format!("r{}", new.new_value().unwrap_or_default())))
    } else {
        attempt.noting(|| note(format!("p{}", new.values[0])))
    }
}

impl Stretch<'_> {
    fn waits(&self) -> SmallVec<[Waits; 16]> {
        let wait = |(index, item): (usize, &Item)| {
            let ((reads, writes), mut waits) = (self.registers[index], Waits::default());
            let (is_branch, is_store) = (item.is_branch(), item.instruction.row.has(STORE));
            let can_be_new = if item.instruction.condition().is_some() { PREDICATES } else { 0 }
                | if is_store { item.instruction.field(b't').map_or(0, |value| 1 << value) } else { 0 };
            for (before, earlier) in self.items[..index].iter().enumerate() {
                let (read, written) = self.registers[before];
                let conflict = earlier.access.zip(item.access).filter(|(earlier, own)| earlier.conflicts(*own));
                let is_late = earlier.is_branch()
                    || written & (reads & !can_be_new | writes) != 0
                    || conflict.is_some_and(|(earlier, own)| earlier.is_store && !own.is_store);
                let is_fenced = item.purpose == Purpose::Fence && earlier.access.is_some();
                let is_after = is_late
                    || is_branch
                    || is_fenced
                    || conflict.is_some()
                    || written & reads != 0
                    || read & writes != 0;
                waits.all |= u64::from(is_after) << before;
                waits.earlier |= u64::from(is_late) << before;
            }
            waits
        };
        self.items.iter().enumerate().map(wait).collect()
    }

    /// Whether an instruction can join the open packet, a set of indices, once all that it waits for is placed.
    fn admit(&self, cx: &Context, index: usize, open: u64) -> Result<Admission, Obstacle> {
        let (item, (reads, writes)) = (&self.items[index], self.registers[index]);
        let (mut instruction, mut rules) = (item.instruction, SmallVec::<[(&PassRule, usize); 2]>::new());
        if let Some(alone) = members(open | 1 << index).find(|&it| self.items[it].instruction.row.has(ALONE)) {
            return Err(Obstacle::Alone(alone));
        }
        let before = || members(open & ((1 << index) - 1));
        for other in before() {
            let (earlier, needed) = (&self.items[other], self.registers[other].1 & reads);
            if earlier.is_branch() && !(earlier.op() == isa::JUMP_IF && item.op() == isa::JUMP) {
                return Err(Obstacle::Branch(other));
            }
            if let Some((first, second)) =
                earlier.access.zip(item.access).filter(|(first, second)| first.conflicts(*second))
            {
                // A load comes before a store of its packet, and two plain stores happen in their order.
                let are_plain = [earlier, item].iter().all(|one| one.instruction.row.slots == 0b11);
                if !second.is_store || first.is_volatile && second.is_volatile || first.is_store && !are_plain {
                    return Err(Obstacle::Memory(other));
                }
            }
            if needed != 0 {
                let (rule, changed) = self
                    .bypass(&earlier.instruction, instruction, needed)
                    .filter(|(rule, _)| cx.journal.is_on(rule))
                    .ok_or(Obstacle::Reads(other, needed))?;
                instruction = changed;
                rules.push((rule, other));
            }
        }
        // A result under a condition can be stored only under that very one, with the predicate as it is at the same time.
        let differs = |earlier: &Instruction| earlier.condition().is_some() && earlier.is_new != instruction.is_new;
        if let Some(&(_, other)) = rules.iter().find(|&&(_, other)| differs(&self.items[other].instruction)) {
            return Err(Obstacle::Reads(other, self.registers[other].1 & reads));
        }
        for other in before().filter(|&other| self.registers[other].1 & writes != 0) {
            let earlier = &self.items[other].instruction;
            let opposite = instruction.condition().map(|(predicate, is_negated)| (predicate, !is_negated));
            if opposite.is_none() || earlier.condition() != opposite || earlier.is_new != instruction.is_new {
                return Err(Obstacle::Writes(other, self.registers[other].1 & writes));
            }
        }
        match self.packet_with(open, index, instruction).has_room(self.version) {
            true => Ok((instruction, rules)),
            false => Err(Obstacle::Slots(instruction)),
        }
    }

    /// The open packet with one more instruction, in the given form.
    fn packet_with(&self, open: u64, index: usize, instruction: Instruction) -> Packet {
        let mut packet = Packet::default();
        for member in members(open | 1 << index) {
            packet.instructions.push(if member == index { instruction } else { self.items[member].instruction });
        }
        packet
    }

    /// The rule by which an instruction gets the `needed` registers from a producer in its own packet, and its new form.
    fn bypass(
        &self,
        producer: &Instruction,
        instruction: Instruction,
        needed: Units,
    ) -> Option<(&'static PassRule, Instruction)> {
        let is_read_once = instruction.operands().filter(|&operand| units(operand) & needed != 0).count() == 1
            && instruction.row.reads & needed == 0;
        let stored = instruction.field(b't').filter(|_| instruction.row.has(STORE));
        match instruction.condition() {
            _ if !is_read_once
                || producer.condition().is_some_and(|own| instruction.condition() != Some(own))
                || producer.row.cost == Cost::Late =>
            {
                None
            }
            Some((predicate, _)) if needed == 1 << FIRST_PREDICATE << predicate => {
                Some((&NEW_PREDICATE, with_new_predicate(instruction)?))
            }
            _ if producer.row.op == isa::ALLOCFRAME && needed == 1 << SP => {
                Some((&OLD_STACK, with_old_stack(instruction, producer.values[0])?))
            }
            _ if stored.is_some_and(|value| needed == 1 << value) && producer.forwarded() == stored => {
                Some((&NEW_VALUE, with_new_value(instruction)?))
            }
            _ => None,
        }
    }

    fn describe(&self, index: usize, open: u64, obstacle: &Obstacle) -> String {
        let text = |index: usize| self.items[index].instruction.text(self.symbols);
        match *obstacle {
            Obstacle::Reads(other, units) => {
                format!("it reads {}, which `{}` writes in the last packet", first_name(units), text(other))
            }
            Obstacle::Writes(other, units) => {
                format!("it writes {}, as `{}` does in the last packet", first_name(units), text(other))
            }
            Obstacle::Memory(other) => {
                format!("it must reach memory after `{}`, which is in the last packet", text(other))
            }
            Obstacle::Branch(other) => format!("it comes after `{}`, which ends the last packet", text(other)),
            Obstacle::Alone(alone) => format!("`{}` shares its packet with nothing", text(alone)),
            Obstacle::Slots(instruction) => {
                let crowding = self.packet_with(open, index, instruction).check_room(self.version, self.symbols).err();
                format!("in the last packet, {}", crowding.map_or(String::new(), |fault| fault.message))
            }
        }
    }

    /// Whether an instruction stays out of a packet before its planned one, as it would stall that.
    fn waits_for_its_packet(&mut self, cx: &mut Context, index: usize, open: u64, last: u64) -> bool {
        let late = |reader: usize| {
            let units =
                |maker: usize| stalls::late_units(&self.items[maker].instruction, &self.items[reader].instruction);
            members(last).map(|maker| (maker, units(maker))).find(|found| found.1 != 0)
        };
        let is_early = members(open).all(|other| self.items[other].planned != self.items[index].planned);
        let Some((maker, units)) = late(index).filter(|_| is_early && members(open).all(|other| late(other).is_none()))
        else {
            return false;
        };
        let attempt = stalls::attempt(cx, [&self.items[index], &self.items[maker]], units, self.symbols);
        self.items[index].decide(cx, attempt)
    }

    /// Records whether an instruction joins the open packet, and says so.
    fn decide(&mut self, cx: &mut Context, index: usize, open: u64, obstacle: Option<&Obstacle>) -> bool {
        let is_crowded = matches!(obstacle, Some(Obstacle::Slots(_) | Obstacle::Alone(_)));
        let seen =
            |fine: &str| obstacle.map_or_else(|| fine.to_owned(), |obstacle| self.describe(index, open, obstacle));
        let together = || {
            let mut text = String::with_capacity(128);
            for other in members(open) {
                text.push_str(if text.is_empty() { "it runs together with `" } else { " and `" });
                self.items[other].instruction.write(self.symbols, &mut text);
                text.push('`');
            }
            text
        };
        let attempt = (cx.attempt(&FILL))
            .guard("it waits for nothing in the open packet", obstacle.is_none() || is_crowded, || {
                if is_crowded { "it does not".to_owned() } else { seen("it does not") }
            })
            .guard("a slot and a word are left for it", !is_crowded, || seen("they are"))
            .saying(together);
        self.items[index].decide(cx, attempt)
    }

    fn fill(mut self, cx: &mut Context, packed: &mut Vec<Item>) {
        let (waits, is_on, explain) = (self.waits(), cx.journal.is_on(&FILL), cx.journal.settings.explain);
        let (urgent, mut left, mut last) = (Urgency::of(&waits), u64::MAX >> (STRETCH - waits.len()), 0);
        let mut ready = urgent.ready_at_first;
        let is_planned = self.items.iter().any(|item| item.planned != 0);
        let first_of = |set: u64| if is_planned { members(set).next() } else { urgent.first_of(set) };
        while left != 0 {
            let (mut open, mut refused, mut words) = (0u64, 0u64, 0);
            while words < MAX_WORDS
                && let Some(index) = first_of(ready & !refused)
            {
                if open == 0 {
                    if last != 0 && explain {
                        let obstacle = self.admit(cx, index, last).err();
                        // With no obstacle, it has either been kept out for a stall or filling is off.
                        if obstacle.is_some() || !is_on {
                            self.decide(cx, index, last, obstacle.as_ref());
                        }
                    }
                } else {
                    let admission = self
                        .admit(cx, index, open)
                        .ok()
                        .filter(|_| !is_planned || !is_on || !self.waits_for_its_packet(cx, index, open, last))
                        .filter(|_| is_on && (!explain || self.decide(cx, index, open, None)));
                    let Some((instruction, rules)) = admission else {
                        refused |= 1 << index;
                        continue;
                    };
                    for (rule, producer) in rules {
                        let attempt = cx.attempt(rule).saying(|| {
                            format!("it need not wait for `{}`", self.items[producer].instruction.text(self.symbols))
                        });
                        let attempt = explain_bypass(attempt, &self.items[index].instruction, &instruction);
                        self.items[index].decide(cx, attempt);
                    }
                    self.items[index].instruction = instruction;
                }
                (open, left) = (open | 1 << index, left & !(1 << index));
                (ready, words) =
                    (urgent.ready_after(index, ready, left), words + self.items[index].instruction.words());
            }
            for index in members(open) {
                let (item, is_last) = (&mut self.items[index], open >> index == 1);
                let (starts_packet, ends) = (open.trailing_zeros() as usize == index, is_last.then_some(End::Packet));
                packed.push(Item {
                    decisions: std::mem::take(&mut item.decisions),
                    cargo: None,
                    starts_packet,
                    ends,
                    ..*item
                });
            }
            last = open;
        }
    }
}
