//! Orders the blocks, and finds the jumps that each needs.

mod reasons;

pub use reasons::{explain_skip, ir_block, name_of};

use crate::allocated::Instruction;
use crate::context::Context;
use crate::graph::{op, reverse_postorder};
use crate::loops::Loops;
use crate::mir::{Block, Function, Origin, Placed};
use crate::target::Machinery;
use crate::unwind::Site;
use reasons::{explain, explain_branch, explain_shortcut, jump_attempt};
use smallvec::SmallVec;
use std::cmp::Reverse;
use whyasm_ir::Arrange;
use whyasm_rules::pass_rules;

pass_rules! {
    JUMP = required Finish "layout.jump" "The next block in the code is not the one that runs next, so a jump goes there.";
    BRANCH = required Finish "layout.branch" "A branch jumps to one of its two blocks, and goes on to the other if it does not.";
    SKIP = required Finish "layout.skip-empty" "A block without instructions is left out, and what leads to it goes straight on.";
    ORDER = required Finish "layout.order" "Blocks are put in an order in which each follows one that leads to it, and a loop's blocks stay together.";
    INVERT = optional Finish "layout.invert" "A branch to the very next block tests the opposite condition instead, and falls through."
        llvm "MachineBasicBlock::updateTerminator in CodeGen/MachineBasicBlock.cpp";
}

const INVERSION: &str = "It tests the opposite of the IR, as the other way's code comes next.";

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
        successors.arrange_by_key(|&next| {
            (Reverse(depths[next as usize]), runs[next as usize] <= block, runs[next as usize])
        });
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
            && cx.decide(cx.attempt_on(&INVERT, end).noting(|| INVERSION.to_owned())).is_some()
        {
            (branch, next) = (Some((other, true)), Some(taken));
        }
        if let Some((_, is_inverted)) = branch.filter(|_| cx.journal.settings.explain) {
            explain_branch(cx, function, block, is_inverted);
            let landing = runs[block.successors[usize::from(is_inverted)].block as usize];
            explain_shortcut(cx, end, blocks[landing as usize].source);
        }
        let jump = next.filter(|&next| next != place + 1).and_then(|next| {
            let attempt = jump_attempt(cx, function, [place, next].map(|at| placed[at].block), next <= place);
            Some((next, cx.decide(attempt)?.origin()))
        });
        for target in branch.map(|(to, _)| to).into_iter().chain(jump.map(|(to, _)| to)) {
            placed[target].has_label = true;
            placed[target].starts_loop |= target <= place;
        }
        (placed[place].branch, placed[place].jump) = (branch, jump);
    }
    placed
}
