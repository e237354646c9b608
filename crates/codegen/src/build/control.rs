//! Terminators.

use super::{Builder, Built};
use crate::graph::{Edge, Predicate, op};
use whyasm_ir::{BlockId, ConstId, InstKind, Value};
use whyasm_rules::{NodeId, pass_rules};

pass_rules! {
    SEARCH = optional Build "build.switch.search" "A switch with many cases finds its case by halving the range of values, rather than by trying each in turn.";
}

/// Up to this many ranges of cases are simply tried in turn.
const FEW_RANGES: usize = 3;

/// Consecutive values that go to one block.
#[derive(Clone, Copy)]
struct Cases {
    first: NodeId,
    /// How many values follow the first.
    more: i64,
    block: BlockId,
}

impl Builder<'_, '_> {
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
            _ => {
                self.effect(op::UNREACHABLE, 0, &[]);
                self.leave([]);
            }
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, successors: impl IntoIterator<Item = Edge>) {
        let block = &mut self.cx.graph.blocks[self.cx.block as usize];
        (block.exit, block.successors) = (self.memory, successors.into_iter().collect());
    }

    pub(super) fn branch(&mut self, condition: NodeId, edges: [Edge; 2]) {
        self.effect(op::BRANCH, 0, &[condition]);
        self.leave(edges);
    }

    /// The edge from the IR block `from`, with the values that the phis of `to` take on it.
    fn edge(&mut self, from: u32, to: BlockId) -> Built<Edge> {
        let mut args = Vec::new();
        for index in self.body.blocks[to.0 as usize].insts.clone() {
            let InstKind::Phi(incoming) = &self.body.insts[index as usize].kind else { break };
            if let Some(&(value, _)) = incoming.iter().find(|(_, block)| block.0 == from) {
                args.extend(self.value(value)?);
            }
        }
        Ok(Edge { block: to.0, args })
    }

    pub(super) fn extra_block(&mut self) -> Edge {
        Edge { block: self.new_block(), args: Vec::new() }
    }

    fn switch(&mut self, from: u32, value: Value, default: BlockId, cases: &[(ConstId, BlockId)]) -> Built<()> {
        let value = self.single(value)?;
        let mut ranges = Vec::new();
        for &(case, block) in cases.iter().filter(|(_, block)| *block != default) {
            ranges.push(Cases { first: self.constant(case)?[0], more: 0, block });
        }
        let graph = &self.cx.graph;
        ranges.sort_by_key(|cases| graph.constant(cases.first));
        ranges.dedup_by(|next, run| {
            let last = graph.constant(run.first).and_then(|first| first.checked_add(run.more + 1));
            let extends = run.block == next.block && last.is_some() && last == graph.constant(next.first);
            run.more += i64::from(extends);
            extends
        });
        let count = ranges.len();
        let is_ordered = ranges.iter().all(|cases| graph.constant(cases.first).is_some());
        let attempt = (self.cx.attempt(&SEARCH, None))
            .guard(format_args!("it has more than {FEW_RANGES} ranges of cases"), count > FEW_RANGES, || {
                format!("it has {count}")
            })
            .guard("its cases fit 64 bits", is_ordered, || format!("they are of type {}", graph[value].ty));
        let few = if self.cx.decide(attempt).is_some() { FEW_RANGES } else { count };
        self.find_case(from, value, default, &ranges, few)
    }

    fn find_case(&mut self, from: u32, value: NodeId, default: BlockId, ranges: &[Cases], few: usize) -> Built<()> {
        if ranges.len() > few {
            let (low, high) = ranges.split_at(ranges.len() / 2);
            let is_high = self.cx.compare(Predicate::SGE, value, high[0].first);
            let (low_edge, high_edge) = (self.extra_block(), self.extra_block());
            self.branch(is_high, [high_edge.clone(), low_edge.clone()]);
            for (edge, ranges) in [(low_edge, low), (high_edge, high)] {
                self.enter(edge.block);
                self.find_case(from, value, default, ranges, few)?;
            }
            return Ok(());
        }
        for cases in ranges {
            let matches = if cases.more == 0 {
                self.cx.compare(Predicate::EQ, value, cases.first)
            } else {
                let offset = self.cx.binary(op::SUB, value, cases.first);
                self.cx.compare_with(Predicate::ULE, offset, cases.more)
            };
            let edges = [self.edge(from, cases.block)?, self.extra_block()];
            let next = edges[1].block;
            self.branch(matches, edges);
            self.enter(next);
        }
        let edge = self.edge(from, default)?;
        self.leave([edge]);
        Ok(())
    }
}
