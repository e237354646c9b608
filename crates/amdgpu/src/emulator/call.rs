//! Calls a function or starts a shader, and collects what it leaves.

use super::convention::{Convention, Passing, Slot, is_preserved};
use super::execute::Execution;
use super::grid::Grid;
use super::memory::Address;
use super::wave::Wave;
use super::{map, unable, wrong};
use crate::hardware::Generation;
use crate::reader::{FLAT_SCRATCH, REGISTERS, V0, register_name};
use whyasm_ir::interpreter::BigUint;
use whyasm_judge::{Failure, Random, Trial, lanes_of};

/// Where on the caller's stack a result goes that registers cannot hold.
const RESULT_ADDRESS: u64 = 4096;

impl Execution<'_, '_, '_> {
    /// Gives a function what every caller provides beside the arguments, and returns its stack pointer.
    pub fn enter_function(&mut self, convention: &Convention, grid: &Grid, seed: u64) -> u64 {
        let (generation, subject) = (self.chip().generation, self.routine.subject);
        let result = RESULT_ADDRESS..RESULT_ADDRESS + convention.result.as_ref().map_or(subject.result.size, |_| 0);
        let copies = subject.function.signature.params.iter().filter(|param| param.byval.is_some());
        let align = copies.filter_map(|param| param.align).fold(16, u64::max).min(map::STACK_BYTES.next_power_of_two());
        let stack_pointer = (result.end + 16 * (seed % 8)).next_multiple_of(align);
        self.memory.stack = vec![result, stack_pointer..map::STACK_BYTES];
        self.memory.packets.push((map::KERNEL_ARGUMENTS, grid.implicit_arguments()));

        let (wave, scratch) = (&mut self.wave, map::SCRATCH + u64::from(map::WAVE_OFFSET));
        let pairs = [(4, map::DISPATCH_PACKET), (6, map::QUEUE), (8, map::KERNEL_ARGUMENTS), (30, map::RETURN_ADDRESS)];
        pairs
            .into_iter()
            .chain([(10, map::DISPATCH_ID), (FLAT_SCRATCH, scratch)])
            .for_each(|(first, value)| wave.set_pair(first, value));
        (12..).zip(grid.group).for_each(|(register, id)| wave.set(register, 0, id));
        if generation < Generation::Gfx11 {
            (0..)
                .zip(map::scratch_descriptor(scratch, generation))
                .for_each(|(register, word)| wave.set(register, 0, word));
        }
        // A buffer's scalar offset counts the bytes of all lanes.
        wave.set(32, 0, stack_pointer as u32 * if generation < Generation::Gfx11 { wave.lanes as u32 } else { 1 });
        for lane in lanes_of(wave.exec()) {
            wave.set(V0 + 31, lane, grid.packed_item(lane, 3));
            if convention.result.is_none() {
                wave.set(V0, lane, RESULT_ADDRESS as u32);
            }
        }
        stack_pointer
    }

    pub fn pass_arguments(
        &mut self,
        convention: &Convention,
        trial: &Trial,
        stack_pointer: u64,
    ) -> Result<(), Failure> {
        let (params, mut garbage) = (&self.routine.subject.function.signature.params, Random::new(!trial.seed));
        let private = whyasm_ir::Type::Ptr { address_space: map::PRIVATE };
        for lane in lanes_of(trial.active) {
            for ((passing, param), value) in convention.params.iter().zip(params).zip(&trial.arguments[lane]) {
                let on_stack = |offset: u64, size: u64| match (stack_pointer + offset).saturating_add(size) {
                    ..=map::STACK_BYTES => Ok(Address::Private(lane, (stack_pointer + offset) as u32)),
                    _ => unable("its arguments overflow the stack"),
                };
                match *passing {
                    Passing::Copied(offset, size) => {
                        let (target, source) =
                            (on_stack(offset, size)?, value.first().and_then(|at| at.try_into().ok()).unwrap_or(0u64));
                        let is_private = self.routine.subject.module.types[param.ty] == private;
                        let source = if is_private {
                            Address::Private(lane, source as u32)
                        } else {
                            Address::of_flat(source, lane)
                        };
                        let bytes = self.memory.load_all(source, size);
                        self.memory.store_all(
                            target,
                            &bytes.or_else(|_| unable("`byval` needs a private or a flat pointer"))?,
                        )?;
                    }
                    Passing::Parts(ref parts) => {
                        for &(part, slot) in parts {
                            let word = part.pack(value, param.extension, garbage.bits() as u32);
                            match slot {
                                Slot::Register(register) => self.wave.set(register, lane, word),
                                Slot::Stack(offset) => {
                                    self.memory.store_all(on_stack(offset, 4)?, &word.to_le_bytes())?
                                }
                            }
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// A result in a scalar register is that of the first lane.
    pub fn collect_result(
        &mut self,
        convention: &Convention,
        active: u64,
        lane: usize,
    ) -> Result<Vec<Option<BigUint>>, Failure> {
        let shape = &self.routine.subject.result;
        let Some(parts) = &convention.result else {
            let bytes = self.memory.load_all(Address::Private(lane, RESULT_ADDRESS as u32), shape.size)?;
            return Ok(shape.load(&bytes).into_iter().map(Some).collect());
        };
        let mut value = vec![None; shape.scalars().count()];
        for &(part, slot) in parts {
            if let Slot::Register(register) = slot
                && (register >= V0 || lanes_of(active).next() == Some(lane))
            {
                self.note_read(register);
                part.unpack(self.wave.get(register, lane), &mut value);
            }
        }
        Ok(value)
    }

    pub fn require_preserved(&self, before: &Wave) -> Result<(), Failure> {
        let (active, after) = (before.exec(), &self.wave);
        if after.exec() != active {
            return wrong(format!("it returns with {:#x} in exec", after.exec()));
        }
        for register in 0..REGISTERS {
            let kept = match (is_preserved(register, self.chip()), register >= V0) {
                (is_preserved, false) => u64::from(is_preserved),
                (true, true) => u64::MAX,
                (false, true) => !active,
            };
            if let Some(lane) = lanes_of(kept).find(|&lane| before.get(register, lane) != after.get(register, lane)) {
                let lane = if register >= V0 { format!(" in lane {lane}") } else { String::new() };
                return wrong(format!(
                    "it returns with {} changed{lane}, which is the caller's",
                    register_name(register)
                ));
            }
        }
        Ok(())
    }
}
