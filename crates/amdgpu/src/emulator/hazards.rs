//! The cases in which the hardware does not wait for an earlier instruction by itself.
//!
//! The rules are checked along the path that the wave takes, so branches and loops count as they would on the chip.
//! "VALU" is any vector ALU instruction, "SALU" any scalar one, "VMEM" a global, flat, scratch or buffer access and
//! "SMEM" a scalar load. "Scalar register" includes `vcc`, `exec` and `m0`, and every VALU, VMEM and LDS instruction
//! reads `exec`.
//!
//! As in `llc`, nothing is followed across a call or a return. The assembler itself pads a gfx1010 branch whose offset
//! would be 0x3f. What happens when a page fault replays a load is checked only if the target says `+xnack`.

use super::decode::Op;
use crate::hardware::table::{ATOMIC, BRANCH, Cost, Form, Kind, LOAD, STORE, isa};
use crate::hardware::{Chip, Generation};
use crate::reader::{EXEC, Instruction, Operand, Place, REGISTERS, Register, V0, VCC};

pub struct Hazard {
    pub rule: &'static str,
    /// The statement that it follows too closely, if the fault is not its own.
    pub after: Option<usize>,
}

type Checked = Result<(), Hazard>;

fn forbid(after: Option<usize>, rule: &'static str) -> Checked {
    after.map_or(Ok(()), |after| Err(Hazard { rule, after: Some(after) }))
}

pub enum Hazards {
    Counted(WaitStates),
    Gfx10(Gfx10),
    Gfx11(Gfx11),
}

impl Hazards {
    pub fn new(Chip { generation, lanes, .. }: Chip) -> Self {
        match generation {
            Generation::Gfx10 => Self::Gfx10(Gfx10::default()),
            Generation::Gfx11 => Self::Gfx11(Gfx11 { is_wave64: lanes == 64, ..Gfx11::default() }),
            _ => Self::Counted(WaitStates { generation, clock: 0, marks: vec![None; REGISTERS] }),
        }
    }

    /// Checks the next instruction that runs, and notes what it means for later ones.
    pub fn step(&mut self, op: &Op, statement: usize) -> Checked {
        match self {
            Self::Counted(state) => state.step(op, statement),
            Self::Gfx10(state) => state.step(op, statement),
            Self::Gfx11(state) => state.step(op, statement),
        }
    }
}

fn scalars(registers: &[Register]) -> impl Iterator<Item = Register> {
    registers.iter().copied().filter(|&register| register < V0)
}

fn opcode(op: &Op) -> whyasm_rules::Op {
    op.instruction.row.op
}

fn is_access(op: &Op) -> bool {
    op.instruction.row.has(LOAD | STORE | ATOMIC)
}

/// A field of `s_waitcnt_depctr`: its name and its bits.
type Field = (&'static str, i64);

/// Whether it is an `s_waitcnt_depctr` with a zero in the field.
fn drains(op: &Op, (field, bits): Field) -> bool {
    opcode(op) == isa::S_WAITCNT_DEPCTR
        && match op.instruction.sources[0].place {
            Place::Integer(value) => value & bits == 0,
            _ => op.instruction.number(field) == Some(0),
        }
}

/// Memory instructions have read their registers.
const VM_VSRC: Field = ("depctr_vm_vsrc", 0x1c);
/// SALU instructions have written their results.
const SA_SDST: Field = ("depctr_sa_sdst", 0x1);
/// VALU instructions have written `vcc`, their other scalar results, or their vector results.
const VA_VCC: Field = ("depctr_va_vcc", 0x2);
const VA_SDST: Field = ("depctr_va_sdst", 0xe00);
const VA_VDST: Field = ("depctr_va_vdst", 0xf000);

/// The accesses in a row that a page fault may run again: all that they read, and all that they write.
#[derive(Default)]
pub struct Clause {
    is_scalar: bool,
    reads: Vec<Register>,
    writes: Vec<Register>,
    last: Option<usize>,
}

impl Clause {
    pub fn step(&mut self, op: &Op, statement: usize, generation: Generation) -> Checked {
        let is_scalar = op.form() == Form::Smem;
        let is_member = is_scalar || op.form().is_vector_memory() && generation == Generation::Gfx9;
        if !is_member || is_scalar != self.is_scalar {
            *self = Self { is_scalar, ..Self::default() };
        }
        if is_member {
            let earlier = self.last.replace(statement).filter(|_| !self.writes.is_empty());
            self.reads.extend(&op.reads);
            self.writes.extend(&op.writes);
            let overlaps = self.writes.iter().any(|register| self.reads.contains(register));
            forbid(
                earlier.filter(|_| overlaps),
                "with XNACK, loads in a row must not overwrite what one of them reads",
            )?;
        }
        Ok(())
    }
}

/// Up to gfx9, some pairs need a number of wait states between them. Any instruction is one, and `s_nop N` is N + 1.
pub struct WaitStates {
    generation: Generation,
    clock: u64,
    /// The time just after a VALU last wrote a scalar register, or a wide store read a vector one; and its statement.
    marks: Vec<Option<(u64, usize)>>,
}

impl WaitStates {
    fn need(&self, states: u64, registers: impl IntoIterator<Item = Register>, rule: &'static str) -> Checked {
        let mut marks = registers.into_iter().filter_map(|register| self.marks[register]);
        forbid(marks.find(|&(time, _)| self.clock - time < states).map(|mark| mark.1), rule)
    }

    fn step(&mut self, op: &Op, statement: usize) -> Checked {
        let (form, instruction) = (op.form(), &op.instruction);
        if form.is_vector_memory() && self.generation != Generation::Gfx6 {
            self.need(
                5,
                scalars(&op.reads),
                "VMEM needs 5 wait states after a VALU writes a scalar register that it reads",
            )?;
        }
        if form == Form::Smem && self.generation == Generation::Gfx6 {
            self.need(4, scalars(&op.reads), "SMEM needs 4 wait states after a VALU writes a register that it reads")?;
        }
        if matches!(opcode(op), isa::V_DIV_FMAS_F32 | isa::V_DIV_FMAS_F64) {
            self.need(4, [VCC, VCC + 1], "v_div_fmas needs 4 wait states after a VALU writes vcc")?;
        }
        if matches!(opcode(op), isa::V_READLANE_B32 | isa::V_WRITELANE_B32) {
            let lane = instruction.sources[1].registers();
            self.need(4, lane, "a lane's number needs 4 wait states after a VALU writes it")?;
        }
        if form.is_vector_alu() && self.generation != Generation::Gfx6 {
            let vectors = op.writes.iter().copied().filter(|&register| register >= V0);
            self.need(
                1,
                vectors,
                "a VALU needs 1 wait state before it overwrites the data of a store of over 8 bytes",
            )?;
        }

        self.clock += match instruction.sources.first().map(|source| source.place) {
            Some(Place::Integer(more)) if opcode(op) == isa::S_NOP => 1 + (more & 15) as u64,
            _ => 1,
        };
        let mark = Some((self.clock, statement));
        if form.is_vector_alu() {
            scalars(&op.writes).for_each(|register| self.marks[register] = mark);
        }
        // A buffer store whose scalar offset is a register has read its data in time.
        let is_exempt =
            form == Form::Buffer && instruction.address.last().is_some_and(|offset| !offset.registers().is_empty());
        if form.is_vector_memory() && instruction.row.has(STORE) && instruction.row.bytes > 8 && !is_exempt {
            instruction.sources[0].registers().for_each(|register| self.marks[register] = mark);
        }
        Ok(())
    }
}

/// On gfx1010 time does not help: a hazard lasts until an instruction of the right kind comes.
#[derive(Default)]
pub struct Gfx10 {
    /// The scalar registers that VMEM or LDS instructions may still be reading, with their statements.
    read_by_memory: Vec<(Register, usize)>,
    read_by_smem: Vec<(Register, usize)>,
    /// The last instruction other than a VALU to read `exec`.
    read_exec: Option<usize>,
    /// The last LDS or VMEM access: whether it was LDS, its statement, and whether a branch has come since.
    last_access: Option<(bool, usize, bool)>,
}

fn reader_of(readers: &[(Register, usize)], mut written: impl Iterator<Item = Register>) -> Option<usize> {
    written.find_map(|register| readers.iter().find(|reader| reader.0 == register)).map(|reader| reader.1)
}

fn note_reads(readers: &mut Vec<(Register, usize)>, op: &Op, statement: usize) {
    readers.retain(|reader| !op.reads.contains(&reader.0));
    readers.extend(scalars(&op.reads).map(|register| (register, statement)));
}

impl Gfx10 {
    fn step(&mut self, op: &Op, statement: usize) -> Checked {
        if op.form() == Form::Flat && op.instruction.number("offset").is_some_and(|offset| offset != 0) {
            return Err(Hazard { rule: "gfx1010 mishandles the offset of a flat access", after: None });
        }
        self.scalar_write_after_memory_read(op, statement)?;
        self.vector_write_after_smem_read(op, statement)?;
        self.vector_write_of_exec(op, statement)?;
        self.branch_between_lds_and_vmem(op, statement)
    }

    /// A SALU or SMEM instruction must not name as its result a scalar register that a VMEM or LDS instruction
    /// reads. Cleared by any VALU, by `s_waitcnt_depctr depctr_vm_vsrc(0)`, or by an `s_waitcnt` of all zeros.
    fn scalar_write_after_memory_read(&mut self, op: &Op, statement: usize) -> Checked {
        let form = op.form();
        if form.is_scalar_alu() || form == Form::Smem {
            let named = op.instruction.results.iter().flat_map(Operand::registers);
            let rule = "a scalar write needs a VALU or depctr_vm_vsrc(0) after VMEM or LDS reads the register";
            forbid(reader_of(&self.read_by_memory, named), rule)?;
        }
        let is_zero = |counter| op.instruction.wait_limit(counter, Generation::Gfx10) == Some(0);
        if form.is_vector_alu()
            || drains(op, VM_VSRC)
            || opcode(op) == isa::S_WAITCNT && is_zero("vmcnt") && is_zero("lgkmcnt")
        {
            self.read_by_memory.clear();
        } else if is_access(op) && form != Form::Smem {
            note_reads(&mut self.read_by_memory, op, statement);
        }
        Ok(())
    }

    /// A VALU must not write a scalar register that an SMEM instruction reads. Cleared by `lgkmcnt(0)`, or by any
    /// SALU outside the `sopp` form and the waits, such as `s_mov_b32 null, 0`.
    fn vector_write_after_smem_read(&mut self, op: &Op, statement: usize) -> Checked {
        match op.form() {
            Form::Smem => note_reads(&mut self.read_by_smem, op, statement),
            form if form.is_vector_alu() => {
                let rule = "a VALU's write needs a SALU or lgkmcnt(0) after SMEM reads the register";
                forbid(reader_of(&self.read_by_smem, scalars(&op.writes)), rule)?;
            }
            _ if opcode(op) == isa::S_WAITCNT && op.instruction.wait_limit("lgkmcnt", Generation::Gfx10) == Some(0) => {
                self.read_by_smem.clear();
            }
            form if form.is_scalar_alu() && form != Form::Sopp && opcode(op) != isa::S_WAITCNT_VSCNT => {
                self.read_by_smem.clear()
            }
            _ => {}
        }
        Ok(())
    }

    /// A VALU, such as `v_cmpx`, must not write `exec` after another kind of instruction has read it. Cleared by a
    /// VALU that writes another scalar register, or by `s_waitcnt_depctr depctr_sa_sdst(0)`.
    fn vector_write_of_exec(&mut self, op: &Op, statement: usize) -> Checked {
        let is_vector = op.form().is_vector_alu();
        if is_vector && op.writes.contains(&EXEC) {
            forbid(self.read_exec, "a VALU's write of exec needs depctr_sa_sdst(0) after another unit reads exec")?;
        }
        if is_vector && op.instruction.row.results.iter().any(|kind| matches!(kind, Kind::Mask | Kind::S32))
            || drains(op, SA_SDST)
        {
            self.read_exec = None;
        } else if !is_vector && op.reads.contains(&EXEC) {
            self.read_exec = Some(statement);
        }
        Ok(())
    }

    /// An LDS and a VMEM instruction, in either order, must not have a branch between them, taken or not. Emptying a
    /// cache counts as VMEM. Cleared by `s_waitcnt_vscnt null, 0` anywhere between.
    fn branch_between_lds_and_vmem(&mut self, op: &Op, statement: usize) -> Checked {
        let form = op.form();
        if form == Form::Ds || form.is_vector_memory() {
            let other =
                self.last_access.filter(|&(is_lds, _, has_branched)| has_branched && is_lds != (form == Form::Ds));
            forbid(other.map(|other| other.1), "a branch between LDS and VMEM accesses needs s_waitcnt_vscnt null, 0")?;
            self.last_access = Some((form == Form::Ds, statement, false));
        } else if opcode(op) == isa::S_WAITCNT_VSCNT && op.instruction.sources[1].place == Place::Integer(0) {
            self.last_access = None;
        } else if op.instruction.row.has(BRANCH) && form == Form::Sopp {
            self.last_access.iter_mut().for_each(|access| access.2 = true);
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Gfx11 {
    is_wave64: bool,
    fresh: Vec<Transcendental>,
    /// The scalar registers that a VALU has read as a mask, and those of them that have been written since.
    masks: Vec<Register>,
    rewritten_masks: Vec<(Register, usize, Field)>,
    /// VALUs are counted: when `exec` was last written by a SALU, and when the latest few wrote which halves.
    clock: u64,
    exec_written: Option<(u64, usize)>,
    written: Vec<(usize, u64)>,
}

/// A result of the approximating unit, and how many instructions of each kind have come since.
struct Transcendental {
    half: usize,
    statement: usize,
    vector_since: u32,
    transcendental_since: u32,
}

/// `v_mad_u64_u32` and `v_mad_i64_i32` write the low half of their result before they have finished reading.
fn overlaps_a_source(instruction: &Instruction) -> bool {
    let is_read = |register| instruction.sources.iter().any(|source| source.registers().contains(&register));
    matches!(instruction.row.op, isa::V_MAD_U64_U32 | isa::V_MAD_I64_I32)
        && instruction.results[0].registers().any(is_read)
}

/// The one overlap that `llc` allows, when it wants only the low half: that half lands on the addend's high half.
/// The emulator then leaves garbage in the result's high half.
pub fn spoils_only_high_half(instruction: &Instruction) -> bool {
    overlaps_a_source(instruction) && {
        let (result, sources) = (instruction.results[0].registers(), &instruction.sources);
        let is_factor = |register| sources[..2].iter().any(|factor| factor.registers().contains(&register));
        sources[2].registers().end == result.start + 1 && !result.clone().any(is_factor)
    }
}

fn drains_vector_results(op: &Op) -> bool {
    op.form().is_vector_memory() || op.form() == Form::Ds || drains(op, VA_VDST)
}

/// The halves of registers that operands name, numbered through all registers.
fn halves<'a>(kinds: &'a [Kind], operands: &'a [Operand]) -> impl Iterator<Item = usize> {
    kinds.iter().zip(operands).flat_map(|(kind, operand)| {
        let (registers, is_half) = (operand.registers(), kind.bits() == 16);
        let first = 2 * registers.start + usize::from(operand.is_high_half);
        first..if is_half { first + registers.len() } else { 2 * registers.end }
    })
}

impl Gfx11 {
    fn step(&mut self, op: &Op, statement: usize) -> Checked {
        if overlaps_a_source(&op.instruction) && !spoils_only_high_half(&op.instruction) {
            return Err(Hazard { rule: "on gfx1100 this result must not overlap a source", after: None });
        }
        if self.is_wave64 {
            self.rewritten_mask(op, statement)?;
            self.partial_forwarding(op, statement)?;
        }
        self.use_of_transcendental(op, statement)
    }

    /// In a wave of 64, a scalar register that a VALU has read as a mask and that is then written must not be read
    /// until the write is waited for: with `depctr_sa_sdst(0)` after a SALU, and after a VALU with
    /// `depctr_va_vcc(0)` for `vcc` or `depctr_va_sdst(0)` for another. `llc` puts the wait right after the write.
    fn rewritten_mask(&mut self, op: &Op, statement: usize) -> Checked {
        let (form, Instruction { row, sources, .. }) = (op.form(), &op.instruction);
        self.rewritten_masks.retain(|&(.., field)| !drains(op, field));
        let used = self.rewritten_masks.iter().find(|mask| op.reads.contains(&mask.0));
        forbid(
            used.map(|mask| mask.1),
            "in a wave of 64, a mask that was read and then written needs s_waitcnt_depctr",
        )?;
        for register in self.masks.extract_if(.., |mask| op.writes.contains(mask)) {
            let by_vector = if register & !1 == VCC { VA_VCC } else { VA_SDST };
            let field = if form.is_scalar_alu() { Some(SA_SDST) } else { form.is_vector_alu().then_some(by_vector) };
            self.rewritten_masks.extend(field.map(|field| (register, statement, field)));
        }
        if form.is_vector_alu()
            && let Some(place) = row.sources.iter().position(|kind| matches!(kind, Kind::Mask | Kind::Vcc))
        {
            let read = sources[place].registers();
            self.masks.retain(|register| !read.contains(register));
            self.masks.extend(read.filter(|&register| register < EXEC));
        }
        Ok(())
    }

    /// In a wave of 64, a VALU must not read two sources of which one was written just before a SALU wrote `exec`
    /// and one just after: with at most 2 VALUs between those writes, and at most 4 since. Cleared as the next rule is.
    fn partial_forwarding(&mut self, op: &Op, statement: usize) -> Checked {
        if drains_vector_results(op) {
            self.written.clear();
        } else if op.form().is_scalar_alu() && op.writes.contains(&EXEC) {
            self.exec_written = Some((self.clock, statement));
        } else if op.form().is_vector_alu() {
            let Instruction { row, results, sources, .. } = &op.instruction;
            let time_of = |index: usize| {
                let is_read = |written: &&(usize, u64)| {
                    halves(&row.sources[index..], &sources[index..=index]).any(|half| half == written.0)
                };
                self.written.iter().filter(is_read).map(|written| written.1).max()
            };
            let times = || (0..sources.len()).filter_map(time_of);
            if let Some((change, statement)) = self.exec_written
                && let (Some(before), Some(after)) = (times().filter(|&time| time <= change).max(), times().max())
                && after > change
                && after - before <= 3
                && self.clock - after <= 4
            {
                forbid(
                    Some(statement),
                    "in a wave of 64, sources from either side of a change of exec need depctr_va_vdst(0)",
                )?;
            }
            self.clock += 1;
            self.written.retain(|&(_, time)| time + 8 > self.clock);
            self.written
                .extend(halves(row.results, results).filter(|&half| half >= 2 * V0).map(|half| (half, self.clock)));
        }
        Ok(())
    }

    /// A VALU must not read the result of a transcendental instruction until 6 other VALUs, or 2 other
    /// transcendental ones, have come between; a dual instruction is one. Cleared by any VMEM or LDS instruction, or
    /// by `s_waitcnt_depctr depctr_va_vdst(0)`. `s_delay_alu` does not help.
    fn use_of_transcendental(&mut self, op: &Op, statement: usize) -> Checked {
        if drains_vector_results(op) {
            self.fresh.clear();
        } else if op.form().is_vector_alu() {
            let Instruction { row, results, sources, .. } = &op.instruction;
            let used = self.fresh.iter().find(|result| halves(row.sources, sources).any(|half| half == result.half));
            forbid(
                used.map(|result| result.statement),
                "a transcendental result needs depctr_va_vdst(0) before a VALU reads it",
            )?;
            let is_transcendental = op.instruction.row.cost == Cost::Transcendental;
            self.fresh.retain_mut(|result| {
                result.vector_since += u32::from(!op.instruction.has_partner);
                result.transcendental_since += u32::from(is_transcendental);
                result.vector_since < 6 && result.transcendental_since < 2
            });
            let fresh = |half| Transcendental { half, statement, vector_since: 0, transcendental_since: 0 };
            self.fresh.extend(halves(row.results, results).filter(|_| is_transcendental).map(fresh));
        }
        Ok(())
    }
}
