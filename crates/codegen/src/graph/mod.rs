//! The value graph that rules work on.
//!
//! Nodes never change, and equal nodes of one block are one node. A pass maps old nodes to new ones in the same
//! arena, so a decision can point at the code before and after it. Operands are always older than their users.

mod flow;
mod known;
pub mod op;
mod predicate;
mod typing;

pub use flow::{Block, Edge, reverse_postorder};
pub use known::{Known, low_bits};
pub use predicate::{FloatPredicate, Predicate};

use crate::mir::{Reg, Slot};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::rc::Rc;
use whyasm_rules::{DecisionId, NodeId, Op, Ty};

/// The block of constants and the like, which are made anew wherever they are needed.
pub const FLOATING: u32 = u32::MAX;

pub type Operands = SmallVec<[NodeId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub block: u32,
    pub payload: i64,
    pub operands: Operands,
}

/// Where a node comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    /// The IR instruction that was being lowered.
    pub origin: Option<u32>,
    /// The decision that built it.
    pub decision: Option<DecisionId>,
    /// The node that it is a copy of, with other operands.
    pub copy_of: Option<NodeId>,
}

/// The payload of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub align: u64,
    pub volatile: bool,
}

impl Access {
    pub fn pack(self) -> i64 {
        i64::from(self.align.trailing_zeros()) << 1 | i64::from(self.volatile)
    }

    pub fn unpack(payload: i64) -> Self {
        Self { align: 1 << (payload >> 1 & 63), volatile: payload & 1 == 1 }
    }

    /// The same access, some bytes further on.
    pub fn at(self, offset: u64) -> Self {
        Self { align: 1 << (self.align | offset).trailing_zeros(), ..self }
    }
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
    known: Vec<Known>,
    sources: Vec<Source>,
    index: HashTable<NodeId>,
    masks: Vec<Mask>,
    mask_index: FxHashMap<Mask, i64>,
    symbol_index: FxHashMap<Symbol, u32>,
    /// The first is the entry.
    pub blocks: Vec<Block>,
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<u32>,
    pub symbols: Vec<Symbol>,
    pub slots: Vec<Slot>,
    pub calls: Vec<CallSite>,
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
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The one node that equals `node`.
    pub(crate) fn intern(&mut self, node: Node, source: Source) -> NodeId {
        let hash = FxBuildHasher.hash_one(&node);
        if let Some(&id) = self.index.find(hash, |id| self.nodes[id.index()] == node) {
            return id;
        }
        let id = NodeId(self.nodes.len() as u32);
        self.known.push(Known::of(self, &node));
        self.nodes.push(node);
        self.sources.push(source);
        self.index.insert_unique(hash, id, |id| FxBuildHasher.hash_one(&self.nodes[id.index()]));
        id
    }

    pub fn known(&self, id: NodeId) -> Known {
        self.known[id.index()]
    }

    pub fn source(&self, id: NodeId) -> Source {
        self.sources[id.index()]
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

/// The low `bits` of `value`, sign-extended: the form in which constants are kept.
pub fn sign_extended(value: i64, bits: u32) -> i64 {
    let spare = 64 - bits.clamp(1, 64);
    value << spare >> spare
}
