//! Floats that the target has no instructions for. They are held as integers, and computed by the runtime library.

use super::{Built, Translator};
use crate::graph::{Predicate, op, power_of_two};
use crate::target::Machinery;
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    HALF = required Build "build.soft.half" "A half is widened for each operation and rounded back after it, both by the runtime library.";
    QUAD = required Build "build.soft.quad" "No instruction computes with 128-bit floats, so each operation is a call.";
}

const HALF_BITS: u32 = 16;

/// The functions for operations on `fp128`.
const QUAD_OPERATIONS: &[(Op, &str)] = &[
    (op::FADD, "__addtf3"),
    (op::FSUB, "__subtf3"),
    (op::FMUL, "__multf3"),
    (op::FDIV, "__divtf3"),
    (op::POWI, "__powitf2"),
    (op::FREM, "fmodf128"),
    (op::MINNUM, "fminf128"),
    (op::MAXNUM, "fmaxf128"),
    (op::MINIMUM, "fminimumf128"),
    (op::MAXIMUM, "fmaximumf128"),
    (op::MINIMUMNUM, "fminimum_numf128"),
    (op::MAXIMUMNUM, "fmaximum_numf128"),
    (op::SQRT, "sqrtf128"),
    (op::FMA, "fmaf128"),
    (op::FLOOR, "floorf128"),
    (op::CEIL, "ceilf128"),
    (op::FTRUNC, "truncf128"),
    (op::RINT, "rintf128"),
    (op::NEARBYINT, "nearbyintf128"),
    (op::ROUND, "roundf128"),
    (op::SIN, "sinf128"),
    (op::COS, "cosf128"),
    (op::TAN, "tanf128"),
    (op::ASIN, "asinf128"),
    (op::ACOS, "acosf128"),
    (op::ATAN, "atanf128"),
    (op::ATAN2, "atan2f128"),
    (op::SINH, "sinhf128"),
    (op::COSH, "coshf128"),
    (op::TANH, "tanhf128"),
    (op::EXP, "expf128"),
    (op::EXP2, "exp2f128"),
    (op::EXP10, "exp10f128"),
    (op::LOG, "logf128"),
    (op::LOG2, "log2f128"),
    (op::LOG10, "log10f128"),
    (op::POW, "powf128"),
    (op::LDEXP, "ldexpf128"),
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

impl<T: Machinery> Translator<'_, '_, T> {
    /// Calls a function on each lane of arguments that have these types.
    fn on_lanes(&mut self, name: &str, arguments: &[(NodeId, Ty)], ty: Ty) -> Built<NodeId> {
        let is_half = arguments.iter().map(|&(_, ty)| ty).chain([ty]).any(|ty| ty.lane() == Ty::float(HALF_BITS));
        let fired = self.cx.decide(self.cx.attempt(if is_half { &HALF } else { &QUAD }, None));
        let outer = std::mem::replace(&mut self.cx.cursor.decision, fired.and_then(|fired| fired.decision));
        let (convention, mut lanes) = (self.convention(None)?, Vec::new());
        for lane in 0..ty.lanes() {
            let scalars: Vec<_> =
                arguments.iter().map(|&(value, ty)| (self.cx.extract(value, lane), ty.lane())).collect();
            let called = self.cx.call_after(convention, self.memory, name, &scalars, Some(ty.lane()));
            let (call, value) = called.ok_or_else(|| Diagnostic::unsupported(format_args!("a call of `{name}`")))?;
            self.memory = call;
            lanes.push(value);
        }
        self.cx.cursor.decision = outer;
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
            op::FPEXT | op::FPTRUNC
                if (half || from == single && to.bits == HALF_BITS)
                    && let Some(converted) = T::convert_halves(self.cx, value) =>
            {
                Ok(converted)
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
            op::SITOFP | op::UITOFP => Ok(self.quad_from_wide(op == op::SITOFP, value)),
            _ => Ok(self.wide_from_quad(value, to.bits)),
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
            (op::FMULADD, &[a, b, c]) => {
                let product = self.float_operation(op::FMUL, ty, &[a, b])?;
                self.float_operation(op::FADD, ty, &[product, c])
            }
            (op::CANONICALIZE, &[a]) => {
                let one = self.float_power(ty, 0);
                self.float_operation(op::FMUL, ty, &[a, one])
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
                // An exponent is the one operand that is not such a float.
                let typed = |&a: &NodeId| (a, if self.type_at(a) == ty.as_int() { ty } else { self.type_at(a) });
                self.on_lanes(name, &operands.iter().map(typed).collect::<Vec<_>>(), ty)
            }
        }
    }

    /// 2 to the `exponent`, as a float that may be soft.
    pub(super) fn float_power(&mut self, ty: Ty, exponent: u32) -> NodeId {
        let head = self.cx.int(self.held(ty), power_of_two(ty, exponent));
        if ty.bits > 64 { self.cx.binary_with(op::SHL, head, 64) } else { head }
    }

    /// A soft half as a `float`, for work that would else widen it again and again. Any other stays as it is.
    pub(super) fn widened(&mut self, a: NodeId, ty: Ty) -> Built<(NodeId, Ty)> {
        let wide = if self.cx.is_soft(ty) { ty.with_bits(ty.bits.max(32)) } else { ty };
        Ok((self.convert(op::FPEXT, a, ty, wide)?, wide))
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
}
