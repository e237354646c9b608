//! Draws the integers and floats that are likeliest to show a fault.

use crate::{Class, Leaf, Random, low_bits};
use whyasm_ir::FloatKind;
use whyasm_ir::ieee::Format;
use whyasm_ir::interpreter::{BigUint, Promises};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Limits, and the values beside them.
    Edge,
    /// Fit to be counts, indices and shift amounts.
    Small,
    /// At or beside the function's own constants, where its comparisons turn.
    Near,
    /// At or beside a value that was just drawn, so that two arguments can be equal.
    Echo,
    Random,
    /// Each scalar in a style of its own.
    #[default]
    Mixed,
}

const PLAIN_STYLES: [Style; 6] = [Style::Edge, Style::Small, Style::Near, Style::Echo, Style::Random, Style::Random];

/// How far back an echo may reach.
const REMEMBERED: usize = 8;
const MAX_REDRAWS: usize = 8;

pub struct Values<'a> {
    pub random: Random,
    constants: &'a [(u32, BigUint)],
    recent: Vec<BigUint>,
    /// Floats are small whole numbers other than zero, on which any order of addition is exact.
    pub has_whole_floats: bool,
}

pub fn admits(promises: &Promises, leaf: Leaf, bits: &BigUint) -> bool {
    promises.admits(bits, if let Class::Float(kind) = leaf.class { Format::of(kind) } else { None })
}

fn power(exponent: u64) -> BigUint {
    BigUint::from(1u8) << exponent
}

/// The bits of the fraction, for the formats that have no explicit leading one.
fn fraction_bits(kind: FloatKind) -> Option<u64> {
    [Some(10), Some(7), Some(23), Some(52), None, Some(112), None][kind as usize]
}

impl<'a> Values<'a> {
    pub fn new(seed: u64, constants: &'a [(u32, BigUint)]) -> Self {
        Self { random: Random::new(seed), constants, recent: Vec::new(), has_whole_floats: false }
    }

    pub fn any_style(&mut self) -> Style {
        let styles = [Style::Mixed, Style::Mixed, Style::Mixed, Style::Edge, Style::Small, Style::Near, Style::Random];
        self.random.pick(&styles).copied().unwrap_or(Style::Mixed)
    }

    pub fn draw(&mut self, class: Class, width: u32, style: Style) -> BigUint {
        let style = if style == Style::Mixed { *self.random.pick(&PLAIN_STYLES).unwrap_or(&style) } else { style };
        let model = match style {
            Style::Near => self.constant(width),
            Style::Echo => self.random.pick(&self.recent).cloned(),
            _ => None,
        };
        let fraction = if let Class::Float(kind) = class { fraction_bits(kind) } else { None };
        let value = match (model, fraction) {
            (_, Some(fraction)) if self.has_whole_floats => self.whole_float(width.into(), fraction),
            (Some(model), _) => self.beside(&model, width.into()),
            (None, Some(fraction)) => self.float(width.into(), fraction, style),
            (None, None) => self.integer(width.into(), style),
        };
        let value = low_bits(&value, width);
        if self.recent.len() == REMEMBERED {
            self.recent.remove(0);
        }
        self.recent.push(value.clone());
        value
    }

    /// One that keeps the promises, if a few tries find one.
    pub fn draw_promised(&mut self, leaf: Leaf, style: Style, promises: &[Promises]) -> BigUint {
        let mut value = self.draw(leaf.class, leaf.width, style);
        for _ in 0..MAX_REDRAWS {
            let Some(broken) = promises.iter().find(|promises| !admits(promises, leaf, &value)) else { break };
            value = match broken.ranges.as_ref().and_then(|ranges| self.random.pick(ranges)) {
                Some(range) if style != Style::Small && self.random.one_in(4) => range.end().clone(),
                Some(range) => range.start() + value % (range.end() - range.start() + 1u8),
                None => self.draw(leaf.class, leaf.width, Style::Mixed),
            };
        }
        value
    }

    /// One that other values are unlikely to equal by chance.
    pub fn dense(&mut self, leaf: Leaf) -> BigUint {
        match leaf.class {
            Class::Float(_) => self.draw(leaf.class, leaf.width, Style::Random),
            _ => self.noise(leaf.width.into()),
        }
    }

    fn whole_float(&mut self, width: u64, fraction_bits: u64) -> BigUint {
        let (whole, bias) = (1 + self.random.below(8), (1u64 << (width - 2 - fraction_bits)) - 1);
        let exponent = u64::from(whole.ilog2());
        let fraction = BigUint::from(whole - (1 << exponent)) << (fraction_bits - exponent);
        BigUint::from(self.random.below(2)) << (width - 1) | BigUint::from(bias + exponent) << fraction_bits | fraction
    }

    /// One of the same width, if a few tries find one.
    fn constant(&mut self, width: u32) -> Option<BigUint> {
        let tries = [(); 3].map(|()| self.random.pick(self.constants));
        let found = tries.iter().flatten().find(|constant| constant.0 == width).or(tries[0].as_ref());
        found.map(|constant| constant.1.clone())
    }

    fn beside(&mut self, model: &BigUint, width: u64) -> BigUint {
        let model = low_bits(model, width as u32);
        match self.random.below(10) {
            0 => model + 1u8,
            1 => model + power(width) - 1u8,
            2 => power(width) - model,
            3 => model ^ power(self.random.below(width)),
            4 => model ^ power(width - 1),
            // The halves of a wide comparison must disagree now and then.
            5 => model ^ self.noise(width / 2),
            _ => model,
        }
    }

    fn noise(&mut self, width: u64) -> BigUint {
        let words = (0..width.div_ceil(32)).map(|_| self.random.bits() as u32).collect();
        low_bits(&BigUint::new(words), width as u32)
    }

    fn integer(&mut self, width: u64, style: Style) -> BigUint {
        let (magnitude, is_negative) = match style {
            Style::Small => {
                let bound = *self.random.pick(&[2, 4, 4, 8, 8, 16, width, 70]).unwrap_or(&2);
                (self.random.below(bound).into(), self.random.one_in(12))
            }
            Style::Edge => {
                let anywhere = self.random.below(width);
                let exponents =
                    [0, 0, width - 1, width - 1, width - 1, width / 2, 7, 8, 15, 16, 23, 24, 31, 32, anywhere];
                let exponent = self.random.pick(&exponents).copied().filter(|&bit| bit < width).unwrap_or(0);
                (power(exponent) + self.random.below(3) - 1u8, self.random.one_in(3))
            }
            _ if self.random.one_in(2) => (self.noise(width), false),
            _ => {
                let length = 1 + self.random.below(width);
                (self.noise(length), self.random.one_in(3))
            }
        };
        if is_negative { power(width) - low_bits(&magnitude, width as u32) } else { magnitude }
    }

    fn float(&mut self, width: u64, fraction_bits: u64, style: Style) -> BigUint {
        let top = (1u64 << (width - 1 - fraction_bits)) - 1;
        let bias = top / 2;
        let (exponent, fraction) = match style {
            Style::Edge => {
                let whole = bias + fraction_bits;
                let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| (bias + bits).min(top - 1));
                let limit = *self.random.pick(&limits).unwrap_or(&bias);
                let exponents =
                    [0, 0, 0, 1, bias - 1, bias, bias, whole - 1, whole, limit, limit - 1, top - 1, top, top];
                let fraction = match self.random.below(7) {
                    0 => 1u8.into(),
                    1 => power(fraction_bits - 1),
                    2 => power(fraction_bits) - 1u8,
                    _ => BigUint::ZERO,
                };
                (*self.random.pick(&exponents).unwrap_or(&0), fraction)
            }
            // Whole numbers, halves and quarters, which meet ties and compare equal.
            Style::Small if self.random.one_in(8) => (0, BigUint::ZERO),
            Style::Small => (bias - 2 + self.random.below(7), self.noise(3) << (fraction_bits - 3)),
            _ => {
                let spread = *self.random.pick(&[2, 8, bias.min(66), bias]).unwrap_or(&2);
                (bias - spread + self.random.below(2 * spread + 1), self.noise(fraction_bits))
            }
        };
        let sign = self.random.one_in(if style == Style::Small { 3 } else { 2 });
        BigUint::from(u8::from(sign)) << (width - 1) | BigUint::from(exponent) << fraction_bits | fraction
    }
}
