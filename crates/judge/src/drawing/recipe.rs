//! What a seed stands for.

use crate::values::Style;

/// The seeds from here on are tame.
const FIRST_TAME_SEED: u64 = 1 << 20;

/// What the memory of tame trials holds, in turn.
const TAME_MEMORY: [Style; 5] = [Style::Random, Style::Small, Style::Mixed, Style::Near, Style::Edge];
pub const TAME_STYLES: u64 = TAME_MEMORY.len() as u64;

#[derive(Clone, Copy)]
pub struct Recipe {
    pub number: u64,
    /// The style of every argument, and of all memory. Without one, each lane and object has its own.
    pub arguments: Option<Style>,
    pub memory: Option<Style>,
    /// Floats are whole numbers, each field of a struct has its own type, no two pointers meet, and all the waves of a
    /// work-group run.
    pub is_tame: bool,
}

impl Recipe {
    pub fn drawn(number: u64, is_small: bool) -> u64 {
        2 * number + u64::from(is_small)
    }

    pub fn tame(number: u64) -> u64 {
        FIRST_TAME_SEED + number
    }

    /// One with the same waves and lanes, whose memory is too small to overflow a sum.
    pub fn tame_and_small(number: u64) -> u64 {
        let is_small = |number: &u64| TAME_MEMORY[(number % TAME_STYLES) as usize] == Style::Small;
        Self::tame((1..=TAME_STYLES).map(|turn| number + 12 * turn).find(is_small).unwrap_or(number))
    }

    pub fn of(seed: u64) -> Self {
        if let Some(number) = seed.checked_sub(FIRST_TAME_SEED) {
            let memory = Some(TAME_MEMORY[(number % TAME_STYLES) as usize]);
            return Self { number, arguments: Some(Style::Small), memory, is_tame: true };
        }
        let style = if seed == 0 { Some(Style::Edge) } else { (seed % 2 == 1).then_some(Style::Small) };
        Self { number: seed / 2, arguments: style, memory: style, is_tame: false }
    }
}
