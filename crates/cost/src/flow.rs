//! The ways through a function that get an estimate.

use crate::Routine;
use rustc_hash::FxHashMap;
use std::ops::Range;
use whyasm_codegen::loops::Loops;

pub(crate) struct Path {
    /// That of its loop.
    pub label: Option<String>,
    pub line: u32,
    pub depth: u32,
    pub operations: Vec<usize>,
    pub has_others: bool,
}

/// In reverse postorder, so that an edge to one that is no later closes a loop.
struct Blocks {
    operations: Vec<Range<usize>>,
    successors: Vec<Vec<u32>>,
}

impl Blocks {
    fn of(routine: &Routine) -> Self {
        let count = routine.operations.len();
        let mut starts = vec![0, count];
        for (index, operation) in routine.operations.iter().enumerate() {
            starts.extend(operation.targets.iter().filter(|&&target| target < count));
            starts.extend((operation.leaves || !operation.targets.is_empty()).then_some(index + 1));
        }
        starts.sort_unstable();
        starts.dedup();
        let block_at = |operation| starts.partition_point(|&start| start < operation);
        let exits = |block: usize| routine.successors(starts[block + 1] - 1).map(block_at).collect::<Vec<_>>();

        let (mut order, mut is_seen) = (Vec::new(), vec![false; starts.len()]);
        let mut stack: Vec<_> = (count > 0).then(|| (0, exits(0))).into_iter().collect();
        is_seen[0] = true;
        while let Some((block, waiting)) = stack.last_mut() {
            match waiting.pop() {
                Some(next) if !std::mem::replace(&mut is_seen[next], true) => stack.push((next, exits(next))),
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        let mut places = vec![0; starts.len()];
        (0..).zip(&order).for_each(|(place, &block)| places[block] = place);
        let successors = |&block: &usize| {
            let mut found: Vec<u32> = exits(block).into_iter().map(|next| places[next]).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        Self {
            operations: order.iter().map(|&block| starts[block]..starts[block + 1]).collect(),
            successors: order.iter().map(successors).collect(),
        }
    }

    /// The heaviest way through `members`, from the first to one that `ends`, and whether there is another way.
    fn longest(
        &self,
        members: &[u32],
        weigh: &dyn Fn(usize) -> usize,
        ends: impl Fn(u32) -> bool,
    ) -> (Vec<usize>, bool) {
        // For each block: the length up to it, the block before, and whether several ways lead there.
        let mut ways: FxHashMap<u32, (usize, Option<u32>, bool)> = FxHashMap::default();
        ways.insert(members[0], (0, None, false));
        let (mut best, mut has_others) = (None, false);
        for &block in members {
            let Some(&(before, _, is_shared)) = ways.get(&block) else { continue };
            let length = before + self.operations[block as usize].clone().map(weigh).sum::<usize>();
            for &next in self.successors[block as usize].iter().filter(|&&next| next > block) {
                let way = ways.entry(next).and_modify(|way| way.2 = true).or_insert((0, None, is_shared));
                if length > way.0 {
                    (way.0, way.1) = (length, Some(block));
                }
            }
            if ends(block) {
                has_others |= is_shared || best.is_some();
                best = best.max(Some((length, block)));
            }
        }
        let blocks: Vec<_> = std::iter::successors(best.map(|best| best.1), |block| ways[block].1).collect();
        (blocks.iter().rev().flat_map(|&block| self.operations[block as usize].clone()).collect(), has_others)
    }
}

/// One iteration of each innermost loop, in the order of the text, or else one way from start to end. Of several
/// ways, it is the one whose operations weigh most.
pub(crate) fn paths(routine: &Routine, weigh: &dyn Fn(usize) -> usize) -> Vec<Path> {
    let blocks = Blocks::of(routine);
    let loops = Loops::among(blocks.successors.iter().map(|successors| successors.iter().copied()));
    let all: Vec<u32> = (0..blocks.operations.len() as u32).collect();
    if !loops.has_any && !all.is_empty() {
        let (operations, has_others) =
            blocks.longest(&all, weigh, |block| blocks.successors[block as usize].is_empty());
        return vec![Path { label: None, line: routine.line, depth: 0, operations, has_others }];
    }
    let mut members = vec![Vec::new(); all.len()];
    for block in all {
        members[block as usize].extend(loops.is_header(block as usize).then_some(block));
        loops.enclosing[block as usize].into_iter().for_each(|header| members[header as usize].push(block));
    }
    let labels: FxHashMap<_, _> = routine.labels.iter().map(|label| (label.operation, label)).collect();
    let is_innermost = |members: &&Vec<u32>| {
        members.split_first().is_some_and(|(_, rest)| !rest.iter().any(|&block| loops.is_header(block as usize)))
    };
    let iteration = |members: &Vec<u32>| {
        let (header, first) = (members[0], blocks.operations[members[0] as usize].start);
        let (operations, has_others) =
            blocks.longest(members, weigh, |block| blocks.successors[block as usize].contains(&header));
        let line = labels.get(&first).map_or(routine.operations[first].line, |label| label.line);
        let name = labels.get(&first).map_or_else(|| format!("at line {}", line + 1), |label| label.name.clone());
        Path { label: Some(name), line, depth: loops.depth[header as usize], operations, has_others }
    };
    let mut paths: Vec<_> = members.iter().filter(is_innermost).map(iteration).collect();
    paths.retain(|path| !path.operations.is_empty());
    paths.sort_by_key(|path| path.line);
    paths
}
