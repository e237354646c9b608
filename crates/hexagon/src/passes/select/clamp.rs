//! Finds that choices and comparisons only keep a value between two constants, however they are spelt.
//!
//! Between the constants that it names, such code gives either the value or one constant. So the limits are guessed from
//! the extremes, and then checked on both sides of each of those constants.

use smallvec::SmallVec;
use whyasm_codegen::graph::{Graph, Predicate, low_bits, op, sign_extended};
use whyasm_rules::{NodeId, RuleValue};

const MAX_DEPTH: u32 = 5;

#[derive(Clone, Copy)]
pub struct Clamp {
    pub value: NodeId,
    /// Signed, at the value's type.
    pub limits: [i64; 2],
}

/// What a node gives for one input, sign-extended.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// The input itself, or its low bits.
    Input(i64),
    /// It is the same for the input's neighbours, unless a comparison parts them.
    Fixed(i64),
}

impl Outcome {
    fn number(self) -> i64 {
        let (Self::Input(number) | Self::Fixed(number)) = self;
        number
    }

    fn map(self, change: impl Fn(i64) -> i64) -> Self {
        match self {
            Self::Input(number) => Self::Input(change(number)),
            Self::Fixed(number) => Self::Fixed(change(number)),
        }
    }
}

struct Trial<'a> {
    graph: &'a Graph,
    value: NodeId,
    /// The inputs beside which something may change.
    edges: SmallVec<[i64; 16]>,
}

impl Trial<'_> {
    fn bits(&self, id: NodeId) -> u32 {
        self.graph[id].ty.bits
    }

    /// Compares a node that is as wide as the input, plus `offset`, with a constant.
    fn compare(
        &mut self,
        predicate: Predicate,
        [a, b]: [NodeId; 2],
        offset: i64,
        input: i64,
        depth: u32,
    ) -> Option<bool> {
        let (bits, limit) =
            (self.bits(self.value), self.graph.constant(b).filter(|_| self.bits(a) == self.bits(self.value))?);
        self.edges.extend([limit, 0, 1 << (bits - 1)].map(|edge| sign_extended(edge.wrapping_sub(offset), bits)));
        let own = sign_extended(self.run(a, input, depth)?.number().wrapping_add(offset), bits);
        Some(predicate.accepts(if predicate.is_signed() { own.cmp(&limit) } else { (own as u64).cmp(&(limit as u64)) }))
    }

    /// It visits every part whatever the input, so that one run finds all the edges.
    fn run(&mut self, id: NodeId, input: i64, depth: u32) -> Option<Outcome> {
        let (graph, node, value) = (self.graph, &self.graph[id], self.value);
        if id == value {
            return Some(Outcome::Input(input));
        }
        let deeper = depth.checked_sub(1).filter(|_| node.ty.is_int() && !node.ty.is_vector() && node.ty.bits <= 64);
        let mut fixed =
            |id: NodeId| if let Outcome::Fixed(it) = self.run(id, input, deeper?)? { Some(it) } else { None };
        Some(match (node.op, node.operands.as_slice()) {
            (op::CONST, _) => Outcome::Fixed(node.payload),
            (op::SEXT, &[a]) => Outcome::Fixed(fixed(a)?),
            (op::XOR, &[a, b]) => Outcome::Fixed(fixed(a)? ^ fixed(b)?),
            (op::TRUNC, &[a]) => self.run(a, input, deeper?)?.map(|number| sign_extended(number, node.ty.bits)),
            (op::ASHR, &[a, by]) if a == value && graph.constant(by)? == i64::from(node.ty.bits) - 1 => {
                self.edges.push(0);
                Outcome::Fixed(input >> 63)
            }
            (op::ICMP, &[a, b]) => {
                let (a, offset) = match (graph[a].op, graph[a].operands.as_slice()) {
                    (op::ADD, &[inner, offset]) if a != value => (inner, graph.constant(offset)?),
                    _ => (a, 0),
                };
                Outcome::Fixed(-i64::from(self.compare(
                    Predicate::from_raw(node.payload),
                    [a, b],
                    offset,
                    input,
                    deeper?,
                )?))
            }
            (op::SELECT, &[test, a, b]) => {
                let is_first = fixed(test)? != 0;
                [self.run(b, input, deeper?)?, self.run(a, input, deeper?)?][usize::from(is_first)]
            }
            (kind, &[a, b]) => {
                let keeps = [(op::SMIN, Predicate::SLT), (op::SMAX, Predicate::SGT), (op::UMIN, Predicate::ULT)];
                let (_, predicate) = keeps.into_iter().find(|known| known.0 == kind)?;
                let is_first = self.compare(predicate, [a, b], 0, input, deeper?)?;
                self.run(if is_first { a } else { b }, input, deeper?)?
            }
            _ => return None,
        })
    }

    fn limits(&mut self, root: NodeId) -> Option<[i64; 2]> {
        let (bits, kept) = (self.bits(self.value), self.bits(root));
        let extremes = [sign_extended(1 << (bits - 1), bits), low_bits(bits - 1) as i64];
        // A limit that has lost its high bits may have been positive or negative.
        let [lows, highs] = extremes.map(|extreme| match self.run(root, extreme, MAX_DEPTH)? {
            Outcome::Input(_) => Some([extreme; 2]),
            Outcome::Fixed(limit) => Some([limit, sign_extended(limit & low_bits(kept) as i64, bits)]),
        });
        let ((lows, highs), mut edges) = (lows.zip(highs)?, std::mem::take(&mut self.edges));
        edges.extend([lows, highs, extremes].into_iter().flatten());
        edges.sort_unstable();
        edges.dedup();
        let inputs =
            || edges.iter().flat_map(|&edge| (-2..=2).map(move |off| sign_extended(edge.wrapping_add(off), bits)));
        let mut guesses = lows.into_iter().flat_map(|low| highs.map(|high| [low, high]));
        guesses.find(|&[low, high]| {
            let agrees = |input: i64| {
                self.edges.clear();
                self.run(root, input, MAX_DEPTH).map(Outcome::number)
                    == Some(sign_extended(input.clamp(low, high), kept))
            };
            low < high && [low, high] != extremes && inputs().all(agrees)
        })
    }
}

/// `root` is a choice, which may be narrower than the value.
pub fn find(graph: &Graph, root: NodeId) -> Option<Clamp> {
    let is_limit = |test: NodeId| graph[test].op == op::ICMP && graph.constant(graph[test].operands[1]).is_some();
    let (op::SELECT, &[test, a, b]) = (graph[root].op, graph[root].operands.as_slice()) else { return None };
    let inner = |&id: &NodeId| match (graph[id].op, graph[id].operands.as_slice()) {
        (op::TRUNC | op::SMIN | op::SMAX | op::UMIN, &[inner, ..]) => Some(inner),
        (op::SELECT, &[_, a, b]) => Some(if graph.is_constant(a) { b } else { a }),
        _ => None,
    };
    let arms = [a, b].into_iter().filter(|_| is_limit(test) && !graph[root].ty.is_vector() && graph[root].ty.bits >= 8);
    let values = arms.flat_map(|arm| std::iter::successors(Some(arm), inner).take(MAX_DEPTH as usize));
    let mut plain = values
        .filter(|&it| !graph.is_constant(it) && graph[it].ty.is_int() && matches!(graph[it].ty.bits, 8 | 16 | 32 | 64));
    plain.find_map(|value| Some(Clamp { value, limits: Trial { graph, value, edges: SmallVec::new() }.limits(root)? }))
}
