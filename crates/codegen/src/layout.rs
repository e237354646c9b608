//! Orders the blocks, and finds the jumps that each needs.

use crate::allocated::Instruction;
use crate::context::Context;
use crate::graph::{op, reverse_postorder};
use crate::loops::Loops;
use crate::mir::{Block, Function, Origin, Placed};
use crate::target::Machinery;
use crate::unwind::Site;
use smallvec::SmallVec;
use std::cmp::Reverse;
use whyasm_rules::pass_rules;

pass_rules! {
    JUMP = required Finish "layout.jump" "The next block in the code is not the one that runs next, so a jump goes there.";
    SKIP = required Finish "layout.skip-empty" "A block without instructions is left out, and what leads to it goes straight on.";
    ORDER = required Finish "layout.order" "Blocks are put in an order in which each follows one that leads to it, and a loop's blocks stay together.";
    INVERT = optional Finish "layout.invert" "A branch to the very next block tests the opposite condition instead, and falls through.";
}

/// A block comes before those it leads to, a loop's blocks stay together, and those without code are skipped.
pub(crate) fn lay_out<T: Machinery>(cx: &mut Context<T>, function: &Function<T::Instruction>) -> Vec<Placed> {
    let blocks = &function.blocks;
    let unplaced = |block| Placed { block, has_label: false, starts_loop: false, branch: None, jump: None };
    if blocks.len() == 1 {
        return vec![unplaced(0)];
    }
    let is_empty = |block: &Block<T::Instruction>| {
        block.successors.len() == 1 && block.insts.iter().all(|inst| inst.opcode().is_none())
    };
    // The block that really runs when each is entered. An empty block that closes a cycle of them stays.
    let mut runs: Vec<u32> = (0..blocks.len() as u32).collect();
    for number in (1..blocks.len()).rev().filter(|&number| is_empty(&blocks[number])) {
        let next = blocks[number].successors[0].block as usize;
        if next > number || !is_empty(&blocks[next]) {
            runs[number] = runs[next];
        }
    }
    let depths = Loops::of_function(function).depth;
    let mut order = reverse_postorder(blocks.len(), |block| {
        let mut successors: SmallVec<[u32; 2]> =
            blocks[block as usize].successors.iter().map(|edge| edge.block).collect();
        successors
            .sort_by_key(|&next| (Reverse(depths[next as usize]), runs[next as usize] <= block, runs[next as usize]));
        successors
    });
    order.retain(|&block| runs[block as usize] == block);
    if cx.journal.settings.explain {
        explain(cx, function, &order);
    }
    let mut places = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block as usize] = place);

    let mut placed: Vec<Placed> = order.into_iter().map(unplaced).collect();
    for place in 0..placed.len() {
        let block = &blocks[placed[place].block as usize];
        let mut targets = block.successors.iter().map(|edge| places[runs[edge.block as usize] as usize]);
        let end = block.insts.last().map_or(Origin::Unexplained, Instruction::origin);
        let last = end.node();
        if block.successors.len() > 2 {
            let (targets, own): (Vec<usize>, _) = (targets.collect(), last.map(|node| cx.graph[node].block));
            targets.iter().for_each(|&target| placed[target].has_label = true);
            for table in cx.graph.tables.iter_mut().filter(|table| Some(table.block) == own) {
                table.entries.iter_mut().for_each(|entry| *entry = targets[*entry]);
                table.is_placed = true;
            }
            continue;
        }
        let (mut next, mut branch) = (targets.next_back(), targets.next().map(|taken| (taken, false)));
        let action = last.filter(|&node| cx.graph[node].op == op::UNWIND).map(|node| cx.graph[node].payload as u32);
        cx.graph.handlers.sites.extend(action.zip(branch).map(|(action, (pad, _))| Site { place, pad, action }));
        if let (Some((taken, _)), Some(other)) = (branch, next)
            && taken == place + 1
            && action.is_none()
            && cx.decide(cx.attempt_on(&INVERT, end)).is_some()
        {
            (branch, next) = (Some((other, true)), Some(taken));
        }
        let jump = next
            .filter(|&next| next != place + 1)
            .and_then(|next| Some((next, cx.decide(cx.attempt_for(&JUMP, end))?.origin())));
        for target in branch.map(|(to, _)| to).into_iter().chain(jump.map(|(to, _)| to)) {
            placed[target].has_label = true;
            placed[target].starts_loop |= target <= place;
        }
        (placed[place].branch, placed[place].jump) = (branch, jump);
    }
    placed
}

/// Says which of the IR's blocks are left out, and which no longer follow the one that they followed.
fn explain<T: Machinery>(cx: &mut Context<T>, function: &Function<T::Instruction>, order: &[u32]) {
    let mut is_kept = vec![false; function.blocks.len()];
    order.iter().for_each(|&block| is_kept[block as usize] = true);
    function.blocks.iter().zip(is_kept).filter(|&(_, is_kept)| !is_kept).for_each(|(block, _)| explain_skip(cx, block));
    let kept = order.iter().map(|&block| &function.blocks[block as usize]);
    let named: Vec<_> = kept.filter(|block| name_of(cx, block).is_some()).collect();
    for pair in named.windows(2).filter(|pair| pair[0].source > pair[1].source) {
        let [first, second] = [pair[0], pair[1]].map(|block| name_of(cx, block).unwrap_or_default());
        let reason = || format!("%{second} comes after %{first}, though the IR has it before");
        let start = pair[1].insts.first().map_or(Origin::Unexplained, Instruction::origin);
        cx.decide(cx.attempt_for(&ORDER, start).saying(reason));
    }
}

/// Records that an empty block is left out, if it is one of the IR's.
pub fn explain_skip<T: Machinery>(cx: &mut Context<T>, block: &Block<T::Instruction>) {
    if let Some(name) = name_of(cx, block) {
        cx.decide(cx.attempt(&SKIP).saying(|| format!("%{name} needs no instruction")));
    }
}

/// The IR's name for a block. Names are kept only to explain.
pub fn name_of<'c, T: Machinery>(cx: &'c Context<T>, block: &Block<T::Instruction>) -> Option<&'c str> {
    cx.journal.names.blocks.get(block.source? as usize).map(String::as_str)
}
