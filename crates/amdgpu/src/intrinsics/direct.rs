//! The intrinsics that are, by definition, one vector instruction with the same sources.

use crate::{Generation, Subtarget, ops, table};
use whyasm_codegen::graph::op;
use whyasm_codegen::rewrite::Lowering;
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Ty};

/// A `*` stands for the type of the first argument. A name has lost an end that looks like a type, such as `.i24`.
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("rcp", "v_rcp_*"),
    ("rsq", "v_rsq_*"),
    ("sqrt", "v_sqrt_*"),
    ("exp2", "v_exp_*"),
    ("log", "v_log_*"),
    ("sin", "v_sin_*"),
    ("cos", "v_cos_*"),
    ("fract", "v_fract_*"),
    ("frexp.mant", "v_frexp_mant_*"),
    ("frexp.exp", "v_frexp_exp_i32_*"),
    ("frexp.exp", "v_frexp_exp_i16_*"),
    ("class", "v_cmp_class_*"),
    ("fmed3", "v_med3_*"),
    ("fmul.legacy", "v_mul_legacy_*"),
    ("div.fmas", "v_div_fmas_*"),
    ("div.fixup", "v_div_fixup_*"),
    ("trig.preop", "v_trig_preop_*"),
    ("cvt.pkrtz", "v_cvt_pkrtz_f16_*"),
    ("cvt.pk", "v_cvt_pk_i16_i32"),
    ("cvt.pk.u16", "v_cvt_pk_u16_u32"),
    ("mbcnt.lo", "v_mbcnt_lo_u32_b32"),
    ("mbcnt.hi", "v_mbcnt_hi_u32_b32"),
    ("ubfe", "v_bfe_u32"),
    ("sbfe", "v_bfe_i32"),
    ("sffbh", "v_ffbh_i32"),
    ("alignbyte", "v_alignbyte_b32"),
    ("perm", "v_perm_b32"),
    ("mul.u24", "v_mul_u32_u24"),
    ("mul", "v_mul_i32_i24"),
    ("mulhi.u24", "v_mul_hi_u32_u24"),
    ("mulhi", "v_mul_hi_i32_i24"),
    ("sad.u8", "v_sad_u8"),
    ("sad.hi.u8", "v_sad_hi_u8"),
    ("sad.u16", "v_sad_u16"),
    ("msad.u8", "v_msad_u8"),
    ("lerp", "v_lerp_u8"),
];

pub(super) fn is_known(name: &str) -> bool {
    INSTRUCTIONS.iter().any(|known| known.0 == name)
}

pub(super) fn row(pattern: &str, bits: u32) -> Option<u16> {
    table::find(&pattern.replace('*', &format!("f{bits}")))
}

/// `name` may go on with the intrinsic's types, and `bits` is the width of its first argument.
pub fn row_of_intrinsic(name: &str, bits: u32) -> Option<u16> {
    let is_type = |word: &str| word.starts_with(['i', 'f']) && word[1..].parse::<u32>().is_ok();
    let is_named = |known: &str| {
        name.strip_prefix(known)
            .is_some_and(|rest| rest.split('.').skip(1).all(is_type) && rest.split('.').next() == Some(""))
    };
    INSTRUCTIONS.iter().filter(|known| is_named(known.0)).find_map(|known| row(known.1, bits))
}

/// Absent if the instruction takes other types.
pub(super) fn build(
    gpu: &Subtarget,
    cx: &mut Lowering,
    number: u16,
    arguments: &[NodeId],
) -> Option<Result<NodeId, Diagnostic>> {
    let (row, generation) = (&table::rows()[usize::from(number)], gpu.chip.generation);
    let mut arguments = arguments.to_vec();
    // The instruction reads only the low half of the classes.
    if let ("v_cmp_class_f16", [_, classes]) = (row.name, &mut arguments[..])
        && cx.graph[*classes].ty == Ty::int(32)
    {
        *classes = cx.resize(op::ZEXT, 16, *classes);
    }
    let given = arguments.iter().map(|&argument| Some(cx.graph[argument].ty));
    ops::sources(row).map(ops::type_of).eq(given).then_some(())?;
    let has_halves =
        row.results.iter().chain(&row.sources).any(|&kind| ops::type_of(kind).is_some_and(|ty| ty.bits == 16));
    if row.spelling(generation).is_none() || has_halves && generation < Generation::Gfx9 {
        return Some(Err(Diagnostic::unsupported(format_args!("`{}` on {}", row.name, generation.processor()))));
    }
    Some(Ok(cx.intern(ops::of_row(number), ops::type_of(row.results[0])?, 0, &arguments)))
}
