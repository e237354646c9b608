//! Takes fewer instructions where the registers allow.

use crate::hardware::code::{Field, read, written};
use crate::hardware::registers::{EXEC, VCC};
use crate::hardware::table::{Form, Kind, isa};
use crate::hardware::{code, ops, registers};
use crate::subtarget::Context;
use whyasm_codegen::mir::{Function, Inst, Origin, Reg, RegSet};
use whyasm_rules::pass_rules;

pass_rules! {
    PAIR = optional Finish "amdgpu.move.pair" "Two moves that fill an aligned pair of scalar registers are one.";
    SHARED = optional Finish "amdgpu.move.shared" "A constant that both ways of a uniform branch put in the same register is put there once, before the branch."
        llvm "BranchFolder::HoistCommonCodeInSuccs in CodeGen/BranchFolding.cpp";
    NO_SKIP = optional Finish "amdgpu.exec.no-skip" "A few cheap instructions run even when no lane takes part, which costs less than a branch round them."
        llvm "SIPreEmitPeephole::removeExeczBranch in Target/AMDGPU/SIPreEmitPeephole.cpp";
}

const MAX_UNSKIPPED: usize = 6;
/// So many instructions at the start of each way are searched for moves.
const MAX_SEARCHED: usize = 32;

pub fn shorten(cx: &mut Context, function: &mut Function) {
    (0..function.blocks.len()).for_each(|block| share_moves(cx, function, block));
    function.blocks.iter_mut().for_each(|block| pair_moves(cx, &mut block.insts));
    (0..function.blocks.len()).rev().for_each(|block| drop_skip(cx, function, block));
}

/// The places of the moves of constants that could as well come first in their block.
fn leading_moves(insts: &[Inst]) -> Vec<usize> {
    let (mut touched, mut found) = (RegSet::default(), Vec::new());
    for (place, inst) in insts.iter().enumerate().take(MAX_SEARCHED) {
        let (reads, writes) = code::touched(inst);
        if writes.contains(EXEC) || code::is_call(inst) {
            break;
        }
        let is_move = matches!(code::op_of(inst), Some(isa::V_MOV_B32 | isa::S_MOV_B32));
        if is_move && matches!(code::fields(inst)[..], [_, Field::Number(_)]) && (touched & writes).is_empty() {
            found.push(place);
        }
        touched = touched | reads | writes;
    }
    found
}

/// No edge is critical, so nothing else leads to the two ways.
fn share_moves(cx: &mut Context, function: &mut Function, number: usize) {
    let block = &function.blocks[number];
    let (Some(isa::S_CBRANCH_SCC1), [one, other]) = (block.insts.last().and_then(code::op_of), &block.successors[..])
    else {
        return;
    };
    let numbers = [number, one.block as usize, other.block as usize];
    let Ok([block, one, other]) = function.blocks.get_disjoint_mut(numbers) else { return };
    let end = block.insts.len() - 1;
    for place in leading_moves(&one.insts).into_iter().rev() {
        let (fields, origin) = (code::fields(&one.insts[place]), one.insts[place].origin);
        let twin = leading_moves(&other.insts).into_iter().find(|&twin| code::fields(&other.insts[twin]) == fields);
        let Some(twin) = twin else { continue };
        let remark = || "Both ways of the branch below need it, so it is set once, before that.".to_owned();
        if cx.decide(cx.attempt_on(&SHARED, origin).saying(remark).remarking(remark)).is_some() {
            other.insts.remove(twin);
            block.insts.insert(end, one.insts.remove(place));
        }
    }
}

fn pair_moves(cx: &mut Context, insts: &mut Vec<Inst>) {
    let as_move = |inst: &Inst| match code::fields(inst)[..] {
        [Field::Registers { first, .. }, source] if first < VCC => Some((first, source)),
        _ => None,
    };
    let is_move = |inst: &Inst| code::op_of(inst) == Some(isa::S_MOV_B32);
    if !insts.windows(2).any(|pair| pair.iter().all(is_move)) {
        return;
    }
    insts.dedup_by(|second, first| {
        let Some((one, other)) =
            (is_move(first) && is_move(second)).then(|| as_move(first).zip(as_move(second))).flatten()
        else {
            return false;
        };
        let ((to, low), (next, high)) = if one.0 < other.0 { (one, other) } else { (other, one) };
        let source = match (low, high) {
            (Field::Number(low), Field::Number(high)) => {
                Some(high << 32 | low & 0xffff_ffff).filter(|&value| ops::is_inline(value, Kind::I64)).map(code::number)
            }
            (Field::Registers { first, .. }, high) if first.0.is_multiple_of(2) && high.starts_at(Reg(first.0 + 1)) => {
                Some(read(first, 2))
            }
            _ => None,
        };
        let Some(source) = source.filter(|_| to.0.is_multiple_of(2) && next.0 == to.0 + 1) else { return false };

        let attempt =
            cx.attempt_on(&PAIR, first.origin).saying(|| format!("{} is filled at once", registers::name(to, 2)));
        let attempt =
            attempt.remarking(|| format!("One 64-bit move fills both registers of {}.", registers::name(to, 2)));
        let fired = cx.decide(attempt);
        fired.into_iter().for_each(|fired| {
            *first = code::instruction(isa::S_MOV_B64, [written(to, 2), source.clone()], fired.origin())
        });
        fired.is_some()
    });
}

/// Drops a block's branch for an empty `exec`, if little is skipped.
fn drop_skip(cx: &mut Context, function: &mut Function, number: usize) {
    let blocks = &function.blocks;
    let (Some(branch), [skipping, running]) = (blocks[number].insts.last(), &blocks[number].successors[..]) else {
        return;
    };
    if code::op_of(branch) != Some(isa::S_CBRANCH_EXECZ) {
        return;
    }
    let only_next = |block: &u32| {
        if let [edge] = &blocks[*block as usize].successors[..] {
            Some(edge.block).filter(|next| next > block)
        } else {
            None
        }
    };
    let Some(end) = only_next(&skipping.block) else { return };
    let way: Vec<u32> =
        std::iter::successors(Some(running.block), only_next).take(16).take_while(|&block| block <= end).collect();
    let Some((_, skipped)) = way.split_last().filter(|(last, _)| **last == end) else { return };
    let insts = || skipped.iter().flat_map(|&block| &blocks[block as usize].insts);
    let is_cheap = |inst: &Inst| {
        !code::is_call(inst)
            && code::row_of(inst)
                .is_some_and(|row| row.form.is_vector_alu() || row.form.is_scalar_alu() && row.form != Form::Sopp)
    };
    // An access to local memory is as cheap, as long as nothing there has to wait for it.
    let ends_in_local = insts().last().and_then(code::row_of).is_some_and(|row| row.form == Form::Ds);
    let count = insts().count();
    let dear = insts().take(count - usize::from(ends_in_local)).find(|inst| !is_cheap(inst));
    let has_source = |origin: &Origin| origin.node().and_then(|node| cx.graph.origin(node)).is_some();
    let origin = insts().map(|inst| inst.origin).find(has_source).unwrap_or(Origin::Unexplained);
    let attempt = (cx.attempt_for(&NO_SKIP, origin))
        .guard("all that it skips is arithmetic, or a last access to local memory", dear.is_none(), || {
            match dear.map(code::row_of) {
                None => "it is".to_owned(),
                Some(Some(row)) => format!("it skips {}", row.name),
                Some(None) => "it skips a fence, a trap or the making of an address".to_owned(),
            }
        })
        .guard(format_args!("it skips at most {MAX_UNSKIPPED} instructions"), count <= MAX_UNSKIPPED, || {
            format!("it skips {count}")
        });

    if cx.decide(attempt).is_some() {
        let unused = skipping.block as usize;
        function.blocks[unused] = Default::default();
        function.blocks[number].insts.pop();
        function.blocks[number].successors.remove(0);
    }
}
