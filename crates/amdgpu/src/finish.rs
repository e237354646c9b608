//! The passes on allocated code.

use crate::code::{self, Field, read, written};
use crate::ops::{self, Details, SHORT};
use crate::registers::{self, VCC, is_vector};
use crate::subtarget::Context;
use crate::subtarget::LARGEST_GROUP;
use crate::table::{BARE, Form, Kind, Row, isa};
use crate::{Generation, allocate, calls, frame};

use whyasm_codegen::mir::{Function, Inst, Opcode, Origin, Reg, RegSet};
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::pass_rules;

pass_rules! {
    SHORT_FORM = required Finish "amdgpu.encoding.short" "A vector instruction takes one word (e32) rather than two (e64) if its operands fit that word's fields.";
    PAIR = optional Finish "amdgpu.move.pair" "Two moves that fill an aligned pair of scalar registers are one.";
    NO_SKIP = optional Finish "amdgpu.exec.no-skip" "A few cheap instructions run even when no lane takes part, which costs less than a branch round them.";
}

const MAX_UNSKIPPED: usize = 6;
/// How far a branch reaches, and the most that one instruction takes.
const BRANCH_BYTES: usize = 1 << 17;
const LONGEST_BYTES: usize = 12;

pub fn enclose(cx: &mut Context, function: &mut Function) {
    if frame::enclose(cx, function).is_none() || cx.state.frame.bytes > frame::max_bytes(cx.target) {
        allocate::refuse_spills(cx);
    }
}

pub fn shorten(cx: &mut Context, function: &mut Function) {
    function.blocks[0].insts.retain(|inst| inst.opcode != Opcode::Arguments);
    function.blocks.iter_mut().for_each(|block| pair_moves(cx, &mut block.insts));
    (0..function.blocks.len()).rev().for_each(|block| drop_skip(cx, function, block));
}

pub fn choose_encodings(cx: &mut Context, function: &mut Function) {
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        let Some(row) = code::row_of(inst) else { continue };

        if row.spelling(cx.target.chip.generation).is_none() {
            let fault = Diagnostic::unsupported(format_args!(
                "code that needs `{}`, which {} lacks,",
                row.name,
                cx.target.chip.generation.processor()
            ));
            return cx.fail_at(inst.origin, fault.kind, fault.message);
        } else if row.is_short(cx.target.chip.generation) && !row.has(BARE) {
            choose_encoding(cx, row, inst);
        }
    }
}

pub fn measure(cx: &mut Context, function: &mut Function) {
    let touched = function.blocks.iter().flat_map(|block| &block.insts).map(code::touched);
    let used = touched.fold(RegSet::default(), |used, (reads, writes)| used | reads | writes);
    let end = |is_wanted: &dyn Fn(Reg) -> bool| {
        used.units().filter(|&reg| is_wanted(reg)).last().map_or(0, |last| registers::number(last) + 1)
    };
    let inputs = &cx.state.inputs;
    cx.state.frame.usage =
        (end(&|reg| reg < VCC).max(inputs.scalars), end(&is_vector).max(inputs.vectors).max(1), used.overlaps(VCC, 2));

    if cx.state.frame.makes_calls() {
        let usage = &mut cx.state.frame.usage;
        *usage = (
            usage.0.max(allocate::scalar_budget(cx.target)),
            usage.1.max(allocate::vector_budget(cx.target, LARGEST_GROUP)),
            true,
        );
    }

    let placed = &function.layout;
    let mut starts = vec![0];
    for (place, block) in placed.iter().enumerate() {
        starts.push(
            starts[place] + function.blocks[block.block as usize].insts.iter().map(size).sum::<usize>() + LONGEST_BYTES,
        );
    }
    let targets = |place: usize| {
        placed[place].branch.map(|branch| branch.0).into_iter().chain(placed[place].jump.map(|jump| jump.0))
    };
    if (0..placed.len()).any(|place| targets(place).any(|to| starts[place + 1].abs_diff(starts[to]) >= BRANCH_BYTES)) {
        cx.fail(DiagnosticKind::Limit, format!("a branch reaches at most {BRANCH_BYTES} bytes"));
    }
}

/// At least its bytes.
fn size(inst: &Inst) -> usize {
    let is_halt = code::op_of(inst) == Some(ops::HALT);
    let Some(row) = code::row_of(inst) else { return if is_halt { 3 } else { 2 } * LONGEST_BYTES };
    let has_literal = code::fields(inst)
        .iter()
        .any(|field| !matches!(field, Field::Registers { .. } | Field::Off | Field::Number(-16..=64)));
    4 * (1 + usize::from(!row.form.is_scalar_alu() && !code::details(inst).has(SHORT)) + usize::from(has_literal))
}

fn choose_encoding(cx: &mut Context, row: &Row, inst: &mut Inst) {
    let (fields, details) = (code::fields(inst), code::details(inst));
    let operands = || fields.iter().copied().zip(row.results.iter().chain(row.sources).copied());
    let spell = |field: Option<Field>, what: &str| match field {
        Some(Field::Registers { first, width, .. }) => format!("{what} {}", registers::name(first, width)),
        Some(_) => format!("{what} a constant"),
        None => "that holds".to_owned(),
    };
    let second = fields.get(row.results.len() + 1).copied().filter(|field| !field.is_vector());
    let mask = operands().find(|&(field, kind)| kind == Kind::Mask && !field.starts_at(VCC)).map(|found| found.0);
    // gfx1100 spends a bit of the register's number on naming the half.
    let is_far_half = |&(field, kind): &(Field, Kind)| {
        kind.bits() == 16
            && matches!(field, Field::Registers { first, .. } if is_vector(first) && registers::number(first) >= 128)
    };
    let far =
        operands().find(is_far_half).filter(|_| cx.target.chip.generation >= Generation::Gfx11).map(|found| found.0);
    let attempt = (cx.attempt_on(&SHORT_FORM, inst.origin))
        .guard("it has no modifier", !details.is_modified(), || {
            format!("it has {}", if details.is_modified() { "a modifier" } else { "none" })
        })
        .guard("its second source is a vector register", second.is_none(), || spell(second, "the second source is"))
        .guard("its lane masks are vcc", mask.is_none(), || spell(mask, "a lane mask is not vcc but"))
        .guard("its 16-bit operands are within reach", far.is_none(), || spell(far, "a 16-bit operand is"))
        .saying(|| "the operands fit".to_owned());
    if cx.decide(attempt).is_some() {
        inst.detail = Details { flags: details.flags | SHORT, ..details }.to_words();
    }
}

fn pair_moves(cx: &mut Context, insts: &mut Vec<Inst>) {
    let as_move = |inst: &Inst| match code::fields(inst)[..] {
        [Field::Registers { first, .. }, source] if code::op_of(inst) == Some(isa::S_MOV_B32) && first < VCC => {
            Some((first, source))
        }
        _ => None,
    };
    insts.dedup_by(|second, first| {
        let (Some(one), Some(other)) = (as_move(first), as_move(second)) else { return false };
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
        !calls::is_call(inst)
            && code::row_of(inst)
                .is_some_and(|row| row.form.is_vector_alu() || row.form.is_scalar_alu() && row.form != Form::Sopp)
    };
    let (count, dear) = (insts().count(), insts().find(|inst| !is_cheap(inst)));
    let has_source = |origin: &Origin| origin.node().and_then(|node| cx.graph.origin(node)).is_some();
    let origin = insts().map(|inst| inst.origin).find(has_source).unwrap_or(Origin::Unexplained);
    let attempt = (cx.attempt_for(&NO_SKIP, origin))
        .guard("all that it skips is arithmetic", dear.is_none(), || {
            dear.and_then(code::row_of).map_or("it is".into(), |row| format!("it skips {}", row.name))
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
