//! Terminators.

use super::{Built, Translator};
use crate::graph::{Edge, op};
use crate::reasons::{Ir, Label};
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_ir::{BlockId, InstKind};
use whyasm_rules::{NodeId, Ty};

/// A phi with more is not searched anew for each of its edges.
const FEW_ENTRIES: usize = 32;

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn terminator(&mut self, from: u32, kind: &InstKind) -> Built<()> {
        match *kind {
            InstKind::Ret(value) => self.ret(value)?,
            InstKind::Br(to) => {
                let edge = self.edge(from, to)?;
                self.leave([edge]);
            }
            InstKind::CondBr(condition, then, otherwise) => {
                let condition = self.single(condition)?;
                let edges = [self.edge(from, then)?, self.edge(from, otherwise)?];
                self.branch(condition, edges);
            }
            InstKind::Switch { value, default, ref cases } => self.switch(from, value, default, cases)?,
            InstKind::IndirectBr(address, ref targets) => self.indirect_branch(from, address, targets)?,
            InstKind::Resume(value) => self.resume(value)?,
            _ => self.end_unreached(),
        }
        Ok(())
    }

    fn end_unreached(&mut self) {
        self.effect(op::UNREACHABLE, 0, &[]);
        self.leave([]);
    }

    /// An end that the IR does not spell has no origin, or it would be shown as a reason for that origin's code.
    pub(super) fn end_implicitly(&mut self) {
        let origin = self.cx.cursor.origin.take();
        self.end_unreached();
        self.cx.cursor.origin = origin;
    }

    pub(super) fn leave(&mut self, successors: impl IntoIterator<Item = Edge>) {
        let block = &mut self.cx.graph.blocks[self.cx.cursor.block as usize];
        (block.exit, block.successors) = (self.memory, successors.into_iter().collect());
    }

    pub(super) fn branch(&mut self, condition: NodeId, edges: [Edge; 2]) {
        self.effect(op::BRANCH, 0, &[condition]);
        self.leave(edges);
    }

    /// A branch that the IR does not spell, and so has to be given its purpose.
    pub(super) fn branch_for(&mut self, condition: NodeId, edges: [Edge; 2], purpose: impl FnOnce(&Ir) -> String) {
        let operands = [self.memory, condition];
        let branch = |cx: &mut Builder<T>| cx.make(op::BRANCH, Ty::MEMORY, 0, &operands);
        self.memory = self.cx.labelled(branch, |cx| Label::Purpose(purpose(&cx.journal.ir)));
        self.leave(edges);
    }

    /// The edge from the IR block `from`, with the values that the phis of `to` take on it.
    pub(super) fn edge(&mut self, from: u32, to: BlockId) -> Built<Edge> {
        let mut args = Vec::new();
        for index in self.body.blocks[to.0 as usize].insts.clone() {
            let InstKind::Phi(incoming) = &self.body.insts[index as usize].kind else { break };
            let value = if incoming.len() > FEW_ENTRIES {
                let by_block = || incoming.iter().map(|&(value, block)| (block.0, value)).collect();
                self.long_phis.entry(index).or_insert_with(by_block).get(&from).copied()
            } else {
                incoming.iter().find(|(_, block)| block.0 == from).map(|entry| entry.0)
            };
            if let Some(value) = value {
                args.extend(self.value(value)?);
            }
        }
        Ok(Edge { block: to.0, args })
    }

    pub(super) fn extra_block(&mut self) -> Edge {
        Edge { block: self.new_block(), args: Vec::new() }
    }
}
