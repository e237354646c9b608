//! Makes requests from comment lines, and reads reports.

use std::path::{Path, PathBuf};
use whyasm_core::{Decision, Finding, Outcome, Report, Request, check, compile};

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The `.ll` files of a directory, in the order of their names.
pub fn ir_files(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().unwrap_or_else(|error| panic!("{}: {error}", directory.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    paths
}

/// The request that these flags of the command line stand for. It always verifies the allocation.
pub fn request(flags: &str, source: &str) -> Request {
    let mut request = Request { source: source.to_owned(), verify: true, ..Request::default() };
    let mut words = flags.split([' ', '=']).filter(|word| !word.is_empty());
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap_or_else(|| panic!("{flag} needs a value")).to_owned();
        match flag {
            "-mattr" => request.features = Some(value()),
            "-mcpu" => request.cpu = Some(value()),
            "-mtriple" => request.triple = Some(value()),
            "-march" => request.arch = Some(value()),
            "-x" => request.language = whyasm_core::Language::named(&value()),
            "-relocation-model" => _ = request.options.insert("pic".to_owned(), value() == "pic"),
            "-x86-asm-syntax" => _ = request.options.insert("intel".to_owned(), value() == "intel"),
            "-show-mc-encoding" => _ = request.options.insert("bytes".to_owned(), true),
            "--target" => request.target = Some(value()),
            "--disable-rule" => request.disabled_rules.push(value()),
            "--enable-rule" => request.enabled_rules.push(value()),
            "--registers" => request.registers = value().parse().ok(),
            "--explain" => request.explain = true,
            "-O0" => request.opt_level = Some(0),
            _ => panic!("the tests do not know the flag {flag}"),
        }
    }
    request
}

/// Compiles with explanations and a user's rules.
pub fn with_rules(flags: &str, source: &str, rules: &str) -> Report {
    compile(&Request { explain: true, rules: Some(rules.to_owned()), ..request(flags, source) })
}

/// Each error on a line, with its function.
pub fn errors(report: &Report) -> String {
    let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| format!("@{}: {}\n", error.symbol.as_deref().unwrap_or_default(), error.message)).collect()
}

pub fn explained(target: &str, source: &str) -> Report {
    compile(&request(&format!("--explain --target {target}"), source))
}

/// Each note on a line.
pub fn notes(report: &Report) -> String {
    report.diagnostics.iter().filter(|found| !found.is_error()).map(|note| format!("{}\n", note.message)).collect()
}

/// The parts of a text that were set aside, which must be in order, apart, and mentioned in a note.
#[track_caller]
pub fn set_aside<'a>(report: &Report, source: &'a str) -> Vec<&'a str> {
    let spans = &report.set_aside;
    assert!(spans.iter().all(|span| span.start < span.end) && spans.is_sorted_by(|a, b| a.end < b.start), "{spans:?}");
    assert!(spans.is_empty() || notes(report).contains("setting aside"), "{source}");
    spans.iter().map(|span| span.text(source)).collect()
}

pub fn rule_of<'a>(report: &'a Report, decision: &Decision) -> &'a str {
    &report.rules[decision.rule as usize].id
}

/// The reasons of the decisions in which a rule had this outcome.
pub fn reasons<'a>(report: &'a Report, rule: &str, outcome: Outcome) -> Vec<&'a str> {
    let decisions = report.decisions.iter();
    let found = decisions.filter(|decision| decision.outcome == outcome && rule_of(report, decision) == rule);
    found.map(|decision| decision.reason.as_str()).collect()
}

pub fn has_fired(report: &Report, rule: &str) -> bool {
    !reasons(report, rule, Outcome::Fired).is_empty()
}

/// The mnemonics of an explained report, which must be free of errors.
pub fn mnemonics(report: &Report) -> Vec<&str> {
    assert_eq!(errors(report), "");
    let lines: Vec<_> = report.assembly.lines().collect();
    report.instructions.iter().filter_map(|found| lines[found.line as usize].split_whitespace().next()).collect()
}

/// Every function is lowered, and does in the emulator what its IR says.
#[track_caller]
pub fn agrees(flags: &str, source: &str) {
    let judgement = check(&request(flags, source), None);
    let errors =
        judgement.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(|error| error.message.clone());
    let others =
        judgement.verdicts.iter().filter(|verdict| verdict.finding != Finding::Agrees).map(ToString::to_string);
    let faults: Vec<_> = errors.chain(others).collect();
    assert!(faults.is_empty() && !judgement.verdicts.is_empty(), "with {flags}: {faults:#?}");
}
