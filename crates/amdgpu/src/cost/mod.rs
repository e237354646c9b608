//! Reads assembly for the estimates of its cost.

mod resources;
mod waits;

use crate::hardware::table::{self, Form, Kind, isa};
use crate::hardware::{Chip, Generation};
use crate::reader::{Assembly, Content, EXEC, Instruction, Operand, Place, REGISTERS, Statement, VCC, register_name};
use crate::subtarget::Subtarget;
use std::ops::Range;
use whyasm_cost::{Engine, FunctionCost, Label, Model, Operation, Read, Register, Routine, Write, tidy};
use whyasm_family::{ABSENT, NAMELESS, definitions_in_order};
use whyasm_ir::{Function, Module};

const SCC: Register = REGISTERS as Register;
/// From here on, each access has a number that only its waits read.
const TICKETS: Register = SCC + 1;

pub fn estimate(chip_of: &dyn Fn(Option<&Function>) -> Chip, module: &Module, text: &str) -> Vec<FunctionCost> {
    let mut readings = vec![(chip_of(None), Assembly::read(text, chip_of(None)))];
    let defined = definitions_in_order(module);
    if defined.is_empty() {
        let (chip, assembly) = &readings[0];
        let estimate = |(name, entry): (Option<_>, _)| of(assembly, *chip, name.unwrap_or(NAMELESS), None, Some(entry));
        return assembly.functions().map(estimate).collect();
    }
    let estimate = |(symbol, function): (&whyasm_ir::Symbol, _)| {
        let chip = chip_of(Some(function));
        let known = readings.iter().position(|reading| reading.0 == chip).unwrap_or(readings.len());
        readings.extend((known == readings.len()).then(|| (chip, Assembly::read(text, chip))));
        let assembly = &readings[known].1;
        of(assembly, chip, &symbol.name, Some(function), assembly.entry(&symbol.name))
    };
    defined.into_iter().map(estimate).collect()
}

fn of(assembly: &Assembly, chip: Chip, name: &str, function: Option<&Function>, entry: Option<usize>) -> FunctionCost {
    let length = |entry: usize| assembly.statements[entry..].iter().take_while(|it| !it.text.is_empty()).count();
    let statements = entry.map_or(0..0, |entry| entry..entry + length(entry));
    let own = chip.generation.processor();
    if let Some(other) = assembly.other_processor(chip.generation, function) {
        return FunctionCost::refused(name, format!("this is code for {other}, and the target is {own}"));
    } else if statements.is_empty() {
        return FunctionCost::refused(name, ABSENT.to_owned());
    }
    let mut routine = read(assembly, statements.clone(), chip);
    let instructions: Vec<_> = assembly.statements[statements].iter().map(instruction).collect();
    waits::add(&mut routine, &instructions, chip.generation);
    routine.line = assembly.label_lines.get(name).map_or(routine.operations[0].line, |&line| line as u32 - 1);
    let ends_wave = || instructions.iter().flatten().any(|it| it.row.op == isa::S_ENDPGM);
    let mut gpu = Subtarget::new(chip, function).ok();
    if let Some((gpu, &sizes)) = gpu.as_mut().zip(assembly.group_sizes.get(name)).filter(|_| function.is_none()) {
        [gpu.least_group_size, gpu.group_size] = sizes;
    }
    let gpu = gpu.filter(|gpu| if function.is_some() { gpu.abi.entry.is_launched() } else { ends_wave() });
    routine.resources = gpu.map(|gpu| resources::of(assembly, name, &instructions, &gpu));
    let unit = if chip.generation <= Generation::Gfx9 { " (4 clocks a cycle)" } else { "" };
    let title = format!("one wave of {own}{unit}");
    let model = Model { title, engine: Engine::InOrder, ports: &[], register_name: name_of };
    whyasm_cost::estimate(name, routine, &model)
}

fn name_of(register: Register) -> String {
    match register {
        SCC => "scc".to_owned(),
        TICKETS.. => "a counter".to_owned(),
        _ => register_name(register as usize),
    }
}

fn instruction<'s>(statement: &'s Statement) -> Option<&'s Instruction<'s>> {
    if let Content::Instruction(instruction) = &statement.content { Some(instruction) } else { None }
}

/// It has an operation for each statement.
fn read(assembly: &Assembly, statements: Range<usize>, chip: Chip) -> Routine {
    let mut routine = Routine::default();
    for at in statements.clone() {
        let statement = &assembly.statements[at];
        let joins = at > statements.start && assembly.statements[at - 1].line == statement.line;
        let text = tidy(statement.text.split("::").nth(joins.into()).unwrap_or(statement.text));
        let mnemonic = text.split(' ').next().unwrap_or_default().to_owned();
        let mut operation = Operation { line: statement.line as u32 - 1, text, mnemonic, joins, ..Default::default() };
        let Some(instruction) = instruction(statement) else {
            operation.omission = Some(format!("`{}`", operation.mnemonic));
            routine.operations.push(operation);
            continue;
        };
        describe(&mut operation, instruction, chip);
        let mut sources = instruction.row.sources.iter().zip(&instruction.sources);
        if let Some((_, Operand { place: Place::Name(name), .. })) = sources.find(|it| *it.0 == Kind::Label)
            && let Some(target) = assembly.labels.get(name).filter(|target| statements.contains(target))
        {
            let (line, target) = (assembly.label_lines[name] as u32 - 1, target - statements.start);
            routine.labels.push(Label { name: (*name).to_owned(), line, operation: target });
            operation.targets.push(target);
        }
        routine.operations.push(operation);
    }
    routine
}

fn registers(operand: &Operand) -> impl Iterator<Item = Register> + use<> {
    operand.registers().map(|register| register as Register).chain((operand.place == Place::Scc).then_some(SCC))
}

fn describe(operation: &mut Operation, instruction: &Instruction, chip: Chip) {
    let (row, latency) = (instruction.row, instruction.row.latency(chip.generation));
    let exec = (EXEC..EXEC + chip.lanes as usize / 32).map(|register| register as Register);
    let sources = instruction.sources.iter().filter(|_| !row.has(table::LOAD)).chain(&instruction.address);
    let reads_exec = !row.form.is_scalar_alu() && row.form != Form::Smem || row.has(table::EXEC);
    let tested = match row.op {
        isa::S_CBRANCH_EXECZ | isa::S_CBRANCH_EXECNZ => Some(EXEC as Register),
        isa::S_CBRANCH_VCCZ | isa::S_CBRANCH_VCCNZ => Some(VCC as Register),
        _ => None,
    };
    let read = sources.flat_map(registers).chain(exec.clone().filter(|_| reads_exec)).chain(tested);
    let writes_exec = row.has(table::EXEC) || instruction.compares_into_exec;
    let written = instruction.results.iter().flat_map(registers).chain(exec.filter(|_| writes_exec));
    operation.reads = read.map(Read::from).collect();
    operation.writes = written.map(|register| Write { register, latency }).collect();
    (operation.latency, operation.micro_ops) = (latency, 1);
    operation.leaves = matches!(row.op, isa::S_BRANCH | isa::S_ENDPGM | isa::S_SETPC_B64);
    if let (isa::S_NOP, Some(Place::Integer(more))) = (row.op, instruction.sources.first().map(|it| it.place)) {
        operation.pause = (more & 15) as u32;
    }
    operation.omission = match row.op {
        isa::S_BARRIER => Some("the wait for other waves at `s_barrier`".to_owned()),
        isa::S_SWAPPC_B64 => Some("a call".to_owned()),
        _ => None,
    };
}
