//! Settings that outlast the text and the target that they were made for, and ways past a target that cannot be had.

use crate::support::{errors, has_fired, request};
use whyasm_core::{Report, Request, compile, parameters, presets, rules_with_own, switches_of};
use whyasm_views::compare;

const COUNT: &str = "define i32 @f(i32 %a) {\n  %n = call i32 @llvm.ctpop.i32(i32 %a)\n  %m = mul i32 %n, 7\n  \
                     ret i32 %m\n}\ndeclare i32 @llvm.ctpop.i32(i32)\n";
const SHARED_RULE: &str = "/// Seven times.\nrule my.seven match (mul:i32 a 7) gives (sub (shl a 3) a)\n";
const X86_RULE: &str = "/// Twice.\nrule my.pair\n  match (build:4x32 a b a b)\n  gives (MOVDDUP (build a b a a))\n";

fn lenient(flags: &str, source: &str) -> Request {
    Request { lenient: true, ..request(flags, source) }
}

fn notes(report: &Report) -> String {
    report.diagnostics.iter().filter(|found| !found.is_error()).map(|found| found.message.as_str()).collect()
}

#[test]
fn a_run_line_that_the_text_has_lost_is_passed_over() {
    let asked = |source: &str| compile(&Request { run_line: Some(1), ..lenient("", source) });
    assert_eq!(asked(COUNT), compile(&request("", COUNT)));
    let one = asked(&format!("; RUN: llc -mattr=+avx2\n{COUNT}"));
    assert_eq!(one.target, "x86-64 AVX2");
    assert!(notes(&one).contains("none is number 2, and the first is taken"), "{:?}", one.diagnostics);
}

#[test]
fn a_feature_changes_the_target_of_a_run_line() {
    let plain = request("", &format!("; RUN: llc -mtriple=i686-linux -mattr=+avx2,-popcnt\n{COUNT}"));
    let switched = plain.with_feature("popcnt", true);
    let report = compile(&switched);
    assert!(report.target.starts_with("i686 AVX2") && report.assembly.contains("popcntl"), "{}", report.target);
    assert!(switched.is_switched());
    assert_eq!(compile(&switched.unswitched()), compile(&plain));
    // As a flag, it still takes the line's place.
    assert!(compile(&Request { features: Some("+popcnt".to_owned()), ..plain }).target.starts_with("x86-64"));
}

#[test]
fn a_switch_that_cannot_be_followed_is_a_note_in_a_lenient_request() {
    for (id, words) in [("my.renamed", "no rule my.renamed"), ("x86.unreachable", "is required")] {
        let strict = Request { disabled_rules: vec![id.to_owned()], ..request("--target sse2", COUNT) };
        assert!(compile(&strict).bad_request);
        let report = compile(&Request { lenient: true, ..strict });
        assert_eq!(report.assembly, compile(&request("--target sse2", COUNT)).assembly);
        assert!(notes(&report).contains(words), "{:?}", report.diagnostics);
    }
}

#[test]
fn another_familys_rule_is_left_out_and_the_rest_are_used() {
    let with = |rules: String| Request { rules: Some(rules), ..lenient("--target gfx900 --explain", COUNT) };
    let mixed = with(format!("group select\n\n{X86_RULE}\ngroup combine\n{SHARED_RULE}"));
    let report = compile(&Request { disabled_rules: vec!["my.pair".to_owned()], ..mixed.clone() });
    assert!(has_fired(&report, "my.seven"), "{:?}", report.diagnostics);
    assert!(notes(&report).contains("my.pair suits x86") && !notes(&report).contains("switch"));
    assert!(compile(&Request { lenient: false, ..mixed.clone() }).bad_request);
    let listed = rules_with_own("AMDGPU", mixed.rules.as_deref());
    assert_eq!(listed.iter().filter(|rule| rule.id.starts_with("my.")).count(), 1);

    let slip = format!("{X86_RULE}{}", SHARED_RULE.replace("shl", "shll"));
    assert_eq!(compile(&with(slip.clone())).rule_fault.unwrap().span.text(&slip), "shll");
}

#[test]
fn a_comparison_keeps_rules_and_features_to_their_family() {
    let asked = Request { rules: Some(X86_RULE.to_owned()), ..request("--target sse2", COUNT) };
    let targets = ["sse2", "sse4.1", "gfx900", "hexagon"].map(str::to_owned);
    let columns = compare(&asked.with_feature("popcnt", true), &targets).columns;
    assert!(columns.iter().all(|column| column.errors.is_empty()), "{columns:?}");
    let found: Vec<_> = columns.iter().map(|it| (it.code.contains("popcntl"), it.features.as_deref())).collect();
    assert_eq!(found, [(true, Some("+popcnt")), (true, Some("+popcnt")), (false, None), (false, None)]);
}

#[test]
fn a_target_that_cannot_be_had_offers_one_that_lowers_the_text() {
    let on_gpu = |cpu: &str| {
        let own = COUNT.replacen(") {", &format!(") \"target-cpu\"=\"{cpu}\" {{"), 1);
        format!("target triple = \"amdgcn-amd-amdhsa\"\n{own}")
    };
    let lane = "define i32 @f() {\n  %id = call i32 @llvm.amdgcn.workitem.id.x()\n  ret i32 %id\n}\n";
    for (flags, source, family, offers) in [
        ("", on_gpu("gfx942"), "AMDGPU", "gfx900"),
        ("", on_gpu("gfx1030"), "AMDGPU", "gfx1010"),
        ("", format!("; RUN: llc -mtriple=amdgcn -mcpu=gfx1200\n{COUNT}"), "AMDGPU", "gfx1100"),
        ("", format!("; RUN: llc -mtriple=hexagon -mcpu=hexagonv67t\n{COUNT}"), "Hexagon", "hexagon"),
        ("", format!("target triple = \"arm64-apple-macosx\"\n{COUNT}"), "", "sse2"),
        ("--target sse2", lane.to_owned(), "x86", "gfx900 gfx1010 gfx1100"),
        ("--target sse2", "{ r0 = add(r1,r2) }\n".to_owned(), "x86", "hexagon"),
    ] {
        let asked = request(flags, &source);
        let report = compile(&asked);
        assert_ne!(errors(&report), "", "{source}");
        assert_eq!((report.family.as_str(), report.other_targets.join(" ").as_str()), (family, offers), "{source}");
        for offer in report.other_targets {
            assert_eq!(errors(&compile(&asked.on_target(&offer))), "", "{source}");
        }
    }
    assert!(compile(&request("--target sse2", COUNT)).other_targets.is_empty());
}

#[test]
fn a_presets_switches_are_those_of_its_report() {
    for preset in presets() {
        let report = compile(&request("", COUNT).on_target(&preset.id));
        assert_eq!(switches_of(&preset.id), [report.options, report.features]);
    }
}

#[test]
fn a_function_that_never_ends_has_parameters() {
    let endless = "define void @f(i8 %n, ptr %p) {\n  br label %again\nagain:\n  br label %again\n}";
    let found = parameters(&request("--target sse2", endless), None, "f").unwrap();
    assert_eq!(
        found.iter().map(|it| (it.name.as_str(), it.is_editable)).collect::<Vec<_>>(),
        [("n", true), ("p", true)]
    );
}
