//! Dominance by Lengauer and Tarjan's algorithm, which is near-linear on every graph. No step recurses.

const NONE: u32 = u32::MAX;

/// The edges of a graph, grouped by the node that they leave and otherwise in their given order.
pub struct Edges {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Edges {
    pub fn new(nodes: usize, edges: impl DoubleEndedIterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|(source, _)| starts[source as usize] += 1);
        (1..=nodes).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![0; starts[nodes] as usize];
        for (source, target) in edges.rev() {
            starts[source as usize] -= 1;
            targets[starts[source as usize] as usize] = target;
        }
        Self { starts, targets }
    }

    pub fn of(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

pub struct Dominators {
    /// For each node, the interval that its subtree takes in a walk of the dominator tree; empty if unreachable.
    intervals: Vec<(u32, u32)>,
    parents: Vec<u32>,
}

impl Dominators {
    /// Node 0 is the entry.
    pub fn new(successors: &Edges, predecessors: &Edges) -> Self {
        let search = DepthFirst::new(successors);
        let immediate = immediate_dominators(&search, predecessors);
        let mut sizes = vec![1; immediate.len()];
        (1..immediate.len()).rev().for_each(|number| sizes[immediate[number]] += sizes[number]);

        // A dominator is found before the nodes it dominates, so one pass hands out nested intervals.
        let mut intervals = vec![(0, 0); search.number_of.len()];
        let mut parents = vec![0; intervals.len()];
        let mut next_free = vec![0; immediate.len()];
        for (number, &node) in search.nodes.iter().enumerate() {
            let start = next_free[immediate[number]];
            next_free[immediate[number]] += sizes[number];
            next_free[number] = start + 1;
            intervals[node as usize] = (start, start + sizes[number]);
            parents[node as usize] = search.nodes[immediate[number]];
        }
        Self { intervals, parents }
    }

    /// The immediate dominator of a reachable node. The entry is its own.
    pub fn parent(&self, node: u32) -> u32 {
        self.parents[node as usize]
    }

    pub fn is_reachable(&self, node: u32) -> bool {
        self.intervals[node as usize].1 > 0
    }

    /// For a reachable `node`.
    pub fn dominates(&self, dominator: u32, node: u32) -> bool {
        let (start, end) = self.intervals[dominator as usize];
        (start..end).contains(&self.intervals[node as usize].0)
    }
}

/// The reachable nodes, numbered in the order that a depth-first search finds them.
struct DepthFirst {
    nodes: Vec<u32>,
    number_of: Vec<u32>,
    /// By number.
    parents: Vec<usize>,
}

impl DepthFirst {
    fn new(successors: &Edges) -> Self {
        let mut search =
            Self { nodes: Vec::new(), number_of: vec![NONE; successors.starts.len() - 1], parents: Vec::new() };
        let mut stack = vec![(0, 0)];
        while let Some((node, parent)) = stack.pop() {
            if search.number_of[node as usize] == NONE {
                let number = search.nodes.len();
                search.number_of[node as usize] = number as u32;
                search.nodes.push(node);
                search.parents.push(parent);
                stack.extend(successors.of(node).iter().map(|&next| (next, number)));
            }
        }
        search
    }
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    semidominators: Vec<usize>,
    ancestors: Vec<Option<usize>>,
    /// The node with the lowest semidominator on the path that each link to an ancestor stands for.
    lowest: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    /// The node with the lowest semidominator between `node` and the root of its tree, the root excepted.
    fn lowest_above(&mut self, node: usize) -> usize {
        let mut top = node;
        while let Some(ancestor) = self.ancestors[top].filter(|&ancestor| self.ancestors[ancestor].is_some()) {
            self.path.push((top, ancestor));
            top = ancestor;
        }
        while let Some((below, ancestor)) = self.path.pop() {
            if self.semidominators[self.lowest[ancestor]] < self.semidominators[self.lowest[below]] {
                self.lowest[below] = self.lowest[ancestor];
            }
            self.ancestors[below] = self.ancestors[ancestor];
        }
        self.lowest[node]
    }
}

/// By depth-first number. The entry is its own.
fn immediate_dominators(search: &DepthFirst, predecessors: &Edges) -> Vec<usize> {
    let count = search.nodes.len();
    let mut forest = Forest {
        semidominators: (0..count).collect(),
        ancestors: vec![None; count],
        lowest: (0..count).collect(),
        path: Vec::new(),
    };
    let mut immediate = vec![0; count];
    let mut semidominated = vec![smallvec::SmallVec::<[usize; 2]>::new(); count];
    for node in (1..count).rev() {
        let numbers = predecessors.of(search.nodes[node]).iter().map(|&from| search.number_of[from as usize]);
        for from in numbers.filter(|&number| number != NONE) {
            let lowest = forest.lowest_above(from as usize);
            forest.semidominators[node] = forest.semidominators[node].min(forest.semidominators[lowest]);
        }
        semidominated[forest.semidominators[node]].push(node);
        let parent = search.parents[node];
        forest.ancestors[node] = Some(parent);
        for waiting in std::mem::take(&mut semidominated[parent]) {
            let lowest = forest.lowest_above(waiting);
            immediate[waiting] = if forest.semidominators[lowest] < parent { lowest } else { parent };
        }
    }
    for node in 1..count {
        if immediate[node] != forest.semidominators[node] {
            immediate[node] = immediate[immediate[node]];
        }
    }
    immediate
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `node` can be reached from the entry without entering `removed`.
    fn reaches(successors: &Edges, node: u32, removed: u32) -> bool {
        let (mut seen, mut stack) = (Vec::new(), vec![0]);
        while let Some(next) = stack.pop() {
            if next != removed && !seen.contains(&next) {
                seen.push(next);
                stack.extend(successors.of(next));
            }
        }
        seen.contains(&node)
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut state = 1u64;
        let mut below = |bound: u32| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as u32 % bound
        };
        for _ in 0..1000 {
            let nodes = 2 + below(12);
            let edges: Vec<_> = (0..nodes + below(2 * nodes)).map(|_| (below(nodes), 1 + below(nodes - 1))).collect();
            let successors = Edges::new(nodes as usize, edges.iter().copied());
            let predecessors = Edges::new(nodes as usize, edges.iter().map(|&(source, target)| (target, source)));
            let dominators = Dominators::new(&successors, &predecessors);
            for node in 0..nodes {
                assert_eq!(dominators.is_reachable(node), reaches(&successors, node, NONE), "{edges:?}");
                for other in (0..nodes).filter(|_| dominators.is_reachable(node)) {
                    assert_eq!(dominators.dominates(other, node), !reaches(&successors, node, other), "{edges:?}");
                }
            }
        }
    }
}
