//! The intrinsics that move or number the lanes of vectors.

use super::{Members, Translator};
use crate::graph::{Predicate, op};
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_rules::{NodeId, Ty};

#[derive(Clone, Copy)]
pub(super) enum Lanes {
    Step,
    /// The lanes whose number, added to the first argument, is below the second.
    Active,
    Reverse,
    Splice,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
}

impl<T: Machinery> Translator<'_, '_, T> {
    /// Absent if the types, or a constant, do not suit it.
    pub(super) fn move_lanes(&mut self, kind: Lanes, results: &[Ty], arguments: &[NodeId]) -> Option<Members> {
        let ty = *results.first().filter(|ty| ty.is_vector())?;
        let count = i64::from(ty.lanes());
        let lanes = |vector: NodeId| i64::from(self.type_at(vector).lanes());
        let index =
            arguments.last().and_then(|&last| self.cx.graph.constant(last)).filter(|at| at.unsigned_abs() < 1 << 32);
        let mut sources: Vec<(NodeId, i64)> = Vec::new();
        match (kind, arguments) {
            (Lanes::Step, []) => return ty.is_int().then(|| smallvec![self.cx.ints(ty, 0..count)]),
            (Lanes::Active, &[first, end]) => return Some(smallvec![self.active_lanes(ty.lanes(), first, end)?]),
            (Lanes::Reverse, &[a]) => sources.extend((0..count).rev().map(|lane| (a, lane))),
            (Lanes::Splice, &[a, b, _]) => {
                let first = index.filter(|at| (-count..count).contains(at))?.rem_euclid(count);
                sources.extend((first..count).map(|lane| (a, lane)).chain((0..first).map(|lane| (b, lane))));
            }
            (Lanes::Extract, &[a, _]) => sources.extend((index?..index? + count).map(|lane| (a, lane))),
            (Lanes::Insert, &[a, part, _]) => {
                let own = index?..index? + lanes(part);
                let source = |lane| if own.contains(&lane) { (part, lane - own.start) } else { (a, lane) };
                sources.extend((0..count).map(source));
            }
            (Lanes::Interleave, [_, ..]) => {
                sources.extend((0..).flat_map(|lane| arguments.iter().map(move |&a| (a, lane))).take(count as usize));
            }
            (Lanes::Deinterleave, &[a]) => {
                let ways = results.len() as i64;
                sources.extend((0..ways).flat_map(|way| (0..count).map(move |lane| (a, lane * ways + way))));
            }
            _ => return None,
        }
        let exists = |&(vector, lane): &(NodeId, i64)| {
            let own = self.type_at(vector);
            own.is_vector() && own.lane() == ty.lane() && (0..own.lanes().into()).contains(&lane)
        };
        if !sources.iter().all(exists) {
            return None;
        }
        let sources: Vec<_> = sources.into_iter().map(|(vector, lane)| Some((vector, lane as u32))).collect();
        Some(sources.chunks(count as usize).map(|lanes| self.cx.gather(ty, lanes)).collect())
    }

    fn active_lanes(&mut self, count: u32, first: NodeId, end: NodeId) -> Option<NodeId> {
        let ty = Some(self.type_at(first)).filter(|ty| ty.is_int() && !ty.is_vector())?;
        let left = self.cx.binary(op::USUB_SAT, end, first);
        let left = self.cx.resize(op::ZEXT, ty.bits.max(32), left);
        let left = self.cx.binary_with(op::UMIN, left, count.into());
        let (left, numbered) = (self.cx.resize(op::ZEXT, 32, left), Ty::int(32).with_lanes(count));
        let (numbers, left) = (self.cx.ints(numbered, 0..count.into()), self.cx.splat(numbered, left));
        Some(self.cx.compare(Predicate::ULT, numbers, left))
    }
}
