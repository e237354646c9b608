//! Accesses through a buffer's descriptor.

use super::{WORD, from_words, words};
use crate::address;
use crate::hardware::ops::{DLC, Details, GLC, SLC, VOLATILE};
use crate::hardware::table::Form;
use crate::hardware::{Generation, access, ops};
use crate::subtarget::Builder;
use whyasm_codegen::graph::op;
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Ty};

const MAX_BUFFER_OFFSET: i64 = 4095;
/// The bits of a buffer intrinsic's last argument.
const POLICIES: [(i64, u16); 4] = [(1, GLC), (2, SLC), (4, DLC), (1 << 31, VOLATILE)];

/// Absent if the arguments are not those of a buffer access.
pub(super) fn access(
    cx: &mut Builder,
    memory: &mut NodeId,
    ty: Ty,
    data: Option<NodeId>,
    address: &[NodeId],
) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let &[resource, offset, scalar_offset, policy] = address else { return None };
    let policy = cx.graph.constant(policy)?;
    if [resource, offset, scalar_offset].map(|operand| cx.graph[operand].ty) != [WORD.with_lanes(4), WORD, WORD] {
        return None;
    }
    let Some(op) = access::instruction(Form::Buffer, data.is_some(), ty.size(), 0) else {
        return Some(Err(Diagnostic::unsupported(format_args!("a buffer access of type {ty}"))));
    };
    let mut flags = POLICIES.iter().filter(|(bit, _)| policy & bit != 0).fold(0, |flags, (_, flag)| flags | flag);
    flags |=
        if flags & VOLATILE == 0 { 0 } else { access::volatile_flags(cx.target.chip, Form::Buffer, data.is_some()) };
    flags &= if cx.target.chip.generation < Generation::Gfx10 { !DLC } else { !0 };
    // The range check is on the sum without wrapping, so a part that may be negative stays whole.
    let (base, constant) = Some(address::split(&cx.graph, offset))
        .filter(|&(base, constant)| {
            (0..=MAX_BUFFER_OFFSET).contains(&constant)
                && base.is_none_or(|base| cx.graph.known(base).leading_zeros(32) > 0)
        })
        .unwrap_or((Some(offset), 0));

    cx.state.has_buffers = true;
    let mut operands = vec![*memory];
    let tuple = |cx: &mut Builder, value| {
        let words = words(cx, value);
        cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words)
    };
    operands.extend(data.map(|data| tuple(cx, data)));
    operands.extend([base.unwrap_or_else(|| cx.none()), tuple(cx, resource), scalar_offset]);
    let payload = Details { offset: constant as i32, flags, ..Details::default() }.pack();
    if data.is_some() {
        *memory = cx.intern(op, Ty::MEMORY, payload, &operands);
        return Some(Ok(Vec::new()));
    }
    let load = cx.intern(op, Ty::NOTHING, payload, &operands);
    let words: Vec<_> =
        (0..ty.size().div_ceil(32)).map(|index| cx.intern(op::RESULT, WORD, index.into(), &[load])).collect();
    if flags & VOLATILE != 0 {
        *memory = cx.make(op::KEEP, Ty::MEMORY, 0, &[*memory, words[0]]);
    }
    Some(Ok(vec![from_words(cx, ty, &words)]))
}
