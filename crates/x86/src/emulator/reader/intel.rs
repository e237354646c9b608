//! Operands in Intel's syntax, as LLVM, GCC, the disassemblers and NASM spell them.

use super::{Address, Fault, Operand, Setting, Written, register, unread};
use whyasm_judge::cpu::{Expression, is_name};

const SIZES: [(&str, usize); 13] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("mmword", 8),
    ("tbyte", 10),
    ("tword", 10),
    ("xword", 10),
    ("oword", 16),
    ("xmmword", 16),
    ("yword", 32),
    ("ymmword", 32),
    ("zmmword", 64),
];

/// What follows a keyword, in either case, that the text starts with. Alone, the word is a symbol.
fn after<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (word, rest) = text.split_at_checked(keyword.len())?;
    let is_followed =
        rest.trim_start().starts_with(|c| is_name(c) || "[(\"".contains(c) || keyword != "rel" && c == '-');
    let is_apart = keyword.ends_with(':') || !rest.starts_with(is_name);
    (word.eq_ignore_ascii_case(keyword) && is_apart && is_followed).then(|| rest.trim_start())
}

fn sized(text: &str) -> Option<(usize, &str)> {
    let (bytes, rest) = SIZES.iter().find_map(|&(word, bytes)| Some((bytes, after(text, word)?)))?;
    Some((bytes, after(rest, "ptr").unwrap_or(rest)))
}

/// Each with whether it is subtracted. Square brackets only add, so `table[rax]` is `[table + rax]`.
fn terms(text: &str) -> Vec<(bool, &str)> {
    let (mut terms, mut start, mut depth, mut is_quoted, mut is_negated) = (Vec::new(), 0, 0i64, false, false);
    for (at, c) in text.char_indices().chain([(text.len(), '+')]) {
        is_quoted ^= c == '"';
        depth += if is_quoted { 0 } else { i64::from(c == '(') - i64::from(c == ')') };
        if at == text.len() || "+-[]".contains(c) && depth == 0 && !is_quoted {
            let term = text[start..at].trim();
            terms.extend((!term.is_empty()).then_some((is_negated, term)));
            (start, is_negated) = (at + 1, (is_negated && term.is_empty()) ^ (c == '-'));
        }
    }
    terms
}

fn add<'a>(address: &mut Address<'a>, is_negated: bool, term: &'a str) -> Option<()> {
    let (left, right) = term.split_once('*').map_or((term, ""), |(left, right)| (left.trim(), right.trim()));
    let scaled = register(left).map(|found| (found, right)).or_else(|| Some((register(right)?, left)));
    match scaled {
        Some(_) if is_negated => return None,
        Some((base, "")) if address.base.is_none() && !base.is_vector() => address.base = Some(base),
        Some((index, scale)) => {
            address.scale = if scale.is_empty() { 1 } else { Expression::read(scale)?.constant as u64 };
            address.index.replace(index).is_none().then_some(())?;
        }
        None if left.eq_ignore_ascii_case("rip") => address.is_relative = true,
        None if ["eiz", "riz"].iter().any(|nothing| [left, right].contains(nothing)) => {}
        None => {
            let value = Expression::read(after(term, "rel").unwrap_or(term))?;
            address.displacement = std::mem::take(&mut address.displacement).plus(value, is_negated);
        }
    }
    Some(())
}

/// One that the emulator lacks.
fn is_register(term: &str) -> bool {
    !matches!(unread(term), Fault::Impossible(_))
}

pub(super) fn operand<'a>(text: &'a str, written: &mut Written, setting: Setting) -> Option<Operand<'a>> {
    let is_branch = ["j", "call", "loop"].iter().any(|start| written.mnemonic.starts_with(start));
    if let Some(register) = register(text) {
        return Some(register);
    } else if let Some(value) = after(text, "offset") {
        return Expression::read(after(value, "flat:").unwrap_or(value)).map(Operand::Immediate);
    }
    // GCC has a second pair of brackets around the place that a jump reads.
    let inner = text.strip_prefix('[').and_then(|rest| sized(rest.strip_suffix(']')?));
    let (bytes, text) = inner.or_else(|| sized(text)).map_or((None, text), |(bytes, rest)| (Some(bytes), rest));
    let text = after(text, "short").or_else(|| after(text, "near")).filter(|_| is_branch).unwrap_or(text);
    let segment = text.split_once(':').filter(|_| !text.contains('"'));
    let mut address = Address::in_segment(segment.map_or("ds", |found| found.0.trim_matches(['[', ' '])))?;
    let terms = terms(segment.map_or(text, |found| found.1));
    let is_whole = !terms.is_empty() && text.matches('[').count() == text.matches(']').count();
    terms.into_iter().try_for_each(|(is_negated, term)| add(&mut address, is_negated, term)).filter(|()| is_whole)?;
    if address.scale == 1 && matches!(address.index, Some(Operand::General { number: 4, .. })) {
        std::mem::swap(&mut address.base, &mut address.index);
    }
    let is_place = bytes.is_some() || segment.is_some() || text.ends_with(']');
    if !is_place && (!address.is_bare() || !is_branch && is_register(text)) {
        return None;
    } else if !is_place && !is_branch && setting.image.is_number(&address.displacement) {
        return Some(Operand::Immediate(address.displacement));
    }
    written.memory_bytes = written.memory_bytes.or(bytes);
    written.is_indirect |= is_branch && is_place;
    Some(Operand::Memory(Box::new(address)))
}
