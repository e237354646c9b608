//! An address as a base and a constant.

use crate::subtarget::Builder;
use whyasm_codegen::graph::{Access, Graph, op};
use whyasm_ir::Flags;
use whyasm_rules::{NodeId, Ty};

fn never_carries(graph: &Graph, base: NodeId, constant: i64) -> bool {
    constant >= 0 && constant as u64 & !graph.known(base).zeros == 0
}

/// Whether the base of a flat address lies in the same memory as the address: global, local or private. The hardware
/// chooses between those before it adds the offset field.
pub fn shares_aperture(graph: &Graph, address: NodeId) -> bool {
    let (base, constant) = split(graph, address);
    graph.facts(address).promises.has(Flags::INBOUNDS)
        || constant < 1 << 32 && base.is_none_or(|base| never_carries(graph, base, constant))
}

/// An address as a base, if there is one, and a constant.
pub fn split(graph: &Graph, address: NodeId) -> (Option<NodeId>, i64) {
    let adds = |base: NodeId, constant: i64| graph[address].op == op::ADD || never_carries(graph, base, constant);
    match (graph[address].op, graph[address].operands.as_slice()) {
        (op::CONST, _) => (None, graph[address].payload),
        (op::ADD | op::OR, &[base, constant]) => graph
            .constant(constant)
            .filter(|&constant| adds(base, constant))
            .map_or((Some(address), 0), |constant| (Some(base), constant)),
        _ => (Some(address), 0),
    }
}

/// The opposite of `split`, without trying any rule.
pub fn join(cx: &mut Builder, promises: Flags, ty: Ty, base: Option<NodeId>, constant: i64) -> NodeId {
    let number = cx.int(ty, constant);
    base.map_or(number, |base| {
        if constant == 0 { base } else { cx.intern_promising(promises, op::ADD, ty, 0, &[base, number]) }
    })
}

pub fn data_type(graph: &Graph, access: NodeId) -> Ty {
    graph[graph[access].operands.get(2).copied().unwrap_or(access)].ty
}

/// The payload of an access whose second half starts so many bytes after its first. With 0 they lie side by side.
pub fn in_two_places(access: Access, distance: i64) -> i64 {
    access.pack() | distance << Access::BITS
}

pub fn distance_of_halves(graph: &Graph, access: NodeId) -> Option<i64> {
    Some(graph[access].payload >> Access::BITS).filter(|&distance| distance != 0)
}
