//! Loads and stores that touch only the lanes that a mask chooses.

use super::{Built, Members, Translator};
use crate::graph::{Access, Edge, op};
use crate::target::Intrinsic;
use crate::target::Machinery;
use whyasm_ir::{Call, Diagnostic, DiagnosticKind};
use whyasm_rules::{Ty, pass_rules};

pass_rules! {
    BY_LANE = required Build "build.masked.lanes" "A lane that the mask leaves out may not be touched, so each lane is loaded or stored alone, behind a branch.";
}

/// Where each lane lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lanes {
    /// In its place in a vector.
    InPlace,
    /// Where a vector of pointers says.
    Scattered,
    /// Straight after the last lane that was chosen.
    Packed,
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// A load has a `result`.
    pub(super) fn masked(&mut self, name: &str, call: &Call, lanes: Lanes, result: Option<Ty>) -> Built<Members> {
        let misfit = || Diagnostic::new(DiagnosticKind::Invalid, format!("`llvm.{name}` does not take these types"));
        let mut arguments = call.args.iter().map(|&value| self.single(value)).collect::<Built<Vec<_>>>()?;
        let at = usize::from(result.is_none());
        // Before LLVM 22 the alignment was an argument.
        let stated =
            (arguments.len() == 4).then(|| arguments.remove(at + 1)).and_then(|align| self.cx.graph.constant(align));
        let (mut address, mask, mut value) = match (result, &arguments[..]) {
            (Some(_), &[address, mask, value]) | (None, &[value, address, mask]) => (address, mask, value),
            _ => return Err(misfit()),
        };
        let (ty, pointer) = (self.type_at(value), self.type_at(address));
        let pointers = if lanes == Lanes::Scattered { ty.lanes() } else { 0 };
        let space = self.space_of(self.type_of(call.args[at]));
        if !ty.is_vector()
            || self.type_at(mask) != ty.as_bool()
            || pointer != Ty::int(self.layout.pointer_bits(space)).with_lanes(pointers)
            || result.is_some_and(|result| result != ty)
        {
            return Err(misfit());
        }
        if !ty.bits.is_multiple_of(8) && lanes != Lanes::Scattered {
            return Err(Diagnostic::unsupported("a masked access to lanes that are not whole bytes"));
        }
        let own = Intrinsic { name, arguments: &arguments, results: result.as_slice(), memory: &mut self.memory };
        if let Some(values) = (space == 0).then(|| T::intrinsic(self.cx, own)).flatten() {
            return values.map(Members::from);
        }

        _ = self.cx.decide(self.cx.attempt(&BY_LANE, None));
        let align = stated
            .map(|align| align as u64)
            .or(call.signature.params[at].align)
            .filter(|align| align.is_power_of_two());
        let (access, step) = (Access::plain(align.unwrap_or(1), space), u64::from(ty.bits / 8));
        let is_known = self.cx.graph.is_constant(mask);
        let bits = self.cx.cast(op::BITCAST, Ty::int(ty.lanes()), mask);
        for lane in 0..ty.lanes() {
            if is_known && self.cx.graph.constant_lane(mask, lane).unwrap_or(0) == 0 {
                continue;
            }
            let after = (!is_known).then(|| {
                let (touch, after, is_chosen) = (self.extra_block(), self.extra_block(), self.cx.field(bits, lane, 1));
                self.branch(is_chosen, [touch.clone(), Edge { args: vec![value, address], ..after }]);
                self.enter(touch.block);
                after
            });
            let offset = u64::from(lane) * step;
            let (place, access) = match lanes {
                // The lanes that are left out may lie outside the object.
                Lanes::InPlace => (self.cx.offset(address, offset), access.at(offset)),
                Lanes::Scattered => (self.cx.extract(address, lane), access),
                Lanes::Packed => (address, access.at(step)),
            };
            let (old_value, old_address) = (value, address);
            if result.is_some() {
                let loaded = self.cx.load(ty.lane(), access, self.memory, place, 0);
                value = self.cx.make(op::INSERT, ty, lane.into(), &[value, loaded]);
            } else {
                let stored = self.cx.extract(value, lane);
                self.memory = self.cx.store(stored, access, self.memory, place, 0);
            }
            address = self.cx.offset(address, if lanes == Lanes::Packed { step } else { 0 });
            if let Some(after) = after {
                self.leave([Edge { args: vec![value, address], ..after }]);
                self.enter(after.block);
                let merged = [(old_value, value), (old_address, address)].map(|(old, new)| {
                    let param = self.cx.new_param(after.block, self.type_at(new));
                    if old == new { old } else { param }
                });
                [value, address] = merged;
            }
        }
        Ok(result.map(|_| value).into_iter().collect())
    }
}
