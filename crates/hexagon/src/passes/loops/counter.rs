//! The counter that ends a loop, and the number of rounds that follows from it.

use super::linear::Forms;
use super::{Loop, edge_to};
use crate::passes::select::address;
use crate::subtarget::Builder;
use std::cmp::Ordering;
use whyasm_codegen::graph::{Graph, Predicate, op};
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, RuleValue, Ty};

/// So many branches on the way to a loop are asked what they have tested.
const MAX_GUARDS: usize = 4;

/// The loop goes on while `start + step * round` stands in `relation` to `bound`, from `first_round` on.
pub struct Counter {
    pub variable: NodeId,
    pub start: NodeId,
    pub step: i64,
    first_round: i64,
    relation: Predicate,
    pub bound: NodeId,
    /// The counter meets its bound before it wraps, or else the program is undefined.
    never_wraps: bool,
    /// What the branches on the way to the loop have found, each either way round.
    guards: Vec<(NodeId, Predicate, NodeId)>,
    has_other_exit: bool,
}

/// What is known of the blocks around a loop.
pub struct Surroundings<'a> {
    /// The live nodes of each block.
    pub nodes: &'a [Vec<NodeId>],
    /// For each block that only one edge enters, where that comes from.
    pub only_pred: &'a [Option<u32>],
    pub has_other_exit: bool,
}

/// What holds between two values on the edge from one block to another.
fn comparison(graph: &Graph, from: u32, to: u32) -> Option<(NodeId, Predicate, NodeId)> {
    let (exit, (side, _)) = (&graph[graph.blocks[from as usize].exit], edge_to(graph, from, to)?);
    let test = &graph[*exit.operands.get(1).filter(|_| exit.op == op::BRANCH)?];
    let (op::ICMP, &[a, b]) = (test.op, test.operands.as_slice()) else { return None };
    let predicate = Predicate::from_raw(test.payload);
    Some((a, if side == 0 { predicate } else { predicate.inverse() }, b))
}

/// The most rounds that a loop can have before some counter wraps against its promise, and an address is poison.
fn most_rounds(cx: &Builder, found: &Loop, nodes: &[Vec<NodeId>]) -> Option<u64> {
    let (graph, forms) = (&cx.graph, Forms::of(&cx.graph, found, nodes));
    let limit = |counter: NodeId| {
        let stepped = forms.counters.get(&counter).filter(|_| graph[counter].ty.bits == 32)?;
        let (promises, step) = (graph.facts(stepped.next).promises, graph.constant(stepped.step)?);
        let leaves_zero = graph.constant(stepped.start).is_some_and(|start| start.signum() * step.signum() >= 0);
        let range = match (promises.has(Flags::NSW), promises.has(Flags::NUW)) {
            _ if promises.has(Flags::INBOUNDS) => 1 << 31,
            (true, is_unsigned) if leaves_zero || is_unsigned => 1 << 31,
            (false, false) => return None,
            _ => 1 << 32,
        };
        Some(u64::checked_div(range, step.unsigned_abs())? + 1)
    };
    let in_every_round = [found.header, found.latch].into_iter().flat_map(|block| &nodes[block as usize]);
    let addresses = in_every_round.filter_map(|&access| forms.get(address::address_of(cx, access)?));
    addresses.filter_map(|form| form.counters().filter_map(limit).min()).min()
}

impl Counter {
    pub(super) fn of(cx: &Builder, found: &Loop, around: &Surroundings) -> Option<Self> {
        let (graph, has_other_exit) = (&cx.graph, around.has_other_exit);
        let (a, stays, b) = comparison(graph, found.latch, found.header)?;
        let (tested, relation, bound) = if found.holds(graph, b) { (b, stays.swapped(), a) } else { (a, stays, b) };
        let [variable, start, next] = found.variables(graph).find(|&[param, _, next]| {
            (tested == param || tested == next) && graph[next].op == op::ADD && graph[next].operands[0] == param
        })?;
        let step = graph.constant(graph[next].operands[1]).filter(|step| step.unsigned_abs().is_power_of_two())?;
        (graph[next].ty == Ty::int(32) && !found.holds(graph, bound) && step.abs() < 1 << 30).then_some(())?;
        // A step that wraps is only poison, which is undefined once it is branched on or is an address. Where the loop
        // may end in some other way first, the counter need never meet its bound.
        let never_wraps = !has_other_exit
            && (tested == next && graph.facts(next).promises != Flags::default()
                || most_rounds(cx, found, around.nodes).is_some_and(|most| most < (1 << 32) / step.unsigned_abs()));
        let edges = std::iter::successors(Some((found.entrance, found.header)), |&(from, _)| {
            Some((around.only_pred[from as usize]?, from))
        });
        let guards = edges.take(MAX_GUARDS).filter_map(|(from, to)| comparison(graph, from, to));
        let guards = guards.flat_map(|(a, holds, b)| [(a, holds, b), (b, holds.swapped(), a)]).collect();
        let first_round = (tested == next).into();
        let counter = Self { variable, start, step, first_round, relation, bound, never_wraps, guards, has_other_exit };
        let is_aligned = |id| graph.known(id).zeros.trailing_ones() >= step.trailing_zeros();
        // A longer step could leap over the bound and wrap, in the order in which it is compared.
        let cannot_leap = || {
            let promise = if relation.is_signed() { Flags::NSW } else { Flags::NUW };
            let is_promised = graph.facts(next).promises.has(promise) && (relation.is_signed() || step > 0);
            is_promised && tested == next && !has_other_exit && !relation.accepts(Ordering::Equal)
        };
        let is_countable = match relation {
            Predicate::NE => never_wraps || is_aligned(start) && is_aligned(bound),
            _ => {
                relation.accepts(0.cmp(&step)) && !relation.accepts(step.cmp(&0)) && (step.abs() == 1 || cannot_leap())
            }
        };
        let has_end =
            !relation.accepts(Ordering::Equal) || graph.constant(bound).is_some_and(|bound| bound != counter.last());
        (is_countable && has_end).then_some(counter)
    }

    /// The last value before the counter wraps.
    fn last(&self) -> i64 {
        match (self.relation.is_signed(), self.step > 0) {
            (true, true) => i32::MAX.into(),
            (true, false) => i32::MIN.into(),
            (false, is_rising) => -i64::from(is_rising),
        }
    }

    /// The counter does not go all the way round, as it does if the first value tested is one step past the end.
    fn stops_short(&self, graph: &Graph) -> bool {
        let beyond = if self.relation.accepts(Ordering::Equal) { self.step } else { 0 };
        let [before, end] = [(self.start, self.step * (self.first_round - 1)), (self.bound, beyond)];
        let constant = |(id, offset): (NodeId, i64)| graph.constant(id).map(|value| (value + offset) as i32);
        let (before_bits, end_bits) = (graph.known(self.start), graph.known(self.bound));
        let differ =
            self.first_round == 1 && before_bits.ones & end_bits.zeros | before_bits.zeros & end_bits.ones != 0;
        let is_guarded = match (constant(before), constant(end)) {
            (Some(value), _) => self.excludes(graph, self.bound, value),
            (_, Some(value)) => self.excludes(graph, self.start, value.wrapping_sub(before.1 as i32)),
            _ => self.first_round == 1 && self.on_entry().any(|holds| !holds.accepts(Ordering::Equal)),
        };
        match (constant(before), constant(end)) {
            (Some(before), Some(end)) if self.relation == Predicate::NE => before != end,
            _ if self.relation == Predicate::NE => self.never_wraps || differ || is_guarded,
            (before, end) => {
                self.never_wraps
                    || self.starts_inside()
                    || [before, end].into_iter().flatten().any(|value| i64::from(value) != self.last())
            }
        }
    }

    /// Whether the start has been tested on entry as each later value is, so that the first round is like the others.
    fn starts_inside(&self) -> bool {
        self.first_round == 1 && self.on_entry().any(|holds| holds == self.relation)
    }

    /// What is known to hold between the start and the bound.
    fn on_entry(&self) -> impl Iterator<Item = Predicate> {
        self.guards.iter().filter(|guard| (guard.0, guard.2) == (self.start, self.bound)).map(|guard| guard.1)
    }

    /// Whether the loop is not reached if a word has this value.
    fn excludes(&self, graph: &Graph, word: NodeId, value: i32) -> bool {
        let mut limits =
            self.guards.iter().filter(|it| it.0 == word).filter_map(|it| Some((it.1, graph.constant(it.2)? as i32)));
        limits.any(|(holds, limit)| {
            !holds.accepts(if holds.is_signed() { value.cmp(&limit) } else { (value as u32).cmp(&(limit as u32)) })
        })
    }

    /// Whether it has fewer than 2^32 rounds.
    pub fn has_few_rounds(&self, graph: &Graph) -> bool {
        self.step.abs() > 1 || self.stops_short(graph)
    }

    pub fn has(&self) -> &'static str {
        if self.has_other_exit { "has at most" } else { "has" }
    }

    /// `title` names the loop.
    pub fn rounds(&self, cx: &mut Builder, title: &str) -> NodeId {
        let Self { variable, start, step, first_round, bound, .. } = *self;
        let sum = |cx: &mut Builder, what: &str, value, offset: i64| {
            let purpose = || {
                format!(
                    "To count the rounds of {title} beforehand, this gives {what} of {variable}: {value} plus {offset}."
                )
            };
            cx.for_purpose(purpose, |cx| cx.binary_with(op::ADD, value, offset))
        };
        // The first round is counted apart if the distance may be 0 for going all the way round, or must be rounded up.
        let may_pass = self.relation != Predicate::NE && step.abs() > 1;
        let apart = i64::from(may_pass || !self.stops_short(&cx.graph));
        let (mut before, mut end) = (start, bound);
        if self.relation == Predicate::NE {
            let what = ["the value one step before the first", "the first tested value"][apart as usize];
            before = sum(cx, what, start, step * (first_round - 1 + apart));
        } else if may_pass {
            before = sum(cx, "the limit that would allow just one value", start, step.signum());
            let farther = [[op::UMIN, op::UMAX], [op::SMIN, op::SMAX]][usize::from(self.relation.is_signed())]
                [usize::from(step > 0)];
            let purpose = || {
                format!(
                    "To count the rounds of {title} beforehand, this finds where {variable} must get to: the body runs once even if it starts past {bound}."
                )
            };
            end =
                if self.starts_inside() { end } else { cx.for_purpose(purpose, |cx| cx.binary(farther, end, before)) };
        } else {
            let beyond = sum(
                cx,
                "the value that ends the run",
                end,
                if self.relation.accepts(Ordering::Equal) { step } else { 0 },
            );
            let larger = if self.relation.is_signed() { op::SMAX } else { op::UMAX };
            let purpose = || {
                format!(
                    "To count the rounds of {title} beforehand, this takes the larger of where {variable} starts and ends: the body runs once even if it starts past {bound}."
                )
            };
            let top = |cx: &mut Builder| {
                let first = sum(cx, "the first tested value", start, step * first_round);
                cx.for_purpose(purpose, |cx| cx.binary(larger, beyond, first))
            };
            let earlier =
                |cx: &mut Builder| sum(cx, "the value one step before the first", start, step * (first_round - 1));
            (before, end) = match step {
                _ if self.starts_inside() => (before, beyond),
                1 => (earlier(cx), top(cx)),
                _ => (top(cx), sum(cx, "the value one step past the end", beyond, step)),
            };
        }
        let purpose = || {
            let aim = match (step.abs(), apart) {
                (1, 0) => format!("This works out how many rounds {title} {}", self.has()),
                (_, 0) => format!("To count the rounds of {title}, this finds how far {variable} moves in all of them"),
                _ => format!("To count the rounds of {title}, this finds how far is left to go after the first"),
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
        let steps = cx.for_purpose(purpose, |cx| cx.binary_with(op::LSHR, distance, step.trailing_zeros().into()));
        let purpose = || {
            format!(
                "The number of rounds of {title} is one more than the steps of {} that {variable} takes after the first.",
                step.abs()
            )
        };
        cx.for_purpose(purpose, |cx| cx.binary_with(op::ADD, steps, apart))
    }
}
