//! The arguments of an intrinsic. A lane of the result is open, or poison, just if a bit that was read for it is.

use super::super::step::signed;
use super::super::vector::Vector;
use super::values::Meaning;
use std::cell::Cell;
use whyasm_ir::ieee::Format;
use whyasm_ir::interpreter::{BigUint, Scalar};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    Open,
    Poison,
}

struct Argument {
    bits: Vector,
    open: Vector,
    poison: Vector,
    size: usize,
    count: usize,
}

pub struct Arguments<'a> {
    pub stem: &'a str,
    /// The bytes of the lane that is being computed.
    pub size: usize,
    all: Vec<Argument>,
    doubt: Cell<Doubt>,
}

impl<'a> Arguments<'a> {
    /// Every lane has 1, 2, 4 or 8 bytes.
    pub fn of(values: &[Vec<Scalar>], stem: &'a str) -> Self {
        let word = |bits: &BigUint| bits.iter_u64_digits().next().unwrap_or(0);
        let argument = |lanes: &Vec<Scalar>| {
            let (size, count) = (lanes.first().map_or(1, |lane| lane.width() as usize / 8), lanes.len());
            let each = |part: &dyn Fn(&Scalar) -> u64| Vector::of(size * count, size, |index| part(&lanes[index]));
            let (bits, open) = (each(&|lane| word(lane.example())), each(&|lane| word(lane.open_bits())));
            Argument { bits, open, poison: each(&|lane| u64::MAX * u64::from(lane.is_poison())), size, count }
        };
        Self { stem, size: 1, all: values.iter().map(argument).collect(), doubt: Cell::new(Doubt::None) }
    }

    pub fn evaluate(mut self, meaning: Meaning, widths: &[u32]) -> Vec<Scalar> {
        let lane = |(index, &width): (usize, &u32)| {
            self.size = width as usize / 8;
            let (Meaning::Bits(compute) | Meaning::Float(compute)) = meaning;
            let bits = compute(&self, index) & u64::MAX >> (64 - width);
            let nan =
                Format::of_width(width).filter(|it| matches!(meaning, Meaning::Float(_)) && it.is_nan(bits.into()));
            match self.doubt.replace(Doubt::None) {
                Doubt::None => nan.map_or_else(|| Scalar::new(width, bits), Scalar::any_nan),
                Doubt::Open => Scalar::any(width),
                Doubt::Poison => Scalar::poison(width),
            }
        };
        widths.iter().enumerate().map(lane).collect()
    }

    pub fn size_of(&self, argument: usize) -> usize {
        self.all.get(argument).map_or(1, |it| it.size)
    }

    pub fn count_of(&self, argument: usize) -> usize {
        self.all.get(argument).map_or(0, |it| it.count)
    }

    /// Some bits of a lane of so many bytes, whatever the argument's own lanes are.
    pub fn masked(&self, argument: usize, size: usize, index: usize, mask: u64) -> u64 {
        let Some(Argument { bits, open, poison, .. }) = self.all.get(argument) else { return 0 };
        for (marks, doubt) in [(open, Doubt::Open), (poison, Doubt::Poison)] {
            if marks.lane(size, index) & mask != 0 {
                self.doubt.set(self.doubt.get().max(doubt));
            }
        }
        bits.lane(size, index) & mask
    }

    pub fn lane(&self, argument: usize, index: usize) -> u64 {
        self.masked(argument, self.size_of(argument), index, u64::MAX)
    }

    pub fn signed(&self, argument: usize, index: usize) -> i128 {
        signed(self.lane(argument, index), self.size_of(argument)).into()
    }

    pub fn number(&self, argument: usize, index: usize, is_signed: bool) -> i128 {
        if is_signed { self.signed(argument, index) } else { self.lane(argument, index).into() }
    }

    pub fn is_negative(&self, argument: usize, index: usize) -> bool {
        let size = self.size_of(argument);
        self.masked(argument, size, index, 1 << (8 * size - 1)) != 0
    }

    /// The low bits of a lane that chooses among others.
    pub fn choice(&self, argument: usize, index: usize, mask: u64) -> usize {
        self.masked(argument, self.size_of(argument), index, mask) as usize
    }

    /// Sixteen bytes.
    pub fn block(&self, argument: usize, half: usize) -> Vector {
        Vector::of(16, 8, |index| self.masked(argument, 8, 2 * half + index, u64::MAX))
    }

    /// The last argument.
    pub fn immediate(&self) -> usize {
        self.choice(self.all.len().saturating_sub(1), 0, 0xff)
    }
}
