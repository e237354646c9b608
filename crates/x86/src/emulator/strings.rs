//! SSE4.2's comparison of strings.

use super::flags::Flags;
use super::vector::Vector;

pub struct Matches {
    /// One for each element of the second string.
    bits: u32,
    count: usize,
    takes_last: bool,
    pub flags: Flags,
}

impl Matches {
    /// Without lengths, a string ends at its first zero.
    pub fn of(strings: [Vector; 2], lengths: Option<[i32; 2]>, control: usize) -> Self {
        let (size, count) = if control & 1 == 0 { (1, 16) } else { (2, 8) };
        let at = |string: usize, index| strings[string].number(size, index, control & 2 != 0);
        let [first, second] = [0, 1].map(|string| match lengths {
            Some(lengths) => (lengths[string].unsigned_abs() as usize).min(count),
            None => (0..count).take_while(|&index| at(string, index) != 0).count(),
        });
        let is_equal = |a: usize, b: usize| a < first && b < second && at(0, a) == at(1, b);
        let is_match = |index: usize| match control >> 2 & 3 {
            0 => (0..first).any(|member| is_equal(member, index)),
            1 => {
                index < second
                    && (0..first / 2).any(|pair| (at(0, 2 * pair)..=at(0, 2 * pair + 1)).contains(&at(1, index)))
            }
            2 => is_equal(index, index) || index >= first.max(second),
            _ => (0..first.min(count - index)).all(|offset| is_equal(offset, index + offset)),
        };
        let inverted = [0, count, 0, second][control >> 4 & 3];
        let bits = (0..count).map(|index| u32::from(is_match(index) != (index < inverted)) << index).sum();
        let flags = Flags {
            carry: bits != 0,
            zero: second < count,
            sign: first < count,
            overflow: bits & 1 == 1,
            parity: false,
        };
        Self { bits, count, takes_last: control & 64 != 0, flags }
    }

    pub fn index(&self) -> u64 {
        match self.bits {
            0 => self.count as u64,
            bits if self.takes_last => bits.ilog2().into(),
            bits => bits.trailing_zeros().into(),
        }
    }

    /// The bit that asks for the last index asks here for whole lanes.
    pub fn mask(&self) -> Vector {
        if self.takes_last {
            return Vector::of(16, 16 / self.count, |index| u64::MAX * u64::from(self.bits >> index & 1));
        }
        Vector::default().with(4, 0, self.bits.into())
    }
}
