//! Vector registers as operands, in the old encoding and in VEX.

use super::reader::Operand;
use super::state::half_name;
use super::step::{Handled, Step, signed};
use whyasm_judge::Failure;
use whyasm_judge::cpu::{little_endian, unable, wrong};

#[derive(Clone, Copy, Default)]
pub struct Vector(pub [u8; 32]);

impl Vector {
    /// `total` bytes, in lanes of `size` bytes each. The rest is zero.
    pub fn of(total: usize, size: usize, mut lane: impl FnMut(usize) -> u64) -> Self {
        (0..total.min(32) / size).fold(Self::default(), |vector, index| vector.with(size, index, lane(index)))
    }

    /// One that lies past the end is zero.
    pub fn lane(&self, size: usize, index: usize) -> u64 {
        self.0.get(index * size..(index + 1) * size).map_or(0, |bytes| little_endian(bytes) as u64)
    }

    pub fn number(&self, size: usize, index: usize, is_signed: bool) -> i128 {
        if is_signed { signed(self.lane(size, index), size).into() } else { self.lane(size, index).into() }
    }

    pub fn is_negative(&self, size: usize, index: usize) -> bool {
        self.number(size, index, true) < 0
    }

    pub fn with(mut self, size: usize, index: usize, value: u64) -> Self {
        let place = self.0.iter_mut().skip(index * size).take(size);
        place.zip(value.to_le_bytes()).for_each(|(old, new)| *old = new);
        self
    }
}

/// A name without the letter for its lanes, and their bytes.
pub fn split_lanes(name: &str) -> Option<(&str, usize)> {
    [('b', 1), ('w', 2), ('d', 4), ('q', 8)]
        .into_iter()
        .find_map(|(suffix, size)| Some((name.strip_suffix(suffix)?, size)))
}

/// A name without `ps`, `pd`, `ss` or `sd`, the bytes of its floats, and whether there is only one.
pub fn split_floats(name: &str) -> Option<(&str, usize, bool)> {
    let suffixes = [("ps", 4, false), ("pd", 8, false), ("ss", 4, true), ("sd", 8, true)];
    suffixes.into_iter().find_map(|(suffix, size, is_scalar)| Some((name.strip_suffix(suffix)?, size, is_scalar)))
}

pub fn saturated(value: i128, size: usize, is_signed: bool) -> i128 {
    let least = if is_signed { -1 << (8 * size - 1) } else { 0 };
    value.clamp(least, least + (1 << (8 * size)) - 1)
}

impl Step<'_, '_, '_> {
    pub fn vector_instruction(&mut self) -> Handled {
        let name = self.instruction.mnemonic.strip_prefix('v').unwrap_or(&self.instruction.mnemonic);
        Ok(self.vector_move(name)?
            || self.shuffle(name)?
            || self.lanewise(name)?
            || self.convert(name)?
            || self.float(name)?
            || self.special_vector(name)?
            || self.xop(name)?)
    }

    pub fn is_vex(&self) -> bool {
        self.instruction.mnemonic.starts_with('v')
    }

    /// The bytes of its longest vector register.
    pub fn length(&self) -> usize {
        self.instruction.operands.iter().filter_map(Operand::bytes).fold(16, usize::max)
    }

    pub fn immediate(&self) -> Option<usize> {
        let Some(Operand::Immediate(value)) = self.instruction.operands.last() else { return None };
        Some(value.constant as usize & 0xff)
    }

    fn vector_address(&mut self, operand: &Operand, bytes: usize) -> Result<u64, Failure> {
        let (address, name) = (self.address(operand)?, self.instruction.mnemonic.as_str());
        let is_strict = match name.strip_prefix('v') {
            Some(name) => ["mova", "movdqa", "movnt"].iter().any(|start| name.starts_with(start)),
            None => !matches!(name, "movups" | "movupd" | "movdqu" | "lddqu") && !name.contains("str"),
        };
        if is_strict && bytes >= 16 && !address.is_multiple_of(bytes as u64) {
            return wrong(format!("{address:#x} is not aligned to {bytes} bytes"));
        }
        Ok(address)
    }

    /// A vector register is read whole. `bytes` is for any other operand.
    pub fn vector(&mut self, index: usize, bytes: usize) -> Result<Vector, Failure> {
        let (operand, mut vector) = (self.operand(index)?, Vector::default());
        self.note_read(operand);
        match *operand {
            Operand::Vector { number, .. } => vector = self.state.vectors[number],
            Operand::Memory(_) => {
                let address = self.vector_address(operand, bytes)?;
                self.space.read(address, &mut vector.0[..bytes.min(32)])?;
            }
            _ => vector = vector.with(8, 0, self.read(operand, bytes.min(8))?),
        }
        Ok(vector)
    }

    /// The last operand that is not an immediate.
    pub fn source(&mut self, bytes: usize) -> Result<Vector, Failure> {
        self.vector(self.instruction.operands.len().saturating_sub(1 + usize::from(self.immediate().is_some())), bytes)
    }

    /// Both inputs of an instruction whose old encoding writes over the first. `bytes` is for the second.
    pub fn sources(&mut self, bytes: usize) -> Result<(Vector, Vector), Failure> {
        let first = usize::from(self.is_vex());
        Ok((self.vector(first, self.length())?, self.vector(first + 1, bytes)?))
    }

    /// Writes the destination; `bytes` is for one that is not a vector register. VEX clears what lies above.
    pub fn give_vector(&mut self, bytes: usize, value: Vector) -> Handled {
        match *self.operand(0)? {
            Operand::Vector { number, bytes } => {
                let (is_vex, register) = (self.is_vex(), &mut self.state.vectors[number]);
                *register = if is_vex { Vector::default() } else { *register };
                register.0[..bytes].copy_from_slice(&value.0[..bytes]);
                (0..bytes / 16).for_each(|half| self.space.ram.writes(|| half_name(number, half)));
            }
            ref operand @ Operand::Memory(_) => {
                let address = self.vector_address(operand, bytes)?;
                self.space.write(address, &value.0[..bytes.min(32)])?;
            }
            _ if bytes <= 8 => self.give(bytes, value.lane(8, 0))?,
            _ => return unable("an operand is of the wrong kind"),
        }
        Ok(true)
    }

    pub fn give_lanes(&mut self, size: usize, lane: impl FnMut(usize) -> u64) -> Handled {
        self.give_vector(self.length(), Vector::of(self.length(), size, lane))
    }
}
