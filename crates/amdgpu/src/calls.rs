//! Calls between functions.
//!
//! There is no frame pointer: the stack pointer moves past the caller's frame just before each call, and back after it.

use crate::code::{self, number, read, written};
use crate::divergence::{self, Level};
use crate::registers::{RETURN_ADDRESS, STACK_POINTER, VCC, is_vector, vector};
use crate::subtarget::{Builder, Context};
use crate::table::isa;
use crate::{Generation, Subtarget, inputs};
use whyasm_codegen::graph::{Operands, op};
use whyasm_codegen::mir::{Function, Inst, Origin, Reg, RegSet};
use whyasm_ir::Diagnostic;
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    INPUTS = required Legalise "amdgpu.call.inputs" "A callee may read any of a kernel's inputs, so a call passes on each that no attribute rules out.";
    STACK = required Frame "amdgpu.call.stack" "The stack grows upwards, so the stack pointer moves past the caller's frame for as long as a call lasts.";
    WAY_BACK = required Frame "amdgpu.call.way-back" "A call overwrites the return address, so a function that makes one keeps its own in two lanes of a vector register.";
}

/// The scalar registers that the convention divides between caller and callee. A callee may save and use more.
const SHARED_SCALARS: u16 = 96;

#[derive(Clone, Debug)]
pub enum Callee {
    /// As the assembly spells it.
    Named(String),
    Unknown,
}

/// Whether a callee leaves a vector register as it was in every lane. The others it keeps only where lanes do not run.
pub fn is_kept_vector(number: u16) -> bool {
    number >= 40 && number % 16 >= 8
}

pub fn is_destroyed_scalar(number: u16) -> bool {
    number < STACK_POINTER.0 || (40..SHARED_SCALARS).contains(&number) && number % 16 >= 8
}

pub fn destroyed() -> RegSet {
    let scalars = (0..SHARED_SCALARS).filter(|&number| is_destroyed_scalar(number)).map(Reg);
    scalars.chain(VCC.span(2)).chain((0..256).filter(|&number| !is_kept_vector(number)).map(vector)).collect()
}

fn live_calls(cx: &mut Builder) -> Vec<NodeId> {
    cx.count_uses();
    (0..cx.uses.len() as u32).map(NodeId).filter(|&id| cx.uses[id.index()] > 0 && cx.graph[id].op == op::CALL).collect()
}

fn refuse(cx: &mut Builder, call: NodeId, what: &str) {
    let fault = Diagnostic::unsupported(what);
    cx.focus(call);
    cx.fail(fault.kind, fault.message);
}

/// Makes each callee an address, and adds the inputs to the arguments.
pub fn pass_inputs(cx: &mut Builder) {
    let calls = live_calls(cx);
    let has_scalars =
        |&&call: &&NodeId| !cx.graph.calls[cx.graph[call].payload as usize].arguments.iter().copied().all(is_vector);
    if let Some(&call) = calls.iter().find(has_scalars) {
        return refuse(cx, call, "a call with `inreg` arguments");
    } else if calls.is_empty() {
        return;
    }
    cx.map_nodes(|cx, id, operands| {
        if cx.graph[id].op != op::CALL {
            return cx.copy(id, operands);
        }
        let (mut operands, site) = (Operands::from_slice(operands), cx.graph[id].payload as usize);
        if cx.graph[operands[1]].op == op::RELOCATION {
            operands[1] = cx.intern(op::SYMBOL, Ty::int(64), cx.graph[operands[1]].payload, &[]);
        }
        let callee = match &cx.graph[operands[1]] {
            node if node.op == op::SYMBOL => Callee::Named(cx.graph.symbols[node.payload as u32 as usize].name.clone()),
            _ => Callee::Unknown,
        };
        cx.state.frame.callees.push(callee);
        let passed = inputs::for_callee(cx);
        cx.decide(cx.attempt(&INPUTS, id).saying(|| format!("they take {} registers", passed.len())));
        operands.extend(passed.iter().map(|input| input.1));
        cx.graph.calls[site].arguments.extend(passed.iter().map(|input| input.0));
        cx.copy(id, &operands)
    });
}

/// The whole wave jumps to one address.
pub fn check_callees(cx: &mut Builder) {
    for call in live_calls(cx) {
        if divergence::level_in(cx, cx.graph[call].operands[1], cx.graph[call].block) == Level::Divergent {
            return refuse(cx, call, "a call through a pointer that differs between lanes");
        }
    }
}

pub fn is_call(inst: &Inst) -> bool {
    code::op_of(inst) == Some(isa::S_SWAPPC_B64)
}

/// The stack pointer counts the bytes of the whole wave before gfx1100.
pub fn stack_units(gpu: &Subtarget, bytes: u64) -> i64 {
    bytes as i64 * if gpu.chip.generation < Generation::Gfx11 { gpu.chip.lanes.into() } else { 1 }
}

/// `bytes` is where a callee's frame starts. `after` makes again what a call destroys.
pub fn move_stack(cx: &mut Context, function: &mut Function, bytes: u64, after: &[Inst]) {
    let fired = cx.decide(cx.attempt(&STACK).saying(|| format!("the frame takes {bytes} bytes of each lane")));
    let (origin, units) = (fired.map_or(Origin::Node(0), |fired| fired.origin()), stack_units(cx.target, bytes));
    if cx.target.abi.entry.is_launched() {
        let start = code::instruction(isa::S_MOV_B32, [written(STACK_POINTER, 1), number(units)], origin);
        return function.blocks[0].insts.insert(0, start);
    }
    let add = |units: i64| {
        code::instruction(isa::S_ADD_I32, [written(STACK_POINTER, 1), read(STACK_POINTER, 1), number(units)], origin)
    };
    let round =
        |inst: Inst| if is_call(&inst) { [&[add(units), inst, add(-units)], after].concat() } else { vec![inst] };
    for block in &mut function.blocks {
        block.insts = std::mem::take(&mut block.insts).into_iter().flat_map(round).collect();
    }
}

/// The code that puts the return address in the first two lanes of a register, and the code that takes it out.
pub fn keep_way_back(cx: &mut Context, holder: Reg) -> [Vec<Inst>; 2] {
    let origin = cx.decide(cx.attempt(&WAY_BACK)).map_or(Origin::Node(0), |fired| fired.origin());
    let halves = || RETURN_ADDRESS.span(2).zip(0i64..);
    let keep = |(half, lane)| {
        code::instruction(isa::V_WRITELANE_B32, [written(holder, 1), read(half, 1), number(lane)], origin)
    };
    let take = |(half, lane)| {
        code::instruction(isa::V_READLANE_B32, [written(half, 1), read(holder, 1), number(lane)], origin)
    };
    [halves().map(keep).collect(), halves().map(take).collect()]
}
