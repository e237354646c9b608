//! Integer arithmetic on the lanes of vectors.

use super::step::{Handled, Step};
use super::vector::{Vector, saturated, split_floats, split_lanes};

/// It takes two lanes and their size in bytes.
type Arithmetic = fn(i128, i128, usize) -> i128;

/// By the middle of the mnemonic, with whether the lanes are signed.
const ARITHMETIC: [(&str, bool, Arithmetic); 21] = [
    ("add", false, |a, b, _| a + b),
    ("sub", false, |a, b, _| a - b),
    ("adds", true, |a, b, size| saturated(a + b, size, true)),
    ("subs", true, |a, b, size| saturated(a - b, size, true)),
    ("addus", false, |a, b, size| saturated(a + b, size, false)),
    ("subus", false, |a, b, size| saturated(a - b, size, false)),
    ("mins", true, |a, b, _| a.min(b)),
    ("maxs", true, |a, b, _| a.max(b)),
    ("minu", false, |a, b, _| a.min(b)),
    ("maxu", false, |a, b, _| a.max(b)),
    ("cmpeq", false, |a, b, _| -i128::from(a == b)),
    ("cmpgt", true, |a, b, _| -i128::from(a > b)),
    ("mull", true, |a, b, _| a * b),
    ("mulh", true, |a, b, _| (a * b) >> 16),
    ("mulhu", false, |a, b, _| a.wrapping_mul(b) >> 16),
    ("mulhrs", true, |a, b, _| (a * b + (1 << 14)) >> 15),
    ("avg", false, |a, b, _| (a + b + 1) >> 1),
    ("sign", true, |a, b, _| a * b.signum()),
    ("sllv", false, |a, b, _| a << b.min(64)),
    ("srlv", false, |a, b, _| a >> b.min(64)),
    ("srav", true, |a, b, _| a >> (b as u128).min(64)),
];

/// Where the pair that a horizontal operation joins lies: in which input, and from which lane on.
pub fn neighbours(index: usize, size: usize) -> (usize, usize) {
    let pairs = 8 / size;
    (index / pairs % 2, 2 * (index / pairs / 2 * pairs + index % pairs))
}

impl Step<'_, '_, '_> {
    fn pairwise(&mut self, size: usize, lane: impl Fn(&Vector, &Vector, usize) -> i128) -> Handled {
        let (a, b) = self.sources(self.length())?;
        self.give_lanes(size, |index| lane(&a, &b, index) as u64)
    }

    fn bitwise(&mut self, combine: fn(u64, u64) -> u64) -> Handled {
        self.pairwise(8, |a, b, index| combine(a.lane(8, index), b.lane(8, index)).into())
    }

    pub fn lanewise(&mut self, name: &str) -> Handled {
        let products = |size, [x, y]: [bool; 2]| {
            move |a: &Vector, b: &Vector, index: usize| a.number(size, index, x) * b.number(size, index, y)
        };
        match name.strip_prefix('p').or(split_floats(name).map(|found| found.0)) {
            Some("and") => self.bitwise(|a, b| a & b),
            Some("andn") => self.bitwise(|a, b| !a & b),
            Some("or") => self.bitwise(|a, b| a | b),
            Some("xor") => self.bitwise(|a, b| a ^ b),
            Some("muldq" | "muludq") => {
                self.pairwise(8, |a, b, index| products(4, [name == "pmuldq"; 2])(a, b, 2 * index))
            }
            Some("maddwd") => {
                self.pairwise(4, |a, b, index| (0..2).map(|it| products(2, [true; 2])(a, b, 2 * index + it)).sum())
            }
            Some("maddubsw") => self.pairwise(2, |a, b, index| {
                saturated((0..2).map(|it| products(1, [false, true])(a, b, 2 * index + it)).sum(), 2, true)
            }),
            Some("sadbw") => self.pairwise(8, |a, b, index| {
                (8 * index..8 * index + 8).map(|it| i128::from(a.lane(1, it).abs_diff(b.lane(1, it)))).sum()
            }),
            Some("hminposuw") => {
                let value = self.source(16)?;
                let (least, place) = (0..8).map(|index| (value.lane(2, index), index as u64)).min().unwrap_or_default();
                self.give_vector(16, Vector::default().with(4, 0, place << 16 | least))
            }
            Some(rest) if name.starts_with('p') => {
                split_lanes(rest).map_or(Ok(false), |(stem, size)| self.arithmetic(stem, size))
            }
            _ => Ok(false),
        }
    }

    fn arithmetic(&mut self, stem: &str, size: usize) -> Handled {
        let find = |stem: &str| ARITHMETIC.iter().find(|known| known.0 == stem);
        if let Some(&(_, is_signed, compute)) = find(stem) {
            self.pairwise(size, |a, b, it| compute(a.number(size, it, is_signed), b.number(size, it, is_signed), size))
        } else if let Some(&(_, _, compute)) = stem.strip_prefix('h').filter(|rest| !rest.ends_with('v')).and_then(find)
        {
            self.pairwise(size, |a, b, index| {
                let (input, first) = neighbours(index, size);
                compute([a, b][input].number(size, first, true), [a, b][input].number(size, first + 1, true), size)
            })
        } else if let Some(&(_, is_signed, compute)) = find(&[stem, "v"].concat()) {
            // Every lane shifts by the same count: an immediate, or the whole low half of a register.
            let (value, count) = self.sources(16)?;
            let count = self.immediate().map_or(count.lane(8, 0), |count| count as u64);
            self.give_lanes(size, |index| compute(value.number(size, index, is_signed), count.into(), size) as u64)
        } else if stem == "abs" {
            let value = self.source(self.length())?;
            self.give_lanes(size, |index| value.number(size, index, true).unsigned_abs() as u64)
        } else {
            Ok(false)
        }
    }
}
