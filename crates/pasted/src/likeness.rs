//! How much a line looks like code. Each test allows for one slip of the finger, so that a line with a slip keeps its
//! error, and is neither set aside nor taken for another language.

use crate::{Language, Languages};
use whyasm_ir::{WordKind, word_kind};

/// A line of IR without its comment and its margins.
pub(crate) fn code_of(line: &str) -> &str {
    let mut in_string = false;
    let starts_comment = |c| {
        in_string ^= c == '"';
        c == ';' && !in_string
    };
    line[..line.find(starts_comment).unwrap_or(line.len())].trim()
}

/// How many more braces it opens than it closes.
pub(crate) fn opened_braces(code: &str) -> isize {
    let outside_strings = code.split('"').step_by(2).flat_map(str::bytes);
    outside_strings.map(|byte| isize::from(byte == b'{') - isize::from(byte == b'}')).sum()
}

pub(crate) fn is_label(code: &str) -> bool {
    code.ends_with(':') && !code.contains(' ')
}

pub(crate) fn is_name(c: char) -> bool {
    c.is_alphanumeric() || "_.$-".contains(c)
}

/// The words of a line, counted by kind.
#[derive(Default)]
struct Census {
    types: usize,
    /// Such as `%x` and `@f`.
    names: usize,
    keywords: usize,
    others: usize,
}

impl Census {
    fn of(code: &str) -> Self {
        let mut census = Self::default();
        for part in code.split('"').step_by(2) {
            let mut before = "";
            for piece in part.split_inclusive(|c| !is_name(c)) {
                let word = piece.trim_end_matches(|c| !is_name(c));
                match (before, word_kind(word)) {
                    // Machine IR and MLIR write a type after a name.
                    ("%", _) if piece.ends_with(':') => census.others += 8,
                    ("%" | "@", _) if !word.is_empty() => census.names += 1,
                    ("!" | "#", _) if !word.is_empty() => census.keywords += 1,
                    (_, Some(WordKind::Type)) => census.types += 1,
                    (_, Some(_)) => census.keywords += 1,
                    _ => census.others += usize::from(word != "x" && word.starts_with(char::is_alphabetic)),
                }
                // Assembly has `f(int)@PLT`.
                before = if piece == "@" && before.ends_with(')') { "" } else { piece };
            }
        }
        census
    }

    fn is_mostly_ir(&self) -> bool {
        self.types + self.names + self.keywords > self.others.max(1)
    }
}

/// Whether a line starts with this word, or would but for a slip.
fn starts_near(code: &str, word: &str) -> bool {
    let is_near = |length| code.get(..length).is_some_and(|start| strsim::osa_distance(start, word) <= 1);
    (word.len() - 1..=word.len() + 1).any(is_near)
}

/// The line of a `define` or of a `declare`, whichever `keyword` is.
pub(crate) fn is_heading(code: &str, keyword: &str) -> bool {
    let has_name = || code.split_once('@').is_some_and(|(_, rest)| rest.starts_with('"') || is_call(rest));
    let has_type = || Census::of(code).types > 0 || code.contains(" %");
    match code.strip_prefix(keyword).is_some_and(|rest| rest.starts_with([' ', '\t'])) {
        true => code.contains(['(', ')']) && (code.contains('@') || has_type() && !code.ends_with(['.', ':', '?'])),
        false => code.contains('@') && starts_near(code, keyword) && has_name() && has_type(),
    }
}

fn is_call(text: &str) -> bool {
    text.trim_start_matches(is_name).starts_with(['(', ':', '<'])
}

/// A slip may be a `;`, which makes a comment of the rest.
pub(crate) fn is_any_heading(line: &str) -> bool {
    let is_either = |code: &str| is_heading(code, "define") || is_heading(code, "declare");
    let code = code_of(line);
    is_either(code) || !code.is_empty() && line.contains(';') && is_either(code_of(&line.replacen(';', "", 1)))
}

/// Whether a line starts something of IR's other than a function.
pub(crate) fn starts_item(line: &str) -> bool {
    let line = line.trim_start();
    let is_named = line.starts_with(['@', '!', '$', '^']) || line.starts_with('%') && line.contains("= type ");
    // A demangled name may have spaces.
    let has_keyword = |rest: &str| rest.split_whitespace().next().and_then(word_kind) == Some(WordKind::Keyword);
    let assigns = line.split_once('=').is_some_and(|(name, _)| name.contains('"') || !name.trim_end().contains(' '))
        || line.split_once(" = ").is_some_and(|(_, rest)| has_keyword(rest));
    let starts = ["attributes #", "target triple", "target datalayout", "source_filename", "module asm"];
    let is_slipped = |start: &&str| starts_near(line, start) && line.contains(['"', '{']);
    is_named && assigns || starts.iter().any(|start| line.starts_with(start) || is_slipped(start))
}

/// A sentence that only speaks of code.
fn quotes_code(code: &str) -> bool {
    is_capitalised(code) && code.ends_with(['.', ':', '?', '!']) || code.matches('`').count() >= 2
}

/// Whether a line is IR and could hardly be anything else.
pub(crate) fn resembles_ir(line: &str) -> bool {
    let code = code_of(line);
    // So do C's statements end, and its comments go on.
    if line.trim_end().ends_with(';') || code.starts_with(['*', '/']) || quotes_code(code) {
        return false;
    }
    let (census, mut words) = (Census::of(code), code.split_whitespace());
    let [first, second, third] = [(); 3].map(|()| words.next().unwrap_or_default());
    let is_instruction =
        word_kind(first) == Some(WordKind::Opcode) && word_kind(second) == Some(WordKind::Type) && census.others == 0;
    let is_variable = second == "=" && word_kind(third) == Some(WordKind::Keyword);
    let is_selected = second == "=" && third.contains(char::is_uppercase);
    census.types > 0 && census.is_mostly_ir() && !is_selected && (census.names > 0 || is_instruction || is_variable)
        || first.starts_with('%') && !first.contains(':') && second == "=" && word_kind(third) == Some(WordKind::Opcode)
        || is_any_heading(line)
}

fn may_be_ir(line: &str) -> bool {
    let code = code_of(line);
    let census = Census::of(code);
    let has_shape = code.starts_with(['{', '}', ']', ')'])
        || code.ends_with('{')
        || code.starts_with("#dbg_")
        || ["define", "declare", "unreachable"].contains(&code)
        || code.split_whitespace().take(2).any(|word| word == "=");
    let has_words = census.is_mostly_ir() && (census.types > 0 || code.contains('=') || code.starts_with(['%', '@']));
    code.is_empty() || starts_item(code) || is_any_heading(line) || (has_shape || has_words) && !quotes_code(code)
}

/// A line from the body of a function of machine IR.
pub(crate) fn is_machine_code(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let is_opcode = first.contains('_') && !first.contains(['=', '/']) && !is_capitalised(first);
    first.starts_with("bb.")
        || is_opcode && first.starts_with(char::is_uppercase)
        || text.contains(" = ") && text.contains(['%', '$']) && !is_capitalised(text.trim_start())
}

fn may_be_machine_ir(text: &str) -> bool {
    let is_key = |key: &str| !key.contains(' ') && !is_capitalised(key) && !text.contains("://");
    let is_slipped =
        text.split_whitespace().count() <= 3 && ["name:", "body:"].iter().any(|key| starts_near(text, key));
    ["#", "---", "..."].iter().any(|start| text.starts_with(start))
        || text.split_once(':').is_some_and(|(key, _)| is_key(key))
        || is_slipped
        || text.len() <= 4 && text.ends_with("..")
        || is_machine_code(text)
        || may_be_ir(text)
}

fn may_be_assembly(text: &str) -> bool {
    let words = text.split_whitespace().count();
    let is_label = text.ends_with(':') && words == 1;
    let is_short = words < 3 || words <= 4 && !text.ends_with(['.', ':', '?', '!']);
    let is_marked = text.starts_with(['{', '}', '.', '/', '#']) || text.contains("//") && !text.contains("://");
    let is_plain = !is_capitalised(text) && !text.contains("://") && !["EOF", "=>"].contains(&text);
    is_label || is_marked || is_plain && (is_short || text.contains(['=', '#']))
}

impl Languages {
    /// Whether a line could be part of a text in this language. A blank one could not.
    pub(crate) fn may_be(self, language: Language, line: &str) -> bool {
        match (line.trim(), language) {
            ("", _) => false,
            (text, Language::Ir) => may_be_ir(text),
            (text, Language::Mir) => may_be_machine_ir(text),
            (text, Language::Asm) => {
                may_be_assembly(text) || self.of_line(&text.to_ascii_lowercase()) == Some(language)
            }
        }
    }
}

fn is_capitalised(text: &str) -> bool {
    let mut letters = text.chars();
    letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(|c| c.is_lowercase() || c == ' ')
}

pub(crate) fn is_sentence(text: &str) -> bool {
    let is_word = |word: &&str| word.trim_end_matches([',', '.', ':', '?', '!']).chars().all(char::is_alphabetic);
    let words = text.split_whitespace().filter(is_word).count();
    words >= 3 || words >= 1 && text.trim_end().ends_with([',', '.', ':', '?', '!']) || text.contains("://")
}
