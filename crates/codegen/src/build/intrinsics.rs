//! The target-independent intrinsics.

use super::fixed_point::Fixed;
use super::lanes::Lanes;
use super::transfer::Transfer;
use super::{Built, Members, Translator};
use crate::graph::Access;
use crate::graph::op::{self, Form};
use crate::target::Intrinsic;
use crate::target::Machinery;
use smallvec::smallvec;
use whyasm_ir::{Call, Diagnostic, DiagnosticKind, Flags, Type, TypeId};
use whyasm_rules::{Op, Ty, pass_rules};

pass_rules! {
    UNKNOWN = required Build "build.question" "A question that the optimiser has left open, such as the size of an object, gets the answer that is always safe.";
}

#[derive(Clone, Copy)]
enum Meaning {
    Plain(Op),
    /// The last argument says whether some input gives poison.
    Flagged(Op),
    WithOverflow(Op, Op),
    ThreeWay {
        signed: bool,
    },
    /// From a float to an integer, stopping at the limits.
    Saturating {
        signed: bool,
    },
    /// Rounds a float in this way, and converts it to an integer.
    Rounded(Op),
    /// A float and an integer exponent.
    WithExponent(Op),
    Class,
    Frexp,
    Modf,
    SineAndCosine,
    FixedPoint(Fixed),
    Move(Lanes),
    Reduce(Op),
    Transfer {
        function: &'static str,
        is_forced: bool,
    },
    /// It gives its first argument.
    Identity,
    /// It only informs an optimiser.
    Nothing,
    /// It asks the optimiser something, and this is the answer once that has run.
    Question(i64),
    ObjectSize,
    IsConstant,
    PointerMask,
    /// The address of a table, plus the 32-bit entry at an offset in it.
    LoadRelative,
    Prefetch,
    Trap,
    StackSave,
    StackRestore,
    /// The target may know it.
    Other,
}

const fn fixed(divides: bool, signed: bool, saturates: bool) -> Meaning {
    Meaning::FixedPoint(Fixed { divides, signed, saturates })
}

const INTRINSICS: &[(&str, Meaning)] = {
    use Meaning::*;
    &[
        ("smin", Plain(op::SMIN)),
        ("smax", Plain(op::SMAX)),
        ("umin", Plain(op::UMIN)),
        ("umax", Plain(op::UMAX)),
        ("scmp", ThreeWay { signed: true }),
        ("ucmp", ThreeWay { signed: false }),
        ("abs", Flagged(op::ABS)),
        ("ctlz", Flagged(op::CTLZ)),
        ("cttz", Flagged(op::CTTZ)),
        ("ctpop", Plain(op::CTPOP)),
        ("bswap", Plain(op::BSWAP)),
        ("bitreverse", Plain(op::BITREVERSE)),
        ("fshl", Plain(op::FSHL)),
        ("fshr", Plain(op::FSHR)),
        ("uadd.sat", Plain(op::UADD_SAT)),
        ("sadd.sat", Plain(op::SADD_SAT)),
        ("usub.sat", Plain(op::USUB_SAT)),
        ("ssub.sat", Plain(op::SSUB_SAT)),
        ("ushl.sat", Plain(op::USHL_SAT)),
        ("sshl.sat", Plain(op::SSHL_SAT)),
        ("uadd.with.overflow", WithOverflow(op::ADD, op::UADDO)),
        ("sadd.with.overflow", WithOverflow(op::ADD, op::SADDO)),
        ("usub.with.overflow", WithOverflow(op::SUB, op::USUBO)),
        ("ssub.with.overflow", WithOverflow(op::SUB, op::SSUBO)),
        ("umul.with.overflow", WithOverflow(op::MUL, op::UMULO)),
        ("smul.with.overflow", WithOverflow(op::MUL, op::SMULO)),
        ("fptosi.sat", Saturating { signed: true }),
        ("fptoui.sat", Saturating { signed: false }),
        ("fabs", Plain(op::FABS)),
        ("copysign", Plain(op::COPYSIGN)),
        ("sqrt", Plain(op::SQRT)),
        ("fma", Plain(op::FMA)),
        ("fmuladd", Plain(op::FMULADD)),
        ("minnum", Plain(op::MINNUM)),
        ("maxnum", Plain(op::MAXNUM)),
        ("floor", Plain(op::FLOOR)),
        ("ceil", Plain(op::CEIL)),
        ("trunc", Plain(op::FTRUNC)),
        ("rint", Plain(op::RINT)),
        ("nearbyint", Plain(op::NEARBYINT)),
        ("roundeven", Plain(op::NEARBYINT)),
        ("round", Plain(op::ROUND)),
        ("canonicalize", Plain(op::CANONICALIZE)),
        ("minimum", Plain(op::MINIMUM)),
        ("maximum", Plain(op::MAXIMUM)),
        ("minimumnum", Plain(op::MINIMUMNUM)),
        ("maximumnum", Plain(op::MAXIMUMNUM)),
        ("sin", Plain(op::SIN)),
        ("cos", Plain(op::COS)),
        ("tan", Plain(op::TAN)),
        ("asin", Plain(op::ASIN)),
        ("acos", Plain(op::ACOS)),
        ("atan", Plain(op::ATAN)),
        ("sinh", Plain(op::SINH)),
        ("cosh", Plain(op::COSH)),
        ("tanh", Plain(op::TANH)),
        ("exp", Plain(op::EXP)),
        ("exp2", Plain(op::EXP2)),
        ("exp10", Plain(op::EXP10)),
        ("log", Plain(op::LOG)),
        ("log2", Plain(op::LOG2)),
        ("log10", Plain(op::LOG10)),
        ("atan2", Plain(op::ATAN2)),
        ("pow", Plain(op::POW)),
        ("lround", Rounded(op::ROUND)),
        ("llround", Rounded(op::ROUND)),
        ("lrint", Rounded(op::RINT)),
        ("llrint", Rounded(op::RINT)),
        ("ldexp", WithExponent(op::LDEXP)),
        ("powi", WithExponent(op::POWI)),
        ("is.fpclass", Class),
        ("frexp", Frexp),
        ("modf", Modf),
        ("sincos", SineAndCosine),
        ("umul.fix", fixed(false, false, false)),
        ("umul.fix.sat", fixed(false, false, true)),
        ("smul.fix", fixed(false, true, false)),
        ("smul.fix.sat", fixed(false, true, true)),
        ("udiv.fix", fixed(true, false, false)),
        ("udiv.fix.sat", fixed(true, false, true)),
        ("sdiv.fix", fixed(true, true, false)),
        ("sdiv.fix.sat", fixed(true, true, true)),
        ("stepvector", Move(Lanes::Step)),
        ("get.active.lane.mask", Move(Lanes::Active)),
        ("vector.reverse", Move(Lanes::Reverse)),
        ("vector.splice", Move(Lanes::Splice)),
        ("vector.extract", Move(Lanes::Extract)),
        ("vector.insert", Move(Lanes::Insert)),
        ("vector.interleave2", Move(Lanes::Interleave)),
        ("vector.interleave3", Move(Lanes::Interleave)),
        ("vector.interleave4", Move(Lanes::Interleave)),
        ("vector.deinterleave2", Move(Lanes::Deinterleave)),
        ("vector.deinterleave3", Move(Lanes::Deinterleave)),
        ("vector.deinterleave4", Move(Lanes::Deinterleave)),
        ("vector.reduce.fminimum", Reduce(op::MINIMUM)),
        ("vector.reduce.fmaximum", Reduce(op::MAXIMUM)),
        ("vector.reduce.add", Reduce(op::ADD)),
        ("vector.reduce.mul", Reduce(op::MUL)),
        ("vector.reduce.and", Reduce(op::AND)),
        ("vector.reduce.or", Reduce(op::OR)),
        ("vector.reduce.xor", Reduce(op::XOR)),
        ("vector.reduce.smin", Reduce(op::SMIN)),
        ("vector.reduce.smax", Reduce(op::SMAX)),
        ("vector.reduce.umin", Reduce(op::UMIN)),
        ("vector.reduce.umax", Reduce(op::UMAX)),
        ("vector.reduce.fadd", Reduce(op::FADD)),
        ("vector.reduce.fmul", Reduce(op::FMUL)),
        ("vector.reduce.fmin", Reduce(op::MINNUM)),
        ("vector.reduce.fmax", Reduce(op::MAXNUM)),
        ("memcpy", Transfer { function: "memcpy", is_forced: false }),
        ("memmove", Transfer { function: "memmove", is_forced: false }),
        ("memset", Transfer { function: "memset", is_forced: false }),
        ("memcpy.inline", Transfer { function: "memcpy", is_forced: true }),
        ("memset.inline", Transfer { function: "memset", is_forced: true }),
        ("expect", Identity),
        ("expect.with.probability", Identity),
        ("lifetime.start", Nothing),
        ("lifetime.end", Nothing),
        ("assume", Nothing),
        ("donothing", Nothing),
        ("sideeffect", Nothing),
        ("experimental.noalias.scope.decl", Nothing),
        ("launder.invariant.group", Identity),
        ("strip.invariant.group", Identity),
        ("ssa.copy", Identity),
        ("annotation", Identity),
        ("ptr.annotation", Identity),
        ("arithmetic.fence", Plain(op::FREEZE)),
        ("invariant.end", Nothing),
        ("var.annotation", Nothing),
        ("codeview.annotation", Nothing),
        ("pseudoprobe", Nothing),
        ("fake.use", Nothing),
        ("invariant.start", Question(0)),
        ("allow.runtime.check", Question(-1)),
        ("allow.ubsan.check", Question(-1)),
        ("experimental.widenable.condition", Question(-1)),
        ("objectsize", ObjectSize),
        ("is.constant", IsConstant),
        ("ptrmask", PointerMask),
        ("load.relative", LoadRelative),
        ("prefetch", Prefetch),
        ("ubsantrap", Trap),
        ("trap", Trap),
        ("stacksave", StackSave),
        ("stackrestore", StackRestore),
    ]
};

/// The name without `llvm.` and the types that it ends in: `v4i32`, `p0`, `f64`.
pub(super) fn base_name(name: &str) -> &str {
    let is_type = |word: &str| {
        word.strip_prefix(['i', 'f', 'v', 'p']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut name = whyasm_ir::intrinsic_name(name).unwrap_or(name);
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, word)| is_type(word)) {
        name = rest;
    }
    name
}

impl<T: Machinery> Translator<'_, '_, T> {
    fn answer(&mut self, ty: Ty, value: i64) -> Members {
        _ = self.cx.decide(self.cx.attempt(&UNKNOWN, None).saying(|| format!("the answer is {value}")));
        smallvec![self.cx.int(ty, value)]
    }

    pub(super) fn intrinsic(&mut self, name: &str, call: &Call, ty: TypeId, flags: Flags) -> Built<Members> {
        let base = base_name(name);
        let meaning = INTRINSICS.iter().find(|(known, _)| *known == base).map_or(Meaning::Other, |found| found.1);
        let unknown = || Diagnostic::unsupported(format_args!("the intrinsic `{name}`"));
        // What is amiss with the operands of an unknown intrinsic is beside the point.
        let or_unknown = |fault| if let Meaning::Other = meaning { unknown() } else { fault };
        let results: Vec<Ty> = self.members(ty).map_err(or_unknown)?.iter().map(|&(ty, _)| ty).collect();
        // The others may be metadata, or name variables that are never printed.
        let arguments = match meaning {
            Meaning::Nothing | Meaning::Question(_) | Meaning::Trap => &[][..],
            Meaning::Identity => call.args.get(..1).unwrap_or_default(),
            _ => &call.args,
        };
        let arguments =
            arguments.iter().map(|&argument| self.single(argument)).collect::<Built<Vec<_>>>().map_err(or_unknown)?;
        let stated = |(&value, &node)| self.stated_type(self.type_of(value)).unwrap_or(self.type_at(node));
        let types: Vec<Ty> = call.args.iter().zip(&arguments).map(stated).collect();
        let is_soft = types.iter().any(|&ty| self.cx.is_soft(ty));
        let pointee = |builder: &Self, index: usize| match builder.module.types[builder.type_of(call.args[index])] {
            Type::Ptr { address_space } => Some(address_space),
            _ => None,
        };

        let converts = |to: Ty| types[0].is_float() && to.is_int() && to.as_bool() == types[0].as_bool();

        let values: Option<Members> = match (meaning, &results[..], &arguments[..]) {
            (Meaning::Plain(op::BSWAP), [ty], _) if ty.bits % 16 != 0 => None,
            (Meaning::Plain(op), _, _) if is_soft && op != op::FREEZE => {
                let suits = matches!(op::form(op), Some(Form::Float(count)) if types == vec![types[0]; count.into()]);
                suits.then(|| self.float_operation(op, types[0], &arguments)).transpose()?.map(|value| smallvec![value])
            }
            (Meaning::Reduce(op), _, &[ref start @ .., vector]) if is_soft => {
                let (ty, has_start) = (types[start.len()], matches!(op, op::FADD | op::FMUL));
                let suits =
                    op::form(op) == Some(Form::Float(2)) && types[..start.len()] == vec![ty.lane(); has_start.into()];
                let reduced = suits.then(|| self.reduce_soft(op, ty, start.first().copied(), vector));
                reduced.transpose()?.map(|value| smallvec![value])
            }
            (Meaning::Flagged(_) | Meaning::WithOverflow(..) | Meaning::ThreeWay { .. }, ..) if is_soft => None,
            (Meaning::Other, ..) if is_soft => return Err(unknown()),
            (Meaning::Plain(op), &[ty], _) => {
                let payload = flags.0 & (Flags::FAST.0 | crate::graph::LOOSE.0);
                self.cx
                    .graph
                    .is_well_typed(op, ty, 0, &arguments)
                    .then(|| smallvec![self.cx.make(op, ty, payload.into(), &arguments)])
            }
            (Meaning::Flagged(op), &[ty], &[a, flag]) => {
                let is_poison = op != op::ABS && self.cx.graph.constant(flag) == Some(-1);
                Some(smallvec![self.cx.make(op, ty, is_poison.into(), &[a])])
            }
            (Meaning::WithOverflow(op, check), &[ty, flag], &[a, b]) => {
                Some(smallvec![self.cx.make(op, ty, 0, &[a, b]), self.cx.make(check, flag, 0, &[a, b])])
            }
            (Meaning::Saturating { signed }, &[ty], &[a]) if converts(ty) => {
                Some(smallvec![self.saturating(signed, a, types[0], ty)?])
            }
            (Meaning::ThreeWay { signed }, &[ty], &[a, b]) => Some(smallvec![self.three_way(signed, ty, a, b)]),
            (Meaning::Rounded(op), &[ty], &[a]) if converts(ty) => Some(smallvec![self.rounded(op, a, types[0], ty)?]),
            (Meaning::WithExponent(op), _, &[a, n])
                if types[0].is_float() && types[1].is_int() && [1, types[0].lanes()].contains(&types[1].lanes()) =>
            {
                Some(smallvec![self.with_exponent(op, a, types[0], n)?])
            }
            (Meaning::Class, _, &[a, mask]) if types[0].is_float() => {
                self.cx.graph.constant(mask).map(|mask| smallvec![self.is_of_class(a, types[0], mask)])
            }
            (Meaning::Frexp, &[_, exponent], &[a]) if converts(exponent) => {
                Some(self.frexp(a, types[0], exponent.bits)?)
            }
            (Meaning::Modf, _, &[a]) => Some(self.modf(a, types[0])?),
            (Meaning::SineAndCosine, _, &[a]) => Some(
                [op::SIN, op::COS]
                    .into_iter()
                    .map(|op| self.float_operation(op, types[0], &[a]))
                    .collect::<Built<_>>()?,
            ),
            (Meaning::FixedPoint(kind), &[ty], &[a, b, scale]) if ty.is_int() && types[..2] == [ty; 2] => {
                let scale = self.cx.graph.constant(scale).filter(|scale| (0..=ty.bits.into()).contains(scale));
                scale.map(|scale| self.fixed_point(kind, a, b, scale)).transpose()?.map(|value| smallvec![value])
            }
            (Meaning::Move(kind), results, arguments) => self.move_lanes(kind, results, arguments),
            (Meaning::Reduce(op @ (op::FADD | op::FMUL)), _, &[start, vector]) => {
                Some(smallvec![self.reduce(op, flags, Some(start), vector)])
            }
            (Meaning::Reduce(op), _, &[vector]) if !matches!(op, op::FADD | op::FMUL) => {
                Some(smallvec![self.reduce(op, flags, None, vector)])
            }
            (Meaning::Transfer { function, is_forced }, [], &[to, from, length, .., volatile])
                if pointee(self, 0).is_some()
                    && if function == "memset" { types[1] == Ty::int(8) } else { pointee(self, 1).is_some() }
                    && !types[2].is_vector() =>
            {
                let volatile = self.cx.graph.constant(volatile) != Some(0);
                let access = |index: usize| {
                    let align = call.signature.params[index].align.unwrap_or(1);
                    Access { volatile, ..Access::plain(align, pointee(self, index).unwrap_or(0)) }
                };
                let (to, from) = ((to, access(0)), (from, access(1)));
                self.transfer(&Transfer { function, to, from, length, is_forced })?;
                Some(Members::new())
            }
            (Meaning::Identity, _, &[value, ..]) => Some(smallvec![value]),
            (Meaning::Nothing, ..) => Some(Members::new()),
            (Meaning::Question(answer), &[ty], _) => Some(self.answer(ty, answer)),
            (Meaning::ObjectSize, &[ty], &[_, wants_least, ..]) => {
                Some(self.answer(ty, if self.cx.graph.constant(wants_least) == Some(0) { -1 } else { 0 }))
            }
            (Meaning::IsConstant, &[ty], &[a]) => Some(self.answer(ty, -i64::from(self.cx.graph.is_constant(a)))),
            (Meaning::PointerMask, &[ty], &[pointer, mask]) if types[1].is_int() && types[1].bits <= ty.bits => {
                // The bits above a narrow mask stay as they are.
                let cleared = self.cx.binary_with(op::XOR, mask, -1);
                let cleared = self.cx.resize(op::ZEXT, ty.bits, cleared);
                let kept = self.cx.binary_with(op::XOR, cleared, -1);
                Some(smallvec![self.cx.binary(op::AND, pointer, if types[1] == ty { mask } else { kept })])
            }
            (Meaning::LoadRelative, &[ty], &[table, offset]) if let Some(space) = pointee(self, 0) => {
                let offset = self.cx.resize(op::SEXT, ty.bits, offset);
                let (place, access) = (self.cx.binary(op::ADD, table, offset), Access::plain(4, space));
                let entry = self.load_member(Ty::int(32), access, place, 0);
                let entry = self.cx.resize(op::SEXT, ty.bits, entry);
                Some(smallvec![self.cx.binary(op::ADD, table, entry)])
            }
            (Meaning::Prefetch, _, &[address, _, locality, is_data]) if pointee(self, 0).is_some() => {
                if self.cx.graph.constant(is_data) == Some(1) {
                    self.effect(op::PREFETCH, self.cx.graph.constant(locality).unwrap_or(3) & 3, &[address]);
                }
                Some(Members::new())
            }
            (Meaning::Trap, _, []) => {
                self.effect(op::TRAP, 0, &[]);
                Some(Members::new())
            }
            (Meaning::StackSave, _, []) => {
                let top = self.stack_top();
                Some(smallvec![self.out_of_stack_space(top, ty)?])
            }
            (Meaning::StackRestore, _, &[saved]) => {
                // A flat address on the stack has the private one as its low half.
                let (top, saved) =
                    (self.stack_top(), self.cx.resize(op::ZEXT, self.cx.stack_pointer_type().bits, saved));
                let growth = self.cx.binary(op::SUB, top, saved);
                self.effect(op::GROW_STACK, 0, &[growth]);
                Some(Members::new())
            }
            (Meaning::Other, results, arguments) => {
                let call = Intrinsic { name: base, arguments, results, memory: &mut self.memory };
                Some(T::intrinsic(self.cx, call).ok_or_else(unknown)??.into())
            }
            _ => None,
        };
        let fits = |values: &Members| values.iter().map(|&value| self.type_at(value)).eq(results.iter().copied());
        values
            .filter(fits)
            .ok_or_else(|| Diagnostic::new(DiagnosticKind::Invalid, format!("`{name}` does not take these types")))
    }
}
