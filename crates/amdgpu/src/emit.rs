//! Turns selected nodes into machine IR, as their rows in the table say.

use crate::hardware::ops::register_of;
use crate::hardware::registers::{Bank, RETURN_ADDRESS, VCC};
use crate::hardware::table::Row;
use crate::hardware::table::{ATOMIC, Form, Kind, isa};
use crate::hardware::{Chip, Generation, code, ops};
use crate::subtarget::abi::Entry;
use crate::subtarget::{Emitter, Subtarget, abi};
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::graph::op;
use whyasm_codegen::graph::{Graph, Node};
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, RegOperand, Role, VReg};
use whyasm_rules::{NodeId, Ty};

/// `follows` says that its register is the one after that of the operand before it.
fn in_run(vreg: VReg, role: Role, constraint: Constraint, follows: bool) -> Operand {
    Operand::Reg(RegOperand { vreg, role, constraint, follows, slot_bytes: 0, reg: Reg(0) })
}

fn add_source(
    chip: Chip,
    emitter: &mut Emitter,
    inst: &mut Inst,
    id: NodeId,
    constraint: Constraint,
) -> Result<(), String> {
    let (node, operands) = (&emitter.graph[id], &mut inst.operands);
    match node.op {
        _ if node.ty == Ty::MEMORY || node.ty == Ty::FLAGS => {}
        op::NONE | op::IMMEDIATE | op::RELOCATION => operands.push(emitter.operand(id, constraint)?),
        ops::REGISTER => {
            let (first, width) = register_of(chip, node);
            first.span(width).for_each(|reg| operands.push(code::unit(reg, Role::Use, reg != first)));
        }
        ops::TUPLE => {
            for (index, &word) in node.operands.iter().enumerate() {
                operands.push(in_run(emitter.register(word)?, Role::Use, constraint, index > 0));
            }
        }
        _ => operands.push(in_run(emitter.register(id)?, Role::Use, constraint, false)),
    }
    Ok(())
}

fn emit_return(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let (node, origin) = (&emitter.graph[id], Origin::Node(id.0));
    let mut inst = match gpu.abi.entry {
        Entry::Shader(_) if node.operands.len() > 1 => code::instruction(ops::EPILOG, [], origin),
        Entry::Shader(_) | Entry::Kernel => code::instruction(isa::S_ENDPGM, [], origin),
        _ => code::instruction(isa::S_SETPC_B64, [code::read(RETURN_ADDRESS, 2)], origin),
    };
    for (&value, &reg) in node.operands[1..].iter().zip(&emitter.graph.calls[node.payload as usize].arguments) {
        add_source(gpu.chip, emitter, &mut inst, value, Constraint::Fixed(reg))?;
    }
    emitter.push(inst);
    Ok(())
}

/// The callee comes first, then the arguments, then the results.
fn emit_call(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let (node, graph) = (&emitter.graph[id], emitter.graph);
    let site = &graph.calls[node.payload as usize];
    let mut inst = code::instruction(isa::S_SWAPPC_B64, [code::written(RETURN_ADDRESS, 2)], Origin::Node(id.0));
    let constraints = [Constraint::Any].into_iter().chain(site.arguments.iter().map(|&reg| Constraint::Fixed(reg)));
    for (&value, constraint) in node.operands[1..].iter().zip(constraints) {
        add_source(gpu.chip, emitter, &mut inst, value, constraint)?;
    }
    let first = emitter.define(id, site.results.iter().map(|_| Bank::Vector.class(gpu.chip)));
    let result = |(&(reg, _), vreg)| register_operand(VReg(vreg), Role::Def, Constraint::Fixed(reg));
    inst.operands.extend(site.results.iter().zip(first.0..).map(result));
    inst.clobbers = Some(emitter.clobber_set(abi::destroyed()));
    emitter.push(inst);
    Ok(())
}

fn emit_tail_call(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let (node, graph) = (&emitter.graph[id], emitter.graph);
    let mut inst = code::instruction(isa::S_SETPC_B64, [], Origin::Node(id.0));
    for (&half, reg) in graph[node.operands[1]].operands.iter().zip(abi::JUMP_TARGET.span(2)) {
        add_source(gpu.chip, emitter, &mut inst, half, Constraint::Fixed(reg))?;
    }
    for (&value, &reg) in node.operands[2..].iter().zip(&graph.calls[node.payload as usize].arguments) {
        add_source(gpu.chip, emitter, &mut inst, value, Constraint::Fixed(reg))?;
    }
    emitter.push(inst);
    Ok(())
}

/// Before gfx10 a literal needs the short encoding, which has no field for a mask.
fn needs_vcc(chip: Chip, graph: &Graph, node: &Node) -> bool {
    let is_literal = |(&operand, kind): (&NodeId, Kind)| {
        graph[operand].op == op::IMMEDIATE && !ops::is_inline(graph[operand].payload, kind)
    };
    let has_literal =
        |row: &Row| row.form.is_vector_alu() && node.operands.iter().zip(ops::sources(row)).any(is_literal);
    chip.generation < Generation::Gfx10 && ops::row(node.op).is_some_and(has_literal)
}

fn add_results(chip: Chip, emitter: &mut Emitter, inst: &mut Inst, id: NodeId, results: &[Kind]) {
    let (graph, bank) = (emitter.graph, emitter.state.bank(emitter.graph, id));
    // gfx1100 writes the low half of this product before it has read all its sources.
    let is_early = chip.generation >= Generation::Gfx11 && results == [Kind::I64, Kind::Mask];
    let is_replayed = code::details(inst).has(ops::REPLAYED);
    let shape = |&kind: &Kind| match kind {
        Kind::Scc => (bank, 0),
        _ if kind == Kind::Mask || bank == Bank::Mask => (Bank::Mask, 1),
        _ => (bank, kind.bits().div_ceil(32) as usize),
    };
    let classes = results.iter().map(shape).flat_map(|(bank, count)| std::iter::repeat_n(bank.class(chip), count));
    let mut vregs = (emitter.define(id, classes).0..).map(VReg);
    for (bank, count) in results.iter().map(shape) {
        let role = if is_early && bank == Bank::Vector || is_replayed { Role::EarlyDef } else { Role::Def };
        let is_vcc = bank == Bank::Mask && needs_vcc(chip, graph, &graph[id]);
        let constraint = if is_vcc { Constraint::Fixed(VCC) } else { Constraint::Any };
        for (index, vreg) in (0..count).zip(&mut vregs) {
            inst.operands.push(in_run(vreg, role, constraint, index > 0));
        }
    }
}

pub fn emit(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let node = &emitter.graph[id];
    let (row, details) = (ops::row(node.op), ops::Details::unpack(node.payload));
    let results: &[Kind] = match (node.op, row) {
        (op::RET, _) => return emit_return(gpu, emitter, id),
        (op::CALL, _) => return emit_call(gpu, emitter, id),
        (op::TAIL_CALL, _) => return emit_tail_call(gpu, emitter, id),
        (_, Some(row)) if row.has(ATOMIC) && row.form != Form::Ds && !details.has(ops::GLC) => &[],
        (_, Some(row)) => row.results,
        (ops::UNDEFINED, _) => &[Kind::I32],
        (ops::ADDRESS, _) => &[Kind::I64],
        (ops::BRANCH_LANES | ops::END | ops::FENCE | ops::HALT, _) => &[],
        _ => return Err("an operation is left that is no instruction".into()),
    };
    let opcode = if node.op == ops::UNDEFINED { Opcode::Undefined } else { Opcode::Target(node.op.0) };
    let mut inst = Inst { detail: details.to_words(), ..plain_inst(opcode, [], Origin::Node(id.0)) };
    add_results(gpu.chip, emitter, &mut inst, id, results);
    let (defined, ends_in_vcc) = (inst.operands.len(), row.is_some_and(|row| row.sources.last() == Some(&Kind::Vcc)));
    let skipped = usize::from(row.is_some_and(|row| ops::is_memory(row.form)));
    for (index, &operand) in node.operands.iter().enumerate().skip(skipped) {
        let is_vcc = ends_in_vcc && index + 1 == node.operands.len();
        add_source(
            gpu.chip,
            emitter,
            &mut inst,
            operand,
            if is_vcc { Constraint::Fixed(VCC) } else { Constraint::Any },
        )?;
    }
    if let (Some(source), Some(Operand::Reg(result))) = (row.and_then(|row| row.tied), inst.operands.first_mut()) {
        result.constraint = Constraint::Tied((defined + source) as u8);
    }
    inst.repeatable =
        defined == 1 && matches!(inst.operands[1..], [] | [Operand::Imm(_)]) && !results.contains(&Kind::Scc);
    emitter.push(inst);
    Ok(())
}
