//! Labels that are numbers, that are repeated, or that are missing.

use super::Sheet;
use super::names::PREFIXES;
use super::words::{code, is_name, is_obstacle, quoted, split_label, split_labels, tokens};
use std::collections::{HashMap, HashSet};

/// What a label names stands within so many lines of it.
const LOOKAHEAD: usize = 64;

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The label that `1b` or `1f` at the end of a line names, and whether it lies ahead.
fn numeric_target(code: &str) -> Option<(&str, bool)> {
    let word = &code[code.trim_end_matches(is_name).len()..];
    Some((word.strip_suffix(['b', 'f']).filter(|digits| is_number(digits))?, word.ends_with('f')))
}

impl<'p> Sheet<'p> {
    /// Each line's labels and statement.
    fn parts(&self) -> impl Iterator<Item = (Vec<&str>, &str)> {
        self.lines.iter().map(|line| split_labels(code(line, self.purpose.dialect.comment)))
    }

    /// The functions that the IR defines, by the labels that they may have.
    fn functions(&self) -> HashMap<String, &'p str> {
        let symbols = self.purpose.module.symbols.iter();
        let defined = symbols.filter(|symbol| symbol.function().is_some_and(|function| function.body.is_some()));
        let spelt = |prefix| defined.clone().map(move |it| ([prefix, it.name.as_str()].concat(), it.name.as_str()));
        PREFIXES.into_iter().rev().flat_map(spelt).collect()
    }

    pub(super) fn has_numeric_labels(&self) -> bool {
        let is_jump = |statement: &str| statement.starts_with(['j', 's', 'c']) && numeric_target(statement).is_some();
        self.parts().any(|(_, statement)| is_jump(statement))
    }

    pub(super) fn name_numeric_labels(&mut self) {
        let (comment, mut counts) = (self.purpose.dialect.comment, HashMap::<String, usize>::new());
        if !self.has_numeric_labels() {
            return;
        }
        for line in &mut self.lines {
            let (mut text, mut new) = (code(line, comment), String::new());
            if let Some((number, rest)) = split_label(text).filter(|label| is_number(label.0)) {
                let count = counts.entry(number.to_owned()).or_default();
                *count += 1;
                (new, text) = (format!(".L{number}.{count}: "), rest);
            }
            if let Some((number, is_ahead)) = numeric_target(text) {
                let count = counts.get(number).unwrap_or(&0) + usize::from(is_ahead);
                *line = format!("{new}{}.L{number}.{count}", &text[..text.len() - number.len() - 1]);
            } else if !new.is_empty() {
                *line = new + text;
            }
        }
    }

    /// A report often shows a function twice: as it is, and as it should be.
    pub(super) fn keep_first_versions(&mut self) {
        let (functions, parts) = (self.functions(), self.parts().collect::<Vec<_>>());
        let (mut seen, mut is_later, mut later, mut repeats) = (HashSet::new(), false, Vec::new(), Vec::new());
        for (at, (labels, _)) in parts.iter().enumerate() {
            for &label in labels {
                let mut statements =
                    parts[at..].iter().take(LOOKAHEAD).map(|part| part.1).filter(|statement| !statement.is_empty());
                let is_function = functions.contains_key(label);
                let is_new = seen.insert(label);
                if is_function || statements.next().is_some_and(|next| next.starts_with('.') && !label.contains("BB")) {
                    is_later = !is_new;
                }
                repeats.extend((is_function && !is_new).then(|| (functions[label], at + 1)));
            }
            later.extend(is_later.then_some(at));
        }
        if let Some((name, line)) = repeats.first() {
            self.notes.push(format!(
                "the assembly has @{name} again on line {line}; only a function's first version is read"
            ));
            later.into_iter().for_each(|at| self.lines[at].clear());
        }
    }

    /// Where only one function can be meant, its label is put before code that has none, or that has another.
    pub(super) fn supply_label(&mut self) {
        let (functions, parts) = (self.functions(), self.parts().collect::<Vec<_>>());
        let labelled: HashSet<_> = parts.iter().flat_map(|part| &part.0).filter_map(|it| functions.get(*it)).collect();
        let unlabelled: HashSet<_> = functions.values().filter(|name| !labelled.contains(name)).collect();
        let &[&name] = &Vec::from_iter(unlabelled)[..] else { return };
        let is_code = |statement: &str| match statement.chars().next() {
            None => false,
            Some('.') => is_obstacle(statement),
            _ => !statement.contains('=') || self.purpose.dialect.takes(statement),
        };
        let Some(first) = parts.iter().position(|part| is_code(part.1)) else { return };
        let used: HashSet<_> =
            parts.iter().filter(|part| !part.1.starts_with(['.', 'c'])).flat_map(|part| tokens(part.1)).collect();
        // A heading such as `Output:` names nothing.
        let is_heading =
            |label: &str| label.starts_with(char::is_uppercase) && label.chars().skip(1).all(char::is_lowercase);
        let is_title = |label: &&str| !label.starts_with(['.', 'L']) && !used.contains(label) && !is_heading(label);
        let leads_to_code = |&at: &usize| {
            let is_telling = |statement: &&str| is_code(statement) || (self.purpose.holds_code)(statement);
            parts[at..].iter().take(LOOKAHEAD).map(|part| part.1).find(is_telling).is_some_and(is_code)
        };
        let is_named = |&at: &usize| parts[at].0.iter().any(|label| is_title(label) || functions.contains_key(*label));
        let titles: Vec<_> = (0..parts.len()).filter(is_named).filter(leads_to_code).collect();
        let at = match titles[..] {
            [only] if only <= first && labelled.is_empty() => {
                let other = parts[only].0.join(" ");
                self.doubts.push((only, format!("the code at `{other}` may be another function's")));
                only
            }
            [earliest, ..] if earliest <= first => return,
            _ => {
                let is_before = |&at: &usize| parts[at].1.is_empty();
                (0..first).rev().take_while(is_before).filter(|&at| !parts[at].0.is_empty()).last().unwrap_or(first)
            }
        };
        self.lines[at].insert_str(0, &format!("{}: ", quoted(name)));
        self.notes.push(format!("the assembly has no label for @{name}, which is taken to start on line {}", at + 1));
    }

    pub(super) fn doubts_by_function(&self) -> Vec<(String, String)> {
        let (functions, mut current) = (self.functions(), None);
        let owner = |(labels, _): (Vec<&str>, _)| {
            current = labels.iter().find_map(|label| functions.get(*label)).or(current);
            current
        };
        let owners: Vec<_> = if self.doubts.is_empty() { Vec::new() } else { self.parts().map(owner).collect() };
        self.doubts.iter().filter_map(|(line, reason)| Some((owners[*line]?.to_string(), reason.clone()))).collect()
    }
}
