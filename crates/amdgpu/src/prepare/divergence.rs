//! Which values are the same in every lane, and which of those the scalar unit can compute.

use super::params;
use super::reasons::reason;
use crate::hardware::registers::is_vector;
use crate::hardware::table::{Form, Kind, LANES};
use crate::hardware::{ops, space};
use crate::state::levels::{Cause, Divergence, Fact, Level};
use crate::state::waiting;
use crate::state::waiting::Waiting;
use crate::subtarget::{Builder, Subtarget, inputs};
use smallvec::SmallVec;
use whyasm_codegen::graph::{Access, FLOATING, Graph, Node, Object, Predicate, op};
use whyasm_codegen::mir::Reg;
use whyasm_rules::{NodeId, RuleValue, Ty, pass_rules};

pass_rules! {
    SCALAR = optional Legalise "amdgpu.uniform.scalar" "A value that is the same in every lane is computed once, by the scalar unit, in a scalar register."
        llvm "SITargetLowering::getRegClassFor in Target/AMDGPU/SIISelLowering.cpp";
    FLOAT = required Legalise "amdgpu.uniform.float" "The scalar unit has no floating point, so the vector unit computes a float even if it is the same in every lane.";
}

impl Divergence {
    fn fact(&self, id: NodeId) -> Fact {
        self.facts.get(id.index()).copied().flatten().unwrap_or_default()
    }

    /// What has been learnt of a value, where `block` reads it.
    pub(super) fn fact_in(&self, graph: &Graph, id: NodeId, block: u32) -> Fact {
        match self.fact(id) {
            fact if fact.level != Level::Divergent && self.crosses_rounds(graph[id].block, block) => {
                Fact { level: Level::Divergent, cause: Cause::Loop, source: Some(id), through: None, ..fact }
            }
            fact => fact,
        }
    }

    /// Likewise, once it and all that it is made from have been looked at.
    pub(super) fn learn(&mut self, gpu: &Subtarget, graph: &Graph, id: NodeId, block: u32) -> Fact {
        if self.facts.len() <= id.index() {
            self.facts.resize(graph.node_count() * 3 / 2, None);
        }
        let (mut users, mut next) =
            (SmallVec::<[NodeId; 16]>::new(), Some(id).filter(|id| self.facts[id.index()].is_none()));
        while let Some(node) = next {
            next = graph[node].operands.iter().copied().find(|operand| self.facts[operand.index()].is_none());
            if next.is_some() {
                users.push(node);
            } else {
                self.facts[node.index()] = Some(self.derive(gpu, graph, node));
                next = users.pop();
            }
        }
        self.fact_in(graph, id, block)
    }

    fn derive(&self, gpu: &Subtarget, graph: &Graph, id: NodeId) -> Fact {
        let node = &graph[id];
        if node.ty == Ty::MEMORY {
            let is_written = match node.op {
                op::ENTRY => self
                    .shape
                    .places
                    .get(node.block as usize)
                    .is_some_and(|&place| self.is_written_before.get(place) == Some(&true)),
                _ => writes_global(node) || self.fact(node.operands[0]).is_written,
            };
            return Fact { is_written, ..Fact::default() };
        }
        let mut inherited = Fact::default();
        for &operand in &node.operands {
            let fact = self.fact_in(graph, operand, node.block);
            if fact.level > inherited.level && graph[operand].ty != Ty::MEMORY {
                inherited = Fact { through: Some(operand), ..fact };
            }
        }
        let (level, cause) = match (node.op, ops::row(node.op)) {
            (op::PARAM, _) => return self.params.get(&id).copied().unwrap_or_default(),
            (op::ARGUMENT, _) => match Reg(node.payload as u16) {
                reg if !is_vector(reg) => return inherited,
                reg if inputs::is_work_item(gpu, reg) => (Level::Divergent, Cause::WorkItem),
                _ => (Level::Divergent, Cause::Argument),
            },
            (op::RESULT, _) if graph[node.operands[0]].ty == Ty::MEMORY => (Level::Divergent, Cause::Effect),
            (_, Some(row)) if row.has(LANES) => (Level::Divergent, Cause::Lane),
            (_, Some(row)) if row.form.is_scalar_alu() && is_ballot(graph, node) => return Fact::default(),
            (op::LOAD, _) if matches!(Access::unpack(node.payload).space, space::FLAT | space::PRIVATE) => {
                (Level::Divergent, Cause::OwnMemory)
            }
            (op::LOAD, _) if self.scalar_load_obstacle(gpu, node).is_none() => return inherited,
            (_, Some(row)) if row.results.first() == Some(&Kind::S32) => return Fact::default(),
            (_, Some(row)) if row.form.is_scalar_alu() || row.form == Form::Smem => return inherited,
            (_, None) if node.op != op::LOAD && self.is_scalar_work(graph, node) => return inherited,
            _ => (Level::Vector, Cause::Operation),
        };
        if inherited.level >= level { inherited } else { Fact { level, cause, source: Some(id), ..Fact::default() } }
    }

    fn is_scalar_work(&self, graph: &Graph, node: &Node) -> bool {
        use op::*;
        let operand = || graph[node.operands[0]].ty;
        match node.op {
            LDEXP => false,
            _ if !is_lanewise(node.op) => true,
            FREEZE | TRUNC | ANYEXT => true,
            _ if !self.uses_scalar_unit => false,
            AND | OR | XOR | SELECT | ZEXT | SEXT | FNEG | FABS | COPYSIGN => true,
            UDIV | SDIV | UREM | SREM | BSWAP | ADDC | SUBC | CARRY | BORROW | SBORROW => false,
            ICMP if operand().bits == 64 => Predicate::from_raw(node.payload).is_equality(),
            SMIN | SMAX | UMIN | UMAX | UADDO | USUBO | UADD_SAT | USUB_SAT | SADD_SAT | SSUB_SAT
                if operand().bits == 64 =>
            {
                false
            }
            _ => node.ty.is_int() && operand().is_int() && !node.ty.is_vector(),
        }
    }

    /// Why a load from an address in scalar registers cannot be a scalar load.
    pub fn scalar_load_obstacle(&self, gpu: &Subtarget, load: &Node) -> Option<&'static str> {
        let access = Access::unpack(load.payload);
        let obstacles = [
            (
                !space::is_constant(access.space) && access.space != space::GLOBAL,
                "only global and constant memory has scalar loads",
            ),
            (access.align < 4, "it is not aligned to four bytes"),
            (access.volatile && access.space == space::GLOBAL, "it is volatile"),
            (
                access.space == space::GLOBAL && !gpu.abi.entry.is_launched(),
                "a caller may have written the memory, and the scalar cache would not know",
            ),
            (
                access.space == space::GLOBAL
                    && access.object != Object::Fixed
                    && self.fact(load.operands[0]).is_written,
                "an earlier store may have written the memory, and the scalar cache would not know",
            ),
        ];
        obstacles.iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1)
    }

    /// Raises parameters and branches until they agree. Says whether any has risen.
    fn propagate(&mut self, gpu: &Subtarget, cx: &Builder) -> bool {
        let graph = &cx.graph;
        self.waiting = Waiting::new(&self.shape.successors, &self.masked);
        if self.waiting.is_crowded {
            return false;
        }
        for (header, latch) in self.latches.iter().enumerate().filter_map(|(header, latch)| Some((header, (*latch)?))) {
            if self.waiting.is_left_unevenly(header) {
                self.uneven_loops.resize(self.latches.len(), None);
                self.uneven_loops[header..=latch].fill(Some((header, latch)));
            }
        }
        self.facts.clear();
        let mut has_risen = false;
        for place in 0..self.shape.order.len() {
            let block = self.shape.order[place];

            if let Some(condition) = condition_of(cx, block).filter(|_| !self.masked[place]) {
                self.masked[place] = self.learn(gpu, graph, condition, block).level == Level::Divergent;
                has_risen |= self.masked[place];
            }
            for edge in &graph.blocks[block as usize].successors {
                let gathers = self.waiting.gathers[self.shape.places[edge.block as usize]];
                for (&arg, &param) in edge.args.iter().zip(&graph.blocks[edge.block as usize].params) {
                    let fact = match self.learn(gpu, graph, arg, block) {
                        fact if fact.level == Level::Divergent || !gathers => Fact { through: Some(arg), ..fact },
                        _ => {
                            Fact { level: Level::Divergent, cause: Cause::Join, source: Some(param), ..Fact::default() }
                        }
                    };
                    let known = self.params.entry(param).or_default();
                    if fact.level > known.level {
                        (*known, has_risen) = (fact, true);
                    }
                }
            }
        }
        has_risen
    }
}

fn writes_global(effect: &Node) -> bool {
    match effect.op {
        op::STORE => !matches!(Access::unpack(effect.payload).space, space::LOCAL | space::PRIVATE),
        other => !matches!(other, op::ENTRY | op::KEEP | op::BRANCH | op::PREFETCH),
    }
}

pub fn analyse(cx: &mut Builder) {
    cx.state.divergence.uses_scalar_unit = cx.journal.is_on(&SCALAR);
    if cx.graph.order.len() == 1 {
        return record(cx);
    }
    params::halve_wide(cx);
    let mut analysis = std::mem::take(&mut cx.state.divergence);
    survey(cx, &mut analysis);
    while analysis.propagate(cx.target, cx) {}
    cx.state.divergence = analysis;
    if cx.state.divergence.waiting.is_crowded {
        return cx.journal.fail(waiting::too_deep(), None);
    }
    record(cx);
    params::widen_merged_masks(cx);
}

/// Finds what follows from the blocks alone: their loops, their branches, and the stores before each.
fn survey(cx: &Builder, analysis: &mut Divergence) {
    let shape = &analysis.shape;
    let count = shape.order.len();
    let (mut latches, mut is_written_before) = (vec![None; count], vec![false; count]);
    let writes = |block: u32| {
        let effects = std::iter::successors(Some(cx.graph.blocks[block as usize].exit), |&effect| {
            cx.graph[effect].operands.first().copied()
        });
        effects.into_iter().any(|effect| writes_global(&cx.graph[effect]))
    };
    let mut pending: Vec<usize> = (0..count).filter(|&place| writes(shape.order[place])).collect();
    while let Some(place) = pending.pop() {
        pending.extend(
            shape.successors[place].iter().filter(|&&next| !std::mem::replace(&mut is_written_before[next], true)),
        );
    }
    let mut parents = vec![None; count];
    for (place, successors) in shape.successors.iter().enumerate() {
        successors.iter().filter(|_| successors.len() > 1).for_each(|&next| parents[next] = Some(shape.order[place]));
        successors.iter().filter(|&&next| next <= place).for_each(|&header| latches[header] = Some(place));
    }
    (analysis.masked, analysis.latches, analysis.parents, analysis.is_written_before) =
        (vec![false; count], latches, parents, is_written_before);
}

/// Nobody expects the scalar unit to take a value that differs between lanes and is made only of such, and constants.
fn may_seem_uniform(cx: &mut Builder, id: NodeId) -> bool {
    let Node { block, operands, op, .. } = cx.graph[id].clone();
    let is_shared = |cx: &mut Builder, operand: NodeId| {
        cx.graph[operand].ty.is_value()
            && !cx.graph.is_constant(operand)
            && level_in(cx, operand, block) != Level::Divergent
    };
    op == op::PARAM
        || level_in(cx, id, block) != Level::Divergent
        || operands.into_iter().any(|operand| is_shared(cx, operand))
}

/// Records the choice of unit for each value that the IR names.
fn record(cx: &mut Builder) {
    if !cx.journal.settings.explain {
        return;
    }
    let uses = cx.graph.prune().to_vec();
    for id in (0..uses.len() as u32).map(NodeId).filter(|id| uses[id.index()] > 0) {
        let node = &cx.graph[id];
        if cx.view().written_name(id).is_none() || node.block == FLOATING || node.op == op::ARGUMENT {
            continue;
        }
        let block = node.block;
        if !may_seem_uniform(cx, id) && cx.journal.settings.question.is_none() {
            continue;
        }
        let (level, is_on, reason) = (level_in(cx, id, block), cx.journal.is_on(&SCALAR), reason(cx, id, block));
        let why = || reason.clone();
        cx.focus(id);
        let attempt = (cx.attempt(&SCALAR, id).guard("it is the same in every lane", level != Level::Divergent, why))
            .guard("the scalar unit can compute it", level == Level::Scalar || !is_on, why)
            .saying(why);
        cx.decide(attempt);
        let node = &cx.graph[id];
        let is_on_floats = matches!(op::form(node.op), Some(op::Form::Float(_)))
            && !matches!(node.op, op::FNEG | op::FABS | op::COPYSIGN);
        if level == Level::Vector && is_on_floats {
            let remark = "All lanes get the same result, but only the vector unit has floating point.";
            cx.decide(cx.attempt(&FLOAT, id).remarking(|| remark.to_owned()));
        }
    }
}

pub fn level_in(cx: &mut Builder, id: NodeId, block: u32) -> Level {
    cx.state.divergence.learn(cx.target, &cx.graph, id, block).level
}

/// Whether the block at hand finds a value in a scalar register.
pub fn is_scalar(cx: &mut Builder, id: NodeId) -> bool {
    level_in(cx, id, cx.block()) == Level::Scalar
}

/// Whether a block ends in a branch, and on what.
pub fn condition_of(cx: &Builder, block: u32) -> Option<NodeId> {
    let exit = &cx.graph[cx.graph.blocks[block as usize].exit];
    (exit.op == op::BRANCH).then(|| exit.operands[1])
}

pub fn is_ballot(graph: &Graph, node: &Node) -> bool {
    node.ty != Ty::BOOL && node.operands.len() == 2 && node.operands.iter().all(|&mask| graph[mask].ty == Ty::BOOL)
}
