//! What the checker knows: which locations are sure to hold which values.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::mir::{Reg, VReg};
use crate::regalloc::program::Program;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// By its first unit.
    Reg(u16),
    Slot(u32),
    /// For a parameter that every path so far has left undefined.
    Everywhere,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Reg(unit) => write!(f, "register {unit}"),
            Self::Slot(slot) => write!(f, "slot {slot}"),
            Self::Everywhere => f.write_str("any location"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub value: VReg,
    pub location: Location,
}

/// What holds on both of two paths. All three lists are sorted.
pub fn common(left: &[Fact], right: &[Fact]) -> Vec<Fact> {
    let implies = |facts: &[Fact], fact: &Fact| {
        facts.binary_search(fact).is_ok()
            || facts.binary_search(&Fact { location: Location::Everywhere, ..*fact }).is_ok()
    };
    let from_left = left.iter().filter(|fact| implies(right, fact));
    let mut both: Vec<Fact> = from_left.chain(right.iter().filter(|fact| implies(left, fact))).copied().collect();
    both.sort_unstable();
    both.dedup();
    both
}

/// The values in one location, each with the bytes of it that are there. An argument and its parameter can be in
/// one location together.
type Contents = SmallVec<[(VReg, u16); 2]>;

pub struct Facts<'a> {
    program: &'a Program<'a>,
    contents: FxHashMap<Location, Contents>,
    everywhere: FxHashSet<VReg>,
    widest: u16,
}

impl<'a> Facts<'a> {
    pub fn new(program: &'a Program<'a>, known: &[Fact]) -> Self {
        let widest = program.file.classes.iter().map(|class| class.width).max().unwrap_or(1);
        let mut facts = Self { program, contents: FxHashMap::default(), everywhere: FxHashSet::default(), widest };
        for &Fact { value, location } in known {
            if location == Location::Everywhere {
                facts.everywhere.insert(value);
            } else {
                facts.contents.entry(location).or_default().push((value, program.bytes(value)));
            }
        }
        facts
    }

    /// Every fact in order, with the bytes for which it holds.
    pub fn list(&self) -> Vec<(Fact, u16)> {
        let mut list: Vec<_> =
            self.everywhere.iter().map(|&value| (Fact { value, location: Location::Everywhere }, u16::MAX)).collect();
        for (&location, contents) in &self.contents {
            list.extend(contents.iter().map(|&(value, bytes)| (Fact { value, location }, bytes)));
        }
        list.sort_unstable();
        list
    }

    pub fn holds(&self, location: Location, value: VReg) -> bool {
        let whole = (value, self.program.bytes(value));
        self.contents.get(&location).is_some_and(|contents| contents.contains(&whole))
            || self.everywhere.contains(&value)
    }

    /// Forgets every value that has a part in these units.
    pub fn destroy(&mut self, reg: Reg, width: u16) {
        for first in (reg.0 + 1).saturating_sub(self.widest)..reg.0 + width {
            if let Some(contents) = self.contents.get_mut(&Location::Reg(first)) {
                contents.retain(|(value, _)| first + self.program.width(*value) <= reg.0);
            }
        }
    }

    pub fn define(&mut self, value: VReg, reg: Reg) {
        self.write(Location::Reg(reg.0), self.program.width(value), smallvec![(value, self.program.bytes(value))]);
    }

    fn write(&mut self, to: Location, width: u16, contents: Contents) {
        if let Location::Reg(unit) = to {
            self.destroy(Reg(unit), width);
        }
        self.contents.insert(to, contents);
    }

    /// A move carries whatever is there, not just the value that it names, but only with that value's size.
    pub fn copy(&mut self, named: VReg, to: Location, from: Location) {
        let (width, bytes) = (self.program.width(named), self.program.bytes(named));
        let there = self.contents.get(&from).into_iter().flatten();
        let carried = there.filter(|&&(value, _)| self.program.width(value) == width);
        self.write(to, width, carried.map(|&(value, kept)| (value, kept.min(bytes))).collect());
    }

    /// Narrower values inside the two registers change sides with them.
    pub fn swap(&mut self, named: VReg, left: Reg, right: Reg) {
        let (width, bytes) = (self.program.width(named), self.program.bytes(named));
        let mut carried = Vec::new();
        for (from, to) in [(left, right), (right, left)] {
            for offset in 0..width {
                for &(value, kept) in self.contents.get(&Location::Reg(from.0 + offset)).into_iter().flatten() {
                    if offset + self.program.width(value) <= width {
                        let kept = if self.program.width(value) == width { kept.min(bytes) } else { kept };
                        carried.push((Location::Reg(to.0 + offset), (value, kept)));
                    }
                }
            }
        }
        self.destroy(left, width);
        self.destroy(right, width);
        carried.into_iter().for_each(|(location, content)| self.contents.entry(location).or_default().push(content));
    }
}
