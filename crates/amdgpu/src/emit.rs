//! Turns selected nodes into machine IR, as their rows in the table say.

use crate::hardware::code::Operands;
use crate::hardware::ops::register_of;
use crate::hardware::registers::{Bank, RETURN_ADDRESS, VCC};
use crate::hardware::table::{ATOMIC, Form, Kind, isa};
use crate::hardware::{Chip, Generation, code, ops};
use crate::subtarget::abi::Entry;
use crate::subtarget::{Emitter, Subtarget, abi};
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Role, VReg};
use whyasm_rules::{NodeId, Ty};

fn run(vregs: impl IntoIterator<Item = VReg>, role: Role, constraint: Constraint) -> Operands {
    let operand = |(index, vreg)| match register_operand(vreg, role, constraint) {
        Operand::Reg(operand) => Operand::Reg(whyasm_codegen::mir::RegOperand { follows: index > 0, ..operand }),
        other => other,
    };
    vregs.into_iter().enumerate().map(operand).collect()
}

fn source(chip: Chip, emitter: &mut Emitter, id: NodeId, constraint: Constraint) -> Result<Operands, String> {
    let node = &emitter.graph[id];
    Ok(match node.op {
        _ if node.ty == Ty::MEMORY || node.ty == Ty::FLAGS => Operands::new(),
        op::NONE => code::single(Operand::Absent),
        op::IMMEDIATE => code::number(node.payload),
        op::RELOCATION => code::single(Operand::Symbol(node.payload as u32, node.payload >> 32)),
        ops::REGISTER => {
            let (first, width) = register_of(chip, node);
            code::read(first, width)
        }
        ops::TUPLE => {
            let words = node.operands.iter().map(|&word| emitter.register(word));
            run(words.collect::<Result<Vec<_>, _>>()?, Role::Use, constraint)
        }
        _ => run([emitter.register(id)?], Role::Use, constraint),
    })
}

fn emit_return(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let (node, origin) = (&emitter.graph[id], Origin::Node(id.0));
    let mut inst = match gpu.abi.entry {
        Entry::Shader(_) if node.operands.len() > 1 => code::instruction(ops::EPILOG, [], origin),
        Entry::Shader(_) | Entry::Kernel => code::instruction(isa::S_ENDPGM, [], origin),
        _ => code::instruction(isa::S_SETPC_B64, [code::read(RETURN_ADDRESS, 2)], origin),
    };
    for (&value, &reg) in node.operands[1..].iter().zip(&emitter.graph.calls[node.payload as usize].arguments) {
        inst.operands.extend(source(gpu.chip, emitter, value, Constraint::Fixed(reg))?);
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
        inst.operands.extend(source(gpu.chip, emitter, value, constraint)?);
    }
    let first = emitter.define(id, site.results.iter().map(|_| Bank::Vector.class(gpu.chip)));
    let result = |(&(reg, _), vreg)| register_operand(VReg(vreg), Role::Def, Constraint::Fixed(reg));
    inst.operands.extend(site.results.iter().zip(first.0..).map(result));
    inst.clobbers = Some(emitter.clobber_set(abi::destroyed()));
    emitter.push(inst);
    Ok(())
}

pub fn emit(gpu: &Subtarget, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let (graph, chip, origin) = (emitter.graph, gpu.chip, Origin::Node(id.0));
    let (node, bank) = (&graph[id], emitter.state.bank(graph, id));
    let row = ops::row(node.op);
    let results: &[Kind] = match (node.op, row) {
        (op::RET, _) => return emit_return(gpu, emitter, id),
        (op::CALL, _) => return emit_call(gpu, emitter, id),
        (_, Some(row))
            if row.has(ATOMIC) && row.form != Form::Ds && !ops::Details::unpack(node.payload).has(ops::GLC) =>
        {
            &[]
        }
        (_, Some(row)) => row.results,
        (ops::UNDEFINED, _) => &[Kind::I32],
        (ops::ADDRESS, _) => &[Kind::I64],
        (ops::BRANCH_LANES | ops::END | ops::FENCE | ops::HALT, _) => &[],
        _ => return Err("an operation is left that is no instruction".into()),
    };
    let kinds = || row.into_iter().flat_map(ops::sources);
    let mut sources = Operands::new();
    let skipped = usize::from(row.is_some_and(|row| ops::is_memory(row.form)));
    for (index, &operand) in node.operands.iter().enumerate().skip(skipped) {
        let constraint = if kinds().nth(index) == Some(Kind::Vcc) { Constraint::Fixed(VCC) } else { Constraint::Any };
        sources.extend(source(chip, emitter, operand, constraint)?);
    }

    // Before gfx10 a literal needs the short encoding, which has no field for a mask.
    let is_literal = |(&operand, kind): (&NodeId, Kind)| {
        graph[operand].op == op::IMMEDIATE && !ops::is_inline(graph[operand].payload, kind)
    };
    let needs_vcc = chip.generation < Generation::Gfx10
        && row.is_some_and(|row| row.form.is_vector_alu())
        && node.operands.iter().zip(kinds()).any(is_literal);
    // gfx1100 writes the low half of this product before it has read all its sources.
    let is_early = chip.generation >= Generation::Gfx11 && results == [Kind::I64, Kind::Mask];
    let is_replayed =
        row.is_some_and(|row| row.form == Form::Smem) && ops::Details::unpack(node.payload).has(ops::REPLAYED);
    let shape = |&kind: &Kind| match kind {
        Kind::Scc => (bank, 0),
        _ if kind == Kind::Mask || bank == Bank::Mask => (Bank::Mask, 1),
        _ => (bank, kind.bits().div_ceil(32)),
    };
    let classes = results.iter().map(shape).flat_map(|(bank, count)| (0..count).map(move |_| bank.class(chip)));
    let (mut next, mut operands) = (emitter.define(id, classes).0, Operands::new());
    for (bank, count) in results.iter().map(shape) {
        let role = if is_early && bank == Bank::Vector || is_replayed { Role::EarlyDef } else { Role::Def };
        let constraint = if needs_vcc && bank == Bank::Mask { Constraint::Fixed(VCC) } else { Constraint::Any };
        operands.extend(run((next..next + count).map(VReg), role, constraint));
        next += count;
    }
    let is_constant = matches!(sources[..], [] | [Operand::Imm(_)]) && !results.contains(&Kind::Scc);
    let opcode = if node.op == ops::UNDEFINED { Opcode::Undefined } else { Opcode::Target(node.op.0) };
    let detail = ops::Details::unpack(node.payload).to_words();
    emitter.push(Inst {
        detail,
        repeatable: is_constant && operands.len() == 1,
        ..plain_inst(opcode, operands.into_iter().chain(sources), origin)
    });
    Ok(())
}
