//! Checks a node's types as it is made, so that an edited rule gets a message and later passes can trust the graph.

use super::Graph;
use super::op::{self, Form};
use whyasm_rules::{Class, NodeId, Op, Ty};

impl Graph {
    pub(crate) fn is_well_typed(&self, op: Op, ty: Ty, payload: i64, operands: &[NodeId]) -> bool {
        let Some(form) = op::form(op) else { return true };
        let is_same = |operand: NodeId| self[operand].ty == ty;
        // These are most of what is made.
        match (form, operands) {
            (Form::Int(2), &[a, b]) => return ty.is_int() && ty.bits > 0 && is_same(a) && is_same(b),
            (Form::Special(_), _) if op.0 >= op::SYMBOL.0 && op.0 <= op::STORE.0 => {
                return !ty.is_value() || ty.bits > 0;
            }
            _ => {}
        }
        let first: [Ty; 4] = std::array::from_fn(|index| operands.get(index).map_or(ty, |&operand| self[operand].ty));
        let types = &first[..operands.len().min(first.len())];
        let all_same = |count: u8| types.len() == usize::from(count) && types.iter().all(|&other| other == ty);
        let answers = |a: Ty| ty == a.as_bool() || a.is_vector() && ty == a.as_int();
        let same_lanes = |a: Ty| a.lanes() == ty.lanes() && a.is_vector() == ty.is_vector();
        let has_lane = |vector: Ty| vector.is_vector() && (0..i64::from(vector.lanes())).contains(&payload);
        if ty.is_value() && ty.bits == 0 {
            return false;
        }
        match (form, types) {
            (Form::Int(count), _) => ty.is_int() && all_same(count),
            (Form::Float(count), _) => ty.is_float() && all_same(count),
            (Form::Any, _) => ty.is_value() && all_same(1),
            (Form::Count, _) => ty.is_int() && all_same(1),
            (Form::WithCarry, &[a, b, carry]) => {
                ty.is_int() && !ty.is_vector() && a == ty && b == ty && carry == Ty::BOOL
            }
            (Form::CarryOut, &[a, b, carry]) => a.is_int() && !a.is_vector() && a == b && ty == Ty::BOOL && carry == ty,
            (Form::Overflow, &[a, b]) => a.is_int() && a == b && ty == a.as_bool(),
            (Form::Compare(class), &[a, b]) => a.class == class && a == b && answers(a),
            (Form::Select, &[condition, a, b]) => {
                let fits =
                    condition == Ty::BOOL || condition == ty.as_bool() || ty.is_vector() && condition == ty.as_int();
                ty.is_value() && a == ty && b == ty && fits
            }
            (Form::Extend, &[a]) => a.is_int() && ty.is_int() && same_lanes(a) && a.bits < ty.bits,
            (Form::Truncate, &[a]) => a.is_int() && ty.is_int() && same_lanes(a) && a.bits > ty.bits,
            (Form::Convert(from, to), &[a]) => a.class == from && ty.class == to && a.is_vector() == ty.is_vector(),
            (Form::Special(_), types) => match (op, types) {
                (op::CONST | op::POISON | op::UNDEF, _) => ty.is_value(),
                (op::BITCAST, &[a]) => a.is_value() && ty.is_value() && a.size() == ty.size(),
                (op::ASSUME_ZEXT | op::ASSUME_SEXT, &[a]) => {
                    a == ty && (1..i64::from(ty.bits.min(64))).contains(&payload)
                }
                (op::PAIR, &[a, b]) => ty.is_int() && !ty.is_vector() && a == b && a.with_bits(2 * a.bits) == ty,
                (op::HIGH, &[a]) => ty.is_int() && !ty.is_vector() && ty.with_bits(2 * ty.bits) == a,
                (op::BUILD, _) => {
                    ty.is_vector()
                        && operands.len() == ty.lanes() as usize
                        && operands.iter().all(|&lane| self[lane].ty == ty.lane())
                }
                (op::EXTRACT, &[a]) => has_lane(a) && a.lane() == ty,
                (op::INSERT, &[a, lane]) => has_lane(a) && a == ty && lane == ty.lane(),
                (op::HALF, &[a]) => ty.is_vector() && a == ty.with_lanes(2 * ty.lanes()) && (0..2).contains(&payload),
                (op::CONCAT, &[a, b]) => a.is_vector() && a == b && ty == a.with_lanes(2 * a.lanes()),
                (op::ZEXT_LOW | op::SEXT_LOW, &[a]) => {
                    a.is_int() && ty.is_int() && ty.is_vector() && a.bits < ty.bits && a.lanes() >= ty.lanes()
                }
                (op::PACK, &[a, b]) => {
                    ty.is_int() && a == b && a == ty.half().with_bits(2 * ty.bits) && a.size() == ty.size()
                }
                (op::SIGNS, &[a]) => a.is_vector() && ty.is_int() && !ty.is_vector() && ty.bits >= a.lanes(),
                (op::LDEXP | op::POWI, &[a, n]) => ty.is_float() && !ty.is_vector() && a == ty && n == Ty::int(32),
                (op::PREFETCH, &[memory, address]) => memory == Ty::MEMORY && ty == memory && address.is_int(),
                (op::BRANCH, &[memory, condition]) => memory == Ty::MEMORY && ty == memory && condition == Ty::BOOL,
                (op::VIEW | op::ZEROED, &[a]) => a.is_value() && ty.is_value(),
                (op::FLAGS, _) => ty.class == Class::Flags && op::is_instruction(self[operands[0]].op),
                _ => true,
            },
            _ => false,
        }
    }
}
