//! A quick first test of a rule, on a few bits that sum up a node. Most rules fail it, and their patterns are not read.

use crate::pattern::{Pattern, Shape};
use crate::{Host, NodeId, Op, Ty, Variant};

/// A bit for a node's type, and for each of its first three operands a bit for its operation.
#[derive(Clone, Copy, Debug)]
pub struct Outline([u64; 4]);

/// The bits of an outline with which a pattern might match.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sieve([u64; 4]);

/// Stands for every constant, and shares its bit with no operation.
const CONSTANT: u64 = 1 << 63;
const WIDTHS: [u32; 4] = [8, 16, 32, 64];

fn op_bit(op: Op) -> u64 {
    1 << (op.0 % 64).min(62)
}

/// Types that share a bit differ only in their number of lanes, or have widths outside `WIDTHS`.
fn type_bit(ty: Ty) -> u64 {
    let is_usual = ty.bits.is_power_of_two() && (WIDTHS[0]..=WIDTHS[3]).contains(&ty.bits);
    let width = if is_usual { (ty.bits / WIDTHS[0]).trailing_zeros() as usize } else { WIDTHS.len() };
    1 << (4 * width + 2 * usize::from(ty.is_float()) + usize::from(ty.is_vector()))
}

impl Outline {
    #[inline]
    pub fn of(host: &impl Host, node: NodeId) -> Self {
        let mut bits = [type_bit(host.ty(node)), u64::MAX, u64::MAX, u64::MAX];
        for (bit, &operand) in bits[1..].iter_mut().zip(host.operands(node)) {
            *bit = op_bit(host.op(operand)) | if host.constant(operand).is_some() { CONSTANT } else { 0 };
        }
        Self(bits)
    }
}

impl Sieve {
    /// For a pattern in each of its orders.
    pub fn of(patterns: &[Pattern]) -> Self {
        let either = |all: [u64; 4], one: Self| std::array::from_fn(|index| all[index] | one.0[index]);
        Self(patterns.iter().map(Self::of_one).fold([0; 4], either))
    }

    fn of_one(pattern: &Pattern) -> Self {
        let Shape::Node { operands, .. } = &pattern.shape else { return Self([0; 4]) };
        let other_widths = u64::MAX << (4 * WIDTHS.len());
        let scalars = WIDTHS.into_iter().flat_map(|bits| [Ty::int(bits), Ty::float(bits)]);
        let accepts =
            |ty: &Ty| pattern.types.is_empty() || pattern.types.iter().any(|open| open.matches_any_length(*ty));
        let types = scalars.flat_map(|ty| [ty, ty.with_lanes(1)]).filter(accepts).map(type_bit);
        let [first, second, third] = [0, 1, 2].map(|index| match operands.get(index).map(|operand| &operand.shape) {
            Some(Shape::Node { op, .. }) => op_bit(*op),
            Some(Shape::Constant | Shape::Equal(_)) => CONSTANT,
            _ => u64::MAX,
        });
        Self([types.fold(other_widths, |all, bit| all | bit), first, second, third])
    }
}

impl Variant {
    /// False only if the pattern cannot match a node with this outline.
    #[inline]
    pub fn might_match(&self, outline: &Outline) -> bool {
        self.sieve.0.iter().zip(outline.0).all(|(allowed, found)| allowed & found != 0)
    }
}
