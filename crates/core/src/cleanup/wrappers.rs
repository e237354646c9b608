//! What mail, Markdown, a terminal, a patch and a viewer put around lines of code. They may nest in any order.

use super::lines::{Line, Lines, code_among, language, split, starts_item};
use super::prose;
use super::rewritten::Rewritten;
use crate::Language;

/// Gives what is within, if the lines are wrapped in this way.
type Unwrap = for<'a> fn(&[Line<'a>]) -> Option<Lines<'a>>;

/// The first that applies is taken, and then all are tried again.
const WRAPPERS: [(&str, Unwrap); 11] = [
    ("a log's times", times),
    ("the text outside the code fences", fences),
    ("mail quoting", quoting),
    ("the command around a here-document", here_document),
    ("the shell's prompts and other output", prompts),
    ("line numbers", numbers_beside),
    ("line numbers", numbers_apart),
    ("a diff's marks and its old side", diff),
    ("the headings of pass dumps", dumps),
    ("the words around the code", prose::without),
    ("the indentation", indentation),
];

/// Each round reads all the lines, and real text has a few wrappers at most.
const MAX_ROUNDS: usize = 12;

pub(super) fn unwrapped(text: &str, set_aside: &mut Vec<&'static str>) -> Option<Rewritten> {
    let (mut lines, known) = (split(text), set_aside.len());
    for _ in 0..MAX_ROUNDS {
        let inside = |&(name, unwrap): &(_, Unwrap)| Some((name, unwrap(&lines).filter(|inner| *inner != lines)?));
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
fn parted_by<'a>(lines: &[Line<'a>], is_border: impl Fn(&str) -> bool) -> Option<Lines<'a>> {
    let sections: Vec<_> = lines.split(|line| is_border(line.text)).collect();
    code_among(&sections).filter(|_| sections.len() > 1)
}

fn times<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let is_time = |word: &str| {
        word.matches(':').count() >= 2 && word.chars().all(|c| c.is_ascii_digit() || "[]-+:.TZ".contains(c))
    };
    let untimed = |line: &Line<'a>| {
        let (first, rest) = line.text.split_once(' ').unwrap_or((line.text, ""));
        is_time(first).then(|| line.keeping(rest))
    };
    let kept: Lines = lines.iter().filter_map(untimed).collect();
    language(&kept).map(|_| kept)
}

/// Fences that may share a line with the code, as in chat and in HTML.
const TOUCHING_FENCES: [&str; 7] = ["```", "<pre><code>", "</code></pre>", "<pre>", "</pre>", "<code>", "</code>"];

/// Fences with no code in any of them are taken off all the same, so that it can be said what they hold.
fn fences<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let lines: Lines = lines.iter().flat_map(|&line| apart_from_fences(line)).flatten().collect();
    let is_fence = |text: &str| {
        TOUCHING_FENCES.iter().chain(&["~~~", "{code", "{noformat}"]).any(|fence| text.trim_start().starts_with(fence))
    };
    let first = || lines.split(|line| is_fence(line.text)).nth(1).map(<[_]>::to_vec);
    parted_by(&lines, is_fence).or_else(first)
}

/// The fence before a line's text, that text, and the fence after it.
fn apart_from_fences(line: Line) -> [Option<Line>; 3] {
    // After backticks may come the name of a language instead.
    let is_code = |rest: &Line| {
        rest.language().is_some()
            || starts_item(rest.text)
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

fn here_document<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let end_word = |text: &'a str| {
        let after = text.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
        after.split(|c: char| !c.is_ascii_alphabetic() && c != '_').next().filter(|word| word.len() > 2)
    };
    let (start, word) = lines.iter().enumerate().find_map(|(at, line)| Some((at + 1, end_word(line.text)?)))?;
    let length = lines[start..].iter().position(|line| line.text.trim() == word)?;
    code_among(&[&lines[..start - 1], &lines[start..start + length], &lines[start + length + 1..]])
}

fn quoting<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let unquoted = |line: &Line<'a>| -> Option<Line<'a>> {
        let mut rest = line.text.trim_start_matches(' ').strip_prefix('>')?;
        while let Some(deeper) = rest.strip_prefix('>').or_else(|| rest.strip_prefix(" >")) {
            rest = deeper;
        }
        Some(line.keeping(rest.strip_prefix(' ').unwrap_or(rest)))
    };
    language(lines.iter().filter(|line| unquoted(line).is_some()))?;
    // A reply may stand in the middle of a quoted function, or have a version of its own.
    let runs = lines.chunk_by(|a, b| unquoted(a).is_some() == unquoted(b).is_some());
    let kept = runs.filter(|run| unquoted(&run[0]).is_some() || language(*run).is_some());
    Some(kept.flatten().map(|line| unquoted(line).unwrap_or(*line)).collect())
}

fn prompts<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    parted_by(lines, |text| {
        let text = text.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(text, |(_, rest)| rest).trim();
        let mut words = text.split(' ');
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let names_a_place = first.starts_with(|c: char| c.is_alphabetic() || "[~/".contains(c))
            && (first.contains(['@', '~', '/', '\\']) || first.starts_with("bash") || first == "PS");
        let ends_prompt = |word: &str| word.ends_with(['$', '#', '%', '>', '❯']);
        ["$", "%", "❯", "➜"].contains(&first)
            || names_a_place && [first, second, words.next().unwrap_or_default()].into_iter().any(ends_prompt)
    })
}

/// The number at the start of a line, and the rest of it.
fn numbered<'a>(line: &Line<'a>) -> Option<(u64, &'a str)> {
    let text = line.text.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok().filter(|&number| number < 1 << 32)?, rest))
}

/// Lines that count up, with code among them. Blank lines may go without a number.
fn numbers_beside<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let filled: Lines = lines.iter().copied().filter(|line| !line.is_blank()).collect();
    let follows = |a: &Line, b: &Line| numbered(a).zip(numbered(b)).is_some_and(|(a, b)| a.0 < b.0);
    let runs: Vec<_> = filled.chunk_by(follows).filter(|run| run.len() > 1).collect();
    let rest = |line: &Line<'a>| {
        let rest = numbered(line).map_or(line.text, |(_, rest)| rest);
        let marked = rest.strip_prefix([':', '.']).or_else(|| rest.trim_start().strip_prefix(['|', '│']));
        line.keeping(
            marked
                .map_or_else(|| rest.strip_prefix([' ', '\t']), |rest| rest.strip_prefix(' ').or(Some(rest)))
                .unwrap_or(rest),
        )
    };
    let kept: Lines = runs.into_iter().flatten().map(rest).collect();
    language(&kept).map(|_| kept)
}

/// Numbers on lines of their own: a column above the text, or one before each line.
fn numbers_apart<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let alone = |line: &Line| numbered(line).filter(|(_, rest)| rest.trim().is_empty()).map(|(number, _)| number);
    let numbers: Vec<_> = lines.iter().filter_map(alone).collect();
    let counts_up = numbers.len() > 1 && numbers.windows(2).all(|pair| pair[0] < pair[1]);
    counts_up.then(|| lines.iter().copied().filter(|line| alone(line).is_none()).collect())
}

/// No line of code starts with `+`, and only machine IR's with `-`.
fn diff<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let is_header = |line: &Line| ["+++ ", "diff -", "Index: "].iter().any(|start| line.text.starts_with(start));
    let is_hunk = |line: &Line| line.text.starts_with("@@ -");
    let is_added =
        |line: &Line| line.text.starts_with('+') && (line.language().is_some() || line.text.contains(['%', '=', '}']));
    let is_removed =
        |line: &Line| line.text.strip_prefix('-').is_some_and(|rest| rest.starts_with("  ") && rest.contains('%'));
    lines.iter().find(|line| is_hunk(line) || is_added(line) || is_removed(line))?;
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
    code_among(&files.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn dumps<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    parted_by(lines, |text| text.trim_start_matches(['#', ' ']).starts_with("*** IR "))
}

/// Machine IR is YAML, so a margin that was added must go, and one that was lost must come back.
fn indentation<'a>(lines: &[Line<'a>]) -> Option<Lines<'a>> {
    language(lines).filter(|&language| language == Language::Mir)?;
    let margin = lines.iter().filter(|line| !line.is_blank()).map(Line::margin).min()?;
    if margin > 0 {
        return Some(lines.iter().map(|line| line.keeping(&line.text[margin.min(line.margin())..])).collect());
    }
    let mut block = None;
    let indented = |line: &Line<'a>| {
        let (text, within) = (line.text, block);
        if text.starts_with("---") || text.starts_with("...") || text.starts_with("body:") {
            block = text.trim_end().ends_with('|').then_some(text.starts_with("body:"));
            return *line;
        }
        let indent = match within {
            Some(true) if !text.starts_with("bb.") => "    ",
            Some(_) => "  ",
            None => "",
        };
        Line { indent: if line.margin() == 0 && !line.is_blank() { indent } else { "" }, ..*line }
    };
    Some(lines.iter().map(indented).collect())
}
