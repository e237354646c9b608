//! The worked example of `docs/rules.md` does what the page says.

use crate::support::{mnemonics, rule_of, with_rules};
use whyasm_core::Report;

const PAGE: &str = include_str!("../../../../docs/rules.md");

/// The first fenced block in a language.
fn block(language: &str) -> &'static str {
    PAGE.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```")).unwrap().0
}

#[test]
fn the_worked_example_prints_what_the_page_shows() {
    let products = |report: &Report| mnemonics(report).into_iter().filter(|&mnemonic| mnemonic == "imull").count();
    let report = with_rules("", block("llvm"), block("rules"));
    assert_eq!(products(&with_rules("", block("llvm"), "")), 2);
    assert_eq!(products(&report), 1);
    assert_eq!(products(&with_rules("--disable-rule my.mul.shift-subtract", block("llvm"), block("rules"))), 2);

    let decisions = (report.decisions.iter())
        .map(|decision| format!("# {} {}: {}", decision.outcome.name(), rule_of(&report, decision), decision.reason));
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let printed: Vec<_> = report.assembly.lines().map(words).chain(decisions).collect();
    for line in block("asm").lines().map(words).filter(|line| line != "...") {
        assert!(printed.contains(&line), "the page shows `{line}`, which is not among {printed:#?}");
    }
}
