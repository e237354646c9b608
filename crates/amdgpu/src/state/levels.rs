//! What is known of how values and branches differ between lanes.

use super::flow::Shape;
use super::waiting::Waiting;
use rustc_hash::FxHashMap;
use whyasm_rules::NodeId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Scalar,
    /// The same in every lane, but out of the scalar unit's reach.
    Vector,
    Divergent,
}

/// Why a value is not scalar: its `source` is such a value in its own right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    #[default]
    Operation,
    WorkItem,
    Argument,
    OwnMemory,
    Lane,
    Effect,
    Join,
    Loop,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fact {
    pub level: Level,
    pub cause: Cause,
    pub source: Option<NodeId>,
    /// The operand that it has its level from.
    pub through: Option<NodeId>,
    /// For the state of memory: global memory may have been written since the function began.
    pub is_written: bool,
}

#[derive(Debug, Default)]
pub struct Divergence {
    pub shape: Shape,
    pub waiting: Waiting,
    /// By place: it ends in a branch that lanes take on their own.
    pub masked: Vec<bool>,
    /// By the place of a loop's header, its last place.
    pub latches: Vec<Option<usize>>,
    /// By place, the block that branches to it, if one does.
    pub parents: Vec<Option<u32>>,
    /// By place, the innermost loop around it that lanes leave in different rounds. It is empty without any.
    pub uneven_loops: Vec<Option<(usize, usize)>>,
    pub is_written_before: Vec<bool>,
    pub params: FxHashMap<NodeId, Fact>,
    /// By node, as far as they have been asked for.
    pub facts: Vec<Option<Fact>>,
    pub uses_scalar_unit: bool,
}

impl Divergence {
    pub fn is_scalar_param(&self, param: NodeId) -> bool {
        self.params.get(&param).is_none_or(|fact| fact.level == Level::Scalar)
    }

    pub fn is_masked(&self, block: u32) -> bool {
        self.masked[self.shape.places[block as usize]]
    }

    /// Whether lanes leave a loop around `from`, in different rounds, on their way to `to`.
    pub fn crosses_rounds(&self, from: u32, to: u32) -> bool {
        if self.uneven_loops.is_empty() {
            return false;
        }
        let place = |block: u32| self.shape.places.get(block as usize).copied();
        let around = place(from).and_then(|from| *self.uneven_loops.get(from)?);
        around.zip(place(to)).is_some_and(|((header, latch), to)| to < header || to > latch)
    }
}
