//! Steps a wave through its instructions.

use super::alu::Calculation;
use super::decode::{Action, Op, Special};
use super::hazards::{Clause, Hazard, Hazards, spoils_only_high_half};
use super::memory::Memory;
use super::routine::Code;
use super::waits::{Unwaited, Waits};
use super::wave::{Keeps, Wave};
use super::{map, unable, wrong};
use crate::hardware::table;
use crate::hardware::table::{Kind, isa};
use crate::hardware::{Chip, Generation};
use crate::reader::{
    EXEC, FLAT_SCRATCH, Instruction, M0, Operand, Place, Register, V0, argument_of, number, register_name,
};
use std::mem::replace;
use whyasm_judge::{Calls, Failure, Recorder, lanes_of};

const MAX_WORK: u64 = 50_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// `s_endpgm`
    Ended,
    Returned,
    /// It ran past its last instruction.
    RanOut,
    Trapped,
    /// It waits for the other waves of its group.
    Barrier,
    /// In a call that does not return.
    InCall,
    /// To this address. The wave goes on.
    Jumped(u64),
}

/// A wave, while another has its turn.
pub struct Turn {
    number: usize,
    wave: Wave,
    next: usize,
    waits: Waits,
    hazards: Hazards,
    clause: Clause,
    indices: [usize; 4],
}

/// A register or pair, a lane, and what it is to hold.
type Write = (Register, usize, usize, u64);

pub struct Execution<'a, 'r, 'm> {
    pub routine: &'a Code<'a>,
    pub wave: Wave,
    pub memory: Memory<'r, 'm>,
    /// The one that is running.
    pub statement: usize,
    next: usize,
    /// The instructions that have run, each counted once for every lane.
    pub work: u64,
    pub is_in_group: bool,
    waits: Waits,
    hazards: Hazards,
    clause: Clause,
    /// Results that have been computed but not yet written.
    writes: Vec<Write>,
    /// While `s_set_gpr_idx_on` holds: what is added to the three sources' and the result's register numbers.
    indices: [usize; 4],
}

impl<'a, 'r, 'm> Execution<'a, 'r, 'm> {
    pub fn new(routine: &'a Code<'a>, wave: Wave, memory: Memory<'r, 'm>) -> Self {
        let generation = routine.emulator.chip.generation;
        let (waits, hazards) = (Waits::new(generation, routine.has_caller()), Hazards::new(routine.emulator.chip));
        let (statement, next) = (routine.entry, routine.entry);
        Self {
            routine,
            wave,
            memory,
            statement,
            next,
            work: 0,
            is_in_group: false,
            waits,
            hazards,
            clause: Clause::default(),
            writes: Vec::new(),
            indices: [0; 4],
        }
    }

    pub fn chip(&self) -> Chip {
        self.routine.emulator.chip
    }

    /// One that has yet to start.
    pub fn turn_of(&self, number: u32, wave: Wave) -> Turn {
        let (waits, hazards) = (Waits::new(self.chip().generation, false), Hazards::new(self.chip()));
        Turn {
            number: number as usize,
            wave,
            next: self.routine.entry,
            waits,
            hazards,
            clause: Clause::default(),
            indices: [0; 4],
        }
    }

    /// Gives back the wave that was running.
    pub fn switch(&mut self, turn: Turn) -> Turn {
        Turn {
            number: replace(&mut self.memory.wave, turn.number),
            wave: replace(&mut self.wave, turn.wave),
            next: replace(&mut self.next, turn.next),
            waits: replace(&mut self.waits, turn.waits),
            hazards: replace(&mut self.hazards, turn.hazards),
            clause: replace(&mut self.clause, turn.clause),
            indices: replace(&mut self.indices, turn.indices),
        }
    }

    pub fn run(&mut self, fuel: &mut u64, calls: &mut Calls) -> Result<Exit, Failure> {
        let given = *fuel;
        while *fuel > 0 {
            *fuel -= 1;
            match self.step(calls) {
                Ok(None) if self.work > MAX_WORK || self.memory.ram.is_full() => {
                    return unable("it does more than can be emulated");
                }
                Ok(None) => {}
                Ok(Some(Exit::Barrier)) if !self.is_in_group => {}
                Ok(Some(exit)) => {
                    self.memory.ram.path.leave();
                    return Ok(exit);
                }
                Err(Failure::Wrong(what)) => return wrong(format!("{}: {what}", self.place())),
                Err(Failure::Unable(why)) => return unable(format!("{}: {why}", self.place())),
            }
        }
        wrong(format!("it is still running after {given} instructions, at {}", self.place()))
    }

    pub fn place(&self) -> String {
        self.routine.emulator.quote(self.statement)
    }

    fn step(&mut self, calls: &mut Calls) -> Result<Option<Exit>, Failure> {
        (self.statement, self.next) = (self.next, self.next + 1);
        let exit = match self.routine.emulator.ops.get(self.statement) {
            None | Some(None) => Some(Exit::RanOut),
            Some(Some(Err(why))) => return unable(why),
            Some(Some(Ok(op))) => {
                self.before(op);
                let exit = self.execute(op)?;
                self.after(op);
                if let Some(Exit::Jumped(address)) = exit { self.jump(address, calls)? } else { exit }
            }
        };
        match exit.filter(|exit| matches!(exit, Exit::Returned | Exit::RanOut)).and_then(|_| self.waits.outstanding()) {
            Some(load) => self.too_early("it returns", load),
            None => Ok(exit),
        }
    }

    fn jump(&mut self, mut address: u64, calls: &mut Calls) -> Result<Option<Exit>, Failure> {
        self.hazards = Hazards::new(self.chip());
        self.memory.ram.recorder().into_iter().for_each(Recorder::settle);
        self.memory.ram.swap_sources(Vec::new());
        if let Some(target) = self.outside_at(address, calls) {
            // A function starts by waiting for all that its caller has begun.
            self.waits = Waits::new(self.chip().generation, false);
            address = match self.call_outside(&target, calls)? {
                Ok(back) => back,
                Err(exit) => return Ok(Some(exit)),
            };
        }
        if address == map::RETURN_ADDRESS {
            return Ok(Some(Exit::Returned));
        }
        self.next = self.routine.statement_at(address)?;
        Ok(None)
    }

    fn too_early<T>(&self, what: &str, Unwaited { register, counter, statement }: Unwaited) -> Result<T, Failure> {
        let by = statement.map_or("the caller".to_owned(), |load| self.routine.emulator.quote(load) + ",");
        wrong(format!(
            "{what} while {by} may still be loading {}; it needs a wait on {counter}",
            register_name(register)
        ))
    }

    fn execute(&mut self, op: &Op) -> Result<Option<Exit>, Failure> {
        op.reads.iter().chain(&op.writes).try_for_each(|&register| self.routine.require_declared(register))?;
        if let Some(load) = self.waits.check(op) {
            return self.too_early("it runs", load);
        }
        let chip = self.chip();
        let replayed =
            if chip.replays == Some(true) { self.clause.step(op, self.statement, chip.generation) } else { Ok(()) };
        if let Err(Hazard { rule, after }) = replayed.and_then(|()| self.hazards.step(op, self.statement)) {
            let after = after.map(|earlier| format!(" (see {})", self.routine.emulator.quote(earlier)));
            return wrong(format!("{rule}{}", after.unwrap_or_default()));
        }
        self.work += if op.form().is_scalar_alu() { 1 } else { 1 + u64::from(self.wave.exec().count_ones()) };
        let mut exit = None;
        match &op.action {
            Action::Calculate(calculation) if op.form().is_scalar_alu() => self.scalar(&op.instruction, calculation)?,
            Action::Calculate(calculation) => self.vector(&op.instruction, calculation)?,
            Action::Special(special) => exit = self.special(&op.instruction, *special)?,
            Action::Transfer | Action::Atomic(_) | Action::Permute => {
                let reach = match op.action {
                    Action::Atomic(change) => self.change(op, change)?,
                    Action::Permute => self.permute(&op.instruction)?,
                    _ => self.transfer(op)?,
                };
                self.waits.issue(op, reach, self.statement);
            }
        }
        if !op.instruction.has_partner {
            self.writes.drain(..).for_each(|(first, count, lane, value)| self.wave.set_wide(first, count, lane, value));
        }
        Ok(exit)
    }

    /// The low 64 bits of an operand, without its modifiers.
    pub fn value(&self, operand: &Operand, lane: usize) -> Result<u64, Failure> {
        Ok(match operand.place {
            Place::Registers(first, count) => self.wave.get_wide(first, count, lane),
            Place::Integer(value) => value as u64,
            Place::Float(value) => (value as f32).to_bits().into(),
            Place::Scc => self.wave.scc.into(),
            Place::Off => 0,
            Place::Name(name) => self.resolve(name)?,
        })
    }

    fn write(&mut self, operand: &Operand, lane: usize, value: u64) {
        let registers = operand.registers();
        self.writes.push((registers.start, registers.len(), lane, value));
    }

    fn scalar(&mut self, instruction: &Instruction, calculation: &Calculation) -> Result<(), Failure> {
        let (mut sources, result) = ([0; 4], &instruction.results[0]);
        for (value, source) in sources.iter_mut().zip(&calculation.sources) {
            *value = self.value(&source.operand, 0)?;
        }
        let (saves_exec, words) = (instruction.row.has(table::EXEC), instruction.row.results[0].bits() as usize / 32);
        if saves_exec {
            sources[1] = self.wave.get_wide(EXEC, words, 0);
        }
        let (value, flag) = calculation.run(sources, 0, 0, self.wave.mode);
        self.write(result, 0, if saves_exec { sources[1] } else { value });
        self.writes.extend(saves_exec.then_some((EXEC, words, 0, value)));
        if instruction.row.results.contains(&Kind::Scc) {
            self.wave.scc = if saves_exec { value != 0 } else { flag };
        }
        Ok(())
    }

    fn vector(&mut self, instruction: &Instruction, calculation: &Calculation) -> Result<(), Failure> {
        let mut indices = self.indices;
        match instruction.row.op {
            isa::V_MOVRELS_B32 => indices[0] = self.wave.get(M0, 0) as usize & 0x3ff,
            isa::V_MOVRELD_B32 => indices[3] = self.wave.get(M0, 0) as usize & 0x3ff,
            _ => {}
        }
        let indexed = |operand: &Operand<'_>, index: usize| match operand.place {
            Place::Registers(first @ V0.., count) => Some((first + index, count)),
            _ => None,
        };
        let (mut shared, mut vectors) = ([0; 4], [None; 4]);
        for (index, source) in calculation.sources.iter().enumerate() {
            vectors[index] = indexed(&source.operand, indices[index]);
            shared[index] = self.value(&source.operand, 0)?;
        }
        let (target, mut mask) = (indexed(&instruction.results[0], indices[3]), 0);
        let is_spoilt = self.chip().generation == Generation::Gfx11 && spoils_only_high_half(instruction);
        let garbage = if is_spoilt { u64::MAX << 32 } else { 0 };
        for lane in lanes_of(self.wave.exec()) {
            let mut sources = shared;
            for ((value, vector), source) in sources.iter_mut().zip(vectors).zip(&calculation.sources) {
                match vector {
                    Some((first, count)) => *value = self.wave.get_wide(first, count, lane),
                    None if matches!(source.kind, Kind::Mask | Kind::Vcc) => *value = *value >> lane & 1,
                    None => {}
                }
            }
            let old = target.map_or(0, |(first, _)| self.wave.get(first, lane));
            let (value, flag) = calculation.run(sources, old.into(), lane, self.wave.mode);
            self.writes.extend(target.map(|(first, count)| (first, count, lane, value ^ garbage)));
            mask |= u64::from(flag) << lane;
        }
        if let Some(place) = instruction.row.results.iter().position(|&kind| kind == Kind::Mask) {
            self.write(&instruction.results[place], 0, mask);
        }
        self.writes.extend(instruction.compares_into_exec.then_some((EXEC, self.wave.lanes / 32, 0, mask)));
        Ok(())
    }

    fn special(&mut self, instruction: &Instruction, special: Special) -> Result<Option<Exit>, Failure> {
        let (results, sources, exec) = (&instruction.results, &instruction.sources, self.wave.exec());
        let following = self.routine.emulator.addresses[self.next];
        match special {
            Special::Nothing => {}
            Special::Wait => self.waits.wait(instruction),
            Special::Barrier => return Ok(Some(Exit::Barrier)),
            Special::End => return Ok(Some(Exit::Ended)),
            Special::Trap => return self.require_halt(instruction).map(|()| Some(Exit::Trapped)),
            Special::Branch => self.branch(&sources[0])?,
            Special::BranchIf { is_zero } => {
                if (sources.get(1).map_or(Ok(exec), |tested| self.value(tested, 0))? == 0) == is_zero {
                    self.branch(&sources[0])?;
                }
            }
            Special::GetPc => self.write(&results[0], 0, following),
            Special::Jump | Special::Call => {
                results.iter().for_each(|link| self.write(link, 0, following));
                return Ok(Some(Exit::Jumped(self.value(&sources[0], 0)?)));
            }
            Special::SetRegister => self.set_hardware_register(&sources[0], self.value(&sources[1], 0)? as u32)?,
            Special::DenormalMode => self.set_denormal_mode(0, 4, self.value(&sources[0], 0)? as u32),
            Special::IndexOn => {
                let modes = if let Place::Name(text) = sources[1].place { argument_of("gpr_idx", text) } else { None };
                let Some(modes) = modes else { return unable("its mode is not understood") };
                let index = self.value(&sources[0], 0)? as usize & 0xff;
                self.indices = ["SRC0", "SRC1", "SRC2", "DST"].map(|name| if modes.contains(name) { index } else { 0 });
            }
            Special::IndexOff => self.indices = [0; 4],
            Special::Swap => {
                for lane in lanes_of(exec) {
                    self.write(&results[0], lane, self.value(&results[1], lane)?);
                    self.write(&results[1], lane, self.value(&results[0], lane)?);
                }
            }
            Special::ReadFirstLane => {
                self.write(&results[0], 0, self.value(&sources[0], lanes_of(exec).next().unwrap_or(0))?)
            }
            Special::ReadLane | Special::WriteLane => {
                let lane = self.value(&sources[1], 0)? as usize % self.wave.lanes;
                self.write(&results[0], lane, self.value(&sources[0], lane)?);
            }
        }
        Ok(None)
    }

    /// gfx1100 may take `s_trap 2` for a nop, so the code after it must stop the wave without a choice on the way.
    fn require_halt(&mut self, trap: &Instruction) -> Result<(), Failure> {
        let is_abort =
            trap.row.op == isa::S_TRAP && trap.sources.first().is_some_and(|code| code.place == Place::Integer(2));
        if !is_abort || self.chip().generation != Generation::Gfx11 {
            return Ok(());
        }
        let ops = &self.routine.emulator.ops;
        for _ in 0..ops.len() {
            self.next += 1;
            match ops.get(self.next - 1) {
                None | Some(None) => break,
                Some(Some(Ok(op))) if matches!(op.instruction.row.op, isa::S_SETHALT | isa::S_ENDPGM) => return Ok(()),
                Some(Some(Ok(op))) if op.instruction.row.op == isa::S_BRANCH => {
                    self.branch(&op.instruction.sources[0])?
                }
                Some(Some(Ok(op))) if op.instruction.row.has(table::BRANCH) => break,
                _ => {}
            }
        }
        wrong("gfx1100 may take this trap for a nop, and no s_sethalt follows it")
    }

    fn branch(&mut self, label: &Operand) -> Result<(), Failure> {
        let labels = &self.routine.emulator.assembly.labels;
        let found = if let Place::Name(name) = label.place { labels.get(name) } else { None };
        let Some(&statement) = found else { return unable("its label is not defined") };
        self.next = statement;
        Ok(())
    }

    fn set_hardware_register(&mut self, name: &Operand, value: u32) -> Result<(), Failure> {
        let fields = if let Place::Name(text) = name.place { argument_of("hwreg", text) } else { None };
        let mut fields = fields.unwrap_or_default().split(',').map(str::trim);
        match (fields.next(), fields.next().and_then(number), fields.next().and_then(number)) {
            (Some("HW_REG_FLAT_SCR_LO"), None, _) => self.wave.set(FLAT_SCRATCH, 0, value),
            (Some("HW_REG_FLAT_SCR_HI"), None, _) => self.wave.set(FLAT_SCRATCH + 1, 0, value),
            (Some("HW_REG_MODE"), Some(first @ (4 | 6)), Some(width @ (2 | 4))) if first + width <= 8 => {
                self.set_denormal_mode(first as u32 - 4, width as u32, value);
            }
            _ => return unable("that hardware register is not emulated"),
        }
        Ok(())
    }

    /// The mode has two bits for floats, and two for the other formats.
    fn set_denormal_mode(&mut self, first: u32, width: u32, value: u32) {
        let mode = &mut self.wave.mode;
        for (place, keeps) in [(0, &mut mode.singles), (2, &mut mode.others)] {
            if (first..first + width).contains(&place) {
                *keeps = Keeps::of_field((value >> (place - first)).into());
            }
        }
    }
}
