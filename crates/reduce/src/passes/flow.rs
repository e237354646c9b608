//! Cuts edges and blocks.

use crate::edit::{Edit, cut, replace};
use crate::routine::Routine;
use whyasm_ir::{Block, InstId, InstKind, Type, Value};

/// What must go if a block gets these successors: the blocks that nothing reaches then, and phis' entries.
fn redirected(routine: &Routine, changed: usize, successors: &[usize]) -> Edit {
    let blocks = &routine.body.blocks;
    let (mut predecessors, mut waiting) = (vec![Vec::new(); blocks.len()], vec![0]);
    while let Some(block) = waiting.pop() {
        for next in if block == changed { successors.to_vec() } else { routine.successors(block) } {
            waiting.extend(predecessors[next].is_empty().then_some(next));
            predecessors[next].push(block);
        }
    }
    let mut edit = Edit::new();
    for (block, edges) in predecessors.iter().enumerate().skip(1) {
        if edges.is_empty() {
            edit.push(cut(routine.block(block)));
            continue;
        }
        for index in blocks[block].insts.clone().map(|index| index as usize) {
            let InstKind::Phi(incoming) = &routine.body.insts[index].kind else { break };
            let (entries, mut edges) = (routine.entries(index), edges.clone());
            let mut kept = Vec::new();
            for (entry, (_, from)) in entries.iter().zip(incoming) {
                if let Some(edge) = edges.iter().position(|&edge| edge == from.0 as usize) {
                    edges.swap_remove(edge);
                    kept.push(routine.draft.words(entry.clone()));
                }
            }
            if let (true, Some(first), Some(last)) = (kept.len() < entries.len(), entries.first(), entries.last()) {
                edit.push(replace(first.start..last.end, kept.join(", ")));
            }
        }
    }
    edit
}

/// Whether the function can still end after a block that gets these successors. An endless loop is slow to judge.
fn can_end(routine: &Routine, changed: usize, successors: &[usize]) -> bool {
    let (mut is_seen, mut waiting) = (vec![false; routine.body.blocks.len()], successors.to_vec());
    is_seen[changed] = true;
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut is_seen[block], true) {
            match routine.successors(block) {
                next if next.is_empty() => return true,
                next => waiting.extend(next),
            }
        }
    }
    false
}

/// Makes each branch go one way, each switch lose a case, and each `invoke` a call.
pub fn branches(routine: &Routine) -> Vec<Edit> {
    let (draft, mut edits) = (routine.draft, Vec::new());
    for block in 0..routine.body.blocks.len() {
        let (last, successors) = (routine.terminator(block), routine.successors(block));
        let (tokens, jump) = (routine.inst(last), |to: usize| format!("br label {}", routine.label(to)));
        let mut push = |changes: Edit, kept: &[usize]| {
            edits.extend(can_end(routine, block, kept).then(|| [changes, redirected(routine, block, kept)].concat()));
        };
        let places = |word: &'static str| draft.outermost(tokens.clone()).filter(move |&at| draft.word(at) == word);
        match &routine.body.insts[last].kind {
            InstKind::Br(_) => {}
            InstKind::Invoke { .. } => {
                if let (Some(word), Some(to)) = (places("invoke").next(), places("to").last()) {
                    let rest = replace(to..tokens.end, format!("\n{}", jump(successors[0])));
                    push(vec![replace(word..word + 1, "call"), rest], &successors[..1]);
                }
            }
            _ => successors.iter().for_each(|&next| push(vec![replace(tokens.clone(), jump(next))], &[next])),
        }
        if let (InstKind::Switch { .. }, Some(list)) = (&routine.body.insts[last].kind, places("[").next()) {
            let ends = (list..tokens.end).filter(|&at| draft.word(at) == "label").map(|at| at + 2);
            let bounds: Vec<_> = [list + 1].into_iter().chain(ends).collect();
            for (case, pair) in (1..successors.len()).zip(bounds.windows(2)) {
                push(vec![cut(pair[0]..pair[1])], &[&successors[..case], &successors[case + 1..]].concat());
            }
        }
    }
    edits
}

/// Ends a block at an instruction by returning a value or nothing. Other returns give zero if the type changes.
fn returning(routine: &Routine, block: usize, at: usize, value: Option<Value>) -> Option<Edit> {
    let types = &routine.draft.module.types;
    let result = routine.function.signature.result.ty;
    let (ty, operand, zero) = match value {
        Some(value) => (routine.type_name(value), routine.name(value)?, routine.constants(routine.type_of(value))[0]),
        None => ("void".to_owned(), String::new(), ""),
    };
    let mut edit = redirected(routine, block, &[]);
    edit.push(replace(routine.inst(at).start..routine.block(block).end, format!("ret {ty} {operand}")));
    if value.map_or(types[result] == Type::Void, |value| routine.type_of(value) == result) {
        return Some(edit);
    }
    let ends = (0..routine.body.blocks.len()).filter(|&other| other != block).map(|other| routine.terminator(other));
    let returns = ends.filter(|&last| matches!(routine.body.insts[last].kind, InstKind::Ret(_)));
    edit.extend(returns.map(|last| replace(routine.inst(last), format!("ret {ty} {zero}"))));
    edit.push(replace(routine.result(), ty));
    let is_kernel = routine.function.signature.convention.as_ref().is_some_and(|name| name.ends_with("kernel"));
    (routine.is_free && !is_kernel).then_some(edit)
}

/// Ends each block with its first instruction after the phis. Few tries, and they open loops, which are slow to judge.
pub fn early_returns(routine: &Routine) -> Vec<Edit> {
    let edit = |(block, Block { insts, .. }): (usize, &Block)| {
        let is_plain = |&index: &u32| !matches!(routine.body.insts[index as usize].kind, InstKind::Phi(_));
        let first = (insts.start..insts.end - 1).find(is_plain)?;
        let value = Value::Inst(InstId(first));
        returning(routine, block, first as usize + 1, routine.name(value).map(|_| value))
    };
    routine.body.blocks.iter().enumerate().filter_map(edit).collect()
}

/// Returns each value as soon as it is computed, and each operand of the instruction before a return in its place.
pub fn returns(routine: &Routine) -> Vec<Edit> {
    let (insts, mut edits) = (&routine.body.insts, Vec::new());
    let mut results = routine.results().peekable();
    for block in 0..routine.body.blocks.len() {
        let last = routine.terminator(block);
        while let Some((index, value)) = results.next_if(|result| result.0 < last) {
            let next = (index + 1..last).find(|&next| !matches!(insts[next].kind, InstKind::Phi(_))).unwrap_or(last);
            edits.extend(returning(routine, block, next, routine.name(value).map(|_| value)));
            if index + 1 == last && matches!(insts[last].kind, InstKind::Ret(_)) {
                insts[index]
                    .kind
                    .for_each_operand(|operand| edits.extend(returning(routine, block, index, Some(operand))));
            }
        }
        edits.extend(returning(routine, block, last, None));
    }
    edits
}

/// Joins a block to the only one that jumps to it, and goes round each block that only jumps.
pub fn joins(routine: &Routine) -> Vec<Edit> {
    let (draft, blocks, mut edits) = (routine.draft, &routine.body.blocks, Vec::new());
    let edges: Vec<_> =
        (0..blocks.len()).flat_map(|from| routine.successors(from).into_iter().map(move |to| (from, to))).collect();
    let jump_of = |block: usize| match routine.body.insts[routine.terminator(block)].kind {
        InstKind::Br(next) if next.0 as usize != block => Some(next.0 as usize),
        _ => None,
    };
    for (block, Block { insts, .. }) in blocks.iter().enumerate().skip(1) {
        let predecessors: Vec<_> = edges.iter().filter(|edge| edge.1 == block).map(|edge| edge.0).collect();
        let Some(&before) = predecessors.first() else { continue };
        // Branches name it after `label`, and phis without.
        let without = |target: usize| {
            let heir = |at: usize| routine.label(if draft.word(at - 1) == "label" { target } else { before });
            let mentions = routine.mentions(&routine.label(block)).into_iter();
            mentions.map(|at| replace(at..at + 1, heir(at))).chain([cut(routine.block(block))]).collect::<Edit>()
        };
        if predecessors.len() == 1 && jump_of(before).is_some() {
            let code = draft.words(routine.inst(insts.start as usize).start..routine.block(block).end);
            let jump = routine.inst(routine.terminator(before));
            let mut edit = without(before);
            edit.retain(|change| !jump.contains(&change.tokens.start));
            edits.push([edit, vec![replace(jump, code)]].concat());
        } else if let Some(next) = jump_of(block).filter(|_| insts.len() == 1) {
            edits.push(without(next));
        }
    }
    edits
}
