//! Tells the judge what the wave does: which instructions run, what they compare, and the registers of each step.

use super::decode::{Action, Op};
use super::execute::Execution;
use super::routine::Code;
use crate::hardware::table::{LOAD, isa};
use crate::reader::{EXEC, Operand, Register, V0, register_name};
use whyasm_judge::{Reading, Site, lanes_of};

/// The ends of the names of integer comparisons, with their widths.
const COMPARED: [(&str, u32); 6] = [("i16", 16), ("u16", 16), ("i32", 32), ("u32", 32), ("i64", 64), ("u64", 64)];

impl Code<'_> {
    pub fn sites(&self) -> Vec<Site> {
        let emulator = self.emulator;
        let is_defined = |symbol: &&whyasm_ir::Symbol| symbol.function().is_some_and(|it| it.body.is_some());
        let entries =
            self.subject.module.symbols.iter().filter(is_defined).filter_map(|it| emulator.assembly.entry(&it.name));
        let end = entries.filter(|&entry| entry > self.entry).min().unwrap_or(emulator.ops.len());
        let ops = (self.entry..end).map_while(|statement| Some((statement, emulator.ops.get(statement)?.as_ref()?)));
        let site = |(statement, op): (usize, &Result<Op, String>)| {
            let written = &emulator.assembly.statements[statement];
            let is_padding = ["s_code_end", ".error"].iter().any(|start| written.text.starts_with(start))
                || op.as_ref().is_ok_and(|op| op.instruction.row.op == isa::S_NOP);
            let is_branch = op.as_ref().is_ok_and(Op::is_conditional_branch);
            (!is_padding).then(|| Site { statement, lines: written.line - 1..written.line, instructions: 1, is_branch })
        };
        ops.filter_map(site).collect()
    }
}

impl Execution<'_, '_, '_> {
    /// In a group each wave has its own.
    fn name(&self, register: &str) -> String {
        if self.is_in_group { format!("wave {}: {register}", self.memory.wave) } else { register.to_owned() }
    }

    pub fn record_registers(&mut self, registers: impl Iterator<Item = Register>) {
        if !self.memory.ram.is_recording() {
            return;
        }
        let wave = &self.wave;
        let reading = |name: &str, bits, lanes| Reading { name: self.name(name), bits, lanes };
        let mut readings = vec![
            (reading("exec", wave.lanes as u32, vec![wave.exec()]), true),
            (reading("scc", 1, vec![wave.scc.into()]), false),
        ];
        for register in registers.filter(|&register| register & !1 != EXEC) {
            let lanes = (0..if register < V0 { 1 } else { wave.lanes }).map(|lane| wave.get(register, lane).into());
            readings.push((reading(&register_name(register), 32, lanes.collect()), true));
        }
        if let Some(recorder) = self.memory.ram.recorder() {
            readings.into_iter().for_each(|(reading, is_used)| recorder.see(reading, is_used));
        }
    }

    pub fn note_read(&mut self, register: Register) {
        if self.memory.ram.is_recording() {
            let name = self.name(&register_name(register));
            self.memory.ram.reads(|| name);
        }
    }

    pub fn note_write(&mut self, register: Register) {
        if self.memory.ram.is_recording() {
            self.record_registers(register..register + 1);
            let name = self.name(&register_name(register));
            self.memory.ram.writes(|| name);
        }
    }

    pub fn before(&mut self, op: &Op) {
        let (exec, row) = (self.wave.exec(), op.instruction.row);
        let is_idle = exec == 0
            && op.reads.contains(&EXEC)
            && !op.form().is_scalar_alu()
            && !matches!(op.action, Action::Special(_));
        self.memory.ram.path.visit(self.statement, is_idle);
        if let ([left, right, ..], Some(lane)) = (&op.instruction.sources[..], lanes_of(exec).next())
            && row.name.contains("_cmp")
            && let Some(&(_, bits)) = COMPARED.iter().find(|(end, _)| row.name.ends_with(end))
            && let (Ok(left), Ok(right)) = (self.value(left, lane), self.value(right, lane))
        {
            self.memory.ram.path.compare(left, right, bits);
        }
        if self.memory.ram.is_recording() {
            self.record_registers(op.reads.iter().chain(&op.writes).copied());
            let line = self.routine.emulator.assembly.statements[self.statement].line;
            let scope = self.name("");
            if let Some(recorder) = self.memory.ram.recorder() {
                recorder.begin(line - 1..line, Some(exec));
                recorder.within(scope);
            }
            let sources = op.instruction.sources.iter().filter(|_| !row.has(LOAD)).flat_map(Operand::registers);
            sources.for_each(|register| self.note_read(register));
        }
    }

    pub fn after(&mut self, op: &Op) {
        self.record_registers(op.reads.iter().chain(&op.writes).copied());
        // A mask of lanes is no value of the IR's, so a trail does not lead through one.
        let is_mask = |register: Register| {
            register < V0
                && (!op.form().is_scalar_alu() && matches!(op.action, Action::Calculate(_)) || op.reads.contains(&EXEC))
        };
        op.writes.iter().filter(|&&register| !is_mask(register)).for_each(|&register| self.note_write(register));
    }
}
