//! Which inputs a function reads, and where they arrive.

use crate::hardware::System;
use crate::subtarget::abi::PixelInputs;
use crate::subtarget::inputs::{INPUTS, Input};
use whyasm_codegen::abi::Field;
use whyasm_codegen::mir::Reg;

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub fields: Vec<Field>,
    /// Where a kernel's own arguments end, and whether those that the system adds after them are needed.
    pub arguments_end: u64,
    pub has_implicit_arguments: bool,
    pub implicit_bytes: u64,
    pub pixel: PixelInputs,
    /// A flat pointer may point into private memory.
    pub has_flat_scratch: bool,
    /// How many of the work-item IDs x, y and z are asked for.
    pub dimensions: u16,
    /// They would share a register, but the kernel asks for neither y nor z.
    pub is_x_alone: bool,
    /// The registers that are filled: scalar ones by the driver, all scalar ones, and vector ones.
    pub user_scalars: u16,
    pub scalars: u16,
    pub vectors: u16,
    pub places: [Option<Reg>; INPUTS.len()],
}

impl Inputs {
    pub fn place(&self, input: Input) -> Option<Reg> {
        self.places[input as usize]
    }

    pub fn implicit_start(&self, system: System) -> u64 {
        self.arguments_end.next_multiple_of(if system == System::Hsa { 8 } else { 4 })
    }

    pub fn kernarg_bytes(&self, system: System) -> u64 {
        match self.has_implicit_arguments {
            true => self.implicit_start(system) + self.implicit_bytes,
            false if self.fields.is_empty() => 0,
            false => self.arguments_end.next_multiple_of(4),
        }
    }
}
