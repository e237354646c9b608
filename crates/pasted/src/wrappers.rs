//! What mail, Markdown, a terminal, a patch and a viewer put around lines of code. They may nest in any order.

use crate::likeness::{code_of, is_label, is_machine_code, resembles_ir, starts_item};
use crate::lines::{Line, Lines, code_among, split};
use crate::rewritten::Rewritten;
use crate::{Language, Languages};
use crate::{prompts, prose};

/// Gives what is within, if the lines are wrapped in this way.
type Unwrap = for<'a> fn(Languages, &[Line<'a>]) -> Option<Lines<'a>>;

/// What to call it, and how to take it off.
pub(crate) type Wrapper = (&'static str, Unwrap);

const TIMES: Wrapper = ("a log's times", times);
const FENCES: Wrapper = ("the text outside the code fences", fences);
const QUOTING: Wrapper = ("mail quoting", quoting);
const HERE_DOCUMENT: Wrapper = ("the command around a here-document", here_document);
const PROMPTS: Wrapper = ("prompts and other output", prompts::without);
const NUMBERS_APART: Wrapper = ("line numbers", numbers_apart);
const NUMBERS_BESIDE: Wrapper = ("line numbers", numbers_beside);
const BARS: Wrapper = ("a table's bars", bars);

/// The first that applies is taken, and then all are tried again.
const WRAPPERS: [Wrapper; 12] = [
    TIMES,
    FENCES,
    QUOTING,
    HERE_DOCUMENT,
    PROMPTS,
    NUMBERS_APART,
    NUMBERS_BESIDE,
    BARS,
    ("a diff's marks and its old side", diff),
    ("the headings of pass dumps", dumps),
    ("the words around the code", prose::without),
    ("the indentation", indentation),
];

/// Those that serve for the judge's assembly too. The numbers are apart, as addresses and labels look like them.
pub(crate) const AROUND_ASSEMBLY: &[Wrapper] = &[TIMES, FENCES, QUOTING, HERE_DOCUMENT, PROMPTS, BARS];
pub(crate) const BESIDE_LINES: &[Wrapper] = &[NUMBERS_APART, NUMBERS_BESIDE];

/// Each round reads all the lines, and real text has a few wrappers at most.
const MAX_ROUNDS: usize = 12;

pub(crate) fn unwrapped(text: &str, languages: Languages, set_aside: &mut Vec<&'static str>) -> Option<Rewritten> {
    let (mut lines, known) = (split(text), set_aside.len());
    for _ in 0..MAX_ROUNDS {
        let inside =
            |&(name, unwrap): &(_, Unwrap)| Some((name, unwrap(languages, &lines).filter(|inner| *inner != lines)?));
        let Some((name, inner)) = WRAPPERS.iter().find_map(inside) else { break };
        lines = inner;
        if !set_aside.contains(&name) {
            set_aside.push(name);
        }
    }
    let mut code = Rewritten::default();
    for Line { text, start, indent } in lines {
        code.push(indent, start, 0);
        code.push(text, start, text.len());
        code.push("\n", start + text.len(), 0);
    }
    (set_aside.len() > known).then_some(code)
}

/// The code among the sections that such lines part.
fn parted_by<'a>(languages: Languages, lines: &[Line<'a>], is_border: impl Fn(&str) -> bool) -> Option<Lines<'a>> {
    let sections: Vec<_> = lines.split(|line| is_border(line.text)).collect();
    code_among(languages, &sections).filter(|_| sections.len() > 1)
}

/// A line without the mark that the others have. A label or an indented line is kept too, for its neighbours to tell.
fn unmarked_code<'a>(languages: Languages, language: Language, line: &Line<'a>) -> Option<Line<'a>> {
    (is_label(code_of(line.text)) || line.margin() > 0 || languages.may_be(language, line.text)).then_some(*line)
}

fn times<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let is_time = |word: &str| {
        word.matches(':').count() >= 2
            && !word.contains("::")
            && word.chars().all(|c| c.is_ascii_digit() || "[]-+:.TZ".contains(c))
    };
    let untimed = |line: &Line<'a>| {
        let (first, rest) = line.text.split_once(' ').unwrap_or((line.text, ""));
        is_time(first).then(|| line.keeping(rest))
    };
    let language = languages.of_lines(&lines.iter().filter_map(untimed).collect::<Lines>())?;
    Some(lines.iter().filter_map(|line| untimed(line).or(unmarked_code(languages, language, line))).collect())
}

/// Fences that may share a line with the code, as in chat and in HTML.
const TOUCHING_FENCES: [&str; 7] = ["```", "<pre><code>", "</code></pre>", "<pre>", "</pre>", "<code>", "</code>"];

/// Fences with no code in any of them are taken off all the same, so that it can be said what they hold.
fn fences<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let lines: Lines = lines.iter().flat_map(|&line| apart_from_fences(languages, line)).flatten().collect();
    let is_fence = |text: &str| {
        TOUCHING_FENCES.iter().chain(&["~~~", "{code", "{noformat}"]).any(|fence| text.trim_start().starts_with(fence))
    };
    let first = || lines.split(|line| is_fence(line.text)).nth(1).map(<[_]>::to_vec);
    parted_by(languages, &lines, is_fence).or_else(first)
}

/// The fence before a line's text, that text, and the fence after it.
fn apart_from_fences(languages: Languages, line: Line) -> [Option<Line>; 3] {
    // After backticks may come the name of a language instead.
    let is_code = |rest: &Line| {
        languages.of_marked(rest).is_some()
            || starts_item(rest.text)
            || resembles_ir(rest.text)
            || rest.text.starts_with([';', '#', '/', '-'])
            || rest.text.ends_with([':', '{'])
    };
    let opened = TOUCHING_FENCES.iter().find_map(|&fence| {
        let rest = line.keeping(line.text.strip_prefix(fence)?);
        (fence != "```" || is_code(&rest)).then_some((Line { text: fence, ..line }, rest))
    });
    let rest = opened.map_or(line, |(_, rest)| rest);
    let closed = TOUCHING_FENCES.iter().find_map(|fence| {
        let is_comment = |text: &str| text.starts_with(';') || text.contains(" ;");
        let ends_code = |text: &&str| !is_comment(text) && !text.trim_matches([' ', '>', '+', '`']).is_empty();
        let text = rest.text.strip_suffix(fence).filter(ends_code)?;
        Some((Line { text, ..rest }, rest.keeping(&rest.text[text.len()..])))
    });
    [opened.map(|(fence, _)| fence), Some(closed.map_or(rest, |(text, _)| text)), closed.map(|(_, fence)| fence)]
}

fn here_document<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let end_word = |text: &'a str| {
        let after = text.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
        after.split(|c: char| !c.is_ascii_alphabetic() && c != '_').next().filter(|word| word.len() > 2)
    };
    let (start, word) = lines.iter().enumerate().find_map(|(at, line)| Some((at + 1, end_word(line.text)?)))?;
    let length = lines[start..].iter().position(|line| line.text.trim() == word)?;
    code_among(languages, &[&lines[..start - 1], &lines[start..start + length], &lines[start + length + 1..]])
}

fn quoting<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let unquoted = |line: &Line<'a>| -> Option<Line<'a>> {
        let mut rest = line.text.trim_start_matches(' ').strip_prefix('>')?;
        while let Some(deeper) = rest.strip_prefix('>').or_else(|| rest.strip_prefix(" >")) {
            rest = deeper;
        }
        Some(line.keeping(rest.strip_prefix(' ').unwrap_or(rest)))
    };
    let (quoted, others): (Lines, Lines) = lines.iter().partition(|line| unquoted(line).is_some());
    // One mark amid the code is a slip.
    let is_code =
        |line: &Line| languages.of_marked(line).is_some() || resembles_ir(line.text) || is_machine_code(line.text);
    let is_firm =
        || quoted.iter().filter_map(unquoted).filter(is_code).nth(1).is_some() || languages.of_lines(&others).is_none();
    let language = languages.of_lines(&quoted).filter(|_| is_firm())?;
    // A reply may stand in the middle of a quoted function, or have a version of its own.
    let runs = lines.chunk_by(|a, b| unquoted(a).is_some() == unquoted(b).is_some());
    let kept =
        runs.filter(|run| unquoted(&run[0]).is_some() || run.iter().any(|line| languages.may_be(language, line.text)));
    Some(kept.flatten().map(|line| unquoted(line).unwrap_or(*line)).collect())
}

/// The number at the start of a line, and the rest of it.
fn numbered<'a>(line: &Line<'a>) -> Option<(u64, &'a str)> {
    let text = line.text.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok().filter(|&number| number < 1 << 32)?, rest))
}

/// Lines that count up, with code among them. Blank lines may go without a number.
fn numbers_beside<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let filled: Lines = lines.iter().copied().filter(|line| !line.is_blank()).collect();
    let follows = |a: &Line, b: &Line| numbered(a).zip(numbered(b)).is_some_and(|(a, b)| a.0 < b.0);
    let runs: Vec<_> = filled.chunk_by(follows).collect();
    let rest = |line: &Line<'a>| {
        let rest = numbered(line).map_or(line.text, |(_, rest)| rest);
        let marked = rest.strip_prefix([':', '.']).or_else(|| rest.trim_start().strip_prefix(['|', '│']));
        line.keeping(
            marked
                .map_or_else(|| rest.strip_prefix([' ', '\t']), |rest| rest.strip_prefix(' ').or(Some(rest)))
                .unwrap_or(rest),
        )
    };
    let language =
        languages.of_lines(&runs.iter().filter(|run| run.len() > 1).copied().flatten().map(rest).collect::<Lines>())?;
    let within = |run: &[Line<'a>], line: &Line<'a>| match run {
        [_] => unmarked_code(languages, language, line),
        _ => Some(rest(line)),
    };
    Some(runs.into_iter().flat_map(|run| run.iter().filter_map(move |line| within(run, line))).collect())
}

/// Numbers on lines of their own: a column above the text, or one before each line.
fn numbers_apart<'a>(_: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let alone = |line: &Line| numbered(line).filter(|(_, rest)| rest.trim().is_empty()).map(|(number, _)| number);
    let mut last = None;
    let mut counts_up =
        |line: &Line| alone(line).filter(|&number| Some(number) > last).inspect(|&number| last = Some(number));
    let kept: Lines = lines.iter().copied().filter(|line| counts_up(line).is_none()).collect();
    (lines.len() - kept.len() > 1).then_some(kept)
}

/// What is left of a table's cells and its rule. A bar that touches a word may stand for a letter of it.
fn bars<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let inside = |line: &Line<'a>| {
        let text = line.text.trim();
        if text.contains('|') && text.chars().all(|c| "|-: \t".contains(c)) && !["--- |", "--- |-"].contains(&text) {
            return None;
        }
        let opened = line.text.trim_start().strip_prefix("| ").or(line.text.trim_start().strip_prefix("|\t"));
        let rest = opened.map_or(*line, |rest| line.keeping(rest));
        let is_cell = |text: &&str| {
            text.ends_with([' ', '\t'])
                && (opened.is_some() && !text.trim_end().ends_with("body:") || text.trim() == "}")
        };
        Some(Line { text: rest.text.trim_end().strip_suffix('|').filter(is_cell).unwrap_or(rest.text), ..rest })
    };
    Some(lines.iter().filter_map(inside).collect::<Lines>())
        .filter(|kept| kept != lines && languages.of_lines(kept).is_some())
}

/// No line of code starts with `+`, and only machine IR's with `-`.
fn diff<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let is_header = |line: &Line| ["+++ ", "diff -", "Index: "].iter().any(|start| line.text.starts_with(start));
    let is_hunk = |line: &Line| line.text.starts_with("@@ -");
    let is_added = |line: &Line| {
        line.text.starts_with('+') && (languages.of_marked(line).is_some() || line.text.contains(['%', '=', '}']))
    };
    let is_removed =
        |line: &Line| line.text.strip_prefix('-').is_some_and(|rest| rest.starts_with("  ") && rest.contains('%'));
    let is_context = |line: &Line| line.text.starts_with(" define ") || line.text.trim_end() == " }";
    // One mark amid the code is a slip.
    let marks = lines.iter().filter(|line| is_added(line) || is_removed(line) || line.text.starts_with("+ ")).count();
    let is_firm = marks > 1 || marks == 1 && (lines.len() == 1 || lines.iter().any(is_context));
    (lines.iter().any(is_hunk) || is_firm && lines.iter().any(|line| is_added(line) || is_removed(line)))
        .then_some(())?;
    let new_side = |file: &[Line<'a>]| -> Lines<'a> {
        let mut kept = Vec::new();
        let unsigned = file.iter().take_while(|line| line.text.trim_end() != "--");
        for line in unsigned.filter(|line| !line.text.starts_with(['-', '\\'])) {
            // Git names the function that a hunk starts in, which is its only heading.
            let heading =
                line.text.get(2..).and_then(|rest| rest.split_once("@@ ")).map(|(_, rest)| line.keeping(rest));
            match heading.filter(|heading| kept.is_empty() && heading.text.ends_with('{')) {
                heading if is_hunk(line) => kept.extend(heading),
                _ => kept.push(line.keeping(line.text.strip_prefix(['+', ' ']).unwrap_or(line.text))),
            }
        }
        kept
    };
    let files: Vec<_> = lines.split(is_header).map(new_side).collect();
    code_among(languages, &files.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn dumps<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    parted_by(languages, lines, |text| text.trim_start_matches(['#', ' ']).starts_with("*** IR "))
}

/// Machine IR is YAML, so a margin that was added must go, and one that was lost must come back.
fn indentation<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    languages.of_lines(lines).filter(|&language| language == Language::Mir)?;
    let margin = lines.iter().filter(|line| !line.is_blank()).map(Line::margin).min()?;
    if margin > 0 {
        return Some(lines.iter().map(|line| line.keeping(&line.text[margin.min(line.margin())..])).collect());
    }
    // The block that is open, as whether it is a body, and whether its first line has lost its indentation.
    let (mut block, mut is_lost) = (None, None);
    let indented = |line: &Line<'a>| {
        let text = line.text;
        if text.starts_with("---") || text.starts_with("...") || text.starts_with("body:") {
            (block, is_lost) = (text.trim_end().ends_with('|').then_some(text.starts_with("body:")), None);
            return *line;
        }
        let indent = match block {
            _ if line.is_blank() || !*is_lost.get_or_insert(line.margin() == 0) || line.margin() > 0 => "",
            Some(true) if !text.starts_with("bb.") => "    ",
            Some(_) => "  ",
            None => "",
        };
        Line { indent, ..*line }
    };
    Some(lines.iter().map(indented).collect())
}
