//! When each instruction runs on a processor that starts each when it can.

use crate::dependence::Graph;
use crate::{Operation, Port, Ports, Run, ports};
use std::collections::VecDeque;

/// A timeline has so many rows at most, and so many iterations.
pub(crate) const MAX_RUNS: usize = 160;
pub(crate) const MAX_ITERATIONS: usize = 4;

pub(crate) fn shown_iterations(graph: &Graph) -> usize {
    if graph.is_loop { (MAX_RUNS / graph.operations.len()).clamp(1, MAX_ITERATIONS) } else { 1 }
}

/// The first iterations, from an empty processor. The oldest instruction has the first choice of ports.
pub(crate) fn timeline(graph: &Graph, width: u32, window: u32) -> Vec<Run> {
    let (count, iterations) = (graph.operations.len(), shown_iterations(graph));
    let (mut runs, mut bookings) = (Vec::<Run>::new(), Bookings::new(graph));
    // Micro-operations that have come in, and those still held, each with the cycle at which it may leave.
    let (mut taken, mut held) = (0, VecDeque::<u32>::new());
    for index in 0..(iterations * count).min(MAX_RUNS) {
        let (iteration, step) = (index / count, index % count);
        let operation = graph.operations[step];
        let excess = (held.len() + operation.micro_ops as usize).saturating_sub(window as usize).min(held.len());
        taken = held.drain(..excess).fold(taken, |taken, free| taken.max(free * width));
        let arrives = taken / width;
        taken += operation.micro_ops;
        let inputs = graph.edges[step].iter().filter_map(|edge| {
            let made = iteration.checked_sub(edge.is_carried.into())? * count + edge.from;
            Some(i64::from(runs.get(made)?.starts) + edge.delay)
        });
        let ready = inputs.fold(arrives.into(), i64::max) as u32;
        let starts = bookings.book(operation, ready);
        let ends = starts + operation.latency;
        let leaves = held.back().map_or(ends, |&last| last.max(ends));
        held.extend(std::iter::repeat_n(leaves, operation.micro_ops as usize));
        runs.push(Run { iteration: iteration as u32, step, arrives, ready, starts, ends });
    }
    runs
}

/// For each port, how many of it are taken in each cycle.
struct Bookings<'a> {
    ports: &'a [Port],
    taken: Vec<Vec<u32>>,
}

impl<'a> Bookings<'a> {
    fn new(graph: &Graph<'a>) -> Self {
        Self { ports: graph.model.ports, taken: vec![Vec::new(); graph.model.ports.len()] }
    }

    /// The least used of these that is free in a cycle.
    fn free(&self, set: Ports, cycle: u32) -> Option<usize> {
        let is_free = |&port: &usize| self.taken[port].get(cycle as usize).is_none_or(|&n| n < self.ports[port].count);
        ports::members(set).filter(is_free).min_by_key(|&port| self.taken[port].iter().sum::<u32>())
    }

    /// Gives the first cycle in which each demand finds a port. Its further cycles take the next that are free.
    fn book(&mut self, operation: &Operation, mut start: u32) -> u32 {
        while !operation.demands.iter().all(|demand| self.free(demand.ports, start).is_some()) {
            start += 1;
        }
        for demand in &operation.demands {
            let (mut cycle, mut left) = (start, demand.cycles);
            while left > 0 {
                if let Some(port) = self.free(demand.ports, cycle) {
                    let taken = &mut self.taken[port];
                    taken.resize(taken.len().max(cycle as usize + 1), 0);
                    (taken[cycle as usize], left) = (taken[cycle as usize] + 1, left - 1);
                }
                cycle += 1;
            }
        }
        start
    }
}
