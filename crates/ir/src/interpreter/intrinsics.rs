//! The target-independent intrinsics: which there are, what they take, and what they mean.

use super::float::Unit;
use super::ieee::Operation::{self, FusedMultiplyAdd, SquareRoot, ToIntegral};
use super::integer::{self, Arithmetic};
use super::integer_intrinsics::*;
use super::operations::{Context, Evaluated, Operand, lanewise};
use super::outcome::require;
use super::{Memory, Scalar, Stop, Undefined};
use crate::IntPredicate::{Sgt, Slt, Ugt, Ult};
use crate::{Flags, Param, Type, TypeId};
use Meaning::*;
use rustc_apfloat::Round;
use std::cmp::Ordering::{Greater, Less};

#[derive(Clone, Copy)]
enum Meaning {
    /// One lane, from one lane of each operand and the width of the result.
    Integer(fn(&[Scalar], u32) -> Scalar),
    Float(fn(Unit, &[Scalar]) -> Scalar),
    /// With whether it is signed.
    WithOverflow(bool, Arithmetic),
    /// Folds the lanes of all operands, in order.
    Reduce(&'static Meaning),
    Identity,
    Nothing,
    Assume,
    Trap,
    Lifetime {
        alive: bool,
    },
    Copy {
        may_overlap: bool,
    },
    Fill,
}

const ADD: Arithmetic = |a, b| a + b;
const SUBTRACT: Arithmetic = |a, b| a - b;
const MULTIPLY: Arithmetic = |a, b| a * b;
const SMIN: Meaning = Integer(|x, _| extreme(Slt, x));
const SMAX: Meaning = Integer(|x, _| extreme(Sgt, x));
const UMIN: Meaning = Integer(|x, _| extreme(Ult, x));
const UMAX: Meaning = Integer(|x, _| extreme(Ugt, x));
const MINNUM: Meaning = Float(|unit, x| unit.extreme(Less, false, x));
const MAXNUM: Meaning = Float(|unit, x| unit.extreme(Greater, false, x));
const MINIMUM: Meaning = Float(|unit, x| unit.extreme(Less, true, x));
const MAXIMUM: Meaning = Float(|unit, x| unit.extreme(Greater, true, x));
const NEAREST: Meaning = Float(|unit, x| unit.arithmetic(ToIntegral(Round::NearestTiesToEven), x));

/// The parser does not check an intrinsic's types, so each row has a letter for the result and then one for
/// each operand. `Context::suits` says what they mean.
const INTRINSICS: &[(&str, &str, Meaning)] = &[
    ("smin", "TTT", SMIN),
    ("smax", "TTT", SMAX),
    ("umin", "TTT", UMIN),
    ("umax", "TTT", UMAX),
    ("scmp", "LTT", Integer(|x, width| three_way(x, width, true))),
    ("ucmp", "LTT", Integer(|x, width| three_way(x, width, false))),
    ("abs", "TTi", Integer(absolute)),
    ("ctpop", "TT", Integer(count_ones)),
    ("ctlz", "TTi", Integer(leading_zeros)),
    ("cttz", "TTi", Integer(trailing_zeros)),
    ("bswap", "TT", Integer(|x, _| reverse(&x[0], 8))),
    ("bitreverse", "TT", Integer(|x, _| reverse(&x[0], 1))),
    ("fshl", "TTTT", Integer(|x, width| funnel_shift(x, width, true))),
    ("fshr", "TTTT", Integer(|x, width| funnel_shift(x, width, false))),
    ("sadd.sat", "TTT", Integer(|x, width| saturating(x, width, true, ADD))),
    ("uadd.sat", "TTT", Integer(|x, width| saturating(x, width, false, ADD))),
    ("ssub.sat", "TTT", Integer(|x, width| saturating(x, width, true, SUBTRACT))),
    ("usub.sat", "TTT", Integer(|x, width| saturating(x, width, false, SUBTRACT))),
    ("sshl.sat", "TTT", Integer(|x, width| saturating_shift(x, width, true))),
    ("ushl.sat", "TTT", Integer(|x, width| saturating_shift(x, width, false))),
    ("sadd.with.overflow", "OTT", WithOverflow(true, ADD)),
    ("uadd.with.overflow", "OTT", WithOverflow(false, ADD)),
    ("ssub.with.overflow", "OTT", WithOverflow(true, SUBTRACT)),
    ("usub.with.overflow", "OTT", WithOverflow(false, SUBTRACT)),
    ("smul.with.overflow", "OTT", WithOverflow(true, MULTIPLY)),
    ("umul.with.overflow", "OTT", WithOverflow(false, MULTIPLY)),
    ("fabs", "TT", Float(|unit, x| unit.absolute(&x[0]))),
    ("copysign", "TTT", Float(|unit, x| unit.copy_sign(&x[0], &x[1]))),
    ("sqrt", "TT", Float(|unit, x| unit.arithmetic(SquareRoot, x))),
    ("fma", "TTTT", Float(|unit, x| unit.arithmetic(FusedMultiplyAdd, x))),
    ("fmuladd", "TTTT", Float(Unit::multiply_add)),
    ("minnum", "TTT", MINNUM),
    ("maxnum", "TTT", MAXNUM),
    ("minimum", "TTT", MINIMUM),
    ("maximum", "TTT", MAXIMUM),
    ("floor", "TT", Float(|unit, x| unit.arithmetic(ToIntegral(Round::TowardNegative), x))),
    ("ceil", "TT", Float(|unit, x| unit.arithmetic(ToIntegral(Round::TowardPositive), x))),
    ("trunc", "TT", Float(|unit, x| unit.arithmetic(ToIntegral(Round::TowardZero), x))),
    ("round", "TT", Float(|unit, x| unit.arithmetic(ToIntegral(Round::NearestTiesToAway), x))),
    ("rint", "TT", NEAREST),
    ("nearbyint", "TT", NEAREST),
    ("roundeven", "TT", NEAREST),
    ("vector.reduce.add", "ET", Reduce(&Integer(|x, _| integer::arithmetic(Flags(0), &x[0], &x[1], ADD)))),
    ("vector.reduce.mul", "ET", Reduce(&Integer(|x, _| integer::arithmetic(Flags(0), &x[0], &x[1], MULTIPLY)))),
    ("vector.reduce.and", "ET", Reduce(&Integer(|x, _| integer::and(&x[0], &x[1])))),
    ("vector.reduce.or", "ET", Reduce(&Integer(|x, _| integer::or(&x[0], &x[1])))),
    ("vector.reduce.xor", "ET", Reduce(&Integer(|x, _| integer::xor(&x[0], &x[1])))),
    ("vector.reduce.smin", "ET", Reduce(&SMIN)),
    ("vector.reduce.smax", "ET", Reduce(&SMAX)),
    ("vector.reduce.umin", "ET", Reduce(&UMIN)),
    ("vector.reduce.umax", "ET", Reduce(&UMAX)),
    ("vector.reduce.fmin", "ET", Reduce(&MINNUM)),
    ("vector.reduce.fmax", "ET", Reduce(&MAXNUM)),
    ("vector.reduce.fminimum", "ET", Reduce(&MINIMUM)),
    ("vector.reduce.fmaximum", "ET", Reduce(&MAXIMUM)),
    ("vector.reduce.fadd", "EET", Reduce(&Float(|unit, x| unit.arithmetic(Operation::Add, x)))),
    ("vector.reduce.fmul", "EET", Reduce(&Float(|unit, x| unit.arithmetic(Operation::Multiply, x)))),
    ("expect", "TTT", Identity),
    ("expect.with.probability", "TTT?", Identity),
    ("threadlocal.address", "TT", Identity),
    ("experimental.noalias.scope.decl", "v?", Nothing),
    ("donothing", "v", Nothing),
    ("assume", "vi", Assume),
    ("trap", "v", Trap),
    ("lifetime.start", "vp", Lifetime { alive: true }),
    ("lifetime.end", "vp", Lifetime { alive: false }),
    // Older IR gives the object's size as well.
    ("lifetime.start", "vip", Lifetime { alive: true }),
    ("lifetime.end", "vip", Lifetime { alive: false }),
    ("memcpy", "vppii", Copy { may_overlap: false }),
    ("memcpy.inline", "vppii", Copy { may_overlap: false }),
    ("memmove", "vppii", Copy { may_overlap: true }),
    ("memset", "vpbii", Fill),
    ("memset.inline", "vpbii", Fill),
];

/// The name without `llvm.` and the types at its end, each of which has a digit.
fn stem(name: &str) -> Option<&str> {
    let mut stem = name.strip_prefix("llvm.")?;
    while let Some((rest, last)) = stem.rsplit_once('.')
        && last.contains(|letter: char| letter.is_ascii_digit())
    {
        stem = rest;
    }
    Some(stem)
}

impl Context<'_> {
    /// Nothing if the name and types are not those of a known intrinsic. Bulk writes cost `fuel`.
    pub fn intrinsic(
        self,
        memory: &mut Memory,
        name: &str,
        params: &[Param],
        operands: &[Operand],
        fuel: &mut u64,
    ) -> Option<Evaluated> {
        let stem = stem(name)?;
        let &(.., meaning) =
            INTRINSICS.iter().find(|(name, letters, _)| *name == stem && self.suits(letters, params))?;
        let done = |effect: Result<(), Stop>| effect.map(|()| Vec::new());
        Some(match meaning {
            Integer(_) | Float(_) => lanewise(operands, |lanes| self.lane(meaning, lanes)),
            WithOverflow(signed, operation) => with_overflow(operands, signed, operation),
            Reduce(step) => {
                let mut lanes = operands.iter().flat_map(|operand| operand.lanes.iter().cloned());
                let first = lanes.next()?;
                lanes.try_fold(first, |done, lane| self.lane(*step, &[done, lane])).map(|lane| self.pass(vec![lane]))
            }
            Identity => Ok(operands[0].lanes.clone()),
            Nothing => Ok(Vec::new()),
            Assume => {
                done(operands[0].lanes[0].decisive().and_then(|bit| require(bit != 0, Undefined::FalseAssumption)))
            }
            Trap => Err(Stop::Trapped),
            Lifetime { alive } => {
                if let Some(origin) = operands.last()?.lanes[0].origin().filter(|origin| origin.hidden.is_some()) {
                    memory.set_alive(origin, alive);
                }
                Ok(Vec::new())
            }
            Copy { may_overlap } => done(self.copy(memory, params, operands, may_overlap, fuel)),
            Fill => done(self.fill(memory, params, operands, fuel)),
        })
    }

    fn lane(self, meaning: Meaning, lanes: &[Scalar]) -> Result<Scalar, Stop> {
        match meaning {
            Integer(compute) => Ok(compute(lanes, self.program.width(self.ty)).poison_if(any_poison(lanes))),
            Float(compute) => Ok(compute(self.unit(self.ty)?, lanes)),
            _ => Err(Stop::unknown("an intrinsic that does not go by lanes")),
        }
    }

    fn suits(self, letters: &str, params: &[Param]) -> bool {
        let (types, width) = (&self.program.module.types, |ty| self.program.width(ty));
        let given = || std::iter::once(self.ty).chain(params.iter().map(|param| param.ty));
        let main = letters.chars().zip(given()).find(|(letter, _)| *letter == 'T').map_or(self.ty, |(_, ty)| ty);
        let has_same_lanes = |ty: TypeId| width(ty) > 0 && types.lanes(ty) == types.lanes(main);
        let suits = |(letter, ty): (char, TypeId)| match (letter, &types[ty]) {
            // The scalar or vector type that the intrinsic works on, and its element.
            ('T', _) => ty == main && width(ty) > 0,
            ('E', _) => ty == types.scalar(main),
            ('L', _) => has_same_lanes(ty),
            // A result with its overflow bits.
            ('O', Type::Struct { fields, .. }) => {
                matches!(fields[..], [value, bits] if value == main && has_same_lanes(bits) && width(bits) == 1)
            }
            ('v', Type::Void) | ('i', Type::Int(_)) | ('b', Type::Int(8)) | ('p', Type::Ptr { .. }) | ('?', _) => true,
            _ => false,
        };
        letters.len() == params.len() + 1 && letters.chars().zip(given()).all(suits)
    }
}

fn any_poison(lanes: &[Scalar]) -> bool {
    lanes.iter().any(Scalar::is_poison)
}

fn with_overflow(operands: &[Operand], signed: bool, operation: Arithmetic) -> Evaluated {
    let wrapped = |x: &[Scalar]| Ok(integer::arithmetic(Flags(0), &x[0], &x[1], operation).poison_if(any_poison(x)));
    let overflowed = |x: &[Scalar]| Ok(overflows(x, signed, operation).poison_if(any_poison(x)));
    Ok([lanewise(operands, wrapped)?, lanewise(operands, overflowed)?].concat())
}
