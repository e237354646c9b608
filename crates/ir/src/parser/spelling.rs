//! A short piece of text packed into a number, which is quick to hash and to compare.

use crate::Span;

const MAX_BYTES: usize = 16;

/// For each length, the bits that so many bytes take.
const MASKS: [u128; MAX_BYTES + 1] = {
    let (mut masks, mut length) = ([0; MAX_BYTES + 1], 1);
    while length <= MAX_BYTES {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

/// The first byte is the lowest, and the last is never zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spelling(u128);

impl Spelling {
    /// Absent if the word or number is long, or stands too near the end of the text to be read in one piece.
    #[inline]
    pub fn of(text: &str, span: Span) -> Option<Self> {
        let bytes = text.as_bytes().get(span.start as usize..)?.first_chunk()?;
        Some(Self(u128::from_le_bytes(*bytes) & MASKS.get((span.end - span.start) as usize)?))
    }

    /// The start of `rest`, up to and including the first byte that is `last`.
    #[inline]
    pub fn up_to(last: u8, rest: &[u8]) -> Option<Self> {
        const ONES: u128 = u128::MAX / 0xff;
        let bytes = u128::from_le_bytes(*rest.first_chunk()?);
        // Subtracting one sets the top bit of a byte that is zero, and of none below the first such byte.
        let differences = bytes ^ (ONES * u128::from(last));
        let found = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        (found != 0).then(|| Self(bytes & (found ^ (found - 1))))
    }

    pub fn len(self) -> u32 {
        MAX_BYTES as u32 - self.0.leading_zeros() / 8
    }

    /// It has no name, string or comment in it, and so means the same wherever it stands.
    pub fn is_plain(self) -> bool {
        self.0.to_le_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"\0 <>".contains(byte))
    }
}
