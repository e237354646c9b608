//! Loads and stores of the lanes that a mask chooses.

use super::operations::{Context, Evaluated, Operand};
use super::{Memory, Scalar, Stop};
use crate::{Flags, Param};

/// Where each lane lies.
#[derive(Clone, Copy)]
pub enum Places {
    /// In its place in a vector.
    InPlace,
    /// Where a vector of pointers says.
    Scattered,
    /// Straight after the last lane that was chosen.
    Packed,
}

impl Context<'_> {
    /// A load takes an address, a mask and the other lanes' values. A store takes its value first. The alignment
    /// may follow the address.
    pub fn masked(
        self,
        memory: &mut Memory,
        places: Places,
        stores: bool,
        params: &[Param],
        operands: &[Operand],
    ) -> Evaluated {
        let (program, at) = (self.program, usize::from(stores));
        let mask_at = operands.len() - 2 + at;
        let (address, mask, value) =
            (&operands[at], &operands[mask_at], &operands[if stores { 0 } else { mask_at + 1 }]);
        let stated = (mask_at > at + 1).then(|| operands[at + 1].lanes[0].decisive()).transpose()?;
        let (types, space) = (&program.module.types, program.space(address.ty));
        let (element, align) = (types.scalar(value.ty), stated.or(params[at].align).unwrap_or(1).max(1));
        let stride = program.layout.alloc_size(types, element);
        if u64::from(program.width(element)) != 8 * stride {
            return Err(Stop::unknown("a masked access to lanes of an odd size"));
        }
        let (mut lanes, mut chosen) = (value.lanes.clone(), 0);
        for (number, lane) in lanes.iter_mut().enumerate() {
            if mask.lanes[number].decisive()? == 0 {
                continue;
            }
            let (base, index) = match places {
                Places::InPlace => (&address.lanes[0], number as u64),
                Places::Scattered => (&address.lanes[number], 0),
                Places::Packed => (&address.lanes[0], chosen),
            };
            let steps = [base.clone(), Scalar::new(base.width, index)];
            let place = program.element_pointer(memory, Flags::default(), element, space, &steps);
            let align = 1 << (align | (index * stride)).trailing_zeros();
            if stores {
                program.store(memory, space, &place, (element, std::slice::from_ref(lane)), align)?;
            } else {
                *lane = program.load(memory, space, &place, element, align)?.swap_remove(0);
            }
            chosen += 1;
        }
        Ok(if stores { Vec::new() } else { lanes })
    }
}
