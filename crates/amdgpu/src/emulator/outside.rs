//! Stands in for a function that the IR only declares. Each lane that is on makes its own call.

use super::convention::{Convention, Passing, Slot, is_preserved};
use super::execute::{Execution, Exit};
use super::memory::Address;
use super::{map, unable};
use crate::hardware::Generation;
use crate::reader::{M0, NUMBERED_SCALARS, REGISTERS, V0, VCC};
use whyasm_ir::Signature;
use whyasm_ir::interpreter::BigUint;
use whyasm_judge::events::{CallSite, Form, Target};
use whyasm_judge::{Calls, Failure, Ram, Random, Scalars, lanes_of};

const LINK: usize = 30;
const STACK_POINTER: usize = 32;

/// How much of each lane's stack a callee spoils.
const FRAME_BYTES: u32 = 32;

/// Whether the emulator knows how such a call passes its values. Lanes may disagree on one that is `inreg`.
pub fn is_callable(signature: &Signature) -> bool {
    matches!(signature.convention.as_deref(), None | Some("ccc" | "fastcc" | "coldcc"))
        && !signature.variadic
        && signature.params.iter().all(|param| !param.inreg && param.special.is_none() && param.byref.is_none())
}

struct Lane<'e, 'a, 'r, 'm> {
    execution: &'e mut Execution<'a, 'r, 'm>,
    number: usize,
    stack_pointer: u32,
}

impl Lane<'_, '_, '_, '_> {
    fn convention(&self, form: &Form) -> Result<Convention, Failure> {
        let (shapes, module) = ((&form.params[..], &form.result), self.execution.routine.subject.module);
        Convention::of_function(&form.signature, shapes, module, self.execution.chip()).or_else(unable)
    }

    fn on_stack(&self, offset: u64) -> Address {
        Address::Private(self.number, self.stack_pointer.wrapping_add(offset as u32))
    }

    fn word(&mut self, slot: Slot) -> Result<u32, Failure> {
        match slot {
            Slot::Register(register) => {
                self.execution.note_read(register);
                Ok(self.execution.wave.get(register, self.number))
            }
            Slot::Stack(offset) => {
                let bytes = self.execution.memory.load_all(self.on_stack(offset), 4)?;
                Ok(whyasm_judge::cpu::little_endian(&bytes) as u32)
            }
        }
    }

    /// The lanes that are off keep all that they have.
    fn give(&mut self, form: &Form, value: &[BigUint], garbage: &mut Random) -> Result<(), Failure> {
        let (convention, chip, frame) = (self.convention(form)?, self.execution.chip(), self.on_stack(0));
        let Execution { wave, memory, .. } = &mut *self.execution;
        let hidden = Address::Private(self.number, wave.get(V0, self.number));
        for register in (V0..REGISTERS).filter(|&register| !is_preserved(register, chip)) {
            wave.set(register, self.number, garbage.bits() as u32);
        }
        (0..FRAME_BYTES).for_each(|offset| memory.spoil(frame.plus(offset)));
        let Some(parts) = convention.result else {
            let mut bytes = vec![0; form.result.size as usize];
            form.result.store(value, &mut bytes);
            return memory.store_all(hidden, &bytes);
        };
        for (part, slot) in parts {
            if let Slot::Register(register) = slot {
                let word = part.pack(value, form.signature.result.extension, garbage.bits() as u32);
                self.execution.wave.set(register, self.number, word);
                self.execution.note_write(register);
            }
        }
        Ok(())
    }
}

impl CallSite for Lane<'_, '_, '_, '_> {
    fn arguments(&mut self, form: &Form) -> Result<Vec<Scalars>, Failure> {
        let mut values = Vec::new();
        for (passing, shape) in self.convention(form)?.params.into_iter().zip(&form.params) {
            let mut value = vec![None; shape.scalars().count()];
            match passing {
                Passing::Copied(offset, _) => {
                    value = vec![Some((map::PRIVATE_APERTURE + self.on_stack(offset).number()).into())]
                }
                Passing::Parts(parts) => {
                    for (part, slot) in parts {
                        part.unpack(self.word(slot)?, &mut value);
                    }
                }
            }
            values.push(value.into_iter().map(Option::unwrap_or_default).collect());
        }
        Ok(values)
    }

    fn widened(&self, pointer: u64, bits: u32, is_shared: bool) -> u64 {
        match (bits, is_shared) {
            (64, _) => pointer,
            (_, true) => map::LOCAL_APERTURE + pointer,
            (_, false) => map::PRIVATE_APERTURE + pointer,
        }
    }

    fn is_unclaimed(&self, address: u64) -> bool {
        (self.stack_pointer.into()..map::STACK_BYTES).contains(&address.wrapping_sub(map::PRIVATE_APERTURE))
    }

    fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>, Failure> {
        self.execution.memory.load_all(Address::of_flat(address, self.number), length)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Failure> {
        self.execution.memory.store_all(Address::of_flat(address, self.number), bytes)
    }

    fn ram(&self) -> &Ram<'_> {
        self.execution.memory.ram
    }
}

impl Execution<'_, '_, '_> {
    /// Absent unless the address is that of a function without a body.
    pub fn outside_at(&self, address: u64, calls: &Calls) -> Option<Target> {
        let placed = self.routine.subject.addresses.iter().find(|placed| placed.1 == address);
        let declared = placed.filter(|(symbol, _)| symbol.function().is_some_and(|function| function.body.is_none()));
        let named = declared.map(|(symbol, _)| Target::Named(symbol.name.clone()));
        named.or_else(|| calls.leads_outside(address).then_some(Target::At(address)))
    }

    /// Gives the address to return to, or else how the wave has ended.
    pub fn call_outside(&mut self, target: &Target, calls: &mut Calls) -> Result<Result<u64, Exit>, Failure> {
        let (chip, back) = (self.chip(), self.wave.get_wide(LINK, 2, 0));
        // A buffer's scalar offset counts the bytes of all lanes.
        let stack_pointer =
            self.wave.get(STACK_POINTER, 0) / if chip.generation < Generation::Gfx11 { chip.lanes } else { 1 };
        let mut garbage = Random::new(self.work);
        for number in lanes_of(self.wave.exec()) {
            self.memory.ram.swap_sources(Vec::new());
            let in_group = self.memory.wave * self.routine.lanes_in_use() + number;
            let mut lane = Lane { execution: self, number, stack_pointer };
            let made = calls.make(in_group, target, &mut lane)?;
            lane.execution.memory.ram.swap_sources(Vec::new());
            lane.execution.memory.ram.recorder().into_iter().for_each(|recorder| recorder.note(made.note.clone()));
            let Some(value) = made.result else { return Ok(Err(Exit::InCall)) };
            lane.give(made.form, &value, &mut garbage)?;
        }
        let spoilt = (0..NUMBERED_SCALARS).filter(|&register| !is_preserved(register, chip) && register & !1 != LINK);
        spoilt.chain([VCC, VCC + 1, M0]).for_each(|register| self.wave.set(register, 0, garbage.bits() as u32));
        self.wave.scc = garbage.one_in(2);
        self.work += u64::from(self.wave.exec().count_ones()) * 64;
        self.record_registers(V0..V0 + 1);
        Ok(Ok(back))
    }
}
