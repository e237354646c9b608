//! Reads assembly for the estimates of its cost.

use crate::Emulator;
use crate::instruction::Instruction;
use crate::packet::Assembled;
use crate::registers::{LR, Units, unit_name};
use crate::table::{BRANCH, Kind, isa};
use whyasm_cost::{Demand, Engine, FunctionCost, Model, Operation, Port, Read, Register, Routine, Write, tidy};
use whyasm_family::{ABSENT, Extent, extents};
use whyasm_ir::Module;
use whyasm_judge::cpu::{Processor, names_in};

const SLOTS: [Port; 4] = [slot("slot 0"), slot("slot 1"), slot("slot 2"), slot("slot 3")];

/// Added to a register's number, it stands for the same value as an early reader gets it.
const EARLY: Register = Units::BITS;

const fn slot(name: &'static str) -> Port {
    Port { name, count: 1 }
}

pub fn estimate(module: &Module, assembly: &str) -> Vec<FunctionCost> {
    let (emulator, register_name) = (Emulator::new(assembly), |register| unit_name(register % EARLY));
    let model =
        Model { title: "one thread of Hexagon".to_owned(), engine: Engine::Packets, ports: &SLOTS, register_name };
    let estimate = |extent: Extent| match read(&emulator, &extent) {
        Ok(routine) => whyasm_cost::estimate(extent.name, routine, &model),
        Err(reason) => FunctionCost::refused(extent.name, reason),
    };
    extents(emulator.image(), module).into_iter().map(estimate).collect()
}

fn read(emulator: &Emulator, extent: &Extent) -> Result<Routine, String> {
    let (image, mut at) = (emulator.image(), extent.statements.start);
    let (mut routine, mut places, mut loop_starts) = (Routine::default(), Vec::new(), [None; 2]);
    while at < extent.statements.end {
        let (assembled, next) = emulator.assembled(at).map_err(|fault| format!("at {}, {fault}", image.quote(at)))?;
        let (first, is_braced) = (routine.operations.len(), image.statements[at].text == "{");
        // The jumps of a packet take effect when all of it has run.
        let (mut targets, mut leaves) = (Vec::new(), false);
        for (instruction, place) in assembled.packet.instructions.iter().zip(at + usize::from(is_braced)..) {
            let statement = &image.statements[place];
            let mut operation = describe(instruction, tidy(statement.text), statement.line as u32 - 1);
            let label = || names_in(statement.text).find_map(|name| image.labelled(name));
            match instruction.row.op {
                isa::LOOP0 | isa::LOOP0_I => loop_starts[0] = label(),
                isa::LOOP1 | isa::LOOP1_I => loop_starts[1] = label(),
                isa::CALL | isa::CALL_IF => operation.omission = Some(call(statement.text)),
                isa::CALLR | isa::CALLR_IF => operation.omission = Some("a call".to_owned()),
                op if instruction.row.has(BRANCH) => {
                    let returns = instruction.accesses_memory() || instruction.reads() >> LR & 1 == 1;
                    let is_indirect = matches!(op, isa::JUMPR | isa::JUMPR_IF);
                    let own = if returns { Vec::new() } else { extent.targets(image, place, is_indirect) };
                    operation.omission = (own.is_empty() && !returns).then(|| "where it jumps to".to_owned());
                    targets.extend(own);
                    leaves |= matches!(op, isa::JUMP | isa::JUMPR | isa::RETURN);
                }
                _ => {}
            }
            routine.operations.push(Operation { joins: routine.operations.len() > first, ..operation });
            places.push(at);
        }
        finish(&mut routine.operations[first..], &assembled, (targets, leaves), loop_starts);
        at = next;
    }
    routine.operations.first().ok_or(ABSENT)?;
    extent.link(image, &mut routine, &places);
    Ok(routine)
}

fn call(text: &str) -> String {
    format!("the call of `{}`", text.split_whitespace().last().unwrap_or_default().trim_start_matches('#'))
}

/// Gives a packet its bytes, and the ways out of it.
fn finish(operations: &mut [Operation], assembled: &Assembled, exits: (Vec<usize>, bool), starts: [Option<usize>; 2]) {
    let Some(last) = operations.last_mut() else { return };
    (last.targets, last.leaves) = exits;
    let ended = starts.into_iter().zip(0..).filter(|(_, number)| assembled.packet.ends_loops >> number & 1 == 1);
    last.targets.extend(ended.filter_map(|(start, _)| start));
    operations[0].bytes = assembled.bytes() as u32;
}

fn registers(units: Units) -> impl Iterator<Item = Register> {
    (0..Units::BITS).filter(move |unit| units >> unit & 1 == 1)
}

fn describe(instruction: &Instruction, text: String, line: u32) -> Operation {
    let (row, is_padding) = (instruction.row, instruction.row.op == isa::NOP);
    let mut operation = Operation {
        line,
        mnemonic: text.clone(),
        text,
        latency: row.latency(),
        micro_ops: (!is_padding).into(),
        demands: (!is_padding).then_some(Demand { ports: row.slots.into(), cycles: 1 }).into_iter().collect(),
        reads: registers(row.reads).map(Read::from).collect(),
        ..Operation::default()
    };
    let mut write = |units, [late, early]: [u32; 2]| {
        let both = |register| [Write { register, latency: late }, Write { register: register + EARLY, latency: early }];
        operation.writes.extend(registers(units).flat_map(both));
    };
    write(row.writes, [1, 1]);
    for (operand, value) in instruction.operands().filter(|(operand, _)| operand.is_written()) {
        write(operand.writes.wrapping_shl(value as u32), row.latencies(operand));
    }
    for (place, (operand, value)) in instruction.operands().enumerate() {
        let is_new = operand.kind == Kind::New || operand.kind == Kind::Predicate && place == 0 && instruction.is_new;
        let early = if row.reads_early(operand) { EARLY } else { 0 };
        let read = |register| Read { is_new, ..Read::from(register + early) };
        operation.reads.extend(registers(operand.reads.wrapping_shl(value as u32)).map(read));
    }
    operation
}
