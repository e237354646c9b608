//! What is known of a value's bits, the same in every lane. It is worked out once, when the node is made.

use super::{Graph, Node, op, sign_extended};
use whyasm_rules::{NodeId, Op, Ty};

/// Nothing is known of lanes wider than 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub zeros: u64,
    pub ones: u64,
    /// How many of the top bits equal the sign bit, itself included.
    pub sign_bits: u32,
}

/// A mask of the `count` lowest bits.
pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// Whether `high` has the sign of `low` in every bit.
fn is_sign_of(graph: &Graph, high: NodeId, low: NodeId) -> bool {
    let Node { op, ty, operands, .. } = &graph[high];
    *op == op::ASHR && operands[0] == low && graph.constant(operands[1]) == Some(i64::from(ty.bits) - 1)
}

impl Known {
    const NOTHING: Self = Self { zeros: 0, ones: 0, sign_bits: 1 };

    pub fn leading_zeros(self, bits: u32) -> u32 {
        if bits > 64 { 0 } else { self.zeros.unbounded_shl(64 - bits).leading_ones() }
    }

    fn either(self, other: Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            sign_bits: self.sign_bits.min(other.sign_bits),
        }
    }

    fn below(limit_bits: u32) -> Self {
        Self { zeros: !low_bits(limit_bits), ..Self::NOTHING }
    }

    fn zero_extended(self, from: u32) -> Self {
        Self { zeros: self.zeros | !low_bits(from), ones: self.ones & low_bits(from), sign_bits: 1 }
    }

    fn sign_extended(self, from: u32, to: u32) -> Self {
        let spread = |bits: u64| sign_extended(bits as i64, from) as u64;
        Self { zeros: spread(self.zeros), ones: spread(self.ones), sign_bits: self.sign_bits + (to - from) }
    }

    fn truncated(self, from: u32, to: u32) -> Self {
        Self { sign_bits: self.sign_bits.saturating_sub(from - to), ..self }
    }

    #[inline]
    pub(super) fn of(graph: &Graph, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> Self {
        let bits = ty.bits;
        if op.0 >= op::SYMBOL.0 || !ty.is_value() || bits > 64 {
            return Self::NOTHING;
        }
        let Self { zeros, ones, sign_bits } = match op {
            op::CONST => Self { zeros: !payload as u64, ones: payload as u64, sign_bits: 1 },
            _ => Self::derive(graph, op, ty, payload, operands).unwrap_or(Self::NOTHING),
        };
        let (zeros, ones) = (zeros & low_bits(bits), ones & low_bits(bits));
        let leading = |mask: u64| (mask << (64 - bits)).leading_ones();
        Self { zeros, ones, sign_bits: sign_bits.max(leading(zeros)).max(leading(ones)).clamp(1, bits) }
    }

    #[inline(never)]
    fn derive(graph: &Graph, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> Option<Self> {
        let bits = ty.bits;
        let known = |index: usize| operands.get(index).map_or(Self::NOTHING, |&operand| graph.known(operand));
        let (a, b) = (known(0), known(1));
        let from = operands.first().map_or(bits, |&operand| graph[operand].ty.bits);
        let amount =
            || graph.constant(operands[1]).and_then(|value| u32::try_from(value).ok()).filter(|&value| value < bits);
        let any_of = |nodes: &[NodeId]| {
            nodes.iter().filter(|&&id| graph[id].op != op::POISON).map(|&id| graph.known(id)).reduce(Self::either)
        };
        let used = |known: Self| bits - known.leading_zeros(bits);
        let fewest_signs = a.sign_bits.min(b.sign_bits);
        let low_zeros = |count: u32| low_bits(count.min(bits));
        Some(match op {
            op::AND => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, sign_bits: fewest_signs },
            op::OR => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, sign_bits: fewest_signs },
            op::XOR => Self {
                zeros: a.zeros & b.zeros | a.ones & b.ones,
                ones: a.zeros & b.ones | a.ones & b.zeros,
                sign_bits: fewest_signs,
            },
            op::SUB if a.zeros == low_bits(bits) && used(b) <= 1 => Self { sign_bits: bits, ..Self::NOTHING },
            op::ADD | op::SUB => {
                let high = if op == op::ADD { !low_bits(used(a).max(used(b)) + 1) } else { 0 };
                Self {
                    zeros: high | low_zeros((a.zeros & b.zeros).trailing_ones()),
                    ones: 0,
                    sign_bits: fewest_signs - 1,
                }
            }
            op::MUL => Self {
                zeros: !low_bits(used(a) + used(b)) | low_zeros(a.zeros.trailing_ones() + b.zeros.trailing_ones()),
                ones: 0,
                sign_bits: (a.sign_bits + b.sign_bits).saturating_sub(bits + 1),
            },
            op::SHL => match amount() {
                Some(by) => Self {
                    zeros: a.zeros << by | low_bits(by),
                    ones: a.ones << by,
                    sign_bits: a.sign_bits.saturating_sub(by),
                },
                None => Self { zeros: low_zeros(a.zeros.trailing_ones()), ..Self::NOTHING },
            },
            op::LSHR => match amount() {
                Some(by) => Self { zeros: a.zeros >> by, ones: a.ones >> by, sign_bits: 1 }.zero_extended(bits - by),
                None => Self::below(used(a)),
            },
            op::ASHR => match amount() {
                Some(by) => Self { zeros: a.zeros >> by, ones: a.ones >> by, ..a }.sign_extended(bits - by, bits),
                None => Self { sign_bits: a.sign_bits, ..Self::NOTHING },
            },
            op::UDIV | op::USUB_SAT => Self::below(used(a)),
            op::UREM | op::UMIN => Self::below(used(a).min(used(b))),
            op::MULHU => Self::below((used(a) + used(b)).saturating_sub(bits)),
            op::ABS => Self::below(bits + 1 - a.sign_bits),
            op::SMIN | op::SMAX | op::UMAX => a.either(b),
            op::CTPOP | op::CTLZ | op::CTTZ => Self::below(bits.ilog2() + 1),
            op::ICMP | op::FCMP => Self { sign_bits: bits, ..Self::NOTHING },
            op::SELECT => known(1).either(known(2)),
            op::ZEXT | op::ZEXT_LOW => a.zero_extended(from),
            op::SEXT | op::SEXT_LOW => a.sign_extended(from, bits),
            op::ANYEXT => Self { sign_bits: 1, ..a },
            op::TRUNC if from <= 64 => a.truncated(from, bits),
            op::PAIR => Self {
                zeros: a.zeros | b.zeros << from,
                ones: a.ones | b.ones << from,
                sign_bits: if is_sign_of(graph, operands[1], operands[0]) { from + a.sign_bits } else { b.sign_bits },
            },
            op::HIGH if from <= 64 => Self { zeros: a.zeros >> bits, ones: a.ones >> bits, ..a },
            op::PACK => any_of(operands)?.truncated(from, bits),
            op::ASSUME_ZEXT => a.zero_extended(payload as u32),
            op::ASSUME_SEXT => Self { sign_bits: bits + 1 - payload as u32, ..Self::NOTHING },
            op::BITCAST if from == bits => a,
            op::BITCAST if from <= 64 && from.is_multiple_of(bits) && a.sign_bits == from => {
                Self { sign_bits: bits, ..Self::NOTHING }
            }
            op::BUILD | op::EXTRACT | op::INSERT | op::SHUFFLE | op::HALF | op::CONCAT => any_of(operands)?,
            op::PARTS if from == bits && graph[operands[0]].ty.lanes() <= ty.lanes() => any_of(operands)?,
            op::SIGNS => Self::below(graph[operands[0]].ty.lanes()),
            _ => return None,
        })
    }
}
