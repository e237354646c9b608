//! Puts each block's selected nodes in order.
//!
//! Effects keep their order, and a value is computed when the first instruction needs it, which keeps few values
//! live. Flags are never kept across an instruction that writes them: what set them runs again instead.

use crate::graph::{FLOATING, Graph, op};
use crate::rewrite::Lowering;
use crate::target::Target;
use smallvec::{SmallVec, smallvec};
use whyasm_rules::{NodeId, Ty};

/// What an instruction depends on, seen through addresses, views and projections.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub values: SmallVec<[NodeId; 3]>,
    /// The instruction whose flags it reads.
    pub flags: Option<NodeId>,
    /// The effect whose memory it reads or follows.
    pub memory: Option<NodeId>,
}

impl Inputs {
    pub fn of(graph: &Graph, target: &dyn Target, id: NodeId) -> Self {
        let mut inputs = Self::default();
        graph[id].operands.iter().for_each(|&operand| inputs.add(graph, target, operand));
        inputs
    }

    fn add(&mut self, graph: &Graph, target: &dyn Target, id: NodeId) {
        let node = &graph[id];
        match node.op {
            op::RESULT => self.values.push(node.operands[0]),
            op::FLAGS => self.flags = Some(node.operands[0]),
            _ if !is_emitted(graph, target, id) => {
                node.operands.iter().for_each(|&operand| self.add(graph, target, operand))
            }
            _ if node.ty == Ty::FLAGS => self.flags = Some(id),
            _ if node.ty == Ty::MEMORY => self.memory = Some(id),
            _ => self.values.push(id),
        }
    }
}

/// Whether a node has a place of its own in the code, rather than being a part or a view of another.
pub fn is_emitted(graph: &Graph, target: &dyn Target, id: NodeId) -> bool {
    let op = graph[id].op;
    if op::is_instruction(op) { !target.traits(op).is_operand } else { op.0 < op::RESULT.0 }
}

#[derive(Default)]
struct Facts {
    inputs: Inputs,
    /// The latest effect of its block that it depends on.
    after: Option<NodeId>,
    /// An estimate of the registers that computing it takes.
    need: u32,
    /// How many slow instructions of its block it must wait for, one after another.
    delays: u32,
    /// How many instructions that are not yet placed read its value.
    readers: u32,
    /// Another block, or an edge, needs its value.
    is_live_out: bool,
    /// It has let another instruction go first, which it does only once so that two cannot wait for each other.
    has_yielded: bool,
    /// The stretch of code in which it was last placed. A floating node is placed once in each stretch.
    placed_in: u32,
}

struct Scheduler<'a> {
    graph: &'a Graph,
    target: &'a dyn Target,
    facts: Vec<Facts>,
    /// Pairs of a node and one that depends on it, sorted: for memory, for flags and for values.
    memory_readers: Vec<(NodeId, NodeId)>,
    flag_readers: Vec<(NodeId, NodeId)>,
    value_readers: Vec<(NodeId, NodeId)>,
    early_bytes: u32,
    block: u32,
    /// A new stretch starts with each block and after each call, so that constants are not kept across those.
    stretch: u32,
    /// The effect whose memory is current, and the instruction whose flags are.
    memory: Option<NodeId>,
    flags: Option<NodeId>,
    order: Vec<NodeId>,
}

/// For each block, its nodes in order. A node comes more than once if its flags are needed again.
pub(crate) fn schedule(cx: &mut Lowering) -> Vec<Vec<NodeId>> {
    let uses = cx.graph.prune();
    let graph = &cx.graph;
    let mut scheduler = Scheduler {
        graph,
        target: cx.target,
        facts: std::iter::repeat_with(Facts::default).take(uses.len()).collect(),
        memory_readers: Vec::with_capacity(16),
        flag_readers: Vec::new(),
        value_readers: Vec::with_capacity(uses.len()),
        early_bytes: cx.habits.early_bytes,
        block: 0,
        stretch: 0,
        memory: None,
        flags: None,
        order: Vec::new(),
    };
    let mut members = vec![Vec::new(); graph.blocks.len()];
    members[0].reserve(uses.len() / 2);
    for id in (0..uses.len() as u32).map(NodeId).filter(|&id| uses[id.index()] > 0 && is_emitted(graph, cx.target, id))
    {
        scheduler.study(id);
        if graph[id].block != FLOATING && graph[id].ty != Ty::MEMORY {
            members[graph[id].block as usize].push(id);
        }
    }
    for list in [&mut scheduler.memory_readers, &mut scheduler.flag_readers, &mut scheduler.value_readers] {
        list.sort_unstable();
    }
    // Users come first, so that a block knows which of its values later blocks need.
    for &block in graph.order.iter().rev() {
        members[block as usize] = scheduler.schedule_block(block, std::mem::take(&mut members[block as usize]));
    }
    members
}

fn paired_with(pairs: &[(NodeId, NodeId)], key: NodeId) -> impl Iterator<Item = NodeId> {
    pairs[pairs.partition_point(|&(first, _)| first < key)..]
        .iter()
        .take_while(move |&&(first, _)| first == key)
        .map(|&(_, second)| second)
}

impl Scheduler<'_> {
    fn study(&mut self, id: NodeId) {
        let (node, mut inputs) = (&self.graph[id], Inputs::of(self.graph, self.target, id));
        // What sets flags may run again just before their reader, which therefore needs all that it needs.
        if let Some(setter) = inputs.flags {
            self.flag_readers.push((setter, id));
            inputs.memory = inputs.memory.or(self.facts[setter.index()].inputs.memory);
        }
        let mut needs: SmallVec<[u32; 4]> = SmallVec::new();
        let (mut after, mut delays) = (inputs.memory, 0);
        for &input in inputs.values.iter().chain(&inputs.flags) {
            if self.graph[input].block == node.block {
                needs.push(self.facts[input.index()].need);
                delays = delays.max(self.facts[input.index()].delays + u32::from(self.is_slow(input)));
                after = after.max(if self.graph[input].ty == Ty::MEMORY {
                    Some(input)
                } else {
                    self.facts[input.index()].after
                });
            }
        }
        for &value in &inputs.values {
            self.facts[value.index()].readers += 1;
            self.value_readers.push((value, id));
        }
        needs.sort_unstable_by(|a, b| b.cmp(a));
        let need = needs.iter().zip(0..).map(|(need, held)| need + held).max().unwrap_or(1);
        self.memory_readers.extend(inputs.memory.filter(|_| node.ty != Ty::MEMORY).map(|memory| (memory, id)));
        let facts = &mut self.facts[id.index()];
        (facts.inputs, facts.after, facts.need, facts.delays) = (inputs, after, need, delays);
    }

    fn is_slow(&self, id: NodeId) -> bool {
        self.early_bytes > 0 && op::is_instruction(self.graph[id].op) && self.target.traits(self.graph[id].op).is_slow
    }

    /// Starts the slow instructions that memory now allows, which are at the end of the list, so that they overlap.
    fn start_early(&mut self, slow: &mut Vec<NodeId>) {
        let mut room = self.early_bytes;
        while let Some(id) = slow.pop_if(|id| self.facts[id.index()].after <= self.memory) {
            room = room.saturating_sub(self.graph[id].ty.bytes().max(4));
            if room > 0 {
                self.place(id);
            }
        }
    }

    fn schedule_block(&mut self, number: u32, mut in_source_order: Vec<NodeId>) -> Vec<NodeId> {
        let (graph, block) = (self.graph, &self.graph.blocks[number as usize]);
        (self.block, self.flags, self.stretch) = (number, None, self.stretch + 1);
        self.order.reserve(in_source_order.len() + 16);
        let mut effects: SmallVec<[NodeId; 16]> =
            std::iter::successors(Some(block.exit), |effect| self.facts[effect.index()].inputs.memory).collect();
        self.memory = effects.pop();
        effects.reverse();
        let terminator = if block.successors.len() == 1 { None } else { effects.pop() };
        let mut passed = Inputs::default();
        block.successors.iter().flat_map(|edge| &edge.args).for_each(|&arg| passed.add(graph, self.target, arg));
        passed.values.iter().for_each(|value| self.facts[value.index()].is_live_out = true);

        in_source_order.sort_by_key(|&id| graph.facts(id).position);
        let mut slow: Vec<NodeId> = in_source_order.iter().copied().filter(|&id| self.is_slow(id)).collect();
        slow.sort_by_key(|id| (self.facts[id.index()].after.max(self.memory), self.facts[id.index()].delays));
        slow.reverse();
        self.start_early(&mut slow);
        let mut earlier = in_source_order.iter().copied().peekable();
        for effect in effects {
            // What the source computes before a call stays before it, or all of its operands would cross the call.
            while let Some(id) = earlier
                .next_if(|&id| graph[effect].op == op::CALL && graph.facts(id).position < graph.facts(effect).position)
            {
                let facts = &self.facts[id.index()];
                if facts.after <= self.memory && (facts.readers > 0 || facts.is_live_out) {
                    self.place(id);
                }
            }
            self.place_effect(effect);
            self.start_early(&mut slow);
        }

        let last_setter = terminator.and_then(|terminator| self.facts[terminator.index()].inputs.flags);
        let live_out: Vec<NodeId> =
            in_source_order.iter().copied().filter(|id| self.facts[id.index()].is_live_out).collect();
        live_out.iter().chain(&passed.values).filter(|&&id| Some(id) != last_setter).for_each(|&id| self.place(id));
        passed.values.iter().filter(|&&id| graph[id].block != number).for_each(|&id| self.place(id));
        if let Some(terminator) = terminator {
            self.place(terminator);
        }
        // A constant may have been left behind by a call of the runtime.
        let missing: Vec<NodeId> = passed.values.iter().copied().filter(|&id| !self.is_placed(id)).collect();
        if !missing.is_empty() {
            let terminator = terminator.and_then(|_| self.order.pop());
            missing.into_iter().for_each(|id| self.place(id));
            let group = terminator.map(|terminator| self.with_setters(terminator)).unwrap_or_default();
            group.iter().rev().for_each(|&member| self.append(member));
        }
        std::mem::take(&mut self.order)
    }

    /// Places an effect, after everything that reads the memory that it may change.
    fn place_effect(&mut self, effect: NodeId) {
        let readers: SmallVec<[NodeId; 16]> =
            self.memory.into_iter().flat_map(|memory| paired_with(&self.memory_readers, memory)).collect();
        if self.graph[effect].op != op::CALL {
            for index in 0..self.facts[effect.index()].inputs.values.len() {
                self.place(self.facts[effect.index()].inputs.values[index]);
            }
        }
        for reader in readers.into_iter().filter(|&reader| self.graph[reader].ty != Ty::FLAGS) {
            self.place(reader);
        }
        self.place(effect);
        self.memory = Some(effect);
    }

    fn is_placed(&self, id: NodeId) -> bool {
        let (block, placed_in) = (self.graph[id].block, self.facts[id.index()].placed_in);
        if block == FLOATING { placed_in == self.stretch } else { block != self.block || placed_in != 0 }
    }

    /// The instruction and those that must run just before it to set its flags, last first.
    fn with_setters(&self, id: NodeId) -> SmallVec<[NodeId; 2]> {
        let stale_setter =
            |id: &NodeId| self.facts[id.index()].inputs.flags.filter(|&setter| self.flags != Some(setter));
        std::iter::successors(Some(id), stale_setter).collect()
    }

    /// Places a node after all that it needs.
    fn place(&mut self, root: NodeId) {
        let mut stack: SmallVec<[NodeId; 16]> = smallvec![root];
        while let Some(&id) = stack.last() {
            if self.is_placed(id) {
                self.facts[id.index()].is_live_out |= self.graph[id].block != self.block;
                stack.pop();
                continue;
            }
            let group = self.with_setters(id);
            let mut waiting: SmallVec<[NodeId; 4]> = SmallVec::new();
            for &member in &group {
                waiting.extend(
                    self.facts[member.index()].inputs.values.iter().copied().filter(|&value| !self.is_placed(value)),
                );
            }
            // The hungriest operand goes first, while the most registers are free, and constants go last.
            let hunger =
                |&value: &NodeId| if self.graph[value].block == FLOATING { 0 } else { self.facts[value.index()].need };
            if let Some(next) = waiting.iter().rev().copied().max_by_key(hunger).or_else(|| self.spared_reader(id)) {
                stack.push(next);
                continue;
            }
            group.iter().rev().for_each(|&member| self.append(member));
            let is_ready = |reader: &NodeId| self.graph[*reader].ty != Ty::MEMORY && self.is_ready(*reader);
            let reader = paired_with(&self.flag_readers, id).find(is_ready);
            stack.pop();
            stack.extend(reader);
        }
    }

    /// Whether a node of this block could be placed now, with at most constants before it.
    fn is_ready(&self, id: NodeId) -> bool {
        let facts = &self.facts[id.index()];
        self.graph[id].block == self.block
            && !self.is_placed(id)
            && facts.after <= self.memory
            && facts.inputs.flags.is_none_or(|setter| self.flags == Some(setter))
            && facts.inputs.values.iter().all(|&value| self.is_placed(value) || self.graph[value].block == FLOATING)
    }

    /// If `id` overwrites a value that one more instruction reads, that one goes first and saves a copy.
    fn spared_reader(&mut self, id: NodeId) -> Option<NodeId> {
        if std::mem::replace(&mut self.facts[id.index()].has_yielded, true) {
            return None;
        }
        let overwritten = |id: NodeId| {
            let op = self.graph[id].op;
            self.facts[id.index()]
                .inputs
                .values
                .first()
                .copied()
                .filter(|_| op::is_instruction(op) && self.target.traits(op).overwrites)
        };
        let value = overwritten(id)
            .filter(|value| self.facts[value.index()].readers == 2 && !self.facts[value.index()].is_live_out)?;
        let spares = |&reader: &NodeId| {
            self.graph[reader].ty.is_value() && overwritten(reader) != Some(value) && self.is_ready(reader)
        };
        paired_with(&self.value_readers, value)
            .take(8)
            .filter(|&reader| reader != id && self.facts[id.index()].inputs.flags.is_none())
            .find(spares)
    }

    fn append(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let is_first = !self.is_placed(id);
        for index in 0..self.facts[id.index()].inputs.values.len() {
            let value = self.facts[id.index()].inputs.values[index];
            let facts = &mut self.facts[value.index()];
            facts.readers = facts.readers.saturating_sub(is_first.into());
            facts.is_live_out |= self.graph[value].block != self.block;
        }
        if is_first {
            self.facts[id.index()].placed_in = self.stretch;
        }
        self.order.push(id);
        if node.op == op::CALL {
            (self.flags, self.stretch) = (None, self.stretch + 1);
        } else if op::is_instruction(node.op) && self.target.traits(node.op).writes_flags {
            self.flags = Some(id);
        }
    }
}
