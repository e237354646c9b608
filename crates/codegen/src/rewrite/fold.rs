//! Works out operations on constants.

use super::Builder;
use crate::graph::{Node, Operands, Predicate, low_bits, op, sign_extended};
use crate::target::Machinery;
use whyasm_ir::ieee::{Format, Operation};
use whyasm_rules::{NodeId, Op, RuleValue, Ty, pass_rules};

pass_rules! {
    CONSTANTS = required Combine "fold.constants" "An operation on constants is worked out now, and becomes a constant.";
    UNDEFINED = required Combine "fold.undefined" "An operation on poison is poison, and an undefined operand may as well be zero.";
}

/// Rules use `and` and `or` to drop lanes and bits that nothing reads, so poison there must not spoil the rest.
fn spreads_poison(op: Op) -> bool {
    !matches!(op, op::AND | op::OR | op::FREEZE)
}

impl<T: Machinery> Builder<'_, T> {
    #[inline]
    pub(super) fn fold(&mut self, id: NodeId) -> Option<NodeId> {
        let graph = &self.graph;
        let node = &graph[id];
        if node.op == op::HIGH {
            let whole = node.operands[0];
            return matches!(graph[whole].op, op::PAIR | op::CONST | op::POISON | op::UNDEF)
                .then(|| self.half_of(whole, 1));
        }
        let is_foldable = op::is_lanewise(node.op)
            || matches!(node.op, op::BITCAST | op::PAIR | op::ZEXT_LOW | op::SEXT_LOW | op::PACK);
        let may_be_constant = |&operand: &NodeId| matches!(graph[operand].op, op::CONST | op::BUILD);
        let may_fold = || {
            node.operands.iter().all(may_be_constant)
                || node.operands.iter().any(|&operand| graph.is_undefined(operand))
        };
        if is_foldable && may_fold() { self.fold_operands(id) } else { None }
    }

    #[inline(never)]
    fn fold_operands(&mut self, id: NodeId) -> Option<NodeId> {
        let (graph, node) = (&self.graph, &self.graph[id]);
        if node.operands.iter().all(|&operand| graph.is_constant(operand)) {
            let lanes = self.constant_result(node)?;
            let ty = node.ty;
            return self.fire_rule(&CONSTANTS, id, |cx| {
                let lane = |value: Option<i64>| {
                    if let Some(value) = value { cx.int(ty.lane(), value) } else { cx.poison(ty.lane()) }
                };
                let lanes: Operands = lanes.into_iter().map(lane).collect();
                cx.assemble(ty, &lanes)
            });
        }
        let undefined = node.operands.iter().filter(|&&operand| graph.is_undefined(operand)).count();
        if undefined == 0 || undefined < node.operands.len() && matches!(node.op, op::PAIR | op::PACK) {
            return None;
        }
        let node = node.clone();
        self.fire_rule(&UNDEFINED, id, |cx| cx.without_undefined(node))
    }

    fn without_undefined(&mut self, mut node: Node) -> NodeId {
        let is_poison = |operand: &NodeId| self.graph[*operand].op == op::POISON;
        match (node.op, node.operands.as_slice()) {
            (op::FREEZE, _) => self.int(node.ty, 0),
            (op::SELECT, &[_, a, b]) => {
                if self.graph.is_undefined(a) {
                    b
                } else {
                    a
                }
            }
            (op::PAIR | op::PACK, operands) if !operands.iter().all(is_poison) => {
                self.intern(op::UNDEF, node.ty, 0, &[])
            }
            (op, operands) if spreads_poison(op) && operands.iter().any(is_poison) => self.poison(node.ty),
            (op::BITCAST | op::TRUNC | op::ANYEXT, _) => self.intern(op::UNDEF, node.ty, 0, &[]),
            _ => {
                for operand in &mut node.operands {
                    if self.graph.is_undefined(*operand) {
                        *operand = self.int(self.graph[*operand].ty, 0);
                    }
                }
                self.make(node.op, node.ty, node.payload, &node.operands)
            }
        }
    }

    /// The lanes of the result, where poison is `None`.
    fn constant_result(&self, node: &Node) -> Option<Vec<Option<i64>>> {
        let graph = &self.graph;
        let from = graph[node.operands[0]].ty;
        let lane_of = |operand: NodeId, lane: u32| match &graph[operand] {
            build if build.op == op::BUILD && graph[*build.operands.get(lane as usize)?].op == op::POISON => None,
            _ => Some(graph.constant_lane(operand, lane).unwrap_or(0)),
        };
        let lanes = 0..node.ty.lanes();
        match node.op {
            op::PAIR => {
                let (low, high) = (graph.constant(node.operands[0])?, graph.constant(node.operands[1])?);
                let whole = if from.bits < 64 { high << from.bits | low & low_bits(from.bits) as i64 } else { low };
                (from.bits <= 32 || high == low >> 63).then(|| vec![Some(whole)])
            }
            op::BITCAST if from.bits <= 64 && node.ty.bits <= 64 => {
                let bit = |at: u32| lane_of(node.operands[0], at / from.bits).unwrap_or(0) >> (at % from.bits) & 1;
                Some(
                    lanes
                        .map(|lane| {
                            Some((0..node.ty.bits).fold(0, |all, at| all | bit(lane * node.ty.bits + at) << at))
                        })
                        .collect(),
                )
            }
            op::BITCAST => None,
            op::PACK => Some(
                lanes.map(|lane| lane_of(node.operands[(lane / from.lanes()) as usize], lane % from.lanes())).collect(),
            ),
            _ => lanes
                .map(|lane| {
                    let mut values = [0; 3];
                    for (index, (value, &operand)) in values.iter_mut().zip(&node.operands).enumerate() {
                        match lane_of(operand, lane) {
                            Some(found) => *value = found,
                            None if !spreads_poison(node.op) || node.op == op::SELECT && index > 0 => {}
                            None => return Some(None),
                        }
                    }
                    evaluate(node.op, from, node.ty, node.payload, values).map(Some)
                })
                .collect(),
        }
    }
}

/// One lane of a result, from sign-extended operands. It is absent where the operation is left to run.
fn evaluate(op: Op, from: Ty, to: Ty, payload: i64, [a, b, c]: [i64; 3]) -> Option<i64> {
    let bits = from.bits;
    let unsigned = |value: i64| value as u64 & low_bits(bits);
    let (x, y) = (unsigned(a), unsigned(b));
    match op {
        op::SELECT => return Some(if a != 0 { b } else { c }),
        op::FREEZE | op::TRUNC | op::SEXT | op::SEXT_LOW => return Some(a),
        op::AND => return Some(a & b),
        op::OR => return Some(a | b),
        op::XOR => return Some(a ^ b),
        op::ZEXT | op::ZEXT_LOW => return (bits < 64 || a >= 0).then_some(x as i64),
        op::ANYEXT => return Some(if bits == 1 { a & 1 } else { a }),
        _ if bits > 64 || to.bits > 64 => return None,
        _ if from.is_float() || to.is_float() => return evaluate_float(op, from, to, a, b),
        _ => {}
    }
    let (wide_a, wide_b, carry) = (i128::from(a), i128::from(b), c & 1);
    let (wide_x, wide_y) = (u128::from(x), u128::from(y));
    let amount = || u32::try_from(y).ok().filter(|&amount| amount < bits);
    let largest = i128::from(low_bits(bits - 1));
    let saturated = |value: i128| value.clamp(-largest - 1, largest) as i64;
    let overflows = |value: i128| i64::from(i128::from(saturated(value)) != value);
    let funnel = |high: u64, low: u64, right: u32| ((u128::from(high) << bits | u128::from(low)) >> right) as i64;
    let turn = |amount: i64| (unsigned(amount) % u64::from(bits)) as u32;
    Some(match op {
        op::ADD | op::ADDC => a.wrapping_add(b).wrapping_add(carry),
        op::SUB | op::SUBC => a.wrapping_sub(b).wrapping_sub(carry),
        op::MUL => a.wrapping_mul(b),
        op::MULHU => ((wide_x * wide_y) >> bits) as i64,
        op::MULHS => ((wide_a * wide_b) >> bits) as i64,
        op::UDIV => x.checked_div(y)? as i64,
        op::UREM => x.checked_rem(y)? as i64,
        op::SDIV => a.checked_div(b)?,
        op::SREM => a.checked_rem(b)?,
        op::SHL => amount().map_or(0, |by| a << by),
        op::LSHR => amount().map_or(0, |by| (x >> by) as i64),
        op::ASHR => amount().map_or(0, |by| a >> by),
        op::ROTL => funnel(x, x, bits - turn(b)),
        op::ROTR => funnel(x, x, turn(b)),
        op::FSHL => funnel(x, y, bits - turn(c)),
        op::FSHR => funnel(x, y, turn(c)),
        op::SMIN => a.min(b),
        op::SMAX => a.max(b),
        op::UMIN => x.min(y) as i64,
        op::UMAX => x.max(y) as i64,
        op::UADD_SAT => x.saturating_add(y).min(low_bits(bits)) as i64,
        op::USUB_SAT => x.saturating_sub(y) as i64,
        op::SADD_SAT => saturated(wide_a + wide_b),
        op::SSUB_SAT => saturated(wide_a - wide_b),
        op::ABS => a.wrapping_abs(),
        op::CTPOP => x.count_ones().into(),
        op::CTLZ => (x.leading_zeros() - (64 - bits)).into(),
        op::CTTZ => x.trailing_zeros().min(bits).into(),
        op::BSWAP => (x.swap_bytes() >> (64 - bits)) as i64,
        op::BITREVERSE => (x.reverse_bits() >> (64 - bits)) as i64,
        op::UADDO | op::CARRY => ((wide_x + wide_y + carry as u128) >> bits) as i64,
        op::USUBO | op::BORROW => (wide_x < wide_y + carry as u128).into(),
        op::SBORROW => (wide_a < wide_b + i128::from(carry)).into(),
        op::UMULO => ((wide_x * wide_y) >> bits != 0).into(),
        op::SADDO => overflows(wide_a + wide_b),
        op::SSUBO => overflows(wide_a - wide_b),
        op::SMULO => overflows(wide_a * wide_b),
        op::ICMP => {
            let predicate = Predicate::from_raw(payload);
            -i64::from(predicate.accepts(if predicate.is_signed() { a.cmp(&b) } else { x.cmp(&y) }))
        }
        _ => return None,
    })
}

/// Two kinds are left to run: a NaN, whose bits are the processor's choice, and whatever reads or gives a denormal,
/// which the function's mode may flush.
fn evaluate_float(op: Op, from: Ty, to: Ty, a: i64, b: i64) -> Option<i64> {
    let sign = sign_extended(1 << (from.bits - 1), from.bits);
    let operands = [a, b].map(|value| u128::from(value as u64 & low_bits(from.bits)));
    let source = || Format::of_width(from.bits).filter(|format| !operands.iter().any(|&bits| format.is_denormal(bits)));
    if let op::FPTOSI | op::FPTOUI = op {
        let whole = f64::from_bits(source()?.convert(operands[0], Format::of_width(64)?) as u64).trunc();
        let least = if op == op::FPTOSI { -1i128 << (to.bits - 1) } else { 0 };
        let fits = !whole.is_nan() && (least..least + (1 << to.bits)).contains(&(whole as i128));
        return fits.then_some(whole as i128 as i64);
    }
    let format = Format::of_width(to.bits)?;
    let bits = match op {
        op::FNEG => return Some(a ^ sign),
        op::FABS => return Some(a & !sign),
        op::COPYSIGN => return Some(a & !sign | b & sign),
        op::FADD => source()?.compute(Operation::Add, &operands),
        op::FSUB => source()?.compute(Operation::Subtract, &operands),
        op::FMUL => source()?.compute(Operation::Multiply, &operands),
        op::FDIV => source()?.compute(Operation::Divide, &operands),
        op::FPEXT | op::FPTRUNC => source()?.convert(operands[0], format),
        op::SITOFP => format.round_integer(&a.into()),
        op::UITOFP => format.round_integer(&operands[0].into()),
        _ => return None,
    };
    (!format.is_nan(bits) && !format.is_denormal(bits)).then_some(bits as i64)
}
