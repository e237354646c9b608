//! Finds the decisions behind each instruction, by following nodes back to those that they replaced.

use crate::graph::{FLOATING, Graph, op};
use crate::journal::Journal;
use crate::listing::{Listed, Listing};
use crate::lists::Lists;
use crate::mir::Origin;
use crate::pictures;
use crate::rewrite::passes::MERGE;
use crate::schedule::{AGAIN, is_emitted};
use crate::snapshot::Snapshot;
use crate::target::Target;
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;
use whyasm_rules::picture::Picture;
use whyasm_rules::{Decision, Miss, NodeId, Outcome, RuleId, Stage};

/// The most nodes to follow back from one instruction. The decisions beyond are found by their IR instruction.
const MAX_TRAIL: usize = 96;

#[derive(Debug, Default)]
pub struct Explanation {
    /// In the order they were taken, each with the code before and after it.
    pub decisions: Vec<(Decision, String, String)>,
    /// One for each listed instruction.
    pub instructions: Vec<Behind>,
    /// The decisions that no instruction shows for.
    pub leftover: Vec<u32>,
    /// Those of the function as a whole.
    pub pictures: Vec<Rc<Picture>>,
    /// Empty unless they were asked for.
    pub stages: Vec<Snapshot>,
    /// Where the rule that was asked about came closest, and the code that it was tried on.
    pub closest_miss: Option<(Miss, String)>,
}

#[derive(Debug, Default)]
pub struct Behind {
    pub made_by: Option<u32>,
    pub decisions: Vec<u32>,
    /// IR instructions, by index.
    pub origins: SmallVec<[u32; 4]>,
    pub picture: Option<Rc<Picture>>,
}

pub(crate) fn explain(graph: &Graph, journal: &mut Journal, target: &dyn Target, listing: &mut Listing) -> Explanation {
    let Listing { instructions: listed, remarks, pictures: drawn, .. } = listing;
    let (decisions, closest_miss) = (std::mem::take(&mut journal.decisions), journal.closest_miss.take());
    let cx = View { graph, journal, target };
    // A rule that has fired is tried again on what it made, and that it then fails is no news.
    let rejections = || decisions.iter().filter(|decision| decision.outcome == Outcome::Rejected);
    let mut is_rejected = vec![false; graph.node_count()];
    rejections().filter_map(|decision| decision.subject).for_each(|node| is_rejected[node.index()] = true);
    let fired = decisions.iter().filter_map(|decision| Some((decision.rule, decision.result?)));
    let own_work: FxHashSet<_> = fired
        .flat_map(|(rule, result)| graph[result].operands.iter().map(move |&operand| (rule, operand)))
        .filter(|(_, operand)| is_rejected[operand.index()])
        .collect();
    let is_news = |decision: &Decision| {
        decision.outcome != Outcome::Rejected
            || decision.subject.is_none_or(|node| !own_work.contains(&(decision.rule, node)))
    };
    let mut pairs = Vec::with_capacity(2 * decisions.len());
    // A repetition concerns only the instruction that it makes, and not the first of the same node.
    let repeating = journal.settings.rulebook.set.find_declared(&AGAIN);
    let concerns_node = |decision: &Decision| is_news(decision) && Some(decision.rule) != repeating;
    for (decision, index) in decisions.iter().zip(0..).filter(|(decision, _)| concerns_node(decision)) {
        let reused = decision.result.filter(|&result| {
            cx.graph[result].block != FLOATING && cx.graph.source(result).decision.is_none_or(|made| made.0 != index)
        });
        pairs.extend(decision.subject.into_iter().chain(reused).map(|node| (node.0, index)));
    }
    let count = cx.graph.node_count();
    let mut tracer = Tracer {
        cx,
        decisions: &decisions,
        about: Lists::group(count, &pairs),
        seen_by: vec![0; count],
        pending: Vec::new(),
        merging: journal.settings.rulebook.set.find_declared(&MERGE),
    };
    let trace = |(listed, number): (&Listed, u32)| tracer.trace(listed.origin, number);
    let mut instructions: Vec<Behind> = listed.iter().zip(1..).map(trace).collect();
    remarks.iter().for_each(|&(instruction, decision)| instructions[instruction].decisions.push(decision));
    for (shown, picture) in drawn.drain(..) {
        let picture = Rc::new(picture);
        instructions[shown].iter_mut().for_each(|behind| behind.picture = Some(picture.clone()));
    }

    let mut is_shown = vec![false; decisions.len()];
    let mut first_from: FxHashMap<u32, usize> = FxHashMap::default();
    for (index, behind) in instructions.iter().enumerate() {
        behind.decisions.iter().for_each(|&decision| is_shown[decision as usize] = true);
        let is_selected = matches!(listed[index].origin, Origin::Node(_));
        behind.origins.iter().filter(|_| is_selected).for_each(|&origin| _ = first_from.entry(origin).or_insert(index));
    }
    let mut leftover = Vec::new();
    // The allocator's decisions each have an instruction, unless a later rule has removed it.
    let is_left = |&(decision, index): &(&Decision, u32)| {
        !is_shown[index as usize]
            && is_news(decision)
            && (decision.stage != Stage::Allocate || decision.subject.is_some())
    };
    for (decision, index) in decisions.iter().zip(0..).filter(is_left) {
        match decision.origin.and_then(|origin| first_from.get(&origin)) {
            Some(&instruction) => instructions[instruction].decisions.push(index),
            None => leftover.push(index),
        }
    }
    for behind in &mut instructions {
        behind.decisions.sort_unstable();
        behind.decisions.dedup();
    }

    let draws = cx.journal.settings.draws();
    let flow = draws.then(|| pictures::flow(cx)).flatten().map(Rc::new);
    let (mut before, mut after) = (String::new(), String::new());
    let with_code = |(mut decision, index): (Decision, u32)| {
        let is_branch =
            decision.stage == Stage::Select && decision.subject.is_some_and(|node| cx.graph[node].op == op::BRANCH);
        if !draws && (decision.outcome != Outcome::Fired || !decision.reason.is_empty() || decision.result.is_none()) {
            return (decision, String::new(), String::new());
        } else if draws && decision.picture.is_none() {
            decision.picture = if is_branch { flow.clone() } else { pictures::of_decision(cx, &decision).map(Rc::new) };
        }
        let is_matched = |node| Some(node) == decision.subject || decision.covered.contains(&node);
        let is_input = |node| {
            decision.covered.iter().chain(&decision.subject).any(|&user| cx.graph[user].operands.contains(&node))
        };
        // A vector that the rule builds may happen to exist already.
        let is_new = |node| {
            cx.graph.source(node).decision.is_some_and(|made| made.0 >= index)
                || cx.graph[node].op == op::BUILD && !is_input(node)
        };
        if let (false, Some(subject), Some(result)) = (draws, decision.subject, decision.result) {
            // Only the reason is wanted, which is made of these two.
            before.clear();
            after.clear();
            cx.write_description(subject, &is_matched, &mut before);
            cx.write_description(result, &is_new, &mut after);
            decision.reason = rewriting(&before, &after);
            return (decision, String::new(), String::new());
        }
        let before = decision.subject.map(|node| cx.describe(node, &is_matched)).unwrap_or_default();
        let after = decision.result.map(|node| cx.describe(node, &is_new)).unwrap_or_default();
        if decision.outcome == Outcome::Fired && decision.reason.is_empty() && !before.is_empty() && !after.is_empty() {
            decision.reason = rewriting(&before, &after);
        }
        (decision, before, after)
    };
    let decisions = decisions.into_iter().zip(0..).map(with_code).collect();
    let closest_miss = closest_miss.map(|(miss, node)| {
        let is_near = |other| other == node || cx.graph[node].operands.contains(&other);
        (miss, cx.describe(node, &is_near))
    });
    let pictures = flow.into_iter().chain(journal.pictures.drain(..)).collect();
    Explanation { decisions, instructions, leftover, pictures, stages: Vec::new(), closest_miss }
}

/// The reason of a rule that gives none of its own.
fn rewriting(before: &str, after: &str) -> String {
    [before, " becomes ", after].concat()
}

struct Tracer<'a> {
    cx: View<'a>,
    decisions: &'a [Decision],
    /// For each node, the decisions that concern it.
    about: Lists<u32>,
    /// For each node, the last instruction whose trail has led to it, counted from 1.
    seen_by: Vec<u32>,
    pending: Vec<NodeId>,
    /// The rule by which one node stands for several IR instructions.
    merging: Option<RuleId>,
}

impl Tracer<'_> {
    fn trace(&mut self, origin: Origin, number: u32) -> Behind {
        let Self { cx, decisions, about, seen_by, pending, merging } = self;
        let graph = cx.graph;
        let mut behind = Behind { decisions: Vec::with_capacity(8), ..Behind::default() };
        pending.clear();
        match origin {
            Origin::Node(node) => {
                pending.push(NodeId(node));
                behind.made_by = graph.source(NodeId(node)).maker.map(|maker| maker.0);
            }
            Origin::Decision(index) => {
                behind.made_by = Some(index);
                behind.decisions.push(index);
                behind.origins.extend(decisions[index as usize].origin);
                pending.extend(decisions[index as usize].subject);
            }
            _ => {}
        }
        let mut seen = 0;
        while let Some(node) = pending.pop().filter(|_| seen < MAX_TRAIL) {
            // A brief explanation gives each decision to one instruction only.
            let last = std::mem::replace(&mut seen_by[node.index()], number);
            if last == number || last != 0 && cx.journal.settings.is_brief {
                continue;
            }
            seen += 1;
            let source = graph.source(node);
            // Constants and addresses are shared, and bear the origin of whichever user came first.
            let is_shared = graph[node].block == FLOATING
                || op::is_instruction(graph[node].op) && !is_emitted(graph, cx.target, node);
            if let Some(origin) =
                graph.origin(node).filter(|origin| behind.origins.last() != Some(origin) && (!is_shared || seen == 1))
            {
                behind.origins.push(origin);
            }
            pending.extend(source.copy_of);
            if op::is_selected(graph[node].op) {
                let is_part =
                    |&operand: &NodeId| op::is_selected(graph[operand].op) && !is_emitted(graph, cx.target, operand);
                pending.extend(graph[node].operands.iter().copied().filter(is_part));
            }
            for &index in about[node.index()].iter().chain(source.decision.as_ref().map(|made| &made.0)) {
                let decision = &decisions[index as usize];
                behind.decisions.push(index);
                if Some(decision.rule) == *merging {
                    behind.origins.extend(decision.origin);
                }
                if decision.outcome == Outcome::Fired {
                    pending.extend(decision.covered.iter().chain(&decision.subject));
                }
            }
        }
        behind.origins.sort_unstable();
        behind.origins.dedup();
        behind
    }
}
