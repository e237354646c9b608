//! The contents of one object. Only what has been written takes room, so an object may be huge.

use super::Scalar;
use num_bigint::BigUint;
use std::collections::BTreeMap;
use std::ops::Range;

const PAGE_BYTES: u64 = 64;

/// Bounds the search for a note that starts before a range and reaches into it.
const MAX_NOTED_BYTES: u64 = 16;

/// The masks go by bit, because the lanes of a vector can be narrower than a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Byte {
    pub value: u8,
    /// The bits that may have either value, the poison ones among them.
    pub unknown: u8,
    pub poison: u8,
}

impl Byte {
    pub(super) const UNKNOWN: Self = Self { value: 0, unknown: u8::MAX, poison: 0 };

    fn known(value: u8) -> Self {
        Self { value, ..Self::default() }
    }
}

/// A run of bytes, with the lanes in it that have a note, by offset.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    pub bytes: Vec<Byte>,
    pub noted: Vec<(u64, Scalar)>,
}

impl Chunk {
    pub fn filled(length: u64, byte: Byte) -> Self {
        Self { bytes: vec![byte; length as usize], noted: Vec::new() }
    }

    pub fn known(bytes: &[u8]) -> Self {
        Self { bytes: bytes.iter().copied().map(Byte::known).collect(), noted: Vec::new() }
    }

    /// The index of the first byte that correct machine code could not have left.
    pub fn first_difference(&self, actual: &[u8]) -> Option<u64> {
        let differs = |(byte, actual): (&Byte, &u8)| (byte.value ^ actual) & !byte.unknown != 0;
        let wrong_byte = self.bytes.iter().zip(actual).position(differs).map(|index| index as u64);
        let wrong_lane = self.noted.iter().find(|(at, lane)| {
            !lane.allows(&BigUint::from_bytes_le(&actual[*at as usize..][..lane.width as usize / 8]))
        });
        wrong_byte.into_iter().chain(wrong_lane.map(|(at, _)| *at)).min()
    }
}

#[derive(Clone, Debug)]
pub struct Region {
    pub writable: bool,
    /// False between `lifetime.end` and `lifetime.start`.
    pub alive: bool,
    /// Repeats through the bytes that have not been written. They are unknown if it is empty.
    pattern: Vec<u8>,
    pages: BTreeMap<u64, Box<[Byte]>>,
    noted: BTreeMap<u64, Scalar>,
    /// By page, a bit for each byte that a store has changed, and one for each that an invariant load has read.
    marks: BTreeMap<u64, [u64; 2]>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Changed,
    Invariant,
}

fn end_of(at: u64, lane: &Scalar) -> u64 {
    at.saturating_add(u64::from(lane.width / 8))
}

fn initial(pattern: &[u8], offset: u64) -> Byte {
    offset.checked_rem(pattern.len() as u64).map_or(Byte::UNKNOWN, |index| Byte::known(pattern[index as usize]))
}

impl Region {
    pub fn new(pattern: Vec<u8>, writable: bool) -> Self {
        Self { writable, alive: true, pattern, pages: BTreeMap::new(), noted: BTreeMap::new(), marks: BTreeMap::new() }
    }

    /// The room that it takes, in units of a few hundred bytes.
    pub fn weight(&self) -> usize {
        1 + self.pages.len() + self.noted.len()
    }

    pub fn clear(&mut self) {
        self.pattern = vec![0];
    }

    pub fn starts_unknown(&self) -> bool {
        self.pattern.is_empty()
    }

    pub fn written(&self) -> impl Iterator<Item = Range<u64>> {
        self.pages.keys().map(|page| page * PAGE_BYTES..(page * PAGE_BYTES).saturating_add(PAGE_BYTES))
    }

    pub fn byte(&self, at: u64) -> Byte {
        match self.pages.get(&(at / PAGE_BYTES)) {
            Some(page) => page[(at % PAGE_BYTES) as usize],
            None => initial(&self.pattern, at),
        }
    }

    /// Gives whether the byte now has both marks.
    pub fn mark(&mut self, at: u64, mark: Mark) -> bool {
        let marks = self.marks.entry(at / PAGE_BYTES).or_default();
        marks[mark as usize] |= 1 << (at % PAGE_BYTES);
        (marks[0] & marks[1]) >> (at % PAGE_BYTES) & 1 != 0
    }

    pub fn read(&self, range: Range<u64>) -> Chunk {
        let whole = self.noted.range(range.clone()).filter(|&(&at, lane)| end_of(at, lane) <= range.end);
        let noted = whole.map(|(at, lane)| (at - range.start, lane.clone())).collect();
        Chunk { bytes: range.map(|at| self.byte(at)).collect(), noted }
    }

    pub fn write(&mut self, start: u64, chunk: Chunk) {
        let end = start.saturating_add(chunk.bytes.len() as u64);
        let nearby = start.saturating_sub(MAX_NOTED_BYTES)..end;
        self.noted.extract_if(nearby, |&at, lane| end_of(at, lane) > start).for_each(drop);
        for (at, byte) in (start..end).zip(chunk.bytes) {
            let within = at % PAGE_BYTES;
            let fresh = || (0..PAGE_BYTES).map(|index| initial(&self.pattern, at - within + index)).collect();
            self.pages.entry(at / PAGE_BYTES).or_insert_with(fresh)[within as usize] = byte;
        }
        let noted = chunk.noted.into_iter().filter(|(_, lane)| end_of(0, lane) <= MAX_NOTED_BYTES);
        self.noted.extend(noted.map(|(at, lane)| (start.saturating_add(at), lane)));
    }
}
