//! The purpose of a selected instruction: what it does for its IR instruction, and what needs that.

use super::compose::{Composer, Level};
use super::remarks::{MAX_LENGTH, Rank, Remark};
use super::{Label, listed};
use crate::graph::{FLOATING, op};
use whyasm_ir::InstKind;
use whyasm_rules::{NodeId, Stage, Ty};

/// How many values deep a step may refer to others.
const NAME_DEPTH: u32 = 3;

impl Composer<'_> {
    /// Ways to say what a selected instruction does for an IR instruction, the fullest first.
    pub(super) fn purposes(&self, goal: u32, levels: &[Level], remarks: &mut Vec<Remark>) -> Vec<String> {
        let (cx, gloss) = (self.cx, self.cx.journal.ir.gloss(goal));
        let (ir, own) = (&cx.journal.ir, &levels[0]);
        let (node, is_alone) = (own.forms[0], self.sizes.get(&goal).is_none_or(|&size| size == 1));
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
        // A step of a sequence has enough to say of its own.
        let is_all = is_alone || is_whole(own) || start.starts_with("tests");
        remarks.extend(ir.insight(goal).filter(|_| is_all).map(|insight| (Rank::Insight, 0, insight)));
        remarks.extend(ir.aside(goal).filter(|_| is_all).map(|aside| (Rank::Note, 0, aside)));
        remarks.extend(self.taken_in(goal, own));
        let is_news = |step: &String| {
            !gloss
                .goal
                .trim_end_matches(')')
                .ends_with(step.trim_start_matches("gives ").trim_start_matches("whether ").trim_end_matches(')'))
        };
        let step = step.filter(is_news).map(|step| format!(": it {step}")).unwrap_or_default();
        let is_part = start.starts_with("part");
        let is_address = matches!(ir.kind(goal), InstKind::GetElementPtr { .. });
        let has_room = !is_part || step.is_empty() || is_address;
        let ends = self.needs(goal, node, step.is_empty()).into_iter().filter(|_| has_room);
        let ends = ends.map(|need| if is_part { format!(", needed for {need}") } else { format!(" for {need}") });
        let fuller = ends.map(|end| format!("{start}{end}{step}"));
        let start = start.trim_end_matches(',');
        fuller.chain([format!("{start}{step}"), format!("part of {}{step}", gloss.noun)]).collect()
    }

    /// Ways to say what needs an IR instruction's result, the fullest first.
    fn needs(&self, goal: u32, node: NodeId, has_room: bool) -> Vec<String> {
        let (ir, readers) = (&self.cx.journal.ir, &self.readers[node.index()]);
        // What follows an effect only comes after it, and needs nothing of it.
        let needs = match self.cx.graph[node].ty {
            Ty::MEMORY => ir.needs(goal, None),
            _ => ir.needs_among(goal, readers, &|user| self.sizes.contains_key(&user)),
        };
        let nouns: Vec<String> = needs.iter().take(3).map(|&need| ir.noun(need)).collect();
        let Some((&first, noun)) = needs.first().zip(nouns.first()) else { return Vec::new() };
        let aim = ir.destination(first).filter(|_| has_room && needs.len() == 1).map(|end| ir.noun(end));
        let aim = aim.filter(|aim| ir.with_pointers(aim) == *aim).map(|aim| format!("{noun}, on the way to {aim}"));
        let some = |count: usize| {
            let others = if needs.len() > count { ", among others" } else { "" };
            listed(nouns.iter().take(count).cloned(), count) + others
        };
        aim.into_iter().chain((1..=nouns.len()).rev().map(some)).collect()
    }

    /// Whether a value is all that an IR instruction asks for.
    fn is_whole(&self, goal: u32, level: &Level, is_alone: bool) -> bool {
        let (cx, first) = (self.cx, level.forms[level.forms.len() - 1]);
        let is_built = cx.graph.source(first).copy_of.is_none()
            && level.within.is_none_or(|index| self.decision(index).subject.is_none());
        let is_named = |form| cx.written_name(form).is_some_and(|name| Some(name) == cx.journal.names.of_result(goal));
        let is_result = is_named(first);
        // An instruction that has taken in an operand's work may descend from that.
        if is_alone && is_named(level.forms[0]) && cx.graph.origin(first) != Some(goal) {
            return true;
        }
        is_built
            && match (cx.journal.ir.kind(goal), cx.graph[first].op) {
                (InstKind::Store { .. }, op::STORE) | (InstKind::Ret(_), op::RET) => true,
                (InstKind::CondBr(..), op::BRANCH) | (InstKind::Atomic(_), op::ATOMIC) => true,
                (InstKind::Call(_) | InstKind::Invoke { .. } | InstKind::Resume(_), op::CALL | op::TAIL_CALL) => true,
                (InstKind::Call(_) | InstKind::Atomic(_), _) if is_alone => true,
                _ => is_result,
            }
    }

    /// What an instruction adds to its sequence, as a verb and its object.
    pub(super) fn step(&self, levels: &[Level]) -> Option<String> {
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
        let is_asked_for = |form: NodeId| {
            let name = cx.graph.origin(form).and_then(|goal| cx.journal.names.of_result(goal));
            levels.len() == 1 && own.forms.last() == Some(&form) && name.is_some() && cx.written_name(form) == name
        };
        let is_last_insert = |form: NodeId| levels.len() == 1 && cx.graph[form].op == op::INSERT;
        let rewritten = own.forms.iter().filter(|&&form| !is_asked_for(form) && !is_last_insert(form));
        let formula = || rewritten.clone().find_map(|&form| cx.formula(form, NAME_DEPTH));
        let what = |level: &Level| role_of(level).or_else(|| cx.piece(level.forms[0], NAME_DEPTH));
        // The last of the stores that a wide one has become stands for them all.
        let stored_type = |store: &NodeId| cx.graph[*store].operands.get(2).map(|&value| cx.graph[value].ty);
        let is_cut = verb == "stores" && plain.as_ref().map(stored_type) != own.forms.last().map(stored_type);
        let direct = role_of(own).filter(|_| !is_cut).or_else(stored).or_else(|| what(own));
        // How a later step gets its value is that step's to say.
        let towards = levels[1..].iter().find_map(what).map(|aim| aim.split(", by ").take(1).collect::<String>());
        match (direct, formula(), towards) {
            (Some(what), ..) | (None, Some(what), None) => Some(format!("{verb} {what}")),
            (None, Some(formula), Some(aim)) if formula.len() + aim.len() < MAX_LENGTH / 2 => {
                Some(format!("{verb} {formula}, on the way to {aim}"))
            }
            (None, _, aim) => aim.map(|aim| format!("is a step towards {aim}")),
        }
    }

    /// Says which other IR instructions an instruction does the work of, unless its rules have.
    fn taken_in(&self, goal: u32, level: &Level) -> Option<Remark> {
        let (cx, ir) = (self.cx, &self.cx.journal.ir);
        let covered = level
            .decisions
            .iter()
            .flat_map(|&index| self.decision(index).covered.iter().map(move |&node| (index, node)));
        let named = covered.filter(|&(_, node)| cx.written_name(node).is_some() && cx.graph[node].block != FLOATING);
        let mut others =
            named.filter_map(|(index, node)| Some((index, cx.graph.origin(node).filter(|&other| other != goal)?)));
        others.find_map(|(index, other)| {
            match (ir.kind(other), self.words(index).is_some_and(|words| words.remark.is_some())) {
                (&InstKind::Load { address, .. }, true)
                    if self.decision(index).stage < Stage::Refine
                        && !matches!(ir.kind(goal), InstKind::Store { .. }) =>
                {
                    Some((Rank::Step, u32::MAX, format!("{} is at {}.", ir.result(other), ir.place(address))))
                }
                (InstKind::InsertElement { .. }, _) | (_, true) => None,
                _ => Some((Rank::Strategy, u32::MAX, format!("It takes in {} too.", ir.gloss(other).goal))),
            }
        })
    }
}
