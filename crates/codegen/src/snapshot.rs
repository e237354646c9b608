//! A function as text after each pass. A value keeps its name from one pass to the next, so the texts compare well.

use crate::allocated::Instruction;
use crate::graph::op;
use crate::mir::{self, Opcode, Operand, Role, VReg};
use crate::schedule::Schedule;
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;
use std::ops::Range;
use whyasm_rules::{NodeId, Op, Ty};

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub stage: &'static str,
    pub sentence: &'static str,
    pub code: String,
    /// The decisions that the pass took.
    pub decisions: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Camera {
    pub snapshots: Vec<Snapshot>,
    /// The numbers of values that the IR does not name.
    numbers: FxHashMap<NodeId, usize>,
    /// The names in the last text of the graph.
    names: FxHashMap<NodeId, String>,
    taken: FxHashSet<String>,
}

impl Camera {
    /// Takes a pass's name and sentence, and the number of decisions so far.
    pub fn keep(&mut self, (stage, sentence): (&'static str, &'static str), code: String, decisions: u32) {
        let first = self.snapshots.last().map_or(0, |last| last.decisions.end);
        self.snapshots.push(Snapshot { stage, sentence, code, decisions: first.min(decisions)..decisions });
    }

    pub fn graph(&mut self, cx: View, order: &Schedule) -> String {
        let (graph, mut text) = (&cx.graph, String::new());
        self.names.clear();
        self.taken.clear();
        let successors = |block: u32| graph.blocks[block as usize].successors.iter().map(|edge| edge.block).collect();
        for number in crate::graph::reverse_postorder(graph.blocks.len(), successors) {
            let block = &graph.blocks[number as usize];
            let params: Vec<_> = block.params.iter().map(|&param| self.name(cx, param)).collect();
            _ = writeln!(text, "{}{}:", cx.block_name(number), listed(&params));
            let arguments = block.successors.iter().flat_map(|edge| &edge.args);
            for &root in order.of(number).iter().map(|(node, _)| node).chain(arguments).chain([&block.exit]) {
                self.write_tree(cx, root, &mut text);
            }
            let edge = |edge: &crate::graph::Edge| {
                let arguments: Vec<_> = edge.args.iter().map(|&argument| self.operand(cx, argument)).collect();
                cx.block_name(edge.block) + &listed(&arguments)
            };
            write_edges(block.successors.iter().map(edge), &mut text);
        }
        text
    }

    /// Writes the nodes below `root` that have no line yet, operands first.
    fn write_tree(&mut self, cx: View, root: NodeId, text: &mut String) {
        let mut pending = vec![(root, false)];
        while let Some((id, is_ready)) = pending.pop() {
            let node = &cx.graph[id];
            if self.names.contains_key(&id) || is_leaf(cx, id) {
                continue;
            }
            if !is_ready {
                pending.push((id, true));
                pending.extend(node.operands.iter().rev().map(|&operand| (operand, false)));
                continue;
            }
            _ = write!(text, "  {} = {}", self.name(cx, id), cx.heading(id));
            node.operands.iter().for_each(|&operand| _ = write!(text, " {}", self.operand(cx, operand)));
            text.push('\n');
        }
    }

    fn operand(&self, cx: View, id: NodeId) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| cx.notation(id))
    }

    fn name(&mut self, cx: View, id: NodeId) -> String {
        let mut name = cx.written_name(id).map(str::to_owned).unwrap_or_else(|| {
            let letter = if cx.graph[id].ty == Ty::MEMORY { 'm' } else { 't' };
            let mut older =
                std::iter::successors(Some(id), |&node| cx.graph.source(node).copy_of.filter(|&old| old < node));
            let inherited = older.find_map(|node| self.numbers.get(&node).copied());
            let free = inherited.filter(|number| !self.taken.contains(&format!("{letter}{number}")));
            let number = free.unwrap_or_else(|| {
                self.numbers.insert(id, self.numbers.len() + 1);
                self.numbers.len()
            });
            format!("{letter}{number}")
        });
        while !self.taken.insert(name.clone()) {
            name.push('\'');
        }
        self.names.insert(id, name.clone());
        name
    }

    /// With each value's register, once it has one. `own_number` is the function's, for its labels.
    pub fn machine<I: Instruction>(&self, cx: View, function: &mir::Function<I>, own_number: usize) -> String {
        let is_allocated = function.is_allocated;
        let value = |vreg: VReg| match function.holders.get(vreg.index()) {
            Some(holder) if vreg.0 == 0 || function.holders[vreg.index() - 1] != *holder => self.operand(cx, *holder),
            _ => format!("value{}", vreg.0),
        };
        let speller = Speller { cx, symbols: &function.symbols, value: (!is_allocated).then_some(&value) };
        let values = |vregs: &[VReg]| {
            listed(&vregs.iter().filter(|_| !is_allocated).map(|&vreg| value(vreg)).collect::<Vec<_>>())
        };
        let mut text = String::new();
        let unplaced = (0..function.blocks.len()).filter(|_| function.layout.is_empty()).map(|number| (number, None));
        let in_order = function.layout.iter().map(|placed| (placed.block as usize, Some(placed)));
        for (place, (number, placed)) in unplaced.chain(in_order).enumerate() {
            let block = &function.blocks[number];
            _ = write!(text, "bb.{number}{}", values(&block.params));
            if placed.is_some_and(|placed| placed.has_label) {
                _ = write!(text, ", at {}BB{own_number}_{place}", cx.target.habits().format.private());
            }
            text.push_str(":\n");
            block.insts.iter().for_each(|inst| _ = writeln!(text, "  {}", inst.spell(&speller)));
            let Some(placed) = placed.filter(|_| block.successors.len() <= 2) else {
                write_edges(
                    block.successors.iter().map(|edge| format!("bb.{}{}", edge.block, values(&edge.args))),
                    &mut text,
                );
                continue;
            };
            if let Some((to, is_inverted)) = placed.branch {
                _ = writeln!(
                    text,
                    "  to bb.{} if {}",
                    function.layout[to].block,
                    if is_inverted { "not" } else { "so" }
                );
            }
            if let Some((to, _)) = placed.jump {
                _ = writeln!(text, "  jump to bb.{}", function.layout[to].block);
            }
        }
        text
    }
}

/// The names that an instruction's text needs.
pub struct Speller<'a> {
    pub symbols: &'a [String],
    cx: View<'a>,
    /// Absent once values have registers.
    value: Option<&'a dyn Fn(VReg) -> String>,
}

impl Speller<'_> {
    pub(crate) fn inst(&self, inst: &mir::Inst) -> String {
        let is_written = |&(at, operand): &(usize, &Operand)| match operand {
            Operand::Reg(held) | Operand::Aside(held) => held.role != Role::Use,
            _ => at == 0 && matches!(inst.opcode, Opcode::Move(_)),
        };
        let (written, read): (Vec<_>, Vec<_>) = inst.operands.iter().enumerate().partition(is_written);
        let written: Vec<_> = written.into_iter().map(|(_, operand)| self.operand(operand)).collect();
        let name = match inst.opcode {
            Opcode::Target(op) => &self.cx.vocabulary().op(Op(op)).name,
            Opcode::Arguments => "arguments",
            Opcode::Undefined => "undefined",
            Opcode::Move(_) => "move",
            Opcode::Swap(_) => "swap",
        };
        let mut text = format!("{}{}{name}", written.join(", "), if written.is_empty() { "" } else { " = " });
        read.into_iter().for_each(|(_, operand)| _ = write!(text, " {}", self.operand(operand)));
        text
    }

    fn operand(&self, operand: &Operand) -> String {
        match *operand {
            Operand::Reg(held) if let Some(value) = self.value => value(held.vreg),
            Operand::Reg(mir::RegOperand { reg, .. })
            | Operand::Aside(mir::RegOperand { reg, .. })
            | Operand::Physical(reg) => self.cx.target.register_name(reg),
            Operand::Imm(number) => number.to_string(),
            Operand::Slot(slot) => format!("slot{}", slot.0),
            Operand::Symbol(symbol, 0) => format!("@{}", self.symbols[symbol as usize]),
            Operand::Symbol(symbol, offset) => format!("@{}{offset:+}", self.symbols[symbol as usize]),
            Operand::Absent => "_".to_owned(),
        }
    }
}

fn is_leaf(cx: View, id: NodeId) -> bool {
    let node = &cx.graph[id];
    node.operands.is_empty() && !op::is_instruction(node.op) || node.operands.len() <= 16 && cx.graph.is_constant(id)
}

fn listed(values: &[String]) -> String {
    if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) }
}

fn write_edges(edges: impl Iterator<Item = String>, text: &mut String) {
    let edges: Vec<_> = edges.collect();
    if !edges.is_empty() {
        _ = writeln!(text, "  to {}", edges.join(" or "));
    }
}
