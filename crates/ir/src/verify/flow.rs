//! Checks a body's control flow: edges, phis, and that each use is dominated by its definition.

use super::display_name;
use super::dominators::{Dominators, Edges};
use crate::Arrange;
use crate::fault::{Fallible, Fault};
use crate::{BlockId, Body, Inst, InstId, InstKind, Value};

struct Flow<'a> {
    body: &'a Body,
    text: &'a str,
    predecessors: Edges,
    dominators: Dominators,
    block_of_inst: Vec<u32>,
}

pub fn check(body: &Body, text: &str) -> Fallible<()> {
    if is_straight(body) {
        return Ok(());
    }
    let mut edges = Vec::with_capacity(2 * body.blocks.len());
    let mut block_of_inst = Vec::with_capacity(body.insts.len());
    for (source, block) in (0..).zip(&body.blocks) {
        block_of_inst.resize(block.insts.end as usize, source);
        body.insts[block.insts.end as usize - 1].kind.for_each_successor(|target| edges.push((source, target.0)));
    }
    if let Some(&(source, _)) = edges.iter().find(|(_, target)| *target == 0) {
        let branch = &body.insts[body.blocks[source as usize].insts.end as usize - 1];
        return Err(Fault::invalid("nothing may branch to the entry block").at(branch.span));
    }
    check_landing_pads(body, &block_of_inst)?;
    let successors = Edges::new(body.blocks.len(), edges.iter().copied());
    let predecessors = Edges::new(body.blocks.len(), edges.iter().map(|&(source, target)| (target, source)));
    let dominators = Dominators::new(&successors, &predecessors);
    let flow = Flow { body, text, predecessors, dominators, block_of_inst };
    (0..).zip(&body.insts).try_for_each(|(id, inst)| flow.check_inst(id).map_err(|fault| fault.at(inst.span)))
}

/// A landing pad opens a block that only unwinding enters, and unwinding enters no other.
fn check_landing_pads(body: &Body, block_of_inst: &[u32]) -> Fallible<()> {
    let is_pad = |inst: &Inst| matches!(inst.kind, InstKind::LandingPad { .. });
    let mut opens_with_pad = Vec::new();
    for (index, inst) in body.insts.iter().enumerate().filter(|(_, inst)| is_pad(inst)) {
        let block = block_of_inst[index] as usize;
        let before = &body.insts[body.blocks[block].insts.start as usize..index];
        if block == 0 || !before.iter().all(|inst| matches!(inst.kind, InstKind::Phi(_))) {
            return Err(Fault::invalid("a `landingpad` must open a block that an `invoke` unwinds to").at(inst.span));
        }
        if body.personality.is_none() {
            return Err(Fault::invalid("a function with a `landingpad` needs a `personality`").at(inst.span));
        }
        opens_with_pad.resize(body.blocks.len(), false);
        opens_with_pad[block] = true;
    }
    for last in body.blocks.iter().map(|block| &body.insts[block.insts.end as usize - 1]) {
        let (mut edge, mut fits) = (0, true);
        last.kind.for_each_successor(|target| {
            let unwinds = edge == 1 && matches!(last.kind, InstKind::Invoke { .. });
            fits &= unwinds == (opens_with_pad.get(target.0 as usize) == Some(&true));
            edge += 1;
        });
        if !fits {
            let message = "an `invoke` must unwind to a `landingpad`, and nothing else may lead to one";
            return Err(Fault::invalid(message).at(last.span));
        }
    }
    Ok(())
}

/// A lone block that returns, with no phi or landing pad and every value made before it is used, needs no more checks.
fn is_straight(body: &Body) -> bool {
    let returns = body.insts.last().is_some_and(|last| matches!(last.kind, InstKind::Ret(_)));
    body.blocks.len() == 1
        && returns
        && (0..).zip(&body.insts).all(|(id, inst)| {
            let mut is_fine = !matches!(inst.kind, InstKind::Phi(_) | InstKind::LandingPad { .. });
            inst.kind.for_each_operand(|value| is_fine &= !matches!(value, Value::Inst(source) if source.0 >= id));
            is_fine
        })
}

impl Flow<'_> {
    fn block_name(&self, block: u32) -> String {
        display_name(self.body.blocks[block as usize].name, self.text)
    }

    fn check_inst(&self, id: u32) -> Fallible<()> {
        let block = self.block_of_inst[id as usize];
        let kind = &self.body.insts[id as usize].kind;
        let InstKind::Phi(entries) = kind else {
            let mut outcome = Ok(());
            kind.for_each_operand(|value| {
                if outcome.is_ok() {
                    outcome = self.check_use(value, block, id);
                }
            });
            return outcome;
        };
        let is_first = id == self.body.blocks[block as usize].insts.start;
        if !is_first && !matches!(self.body.insts[id as usize - 1].kind, InstKind::Phi(_)) {
            return Err(Fault::invalid("a `phi` must come before every other instruction of its block"));
        }
        self.check_entries(entries, block)?;
        // A phi reads its value at the end of the predecessor.
        let is_made_on_edge =
            |value, from: BlockId| self.invoked(value).is_some_and(|(home, normal)| (home, normal) == (from.0, block));
        (entries.iter().filter(|&&(value, from)| !is_made_on_edge(value, from)))
            .try_for_each(|&(value, from)| self.check_use(value, from.0, u32::MAX))
    }

    /// For the result of an `invoke`, the edge on which it comes to be.
    fn invoked(&self, value: Value) -> Option<(u32, u32)> {
        let Value::Inst(InstId(id)) = value else { return None };
        let InstKind::Invoke { normal, .. } = self.body.insts[id as usize].kind else { return None };
        Some((self.block_of_inst[id as usize], normal.0))
    }

    /// Whether `value` is there in `block`, before the instruction `position`.
    fn check_use(&self, value: Value, block: u32, position: u32) -> Fallible<()> {
        let Value::Inst(InstId(definition)) = value else { return Ok(()) };
        let home = self.block_of_inst[definition as usize];
        let available = match self.invoked(value) {
            Some((_, normal)) => {
                let is_no_way_in = |&from: &u32| {
                    from == home || self.dominators.dominates(normal, from) || !self.dominators.is_reachable(from)
                };
                self.dominators.dominates(normal, block) && self.predecessors.of(normal).iter().all(is_no_way_in)
            }
            None if home == block => definition < position,
            None => self.dominators.dominates(home, block),
        };
        if available || !self.dominators.is_reachable(block) {
            return Ok(());
        }
        let name = display_name(self.body.insts[definition as usize].name, self.text);
        Err(Fault::invalid(if home == block {
            format!("{name} is used before it is defined")
        } else {
            let (home, block) = (self.block_name(home), self.block_name(block));
            format!("{name} does not dominate this use: {block} can be reached without passing through {home}")
        }))
    }

    fn check_entries(&self, entries: &[(Value, BlockId)], block: u32) -> Fallible<()> {
        let mut sorted = smallvec::SmallVec::<[(Value, BlockId); 8]>::from_slice(entries);
        sorted.arrange_by_key(|(_, from)| from.0);
        // Edges were listed by their source, so these are sorted too.
        let predecessors = self.predecessors.of(block);
        let entry_at = |index: usize| sorted.get(index).map_or(u32::MAX, |(_, from)| from.0);
        let edge_at = |index: usize| predecessors.get(index).copied().unwrap_or(u32::MAX);
        if let Some(index) = (0..sorted.len().max(predecessors.len())).find(|&index| entry_at(index) != edge_at(index))
        {
            let from = entry_at(index).min(edge_at(index));
            let listed = sorted.iter().filter(|(_, block)| block.0 == from).count();
            let edges = predecessors.iter().filter(|&&block| block == from).count();
            let name = self.block_name(from);
            return Err(Fault::invalid(match (listed, edges) {
                (0, _) => format!("this `phi` has no entry for the predecessor {name}"),
                (_, 0) => format!("this `phi` has an entry for {name}, which is not a predecessor"),
                _ => format!("this `phi` needs one entry for each edge from {name}: {edges}, not {listed}"),
            }));
        }
        match sorted.windows(2).find(|pair| pair[0].1 == pair[1].1 && pair[0].0 != pair[1].0) {
            Some(pair) => {
                Err(Fault::invalid(format!("this `phi` has two values for {}", self.block_name(pair[0].1.0))))
            }
            None => Ok(()),
        }
    }
}
