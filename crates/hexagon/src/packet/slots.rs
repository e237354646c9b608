//! Gives each word of a packet a slot, and puts the words in falling order of slot.

use super::{MAX_WORDS, Packet, Word, Words};
use crate::instruction::Instruction;
use crate::table::halves::Group;
use crate::table::{BRANCH, DIRECT, LOAD, SLOT3, STORE, isa};
use smallvec::SmallVec;
use std::cmp::Reverse;

const ANY: u8 = 0b1111;
const UPPER: u8 = 0b1100;
const SLOT_0: u8 = 0b0001;
const SLOT_1: u8 = 0b0010;
const SLOT_3: u8 = 0b1000;

/// For each word, a bit for each slot that it may take.
type Choices = SmallVec<[u8; 4]>;

pub(super) enum Refusal {
    /// It takes this many words.
    Length(usize),
    MemoryBesideDuplex,
    /// These words, a bit for each, have fewer slots among them than they are.
    Crowded(u32, u8),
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
            Self::Crowded(_, ANY) => "all four slots are taken".to_owned(),
            Self::Crowded(crowd, slots) => {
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

/// The smallest set of words that cannot all have a slot. By Hall's theorem, they all can if there is none.
fn crowded(choices: &[u8]) -> Option<Refusal> {
    let slots = |set: u32| {
        (0..choices.len()).filter(|index| set >> index & 1 == 1).fold(0, |slots, index| slots | choices[index])
    };
    let crowds = (1..1u32 << choices.len()).filter(|&set| slots(set).count_ones() < set.count_ones());
    crowds.min_by_key(|set| set.count_ones()).map(|set| Refusal::Crowded(set, slots(set)))
}

pub(super) fn arrange(packet: &Packet, words: &[Word], version: u8) -> Result<Words, Refusal> {
    if words.len() == 1 {
        return Ok(Words::from_slice(words));
    }
    Ok(in_falling_order(words, &choices(packet, words, version)?))
}

/// The slot of each word of an arranged packet: the highest that leaves one below it for each later word.
pub(super) fn taken(packet: &Packet, words: &[Word], version: u8) -> Vec<usize> {
    fn falling(choices: &[u8], below: usize) -> Option<Vec<usize>> {
        let Some((first, rest)) = choices.split_first() else { return Some(Vec::new()) };
        let mut allowed = (0..below).rev().filter(|slot| first >> slot & 1 == 1);
        allowed.find_map(|slot| Some([vec![slot], falling(rest, slot)?].concat()))
    }
    choices(packet, words, version).ok().and_then(|choices| falling(&choices[..words.len()], 4)).unwrap_or_default()
}

fn choices(packet: &Packet, words: &[Word], version: u8) -> Result<Choices, Refusal> {
    let plain = |word: &Word| if let Word::Plain(index) = *word { Some(&packet.instructions[index]) } else { None };
    let plain: SmallVec<[Option<&Instruction>; 4]> = words.iter().map(plain).collect();
    let branch_slots = if version >= 62 { ANY } else { UPPER };
    let usual = |word: &Word| match *word {
        Word::Plain(index) if packet.instructions[index].row.has(DIRECT) => {
            packet.instructions[index].row.slots & branch_slots
        }
        Word::Plain(index) => packet.instructions[index].row.slots,
        Word::Compound(_, half, _) if half.group == Group::Move => UPPER,
        Word::Compound(..) => branch_slots,
        Word::Duplex(..) => SLOT_0,
        Word::Padding => ANY,
    };
    let mut choices: Choices = words.iter().map(usual).collect();
    if words.iter().any(|word| matches!(word, Word::Duplex(..))) {
        if plain.iter().flatten().any(|instruction| instruction.row.slots & UPPER == 0) {
            return Err(Refusal::MemoryBesideDuplex);
        }
        // Its second slot.
        choices.push(SLOT_1);
    }
    order_memory(&plain, packet.keeps_memory_order, &mut choices)?;

    let is_branch = |&index: &usize| {
        matches!(words[index], Word::Compound(..))
            || plain[index].is_some_and(|instruction| instruction.row.has(BRANCH))
    };
    let branches: SmallVec<[usize; 2]> = (0..words.len()).filter(is_branch).collect();
    let pinned = |choices: &Choices, pins: &[(usize, u8)]| {
        let mut choices = choices.clone();
        pins.iter().for_each(|&(index, slot)| choices[index] &= slot);
        crowded(&choices).is_none().then_some(choices)
    };
    if let Some(refusal) = crowded(&choices) {
        return Err(refusal);
    }
    let mut preferring = (0..words.len()).filter(|&index| plain[index].is_some_and(|one| one.row.has(SLOT3)));
    if let [first, second] = branches[..] {
        let mut pairs =
            (0..4).rev().flat_map(|high| (0..high).rev().map(move |low| [(first, 1 << high), (second, 1 << low)]));
        choices = pairs.find_map(|pins| pinned(&choices, &pins)).ok_or(Refusal::Order("branches"))?;
    } else if let (Some(only), None) = (preferring.next(), preferring.next()) {
        choices = pinned(&choices, &[(only, SLOT_3)]).unwrap_or(choices);
    }
    Ok(choices)
}

/// Slot 1 reaches memory before slot 0, and a store goes last unless the packet asks for its written order.
fn order_memory(plain: &[Option<&Instruction>], keeps_order: bool, choices: &mut [u8]) -> Result<(), Refusal> {
    let marked = |traits| (0..plain.len()).filter(move |&index| plain[index].is_some_and(|one| one.row.has(traits)));
    let is_narrow = |index: usize| plain[index].is_some_and(|one| one.row.slots == SLOT_0);
    if let Some(narrow) = (0..plain.len()).find(|&index| is_narrow(index)) {
        let is_frame = plain[narrow].is_some_and(|one| one.row.op == isa::ALLOCFRAME);
        return match marked(STORE).find(|&store| store != narrow) {
            Some(store) if !is_frame => Err(Refusal::StoreBarred(store, narrow)),
            _ if keeps_order && marked(LOAD).any(|load| load > narrow) => Err(Refusal::Order("accesses")),
            _ => Ok(()),
        };
    }
    let accesses: SmallVec<[usize; 2]> =
        (0..plain.len()).filter(|&index| plain[index].is_some_and(Instruction::accesses_memory)).collect();
    match (&accesses[..], marked(STORE).next(), marked(LOAD).next()) {
        (&[only], ..) => choices[only] &= SLOT_0,
        ([_, _], Some(store), Some(_)) if !keeps_order => choices[store] &= SLOT_0,
        (&[first, second], store, _) if keeps_order || store.is_some() => {
            (choices[first], choices[second]) = (SLOT_1, SLOT_0)
        }
        _ => {}
    }
    Ok(())
}

/// From the top, each slot goes to the word that has the fewest others and the fewest below it.
fn in_falling_order(words: &[Word], choices: &[u8]) -> Words {
    let mut order: SmallVec<[(Word, u8); 4]> = words.iter().copied().zip(choices.iter().copied()).collect();
    order.sort_by_key(|(_, slots)| slots.count_ones());
    let mut rest = &mut order[..];
    for slot in (0..4).rev() {
        let claim =
            |slots: u8| if slots >> slot & 1 == 1 { (7 - slots.count_ones()) << slots.trailing_zeros() } else { 0 };
        if rest.iter().any(|&(_, slots)| claim(slots) > 0) {
            rest.sort_by_key(|&(_, slots)| Reverse(claim(slots)));
            rest = &mut rest[1..];
        }
    }
    order.into_iter().map(|(word, _)| word).collect()
}
