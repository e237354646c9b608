//! Joins loads and stores of neighbouring words. By now every wide value has been cut into such words.

use super::divergence::level_in;
use super::{pairs, reasons};
use crate::address::{in_two_places, join, split};
use crate::hardware::access::can_move;
use crate::hardware::{ops, space};
use crate::state::levels::Level;
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_codegen::graph::{Access, Object, Operands, op};
use whyasm_codegen::journal::Fired;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    WHOLE = required Legalise "amdgpu.memory.whole" "The words of one value, or of a kernel's arguments, are moved by as few instructions as their alignment allows.";
    MERGE = optional Legalise "amdgpu.memory.merge" "Accesses to neighbouring words, with nothing between them that could tell, become one wider access."
        llvm "SILoadStoreOptimizer::optimizeInstsWithSameBaseAddr in Target/AMDGPU/SILoadStoreOptimizer.cpp";
}

/// So many stores in a row are looked at together.
const MOST_STORES: usize = 64;
/// So many wait for later loads, whose values then all take registers at once.
const MOST_DELAYED: usize = 8;

/// A load or a store of one word, with its offset from the base.
type Member = (i64, NodeId);
type Members = SmallVec<[Member; 4]>;

/// Accesses that become one, by rising offset.
pub(super) struct Run {
    pub members: Members,
    pub words: u32,
    pub access: Access,
    /// If its two halves lie apart: how far, and the offset of the address from which the instruction counts.
    pub distance: i64,
    pub anchor: i64,
    pub fired: Option<Fired>,
}

impl Run {
    pub fn start(&self) -> i64 {
        self.members[0].0
    }

    /// Which of its words lies at this offset.
    fn word_at(&self, offset: i64) -> i64 {
        match offset - self.start() {
            past if self.distance > 0 && past >= self.distance => {
                i64::from(self.words / 2) + (past - self.distance) / 4
            }
            past => past / 4,
        }
    }

    fn ty(&self) -> Ty {
        Ty::int(32).with_lanes(self.words)
    }
}

/// What the accesses of one run have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    block: u32,
    space: u32,
    is_volatile: bool,
    base: Option<NodeId>,
    is_scalar: bool,
}

fn describe(cx: &mut Builder, id: NodeId) -> Option<(Key, Member)> {
    let node = &cx.graph[id];
    let (op::LOAD | op::STORE, &[_, address, ref data @ ..]) = (node.op, node.operands.as_slice()) else { return None };
    let ((base, offset), access) = (split(&cx.graph, address), Access::unpack(node.payload));
    if cx.graph[data.first().copied().unwrap_or(id)].ty.size() != 32 || offset.unsigned_abs() >= 1 << 62 {
        return None;
    }
    let block = node.block;
    let is_scalar = node.op == op::LOAD && level_in(cx, id, block) == Level::Scalar;
    Some((Key { block, space: access.space, is_volatile: access.volatile, base, is_scalar }, (offset, id)))
}

/// An address in local memory is a number, whose known bits may show more alignment than the IR states.
fn access_of(cx: &Builder, id: NodeId) -> Access {
    let access = Access::unpack(cx.graph[id].payload);
    let zeros = cx.graph.known(cx.graph[id].operands[1]).zeros.trailing_ones().min(4);
    if access.space == space::LOCAL { Access { align: access.align.max(1 << zeros), ..access } } else { access }
}

/// How many of the first members one instruction can take, and in how many words.
fn longest(cx: &Builder, key: Key, members: &[Member]) -> (usize, u32) {
    let (start, first) = members[0];
    // A kernel's arguments may be read whether they are wanted or not.
    let is_argument = key.is_scalar && cx.graph[cx.graph[first].operands[0]].op == op::NONE;
    let readable = if is_argument { cx.state.inputs.kernarg_bytes(cx.target.chip.system) as i64 - start } else { 0 };
    let widths: &[u32] = if key.is_scalar { &[16, 8, 4, 2] } else { &[4, 3, 2] };
    let fitting = widths.iter().find_map(|&words| {
        let bytes = 4 * i64::from(words);
        let within = &members
            [..members.iter().take_while(|(offset, _)| offset - start < bytes && (offset - start) % 4 == 0).count()];
        let wanted = within.chunk_by(|a, b| a.0 == b.0).count() as u32;
        let is_worth_it = wanted == words || 2 * wanted > words && bytes <= readable;
        (is_worth_it && (key.is_scalar || can_move(cx.target.chip, access_of(cx, first), bytes as u64)))
            .then_some((within.len(), words))
    });
    fitting.unwrap_or((1, 1))
}

/// Cuts members, sorted by offset, into runs.
fn find_runs(cx: &mut Builder, key: Key, mut members: &[Member], runs: &mut Vec<Run>) {
    while !members.is_empty() {
        let (count, words) = longest(cx, key, members);
        let own;
        (own, members) = members.split_at(count);
        let run =
            Run { members: own.into(), words, access: access_of(cx, own[0].1), distance: 0, anchor: 0, fired: None };
        if words == 1 {
            runs.push(run);
            continue;
        }
        let position = |member: &Member| cx.graph.facts(member.1).position;
        let values: SmallVec<[&[Member]; 4]> = own.chunk_by(|a, b| position(a) == position(b)).collect();
        cx.focus(own[0].1);
        let attempt = cx
            .attempt(if values.len() == 1 { &WHOLE } else { &MERGE }, own[0].1)
            .covering(own.iter().map(|member| member.1));
        match cx.decide(attempt.saying(|| format!("{words} words from offset {} are moved at once", own[0].0))) {
            None if values.len() > 1 => values.iter().for_each(|value| find_runs(cx, key, value, runs)),
            fired => runs.push(Run { fired, ..run }),
        }
    }
}

fn is_fixed(access: Access) -> bool {
    !access.volatile && (access.object == Object::Fixed || space::is_constant(access.space))
}

#[derive(Clone, Copy)]
struct Store {
    /// The state of memory before it and the plain stores that come straight before it.
    start: NodeId,
    /// How many of the loads that come straight after it cannot tell whether it has happened.
    bystanders: u32,
}

/// Those that are not volatile.
fn study_stores(cx: &Builder) -> FxHashMap<NodeId, Store> {
    let (graph, mut stores) = (&cx.graph, FxHashMap::<NodeId, Store>::default());
    let access = |id: NodeId| Access::unpack(graph[id].payload);
    for (id, _) in (0..).map(NodeId).zip(&cx.uses).filter(|&(_, &uses)| uses > 0) {
        match (graph[id].op, graph[id].operands.first()) {
            (op::STORE, Some(&before)) if !access(id).volatile => {
                let start = stores.get(&before).map_or(before, |store| store.start);
                stores.insert(id, Store { start, bystanders: 0 });
            }
            (op::LOAD, Some(&before)) if let Some(store) = stores.get_mut(&before) => {
                let is_apart = (access(before).space, access(id).space) == (space::LOCAL, space::GLOBAL);
                store.bystanders += u32::from(is_apart || is_fixed(access(id)));
            }
            _ => {}
        }
    }
    stores
}

pub fn merge_accesses(cx: &mut Builder) {
    cx.count_uses();
    let stores = study_stores(cx);
    // Loads of one state of memory may be reordered, and stores do not part those of memory that never changes. Stores
    // in a row, to different words of one base, may be reordered too.
    let mut groups: Vec<(Key, Members)> = Vec::new();
    let (mut load_groups, mut group_of) = (FxHashMap::default(), FxHashMap::<NodeId, usize>::default());
    for id in (0..cx.uses.len() as u32).map(NodeId) {
        let Some((key, member)) = (cx.uses[id.index()] > 0).then(|| describe(cx, id)).flatten() else { continue };
        let before = cx.graph[id].operands[0];
        let (store, is_fixed) = (stores.get(&before), is_fixed(Access::unpack(cx.graph[id].payload)));
        let bystanders = store.map_or(0, |store| store.bystanders);
        let continues = |&group: &usize| {
            let (own_key, members) = &groups[group];
            *own_key == key
                && cx.uses[before.index()] == 1 + bystanders
                && members.len() < if bystanders == 0 { MOST_STORES } else { MOST_DELAYED }
                && members.iter().all(|other| (other.0 - member.0).abs() >= 4)
                && (!key.is_volatile || cx.graph.facts(before).position == cx.graph.facts(id).position)
        };
        let group = if cx.graph[id].op == op::LOAD {
            let state = store.filter(|_| is_fixed).map_or(before, |store| store.start);
            *load_groups.entry((key, state, is_fixed)).or_insert(groups.len())
        } else {
            let group = group_of.get(&before).copied().filter(continues).unwrap_or(groups.len());
            *group_of.entry(id).or_insert(group)
        };
        if group == groups.len() {
            groups.push((key, Members::new()));
        }
        groups[group].1.push(member);
    }

    // For a load, its run. For a store, the runs that are written in its place: all at the last one of its group.
    let (mut runs, mut parts) = (Vec::new(), FxHashMap::default());
    for (key, mut members) in groups.into_iter().filter(|(_, members)| members.len() > 1) {
        let (first, last) = (runs.len(), members[members.len() - 1].1);
        members.sort_unstable();
        find_runs(cx, key, &members, &mut runs);
        if key.space == space::LOCAL && !key.is_volatile {
            pairs::pair_runs(cx, runs.split_off(first), &mut runs);
        }
        if runs[first..].iter().all(|run| run.words == 1) {
            continue;
        }
        for (index, run) in runs.iter().enumerate().skip(first) {
            for &(_, id) in &run.members {
                match cx.graph[id].op {
                    op::LOAD if run.words == 1 => None,
                    op::LOAD => parts.insert(id, index..index + 1),
                    _ => parts.insert(id, first..if id == last { runs.len() } else { first }),
                };
            }
        }
    }
    if parts.is_empty() {
        return;
    }
    let (mut stored, mut states) = (FxHashMap::default(), FxHashMap::default());
    cx.map_nodes(|cx, id, operands| {
        let own = matches!(cx.graph[id].op, op::LOAD | op::STORE).then(|| parts.get(&id)).flatten();
        let Some(own) = own.map(|own| &runs[own.clone()]) else { return cx.copy(id, operands) };
        let (ty, (base, offset)) = (cx.graph[id].ty, split(&cx.graph, operands[1]));
        let (pointer, mut memory) = (cx.graph[operands[1]].ty, operands[0]);
        stored.extend(operands.get(2).map(|&value| (id, value)));
        for run in own {
            let (start, first) = run.members[0];
            if ty != Ty::MEMORY {
                // The oldest load of a run comes before every store that needs any of them.
                memory = *states.entry(first).or_insert(memory);
            }
            cx.focus(first);
            let (promises, access) =
                (cx.graph.facts(cx.graph[first].operands[1]).promises, in_two_places(run.access, run.distance));
            let build = |cx: &mut Builder| {
                let role = || {
                    format!(
                        "an address {} bytes further on, from which the small offsets of paired accesses reach",
                        run.anchor
                    )
                };
                let base = match run.anchor {
                    0 => base,
                    anchor => Some(cx.as_part(role, |cx| join(cx, promises, pointer, base, anchor))),
                };
                let address = join(cx, promises, pointer, base, start - run.anchor);
                if ty != Ty::MEMORY {
                    return cx.intern(op::LOAD, run.ty(), access, &[memory, address]);
                }
                let values: Operands = run.members.iter().map(|(_, member)| stored[member]).collect();
                let data = if run.words == 1 { values[0] } else { cx.intern(ops::TUPLE, run.ty(), 0, &values) };
                cx.intern(op::STORE, ty, access, &[memory, address, data])
            };
            let wide = cx.as_work_of(run.fired, |cx| match reasons::joint_access(cx, &run.members, run.distance) {
                Some(purpose) => cx.for_purpose(|| purpose, build),
                None if ty == Ty::MEMORY => {
                    let first_new = cx.graph.node_count();
                    let store = build(cx);
                    cx.note_replacement(first, store, first_new);
                    store
                }
                None => build(cx),
            });
            if ty != Ty::MEMORY {
                cx.focus(id);
                let word = |cx: &mut Builder| cx.intern(op::RESULT, ty, run.word_at(offset), &[wide]);
                return match reasons::word_of_vector(cx, id) {
                    Some(name) => cx.as_part(|| name, word),
                    None => word(cx),
                };
            }
            memory = wide;
        }
        memory
    });
}
