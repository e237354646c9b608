//! The sums of numbers and symbols that stand in operands and data.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expression<'a> {
    pub constant: i64,
    pub(super) terms: Vec<Term<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term<'a> {
    pub is_negated: bool,
    pub name: &'a str,
    /// What follows its `@`.
    pub relocation: &'a str,
}

pub fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

/// A name, in quotes or not, and the text after it.
pub(super) fn split_name(text: &str) -> Option<(&str, &str)> {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"'),
        None => {
            Some(text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()))).filter(|found| !found.0.is_empty())
        }
    }
}

fn number(word: &str) -> Option<i64> {
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &word[2..]),
        [b'0', b'b' | b'B', ..] => (2, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

impl<'a> Expression<'a> {
    /// Absent unless all the text is one.
    pub fn read(text: &'a str) -> Option<Self> {
        Self::read_start(text).filter(|found| found.1.trim().is_empty()).map(|found| found.0)
    }

    /// Reads as far as the text is a sum, and gives the rest.
    pub fn read_start(mut text: &'a str) -> Option<(Self, &'a str)> {
        // For each open bracket, whether what it holds is negated.
        let (mut sum, mut brackets, mut is_negated) = (Self::default(), Vec::new(), false);
        loop {
            text = text.trim_start();
            if let Some(rest) = text.strip_prefix(['(', '-', '+']) {
                brackets.extend(text.starts_with('(').then_some(is_negated));
                (is_negated, text) = (is_negated ^ text.starts_with('-'), rest);
                continue;
            }
            let (name, mut rest) = split_name(text)?;
            if text.starts_with(|c: char| c.is_ascii_digit()) {
                sum.constant = sum.constant.wrapping_add(number(name)?.wrapping_mul(if is_negated { -1 } else { 1 }));
            } else {
                let relocation;
                (relocation, rest) = rest.strip_prefix('@').and_then(split_name).unwrap_or(("", rest));
                sum.terms.push(Term { is_negated, name, relocation });
            }
            while let Some(outer) = rest.trim_start().strip_prefix(')').filter(|_| brackets.pop().is_some()) {
                rest = outer;
            }
            if !rest.trim_start().starts_with(['+', '-']) {
                return brackets.is_empty().then_some((sum, rest));
            }
            (is_negated, text) = (brackets.last() == Some(&true), rest);
        }
    }

    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_reach_into_brackets() {
        let sum = Expression::read("table@GOTOFF - (\"a b\" - 0x10) + 010").unwrap();
        let terms: Vec<_> = sum.terms.iter().map(|term| (term.is_negated, term.name, term.relocation)).collect();
        assert_eq!((sum.constant, &terms[..]), (24, &[(false, "table", "GOTOFF"), (true, "a b", "")][..]));
        assert_eq!(Expression::read_start("-8(%rsp)").map(|(sum, rest)| (sum.constant, rest)), Some((-8, "(%rsp)")));
        assert_eq!(Expression::read("(1"), None);
    }
}
