//! What is done for loops: the core counts them, pointers step through them, and what never changes leaves them.

mod counter;
pub mod hardware;
pub mod hoist;
mod linear;
pub mod pointers;

use crate::subtarget::Builder;
use rustc_hash::FxHashSet;
use smallvec::smallvec;
use whyasm_codegen::graph::{Block, Edge, Graph, Node, op};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::maths;
use whyasm_codegen::view::View;
use whyasm_rules::{NodeId, Ty};

/// A loop with one way in and one way back. Like the core, the passes know two levels: it holds no loop that holds one.
struct Loop {
    header: u32,
    latch: u32,
    /// The one block outside that enters it.
    entrance: u32,
    /// With those of the loops within.
    body: FxHashSet<u32>,
    /// The blocks that are in no loop within, in reverse postorder.
    own: Vec<u32>,
    /// The headers of the loops within.
    inner: Vec<u32>,
}

/// Inner loops come first. `block` gives the block in a place of the reverse postorder.
fn find(loops: &Loops, block: impl Fn(u32) -> u32) -> Vec<Loop> {
    let mut members = vec![Vec::new(); if loops.has_any { loops.enclosing.len() } else { 0 }];
    for (place, header) in (0..).zip(&loops.enclosing) {
        header.iter().for_each(|&header| members[header as usize].push(place));
    }
    let is_header = |place: &u32| loops.is_header(*place as usize);
    let describe = |header: u32| {
        let [entrance, latch] = loops.preds[header as usize] else { return None };
        let (inner, rest): (Vec<u32>, Vec<u32>) = members[header as usize].iter().copied().partition(is_header);
        let (own, deeper) = ([&[header], &rest[..]].concat(), inner.iter().flat_map(|&it| &members[it as usize]));
        let body: FxHashSet<u32> = own.iter().chain(&inner).chain(deeper.clone()).copied().collect();
        let is_closed =
            |&place: &u32| place == header || loops.preds[place as usize].iter().all(|it| body.contains(it));
        let is_plain = entrance < header && own.contains(&latch) && !deeper.clone().any(is_header);
        (is_plain && body.iter().all(is_closed)).then(|| Loop {
            header: block(header),
            latch: block(latch),
            entrance: block(entrance),
            body: body.iter().copied().map(&block).collect(),
            own: own.into_iter().map(&block).collect(),
            inner: inner.iter().copied().map(&block).collect(),
        })
    };
    let mut found: Vec<Loop> = (0..members.len() as u32).filter(is_header).filter_map(describe).collect();
    found.sort_by_key(|found| !found.inner.is_empty());
    found
}

/// The loops of the graph, and the live nodes of each block in their order.
fn study(cx: &mut Builder) -> Option<(Vec<Loop>, Vec<Vec<NodeId>>)> {
    if cx.graph.order.len() == 1 {
        return None;
    }
    cx.count_uses();
    let graph = &cx.graph;
    let found = Some(find(&Loops::of_graph(graph), |place| graph.order[place as usize])).filter(|it| !it.is_empty())?;
    let mut nodes = vec![Vec::new(); graph.blocks.len()];
    for (id, _) in (0..).map(NodeId).zip(&cx.uses).filter(|&(_, &uses)| uses > 0) {
        nodes.get_mut(graph[id].block as usize).into_iter().for_each(|own| own.push(id));
    }
    Some((found, nodes))
}

/// What a reason calls the loop that starts at a block.
pub fn title(view: View, header: Option<u32>) -> String {
    let name = header.and_then(|header| view.journal.ir.block(header));
    name.map_or("the loop".to_owned(), |name| format!("the loop at {name}"))
}

/// Whether selection may turn an operation into a call.
fn may_call(version: u8, node: &Node) -> bool {
    match node.op {
        op::CALL | op::UDIV | op::SDIV | op::UREM | op::SREM | op::FREM | op::SQRT => true,
        op::FLOOR | op::CEIL | op::FTRUNC | op::RINT | op::NEARBYINT => true,
        op::FMUL | op::FDIV | op::FMA | op::FMULADD => node.ty.bits == 64,
        op::FADD | op::FSUB => node.ty.bits == 64 && version < 66,
        other => maths::function(other, node.ty).is_some(),
    }
}

fn edge_to(graph: &Graph, from: u32, to: u32) -> Option<(usize, &Edge)> {
    graph.blocks[from as usize].successors.iter().enumerate().find(|(_, edge)| edge.block == to)
}

impl Loop {
    fn holds(&self, graph: &Graph, id: NodeId) -> bool {
        self.body.contains(&graph[id].block)
    }

    /// Each parameter of the header, its value in the first round, and its value in the next.
    fn variables<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = [NodeId; 3]> + use<'g> {
        let arguments = |from| edge_to(graph, from, self.header).map_or(&[][..], |(_, edge)| &edge.args);
        let values = arguments(self.entrance).iter().zip(arguments(self.latch));
        graph.blocks[self.header as usize]
            .params
            .iter()
            .zip(values)
            .map(|(&param, (&start, &next))| [param, start, next])
    }

    fn calls(&self, cx: &Builder, nodes: &[Vec<NodeId>]) -> bool {
        let mut all = self.body.iter().flat_map(|&block| &nodes[block as usize]);
        all.any(|&id| may_call(cx.target.core.version, &cx.graph[id]))
    }

    /// Makes the entrance a block that leads nowhere else.
    fn part_entrance(&mut self, cx: &mut Builder) {
        let entrance = self.entrance as usize;
        if cx.graph.blocks[entrance].successors.len() > 1 {
            let side = edge_to(&cx.graph, self.entrance, self.header).map_or(0, |(side, _)| side);
            self.entrance = cx.graph.blocks.len() as u32;
            let exit = cx.in_block(self.entrance, |cx| cx.intern(op::ENTRY, Ty::MEMORY, 0, &[]));
            let own = Edge { block: self.entrance, args: Vec::new() };
            let edge = std::mem::replace(&mut cx.graph.blocks[entrance].successors[side], own);
            cx.graph.blocks.push(Block { params: Vec::new(), exit, successors: smallvec![edge] });
        }
    }
}
