//! Hardware loops: where the number of rounds is known on entry, the core counts them and jumps back by itself.

use crate::code::ops::{Pseudo, immediate};
use crate::subtarget::{Builder, Context};
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use std::cmp::Ordering;
use whyasm_codegen::allocated::Instruction;
use whyasm_codegen::graph::{Access, Block, Edge, Graph, Node, Predicate, op};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::maths;
use whyasm_codegen::mir::Function;
use whyasm_codegen::reasons::counted;
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, RuleValue, Ty, pass_rules};

pass_rules! {
    HARDWARE = optional Legalise "hexagon.loop.hardware" "A loop whose number of rounds is known on entry is counted by the core, which needs no comparison and no jump.";
    AFTER_CALLS = required Schedule "hexagon.loop.after-calls" "A hardware loop is set up after the last call before it, since the callee may use the loop's registers itself.";
}

/// The most rounds that fit the instruction.
const MAX_IMMEDIATE: i64 = 1023;

struct Loop {
    header: u32,
    latch: u32,
    body: FxHashSet<u32>,
    /// The one block outside that enters it.
    entrance: u32,
}

/// The loop goes on while `start + step * round` stands in `relation` to `bound`, from `first_round` on.
struct Counter {
    variable: NodeId,
    start: NodeId,
    step: i64,
    first_round: i64,
    relation: Predicate,
    bound: NodeId,
    /// The counter meets its bound before it wraps, or else the program is undefined.
    never_wraps: bool,
    has_other_exit: bool,
}

pub fn run(cx: &mut Builder) {
    if cx.graph.order.len() == 1 {
        return;
    }
    let uses = cx.graph.prune().to_vec();
    let (mut calls, mut halts) = (vec![false; cx.graph.blocks.len()], vec![false; cx.graph.blocks.len()]);
    for node in (0..uses.len() as u32).filter(|&id| uses[id as usize] > 0).map(|id| &cx.graph[NodeId(id)]) {
        if let Some(calls) = calls.get_mut(node.block as usize) {
            *calls |= may_call(cx.target.core.version, node);
            halts[node.block as usize] |= may_halt(node);
        }
    }
    for (found, number) in innermost(&cx.graph).into_iter().zip(0..=u16::MAX) {
        let exit = cx.graph.blocks[found.latch as usize].exit;
        cx.focus(exit);
        let has_call = found.body.iter().any(|&block| calls[block as usize]);
        let leaves = |&block: &u32| {
            let successors = &cx.graph.blocks[block as usize].successors;
            halts[block as usize]
                || block != found.latch && successors.iter().any(|edge| !found.body.contains(&edge.block))
        };
        let counter = Counter::of(&cx.graph, &found, found.body.iter().any(leaves));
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
                "The core counts the rounds and goes back at `:endloop0`, which saves a comparison and a jump."
                    .to_owned()
            };
            let attempt = attempt.remarking(remark).captioned(|| format!("count the rounds of {}", title(cx, &found)));
            cx.fire(attempt, |cx| convert(cx, &found, &counter, number.into()));
        } else {
            _ = cx.decide(attempt);
        }
    }
}

/// What a reason calls a loop.
fn title(cx: &Builder, found: &Loop) -> String {
    cx.journal.ir.block(found.header).map_or("the loop".to_owned(), |name| format!("the loop at {name}"))
}

/// Whether selection may turn an operation into a call.
fn may_call(version: u8, node: &Node) -> bool {
    match node.op {
        op::CALL | op::UDIV | op::SDIV | op::UREM | op::SREM | op::FREM | op::SQRT => true,
        op::FLOOR | op::CEIL | op::FTRUNC | op::RINT | op::NEARBYINT => true,
        op::FMUL | op::FDIV | op::FMA | op::FMULADD => node.ty.bits == 64,
        op::FADD | op::FSUB => node.ty.bits == 64 && version < 66,
        other => maths::function(other, node.ty).is_some(),
    }
}

/// Whether the program may go no further. A volatile store may be what stops the machine.
fn may_halt(node: &Node) -> bool {
    node.op == op::TRAP || matches!(node.op, op::STORE | op::ATOMIC) && Access::unpack(node.payload).volatile
}

/// The loops that hold no other, and have one way in and one way back.
fn innermost(graph: &Graph) -> Vec<Loop> {
    let (loops, block) = (Loops::of_graph(graph), |place: u32| graph.order[place as usize]);
    let mut members = vec![Vec::new(); graph.order.len()];
    for (place, header) in loops.enclosing.iter().enumerate() {
        header.iter().for_each(|&header| members[header as usize].push(place));
    }
    let find = |(header, members): (u32, Vec<usize>)| {
        let [entrance, latch] = loops.preds[header as usize] else { return None };
        let is_plain =
            |&member: &usize| !loops.is_header(member) && loops.preds[member].iter().all(|&from| from >= header);
        (entrance < header && latch >= header && members.iter().all(is_plain)).then_some(())?;
        let body = members.into_iter().map(|member| member as u32).chain([header]).map(block).collect();
        let [header, latch, entrance] = [header, latch, entrance].map(block);
        (graph[graph.blocks[latch as usize].exit].op == op::BRANCH).then_some(Loop { header, latch, body, entrance })
    };
    (0..).zip(members).filter_map(find).collect()
}

fn edge_to(graph: &Graph, from: u32, to: u32) -> Option<(usize, &Edge)> {
    graph.blocks[from as usize].successors.iter().enumerate().find(|(_, edge)| edge.block == to)
}

impl Counter {
    fn of(graph: &Graph, found: &Loop, has_other_exit: bool) -> Option<Self> {
        let (side, back) = edge_to(graph, found.latch, found.header)?;
        let test = &graph[graph[graph.blocks[found.latch as usize].exit].operands[1]];
        let (op::ICMP, &[a, b]) = (test.op, test.operands.as_slice()) else { return None };
        let stays =
            if side == 0 { Predicate::from_raw(test.payload) } else { Predicate::from_raw(test.payload).inverse() };
        let is_outside = |id: NodeId| !found.body.contains(&graph[id].block);
        let (tested, relation, bound) = if is_outside(b) { (a, stays, b) } else { (b, stays.swapped(), a) };
        let params = &graph.blocks[found.header as usize].params;
        let at = params.iter().zip(&back.args).position(|(&param, &next)| {
            (tested == param || tested == next) && graph[next].op == op::ADD && graph[next].operands[0] == param
        })?;
        let (next, start) = (back.args[at], edge_to(graph, found.entrance, found.header)?.1.args[at]);
        let step = graph.constant(graph[next].operands[1])?;
        // A step that wraps is only poison, which is undefined once it is branched on. Where the loop may end in some
        // other way first, the counter need never meet its bound.
        let never_wraps = tested == next && !has_other_exit && graph.facts(next).promises != Flags::default();
        let is_countable = match relation {
            Predicate::NE => {
                step.abs() == 1 || never_wraps && step.unsigned_abs().is_power_of_two() && step.abs() < 1 << 30
            }
            _ => step.abs() == 1 && relation.accepts(0.cmp(&step)) && !relation.accepts(step.cmp(&0)),
        };
        let counter = Self {
            variable: params[at],
            start,
            step,
            first_round: (tested == next).into(),
            relation,
            bound,
            never_wraps,
            has_other_exit,
        };
        let has_end =
            !relation.accepts(Ordering::Equal) || graph.constant(bound).is_some_and(|bound| bound != counter.last());
        (graph[next].ty == Ty::int(32) && is_outside(bound) && is_countable && has_end).then_some(counter)
    }

    /// The last value before the counter wraps.
    fn last(&self) -> i64 {
        match (self.relation.is_signed(), self.step > 0) {
            (true, true) => i32::MAX.into(),
            (true, false) => i32::MIN.into(),
            (false, is_rising) => -i64::from(is_rising),
        }
    }

    /// There are 2^32 only if the first value tested is one step past the end.
    fn has_few_rounds(&self, graph: &Graph) -> bool {
        let beyond = if self.relation.accepts(Ordering::Equal) { self.step } else { 0 };
        let [before, end] = [(self.start, self.step * (self.first_round - 1)), (self.bound, beyond)];
        let constant = |(id, offset): (NodeId, i64)| graph.constant(id).map(|value| (value + offset) as i32);
        let (before_bits, end_bits) = (graph.known(self.start), graph.known(self.bound));
        let differ =
            self.first_round == 1 && before_bits.ones & end_bits.zeros | before_bits.zeros & end_bits.ones != 0;
        match (constant(before), constant(end)) {
            (Some(before), Some(end)) if self.relation == Predicate::NE => before != end,
            _ if self.relation == Predicate::NE => self.never_wraps || differ,
            (before, end) => {
                self.never_wraps || [before, end].into_iter().flatten().any(|value| i64::from(value) != self.last())
            }
        }
    }

    fn has(&self) -> &'static str {
        if self.has_other_exit { "has at most" } else { "has" }
    }

    /// `title` names the loop.
    fn rounds(&self, cx: &mut Builder, title: &str) -> NodeId {
        let Self { variable, start, step, first_round, bound, .. } = *self;
        let sum = |cx: &mut Builder, what: &str, value, offset: i64| {
            let purpose = || {
                format!(
                    "To count the rounds of {title} beforehand, this gives {what} of {variable}: {value} plus {offset}."
                )
            };
            cx.for_purpose(purpose, |cx| cx.binary_with(op::ADD, value, offset))
        };
        let before = sum(cx, "the value one step before the first", start, step * (first_round - 1));
        let mut end = bound;
        if self.relation != Predicate::NE {
            // The body runs once even if the first value is past the end.
            let first = sum(cx, "the first tested value", start, step * first_round);
            let beyond = sum(
                cx,
                "the value that ends the run",
                end,
                if self.relation.accepts(Ordering::Equal) { step } else { 0 },
            );
            let farther = [[op::UMIN, op::UMAX], [op::SMIN, op::SMAX]][usize::from(self.relation.is_signed())]
                [usize::from(step > 0)];
            let purpose = || {
                format!(
                    "To count the rounds of {title} beforehand, this finds where {variable} ends: the body runs once even if it starts past {bound}."
                )
            };
            end = cx.for_purpose(purpose, |cx| cx.binary(farther, beyond, first));
        }
        let purpose = || {
            let aim = match step.abs() {
                1 => format!("This works out how many rounds {title} {}", self.has()),
                _ => format!("To count the rounds of {title}, this finds how far {variable} moves in all of them"),
            };
            format!("{aim}, from the start of {variable}, which is {start}, and its limit, {bound}.")
        };
        let [from, to] = if step > 0 { [before, end] } else { [end, before] };
        let distance = cx.for_purpose(purpose, |cx| cx.binary(op::SUB, to, from));
        let purpose = || {
            format!(
                "The number of rounds of {title} is how far {variable} goes, divided by its step of {}.",
                step.abs()
            )
        };
        cx.for_purpose(purpose, |cx| cx.binary_with(op::LSHR, distance, step.trailing_zeros().into()))
    }
}

/// Gives the new end of the loop.
fn convert(cx: &mut Builder, found: &Loop, counter: &Counter, number: i64) -> NodeId {
    let (mut start, entrance) = (found.entrance, found.entrance as usize);
    if cx.graph.blocks[entrance].successors.len() > 1 {
        start = cx.graph.blocks.len() as u32;
        let exit = cx.in_block(start, |cx| cx.intern(op::ENTRY, Ty::MEMORY, 0, &[]));
        let side = edge_to(&cx.graph, found.entrance, found.header).map_or(0, |(side, _)| side);
        let edge =
            std::mem::replace(&mut cx.graph.blocks[entrance].successors[side], Edge { block: start, args: Vec::new() });
        cx.graph.blocks.push(Block { params: Vec::new(), exit, successors: smallvec![edge] });
    }
    cx.in_block(start, |cx| set_up(cx, found, counter, number))
}

fn set_up(cx: &mut Builder, found: &Loop, counter: &Counter, number: i64) -> NodeId {
    let start = cx.block();
    let title = if cx.journal.settings.explain { title(cx, found) } else { String::new() };
    let rounds = counter.rounds(cx, &title);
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
