//! Clang's diagnostics, with their places as an editor counts them.

use serde::Serialize;

/// What clang calls each, and what the editor does.
const SEVERITIES: [(&str, &str); 5] = [
    ("fatal error: ", "error"),
    ("error: ", "error"),
    ("warning: ", "warning"),
    ("remark: ", "info"),
    ("note: ", "info"),
];

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Remark {
    pub severity: &'static str,
    pub message: String,
    /// In units of UTF-16. One about a header has the place of the `#include`, and one about a flag has none.
    pub range: Option<(usize, usize)>,
}

/// `output` is what clang has written of `file`, which holds `text`, with `\n` between its lines.
pub fn remarks(output: &str, file: &str, text: &str) -> Vec<Remark> {
    let (mut found, mut including) = (Vec::new(), None);
    let own = |place: &'_ str| place.strip_prefix(file)?.strip_prefix(':').map(str::to_owned);
    for line in output.lines() {
        if let Some(place) = line.strip_prefix("In file included from ") {
            including = own(place).or(including);
            continue;
        }
        let starts = SEVERITIES.iter().filter_map(|&(word, severity)| Some((line.find(word)?, word, severity)));
        let Some((at, word, severity)) = starts.min_by_key(|start| start.0) else { continue };
        let (place, message) = (line[..at].trim_end_matches([' ', ':']), &line[at + word.len()..]);
        let (place, message) = match own(place) {
            Some(place) => (Some(place), message.to_owned()),
            // What a note says of a header cannot be looked at.
            None if severity == "info" => continue,
            None if let Some((header, _)) = place.split_once(':') => {
                (including.clone(), format!("in {}: {message}", header.rsplit('/').next().unwrap_or(header)))
            }
            None => (None, message.to_owned()),
        };
        found.push(Remark { severity, message, range: place.and_then(|place| range(&place, text)) });
    }
    found
}

/// Of `3:7`, `3` or `3:7:{3:5-3:9}`: the word there, with those of the ranges that lie in its line.
fn range(place: &str, text: &str) -> Option<(usize, usize)> {
    let numbers: Vec<usize> = place.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
    let number = *numbers.first()?;
    let start: usize = text.split_inclusive('\n').take(number.checked_sub(1)?).map(str::len).sum();
    let line = text[start..].split('\n').next()?;
    let byte = |column: usize| line.floor_char_boundary(column.saturating_sub(1));
    let (mut from, mut to) = numbers.get(1).map_or((0, line.len()), |&column| word_at(line, byte(column)));
    for range in numbers.get(2..).unwrap_or_default().chunks_exact(4).filter(|it| it[0] == number && it[2] == number) {
        (from, to) = (from.min(byte(range[1])), to.max(byte(range[3])));
    }
    let units = |byte: usize| text[..start + byte].encode_utf16().count();
    Some((units(from), units(to)))
}

/// What is missing at the end of a line is shown on the last character.
fn word_at(line: &str, at: usize) -> (usize, usize) {
    let word = line[at..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - at);
    match line[at..].chars().next() {
        Some(first) if !first.is_whitespace() => (at, at + word.max(first.len_utf8())),
        _ => (line.floor_char_boundary(at.saturating_sub(1)), at),
    }
}
