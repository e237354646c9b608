//! Turns a `mux` into an instruction with a condition, which overwrites one of the two values where the other is chosen.

use super::notes;
use crate::code::ops::{FLAGS, IS_NEGATED, row_of_inst};
use crate::code::uses::Uses;
use crate::subtarget::Context;
use crate::table::{Kind, LOAD, Row, STORE, Variant, isa, row};
use smallvec::{SmallVec, smallvec};
use whyasm_codegen::emit::register_operand;
use whyasm_codegen::mir::{Block, Constraint, Function, Inst, Opcode, Operand, Role};
use whyasm_rules::pass_rules;

pass_rules! {
    CONDITIONAL = optional Schedule "hexagon.select.conditional" "A choice overwrites one of its values under a condition, which takes in the work of the other or shares a packet with the comparison."
        llvm "HexagonExpandCondsets::predicate in Target/Hexagon/HexagonExpandCondsets.cpp";
}

fn is_choice(inst: &Inst) -> bool {
    row_of_inst(inst).is_some_and(|row| matches!(row.op, isa::MUX | isa::MUX_RI | isa::MUX_IR))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    if !function.blocks.iter().flat_map(|block| &block.insts).any(is_choice) {
        return;
    }
    let mut uses = Uses::of(function);
    for number in 0..function.blocks.len() {
        let mut block = std::mem::take(&mut function.blocks[number]);
        let mut dropped = Vec::new();
        for at in (0..block.insts.len()).filter(|&at| is_choice(&block.insts[at])).collect::<Vec<_>>() {
            dropped.extend(convert(cx, function, &mut uses, (number, &mut block), at));
        }
        dropped.sort_unstable();
        crate::code::remove_items(&mut block, &dropped);
        function.blocks[number] = block;
    }
}

/// The form with a condition, if that needs no extender that it did not have.
fn conditional(inst: &Inst) -> Option<&'static Row> {
    let plain = row_of_inst(inst).filter(|row| !row.has(LOAD | STORE) && row.syntax.operands[0].kind == Kind::Word)?;
    let row = plain.variant(Variant::Conditional)?;
    let fits = |(operand, wanted): (&Operand, &crate::table::Operand)| match *operand {
        Operand::Imm(value) => wanted.range().is_some_and(|range| range.holds(value)),
        operand => matches!(operand, Operand::Reg(_)),
    };
    inst.operands.iter().zip(&row.syntax.operands[1..]).all(fits).then_some(row)
}

/// Gives the index of an instruction that it has taken in.
fn convert(
    cx: &mut Context,
    function: &Function,
    uses: &mut Uses,
    (number, block): (usize, &mut Block),
    at: usize,
) -> Option<usize> {
    let choice = &block.insts[at];
    let &[Operand::Reg(result), test @ Operand::Reg(predicate), first, second] = &choice.operands[..] else {
        return None;
    };
    let maker = |operand: Operand| {
        let Operand::Reg(chosen) = operand else { return None };
        let index = uses.made_in(chosen.vreg, number).filter(|_| uses.count(chosen.vreg) == 1)?;
        // Reading a word of a pair is marked by the operand's place, which would change.
        Some((index, conditional(&block.insts[index]).filter(|_| block.insts[index].detail[FLAGS] == 0)?))
    };
    let way = |(chosen, kept, is_negated): (Operand, Operand, bool)| {
        let Operand::Reg(kept) = kept else { return None };
        uses.ends_at(kept.vreg, number, at).then(|| (maker(chosen), chosen, kept.vreg, is_negated))
    };
    let ways = [(first, second, false), (second, first, true)].into_iter().filter_map(way);
    let (taken, chosen, kept, is_negated) = ways.max_by_key(|way| (way.0.is_some(), block.params.contains(&way.2)))?;
    // What has a condition cannot be stored from its own packet, so without more to gain `mux` is as fast.
    let is_stored = uses
        .last_in(result.vreg, number)
        .is_some_and(|last| row_of_inst(&block.insts[last]).is_some_and(|row| row.has(STORE)));
    if taken.is_none() && (is_stored || uses.made_in(predicate.vreg, number).is_none()) {
        return None;
    }
    let (row, sources): (_, SmallVec<[Operand; 2]>) = match (taken, chosen) {
        (Some((index, row)), _) => (row, block.insts[index].operands[1..].into()),
        (None, Operand::Imm(_)) => (row(isa::SET_IF), smallvec![chosen]),
        (None, _) => (row(isa::ADD_I_IF), smallvec![chosen, Operand::Imm(0)]),
    };
    let remark = || {
        let kept = function.holders[kept.index()];
        match chosen {
            Operand::Reg(chosen) if taken.is_some() => {
                format!(
                    "It overwrites {kept} with {}, and works that out only if it is chosen.",
                    function.holders[chosen.vreg.index()]
                )
            }
            Operand::Reg(_) => {
                format!("It overwrites {kept} only if the other value is chosen; a conditional copy is an add of 0.")
            }
            _ => format!("It overwrites {kept} only if the constant is chosen."),
        }
    };
    let attempt = cx.attempt_for(&CONDITIONAL, choice.origin).remarking(remark);
    let choice = &mut block.insts[at];
    notes::decide(cx, choice, attempt).then_some(())?;
    sources.iter().for_each(|source| {
        if let Operand::Reg(source) = source {
            uses.extend(source.vreg, number, at)
        }
    });
    let overwriting = register_operand(result.vreg, Role::Def, Constraint::Tied(row.syntax.operands.len() as u8));
    choice.operands = [test, overwriting]
        .into_iter()
        .chain(sources)
        .chain([register_operand(kept, Role::Use, Constraint::Any)])
        .collect();
    (choice.opcode, choice.detail[FLAGS]) = (Opcode::Target(row.op.0), if is_negated { IS_NEGATED } else { 0 });
    taken.map(|(index, _)| index)
}
