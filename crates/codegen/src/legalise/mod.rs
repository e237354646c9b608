//! Turns the types that a target lacks into those that it has.
//!
//! A value of such a type becomes a `parts` node (a `pair`, for a wide integer) of values one step closer to legal.
//! An operation on it works on the parts and wraps the results again, so the wrappers end up unused. Constants stay
//! as they are and are cut up on demand.

mod bitcast;
mod lanewise;
mod memory;
mod vectors;

use crate::graph::{Node, Operands, op};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_ir::DiagnosticKind;
use whyasm_rules::{Group, NodeId, Ty, pass_rules};

pass_rules! {
    RESIZE = required Legalise "legalise.odd-width" "An integer of a width that the target lacks lives in the low bits of a wider one, whose other bits are cleared or filled only when they are read.";
    MASK = required Legalise "legalise.mask" "A vector of truth values lives in lanes of all ones or all zeros, as wide as the lanes that were compared.";
    PAD = required Legalise "legalise.vector.pad" "A vector whose length is not a power of two gets lanes that nothing reads.";
    WIDEN = required Legalise "legalise.vector.widen" "A vector that is shorter than a register lives in the low lanes of one.";
    SPLIT = required Legalise "legalise.vector.split" "An operation on a vector that is longer than a register is done on each half.";
    SCALARISE = required Legalise "legalise.vector.scalarise" "A vector whose lanes no register can hold together is worked on lane by lane.";
    MOVE_LANES = required Legalise "legalise.vector.lanes" "Lanes are moved between the registers that the vectors really live in.";
    BITCAST = required Legalise "legalise.bitcast" "A bitcast between types that the target lacks is done on the registers that hold their bits.";
    MEMORY = required Legalise "legalise.memory" "A load or store that fits no register is done in pieces that do, touching the same bytes and no others.";
}

/// Even where no integer is so wide.
const WIDEST_LANE: u32 = 64;
const WIDE_PRODUCT_BITS: u32 = 512;
/// Enough for one product of the widest integers on a 32-bit target.
const MAX_WORD_PRODUCTS: u64 = 1 << 14;

/// One step towards a legal type. Where an operation has several, the greatest is taken first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Legal,
    /// An integer becomes two of half the width.
    Halve,
    /// A vector gets more lanes.
    Widen,
    Split,
    /// Lanes, or a scalar, get wider.
    Promote,
    Mask,
    /// A vector becomes its lanes.
    Scalarise,
}

impl<T: Machinery> Builder<'_, T> {
    #[inline]
    pub fn action(&self, ty: Ty) -> Action {
        let (narrowest, widest) = self.types.int_bits;
        match ty.bits {
            _ if ty.is_vector() => self.action_for_vector(ty),
            _ if !ty.is_int() => Action::Legal,
            1 => Action::Legal,
            bits if bits < narrowest || !bits.is_power_of_two() => Action::Promote,
            bits if bits > widest => Action::Halve,
            _ => Action::Legal,
        }
    }

    #[inline]
    fn action_for_vector(&self, ty: Ty) -> Action {
        let ((shortest, longest), lanes) = (self.types.vector_bits, ty.lanes());
        let is_odd = ty.is_int() && (ty.bits < self.types.int_bits.0 || !ty.bits.is_power_of_two());
        let is_wide = ty.is_int() && ty.bits > WIDEST_LANE;
        match ty.size() {
            _ if !ty.is_value() => Action::Legal,
            _ if lanes == 1 || !self.holds_lanes(ty) => Action::Scalarise,
            _ if ty.bits == 1 => Action::Mask,
            _ if is_odd && !is_wide => Action::Promote,
            _ if !lanes.is_power_of_two() => Action::Widen,
            size if is_wide || size > longest => Action::Split,
            size if size < shortest => Action::Widen,
            _ => Action::Legal,
        }
    }

    /// Whether it is a legal integer that lives in two registers.
    pub(crate) fn is_pair(&self, ty: Ty) -> bool {
        ty == Ty::int(2 * self.types.word_bits) && self.action(ty) == Action::Legal
    }

    fn holds_lanes(&self, ty: Ty) -> bool {
        self.types.only_lane_bits.is_none_or(|bits| bits == ty.bits)
    }

    /// The integer type that an odd one lives in. A mask takes lanes that fill a short register.
    pub fn promoted(&self, ty: Ty) -> Ty {
        let bits = if self.action(ty) == Action::Mask {
            (self.types.vector_bits.0 / ty.lanes().next_power_of_two()).min(WIDEST_LANE)
        } else if ty.is_vector() {
            ty.bits.next_power_of_two()
        } else {
            ty.bits.next_power_of_two().max(self.types.promoted_bits)
        };
        ty.with_bits(bits.max(self.types.int_bits.0))
    }

    /// The type of a value's parts, and their number.
    fn part_type(&self, ty: Ty) -> (Ty, u32) {
        match self.action(ty) {
            Action::Legal => (ty, 1),
            Action::Halve | Action::Split => (ty.half(), 2),
            Action::Promote | Action::Mask => (self.promoted(ty), 1),
            Action::Scalarise => (ty.lane(), ty.lanes()),
            Action::Widen if ty.lanes().is_power_of_two() => (ty.with_lanes(self.types.vector_bits.0 / ty.bits), 1),
            Action::Widen => (ty.with_lanes(ty.lanes().next_power_of_two()), 1),
        }
    }

    /// One of the values that stand for `id`. A legal value stands for itself.
    fn part(&mut self, id: NodeId, index: u32) -> NodeId {
        let Node { op, ty: whole, payload, .. } = self.graph[id];
        let (action, (ty, _)) = (self.action(whole), self.part_type(whole));
        match op {
            _ if action == Action::Legal => id,
            op::PARTS | op::PAIR => self.graph[id].operands[index as usize],
            op::CONST if action == Action::Halve && index == 1 => self.int(ty, payload >> ty.bits.min(63)),
            op::CONST => self.int(ty, payload),
            op::UNDEF if action == Action::Mask => self.int(ty, 0),
            op::POISON | op::UNDEF => self.intern(op, ty, 0, &[]),
            op::BUILD => {
                let lane = |at: u32| match self.graph[id].operands.get((index * ty.lanes() + at) as usize) {
                    Some(&lane) if self.graph[lane].op != op::POISON => self.int(ty.lane(), self.graph[lane].payload),
                    _ => self.poison(ty.lane()),
                };
                let lanes: Operands = (0..ty.lanes()).map(lane).collect();
                self.assemble(ty, &lanes)
            }
            _ => self.misuse(ty, format!("a value of type {whole} that cannot be taken apart")),
        }
    }

    /// The value of type `ty` that `parts` stand for.
    fn wrap(&mut self, ty: Ty, parts: &[NodeId]) -> NodeId {
        let first = &self.graph[parts[0]];
        match self.action(ty) {
            Action::Legal => parts[0],
            Action::Halve => self.make(op::PAIR, ty, 0, parts),
            _ if parts.iter().any(|&part| part != parts[0]) => self.intern(op::PARTS, ty, 0, parts),
            _ if first.op == op::CONST => self.int(ty, first.payload),
            _ if first.op == op::POISON => self.poison(ty),
            _ => self.intern(op::PARTS, ty, 0, parts),
        }
    }

    /// The low (0) or high (1) half of a vector or an integer.
    pub fn half_of(&mut self, id: NodeId, index: u32) -> NodeId {
        let ty = self.graph[id].ty;
        if ty.is_vector() {
            self.slice(id, index * ty.half().lanes(), ty.half().lanes())
        } else if self.action(ty) == Action::Halve && self.stage() >= whyasm_rules::Stage::Legalise {
            self.part(id, index)
        } else if self.is_pair(ty) {
            match self.graph[id].op {
                op::PAIR => self.graph[id].operands[index as usize],
                op::CONST => self.int(ty.half(), self.graph[id].payload >> (index * ty.bits / 2)),
                op @ (op::POISON | op::UNDEF) => self.intern(op, ty.half(), 0, &[]),
                _ => self.cast(if index == 0 { op::TRUNC } else { op::HIGH }, ty.half(), id),
            }
        } else {
            let shifted = self.binary_with(op::LSHR, id, (index * ty.bits / 2).into());
            self.cast(op::TRUNC, ty.half(), shifted)
        }
    }

    /// Adds legal parameters for `param` to its block, and gives the value that they stand for.
    pub(crate) fn legal_param(&mut self, param: NodeId) -> NodeId {
        let ty = self.graph[param].ty;
        if self.action(ty) == Action::Legal {
            self.graph.blocks[self.cursor.block as usize].params.push(param);
            return param;
        }
        self.new_params(ty)
    }

    fn new_params(&mut self, ty: Ty) -> NodeId {
        if self.action(ty) == Action::Legal {
            return self.new_param(self.cursor.block, ty);
        }
        let (part, count) = self.part_type(ty);
        let parts: Operands = (0..count).map(|_| self.new_params(part)).collect();
        self.wrap(ty, &parts)
    }

    pub fn new_param(&mut self, block: u32, ty: Ty) -> NodeId {
        let outer = std::mem::replace(&mut self.cursor.block, block);
        let param = self.intern(op::PARAM, ty, self.graph.node_count() as i64, &[]);
        self.graph.blocks[block as usize].params.push(param);
        self.cursor.block = outer;
        param
    }

    /// Appends the legal values that stand for `id`, in the order of `legal_param`'s parameters.
    pub(crate) fn flatten(&mut self, id: NodeId, values: &mut Vec<NodeId>) {
        let ty = self.graph[id].ty;
        let (part_type, count) = self.part_type(ty);
        match self.action(ty) {
            // A target may rely on a truth value being one of the two.
            Action::Legal if ty == Ty::BOOL && self.graph.is_undefined(id) => values.push(self.int(ty, 0)),
            Action::Legal => values.push(id),
            Action::Mask => {
                let wide = self.mask_as(id, part_type.bits);
                self.flatten(wide, values);
            }
            _ => (0..count).for_each(|index| {
                let part = self.part(id, index);
                self.flatten(part, values);
            }),
        }
    }

    /// A product's code grows with the square of its width, so one short function could fill memory.
    pub(crate) fn limit_wide_products(&mut self) {
        let mut products = 0;
        for id in (0..self.uses.len() as u32).map(NodeId).filter(|id| self.uses[id.index()] > 0) {
            let (op::MUL | op::MULHU | op::MULHS | op::UMULO | op::SMULO) = self.graph[id].op else { continue };
            let ty = self.graph[self.graph[id].operands[0]].ty;
            let words = u64::from(ty.bits.div_ceil(self.types.word_bits));
            products += if ty.bits > WIDE_PRODUCT_BITS { u64::from(ty.lanes()) * words * words } else { 0 };
            if products > MAX_WORD_PRODUCTS {
                let message = format!(
                    "a function's products of more than {WIDE_PRODUCT_BITS} bits may take at most {MAX_WORD_PRODUCTS} \
                     products of words"
                );
                self.focus(id);
                return self.fail(DiagnosticKind::Limit, message);
            }
        }
    }

    /// A mask in lanes of `bits`.
    fn mask_as(&mut self, mask: NodeId, bits: u32) -> NodeId {
        let wide = self.part(mask, 0);
        self.resize(op::SEXT, bits, wide)
    }

    /// Rewrites a node that has an illegal type, in its result or an operand.
    #[inline]
    pub(crate) fn legalise_types(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.graph[id];
        let (mut action, mut is_uniform, mut has_bool) = (self.action(node.ty), true, node.ty == Ty::BOOL);
        for ty in node.operands.iter().map(|&operand| self.graph[operand].ty).filter(|&ty| ty != node.ty) {
            (action, is_uniform, has_bool) = (action.max(self.action(ty)), false, has_bool || ty == Ty::BOOL);
        }
        if action != Action::Legal || has_bool && self.is_arithmetic_on_bools(id) {
            self.legalise_illegal(id, action)
        } else if node.op == op::SHUFFLE && !is_uniform {
            self.fire_rule(&MOVE_LANES, id, |cx| cx.legalise_lanes(id))
        } else {
            self.legalise_legal(id)
        }
    }

    #[inline(never)]
    fn legalise_illegal(&mut self, id: NodeId, action: Action) -> Option<NodeId> {
        let node = &self.graph[id];
        let found = match node.op {
            op::PAIR if self.action(node.ty) == Action::Halve => return None,
            op::CONST | op::POISON | op::UNDEF | op::PARTS => return None,
            op::BUILD if self.graph.is_constant(id) => return None,
            op::LOAD | op::STORE | op::KEEP => self.fire_rule(&MEMORY, id, |cx| cx.legalise_access(id)),
            op::BITCAST => self.fire_rule(&BITCAST, id, |cx| cx.legalise_bitcast(id)),
            op::BUILD | op::EXTRACT | op::INSERT | op::SHUFFLE => {
                self.fire_rule(&MOVE_LANES, id, |cx| cx.legalise_lanes(id))
            }
            op if op::is_lanewise(op) => self.legalise_lanewise(id, action),
            _ => None,
        };
        Some(found.or_else(|| self.apply(Group::Expand, id)).unwrap_or_else(|| self.refuse(id)))
    }

    /// Targets keep `i1` for conditions: they compute only logic in it, and hold it in memory as a byte.
    fn is_arithmetic_on_bools(&self, id: NodeId) -> bool {
        let node = &self.graph[id];
        let is_bool = |id: &NodeId| self.graph[*id].ty == Ty::BOOL;
        match op::form(node.op) {
            Some(op::Form::Int(_) | op::Form::Count) => is_bool(&id) && !matches!(node.op, op::AND | op::OR | op::XOR),
            Some(op::Form::Compare(_) | op::Form::Overflow) => is_bool(&node.operands[0]),
            Some(op::Form::Convert(..)) => is_bool(&id) || is_bool(&node.operands[0]),
            _ => node.op == op::LOAD && is_bool(&id) || node.op == op::STORE && is_bool(&node.operands[2]),
        }
    }
}
