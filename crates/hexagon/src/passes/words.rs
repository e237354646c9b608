//! Lets instructions read and write one word of a pair where it lies, rather than through copies.

use super::notes;
use crate::abi::{PAIR, WORD};
use crate::code::ops::{FLAGS, KEEPS_A_WORD, Pseudo, high_word, overwritten, row_of_inst};
use crate::code::remove_items;
use crate::code::uses::Uses;
use crate::subtarget::Context;
use crate::table::{ALONE, isa};
use whyasm_codegen::emit::register_operand;
use whyasm_codegen::mir::{Constraint, Function, Inst, Operand, Role, VReg};
use whyasm_rules::pass_rules;

pass_rules! {
    READ = optional Schedule "hexagon.pair.read-word" "An instruction reads one word of a pair where it lies, rather than a copy of it."
        llvm "CopyPropagation::propagateRegCopy in Target/Hexagon/HexagonBitSimplify.cpp";
    CHANGE = optional Schedule "hexagon.pair.change-word" "Where a pair keeps one word of another, its other word is worked out in place, so that nothing is copied.";
}

/// So many instructions that overwrite each other's results are followed.
const MAX_CHAIN: usize = 4;

/// The pair that it takes a word from, and whether that is the high one.
fn source(inst: &Inst) -> Option<(VReg, bool)> {
    let kind = Pseudo::of_inst(inst).filter(|kind| matches!(kind, Pseudo::Low | Pseudo::High))?;
    Some((inst.reg_operand(1)?.vreg, kind == Pseudo::High))
}

pub fn run(cx: &mut Context, function: &mut Function) {
    if !function.blocks.iter().flat_map(|block| &block.insts).any(|inst| source(inst).is_some()) {
        return;
    }
    let mut uses = Uses::of(function);
    for number in 0..function.blocks.len() {
        let mut block = std::mem::take(&mut function.blocks[number]);
        let (mut dropped, mut words) =
            (Vec::new(), Words { function, uses: &mut uses, number, insts: &mut block.insts });
        for at in 0..words.insts.len() {
            dropped.extend(words.change_in_place(cx, at).map(|_| at));
        }
        (0..words.insts.len())
            .filter(|at| dropped.binary_search(at).is_err())
            .for_each(|at| words.read_in_place(cx, at));
        let is_unread = |inst: &Inst| source(inst).is_some() && inst.reg_defs().all(|def| uses.count(def.vreg) == 0);
        dropped.extend((0..block.insts.len()).filter(|&at| is_unread(&block.insts[at])));
        dropped.sort_unstable();
        remove_items(&mut block, &dropped);
        function.blocks[number] = block;
    }
}

struct Words<'a> {
    function: &'a mut Function,
    uses: &'a mut Uses,
    /// That of the block.
    number: usize,
    insts: &'a mut [Inst],
}

impl Words<'_> {
    fn source_of(&self, word: VReg) -> Option<(VReg, bool)> {
        source(&self.insts[self.uses.made_in(word, self.number)?])
    }

    fn is_word(&self, value: VReg) -> bool {
        self.function.vregs[value.index()].class == WORD.class
    }

    fn read_in_place(&mut self, cx: &mut Context, at: usize) {
        let Some(row) = row_of_inst(&self.insts[at]).filter(|row| !is_joining(row.op)) else { return };
        for index in 0..row.syntax.operands.len() {
            let word = self.insts[at].reg_operand(index).filter(|it| it.role == Role::Use).map(|it| it.vreg);
            let Some((word, (pair, is_high))) = word.and_then(|word| Some((word, self.source_of(word)?))) else {
                continue;
            };
            let [part, whole] = [word, pair].map(|value| self.function.holders[value.index()]);
            let attempt = cx.attempt_for(&READ, self.insts[at].origin).remarking(String::new);
            if notes::decide(
                cx,
                &mut self.insts[at],
                attempt.saying(|| format!("{part} is read in the pair that holds {whole}")),
            ) {
                self.insts[at].operands[index] = register_operand(pair, Role::Use, Constraint::Any);
                self.insts[at].detail[FLAGS] |= if is_high { high_word(index) } else { 0 };
                self.uses.forget(word);
            }
        }
    }

    /// The instructions that work out a word and serve nothing else, the last first. Each overwrites the result of the
    /// one before, and the first overwrites nothing, or else `replaced`.
    fn chain(&self, mut word: VReg, replaced: (VReg, bool)) -> Option<Vec<usize>> {
        let mut chain = Vec::new();
        while chain.len() < MAX_CHAIN {
            let at =
                self.uses.made_in(word, self.number).filter(|_| self.uses.count(word) == 1 && self.is_word(word))?;
            let inst = &self.insts[at];
            row_of_inst(inst).filter(|row| !row.has(ALONE) && !inst.repeatable && inst.reg_defs().count() == 1)?;
            chain.push(at);
            match overwritten(inst) {
                Some((_, _, earlier)) if self.source_of(earlier) != Some(replaced) => word = earlier,
                _ => return Some(chain),
            }
        }
        None
    }

    /// Takes the place of the instruction that joins two words, if that is one.
    fn change_in_place(&mut self, cx: &mut Context, at: usize) -> Option<()> {
        row_of_inst(&self.insts[at]).filter(|row| row.op == isa::COMBINE)?;
        let &[Operand::Reg(result), Operand::Reg(high), Operand::Reg(low)] = &self.insts[at].operands[..] else {
            return None;
        };
        let way = |(made, kept, is_high): (VReg, VReg, bool)| {
            let (pair, _) = self.source_of(kept).filter(|&(_, from_high)| from_high != is_high)?;
            let chain = self.chain(made, (pair, is_high))?;
            let comes_first =
                self.uses.made_in(pair, self.number).is_none_or(|made| chain.iter().all(|&step| made < step));
            comes_first.then_some((chain, made, kept, pair, is_high))
        };
        let (chain, made, kept, mut pair, is_high) =
            [(high.vreg, low.vreg, true), (low.vreg, high.vreg, false)].into_iter().find_map(way)?;
        let (whole, half) = (self.function.holders[result.vreg.index()], if is_high { "high" } else { "low" });
        let attempt = (cx.attempt_for(&CHANGE, self.insts[chain[0]].origin))
            .noting(|| format!("It writes the {half} register of the pair for {whole}, so nothing is copied."));
        notes::decide(cx, &mut self.insts[chain[0]], attempt).then_some(())?;
        self.uses.forget(kept);
        self.uses.make(result.vreg, self.number, chain[0]);
        for &step in chain.iter().rev() {
            let inst = &mut self.insts[step];
            let place =
                (0..inst.operands.len()).find(|&it| inst.reg_operand(it).is_some_and(|it| it.role != Role::Use))?;
            let own = inst.reg_operand(place).map(|def| if def.vreg == made { result.vreg } else { def.vreg })?;
            if let Some((_, _, word)) = overwritten(inst) {
                inst.operands.pop();
                self.uses.forget(word);
            }
            inst.operands[place] = register_operand(own, Role::Def, Constraint::Tied(inst.operands.len() as u8));
            inst.operands.push(register_operand(pair, Role::Use, Constraint::Any));
            inst.detail[FLAGS] |= KEEPS_A_WORD | if is_high { high_word(place) } else { 0 };
            (self.function.vregs[own.index()], self.function.holders[own.index()], pair) = (PAIR, whole, own);
        }
        Some(())
    }
}

/// These become copies, which need their own operands.
fn is_joining(op: whyasm_rules::Op) -> bool {
    matches!(op, isa::COMBINE | isa::COMBINE_IR | isa::COMBINE_RI)
}
