//! The assembly that a test of LLVM's expects, in lines such as `; X64-NEXT: retq`.

use super::Sheet;
use super::words::{code, is_obstacle, obstacle_for, split_labels};
use crate::cleaned::listed;
use std::collections::HashSet;

const KINDS: [&str; 7] = ["-NEXT", "-LABEL", "-NOT", "-DAG", "-SAME", "-EMPTY", "-COUNT"];

/// They look like prefixes.
const KEYWORDS: [&str; 8] = ["RUN", "NOTE", "TODO", "FIXME", "REQUIRES", "XFAIL", "UNSUPPORTED", "COM"];

/// The patterns that leave no doubt, and what each stands for. After the first, a comment describes the instruction.
const PATTERNS: [(&str, &str); 14] = [
    ("{{.*#+}}", " "),
    ("{{[l|q]}}", ""),
    ("{{[lq]}}", ""),
    ("{{l|q}}", ""),
    ("{{(l|q)}}", ""),
    ("{{^}}", ""),
    ("{{$}}", ""),
    ("{{_?}}", ""),
    ("{{^_?}}", ""),
    ("{{\\.?}}", "."),
    ("{{ +}}", " "),
    ("{{ *}}", " "),
    ("{{[ \\t]+}}", " "),
    ("{{[[:space:]]+}}", " "),
];

#[derive(Clone)]
struct Check {
    line: usize,
    prefix: String,
    kind: &'static str,
    /// As plain assembly.
    text: String,
}

/// A line's prefix, its kind, and its pattern.
fn parts(line: &str) -> Option<(&str, &'static str, &str)> {
    let text = line.trim_start_matches([';', '#', '/', ' ', '\t']);
    let (word, pattern) = text.split_once(':')?;
    let (at, kind) = KINDS.iter().find_map(|&kind| Some((word.rfind(kind)?, kind))).unwrap_or((word.len(), ""));
    let is_prefix = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    (is_prefix && !KEYWORDS.contains(&word)).then(|| (&word[..at], kind, pattern.trim()))
}

fn assembly(kind: &str, pattern: &str, comment: &str) -> String {
    let known = PATTERNS.iter().fold(pattern.to_owned(), |text, (pattern, meaning)| text.replace(pattern, meaning));
    let text = code(&known, comment);
    match kind {
        "-NOT" | "-EMPTY" => String::new(),
        "-LABEL" => format!("{}:", text.split("{{").next().unwrap_or_default().trim_end_matches([':', ' '])),
        _ if text.starts_with(".cfi") || !text.contains("{{") && !text.contains("[[") => text.to_owned(),
        _ if text.contains("LCPI") => obstacle_for(text, "names a constant that the CHECK lines do not hold"),
        _ => obstacle_for(text, "has a pattern in the place of an operand"),
    }
}

/// A label's own prefix is common to the versions that other prefixes spell below it.
fn versions(block: &[Check]) -> Vec<(&str, Vec<&Check>)> {
    let common = block.first().filter(|first| first.kind == "-LABEL").map_or("CHECK", |first| &first.prefix);
    let mut prefixes = Vec::new();
    for check in block.iter().filter(|check| check.prefix != common) {
        prefixes.extend((!prefixes.contains(&&*check.prefix)).then_some(&*check.prefix));
    }
    prefixes.extend(prefixes.is_empty().then_some(common));
    let version = |prefix| (prefix, block.iter().filter(|it| it.prefix == common || it.prefix == prefix).collect());
    prefixes.into_iter().map(version).collect()
}

impl Sheet<'_> {
    /// None if the text has instructions of its own, since its CHECK lines are then only comments.
    fn checks(&self) -> Vec<Check> {
        let found = || self.lines.iter().enumerate().filter_map(|(line, text)| Some((line, parts(text)?)));
        let dialect = self.purpose.dialect;
        let is_comment = |line: usize| self.lines[line].trim_start().starts_with([';', '#', '/']);
        let is_sure = |&(line, (prefix, kind, pattern)): &(usize, (&str, &str, &str))| {
            !kind.is_empty() || is_comment(line) && !prefix.contains(char::is_lowercase) && dialect.takes(pattern)
        };
        let prefixes: HashSet<_> = found().filter(is_sure).map(|(_, (prefix, ..))| prefix).collect();
        let is_code = |(text, is_ir): (&String, bool)| !is_ir && parts(text).is_none() && dialect.takes(text);
        if prefixes.is_empty() || self.lines.iter().zip(self.lines_of_ir()).any(is_code) {
            return Vec::new();
        }
        let check = |(line, (prefix, kind, pattern)): (_, (&str, _, _))| Check {
            line,
            prefix: prefix.to_owned(),
            kind,
            text: assembly(kind, pattern, dialect.comment),
        };
        let is_used = |prefix: &str| prefixes.contains(&prefix) || !prefix.contains(char::is_lowercase);
        found()
            .filter(|&(line, (prefix, kind, _))| {
                is_used(prefix) && (is_comment(line) || !kind.is_empty() || prefixes.contains(&prefix))
            })
            .map(check)
            .collect()
    }

    /// Those of the RUN line's prefixes, or else each function's first version that suits the target.
    fn chosen<'c>(&self, checks: &'c [Check]) -> Vec<&'c Check> {
        let asked: Vec<_> = checks.iter().filter(|check| self.purpose.prefixes.contains(&check.prefix)).collect();
        if !asked.is_empty() {
            return asked;
        }
        let blocks: Vec<_> = checks.chunk_by(|_, next| next.kind != "-LABEL").collect();
        let is_same_function = |a: &&[Check], b: &&[Check]| a[0].text == b[0].text;
        let text = |lines: &[&Check]| lines.iter().flat_map(|check| [&check.text, "\n"]).collect::<String>();
        let choose = |function: &[&'c [Check]]| {
            let all: Vec<_> = function.iter().flat_map(|block| versions(block)).map(|version| version.1).collect();
            let suited = all.iter().position(|lines| all.len() == 1 || (self.purpose.suits)(&text(lines)));
            all.into_iter().nth(suited.unwrap_or(0)).unwrap_or_default()
        };
        blocks.chunk_by(is_same_function).flat_map(choose).collect()
    }

    /// Says whether the text was such a test.
    pub(super) fn of_checks(&mut self) -> bool {
        let checks = self.checks();
        if checks.is_empty() {
            return false;
        }
        self.lines.iter_mut().filter(|line| !is_obstacle(line)).for_each(String::clear);
        let (mut taken, mut others) = (Vec::new(), Vec::new());
        for Check { line, prefix, kind, text } in self.chosen(&checks) {
            let (_, statement) = split_labels(text);
            if *kind != "-NEXT" && !statement.is_empty() && !statement.starts_with(".cfi") {
                let reason = format!("a CHECK line without -NEXT, such as line {}, may skip instructions", line + 1);
                self.doubts.push((*line, reason));
            }
            self.lines[*line].clone_from(text);
            taken.extend((!taken.contains(&&**prefix)).then_some(&**prefix));
        }
        for Check { prefix, .. } in &checks {
            others.extend((!taken.contains(&&**prefix) && !others.contains(&&**prefix)).then_some(&**prefix));
        }
        self.sets_aside("FileCheck's prefixes");
        if !others.is_empty() {
            self.notes.push(format!("the lines of {} are read, and not those of {}", listed(&taken), listed(&others)));
        }
        true
    }
}
