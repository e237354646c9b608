//! Turns selected nodes into machine IR, as their rows in the table say.
//!
//! An instruction's operands are its results, then its other operands in the table's order, then its immediate. An
//! address takes four places: base, index, a packed [`Form`] and displacement.

use crate::address::Form;
use crate::calls;
use crate::features::Features;
use crate::registers::{GENERAL, RBX, VECTOR, class_of, destroyed_by_calls, vectors, xmm};
use crate::table::{CLEARS, COMMUTES, FLAGS, Place, Row, Sizes, Spec, TRANSFERS, isa, row};
use smallvec::SmallVec;
use whyasm_codegen::emit::{Emitter, plain_inst, register_operand};
use whyasm_codegen::graph::{FLOATING, op};
use whyasm_codegen::mir::{Constraint, Inst, Opcode, Operand, Origin, Reg, Role, VReg};
use whyasm_rules::{Kind, NodeId, Op, Ty};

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
pub fn placed_operands(inst: &Inst, row: &Row) -> SmallVec<[(Spec, usize); 5]> {
    let mut at = 0;
    let placed = |&spec: &Spec| {
        let first = at;
        at += if inst.address() == Some(first) { 4 } else { 1 };
        (spec, first)
    };
    let specs = row.results.iter().chain(row.operands);
    specs.filter(|spec| spec.place.is_register() || spec.place == Place::Memory).map(placed).collect()
}

pub fn emit(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<(), String> {
    let inst = match emitter.graph[id].op {
        op::CALL | op::TAIL_CALL | op::RET | op::LANDING | op::UNWIND => calls::emit(features, emitter, id)?,
        _ => from_row(features, emitter, id)?,
    };
    emitter.push(inst);
    Ok(())
}

fn address(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<[Operand; 4], String> {
    let node = &emitter.graph[id];
    let form = Form::of_node(node.payload);
    // A gather's index must differ from its result and its mask, which are in the first two.
    let pin = if form.vector_bytes > 0 { Constraint::Fixed(xmm(2)) } else { Constraint::Any };
    let [base, index, displacement] = [(1, Constraint::Any), (2, pin), (3, Constraint::Any)]
        .map(|(at, constraint)| emitter.operand(node.operands[at], constraint));
    let (mut base, mut index, displacement) = (base?, index?, displacement?);
    if matches!(displacement, Operand::Symbol(..)) && form.is_from_table(features) {
        (base, index) = (Operand::Physical(RBX), if base == Operand::Absent { index } else { base });
    }
    Ok([base, index, Operand::Imm(form.pack()), displacement])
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
    let fits = |place: Place, ty: Ty| {
        let is_held = place.is_vector() || ty.bytes() <= features.word_bytes().into();
        ty.is_value() && class(place) == class_of(ty).class && is_held
    };
    // The results of an effect, or those after the first, have the instruction's size.
    let result_type = |place: Place| match node.ty {
        Ty::MEMORY if place.is_vector() => Ty::int(8).with_lanes(sizes.main.into()),
        Ty::MEMORY => Ty::int(8 * u32::from(sizes.main.min(features.word_bytes()))),
        ty => ty,
    };
    if results().any(|spec| !fits(spec.place, result_type(spec.place))) {
        return Err(misfit(&format!("a result of type {}", node.ty)));
    }
    let first = emitter.define(id, results().map(|spec| class_of(result_type(spec.place))));
    inst.operands.extend(
        results().zip(first.0..).map(|(spec, vreg)| register_operand(VReg(vreg), Role::Def, constraint(spec.place))),
    );

    let mut registers: SmallVec<[(usize, Option<u16>); 3]> = SmallVec::new();
    for (number, (spec, &source)) in row.operands.iter().zip(&node.operands).enumerate() {
        let (given, at) = (&graph[source], inst.operands.len() as u8);
        if let (true, Some(Operand::Reg(result))) = (row.tied(features) == Some(number), inst.operands.first_mut()) {
            result.constraint = Constraint::Tied(at);
        }
        match (spec.place, given.op) {
            (Place::Flags, _) if given.ty == Ty::FLAGS => {}
            (Place::State, _) if given.ty == Ty::MEMORY => {}
            (place, isa::ADDRESS) if inst.address().is_none() && (place == Place::Memory || spec.memory.is_some()) => {
                inst.set_address(inst.operands.len());
                inst.operands.extend(address(features, emitter, source)?);
            }
            (_, op::IMMEDIATE) if spec.takes_immediate => inst.operands.push(Operand::Imm(given.payload)),
            (place, op) if place.is_register() && op != isa::ADDRESS && fits(place, given.ty) => {
                registers.push((inst.operands.len(), spec.memory_bytes(sizes)));
                inst.operands.push(emitter.operand(source, constraint(place))?);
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
    let cleared = row.has(CLEARS).then(|| vectors(features).collect());
    inst.clobbers =
        row.has(TRANSFERS).then(|| destroyed_by_calls(features)).or(cleared).map(|set| emitter.clobber_set(set));
    Ok(inst)
}
