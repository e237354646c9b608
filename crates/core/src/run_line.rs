//! The flags that a test of LLVM's gives itself, in a line such as `; RUN: llc -mcpu=haswell`.

use crate::families::FAMILIES;
use crate::{Report, Request};
use whyasm_family::{fault, note};
use whyasm_ir::{Diagnostic, Span};

const TOOLS: [&str; 3] = ["llc", "llvm-mc", "whyasm"];
/// A test has a handful, and the page lists them.
const MAX_OFFERED: usize = 100;

#[derive(Clone)]
pub(crate) struct RunLine {
    is_for_llc: bool,
    /// What follows the tool's name.
    command: String,
    pub span: Span,
}

/// Lists the flags of each line that runs a back end. Fails if the request insists on one that is not there.
pub(crate) fn offer(request: &Request, report: &mut Report) -> Result<(), Diagnostic> {
    report.run_lines = RunLine::all_in(&request.source).take(MAX_OFFERED).map(|line| line.flags()).collect();
    let count = report.run_lines.len();
    let Some(index) = request.run_line.filter(|&index| index as usize >= count && request.target.is_none()) else {
        return Ok(());
    };
    let lines = if count == 1 { "line" } else { "lines" };
    let lack = format!("the text has {count} RUN {lines} for llc, so none is number {}", u64::from(index) + 1);
    if !request.lenient {
        return Err(fault(lack));
    }
    report.diagnostics.extend((count > 0).then(|| note(format!("{lack}, and the first is taken"))));
    Ok(())
}

/// What follows each `RUN:` that starts a comment, with its place.
fn written(source: &str) -> impl Iterator<Item = (&str, Span)> {
    source.match_indices("RUN:").filter_map(|(start, mark)| {
        let before = source[..start].trim_end_matches([' ', '\t']);
        let outside = before.trim_end_matches([';', '#', '/', ' ', '\t', '\u{feff}']);
        let is_comment = outside.len() < before.len() && (outside.is_empty() || outside.ends_with(['\n', '\r']));
        let command = is_comment.then(|| source[start + mark.len()..].split(['\n', '\r']).next())??;
        Some((command.trim_end(), Span { start: start as u32, end: (start + mark.len() + command.len()) as u32 }))
    })
}

fn tool(word: &str) -> &str {
    word.rsplit(['/', '%']).next().unwrap_or_default()
}

/// Whether a word says more than where the input and the output are.
fn is_telling(word: &&str) -> bool {
    !word.contains(['%', '<', '>']) && !["-o", "-"].contains(word)
}

impl RunLine {
    /// The first stands in for one that is not there.
    pub fn chosen(source: &str, index: Option<u32>) -> Option<Self> {
        index.and_then(|index| Self::all_in(source).nth(index as usize)).or_else(|| Self::all_in(source).next())
    }

    /// A line that ends in a backslash goes on in the next.
    fn all_in(source: &str) -> impl Iterator<Item = Self> {
        let mut lines = written(source);
        let joined = std::iter::from_fn(move || {
            let (first, span) = lines.next()?;
            let mut command = first.to_owned();
            while command.ends_with('\\') {
                command.pop();
                command += lines.next().map_or("", |line| line.0);
            }
            Some((command, span))
        });
        joined.filter_map(|(command, span)| {
            let words = command.split_whitespace().skip_while(|word| !TOOLS.contains(&tool(word)));
            let words: Vec<_> = words.take_while(|word| !word.starts_with(['|', '&'])).collect();
            let (first, rest) = words.split_first()?;
            Some(Self {
                is_for_llc: tool(first) == "llc",
                command: rest.join(" ").split(['|', ';']).next()?.to_owned(),
                span,
            })
        })
    }

    /// The options that its flags turn on.
    pub fn options(&self) -> impl Iterator<Item = (String, bool)> {
        let is_given = move |flag: &str| match flag.split_once('=') {
            Some((name, value)) => self.flag(name).as_deref() == Some(value),
            None => self.flag(flag).is_some_and(|value| value != "false" && value != "0"),
        };
        let rows = FAMILIES.iter().flat_map(|family| family.option_flags());
        rows.filter(move |row| is_given(row.1)).map(|row| (row.0.to_owned(), true))
    }

    /// The prefixes of the CHECK lines that its output is held against. `source` is the text that it stands in.
    pub fn check_prefixes(&self, source: &str) -> Vec<String> {
        let mut goes_on = true;
        let lines = source[self.span.start as usize..].lines();
        let own = lines.take_while(|line| std::mem::replace(&mut goes_on, line.trim_end().ends_with('\\')));
        let words: Vec<_> = own.flat_map(|line| line.split([' ', '\t', '='])).filter(|word| !word.is_empty()).collect();
        let lists = words.windows(2).filter(|pair| pair[0].contains("-check-prefix")).map(|pair| pair[1]);
        let named: Vec<_> =
            lists.flat_map(|list| list.trim_matches(['"', '\'']).split(',')).map(str::to_owned).collect();
        if named.is_empty() { vec!["CHECK".to_owned()] } else { named }
    }

    fn flags(&self) -> String {
        self.command.split_whitespace().filter(is_telling).collect::<Vec<_>>().join(" ")
    }

    /// The name and the value of each flag. The value may be a word of its own, or empty.
    fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut words = self.command.split_whitespace().peekable();
        std::iter::from_fn(move || {
            let flag = words.find_map(|word| {
                Some(word.strip_prefix('-')?.trim_start_matches('-')).filter(|flag| !flag.is_empty())
            })?;
            // The value of `-mattr` may start with a dash itself.
            let is_value = |word: &&str| is_telling(word) && (flag == "mattr" || !word.starts_with('-'));
            let (name, value) = flag.split_once('=').unwrap_or_else(|| (flag, words.next_if(is_value).unwrap_or("")));
            Some((name, value.trim_matches(['"', '\''])))
        })
    }

    /// What it asks of `llc`. Nothing, if it runs another tool.
    pub fn llc_settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings().filter(|_| self.is_for_llc)
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.settings().filter(move |setting| setting.0 == name).map(|setting| setting.1)
    }

    /// The value of a flag such as `-mtriple`. As in `llc`, the last counts.
    pub fn flag(&self, name: &str) -> Option<String> {
        self.values(name).last().map(str::to_owned)
    }

    /// By `-mcpu`, or by a flag that a family has for it.
    pub fn processor(&self) -> Option<String> {
        let chosen = |(flag, _)| FAMILIES.iter().find_map(|family| family.processor_of_flag(flag));
        self.flag("mcpu").or_else(|| self.settings().find_map(chosen))
    }

    /// Each `-mattr` adds to those before it.
    pub fn features(&self) -> Option<String> {
        Some(self.values("mattr").collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty())
    }
}
