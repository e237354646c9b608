//! Brings the blocks into the shape that running under `exec` needs, and puts them in order.

use crate::state::flow::Shape;
use crate::state::waiting;
use crate::subtarget::Builder;
use smallvec::{SmallVec, smallvec};
use whyasm_codegen::graph::{Block, Edge, Operands, op};
use whyasm_codegen::loops::Loops;
use whyasm_ir::{Diagnostic, Dominators, Edges};
use whyasm_rules::Ty;
use whyasm_rules::{PassRule, pass_rules};

pass_rules! {
    EXIT = required Legalise "amdgpu.shape.one-exit" "Lanes that are done must wait for the others, so all the blocks that end the function lead to one new block that ends it.";
    EDGE = required Legalise "amdgpu.shape.edge" "An edge from a branch to a join gets a block of its own, for what only the lanes that take it must do.";
    ENTRY = required Legalise "amdgpu.shape.one-way-in" "The ways into a loop meet in a new block, so that all lanes start its first round together.";
    LATCH = required Legalise "amdgpu.shape.one-way-back" "The ways back to a loop's start meet in a new block, so that all lanes start each round together.";
    ENDLESS = required Legalise "amdgpu.shape.endless" "A loop that never ends gets a way out that is never taken, so that every block leads to the exit.";
    ORDER = required Legalise "amdgpu.shape.order" "A wave runs the blocks in one order: each after those that lead to it, a loop's blocks together, and the exit last.";
}

/// A reason names so many blocks of a list.
const MOST_NAMED: usize = 4;
/// In blocks. Shorter ways keep the order that the IR gives them.
const LONG_WAY: usize = 64;

/// Fails if a loop can be entered in more than one place, or loops nest too deep.
pub fn normalise(cx: &mut Builder) {
    cx.graph.prune();
    if cx.graph.order.len() == 1 {
        return;
    }
    if cx.journal.settings.explain {
        name_blocks(cx);
    }
    let exit = merge_exits(cx);
    split_critical_edges(cx, &[]);
    let Some(latches) = tidy_loops(cx) else { return };
    if !latches.is_empty() {
        leave_endless_loops(cx, exit, &latches);
        split_critical_edges(cx, &latches);
    }
    let Some(order) = order(cx) else {
        return cx.journal.fail(waiting::too_deep(), None);
    };
    if cx.journal.settings.explain {
        record_order(cx, &order);
    }
    let mut places = vec![usize::MAX; cx.graph.blocks.len()];
    order.iter().enumerate().for_each(|(place, &block)| places[block as usize] = place);
    let successors = order.iter().map(|&block| targets(cx, block).map(|to| places[to as usize]).collect()).collect();
    let shape = &mut cx.state.divergence.shape;
    (shape.order, shape.places, shape.successors) = (order, places, successors);
}

/// A block that lowering has added goes by the IR's block that leads to it.
fn name_blocks(cx: &mut Builder) {
    let (view, mut names) = (cx.view(), vec![String::new(); cx.graph.blocks.len()]);
    let mut homes = vec![""; names.len()];
    for &block in &cx.graph.order {
        let written = view.written_block_name(block);
        let home = written.unwrap_or(homes[block as usize]);
        names[block as usize] = [if written.is_some() { "%" } else { "a new block after %" }, home].concat();
        targets(cx, block).for_each(|to| {
            if homes[to as usize].is_empty() {
                homes[to as usize] = home
            }
        });
    }
    cx.state.divergence.shape.names = names;
}

/// `a, b and c`, each once.
fn listed(shape: &Shape, blocks: &[u32]) -> String {
    let mut names: Vec<&str> = blocks.iter().map(|&block| shape.name(block)).collect();
    names.dedup();
    let more = format!("{} more", names.len().saturating_sub(MOST_NAMED));
    if names.len() > MOST_NAMED {
        names.splice(MOST_NAMED.., [&*more]);
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Records a change at the end of a block.
fn record(cx: &mut Builder, rule: &'static PassRule, block: u32, reason: impl FnOnce(&Shape) -> String) {
    let exit = cx.graph.blocks[block as usize].exit;
    let origin = cx.graph.origin(exit).filter(|_| matches!(cx.graph[exit].op, op::BRANCH | op::RET));
    cx.decide(cx.journal.attempt(rule, None, origin).saying(|| reason(&cx.state.divergence.shape)));
}

fn targets(cx: &Builder, block: u32) -> impl DoubleEndedIterator<Item = u32> + Clone {
    cx.graph.blocks[block as usize].successors.iter().map(|edge| edge.block)
}

fn edges(cx: &Builder) -> impl DoubleEndedIterator<Item = (u32, u32)> + Clone {
    cx.graph.order.iter().flat_map(|&from| targets(cx, from).map(move |to| (from, to)))
}

fn predecessors(cx: &Builder) -> Edges {
    Edges::new(cx.graph.blocks.len(), edges(cx).map(|(from, to)| (to, from)))
}

fn predecessors_and_dominators(cx: &Builder) -> (Edges, Dominators) {
    let predecessors = predecessors(cx);
    let dominators = Dominators::new(&Edges::new(cx.graph.blocks.len(), edges(cx)), &predecessors);
    (predecessors, dominators)
}

/// A new block without code. `name` says what explanations call it.
fn add_block(cx: &mut Builder, successors: SmallVec<[Edge; 2]>, name: impl FnOnce(&Shape) -> String) -> u32 {
    if cx.journal.settings.explain {
        let shape = &mut cx.state.divergence.shape;
        shape.names.push(name(shape));
    }
    let block = cx.graph.blocks.len() as u32;
    let exit = cx.in_block(block, |cx| cx.intern(op::ENTRY, Ty::MEMORY, 0, &[]));
    cx.graph.blocks.push(Block { params: Vec::new(), exit, successors });
    block
}

/// Lanes that are done must wait for the others, so all leave through one block, which this returns.
fn merge_exits(cx: &mut Builder) -> u32 {
    let exits: Vec<u32> = cx.graph.order.iter().copied().filter(|&block| targets(cx, block).next().is_none()).collect();
    if let [only] = exits[..] {
        return only;
    }
    if let Some(&first) = exits.first() {
        record(cx, &EXIT, first, |shape| {
            format!("the function ends in {}, and a wave can end only once", listed(shape, &exits))
        });
    }
    add_exit(
        cx,
        exits,
        "The IR may end it in several places, but all lanes of a wave leave together, so they meet here first.",
    )
}

/// A new block that does nothing but end the function, in the place of these. `why` is for its last instruction.
fn add_exit(cx: &mut Builder, exits: Vec<u32>, why: &str) -> u32 {
    let ends: Vec<_> = exits.iter().map(|&block| cx.graph.blocks[block as usize].exit).collect();
    let model = ends.iter().copied().find(|&end| cx.graph[end].op == op::RET);
    model.into_iter().for_each(|model| cx.focus(model));
    let (op, payload, values) = model.map(|model| &cx.graph[model]).map_or((op::UNREACHABLE, 0, Vec::new()), |ret| {
        (op::RET, ret.payload, ret.operands[1..].iter().map(|&value| cx.graph[value].ty).collect())
    });
    let exit = add_block(cx, SmallVec::new(), |_| "the new exit".to_owned());
    let mut operands: Operands = smallvec![cx.graph.blocks[exit as usize].exit];
    operands.extend(values.iter().map(|&ty| cx.as_part(|| "the result".to_owned(), |cx| cx.new_param(exit, ty))));
    let purpose = || format!("The function is done. {why}");
    let end = |cx: &mut Builder| cx.in_block(exit, |cx| cx.intern(op, Ty::MEMORY, payload, &operands));
    cx.graph.blocks[exit as usize].exit = cx.for_purpose(purpose, end);
    for (block, end) in exits.into_iter().zip(ends) {
        let given = cx.graph[end].operands.clone();
        let args =
            values.iter().zip(1..).map(|(&ty, at)| given.get(at).copied().unwrap_or_else(|| cx.poison(ty))).collect();
        let block = &mut cx.graph.blocks[block as usize];
        (block.exit, block.successors) = (given[0], smallvec![Edge { block: exit, args }]);
    }
    cx.graph.prune();
    exit
}

/// A latch branches only where its loop has been given a way out.
fn split_critical_edges(cx: &mut Builder, latches: &[(u32, u32)]) {
    let mut entries = vec![0; cx.graph.blocks.len()];
    cx.graph.order.iter().flat_map(|&block| targets(cx, block)).for_each(|to| entries[to as usize] += 1);
    for block in cx.graph.order.clone() {
        if cx.graph.blocks[block as usize].successors.len() < 2 {
            continue;
        }
        for (index, edge) in cx.graph.blocks[block as usize].successors.clone().into_iter().enumerate() {
            let is_join = entries[edge.block as usize] > 1;
            if is_join || !edge.args.is_empty() {
                record(cx, &EDGE, block, |shape| {
                    let (from, to) = (shape.name(block), shape.name(edge.block));
                    let why = if is_join { "which has another way in" } else { "and brings it values" };
                    let is_added = latches.iter().any(|&(latch, _)| latch == block);
                    let branch = if is_added { "the branch that was added to" } else { "the branch in" };
                    format!("one way of {branch} {from} leads to {to}, {why}")
                });
                let own = add_block(cx, smallvec![edge], |shape| shape.name(block).to_owned());
                cx.graph.blocks[block as usize].successors[index] = Edge { block: own, args: Vec::new() };
            }
        }
    }
    cx.graph.prune();
}

/// Gives each loop one way in and one way back. Returns the blocks that lead back, each with its header.
fn tidy_loops(cx: &mut Builder) -> Option<Vec<(u32, u32)>> {
    let (predecessors, dominators) = predecessors_and_dominators(cx);
    let mut is_seen = vec![false; cx.graph.blocks.len()];
    let mut latches = Vec::new();
    for header in cx.graph.order.clone() {
        let (entering, returning): (Vec<u32>, Vec<u32>) =
            predecessors.of(header).iter().partition(|&&from| is_seen[from as usize]);
        is_seen[header as usize] = true;
        if returning.iter().any(|&from| !dominators.dominates(header, from)) {
            let fault = Diagnostic::unsupported("irreducible control flow (a loop with more than one way in)");
            cx.focus(cx.graph.blocks[header as usize].exit);
            cx.fail(fault.kind, fault.message);
            return None;
        }
        if !returning.is_empty() {
            funnel(cx, (&ENTRY, "into"), &entering, header);
            latches.push((funnel(cx, (&LATCH, "back to"), &returning, header), header));
        }
    }
    cx.graph.prune();
    Some(latches)
}

/// The one block through which these blocks then lead to `to`.
fn funnel(cx: &mut Builder, (rule, way): (&'static PassRule, &str), from: &[u32], to: u32) -> u32 {
    if let [only] = *from {
        return only;
    }
    record(cx, rule, from[0], |shape| {
        format!("{} ways lead {way} the loop at {}, from {}", from.len(), shape.name(to), listed(shape, from))
    });
    let block = add_block(cx, SmallVec::new(), |shape| format!("the new block that leads {way} {}", shape.name(to)));
    let params = cx.graph.blocks[to as usize].params.clone();
    let forward = |param| {
        cx.focus(param);
        cx.as_part(|| param.to_string(), |cx| cx.new_param(block, cx.graph[param].ty))
    };
    let args = params.into_iter().map(forward).collect();
    cx.graph.blocks[block as usize].successors.push(Edge { block: to, args });
    from.iter().for_each(|&from| cx.graph.blocks[from as usize].successors[0].block = block);
    block
}

/// Gives a loop that never ends a way out that is never taken, so that every block leads to the exit.
fn leave_endless_loops(cx: &mut Builder, mut exit: u32, latches: &[(u32, u32)]) {
    let predecessors = predecessors(cx);
    let (mut gets_out, mut pending) = (vec![false; cx.graph.blocks.len()], vec![exit]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut gets_out[block as usize], true) {
            pending.extend(predecessors.of(block));
        }
    }
    // The exit's own code may read values that the loop has not passed.
    let end = &cx.graph[cx.graph.blocks[exit as usize].exit];
    let is_bare =
        cx.graph[end.operands[0]].op == op::ENTRY && end.operands[1..] == cx.graph.blocks[exit as usize].params[..];
    if !is_bare && latches.iter().any(|&(latch, _)| !gets_out[latch as usize]) {
        exit = add_exit(cx, vec![exit], "A loop that never ends has been given a way here too, which it never takes.");
    }
    for &(latch, header) in latches.iter().filter(|&&(latch, _)| !gets_out[latch as usize]) {
        record(cx, &ENDLESS, latch, |shape| {
            format!("no way leads from the loop at {} to the end of the function", shape.name(header))
        });
        let memory = cx.graph.blocks[latch as usize].exit;
        cx.focus(memory);
        let always = cx.int(Ty::BOOL, 1);
        let purpose = || {
            "The loop never ends, but whyasm needs a way out of every loop, so it adds this branch, which always stays in.".to_owned()
        };
        let branch = cx.for_purpose(purpose, |cx| cx.intern(op::BRANCH, Ty::MEMORY, 0, &[memory, always]));
        let args =
            cx.graph.blocks[exit as usize].params.clone().iter().map(|&param| cx.poison(cx.graph[param].ty)).collect();
        let latch = &mut cx.graph.blocks[latch as usize];
        latch.exit = branch;
        latch.successors.push(Edge { block: exit, args });
    }
    cx.graph.prune();
}

/// A walk down the dominator tree, with each loop's blocks then drawn together at its header.
fn order(cx: &Builder) -> Option<Vec<u32>> {
    let graph = &cx.graph;
    let (predecessors, dominators) = predecessors_and_dominators(cx);
    let children =
        Edges::new(graph.blocks.len(), graph.order[1..].iter().map(|&block| (dominators.parent(block), block)));
    let (mut order, mut pending) = (Vec::new(), vec![0]);
    let mut sizes = vec![1; graph.blocks.len()];
    graph.order[1..].iter().rev().for_each(|&block| sizes[dominators.parent(block) as usize] += sizes[block as usize]);
    while let Some(block) = pending.pop() {
        order.push(block);
        pending.extend(children.of(block).iter().rev());
        // The lanes of the second way wait all through the first, so in a long chain the short ways go first.
        if let [first, second, ..] = *children.of(block)
            && sizes[first as usize] > LONG_WAY.max(sizes[second as usize])
            && predecessors.of(second) == [block]
        {
            let last = pending.len() - 1;
            pending.swap(last - 1, last);
        }
    }
    // A block's key is the numbers of the headers around it, outermost first, and then its own.
    let (loops, mut numbers) = (Loops::of_graph(graph), vec![0; graph.blocks.len()]);
    order.iter().enumerate().for_each(|(number, &block)| numbers[block as usize] = number);
    let mut keys = vec![SmallVec::<[usize; 4]>::new(); graph.blocks.len()];
    for (&block, header) in graph.order.iter().zip(loops.enclosing) {
        let mut key = header.map(|header| keys[graph.order[header as usize] as usize].clone()).unwrap_or_default();
        (key.len() <= waiting::MAX_NESTING).then_some(())?;
        key.push(if targets(cx, block).next().is_none() { usize::MAX } else { numbers[block as usize] });
        keys[block as usize] = key;
    }
    order.sort_by(|&a, &b| keys[a as usize].cmp(&keys[b as usize]));
    Some(order)
}

/// Says which of the IR's blocks no longer follow the one that they followed.
fn record_order(cx: &mut Builder, order: &[u32]) {
    let written: Vec<u32> =
        order.iter().copied().filter(|&block| cx.view().written_block_name(block).is_some()).collect();
    for pair in written.windows(2).filter(|pair| pair[0] > pair[1]) {
        cx.journal.note_order([pair[0], pair[1]]);
        record(cx, &ORDER, pair[0], |shape| {
            format!("the wave runs {} after {}, though the IR has it before", shape.name(pair[1]), shape.name(pair[0]))
        });
    }
}
