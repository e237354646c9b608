//! Machine instructions as reasons refer to them, and what each was emitted for.

use super::Label;
use super::names::MAX_DEPTH;
use super::operations::comparison;
use crate::graph::{FLOATING, Predicate, op};
use crate::mir::{Origin, Reg, SlotKind, VReg};
use crate::view::View;
use whyasm_ir::{InstId, InstKind, Value};
use whyasm_rules::{Decision, NodeId, RuleValue, Ty};

impl<'v> View<'v> {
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

    /// What it is for, if the allocator has added it.
    pub fn aim_of(&self, origin: Origin) -> Option<&'v str> {
        self.makers(origin).find_map(|(_, decision)| decision.words.as_ref()?.aim.as_deref())
    }

    /// A value's name, or for a symbol or a stack variable "the address of" that.
    pub fn operand_name(&self, id: NodeId) -> String {
        self.as_address(id, self.name_of(id))
    }

    /// Likewise in a text whose values get their names later.
    pub fn operand_mention(&self, id: NodeId) -> String {
        self.as_address(id, id.to_string())
    }

    fn as_address(&self, id: NodeId, name: String) -> String {
        match self.graph[self.journal.lineage.first_form(id)].op {
            op::SYMBOL | op::FRAME | op::THREAD_LOCAL => format!("the address of {name}"),
            _ => name,
        }
    }

    /// Likewise for what a virtual register holds, given the node that it was made for.
    pub fn register_value(&self, vreg: VReg, holder: NodeId) -> String {
        self.journal.names.registers.get(&vreg).cloned().unwrap_or_else(|| self.operand_name(holder))
    }

    /// When a branch goes its first way, or else its second, as a clause: "%i < %n".
    pub fn branch_condition(&self, branch: NodeId, is_first: bool) -> Option<String> {
        let (graph, ir, lineage) = (self.graph, &self.journal.ir, &self.journal.lineage);
        let (plain, _) = lineage.forms(branch).find(|form| graph[form.0].op == op::BRANCH)?;
        let condition = lineage.first_form(graph[plain].operands[1]);
        let node = &graph[condition];
        let is_written = |&goal: &u32| self.written_name(condition).is_some_and(|name| name == ir.result(goal));
        Some(match (graph.origin(condition).filter(is_written), node.op, &node.operands[..]) {
            (Some(goal), ..) => ir.condition(Value::Inst(InstId(goal)), is_first),
            (None, op::ICMP, &[a, b]) => {
                let asked = Predicate::from_raw(node.payload);
                let tested = if is_first { asked } else { asked.inverse() };
                comparison(tested.to_raw(), [&self.name_of(a), &self.name_of(b)], !asked.is_signed())
            }
            _ => format!("{} is {is_first}", self.written_name(condition)?),
        })
    }

    /// The result of the IR's load that a word of a machine's load belongs to.
    pub fn loaded_by_ir(&self, load: NodeId, word: NodeId) -> Option<String> {
        let first = self.journal.lineage.first_form(word);
        let goal = self.graph.origin(if self.graph[first].op == op::RESULT { load } else { first })?;
        matches!(self.journal.ir.kind(goal), InstKind::Load { .. }).then(|| self.journal.ir.result(goal))
    }

    /// Whether a block's parameter is, or is a part of, a phi that takes a new value in each round of a loop.
    pub(crate) fn is_loop_variable(&self, param: NodeId) -> bool {
        self.graph.origin(param).is_some_and(|goal| self.journal.ir.is_loop_variable(goal))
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
        let op = self.graph[id].op;
        let name = self.target.spelling(op).unwrap_or(&self.vocabulary().op(op).name);
        name.split('.').next().unwrap_or_default().to_ascii_lowercase()
    }

    /// A node's instruction as a noun: "the `add` for %sum", "the call of @f".
    pub fn instruction_for(&self, id: NodeId) -> String {
        let (node, ir) = (&self.graph[id], &self.journal.ir);
        match (node.op, self.graph.origin(id).filter(|_| node.block != FLOATING)) {
            (op::CALL | op::TAIL_CALL, _) if self.graph[node.operands[1]].op == op::RELOCATION => {
                format!("the call of {}", self.name_of(node.operands[1]))
            }
            (op::CALL, Some(goal)) if matches!(ir.kind(goal), InstKind::Call(_)) && ir.intrinsic(goal).is_none() => {
                ir.gloss(goal).noun
            }
            (op::CALL | op::TAIL_CALL, _) => "the call".to_owned(),
            (op::RET, _) => "the return".to_owned(),
            (op, _) if !op::is_instruction(op) => "the code below".to_owned(),
            // It may do the work of several of the IR's stores.
            (_, Some(goal))
                if matches!(
                    (ir.kind(goal), self.journal.lineage.label(id)),
                    (InstKind::Store { .. }, Some(Label::Purpose(_)))
                ) =>
            {
                format!("the `{}` for {}", self.mnemonic_of(id), ir.gloss(goal).noun)
            }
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

    pub(crate) fn operand_need(&self, id: NodeId, user: NodeId) -> Option<&'v str> {
        self.journal.operand_needs.get(&[id, user]).map(String::as_str)
    }

    /// Why a constant, an address or a step towards one is made, given the instruction or the parameter that takes it.
    pub fn constant_purpose(&self, id: NodeId, user: NodeId) -> String {
        let (graph, ir, lineage) = (self.graph, &self.journal.ir, &self.journal.lineage);
        match (self.operand_need(id, user), lineage.label(id)) {
            (Some(need), _) => return need.to_owned(),
            (None, Some(Label::Purpose(purpose))) => return purpose.clone(),
            _ => {}
        }
        let outer = |&node: &NodeId| {
            let decision = graph.source(lineage.first_form(node)).decision?;
            self.journal.decisions[decision.0 as usize]
                .subject
                .filter(|&whole| graph[whole].block == FLOATING && whole < node)
        };
        let mut wholes = std::iter::successors(Some(id), outer);
        let first = &graph[lineage.first_form(id)];
        let unnamed = || match (first.op == op::FRAME).then(|| graph.slots[first.payload as usize].kind) {
            Some(SlotKind::Incoming(_)) => "the arguments on the stack",
            Some(_) => "a place in the stack frame",
            None if first.op == op::LOAD => "an argument",
            None => "a constant",
        };
        let name = wholes.find_map(|node| self.known_name(node, MAX_DEPTH)).unwrap_or_else(|| unnamed().to_owned());
        let what = match first.op {
            _ if graph.is_constant(lineage.first_form(id)) && first.op == op::CONST && first.ty.is_vector() => {
                format!("{name} in every {}", ir.lane)
            }
            _ => self.as_address(id, name),
        };
        let goal = graph.origin(user);
        if first.op == op::LOAD && graph[lineage.first_form(first.operands[1])].op == op::FRAME {
            let need = goal.map_or_else(|| self.instruction_for(user), |goal| ir.gloss(goal).noun);
            return format!(
                "The calling convention passes {what} on the stack, so it is loaded from there for {need}."
            );
        }
        match graph[user].op {
            op::PARAM if self.is_loop_variable(user) => {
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
            _ if self.count_register(user).is_some()
                && graph[user].operands.iter().position(|&operand| operand == id)
                    == graph[user].operands.len().checked_sub(1) =>
            {
                let call = self.instruction_for(user);
                format!("{call} has variable arguments, and must be told that {what} of them are in vector registers.")
            }
            op::CALL | op::TAIL_CALL => {
                format!("By the calling convention, {} takes {what} in a register.", self.instruction_for(user))
            }
            _ if let Some(Label::Purpose(purpose)) = lineage.label(user) => {
                format!("The `{}` below needs {what} in a register. {}", self.mnemonic_of(user), self.sentence(purpose))
            }
            _ => {
                let aim = goal.map(|goal| ir.gloss(goal).goal).unwrap_or_else(|| self.instruction_for(user));
                let half = goal.zip(graph.constant(lineage.first_form(id)).filter(|_| first.ty == Ty::int(32)));
                let half = half.and_then(|(goal, word)| ir.half_of_constant(goal, word as u32));
                let what = half.map_or(what.clone(), |half| format!("its constant's {half} half, {what},"));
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
