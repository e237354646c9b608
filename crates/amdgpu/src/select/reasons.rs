//! Says why an access has its form, and which of a kernel's arguments a load fetches.

use crate::address::{data_type, split};
use crate::hardware::table::Form;
use crate::prepare::divergence::is_scalar;
use crate::prepare::reasons::moved_bytes;
use crate::subtarget::Builder;
use crate::subtarget::inputs::{Input, stand_in};
use whyasm_codegen::graph::{Access, op};
use whyasm_codegen::reasons::listed;
use whyasm_ir::{InstId, InstKind, Value};
use whyasm_rules::{Attempt, NodeId};

/// So many arguments of one load are named.
const MOST_NAMED: usize = 5;
/// So far an address is followed back to its variable.
const MOST_STEPS: usize = 8;

/// Where in the block of a kernel's arguments a load starts that the IR does not ask for itself.
pub(super) fn argument_offset(cx: &Builder, access: NodeId) -> Option<u64> {
    let (graph, node) = (&cx.graph, &cx.graph[access]);
    let (base, offset) = split(graph, *node.operands.get(1)?);
    let low = &graph[*graph[base.filter(|&base| graph[base].op == op::PAIR)?].operands.first()?];
    let is_block = low.op == op::ARGUMENT && low.payload == i64::from(stand_in(Input::Kernarg).0);
    let is_own = (0..cx.state.inputs.arguments_end as i64).contains(&offset);
    (is_block && is_own && graph[node.operands[0]].op == op::NONE).then_some(offset as u64)
}

fn arguments(cx: &Builder, attempt: Attempt, form: Form, start: u64, bytes: u64) -> Attempt {
    let (inputs, end) = (&cx.state.inputs, start + bytes);
    let first = inputs.arguments_end - inputs.fields.last().map_or(0, |last| last.offset + last.bytes);
    let places = inputs.fields.iter().map(|field| (first + field.offset, first + field.offset + field.bytes));
    let name = |((from, to), index)| {
        let part = if from < start || to > end { "part of " } else { "" };
        [part, &cx.journal.ir.value(Value::Param(index))].concat()
    };
    let names: Vec<String> = places.zip(0..).filter(|&((from, to), _)| from < end && to > start).map(name).collect();
    let (together, names) = (if names.len() > 1 { " in one go" } else { "" }, listed(names, MOST_NAMED));
    let offset = if start > 9 { format!(" ({start:#x} is {start})") } else { String::new() };
    let purpose = format!(
        "A kernel gets its arguments in a block of memory, so this loads {names}{together}: bytes {start} to {} of the block{offset}.",
        end - 1
    );
    let remark = if form == Form::Smem { "All lanes (threads) share them, so it is a scalar load." } else { "" };
    attempt.for_purpose(|| purpose).captioned(|| "load the kernel's arguments".into()).remarking(|| remark.into())
}

pub(super) fn access(cx: &mut Builder, attempt: Attempt, id: NodeId, form: Form, is_signed: bool) -> Attempt {
    if !cx.journal.settings.explain {
        return attempt;
    } else if let Some(start) = argument_offset(cx, id) {
        return arguments(cx, attempt, form, start, data_type(&cx.graph, id).bytes().max(4).into());
    }
    let is_shared = cx.graph[id].op == op::LOAD && is_scalar(cx, cx.graph[id].operands[1]);
    let obstacle = is_shared.then(|| cx.state.divergence.scalar_load_obstacle(cx.target, &cx.graph[id])).flatten();
    let is_atomic = attempt.origin.is_some_and(|goal| matches!(cx.journal.ir.kind(goal), InstKind::Atomic(_)))
        && Access::unpack(cx.graph[id].payload).volatile;
    attempt.remarking(|| match (form, obstacle) {
        _ if is_signed => format!("It loads {id} and fills the rest of the register with its sign, in one step."),
        (Form::Smem, _) => "All lanes (threads) read the same place, so one scalar load serves them all.".into(),
        _ if form.is_vector_memory() && is_atomic => "Other threads take part, so it must really reach memory.".into(),
        _ if form.is_vector_memory() && Access::unpack(cx.graph[id].payload).volatile => {
            "It is volatile, so it must really reach memory.".into()
        }
        (Form::Global, Some(obstacle)) => format!("It is no scalar load, as {obstacle}."),
        (Form::Flat, _) => "The pointer's type fits any kind of memory, so the access is flat.".into(),
        (Form::Ds, _) => "That is in local memory (LDS), which the work-group shares.".into(),
        (Form::Buffer, _) if cx.graph.origin(id).and_then(|goal| moved_bytes(&cx.journal.ir, goal)) > Some(4) => {
            "In private memory, each lane's stack, whyasm moves the value 4 bytes at a time.".into()
        }
        (Form::Buffer | Form::Scratch, _) => "That is in private memory, each lane's own stack.".into(),
        _ => String::new(),
    })
}

/// What a scalar comparison gives. Empty unless explanations are asked for.
pub(super) fn scalar_test(cx: &Builder, condition: NodeId) -> String {
    if !cx.journal.settings.explain {
        return String::new();
    }
    let (ir, name) = (&cx.journal.ir, cx.view().written_name(condition));
    let own = cx.graph.origin(condition).filter(|&goal| name == Some(&*ir.result(goal)));
    let test = own.map(|goal| format!(", by testing {}", ir.condition(Value::Inst(InstId(goal)), true)));
    format!("{condition} in the flag SCC{}", test.unwrap_or_default())
}

/// The variable in local memory that an access reaches into, and its address.
pub(super) fn local_variable<'c>(cx: &'c Builder, access: NodeId) -> Option<(&'c str, u64)> {
    let ir = &cx.journal.ir;
    let (InstKind::Load { mut address, .. } | InstKind::Store { mut address, .. }) = *ir.kind(cx.graph.origin(access)?)
    else {
        return None;
    };
    for _ in 0..MOST_STEPS {
        let Value::Inst(id) = address else { break };
        let InstKind::GetElementPtr { base, .. } = *ir.kind(id.0) else { break };
        address = base;
    }
    let Value::Const(constant) = address else { return None };
    let name = &ir.module.symbol(ir.module.base_symbol(constant)?).name;
    Some((name, *cx.state.frame.variables.get(name.as_str())?))
}
