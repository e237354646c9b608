//! The intrinsics that move or number the lanes of vectors. Each gives nothing if a constant is out of range.

use super::Scalar;
use super::operations::Operand;
use num_traits::ToPrimitive;

/// Takes the operands, and the width and number of the result's lanes.
pub type Mover = fn(&[Operand], u32, usize) -> Option<Vec<Scalar>>;

fn index(operands: &[Operand]) -> Option<i64> {
    operands.last()?.lanes.first()?.number(true).to_i64()
}

pub const STEP: Mover = |_, width, count| Some((0..count).map(|lane| Scalar::new(width, lane)).collect());

pub const ACTIVE: Mover = |x, _, count| {
    let (first, end) = (&x[0].lanes[0], &x[1].lanes[0]);
    let is_active = |lane| match first.exact().zip(end.exact()) {
        Some((first, end)) => Scalar::truth(first + lane < *end),
        None => Scalar::any(1).poison_if(first.poison || end.poison),
    };
    Some((0..count).map(is_active).collect())
};

pub const REVERSE: Mover = |x, _, _| Some(x[0].lanes.iter().rev().cloned().collect());

pub const SPLICE: Mover = |x, _, count| {
    let first = index(x)?.rem_euclid(count as i64) as usize;
    Some(x[0].lanes.iter().chain(&x[1].lanes).skip(first).take(count).cloned().collect())
};

pub const EXTRACT: Mover = |x, _, count| Some(x[0].lanes.get(index(x)?.try_into().ok()?..)?.get(..count)?.to_vec());

pub const INSERT: Mover = |x, _, _| {
    let mut lanes = x[0].lanes.clone();
    lanes.get_mut(index(x)?.try_into().ok()?..)?.get_mut(..x[1].lanes.len())?.clone_from_slice(&x[1].lanes);
    Some(lanes)
};

pub const INTERLEAVE: Mover =
    |x, _, count| (0..count).map(|lane| x[lane % x.len()].lanes.get(lane / x.len()).cloned()).collect();

pub fn deinterleave<const WAYS: usize>(x: &[Operand], _: u32, _: usize) -> Option<Vec<Scalar>> {
    Some((0..WAYS).flat_map(|first| x[0].lanes.iter().skip(first).step_by(WAYS).cloned()).collect())
}
