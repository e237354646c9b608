//! Turns selected nodes into machine IR.
//!
//! A row's instruction has its operands in their written order, and then the value that `Rx` starts with.

use super::select::address;
use crate::abi::{DESTROYED_BY_CALLS, PAIR, PREDICATE, WORD, class_of};
use crate::code::ops::{FLAGS, IS_PURE, IS_VOLATILE, NUMBER, OBJECT, Pseudo, inputs, takes_address};
use crate::subtarget::Emitter;
use crate::table::{ALONE, Kind, Row, STORE, Variant, isa, row_of_op};
use smallvec::{SmallVec, smallvec};
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::graph::{FLOATING, Object, op};
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, Role, VReg, VRegInfo};
use whyasm_rules::{NodeId, Op, Ty};

/// The epilogue before a tail call leaves this register alone, and no argument is in it.
const TAIL_TARGET: Reg = Reg(14);

pub fn emit(emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let op = emitter.graph[id].op;
    let inst = match (row_of_op(op), op) {
        (Some(row), _) => from_row(emitter, id, row).map_err(|what| format!("{} is given {what}", row.name))?,
        (_, op::CALL) => transfer(emitter, id, Pseudo::Call)?,
        (_, op::TAIL_CALL) => transfer(emitter, id, Pseudo::TailCall)?,
        (_, op::RET) => transfer(emitter, id, Pseudo::Return)?,
        _ => pseudo(emitter, id, op)?,
    };
    emitter.push(inst);
    Ok(())
}

/// A call has its callee first, then its arguments, then its results.
fn transfer(emitter: &mut Emitter, id: NodeId, kind: Pseudo) -> Result<Inst, String> {
    let graph = emitter.graph;
    let (node, site) = (&graph[id], &graph.calls[graph[id].payload as usize]);
    let callee = match kind {
        Pseudo::Call => Some(Constraint::Any),
        Pseudo::TailCall => Some(Constraint::Fixed(TAIL_TARGET)),
        _ => None,
    };
    let constraints = callee.into_iter().chain(site.arguments.iter().map(|&reg| Constraint::Fixed(reg)));
    let mut inst = plain_inst(Opcode::Target(kind.op().0), [], Origin::Node(id.0));
    for (&value, constraint) in node.operands[1..].iter().zip(constraints) {
        inst.operands.push(emitter.operand(value, constraint)?);
    }
    let first = emitter.define(id, site.results.iter().map(|&(_, ty)| class_of(ty)));
    let result = |(&(reg, _), vreg)| register_operand(VReg(vreg), Role::Def, Constraint::Fixed(reg));
    inst.operands.extend(site.results.iter().zip(first.0..).map(result));
    inst.clobbers = (kind == Pseudo::Call).then(|| emitter.clobber_set(DESTROYED_BY_CALLS));
    inst.detail[IS_PURE] = (node.ty != Ty::MEMORY).into();
    Ok(inst)
}

fn class_for(kind: Kind) -> Option<VRegInfo> {
    match kind {
        Kind::Word => Some(WORD),
        Kind::Pair => Some(PAIR),
        Kind::Predicate => Some(PREDICATE),
        _ => None,
    }
}

fn is_of(emitter: &Emitter, id: NodeId, class: VRegInfo) -> bool {
    let node = &emitter.graph[id];
    node.ty.is_value() && node.op != op::IMMEDIATE && class_of(node.ty).class == class.class
}

/// Its result, if it has one, and then its operands but for memory.
fn pseudo(emitter: &mut Emitter, id: NodeId, op: Op) -> Result<Inst, String> {
    let node = &emitter.graph[id];
    let (result, source) = match Pseudo::of(op) {
        Some(Pseudo::Low | Pseudo::High) => (Some(WORD), Some(PAIR)),
        Some(Pseudo::Widen) => (Some(PAIR), Some(WORD)),
        Some(Pseudo::Branch) => (None, Some(PREDICATE)),
        Some(Pseudo::Grow | Pseudo::Table) => (None, Some(WORD)),
        Some(Pseudo::Top) if emitter.graph[node.operands[1]].op != op::SLOT => {
            return Err("TOP is given no stack slot".to_owned());
        }
        Some(Pseudo::Top) => (Some(WORD), None),
        _ => (None, None),
    };
    let last = node.operands.last().copied().unwrap_or(id);
    if result.is_some_and(|class| !is_of(emitter, id, class))
        || source.is_some_and(|class| !is_of(emitter, last, class))
    {
        return Err(format!("a copy or a jump is given a {} and a result of type {}", emitter.graph[last].ty, node.ty));
    }
    let mut inst = plain_inst(Opcode::Target(op.0), [], Origin::Node(id.0));
    inst.operands.extend(result.map(|class| register_operand(emitter.define(id, [class]), Role::Def, Constraint::Any)));
    if emitter.graph[last].ty != Ty::MEMORY {
        inst.operands.push(emitter.operand(last, Constraint::Any)?);
    }
    inst.detail[NUMBER] = node.payload as u16;
    Ok(inst)
}

/// The row for an address's mode, and the address's operands in that row's order.
fn with_address(
    emitter: &mut Emitter,
    row: &'static Row,
    id: NodeId,
) -> Result<(&'static Row, SmallVec<[Operand; 3]>), String> {
    let graph = emitter.graph;
    let (Some(Pseudo::Address), &[_, base, index, displacement]) =
        (Pseudo::of(graph[id].op), graph[id].operands.as_slice())
    else {
        return Err("no address".to_owned());
    };
    let mut part = |id: NodeId| (graph[id].op != op::NONE).then(|| emitter.operand(id, Constraint::Any)).transpose();
    let (shift, displacement) =
        (Operand::Imm(address::shift(graph[id].payload)), part(displacement)?.unwrap_or(Operand::Imm(0)));
    let (mode, operands) = match (part(base)?, part(index)?) {
        (Some(base), None) => return Ok((row, smallvec![base, displacement])),
        (Some(base), Some(index)) => (Variant::Indexed, smallvec![base, index, shift]),
        (None, Some(index)) => (Variant::Scaled, smallvec![index, shift, displacement]),
        (None, None) => (Variant::Absolute, smallvec![displacement]),
    };
    Ok((row.variant(mode).ok_or("an addressing mode that it lacks")?, operands))
}

fn from_row(emitter: &mut Emitter, id: NodeId, row: &'static Row) -> Result<Inst, String> {
    let graph = emitter.graph;
    let node = &graph[id];
    let results = || {
        row.syntax.operands.iter().filter(|operand| operand.is_written()).filter_map(|operand| class_for(operand.kind))
    };
    // An effect without an address has memory first, and its results are nodes of their own.
    let is_effect = node.ty == Ty::MEMORY && row.has(ALONE);
    if !is_effect && results().next().is_some_and(|class| !is_of(emitter, id, class)) {
        return Err(format!("a result of type {}", node.ty));
    }
    let first = emitter.define(id, results());
    let mut inst = plain_inst(Opcode::Target(node.op.0), [], Origin::Node(id.0));
    row.syntax.operands.iter().for_each(|_| inst.operands.push(Operand::Absent));
    let (address, given) = node.operands[is_effect.into()..].split_at(takes_address(row).into());
    for ((at, wanted), &source) in inputs(row).zip(given) {
        let fits = match (wanted.range(), graph[source].op) {
            (Some(range), op::IMMEDIATE) => range.is_extendable || range.holds(graph[source].payload),
            (Some(range), op) => op == op::RELOCATION && range.is_extendable,
            (None, op::SLOT) => row.op == isa::ADD_I,
            (None, _) => class_for(wanted.kind).is_some_and(|class| is_of(emitter, source, class)),
        };
        if !fits {
            return Err(format!("an operand that does not suit its {}", wanted.name));
        }
        let value = emitter.operand(source, Constraint::Any)?;
        if wanted.is_written() { inst.operands.push(value) } else { inst.operands[at] = value }
    }
    let written = row.syntax.operands.iter().enumerate().filter(|(_, operand)| operand.is_written());
    for ((at, wanted), vreg) in written.zip(first.0..) {
        let constraint =
            if wanted.is_read() { Constraint::Tied(row.syntax.operands.len() as u8) } else { Constraint::Any };
        inst.operands[at] = register_operand(VReg(vreg), Role::Def, constraint);
    }
    if let &[address] = address {
        let (mode, operands) = with_address(emitter, row, address)?;
        let at = usize::from(!row.has(STORE));
        inst.operands.drain(at..at + 2);
        inst.operands.insert_many(at, operands);
        inst.opcode = Opcode::Target(mode.op.0);
        let (access, is_fixed) =
            (address::access(graph[address].payload), graph[graph[address].operands[0]].op == op::NONE);
        inst.detail[FLAGS] = if access.volatile { IS_VOLATILE } else { 0 };
        inst.detail[OBJECT] = if is_fixed { Object::Fixed } else { access.object }.pack().into();
    }
    inst.repeatable = node.block == FLOATING && inst.reg_uses().next().is_none() && results().count() == 1;
    Ok(inst)
}
