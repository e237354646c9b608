//! Gives the assembly's symbols the names that they have in the IR.

use super::Sheet;
use super::demangling::{base, readings, squeezed};
use super::words::{code, is_name, is_obstacle, is_plain, quoted, split_labels, tokens};
use std::collections::{BTreeSet, HashMap, HashSet};
use whyasm_ir::Symbol;

/// What may stand before a name of the IR.
pub(super) const PREFIXES: [&str; 5] = ["", ".L", "_", "L_", "l_"];

/// A variable of C++ may be called so, but in assembly the word means something else.
const RESERVED: &str = "ptr offset short byte word dword qword rip st off exec vcc null clamp pc sp fp lr gp new t nt";

/// Spellings without their spaces, each with the name that it stands for, by the word that they start with.
#[derive(Default)]
struct Dictionary(HashMap<String, Vec<(String, Option<String>)>>);

fn head(text: &str) -> &str {
    let word = text.find(|c| !is_name(c)).unwrap_or(text.len());
    &text[..word.max(text.chars().next().map_or(0, char::len_utf8))]
}

/// What follows a spelling that the text starts with, whatever the spaces.
fn after<'a>(text: &'a str, spelling: &str) -> Option<&'a str> {
    let rest = spelling.chars().try_fold(text, |rest, wanted| rest.trim_start().strip_prefix(wanted))?;
    (!rest.starts_with(is_name) && !rest.starts_with("::")).then_some(rest)
}

impl Dictionary {
    /// A spelling of two names, such as a class's two destructors, stands for neither.
    fn add(&mut self, spelling: &str, name: &str) {
        let (entries, spelling) = (self.0.entry(head(spelling).to_owned()).or_default(), squeezed(spelling));
        match entries.iter_mut().find(|entry| entry.0 == spelling) {
            Some(entry) => _ = entry.1.take_if(|known| known != name),
            None => entries.push((spelling, Some(name.to_owned()))),
        }
    }

    /// The longest spelling that the text starts with: its name, and the rest of the text.
    fn find<'a>(&self, text: &'a str) -> Option<(&str, &'a str)> {
        let entries = self.0.get(head(text))?.iter();
        entries
            .filter_map(|(spelling, name)| Some((name.as_deref()?, after(text, spelling)?)))
            .min_by_key(|it| it.1.len())
    }

    fn rewritten(&self, line: &str) -> String {
        let (mut new, mut rest) = (String::new(), line);
        while !rest.is_empty() {
            let inner = rest.strip_prefix('"').and_then(|inner| inner.split_once('"'));
            // A function may be called `sub`, which as a line's first word is no name.
            let may_be_name = |(_, after): &(&str, &str)| !new.trim().is_empty() || after.starts_with(':');
            let found = match inner {
                Some((name, after)) => self.find(name).filter(|found| found.1.is_empty()).map(|found| (found.0, after)),
                None => self.find(rest).filter(|found| may_be_name(found) && !new.ends_with('%')),
            };
            let passed = match inner {
                Some((name, _)) => name.len() + 2,
                None if rest.starts_with('$') => 1,
                None => head(rest).len(),
            };
            new += &found.map_or_else(|| rest[..passed].to_owned(), |found| quoted(found.0));
            rest = found.map_or(&rest[passed..], |found| found.1);
        }
        new
    }
}

/// What a call or a jump names, if it is demangled or mangled.
fn callee(statement: &str) -> Option<&str> {
    let (mnemonic, operand) = statement.trim_start_matches(['{', ' ', '\t']).split_once([' ', '\t'])?;
    let name = operand.split([';', '}']).next()?.trim().trim_end_matches("@PLT").trim_matches('"');
    let is_transfer = mnemonic.starts_with("call") || mnemonic.starts_with('j');
    let is_name = !name.contains(['%', '[']) && !name.starts_with('*') && (name.ends_with(')') || name.contains("::"));
    (is_transfer && (is_name || name.starts_with("_Z") && is_plain(name))).then_some(name)
}

/// The one function that a name may mean, though it is not quite that function's.
fn namesake<'m>(name: &str, functions: &[(&'m Symbol, String)]) -> Option<&'m str> {
    let reading = readings(name).into_iter().next().unwrap_or_else(|| name.to_owned());
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut found = functions.iter().filter(|function| fits(&function.1));
        found.next().filter(|_| found.next().is_none()).map(|function| function.0.name.as_str())
    };
    // Parameters tell overloads apart, unless demanglers may spell their types in different ways.
    let is_overload = |own: &str| own.contains('(') && reading.contains('(') && !reading.contains("std::");
    let (whole, own_name) = (squeezed(&reading), base(&reading));
    only(&|own| squeezed(own).eq_ignore_ascii_case(&whole))
        .or_else(|| only(&|own| !is_overload(own) && base(own) == own_name))
}

impl Sheet<'_> {
    pub(super) fn use_names_of_ir(&mut self) {
        let (comment, symbols) = (self.purpose.dialect.comment, &self.purpose.module.symbols);
        let codes = || self.lines.iter().map(|line| code(line, comment));
        let written: HashSet<_> = codes().flat_map(tokens).collect();
        let is_written = |name: &str| PREFIXES.iter().any(|prefix| written.contains([prefix, name].concat().as_str()));
        let known: HashSet<_> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
        let is_known =
            |name: &str| PREFIXES.iter().any(|it| name.strip_prefix(it).is_some_and(|it| known.contains(it)));

        let (mut dictionary, mut functions) = (Dictionary::default(), Vec::new());
        for symbol in symbols.iter().filter(|symbol| !symbol.name.starts_with("llvm.")) {
            let (name, is_missing) = (&symbol.name, !is_written(&symbol.name));
            let mut spellings = if is_missing { readings(name) } else { Vec::new() };
            spellings.extend((is_missing && !is_plain(name)).then(|| name.clone()));
            for spelling in spellings.iter().filter(|it| !is_known(it) || *it == name) {
                if !RESERVED.split(' ').any(|word| word.eq_ignore_ascii_case(spelling)) {
                    dictionary.add(spelling, name);
                    dictionary.add(&format!(".L{spelling}"), &format!(".L{name}"));
                }
            }
            if symbol.function().is_some() {
                functions.push((symbol, spellings.into_iter().next().unwrap_or_else(|| name.clone())));
            }
        }

        let named = |code| {
            let (labels, statement) = split_labels(code);
            labels.into_iter().chain(callee(statement))
        };
        let is_strange = |name: &&str| {
            !name.starts_with('.') && !is_known(name) && dictionary.find(name).is_none_or(|found| !found.1.is_empty())
        };
        let all: BTreeSet<_> = codes().flat_map(named).collect();
        let taken: HashSet<_> = all.iter().filter_map(|name| dictionary.find(name)).map(|it| it.0.to_owned()).collect();
        let is_taken =
            |name: &str| taken.contains(name) || PREFIXES.iter().any(|it| all.contains(&*[it, name].concat()));
        functions.retain(|function| !is_taken(&function.0.name));
        let strangers: Vec<_> =
            all.iter().copied().filter(is_strange).map(|it| (it, namesake(it, &functions))).collect();
        for &(name, meant) in &strangers {
            match meant.filter(|_| strangers.iter().filter(|other| other.1 == meant).count() == 1) {
                Some(meant) => dictionary.add(name, meant),
                None if !is_plain(name) => dictionary.add(name, name),
                None => {}
            }
        }
        if !dictionary.0.is_empty() {
            let has_names =
                |line: &&mut String| !is_obstacle(line) && !line.contains(".asci") && !line.contains(".string");
            self.lines.iter_mut().filter(has_names).for_each(|line| *line = dictionary.rewritten(line));
        }
    }
}
