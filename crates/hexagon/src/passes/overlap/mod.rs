//! Plans the packets of a hardware loop of one block before allocation, and lets its rounds overlap where that is faster.

mod body;
mod needs;
mod plan;
mod reasons;
mod rotate;
mod search;
mod splice;

pub use needs::latency;

use super::merge::POST_INCREMENT;
use crate::code::memory::Sums;
use crate::code::ops::{NUMBER, Pseudo};
use crate::packet::MAX_WORDS;
use crate::subtarget::Context;
use body::{Body, Step};
use needs::Needs;
use plan::Plan;
use rustc_hash::FxHashSet;
use search::Search;
use splice::{Additions, Site};
use whyasm_codegen::mir::{Function, Inst, Operand, VReg};
use whyasm_rules::pass_rules;

pass_rules! {
    PLAN = optional Schedule "hexagon.loop.plan" "The packets of a hardware loop of one block are planned before its values get registers, so that no register stands in their way.";
    PIPELINE = optional Schedule "hexagon.loop.pipeline" "A round of a hardware loop starts before the last has ended, in the slots that would be empty."
        llvm "SwingSchedulerDAG::schedule in CodeGen/MachinePipeliner.cpp";
    STAGE = required Schedule "hexagon.pipeline.stage" "Where rounds overlap, each instruction works for one of them, and is repeated before or after the loop for the rounds that are missing there.";
    SHORT = required Schedule "hexagon.pipeline.short" "Where rounds overlap, the core counts fewer, and a loop that has too few is skipped.";
    COPY = required Schedule "hexagon.loop.copy" "A value that is needed after its register is written again is copied, and a loop's plan has a slot for that.";
}

/// Planning takes longer than in proportion, and a longer loop has little to gain.
const MAX_INSTRUCTIONS: usize = 176;
/// A loop is taken to have half of the rounds that it may have, and no more than this.
const USUAL_ROUNDS: u32 = 16;

pub fn run(cx: &mut Context, function: &mut Function) {
    let sites = sites(function);
    if sites.is_empty() {
        return;
    }
    let (shared, mut additions) = (shared_values(function), Additions::default());
    for site in sites {
        let block = &function.blocks[site.block];
        let steps = block.insts[..block.insts.len() - 1].iter().cloned().map(Step::new).collect();
        let own = block.insts.iter().flat_map(Inst::reg_defs).map(|def| def.vreg).chain(block.params.iter().copied());
        let (next, results) =
            (function.blocks[site.back].successors[0].args.clone(), own.filter(|it| shared.contains(it)));
        let body = Body { params: block.params.clone(), next, steps, results: results.collect() };
        improve(cx, function, site, body, &mut additions);
    }
    additions.insert(cx, function);
    cx.state.sums = Sums::of(function);
}

fn sites(function: &Function) -> Vec<Site> {
    let blocks = &function.blocks;
    let site = |entrance: usize| {
        let [edge] = &blocks[entrance].successors[..] else { return None };
        let (block, (end, insts)) = (edge.block as usize, blocks[edge.block as usize].insts.split_last()?);
        (Pseudo::of_inst(end) == Some(Pseudo::EndLoop)).then_some(())?;
        let is_own = |it: &Inst| Pseudo::of_inst(it) == Some(Pseudo::Loop) && it.detail[NUMBER] == end.detail[NUMBER];
        let (set_up, back) =
            (blocks[entrance].insts.iter().rposition(is_own)?, blocks[block].successors[0].block as usize);
        let is_alone =
            blocks[back].insts.is_empty() && matches!(&blocks[back].successors[..], [it] if it.block == edge.block);
        (is_alone && insts.len() > 1 && insts.iter().all(needs::is_plannable)).then_some(Site {
            entrance,
            set_up,
            block,
            back,
        })
    };
    (0..blocks.len()).filter_map(site).collect()
}

/// The values that are read outside their own block, other than on its way back to itself.
fn shared_values(function: &Function) -> FxHashSet<VReg> {
    let (mut homes, mut shared) = (vec![u32::MAX; function.vregs.len()], FxHashSet::default());
    for (block, number) in function.blocks.iter().zip(0..) {
        let own = block.insts.iter().flat_map(Inst::reg_defs).map(|def| def.vreg).chain(block.params.iter().copied());
        own.for_each(|value| homes[value.index()] = number);
        let read = block.insts.iter().flat_map(Inst::reg_uses).map(|operand| operand.vreg);
        shared.extend(read.filter(|value| homes[value.index()] != number));
        for edge in &block.successors {
            let is_way_back =
                function.blocks[edge.block as usize].successors.first().is_some_and(|it| it.block == number);
            let is_home = |home: u32| home == number || home == edge.block && is_way_back;
            shared.extend(edge.args.iter().filter(|value| !is_home(homes[value.index()])));
        }
    }
    shared
}

fn improve(cx: &mut Context, function: &mut Function, site: Site, mut body: Body, additions: &mut Additions) {
    let set_up = &function.blocks[site.entrance].insts[site.set_up];
    let known = if let Operand::Imm(count) = set_up.operands[0] { Some(count as i32) } else { None };
    let likely = cx.state.most_rounds.get(&set_up.detail[NUMBER]).map_or(u32::MAX, |most| most / 2 + 1);
    let rounds = known.map_or(likely, |known| known as u32).min(USUAL_ROUNDS) as i32;
    let (about, count) = (reasons::About::of(function, site), body.steps.len() + body.params.len());
    if count > MAX_INSTRUCTIONS {
        cx.decide(about.planning(cx, count, None));
        return;
    }
    body.prepare(function);
    let needs = Needs::of(function, &body, cx.journal.is_on(&POST_INCREMENT));
    let search = Search { function, body: &body, needs: &needs, version: cx.target.core.version, rounds };
    let Some(plain) = search.plain() else { return };
    let overlapped = search.overlapped(&plain).filter(|_| cx.journal.is_on(&PLAN));
    let (tight, overlapped) = match overlapped {
        Some(found) if found.plan.stages() == 1 => (search.best([found, plain.clone()]), None),
        found => (None, found),
    };
    let plain = tight.unwrap_or(plain);
    let first = cx.journal.decision_count();
    let overlaps = cx.journal.is_on(&PLAN)
        && cx.decide(about.overlapping(cx, &search, &plain, overlapped.as_ref(), known)).is_some();
    let chosen = overlapped.filter(|_| overlaps).unwrap_or(plain);
    let is_planned = cx.decide(about.planning(cx, count, Some(&chosen))).is_some();
    let decisions = first..cx.journal.decision_count();
    if is_planned {
        give_times(&mut body, &needs, &chosen.plan);
        splice::apply(cx, function, site, body, &chosen.plan, decisions, additions);
    } else {
        cx.state.notes.give(&mut function.blocks[site.entrance].insts[site.set_up], decisions);
    }
}

/// Within a packet, what reads a `.new` value comes late, so that nothing else of the packet gets that register. The step
/// of a pointer comes last, so that all of the packet has it as it was.
fn give_times(body: &mut Body, needs: &Needs, Plan { interval, times }: &Plan) {
    body.steps.iter_mut().zip(times).for_each(|(step, &time)| step.time = (time, 0));
    let within = || needs.waits.iter().filter(|it| times[it.to] + it.rounds * interval == times[it.from]);
    within().filter(|wait| wait.may_share).for_each(|wait| body.steps[wait.to].time.1 = 1);
    body.pointers().values().for_each(|pointer| body.steps[pointer.at].time.1 = 2);
    for wait in (1..MAX_WORDS).flat_map(|_| within()) {
        body.steps[wait.to].time.1 = body.steps[wait.to].time.1.max(body.steps[wait.from].time.1);
    }
}
