//! Gives each selected instruction operands that its encoding can hold.
//!
//! Rules choose instructions and leave their operands as they find them. Here each operand becomes single registers
//! of the right bank, or a constant in the instruction.

mod constants;
mod reasons;
mod vector;
mod words;

use crate::hardware::ops;
use crate::hardware::registers::{Bank, is_vector};
use crate::hardware::table::{Form, Kind, Row};
use crate::subtarget::Builder;
use reasons::{Need, Wanted};
use whyasm_codegen::graph::Node;
use whyasm_codegen::graph::{Operands, op};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    INLINE = required Refine "amdgpu.operand.inline" "A few small constants have codes of their own, and cost an instruction nothing.";
    LITERAL = optional Refine "amdgpu.operand.literal" "One other constant can follow the instruction as a literal word."
        llvm "SIShrinkInstructions::foldImmediates in Target/AMDGPU/SIShrinkInstructions.cpp";
    CONSTANT = required Refine "amdgpu.operand.constant" "A constant that the instruction cannot hold is put in a register.";
    BUS = required Refine "amdgpu.operand.constant-bus" "A vector instruction gets scalar registers and literals over one narrow bus, so what does not fit is copied to a vector register.";
    TO_VECTOR = required Refine "amdgpu.operand.to-vector" "A scalar is copied to every lane, where only a vector register will do.";
    FIRST_LANE = required Refine "amdgpu.operand.first-lane" "Where only a scalar register will do, the value is taken from the first running lane.";
    ROUND = required Refine "amdgpu.operand.leaves-loop" "Lanes leave this loop in different rounds, so each keeps its own copy of a scalar that is needed afterwards.";
    MODIFIER = optional Refine "amdgpu.operand.modifier" "A float instruction negates a source, or takes its magnitude, as it reads it."
        llvm "AMDGPUDAGToDAGISel::SelectVOP3ModsImpl in Target/AMDGPU/AMDGPUISelDAGToDAG.cpp";
    SAME_LANE = required Refine "amdgpu.operand.same-lane" "A scalar is the same whichever lane reads it, so no instruction is needed to take it from one.";
    EARLY = optional Refine "amdgpu.operand.before-branch" "What lanes bring along a way that has no code of its own is made before they part, which may spare that way its turn.";
    SWAP = optional Refine "amdgpu.operand.swap" "Sources change places so that the second is a vector register, as the short encoding needs."
        llvm "SIInstrInfo::legalizeOperandsVOP2 in Target/AMDGPU/SIInstrInfo.cpp";
}

const WORD: Ty = Ty::int(32);

struct Legaliser<'a, 'b> {
    cx: &'a mut Builder<'b>,
    /// The instruction at hand, as it was selected.
    user: Option<NodeId>,
    /// The rest is kept only to explain: its operation by now, the operand at hand, and why each constant or copy that
    /// it takes is in a register.
    op: Op,
    wanted: Wanted,
    needs: Vec<(NodeId, String)>,
}

pub fn legalise(cx: &mut Builder) {
    cx.count_uses();
    cx.map_nodes(|cx, id, operands| {
        let mut legaliser = Legaliser::new(cx, Some(id));
        let node = legaliser.node(id, operands);
        legaliser.note_needs(node);
        node
    });
    for place in 0..cx.graph.order.len() {
        let block = cx.graph.order[place];
        let mut edges = std::mem::take(&mut cx.graph.blocks[block as usize].successors);
        for edge in &mut edges {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                let param = cx.graph.blocks[edge.block as usize].params[index];
                let pass = |cx: &mut Builder| {
                    let mut legaliser = Legaliser::new(cx, None);
                    let passed = legaliser.edge_argument(*arg, param);
                    legaliser.note_needs(param);
                    passed
                };
                cx.focus(*arg);
                *arg = cx.in_block(block, |cx| cx.as_copy_of(None, |cx| cx.serving(param, pass)));
            }
        }
        cx.graph.blocks[block as usize].successors = edges;
    }
}

impl<'a, 'b> Legaliser<'a, 'b> {
    fn new(cx: &'a mut Builder<'b>, user: Option<NodeId>) -> Self {
        let op = user.map_or(op::PARAM, |user| cx.graph[user].op);
        Self { cx, user, op, wanted: Wanted::default(), needs: Vec::new() }
    }

    fn node(&mut self, id: NodeId, operands: &[NodeId]) -> NodeId {
        let Node { op, payload, .. } = self.cx.graph[id];
        let row = ops::row(op);
        if let Some(row) = row.filter(|row| row.form.is_vector_alu()) {
            return self.vector_alu(id, row, operands);
        }
        if operands.is_empty() {
            return id;
        }
        let mut operands = Operands::from_slice(operands);
        match (op, row) {
            (op::RESULT, _) if !self.is_instruction(operands[0]) => {
                let count = (payload as u32).min(16) + 1;
                return self.raw_words(operands[0], count)[count as usize - 1];
            }
            (op::KEEP, _) => {
                let mut words = self.raw_words(operands[1], self.count(operands[1]));
                words.retain(|word| self.bank(*word).is_some());
                operands[1] = self.cx.intern(ops::TUPLE, Ty::NOTHING, 0, &words);
            }
            (op::RET | op::CALL | op::TAIL_CALL, _) => {
                let first = 1 + usize::from(op != op::RET);
                operands[1..first].iter().for_each(|&callee| self.explain_callee(callee));
                operands[1..first]
                    .iter_mut()
                    .for_each(|callee| *callee = self.in_bank(*callee, 2, Bank::Scalar, Need::Bank));
                for (index, value) in operands[first..].iter_mut().enumerate() {
                    let reg = self.cx.graph.calls[payload as usize].arguments[index];
                    let bank = if is_vector(reg) { Bank::Vector } else { Bank::Scalar };
                    *value = self.in_bank(*value, 1, bank, Need::Passed);
                }
            }
            (ops::BRANCH_LANES, _) => operands[1] = self.in_bank(operands[1], 1, Bank::Mask, Need::Bank),
            (_, Some(row)) if row.form.is_scalar_alu() => self.scalar_alu(row, &mut operands),
            (_, Some(row)) => self.memory(row.form, &mut operands[1..]),
            _ => {}
        }
        self.cx.copy(id, &operands)
    }

    /// A value that the block at hand passes to a parameter, in a register of that one's bank.
    fn edge_argument(&mut self, value: NodeId, param: NodeId) -> NodeId {
        let (bank, to) = (self.cx.state.bank(&self.cx.graph, param), self.cx.graph[param].block);
        let (block, word) = (self.cx.block(), self.words(value, 1)[0]);
        let (graph, analysis) = (&self.cx.graph, &self.cx.state.divergence);
        let needs_copy = graph[word].op == op::IMMEDIATE || self.bank(word) == Some(Bank::Scalar);
        let is_bare = graph[graph.blocks[block as usize].exit].op == op::ENTRY;
        let can_be_early = bank == Bank::Vector && needs_copy && is_bare && graph[word].block != block;
        let parent = analysis.parents[analysis.shape.places[block as usize]]
            .filter(|&parent| can_be_early && analysis.is_masked(parent) && !analysis.crosses_rounds(parent, block));
        let maker = parent.filter(|&parent| {
            let attempt = self.cx.attempt(&EARLY, None).saying(|| {
                let (name, shape) = (self.cx.view().name_of(word), &self.cx.state.divergence.shape);
                format!(
                    "{name} is put in a vector register for {} before lanes part in {}",
                    shape.name(to),
                    shape.name(parent)
                )
            });
            self.cx.decide(attempt).is_some()
        });
        self.want(value, if maker.is_some() { Need::EarlyParam(param) } else { Need::Param(param) });
        self.place(word, bank, maker)
    }

    fn is_instruction(&self, id: NodeId) -> bool {
        matches!(self.cx.graph[id].op, ops::ADDRESS | op::CALL) || ops::row(self.cx.graph[id].op).is_some()
    }

    /// Whether an operand is already what the instruction will hold.
    fn is_final(&self, id: NodeId) -> bool {
        let node = &self.cx.graph[id];
        matches!(node.op, op::NONE | op::RELOCATION | ops::REGISTER) || node.ty == Ty::FLAGS
    }

    fn scalar_alu(&mut self, row: &Row, operands: &mut [NodeId]) {
        let skipped = usize::from(operands.first().is_some_and(|&first| self.cx.graph[first].ty == Ty::MEMORY));
        let mut literal = None;
        for (index, (operand, kind)) in operands[skipped..].iter_mut().zip(ops::sources(row)).enumerate() {
            if self.is_final(*operand) || kind == Kind::K {
                continue;
            }
            let is_mask = self.cx.graph[*operand].ty == Ty::BOOL;
            let words = self.words(*operand, if is_mask { 1 } else { kind.bits().div_ceil(32) });
            self.want(*operand, if words.len() > 1 { Need::Pair } else { Need::Bank });
            let held = match self.constant(&words, 32 * words.len() as u32).filter(|_| !row.is_tied(index)) {
                Some(value) if ops::is_inline(value, kind) => Some(self.inline(value, kind)),
                Some(value) => self.literal(value, kind, &mut literal, None),
                None => None,
            };
            *operand = held.unwrap_or_else(|| self.gather(&words, if is_mask { Bank::Mask } else { Bank::Scalar }));
        }
    }

    /// The operands of an access are vector registers, but for the last one or two of some forms.
    fn memory(&mut self, form: Form, operands: &mut [NodeId]) {
        let scalars = match form {
            Form::Smem | Form::Buffer => 2,
            Form::Global | Form::Scratch => 1,
            _ => 0,
        };
        let address_from_end = if matches!(form, Form::Buffer) { 2 } else { operands.len().saturating_sub(1) };
        let has_base = form == Form::Global && operands.last().is_some_and(|&base| !self.is_final(base));
        for (from_end, operand) in operands.iter_mut().rev().enumerate() {
            if self.is_final(*operand) {
                continue;
            }
            let words = self.words(*operand, self.count(*operand));
            let offset = self.constant(&words, 32).filter(|&value| {
                from_end == 0 && scalars == 2 && (form == Form::Smem || ops::is_inline(value, Kind::I32))
            });
            let need = match from_end == address_from_end {
                _ if from_end < scalars => Need::Bank,
                true if has_base => Need::Offset,
                true => Need::Address,
                false => Need::Data,
            };
            self.want(*operand, need);
            *operand = match offset {
                Some(value) => self.immediate(value),
                None => self.gather(&words, if from_end < scalars { Bank::Scalar } else { Bank::Vector }),
            };
        }
    }
}
