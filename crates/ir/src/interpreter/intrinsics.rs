//! The target-independent intrinsics: which there are, what they take, and what they mean.

use super::float::Unit;
use super::integer::{self, Arithmetic};
use super::integer_intrinsics::*;
use super::lanes::{self, Mover};
use super::masked::Places;
use super::operations::{Context, Evaluated, Operand, lanewise};
use super::outcome::require;
use super::scalar::ones;
use super::{Memory, Scalar, Stop, Undefined};
use crate::IntPredicate::{Sgt, Slt, Ugt, Ult};
use crate::ieee::Operation::{self, FusedMultiplyAdd, SquareRoot, ToIntegral};
use crate::{Flags, Param, Type, TypeId};
use Meaning::*;
use rustc_apfloat::Round;
use std::cmp::Ordering::{Greater, Less};

#[derive(Clone, Copy)]
enum Meaning {
    /// One lane, from one lane of each operand and the width of the result.
    Integer(fn(&[Scalar], u32) -> Scalar),
    /// Likewise, where the second operand divides, and a result that does not fit is undefined behaviour.
    Quotient(fn(&[Scalar], u32) -> Scalar),
    Float(fn(Unit, &[Scalar]) -> Scalar),
    /// Likewise an integer, from floats and its width.
    FromFloat(fn(Unit, &[Scalar], u32) -> Scalar),
    /// A struct of two such results.
    Both(&'static Meaning, &'static Meaning),
    Move(Mover),
    /// With whether it is signed.
    WithOverflow(bool, Arithmetic),
    /// Folds the lanes of all operands, in order.
    Reduce(&'static Meaning),
    Identity,
    Nothing,
    /// The compiler or the machine chooses the result.
    Open,
    LoadRelative,
    Assume,
    Trap,
    Lifetime {
        alive: bool,
    },
    Copy {
        may_overlap: bool,
    },
    Fill,
    /// With whether it stores.
    Masked(Places, bool),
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
const TRUNCATE: Meaning = Float(|unit, x| unit.arithmetic(ToIntegral(Round::TowardZero), x));
const LROUND: Meaning = FromFloat(|unit, x, width| unit.round_to_integer(Round::NearestTiesToAway, &x[0], width));
const LRINT: Meaning = FromFloat(|unit, x, width| unit.round_to_integer(Round::NearestTiesToEven, &x[0], width));
const SINE: Meaning = Float(|unit, x| unit.of_angle(f64::sin, x));
const COSINE: Meaning = Float(|unit, x| unit.of_angle(f64::cos, x));
const FREXP_EXPONENT: Meaning = FromFloat(|unit, x, width| unit.frexp_exponent(&x[0], width));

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
    ("trunc", "TT", TRUNCATE),
    ("round", "TT", Float(|unit, x| unit.arithmetic(ToIntegral(Round::NearestTiesToAway), x))),
    ("rint", "TT", NEAREST),
    ("nearbyint", "TT", NEAREST),
    ("roundeven", "TT", NEAREST),
    ("minimumnum", "TTT", Float(|unit, x| unit.extreme_number(Less, x))),
    ("maximumnum", "TTT", Float(|unit, x| unit.extreme_number(Greater, x))),
    ("canonicalize", "TT", Float(Unit::canonical)),
    ("lround", "LT", LROUND),
    ("llround", "LT", LROUND),
    ("lrint", "LT", LRINT),
    ("llrint", "LT", LRINT),
    ("fptosi.sat", "LT", FromFloat(|unit, x, width| unit.saturate(&x[0], width, true))),
    ("fptoui.sat", "LT", FromFloat(|unit, x, width| unit.saturate(&x[0], width, false))),
    ("is.fpclass", "LTi", FromFloat(Unit::is_of_class)),
    ("ldexp", "TTL", Float(Unit::scale)),
    ("powi", "TTi", Float(Unit::whole_power)),
    ("frexp", "PT", Both(&Float(Unit::frexp_fraction), &FREXP_EXPONENT)),
    ("modf", "DT", Both(&Float(Unit::fraction), &TRUNCATE)),
    ("sin", "TT", SINE),
    ("cos", "TT", COSINE),
    ("sincos", "DT", Both(&SINE, &COSINE)),
    ("pow", "TTT", Float(|unit, x| unit.rough(|a, b| (a.powf(b), a.powf(b)), x))),
    ("tan", "TT", Float(|unit, x| unit.library(f64::tan, x))),
    ("asin", "TT", Float(|unit, x| unit.library(f64::asin, x))),
    ("acos", "TT", Float(|unit, x| unit.library(f64::acos, x))),
    ("atan", "TT", Float(|unit, x| unit.library(f64::atan, x))),
    ("sinh", "TT", Float(|unit, x| unit.library(f64::sinh, x))),
    ("cosh", "TT", Float(|unit, x| unit.library(f64::cosh, x))),
    ("tanh", "TT", Float(|unit, x| unit.library(f64::tanh, x))),
    ("atan2", "TTT", Float(|unit, x| unit.rough(|a, b| (a.atan2(b), a.atan2(b)), x))),
    ("exp", "TT", Float(|unit, x| unit.library(f64::exp, x))),
    ("exp2", "TT", Float(|unit, x| unit.library(f64::exp2, x))),
    ("exp10", "TT", Float(|unit, x| unit.library(|a| 10f64.powf(a), x))),
    ("log", "TT", Float(|unit, x| unit.library(f64::ln, x))),
    ("log2", "TT", Float(|unit, x| unit.library(f64::log2, x))),
    ("log10", "TT", Float(|unit, x| unit.library(f64::log10, x))),
    ("umul.fix", "TTTi", Integer(|x, width| fixed_point(x, width, false, false, false))),
    ("umul.fix.sat", "TTTi", Integer(|x, width| fixed_point(x, width, false, false, true))),
    ("smul.fix", "TTTi", Integer(|x, width| fixed_point(x, width, false, true, false))),
    ("smul.fix.sat", "TTTi", Integer(|x, width| fixed_point(x, width, false, true, true))),
    ("udiv.fix", "TTTi", Quotient(|x, width| fixed_point(x, width, true, false, false))),
    ("udiv.fix.sat", "TTTi", Quotient(|x, width| fixed_point(x, width, true, false, true))),
    ("sdiv.fix", "TTTi", Quotient(|x, width| fixed_point(x, width, true, true, false))),
    ("sdiv.fix.sat", "TTTi", Quotient(|x, width| fixed_point(x, width, true, true, true))),
    ("stepvector", "T", Move(lanes::STEP)),
    ("get.active.lane.mask", "Tii", Move(lanes::ACTIVE)),
    ("vector.reverse", "TT", Move(lanes::REVERSE)),
    ("vector.splice", "TTTi", Move(lanes::SPLICE)),
    ("vector.extract", "TVi", Move(lanes::EXTRACT)),
    ("vector.insert", "TTVi", Move(lanes::INSERT)),
    ("vector.interleave2", "TVV", Move(lanes::INTERLEAVE)),
    ("vector.interleave3", "TVVV", Move(lanes::INTERLEAVE)),
    ("vector.interleave4", "TVVVV", Move(lanes::INTERLEAVE)),
    ("vector.deinterleave2", "?T", Move(lanes::deinterleave::<2>)),
    ("vector.deinterleave3", "?T", Move(lanes::deinterleave::<3>)),
    ("vector.deinterleave4", "?T", Move(lanes::deinterleave::<4>)),
    ("launder.invariant.group", "TT", Identity),
    ("strip.invariant.group", "TT", Identity),
    ("ssa.copy", "TT", Identity),
    ("arithmetic.fence", "TT", Identity),
    ("annotation", "TT???", Identity),
    ("ptr.annotation", "TT????", Identity),
    ("prefetch", "vpiii", Nothing),
    // What `stackrestore` frees only lives too long here.
    ("stacksave", "p", Open),
    ("stackrestore", "vp", Nothing),
    ("fake.use", "v?", Nothing),
    ("sideeffect", "v", Nothing),
    ("invariant.end", "v???", Nothing),
    ("var.annotation", "v?????", Nothing),
    ("ubsantrap", "vi", Trap),
    ("ptrmask", "TTL", Integer(|x, _| mask_pointer(&x[0], &x[1]))),
    ("is.constant", "i?", Open),
    ("invariant.start", "pip", Open),
    ("objectsize", "ipiii", Open),
    ("allow.runtime.check", "i?", Open),
    ("allow.ubsan.check", "ii", Open),
    ("experimental.widenable.condition", "i", Open),
    ("codeview.annotation", "v?", Nothing),
    ("pseudoprobe", "viiii", Nothing),
    ("load.relative", "ppi", LoadRelative),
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
    ("masked.load", "TpLT", Masked(Places::InPlace, false)),
    ("masked.store", "vTpL", Masked(Places::InPlace, true)),
    ("masked.gather", "TLLT", Masked(Places::Scattered, false)),
    ("masked.scatter", "vTLL", Masked(Places::Scattered, true)),
    ("masked.expandload", "TpLT", Masked(Places::Packed, false)),
    ("masked.compressstore", "vTpL", Masked(Places::Packed, true)),
    // Older IR gives the alignment as an operand.
    ("masked.load", "TpiLT", Masked(Places::InPlace, false)),
    ("masked.store", "vTpiL", Masked(Places::InPlace, true)),
    ("masked.gather", "TLiLT", Masked(Places::Scattered, false)),
    ("masked.scatter", "vTLiL", Masked(Places::Scattered, true)),
    ("memcpy", "vppii", Copy { may_overlap: false }),
    ("memcpy.inline", "vppii", Copy { may_overlap: false }),
    ("memmove", "vppii", Copy { may_overlap: true }),
    ("memset", "vpbii", Fill),
    ("memset.inline", "vpbii", Fill),
];

/// The name without `llvm.` and the types at its end, each of which has a digit.
fn stem(name: &str) -> Option<&str> {
    let mut stem = crate::intrinsic_name(name)?;
    while let Some((rest, last)) = stem.rsplit_once('.')
        && last.contains(|letter: char| letter.is_ascii_digit())
        && !last.contains("interleave")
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
            Integer(_) | Quotient(_) | Float(_) | FromFloat(_) => self.lanes(meaning, operands),
            Both(first, second) => {
                let Type::Struct { fields, .. } = &self.program.module.types[self.ty] else { return None };
                let part = |(&meaning, &ty)| Self { ty, ..self }.lanes(meaning, operands);
                [first, second]
                    .into_iter()
                    .zip(fields)
                    .map(part)
                    .collect::<Result<Vec<_>, _>>()
                    .map(|both| both.concat())
            }
            Move(compute) => {
                let count = self.program.module.types.lanes(self.ty).unwrap_or(1) as usize;
                let lanes = compute(operands, self.program.width(self.ty), count)?;
                self.program.require_type(self.ty, &lanes).map(|()| lanes)
            }
            WithOverflow(signed, operation) => with_overflow(operands, signed, operation),
            Reduce(step) => {
                let mut lanes = operands.iter().flat_map(|operand| operand.lanes.iter().cloned());
                let first = lanes.next()?;
                lanes.try_fold(first, |done, lane| self.lane(*step, &[done, lane])).map(|lane| self.pass(vec![lane]))
            }
            Identity => Ok(operands[0].lanes.clone()),
            Nothing => Ok(Vec::new()),
            Open => Ok(vec![Scalar::any(self.program.width(self.ty))]),
            LoadRelative => {
                self.load_relative(memory, &operands[0], &operands[1].lanes[0]).map(|pointer| vec![pointer])
            }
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
            Masked(places, stores) => self.masked(memory, places, stores, params, operands),
            Fill => done(self.fill(memory, params, operands, fuel)),
        })
    }

    /// An entry of the table is how far its target lies from the table's start.
    fn load_relative(self, memory: &Memory, table: &Operand, offset: &Scalar) -> Result<Scalar, Stop> {
        let (program, space, start) = (self.program, self.program.space(table.ty), &table.lanes[0]);
        let place = program.displaced(memory, space, start, offset.resized(64, true).decisive()? as i64);
        let distance = memory.read_lane(memory.locate(space, &place, 4, 1)?, 32)?;
        let target = integer::arithmetic(Flags(0), start, &distance.resized(start.width, true), ADD);
        Ok(target.resized(program.width(self.ty), false).poison_if(distance.poison))
    }

    fn lanes(self, meaning: Meaning, operands: &[Operand]) -> Evaluated {
        lanewise(operands, |lanes| match meaning {
            FromFloat(compute) => Ok(compute(self.unit(operands[0].ty)?, lanes, self.program.width(self.ty))),
            _ => self.lane(meaning, lanes),
        })
    }

    fn lane(self, meaning: Meaning, lanes: &[Scalar]) -> Result<Scalar, Stop> {
        match meaning {
            Integer(compute) => Ok(compute(lanes, self.program.width(self.ty)).poison_if(any_poison(lanes))),
            Quotient(compute) => {
                integer::require_divisor(&lanes[1])?;
                let quotient = compute(lanes, self.program.width(self.ty));
                require(!quotient.poison, Undefined::DivisionOverflow).map(|()| quotient.poison_if(any_poison(lanes)))
            }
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
            // A vector of the same elements; two results of the same type; or a result with an integer for each lane.
            ('V', Type::Vector { element, .. }) => *element == types.scalar(main),
            ('D', Type::Struct { fields, .. }) => fields[..] == [main; 2],
            ('P', Type::Struct { fields, .. }) => {
                matches!(fields[..], [value, n] if value == main && has_same_lanes(n))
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

/// The result points into the same object, if it is known how far that is moved.
fn mask_pointer(pointer: &Scalar, mask: &Scalar) -> Scalar {
    let above = Scalar::new(pointer.width, ones(pointer.width) << mask.width);
    let whole = integer::or(&mask.resized(pointer.width, false), &above);
    if let Some(rounded) = super::pointer::rounded_down(pointer, &whole) {
        return rounded;
    }
    let masked = integer::and(pointer, &whole);
    Scalar { note: pointer.note.clone().filter(|_| pointer.exact().is_some() && mask.exact().is_some()), ..masked }
}
