//! What attributes and metadata promise of a value.

use super::*;
use whyasm_ir::interpreter::{Effects, Promises, Reach, Undefined::*};
use whyasm_ir::{InstId, InstKind};

fn outcome(text: &str) -> String {
    match run_in(&mut Memory::default(), text, &[]) {
        Outcome::Returned(value) => show(&value),
        Outcome::Stopped(Stop::Undefined(what), _) => format!("{what:?}"),
        other => panic!("{other:?}\n{text}"),
    }
}

/// A type, an attribute, the same as metadata, a value, and what becomes of it.
const ROWS: &[(&str, &str, &str, &str, &str)] = &[
    ("i8", "range(i8 3, 11)", "!range !{i8 3, i8 11}", "3", "3"),
    ("i8", "range(i8 3, 11)", "!range !{i8 3, i8 11}", "11", "poison"),
    ("i8", "range(i8 -2, 2)", "!range !{i8 -2, i8 0, i8 5, i8 7}", "-1", "ff"),
    ("i8", "range(i8 -2, 2)", "!range !{i8 -2, i8 0, i8 5, i8 7}", "2", "poison"),
    ("i8", "range(i8 1, 0)", "!range !{i8 1, i8 0}", "0", "poison"),
    ("<2 x i8>", "range(i8 0, 2)", "!range !{i8 0, i8 2}", "<i8 1, i8 2>", "1 poison"),
    ("i8", "noundef range(i8 0, 2)", "!range !{i8 0, i8 2}, !noundef !{}", "2", "PoisonPassed"),
    ("i8", "noundef", "!noundef !{}", "poison", "PoisonPassed"),
    ("ptr", "nonnull", "!nonnull !{}", "null", "poison"),
    ("ptr", "nonnull", "!nonnull !{}", "@g", "?"),
    ("ptr", "align 8", "!align !{i64 8}", "inttoptr (i64 12 to ptr)", "poison"),
    ("ptr", "align 4", "!align !{i64 4}", "inttoptr (i64 12 to ptr)", "c"),
    ("ptr", "dereferenceable(4)", "!dereferenceable !{i64 4}", "@g", "?"),
    ("ptr", "dereferenceable(5)", "!dereferenceable !{i64 5}", "@g", "NotDereferenceable"),
    ("ptr", "dereferenceable(1)", "!dereferenceable !{i64 1}", "null", "NotDereferenceable"),
    ("ptr", "dereferenceable_or_null(9)", "!dereferenceable_or_null !{i64 9}", "null", "0"),
    ("ptr", "dereferenceable_or_null(9)", "!dereferenceable_or_null !{i64 9}", "@g", "NotDereferenceable"),
    ("float", "nofpclass(nan nzero)", "!nofpclass !{i32 35}", "-0.0", "poison"),
    ("float", "nofpclass(nan nzero)", "!nofpclass !{i32 35}", "0.0", "0"),
    ("half", "nofpclass(516)", "!nofpclass !{i32 516}", "0xH7C00", "poison"),
];

#[test]
fn a_promise_means_the_same_in_every_place() {
    for (ty, attribute, metadata, value, expected) in ROWS {
        let relay = |result: &str, param: &str, site_result: &str, argument: &str| {
            let callee = format!("define {result} {ty} @h({ty} {param} %x) {{\nret {ty} %x\n}}\n");
            callee + &function(ty, &format!("call {site_result} {ty} @h({ty} {argument} {value})"))
        };
        let texts = [
            relay(attribute, "", "", ""),
            relay("", attribute, "", ""),
            relay("", "", attribute, ""),
            relay("", "", "", attribute),
            function(ty, &format!("%p = alloca {ty}; store {ty} {value}, ptr %p; load {ty}, ptr %p, {metadata}")),
        ];
        for text in texts {
            assert_eq!(outcome(&format!("@g = global i32 0\n{text}")), *expected, "{text}");
        }
    }
}

#[test]
fn a_function_keeps_its_word_about_returning() {
    let returning =
        |value| format!("define i8 @h(i8 returned %x) {{\nret i8 {value}\n}}\n{}", function("i8", "call i8 @h(i8 5)"));
    assert_eq!([outcome(&returning(5)), outcome(&returning(6))], ["5", "NotReturned"]);
    assert_eq!(stopped("define void @f() noreturn {\nret void\n}").0, Returned.into());
}

#[test]
fn what_an_invariant_load_reads_never_changes() {
    let load = "%v = load i16, ptr @g, !invariant.load !{}";
    let beside = "store i8 1, ptr getelementptr (i8, ptr @g, i32 2)";
    for (body, expected) in [
        (format!("{load}; store i16 8, ptr @g"), "InvariantChanged"),
        (format!("store i16 8, ptr @g; {load}"), "InvariantChanged"),
        (format!("store i16 7, ptr @g; {load}; {beside}"), "7"),
    ] {
        assert_eq!(
            outcome(&format!("@g = global i32 7\n{}", function("i16", &format!("{body}; freeze i16 %v")))),
            expected
        );
    }
}

#[test]
fn fpmath_allows_its_error_and_no_more() {
    check_choices(&[
        ("float", "fdiv float 3.0, 2.0, !fpmath !{float 2.5}", &[0x3fc0_0002, 0x3fbf_fffe], &[0x3fc0_0004]),
        ("float", "fdiv float 2.0, 2.0, !fpmath !{float 2.0}", &[0x3f7f_fffc], &[0x3f7f_fff0]),
    ]);
}

#[test]
fn promises_and_effects_can_be_asked_for() {
    let module = module(
        "define void @f(i8 range(i8 -1, 2) %x, ptr %p) {
           %v = load i8, ptr %p, !range !0
           call void @h(ptr %p) argmemonly
           ret void
         }
         declare void @h(ptr readonly captures(none)) nounwind memory(read, argmem: readwrite)
         !0 = !{i8 4, i8 6}",
    );
    let (function, callee) = (module.symbols[0].function().unwrap(), &module.symbols[1]);
    let body = function.body.as_ref().unwrap();
    let admitted = |promises: Promises| (0..=255u8).filter(|&n| promises.admits(&n.into(), None)).collect::<Vec<_>>();
    assert_eq!(admitted(Promises::of_param(&module, &function.signature.params[0])), [0, 1, 255]);
    assert_eq!(admitted(Promises::of_instruction(&module, body, InstId(0))), [4, 5]);
    let InstKind::Call(call) = &body.insts[1].kind else { panic!("it is a call") };
    let (effects, param) = (Effects::of(call, Some(callee)), &call.signature.params[0]);
    assert_eq!([effects.arguments, effects.other], [true, false].map(|may| Reach { reads: may, writes: may }));
    assert!(effects.never_unwinds && !effects.never_returns && param.is_read_only && param.promised.is_uncaptured);
}
