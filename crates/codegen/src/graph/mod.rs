//! The value graph that rules work on.
//!
//! Nodes never change, and equal nodes of one block are one node. A pass maps old nodes to new ones in the same
//! arena, so a decision can point at the code before and after it. Operands are always older than their users.

mod access;
mod atomic;
mod facts;
mod flow;
mod index;
mod known;
mod lanes;
pub mod op;
mod predicate;
mod typing;

pub use access::{Access, Object};
pub use atomic::{Atomic, Scope};
pub use facts::{Facts, LOOSE};
pub use flow::{Block, Edge, reverse_postorder};
pub use known::{Known, low_bits};
pub use lanes::Lane;
pub use predicate::{FloatPredicate, Predicate};
pub use whyasm_rules::sign_extended;

use crate::mir::{Reg, Slot, SlotKind};
use crate::unwind::Handlers;
use index::NodeIndex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;
use whyasm_ir::Arrange;
use whyasm_rules::{DecisionId, NodeId, Op, Ty};

/// The block of constants and the like, which are made anew wherever they are needed.
pub const FLOATING: u32 = u32::MAX;

/// A node's operation, type, block and payload.
type Heading = (Op, Ty, u32, i64);

pub type Operands = SmallVec<[NodeId; 4]>;

#[derive(Debug)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub block: u32,
    pub payload: i64,
    pub operands: Operands,
}

/// Fills the inline buffer without a call of `memcpy`, which costs more than the few operands that there usually are.
#[inline]
fn copied(operands: &[NodeId]) -> Operands {
    let padded = match *operands {
        [] => [NodeId(0); 4],
        [a] => [a; 4],
        [a, b] => [a, b, a, b],
        [a, b, c] => [a, b, c, c],
        [a, b, c, d] => [a, b, c, d],
        _ => return Operands::from_vec(operands.to_vec()),
    };
    Operands::from_buf_and_len(padded, operands.len())
}

impl Node {
    #[inline]
    pub fn has_operands(&self, operands: &[NodeId]) -> bool {
        // A call of `memcmp` would cost more.
        self.operands.len() == operands.len() && self.operands.iter().zip(operands).all(|(own, other)| own == other)
    }
}

impl Clone for Node {
    #[inline]
    fn clone(&self) -> Self {
        Self { operands: copied(&self.operands), ..*self }
    }
}

#[inline]
fn hash_of((op, ty, block, payload): Heading, operands: &[NodeId]) -> u32 {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(MIXER);
    let heading = mix(mix(ty.pack() as u64, u64::from(op.0) << 16 ^ u64::from(block) << 32), payload as u64);
    let hash = match *operands {
        [] => mix(heading, 0),
        [a] => mix(heading, a.0.into()),
        [a, b] => mix(heading, u64::from(a.0) << 32 | u64::from(b.0)),
        _ => operands.iter().fold(heading, |hash, operand| mix(hash, operand.0.into())),
    };
    (hash >> 32 ^ hash >> 47) as u32
}

/// How a node came to be. It is kept only to explain, and a node that merges keeps just its first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    /// The decision that built it.
    pub decision: Option<DecisionId>,
    /// The node that it is a copy of, with other operands.
    pub copy_of: Option<NodeId>,
    /// The decision that chose its operation. Copies and changes of operands leave that as it is.
    pub maker: Option<DecisionId>,
}

/// What is noted of each node.
#[derive(Clone, Copy, Debug)]
struct Notes {
    known: Known,
    facts: Facts,
    /// The IR instruction that was being lowered. It serves explanations and diagnostics only.
    origin: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// As the assembly spells it.
    pub name: String,
    /// It is defined in the module that this code is linked into.
    pub is_local: bool,
}

/// The registers of a call or a return.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    pub arguments: Vec<Reg>,
    pub results: Vec<(Reg, Ty)>,
    /// The last argument only says how many of the others are in vector registers.
    pub counts_vectors: bool,
    /// The offsets of the last arguments of a runtime call, in room that is made on the stack for that call alone.
    pub pushed: Vec<u32>,
    /// Its result must be brought to its register from one that only memory reaches.
    pub fetches_result: bool,
    /// So many bytes of arguments are taken off the stack by the return.
    pub popped: u32,
    /// It may return a second time, by a jump.
    pub returns_twice: bool,
    /// `nocf_check`: the callee need not be marked as a target of indirect calls.
    pub is_unchecked: bool,
    /// The callee is of the runtime library, and stands in for an operation.
    pub is_runtime: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct JumpTable {
    pub symbol: u32,
    /// The block that jumps through it.
    pub block: u32,
    /// Numbers of that block's successors, and once it is placed, their places in the code.
    pub entries: Vec<usize>,
    pub is_placed: bool,
}

/// A constant in memory.
#[derive(Clone, Debug)]
pub struct PoolEntry {
    pub ty: Ty,
    pub lanes: Vec<i64>,
}

/// For each lane of a shuffle's result, a lane of its two operands side by side.
pub type Mask = Rc<[Option<u16>]>;

#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    notes: Vec<Notes>,
    /// Empty unless explanations were asked for.
    sources: Vec<Source>,
    index: NodeIndex,
    masks: Vec<Mask>,
    mask_index: FxHashMap<Mask, i64>,
    symbol_index: FxHashMap<Symbol, u32>,
    /// The blocks as they were last pruned, and the uses then.
    pruned: (Vec<Block>, Vec<u32>),
    /// Room for counting them.
    pending: Vec<NodeId>,
    /// The first is the entry.
    pub blocks: Vec<Block>,
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<u32>,
    /// It calls a function that returns twice.
    pub is_reentered: bool,
    pub symbols: Vec<Symbol>,
    /// What the IR asks for a thread-local variable, by the index of its symbol.
    pub thread_models: FxHashMap<u32, whyasm_ir::ThreadModel>,
    pub slots: Vec<Slot>,
    /// In a function with a stack protector, how near to it each slot must lie: the greater, the nearer.
    pub exposures: FxHashMap<usize, u8>,
    pub calls: Vec<CallSite>,
    pub(crate) tables: Vec<JumpTable>,
    pub handlers: Handlers,
    /// By the index of its symbol.
    pub pool: FxHashMap<u32, PoolEntry>,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    /// An empty graph, in this one's memory.
    pub(crate) fn recycled(mut self) -> Self {
        self.nodes.clear();
        self.notes.clear();
        self.sources.clear();
        self.blocks.clear();
        self.order.clear();
        self.pruned.0.clear();
        let Self { nodes, notes, sources, index, pruned, pending, blocks, order, .. } = self;
        Self { nodes, notes, sources, index, pruned, pending, blocks, order, ..Self::default() }
    }

    pub(crate) fn forget_index(&mut self) {
        (self.index, self.pruned, self.pending) = Default::default();
    }

    /// It must be empty.
    pub(crate) fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
        self.notes.reserve(nodes);
        self.index.reset(nodes);
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node, or else its hash.
    #[inline(always)]
    fn look_up(&self, heading @ (op, ty, block, payload): Heading, operands: &[NodeId]) -> Result<NodeId, u32> {
        let hash = hash_of(heading, operands);
        let is_same = |id: NodeId| {
            let node = &self[id];
            (node.op, node.ty, node.block, node.payload) == (op, ty, block, payload) && node.has_operands(operands)
        };
        self.index.find(hash, is_same).ok_or(hash)
    }

    /// Such a node, if one has been made.
    pub fn find(&self, heading: Heading, operands: &[NodeId]) -> Option<NodeId> {
        self.look_up(heading, operands).ok()
    }

    /// The one node with this heading and these operands.
    #[inline]
    pub(crate) fn intern(
        &mut self,
        heading: Heading,
        operands: &[NodeId],
        facts: Facts,
        origin: Option<u32>,
    ) -> NodeId {
        let hash = match self.look_up(heading, operands) {
            Ok(id) => {
                self.notes[id.index()].facts.merge(facts);
                return id;
            }
            Err(hash) => hash,
        };
        let (op, ty, block, payload) = heading;
        let id = NodeId(self.nodes.len() as u32);
        self.notes.push(Notes { known: Known::of(self, op, ty, payload, operands), facts, origin });
        self.nodes.push(Node { op, ty, block, payload, operands: copied(operands) });
        self.index.push(hash);
        id
    }

    /// Says how a node came to be, unless that is known already. Returns whether it was news.
    pub(crate) fn attribute(&mut self, id: NodeId, source: Source) -> bool {
        let is_new = id.index() == self.sources.len();
        self.sources.extend(is_new.then_some(source));
        is_new
    }

    pub fn known(&self, id: NodeId) -> Known {
        self.notes[id.index()].known
    }

    pub fn facts(&self, id: NodeId) -> Facts {
        self.notes[id.index()].facts
    }

    /// The IR instruction that was being lowered when the node was made.
    pub fn origin(&self, id: NodeId) -> Option<u32> {
        self.notes[id.index()].origin
    }

    pub fn source(&self, id: NodeId) -> Source {
        self.sources.get(id.index()).copied().unwrap_or_default()
    }

    pub(crate) fn intern_mask(&mut self, mask: &[Option<u16>]) -> i64 {
        if let Some(&number) = self.mask_index.get(mask) {
            return number;
        }
        let number = self.masks.len() as i64;
        self.masks.push(mask.into());
        self.mask_index.insert(self.masks[number as usize].clone(), number);
        number
    }

    pub fn mask(&self, shuffle: &Node) -> &Mask {
        &self.masks[shuffle.payload as usize]
    }

    pub fn intern_symbol(&mut self, symbol: Symbol) -> u32 {
        *self.symbol_index.entry(symbol).or_insert_with_key(|symbol| {
            self.symbols.push(symbol.clone());
            self.symbols.len() as u32 - 1
        })
    }

    /// The locals and spills among a function's slots, from low addresses to high. A stack protector comes last.
    pub fn own_slots(&self, slots: &[Slot]) -> Vec<usize> {
        let is_own = |&index: &usize| matches!(slots[index].kind, SlotKind::Local | SlotKind::Spill | SlotKind::Guard);
        let mut own: Vec<usize> = (0..slots.len()).filter(is_own).collect();
        own.arrange_by_key(|index| (slots[*index].kind == SlotKind::Guard, self.exposures.get(index)));
        own
    }

    pub fn constant(&self, id: NodeId) -> Option<i64> {
        (self[id].op == op::CONST).then_some(self[id].payload)
    }

    pub fn is_undefined(&self, id: NodeId) -> bool {
        matches!(self[id].op, op::POISON | op::UNDEF)
    }

    /// Whether it is a constant, or a vector built of constants and undefined lanes.
    pub fn is_constant(&self, id: NodeId) -> bool {
        let node = &self[id];
        node.op == op::CONST
            || node.op == op::BUILD
                && node.operands.iter().all(|&lane| self[lane].op == op::CONST || self.is_undefined(lane))
    }

    /// A lane of what `is_constant` accepts; absent if it is undefined.
    pub fn constant_lane(&self, id: NodeId, lane: u32) -> Option<i64> {
        self.constant(if self[id].op == op::BUILD { *self[id].operands.get(lane as usize)? } else { id })
    }
}

/// How many bits of a float's fraction lie in its head: all of it, or the top 64 bits of an `fp128`.
pub fn head_fraction_bits(ty: Ty) -> u32 {
    match ty.bits {
        16 => 10,
        32 => 23,
        64 => 52,
        _ => 48,
    }
}

/// The head of 2 to the `exponent` as a float of this type, which is infinite past the type's range.
pub fn power_of_two(ty: Ty, exponent: u32) -> i64 {
    let fraction_bits = head_fraction_bits(ty);
    let bias = low_bits(ty.bits.min(64).saturating_sub(fraction_bits + 2)) as i64;
    (bias + i64::from(exponent)).min(2 * bias + 1) << fraction_bits
}
