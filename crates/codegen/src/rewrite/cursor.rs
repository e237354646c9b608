//! Where new nodes go, and whose work they are.

use super::Builder;
use crate::graph::Source;
use crate::journal::Fired;
use crate::target::Machinery;
use whyasm_rules::{DecisionId, NodeId, Stage};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    pub block: u32,
    /// The [`position`](crate::graph::Facts::position) of new nodes.
    pub position: u32,
    /// The IR instruction that is being lowered.
    pub origin: Option<u32>,
    /// The decision that is being carried out.
    pub decision: Option<DecisionId>,
    /// The node that is being made again.
    pub copy_of: Option<NodeId>,
}

impl<T: Machinery> Builder<'_, T> {
    pub(crate) fn start_pass(&mut self) -> &mut Self {
        self.cursor = Cursor::default();
        self
    }

    /// The block of new nodes.
    pub fn block(&self) -> u32 {
        self.cursor.block
    }

    /// Makes new nodes belong where `node` does.
    pub fn focus(&mut self, node: NodeId) {
        let (block, position) = (self.graph[node].block, self.graph.facts(node).position);
        self.cursor = Cursor { block, position, origin: self.graph.origin(node), decision: None, copy_of: Some(node) };
        self.twin = None;
    }

    /// Puts what `build` makes in another block.
    pub fn in_block<R>(&mut self, block: u32, build: impl FnOnce(&mut Self) -> R) -> R {
        self.with_cursor(Cursor { block, ..self.cursor }, build)
    }

    /// Marks what `build` makes as the work of a rule that has fired.
    pub fn as_work_of<R>(&mut self, fired: Option<Fired>, build: impl FnOnce(&mut Self) -> R) -> R {
        self.with_cursor(Cursor { decision: fired.and_then(|fired| fired.decision), ..self.cursor }, build)
    }

    /// Marks what `build` makes as serving the IR instruction that `node` serves.
    pub fn serving<R>(&mut self, node: NodeId, build: impl FnOnce(&mut Self) -> R) -> R {
        self.with_cursor(Cursor { origin: self.graph.origin(node), ..self.cursor }, build)
    }

    /// Marks what `build` makes as another form of `original`, or of nothing.
    pub fn as_copy_of<R>(&mut self, original: Option<NodeId>, build: impl FnOnce(&mut Self) -> R) -> R {
        self.with_cursor(Cursor { copy_of: original, ..self.cursor }, build)
    }

    pub(super) fn with_cursor<R>(&mut self, cursor: Cursor, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.cursor, cursor);
        let built = build(self);
        self.cursor = outer;
        built
    }

    /// Gives a new node its source. One that only changes the operands of another has that one's maker.
    #[inline(never)]
    pub(super) fn attribute(&mut self, id: NodeId) {
        let Cursor { decision, copy_of, .. } = self.cursor;
        let forerunner = match decision.and_then(|taken| self.journal.decisions.get(taken.0 as usize)) {
            Some(decision) => decision.subject.filter(|_| decision.stage == Stage::Refine),
            None => copy_of,
        };
        let inherited = forerunner.filter(|&older| self.graph[older].op == self.graph[id].op);
        let maker = inherited.and_then(|older| self.graph.source(older).maker).or(decision);
        if self.graph.attribute(id, Source { decision, copy_of, maker }) {
            self.journal.lineage.note_parts(&self.graph, id);
        } else {
            self.twin = Some(id);
        }
    }
}
