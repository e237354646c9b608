//! The instructions that compute a value.

use super::{Built, Members, Translator};
use crate::graph::{Access, Facts, Predicate, op};
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_ir::{
    BinaryOp, CastOp, Diagnostic, DiagnosticKind, Flags, IndexStep, IndexWalk, InstKind, Type, TypeId, Value,
};
use whyasm_rules::{NodeId, Op, Ty};

/// In the order of `BinaryOp`.
const BINARY: [Op; 18] = {
    use op::*;
    [ADD, SUB, MUL, UDIV, SDIV, UREM, SREM, SHL, LSHR, ASHR, AND, OR, XOR, FADD, FSUB, FMUL, FDIV, FREM]
};

/// In the order of `CastOp`. The casts of pointers are zero extensions or truncations.
const CASTS: [Op; 13] = {
    use op::*;
    [TRUNC, ZEXT, SEXT, FPTRUNC, FPEXT, FPTOUI, FPTOSI, UITOFP, SITOFP, ZEXT, ZEXT, BITCAST, ZEXT]
};

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn instruction(&mut self, kind: &InstKind, ty: TypeId, flags: Flags, runs_once: bool) -> Built<Members> {
        let node = match *kind {
            InstKind::Binary(operator, a, b) => {
                let (a, b) = (self.single(a)?, self.single(b)?);
                self.arithmetic(operator, self.stated_type(ty)?, a, b, flags)?
            }
            InstKind::FNeg(a) => {
                let a = self.single(a)?;
                self.float_operation(op::FNEG, self.stated_type(ty)?, &[a])?
            }
            InstKind::Freeze(a) => {
                return Ok(self.value(a)?.iter().map(|&a| self.cx.cast(op::FREEZE, self.type_at(a), a)).collect());
            }
            InstKind::Cast(CastOp::AddrSpaceCast, a) => {
                let (pointer, _) = (self.single(a)?, self.ty(ty)?);
                self.cast_pointer(pointer, self.space_of(self.type_of(a)), self.space_of(ty))
            }
            InstKind::Cast(cast, a) => self.cast(cast, a, self.stated_type(ty)?, flags)?,
            InstKind::ICmp(predicate, a, b) => {
                let (a, b) = (self.single(a)?, self.single(b)?);
                self.cx.compare(predicate.into(), a, b)
            }
            InstKind::FCmp(predicate, a, b) => {
                let (compared, a, b) = (self.stated_type(self.type_of(a))?, self.single(a)?, self.single(b)?);
                match predicate as i64 {
                    outcomes @ (0 | 15) => self.cx.int(self.ty(ty)?, outcomes),
                    outcomes => self.compare_floats(outcomes, compared, a, b)?,
                }
            }
            InstKind::Select(condition, a, b) => {
                let (condition, a, b) = (self.single(condition)?, self.value(a)?, self.value(b)?);
                return Ok(a.iter().zip(&b).map(|(&a, &b)| self.cx.choose(condition, a, b)).collect());
            }
            InstKind::ExtractElement { vector, index } => {
                let (vector, index) = (self.single(vector)?, self.single(index)?);
                match self.constant_lane(vector, index) {
                    Some(Some(lane)) => self.cx.extract(vector, lane),
                    Some(None) => self.cx.poison(self.ty(ty)?),
                    None => self.extract_variable(vector, index),
                }
            }
            InstKind::InsertElement { vector, element, index } => {
                let (vector, element, index) = (self.single(vector)?, self.single(element)?, self.single(index)?);
                match self.constant_lane(vector, index) {
                    Some(Some(lane)) => self.cx.make(op::INSERT, self.ty(ty)?, lane.into(), &[vector, element]),
                    Some(None) => self.cx.poison(self.ty(ty)?),
                    None => self.insert_variable(vector, element, index),
                }
            }
            InstKind::ShuffleVector { first, second, ref mask } => {
                let sources = [self.single(first)?, self.single(second)?];
                let count = self.type_at(sources[0]).lanes();
                let lanes: Vec<_> =
                    mask.iter().map(|lane| lane.map(|at| (sources[(at / count) as usize], at % count))).collect();
                self.cx.gather(self.ty(ty)?, &lanes)
            }
            InstKind::ExtractValue { aggregate, ref path } => {
                let members = self.value(aggregate)?;
                let first = self.first_member(self.type_of(aggregate), path)?;
                return Ok(members[first..first + self.members(ty)?.len()].into());
            }
            InstKind::InsertValue { aggregate, element, ref path } => {
                let (mut members, element) = (self.value(aggregate)?, self.value(element)?);
                let first = self.first_member(ty, path)?;
                members[first..first + element.len()].copy_from_slice(&element);
                return Ok(members);
            }
            InstKind::Alloca { ty: allocated, count, align } => {
                if ![0, self.layout.stack_space].contains(&self.space_of(ty)) {
                    let message = format!("`alloca` must be in address space {}", self.layout.stack_space);
                    return Err(Diagnostic::new(DiagnosticKind::Invalid, message));
                }
                let slot = self.alloca(allocated, count, align, runs_once)?;
                self.out_of_stack_space(slot, ty)?
            }
            InstKind::Load { address, align, volatile } => {
                let access = self.access(ty, align, volatile, self.space_of(self.type_of(address)));
                let access = Access { object: self.object_of(address), ..access };
                let address = self.single(address)?;
                return self.load(ty, access, address);
            }
            InstKind::Store { value, address, align, volatile } => {
                let (stored, space) = (self.type_of(value), self.space_of(self.type_of(address)));
                let access = Access { object: self.object_of(address), ..self.access(stored, align, volatile, space) };
                let (members, address) = (self.value(value)?, self.single(address)?);
                self.store(stored, &members, access, address)?;
                return Ok(Members::new());
            }
            InstKind::GetElementPtr { source, base, ref indices } => {
                self.element_address(self.ty(ty)?, flags, source, base, indices)?
            }
            InstKind::Atomic(ref atomic) => return self.atomic(atomic, ty),
            InstKind::VaArg(list) => self.next_argument(list, ty)?,
            InstKind::Call(ref call) => return self.call(call, ty, flags),
            _ => return Err(Diagnostic::unsupported("this instruction in a constant")),
        };
        Ok(smallvec![node])
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: BinaryOp,
        ty: Ty,
        a: NodeId,
        b: NodeId,
        flags: Flags,
    ) -> Built<NodeId> {
        let op = BINARY[operator as usize];
        if self.cx.is_soft(ty) {
            return self.float_operation(op, ty, &[a, b]);
        }
        let widest = if self.cx.habits.has_runtime { self.cx.habits.runtime_bits } else { 64 };
        if matches!(op, op::UDIV | op::SDIV | op::UREM | op::SREM) && self.type_at(a).bits > widest
            || op == op::FREM && !self.cx.habits.has_runtime
        {
            let divide = |lane| {
                let (a, b) = (self.cx.extract(a, lane), self.cx.extract(b, lane));
                if op == op::FREM { self.long_remainder(a, b) } else { self.long_division(op, a, b) }
            };
            let lanes: Vec<_> = (0..ty.lanes()).map(divide).collect();
            return Ok(self.cx.assemble(ty, &lanes));
        }
        Ok(self.cx.make_promising(
            Flags(flags.0 & Facts::PROMISES.0),
            op,
            ty,
            (flags.0 & (Flags::FAST.0 | crate::graph::LOOSE.0)).into(),
            &[a, b],
        ))
    }

    pub(super) fn cast_pointer(&mut self, pointer: NodeId, from: u32, to: u32) -> NodeId {
        let cast = T::cast_pointer(self.cx, pointer, from, to);
        cast.unwrap_or_else(|| self.cx.resize(op::ZEXT, self.layout.pointer_bits(to), pointer))
    }

    fn cast(&mut self, cast: CastOp, value: Value, ty: Ty, flags: Flags) -> Built<NodeId> {
        let (from, value) = (self.stated_type(self.type_of(value))?, self.single(value)?);
        Ok(match CASTS[cast as usize] {
            op::ZEXT => self.cx.resize(op::ZEXT, ty.bits, value),
            op::UITOFP if flags.has(Flags::NNEG) => self.convert(op::SITOFP, value, from, ty)?,
            op @ (op::TRUNC | op::SEXT | op::BITCAST) => self.cx.cast(op, self.held(ty), value),
            op => self.convert(op, value, from, ty)?,
        })
    }

    /// The lane that a constant index names; none if it is out of range.
    fn constant_lane(&self, vector: NodeId, index: NodeId) -> Option<Option<u32>> {
        let lane = self.cx.graph.constant(index)? as u64 & crate::graph::low_bits(self.type_at(index).bits);
        Some((lane < self.type_at(vector).lanes().into()).then_some(lane as u32))
    }

    /// How many members come before the one that `path` leads to.
    fn first_member(&self, mut ty: TypeId, path: &[u32]) -> Built<usize> {
        let mut first = 0;
        for &index in path {
            match &self.module.types[ty] {
                Type::Struct { fields, .. } => {
                    for &field in &fields[..index as usize] {
                        first += self.members(field)?.len();
                    }
                    ty = fields[index as usize];
                }
                &Type::Array { element, .. } => {
                    first += index as usize * self.members(element)?.len();
                    ty = element;
                }
                _ => {}
            }
        }
        Ok(first)
    }

    fn element_address(
        &mut self,
        ty: Ty,
        flags: Flags,
        source: TypeId,
        base: Value,
        indices: &[Value],
    ) -> Built<NodeId> {
        let mut walk = IndexWalk::new(self.layout, &self.module.types, source);
        let in_lanes = |builder: &mut Self, value: NodeId| {
            if builder.type_at(value).is_vector() { value } else { builder.cx.splat(ty, value) }
        };
        let base = self.single(base)?;
        let (mut address, mut offset) = (in_lanes(self, base), 0u64);
        let mut promises = Flags(flags.0 & Facts::PROMISES.0);
        for &index in indices {
            let field = || if let Value::Const(field) = index { self.module.uniform_integer(field) } else { None };
            let stride = match walk.step(field) {
                IndexStep::Field(start) => {
                    offset = offset.wrapping_add(start);
                    continue;
                }
                IndexStep::Stride(stride) => stride,
            };
            let index = self.single(index)?;
            if let Some(index) = self.cx.graph.constant(index) {
                offset = offset.wrapping_add(stride.wrapping_mul(index as u64));
            } else {
                let change = if self.cx.graph[index].ty.bits > ty.bits { "cut" } else { "widened" };
                let role = || format!("{index}, {change} to the {} bits of an address", ty.bits);
                let wide = self.cx.as_part(role, |cx| cx.resize(op::SEXT, ty.bits, index));
                let (wide, first_new) = (in_lanes(self, wide), self.cx.graph.node_count());
                let scaled = self.scaled(wide, stride);
                self.cx.name_part(scaled, first_new, || {
                    format!("the offset {index} * {stride}, as each element has {stride} bytes")
                });
                // The constants are added last, and without those before it this sum may leave the object.
                if offset != 0 {
                    promises.0 &= !Flags::INBOUNDS.0;
                }
                address = self.cx.make_promising(promises, op::ADD, ty, 0, &[address, scaled]);
            }
        }
        Ok(self.cx.offset_promising(promises, address, offset))
    }

    pub(super) fn scaled(&mut self, index: NodeId, stride: u64) -> NodeId {
        match stride {
            1 => index,
            _ if stride.is_power_of_two() => self.cx.binary_with(op::SHL, index, stride.trailing_zeros().into()),
            _ => self.cx.binary_with(op::MUL, index, stride as i64),
        }
    }

    /// -1, 0 or 1, as `a` is below, equal to or above `b`.
    pub(super) fn three_way(&mut self, signed: bool, ty: Ty, a: NodeId, b: NodeId) -> NodeId {
        let [above, below] = [Predicate::UGT, Predicate::ULT].map(|predicate| {
            let holds = self.cx.compare(predicate.with_sign(signed), a, b);
            self.cx.cast(op::ZEXT, ty, holds)
        });
        self.cx.binary(op::SUB, above, below)
    }
}
