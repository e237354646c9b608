//! What a selected instruction does to bytes, by the lane semantics that the search went by.

use crate::lanes::Pick;
use crate::table::row;
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::pictures::MovedByte;
use whyasm_rules::NodeId;

/// Absent unless the instruction only moves lanes between registers.
pub fn moved_bytes(graph: &Graph, id: NodeId) -> Option<Vec<MovedByte>> {
    let node = &graph[id];
    let row = Some(row(node.op)).filter(|row| row.movement.is_some())?;
    let size = row.moved_bytes().max(1) as u32;
    let mut table = *node.operands.last()?;
    while graph[table].op == op::BITCAST {
        table = graph[table].operands[0];
    }
    let ty = graph[table].ty;
    let count = if graph.is_constant(table) && ty.bits == 8 * size { ty.lanes() } else { 0 };
    let numbers: Vec<i64> = (0..count).map(|lane| graph.constant_lane(table, lane).unwrap_or(0)).collect();
    let pick = row.picks(node.payload, &numbers);
    let byte = |at: u32| {
        Some(match pick((at / size) as usize)? {
            Pick::Any => MovedByte::Unread,
            Pick::Zero => MovedByte::Zero,
            Pick::From(operand, lane) => {
                let source = *node.operands.get(usize::from(operand))?;
                graph[source].ty.is_value().then_some(MovedByte::Of(source, u32::from(lane) * size + at % size))?
            }
        })
    };
    (0..node.ty.bytes()).map(byte).collect()
}
