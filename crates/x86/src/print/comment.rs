//! The comments that say what an instruction does to lanes.

use super::Printer;
use crate::emit::{Details, placed_operands};
use crate::lanes::{self, Movement};
use crate::registers::name;
use crate::table::{LOAD, Row, Spec, isa, row};
use smallvec::SmallVec;
use whyasm_codegen::graph::{PoolEntry, op};
use whyasm_codegen::mir::{Inst, Operand};
use whyasm_codegen::text::Append;
use whyasm_codegen::view::write_lane;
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
    pub(super) fn write_lanes(&self, inst: &Inst, row: &'static Row, text: &mut String) -> Option<()> {
        let symbol = inst
            .address()
            .and_then(|at| if let Operand::Symbol(symbol, _) = inst.operands[at + 3] { Some(symbol) } else { None });
        let loaded = symbol.filter(|_| row.has(LOAD)).and_then(|symbol| self.graph.pool.get(&symbol));
        if row.movement.is_none() && loaded.is_none()
            || matches!(row.movement, Some(Movement::BitsUp | Movement::BitsDown))
        {
            return None;
        }
        let sizes = inst.sizes();
        let spelt = |(spec, at): (&Spec, usize)| match inst.operands[at] {
            Operand::Physical(reg) if inst.address() != Some(at) => name(reg, spec.register_bytes(sizes)),
            _ => "mem",
        };
        let names: SmallVec<[&str; 4]> = placed_operands(inst, row).map(spelt).collect();
        if let Some(entry) = loaded {
            text.put(&[names[0], " = "]);
            for (at, &lane) in entry.lanes.iter().enumerate() {
                text.push(if at == 0 { '[' } else { ',' });
                write_lane(entry.ty.lane(), lane, text);
            }
            text.push(']');
            return Some(());
        }
        let node = inst.origin.node().and_then(|node| self.graph[node].operands.last());
        let numbers =
            node.and_then(|&last| self.constant(last)).filter(|entry| entry.ty.bits == 8 * u32::from(row.lane_bytes));
        let count = usize::from(placed_operands(inst, row).next()?.0.register_bytes(sizes))
            .checked_div(row.moved_bytes())
            .filter(|_| row.movement.is_some())?;
        let pick = row.picks(inst.detail[3].into(), numbers.map_or(&[], |entry| &entry.lanes));
        let mut picks = lanes::Picks::new();
        for at in 0..count {
            picks.push(pick(at)?);
        }
        text.put(&[names[0], " = "]);
        lanes::describe(&picks, &names[1..], text);
        Some(())
    }
}
