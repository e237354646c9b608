//! A short piece of text packed into a number, which is quick to hash and to compare.

use crate::Span;

const MAX_BYTES: usize = 16;

/// The first byte is the lowest, and the last is never zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spelling(u128);

impl Spelling {
    /// Absent if the word or number is long, or stands too near the end of the text to be read in one piece.
    #[inline]
    pub fn of(text: &str, span: Span) -> Option<Self> {
        let bytes = text.as_bytes().get(span.start as usize..)?.first_chunk()?;
        Self::prefix(u128::from_le_bytes(*bytes), (span.end - span.start) as usize)
    }

    /// The start of `rest`, up to and including the first byte that is `last`.
    #[inline]
    pub fn up_to(last: u8, rest: &[u8]) -> Option<Self> {
        let bytes = rest.first_chunk()?;
        Self::prefix(u128::from_le_bytes(*bytes), 1 + bytes.iter().position(|&byte| byte == last)?)
    }

    fn prefix(bytes: u128, length: usize) -> Option<Self> {
        (1..=MAX_BYTES).contains(&length).then(|| Self(bytes & u128::MAX >> (8 * (MAX_BYTES - length))))
    }

    pub fn len(self) -> u32 {
        MAX_BYTES as u32 - self.0.leading_zeros() / 8
    }

    /// It has no name, string or comment in it, and so means the same wherever it stands.
    pub fn is_plain(self) -> bool {
        self.0.to_le_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"\0 <>".contains(byte))
    }
}
