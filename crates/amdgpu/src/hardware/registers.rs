//! The two banks of registers. Scalar ones have the hardware's numbers, and vector ones follow them.

use super::Chip;
use std::ops::Range;
use whyasm_codegen::mir::{Reg, VRegInfo};
use whyasm_codegen::text::Append;

pub const RETURN_ADDRESS: Reg = Reg(30);
pub const STACK_POINTER: Reg = Reg(32);
pub const VCC: Reg = Reg(106);
/// From here to `FLAT_SCRATCH` are stand-ins for a kernel's inputs, until it is known which of them are read.
pub const FIRST_INPUT: Reg = Reg(108);
pub const FLAT_SCRATCH: Reg = Reg(123);
pub const NULL: Reg = Reg(125);
pub const EXEC: Reg = Reg(126);
const FIRST_VECTOR: u16 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Scalar,
    /// Scalar registers with a bit for each lane.
    Mask,
    Vector,
}

/// The class of the masks that are kept while other blocks run, which would take `vcc` from every comparison there.
pub const KEPT_MASK: u8 = 3;

impl Bank {
    pub fn class(self, chip: Chip) -> VRegInfo {
        VRegInfo { class: self as u8, bytes: if self == Bank::Mask { chip.lanes as u16 / 8 } else { 4 } }
    }

    pub fn of_class(info: VRegInfo) -> Self {
        [Bank::Scalar, Bank::Mask, Bank::Vector, Bank::Mask][usize::from(info.class)]
    }
}

pub const fn vector(number: u16) -> Reg {
    Reg(FIRST_VECTOR + number)
}

pub fn is_vector(reg: Reg) -> bool {
    reg.0 >= FIRST_VECTOR
}

/// Its number within its bank.
pub fn number(reg: Reg) -> u16 {
    if is_vector(reg) { reg.0 - FIRST_VECTOR } else { reg.0 }
}

/// A bit for each of these scalar registers.
pub fn scalar_bits(numbers: Range<u16>) -> u128 {
    (1 << numbers.end) - (1 << numbers.start)
}

/// The scalar registers whose bits are set, in rising order.
pub fn scalars_in(bits: u128) -> impl Iterator<Item = Reg> {
    let mut words = [bits as u64, (bits >> 64) as u64];
    std::iter::from_fn(move || {
        let (word, first) = if words[0] != 0 { (&mut words[0], 0) } else { (&mut words[1], 64) };
        let bit = (*word != 0).then(|| word.trailing_zeros() as u16)?;
        *word &= *word - 1;
        Some(Reg(first + bit))
    })
}

/// The units of a lane mask.
pub fn mask_width(chip: Chip) -> u16 {
    chip.lanes as u16 / 32
}

/// `width` registers from `first` on.
pub fn name(first: Reg, width: u16) -> String {
    let mut text = String::with_capacity(8);
    write_name(&mut text, first, width);
    text
}

pub fn write_name(text: &mut String, first: Reg, width: u16) {
    const PAIRS: [(Reg, &str); 3] = [(VCC, "vcc"), (EXEC, "exec"), (FLAT_SCRATCH, "flat_scratch")];
    if (VCC..vector(0)).contains(&first) {
        if let Some(&(pair, name)) = PAIRS.iter().find(|(pair, _)| pair.overlaps(2, first, 1)) {
            let half = if first == pair { "_lo" } else { "_hi" };
            return text.extend([name, if width == 2 { "" } else { half }]);
        } else if first == NULL {
            return text.push_str("null");
        }
    }
    text.push(if is_vector(first) { 'v' } else { 's' });
    if width == 1 {
        return text.put_number(number(first));
    }
    text.push('[');
    text.put_number(number(first));
    text.push(':');
    text.put_number(number(first) + width - 1);
    text.push(']');
}
