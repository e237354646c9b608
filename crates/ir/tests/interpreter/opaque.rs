//! Values that are hidden from the optimiser, or whose bits only the machine code knows.

use super::*;
use whyasm_ir::interpreter::Undefined;

#[test]
fn empty_assembly_hands_on_what_is_tied() {
    check(&[
        ("i32", r#"call i32 asm "", "=r,0,~{flags}"(i32 7)"#, "7"),
        ("{i8, i32}", r##"call {i8, i32} asm "# note", "=r,=r,r,1"(i8 1, i32 7)"##, "? 7"),
    ]);
    let (stop, _) = stopped(&function("i32", r#"call i32 asm "incl $0", "=r,0"(i32 7)"#));
    assert!(matches!(stop, Stop::NotRun(_)), "{stop}");
}

#[test]
fn a_label_survives_a_table_of_distances() {
    let jump = |targets: &str| {
        format!(
            "@distance = constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@f, %b) to i64),
                                                      i64 ptrtoint (ptr blockaddress(@f, %a) to i64)) to i32)
             define i8 @f() {{
               %short = load i32, ptr @distance
               %long = sext i32 %short to i64
               %to = getelementptr i8, ptr blockaddress(@f, %a), i64 %long
               indirectbr ptr %to, [{targets}]
             a:
               ret i8 1
             b:
               ret i8 2
             }}"
        )
    };
    assert_eq!(show(&returned(&jump("label %a, label %b"))), "2");
    assert_eq!(stopped(&jump("label %a")).0, Undefined::NotALabel.into());
}

#[test]
fn an_invoke_returns_to_its_first_label() {
    let text = "define i8 @h() {\nret i8 5\n}
        define i8 @f() personality ptr null {
        entry:
          %r = invoke i8 @h() to label %on unwind label %pad
        on:
          %v = phi i8 [ %r, %entry ]
          ret i8 %v
        pad:
          %e = landingpad { ptr, i32 } cleanup
          ret i8 0
        }";
    assert_eq!(show(&returned(text)), "5");
}

#[test]
fn both_forms_of_a_masked_load_skip_the_same_lanes() {
    for address in ["ptr align 1 %p", "ptr %p, i32 1"] {
        let load =
            format!("call <2 x i8> @llvm.masked.load.v2i8.p0({address}, <2 x i1> <i1 1, i1 0>, <2 x i8> splat (i8 9))");
        check(&[("<2 x i8>", &format!("%p = alloca i8; store i8 4, ptr %p; {load}"), "4 9")]);
    }
}

#[test]
fn a_fixed_point_quotient_must_exist_and_fit() {
    for (divisor, what) in [(0, Undefined::DivisionByZero), (-1, Undefined::DivisionOverflow)] {
        let text = function("i8", &format!("call i8 @llvm.sdiv.fix.i8(i8 -128, i8 {divisor}, i32 0)"));
        assert_eq!(stopped(&text).0, what.into());
    }
}
