//! What x86's passes on loops and choices must keep of the IR's meaning.

use crate::support::{agrees, explained, has_fired, mnemonics};

const TWIN: &str = "x86.loop.twin-counter";

/// The rounds are counted by `%round`, and `%index` starts as it is told to.
fn two_counters(start: &str) -> String {
    format!(
        "define i32 @rounds(i32 %s, i32 %n, i1 %reads) {{
entry:
  %few = and i32 %n, 7
  %count = add i32 %few, 1
  %odd = or disjoint i32 %s, 1
  %maybe = select i1 %reads, i32 %s, i32 poison
  br label %loop
loop:
  %index = phi i32 [ {start}, %entry ], [ %index.next, %loop ]
  %round = phi i32 [ 0, %entry ], [ %round.next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %sum.next, %loop ]
  %index.next = add i32 %index, 1
  %round.next = add i32 %round, 1
  %term = select i1 %reads, i32 %index, i32 7
  %triple = mul i32 %sum, 3
  %sum.next = add i32 %triple, %term
  %done = icmp eq i32 %round.next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %sum.next
}}"
    )
}

#[test]
fn a_loop_keeps_its_rounds_whatever_the_tested_counter_starts_as() {
    for start in ["5", "%s", "%odd", "%maybe", "poison", "undef"] {
        let source = two_counters(start);
        assert!(has_fired(&explained("sse2", &source), TWIN), "{start}");
        agrees("--target sse2", &source);
    }
}

#[test]
fn a_choice_that_joins_a_branch_still_clears_its_upper_half() {
    let source = "define { i64, double } @pick(i32 %a, i32 %b, i32 %c, double %x, double %y) {
  %test = icmp sgt i32 %c, 1
  %narrow = select i1 %test, i32 %a, i32 %b
  %real = select i1 %test, double %x, double %y
  %wide = zext i32 %narrow to i64
  %first = insertvalue { i64, double } poison, i64 %wide, 0
  %both = insertvalue { i64, double } %first, double %real, 1
  ret { i64, double } %both
}";
    assert!(!mnemonics(&explained("sse2", source)).iter().any(|name| name.starts_with("cmov")));
    agrees("--target sse2", source);
}

#[test]
fn a_predicted_choice_still_clears_its_upper_half() {
    let source = "define i64 @walk(i64 %start, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %place = phi i64 [ %start, %entry ], [ %wide, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i64 %place, %place
  %cube = mul i64 %square, %place
  %test = icmp sgt i64 %cube, 5
  %narrow = select i1 %test, i32 %a, i32 %b
  %wide = zext i32 %narrow to i64
  %next = add i32 %round, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %wide
}";
    assert!(has_fired(&explained("sse2", source), "x86.choice.predicted"));
    agrees("--target sse2", source);
}
