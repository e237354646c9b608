//! The functions of the maths library that operations become.

use crate::graph::op;
use whyasm_rules::{Op, Ty};

/// Each with its name for a float and for a double.
const FUNCTIONS: [(Op, &str, &str); 19] = [
    (op::SIN, "sinf", "sin"),
    (op::COS, "cosf", "cos"),
    (op::TAN, "tanf", "tan"),
    (op::ASIN, "asinf", "asin"),
    (op::ACOS, "acosf", "acos"),
    (op::ATAN, "atanf", "atan"),
    (op::SINH, "sinhf", "sinh"),
    (op::COSH, "coshf", "cosh"),
    (op::TANH, "tanhf", "tanh"),
    (op::EXP, "expf", "exp"),
    (op::EXP2, "exp2f", "exp2"),
    (op::EXP10, "exp10f", "exp10"),
    (op::LOG, "logf", "log"),
    (op::LOG2, "log2f", "log2"),
    (op::LOG10, "log10f", "log10"),
    (op::ATAN2, "atan2f", "atan2"),
    (op::POW, "powf", "pow"),
    (op::LDEXP, "ldexpf", "ldexp"),
    (op::POWI, "__powisf2", "__powidf2"),
];

pub fn function(op: Op, ty: Ty) -> Option<&'static str> {
    let &(_, single, double) = FUNCTIONS.iter().find(|known| known.0 == op)?;
    [(32, single), (64, double)].into_iter().find(|&(bits, _)| ty == Ty::float(bits)).map(|found| found.1)
}
