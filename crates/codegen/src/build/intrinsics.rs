//! The target-independent intrinsics.

use super::transfer::Transfer;
use super::{Builder, Built, Members};
use crate::graph::{Access, op};
use crate::target::Intrinsic;
use smallvec::smallvec;
use whyasm_ir::{Call, Diagnostic, DiagnosticKind, Flags, Type, TypeId};
use whyasm_rules::{Op, Ty};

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
    Reduce(Op),
    Transfer {
        function: &'static str,
        is_forced: bool,
    },
    /// It gives its first argument.
    Identity,
    /// It only informs an optimiser.
    Nothing,
    Trap,
    StackSave,
    StackRestore,
    /// The target may know it.
    Other,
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
        ("trap", Trap),
        ("stacksave", StackSave),
        ("stackrestore", StackRestore),
    ]
};

/// The name without `llvm.` and the types that it ends in: `v4i32`, `p0`, `f64`.
fn base_name(name: &str) -> &str {
    let is_type = |word: &str| {
        word.strip_prefix(['i', 'f', 'v', 'p']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut name = name.trim_start_matches("llvm.");
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, word)| is_type(word)) {
        name = rest;
    }
    name
}

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, name: &str, call: &Call, ty: TypeId, flags: Flags) -> Built<Members> {
        let base = base_name(name);
        let meaning = INTRINSICS.iter().find(|(known, _)| *known == base).map_or(Meaning::Other, |found| found.1);
        let unknown = || Diagnostic::unsupported(format_args!("the intrinsic `{name}`"));
        // What is amiss with the operands of an unknown intrinsic is beside the point.
        let or_unknown = |fault| if let Meaning::Other = meaning { unknown() } else { fault };
        let results: Vec<Ty> = self.members(ty).map_err(or_unknown)?.iter().map(|&(ty, _)| ty).collect();
        let arguments = if let Meaning::Nothing = meaning { &[][..] } else { &call.args };
        let arguments =
            arguments.iter().map(|&argument| self.single(argument)).collect::<Built<Vec<_>>>().map_err(or_unknown)?;
        let types: Vec<Ty> = arguments.iter().map(|&argument| self.type_at(argument)).collect();
        let pointee = |builder: &Self, index: usize| match builder.module.types[builder.type_of(call.args[index])] {
            Type::Ptr { address_space } => Some(address_space),
            _ => None,
        };

        let values: Option<Members> = match (meaning, &results[..], &arguments[..]) {
            (Meaning::Plain(op::BSWAP), [ty], _) if ty.bits % 16 != 0 => None,
            (Meaning::Plain(op), &[ty], _) => {
                let payload = flags.0 & Flags::FAST.0;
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
            (Meaning::Saturating { signed }, &[ty], &[a]) if types[0].is_float() && ty.is_int() => {
                Some(smallvec![self.saturating(signed, ty, a)])
            }
            (Meaning::ThreeWay { signed }, &[ty], &[a, b]) => Some(smallvec![self.three_way(signed, ty, a, b)]),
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
                let access = |index: usize| Access {
                    align: call.signature.params[index].align.unwrap_or(1),
                    volatile,
                    space: pointee(self, index).unwrap_or(0),
                };
                let (to, from) = ((to, access(0)), (from, access(1)));
                self.transfer(&Transfer { function, to, from, length, is_forced })?;
                Some(Members::new())
            }
            (Meaning::Identity, _, &[value, ..]) => Some(smallvec![value]),
            (Meaning::Nothing, ..) => Some(Members::new()),
            (Meaning::Trap, _, []) => {
                self.effect(op::TRAP, 0, &[]);
                Some(Members::new())
            }
            (Meaning::StackSave, _, []) => Some(smallvec![self.stack_top()]),
            (Meaning::StackRestore, _, &[saved]) => {
                let top = self.stack_top();
                let growth = self.cx.binary(op::SUB, top, saved);
                self.effect(op::GROW_STACK, 0, &[growth]);
                Some(Members::new())
            }
            (Meaning::Other, results, arguments) => {
                let call = Intrinsic { name: base, arguments, results, memory: &mut self.memory };
                Some(self.cx.target.intrinsic(self.cx, call).ok_or_else(unknown)??.into())
            }
            _ => None,
        };
        let fits = |values: &Members| values.iter().map(|&value| self.type_at(value)).eq(results.iter().copied());
        values
            .filter(fits)
            .ok_or_else(|| Diagnostic::new(DiagnosticKind::Invalid, format!("`{name}` does not take these types")))
    }
}
