//! Which instruction of a path waits for which, within an iteration and from one to the next.

use crate::code::MEMORY;
use crate::{Dependence, Model, Operation, Read, Register};
use rustc_hash::FxHashMap;

/// So many places in memory are followed at a time.
const MAX_PLACES: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub from: usize,
    pub register: Register,
    /// The least time between the two starts. It is negative if the reader has other work to do first.
    pub delay: i64,
    pub is_carried: bool,
    /// Both are in one packet.
    pub is_new: bool,
}

pub(crate) struct Graph<'a> {
    pub model: &'a Model,
    pub operations: &'a [&'a Operation],
    /// What each waits for.
    pub edges: Vec<Vec<Edge>>,
    pub is_loop: bool,
}

#[derive(Clone, Copy)]
struct Writer {
    step: usize,
    latency: u32,
    round: u32,
}

#[derive(Default)]
struct Writers {
    registers: FxHashMap<Register, Writer>,
    /// The stores whose places can still be named, the latest last, each with its offset from what its anchor is now.
    stores: Vec<(Writer, i64)>,
}

impl Writers {
    fn edge(&self, read: Read, round: u32) -> Option<Edge> {
        let writer = self.registers.get(&read.register)?;
        let delay = if read.is_new { 0 } else { i64::from(writer.latency) - i64::from(read.slack) };
        let is_carried = writer.round < round;
        Some(Edge { from: writer.step, register: read.register, delay, is_carried, is_new: read.is_new })
    }

    fn stored(&self, operation: &Operation, operations: &[&Operation], round: u32) -> Option<Edge> {
        let load = operation.access.as_ref().filter(|access| access.loads)?;
        let is_same = |(store, offset): &&(Writer, i64)| {
            *offset == load.offset && operations[store.step].access.as_ref().is_some_and(|it| it.anchor == load.anchor)
        };
        let Writer { step, latency, round: then } = self.stores.iter().rfind(is_same)?.0;
        let register = MEMORY + step as Register;
        let delay = i64::from(latency) - i64::from(load.shortcut);
        Some(Edge { from: step, register, delay, is_carried: then < round, is_new: false })
    }

    fn write(&mut self, step: usize, operations: &[&Operation], round: u32) {
        let operation = operations[step];
        if let Some(access) = operation.access.as_ref().filter(|access| access.stores) {
            self.stores.drain(..self.stores.len().saturating_sub(MAX_PLACES - 1));
            self.stores.push((Writer { step, latency: operation.latency, round }, access.offset));
        }
        for write in &operation.writes {
            self.registers.insert(write.register, Writer { step, latency: write.latency, round });
            let stride = operation.stride.filter(|stride| stride.0 == write.register);
            self.stores.retain_mut(|(store, offset)| {
                let parts = operations[store.step].access.iter().flat_map(|access| &access.registers);
                parts.filter(|part| part.0 == write.register).all(|&(_, factor)| {
                    stride.inspect(|stride| *offset = offset.wrapping_sub(factor.wrapping_mul(stride.1))).is_some()
                })
            });
        }
    }
}

impl<'a> Graph<'a> {
    /// A loop is gone through twice, so that the second round meets what the first has left.
    pub fn of(operations: &'a [&'a Operation], is_loop: bool, model: &'a Model) -> Self {
        let mut graph = Self { model, operations, edges: vec![Vec::new(); operations.len()], is_loop };
        let (mut writers, packets) = (Writers::default(), graph.packets());
        for (round, packet) in (0..=u32::from(is_loop)).flat_map(|round| packets.iter().map(move |it| (round, it))) {
            let reads = |step: usize, is_new| operations[step].reads.iter().filter(move |read| read.is_new == is_new);
            for step in packet.clone() {
                let old = reads(step, false).filter_map(|&read| writers.edge(read, round));
                graph.edges[step] = old.chain(writers.stored(operations[step], operations, round)).collect();
            }
            packet.clone().for_each(|step| writers.write(step, operations, round));
            for step in packet.clone() {
                let edges = &mut graph.edges[step];
                edges.extend(reads(step, true).filter_map(|&read| writers.edge(read, round)));
                // Of the values that one instruction hands another, only the latest matters.
                edges.sort_by_key(|edge| (edge.from, edge.is_carried, -edge.delay));
                edges.dedup_by_key(|edge| (edge.from, edge.is_carried));
            }
        }
        graph
    }

    /// The steps that start together.
    pub fn packets(&self) -> Vec<std::ops::Range<usize>> {
        let mut end = 0;
        let next = |packet: &[&Operation]| {
            end += packet.len();
            end - packet.len()..end
        };
        self.operations.chunk_by(|_, next| next.joins).map(next).collect()
    }

    pub fn name_of(&self, register: Register) -> String {
        let store = register.checked_sub(MEMORY).and_then(|step| self.operations[step as usize].access.as_ref());
        store.map_or_else(|| (self.model.register_name)(register), |access| format!("memory at {}", access.text))
    }

    pub fn dependence(&self, edge: &Edge) -> Dependence {
        let (from, is_carried) = (edge.from, edge.is_carried);
        Dependence { from, through: self.name_of(edge.register), is_carried, is_critical: false }
    }
}
