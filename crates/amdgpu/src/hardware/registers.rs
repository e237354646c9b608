//! The two banks of registers. Scalar ones have the hardware's numbers, and vector ones follow them.

use super::Chip;
use whyasm_codegen::mir::{Reg, VRegInfo};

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

/// The units of a lane mask.
pub fn mask_width(chip: Chip) -> u16 {
    chip.lanes as u16 / 32
}

/// `width` registers from `first` on.
pub fn name(first: Reg, width: u16) -> String {
    for (pair, name) in [(VCC, "vcc"), (EXEC, "exec"), (FLAT_SCRATCH, "flat_scratch")] {
        if pair.overlaps(2, first, 1) {
            return [
                name,
                if width == 2 {
                    ""
                } else if first == pair {
                    "_lo"
                } else {
                    "_hi"
                },
            ]
            .concat();
        }
    }
    let (letter, number) = (if is_vector(first) { 'v' } else { 's' }, number(first));
    match width {
        _ if first == NULL => "null".to_owned(),
        1 => format!("{letter}{number}"),
        _ => format!("{letter}[{number}:{}]", number + width - 1),
    }
}
