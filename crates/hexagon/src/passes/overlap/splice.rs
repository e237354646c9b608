//! Puts a planned loop back into its function, with the blocks that start its first rounds and end its last.

use super::body::{Body, Step};
use super::plan::Plan;
use super::reasons::{About, Part};
use super::rotate::{Ends, rotate, settle};
use crate::abi::PREDICATE;
use crate::code::ops::{NUMBER, Pseudo};
use crate::subtarget::Context;
use crate::table::isa;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use std::ops::Range;
use whyasm_codegen::emit::{plain_inst, register_operand};
use whyasm_codegen::mir::{Block, Constraint, Edge, Function, Inst, Opcode, Operand, Role, VReg};

/// The blocks of a loop: the one that sets it up, itself, and the empty one on its way back.
#[derive(Clone, Copy)]
pub struct Site {
    pub entrance: usize,
    /// The index of the instruction that does so.
    pub set_up: usize,
    pub block: usize,
    pub back: usize,
}

/// For a block, the new ones that go before it and those that go after.
#[derive(Default)]
pub struct Additions(FxHashMap<usize, [Vec<usize>; 2]>);

impl Additions {
    /// Brings the new blocks from the end of the function to their places.
    pub fn insert(self, cx: &mut Context, function: &mut Function) {
        let old = function.blocks.len() - self.0.values().flatten().map(Vec::len).sum::<usize>();
        let mut order = Vec::with_capacity(function.blocks.len());
        for block in 0..old {
            let [before, after] = self.0.get(&block).map_or([&[][..]; 2], |[before, after]| [before, after]);
            order.extend(before.iter().chain([&block]).chain(after.iter().rev()));
        }
        let (mut blocks, mut places) = (std::mem::take(&mut function.blocks), vec![0; order.len()]);
        order.iter().zip(0..).for_each(|(&block, place): (&usize, u32)| places[block] = place);
        // The code that ends a round is not the IR's block that follows it.
        (old..blocks.len())
            .filter(|&new| !blocks[new].insts.is_empty())
            .for_each(|new| cx.journal.note_sequel(places[new]));
        function.blocks.extend(order.into_iter().map(|block| std::mem::take(&mut blocks[block])));
        let edges = function.blocks.iter_mut().flat_map(|block| &mut block.successors);
        edges.for_each(|edge| edge.block = places[edge.block as usize]);
    }
}

fn edge(block: usize, args: &[VReg]) -> Edge {
    Edge { block: block as u32, args: args.to_vec() }
}

fn add_block(function: &mut Function, params: Vec<VReg>, insts: Vec<Inst>, onward: Edge) -> usize {
    function.blocks.push(Block { source: None, params, insts, successors: smallvec![onward] });
    function.blocks.len() - 1
}

/// Each has the number of its packet.
fn planned(cx: &mut Context, about: &About, steps: Vec<Step>, part: Part, decisions: &Range<u32>) -> Vec<Inst> {
    let finish = |mut step: Step| {
        step.inst.detail[NUMBER] = step.time.0 as u16 + 1;
        about.explain_step(cx, &mut step, part, decisions.clone());
        step.inst
    };
    steps.into_iter().map(finish).collect()
}

/// `decisions` are those that have chosen the plan.
pub fn apply(
    cx: &mut Context,
    function: &mut Function,
    site: Site,
    mut body: Body,
    plan: &Plan,
    decisions: Range<u32>,
    additions: &mut Additions,
) {
    let (about, turns, Site { mut entrance, block, back, .. }) = (About::of(function, site), plan.stages() - 1, site);
    body.steps.iter_mut().for_each(|step| about.explain_copy(cx, function, step));
    settle(&mut body);
    let mut set_up = function.blocks[entrance].insts.remove(site.set_up);
    let (count, mut first) =
        (set_up.reg_uses().next().map(|it| it.vreg), function.blocks[entrance].successors[0].args.clone());
    let (mut ahead, mut behind) = (Vec::new(), Vec::new());
    let define = |function: &mut Function, op: whyasm_rules::Op, source: VReg, constant: i32, origin| {
        let result = function.twin(source);
        let [to, from] =
            [(result, Role::Def), (source, Role::Use)].map(|it| register_operand(it.0, it.1, Constraint::Any));
        (result, plain_inst(Opcode::Target(op.0), [to, from, Operand::Imm(constant.into())], origin))
    };
    match (count, &mut set_up.operands[0]) {
        (Some(count), operand) if turns > 0 => {
            let (fewer, inst) = define(function, isa::ADD_I, count, -turns, about.counting(cx, turns));
            about.name_count(cx, fewer, None);
            function.blocks[entrance].insts.push(inst);
            *operand = register_operand(fewer, Role::Use, Constraint::Any);
        }
        (_, Operand::Imm(count)) => *count -= i64::from(turns),
        _ => {}
    }
    about.explain_set_up(cx, &mut set_up, turns, decisions.clone());
    function.blocks[entrance].insts.extend((turns == 0).then(|| set_up.clone()));
    for turn in 1..=turns {
        let Ends { before, first: carried, params, after } = rotate(function, &mut body, &first, plan.interval);
        let [before, after] = [(before, Part::Before), (after, Part::After(turn))]
            .map(|(steps, part)| planned(cx, &about, steps, part, &decisions));
        function.blocks[entrance].insts.extend(before.into_iter().chain((turn == turns).then(|| set_up.clone())));
        let exit = function.blocks[block].successors[1].clone();
        let ending = add_block(function, params, after, exit);
        behind.push(ending);
        if let Some(count) = count {
            let [testing, skipping] = about.guarding(cx, turn);
            let (has_more, test) = define(function, isa::CMP_GTU_I, count, turn, testing);
            function.vregs[has_more.index()] = PREDICATE;
            about.name_count(cx, has_more, Some(turn));
            let tested = register_operand(has_more, Role::Use, Constraint::Any);
            let mut branch = plain_inst(Opcode::Target(Pseudo::Branch.op().0), [tested], skipping);
            branch.detail[NUMBER] = 1;
            let ways = [ending, block].map(|to| add_block(function, Vec::new(), Vec::new(), edge(to, &carried)));
            function.blocks[entrance].insts.extend([test, branch]);
            function.blocks[entrance].successors = ways.iter().map(|&way| edge(way, &[])).collect();
            entrance = ways[1];
            ahead.push(ways[1]);
            behind.push(ways[0]);
        }
        let leaving = add_block(function, Vec::new(), Vec::new(), edge(ending, &body.next));
        function.blocks[block].successors[1] = edge(leaving, &[]);
        behind.push(leaving);
        first = carried;
    }
    function.blocks[entrance].successors[0].args = first;
    function.blocks[back].successors[0].args = body.next;
    let (insts, own) = (planned(cx, &about, body.steps, Part::Within(turns), &decisions), &mut function.blocks[block]);
    own.params = body.params;
    own.insts.splice(..own.insts.len() - 1, insts);
    additions.0.extend([(block, [ahead, Vec::new()]), (back, [Vec::new(), behind])]);
}
