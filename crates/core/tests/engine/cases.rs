//! Each file in `tests/cases` gives what its `.expected` sibling holds.
//!
//! A file is compiled once for each of its leading lines `; flags: ...`. To accept new output:
//! `UPDATE_EXPECT=1 cargo test -p whyasm-core --test engine`.

use crate::support::{in_repository, ir_files, request, rule_of};
use expect_test::expect_file;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use whyasm_core::{Report, compile};

fn diagnostics(report: &Report, source: &str) -> String {
    let mut text = String::new();
    for diagnostic in &report.diagnostics {
        text += diagnostic.kind.name();
        if let Some(symbol) = &diagnostic.symbol {
            _ = write!(text, " in @{symbol}");
        }
        if let Some(span) = diagnostic.span {
            let before: Vec<_> = source[..span.start as usize].split('\n').collect();
            _ = write!(text, " at {}:{}", before.len(), before[before.len() - 1].len() + 1);
        }
        _ = writeln!(text, ": {}", diagnostic.message);
    }
    text
}

/// The assembly, with each decision once: above its first instruction, or below its function's label.
fn listing(report: &Report) -> String {
    let mut above: BTreeMap<u32, Vec<u32>> =
        report.functions.iter().map(|function| (function.line + 1, function.decisions.clone())).collect();
    for instruction in &report.instructions {
        above.entry(instruction.line).or_default().extend(&instruction.decisions);
    }
    let (mut text, mut shown) = (String::new(), BTreeSet::new());
    for (line, number) in report.assembly.lines().zip(0..) {
        for &index in above.get(&number).into_iter().flatten().filter(|&&index| shown.insert(index)) {
            let decision = &report.decisions[index as usize];
            _ = writeln!(text, "\t# {} {}: {}", decision.outcome.name(), rule_of(report, decision), decision.reason);
        }
        _ = writeln!(text, "{line}");
    }
    text
}

#[test]
fn every_case_gives_its_expected_output() {
    let mut changed = Vec::new();
    for path in ir_files(&in_repository("crates/core/tests/cases")) {
        let source = std::fs::read_to_string(&path).unwrap();
        let run = |flags: &str| {
            let report = compile(&request(flags, &source));
            format!(
                "==== flags:{flags}\ntarget: {}\n{}{}",
                report.target,
                diagnostics(&report, &source),
                listing(&report)
            )
        };
        let runs: Vec<_> = source.lines().map_while(|line| line.strip_prefix("; flags:")).map(run).collect();
        assert!(!runs.is_empty(), "{} does not start with `; flags:`", path.display());
        // Going on after a difference shows all of them in one run.
        let compare = || expect_file![path.with_extension("expected")].assert_eq(&runs.join("\n"));
        if std::panic::catch_unwind(compare).is_err() {
            changed.push(path.file_name().unwrap().to_owned());
        }
    }
    assert!(changed.is_empty(), "the output differs for {changed:?}");
}
