//! An address as a sum of multiples of a loop's counters, and of values that the loop does not change.

use super::Loop;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::graph::{Graph, op};
use whyasm_ir::Flags;
use whyasm_rules::NodeId;

/// A longer sum is not worth a pointer, and would take long to follow.
const MAX_TERMS: usize = 8;

/// The product of a counter, of a value from outside, or of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    pub counter: Option<NodeId>,
    pub factor: Option<NodeId>,
}

/// All is modulo 2^32, so a 64-bit value stands for its low word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// In order, each with a multiplier that is not 0.
    pub terms: SmallVec<[(Term, i32); 4]>,
    pub constant: i32,
}

impl Linear {
    fn of_term(counter: Option<NodeId>, factor: Option<NodeId>) -> Self {
        Self { terms: [(Term { counter, factor }, 1)].into_iter().collect(), constant: 0 }
    }

    pub fn counters(&self) -> impl Iterator<Item = NodeId> {
        self.terms.iter().filter_map(|(term, _)| term.counter)
    }

    /// With a multiple of another added.
    fn plus(mut self, other: &Self, times: i32) -> Option<Self> {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(times));
        for &(term, multiplier) in &other.terms {
            let more = multiplier.wrapping_mul(times);
            match self.terms.binary_search_by_key(&term, |own| own.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(more),
                Err(at) => self.terms.insert(at, (term, more)),
            }
        }
        self.terms.retain(|own| own.1 != 0);
        (self.terms.len() <= MAX_TERMS).then_some(self)
    }

    /// A term can take only one value from outside.
    fn times(&self, other: &Self) -> Option<Self> {
        match (&other.terms[..], other.constant) {
            ([], times) => Self::default().plus(self, times),
            (&[(Term { counter: None, factor }, 1)], 0) => {
                let start = Self::default().plus(&Self::of_term(None, factor), self.constant)?;
                self.terms.iter().try_fold(start, |sum, &(term, multiplier)| {
                    sum.plus(&term.factor.is_none().then(|| Self::of_term(term.counter, factor))?, multiplier)
                })
            }
            _ => None,
        }
    }
}

/// A parameter of a loop's header that grows by the same in every round.
#[derive(Clone, Copy)]
pub struct Stepped {
    pub start: NodeId,
    pub next: NodeId,
    pub step: NodeId,
}

/// The values of a loop that have such a form.
pub struct Forms<'a> {
    graph: &'a Graph,
    found: &'a Loop,
    pub counters: FxHashMap<NodeId, Stepped>,
    known: FxHashMap<NodeId, Linear>,
}

fn is_whole(graph: &Graph, id: NodeId) -> bool {
    let ty = graph[id].ty;
    ty.is_int() && !ty.is_vector() && ty.bits >= 32
}

impl<'a> Forms<'a> {
    /// `nodes` has those of each block, operands first.
    pub fn of(graph: &'a Graph, found: &'a Loop, nodes: &[Vec<NodeId>]) -> Self {
        let stepped = |[param, start, next]: [NodeId; 3]| {
            let (op::ADD, &[a, b]) = (graph[next].op, graph[next].operands.as_slice()) else { return None };
            let step = [(a, b), (b, a)].into_iter().find(|&(own, step)| own == param && !found.holds(graph, step))?.1;
            is_whole(graph, param).then_some((param, Stepped { start, next, step }))
        };
        let counters = found.variables(graph).filter_map(stepped).collect();
        let mut forms = Self { graph, found, counters, known: FxHashMap::default() };
        for &id in found.own.iter().flat_map(|&block| &nodes[block as usize]).filter(|&&id| is_whole(graph, id)) {
            forms.known.extend(forms.work_out(id).map(|form| (id, form)));
        }
        forms
    }

    pub fn get(&self, id: NodeId) -> Option<Linear> {
        match self.graph.constant(id) {
            Some(constant) => Some(Linear { constant: constant as i32, ..Linear::default() }),
            None if self.found.holds(self.graph, id) => self.known.get(&id).cloned(),
            None => is_whole(self.graph, id).then(|| Linear::of_term(None, Some(id))),
        }
    }

    fn work_out(&self, id: NodeId) -> Option<Linear> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let share_no_bit = |a, b| {
            graph.facts(id).promises.has(Flags::DISJOINT) || (graph.known(a).zeros | graph.known(b).zeros) as i32 == -1
        };
        match (node.op, node.operands.as_slice()) {
            (op::PARAM, _) => self.counters.contains_key(&id).then(|| Linear::of_term(Some(id), None)),
            (op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT, &[a]) if is_whole(graph, a) => self.get(a),
            (op::ADD, &[a, b]) => self.get(a)?.plus(&self.get(b)?, 1),
            (op::OR, &[a, b]) if share_no_bit(a, b) => self.get(a)?.plus(&self.get(b)?, 1),
            (op::SUB, &[a, b]) => self.get(a)?.plus(&self.get(b)?, -1),
            (op::XOR, &[a, b]) if graph.constant(b) == Some(-1) => self.get(b)?.plus(&self.get(a)?, -1),
            (op::SHL, &[a, by]) => {
                Linear::default().plus(&self.get(a)?, 1 << graph.constant(by).filter(|by| (0..32).contains(by))?)
            }
            (op::MUL, &[a, b]) => {
                let (a, b) = (self.get(a)?, self.get(b)?);
                a.times(&b).or_else(|| b.times(&a))
            }
            _ => None,
        }
    }
}
