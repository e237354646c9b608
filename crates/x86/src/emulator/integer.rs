//! Arithmetic on general registers, and the flags that it leaves.

use super::flags::Flags;
use super::state::{RAX, RDX};
use super::step::{Handled, Step, low, signed};
use whyasm_judge::Failure;
use whyasm_judge::cpu::{unable, wrong};

fn add(a: u64, b: u64, carry: bool, bytes: usize) -> (u64, Flags) {
    let exact = u128::from(a) + u128::from(b) + u128::from(carry);
    let sum = low(exact as u64, bytes);
    let overflow = signed((a ^ sum) & (b ^ sum), bytes) < 0;
    (sum, Flags { carry: exact != sum.into(), overflow, ..Flags::of(sum, bytes) })
}

fn subtract(a: u64, b: u64, borrow: bool, bytes: usize) -> (u64, Flags) {
    let (difference, flags) = add(a, low(!b, bytes), !borrow, bytes);
    (difference, Flags { carry: !flags.carry, ..flags })
}

fn number(value: u64, bytes: usize, is_signed: bool) -> i128 {
    if is_signed { signed(value, bytes).into() } else { low(value, bytes).into() }
}

/// `pdep`, or else `pext`.
pub fn scatter(value: u64, mask: u64, deposits: bool) -> u64 {
    let places = (0..64).filter(|bit| mask >> bit & 1 == 1).enumerate();
    places
        .map(
            |(packed, spread)| if deposits { (value >> packed & 1) << spread } else { (value >> spread & 1) << packed },
        )
        .sum()
}

impl Step<'_, '_, '_> {
    fn undefined_flags(&mut self) -> Flags {
        Flags::garbage(&mut self.state.garbage)
    }

    pub fn integer(&mut self, name: &str, bytes: usize) -> Handled {
        let carry = self.state.flags.carry;
        match name {
            "add" | "adc" | "sub" | "sbb" | "cmp" | "and" | "test" | "or" | "xor" | "xadd" => {
                let (a, b) = (self.get(0, bytes)?, self.get(1, bytes)?);
                match name {
                    "cmp" | "sub" | "xor" if self.operand(0)? != self.operand(1)? => self.compares(name, a, b, bytes),
                    "test" => self.compares(name, a & b, 0, bytes),
                    _ => {}
                }
                let logical = |value| (value, Flags::of(value, bytes));
                let value;
                (value, self.state.flags) = match name {
                    "add" | "adc" | "xadd" => add(a, b, carry && name == "adc", bytes),
                    "sub" | "sbb" | "cmp" => subtract(a, b, carry && name == "sbb", bytes),
                    "or" => logical(a | b),
                    "xor" => logical(a ^ b),
                    _ => logical(a & b),
                };
                if !matches!(name, "cmp" | "test") {
                    self.give(bytes, value)?;
                }
                if name == "xadd" && self.operand(0)? != self.operand(1)? {
                    self.write(self.operand(1)?, bytes, a)?;
                }
            }
            "inc" | "dec" | "neg" | "not" | "bswap" => {
                let (a, keeping_carry) = (self.get(0, bytes)?, |(value, flags)| (value, Flags { carry, ..flags }));
                let value;
                (value, self.state.flags) = match name {
                    "inc" => keeping_carry(add(a, 1, false, bytes)),
                    "dec" => keeping_carry(subtract(a, 1, false, bytes)),
                    "neg" => subtract(0, a, false, bytes),
                    "not" => (!a, self.state.flags),
                    _ => (a.swap_bytes() >> (64 - 8 * bytes), self.state.flags),
                };
                self.give(bytes, value)?;
            }
            "cmpxchg" => {
                let (found, new) = (self.get(0, bytes)?, self.get(1, bytes)?);
                self.state.flags = subtract(low(self.state.general[RAX], bytes), found, false, bytes).1;
                if self.state.flags.zero { self.give(bytes, new)? } else { self.set(RAX, bytes, found) }
            }
            "mul" | "imul" => self.multiply(name == "imul", bytes)?,
            "mulx" => {
                let product = u128::from(low(self.state.general[RDX], bytes)) * u128::from(self.get(2, bytes)?);
                self.write(self.operand(1)?, bytes, product as u64)?;
                self.give(bytes, (product >> (8 * bytes)) as u64)?;
            }
            "div" | "idiv" => self.divide(name == "idiv", bytes)?,
            "shl" | "sal" | "shr" | "sar" | "rol" | "ror" | "shld" | "shrd" => self.shift(name, bytes)?,
            "bt" | "bts" | "btr" | "btc" => self.test_bit(name, bytes)?,
            "bsf" | "bsr" | "tzcnt" | "lzcnt" | "popcnt" => self.count(name, bytes)?,
            _ => return self.manipulate_bits(name, bytes),
        }
        Ok(true)
    }

    /// A product or a dividend lies in `rdx` and `rax`, or for bytes in `ah` and `al`.
    fn set_double(&mut self, bytes: usize, high: u64, low_half: u64) {
        if bytes == 1 {
            return self.set(RAX, 2, high << 8 | low(low_half, 1));
        }
        self.set(RAX, bytes, low_half);
        self.set(RDX, bytes, high);
    }

    fn multiply(&mut self, is_signed: bool, bytes: usize) -> Result<(), Failure> {
        let (a, b) = match self.instruction.operands.len() {
            ..2 => (self.state.general[RAX], self.get(0, bytes)?),
            count => (self.get(count - 2, bytes)?, self.get(count - 1, bytes)?),
        };
        let product = number(a, bytes, is_signed).wrapping_mul(number(b, bytes, is_signed));
        let overflow = product != number(product as u64, bytes, is_signed);
        self.state.flags = Flags { carry: overflow, overflow, ..self.undefined_flags() };
        if self.instruction.operands.len() > 1 {
            return self.give(bytes, product as u64);
        }
        self.set_double(bytes, (product >> (8 * bytes)) as u64, product as u64);
        Ok(())
    }

    fn divide(&mut self, is_signed: bool, bytes: usize) -> Result<(), Failure> {
        let (divisor, [rax, rdx]) =
            (number(self.get(0, bytes)?, bytes, is_signed), [RAX, RDX].map(|it| self.state.general[it]));
        let dividend = number(if bytes == 1 { rax >> 8 } else { rdx }, bytes, is_signed) << (8 * bytes)
            | number(rax, bytes, false);
        let quotient = match is_signed {
            true => dividend.checked_div(divisor),
            false => (dividend as u128).checked_div(divisor as u128).map(|quotient| quotient as i128),
        };
        let Some(quotient) = quotient.filter(|&quotient| quotient == number(quotient as u64, bytes, is_signed)) else {
            return wrong("the division faults");
        };
        self.set_double(bytes, dividend.wrapping_sub(quotient.wrapping_mul(divisor)) as u64, quotient as u64);
        self.state.flags = self.undefined_flags();
        Ok(())
    }

    fn shift(&mut self, name: &str, bytes: usize) -> Result<(), Failure> {
        let (bits, a, counted) = (8 * bytes as u32, self.get(0, bytes)?, 1 + usize::from(name.ends_with('d')));
        let count = match self.instruction.operands.get(counted) {
            Some(count) => self.read(count, 1)?,
            None if counted == 2 => self.state.general[super::state::RCX],
            None => 1,
        };
        let (count, undefined) = (count as u32 & if bytes == 8 { 63 } else { 31 }, self.undefined_flags());
        let (is_left, is_rotation) = (matches!(name, "shl" | "sal" | "rol" | "shld"), name.starts_with("ro"));
        let incoming = match name {
            "shld" | "shrd" => self.get(1, bytes)?,
            "sar" => (signed(a, bytes) >> 63) as u64,
            _ => a * u64::from(is_rotation),
        };
        let by = if is_rotation { count % bits } else { count.min(bits) };
        let (from_top, from_bottom) =
            (u128::from(a) << bits | u128::from(incoming), u128::from(incoming) << bits | u128::from(a));
        let mut value = (if is_left { from_top << by >> bits } else { from_bottom >> by }) as u64;
        if counted == 2 && count > bits {
            (value, self.state.flags) = (self.state.garbage.bits(), undefined);
        } else if count > 0 {
            let carry = match is_rotation {
                true => value >> (if is_left { 0 } else { bits - 1 }) & 1 == 1,
                false if count >= bits && name != "sar" => undefined.carry,
                false => a >> (if is_left { bits - by } else { by - 1 }) & 1 == 1,
            };
            let overflow = if count == 1 { signed(a ^ value, bytes) < 0 } else { undefined.overflow };
            self.state.flags =
                Flags { carry, overflow, ..if is_rotation { self.state.flags } else { Flags::of(value, bytes) } };
        }
        self.give(bytes, value)
    }

    fn test_bit(&mut self, name: &str, bytes: usize) -> Result<(), Failure> {
        if self.operand(0)?.is_memory() && !self.operand(1)?.is_immediate() && self.get(1, bytes)? >= 8 * bytes as u64 {
            return unable("the emulator lacks bit strings");
        }
        let (a, bit) = (self.get(0, bytes)?, 1 << (self.get(1, bytes)? % (8 * bytes as u64)));
        self.state.flags = Flags { carry: a & bit != 0, zero: self.state.flags.zero, ..self.undefined_flags() };
        match name {
            "bts" => self.give(bytes, a | bit),
            "btr" => self.give(bytes, a & !bit),
            "btc" => self.give(bytes, a ^ bit),
            _ => Ok(()),
        }
    }

    fn count(&mut self, name: &str, bytes: usize) -> Result<(), Failure> {
        let (a, bits, undefined) = (self.get(1, bytes)?, 8 * bytes as u32, self.undefined_flags());
        // `rep bsf` is `tzcnt` on a processor that has it.
        let name =
            if name == "bsf" && self.instruction.repeats && self.state.garbage.one_in(2) { "tzcnt" } else { name };
        let count = match name {
            "popcnt" => a.count_ones(),
            "lzcnt" => a.leading_zeros() - (64 - bits),
            "bsr" => a.checked_ilog2().unwrap_or(0),
            _ => a.trailing_zeros().min(bits),
        };
        self.state.flags = match name {
            "popcnt" => Flags { zero: a == 0, ..Flags::default() },
            "bsf" | "bsr" => Flags { zero: a == 0, ..undefined },
            _ => Flags { carry: a == 0, zero: count == 0, ..undefined },
        };
        if a == 0 && name.starts_with("bs") { Ok(()) } else { self.give(bytes, count.into()) }
    }

    /// BMI and BMI2.
    fn manipulate_bits(&mut self, name: &str, bytes: usize) -> Handled {
        let count = self.instruction.operands.len();
        if count < 2 {
            return Ok(false);
        }
        let (a, b, bits) = (self.get(1, bytes)?, self.get(count - 1, bytes)?, 8 * bytes as u32);
        let (by, below) = (b as u32 % bits, |count: u64| !u64::MAX.unbounded_shl(count as u32 & 0xff));
        let (value, carry) = match name {
            "andn" => (!a & b, Some(false)),
            "blsi" => (a & a.wrapping_neg(), Some(a != 0)),
            "blsr" => (a & a.wrapping_sub(1), Some(a == 0)),
            "blsmsk" => (a ^ a.wrapping_sub(1), Some(a == 0)),
            "bzhi" => (a & below(b), Some(b & 0xff >= bits.into())),
            "bextr" => (a.unbounded_shr(b as u32 & 0xff) & below(b >> 8), Some(false)),
            "shlx" => (a << by, None),
            "shrx" => (a >> by, None),
            "sarx" => ((signed(a, bytes) >> by) as u64, None),
            "rorx" => (a >> by | a.unbounded_shl(bits - by), None),
            "pdep" | "pext" => (scatter(a, b, name == "pdep"), None),
            _ => return Ok(false),
        };
        if let Some(carry) = carry {
            let (usual, undefined) = (Flags::of(value, bytes), self.undefined_flags());
            let sign = if name == "bextr" { undefined.sign } else { usual.sign };
            self.state.flags = Flags { carry, parity: undefined.parity, sign, ..usual };
        }
        self.give(bytes, value).map(|()| true)
    }
}
