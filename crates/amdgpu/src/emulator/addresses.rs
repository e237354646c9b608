//! Where a memory instruction goes, in each of its forms.

use super::execute::Execution;
use super::memory::Address;
use super::{map, unable, wrong};
use crate::hardware::table::Form;
use crate::hardware::{Generation, System};
use crate::reader::{FLAT_SCRATCH, Instruction, Operand, Place};
use whyasm_judge::Failure;

type Located = Result<Address, Failure>;

impl Execution<'_, '_, '_> {
    /// `offset` is the instruction's own. Absent for an access past the end of a buffer, which does nothing.
    pub fn address(&self, instruction: &Instruction, offset: i64, lane: usize) -> Result<Option<Address>, Failure> {
        let part = |index: usize| self.value(&instruction.address[index], lane);
        let plus_offset = |base: u64| base.wrapping_add_signed(offset);
        Ok(Some(match instruction.row.form {
            Form::Smem => return self.scalar_address(instruction, offset),
            Form::Buffer => return self.buffer_address(instruction, offset, lane),
            Form::Ds => Address::Local(plus_offset(part(0)?) as u32),
            Form::Flat => self.flat_address(part(0)?, offset, lane)?,
            Form::Global => Address::Global(plus_offset(part(0)?.wrapping_add(part(1)?))),
            _ => {
                let (vector, scalar) = (part(0)?, plus_offset(part(1)?));
                let has_both = instruction.address.iter().all(|part| part.place != Place::Off);
                if self.chip().generation == Generation::Gfx11 && has_both && vector % 4 + scalar % 4 >= 4 {
                    return wrong(
                        "gfx1100 misplaces a scratch access whose vector and scalar parts carry out of bit 1",
                    );
                }
                self.private_address(vector.wrapping_add(scalar), lane)?
            }
        }))
    }

    /// The aperture is chosen before the offset is added.
    fn flat_address(&self, base: u64, offset: i64, lane: usize) -> Located {
        let address = base.wrapping_add_signed(offset);
        match base >> 32 << 32 {
            map::LOCAL_APERTURE => Ok(Address::Local(address as u32)),
            map::PRIVATE_APERTURE => self.private_address(address, lane),
            _ => Ok(Address::Global(address)),
        }
    }

    /// Before gfx11, a kernel has to tell the flat unit where its scratch memory is.
    fn private_address(&self, address: u64, lane: usize) -> Located {
        let is_ready = self.wave.get_wide(FLAT_SCRATCH, 2, 0) == map::SCRATCH + u64::from(map::WAVE_OFFSET);
        if !is_ready && matches!(self.chip().generation, Generation::Gfx9 | Generation::Gfx10) {
            return wrong("it reaches scratch memory before flat_scratch is set up");
        }
        Ok(Address::Private(lane, address as u32))
    }

    fn descriptor(&self, operand: &Operand) -> [u32; 4] {
        std::array::from_fn(|index| self.wave.get(operand.registers().start + index, 0))
    }

    fn scalar_address(&self, instruction: &Instruction, offset: i64) -> Result<Option<Address>, Failure> {
        let [base, distance] = [&instruction.address[0], &instruction.address[1]];
        let counts_words = self.chip().generation == Generation::Gfx6 && distance.registers().is_empty();
        let distance = (self.value(distance, 0)? << if counts_words { 2 } else { 0 }).wrapping_add_signed(offset);
        let mut start = self.value(base, 0)?;
        if base.registers().len() == 4 {
            if distance >= self.descriptor(base)[2].into() {
                return Ok(None);
            }
            start &= (1 << 48) - 1;
        }
        let overwrites_base = instruction.results[0].registers().any(|register| base.registers().contains(&register));
        let may_straddle = !start.wrapping_add(distance).is_multiple_of(instruction.row.bytes.into());
        if self.chip().replays == Some(true) && base.registers().len() == 2 && overwrites_base && may_straddle {
            return wrong("with XNACK, a scalar load that is not aligned to its size must not overwrite its address");
        }
        // The low bits of each part are dropped, not those of the sum.
        Ok(Some(Address::Cached((start & !3).wrapping_add(distance & !3))))
    }

    fn buffer_address(&self, instruction: &Instruction, offset: i64, lane: usize) -> Result<Option<Address>, Failure> {
        let [vector, resource, scalar] = [0, 1, 2].map(|index| &instruction.address[index]);
        let [low, high, size, flags] = self.descriptor(resource);
        let base = (u64::from(high & 0xffff) << 32 | u64::from(low)) + u64::from(self.value(scalar, 0)? as u32);
        let has_vector = instruction.modifier("offen").or(instruction.modifier("addr64")).is_some();
        let distance = if has_vector { self.value(vector, lane)? } else { 0 }.wrapping_add_signed(offset);
        if instruction.modifier("addr64").is_some() {
            return Ok(Some(Address::Global(base.wrapping_add(distance) & ((1 << 48) - 1))));
        }
        if flags & map::ADDS_LANE != 0 {
            let (start, lanes) = (self.wave_relative(base, scalar)?, self.wave.lanes as u32);
            if !start.is_multiple_of(4 * lanes) {
                return wrong(format!(
                    "a scratch offset, {start:#x}, does not count whole words for all {lanes} lanes"
                ));
            }
            return Ok(Some(Address::Private(lane, (start / lanes).wrapping_add(distance as u32))));
        }
        match high >> 16 {
            0 => Ok(((distance as u32) < size).then(|| Address::Global(base + u64::from(distance as u32)))),
            _ => wrong(format!(
                "its buffer descriptor, {low:#x} {high:#x} {size:#x} {flags:#x}, is none that it was given"
            )),
        }
    }

    /// How far into the wave's scratch memory a swizzled access starts. That counts the bytes of all lanes.
    fn wave_relative(&self, base: u64, scalar: &Operand) -> Result<u32, Failure> {
        if !self.routine.has_known_wave_offset() {
            return Ok(self.value(scalar, 0)? as u32);
        }
        let relative = base.wrapping_sub(map::SCRATCH + u64::from(map::WAVE_OFFSET));
        u32::try_from(relative).or_else(|_| wrong("its descriptor does not point to this wave's scratch memory"))
    }

    /// Hardware that is not in unaligned mode, which only HSA turns on, would drop the address's low bits.
    pub fn require_aligned(&self, form: Form, address: Address, bytes: u32) -> Result<(), Failure> {
        let chip = self.chip();
        let is_strict = chip.system != System::Hsa || chip.generation < Generation::Gfx9;
        let needed = match address {
            Address::Cached(_) | Address::Private(..) => 1,
            // LDS on gfx1010 needs wide accesses aligned in any mode.
            Address::Local(_)
                if form == Form::Ds && (is_strict || chip.generation == Generation::Gfx10 && bytes > 4) =>
            {
                bytes.next_power_of_two()
            }
            _ if is_strict && form != Form::Buffer => bytes.min(4),
            _ => 1,
        };
        match address.number().is_multiple_of(needed.into()) {
            true => Ok(()),
            false => wrong(format!("address {:#x} is not aligned to {needed} bytes", address.number())),
        }
    }

    /// The value of a symbol with a relocation, or of a name that the hardware or the driver defines.
    pub fn resolve(&self, text: &str) -> Result<u64, Failure> {
        let scratch = map::scratch_descriptor(map::SCRATCH, self.chip().generation);
        match text {
            "src_shared_base" => return Ok(map::LOCAL_APERTURE),
            "src_private_base" => return Ok(map::PRIVATE_APERTURE),
            "SCRATCH_RSRC_DWORD0" => return Ok(scratch[0].into()),
            "SCRATCH_RSRC_DWORD1" => return Ok(scratch[1].into()),
            _ => {}
        }
        let mut parts = text.rsplitn(3, '@');
        let (Some(last), Some(kind), Some(name)) = (parts.next(), parts.next(), parts.next()) else {
            return unable(format!("`{text}` is not understood"));
        };
        let (half, addend) = last.split_at(last.find(['+', '-']).unwrap_or(last.len()));
        let addend = addend.parse::<i64>().unwrap_or(0);
        let (name, literal) = (name.trim_matches('"'), self.routine.emulator.addresses[self.statement] + 4);
        let value = match (kind, self.routine.symbol(name)) {
            ("abs32", Some((_, address))) => address,
            ("abs32", None) if let Some(address) = self.routine.linked_lds(name) => address,
            ("rel32", Some((_, address))) => address.wrapping_sub(literal),
            ("gotpcrel32", Some((index, _))) => (map::OFFSET_TABLE + 8 * index as u64).wrapping_sub(literal),
            _ => return unable(format!("`{text}` has no known address")),
        };
        Ok(value.wrapping_add_signed(addend) >> if half == "hi" { 32 } else { 0 } & 0xffff_ffff)
    }
}
