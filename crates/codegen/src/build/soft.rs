//! Floats that the target has no instructions for. They are held as integers, and computed by the runtime library.

use super::intrinsics::{base_name, plain_operation};
use super::{Builder, Built, Members};
use crate::graph::{Predicate, op};
use smallvec::smallvec;
use whyasm_ir::{BinaryOp, Call, Diagnostic, Flags, TypeId};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    HALF = required Build "build.soft.half" "A half is widened for each operation and rounded back after it, both by the runtime library.";
    QUAD = required Build "build.soft.quad" "No instruction computes with 128-bit floats, so each operation is a call.";
}

const HALF_BITS: u32 = 16;

/// The functions for operations on `fp128`.
const QUAD_OPERATIONS: [(Op, &str); 7] = [
    (op::FADD, "__addtf3"),
    (op::FSUB, "__subtf3"),
    (op::FMUL, "__multf3"),
    (op::FDIV, "__divtf3"),
    (op::FREM, "fmodf128"),
    (op::MINNUM, "fminf128"),
    (op::MAXNUM, "fmaxf128"),
];

/// The intrinsics that the C library has for `fp128` under the same name, and those that it has under another.
const QUAD_LIBRARY: &str = "sqrt fma floor ceil trunc rint nearbyint round roundeven lround llround lrint llrint sin cos \
                            tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow ldexp";
const QUAD_RENAMED: [(&str, &str); 7] = [
    ("minimum", "fminimumf128"),
    ("maximum", "fmaximumf128"),
    ("minimumnum", "fminimum_numf128"),
    ("maximumnum", "fmaximum_numf128"),
    ("minnum", "fminf128"),
    ("maxnum", "fmaxf128"),
    ("powi", "__powitf2"),
];

/// For the ordered predicates from `oeq` to `ole`: the function, and how its result compares with zero.
const QUAD_COMPARISONS: [(&str, Predicate); 5] = [
    ("__eqtf2", Predicate::EQ),
    ("__gttf2", Predicate::SGT),
    ("__getf2", Predicate::SGE),
    ("__lttf2", Predicate::SLT),
    ("__letf2", Predicate::SLE),
];

/// How the runtime's names spell a type.
fn mode(ty: Ty) -> String {
    format!("{}{}", ['h', 's', 'd', 't'][(ty.bits.ilog2() - 4) as usize], if ty.is_int() { 'i' } else { 'f' })
}

impl Builder<'_, '_> {
    /// Calls a function on each lane of arguments that have these types.
    fn on_lanes(&mut self, name: &str, arguments: &[(NodeId, Ty)], ty: Ty) -> Built<NodeId> {
        let is_half = arguments.iter().map(|&(_, ty)| ty).chain([ty]).any(|ty| ty.lane() == Ty::float(HALF_BITS));
        let fired = self.cx.decide(self.cx.attempt(if is_half { &HALF } else { &QUAD }, None));
        let outer = std::mem::replace(&mut self.cx.source.decision, fired.and_then(|fired| fired.decision));
        let (convention, mut lanes) = (self.convention(None)?, Vec::new());
        for lane in 0..ty.lanes() {
            let scalars: Vec<_> =
                arguments.iter().map(|&(value, ty)| (self.cx.extract(value, lane), ty.lane())).collect();
            let called = self.cx.call_after(convention, self.memory, name, &scalars, Some(ty.lane()));
            let (call, value) = called.ok_or_else(|| Diagnostic::unsupported(format_args!("a call of `{name}`")))?;
            self.memory = call;
            lanes.push(value);
        }
        self.cx.source.decision = outer;
        Ok(self.cx.assemble(if self.cx.is_soft(ty) { ty.as_int() } else { ty }, &lanes))
    }

    /// A conversion to or from a float, which may be soft.
    pub(super) fn convert(&mut self, op: Op, value: NodeId, from: Ty, to: Ty) -> Built<NodeId> {
        let (half, single) =
            (from.lane() == Ty::float(HALF_BITS), Ty::float(32).with_lanes(to.lanes() * u32::from(to.is_vector())));
        let whole = |ty: Ty| ty.with_bits(ty.bits.next_power_of_two().max(32));
        let widest = self.cx.habits.runtime_bits;
        match op {
            _ if from == to => Ok(value),
            _ if !self.cx.is_soft(from) && !self.cx.is_soft(to) => Ok(self.cx.cast(op, to, value)),
            _ if half && to != single => {
                let wide = self.convert(op::FPEXT, value, from, single)?;
                self.convert(op, wide, single, to)
            }
            op::FPEXT => self.on_lanes(&format!("__extend{}{}2", mode(from), mode(to)), &[(value, from)], to),
            op::FPTRUNC => self.on_lanes(&format!("__trunc{}{}2", mode(from), mode(to)), &[(value, from)], to),
            // An integer that a `float` must round is past a half's range.
            op::SITOFP | op::UITOFP if to.bits == HALF_BITS => {
                let wide = self.cx.cast(op, single, value);
                self.convert(op::FPTRUNC, wide, single, to)
            }
            op::SITOFP | op::UITOFP if from.bits <= widest => {
                let (extension, sign) = if op == op::SITOFP { (op::SEXT, "") } else { (op::ZEXT, "un") };
                let wide = self.cx.cast(extension, whole(from), value);
                self.on_lanes(&format!("__float{sign}{}tf", mode(whole(from))), &[(wide, whole(from))], to)
            }
            op::FPTOSI | op::FPTOUI if to.bits <= widest => {
                let name = format!("__fix{}tf{}", if op == op::FPTOSI { "" } else { "uns" }, mode(whole(to)));
                let wide = self.on_lanes(&name, &[(value, from)], whole(to))?;
                Ok(self.cx.cast(op::TRUNC, to, wide))
            }
            _ => Err(Diagnostic::unsupported(format_args!("a conversion from {from} to {to}"))),
        }
    }

    /// An operation on floats of type `ty`, which may be soft.
    pub(super) fn float_operation(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> Built<NodeId> {
        if !self.cx.is_soft(ty) {
            return Ok(self.cx.make(op, ty, 0, operands));
        }
        let one = self.cx.int(ty.as_int(), 1);
        let sign = self.cx.binary_with(op::SHL, one, (ty.bits - 1).into());
        match (op, operands) {
            (op::FNEG, &[a]) => Ok(self.cx.binary(op::XOR, a, sign)),
            (op::FABS | op::COPYSIGN, &[a, ref from @ ..]) => {
                let differences = from.iter().fold(a, |a, &b| self.cx.binary(op::XOR, a, b));
                let flip = self.cx.binary(op::AND, differences, sign);
                Ok(self.cx.binary(op::XOR, a, flip))
            }
            _ if ty.bits == HALF_BITS => {
                // A `float` could round a fused sum twice.
                let single = ty.with_bits(if op == op::FMA { 64 } else { 32 });
                let wide =
                    operands.iter().map(|&a| self.convert(op::FPEXT, a, ty, single)).collect::<Built<Vec<_>>>()?;
                let result = self.cx.make(op, single, 0, &wide);
                self.convert(op::FPTRUNC, result, single, ty)
            }
            _ => {
                let found = QUAD_OPERATIONS.iter().find(|row| row.0 == op);
                let &(_, name) = found.ok_or_else(|| Diagnostic::unsupported("this operation on `fp128`"))?;
                self.on_lanes(name, &operands.iter().map(|&a| (a, ty)).collect::<Vec<_>>(), ty)
            }
        }
    }

    /// `outcomes` is the predicate, which is neither always false nor always true.
    pub(super) fn compare_floats(&mut self, outcomes: i64, ty: Ty, a: NodeId, b: NodeId) -> Built<NodeId> {
        let mut test = |name, predicate| {
            let answer = self.on_lanes(name, &[(a, ty), (b, ty)], ty.as_int().with_bits(32))?;
            Ok(self.cx.compare_with(predicate, answer, 0))
        };
        match outcomes {
            _ if ty.bits <= 64 => {
                let wide = if self.cx.is_soft(ty) { ty.with_bits(32) } else { ty };
                let operands = [self.convert(op::FPEXT, a, ty, wide)?, self.convert(op::FPEXT, b, ty, wide)?];
                Ok(self.cx.make(op::FCMP, ty.as_bool(), outcomes, &operands))
            }
            1..=5 => test(QUAD_COMPARISONS[outcomes as usize - 1].0, QUAD_COMPARISONS[outcomes as usize - 1].1),
            6 => {
                let (ordered, differs) = (test("__unordtf2", Predicate::EQ)?, test("__netf2", Predicate::NE)?);
                Ok(self.cx.binary(op::AND, ordered, differs))
            }
            7 => test("__unordtf2", Predicate::EQ),
            _ => {
                let opposite = self.compare_floats(15 - outcomes, ty, a, b)?;
                Ok(self.cx.binary_with(op::XOR, opposite, -1))
            }
        }
    }

    pub(super) fn mentions_soft_floats(&self, call: &Call) -> bool {
        let mut params = call.signature.params.iter().chain([&call.signature.result]);
        params.any(|param| self.stated_type(param.ty).is_ok_and(|ty| self.cx.is_soft(ty)))
    }

    pub(super) fn soft_intrinsic(&mut self, name: &str, call: &Call, ty: TypeId, flags: Flags) -> Built<Members> {
        let (base, refusal) = (base_name(name), || Diagnostic::unsupported(format_args!("the intrinsic `{name}`")));
        let mut arguments = Vec::new();
        for &value in &call.args {
            arguments.push((self.single(value).map_err(|_| refusal())?, self.stated_type(self.type_of(value))?));
        }
        let ty = self.stated_type(ty).map_err(|_| refusal())?;
        let values: Vec<NodeId> = arguments.iter().map(|&(value, _)| value).collect();
        let is_uniform = arguments.iter().all(|&(_, other)| other == ty);
        let result = match (base, &values[..]) {
            ("fabs", [_]) if is_uniform => self.float_operation(op::FABS, ty, &values)?,
            ("copysign", [_, _]) if is_uniform => self.float_operation(op::COPYSIGN, ty, &values)?,
            ("fmuladd", &[a, b, c]) if is_uniform => {
                let product = self.arithmetic(BinaryOp::FMul, ty, a, b, flags)?;
                self.arithmetic(BinaryOp::FAdd, ty, product, c, flags)?
            }
            _ if let Some(op) = plain_operation(base).filter(|_| is_uniform && ty.bits == HALF_BITS) => {
                self.float_operation(op, ty, &values)?
            }
            _ if arguments.iter().any(|&(_, ty)| ty.lane() == Ty::float(HALF_BITS)) => return Err(refusal()),
            _ => {
                let renamed = QUAD_RENAMED.iter().find(|row| row.0 == base).map(|row| row.1.to_owned());
                let same = || QUAD_LIBRARY.split_whitespace().any(|known| known == base).then(|| format!("{base}f128"));
                let fits = arguments.iter().all(|&(_, other)| !other.is_vector() || other.lanes() == ty.lanes());
                self.on_lanes(&renamed.or_else(same).filter(|_| fits).ok_or_else(refusal)?, &arguments, ty)?
            }
        };
        Ok(smallvec![result])
    }
}
