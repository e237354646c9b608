//! Credits a constant that several phis take to one that really gets its register.

use crate::context::Context;
use crate::graph::{FLOATING, Graph, op};
use crate::mir::{Function, Origin, VReg};
use crate::regalloc::{Cause, Event};
use crate::target::Machinery;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The parameters that take each constant.
pub(super) struct Takers(FxHashMap<VReg, SmallVec<[VReg; 2]>>);

impl Takers {
    /// Allocation takes the arguments off the edges, so they are noted before.
    pub fn of(graph: &Graph, function: &Function) -> Self {
        let mut takers = FxHashMap::<_, SmallVec<_>>::default();
        let edges = function.blocks.iter().flat_map(|block| &block.successors);
        for (&sent, &param) in edges.flat_map(|edge| edge.args.iter().zip(&function.blocks[edge.block as usize].params))
        {
            if graph[function.holders[sent.index()]].block == FLOATING {
                takers.entry(sent).or_default().push(param);
            }
        }
        Self(takers)
    }

    /// The scheduler has named the first. The allocator makes the constant again, or copies it, for all but one.
    pub fn credit<T: Machinery>(&self, cx: &mut Context<T>, function: &Function, events: &[Event]) {
        let served = |event: &Event| match event.need {
            Cause::Edge { param, sent, .. } => Some((sent, param?)),
            _ => None,
        };
        let served: FxHashSet<(VReg, VReg)> = events.iter().filter_map(served).collect();
        for inst in function.blocks.iter().flat_map(|block| &block.insts) {
            let (Origin::Decision(index), Some(def)) = (inst.origin, inst.reg_defs().next()) else { continue };
            let (view, placing) = (cx.view(), &cx.journal.decisions[index as usize]);
            let is_for_phi = placing.covered.first().is_some_and(|&user| cx.graph[user].op == op::PARAM);
            let Some(constant) = placing.subject.filter(|_| is_for_phi) else { continue };
            let left =
                self.0.get(&def.vreg).into_iter().flatten().filter(|&&param| !served.contains(&(def.vreg, param)));
            let phis = left.map(|param| function.holders[param.index()]);
            let Some(phi) = phis.min_by_key(|&phi| !view.is_loop_variable(phi)) else { continue };
            let (purpose, origin) = (view.constant_purpose(constant, phi), cx.graph.origin(phi));
            let placing = &mut cx.journal.decisions[index as usize];
            (placing.origin, placing.covered[0]) = (origin, phi);
            placing.words.iter_mut().for_each(|words| words.purpose = Some(purpose.clone()));
        }
    }
}
