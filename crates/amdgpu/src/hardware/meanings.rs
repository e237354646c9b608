//! What some intrinsics stand for: one vector instruction with the same sources, or a comparison.

use super::table;
use super::table::{Row, isa};
use whyasm_codegen::graph::Predicate;
use whyasm_rules::Op;

/// The width of the first argument chooses the instruction. A name has lost an end that looks like a type, such as `.i24`.
const INSTRUCTIONS: &[(&str, &[Op])] = &[
    ("rcp", &[isa::V_RCP_F16, isa::V_RCP_F32, isa::V_RCP_F64]),
    ("rsq", &[isa::V_RSQ_F16, isa::V_RSQ_F32, isa::V_RSQ_F64]),
    ("sqrt", &[isa::V_SQRT_F16, isa::V_SQRT_F32, isa::V_SQRT_F64]),
    ("exp2", &[isa::V_EXP_F16, isa::V_EXP_F32]),
    ("log", &[isa::V_LOG_F16, isa::V_LOG_F32]),
    ("sin", &[isa::V_SIN_F16, isa::V_SIN_F32]),
    ("cos", &[isa::V_COS_F16, isa::V_COS_F32]),
    ("fract", &[isa::V_FRACT_F16, isa::V_FRACT_F32, isa::V_FRACT_F64]),
    ("frexp.mant", &[isa::V_FREXP_MANT_F16, isa::V_FREXP_MANT_F32, isa::V_FREXP_MANT_F64]),
    ("frexp.exp", &[isa::V_FREXP_EXP_I32_F32, isa::V_FREXP_EXP_I32_F64, isa::V_FREXP_EXP_I16_F16]),
    ("class", &[isa::V_CMP_CLASS_F16, isa::V_CMP_CLASS_F32, isa::V_CMP_CLASS_F64]),
    ("fmed3", &[isa::V_MED3_F16, isa::V_MED3_F32]),
    ("fmul.legacy", &[isa::V_MUL_LEGACY_F32]),
    ("div.fmas", &[isa::V_DIV_FMAS_F32, isa::V_DIV_FMAS_F64]),
    ("div.fixup", &[isa::V_DIV_FIXUP_F16, isa::V_DIV_FIXUP_F32, isa::V_DIV_FIXUP_F64]),
    ("trig.preop", &[isa::V_TRIG_PREOP_F64]),
    ("cvt.pkrtz", &[isa::V_CVT_PKRTZ_F16_F32]),
    ("cvt.pk", &[isa::V_CVT_PK_I16_I32]),
    ("cvt.pk.u16", &[isa::V_CVT_PK_U16_U32]),
    ("mbcnt.lo", &[isa::V_MBCNT_LO_U32_B32]),
    ("mbcnt.hi", &[isa::V_MBCNT_HI_U32_B32]),
    ("ubfe", &[isa::V_BFE_U32]),
    ("sbfe", &[isa::V_BFE_I32]),
    ("sffbh", &[isa::V_FFBH_I32]),
    ("alignbyte", &[isa::V_ALIGNBYTE_B32]),
    ("perm", &[isa::V_PERM_B32]),
    ("mul.u24", &[isa::V_MUL_U32_U24]),
    ("mul", &[isa::V_MUL_I32_I24]),
    ("mulhi.u24", &[isa::V_MUL_HI_U32_U24]),
    ("mulhi", &[isa::V_MUL_HI_I32_I24]),
    ("sad.u8", &[isa::V_SAD_U8]),
    ("sad.hi.u8", &[isa::V_SAD_HI_U8]),
    ("sad.u16", &[isa::V_SAD_U16]),
    ("msad.u8", &[isa::V_MSAD_U8]),
    ("lerp", &[isa::V_LERP_U8]),
];

/// In the order of the numbers that LLVM gives them.
pub const COMPARISONS: [Predicate; 10] = [
    Predicate::EQ,
    Predicate::NE,
    Predicate::UGT,
    Predicate::UGE,
    Predicate::ULT,
    Predicate::ULE,
    Predicate::SGT,
    Predicate::SGE,
    Predicate::SLT,
    Predicate::SLE,
];

pub const FIRST_COMPARISON: i64 = 32;

/// Each instruction with the name of its intrinsic.
pub fn instructions() -> impl Iterator<Item = (&'static str, Op)> {
    INSTRUCTIONS.iter().flat_map(|&(name, forms)| forms.iter().map(move |&op| (name, op)))
}

pub fn is_known(name: &str) -> bool {
    INSTRUCTIONS.iter().any(|known| known.0 == name)
}

fn for_width(forms: &[Op], bits: u32) -> Option<&'static Row> {
    forms.iter().map(|&op| table::row(op)).find(|row| row.sources[0].bits() == bits)
}

/// It has two results, so it is not among the others.
pub fn division_scale(bits: u32) -> Option<&'static Row> {
    for_width(&[isa::V_DIV_SCALE_F32, isa::V_DIV_SCALE_F64], bits)
}

/// `name` may go on with the intrinsic's types, and `bits` is the width of its first argument.
pub fn row_of_intrinsic(name: &str, bits: u32) -> Option<&'static Row> {
    let is_type = |word: &str| word.starts_with(['i', 'f']) && word[1..].parse::<u32>().is_ok();
    let is_named = |known: &str| {
        name.strip_prefix(known)
            .is_some_and(|rest| rest.split('.').skip(1).all(is_type) && rest.split('.').next() == Some(""))
    };
    INSTRUCTIONS.iter().filter(|known| is_named(known.0)).find_map(|known| for_width(known.1, bits))
}
