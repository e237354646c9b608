//! Says why a value is, or is not, the same in every lane, and what a joined access moves.

use crate::hardware::Chip;
use crate::state::levels::Cause;
use crate::subtarget::Builder;
use whyasm_codegen::graph::op;
use whyasm_codegen::reasons::{Ir, listed};
use whyasm_ir::InstKind;
use whyasm_rules::NodeId;

/// The size of the value that an IR instruction loads or stores.
pub fn moved_bytes(ir: &Ir, goal: u32) -> Option<u64> {
    let ty = match *ir.kind(goal) {
        InstKind::Load { .. } => ir.body.insts[goal as usize].ty,
        InstKind::Store { value, .. } => ir.function.type_of(ir.module, ir.body, value),
        _ => return None,
    };
    Some(Chip::data_layout().alloc_size(&ir.module.types, ty))
}

/// A name for a word that is loaded as a part of a vector. Absent for any other, and without explanations.
pub fn word_of_vector(cx: &Builder, word: NodeId) -> Option<String> {
    let (ir, goal) = (&cx.journal.ir, cx.graph.origin(word).filter(|_| cx.journal.settings.explain)?);
    let is_vector = ir.module.types.lanes(ir.body.insts[goal as usize].ty).is_some();
    (is_vector && matches!(ir.kind(goal), InstKind::Load { .. })).then(|| format!("a part of {}", ir.result(goal)))
}

/// The purpose of one access in the place of several words' own, whose halves may lie a distance apart. Absent for one
/// word, and without explanations.
pub fn joint_access(cx: &Builder, members: &[(i64, NodeId)], distance: i64) -> Option<String> {
    let &[(start, first), .., (end, _)] = members else { return None };
    cx.journal.settings.explain.then_some(())?;
    let (ir, bytes) = (&cx.journal.ir, end + 4 - start);
    let mut goals: Vec<u32> = members.iter().filter_map(|member| cx.graph.origin(member.1)).collect();
    goals.dedup();
    let (&[goal], 0) = (&goals[..], distance) else {
        let together = match distance {
            0 => format!("in one access, as the {bytes} bytes lie side by side"),
            _ => format!("in one access with two offsets, {distance} bytes apart"),
        };
        let &lowest = goals.first()?;
        return Some(match *ir.kind(lowest) {
            InstKind::Load { address, .. } => {
                let names = listed(goals.iter().map(|&goal| ir.result(goal)), 3);
                let need = ir.main_need(lowest).map(|need| format!(", for {need}")).unwrap_or_default();
                format!("Loads {names} {together}. The first comes from {}{need}.", ir.place(address))
            }
            _ => format!("This does {} {together}.", listed(goals.iter().map(|&goal| ir.gloss(goal).noun), 2)),
        });
    };
    let is_whole = moved_bytes(ir, goal) == Some(bytes as u64);
    let (gloss, verb) = (ir.gloss(goal), if cx.graph[first].op == op::LOAD { "loads" } else { "stores" });
    let need = ir.main_need(goal).map(|need| format!(" for {need}")).unwrap_or_default();
    Some(match is_whole {
        true => format!("{}{need}, all {bytes} bytes at once.", gloss.deed),
        false => format!("Part of {}: it {verb} {bytes} neighbouring bytes at once.", gloss.goal),
    })
}

/// Empty unless explanations are asked for.
pub fn reason(cx: &mut Builder, id: NodeId, block: u32) -> String {
    /// How far to look for a value with a name.
    const STEPS: usize = 16;
    if !cx.journal.settings.explain {
        return String::new();
    }
    cx.state.divergence.learn(cx.target, &cx.graph, id, block);
    let fact_of = |id| cx.state.divergence.fact_in(&cx.graph, id, block);
    let (fact, name) = (fact_of(id), cx.name_of(id));
    let Some(source) = fact.source else { return format!("{name} is the same in every lane") };
    let trail = || std::iter::successors(fact.through, |&step| fact_of(step).through).take(STEPS);
    // A wide argument has a name, but the registers that it comes in do not.
    let whole = [id].into_iter().chain(trail()).filter(|&step| cx.view().written_name(step).is_some()).last();
    let whole = whole.filter(|&whole| cx.graph.origin(whole).is_none());
    let is_part = fact.cause == Cause::Argument && trail().last().unwrap_or(id) == source;
    let own = cx.name_of(whole.filter(|_| is_part).unwrap_or(source));
    let what = match fact.cause {
        Cause::WorkItem => "the work-item ID".to_owned(),
        Cause::Argument if own.starts_with('%') => format!("the argument {own} (each lane has its own)"),
        Cause::Argument => "an argument (each lane has its own)".to_owned(),
        Cause::OwnMemory => format!("{own} (loaded from memory of which each lane may have its own)"),
        Cause::Lane => format!("{own} (which depends on the lane's place in the wave)"),
        Cause::Effect => format!("{own} (from a call or an atomic access, which each lane makes for itself)"),
        Cause::Join => format!("{own} (where lanes meet that came by different ways)"),
        Cause::Loop => format!("{own} (from a loop that lanes leave in different rounds)"),
        Cause::Operation if cx.graph[source].op == op::LOAD => {
            let obstacle = cx.state.divergence.scalar_load_obstacle(cx.target, &cx.graph[source]);
            format!("{own} (a vector load: {})", obstacle.unwrap_or_default())
        }
        Cause::Operation => format!("{own} (computed by the vector unit alone)"),
    };
    match trail()
        .filter_map(|step| cx.view().written_name(step))
        .find(|&step| step != name && (step != own || fact.cause == Cause::WorkItem))
    {
        Some(step) => format!("{name} depends on {what} through {step}"),
        None if own == name && fact.cause != Cause::WorkItem => format!("it is {what}"),
        None => format!("{name} depends on {what}"),
    }
}
