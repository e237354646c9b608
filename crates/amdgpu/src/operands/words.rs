//! Cuts values into words, and puts each in a register of the bank that is asked for.

use super::reasons::Need;
use super::{CONSTANT, FIRST_LANE, Legaliser, ROUND, TO_VECTOR, WORD};
use crate::hardware::ops;
use crate::hardware::ops::OnMasks;
use crate::hardware::registers::Bank;
use crate::hardware::table::isa;
use crate::subtarget::Builder;
use whyasm_codegen::graph::{FLOATING, Operands, op, sign_extended};
use whyasm_rules::{Attempt, NodeId, Op, Ty};

impl Legaliser<'_, '_> {
    pub(super) fn count(&self, id: NodeId) -> u32 {
        let node = &self.cx.graph[id];
        if node.ty.is_value() { node.ty.size().div_ceil(32) } else { node.operands.len() as u32 }
    }

    /// The first `count` registers' worth of a value, with undefined ones past its end.
    pub(super) fn raw_words(&mut self, id: NodeId, count: u32) -> Operands {
        let mut words = Operands::new();
        self.add_words(id, count, &mut words);
        if words.len() != count as usize {
            words.resize(count as usize, self.cx.poison(WORD));
        }
        words
    }

    /// Appends the words that a value has. Some past `count` may be left out.
    fn add_words(&mut self, id: NodeId, count: u32, words: &mut Operands) {
        let (node, own) = (&self.cx.graph[id], self.count(id).min(count));
        match node.op {
            op::VIEW | op::ZEROED => words.extend_from_slice(&self.raw_words(node.operands[0], own)),
            ops::TUPLE => {
                for index in 0..node.operands.len() {
                    let part = self.cx.graph[id].operands[index];
                    words.extend_from_slice(&self.raw_words(part, self.count(part)));
                }
            }
            op::POISON | op::UNDEF => {}
            _ if node.ty.size() <= 32 => words.push(id),
            op::IMMEDIATE => words.extend([node.payload, node.payload >> 32].map(|half| self.immediate(half))),
            _ => {
                let (whole, first) = if node.op == op::RESULT { (node.operands[0], node.payload) } else { (id, 0) };
                let indices = first..first + i64::from(own);
                let (block, all) = (node.block, self.count(id));
                for index in indices {
                    let name = || super::reasons::word_of(id, (index - first) as usize, all as usize);
                    let build =
                        |cx: &mut Builder| cx.in_block(block, |cx| cx.intern(op::RESULT, WORD, index, &[whole]));
                    words.push(self.cx.as_part(name, build));
                }
            }
        }
    }

    /// Likewise, as the block at hand can read them.
    pub(super) fn words(&mut self, id: NodeId, count: u32) -> Operands {
        let mut words = self.raw_words(id, count);
        self.keep_past_loops(&mut words);
        words
    }

    pub(super) fn keep_past_loops(&mut self, words: &mut [NodeId]) {
        if !self.cx.state.divergence.uneven_loops.is_empty() {
            words.iter_mut().for_each(|word| *word = self.after_loop(*word));
        }
    }

    pub(super) fn immediate(&mut self, value: i64) -> NodeId {
        self.cx.intern(op::IMMEDIATE, WORD, sign_extended(value, 32), &[])
    }

    /// Absent for a constant, or for what is undefined.
    pub(super) fn bank(&self, word: NodeId) -> Option<Bank> {
        (!matches!(self.cx.graph[word].op, op::IMMEDIATE | op::POISON | op::UNDEF))
            .then(|| self.cx.state.bank(&self.cx.graph, word))
    }

    /// The value of words that are all constant or undefined, sign-extended from `bits`.
    pub(super) fn constant(&self, words: &[NodeId], bits: u32) -> Option<i64> {
        let join = |high: i64, &word: &NodeId| {
            self.bank(word).is_none().then(|| high << 32 | self.cx.graph[word].payload & 0xffff_ffff)
        };
        words.iter().rev().try_fold(0, join).map(|value| sign_extended(value, bits))
    }

    /// An instruction that puts `word` in another kind of register, where it keeps its name.
    fn build(&mut self, attempt: Attempt, block: u32, (op, ty): (Op, Ty), operands: &[NodeId], word: NodeId) -> NodeId {
        let copy = |cx: &mut Builder| cx.as_part(|| word.to_string(), |cx| cx.intern(op, ty, 0, operands));
        self.cx.in_block(block, |cx| cx.fire(attempt, copy)).unwrap_or(operands[0])
    }

    /// A scalar from a loop that lanes leave in different rounds is kept in a vector register, in that loop.
    fn after_loop(&mut self, word: NodeId) -> NodeId {
        let node = &self.cx.graph[word];
        let home = if node.op == op::RESULT { self.cx.graph[node.operands[0]].block } else { node.block };
        if node.op == ops::REGISTER || !self.cx.state.divergence.crosses_rounds(home, self.cx.block()) {
            return word;
        }
        let attempt = |cx: &Builder, how: &str| {
            let purpose =
                || format!("{word} is needed after a loop that lanes may leave in different rounds, so {how}.");
            cx.attempt(&ROUND, None).for_purpose(purpose).captioned(|| format!("keep {word} past the loop"))
        };
        match self.bank(word) {
            Some(Bank::Scalar) => {
                let copy = attempt(self.cx, "each keeps a copy of its own from the last round that it ran");
                self.build(copy, home, (isa::V_MOV_B32, WORD), &[word], word)
            }
            Some(Bank::Mask) => {
                let (zero, one) = (self.immediate(0), self.immediate(1));
                let copy = attempt(self.cx, "each keeps its bit as 0 or 1, from the last round that it ran");
                let kept = self.build(copy, home, (isa::V_CNDMASK_B32, WORD), &[zero, one, word], word);
                let test = attempt(self.cx, "each has kept it as 0 or 1, which becomes a mask again here");
                self.build(test, self.cx.block(), (isa::V_CMP_NE_U32, Ty::BOOL), &[zero, kept], word)
            }
            _ => word,
        }
    }

    /// A word in a register of this bank. A copy is made in `block`, if there is one.
    pub(super) fn place(&mut self, word: NodeId, bank: Bank, block: Option<u32>) -> NodeId {
        let (cx, here) = (&*self.cx, block.unwrap_or(self.cx.block()));
        let mov = match bank {
            Bank::Scalar => isa::S_MOV_B32,
            Bank::Mask => ops::for_masks(OnMasks::Move, self.cx.target.chip),
            Bank::Vector => isa::V_MOV_B32,
        };
        let ty = if bank == Bank::Mask { Ty::BOOL } else { WORD };
        let attempt = |rule| cx.attempt(rule, None).for_purpose(|| self.purpose(word, bank));
        match self.bank(word) {
            None if cx.graph[word].op == op::IMMEDIATE && block.is_none() => {
                // Many instructions may share it, and each has its own need.
                let attempt = cx.attempt(&CONSTANT, None).saying(|| format!("{word} is needed in a register"));
                let constant = self.build(attempt.remarking(String::new), FLOATING, (mov, ty), &[word], word);
                if self.cx.journal.settings.explain && !self.is_for_phi() {
                    self.needs.push((constant, self.purpose(word, bank)));
                }
                constant
            }
            None if cx.graph[word].op == op::IMMEDIATE => {
                self.build(attempt(&CONSTANT), here, (mov, ty), &[word], word)
            }
            None => self.cx.in_block(FLOATING, |cx| cx.intern(ops::UNDEFINED, ty, (bank == Bank::Vector).into(), &[])),
            Some(own) if own == bank && cx.graph[word].op != ops::REGISTER => word,
            Some(own)
                if matches!(
                    (own, bank),
                    (Bank::Scalar, Bank::Vector) | (Bank::Scalar | Bank::Vector, Bank::Scalar)
                ) =>
            {
                let (rule, op) =
                    if own == Bank::Scalar { (&TO_VECTOR, mov) } else { (&FIRST_LANE, isa::V_READFIRSTLANE_B32) };
                let copy = self.build(attempt(rule), here, (op, ty), &[word], word);
                if self.cx.journal.settings.explain {
                    self.needs.push((copy, self.purpose(word, bank)));
                }
                copy
            }
            _ => self.cx.misuse(ty, "a lane mask in the place of a number, or the reverse".into()),
        }
    }

    pub(super) fn gather(&mut self, words: &[NodeId], bank: Bank) -> NodeId {
        if let [only] = *words {
            return self.place(only, bank, None);
        }
        let placed: Operands = (words.iter().enumerate())
            .map(|(index, &word)| {
                self.wanted.word = Some((index, words.len()));
                self.place(word, bank, None)
            })
            .collect();
        self.cx.intern(ops::TUPLE, Ty::int(32 * placed.len() as u32), 0, &placed)
    }

    pub(super) fn in_bank(&mut self, id: NodeId, count: u32, bank: Bank, need: Need) -> NodeId {
        let words = self.words(id, count);
        self.want(id, need);
        self.gather(&words, bank)
    }
}
