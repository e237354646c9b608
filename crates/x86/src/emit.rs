//! Turns selected nodes into machine IR, as their rows in the table say.
//!
//! An instruction's operands are its results, then its other operands in the table's order, then its immediate. An
//! address takes four places: base, index, scale and displacement.

use crate::address;
use crate::features::Features;
use crate::registers::{GENERAL, R11, VECTOR, class_of, destroyed_by_calls};
use crate::table::{ADDRESS, COMMUTES, FLAGS, Place, Sizes, named, row};
use smallvec::SmallVec;
use whyasm_codegen::emit::{Emitter, plain_inst, register_operand};
use whyasm_codegen::graph::{FLOATING, op};
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Role, SlotId, VReg};
use whyasm_rules::{Kind, NodeId, Ty};

/// What `Inst::detail` holds.
pub trait Details {
    fn sizes(&self) -> Sizes;
    /// The index of the first of an address's four operands.
    fn address(&self) -> Option<usize>;
    fn set_address(&mut self, index: usize);
    fn condition(&self) -> crate::condition::Condition;
}

impl Details for Inst {
    fn sizes(&self) -> Sizes {
        Sizes { main: self.detail[0], own: self.detail[1] }
    }

    fn address(&self) -> Option<usize> {
        usize::from(self.detail[2]).checked_sub(1)
    }

    fn set_address(&mut self, index: usize) {
        self.detail[2] = index as u16 + 1;
    }

    fn condition(&self) -> crate::condition::Condition {
        crate::condition::Condition(self.detail[3] as u8)
    }
}

/// An instruction on operands of `bytes`, for the passes that run after allocation.
pub fn instruction(name: &str, bytes: u16, operands: impl IntoIterator<Item = Operand>, origin: Origin) -> Inst {
    Inst { detail: [bytes, bytes, 0, 0], ..plain_inst(Opcode::Target(named(name).0), operands, origin) }
}

pub fn emit(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let inst = match emitter.graph[id].op {
        op::CALL | op::TAIL_CALL | op::RET => transfer(emitter, id)?,
        _ => from_row(features, emitter, id)?,
    };
    emitter.push(inst);
    Ok(())
}

/// A register, or a part of the instruction itself.
fn operand(emitter: &mut Emitter, id: NodeId, constraint: Constraint) -> Result<Operand, String> {
    let node = &emitter.graph[id];
    Ok(match node.op {
        op::IMMEDIATE => Operand::Imm(node.payload),
        op::RELOCATION => Operand::Symbol(node.payload as u32, node.payload >> 32),
        op::SLOT => Operand::Slot(SlotId(node.payload as u32)),
        op::NONE => Operand::Absent,
        _ => register_operand(emitter.register(id)?, Role::Use, constraint),
    })
}

/// A call has its callee first, then its arguments, then its results.
fn transfer(emitter: &mut Emitter, id: NodeId) -> Result<Inst, String> {
    let graph = emitter.graph;
    let (node, site) = (&graph[id], &graph.calls[graph[id].payload as usize]);
    let (callee, arguments) = node.operands[1..].split_at(usize::from(node.op != op::RET));
    let mut operands = Vec::new();
    for &callee in callee {
        // The epilogue before a tail call restores the callee-saved registers, so its target must be in none.
        operands.push(
            match operand(
                emitter,
                callee,
                if node.op == op::TAIL_CALL { Constraint::Fixed(R11) } else { Constraint::Any },
            )? {
                Operand::Symbol(symbol, _) if !graph.symbols[symbol as usize].is_local => {
                    emitter.function.symbols.push(format!("{}@PLT", graph.symbols[symbol as usize].name));
                    Operand::Symbol(emitter.function.symbols.len() as u32 - 1, 0)
                }
                other => other,
            },
        );
    }
    for (&argument, &reg) in arguments.iter().zip(&site.arguments) {
        operands.push(operand(emitter, argument, Constraint::Fixed(reg))?);
    }
    let first = emitter.define(id, site.results.iter().map(|&(_, ty)| class_of(ty)));
    operands.extend(
        site.results
            .iter()
            .zip(first.0..)
            .map(|(&(reg, _), vreg)| register_operand(VReg(vreg), Role::Def, Constraint::Fixed(reg))),
    );
    let name = [(op::CALL, "CALLQ"), (op::TAIL_CALL, "JMP")]
        .iter()
        .find(|found| found.0 == node.op)
        .map_or("RETQ", |found| found.1);
    let widest = |types: &mut dyn Iterator<Item = Ty>| types.map(|ty| ty.bytes() as u16).max().unwrap_or(0);
    let mut inst = instruction(name, widest(&mut site.results.iter().map(|&(_, ty)| ty)), operands, Origin::Node(id.0));
    inst.detail[1] = widest(&mut arguments.iter().map(|&argument| graph[argument].ty));
    inst.clobbers = (node.op == op::CALL).then(|| emitter.clobber_set(destroyed_by_calls()));
    Ok(inst)
}

fn from_row(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<Inst, String> {
    let graph = emitter.graph;
    let (node, row) = (&graph[id], row(graph[id].op));
    let misfit = |what: &str| format!("{} is given {what}", row.name);
    let sizes = row.sizes([node.ty].into_iter().chain(node.operands.iter().map(|&operand| graph[operand].ty)));
    if let Some(feature) = row.feature(sizes.main > 16).filter(|&feature| !features.has(feature)) {
        return Err(format!("{} needs {}", row.name, feature.title()));
    }
    let class = |place: Place| if place.is_vector() { VECTOR } else { GENERAL };
    let constraint = |place: Place| place.fixed(features).map_or(Constraint::Any, Constraint::Fixed);
    let mut inst = plain_inst(Opcode::Target(node.op.0), [], Origin::Node(id.0));
    inst.detail = [sizes.main, sizes.own, 0, node.payload as u16];

    let results = || row.results.iter().filter(|spec| spec.place.is_register());
    if results().any(|spec| !node.ty.is_value() || class(spec.place) != class_of(node.ty).class) {
        return Err(misfit(&format!("a result of type {}", node.ty)));
    }
    let first = emitter.define(id, results().map(|_| class_of(node.ty)));
    let tie = row.is_tied(features).then_some(Constraint::Tied(1));
    inst.operands.extend(
        results()
            .zip(first.0..)
            .map(|(spec, vreg)| register_operand(VReg(vreg), Role::Def, tie.unwrap_or(constraint(spec.place)))),
    );

    let mut registers: SmallVec<[(usize, Option<u16>); 3]> = SmallVec::new();
    for (spec, &source) in row.operands.iter().zip(&node.operands) {
        let given = &graph[source];
        match (spec.place, given.op) {
            (Place::Flags, _) if given.ty == Ty::FLAGS => {}
            (Place::State, _) if given.ty == Ty::MEMORY => {}
            (place, ADDRESS) if inst.address().is_none() && (place == Place::Memory || spec.memory.is_some()) => {
                inst.set_address(inst.operands.len());
                let [base, index, displacement] =
                    [1, 2, 3].map(|at| operand(emitter, given.operands[at], Constraint::Any));
                inst.operands.extend([base?, index?, Operand::Imm(address::scale(given.payload)), displacement?]);
            }
            (_, op::IMMEDIATE) if spec.takes_immediate => inst.operands.push(Operand::Imm(given.payload)),
            (place, op)
                if place.is_register()
                    && op != ADDRESS
                    && given.ty.is_value()
                    && class(place) == class_of(given.ty).class =>
            {
                registers.push((inst.operands.len(), spec.memory_bytes(sizes)));
                inst.operands.push(operand(emitter, source, constraint(place))?);
            }
            _ => return Err(misfit(&format!("an operand of type {} that it cannot take", given.ty))),
        }
    }
    inst.operands.extend((row.payload == Some(Kind::Int)).then_some(Operand::Imm(node.payload)));

    let first_two =
        registers.get(..2).filter(|two| row.has(COMMUTES) && two[0].0 == results().count() && two[1].0 == two[0].0 + 1);
    inst.commutes = first_two.map(|two| (two[0].0 as u8, two[1].0 as u8));
    // A spill slot holds only a value's own bytes, and the allocator may commute another value into this place.
    let kept = |at: usize| {
        if let Operand::Reg(operand) = inst.operands[at] {
            emitter.function.vregs[operand.vreg.0 as usize].bytes
        } else {
            0
        }
    };
    let limits: SmallVec<[u16; 3]> = registers
        .iter()
        .map(|&(at, _)| first_two.into_iter().flatten().map(|two| kept(two.0)).fold(kept(at), u16::min))
        .collect();
    let has_address = inst.address().is_some();
    for (&(at, reads), limit) in registers.iter().zip(limits).filter(|_| !has_address) {
        if let Operand::Reg(operand) = &mut inst.operands[at] {
            operand.slot_bytes = reads.filter(|&reads| reads <= limit).unwrap_or(0);
        }
    }
    let reads_register =
        inst.operands.iter().any(|operand| matches!(operand, Operand::Reg(operand) if operand.role == Role::Use));
    inst.repeatable = node.block == FLOATING && !reads_register && !row.has(FLAGS) && results().count() == 1;
    Ok(inst)
}
