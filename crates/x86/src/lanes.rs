//! What each shuffle instruction does to lanes. The search for shuffles and the lane comments both go by this.

use crate::table::{Reach, Row};
use smallvec::SmallVec;
use whyasm_codegen::text::Append;

/// Where a lane of a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Any,
    Zero,
    /// An operand, and a lane of it.
    From(u8, u8),
}

pub type Picks = SmallVec<[Pick; 32]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    UnpackLow,
    UnpackHigh,
    ReplaceLow,
    LowAlone,
    RepeatEven,
    RepeatOdd,
    Permute,
    PermuteLow,
    PermuteHigh,
    PermuteTwo,
    PermuteAcross,
    PermuteHalves,
    Blend,
    Insert,
    Align,
    BytesUp,
    BytesDown,
    BitsUp,
    BitsDown,
    Broadcast,
    Extend,
    /// The last operand holds the lanes' numbers.
    LookUp,
    LookUpTwo,
}

impl Row {
    /// The size in bytes of the lanes that it moves.
    pub fn moved_bytes(&self) -> usize {
        match (self.movement, self.operands[0].memory) {
            (Some(Movement::Extend), Some(Reach::Fraction(factor))) => {
                (self.lane_bytes >> factor.trailing_zeros()).into()
            }
            (Some(Movement::BitsUp | Movement::BitsDown), _) => 1,
            _ => self.lane_bytes.into(),
        }
    }

    /// Where each lane of its result comes from, if that is a lane at all. `numbers` are a look-up's last operand.
    #[inline]
    pub fn picks(&self, immediate: i64, numbers: &[i64]) -> impl Fn(usize) -> Option<Pick> {
        let (movement, size) = (self.movement, self.moved_bytes().max(1));
        let (per_half, factor) = (16 >> size.ilog2(), usize::from(self.lane_bytes) >> size.ilog2());
        let immediate = immediate as usize & 255;
        let field = move |at: usize| immediate >> (2 * (at % 4)) & 3;
        move |at: usize| {
            let (movement, start, within) = (movement?, at & !(per_half - 1), at & (per_half - 1));
            let from = |operand: usize, lane: usize| Pick::From(operand as u8, lane as u8);
            let or_zero = |is_kept: bool, lane: usize| if is_kept { from(0, lane) } else { Pick::Zero };
            let chosen = start + if size == 8 { immediate >> at & 1 } else { field(at) };
            Some(match movement {
                Movement::UnpackLow => from(at % 2, start + within / 2),
                Movement::UnpackHigh => from(at % 2, start + (per_half + within) / 2),
                Movement::ReplaceLow => from(usize::from(at == 0), at),
                Movement::LowAlone => or_zero(at == 0, 0),
                Movement::RepeatEven => from(0, at & !1),
                Movement::RepeatOdd => from(0, at | 1),
                Movement::Permute => from(0, chosen),
                Movement::PermuteLow => from(0, if within < 4 { chosen } else { at }),
                Movement::PermuteHigh => from(0, if within < 4 { at } else { chosen + 4 }),
                Movement::PermuteTwo => from(usize::from(2 * within >= per_half), chosen),
                Movement::PermuteAcross => from(0, field(at)),
                Movement::PermuteHalves => match immediate >> (at / 2 * 4) {
                    half if half & 8 != 0 => Pick::Zero,
                    half => from(half >> 1 & 1, 2 * (half & 1) + within),
                },
                Movement::Blend => from(immediate >> (at % 8) & 1, at),
                Movement::Insert if immediate >> at & 1 == 1 => Pick::Zero,
                Movement::Insert => {
                    if at == field(2) {
                        from(1, field(3))
                    } else {
                        from(0, at)
                    }
                }
                Movement::Align if within + immediate >= 32 => Pick::Zero,
                Movement::Align => from(usize::from(within + immediate < 16), start + (within + immediate) % 16),
                Movement::BytesUp => or_zero(within >= immediate, at.wrapping_sub(immediate)),
                Movement::BytesDown => or_zero(within + immediate < 16, at + immediate),
                Movement::BitsUp | Movement::BitsDown if !immediate.is_multiple_of(8) => return None,
                Movement::BitsUp => or_zero(at % factor >= immediate / 8, at.wrapping_sub(immediate / 8)),
                Movement::BitsDown => or_zero(at % factor + immediate / 8 < factor, at + immediate / 8),
                Movement::Broadcast => from(0, 0),
                Movement::Extend => or_zero(at.is_multiple_of(factor), at / factor),
                Movement::LookUp => match *numbers.get(at)? as usize {
                    number if size == 1 && number & 0x80 != 0 => Pick::Zero,
                    number => from(0, start + number % per_half),
                },
                Movement::LookUpTwo => match *numbers.get(at)? as usize & 255 {
                    0x80 if size == 1 => Pick::Zero,
                    number if number < 2 * per_half => from(number / per_half, start + number % per_half),
                    _ => return None,
                },
            })
        }
    }
}

/// Lanes as `llc` writes them: `xmm0[0,1],zero,xmm1[2]`. `names` are those of the operands.
pub fn describe(picks: &[Pick], names: &[&str], text: &mut String) {
    let name =
        |pick: &Pick| if let Pick::From(operand, _) = *pick { names.get(usize::from(operand)).copied() } else { None };
    let is_one_run = |a: &Pick, b: &Pick| match (*a, *b) {
        (Pick::From(first, _), Pick::From(second, _)) if first == second => name(a).is_some(),
        _ => name(a).is_some() && name(a) == name(b),
    };
    for (number, run) in picks.chunk_by(is_one_run).enumerate() {
        text.put(&[if number == 0 { "" } else { "," }, name(&run[0]).unwrap_or("zero")]);
        for (index, pick) in run.iter().enumerate() {
            if let Pick::From(_, lane) = *pick {
                text.push(if index == 0 { '[' } else { ',' });
                text.put_number(lane);
            }
        }
        text.extend(name(&run[0]).map(|_| ']'));
    }
}
