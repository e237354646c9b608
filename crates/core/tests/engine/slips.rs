//! One slip of the finger in an example gives an error on that line, or a valid text. It never costs any code.
//!
//! `SEEDS=0..200000 cargo test -p whyasm-core --test engine slips` tries more.

use crate::hostile::{below, seeds};
use crate::pasted_forms::FORMS;
use crate::support::{errors, set_aside};
use std::ops::Range;
use whyasm_core::{Diagnostic, Example, Language, Report, Request, Span, compile, examples};
use whyasm_judge::Random;

const KEYS: &str = "abcdefilnoprstvxzAR0123456789 \t%@$#!^&*()[]{}<>=+-_.,:;'\"`|\\/?~";

/// A text with one slip.
struct Slip {
    text: String,
    /// Where it changed, in that text.
    place: Range<usize>,
}

impl Slip {
    fn new(text: &str, random: &mut Random) -> Self {
        let (at, key) = (below(random, text.len() - 1), &KEYS[below(random, KEYS.len())..][..1]);
        let sigil = text[at..].find(['%', '@', '$', '#']).map_or(at, |distance| at + distance);
        let (range, new) = match below(random, 5) {
            0 => (at..at + 1, String::new()),
            1 => (at..at, key.to_owned()),
            2 => (at..at + 1, key.to_owned()),
            3 => (at..at + 2, text[at..at + 2].chars().rev().collect()),
            _ => (sigil..sigil + 1, String::new()),
        };
        let place = range.start..range.start + new.len();
        Self { text: [&text[..range.start], &new, &text[range.end..]].concat(), place }
    }

    /// The lines that it touches.
    fn lines(&self) -> Range<usize> {
        let start = self.text[..self.place.start].rfind('\n').map_or(0, |end| end + 1);
        start..self.text[self.place.end..].find('\n').map_or(self.text.len(), |length| self.place.end + length)
    }
}

/// The text without its comments and its spaces.
fn code(text: &str, language: Language) -> String {
    let marks: &[&str] = [&[";"][..], &["#", ";"], &["//"]][language as usize];
    let before_comment = |line| marks.iter().fold(line, |line: &str, mark| line.split(mark).next().unwrap());
    text.lines().flat_map(|line| before_comment(line).split_whitespace()).collect()
}

/// Why an error may lie on another line than the slip.
fn has_excuse(example: &Example, clean: &Report, slip: &Slip, fault: &Diagnostic) -> bool {
    let (lines, language) = (slip.lines(), clean.language);
    let old_end = lines.end + example.source.len() - slip.text.len();
    let (old, new) = (&example.source[lines.start..old_end], &slip.text[lines]);
    let has_commented_out = code(new, language).len() + 1 < code(old, language).len();
    // A brace may also cut off an instruction that began on the line before.
    let is_ended = fault.message.contains("`}`") || fault.message.ends_with("after this");
    let has_moved_brace = old.matches(['{', '}']).ne(new.matches(['{', '}'])) && is_ended;

    // The line is valid by itself, and gives another name or type to something that the error's line mentions.
    let defined = |line: &str| -> Vec<String> {
        let definitions = if line.contains("define") { line } else { line.split('=').next().unwrap() };
        let is_name = |c: char| c.is_alphanumeric() || "%._$-".contains(c);
        let names = definitions.split(|c| !is_name(c)).filter(|word| word.starts_with('%') || line.contains(':'));
        names.map(|name| format!("`%{}`", name.trim_start_matches('%'))).collect()
    };
    let has_redefined = [old, new].into_iter().flat_map(defined).any(|name| fault.message.contains(&name));
    let global = old.split_whitespace().next().filter(|word| word.starts_with('@'));
    let has_lost_kernel = old.contains("_kernel") && fault.message.contains("only a kernel");
    let has_redefined = has_redefined || has_lost_kernel || global.is_some_and(|name| fault.message.contains(name));
    let has_changed_result = old.starts_with("define") && fault.message.contains("the function's result is");
    let has_clashed = language == Language::Mir && defined(old) != defined(new) && fault.message.ends_with("already");
    let has_renamed_block = old.contains("bb.") && fault.message.contains("no block");
    has_commented_out || has_moved_brace || has_redefined || has_clashed || has_changed_result || has_renamed_block
}

fn first_error(report: &Report) -> Option<&Diagnostic> {
    report.diagnostics.iter().find(|found| found.is_error())
}

fn check_alone(example: &Example, clean: &Report, slip: &Slip, report: &Report) -> Result<(), String> {
    let lines = slip.lines();
    match first_error(report) {
        Some(fault) => {
            let span = fault.span.ok_or_else(|| format!("no place: {}", fault.message))?;
            if (span.start as usize > lines.end || (span.end as usize) < lines.start)
                && !has_excuse(example, clean, slip, fault)
            {
                return Err(format!("at `{}`: {}", span.text(&slip.text), fault.message));
            }
        }
        None if code(&slip.text, clean.language).len() + 1 < code(&example.source, clean.language).len() => {}
        None if report.functions.len() < clean.functions.len() => return Err("a function is lost".to_owned()),
        None => {}
    }
    // What is set aside is a comment that has lost its mark, or the stray key itself.
    let comments: Vec<_> = example.source.lines().filter(|line| code(line, clean.language).is_empty()).collect();
    let is_comment = |part: &str| comments.iter().any(|line| strsim::osa_distance(line.trim(), part) <= 3);
    let is_code = |part: &&str| part.len() > 1 && !is_comment(part) && !example.source.contains(&format!(" {part}\n"));
    set_aside(report, &slip.text).into_iter().find(is_code).map_or(Ok(()), |part| Err(format!("`{part}` is set aside")))
}

/// Whatever is wrapped around it, the same text gives the same errors or the same code.
fn check_wrapped(clean: &Report, alone: &Report, text: &str, wrapped: &Report, pasted: &str) -> Result<(), String> {
    set_aside(wrapped, pasted);
    let said = |report: &Report, text: &str| {
        let fault = first_error(report)?;
        let first_word = |span: Span| span.text(text).split_whitespace().next().map(str::to_owned);
        Some((fault.message.clone(), fault.span.map(first_word)))
    };
    match (said(alone, text), said(wrapped, pasted)) {
        (None, None) if alone.assembly != wrapped.assembly => Err("the code differs".to_owned()),
        // The stray key has passed for a part of the wrapping.
        (Some(_), None) if wrapped.assembly == clean.assembly => Ok(()),
        // A wrapping may take the indentation, and with it the first fault of the line.
        (Some((message, _)), Some(_)) if message.contains("indented") => Ok(()),
        (first, second) if first != second => Err(format!("{first:?} becomes {second:?}")),
        _ => Ok(()),
    }
}

#[test]
fn one_slip_gives_an_error_on_its_line_or_a_valid_text() {
    let examples: Vec<_> = examples().into_iter().map(|example| (compile(&example.request()), example)).collect();
    let mut faults = Vec::new();
    for seed in seeds("0..3000") {
        let random = &mut Random::new(seed);
        let (clean, example) = random.pick(&examples).unwrap();
        let slip = Slip::new(&example.source, random);
        let read = |text: &str| compile(&Request { source: text.to_owned(), ..example.request() });
        let (report, (form, _, wrap)) = (read(&slip.text), random.pick(&FORMS).unwrap());
        let pasted = wrap(&format!("{}\n", slip.text.trim_end_matches('\n')));
        let wrapped = read(&pasted);
        let verdict = check_alone(example, clean, &slip, &report).and_then(|()| {
            check_wrapped(clean, &report, &slip.text, &wrapped, &pasted).map_err(|why| format!("as {form}: {why}"))
        });
        faults.extend(verdict.err().map(|why| format!("seed {seed}: {:?}: {why}", &slip.text[slip.lines()])));
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
    assert!(examples.iter().all(|(clean, _)| errors(clean).is_empty()));
}
