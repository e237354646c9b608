//! Constants that an instruction holds itself.

use super::reasons::Need;
use super::{INLINE, LITERAL, Legaliser};
use crate::hardware::ops;
use crate::hardware::table::Kind;
use whyasm_codegen::graph::{low_bits, op};
use whyasm_codegen::view::spell_lane;
use whyasm_rules::{NodeId, Ty};

/// Where a source stands, for a chip on which only one place has room for a literal.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub is_first: bool,
    pub can_be_short: bool,
}

impl Legaliser<'_, '_> {
    pub(super) fn inline(&mut self, value: i64, kind: Kind) -> NodeId {
        let text = || {
            format!(
                "{} has such a code",
                ops::inline_float(value, kind).map_or_else(|| value.to_string(), str::to_owned)
            )
        };
        self.cx.decide(self.cx.attempt(&INLINE, self.user).saying(text));
        self.cx.intern(op::IMMEDIATE, Ty::int(kind.bits()), value, &[])
    }

    /// Tries for the instruction's one literal. `position` is absent where any source may be one.
    pub(super) fn literal(
        &mut self,
        value: i64,
        kind: Kind,
        taken: &mut Option<i64>,
        position: Option<Position>,
    ) -> Option<NodeId> {
        let word = if kind.bits() == 64 { value >> 32 } else { value };
        let fits = kind.bits() < 64 || kind == Kind::F64 && value as i32 == 0;
        let mut attempt = self.cx.attempt(&LITERAL, self.user);
        if fits && kind.bits() == 64 && (1..=64).contains(&word) {
            attempt = attempt.guard("its high word is no inline constant", false, || {
                format!("the assembler would take {word} for the whole of the double")
            });
        }
        attempt = attempt
            .guard("it fits one word", fits, || format!("{value:#x} is a source of {} bits", kind.bits()))
            .guard("there is no other literal", taken.is_none_or(|other| other == word), || {
                taken.map_or("there is none".into(), |other| format!("{:#x} is one already", other as u32))
            });
        if let Some(Position { is_first, can_be_short }) = position {
            let chip = self.cx.target.chip.generation.processor();
            attempt = attempt
                .guard("it is the first source", is_first, || match is_first {
                    true => "it is".to_owned(),
                    false => format!("on {chip} only the first source can be a literal"),
                })
                .guard("the instruction can take the short encoding", can_be_short, || match can_be_short {
                    true => "it can".to_owned(),
                    false => {
                        format!("the instruction needs the long encoding, which on {chip} has no room for a literal")
                    }
                });
        }
        self.wanted.need = match position {
            _ if !fits => Need::WideConstant,
            _ if taken.is_some_and(|other| other != word) => Need::SecondConstant,
            Some(_) if !attempt.passed => Need::NoRoom,
            _ => Need::Unheld,
        };
        attempt = attempt.saying(|| format!("{:#x} follows the instruction", word as u32));
        if matches!(kind, Kind::F16 | Kind::F32 | Kind::F64) {
            let (bits, top) =
                (word as u64 & low_bits(kind.bits().min(32)), if kind == Kind::F64 { "the high half of " } else { "" });
            attempt = attempt.noting(|| format!("{bits:#x} is {top}{}.", spell_lane(Ty::float(kind.bits()), value)));
        }
        self.cx.decide(attempt)?;
        *taken = Some(word);
        Some(self.cx.intern(op::IMMEDIATE, Ty::int(kind.bits()), value, &[]))
    }
}
