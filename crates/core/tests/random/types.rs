//! Scalar and vector types, and constants of them.

use crate::writer::{Family, Writer};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    /// 0 for a scalar.
    pub lanes: u32,
    pub bits: u32,
    pub is_float: bool,
}

pub const BOOL: Type = Type::int(1);
pub const WORD: Type = Type::int(32);

const NUMBERS: [i128; 16] =
    [0, 1, -1, 2, -2, 3, 7, 16, 31, 64, 65, 255, 0x7fff, -0x8000_0000, 0x3_0000_0000, 0xffff_ffff_ffff_ffff];

impl Type {
    pub const fn int(bits: u32) -> Self {
        Self { lanes: 0, bits, is_float: false }
    }

    pub fn lane(self) -> Self {
        self.with_lanes(0)
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn truth(self) -> Self {
        BOOL.with_lanes(self.lanes)
    }

    pub fn size(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    /// As the name of an intrinsic spells it.
    pub fn suffix(self) -> String {
        let lane = format!("{}{}", if self.is_float { 'f' } else { 'i' }, self.bits);
        if self.lanes == 0 { lane } else { format!("v{}{lane}", self.lanes) }
    }

    pub fn splat(self, value: impl fmt::Display) -> String {
        if self.lanes == 0 { value.to_string() } else { format!("splat ({} {value})", self.lane()) }
    }

    fn fraction_bits(self) -> u32 {
        [10, 23, 52, 112][self.bits.ilog2() as usize - 4]
    }

    /// The exponent field of 1.0.
    pub fn bias(self) -> u32 {
        (1 << (self.bits - self.fraction_bits() - 2)) - 1
    }

    /// One lane of a float with these fields.
    pub fn float(self, is_negative: bool, exponent: u32, fraction: u128) -> String {
        let bits = u128::from(is_negative) << (self.bits - 1) | u128::from(exponent) << self.fraction_bits() | fraction;
        match self.bits {
            16 => format!("0xH{bits:04X}"),
            // A float is written as the double of the same value, and here a NaN as a quiet one.
            32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            64 => format!("0x{bits:016X}"),
            _ => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { lanes: 1.., .. } => write!(out, "<{} x {}>", self.lanes, self.lane()),
            Self { is_float: true, .. } => {
                out.write_str(["half", "float", "double", "fp128"][self.bits.ilog2() as usize - 4])
            }
            _ => write!(out, "i{}", self.bits),
        }
    }
}

impl Writer {
    pub fn any_integer(&mut self) -> Type {
        let odd = self.between(2, 130) as u32;
        Type::int(self.pick(&[1, 8, 8, 16, 16, 24, 32, 32, 32, 32, 64, 64, 64, 128, odd, odd, odd % 32 + 2]))
    }

    /// One of those that the family has.
    pub fn any_float(&mut self) -> Type {
        let widths: &[u32] = match self.family {
            Family::X86 => &[16, 16, 32, 32, 64, 64, 128],
            Family::Amdgpu => &[16, 32, 64],
            Family::Hexagon => &[32, 64],
        };
        Type { lanes: 0, bits: self.pick(widths), is_float: true }
    }

    pub fn any_scalar(&mut self) -> Type {
        if self.random.one_in(3) { self.any_float() } else { self.any_integer() }
    }

    pub fn any_type(&mut self, most_bits: u32) -> Type {
        let lanes = if self.random.one_in(2) { 0 } else { self.pick(&[1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8, 8, 16]) };
        let ty = self.any_scalar().with_lanes(lanes);
        if ty.size() <= most_bits { ty } else { self.any_type(most_bits) }
    }

    fn noise(&mut self) -> u128 {
        u128::from(self.random.bits()) << 64 | u128::from(self.random.bits())
    }

    fn float_lane(&mut self, ty: Type) -> String {
        let (bias, ones) = (ty.bias(), (1 << ty.fraction_bits()) - 1);
        let (near, anywhere) = (bias + self.between(0, 14) as u32 - 3, self.between(0, 2 * bias as usize) as u32);
        let exponent = self.pick(&[0, 0, 1, bias, bias, bias + 1, near, near, near, anywhere, 2 * bias, 2 * bias + 1]);
        let noise = self.noise() & ones;
        let fraction = self.pick(&[0, 0, 0, 0, 1, ones, noise, noise & !(ones >> 3), noise & !(ones >> 3)]);
        ty.float(self.random.one_in(3), exponent, fraction)
    }

    fn integer_lane(&mut self, ty: Type) -> String {
        let spare = 128 - ty.bits.min(128);
        let (top, power) = (1i128 << (127 - spare), 1i128 << self.random.below((128 - spare).into()));
        let unusual = [self.noise() as i128, top, !top, power, power.wrapping_sub(1), power.wrapping_neg()];
        let number = if self.random.one_in(2) { self.pick(&unusual) } else { self.pick(&NUMBERS) };
        (number << spare >> spare).to_string()
    }

    pub fn constant(&mut self, ty: Type) -> String {
        let lane = if ty.is_float { Self::float_lane } else { Self::integer_lane };
        self.by_lanes(ty, |writer| match writer.is_loose && ty.lanes > 1 && writer.random.one_in(40) {
            true => writer.pick(&["poison", "undef"]).to_owned(),
            false => lane(writer, ty),
        })
    }

    /// A constant whose lanes are all alike, or each its own.
    pub fn by_lanes(&mut self, ty: Type, mut lane: impl FnMut(&mut Self) -> String) -> String {
        if ty.lanes == 0 || self.random.one_in(2) {
            return ty.splat(lane(self));
        }
        let lanes: Vec<_> = (0..ty.lanes).map(|_| format!("{} {}", ty.lane(), lane(self))).collect();
        format!("<{}>", lanes.join(", "))
    }
}
