//! Checks what attributes and metadata promise of a value. A broken promise gives poison, or undefined behaviour.

use super::outcome::require;
use super::scalar::ones;
use super::{Memory, Program, Scalar, Stop, Undefined};
use crate::ieee::Format;
use crate::{AnnotationKind, Body, ConstId, ConstKind, InstId, Module, Param, Promised, Type, TypeId};
use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use std::ops::RangeInclusive;

/// What is promised of each lane of a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    /// As an unsigned number it lies in one of these, if there is a list.
    pub ranges: Option<Vec<RangeInclusive<BigUint>>>,
    pub is_defined: bool,
    pub is_nonnull: bool,
    pub align: Option<u64>,
    /// So many bytes lie behind the pointer; and so many unless it is null.
    pub bytes: u64,
    pub bytes_unless_null: u64,
    /// A mask of `llvm.is.fpclass`.
    pub excluded_classes: u16,
    /// What the load reads never changes.
    pub is_invariant: bool,
}

/// The width and bits of an integer.
fn number(module: &Module, id: ConstId) -> Option<(u32, BigUint)> {
    let constant = module.constant(id);
    let (&Type::Int(width), ConstKind::Bits(words)) = (&module.types[constant.ty], &constant.kind) else { return None };
    Some((width, words.iter().rev().fold(BigUint::ZERO, |high, &word| (high << 64u8) + word)))
}

/// A range that wraps is two.
fn unwrapped(module: &Module, bounds: &[ConstId]) -> Option<Vec<RangeInclusive<BigUint>>> {
    let mut ranges = Vec::new();
    for &[first, end] in bounds.as_chunks().0 {
        let ((width, first), (_, end)) = (number(module, first)?, number(module, end)?);
        if first > end {
            ranges.push(first.clone()..=ones(width));
        }
        if first != end && !end.is_zero() {
            ranges.push(if first < end { first } else { BigUint::ZERO }..=end - 1u8);
        }
    }
    Some(ranges)
}

impl Promises {
    /// Of a parameter or a result. Those of a call include what its callee declares.
    pub fn of_param(module: &Module, param: &Param) -> Self {
        let promised = &param.promised;
        Self {
            ranges: promised.range.and_then(|bounds| unwrapped(module, &bounds)),
            is_defined: promised.is_defined,
            is_nonnull: promised.is_nonnull,
            // That of `byval` is the copy's.
            align: param.align.filter(|_| param.byval.is_none()),
            bytes: promised.bytes.into(),
            bytes_unless_null: promised.bytes_unless_null.into(),
            excluded_classes: promised.excluded_classes,
            is_invariant: false,
        }
    }

    /// Those in the metadata of a load or a call.
    pub fn of_instruction(module: &Module, body: &Body, inst: InstId) -> Self {
        let mut promises = Self::default();
        for annotation in body.annotations_of(inst) {
            let members = module.metadata_members(annotation.node);
            let count = members.first().and_then(|&first| module.metadata_integer(first));
            match annotation.kind {
                AnnotationKind::Range => {
                    let bounds: Option<Vec<_>> = members.iter().map(|&id| module.metadata_constant(id)).collect();
                    promises.ranges = bounds.filter(|all| all.len() > 1).and_then(|all| unwrapped(module, &all));
                }
                AnnotationKind::Defined => promises.is_defined = true,
                AnnotationKind::Nonnull => promises.is_nonnull = true,
                AnnotationKind::Align => promises.align = count,
                AnnotationKind::ExcludedClasses => promises.excluded_classes = count.unwrap_or(0) as u16,
                AnnotationKind::Bytes => promises.bytes = count.unwrap_or(0),
                AnnotationKind::BytesUnlessNull => promises.bytes_unless_null = count.unwrap_or(0),
                AnnotationKind::Invariant => promises.is_invariant = true,
                AnnotationKind::Accuracy | AnnotationKind::Unpredictable => {}
            }
        }
        promises
    }

    /// Whether a lane with these bits is not poison. `format` is that of a float.
    pub fn admits(&self, bits: &BigUint, format: Option<Format>) -> bool {
        !self.may_exclude(&Scalar::new(bits.bits().max(1) as u32, bits.clone()), format)
    }

    fn may_exclude(&self, lane: &Scalar, format: Option<Format>) -> bool {
        let holds = |range: &RangeInclusive<BigUint>| range.contains(&lane.least()) && range.contains(&lane.greatest());
        let is_excluded = |format: Format| {
            let classes = match lane.latitude().and_then(|latitude| latitude.classes(format)) {
                Some(classes) => Some(classes),
                None => lane.enumerate().map(|values| {
                    values.iter().fold(0, |all, bits| all | format.class(bits.to_u128().unwrap_or_default()))
                }),
            };
            classes.unwrap_or(u16::MAX) & self.excluded_classes != 0
        };
        self.ranges.as_ref().is_some_and(|ranges| !ranges.iter().any(holds))
            || self.is_nonnull
                && lane.least().is_zero()
                && lane.origin().is_none_or(|origin| origin.hidden.is_none())
                && lane.label().is_none()
            || self.align.is_some_and(|align| !lane.is_aligned(align))
            || self.excluded_classes != 0 && format.is_some_and(is_excluded)
    }
}

/// The error that `!fpmath` allows, in whole units of the last place.
pub(super) fn allowed_error(module: &Module, body: &Body, inst: InstId) -> Option<u8> {
    body.annotations_of(inst).iter().find(|it| it.kind == AnnotationKind::Accuracy)?;
    // Pasted text often lacks the node.
    Some(module.stated_error(body, inst).map_or(u8::MAX, |error| error.ceil() as u8))
}

impl Program<'_> {
    /// Turns the lanes that break a promise into poison, or fails where that is undefined behaviour.
    pub(super) fn keep(
        &self,
        memory: &Memory,
        promises: &Promises,
        ty: TypeId,
        value: &mut [Scalar],
    ) -> Result<(), Stop> {
        let (types, mut element) = (&self.module.types, ty);
        while let Type::Array { element: inner, .. } = types[element] {
            element = inner;
        }
        if let Type::Struct { fields, .. } = &types[element] {
            element = fields.first().copied().unwrap_or(element);
        }
        let format = if let Type::Float(kind) = types[types.scalar(element)] { Format::of(kind) } else { None };
        for lane in value {
            if promises.may_exclude(lane, format) {
                *lane = Scalar::poison(lane.width);
            }
            let unless_null = if lane.greatest().is_zero() { 0 } else { promises.bytes_unless_null };
            let bytes = promises.bytes.max(unless_null);
            require(!lane.poison || !promises.is_defined && bytes == 0, Undefined::PoisonPassed)?;
            if bytes > 0 && (lane.exact().is_some() || lane.origin().is_some()) {
                let origin = memory.origin_of(self.space(ty), lane);
                let room = origin.and_then(|origin| Some(origin.size - origin.offset(lane)?));
                require(room.is_some_and(|room| room >= bytes), Undefined::NotDereferenceable)?;
            }
        }
        Ok(())
    }

    pub(super) fn keep_param(&self, memory: &Memory, param: &Param, value: &mut [Scalar]) -> Result<(), Stop> {
        if param.promised == Promised::default() && param.align.is_none() {
            return Ok(());
        }
        self.keep(memory, &Promises::of_param(self.module, param), param.ty, value)
    }
}

/// A function gives back its `returned` argument.
pub(super) fn require_returned(params: &[Param], arguments: &[Vec<Scalar>], result: &[Scalar]) -> Result<(), Stop> {
    let returned = params.iter().zip(arguments).filter(|(param, _)| param.promised.is_returned);
    let mut lanes = returned.flat_map(|(_, argument)| argument.iter().zip(result));
    let differ = |(a, b): (&Scalar, &Scalar)| a.width == b.width && a.exact().is_some_and(|bits| !b.allows(bits));
    require(!lanes.any(differ), Undefined::NotReturned)
}
