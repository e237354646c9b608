//! Addresses that move by the same in every round get a pointer that steps with them, in the place of an index.

use super::linear::{Forms, Linear, Stepped, Term};
use super::{Loop, edge_to, study, title};
use crate::passes::select::address;
use crate::subtarget::Builder;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::op;
use whyasm_codegen::journal::Fired;
use whyasm_codegen::reasons::counted;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    POINTER = optional Legalise "hexagon.loop.pointer" "An address that moves by the same in every round is kept in a pointer that steps, rather than worked out from the counter."
        llvm "LSRInstance::ImplementSolution in Transforms/Scalar/LoopStrengthReduce.cpp";
}

/// Each takes a register for the whole loop.
const MAX_POINTERS: usize = 8;
const WORD: Ty = Ty::int(32);

/// A load or a store, and how far it is from its pointer.
struct Member {
    access: NodeId,
    distance: Linear,
}

/// The accesses that move together.
struct Group {
    /// The pointer's value.
    form: Linear,
    members: Vec<Member>,
}

struct Pointer {
    /// The index of its loop.
    owner: usize,
    form: Linear,
    param: NodeId,
    /// The address that it is named after.
    first: NodeId,
    fired: Fired,
}

pub fn run(cx: &mut Builder) {
    let Some((mut loops, nodes)) = study(cx) else { return };
    let (mut pointers, mut members, mut counters) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for (owner, found) in loops.iter().enumerate() {
        let (forms, has_call, before) = (Forms::of(&cx.graph, found, &nodes), found.calls(cx, &nodes), pointers.len());
        let groups = groups(cx, found, &forms, &nodes);
        counters.extend(forms.counters);
        for group in groups {
            let first = cx.graph[group.members[0].access].operands[1];
            cx.focus(first);
            let Some(fired) = decide(cx, found, &group, has_call, pointers.len() - before) else { continue };
            let param = cx.as_work_of(Some(fired), |cx| new_param(cx, found, &group));
            members.extend(group.members.into_iter().map(|member| (member.access, (pointers.len(), member.distance))));
            pointers.push(Pointer { owner, form: group.form, param, first, fired });
        }
    }
    if pointers.is_empty() {
        return;
    }
    pointers.iter().for_each(|pointer| loops[pointer.owner].part_entrance(cx));
    cx.count_uses();

    // A value from outside may be loaded through the pointer of another loop, so it has a new node.
    let mut copies = Copies::default();
    cx.map_nodes(|cx, old, operands| {
        let mut operands = whyasm_codegen::graph::Operands::from_slice(operands);
        if let Some((index, distance)) = members.get(&old) {
            let pointer: &Pointer = &pointers[*index];
            let (entrance, address) = (loops[pointer.owner].entrance, cx.graph[old].operands[1]);
            operands[1] = afresh(cx, pointer, |cx| {
                let role = || format!("the distance of {address} from its pointer, which no round changes");
                let distance = cx.in_block(entrance, |cx| cx.as_part(role, |cx| copies.value(cx, distance, |_| None)));
                cx.binary(op::ADD, pointer.param, distance)
            });
        }
        let new = cx.copy(old, &operands);
        copies.0.extend((new != old).then_some((old, new)));
        new
    });
    pointers.iter().for_each(|pointer| connect(cx, &loops[pointer.owner], pointer, &counters, &copies));
}

/// Builds what is no other form of the node in focus.
fn afresh(cx: &mut Builder, pointer: &Pointer, build: impl FnOnce(&mut Builder) -> NodeId) -> NodeId {
    cx.as_work_of(Some(pointer.fired), |cx| cx.as_copy_of(None, build))
}

fn groups(cx: &Builder, found: &Loop, forms: &Forms, nodes: &[Vec<NodeId>]) -> Vec<Group> {
    let (mut groups, mut places) = (Vec::<Group>::new(), FxHashMap::default());
    for &access in found.own.iter().flat_map(|&block| &nodes[block as usize]) {
        let Some(whole) = address::address_of(cx, access).and_then(|address| forms.get(address)) else { continue };
        // Rows that lie a stride apart share a pointer, as neighbours do.
        let is_stride = |term: Term| {
            term.counter.is_none()
                && whole.terms.iter().any(|own| own.0.counter.is_some() && own.0.factor == term.factor)
        };
        let (strides, terms) = whole.terms.iter().copied().partition(|own| is_stride(own.0));
        let (form, distance) = (Linear { terms, constant: 0 }, Linear { terms: strides, constant: whole.constant });
        let is_pointer_already = matches!(form.terms[..], [(Term { factor: None, .. }, 1)]);
        if form.counters().next().is_some() && !is_pointer_already {
            let place = *places.entry(form.clone()).or_insert(groups.len());
            groups.extend((place == groups.len()).then(|| Group { form, members: Vec::new() }));
            groups[place].members.push(Member { access, distance });
        }
    }
    // Some instructions hold no negative offset, and only an access at offset 0 can advance its pointer.
    for Group { form, members } in &mut groups {
        members.sort_by_key(|member| (member.distance.terms.len(), member.distance.constant));
        form.constant = members[0].distance.constant;
        members.iter_mut().for_each(|it| it.distance.constant = it.distance.constant.wrapping_sub(form.constant));
    }
    groups
}

fn decide(cx: &mut Builder, found: &Loop, group: &Group, has_call: bool, taken: usize) -> Option<Fired> {
    let address = |member: &Member| cx.graph[member.access].operands[1];
    let is_counter = |id: NodeId| cx.graph[id].op == op::PARAM || !found.holds(&cx.graph, id);
    let dear = group.members.iter().map(address).find(|&it| !address::registers(cx, it).all(is_counter));
    let (first, pays) = (address(&group.members[0]), dear.is_some() || found.body.len() == 1);
    let attempt = (cx.attempt(&POINTER, None))
        .guard("the loop calls nothing", !has_call, || {
            if has_call { "a pointer would take a register that calls must keep" } else { "it has no call" }.to_owned()
        })
        .guard("an address takes an instruction, or the loop is one block", pays, || match dear {
            Some(address) => format!("{} would be worked out in every round", cx.name_of(address)),
            None if pays => "the loop is one block, in which a pointer can step as it is used".to_owned(),
            None => format!("{} is worked out within its access, and the loop has several blocks", cx.name_of(first)),
        })
        .guard(format_args!("the loop has fewer than {MAX_POINTERS} such pointers"), taken < MAX_POINTERS, || {
            format!("it has {taken}")
        })
        .saying(|| {
            let (title, count) = (title(cx.view(), Some(found.header)), counted(group.members.len() as u32, "place"));
            format!(
                "{first} moves by the same in every round of {title}, so a pointer follows it, and serves in {count}"
            )
        })
        .remarking(String::new);
    cx.decide(attempt)
}

fn new_param(cx: &mut Builder, found: &Loop, group: &Group) -> NodeId {
    let (first, number) = (&group.members[0], cx.graph.node_count() as i64);
    let (address, is_exact) = (cx.graph[first.access].operands[1], first.distance.terms.is_empty());
    let role = || format!("the pointer {} {address}", if is_exact { "for" } else { "beside" });
    let build = |cx: &mut Builder| cx.as_part(role, |cx| cx.intern(op::PARAM, WORD, number, &[]));
    cx.in_block(found.header, |cx| cx.as_copy_of(None, build))
}

/// Gives a pointer its first value, and its step at the end of each round.
fn connect(cx: &mut Builder, found: &Loop, pointer: &Pointer, counters: &FxHashMap<NodeId, Stepped>, copies: &Copies) {
    let Pointer { form, param, first, .. } = pointer;
    cx.focus(*first);
    let title = if cx.journal.settings.explain { title(cx.view(), Some(found.header)) } else { String::new() };
    let moving =
        Linear { terms: form.terms.iter().copied().filter(|it| it.0.counter.is_some()).collect(), constant: 0 };
    let (start, step) = cx.in_block(found.entrance, |cx| {
        let purpose = || format!("Before {title}, this starts {param} at its place in the first round.");
        let start = afresh(cx, pointer, |cx| {
            cx.for_purpose(purpose, |cx| copies.value(cx, form, |counter| Some(counters.get(&counter)?.start)))
        });
        let purpose = || format!("Before {title}, this works out how far {param} moves in each round.");
        let step = afresh(cx, pointer, |cx| {
            cx.for_purpose(purpose, |cx| copies.value(cx, &moving, |counter| Some(counters.get(&counter)?.step)))
        });
        (start, step)
    });
    let amount = cx.graph.constant(step).map_or(String::new(), |step| format!(" by {step}"));
    let purpose =
        || format!("Steps {param}{amount} for the next round, so that no address is worked out from the counter.");
    // It comes where the round ends, after all that reads the pointer.
    cx.focus(cx.graph.blocks[found.latch as usize].exit);
    let stepping = |cx: &mut Builder| cx.binary(op::ADD, *param, step);
    let next = cx.in_block(found.latch, |cx| cx.serving(*first, |cx| afresh(cx, pointer, stepping)));
    // An access one step ahead has made the same sum, but takes that in as an offset.
    cx.give_purpose(next, param.index() + 1, purpose);
    cx.graph.blocks[found.header as usize].params.push(*param);
    for (from, value) in [(found.entrance, start), (found.latch, next)] {
        let side = edge_to(&cx.graph, from, found.header).map_or(0, |(side, _)| side);
        cx.graph.blocks[from as usize].successors[side].args.push(value);
    }
}

/// The nodes that have got other operands.
#[derive(Default)]
struct Copies(FxHashMap<NodeId, NodeId>);

impl Copies {
    /// Builds a form, with the given value for each counter.
    fn value(&self, cx: &mut Builder, form: &Linear, counter: impl Fn(NodeId) -> Option<NodeId>) -> NodeId {
        let mut parts = Vec::new();
        for &(term, multiplier) in &form.terms {
            let mut product = cx.int(WORD, 1);
            for factor in term.counter.and_then(&counter).into_iter().chain(term.factor) {
                let word = cx.cast(op::TRUNC, WORD, *self.0.get(&factor).unwrap_or(&factor));
                product = cx.binary(op::MUL, product, word);
            }
            parts.push((product, multiplier));
        }
        // Terms of one size are added up before they are scaled, and constants come last.
        let (mut sum, mut constant) = (cx.int(WORD, 0), form.constant);
        parts.retain(|&(part, multiplier)| {
            let known = cx.graph.constant(part).map(|value| (value as i32).wrapping_mul(multiplier));
            known.inspect(|&value| constant = constant.wrapping_add(value)).is_none()
        });
        parts.sort_by_key(|part| (part.1.unsigned_abs(), part.1 < 0));
        for alike in parts.chunk_by(|a, b| a.1.unsigned_abs() == b.1.unsigned_abs()) {
            let ((mut inner, multiplier), rest) = (alike[0], &alike[1..]);
            rest.iter()
                .for_each(|it| inner = cx.binary(if it.1 == multiplier { op::ADD } else { op::SUB }, inner, it.0));
            let scaled = cx.binary_with(op::MUL, inner, multiplier.wrapping_abs().into());
            sum = cx.binary(if multiplier < 0 { op::SUB } else { op::ADD }, sum, scaled);
        }
        cx.binary_with(op::ADD, sum, constant.into())
    }
}
