//! Hardware loops: where the number of rounds is known on entry, the core counts them and jumps back by itself.

use super::counter::{Counter, Surroundings};
use super::{Loop, study, title};
use crate::code::ops::{Pseudo, immediate};
use crate::subtarget::{Builder, Context};
use rustc_hash::FxHashSet;
use whyasm_codegen::allocated::Instruction;
use whyasm_codegen::graph::{Access, Graph, Node, op};
use whyasm_codegen::mir::Function;
use whyasm_codegen::reasons::counted;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    HARDWARE = optional Legalise "hexagon.loop.hardware" "A loop whose number of rounds is known on entry is counted by the core, which needs no comparison and no jump.";
    AFTER_CALLS = required Schedule "hexagon.loop.after-calls" "A hardware loop is set up after the last call before it, since the callee may use the loop's registers itself.";
}

/// The most rounds that fit the instruction.
const MAX_IMMEDIATE: i64 = 1023;

pub fn run(cx: &mut Builder) {
    let Some((loops, nodes)) = study(cx) else { return };
    // The counters are found first, as setting one loop up changes the blocks around it.
    let (only_pred, mut finite) = (only_preds(&cx.graph), FxHashSet::default());
    let mut count = |found: &Loop| {
        let leaves = |&block: &u32| {
            let successors = &cx.graph.blocks[block as usize].successors;
            nodes[block as usize].iter().any(|&id| may_halt(&cx.graph[id]))
                || block != found.latch && successors.iter().any(|edge| !found.body.contains(&edge.block))
        };
        let has_other_exit = found.body.iter().any(leaves) || !found.inner.iter().all(|inner| finite.contains(inner));
        let counter = Counter::of(cx, found, &Surroundings { nodes: &nodes, only_pred: &only_pred, has_other_exit });
        finite.extend(counter.as_ref().map(|_| found.header));
        counter
    };
    let counters: Vec<_> = loops.iter().map(&mut count).collect();
    let mut counted = FxHashSet::default();
    for ((mut found, counter), number) in loops.into_iter().zip(counters).zip((0..=u16::MAX).step_by(2)) {
        let exit = cx.graph.blocks[found.latch as usize].exit;
        if cx.graph[exit].op != op::BRANCH {
            continue;
        }
        cx.focus(exit);
        let (has_call, level) = (found.calls(cx, &nodes), u16::from(found.inner.iter().any(|it| counted.contains(it))));
        let attempt = (cx.attempt(&HARDWARE, exit))
            .guard("the loop calls nothing", !has_call, || {
                if has_call { "a call in it may start a loop of its own" } else { "it has no call" }.to_owned()
            })
            .guard(
                "it ends when a 32-bit counter reaches a value from outside",
                counter.is_some(),
                || match &counter {
                    Some(counter) => format!(
                        "it goes from {} to {} in steps of {}",
                        cx.name_of(counter.start),
                        cx.name_of(counter.bound),
                        counter.step
                    ),
                    None => "its last branch tests no counter that is sure to meet a bound from outside in fixed steps"
                        .to_owned(),
                },
            );
        let is_short = counter.as_ref().is_some_and(|counter| counter.has_few_rounds(&cx.graph));
        let attempt = attempt.guard("it has fewer than 2^32 rounds", is_short, || {
            if is_short {
                "the counter cannot go all the way round"
            } else {
                "the counter may wrap, and the core counts only 32 bits"
            }
            .to_owned()
        });
        if let Some(counter) = counter {
            let remark = || {
                format!(
                    "The core counts the rounds and goes back at `:endloop{level}`, which saves a comparison and a jump."
                )
            };
            let caption = || format!("count the rounds of {}", title(cx.view(), Some(found.header)));
            let attempt = attempt.remarking(remark).captioned(caption);
            let convert = |cx: &mut Builder| {
                counted.insert(found.header);
                found.part_entrance(cx);
                cx.in_block(found.entrance, |cx| set_up(cx, &found, &counter, (number + level).into()))
            };
            cx.fire(attempt, convert);
        } else {
            _ = cx.decide(attempt);
        }
    }
}

fn only_preds(graph: &Graph) -> Vec<Option<u32>> {
    let mut preds = vec![(0, None); graph.blocks.len()];
    for &from in &graph.order {
        for edge in &graph.blocks[from as usize].successors {
            preds[edge.block as usize] = (preds[edge.block as usize].0 + 1, Some(from));
        }
    }
    preds.into_iter().map(|(count, from)| from.filter(|_| count == 1)).collect()
}

/// Whether the program may go no further. A volatile store may be what stops the machine.
fn may_halt(node: &Node) -> bool {
    node.op == op::TRAP || matches!(node.op, op::STORE | op::ATOMIC) && Access::unpack(node.payload).volatile
}

/// Gives the new end of the loop.
fn set_up(cx: &mut Builder, found: &Loop, counter: &Counter, number: i64) -> NodeId {
    let start = cx.block();
    let title = if cx.journal.settings.explain { title(cx.view(), Some(found.header)) } else { String::new() };
    let rounds = counter.rounds(cx, &title);
    cx.state.most_rounds.insert(number as u16, !cx.graph.known(rounds).zeros as u32);
    let known = cx.graph.constant(rounds).map(|count| count as u32);
    let purpose = || {
        let Counter { variable, start, step, bound, .. } = counter;
        let news = match known {
            Some(count) => format!("that {title} {} {}", counter.has(), counted(count, "round")),
            None => format!("how many rounds {title} {}", counter.has()),
        };
        format!("Tells the core {news}, as {variable} goes from {start} towards {bound} in steps of {step}.")
    };
    let rounds = cx
        .graph
        .constant(rounds)
        .filter(|count| (1..=MAX_IMMEDIATE).contains(count))
        .map_or(rounds, |count| immediate(cx, count));
    let operands = [cx.graph.blocks[start as usize].exit, rounds];
    cx.graph.blocks[start as usize].exit =
        cx.for_purpose(purpose, |cx| cx.intern(Pseudo::Loop.op(), Ty::MEMORY, number, &operands));

    let memory = cx.graph[cx.graph.blocks[found.latch as usize].exit].operands[0];
    let end = cx.intern(Pseudo::EndLoop.op(), Ty::MEMORY, number, &[memory]);
    let latch = &mut cx.graph.blocks[found.latch as usize];
    latch.exit = end;
    latch.successors.sort_by_key(|edge| edge.block != found.header);
    end
}

/// A call of the runtime has no effect, so it may have been scheduled after a loop is set up.
pub fn set_up_after_calls(cx: &mut Context, function: &mut Function) {
    for insts in function.blocks.iter_mut().filter(|block| !block.successors.is_empty()).map(|block| &mut block.insts) {
        let last = |kind| insts.iter().rposition(|inst| Pseudo::of_inst(inst) == Some(kind));
        if let Some((set_up, call)) = last(Pseudo::Loop).zip(last(Pseudo::Call)).filter(|(set_up, call)| set_up < call)
        {
            let callee = insts[call].symbols().next().map_or("a function", |symbol| &function.symbols[symbol as usize]);
            let reason = || {
                let result = insts[call].origin.node().map_or(String::new(), |node| cx.view().name_of(node));
                format!("{result} is computed by a call of {callee}, which may start a loop of its own")
            };
            cx.decide(cx.attempt_on(&AFTER_CALLS, insts[set_up].origin).saying(reason));
            insts[set_up..=call].rotate_left(1);
        }
    }
}
