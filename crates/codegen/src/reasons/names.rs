//! Values as a reader knows them: by the IR's name, by their part in a sequence, or by a short formula.

use super::ir::lane;
use super::operations::{comparison, shuffle, wording};
use super::sentence::{sentence, shortened};
use super::{Label, counted};
use crate::graph::{FLOATING, Predicate, op};
use crate::mir::{Origin, Reg};
use crate::view::View;
use whyasm_rules::{Decision, NodeId, RuleValue, Ty, mention};

/// How many values deep a description may refer to others.
const MAX_DEPTH: u32 = 4;
/// A formula or a part's name that is longer makes a poor name.
const MAX_FORMULA: usize = 32;
const MAX_NAME: usize = 64;
const MAX_LANES: usize = 4;

impl<'v> View<'v> {
    /// The IR's name for a value, a constant's value, or a description.
    pub fn name_of(&self, id: NodeId) -> String {
        self.name_within(id, MAX_DEPTH)
    }

    fn name_within(&self, id: NodeId, depth: u32) -> String {
        self.known_name(id, depth).unwrap_or_else(|| {
            let (node, ir) = (&self.graph[id], &self.journal.ir);
            match self.graph.origin(id) {
                Some(origin) if node.ty == Ty::MEMORY || ir.result(origin).is_empty() => {
                    let noun = ir.gloss(origin).noun;
                    if node.ty == Ty::MEMORY { noun } else { format!("a value for {noun}") }
                }
                Some(origin) => format!("a partial result of {}", ir.result(origin)),
                None if node.op == op::ARGUMENT => "an argument".to_owned(),
                None if node.ty == Ty::MEMORY => "what is in memory".to_owned(),
                None => "a temporary value".to_owned(),
            }
        })
    }

    /// Absent if nothing better is known than which IR instruction it serves.
    fn known_name(&self, id: NodeId, depth: u32) -> Option<String> {
        let lineage = &self.journal.lineage;
        if let Some(name) = lineage.forms(id).find_map(|(form, _)| self.plain_name(form)) {
            return Some(name);
        }
        let deeper = depth.checked_sub(1)?;
        if let Some(Label::Part(role)) = lineage.label(id) {
            let name = self.resolve_within(role.split(", ").next().unwrap_or_default(), deeper);
            return Some(name).filter(|name| name.len() <= MAX_NAME);
        }
        let node = &self.graph[id];
        let as_operand = || self.target.describe_operand(*self, id).filter(|_| op::is_instruction(node.op));
        let inner = || match (node.op, &node.operands[..]) {
            (op::VIEW | op::ZEROED | op::BITCAST | op::PARTS | op::FREEZE, &[inner]) => self.known_name(inner, deeper),
            _ => None,
        };
        let formula = || self.formula(lineage.first_form(id), deeper).filter(|text| text.len() <= MAX_FORMULA);
        self.piece(id, deeper).or_else(as_operand).or_else(inner).or_else(formula)
    }

    /// That of a constant, an address or one of the IR's values.
    fn plain_name(&self, id: NodeId) -> Option<String> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let symbol = || shortened(&graph.symbols[node.payload as u32 as usize].name, MAX_NAME);
        Some(match node.op {
            op::CONST | op::IMMEDIATE => lane(node.ty, node.payload),
            op::POISON | op::UNDEF => "an undefined value".to_owned(),
            op::SYMBOL | op::THREAD_LOCAL | op::RELOCATION => format!("@{}", symbol()),
            op::BUILD if graph.is_constant(id) => {
                let spell = |&at: &NodeId| graph.constant(at).map_or("_".to_owned(), |bits| lane(graph[at].ty, bits));
                let lanes: Vec<_> = node.operands.iter().take(MAX_LANES).map(spell).collect();
                format!("<{}{}>", lanes.join(", "), if node.operands.len() > MAX_LANES { ", …" } else { "" })
            }
            _ => shortened(self.written_name(id)?, MAX_NAME),
        })
    }

    /// "the low half of %x", "lanes 4 to 7 of %v"
    pub(super) fn piece(&self, id: NodeId, depth: u32) -> Option<String> {
        let (mut holder, index) = self.journal.lineage.holder(self.graph, id)?;
        let ty = self.graph[holder].ty;
        if !ty.is_vector() {
            return Some(format!(
                "the {} half of {}",
                ["low", "high"][index as usize % 2],
                self.known_name(holder, depth)?
            ));
        }
        let lanes_in = |holder: NodeId| self.graph[holder].ty.lanes() / self.graph[holder].operands.len() as u32;
        let (count, mut first) = (lanes_in(holder), index * lanes_in(holder));
        let is_named = |node| self.journal.lineage.forms(node).any(|(form, _)| self.written_name(form).is_some());
        for _ in 0..u32::BITS {
            let outer = self.journal.lineage.holder(self.graph, holder).filter(|_| !is_named(holder));
            let Some((outer, index)) = outer.filter(|&(outer, _)| self.graph[outer].ty.is_vector()) else { break };
            (holder, first) = (outer, first + index * lanes_in(outer));
        }
        let whole = self.journal.lineage.first_form(holder);
        let last = (first + count).min(self.graph[whole].ty.lanes()).saturating_sub(1);
        let is_recut = self.graph[whole].ty.lanes() > self.graph[holder].ty.lanes() || last < first;
        let name = self.known_name(holder, depth)?;
        Some(match last.saturating_sub(first) {
            _ if is_recut || self.graph[whole].ty.bits > self.graph[holder].ty.bits => format!("a part of {name}"),
            0 => format!("lane {first} of {name}"),
            1 => format!("lanes {first} and {last} of {name}"),
            _ => format!("lanes {first} to {last} of {name}"),
        })
    }

    /// What an operation that is not yet an instruction gives, if its operands have names.
    pub(super) fn formula(&self, id: NodeId, depth: u32) -> Option<String> {
        let node = &self.graph[id];
        if op::is_selected(node.op) || node.operands.len() > 3 {
            return None;
        }
        let operand = |&operand: &NodeId| {
            // A value that has only been widened is the same number.
            let first = &self.graph[self.journal.lineage.first_form(operand)];
            let is_widened =
                matches!(first.op, op::ZEXT | op::SEXT | op::ANYEXT) && self.written_name(operand).is_none();
            let name = self.known_name(if is_widened { first.operands[0] } else { operand }, depth)?;
            let is_formula = [" + ", " - ", " * ", " & ", " | ", " ^ ", " << ", " >> ", " < ", " > ", "= ", " ? "];
            Some(if is_formula.iter().any(|mark| name.contains(mark)) { format!("({name})") } else { name })
        };
        let mut names: Vec<String> = node.operands.iter().map(operand).collect::<Option<_>>()?;
        match (node.op, &names[..]) {
            (op::ICMP | op::FCMP, [a, b]) => {
                let is_unsigned = node.op == op::ICMP && !Predicate::from_raw(node.payload).is_signed();
                Some(format!("whether {}", comparison(node.payload, [a, b], is_unsigned)))
            }
            (op::EXTRACT, [vector]) => Some(format!("lane {} of {vector}", node.payload)),
            (op::INSERT, [vector, lane]) => Some(format!("{vector} with {lane} in lane {}", node.payload)),
            (op::HALF, [whole]) => Some(format!("the {} half of {whole}", ["low", "high"][node.payload as usize % 2])),
            (op::HIGH, [whole]) => Some(format!("the high half of {whole}")),
            (op::SHUFFLE, [first, second]) => {
                let mask: Vec<_> = self.graph.mask(node).iter().map(|lane| lane.map(u32::from)).collect();
                Some(shuffle(&mask, self.graph[node.operands[0]].ty.lanes(), [first, second]))
            }
            (op::BITCAST, _) => None,
            _ => {
                names.push(counted(node.ty.bits, "bit"));
                Some(wording(&self.vocabulary().op(node.op).name)?.formula(&names))
            }
        }
    }

    /// The text with the names of the values that it mentions.
    pub fn resolve(&self, text: &str) -> String {
        self.resolve_within(text, MAX_DEPTH)
    }

    /// Likewise, with a capital and a full stop.
    pub fn sentence(&self, text: &str) -> String {
        if text.is_empty() { String::new() } else { sentence(&self.resolve(text)) }
    }

    fn resolve_within(&self, text: &str, depth: u32) -> String {
        mention::resolve(text, |node, text| {
            text.extend((node.index() < self.graph.node_count()).then(|| self.name_within(node, depth)));
        })
    }

    /// The decisions that have made an instruction of this origin what it is, the last first.
    pub(crate) fn makers(&self, origin: Origin) -> impl Iterator<Item = (u32, &'v Decision)> + use<'v> {
        let decisions = &self.journal.decisions;
        let last = if let Origin::Decision(index) = origin { Some(index) } else { None };
        let indices = std::iter::successors(last, |&index| Some(decisions.get(index as usize)?.amends?.0));
        indices.filter_map(|index| Some((index, decisions.get(index as usize)?)))
    }

    /// The node that an instruction of this origin was emitted for, whatever has changed it since.
    pub fn node_of(&self, origin: Origin) -> Option<NodeId> {
        origin.node().or_else(|| self.makers(origin).find_map(|(_, decision)| decision.subject))
    }

    /// The value that an instruction of this origin computes, or copies, spills or reloads.
    pub fn value_of(&self, origin: Origin) -> Option<NodeId> {
        self.node_of(origin).or_else(|| self.makers(origin).find_map(|(_, decision)| decision.covered.first().copied()))
    }

    /// The index of the IR instruction that it serves.
    pub fn goal_of(&self, origin: Origin) -> Option<u32> {
        match origin.node() {
            Some(node) => self.graph.origin(node),
            None => self.makers(origin).find_map(|(_, decision)| decision.origin),
        }
    }

    /// That IR instruction as a noun: "the sum %add", "the call of @f".
    pub fn noun_for(&self, origin: Origin) -> Option<String> {
        self.goal_of(origin).map(|goal| self.journal.ir.gloss(goal).noun)
    }

    /// The stem of the mnemonic of a node's instruction.
    pub fn mnemonic_of(&self, id: NodeId) -> String {
        self.vocabulary().op(self.graph[id].op).name.split('.').next().unwrap_or_default().to_ascii_lowercase()
    }

    /// A node's instruction as a noun: "the `add` for %sum", "the call of @f".
    pub fn instruction_for(&self, id: NodeId) -> String {
        let (node, ir) = (&self.graph[id], &self.journal.ir);
        match (node.op, self.graph.origin(id).filter(|_| node.block != FLOATING)) {
            (op::CALL | op::TAIL_CALL, _) if self.graph[node.operands[1]].op == op::RELOCATION => {
                format!("the call of {}", self.name_of(node.operands[1]))
            }
            (op::CALL | op::TAIL_CALL, _) => "the call".to_owned(),
            (op::RET, _) => "the return".to_owned(),
            (op, _) if !op::is_instruction(op) => "the code below".to_owned(),
            (_, Some(goal)) if node.ty == Ty::MEMORY || ir.result(goal).is_empty() => ir.gloss(goal).noun,
            (_, Some(goal)) => format!("the `{}` for {}", self.mnemonic_of(id), ir.result(goal)),
            (_, None) => format!("the `{}` below", self.mnemonic_of(id)),
        }
    }

    /// The register in which a call is told how many arguments are in vector registers, if it is.
    pub(crate) fn count_register(&self, call: NodeId) -> Option<Reg> {
        let node = Some(&self.graph[call]).filter(|node| matches!(node.op, op::CALL | op::TAIL_CALL))?;
        self.graph.calls.get(node.payload as usize).filter(|site| site.counts_vectors)?.arguments.last().copied()
    }

    /// Why a constant, an address or a step towards one is made, given the instruction or the parameter that takes it.
    pub fn constant_purpose(&self, id: NodeId, user: NodeId) -> String {
        let (graph, ir, lineage) = (self.graph, &self.journal.ir, &self.journal.lineage);
        let outer = |&node: &NodeId| {
            let decision = graph.source(lineage.first_form(node)).decision?;
            self.journal.decisions[decision.0 as usize]
                .subject
                .filter(|&whole| graph[whole].block == FLOATING && whole < node)
        };
        let mut wholes = std::iter::successors(Some(id), outer);
        let name = wholes.find_map(|node| self.known_name(node, MAX_DEPTH)).unwrap_or_else(|| "a constant".to_owned());
        let first = &graph[lineage.first_form(id)];
        let what = match first.op {
            op::SYMBOL | op::FRAME | op::THREAD_LOCAL => format!("the address of {name}"),
            _ if graph.is_constant(lineage.first_form(id)) && first.op == op::CONST && first.ty.is_vector() => {
                format!("{name} in every lane")
            }
            _ => name,
        };
        let goal = graph.origin(user);
        if first.op == op::LOAD && graph[lineage.first_form(first.operands[1])].op == op::FRAME {
            let need = goal.map_or_else(|| self.instruction_for(user), |goal| ir.gloss(goal).noun);
            return format!(
                "The calling convention passes {what} on the stack, so it is loaded from there for {need}."
            );
        }
        match graph[user].op {
            op::PARAM if goal.is_some_and(|goal| ir.is_loop_variable(goal)) => {
                format!(
                    "The loop variable {} starts as {what}, so its register is set on the way in.",
                    self.name_of(user)
                )
            }
            op::PARAM => {
                let place = goal.and_then(|goal| ir.block(ir.block_of(goal))).unwrap_or("the next block".to_owned());
                format!(
                    "{} is {what} when {place} is reached from here, so its register is set first.",
                    self.name_of(user)
                )
            }
            op::RET => format!("The function returns {what}, which its caller expects in a register."),
            _ if self.count_register(user).is_some() && graph[user].operands.last() == Some(&id) => {
                let call = self.instruction_for(user);
                format!("{call} has variable arguments, and must be told that {what} of them are in vector registers.")
            }
            op::CALL | op::TAIL_CALL => {
                format!("By the calling convention, {} takes {what} in a register.", self.instruction_for(user))
            }
            _ => {
                let aim = goal.map(|goal| ir.gloss(goal).goal).unwrap_or_else(|| self.instruction_for(user));
                format!("{aim} needs {what} in a register, for the `{}` to read.", self.mnemonic_of(user))
            }
        }
    }

    /// The IR's name for an instruction's value, or else its mnemonic and the IR value that it is a step towards.
    pub fn phrase_for(&self, id: NodeId) -> String {
        if let Some(name) = self.written_name(id) {
            return name.to_owned();
        }
        let goal = self.graph.origin(id).and_then(|origin| self.journal.names.of_result(origin));
        ["the `", &self.mnemonic_of(id), "`", goal.map_or("", |_| " for "), goal.unwrap_or_default()].concat()
    }
}
