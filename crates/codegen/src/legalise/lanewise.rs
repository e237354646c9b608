//! Legalises the operations that work lane by lane, scalar ones included.

use super::{Action, MASK, PAD, RESIZE, SCALARISE, SPLIT, WIDEN, WIDEST_LANE};
use crate::graph::op::{self, Form};
use crate::graph::{Node, Operands};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_rules::{Group, NodeId, Ty};

impl<T: Machinery> Builder<'_, T> {
    pub(super) fn legalise_lanewise(&mut self, id: NodeId, action: Action) -> Option<NodeId> {
        let node = self.graph[id].clone();
        let from = self.graph[node.operands[0]].ty;
        let is_resize = matches!(op::form(node.op), Some(Form::Extend | Form::Truncate));
        let has_wide_lanes = node.ty.is_vector() && node.ty.bits.max(from.bits) > WIDEST_LANE;
        match action {
            _ if has_wide_lanes || action == Action::Scalarise => self.fire_rule(&SCALARISE, id, |cx| {
                cx.remark(|| {
                    "whyasm has no instruction here that does this to several elements at once, so each is done alone."
                        .to_owned()
                });
                cx.scalarise(id)
            }),
            Action::Mask => self.legalise_mask(id, &node).or_else(|| self.apply(Group::Promote, id)),
            Action::Promote if is_resize => self.fire_rule(&RESIZE, id, |cx| cx.resize_odd(&node)),
            Action::Promote | Action::Legal => self.apply(Group::Promote, id),
            Action::Halve => self.apply(Group::Halve, id),
            _ if !node.ty.lanes().is_power_of_two() => self.fire_rule(&PAD, id, |cx| cx.pad(&node)),
            _ if node.op == op::TRUNC && self.action(node.ty) != Action::Split => {
                self.fire_rule(if action == Action::Split { &SPLIT } else { &WIDEN }, id, |cx| cx.truncate_lanes(&node))
            }
            Action::Split => self.fire_rule(&SPLIT, id, |cx| {
                let (size, most) = (node.ty.size().max(from.size()), cx.types.vector_bits.1);
                cx.remark(|| {
                    format!("The vector has {size} bits and whyasm works on {most} at a time, so it is done in pieces.")
                });
                cx.split(id)
            }),
            _ => self.fire_rule(&WIDEN, id, |cx| cx.widen(&node)),
        }
    }

    /// An operation on legal types still needs a new form if it changes the size of a vector.
    pub(super) fn legalise_legal(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.graph[id];
        if !node.ty.is_vector() || !matches!(node.op, op::TRUNC | op::ZEXT | op::SEXT | op::ANYEXT) {
            return None;
        }
        let node = node.clone();
        if node.op == op::TRUNC {
            self.fire_rule(&SPLIT, id, |cx| cx.truncate_lanes(&node))
        } else {
            self.fire_rule(&WIDEN, id, |cx| cx.widen(&node))
        }
    }

    /// The same operation on the one part of each operand.
    fn on_parts(&mut self, node: &Node) -> NodeId {
        let operands: Operands = node.operands.iter().map(|&operand| self.part(operand, 0)).collect();
        let result = self.make(node.op, self.part_type(node.ty).0, node.payload, &operands);
        self.wrap(node.ty, &[result])
    }

    fn pad(&mut self, node: &Node) -> NodeId {
        let count = node.ty.lanes().next_power_of_two();
        let operands: Operands = node.operands.iter().map(|&operand| self.slice(operand, 0, count)).collect();
        let result = self.make(node.op, node.ty.with_lanes(count), node.payload, &operands);
        self.wrap(node.ty, &[result])
    }

    fn widen(&mut self, node: &Node) -> NodeId {
        self.remark(String::new);
        let op = match node.op {
            op::ZEXT | op::ANYEXT => op::ZEXT_LOW,
            op::SEXT => op::SEXT_LOW,
            other => other,
        };
        self.on_parts(&Node { op, ..node.clone() })
    }

    /// Truncates to a result that fits one register, by halving the lanes' width as often as it takes.
    fn truncate_lanes(&mut self, node: &Node) -> NodeId {
        let (source, from) = (node.operands[0], self.graph[node.operands[0]].ty);
        self.remark(|| {
            format!("Lanes are narrowed by halving their width, here from {} bits to {}.", from.bits, node.ty.bits)
        });
        if from.bits > 2 * node.ty.bits {
            let halfway = self.cast(op::TRUNC, from.with_bits(from.bits / 2), source);
            return self.cast(op::TRUNC, node.ty, halfway);
        }
        let ty = self.part_type(node.ty).0;
        let halves = [0, 1].map(|half| self.slice(source, half * ty.lanes() / 2, ty.lanes() / 2));
        let packed = self.make(op::PACK, ty, 0, &halves);
        self.wrap(node.ty, &[packed])
    }

    fn resize_odd(&mut self, node: &Node) -> NodeId {
        let (source, from) = (node.operands[0], self.graph[node.operands[0]].ty);
        let is_odd = |cx: &Self, ty| cx.action(ty) == Action::Promote;
        let bits = if is_odd(self, node.ty) { self.promoted(node.ty).bits } else { node.ty.bits };
        let mut value = source;
        if is_odd(self, from) {
            value = self.part(source, 0);
            let wide = self.graph[value].ty;
            let spare = i64::from(wide.bits - from.bits);
            if node.op == op::SEXT {
                let raised = self.binary_with(op::SHL, value, spare);
                value = self.binary_with(op::ASHR, raised, spare);
            } else if node.op == op::ZEXT {
                let ones = self.int(wide, -1);
                let mask = self.binary_with(op::LSHR, ones, spare);
                value = self.binary(op::AND, value, mask);
            }
        }
        let resized = self.resize(if node.op == op::TRUNC { op::ANYEXT } else { node.op }, bits, value);
        if is_odd(self, node.ty) { self.wrap(node.ty, &[resized]) } else { resized }
    }

    /// The operations that make, combine or consume a mask without leaving its form.
    fn legalise_mask(&mut self, id: NodeId, node: &Node) -> Option<NodeId> {
        let (ty, first) = (node.ty, node.operands[0]);
        let from = self.graph[first].ty;
        let is_plain = |ty: Ty| !matches!(self.action(ty), Action::Mask | Action::Promote);
        let handles = match node.op {
            op::ICMP | op::FCMP => is_plain(from),
            op::SELECT => is_plain(ty) || ty.bits == 1,
            op::AND | op::OR | op::XOR | op::ZEXT | op::SEXT | op::ANYEXT | op::TRUNC => true,
            _ => false,
        };
        if !handles {
            return None;
        }
        self.fire_rule(&MASK, id, |cx| match node.op {
            op::ICMP | op::FCMP => {
                cx.remark(|| "Each lane's answer is all ones or all zeros.".to_owned());
                let wide = cx.make(node.op, from.as_int(), node.payload, &node.operands);
                cx.wrap(ty, &[wide])
            }
            op::TRUNC => {
                let plain = cx.resize(op::ANYEXT, cx.promoted(from).bits, first);
                let top = i64::from(cx.graph[plain].ty.bits - 1);
                let raised = cx.binary_with(op::SHL, plain, top);
                let wide = cx.binary_with(op::ASHR, raised, top);
                cx.wrap(ty, &[wide])
            }
            op::SEXT | op::ANYEXT => cx.mask_as(first, ty.bits),
            op::ZEXT => {
                let wide = cx.mask_as(first, ty.bits);
                cx.remark(|| "A true lane is kept as all ones, so masking it with 1 makes the number.".to_owned());
                cx.binary_with(op::AND, wide, 1)
            }
            _ => cx.on_masks(node),
        })
    }

    /// Logic or a select, with all of its masks at one width.
    fn on_masks(&mut self, node: &Node) -> NodeId {
        let is_mask = |cx: &Self, id: NodeId| cx.action(cx.graph[id].ty) == Action::Mask;
        let widths =
            node.operands.iter().filter(|&&operand| is_mask(self, operand) && self.graph[operand].op == op::PARTS);
        let narrowest = widths.map(|&mask| self.graph[self.graph[mask].operands[0]].ty.bits).min();
        let bits = if node.ty.bits > 1 { node.ty.bits } else { narrowest.unwrap_or(self.promoted(node.ty).bits) };
        let widened = |&operand: &NodeId| {
            let role = || format!("the mask {operand}, in lanes of {bits} bits like those that it meets");
            if is_mask(self, operand) { self.as_part(role, |cx| cx.mask_as(operand, bits)) } else { operand }
        };
        let operands: Operands = node.operands.iter().map(widened).collect();
        let result = self.make(node.op, node.ty.with_bits(bits), node.payload, &operands);
        if node.ty.bits > 1 { result } else { self.wrap(node.ty, &[result]) }
    }
}
