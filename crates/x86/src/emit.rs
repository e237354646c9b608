//! Turns selected nodes into machine IR, as their rows in the table say.
//!
//! An instruction's operands are its results, then its other operands in the table's order, then its immediate. An
//! address takes four places: base, index, a packed [`Form`] and displacement.

use crate::address::Form;
use crate::calls;
use crate::condition::Condition;
use crate::features::Features;
use crate::registers::{RBX, VECTOR, class_of, destroyed_by_calls, vectors, xmm};
use crate::subtarget::Emitter;
use crate::table::{CLEARS, FLAGS, Place, Row, Sizes, Spec, TIED, TRANSFERS, isa, row};
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::graph::{FLOATING, op};
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, Role, VReg};
use whyasm_rules::{Kind, NodeId, Op, Ty};

/// What `Inst::detail` holds.
pub trait Details {
    fn sizes(&self) -> Sizes;
    /// The index of the first of an address's four operands.
    fn address(&self) -> Option<usize>;
    fn set_address(&mut self, index: usize);
    fn condition(&self) -> Condition;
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

    fn condition(&self) -> Condition {
        Condition(self.detail[3] as u8)
    }
}

/// An instruction on operands of `bytes`, for the passes that run after allocation.
pub fn instruction(op: Op, bytes: u16, operands: impl IntoIterator<Item = Operand>, origin: Origin) -> Inst {
    Inst { detail: [bytes, bytes, 0, 0], ..plain_inst(Opcode::Target(op.0), operands, origin) }
}

/// Likewise, with `base + offset` as its operand number `at`.
pub fn with_address(mut inst: Inst, at: usize, base: Reg, offset: i64) -> Inst {
    inst.operands.insert_many(at, [Operand::Physical(base), Operand::Absent, Operand::Imm(1), Operand::Imm(offset)]);
    inst.set_address(at);
    inst
}

/// Each operand that is a register, memory or an immediate, with the index of its first place in the instruction.
pub fn placed_operands(inst: &Inst, row: &'static Row) -> impl Iterator<Item = (&'static Spec, usize)> + Clone + use<> {
    let (mut at, address) = (0, inst.address());
    let placed = move |spec| {
        let first = at;
        at += if address == Some(first) { 4 } else { 1 };
        (spec, first)
    };
    let specs = row.results.iter().chain(row.operands);
    specs.filter(|spec| spec.place.is_register() || spec.place == Place::Memory).map(placed)
}

pub fn emit(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let node = &emitter.graph[id];
    if !op::is_instruction(node.op) {
        return calls::emit(features, emitter, id).map(|inst| emitter.push(inst));
    }
    let row = row(node.op);
    let sizes = row.sizes(emitter.graph, node);
    if let Some(feature) = row.feature(sizes.main > 16).filter(|&feature| !features.has(feature)) {
        return Err(format!("{} needs {}", row.name, feature.title()));
    }
    let mut inst = plain_inst(Opcode::Target(node.op.0), [], Origin::Node(id.0));
    inst.detail = [sizes.main, sizes.own, 0, node.payload as u16];
    add_results(features, emitter, id, &mut inst)?;
    let results = inst.operands.len();
    add_operands(features, emitter, id, &mut inst)?;

    let is_register = |at: usize| matches!(inst.operands.get(at), Some(Operand::Reg(_)));
    let is_in_address = |at: usize| inst.address().is_some_and(|first| (first..first + 4).contains(&at));
    if row.commutes(node.payload) && [results, results + 1].into_iter().all(|at| is_register(at) && !is_in_address(at))
    {
        inst.commutes = Some((results as u8, results as u8 + 1));
    }
    limit_reloads(emitter, &mut inst);
    inst.repeatable = node.block == FLOATING && results == 1 && !row.has(FLAGS) && inst.reg_uses().next().is_none();
    if row.has(TRANSFERS | CLEARS) {
        let set = if row.has(TRANSFERS) { destroyed_by_calls(features) } else { vectors(features).collect() };
        inst.clobbers = Some(emitter.clobber_set(set));
    }
    emitter.push(inst);
    // An effect cannot run again for its flags, so they are read at once.
    if matches!(node.op, isa::BTS_LOCKED | isa::BTR_LOCKED | isa::BTC_LOCKED) {
        let bit = register_operand(emitter.define(id, [class_of(Ty::BOOL)]), Role::Def, Constraint::Any);
        let read = instruction(isa::SET, 1, [bit], Origin::Node(id.0));
        emitter.push(Inst { detail: [1, 1, 0, Condition::BELOW.0.into()], ..read });
    }
    Ok(())
}

fn constraint(features: Features, place: Place) -> Constraint {
    place.fixed(features).map_or(Constraint::Any, Constraint::Fixed)
}

fn fits(features: Features, place: Place, ty: Ty) -> bool {
    let is_vector = class_of(ty).class == VECTOR;
    ty.is_value() && place.is_vector() == is_vector && (is_vector || ty.bytes() <= features.word_bytes().into())
}

fn add_results(features: Features, emitter: &mut Emitter, id: NodeId, inst: &mut Inst) -> Result<(), String> {
    let (node, bytes) = (&emitter.graph[id], inst.sizes().main);
    let row = row(node.op);
    // The results of an effect, or those after the first, have the instruction's size.
    let type_at = |place: Place| match node.ty {
        Ty::MEMORY if place.is_vector() => Ty::int(8).with_lanes(bytes.into()),
        Ty::MEMORY => Ty::int(8 * u32::from(bytes.min(features.word_bytes()))),
        ty => ty,
    };
    let first = emitter.define(id, []);
    for (spec, number) in row.results.iter().filter(|spec| spec.place.is_register()).zip(first.0..) {
        let ty = type_at(spec.place);
        if !fits(features, spec.place, ty) {
            return Err(format!("{} is given a result of type {}", row.name, node.ty));
        }
        emitter.define_next(id, class_of(ty));
        inst.operands.push(register_operand(VReg(number), Role::Def, constraint(features, spec.place)));
    }
    Ok(())
}

fn add_operands(features: Features, emitter: &mut Emitter, id: NodeId, inst: &mut Inst) -> Result<(), String> {
    let (graph, sizes) = (emitter.graph, inst.sizes());
    let (node, row) = (&graph[id], row(graph[id].op));
    let may_tie = row.has(TIED) || !row.is_vex(features);
    for (spec, &source) in row.operands.iter().zip(&node.operands) {
        let (given, at) = (&graph[source], inst.operands.len());
        if let (true, Some(Operand::Reg(result))) = (spec.is_tied && may_tie, inst.operands.first_mut())
            && !matches!(result.constraint, Constraint::Tied(_))
        {
            result.constraint = Constraint::Tied(at as u8);
        }
        match (spec.place, given.op) {
            (Place::Flags, _) if given.ty == Ty::FLAGS => {}
            (Place::State, _) if given.ty == Ty::MEMORY => {}
            (place, isa::ADDRESS) if inst.address().is_none() && (place == Place::Memory || spec.memory.is_some()) => {
                inst.set_address(at);
                add_address(features, emitter, source, inst)?;
            }
            (_, op::IMMEDIATE) if spec.takes_immediate => inst.operands.push(Operand::Imm(given.payload)),
            (place, op) if place.is_register() && op != isa::ADDRESS && fits(features, place, given.ty) => {
                let mut operand = emitter.operand(source, constraint(features, place))?;
                if let Operand::Reg(read) = &mut operand {
                    read.slot_bytes = spec.memory_bytes(sizes).unwrap_or(0);
                }
                inst.operands.push(operand);
            }
            _ => return Err(format!("{} is given an operand of type {} that it cannot take", row.name, given.ty)),
        }
    }
    if matches!(row.payload, Some(Kind::Int)) {
        inst.operands.push(Operand::Imm(node.payload));
    }
    Ok(())
}

fn add_address(features: Features, emitter: &mut Emitter, id: NodeId, inst: &mut Inst) -> Result<(), String> {
    let node = &emitter.graph[id];
    let form = Form::of_node(node.payload);
    // A gather's index must differ from its result and its mask, which are in the first two.
    let pin = if form.vector_bytes > 0 { Constraint::Fixed(xmm(2)) } else { Constraint::Any };
    let mut base = emitter.operand(node.operands[1], Constraint::Any)?;
    let mut index = emitter.operand(node.operands[2], pin)?;
    let displacement = emitter.operand(node.operands[3], Constraint::Any)?;
    if matches!(displacement, Operand::Symbol(..)) && form.is_from_table(features) {
        (base, index) = (Operand::Physical(RBX), if base == Operand::Absent { index } else { base });
    }
    [base, index, Operand::Imm(form.pack()), displacement].into_iter().for_each(|part| inst.operands.push(part));
    Ok(())
}

/// An instruction has one address at most. And a spill slot holds only a value's own bytes, where the allocator may
/// commute another value into the place.
fn limit_reloads(emitter: &Emitter, inst: &mut Inst) {
    let kept = |value: VReg| emitter.function.vregs[value.index()].bytes;
    let kept_at = |at: u8| inst.reg_operand(at.into()).map_or(0, |operand| kept(operand.vreg));
    let most = match inst.commutes {
        _ if inst.address().is_some() => 0,
        Some((left, right)) => kept_at(left).min(kept_at(right)),
        None => u16::MAX,
    };
    for operand in &mut inst.operands {
        if let Operand::Reg(read) = operand
            && read.slot_bytes > most.min(kept(read.vreg))
        {
            read.slot_bytes = 0;
        }
    }
}
