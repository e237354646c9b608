//! The operations that only compute a value, which instructions and constant expressions share.

use super::float::{Environment, Unit};
use super::{Memory, Program, Scalar, Stop, integer, labels, pointer};
use crate::ieee::{Format, Operation};
use crate::{BinaryOp, CastOp, Flags, InstKind, Type, TypeId, Value};
use num_traits::ToPrimitive;
use std::ops::Range;

const FLOAT_OPERATIONS: [(BinaryOp, Operation); 5] = [
    (BinaryOp::FAdd, Operation::Add),
    (BinaryOp::FSub, Operation::Subtract),
    (BinaryOp::FMul, Operation::Multiply),
    (BinaryOp::FDiv, Operation::Divide),
    (BinaryOp::FRem, Operation::Remainder),
];

pub type Evaluated = Result<Vec<Scalar>, Stop>;

pub struct Operand {
    pub ty: TypeId,
    pub lanes: Vec<Scalar>,
}

/// What surrounds one operation.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program<'a>,
    pub flags: Flags,
    pub floats: Environment,
    /// The type of the result.
    pub ty: TypeId,
}

/// Gives `compute` one lane of each operand at a time. A scalar among vectors serves for every lane.
pub fn lanewise(operands: &[Operand], compute: impl Fn(&[Scalar]) -> Result<Scalar, Stop>) -> Evaluated {
    let count = operands.iter().map(|operand| operand.lanes.len()).max().unwrap_or(0);
    let row = |lane: usize| operands.iter().map(move |operand| operand.lanes[lane % operand.lanes.len()].clone());
    (0..count).map(|lane| compute(&row(lane).collect::<Vec<_>>())).collect()
}

impl Context<'_> {
    pub fn evaluate(self, memory: &Memory, kind: &InstKind, get: &dyn Fn(Value) -> Result<Operand, Stop>) -> Evaluated {
        let values = match *kind {
            InstKind::FNeg(a) | InstKind::Freeze(a) | InstKind::Cast(_, a) => vec![a],
            InstKind::ExtractValue { aggregate, .. } => vec![aggregate],
            InstKind::Binary(_, a, b) | InstKind::ICmp(_, a, b) | InstKind::FCmp(_, a, b) => vec![a, b],
            InstKind::ExtractElement { vector, index } => vec![vector, index],
            InstKind::ShuffleVector { first, second, .. } => vec![first, second],
            InstKind::InsertValue { aggregate, element, .. } => vec![aggregate, element],
            InstKind::Select(condition, chosen, other) => vec![condition, chosen, other],
            InstKind::InsertElement { vector, element, index } => vec![vector, element, index],
            InstKind::GetElementPtr { base, ref indices, .. } => [&[base], &indices[..]].concat(),
            _ => Vec::new(),
        };
        self.compute(memory, kind, &values.into_iter().map(get).collect::<Result<Vec<_>, _>>()?)
    }

    /// Kept apart from `evaluate`, so that its large frame is not on the stack once for each nested constant.
    #[inline(never)]
    fn compute(self, memory: &Memory, kind: &InstKind, operands: &[Operand]) -> Evaluated {
        let (flags, width) = (self.flags, self.program.width(self.ty));
        let each = |compute: &dyn Fn(&[Scalar]) -> Scalar| lanewise(operands, |lanes| Ok(compute(lanes)));
        let lanes = |index: usize| &operands[index].lanes;
        match kind {
            InstKind::Binary(op, ..) => match FLOAT_OPERATIONS.iter().find(|(float_op, _)| float_op == op) {
                Some(&(_, operation)) => self.unit(self.ty).and_then(|unit| each(&|x| unit.arithmetic(operation, x))),
                None => lanewise(operands, |x| integer::binary(*op, flags, &x[0], &x[1])),
            },
            InstKind::FNeg(_) => self.unit(self.ty).and_then(|unit| each(&|x| unit.negate(&x[0]))),
            InstKind::Freeze(_) => each(&|x| Scalar { poison: false, ..x[0].clone() }),
            InstKind::Cast(op, _) => self.cast(memory, *op, operands),
            InstKind::ICmp(predicate, ..) => {
                let space = self.program.space(operands[0].ty);
                each(&|x| pointer::compare(memory, space, *predicate, flags, &x[0], &x[1]))
            }
            InstKind::FCmp(predicate, ..) => {
                self.unit(operands[0].ty).and_then(|unit| each(&|x| unit.compare(*predicate, x)))
            }
            InstKind::Select(..) if lanes(1).is_empty() => Ok(Vec::new()),
            InstKind::Select(..) => each(&|x| integer::select(&x[0], &x[1], &x[2])).map(|value| self.pass(value)),
            InstKind::ExtractElement { .. } => {
                let reached = reachable_lanes(&lanes(1)[0], lanes(0).len()).into_iter();
                let lane = reached.map(|index| lanes(0)[index].clone()).reduce(Scalar::or_else);
                Ok(vec![lane.unwrap_or(Scalar::poison(width))])
            }
            InstKind::InsertElement { .. } => Ok(insert_element(lanes(0), &lanes(1)[0], &lanes(2)[0])),
            InstKind::ShuffleVector { mask, .. } => {
                let pick = |index: u32| lanes(0).iter().chain(lanes(1)).nth(index as usize).cloned();
                Ok(mask.iter().map(|index| index.and_then(pick).unwrap_or_else(|| Scalar::poison(width))).collect())
            }
            InstKind::ExtractValue { path, .. } => Ok(lanes(0)[self.member_lanes(operands[0].ty, path)].to_vec()),
            InstKind::InsertValue { path, .. } => {
                let Range { start, end } = self.member_lanes(self.ty, path);
                Ok([&lanes(0)[..start], lanes(1), &lanes(0)[end..]].concat())
            }
            InstKind::GetElementPtr { source, .. } => {
                each(&|x| self.program.element_pointer(memory, flags, *source, self.program.space(self.ty), x))
            }
            _ => Err(Stop::unknown("an effect in a constant")),
        }
    }

    fn cast(self, memory: &Memory, op: CastOp, operands: &[Operand]) -> Evaluated {
        let (from, width) = (operands[0].ty, self.program.width(self.ty));
        if op == CastOp::BitCast {
            return self.program.bitcast(&operands[0].lanes, from, self.ty);
        }
        lanewise(operands, |lanes| {
            let lane = &lanes[0];
            let result = match op {
                CastOp::Trunc | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr
                    if let Some(label) = labels::resized(lane, width) =>
                {
                    label
                }
                CastOp::Trunc => integer::truncate(self.flags, lane, width),
                CastOp::ZExt | CastOp::SExt | CastOp::BitCast => lane.resized(width, op == CastOp::SExt),
                CastOp::FpTrunc | CastOp::FpExt => self.unit(from)?.convert(lanes, self.format(self.ty)?),
                CastOp::FpToUi | CastOp::FpToSi => {
                    self.unit(from)?.convert_to_integer(lane, width, op == CastOp::FpToSi)
                }
                CastOp::UiToFp | CastOp::SiToFp => self.unit(self.ty)?.convert_from_integer(lane, op == CastOp::SiToFp),
                CastOp::PtrToInt | CastOp::IntToPtr => pointer::convert(lane, width),
                CastOp::AddrSpaceCast => {
                    pointer::cast_space(memory, lane, self.program.space(from), self.program.space(self.ty), width)?
                }
            };
            Ok(result.poison_if(self.flags.has(Flags::NNEG) && lane.may_be_negative()))
        })
    }

    fn format(self, ty: TypeId) -> Result<Format, Stop> {
        let types = &self.program.module.types;
        let format = if let Type::Float(kind) = types[types.scalar(ty)] { Format::of(kind) } else { None };
        format.ok_or_else(|| Stop::unknown(&format!("float arithmetic on {}", types.display(ty))))
    }

    pub fn unit(self, ty: TypeId) -> Result<Unit, Stop> {
        Ok(self.floats.unit(self.format(ty)?, self.flags))
    }

    /// Applies the fast-math flags of a `select`, `phi` or `call` to its result.
    pub fn pass(self, value: Vec<Scalar>) -> Vec<Scalar> {
        match (self.flags.0 & Flags::FAST.0 != 0).then(|| self.unit(self.ty)) {
            Some(Ok(unit)) => value.into_iter().map(|lane| unit.pass(lane)).collect(),
            _ => value,
        }
    }

    /// Likewise to an argument of a target's intrinsic, for which the function's attributes count too.
    pub fn receive(self, operand: Operand) -> Vec<Scalar> {
        let is_float =
            matches!(self.program.module.types[self.program.module.types.scalar(operand.ty)], Type::Float(_));
        match is_float.then(|| self.unit(operand.ty)) {
            Some(Ok(unit)) => operand.lanes.into_iter().map(|lane| unit.pass(lane)).collect(),
            _ => operand.lanes,
        }
    }

    fn member_lanes(self, mut ty: TypeId, path: &[u32]) -> Range<usize> {
        let (types, count) = (&self.program.module.types, |ty| self.program.lane_count(ty) as usize);
        let mut start = 0;
        for &index in path {
            let member = types.member(ty, index.into()).unwrap_or(ty);
            start += match &types[ty] {
                Type::Struct { fields, .. } => fields.iter().take(index as usize).copied().map(count).sum(),
                _ => index as usize * count(member),
            };
            ty = member;
        }
        start..start + count(ty)
    }
}

/// The lanes that an index may name, or none if it may be out of range.
fn reachable_lanes(index: &Scalar, count: usize) -> Vec<usize> {
    match (index.least().to_usize(), index.greatest().to_usize()) {
        (Some(least), Some(greatest)) if greatest < count && !index.poison => {
            (least..=greatest).filter(|&lane| index.allows(&lane.into())).collect()
        }
        _ => Vec::new(),
    }
}

fn insert_element(vector: &[Scalar], element: &Scalar, index: &Scalar) -> Vec<Scalar> {
    let reached = reachable_lanes(index, vector.len());
    let mut result: Vec<_> = vector.iter().map(|lane| lane.clone().poison_if(reached.is_empty())).collect();
    for &lane in &reached {
        result[lane] = if reached.len() == 1 { element.clone() } else { element.clone().or_else(vector[lane].clone()) };
    }
    result
}
