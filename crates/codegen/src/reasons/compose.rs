//! Puts an instruction's one reason together: first its purpose, and then as much of what the decisions behind it
//! have said of its form as there is room for.

use super::gloss::Gloss;
use super::sentence::shortened;
use super::{Label, listed};
use crate::graph::{FLOATING, op};
use crate::listing::Listed;
use crate::mir::Origin;
use crate::schedule::is_emitted;
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;
use whyasm_ir::InstKind;
use whyasm_rules::{Decision, NodeId, Outcome, Stage, Ty, Words};

/// A reason has at most so many characters, and so many remarks after its purpose.
const MAX_LENGTH: usize = 240;
const MAX_REMARKS: usize = 2;
const MAX_CAPTION: usize = 60;
/// Sequences within sequences are followed so far.
const MAX_LEVELS: usize = 12;
const NAME_DEPTH: u32 = 3;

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
struct Level {
    /// The last first.
    forms: SmallVec<[NodeId; 8]>,
    /// Those that turned one form into the next, the last first.
    decisions: SmallVec<[u32; 4]>,
    /// The decision that built the sequence.
    within: Option<u32>,
}

/// How much a remark deserves its room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Why it is this instruction.
    Form,
    /// Why there is a sequence.
    Strategy,
    /// Another rewriting on the way.
    Step,
    Background,
}

pub(crate) struct Composer<'v> {
    cx: View<'v>,
    /// For each IR instruction, how many instructions have been selected for it.
    sizes: FxHashMap<u32, u32>,
    glosses: FxHashMap<u32, Rc<Gloss>>,
    /// The decisions on how to build an IR instruction as a whole.
    plans: FxHashMap<u32, u32>,
    /// The IR's values that an instruction so far has worked towards.
    met: FxHashSet<NodeId>,
}

impl<'v> Composer<'v> {
    pub fn new(cx: View<'v>, instructions: &[Listed]) -> Self {
        let mut nodes: Vec<NodeId> = instructions.iter().filter_map(|listed| cx.node_of(listed.origin)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let makers: FxHashSet<u32> = nodes.iter().filter_map(|&node| Some(cx.graph.source(node).maker?.0)).collect();
        let mut sizes = FxHashMap::default();
        let goals = nodes.into_iter().filter(|&node| cx.graph[node].block != FLOATING);
        goals.filter_map(|node| cx.graph.origin(node)).for_each(|goal| *sizes.entry(goal).or_default() += 1);
        let is_plan = |(decision, _): &(&Decision, u32)| {
            let has_purpose = decision.words.as_ref().is_some_and(|words| words.purpose.is_some());
            let is_whole = decision.stage == Stage::Build && decision.subject.is_none() && decision.result.is_none();
            is_whole && !has_purpose && decision.outcome == Outcome::Fired
        };
        let plans = cx.journal.decisions.iter().zip(0..).filter(is_plan).filter(|plan| !makers.contains(&plan.1));
        let plans = plans.filter_map(|(decision, index)| Some((decision.origin?, index))).collect();
        Self { cx, sizes, glosses: FxHashMap::default(), plans, met: FxHashSet::default() }
    }

    fn decision(&self, index: u32) -> &'v Decision {
        &self.cx.journal.decisions[index as usize]
    }

    fn words(&self, index: u32) -> Option<&'v Words> {
        self.decision(index).words.as_deref()
    }

    fn gloss(&mut self, goal: u32) -> Rc<Gloss> {
        self.glosses.entry(goal).or_insert_with(|| Rc::new(self.cx.journal.ir.gloss(goal))).clone()
    }

    /// From an instruction's own value out to the one that the IR asks for.
    fn levels(&self, node: NodeId) -> Vec<Level> {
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
        found.sort_unstable_by_key(|&index| std::cmp::Reverse(index));
        found.dedup();
        found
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
        let mut remarks = self.remarks(origin, later, &levels);
        remarks.extend(plan.map(|plan| (Rank::Strategy, plan, self.general_remark(plan))));
        remarks.extend(self.strategy_of_user(origin));
        let purposes = match (stated, goal) {
            (Some(purpose), _) => vec![purpose.clone()],
            (None, Some(goal)) if node.is_some() => self.purposes(goal, &levels, &mut remarks),
            (None, None) if let Some(step) = node.and_then(|_| self.step(&levels)) => vec![format!("this {step}")],
            _ => {
                // All that is known is what its rule does in general.
                let maker = cx.makers(origin).last().map(|made| made.0).or_else(|| all().next());
                remarks.retain(|remark| Some(remark.1) != maker);
                Vec::from_iter(maker.map(|maker| self.general_remark(maker)))
            }
        };
        let caption = all().find_map(|index| Some(cx.resolve(self.words(index)?.caption.as_ref()?)));
        let caption = caption.or_else(|| goal.map(|goal| self.gloss(goal).caption.clone()));
        let caption =
            caption.or_else(|| Some(format!("prepare {}", cx.name_of(cx.value_of(origin)?)))).unwrap_or_default();
        let mut story: Vec<u32> = all().chain(plan).collect();
        story.sort_unstable();
        story.dedup();
        let near_misses = self.near_misses(&levels, behind);
        Reason { why: self.fit(&purposes, remarks), caption: shortened(&caption, MAX_CAPTION), story, near_misses }
    }

    /// What failed on the instruction's own value, or on the IR's if this is where that is first met.
    fn near_misses(&mut self, levels: &[Level], behind: &[u32]) -> Vec<u32> {
        let (decisions, rules) = (&self.cx.journal.decisions, &self.cx.journal.settings.rulebook.set);
        let outermost = levels.last().filter(|level| self.met.insert(level.forms[level.forms.len() - 1]));
        let mut has_runner_up = false;
        let mut found = behind.to_vec();
        found.sort_unstable();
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

    /// A constant that is a part of a sequence is explained by that sequence.
    fn strategy_of_user(&self, origin: Origin) -> Option<(Rank, u32, String)> {
        let cx = self.cx;
        let is_constant = |node: &NodeId| cx.graph[*node].block == FLOATING;
        let (_, placing) = cx.makers(origin).last().filter(|made| made.1.subject.as_ref().is_some_and(is_constant))?;
        let levels = self.levels(*placing.covered.first().filter(|user| !is_constant(user))?);
        let sequences = levels.iter().rev().filter_map(|level| level.within);
        let mut said = sequences.filter_map(|index| Some((index, self.words(index)?.remark.clone()?)));
        let number = cx.name_of(placing.subject?);
        said.find(|(_, remark)| remark.contains(&number)).map(|(index, remark)| (Rank::Form, index, remark))
    }

    /// What a decision says of this function, or else what its rule says of any.
    fn general_remark(&self, index: u32) -> String {
        let said = self.words(index).and_then(|words| words.remark.clone());
        said.unwrap_or_else(|| self.cx.journal.settings.rulebook.set.rule(self.decision(index).rule).sentence.clone())
    }

    /// Each with the index of its decision.
    fn remarks(&self, origin: Origin, later: &[u32], levels: &[Level]) -> Vec<(Rank, u32, String)> {
        let is_said = |index| self.words(index).is_some_and(|words| words.remark.is_some());
        let has_purpose = |index| self.words(index).is_some_and(|words| words.purpose.is_some());
        let is_written = |index| self.cx.journal.settings.rulebook.set.rule(self.decision(index).rule).source.is_some();
        let has_say = |&&index: &&u32| is_said(index) || !has_purpose(index) && self.words(index).is_none();
        let mut ranked: Vec<(Rank, u32)> = later.iter().filter(has_say).map(|&index| (Rank::Form, index)).collect();
        let is_remade = self.cx.makers(origin).any(|(index, _)| !has_purpose(index));
        let maker = levels.first().and_then(|level| self.cx.graph.source(level.forms[0]).maker).map(|maker| maker.0);
        let mut strategies = Vec::new();
        for (depth, level) in levels.iter().enumerate() {
            for &index in &level.decisions {
                let is_maker = Some(index) == maker;
                let rank = match depth {
                    0 if is_maker && is_remade => continue,
                    0 if is_maker && is_said(index) => Rank::Form,
                    0 if is_maker && !has_purpose(index) && levels.len() > 1 => Rank::Background,
                    0 if is_said(index) || is_written(index) || is_maker && !has_purpose(index) => Rank::Step,
                    _ if is_said(index) => Rank::Background,
                    _ => continue,
                };
                ranked.push((rank, index));
            }
            let is_unlabelled = depth == 0 && self.cx.journal.lineage.label(level.forms[0]).is_none();
            let is_telling = |&index: &u32| is_said(index) || is_unlabelled && !has_purpose(index) && levels.len() > 1;
            match level.within.filter(is_telling) {
                Some(index) if depth == 0 && Some(index) == maker && is_said(index) && !is_written(index) => {
                    ranked.push((Rank::Form, index));
                }
                within => strategies.extend(within.filter(|&index| !self.general_remark(index).is_empty())),
            }
        }
        // The outermost says why there is a sequence at all, and the innermost what this part of it is about.
        let is_end = |at: usize| at == 0 || at + 1 == strategies.len();
        ranked.extend(
            strategies
                .iter()
                .enumerate()
                .map(|(at, &index)| (if is_end(at) { Rank::Strategy } else { Rank::Background }, index)),
        );
        let remark =
            |(rank, index)| Some((rank, index, self.general_remark(index))).filter(|remark| !remark.2.is_empty());
        ranked.into_iter().filter_map(remark).collect()
    }

    /// Ways to say what a selected instruction does for an IR instruction, the fullest first.
    fn purposes(&mut self, goal: u32, levels: &[Level], remarks: &mut Vec<(Rank, u32, String)>) -> Vec<String> {
        let (cx, gloss) = (self.cx, self.gloss(goal));
        let (ir, own) = (&cx.journal.ir, &levels[0]);
        let (node, is_alone) = (own.forms[0], self.sizes.get(&goal).is_none_or(|&size| size == 1));
        let needs = [2, 1].map(|most| ir.need_for(goal, most).map(|need| format!(" for {need}")).unwrap_or_default());
        let role = match cx.journal.lineage.label(node) {
            Some(Label::Part(role)) => Some(role),
            _ => None,
        };
        let is_flags = cx.graph[node].ty == Ty::FLAGS && role.is_none();
        let is_whole = |level: &Level| self.is_whole(goal, level, is_alone);
        let test = ir.test(ir.kind(goal)).filter(|_| is_flags && levels.iter().take(2).any(is_whole));
        let is_control =
            matches!(cx.graph[node].op, op::CALL | op::TAIL_CALL | op::RET) || ir.kind(goal).is_terminator();
        let (start, step) = match test {
            Some(test) => (format!("tests {test}, which is {},", ir.result(goal)), None),
            None if is_whole(own) && role.is_none() && (is_alone || is_control) => (gloss.deed.clone(), None),
            None if is_whole(own) && is_alone => (gloss.deed.clone(), self.step(levels)),
            None if is_whole(own) => (format!("finishes {}", gloss.goal), self.step(levels)),
            None => (format!("part of {}", gloss.goal), self.step(levels)),
        };
        if ir.moves_variable(goal) {
            let remark = "The IR keeps this variable in memory, and a back end does not move it to a register.";
            remarks.push((Rank::Strategy, 0, remark.to_owned()));
        }
        remarks.extend(self.taken_in(goal, own));
        let aim = ir
            .destination(goal)
            .filter(|end| ir.with_lines(end) == *end)
            .map(|end| format!("{}, on the way to {end}", needs[1]));
        let step = step.map(|step| format!(": it {step}")).unwrap_or_default();
        let ends = aim
            .filter(|_| step.is_empty() && ir.users(goal).len() == 1)
            .into_iter()
            .chain(needs)
            .filter(|_| !start.starts_with("part"));
        let fuller = ends.map(|end| format!("{start}{end}{step}"));
        let start = start.trim_end_matches(',');
        fuller.chain([format!("{start}{step}"), format!("part of {}{step}", gloss.noun)]).collect()
    }

    /// Whether a value is all that an IR instruction asks for.
    fn is_whole(&self, goal: u32, level: &Level, is_alone: bool) -> bool {
        let (cx, first) = (self.cx, level.forms[level.forms.len() - 1]);
        let is_built = cx.graph.source(first).copy_of.is_none()
            && level.within.is_none_or(|index| self.decision(index).subject.is_none());
        let is_result = cx.written_name(first).is_some_and(|name| Some(name) == cx.journal.names.of_result(goal));
        is_built
            && match (cx.journal.ir.kind(goal), cx.graph[first].op) {
                (InstKind::Store { .. }, op::STORE) | (InstKind::Ret(_), op::RET) => true,
                (InstKind::CondBr(..), op::BRANCH) | (InstKind::Atomic(_), op::ATOMIC) => true,
                (InstKind::Call(_) | InstKind::Invoke { .. }, op::CALL | op::TAIL_CALL) => true,
                (InstKind::Call(_) | InstKind::Atomic(_), _) if is_alone => true,
                _ => is_result,
            }
    }

    /// What an instruction adds to its sequence, as a verb and its object.
    fn step(&self, levels: &[Level]) -> Option<String> {
        let (cx, own) = (self.cx, &levels[0]);
        let role_of = |level: &Level| match cx.journal.lineage.label(level.forms[0]) {
            Some(Label::Part(role)) => Some(role.clone()),
            _ => None,
        };
        if cx.graph[own.forms[0]].ty == Ty::FLAGS
            && let Some(role) = levels.iter().take(2).find_map(role_of).filter(|role| role.starts_with("whether"))
        {
            return Some(format!("tests {role}"));
        }
        let plain = own.forms.iter().copied().find(|&form| !op::is_selected(cx.graph[form].op));
        let verb = match plain.map(|form| cx.graph[form].op) {
            Some(op::LOAD) => "loads",
            Some(op::STORE) => "stores",
            _ => "gives",
        };
        let stored = || plain.filter(|_| verb == "stores").map(|store| cx.name_of(cx.graph[store].operands[2]));
        // The IR's own form of the value has been given already.
        let rewritten = own
            .forms
            .iter()
            .filter(|&&form| levels.len() > 1 || own.forms.last() != Some(&form) || cx.written_name(form).is_none());
        let formula = || rewritten.clone().find_map(|&form| cx.formula(form, NAME_DEPTH));
        let what = |level: &Level| role_of(level).or_else(|| cx.piece(level.forms[0], NAME_DEPTH));
        let direct = role_of(own).or_else(stored).or_else(|| what(own));
        let towards = levels[1..].iter().find_map(what);
        match (direct, formula(), towards) {
            (Some(what), ..) | (None, Some(what), None) => Some(format!("{verb} {what}")),
            (None, Some(formula), Some(aim)) if formula.len() + aim.len() < MAX_LENGTH / 2 => {
                Some(format!("{verb} {formula}, on the way to {aim}"))
            }
            (None, _, aim) => aim.map(|aim| format!("is a step towards {aim}")),
        }
    }

    /// Says which other IR instructions an instruction does the work of.
    fn taken_in(&mut self, goal: u32, level: &Level) -> Option<(Rank, u32, String)> {
        let cx = self.cx;
        let is_silent = |&&index: &&u32| self.words(index).is_none_or(|words| words.remark.is_none());
        let covered = level.decisions.iter().filter(is_silent).flat_map(|&index| &self.decision(index).covered);
        let named = covered.filter(|&&node| cx.written_name(node).is_some() && cx.graph[node].block != FLOATING);
        let mut others: Vec<u32> =
            named.filter_map(|&node| cx.graph.origin(node)).filter(|&other| other != goal).collect();
        others.sort_unstable();
        others.dedup();
        let goals: Vec<String> = others.into_iter().take(2).map(|other| self.gloss(other).goal.clone()).collect();
        (!goals.is_empty()).then(|| (Rank::Strategy, u32::MAX, format!("It takes in {} too.", listed(goals, 2))))
    }

    /// The fullest purpose that leaves room for the most deserving remark, and then what else fits.
    fn fit(&self, purposes: &[String], mut remarks: Vec<(Rank, u32, String)>) -> String {
        let (cx, ir) = (self.cx, &self.cx.journal.ir);
        let finished = |text: &str| cx.sentence(text);
        remarks.retain(|remark| !remark.2.is_empty());
        remarks.sort_by_key(|remark| remark.0);
        remarks.iter_mut().for_each(|remark| remark.2 = finished(&remark.2));
        let purposes: Vec<String> = purposes.iter().map(|purpose| finished(purpose)).collect();
        let join = |purpose: &str, remarks: &[&(Rank, u32, String)]| {
            let mut ordered = remarks.to_vec();
            ordered.sort_by_key(|remark| remark.1);
            let texts: Vec<&str> = [purpose].into_iter().chain(ordered.iter().map(|remark| &*remark.2)).collect();
            Some(ir.with_lines(&texts.join(" "))).filter(|text| text.chars().count() <= MAX_LENGTH)
        };
        let best = Vec::from_iter(remarks.first().filter(|remark| remark.0 < Rank::Background));
        let with_best = purposes.iter().take(purposes.len().max(2) - 1).find(|purpose| join(purpose, &best).is_some());
        let Some(purpose) = with_best.or_else(|| purposes.iter().find(|purpose| join(purpose, &[]).is_some())) else {
            return shortened(purposes.last().map_or("", String::as_str), MAX_LENGTH);
        };
        let (mut chosen, mut why) = (Vec::new(), join(purpose, &[]).unwrap_or_default());
        for remark in &remarks {
            if chosen.len() == MAX_REMARKS || remark.0 == Rank::Background && !chosen.is_empty() {
                break;
            } else if chosen.iter().all(|other: &&(Rank, u32, String)| other.2 != remark.2) {
                chosen.push(remark);
                match join(purpose, &chosen) {
                    Some(longer) => why = longer,
                    None => _ = chosen.pop(),
                }
            }
        }
        why
    }
}
