//! Puts each block's selected nodes in order.
//!
//! Effects keep their order, and a value is computed when the first instruction needs it, which keeps few values
//! live. Flags are never kept across an instruction that writes them: what set them runs again instead.

mod inputs;
mod reasons;
mod study;

pub use inputs::{Input, for_each_input, is_emitted};
pub(crate) use reasons::{CONSTANT, RULES};

use crate::graph::{FLOATING, Graph, op};
use crate::journal::Journal;
use crate::rewrite::Builder;
use crate::target::{Machinery, Target};
use crate::view::View;
use reasons::{AT_ONCE, BEFORE_CALL, HUNGRY, Preference, SPARE};
use smallvec::SmallVec;
use std::ops::Range;
use study::Study;
use whyasm_ir::Arrange;
use whyasm_rules::{DecisionId, NodeId, Ty};

/// A node in its place. A constant, or an instruction whose flags are needed again, may come more than once, and each
/// time has a decision of its own.
pub(crate) type Step = (NodeId, Option<DecisionId>);

#[derive(Default)]
pub(crate) struct Schedule {
    steps: Vec<Step>,
    blocks: Vec<Range<u32>>,
}

impl Schedule {
    /// Empty until the function is scheduled.
    pub fn of(&self, block: u32) -> &[Step] {
        self.blocks.get(block as usize).map_or(&[], |range| &self.steps[range.start as usize..range.end as usize])
    }
}

#[derive(Default)]
pub(crate) struct Workspace {
    study: Study,
    /// The values of all blocks, as their blocks, positions and nodes.
    members: Vec<(u32, u32, NodeId)>,
    effects: Vec<NodeId>,
    passed: Vec<NodeId>,
    stack: Vec<NodeId>,
}

struct Scheduler<'s, 'a> {
    graph: &'s Graph,
    target: &'s dyn Target,
    journal: &'s mut Journal<'a>,
    study: &'s mut Study,
    stack: &'s mut Vec<NodeId>,
    block: u32,
    /// A new stretch starts with each block and after each call, so that constants are not kept across those.
    stretch: u32,
    /// The effect whose memory is current, and the instruction whose flags are.
    memory: Option<NodeId>,
    flags: Option<NodeId>,
    /// The latest position in the IR of what the block has so far.
    latest: u32,
    /// Those whose outcome is not yet known, the latest last.
    preferences: Vec<Preference>,
    steps: Vec<Step>,
}

pub(crate) fn schedule<T: Machinery>(cx: &mut Builder<T>, workspace: &mut Workspace) -> Schedule {
    cx.count_uses();
    let (graph, Workspace { study, members, effects, passed, stack }) = (&cx.graph, workspace);
    members.clear();
    study.make(graph, cx.target, &cx.uses, |id| {
        if graph[id].block != FLOATING && graph[id].ty != Ty::MEMORY {
            members.push((graph[id].block, graph.facts(id).position, id));
        }
    });
    members.arrange();
    let mut scheduler = Scheduler {
        graph,
        target: cx.target,
        journal: &mut cx.journal,
        study,
        stack,
        block: 0,
        stretch: 0,
        memory: None,
        flags: None,
        latest: 0,
        preferences: Vec::new(),
        steps: Vec::with_capacity(2 * members.len() + 16),
    };
    let mut blocks = vec![0..0; graph.blocks.len()];
    // Users come first, so that a block knows which of its values later blocks need.
    for &block in graph.order.iter().rev() {
        let [first, end] = [block, block + 1].map(|bound| members.partition_point(|member| member.0 < bound));
        let start = scheduler.steps.len() as u32;
        scheduler.schedule_block(block, &members[first..end], effects, passed);
        if scheduler.journal.settings.explain {
            scheduler.explain_constants(start as usize);
        }
        blocks[block as usize] = start..scheduler.steps.len() as u32;
    }
    Schedule { steps: scheduler.steps, blocks }
}

impl Scheduler<'_, '_> {
    fn schedule_block(
        &mut self,
        number: u32,
        members: &[(u32, u32, NodeId)],
        effects: &mut Vec<NodeId>,
        passed: &mut Vec<NodeId>,
    ) {
        let (graph, block) = (self.graph, &self.graph.blocks[number as usize]);
        let in_source_order = || members.iter().map(|&(_, _, id)| id);
        (self.block, self.flags, self.latest, self.stretch) = (number, None, 0, self.stretch + 1);
        effects.clear();
        effects.extend(std::iter::successors(Some(block.exit), |&effect| self.study[effect].memory));
        self.memory = effects.pop();
        effects.reverse();
        let terminator = if block.successors.len() == 1 { None } else { effects.pop() };
        passed.clear();
        block.successors.iter().for_each(|edge| self.study.values_in(graph, &edge.args, passed));
        passed.iter().for_each(|&value| self.study[value].is_live_out = true);

        let mut earlier = members.iter().peekable();
        for &effect in effects.iter() {
            let call = (graph[effect].op == op::CALL).then(|| graph.facts(effect).position);
            while let Some(&(_, _, id)) = earlier.next_if(|&&(_, position, _)| Some(position) < call) {
                self.keep_before_call(id);
            }
            self.place_effect(effect);
        }

        let last_setter = terminator.and_then(|terminator| self.study[terminator].flags);
        let live_out: SmallVec<[NodeId; 16]> = in_source_order().filter(|&id| self.study[id].is_live_out).collect();
        live_out.iter().chain(passed.iter()).filter(|&&id| Some(id) != last_setter).for_each(|&id| self.place(id));
        passed.iter().filter(|&&id| graph[id].block != number).for_each(|&id| self.place(id));
        if let Some(terminator) = terminator {
            self.place(terminator);
        }
        // A constant may have been left behind by a call of the runtime.
        passed.retain(|&id| !self.is_placed(id));
        if !passed.is_empty() {
            let terminator = terminator.and_then(|_| self.steps.pop());
            passed.iter().for_each(|&id| self.place(id));
            terminator.into_iter().for_each(|(terminator, _)| self.append_with_setters(terminator));
        }
    }

    fn keep_before_call(&mut self, id: NodeId) {
        let facts = &self.study[id];
        if facts.after > self.memory || facts.readers == 0 && !facts.is_live_out || self.is_placed(id) {
            return;
        }
        let is_news = op::is_instruction(self.graph[id].op);
        let reason = |view: View| {
            format!("{} belongs to an IR instruction that comes before the next call", view.phrase_for(id))
        };
        if !is_news || self.decide(&BEFORE_CALL, id, reason).is_some() {
            self.place(id);
        }
    }

    /// Places an effect, after everything that reads the memory that it may change.
    fn place_effect(&mut self, effect: NodeId) {
        if self.graph[effect].op != op::CALL {
            for index in 0..self.study.values(effect).len() {
                self.place(self.study.values(effect)[index]);
            }
        }
        let readers = self.memory.map(|memory| self.study[memory].memory_readers).unwrap_or_default();
        let is_due = |&reader: &NodeId| self.graph[reader].ty != Ty::FLAGS && !self.is_placed(reader);
        let mut readers: SmallVec<[NodeId; 16]> = self.study.readers(readers).filter(is_due).collect();
        readers.arrange_by_key(|&reader| (self.graph.facts(reader).position, reader));
        readers.into_iter().for_each(|reader| self.place(reader));
        self.place(effect);
        self.memory = Some(effect);
    }

    fn is_placed(&self, id: NodeId) -> bool {
        let (block, placed_in) = (self.graph[id].block, self.study[id].placed_in);
        if block == FLOATING { placed_in == self.stretch } else { block != self.block || placed_in != 0 }
    }

    /// The instruction that must run just before this one to set its flags, if they are not there.
    fn stale_setter(&self, id: NodeId) -> Option<NodeId> {
        self.study[id].flags.filter(|&setter| self.flags != Some(setter))
    }

    /// Places a node after all that it needs.
    fn place(&mut self, root: NodeId) {
        self.stack.push(root);
        while let Some(&id) = self.stack.last() {
            if self.is_placed(id) {
                self.study[id].is_live_out |= self.graph[id].block != self.block;
                self.stack.pop();
            } else if let Some(next) = self.next_operand(id).or_else(|| self.spared_reader(id)) {
                self.stack.push(next);
            } else {
                self.stack.pop();
                self.append_with_setters(id);
                let setter = self.flags.filter(|&setter| setter == id || self.study[id].flags == Some(setter));
                let reader = setter.and_then(|setter| self.flag_reader(setter));
                self.stack.extend(reader);
            }
        }
    }

    /// The operand to compute next, of an instruction or of those that set its flags. Constants go last.
    fn next_operand(&mut self, id: NodeId) -> Option<NodeId> {
        let (mut first, mut hungriest, mut member) = (None, None, Some(id));
        while let Some(user) = member {
            for &value in self.study.values(user).iter().filter(|&&value| !self.is_placed(value)) {
                let need = if self.graph[value].block == FLOATING { 0 } else { self.study[value].need };
                first = first.filter(|&(_, most)| most > 0 || need == 0).or(Some((value, need)));
                hungriest = hungriest.filter(|&(_, most)| most >= need).or(Some((value, need)));
            }
            member = self.stale_setter(user);
        }
        let ((first, few), (hungriest, many)) = first.zip(hungriest)?;
        // An argument or a parameter is there already, wherever it is placed.
        if first == hungriest || !op::is_instruction(self.graph[first].op) {
            return Some(hungriest);
        }
        let reason = |view: View| {
            format!(
                "{} takes about {many} registers to compute, and {} about {few}",
                view.phrase_for(hungriest),
                view.phrase_for(first)
            )
        };
        Some(if self.prefer(&HUNGRY, [hungriest, first], reason) { hungriest } else { first })
    }

    /// An instruction that can read the flags of `setter` now.
    fn flag_reader(&mut self, setter: NodeId) -> Option<NodeId> {
        let is_ready = |&reader: &NodeId| self.graph[reader].ty != Ty::MEMORY && self.is_ready(reader);
        let reader = self.study.readers(self.study[setter].flag_readers).find(is_ready)?;
        let reason = |view: View| {
            format!("{} reads the flags that {} has just set", view.phrase_for(reader), view.phrase_for(setter))
        };
        self.decide(&AT_ONCE, reader, reason).map(|_| reader)
    }

    /// Whether a node of this block could be placed now, with at most constants before it.
    fn is_ready(&self, id: NodeId) -> bool {
        let facts = &self.study[id];
        self.graph[id].block == self.block
            && facts.placed_in == 0
            && facts.after <= self.memory
            && facts.flags.is_none_or(|setter| self.flags == Some(setter))
            && self.study.values(id).iter().all(|&value| self.is_placed(value) || self.graph[value].block == FLOATING)
    }

    fn overwritten(&self, id: NodeId) -> Option<NodeId> {
        self.study.values(id).first().copied().filter(|_| self.study[id].traits.overwrites)
    }

    /// If `id` overwrites a value that one more instruction reads, that one goes first and saves a copy.
    fn spared_reader(&mut self, id: NodeId) -> Option<NodeId> {
        if std::mem::replace(&mut self.study[id].has_yielded, true) || self.study[id].flags.is_some() {
            return None;
        }
        let value =
            self.overwritten(id).filter(|&value| self.study[value].readers == 2 && !self.study[value].is_live_out)?;
        let spares = |&reader: &NodeId| {
            reader != id
                && self.graph[reader].ty.is_value()
                && self.overwritten(reader) != Some(value)
                && self.is_ready(reader)
        };
        let reader = self.study.readers(self.study[value].value_readers).take(8).find(spares)?;
        let reason = |view: View| {
            let (value, [reader, writer]) = (view.name_of(value), [reader, id].map(|node| view.phrase_for(node)));
            format!("{reader} reads {value}, which {writer} overwrites")
        };
        self.prefer(&SPARE, [reader, id], reason).then_some(reader)
    }

    fn append_with_setters(&mut self, id: NodeId) {
        if self.stale_setter(id).is_none() {
            return self.append(id, None);
        }
        let group: SmallVec<[NodeId; 4]> = std::iter::successors(Some(id), |&id| self.stale_setter(id)).collect();
        for pair in group.windows(2).rev() {
            let decision = if self.journal.settings.explain { self.explain_repetition(pair[1], pair[0]) } else { None };
            self.append(pair[1], decision);
        }
        self.append(id, None);
    }

    fn append(&mut self, id: NodeId, decision: Option<DecisionId>) {
        let is_first = !self.is_placed(id);
        for index in 0..self.study.values(id).len() {
            let value = self.study.values(id)[index];
            let facts = &mut self.study[value];
            facts.readers = facts.readers.saturating_sub(is_first.into());
            facts.is_live_out |= self.graph[value].block != self.block;
        }
        let facts = &mut self.study[id];
        if is_first {
            facts.placed_in = self.stretch;
        }
        let writes_flags = facts.traits.writes_flags;
        self.steps.push((id, decision));
        if is_first && self.journal.settings.explain {
            self.explain_place(id);
        }
        if self.graph[id].op == op::CALL {
            (self.flags, self.stretch) = (None, self.stretch + 1);
        } else if writes_flags {
            self.flags = Some(id);
        }
    }
}
