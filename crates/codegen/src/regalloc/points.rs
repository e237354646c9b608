//! Sets of points, a bit for each, which tell when a register unit is taken.

use super::flow::Point;
use super::lifetimes::Span;
use crate::mir::{Reg, RegSet};

#[derive(Default)]
pub struct Points {
    words: Vec<u64>,
    /// A bit for each word that has any, so that a search strides over long gaps.
    summary: Vec<u64>,
}

impl Points {
    /// Takes time by the points below `end`, which must be all that it has.
    pub fn clear(&mut self, end: Point) {
        for (high, bits) in self.summary.iter_mut().enumerate().take(end as usize / (64 * 64) + 1) {
            while *bits != 0 {
                self.words[64 * high + bits.trailing_zeros() as usize] = 0;
                *bits &= *bits - 1;
            }
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, span: Span) {
        let (first, last) = (span.start as usize / 64, (span.end - 1) as usize / 64);
        if last >= self.words.len() {
            self.grow(last + 1);
        }
        let mut bits = u64::MAX << (span.start % 64);
        for index in first..last {
            self.add(index, std::mem::replace(&mut bits, u64::MAX));
        }
        self.add(last, bits & u64::MAX >> (63 - (span.end - 1) % 64));
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        self.words.resize(words, 0);
        self.summary.resize(words.div_ceil(64), 0);
    }

    fn add(&mut self, index: usize, bits: u64) {
        self.words[index] |= bits;
        self.summary[index / 64] |= 1 << (index % 64);
    }

    pub fn contains(&self, point: Point) -> bool {
        self.words.get(point as usize / 64).is_some_and(|word| word >> (point % 64) & 1 == 1)
    }

    #[inline]
    pub fn first_in(&self, span: Span) -> Option<Point> {
        let point = match self.words.get(span.start as usize / 64)? >> (span.start % 64) {
            0 if span.end <= (span.start | 63) + 1 => return None,
            0 => self.first_after_word(span)?,
            bits => span.start + bits.trailing_zeros(),
        };
        (point < span.end).then_some(point)
    }

    /// The first point beyond the word where the span starts, if the search meets one before it is past the span.
    #[inline(never)]
    fn first_after_word(&self, span: Span) -> Option<Point> {
        let mut index = span.start / 64 + 1;
        while 64 * index < span.end {
            let bits = self.summary.get(index as usize / 64)? >> (index % 64);
            if bits != 0 {
                index += bits.trailing_zeros();
                return Some(64 * index + self.words[index as usize].trailing_zeros());
            }
            index = (index | 63) + 1;
        }
        None
    }
}

/// A set of points for each unit.
#[derive(Default)]
pub struct Schedule {
    by_unit: Vec<Points>,
    /// The units that have any.
    pub used: RegSet,
    end: Point,
}

impl Schedule {
    /// Empties it, for points below `end`.
    pub fn reset(&mut self, unit_count: usize, end: Point) {
        for unit in self.used.units() {
            self.by_unit[usize::from(unit.0)].clear(self.end);
        }
        (self.used, self.end) = (RegSet::EMPTY, end);
        if self.by_unit.len() < unit_count {
            self.by_unit.resize_with(unit_count, Points::default);
        }
    }

    pub fn of(&self, unit: Reg) -> &Points {
        &self.by_unit[usize::from(unit.0)]
    }

    pub fn of_mut(&mut self, unit: Reg) -> &mut Points {
        self.used.insert(unit);
        &mut self.by_unit[usize::from(unit.0)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_first_point_across_words_and_gaps() {
        let taken = [(3, 5), (63, 65), (128, 320), (4095, 4097), (20_000, 20_001)];
        let mut points = Points::default();
        taken.iter().for_each(|&(start, end)| points.insert(Span { start, end }));
        let edges = || taken.iter().flat_map(|&(start, end)| [start - 1, start, end - 1, end, end + 64]);
        for (start, end) in edges().flat_map(|start| edges().map(move |end| (start, end))) {
            let expected = (start..end).find(|point| taken.iter().any(|&(from, to)| (from..to).contains(point)));
            assert_eq!(points.first_in(Span { start, end }), expected, "{start}..{end}");
        }
        points.clear(20_001);
        assert_eq!(points.first_in(Span { start: 0, end: 30_000 }), None);
    }
}
