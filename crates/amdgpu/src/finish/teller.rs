//! Names the instructions and the values that a wait or a hazard is between.

use crate::hardware::{code, ops, registers};
use crate::prepare::calls;
use rustc_hash::FxHashMap;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::{Function, Inst, Origin, Reg};
use whyasm_codegen::view::View;
use whyasm_rules::NodeId;

/// The value in each word of an instruction's result, where it has several.
pub type Words = FxHashMap<(NodeId, i64), NodeId>;

pub fn words(view: View, function: &Function) -> Words {
    let results = function.holders.iter().copied().filter(|&holder| view.graph[holder].op == op::RESULT);
    results.map(|word| ((view.graph[word].operands[0], view.graph[word].payload), word)).collect()
}

#[derive(Clone, Copy)]
pub struct Teller<'t> {
    pub view: View<'t>,
    pub words: &'t Words,
    /// The instructions of the block so far.
    pub earlier: &'t [Inst],
}

impl Teller<'_> {
    /// `place` is "above" or "below".
    pub fn instruction(&self, inst: &Inst, place: &str) -> String {
        let (view, node) = (self.view, self.view.node_of(inst.origin));
        let own = node.filter(|&node| matches!(view.graph[node].op, op::CALL | op::TAIL_CALL | op::RET));
        let mnemonic = code::op_of(inst).and_then(|op| view.target.spelling(op));
        let goal = inst.origin.node().and_then(|node| view.graph.origin(node));
        let result = goal.map(|goal| view.journal.ir.result(goal)).filter(|result| !result.is_empty());
        match (own, mnemonic, result) {
            (Some(node), ..) => view.instruction_for(node),
            (_, Some(mnemonic), Some(result)) => format!("the `{mnemonic}` for {result}"),
            (_, Some(mnemonic), None) => format!("the `{mnemonic}` {place}"),
            _ if code::op_of(inst) == Some(ops::FENCE) => "the fence".to_owned(),
            _ => format!("the code {place}"),
        }
    }

    /// The last instruction of the block that fits, or else `kind` of instruction.
    pub fn last(&self, kind: &str, fits: impl Fn(&Inst) -> bool) -> String {
        let found = self.earlier.iter().rev().find(|inst| fits(inst));
        found.map_or_else(|| format!("{kind} before this block"), |inst| self.instruction(inst, "above"))
    }

    pub fn is_call(&self, inst: &Inst) -> bool {
        self.view.node_of(inst.origin).is_some_and(|node| calls::is_call(self.view.graph[node].op))
    }

    pub fn is_in_block(&self, origin: Origin) -> bool {
        self.earlier.iter().rev().any(|inst| inst.origin == origin)
    }

    /// The IR's fence or atomic access that an instruction keeps the order for.
    pub fn ordering(&self, inst: &Inst) -> String {
        let ir = &self.view.journal.ir;
        let place = |goal| format!("{} on line {}", ir.gloss(goal).noun, ir.line(goal));
        self.view.goal_of(inst.origin).map_or("the IR's ordering".to_owned(), place)
    }

    /// The block's last access to memory, as an aside.
    pub fn latest_access(&self) -> String {
        let is_access =
            |inst: &&Inst| code::row_of(inst).is_some_and(|row| ops::is_memory(row.form) && !inst.operands.is_empty());
        let noun = self.earlier.iter().rev().find(is_access).and_then(|inst| self.view.noun_for(inst.origin));
        noun.map(|noun| format!(" (up to {noun})")).unwrap_or_default()
    }

    /// What the load of this origin puts in the register `reg` of those from `first` on.
    pub fn loaded(&self, origin: Origin, first: Reg, reg: Reg) -> String {
        let word = |load| self.words.get(&(load, i64::from(reg.0 - first.0))).copied();
        let value = self.view.value_of(origin).map(|load| word(load).unwrap_or(load));
        if let Some(whole) = origin.node().zip(value).and_then(|(load, value)| self.view.loaded_by_ir(load, value)) {
            return whole;
        }
        let named = value.filter(|&value| self.view.graph[value].ty.is_value());
        named.map_or_else(|| format!("the new value of {}", registers::name(reg, 1)), |value| value.to_string())
    }
}
