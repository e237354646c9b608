//! Reductions whose predicate is that some words remain.

use std::io::Write;
use std::process::{Command, Stdio};
use whyasm_reduce::reduce;

const AWKWARD: &str = include_str!("awkward.ll");
const TRIPLE: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

/// The words to keep, and the lines that are then left after the triple, set apart by `|`.
const CASES: &[(&[&str], &str)] = &[
    (&["fmul fast"], "define float @main(...) {|%vv15 = fmul fast float 0.0, 3.0|ret float %vv15|}"),
    (
        &["sdiv", "@helper(i8 signext %vv"],
        "define signext i8 @helper(i8 signext %v1) {|%r = sdiv i8 0, 3|ret i8 %r|}|\
         define void @main(i8 %vv2, ...) {|%got = call signext i8 @helper(i8 signext %vv2)|ret void|}",
    ),
    (
        &["6 = phi i32", "xor", "br i1", "!llvm.loop"],
        "define void @main(...) {|vv3:|br label %vv5|vv5:|%vv6 = phi i32 [ 0, %vv3 ], [ 0, %vv5 ]|\
         %vv10 = xor i32 %vv6, 0|%vv11 = icmp ult i32 %vv10, 0|br i1 %vv11, label %vv5, label %vv12, !llvm.loop !1|\
         vv12:|ret void|}|!1 = distinct !{!1}",
    ),
    (
        &["switch", "i32 2, label"],
        "define void @main(...) {|switch i32 0, label %vv5 [|i32 2, label %vv12|]|vv5:|ret void|vv12:|ret void|}",
    ),
    (
        &["store ptr @table"],
        "@table = global { ptr, i32 } zeroinitializer|define void @main(ptr %vv0, ...) {|store ptr @table, ptr %vv0|\
         ret void|}",
    ),
    (
        &["landingpad"],
        "declare i8 @helper(i8 %v1)|define void @main(...) personality ptr @personality {|\
         %got = invoke i8 @helper(i8 0) to label %after unwind label %pad|after:|ret void|pad:|\
         %thrown = landingpad { ptr, i32 } cleanup|ret void|}|declare i32 @personality(...)",
    ),
    (
        &["+popcnt", "getelementptr"],
        "%vv40 = type { i32, [2 x i32] }|define ptr @main(ptr %vv0, ...) #0 {|\
         %vv8 = getelementptr %vv40, ptr %vv0, i32 0, i32 1, i32 1|ret ptr %vv8|}|\
         attributes #0 = { \"target-features\"=\"+popcnt\" }",
    ),
];

fn keeping(source: &str, words: &[&str], mut look: impl FnMut(&str)) -> String {
    let has_words = |text: &str| {
        look(text);
        words.iter().all(|word| text.contains(word))
    };
    reduce(source, "main", has_words, |_| {})
}

#[test]
fn each_comes_down_to_its_words_through_valid_texts_and_stays_there() {
    for (words, rest) in CASES {
        let smallest = keeping(AWKWARD, words, |text| assert_eq!(whyasm_ir::parse(text).1, [], "{text}"));
        let lines = smallest.strip_prefix(TRIPLE).unwrap().lines().map(str::trim).filter(|line| !line.is_empty());
        assert_eq!(lines.collect::<Vec<_>>().join("|"), *rest);
        assert_eq!(keeping(&smallest, words, |_| {}), smallest);
    }
}

#[test]
fn a_faulty_function_is_cut_like_any_other() {
    let source = "define void @faulty() {\n  frob\n}\ndefine i8 @f(i8 %x) {\n  %y = udiv i8 %x, 3\n  ret i8 %y\n}";
    assert!(!keeping(source, &["udiv i8 %x"], |_| {}).contains("faulty"));
}

#[test]
fn the_text_stays_as_it_is_if_nothing_else_is_interesting() {
    assert_eq!(reduce(AWKWARD, "main", |_| false, |_| panic!("nothing is smaller")), AWKWARD);
}

#[test]
fn a_text_that_is_cut_off_anywhere_harms_nothing() {
    for (end, _) in AWKWARD.match_indices([' ', '(']).step_by(3) {
        assert!(keeping(&AWKWARD[..end], &[], |_| {}).len() <= end.max(1) + 1, "{}", &AWKWARD[..end]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_takes_every_candidate() {
    for (words, _) in CASES {
        keeping(AWKWARD, words, |text| {
            let mut opt = Command::new("opt-22").arg("-disable-output").stdin(Stdio::piped()).spawn().unwrap();
            opt.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
            assert!(opt.wait().unwrap().success(), "{text}");
        });
    }
}
