//! Uses what is known of a value's bits, and which of them are read, to drop work.

use super::Builder;
use crate::graph::{Predicate, low_bits, op, sign_extended};
use crate::target::Machinery;
use whyasm_rules::{NodeId, RuleValue, pass_rules};

pass_rules! {
    KNOWN = optional Combine "bits.known" "A result whose every bit is known is a constant.";
    UNCHANGED = optional Combine "bits.unchanged" "An operation that cannot change any bit of its operand is dropped."
        llvm "TargetLowering::SimplifyDemandedBits in CodeGen/SelectionDAG/TargetLowering.cpp";
    UNREAD = optional Combine "bits.unread" "An operation is skipped if its user reads none of the bits that it changes.";
}

impl<T: Machinery> Builder<'_, T> {
    /// The node works lane by lane.
    pub(super) fn simplify_bits(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.graph[id];
        let (ty, known) = (node.ty, self.graph.known(id));
        if !ty.is_int() || ty.bits > 64 {
            return None;
        }
        let value = if known.zeros | known.ones == low_bits(ty.bits) {
            Some(known.ones as i64)
        } else {
            self.decided_comparison(id)
        };
        if let Some(value) = value {
            return self.fire_rule(&KNOWN, id, |cx| cx.int(ty, value));
        }
        let source = self.source_of(id, u64::MAX);
        if source != id {
            return self.fire_rule(&UNCHANGED, id, |_| source);
        }
        let amount = || self.graph.constant(node.operands[1]).and_then(|amount| u32::try_from(amount).ok());
        let read = match node.op {
            op::AND => !self.graph.known(node.operands[1]).zeros,
            op::TRUNC => low_bits(ty.bits),
            op::SHL => low_bits(ty.bits).unbounded_shr(amount()?),
            op::LSHR | op::ASHR => u64::MAX.unbounded_shl(amount()?),
            _ => return None,
        };
        let (operand, mut node) = (node.operands[0], node.clone());
        node.operands[0] = self.source_of(operand, read);
        if node.operands[0] == operand {
            return None;
        }
        let attempt = self.attempt(&UNREAD, id).covering([operand]);
        self.fire(attempt, |cx| cx.make(node.op, ty, node.payload, &node.operands))
    }

    /// The answer of a comparison whose operands' ranges do not overlap.
    fn decided_comparison(&self, id: NodeId) -> Option<i64> {
        let node = &self.graph[id];
        let (op::ICMP, &[a, b]) = (node.op, node.operands.as_slice()) else { return None };
        let (predicate, bits) = (Predicate::from_raw(node.payload), self.graph[a].ty.bits);
        let range = |value: NodeId| {
            let known = self.graph.known(value);
            let (least, most) = (known.ones, !known.zeros & low_bits(bits));
            let sign = 1 << (bits - 1) & (least ^ most);
            let signed = |value: u64| i128::from(sign_extended(value as i64, bits));
            if predicate.is_signed() {
                (signed(least | sign), signed(most & !sign))
            } else {
                (least.into(), most.into())
            }
        };
        let (a, b) = (bits <= 64).then(|| (range(a), range(b)))?;
        let (lowest, highest) = (a.0.cmp(&b.1), a.1.cmp(&b.0));
        let agrees =
            predicate.accepts(lowest) == predicate.accepts(highest) && (lowest == highest || !predicate.is_equality());
        agrees.then(|| -i64::from(predicate.accepts(lowest)))
    }

    pub fn are_zero(&self, a: NodeId, mask: u64) -> bool {
        let bits = self.graph[a].ty.bits;
        bits <= 64 && mask & low_bits(bits) & !self.graph.known(a).zeros == 0
    }

    /// The earliest value that agrees with `a` in the bits of `mask`.
    pub fn source_of(&self, mut a: NodeId, mask: u64) -> NodeId {
        let graph = &self.graph;
        let bits = graph[a].ty.bits;
        let mask = mask & low_bits(bits);
        let up_to_top = low_bits(64 - mask.leading_zeros());
        while let (&[x, y], true) = (graph[a].operands.as_slice(), bits <= 64) {
            let amount = graph.constant(y).map_or(bits, |amount| amount.clamp(0, bits.into()) as u32);
            let is_shifted_back =
                || graph[x].op == op::SHL && graph[x].operands[1] == y && mask & !low_bits(bits - amount) == 0;
            a = match graph[a].op {
                op::AND if mask & !(graph.known(y).ones | graph.known(x).zeros) == 0 => x,
                op::OR | op::XOR if self.are_zero(y, mask) => x,
                op::OR | op::XOR if self.are_zero(x, mask) => y,
                // A sum in two registers that is needed anyway has its low half at hand.
                op::ADD | op::SUB if bits > self.types.word_bits && !self.is_used_once(a) => break,
                op::ADD | op::SUB if self.are_zero(y, up_to_top) => x,
                op::ASHR | op::LSHR if is_shifted_back() => graph[x].operands[0],
                op::ASHR if mask & low_bits(bits - graph.known(x).sign_bits) == 0 => x,
                _ => break,
            };
        }
        a
    }
}
