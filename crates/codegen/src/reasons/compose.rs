//! Puts an instruction's one reason together: first its purpose, and then as much of what the decisions behind it
//! have said of its form as there is room for.

use super::Label;
use super::remarks::Rank;
use super::sentence::shortened;
use crate::graph::{FLOATING, op};
use crate::listing::Listed;
use crate::lists::Lists;
use crate::mir::Origin;
use crate::schedule::{for_each_input, is_emitted};
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use whyasm_ir::Arrange;
use whyasm_rules::{Decision, NodeId, Outcome, Stage, Ty, Words};

const MAX_CAPTION: usize = 60;
/// Sequences within sequences are followed so far.
const MAX_LEVELS: usize = 12;

#[derive(Debug, Default)]
pub struct Reason {
    pub why: String,
    pub caption: String,
    /// The decisions from the IR down to the instruction, in order.
    pub story: Vec<u32>,
    /// Those that did not fire on the instruction's own value, or on the IR's.
    pub near_misses: Vec<u32>,
}

/// A value in all its forms. It is a part of the sequence for the value of the next level.
#[derive(Default)]
pub(super) struct Level {
    /// The last first.
    pub forms: SmallVec<[NodeId; 8]>,
    /// Those that turned one form into the next, the last first.
    pub decisions: SmallVec<[u32; 4]>,
    /// The decision that built the sequence.
    pub within: Option<u32>,
}

pub(crate) struct Composer<'v> {
    pub(super) cx: View<'v>,
    /// For each IR instruction, how many instructions have been selected for it.
    pub(super) sizes: FxHashMap<u32, u32>,
    /// The decisions on how to build an IR instruction as a whole.
    plans: FxHashMap<u32, u32>,
    /// For each node, the IR instructions whose code reads it.
    pub(super) readers: Lists<u32>,
    /// For a copy that several instructions share, why the first of them needs it.
    first_needs: FxHashMap<NodeId, &'v str>,
    /// The decisions in which a rule would have fired, by their subjects.
    pub(super) off: FxHashMap<NodeId, u32>,
    /// The IR's values that an instruction so far has worked towards.
    met: FxHashSet<NodeId>,
}

/// A node that a late pass has merged into another's line still reads its operands.
fn readers(cx: View, listed: &[NodeId]) -> Lists<u32> {
    let (graph, mut reads, mut pending) = (cx.graph, Vec::new(), listed.to_vec());
    let mut seen: FxHashSet<NodeId> = listed.iter().copied().collect();
    while let Some(node) = pending.pop() {
        for_each_input(graph, &graph[node].operands, &|id| is_emitted(graph, cx.target, id), &mut |input| {
            reads.extend(graph.origin(node).map(|goal| (input.node().0, goal)));
            pending.extend(Some(input.node()).filter(|&input| seen.insert(input)));
        });
    }
    reads.arrange();
    Lists::group(graph.node_count(), &reads)
}

/// `nodes` are in the order of the listing.
fn first_needs<'v>(cx: View<'v>, nodes: &[NodeId]) -> FxHashMap<NodeId, &'v str> {
    let (graph, mut needs) = (cx.graph, FxHashMap::default());
    for &user in nodes.iter().filter(|_| !cx.journal.operand_needs.is_empty()) {
        for_each_input(graph, &graph[user].operands, &|id| is_emitted(graph, cx.target, id), &mut |input| {
            let copy = input.node();
            if let Some(need) = cx.operand_need(copy, user).filter(|_| graph[copy].block != FLOATING) {
                needs.entry(copy).or_insert(need);
            }
        });
    }
    needs
}

impl<'v> Composer<'v> {
    pub fn new(cx: View<'v>, instructions: &[Listed]) -> Self {
        let mut nodes: Vec<NodeId> = instructions.iter().filter_map(|listed| cx.node_of(listed.origin)).collect();
        let first_needs = first_needs(cx, &nodes);
        nodes.arrange();
        nodes.dedup();
        let makers: FxHashSet<u32> = nodes.iter().filter_map(|&node| Some(cx.graph.source(node).maker?.0)).collect();
        let readers = readers(cx, &nodes);
        let mut sizes = FxHashMap::default();
        // A copy that a rule has added for its own purpose is no step of a sequence.
        let is_added = |node| {
            let decision = cx.graph.source(node).decision.map(|made| &cx.journal.decisions[made.0 as usize]);
            let words = decision.filter(|made| made.subject.is_none()).and_then(|made| made.words.as_ref());
            words.is_some_and(|words| words.purpose.is_some())
        };
        let goals = nodes.into_iter().filter(|&node| cx.graph[node].block != FLOATING && !is_added(node));
        goals.filter_map(|node| cx.graph.origin(node)).for_each(|goal| *sizes.entry(goal).or_default() += 1);
        let is_plan = |(decision, _): &(&Decision, u32)| {
            let has_purpose = decision.words.as_ref().is_some_and(|words| words.purpose.is_some());
            let is_whole = decision.stage == Stage::Build && decision.subject.is_none() && decision.result.is_none();
            is_whole && !has_purpose && decision.outcome == Outcome::Fired
        };
        let plans = cx.journal.decisions.iter().zip(0..).filter(is_plan).filter(|plan| !makers.contains(&plan.1));
        let plans = plans.filter_map(|(decision, index)| Some((decision.origin?, index))).collect();
        let off = cx.journal.decisions.iter().zip(0..).filter(|(decision, _)| decision.outcome == Outcome::Off);
        let is_wanted = |decision: &Decision| cx.journal.settings.rulebook.set.rule(decision.rule).on_by_default;
        let off = off.filter(|found| is_wanted(found.0) && found.0.stage != Stage::Schedule);
        let off = off.filter_map(|(decision, index)| Some((decision.subject?, index))).collect();
        Self { cx, readers, first_needs, off, sizes, plans, met: FxHashSet::default() }
    }

    pub(super) fn decision(&self, index: u32) -> &'v Decision {
        &self.cx.journal.decisions[index as usize]
    }

    pub(super) fn words(&self, index: u32) -> Option<&'v Words> {
        self.decision(index).words.as_deref()
    }

    /// From an instruction's own value out to the one that the IR asks for.
    pub(super) fn levels(&self, node: NodeId) -> Vec<Level> {
        let (graph, mut levels, mut next) = (self.cx.graph, Vec::<Level>::new(), Some(node));
        while let Some(node) = next.filter(|_| levels.len() < MAX_LEVELS) {
            let mut level = Level::default();
            for (form, decision) in self.cx.journal.lineage.forms(node) {
                level.forms.push(form);
                level.decisions.extend(decision.map(|decision| decision.0));
            }
            // A constant is shared, and whoever first made it has nothing to do with this use.
            let first = level.forms[level.forms.len() - 1];
            let is_shared =
                graph.is_constant(first) || graph[first].operands.is_empty() && !op::is_instruction(graph[first].op);
            let source = if is_shared { Default::default() } else { graph.source(first) };
            level.within = source.decision.map(|decision| decision.0);
            next = level.within.and_then(|index| self.decision(index).subject).or(source.copy_of);
            next = next.filter(|outer| !level.forms.contains(outer));
            levels.push(level);
        }
        levels
    }

    /// The decisions that have changed an instruction or have something to say of it, beside those that selected it.
    fn amendments(&self, origin: Origin, level: Option<&Level>, behind: &[u32], printers: &[u32]) -> Vec<u32> {
        let (cx, graph) = (self.cx, self.cx.graph);
        let mut found: Vec<u32> = cx.makers(origin).map(|made| made.0).collect();
        let operands = level.into_iter().flat_map(|level| &graph[level.forms[0]].operands);
        let parts = operands.filter(|&&part| op::is_instruction(graph[part].op) && !is_emitted(graph, cx.target, part));
        let of_parts: SmallVec<[u32; 4]> = parts.filter_map(|&part| Some(graph.source(part).maker?.0)).collect();
        let concerns = |index: &&u32| {
            let decision = self.decision(**index);
            let is_own = |level: &Level| {
                decision.result.is_none() && decision.subject.is_some_and(|node| level.forms.contains(&node))
            };
            let is_on_it = decision.amends.is_some() || level.is_some_and(is_own) || printers.contains(index);
            let is_of_part =
                of_parts.contains(index) && cx.journal.settings.rulebook.set.rule(decision.rule).source.is_none();
            decision.outcome == Outcome::Fired && decision.words.is_some() && (is_on_it || is_of_part)
        };
        found.extend(behind.iter().filter(concerns));
        found.arrange();
        found.dedup();
        found.reverse();
        found
    }

    /// The decision of a pass that has put a value with a purpose of its own in the place of older ones, as when accesses
    /// are joined. What earlier decisions have said of those no longer holds.
    fn restated_by(&self, level: &Level) -> Option<u32> {
        let lineage = &self.cx.journal.lineage;
        let has_purpose = |form: &&NodeId| matches!(lineage.label(**form), Some(Label::Purpose(_)));
        let restated = level.forms.iter().rev().find(has_purpose).filter(|&form| Some(form) != level.forms.last())?;
        let index = self.cx.graph.source(*restated).decision?.0;
        Some(index).filter(|&index| self.decision(index).result.is_none())
    }

    /// `behind` are all the decisions that concern the instruction, and `printers` those of them that its printer names.
    pub fn reason(&mut self, origin: Origin, behind: &[u32], printers: &[u32]) -> Reason {
        let cx = self.cx;
        let (node, goal) = (cx.node_of(origin), cx.goal_of(origin));
        let levels = node.map(|node| self.levels(node)).unwrap_or_default();
        let later = &self.amendments(origin, levels.first(), behind, printers);
        let is_built = node.is_some_and(|node| cx.graph[node].block != FLOATING);
        let plan = goal.filter(|_| is_built).and_then(|goal| self.plans.get(&goal)).copied();
        let own = || later.iter().chain(levels.first().into_iter().flat_map(|level| &level.decisions)).copied();
        let all = || own().chain(levels.iter().flat_map(|level| level.decisions.iter().copied().chain(level.within)));
        let stated = own().find_map(|index| self.words(index)?.purpose.as_ref());
        // Flags are no value of their own, and code that serves no IR instruction has only what its makers have said.
        let is_flags = node.is_some_and(|node| cx.graph[node].ty == Ty::FLAGS);
        let near = &levels[..levels.len().min(if goal.is_none() { MAX_LEVELS } else { 1 + usize::from(is_flags) })];
        let stated = stated.or_else(|| {
            near.iter().find_map(|level| match cx.journal.lineage.label(level.forms[0]) {
                Some(Label::Purpose(purpose)) => Some(purpose),
                _ => self.words(level.within?)?.purpose.as_ref(),
            })
        });
        let mut remarks = Vec::from_iter(plan.map(|plan| (Rank::Strategy, plan, self.general_remark(plan))));
        remarks.extend(self.remarks(origin, later, &levels));
        remarks.extend(self.strategy_of_user(origin));
        let since = levels.first().and_then(|level| self.restated_by(level)).unwrap_or(0);
        let since =
            all().filter(|&index| self.words(index).is_some_and(|words| words.supersedes)).fold(since, u32::max);
        remarks.retain(|remark| remark.1 >= since);
        // Code for no IR instruction that states its own purpose may have been cut up and joined again on the way.
        remarks.retain(|remark| goal.is_some() || stated.is_none() || remark.0 != Rank::Strategy);
        remarks.extend(self.switched_off(origin, levels.first()));
        let is_branch = levels.first().is_some_and(|own| own.forms.iter().any(|&form| cx.graph[form].op == op::BRANCH));
        let choice =
            goal.filter(|_| is_branch && stated.is_some()).and_then(|goal| cx.journal.ir.choice_of_loops(goal));
        remarks.extend(choice.map(|choice| (Rank::Insight, 0, choice)));
        let purposes = match (stated, goal) {
            _ if let Some(&need) = origin.node().and_then(|node| self.first_needs.get(&node)) => vec![need.to_owned()],
            (Some(purpose), _) => vec![purpose.clone()],
            (None, Some(goal)) if node.is_some() => self.purposes(goal, &levels, &mut remarks),
            (None, None) if let Some(step) = node.and_then(|_| self.step(&levels)) => vec![format!("this {step}")],
            (None, None) if let Some(name) = node.filter(|_| is_built).and_then(|node| cx.written_name(node)) => {
                vec![format!("The argument {name} is brought into the form in which the function works with it.")]
            }
            _ => {
                // All that is known is what its rule does in general.
                let maker = cx.makers(origin).last().map(|made| made.0).or_else(|| all().next());
                remarks.retain(|remark| Some(remark.1) != maker);
                Vec::from_iter(maker.map(|maker| self.general_remark(maker)))
            }
        };
        let caption = all().find_map(|index| Some(cx.resolve(self.words(index)?.caption.as_ref()?)));
        let caption = caption.or_else(|| goal.map(|goal| cx.journal.ir.gloss(goal).caption));
        let caption =
            caption.or_else(|| Some(format!("prepare {}", cx.name_of(cx.value_of(origin)?)))).unwrap_or_default();
        let mut story: Vec<u32> = all().chain(plan).collect();
        story.arrange();
        story.dedup();
        let near_misses = self.near_misses(&levels, behind);
        let caption = shortened(&cx.journal.ir.with_variables(&caption), MAX_CAPTION);
        Reason { why: self.fit(&purposes, remarks), caption, story, near_misses }
    }

    /// What failed on the instruction's own value, or on the IR's if this is where that is first met.
    fn near_misses(&mut self, levels: &[Level], behind: &[u32]) -> Vec<u32> {
        let (decisions, rules) = (&self.cx.journal.decisions, &self.cx.journal.settings.rulebook.set);
        let outermost = levels.last().filter(|level| self.met.insert(level.forms[level.forms.len() - 1]));
        let mut has_runner_up = false;
        let mut found = behind.to_vec();
        found.arrange();
        found.retain(|&index| {
            let decision = &decisions[index as usize];
            let mut forms = levels.first().into_iter().chain(outermost).flat_map(|level| &level.forms);
            decision.subject.is_none_or(|subject| forms.any(|&form| form == subject))
                && match decision.outcome {
                    Outcome::Fired => false,
                    // That a special rule comes before the general ones surprises nobody.
                    Outcome::Outranked(_) => {
                        !rules.rule(decision.rule).required && !std::mem::replace(&mut has_runner_up, true)
                    }
                    Outcome::Rejected | Outcome::Off => true,
                }
        });
        found
    }
}
