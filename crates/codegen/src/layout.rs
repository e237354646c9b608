//! Orders the blocks, and finds the jumps that each needs.

use crate::allocated::Instruction;
use crate::context::Context;
use crate::graph::{op, reverse_postorder};
use crate::loops::Loops;
use crate::mir::{Block, Function, Origin, Placed};
use crate::reasons::Label;
use crate::target::Machinery;
use crate::unwind::Site;
use crate::view::View;
use smallvec::SmallVec;
use std::cmp::Reverse;
use whyasm_ir::InstKind;
use whyasm_rules::{Attempt, NodeId, pass_rules};

pass_rules! {
    JUMP = required Finish "layout.jump" "The next block in the code is not the one that runs next, so a jump goes there.";
    BRANCH = required Finish "layout.branch" "A branch jumps to one of its two blocks, and goes on to the other if it does not.";
    SKIP = required Finish "layout.skip-empty" "A block without instructions is left out, and what leads to it goes straight on.";
    ORDER = required Finish "layout.order" "Blocks are put in an order in which each follows one that leads to it, and a loop's blocks stay together.";
    INVERT = optional Finish "layout.invert" "A branch to the very next block tests the opposite condition instead, and falls through."
        llvm "MachineBasicBlock::updateTerminator in CodeGen/MachineBasicBlock.cpp";
}

/// So many blocks that passes have added are followed, to find the one of the IR that they lead to.
const MAX_ADDED_BLOCKS: usize = 8;
const INVERSION: &str = "That is the opposite of the IR's test, so that the other block can follow without a jump.";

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
            && cx.decide(cx.attempt_on(&INVERT, end).noting(|| INVERSION.to_owned())).is_some()
        {
            (branch, next) = (Some((other, true)), Some(taken));
        }
        if let Some((_, is_inverted)) = branch.filter(|_| cx.journal.settings.explain) {
            explain_branch(cx, function, block, is_inverted);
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

/// The IR's block that a block stands for, or that it leads straight to.
pub fn ir_block<I>(cx: View, function: &Function<I>, block: u32) -> Option<u32> {
    let next = |block: &&Block<I>| match &block.successors[..] {
        [only] => function.blocks.get(only.block as usize),
        _ => None,
    };
    let blocks = std::iter::successors(function.blocks.get(block as usize), next).take(MAX_ADDED_BLOCKS);
    blocks.filter_map(|block| block.source).find(|&source| cx.journal.ir.block(source).is_some())
}

/// Says which way a branch of the IR goes, and when.
fn explain_branch<T: Machinery>(
    cx: &mut Context<T>,
    function: &Function<T::Instruction>,
    block: &Block<T::Instruction>,
    is_inverted: bool,
) {
    let (view, end) = (cx.view(), block.insts.last().map_or(Origin::Unexplained, Instruction::origin));
    // One that the IR does not spell has been given its purpose, but not yet its direction.
    let is_added = |&node: &NodeId| matches!(view.journal.lineage.label(node), Some(Label::Purpose(_)));
    if let Some(test) = end.node().filter(is_added).and_then(|node| view.branch_condition(node, !is_inverted)) {
        cx.decide(cx.attempt_on(&BRANCH, end).remarking(|| format!("It jumps if {test}.")));
        return;
    }
    let ways =
        [is_inverted, !is_inverted].map(|way| ir_block(view, function, block.successors[usize::from(way)].block));
    let (ir, [Some(taken), Some(other)]) = (&view.journal.ir, ways) else { return };
    let is_own = |node: &NodeId| view.graph[view.journal.lineage.first_form(*node)].op == op::BRANCH;
    let Some(goal) = view.node_of(end).filter(is_own).and_then(|node| view.graph.origin(node)) else { return };
    let &InstKind::CondBr(condition, then, otherwise) = ir.kind(goal) else { return };
    if taken == other || ![[then.0, otherwise.0], [otherwise.0, then.0]].contains(&[taken, other]) {
        return;
    }
    let ([to, rest], test) =
        ([taken, other].map(|block| ir.block(block).unwrap_or_default()), ir.condition(condition, taken == then.0));
    let (purpose, caption) = match ir.goes_back(ir.block_of(goal), taken) {
        true => (
            format!("The loop at {to} runs again if {test}, so this jumps back; otherwise {rest} is next."),
            format!("repeat {to} while {test}"),
        ),
        false => (format!("Jumps to {to} if {test}; otherwise {rest} is next."), format!("go to {to} if {test}")),
    };
    cx.decide(cx.attempt_on(&BRANCH, end).for_purpose(|| purpose).captioned(|| caption));
}

fn jump_attempt<T: Machinery>(
    cx: &Context<T>,
    function: &Function<T::Instruction>,
    [from, to]: [u32; 2],
    goes_back: bool,
) -> Attempt {
    let (view, block) = (cx.view(), &function.blocks[from as usize]);
    let ir = &view.journal.ir;
    let name =
        || ir_block(view, function, to).and_then(|to| ir.block(to)).unwrap_or("the block that runs next".to_owned());
    let own = block.source.and_then(|source| ir.body.blocks.get(source as usize)).map(|own| own.insts.end - 1);
    let goal = own.or_else(|| view.goal_of(block.insts.last()?.origin()));
    let purpose = || match (goes_back, block.source) {
        (true, _) if ir_block(view, function, to).is_none() => {
            "This path goes on at code that stands further up, so a jump goes back there.".to_owned()
        }
        (true, _) => format!("Control goes on at {}, which stands further up, so a jump goes back there.", name()),
        (false, None) if ir_block(view, function, to).is_none() => {
            "This path goes on further down, and another path's code is placed in between, so a jump passes over that."
                .to_owned()
        }
        (false, None) if block.insts.iter().any(|inst| inst.opcode().is_some()) => format!(
            "The moves above are for the way to {}, which does not come next in the code, so a jump goes on there.",
            name()
        ),
        (false, _) => format!(
            "Control goes on at {}, but other blocks are placed in between, so a jump passes over them.",
            name()
        ),
    };
    cx.journal.attempt(&JUMP, None, goal).for_purpose(purpose).captioned(|| format!("go to {}", name()))
}

/// Says which of the IR's blocks are left out, and which no longer follow the one that they followed.
fn explain<T: Machinery>(cx: &mut Context<T>, function: &Function<T::Instruction>, order: &[u32]) {
    let mut is_kept = vec![false; function.blocks.len()];
    order.iter().for_each(|&block| is_kept[block as usize] = true);
    function.blocks.iter().zip(is_kept).filter(|&(_, is_kept)| !is_kept).for_each(|(block, _)| explain_skip(cx, block));
    let kept = order.iter().map(|&block| &function.blocks[block as usize]);
    let named: Vec<_> = kept.filter(|block| name_of(cx, block).is_some()).collect();
    for pair in named.windows(2).filter(|pair| pair[0].source > pair[1].source) {
        if cx.journal.explained_orders.contains(&[pair[0], pair[1]].map(|block| block.source.unwrap_or(0))) {
            continue;
        }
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
