//! The longest chains of results: from start to end, and round a loop.

use crate::dependence::{Edge, Graph};

/// A step, and the place of an edge among its inputs.
pub(crate) type Link = (usize, usize);

pub(crate) struct Chain {
    /// In the order in which they run. One that goes round starts with a carried edge.
    pub links: Vec<Link>,
    /// Where a chain from start to end begins, and the cycle in which the front end gets there.
    pub first: Option<usize>,
    pub start: u32,
    /// That wait included.
    pub latency: u32,
    /// How many it takes to come round.
    pub iterations: u32,
}

impl Chain {
    pub fn cycles(&self) -> f64 {
        f64::from(self.latency) / f64::from(self.iterations)
    }

    /// Each step, with the cycles that it adds.
    pub fn parts<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (usize, i64)> {
        let latency = |step: usize| i64::from(graph.operations[step].latency);
        let added = move |&(step, input): &Link| {
            let edge = graph.edges[step][input];
            (step, latency(step) + edge.delay - latency(edge.from))
        };
        self.first.map(|step| (step, latency(step))).into_iter().chain(self.links.iter().map(added))
    }
}

/// The critical path of code that runs once, and whose micro-operations come in `width` a cycle. It ends in a result
/// or a store, as a jump keeps nothing waiting.
pub(crate) fn critical_path(graph: &Graph, width: u32) -> Option<Chain> {
    let (mut starts, mut inputs, mut taken) = (Vec::<i64>::new(), Vec::new(), 0);
    for (edges, operation) in graph.edges.iter().zip(graph.operations) {
        let arrives = i64::from(taken / width);
        taken += operation.micro_ops;
        let ready = edges.iter().map(|edge| starts[edge.from] + edge.delay).enumerate();
        let latest = ready.max_by_key(|&(_, time)| time).filter(|&(_, time)| time >= arrives);
        starts.push(latest.map_or(arrives, |(_, time)| time));
        inputs.push(latest.map(|(input, _)| input));
    }
    let yields = |&step: &usize| {
        let operation = graph.operations[step];
        !operation.writes.is_empty() || operation.access.iter().any(|access| access.stores)
    };
    let end_of = |step: usize| starts[step] + i64::from(graph.operations[step].latency);
    let last = (0..starts.len()).filter(yields).max_by_key(|&step| end_of(step))?;
    let (mut links, mut step) = (Vec::new(), last);
    while let Some(input) = inputs[step] {
        links.push((step, input));
        step = graph.edges[step][input].from;
    }
    links.reverse();
    Some(Chain { links, first: Some(step), start: starts[step] as u32, latency: end_of(last) as u32, iterations: 1 })
}

/// The cycle of dependences that takes the most time for each iteration.
pub(crate) fn carried(graph: &Graph) -> Option<Chain> {
    let mut best = None;
    while let Some(slower) = slower_than(graph, best.as_ref()) {
        best = Some(slower);
    }
    best
}

/// With each carried edge shortened by the time to beat, a slower cycle is one whose length stays positive. Longest
/// paths then never settle, and their last edges close that cycle.
fn slower_than(graph: &Graph, known: Option<&Chain>) -> Option<Chain> {
    let (latency, iterations) = known.map_or((0, 1), |chain| (i64::from(chain.latency), i64::from(chain.iterations)));
    let weight = |edge: &Edge| edge.delay * iterations - if edge.is_carried { latency } else { 0 };
    let (mut lengths, mut inputs) = (vec![0; graph.edges.len()], vec![None; graph.edges.len()]);
    loop {
        let mut has_grown = false;
        for (step, edges) in graph.edges.iter().enumerate() {
            for (input, edge) in edges.iter().enumerate() {
                let length = lengths[edge.from] + weight(edge);
                if length > lengths[step] {
                    (lengths[step], inputs[step], has_grown) = (length, Some(input), true);
                }
            }
        }
        if let cycle @ Some(_) = cycle_among(graph, &inputs) {
            return cycle;
        }
        has_grown.then_some(())?;
    }
}

/// Each step has one chosen input at most.
fn cycle_among(graph: &Graph, inputs: &[Option<usize>]) -> Option<Chain> {
    let before = |step: usize| Some(graph.edges[step][inputs[step]?].from);
    let mut reached_from = vec![usize::MAX; inputs.len()];
    let member = (0..inputs.len()).find_map(|start| {
        let mut step = start;
        while reached_from[step] == usize::MAX {
            reached_from[step] = start;
            step = before(step)?;
        }
        (reached_from[step] == start).then_some(step)
    })?;
    let steps = std::iter::successors(Some(member), |&step| before(step).filter(|&step| step != member));
    let mut links: Vec<Link> = steps.filter_map(|step| Some((step, inputs[step]?))).collect();
    links.reverse();
    let edge = |&(step, input): &Link| graph.edges[step][input];
    let start = links.iter().enumerate().filter(|(_, link)| edge(link).is_carried).min_by_key(|(_, link)| link.0)?.0;
    links.rotate_left(start);
    let latency = links.iter().map(|link| edge(link).delay).sum::<i64>() as u32;
    let iterations = links.iter().filter(|link| edge(link).is_carried).count() as u32;
    Some(Chain { links, first: None, start: 0, latency, iterations })
}
