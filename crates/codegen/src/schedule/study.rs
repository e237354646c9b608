//! What the scheduler knows of each instruction before it places any.

use super::inputs::{Input, for_each_input};
use crate::graph::{Graph, op};
use crate::target::{Target, Traits};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use whyasm_ir::Arrange;
use whyasm_rules::{NodeId, Ty};

/// The first and the last link of a list of readers, in the order of their nodes. Link 0 ends it.
#[derive(Clone, Copy, Default)]
pub(super) struct Readers(u32, u32);

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub traits: Traits,
    /// Where the values that it reads lie in `Study::values`.
    values: (u32, u32),
    /// The instruction whose flags it reads, and the effect whose memory it reads or follows.
    pub flags: Option<NodeId>,
    pub memory: Option<NodeId>,
    /// The latest effect of its block that it depends on.
    pub after: Option<NodeId>,
    /// An estimate of the registers that computing it takes.
    pub need: u32,
    pub value_readers: Readers,
    pub flag_readers: Readers,
    pub memory_readers: Readers,
    /// How many instructions that are not yet placed read its value.
    pub readers: u32,
    /// Another block, or an edge, needs its value.
    pub is_live_out: bool,
    /// It has let another instruction go first, which it does only once so that two cannot wait for each other.
    pub has_yielded: bool,
    /// It was put off for a reader, and none has come yet. It is kept only to explain.
    pub is_late: bool,
    /// The stretch of code in which it was last placed. A floating node is placed once in each stretch.
    pub placed_in: u32,
}

#[derive(Default)]
pub(super) struct Study {
    /// For each node, the index of its facts; 0 for one that is dead or has no place of its own.
    numbers: Vec<u32>,
    facts: Vec<Facts>,
    values: Vec<NodeId>,
    links: Vec<(NodeId, u32)>,
}

impl Index<NodeId> for Study {
    type Output = Facts;

    fn index(&self, id: NodeId) -> &Facts {
        &self.facts[self.numbers[id.index()] as usize]
    }
}

impl IndexMut<NodeId> for Study {
    fn index_mut(&mut self, id: NodeId) -> &mut Facts {
        &mut self.facts[self.numbers[id.index()] as usize]
    }
}

impl Study {
    /// Studies the live nodes, and shows `visit` each that has a place in the code.
    pub fn make(&mut self, graph: &Graph, target: &impl Target, uses: &[u32], mut visit: impl FnMut(NodeId)) {
        self.numbers.clear();
        self.numbers.resize(uses.len(), 0);
        self.values.clear();
        self.facts.clear();
        self.facts.push(Facts::default());
        self.links.clear();
        self.links.push((NodeId(0), 0));
        for (id, _) in (0..).map(NodeId).zip(uses).filter(|&(_, &uses)| uses > 0) {
            let op = graph[id].op;
            let traits = if op::is_instruction(op) { target.traits(op) } else { Traits::default() };
            if !traits.is_operand && (op::is_instruction(op) || op.0 < op::RESULT.0) {
                self.add(graph, id, traits);
                visit(id);
            }
        }
    }

    fn add(&mut self, graph: &Graph, id: NodeId, traits: Traits) {
        let (node, first) = (&graph[id], self.values.len());
        let (Self { numbers, values, .. }, mut facts) = (&mut *self, Facts { traits, need: 1, ..Facts::default() });
        for_each_input(graph, &node.operands, &|id| numbers[id.index()] != 0, &mut |input| match input {
            Input::Value(value) => values.push(value),
            Input::Flags(setter) => facts.flags = Some(setter),
            Input::Memory(effect) => facts.memory = Some(effect),
        });
        facts.values = (first as u32, self.values.len() as u32);
        // What sets flags may run again just before their reader, which therefore needs all that it needs.
        if let Some(setter) = facts.flags {
            self.link(setter, |facts| &mut facts.flag_readers, id);
            facts.memory = facts.memory.or(self[setter].memory);
        }
        facts.after = facts.memory;
        let mut needs: SmallVec<[u32; 8]> = SmallVec::new();
        for &input in self.values[first..].iter().chain(&facts.flags) {
            if graph[input].block == node.block {
                let own = &self[input];
                needs.push(own.need);
                facts.after = facts.after.max(if graph[input].ty == Ty::MEMORY { Some(input) } else { own.after });
            }
        }
        needs.arrange_by_key(|&need| std::cmp::Reverse(need));
        facts.need = needs.iter().zip(0..).map(|(need, held)| need + held).max().unwrap_or(1);
        for index in first..self.values.len() {
            let value = self.values[index];
            self[value].readers += 1;
            self.link(value, |facts| &mut facts.value_readers, id);
        }
        if let Some(effect) = facts.memory.filter(|_| node.ty != Ty::MEMORY) {
            self.link(effect, |facts| &mut facts.memory_readers, id);
        }
        self.numbers[id.index()] = self.facts.len() as u32;
        self.facts.push(facts);
    }

    fn link(&mut self, node: NodeId, list: fn(&mut Facts) -> &mut Readers, reader: NodeId) {
        let new = self.links.len() as u32;
        self.links.push((reader, 0));
        let Readers(first, last) = list(&mut self[node]);
        match std::mem::replace(last, new) {
            0 => *first = new,
            before => self.links[before as usize].1 = new,
        }
    }

    pub fn readers(&self, Readers(first, _): Readers) -> impl Iterator<Item = NodeId> {
        let mut next = first;
        std::iter::from_fn(move || {
            let reader;
            (reader, next) = *self.links.get(next as usize).filter(|_| next != 0)?;
            Some(reader)
        })
    }

    pub fn values(&self, id: NodeId) -> &[NodeId] {
        let (first, end) = self[id].values;
        &self.values[first as usize..end as usize]
    }

    /// The values that these operands stand for.
    pub fn values_in(&self, graph: &Graph, operands: &[NodeId], found: &mut Vec<NodeId>) {
        for_each_input(graph, operands, &|id| self.numbers[id.index()] != 0, &mut |input| {
            if let Input::Value(value) = input {
                found.push(value);
            }
        });
    }
}
