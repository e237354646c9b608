//! Folds constants and loads into the instructions that use them.

use crate::fused;
use crate::lanes::Movement;
use crate::loops::constants::HOIST;
use crate::subtarget::Builder;
use crate::table::{LOAD, Place, Row, isa, row};
use std::cell::OnceCell;
use whyasm_codegen::graph::{Access, FLOATING, Graph, op};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::schedule::{Input, for_each_input, is_emitted};
use whyasm_ir::{Arrange, InstKind};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    IMMEDIATE = optional Refine "x86.fold.immediate" "A constant goes in the instruction that uses it, rather than in a register."
        llvm "BinOpRI_RF in Target/X86/X86InstrUtils.td";
    pub MEMORY = optional Refine "x86.fold.load" "An instruction reads its operand from memory itself, rather than after a load of its own."
        llvm "BinOpRM_RF in Target/X86/X86InstrUtils.td";
    REPEAT = optional Refine "x86.movddup.fold-load" "A pair that is loaded only to be repeated is read by the movddup itself."
        llvm "sse3_replicate_dfp in Target/X86/X86InstrSSE.td";
    COMPARE = optional Refine "x86.fold.compare" "A subtraction of which only the flags are used is a comparison, which overwrites nothing.";
}

/// When each node may run, among the effects of its block.
struct Order {
    /// The latest effect that a node, or anything that reads its flags, depends on. `None` if that is in another block.
    after: Vec<Option<NodeId>>,
    /// The IR instructions that became calls, in order.
    calls: Vec<u32>,
}

impl Order {
    fn of(cx: &Builder, uses: &[u32]) -> Self {
        let graph = &cx.graph;
        let mut order = Self { after: vec![None; uses.len()], calls: Vec::new() };
        let mut flag_readers = Vec::new();
        for id in (0..uses.len() as u32).map(NodeId).filter(|id| uses[id.index()] > 0) {
            let (node, mut after) = (&graph[id], None);
            for_each_input(graph, &node.operands, &|id| is_emitted(graph, cx.target, id), &mut |input| {
                if let Input::Flags(setter) = input {
                    flag_readers.push((setter, id));
                }
                let input = input.node();
                if graph[input].block == node.block {
                    after =
                        after.max(if graph[input].ty == Ty::MEMORY { Some(input) } else { order.after[input.index()] });
                }
            });
            order.after[id.index()] = after;
            order.calls.extend((node.op == op::CALL).then(|| graph.facts(id).position));
        }
        for (setter, reader) in flag_readers.into_iter().rev() {
            let (first, last) = (order.after[setter.index()], order.after[reader.index()]);
            order.after[setter.index()] = first.filter(|_| graph[setter].block == graph[reader].block && first == last);
        }
        order.calls.arrange();
        order
    }

    /// Whether `user` can run as early as `load`, which is in its block. It must not pass a call, which might never return.
    fn allows(&self, graph: &Graph, load: NodeId, user: NodeId) -> bool {
        let calls_before = |id: NodeId| self.calls.partition_point(|&call| call < graph.facts(id).position);
        let (first, last) = (self.after[load.index()], self.after[user.index()]);
        first.is_some() && first == last && calls_before(load) == calls_before(user)
    }
}

pub fn fold_operands(cx: &mut Builder) {
    // Many functions have no load to fold, and never ask about order.
    let (uses, order, depths) = (cx.uses.clone(), OnceCell::new(), OnceCell::new());
    cx.map_nodes(|cx, old, operands| {
        let mut id = if cx.graph[old].has_operands(operands) {
            old
        } else {
            cx.intern(cx.graph[old].op, cx.graph[old].ty, cx.graph[old].payload, operands)
        };
        let op = cx.graph[id].op;
        if op == op::FLAGS && cx.graph[operands[0]].op == isa::SUB && uses[cx.graph[old].operands[0].index()] == 1 {
            let operands = cx.graph[operands[0]].operands.clone();
            return cx
                .fire_rule(&COMPARE, id, |cx| {
                    cx.remark(|| "Only the flags of the subtraction are needed, so it is a `cmp`.".to_owned());
                    cx.intern(isa::CMP, Ty::FLAGS, 0, &operands)
                })
                .unwrap_or(id);
        }
        if !op::is_instruction(op) || op == isa::ADDRESS {
            return id;
        }
        let mut olds = cx.graph[old].clone().operands;
        let is_in_order = |cx: &Builder, load| order.get_or_init(|| Order::of(cx, &uses)).allows(&cx.graph, load, old);
        let is_in_loop = |cx: &Builder| {
            let is_deep = || depths.get_or_init(|| loop_depths(&cx.graph)).get(cx.block() as usize) > Some(&0);
            cx.graph.order.len() > 1 && cx.journal.is_on(&HOIST) && is_deep()
        };
        let study = |cx: &Builder, at: usize| {
            let ((value, is_alone), own) = (under_views(cx, operands[at]), cx.block());
            let (block, is_load) = (cx.graph[value].block, is_foldable(cx, value));
            let is_fresh = block == FLOATING && !is_in_loop(cx);
            let can_fold = is_load && (is_fresh || is_alone && block == own && is_in_order(cx, olds[at]));
            fused::Operand { is_last_use: is_alone && (block == own || is_fresh), can_fold }
        };
        if let Some((new, order)) = fused::reformed(cx, id, study) {
            (id, olds) = (new, order.iter().map(|&at| olds[at]).collect());
        }
        if !operands.iter().any(|&operand| is_foldable(cx, operand)) {
            return id;
        }
        let (row, payload) = (row(cx.graph[id].op), cx.graph[id].payload);
        for (from, to) in choices(row, payload, |index| row.operands[index].takes_immediate) {
            if let Some(folded) = fold_immediate(cx, id, from, to) {
                olds.swap(from, to);
                id = folded;
            }
        }
        let mut places = choices(row, payload, |index| row.operands[index].memory.is_some());
        places
            .find_map(|(from, to)| fold_load(cx, |cx| is_in_order(cx, olds[from]), is_in_loop, id, from, to))
            .unwrap_or(id)
    });
}

/// How many loops each block is in.
fn loop_depths(graph: &Graph) -> Vec<u32> {
    let mut depths = vec![0; graph.blocks.len()];
    graph.order.iter().zip(Loops::of_graph(graph).depth).for_each(|(&block, depth)| depths[block as usize] = depth);
    depths
}

fn is_pooled(graph: &Graph, address: NodeId) -> bool {
    let symbol = &graph[graph[address].operands[3]];
    symbol.op == op::RELOCATION && graph.pool.contains_key(&(symbol.payload as u32))
}

/// Whether a value is a constant or a load.
fn is_foldable(cx: &Builder, mut id: NodeId) -> bool {
    while cx.graph[id].op == op::VIEW {
        id = cx.graph[id].operands[0];
    }
    let op = cx.graph[id].op;
    matches!(op, isa::MOV_IMM | isa::MOVABS) || op::is_instruction(op) && row(op).has(LOAD)
}

/// Each operand that might be folded, with the place that it would then take.
fn choices(row: &Row, payload: i64, accepts: impl Fn(usize) -> bool + Copy) -> impl Iterator<Item = (usize, usize)> {
    let swapped =
        [(0, 1), (1, 0)].into_iter().filter(move |&(from, to)| row.commutes(payload) && accepts(to) && !accepts(from));
    (0..row.operands.len()).rev().filter(move |&index| accepts(index)).map(|index| (index, index)).chain(swapped)
}

/// The instruction under any views of it, and whether nothing else uses any of them.
fn under_views(cx: &Builder, mut id: NodeId) -> (NodeId, bool) {
    let mut is_alone = cx.is_used_once(id);
    while cx.graph[id].op == op::VIEW {
        id = cx.graph[id].operands[0];
        is_alone &= cx.is_used_once(id);
    }
    (id, is_alone)
}

fn with_operand(cx: &mut Builder, id: NodeId, from: usize, to: usize, operand: NodeId) -> NodeId {
    let mut node = cx.graph[id].clone();
    node.operands.swap(from, to);
    node.operands[to] = operand;
    cx.intern(node.op, node.ty, node.payload, &node.operands)
}

fn fold_immediate(cx: &mut Builder, id: NodeId, from: usize, to: usize) -> Option<NodeId> {
    let node = &cx.graph[id];
    let (constant, _) = under_views(cx, node.operands[from]);
    let (source, ty) = (&cx.graph[constant], cx.graph[node.operands[from]].ty);
    if !op::is_instruction(source.op)
        || !matches!(source.op, isa::MOV_IMM | isa::MOVABS)
        || cx.graph[node.operands[to]].op == op::IMMEDIATE
    {
        return None;
    }
    let is_amount = row(node.op).operands[to].place == Place::Cl || node.op == isa::BT;
    let value = if is_amount {
        source.payload & 63
    } else {
        whyasm_codegen::graph::sign_extended(source.payload, ty.bits.max(8))
    };
    let fits = i32::try_from(value).is_ok();
    let attempt = cx.attempt(&IMMEDIATE, id).covering([constant]).guard(
        "the constant fits a signed 32-bit immediate",
        fits,
        || {
            if fits { format!("it is {value}") } else { format!("{value:#x} does not fit a signed 32-bit immediate") }
        },
    );
    cx.fire(attempt, |cx| {
        let immediate = cx.intern(op::IMMEDIATE, ty, value, &[]);
        with_operand(cx, id, from, to, immediate)
    })
}

fn fold_load(
    cx: &mut Builder,
    is_in_order: impl Fn(&Builder) -> bool,
    is_in_loop: impl Fn(&Builder) -> bool,
    id: NodeId,
    from: usize,
    to: usize,
) -> Option<NodeId> {
    let node = &cx.graph[id];
    let (graph, row) = (&cx.graph, row(node.op));
    let (load, is_alone) = under_views(cx, node.operands[from]);
    let &address = graph[load]
        .operands
        .first()
        .filter(|&&address| graph[address].op == isa::ADDRESS && crate::table::row(graph[load].op).has(LOAD))?;
    if node.operands.iter().any(|&operand| graph[operand].op == isa::ADDRESS)
        || from != to && graph[node.operands[to]].op == op::IMMEDIATE
    {
        return None;
    }
    let sizes = row.sizes(graph, node);
    let reads = u32::from(row.operands[to].memory_bytes(sizes)?);
    let (loads, access) = (graph[address].ty.bytes(), Access::unpack(graph[address].payload));
    let never_changes = graph[load].block == FLOATING;
    let needs_alignment = reads == 16 && !row.is_vex(cx.target.features);
    if !never_changes && graph[load].block != node.block {
        return None;
    }
    // Whether a register can keep it is known only once the loop is scheduled.
    if is_pooled(graph, address) && !row.has(LOAD) && is_in_loop(cx) {
        return None;
    }
    let in_order = never_changes || is_in_order(cx);
    let name = || cx.name_of(load);

    let mut attempt = (cx.attempt(if row.op == isa::MOVDDUP { &REPEAT } else { &MEMORY }, id).covering([load]))
        .guard("nothing else needs the loaded value", is_alone || never_changes, || {
            format!(
                "{} {}",
                name(),
                if is_alone || never_changes { "needs no register" } else { "is used more than once" }
            )
        })
        .guard("the instruction reads no more than the load does", reads <= loads, || {
            format!("{} reads {reads} bytes, and the load {loads}", row.mnemonic)
        });
    if access.volatile {
        attempt = attempt.guard("a volatile load is read whole", reads == loads, || {
            format!("{} reads {reads} bytes, and the volatile load {loads}", row.mnemonic)
        });
    }
    attempt = attempt.guard("no store or call comes between them", in_order, || {
        format!(
            "memory {} between the load of {} and its use",
            if in_order { "stays as it is" } else { "may change" },
            name()
        )
    });
    if needs_alignment {
        attempt = attempt.guard("without AVX, the address is a multiple of 16", access.align >= 16, || {
            format!("SSE needs an address that is a multiple of 16, and this is known to be one of {}", access.align)
        });
    }
    // The operand keeps its type, which some instructions take their size from, unless the load says more.
    let ty = if row.has(LOAD) { Ty::int(8 * reads) } else { graph[node.operands[from]].ty };
    cx.fire(attempt.remarking(|| reading(cx, row, load, address)), |cx| {
        let address = cx.graph[address].clone();
        let operand = cx.intern(isa::ADDRESS, ty, address.payload, &address.operands);
        with_operand(cx, id, from, to, operand)
    })
}

/// What an instruction reads in the place of a register, and from where.
fn reading(cx: &Builder, row: &Row, load: NodeId, address: NodeId) -> String {
    let (graph, ir) = (&cx.graph, &cx.journal.ir);
    let place = &graph[graph[address].operands[1]];
    match graph.origin(load).map(|origin| (ir.kind(origin), ir.result(origin))) {
        _ if is_pooled(graph, address) => match row.op {
            isa::ANDPS | isa::XORPS | isa::ORPS => "It reads its mask from memory.".to_owned(),
            _ if matches!(row.movement, Some(Movement::LookUp | Movement::LookUpTwo)) => String::new(),
            _ => format!("It reads the constant {load} from memory."),
        },
        _ if graph[load].block == FLOATING && place.op == op::SLOT => {
            format!("It reads {load} straight from the stack, where the caller put it.")
        }
        Some((&InstKind::Load { address, .. }, name)) if graph[load].block != FLOATING && cx.name_of(load) == name => {
            format!("It reads {load} straight from {}, so no separate load is needed.", ir.place(address))
        }
        _ if row.has(LOAD) => String::new(),
        _ => format!("It reads {} straight from memory, so no separate load is needed.", cx.view().operand_name(load)),
    }
}
