//! Tidies the counting in loops, while the IR's promises are still there to read: the offsets of indices, and second counters.

use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::{FLOATING, Graph, Predicate, op, sign_extended};
use whyasm_codegen::loops::Loops;
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, RuleValue, Ty, pass_rules};

pass_rules! {
    DISJOINT = optional Combine "x86.or.disjoint" "An `or` with a constant that the IR says shares no bit with it is a sum, which an address can take in."
        llvm "SelectionDAG::isADDLike in CodeGen/SelectionDAG/SelectionDAG.cpp";
    WIDEN = optional Combine "x86.index.constant-last" "A constant that is added to an index without overflow is added after the index is widened, where an address can take it in."
        llvm "promoteExtBeforeAdd in Target/X86/X86ISelLowering.cpp";
    TWIN = optional Combine "x86.loop.twin-counter" "Of two counters that take equal steps, one does the work of both."
        llvm "LSRInstance::Solve in Transforms/Scalar/LoopStrengthReduce.cpp";
}

/// So many counters of a loop are compared with one another.
const MAX_COUNTERS: usize = 8;

#[derive(Clone, Copy)]
struct Counter {
    value: NodeId,
    start: NodeId,
    next: NodeId,
    step: i64,
}

/// A counter that another can stand in for.
#[derive(Clone, Copy)]
struct Twin {
    own: Counter,
    other: Counter,
    /// The block before the loop, and the place of the loop's header.
    entry: u32,
    header: usize,
    /// Which of the header's parameters the other counter is.
    param: usize,
}

fn is_sum(graph: &Graph, id: NodeId) -> bool {
    let (op::OR, &[a, b]) = (graph[id].op, &graph[id].operands[..]) else { return false };
    let is_news = |bits: i64| bits as u64 & !graph.known(a).zeros != 0;
    graph.facts(id).promises.has(Flags::DISJOINT) && !graph[id].ty.is_vector() && graph.constant(b).is_some_and(is_news)
}

/// The constant of a sum that is made only to be widened, if it could as well be added afterwards.
fn widened_sum(cx: &Builder, id: NodeId) -> Option<i64> {
    let graph = &cx.graph;
    let (op::SEXT, &[sum]) = (graph[id].op, &graph[id].operands[..]) else { return None };
    let (op::ADD, &[_, b]) = (graph[sum].op, &graph[sum].operands[..]) else { return None };
    let is_exact = graph.facts(sum).promises.has(Flags::NSW);
    let is_index = graph[id].ty == Ty::int(64) && graph[sum].ty.bits == 32 && cx.pointer_type().bits == 64;
    graph.constant(b).filter(|_| is_exact && is_index && cx.uses.get(sum.index()) == Some(&1))
}

/// By the counter itself where the two are equal, and else by its next value, which only one more node reads.
fn twins(cx: &Builder) -> FxHashMap<NodeId, Twin> {
    let (graph, mut found) = (&cx.graph, FxHashMap::default());
    let loops = if graph.order.len() > 1 { Loops::of_graph(graph) } else { return found };
    for one in super::list(&loops) {
        let (place, header) = (one.blocks[0], graph.order[one.blocks[0]]);
        let (Some(_), &[entry, latch]) = (one.entry, &loops.preds[place]) else { continue };
        let [entry, latch] = [entry, latch].map(|place| graph.order[place as usize]);
        let edge = |from: u32| graph.blocks[from as usize].successors.iter().find(|edge| edge.block == header);
        let Some((first, later)) = edge(entry).zip(edge(latch)) else { continue };
        let counter = |((&value, &start), &next): ((&NodeId, &NodeId), &NodeId)| {
            let (op::ADD, &[from, step]) = (graph[next].op, &graph[next].operands[..]) else { return None };
            let is_plain = from == value && !graph[value].ty.is_vector() && graph[value].ty.bits <= 64;
            Some(Counter { value, start, next, step: graph.constant(step).filter(|_| is_plain)? })
        };
        let params = graph.blocks[header as usize].params.iter();
        let counters: Vec<_> =
            params.clone().zip(&first.args).zip(&later.args).filter_map(counter).take(MAX_COUNTERS).collect();
        let rank = |it: &Counter| (cx.uses[it.value.index()], it.value);
        for &own in &counters {
            let bits = graph[own.value].ty.bits;
            let is_alike = |it: &&Counter| graph[it.value].ty.bits >= bits && sign_extended(it.step, bits) == own.step;
            let Some(&other) = counters.iter().filter(is_alike).max_by_key(|it| rank(it)) else { continue };
            let Some(param) = params.clone().position(|&param| param == other.value) else { continue };
            let twin = Twin { own, other, entry, header: place, param };
            if other.value != own.value && other.start == own.start {
                found.insert(own.value, twin);
            } else if cx.uses[other.value.index()] > 1 && [own.value, own.next].map(|it| cx.uses[it.index()]) == [1, 2]
            {
                found.insert(own.next, twin);
            }
        }
    }
    found
}

pub fn run(cx: &mut Builder) {
    cx.count_uses();
    let twins = twins(cx);
    if twins.is_empty()
        && !(0..cx.uses.len() as u32).map(NodeId).any(|id| is_sum(&cx.graph, id) || widened_sum(cx, id).is_some())
    {
        return;
    }
    let mut places = vec![0; cx.graph.blocks.len()];
    cx.graph.order.iter().enumerate().for_each(|(place, &block)| places[block as usize] = place);
    // What each node has become so far, and the twins that are now tested, with their starts.
    let (mut newer, mut tested) = (Vec::from_iter((0..cx.uses.len() as u32).map(NodeId)), Vec::new());
    cx.map_nodes(|cx, old, operands| {
        let node = cx.graph[old].clone();
        let changed = match (node.op, &node.operands[..]) {
            (op::OR, _) if is_sum(&cx.graph, old) => {
                let attempt = cx.attempt(&DISJOINT, old).remarking(String::new);
                cx.fire(attempt, |cx| cx.intern(op::ADD, node.ty, 0, operands))
            }
            (op::SEXT, _) if let Some(offset) = widened_sum(cx, old) => {
                let index = cx.graph[operands[0]].operands[0];
                let remark =
                    || format!("The IR rules out overflow, so {index} is widened first and the {offset} added last.");
                cx.fire(cx.attempt(&WIDEN, old).remarking(remark), |cx| {
                    let wide =
                        cx.as_part(|| format!("{index} in 64 bits"), |cx| cx.intern(op::SEXT, node.ty, 0, &[index]));
                    let offset = cx.int(node.ty, offset);
                    cx.intern(op::ADD, node.ty, 0, &[wide, offset])
                })
            }
            (op::PARAM, _) if let Some(&Twin { own, other, .. }) = twins.get(&old) => {
                let attempt = cx.attempt(&TWIN, old).saying(|| {
                    let [own, other] = [own, other].map(|counter| cx.name_of(counter.value));
                    format!("{own} starts and steps as {other} does, so it always equals that")
                });
                cx.fire(attempt, |_| other.value)
            }
            (op::ICMP, &[next, _]) if Predicate::from_raw(node.payload).is_equality() => {
                let home = cx.graph[operands[1]].block;
                let is_before = |twin: &&Twin| home == FLOATING || places[home as usize] < twin.header;
                let twin = twins.get(&next).filter(|twin| twin.own.next == next).filter(is_before);
                twin.copied().filter(|twin| twin.own.start.max(twin.other.start) < old).and_then(|mut twin| {
                    [&mut twin.own, &mut twin.other].into_iter().for_each(|it| it.start = newer[it.start.index()]);
                    twin.other.start = settled(cx, twin);
                    test_other(cx, old, twin, operands[1]).inspect(|_| tested.push(twin))
                })
            }
            _ => None,
        };
        newer[old.index()] = changed.unwrap_or_else(|| cx.copy(old, operands));
        newer[old.index()]
    });
    for Twin { other, entry, header, param, .. } in tested {
        let header = cx.graph.order[header];
        let edges = cx.graph.blocks[entry as usize].successors.iter_mut().filter(|edge| edge.block == header);
        edges.for_each(|edge| edge.args[param] = other.start);
    }
}

/// The other counter's start may be undefined, as the IR never branches on it. The loop and its end need one value for it.
fn settled(cx: &mut Builder, Twin { other, entry, .. }: Twin) -> NodeId {
    if cx.graph.constant(other.start).is_some() {
        return other.start;
    }
    cx.in_block(entry, |cx| cx.intern(op::FREEZE, cx.graph[other.value].ty, 0, &[other.start]))
}

/// The test of whether a counter has reached its end, on the other counter.
fn test_other(cx: &mut Builder, test: NodeId, Twin { own, other, entry, .. }: Twin, end: NodeId) -> Option<NodeId> {
    let (node, ty, wide) = (cx.graph[test].clone(), cx.graph[own.value].ty, cx.graph[other.value].ty);
    let [counter, stand_in] = [own.value, other.value];
    let remark = || format!("{counter} only counts the rounds, and {stand_in} steps alike, so that is tested instead.");
    cx.fire(cx.attempt(&TWIN, test).remarking(remark), |cx| {
        let narrow = |cx: &mut Builder, value| if wide == ty { value } else { cx.intern(op::TRUNC, ty, 0, &[value]) };
        let last = cx.in_block(entry, |cx| {
            let start = narrow(cx, other.start);
            let lead = cx.as_part(
                || format!("the lead of {stand_in} over {counter}"),
                |cx| cx.intern(op::SUB, ty, 0, &[start, own.start]),
            );
            cx.as_part(
                || format!("the last value of {stand_in}, which ends the loop in the place of {counter}"),
                |cx| cx.intern(op::ADD, ty, 0, &[lead, end]),
            )
        });
        let step = cx.int(wide, other.step);
        let next = cx.intern(op::ADD, wide, 0, &[stand_in, step]);
        let next = narrow(cx, next);
        let purpose = || {
            format!(
                "Tests whether {stand_in} has reached its last value, as it does just when {} reaches {end}.",
                own.next
            )
        };
        cx.for_purpose(purpose, |cx| cx.intern(op::ICMP, node.ty, node.payload, &[next, last]))
    })
}
