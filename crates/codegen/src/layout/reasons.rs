//! Says where branches and jumps lead, and what has become of the IR's blocks.

use super::{BRANCH, JUMP, ORDER, SKIP};
use crate::allocated::Instruction;
use crate::context::Context;
use crate::graph::{Edge, op};
use crate::mir::{Block, Function, Origin};
use crate::reasons::Label;
use crate::target::Machinery;
use crate::view::View;
use whyasm_ir::InstKind;
use whyasm_rules::{Attempt, NodeId};

/// So many blocks that passes have added are followed, to find the one of the IR that they lead to.
const MAX_ADDED_BLOCKS: usize = 8;

/// The IR's block that a block stands for, or that it leads straight to.
pub fn ir_block<I>(cx: View, function: &Function<I>, block: u32) -> Option<u32> {
    let next = |&block: &u32| match &function.blocks.get(block as usize)?.successors[..] {
        [only] => Some(only.block),
        _ => None,
    };
    let blocks = std::iter::successors(Some(block), next).take(MAX_ADDED_BLOCKS);
    let starts = blocks.take_while(|block| !cx.journal.sequels.contains(block));
    starts
        .filter_map(|block| function.blocks.get(block as usize)?.source)
        .find(|&source| cx.journal.ir.block(source).is_some())
}

/// Says which way a branch of the IR goes, and when.
pub(super) fn explain_branch<T: Machinery>(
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
        false => {
            let is_latch = ir.goes_back(ir.block_of(goal), other);
            let otherwise =
                if is_latch { format!("the loop at {rest} runs again") } else { format!("it goes on to {rest}") };
            (format!("Jumps to {to} if {test}; otherwise {otherwise}."), format!("go to {to} if {test}"))
        }
    };
    cx.decide(cx.attempt_on(&BRANCH, end).for_purpose(|| purpose).captioned(|| caption));
}

/// Says so if a branch lands further on than the block that the IR names.
pub(super) fn explain_shortcut<T: Machinery>(cx: &mut Context<T>, end: Origin, landing: Option<u32>) {
    let own = cx.view().node_of(end).and_then(|node| cx.graph.blocks.get(cx.graph[node].block as usize));
    let onward = |&block: &u32| match &cx.graph.blocks[block as usize].successors[..] {
        [only] if cx.journal.ir.block(block).is_none() => Some(only.block),
        _ => None,
    };
    let named = |edge: &Edge| std::iter::successors(Some(edge.block), onward).take(MAX_ADDED_BLOCKS).last();
    let is_further = |&to: &u32| own.is_some_and(|own| own.successors.iter().all(|edge| named(edge) != Some(to)));
    if let Some(name) = landing.filter(is_further).and_then(|to| cx.journal.ir.block(to)) {
        let remark = || format!("Nothing is left to do there, so it lands at {name}.");
        cx.decide(cx.attempt_on(&SKIP, end).remarking(remark));
    }
}

pub(super) fn jump_attempt<T: Machinery>(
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
    let has_moves = block.insts.iter().any(|inst| inst.opcode().is_some());
    let purpose = || match (goes_back, block.source) {
        (true, _) if ir_block(view, function, to).is_none() => {
            "This path goes on at code that stands further up, so a jump goes back there.".to_owned()
        }
        (true, None) if has_moves => format!(
            "Jumps back to {} for the loop's next round. The moves above have to come first, so the test's own jump cannot do it.",
            name()
        ),
        (true, _) => format!("Jumps back to {} for the loop's next round.", name()),
        (false, None) if ir_block(view, function, to).is_none() => {
            let first = function.blocks[to as usize].insts.first().map(Instruction::origin);
            let aim = first.and_then(|first| view.noun_for(first)).map(|noun| format!(", with more code for {noun}"));
            format!(
                "This path goes on further down{}. Another path's code is placed in between, so a jump passes over that.",
                aim.unwrap_or_default()
            )
        }
        (false, None) if has_moves => format!(
            "The moves above are for the way to {}, which does not come next in the code, so a jump goes on there.",
            name()
        ),
        (false, _) => {
            format!("Control goes on at {}, but other code is placed in between, so a jump passes over that.", name())
        }
    };
    cx.journal.attempt(&JUMP, None, goal).for_purpose(purpose).captioned(|| format!("go to {}", name()))
}

/// Says which of the IR's blocks are left out, and which no longer follow the one that they followed.
pub(super) fn explain<T: Machinery>(cx: &mut Context<T>, function: &Function<T::Instruction>, order: &[u32]) {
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
