//! The intrinsics that are, by definition, one vector instruction with the same sources.

use crate::hardware::table::{Row, isa};
use crate::hardware::{Generation, ops};
use crate::subtarget::Builder;
use whyasm_codegen::graph::op;
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Ty};

/// Absent if the instruction takes other types.
pub(super) fn build(cx: &mut Builder, row: &Row, arguments: &[NodeId]) -> Option<Result<NodeId, Diagnostic>> {
    let (generation, mut arguments) = (cx.target.chip.generation, arguments.to_vec());
    // The instruction reads only the low half of the classes.
    if let (isa::V_CMP_CLASS_F16, [_, classes]) = (row.op, &mut arguments[..])
        && cx.graph[*classes].ty == Ty::int(32)
    {
        *classes = cx.resize(op::ZEXT, 16, *classes);
    }
    let given = arguments.iter().map(|&argument| Some(cx.graph[argument].ty));
    ops::sources(row).map(ops::type_of).eq(given).then_some(())?;
    let has_halves =
        row.results.iter().chain(row.sources).any(|&kind| ops::type_of(kind).is_some_and(|ty| ty.bits == 16));
    if row.spelling(generation).is_none() || has_halves && generation < Generation::Gfx9 {
        return Some(Err(Diagnostic::unsupported(format_args!("`{}` on {}", row.name, generation.processor()))));
    }
    Some(Ok(cx.intern(row.op, ops::type_of(row.results[0])?, 0, &arguments)))
}
