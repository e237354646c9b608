//! The prompts of shells, interpreters and notebooks, which part a session into the outputs of its commands.

use crate::likeness::{is_any_heading, is_machine_code, resembles_ir, starts_item};
use crate::lines::{Line, Lines, code_among, enclosed};
use crate::{Language, Languages};

const SIGNS: [&str; 4] = ["$", "%", "❯", "➜"];
const NAMED: [&str; 6] = ["julia>", "shell>", "help?>", ">>>", "...:", "(lldb)"];

pub(crate) fn without<'a>(languages: Languages, lines: &[Line<'a>]) -> Option<Lines<'a>> {
    let prompted = |line: &Line<'a>| after_named_prompt(line.text).map(|rest| (rest, starts_output(rest)));
    lines.iter().find(|line| prompted(line).is_some() || is_shell_prompt(languages, line.text))?;
    let mut sections = vec![Lines::new()];
    for (line, is_enclosed) in lines.iter().zip(enclosed(lines)) {
        match prompted(line) {
            Some((rest, true)) => sections.push(vec![line.keeping(rest)]),
            Some(_) if !is_enclosed => sections.push(Lines::new()),
            None if !is_enclosed && is_shell_prompt(languages, line.text) => sections.push(Lines::new()),
            _ => sections.last_mut()?.push(*line),
        }
    }
    code_among(languages, &sections.iter().map(Vec::as_slice).collect::<Vec<_>>()).filter(|_| sections.len() > 1)
}

/// What follows `julia>`, `In [3]:` and their like.
fn after_named_prompt(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let numbered = || {
        let rest = ["In [", "In[", "Out[", "Out [", "["].iter().find_map(|start| text.strip_prefix(start))?;
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || " *".contains(c)).strip_prefix("]:")
    };
    let rest = NAMED.iter().find_map(|prompt| text.strip_prefix(prompt)).or_else(numbered)?;
    (rest.is_empty() || rest.starts_with([' ', '\t'])).then(|| rest.trim_start())
}

/// A notebook shows the first line of a result beside its prompt.
fn starts_output(text: &str) -> bool {
    let is_comment = text.starts_with("; ");
    is_comment || is_any_heading(text) || starts_item(text) || text.starts_with('%') && resembles_ir(text)
}

fn is_shell_prompt(languages: Languages, text: &str) -> bool {
    let text = text.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(text, |(_, rest)| rest).trim();
    let (first, command) = text.split_once(' ').unwrap_or((text, ""));
    if SIGNS.contains(&first) {
        // A name that has lost its letters starts in the same way.
        let is_code = command.trim_start().starts_with('=')
            || languages.may_be(Language::Ir, command)
            || is_machine_code(command);
        return !is_code || command.contains(" | ");
    }
    let names_a_place = first.starts_with(|c: char| c.is_alphabetic() || "[~/".contains(c))
        && (first.contains(['@', '~', '/', '\\']) || first.starts_with("bash") || first == "PS");
    let ends_prompt = |word: &str| word.ends_with(['$', '#', '%', '>', '❯']);
    names_a_place && text.split(' ').take(3).any(ends_prompt) && !is_any_heading(text) && !text.starts_with("//")
}
