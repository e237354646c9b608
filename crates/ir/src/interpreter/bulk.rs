//! `memcpy`, `memmove` and `memset`. Their operands are the target, the source or byte, and the length.

use super::memory::Place;
use super::operations::{Context, Operand};
use super::outcome::require;
use super::region::Chunk;
use super::{Memory, Stop, Undefined};
use crate::Param;

const BYTES_PER_FUEL: u64 = 16;

pub fn charge(fuel: &mut u64, bytes: u64) {
    *fuel = fuel.saturating_sub(bytes / BYTES_PER_FUEL);
}

impl Context<'_> {
    pub fn copy(
        self,
        memory: &mut Memory,
        params: &[Param],
        operands: &[Operand],
        may_overlap: bool,
        fuel: &mut u64,
    ) -> Result<(), Stop> {
        let length @ 1.. = operands[2].lanes[0].decisive()? else { return Ok(()) };
        let target = self.locate(memory, &params[0], &operands[0], length)?;
        let source = self.locate(memory, &params[1], &operands[1], length)?;
        let overlaps = source.region == target.region && (1..length).contains(&source.offset.abs_diff(target.offset));
        require(may_overlap || !overlaps, Undefined::OverlappingCopy)?;
        charge(fuel, length);
        memory.write(target, memory.read(source, length)?)
    }

    pub fn fill(self, memory: &mut Memory, params: &[Param], operands: &[Operand], fuel: &mut u64) -> Result<(), Stop> {
        let length @ 1.. = operands[2].lanes[0].decisive()? else { return Ok(()) };
        let target = self.locate(memory, &params[0], &operands[0], length)?;
        let byte = self.program.encode(operands[1].ty, &operands[1].lanes)?.bytes[0];
        charge(fuel, length);
        memory.write(target, Chunk::filled(length, byte))
    }

    fn locate(self, memory: &Memory, param: &Param, pointer: &Operand, length: u64) -> Result<Place, Stop> {
        memory.locate(self.program.space(pointer.ty), &pointer.lanes[0], length, param.align.unwrap_or(1))
    }
}
