//! The comments that say what an instruction does to lanes.

use super::Printer;
use crate::emit::{Details, placed_operands};
use crate::lanes::{self, Movement};
use crate::registers::name;
use crate::table::{LOAD, Row, Spec, isa, row};
use smallvec::SmallVec;
use whyasm_codegen::graph::{PoolEntry, op};
use whyasm_codegen::mir::{Inst, Operand};
use whyasm_codegen::rewrite::spell_lane;
use whyasm_rules::NodeId;

impl Printer<'_> {
    /// The constant that a node loads, or is the address of.
    fn constant(&self, mut id: NodeId) -> Option<&PoolEntry> {
        while self.graph[id].op != isa::ADDRESS {
            let op = self.graph[id].op;
            id = *self.graph[id]
                .operands
                .first()
                .filter(|_| op == op::VIEW || op::is_instruction(op) && row(op).has(LOAD))?;
        }
        let displacement = &self.graph[self.graph[id].operands[3]];
        self.graph.pool.get(&(displacement.payload as u32)).filter(|_| displacement.op == op::RELOCATION)
    }

    /// What a shuffle or a load of a constant leaves in its destination: `xmm0 = xmm0[0],xmm1[0]`.
    pub(super) fn lane_comment(&self, inst: &Inst, row: &Row) -> Option<String> {
        if row.movement.is_none() && !row.has(LOAD)
            || matches!(row.movement, Some(Movement::BitsUp | Movement::BitsDown))
        {
            return None;
        }
        let (sizes, shown) = (inst.sizes(), placed_operands(inst, row));
        let spelt = |&(spec, at): &(Spec, usize)| match inst.operands[at] {
            Operand::Physical(reg) if inst.address() != Some(at) => name(reg, spec.register_bytes(sizes)),
            _ => "mem",
        };
        let names: SmallVec<[&str; 4]> = shown.iter().map(spelt).collect();
        let symbol = inst
            .address()
            .and_then(|at| if let Operand::Symbol(symbol, _) = inst.operands[at + 3] { Some(symbol) } else { None });
        if let Some(entry) = symbol.and_then(|symbol| self.graph.pool.get(&symbol)).filter(|_| row.has(LOAD)) {
            let lanes = entry
                .lanes
                .chunk_by(|a, b| a == b)
                .map(|run| (spell_lane(entry.ty.lane(), run[0]) + ",").repeat(run.len()));
            return Some(format!("{} = [{}]", names[0], lanes.collect::<String>().trim_end_matches(',')));
        }
        let node = inst.origin.node().and_then(|node| self.graph[node].operands.last());
        let numbers =
            node.and_then(|&last| self.constant(last)).filter(|entry| entry.ty.bits == 8 * u32::from(row.lane_bytes));
        let count = usize::from(shown[0].0.register_bytes(sizes))
            .checked_div(row.moved_bytes())
            .filter(|_| row.movement.is_some())?;
        let picks: lanes::Picks = (0..count)
            .map(row.picks(inst.detail[3].into(), numbers.map_or(&[], |entry| &entry.lanes)))
            .collect::<Option<_>>()?;
        Some(format!("{} = {}", names[0], lanes::describe(&picks, &names[1..])))
    }
}
