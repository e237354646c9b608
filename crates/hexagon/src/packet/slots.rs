//! Gives each word of a packet a slot, and puts the words in falling order of slot.

use super::{MAX_WORDS, Packet, Word};
use crate::table::halves::Group;
use crate::table::{BRANCH, DIRECT, LOAD, Row, SLOT3, STORE, isa};
use std::cmp::Reverse;

const ANY: u8 = 0b1111;
const UPPER: u8 = 0b1100;
const SLOT_0: u8 = 0b0001;
const SLOT_1: u8 = 0b0010;
const SLOT_3: u8 = 0b1000;

/// Two compounds and a duplex would hold six instructions, and a duplex takes two slots.
const MAX_CHOICES: usize = 7;

/// For each word, a bit for each slot that it may take. A duplex's second slot comes last.
#[derive(Clone, Copy)]
pub(super) struct Choices {
    slots: [u8; MAX_CHOICES],
    count: usize,
}

/// The plain words of each kind, a bit for each.
#[derive(Clone, Copy, Default)]
struct Kinds {
    loads: u32,
    stores: u32,
    /// They can run only in slot 0.
    narrow: u32,
    frames: u32,
    /// They can run only in slot 0 or 1.
    lower: u32,
    /// They take slot 3 where they can.
    preferring: u32,
    /// Compounds are among these.
    branches: u32,
}

pub(super) enum Refusal {
    /// It takes this many words.
    Length(usize),
    MemoryBesideDuplex,
    /// Some words have fewer slots among them than they are.
    Crowded(Choices),
    /// This store would need slot 1, which that word forbids.
    StoreBarred(usize, usize),
    /// Two of these must keep their order.
    Order(&'static str),
}

impl Refusal {
    pub fn describe(&self, packet: &Packet, words: &[Word], symbols: &[String]) -> String {
        let name = |index: usize| match words[index] {
            Word::Plain(index) | Word::Compound(.., index) => format!("`{}`", packet.instructions[index].text(symbols)),
            Word::Duplex(..) => "the duplex".to_owned(),
            Word::Padding => "`nop`".to_owned(),
        };
        match *self {
            Self::Length(length) if length > words.len() => {
                format!("a packet has at most {MAX_WORDS} words, and this takes {length}, counting constant extenders")
            }
            Self::Length(length) => format!("a packet has four slots, and this needs {length}"),
            Self::MemoryBesideDuplex => "another instruction needs slot 0 or 1, and the duplex takes both".to_owned(),
            Self::StoreBarred(store, by) => {
                format!("{} takes slot 0 and allows no store in slot 1, such as {}", name(by), name(store))
            }
            Self::Order(what) => format!("the two {what} find no slots in their order"),
            Self::Crowded(choices) => {
                let (crowd, slots) = choices.crowd();
                if slots == ANY {
                    return "all four slots are taken".to_owned();
                }
                let names: Vec<_> = (0..words.len()).filter(|index| crowd >> index & 1 == 1).map(name).collect();
                let slots: Vec<_> = (0..4).filter(|slot| slots >> slot & 1 == 1).map(|slot| slot.to_string()).collect();
                match &slots[..] {
                    [] => format!("no slot is left for {}", names.join(" and ")),
                    _ => format!("{} can run only in slot {}", names.join(" and "), slots.join(" or ")),
                }
            }
        }
    }
}

impl Choices {
    /// Whether each word can have a slot of its own.
    fn fit(&self) -> bool {
        // A bit for each set of slots that the words so far can take, and for each slot, the sets that lack it.
        let (mut sets, lacking) = (1u16, [0x5555, 0x3333, 0x0f0f, 0x00ff]);
        for &slots in &self.slots[..self.count] {
            let taking = |slot: usize| if slots >> slot & 1 == 1 { (sets & lacking[slot]) << (1 << slot) } else { 0 };
            sets = taking(0) | taking(1) | taking(2) | taking(3);
        }
        sets != 0
    }

    /// The smallest set of words that cannot all have a slot, and their slots. By Hall's theorem, there is one unless
    /// all fit.
    fn crowd(&self) -> (u32, u8) {
        let slots = |set: u32| {
            (0..self.count).filter(|index| set >> index & 1 == 1).fold(0, |slots, index| slots | self.slots[index])
        };
        let crowds = (1..1u32 << self.count).filter(|&set| slots(set).count_ones() < set.count_ones());
        crowds.min_by_key(|set| set.count_ones()).map_or((0, 0), |set| (set, slots(set)))
    }

    /// With these words held to these slots, if all still fit.
    fn pinned(mut self, pins: &[(usize, u8)]) -> Option<Self> {
        pins.iter().for_each(|&(index, slot)| self.slots[index] &= slot);
        self.fit().then_some(self)
    }
}

fn first(set: u32) -> usize {
    set.trailing_zeros() as usize
}

/// Puts the words in falling order of slot, or else leaves them as they are.
pub(super) fn arrange(packet: &Packet, words: &mut [Word], version: u8) -> Result<(), Refusal> {
    if words.len() > 1 {
        let mut choices = choices(packet, words, version)?;
        sort_falling(words, &mut choices.slots);
    }
    Ok(())
}

/// The slot of each word of an arranged packet: the highest that leaves one below it for each later word.
pub(super) fn taken(packet: &Packet, words: &[Word], version: u8) -> Vec<usize> {
    fn falling(choices: &[u8], below: usize) -> Option<Vec<usize>> {
        let Some((first, rest)) = choices.split_first() else { return Some(Vec::new()) };
        let mut allowed = (0..below).rev().filter(|slot| first >> slot & 1 == 1);
        allowed.find_map(|slot| Some([vec![slot], falling(rest, slot)?].concat()))
    }
    choices(packet, words, version)
        .ok()
        .and_then(|choices| falling(&choices.slots[..words.len()], 4))
        .unwrap_or_default()
}

pub(super) fn choices(packet: &Packet, words: &[Word], version: u8) -> Result<Choices, Refusal> {
    let (mut choices, mut kinds) = (Choices { slots: [0; MAX_CHOICES], count: words.len() }, Kinds::default());
    let branch_slots = if version >= 62 { ANY } else { UPPER };
    let mut has_duplex = false;
    for (at, word) in words.iter().enumerate() {
        choices.slots[at] = match *word {
            Word::Plain(index) => {
                let row = packet.instructions[index].row;
                kinds.note(at, row);
                if row.has(DIRECT) { row.slots & branch_slots } else { row.slots }
            }
            Word::Compound(_, half, _) => {
                kinds.branches |= 1 << at;
                if half.group == Group::Move { UPPER } else { branch_slots }
            }
            Word::Duplex(..) => {
                has_duplex = true;
                SLOT_0
            }
            Word::Padding => ANY,
        };
    }
    if has_duplex && kinds.lower != 0 {
        return Err(Refusal::MemoryBesideDuplex);
    } else if has_duplex {
        (choices.slots[words.len()], choices.count) = (SLOT_1, words.len() + 1);
    }
    kinds.order_memory(packet.keeps_memory_order, &mut choices.slots)?;
    if !choices.fit() {
        Err(Refusal::Crowded(choices))
    } else if kinds.branches.count_ones() == 2 {
        let (one, other) = (first(kinds.branches), kinds.branches.ilog2() as usize);
        let mut pairs =
            (0..4).rev().flat_map(|high| (0..high).rev().map(move |low| [(one, 1 << high), (other, 1 << low)]));
        pairs.find_map(|pins| choices.pinned(&pins)).ok_or(Refusal::Order("branches"))
    } else if kinds.preferring.is_power_of_two() {
        Ok(choices.pinned(&[(first(kinds.preferring), SLOT_3)]).unwrap_or(choices))
    } else {
        Ok(choices)
    }
}

impl Kinds {
    fn note(&mut self, at: usize, row: &Row) {
        let bit = |holds: bool| u32::from(holds) << at;
        self.branches |= bit(row.has(BRANCH));
        self.preferring |= bit(row.has(SLOT3));
        if row.slots & UPPER == 0 {
            self.lower |= 1 << at;
            self.loads |= bit(row.has(LOAD));
            self.stores |= bit(row.has(STORE));
            self.narrow |= bit(row.slots == SLOT_0);
            self.frames |= bit(row.op == isa::ALLOCFRAME);
        }
    }

    /// Slot 1 reaches memory before slot 0, and a store goes last unless the packet asks for its written order.
    fn order_memory(&self, keeps_order: bool, choices: &mut [u8]) -> Result<(), Refusal> {
        let (Self { loads, stores, .. }, narrow) = (*self, first(self.narrow));
        if self.narrow != 0 {
            return match stores & !(1 << narrow) {
                others @ 1.. if self.frames >> narrow & 1 == 0 => Err(Refusal::StoreBarred(first(others), narrow)),
                _ if keeps_order && loads >> narrow > 1 => Err(Refusal::Order("accesses")),
                _ => Ok(()),
            };
        }
        let accesses = loads | stores;
        match accesses.count_ones() {
            1 => choices[first(accesses)] &= SLOT_0,
            2 if loads != 0 && stores != 0 && !keeps_order => choices[first(stores)] &= SLOT_0,
            2 if keeps_order || stores != 0 => {
                (choices[first(accesses)], choices[accesses.ilog2() as usize]) = (SLOT_1, SLOT_0)
            }
            _ => {}
        }
        Ok(())
    }
}

/// From the top, each slot goes to the word that has the fewest others and the fewest below it.
fn sort_falling(words: &mut [Word], choices: &mut [u8]) {
    sort_by_slots(words, choices, u8::count_ones);
    let mut placed = 0;
    for slot in (0..4).rev() {
        if placed + 1 < words.len() && choices[placed..words.len()].iter().any(|slots| slots >> slot & 1 == 1) {
            let claim =
                |slots: u8| if slots >> slot & 1 == 1 { (7 - slots.count_ones()) << slots.trailing_zeros() } else { 0 };
            sort_by_slots(&mut words[placed..], &mut choices[placed..], |slots| Reverse(claim(slots)));
            placed += 1;
        }
    }
}

/// Sorts the words with their choices. Those of one key keep their order.
fn sort_by_slots<K: Ord>(words: &mut [Word], choices: &mut [u8], key: impl Fn(u8) -> K) {
    for mut at in 1..words.len() {
        while at > 0 && key(choices[at]) < key(choices[at - 1]) {
            words.swap(at - 1, at);
            choices.swap(at - 1, at);
            at -= 1;
        }
    }
}
