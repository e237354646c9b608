//! Finds one instruction for a shuffle. An immediate is only guessed here: what the instruction then does is checked.

use super::reasons::derivation;
use super::{BLEND, BROADCAST, EXTEND, HALVES, INSERT, PERMUTE, REPEAT, SHIFT, Shuffle, UNPACK};
use crate::lanes::{Movement, Pick};
use crate::subtarget::Builder;
use crate::table::{Place, Row, isa, row};
use smallvec::{SmallVec, smallvec};
use whyasm_rules::{NodeId, Op, PassRule};

/// The instructions to try, best first: those for integers, and those for floats.
static ORDER: [(&PassRule, &[Op], &[Op]); 16] = {
    use isa::*;
    [
        (&BROADCAST, &[VPBROADCASTQ, VPBROADCASTD, VPBROADCASTW, VPBROADCASTB], &[VBROADCASTSD, VBROADCASTSS]),
        (&REPEAT, &[], &[MOVDDUP, MOVDDUP_WIDE, MOVSLDUP, MOVSHDUP]),
        (&EXTEND, &[MOVQ_CLEAR], &[MOVQ_CLEAR]),
        (&PERMUTE, &[PSHUFD], &[VPERMILPD, VPERMILPS]),
        (&EXTEND, &[PMOVZXDQ, PMOVZXWD, PMOVZXBW, PMOVZXWQ, PMOVZXBD, PMOVZXBQ], &[]),
        (&SHIFT, &[PSLLW_IMM, PSRLW_IMM, PSLLD_IMM, PSRLD_IMM, PSLLQ_IMM, PSRLQ_IMM, PSLLDQ, PSRLDQ], &[]),
        (&BLEND, &[VPBLENDD, PBLENDW, BLENDPS, MOVSD, MOVSS], &[BLENDPD, BLENDPS, MOVSD, MOVSS]),
        (&UNPACK, &[PUNPCKLQDQ, PUNPCKHQDQ, PUNPCKLDQ, PUNPCKHDQ, PUNPCKLWD, PUNPCKHWD, PUNPCKLBW, PUNPCKHBW], &[]),
        (&PERMUTE, &[PSHUFLW, PSHUFHW, VPERMILPS], &[]),
        (&UNPACK, &[UNPCKLPD, UNPCKHPD, UNPCKLPS, UNPCKHPS], &[MOVLHPS, UNPCKLPD, UNPCKHPD, UNPCKLPS, UNPCKHPS]),
        (&super::ALIGN, &[PALIGNR], &[]),
        (&INSERT, &[], &[INSERTPS]),
        (&PERMUTE, &[SHUFPD, SHUFPS], &[SHUFPD, SHUFPS]),
        (&INSERT, &[INSERTPS], &[]),
        (&PERMUTE, &[VPERMQ], &[VPERMPD]),
        (&HALVES, &[VPERM2I128, VPERM2F128], &[VPERM2F128]),
    ]
};

/// Each rule with the instructions that it tries.
pub fn single_instructions() -> impl Iterator<Item = (&'static PassRule, Vec<Op>)> {
    ORDER.iter().map(|&(rule, ints, floats)| (rule, [ints, floats].concat()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    Source(u8),
    Zeros,
}

struct Fit {
    rule: &'static PassRule,
    op: Op,
    immediate: i64,
    inputs: [Option<Input>; 2],
}

/// The immediates worth trying for an instruction, given the wanted lanes at its size.
fn guesses(row: &Row, movement: Movement, lanes: &[Pick]) -> SmallVec<[usize; 4]> {
    let moves = || {
        (0..).zip(lanes).filter_map(|(to, pick): (usize, _)| {
            if let Pick::From(source, from) = *pick { Some((to, usize::from(source), usize::from(from))) } else { None }
        })
    };
    let fields = |wanted: &dyn Fn(usize) -> bool| {
        moves()
            .filter(|&(to, ..)| wanted(to))
            .fold(0xe4, |bits, (to, _, from)| bits & !(3 << (to % 4 * 2)) | (from % 4) << (to % 4 * 2))
    };
    let bits = |is_set: &dyn Fn(Pick) -> bool| {
        (0..).zip(lanes).fold(0, |bits, (to, &pick): (usize, _)| bits | usize::from(is_set(pick)) << (to % 8))
    };
    let distance = || moves().next().map_or(0, |(to, _, from)| from.wrapping_sub(to) % 16);
    match movement {
        Movement::Permute | Movement::PermuteTwo if row.moved_bytes() == 8 => {
            smallvec![bits(&|pick| matches!(pick, Pick::From(_, from) if from % 2 == 1))]
        }
        Movement::Permute | Movement::PermuteTwo | Movement::PermuteAcross => smallvec![fields(&|_| true)],
        Movement::PermuteLow => smallvec![fields(&|to| to % 8 < 4)],
        Movement::PermuteHigh => smallvec![fields(&|to| to % 8 >= 4)],
        Movement::PermuteHalves => {
            let half = |which: usize| {
                moves().find(|&(to, ..)| to / 2 == which).map_or(8, |(_, source, from)| 2 * source + from / 2)
            };
            smallvec![half(0) | half(1) << 4]
        }
        Movement::Blend => smallvec![bits(&|pick| matches!(pick, Pick::From(1, _) | Pick::Zero))],
        Movement::Insert => {
            moves().map(|(to, _, from)| (from % 4) << 6 | (to % 4) << 4 | bits(&|pick| pick == Pick::Zero)).collect()
        }
        Movement::Align | Movement::BytesDown => smallvec![distance()],
        Movement::BytesUp => smallvec![16 - distance()],
        Movement::BitsDown => smallvec![8 * distance()],
        Movement::BitsUp => smallvec![8 * (16 - distance())],
        _ => smallvec![0],
    }
}

/// The inputs with which an instruction that gives `given` gives `wanted`.
fn solve(wanted: &[Pick], given: impl Fn(usize) -> Option<Pick>) -> Option<[Option<Input>; 2]> {
    let mut inputs = [None; 2];
    for (at, &pick) in wanted.iter().enumerate().filter(|&(_, &pick)| pick != Pick::Any) {
        let (operand, input) = match (pick, given(at)?) {
            (Pick::Zero, Pick::Zero) => continue,
            (Pick::Zero, Pick::From(operand, _)) => (operand, Input::Zeros),
            (Pick::From(source, lane), Pick::From(operand, found)) if lane == found => (operand, Input::Source(source)),
            _ => return None,
        };
        if *inputs[usize::from(operand)].get_or_insert(input) != input {
            return None;
        }
    }
    Some(inputs)
}

impl Shuffle {
    /// Shows `is_last` each instruction that would do it, best first, until it says so. Those that the target lacks
    /// are left out unless `wants_all`.
    fn find_fit(&self, cx: &Builder, wants_all: bool, mut is_last: impl FnMut(Fit) -> bool) -> bool {
        let by_two = super::doubled(&self.bytes);
        let by_four = by_two.as_deref().and_then(super::doubled);
        let by_eight = by_four.as_deref().and_then(super::doubled);
        let by_size = [Some(&self.bytes[..]), by_two.as_deref(), by_four.as_deref(), by_eight.as_deref()];
        let (is_float, is_wide) = (self.ty.is_float() && by_four.is_some(), self.width() > 16);
        for &(rule, ints, floats) in &ORDER {
            for row in if is_float { floats } else { ints }.iter().map(|&op| row(op)) {
                // An instruction with one operand cannot merge two vectors.
                if row.operands.len() < self.sources.len() || !wants_all && !self.is_there(cx, row) {
                    continue;
                }
                let (Some(movement), Some(lanes)) = (row.movement, by_size[row.moved_bytes().ilog2() as usize]) else {
                    continue;
                };
                let only_wide = matches!(movement, Movement::PermuteAcross | Movement::PermuteHalves)
                    || matches!(row.op, isa::MOVDDUP_WIDE | isa::VBROADCASTSD);
                if if is_wide { row.results[0].place == Place::Xmm } else { only_wide } {
                    continue;
                }
                let fit = guesses(row, movement, lanes).iter().find_map(|&immediate| {
                    let inputs = solve(lanes, row.picks(immediate as i64, &[]))?;
                    Some(Fit { rule, op: row.op, immediate: immediate as i64 & 255, inputs })
                });
                if fit.is_some_and(&mut is_last) {
                    return true;
                }
            }
        }
        false
    }

    fn is_there(&self, cx: &Builder, row: &Row) -> bool {
        row.feature(self.width() > 16).is_none_or(|feature| cx.target.features.has(feature))
    }

    pub(super) fn has_single_instruction(&self, cx: &Builder) -> bool {
        self.sources.len() <= 2 && self.find_fit(cx, false, |fit| cx.journal.is_on(fit.rule))
    }

    pub(super) fn single_instruction(&self, cx: &mut Builder) -> Option<NodeId> {
        let features = cx.target.features;
        let feature = |fit: &Fit| row(fit.op).feature(self.width() > 16);
        let is_there = |fit: &Fit| feature(fit).is_none_or(|feature| features.has(feature));
        let mut fits = SmallVec::<[Fit; 4]>::new();
        // An instruction that the target lacks only gives a rejection.
        self.find_fit(cx, cx.journal.settings.explain, |fit| {
            let is_last = is_there(&fit) && cx.journal.is_on(fit.rule);
            fits.push(fit);
            is_last
        });
        let mut tried: SmallVec<[&str; 4]> = SmallVec::new();
        for fit in &fits {
            // A rule gets one decision here, and is rejected only if none of its instructions is there.
            if tried.contains(&fit.rule.id)
                || !is_there(fit) && fits.iter().any(|other| other.rule.id == fit.rule.id && is_there(other))
            {
                continue;
            }
            tried.push(fit.rule.id);
            let [first, second] = fit.inputs;
            let kinds =
                [second == Some(Input::Zeros), first == second || first.and(second).is_none(), self.aim.is_some()];
            let attempt =
                self.attempt(cx, fit.rule).remarking(|| derivation(row(fit.op), fit.immediate, self.width(), kinds));
            let attempt = if let Some(feature) = feature(fit) {
                features.require(attempt, feature, row(fit.op).mnemonic)
            } else {
                attempt
            };
            let built = self.fire(cx, attempt, |cx| {
                let input = |index: usize| match fit.inputs[index].or(fit.inputs[1 - index]) {
                    Some(Input::Source(source)) => self.sources[usize::from(source)],
                    _ => cx.int(self.ty, 0),
                };
                let operands: SmallVec<[NodeId; 2]> = (0..row(fit.op).operands.len()).map(input).collect();
                cx.make(fit.op, self.ty, fit.immediate, &operands)
            });
            if built.is_some() {
                return built;
            }
        }
        None
    }
}
