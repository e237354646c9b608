//! Finds the decisions behind an instruction, by following nodes back to those that they replaced.

use super::Behind;
use crate::graph::{FLOATING, op};
use crate::lists::Lists;
use crate::mir::Origin;
use crate::rewrite::passes::MERGE;
use crate::schedule::{CONSTANT, is_emitted};
use crate::view::View;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use whyasm_ir::Arrange;
use whyasm_rules::{NodeId, Outcome, RuleId, Stage};

/// The most nodes to follow back from one instruction. The decisions beyond are found by their IR instruction.
const MAX_TRAIL: usize = 96;

pub(super) struct Tracer<'a> {
    cx: View<'a>,
    /// For each node, the decisions that concern it.
    about: Lists<u32>,
    /// For a decision that makes an instruction, those that go on to concern that one.
    amendments: FxHashMap<u32, SmallVec<[u32; 2]>>,
    /// For each node, the last instruction whose trail has led to it, counted from 1.
    seen_by: Vec<u32>,
    pending: Vec<NodeId>,
    /// The rule by which one node stands for several IR instructions, and the one that only places a constant.
    merging: Option<RuleId>,
    placing: Option<RuleId>,
}

impl<'a> Tracer<'a> {
    /// `is_news` says which decisions are worth finding.
    pub fn new(cx: View<'a>, origins: impl Iterator<Item = Origin>, is_news: &[bool]) -> Self {
        let (graph, decisions) = (cx.graph, &cx.journal.decisions);
        // A node may be emitted more than once, and what makes one of those does not concern the others.
        let mut is_maker = vec![false; decisions.len()];
        origins.flat_map(|origin| cx.makers(origin)).for_each(|(index, _)| is_maker[index as usize] = true);
        let (mut pairs, mut amendments) = (Vec::with_capacity(2 * decisions.len()), FxHashMap::default());
        for (decision, index) in
            decisions.iter().zip(0..).filter(|&(_, at)| is_news[at as usize] && !is_maker[at as usize])
        {
            let is_placed = decision.stage >= Stage::Schedule && decision.words.is_some();
            if let Some(maker) = decision.amends {
                amendments.entry(maker.0).or_insert_with(SmallVec::new).push(index);
            } else if !is_placed || decision.subject.is_some_and(|node| graph[node].block != FLOATING) {
                let reused = decision.result.filter(|&result| {
                    graph[result].block != FLOATING && graph.source(result).decision.is_none_or(|made| made.0 != index)
                });
                pairs.extend(decision.subject.into_iter().chain(reused).map(|node| (node.0, index)));
            }
        }
        let (about, seen_by) = (Lists::group(graph.node_count(), &pairs), vec![0; graph.node_count()]);
        let [merging, placing] = [&MERGE, &CONSTANT].map(|rule| cx.journal.settings.rulebook.set.find_declared(rule));
        Self { cx, about, amendments, seen_by, pending: Vec::new(), merging, placing }
    }

    pub fn trace(&mut self, origin: Origin, number: u32) -> Behind {
        let Self { cx, about, amendments, seen_by, pending, merging, placing } = self;
        let (graph, decisions, node) = (cx.graph, &cx.journal.decisions, cx.node_of(origin));
        let mut behind = Behind { decisions: Vec::with_capacity(8), ..Behind::default() };
        for (index, decision) in cx.makers(origin) {
            behind.decisions.push(index);
            behind.decisions.extend(amendments.get(&index).into_iter().flatten());
            behind.made_by = behind.made_by.or((Some(decision.rule) != *placing).then_some(index));
        }
        behind.made_by = behind.made_by.or_else(|| Some(graph.source(node?).maker?.0));
        behind.origins.extend(cx.goal_of(origin));
        pending.clear();
        pending.extend(node);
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
                graph.origin(node).filter(|origin| behind.origins.last() != Some(origin) && !is_shared)
            {
                behind.origins.push(origin);
            }
            pending.extend(source.copy_of);
            if op::is_selected(graph[node].op) {
                let is_part =
                    |&operand: &NodeId| op::is_selected(graph[operand].op) && !is_emitted(graph, cx.target, operand);
                pending.extend(graph[node].operands.iter().copied().filter(is_part));
            }
            // So does the decision that made one on the way to that user.
            let is_anothers = |index: u32| {
                let subject = decisions[index as usize].subject;
                graph[node].block == FLOATING && seen > 1 && subject.is_some_and(|user| graph[user].block != FLOATING)
            };
            let made = source.decision.map(|made| made.0).filter(|&index| !is_anothers(index));
            for index in about[node.index()].iter().copied().chain(made) {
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
        behind.origins.arrange();
        behind.origins.dedup();
        behind
    }
}
