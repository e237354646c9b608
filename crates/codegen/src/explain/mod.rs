//! Gives each printed instruction its reason, and the decisions behind it.

mod code;
mod patterns;
mod trail;

pub use patterns::Pattern;

use crate::graph::{Graph, op};
use crate::journal::Journal;
use crate::listing::{Listed, Listing};
use crate::mir::Origin;
use crate::pictures;
use crate::reasons::{Composer, Reason};
use crate::snapshot::Snapshot;
use crate::target::Target;
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;
use trail::Tracer;
use whyasm_ir::Arrange;
use whyasm_rules::picture::Picture;
use whyasm_rules::{Decision, Outcome, Stage, Stop, mention};

#[derive(Debug, Default)]
pub struct Explanation {
    /// In the order they were taken.
    pub decisions: Vec<(Decision, Told)>,
    /// One for each listed instruction.
    pub instructions: Vec<Behind>,
    /// The decisions that no instruction shows for.
    pub leftover: Vec<u32>,
    /// Those of the function as a whole.
    pub pictures: Vec<Rc<Picture>>,
    /// Empty unless they were asked for.
    pub stages: Vec<Snapshot>,
    /// Where each rule that was asked about came closest, and the code that it was tried on.
    pub closest_misses: Vec<(Stop, String)>,
    /// Those that match the IR instruction that was asked about, in the group `combine`.
    pub patterns: Vec<Pattern>,
}

/// A decision for a reader.
#[derive(Debug, Default)]
pub struct Told {
    /// What it says of this function.
    pub said: String,
    /// The code before and after it.
    pub before: String,
    pub after: String,
}

#[derive(Debug, Default)]
pub struct Behind {
    pub made_by: Option<u32>,
    pub decisions: Vec<u32>,
    /// IR instructions, by index.
    pub origins: SmallVec<[u32; 4]>,
    pub picture: Option<Rc<Picture>>,
    /// Empty in a brief explanation.
    pub reason: Reason,
}

pub(crate) fn explain(graph: &Graph, journal: &mut Journal, target: &dyn Target, listing: &mut Listing) -> Explanation {
    let Listing { instructions: listed, remarks, pictures: drawn, .. } = listing;
    let (cx, draws) = (View { graph, journal, target }, journal.settings.draws());
    let is_news = news(cx);
    let mut tracer = Tracer::new(cx, listed.iter().map(|listed| listed.origin), &is_news);
    let trace = |(listed, number): (&Listed, u32)| tracer.trace(listed.origin, number);
    let mut instructions: Vec<Behind> = listed.iter().zip(1..).map(trace).collect();
    remarks.iter().for_each(|&(instruction, decision)| instructions[instruction].decisions.push(decision));
    for (shown, picture) in drawn.drain(..) {
        let picture = Rc::new(picture);
        instructions[shown].iter_mut().for_each(|behind| behind.picture = Some(picture.clone()));
    }
    if draws {
        let mut composer = Composer::new(cx, listed);
        for (index, behind) in instructions.iter_mut().enumerate() {
            let own =
                remarks.partition_point(|remark| remark.0 < index)..remarks.partition_point(|remark| remark.0 <= index);
            let printers: SmallVec<[u32; 4]> = remarks[own].iter().map(|remark| remark.1).collect();
            behind.reason = composer.reason(listed[index].origin, &behind.decisions, &printers);
            behind.decisions.extend(&behind.reason.story);
        }
    }
    let mut leftover = place_the_rest(cx, listed, &mut instructions, &is_news);

    let flow = draws.then(|| pictures::flow(cx)).flatten().map(Rc::new);
    let tell = |(decision, index)| tell(cx, decision, index, &flow);
    let tellings: Vec<_> = journal.decisions.iter().zip(0..).map(tell).collect();
    let stops = journal.closest_misses.iter().cloned().map(|(mut stop, node)| {
        stop.miss.reason = cx.resolve(&stop.miss.reason);
        let is_near = |other| other == node || graph[node].operands.contains(&other);
        (stop, code::listing(cx, node, &is_near))
    });
    let closest_misses = stops.collect();
    let patterns = journal.asked_node.map(|node| patterns::matching(cx, node)).unwrap_or_default();
    let finish = |(mut decision, (reason, picture, told)): (Decision, (Option<String>, _, Told))| {
        decision.reason = reason.unwrap_or(decision.reason);
        decision.picture = decision.picture.or(picture);
        // A constant is shared, and bears the origin of whichever user came first.
        let is_shared =
            decision.stage < Stage::Schedule && decision.subject.is_some_and(|node| graph.is_constant(node));
        decision.origin = decision.origin.filter(|_| !is_shared);
        (decision, told)
    };
    let decisions: Vec<_> = std::mem::take(&mut journal.decisions).into_iter().zip(tellings).map(finish).collect();
    let mut seen = FxHashSet::default();
    instructions.iter_mut().for_each(|behind| drop_repeats(behind, &decisions, &mut seen));
    seen.clear();
    leftover.retain(|&index| seen.insert(gist(&decisions[index as usize])));
    let pictures = flow.into_iter().chain(journal.pictures.drain(..)).collect();
    Explanation { decisions, instructions, leftover, pictures, stages: Vec::new(), closest_misses, patterns }
}

/// A rule that has fired is tried again on what it made, and that it then fails is no news.
fn news(cx: View) -> Vec<bool> {
    let (graph, decisions) = (cx.graph, &cx.journal.decisions);
    let rejections = decisions.iter().filter(|decision| decision.outcome == Outcome::Rejected);
    let mut is_rejected = vec![false; graph.node_count()];
    rejections.filter_map(|decision| decision.subject).for_each(|node| is_rejected[node.index()] = true);
    let fired = decisions.iter().filter_map(|decision| Some((decision.rule, decision.result?)));
    let own_work: FxHashSet<_> = fired
        .flat_map(|(rule, result)| graph[result].operands.iter().map(move |&operand| (rule, operand)))
        .filter(|(_, operand)| is_rejected[operand.index()])
        .collect();
    let is_news = |decision: &Decision| {
        decision.outcome != Outcome::Rejected
            || decision.subject.is_none_or(|node| !own_work.contains(&(decision.rule, node)))
    };
    decisions.iter().map(is_news).collect()
}

/// A decision that left no instruction goes with another of the same IR instruction. Returns those that have none.
fn place_the_rest(cx: View, listed: &[Listed], instructions: &mut [Behind], is_news: &[bool]) -> Vec<u32> {
    let decisions = &cx.journal.decisions;
    let mut is_shown = vec![false; decisions.len()];
    let mut first_from: FxHashMap<u32, usize> = FxHashMap::default();
    for (index, behind) in instructions.iter().enumerate() {
        behind.decisions.iter().for_each(|&decision| is_shown[decision as usize] = true);
        let is_selected = matches!(listed[index].origin, Origin::Node(_));
        behind.origins.iter().filter(|_| is_selected).for_each(|&origin| _ = first_from.entry(origin).or_insert(index));
    }
    // One that gives an instruction its purpose is of no interest once a later rule has removed that.
    let is_left = |&(decision, index): &(&Decision, u32)| {
        let is_of_instruction = decision.stage >= Stage::Schedule
            && (decision.amends.is_some() || decision.words.as_ref().is_some_and(|words| words.purpose.is_some()));
        !is_shown[index as usize] && is_news[index as usize] && !is_of_instruction
    };
    let mut leftover = Vec::new();
    for (decision, index) in decisions.iter().zip(0..).filter(is_left) {
        match decision.origin.and_then(|origin| first_from.get(&origin)) {
            Some(&instruction) => instructions[instruction].decisions.push(index),
            None => leftover.push(index),
        }
    }
    leftover
}

/// A decision's one line, if that is not the one that it was given, its picture, and the rest of its texts.
fn tell(
    cx: View,
    decision: &Decision,
    index: u32,
    flow: &Option<Rc<Picture>>,
) -> (Option<String>, Option<Rc<Picture>>, Told) {
    let (graph, draws) = (cx.graph, cx.journal.settings.draws());
    let is_matched = |node| Some(node) == decision.subject || decision.covered.contains(&node);
    let is_input =
        |node| decision.covered.iter().chain(&decision.subject).any(|&user| graph[user].operands.contains(&node));
    // A vector that the rule builds may happen to exist already.
    let is_new = |node| {
        graph.source(node).decision.is_some_and(|made| made.0 >= index)
            || graph[node].op == op::BUILD && !is_input(node)
    };
    let is_fired = decision.outcome == Outcome::Fired;
    let words = decision.words.iter().filter(|_| is_fired).flat_map(|words| words.purpose.iter().chain(&words.remark));
    let said = words.map(|text| cx.sentence(text)).collect::<Vec<_>>().join(" ");
    let is_written = cx.journal.settings.rulebook.set.rule(decision.rule).source.is_some();
    let reason = match (decision.subject, decision.result) {
        _ if mention::has_mentions(&decision.reason) => Some(cx.resolve(&decision.reason)),
        _ if !is_fired || !decision.reason.is_empty() => None,
        _ if !said.is_empty() && !is_written => Some(said.clone()),
        (Some(subject), Some(result)) => {
            Some([&cx.describe(subject, &is_matched), " becomes ", &cx.describe(result, &is_new)].concat())
        }
        _ => None,
    };
    if !draws {
        return (reason, None, Told::default());
    }
    let is_branch =
        decision.stage == Stage::Select && decision.subject.is_some_and(|node| graph[node].op == op::BRANCH);
    let picture = match decision.picture {
        Some(_) => None,
        None if is_branch => flow.clone(),
        None => pictures::of_decision(cx, decision).map(Rc::new),
    };
    let before = decision.subject.map(|node| code::listing(cx, node, &is_matched)).unwrap_or_default();
    let after = decision.result.map(|node| code::listing(cx, node, &is_new)).unwrap_or_default();
    (reason, picture, Told { said: cx.journal.ir.with_pointers(&said), before, after })
}

/// What tells two decisions apart, to a reader.
type Gist<'d> = (whyasm_rules::RuleId, Outcome, &'d str);

fn gist((decision, _): &(Decision, Told)) -> Gist<'_> {
    let has_reason = matches!(decision.outcome, Outcome::Fired | Outcome::Rejected);
    (decision.rule, decision.outcome, if has_reason { &decision.reason } else { "" })
}

/// Of decisions that read the same, an instruction keeps one.
fn drop_repeats<'d>(behind: &mut Behind, decisions: &'d [(Decision, Told)], seen: &mut FxHashSet<Gist<'d>>) {
    let Behind { made_by, decisions: all, reason: Reason { story, near_misses, .. }, .. } = behind;
    let gist = |index: u32| gist(&decisions[index as usize]);
    let is_idle = |index: u32| {
        let (decision, told) = &decisions[index as usize];
        told.before == told.after && !told.before.is_empty() && decision.words.is_none()
    };
    seen.clear();
    seen.extend(made_by.map(gist));
    story.retain(|&index| Some(index) == *made_by || !is_idle(index) && seen.insert(gist(index)));
    near_misses.retain(|&index| seen.insert(gist(index)));
    all.arrange();
    all.dedup();
    let is_kept = |index: &u32| Some(*index) == *made_by || story.contains(index) || near_misses.contains(index);
    all.retain(|index| is_kept(index) || seen.insert(gist(*index)));
}
