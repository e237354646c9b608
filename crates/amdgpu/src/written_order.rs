//! The order of the IR, for a block's machine instructions.
//!
//! The scheduler finishes one result before it starts the next. Where many results share their inputs, as the sums of a
//! matrix product do, that keeps all the inputs at once.

use crate::subtarget::Context;
use rustc_hash::FxHashMap;
use whyasm_codegen::mir::{Function, Inst, RegOperand};
use whyasm_codegen::reorder::{Conduct, Mobility};

/// For each place, the one whose instruction goes there. Each instruction gets a turn that is no earlier than that of
/// anything which it must follow, so sorting by turns keeps every dependence.
pub fn find(cx: &Context, function: &Function, insts: &[Inst], conducts: &[Conduct]) -> Vec<usize> {
    let (mut turns, mut definers) = (Vec::<u32>::with_capacity(insts.len()), FxHashMap::default());
    let (mut wall, mut effect, mut load, mut flags, mut latest) = (0, 0, 0, 0, 0);
    let is_constant = |place: usize| insts[place].repeatable && conducts[place].mobility == Mobility::Moves;
    for (place, (inst, conduct)) in insts.iter().zip(conducts).enumerate() {
        let position = |def: &RegOperand| cx.graph.facts(function.holders[def.vreg.index()]).position;
        let own = inst.reg_defs().map(position).min().filter(|_| !is_constant(place));
        let inputs = inst.reg_uses().filter_map(|read| definers.get(&read.vreg)).map(|&at: &usize| turns[at]);
        let (is_wall, uses_flags) = (conduct.mobility == Mobility::Wall, conduct.reads_flags || conduct.writes_flags);
        let is_effect = conduct.mobility == Mobility::Stays || conduct.guards != 0;
        let after = [
            (wall, true),
            (latest, is_wall),
            (effect, is_effect || conduct.loads != 0),
            (load, is_effect),
            (flags, uses_flags),
        ];
        let turn = inputs.chain(own).chain(after.into_iter().filter(|it| it.1).map(|it| it.0)).max().unwrap_or(0);
        let kinds = [
            (&mut wall, is_wall),
            (&mut effect, is_effect),
            (&mut load, conduct.loads != 0),
            (&mut flags, uses_flags),
            (&mut latest, true),
        ];
        kinds.into_iter().filter(|kind| kind.1).for_each(|(last, _)| *last = turn.max(*last));
        definers.extend(inst.reg_defs().map(|def| (def.vreg, place)));
        turns.push(turn);
    }

    // A constant waits for its first reader, or else for the next wall.
    let (mut wanted, mut next_wall) = (vec![u32::MAX; insts.len()], latest);
    for (place, inst) in insts.iter().enumerate().rev() {
        if is_constant(place) {
            turns[place] = wanted[place].min(next_wall);
        } else if conducts[place].mobility == Mobility::Wall {
            next_wall = turns[place];
        }
        for &at in inst.reg_uses().filter_map(|read| definers.get(&read.vreg)) {
            wanted[at] = wanted[at].min(turns[place]);
        }
    }
    let mut order: Vec<usize> = (0..insts.len()).collect();
    order.sort_by_key(|&place| turns[place]);
    order
}
