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

/// The words of a statement that may be names.
pub fn names_in(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let name;
        (name, text) = split_name(text.trim_start_matches(|c| c == '$' || !is_name(c) && c != '"'))?;
        Some(name)
    })
}

fn number(word: &str) -> Option<i64> {
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &word[2..]),
        [.., b'h' | b'H'] => (16, &word[..word.len() - 1]),
        [b'0', b'b' | b'B', ..] => (2, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

type Operator = (&'static str, fn(i64, i64) -> Option<i64>);

/// Those that take only numbers, as the assembler ranks them: all bind tighter than a sum, and the last row tightest.
const OPERATORS: [&[Operator]; 2] = [
    &[("|", |a, b| Some(a | b)), ("&", |a, b| Some(a & b)), ("^", |a, b| Some(a ^ b))],
    &[
        ("*", |a, b| Some(a.wrapping_mul(b))),
        ("/", i64::checked_div),
        ("<<", |a, b| a.checked_shl(b.try_into().ok()?)),
        (">>", |a, b| (a as u64).checked_shr(b.try_into().ok()?).map(|value| value as i64)),
    ],
];

const MAX_DEPTH: usize = 32;

/// What has been read, and the text after it.
type Read<'a> = Option<(Expression<'a>, &'a str)>;

fn sum(text: &str, depth: usize) -> Read<'_> {
    let (mut sum, mut rest) = product(text, 0, depth)?;
    while rest.trim_start().starts_with(['+', '-']) {
        let (next, after) = product(&rest.trim_start()[1..], 0, depth)?;
        (sum, rest) = (sum.plus(next, rest.trim_start().starts_with('-')), after);
    }
    Some((sum, rest))
}

fn product(text: &str, rank: usize, depth: usize) -> Read<'_> {
    let Some(operators) = OPERATORS.get(rank) else { return factor(text.trim_start(), depth) };
    let (mut left, mut rest) = product(text, rank + 1, depth)?;
    while let Some((after, apply)) = operators.iter().find_map(|it| Some((rest.trim_start().strip_prefix(it.0)?, it.1)))
    {
        let right;
        (right, rest) = product(after, rank + 1, depth)?;
        left.constant = apply(left.constant, right.constant).filter(|_| left.is_constant() && right.is_constant())?;
    }
    Some((left, rest))
}

fn factor(text: &str, depth: usize) -> Read<'_> {
    let of = |constant| Expression { constant, terms: Vec::new() };
    let inner = || factor(text[1..].trim_start(), depth + 1);
    match text.as_bytes() {
        _ if depth > MAX_DEPTH => None,
        [b'(', ..] => {
            sum(&text[1..], depth + 1).and_then(|(sum, rest)| Some((sum, rest.trim_start().strip_prefix(')')?)))
        }
        [sign @ (b'+' | b'-'), ..] => inner().map(|(value, rest)| (of(0).plus(value, *sign == b'-'), rest)),
        [b'~', ..] => inner().map(|(value, rest)| (of(-1).plus(value, true), rest)),
        [b'\'', letter @ ..0x80, b'\'', ..] => Some((of((*letter).into()), &text[3..])),
        [b'0'..=b'9', ..] => split_name(text).and_then(|(digits, rest)| Some((of(number(digits)?), rest))),
        _ => {
            let (name, rest) = split_name(text)?;
            let (relocation, rest) = rest.strip_prefix('@').and_then(split_name).unwrap_or(("", rest));
            Some((Expression { constant: 0, terms: vec![Term { is_negated: false, name, relocation }] }, rest))
        }
    }
}

impl Term<'_> {
    pub fn positive(self) -> Self {
        Self { is_negated: false, ..self }
    }
}

impl<'a> Expression<'a> {
    /// Absent unless all the text is one.
    pub fn read(text: &'a str) -> Option<Self> {
        sum(text, 0).filter(|found| found.1.trim().is_empty()).map(|found| found.0)
    }

    pub fn plus(mut self, other: Self, subtracts: bool) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(if subtracts { -1 } else { 1 }));
        self.terms.extend(other.terms.into_iter().map(|term| Term { is_negated: term.is_negated ^ subtracts, ..term }));
        self
    }

    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }
}

impl std::fmt::Display for Expression<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let term = |term: &Term| [if term.is_negated { "-" } else { "" }, term.name].concat();
        let constant = (self.constant != 0 || self.is_constant()).then(|| self.constant.to_string());
        f.write_str(&self.terms.iter().map(term).chain(constant).collect::<Vec<_>>().join(" + "))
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
        assert_eq!(Expression::read("1 + 2*3 | 1 << 4 - ~0FFh").map(|sum| sum.constant), Some(1 + 22 + 256));
        assert_eq!(Expression::read("(1"), None);
    }
}
