use crate::{function, returned, show, stopped};
use whyasm_ir::MAX_NESTING;
use whyasm_ir::interpreter::{Obstacle, Stop, Undefined};

#[test]
fn phis_read_before_they_write() {
    let text = "define i32 @f() {
    entry:
        br label %loop
    loop:
        %a = phi i32 [ 1, %entry ], [ %b, %loop ]
        %b = phi i32 [ 2, %entry ], [ %a, %loop ]
        %n = phi i32 [ 0, %entry ], [ %next, %loop ]
        %next = add i32 %n, 1
        switch i32 %n, label %loop [ i32 3, label %done ]
    done:
        ret i32 %b
    }";
    assert_eq!(show(&returned(text)), "1");
}

#[test]
fn calls_nest_deeply_without_the_host_stack() {
    let sum = "define i32 @sum(i32 %n) {
        %done = icmp eq i32 %n, 0
        br i1 %done, label %end, label %more
    more:
        %less = sub i32 %n, 1
        %rest = call i32 @sum(i32 %less)
        %total = add i32 %rest, %n
        ret i32 %total
    end:
        ret i32 0
    }\n";
    let text = format!(
        "{sum}{}",
        function("i32", "%callee = select i1 true, ptr @sum, ptr null; call i32 %callee(i32 20000)")
    );
    assert_eq!(show(&returned(&text)), format!("{:x}", 20000 * 20001 / 2));
}

#[test]
fn byval_gives_the_callee_a_copy() {
    let callee =
        "define i8 @take(ptr byval(i8) %p, ...) {\n%old = load i8, ptr %p\nstore i8 0, ptr %p\nret i8 %old\n}\n";
    let caller = "%p = alloca i8; store i8 3, ptr %p; %a = call i8 (ptr, ...) @take(ptr byval(i8) %p, i32 0)
        %b = load i8, ptr %p; add i8 %a, %b";
    assert_eq!(show(&returned(&format!("{callee}{}", function("i8", caller)))), "6");
}

#[test]
fn a_run_says_why_and_where_it_stopped() {
    for (instruction, expected) in [
        ("unreachable", Stop::from(Undefined::Unreachable)),
        ("br i1 poison, label %end, label %end", Undefined::PoisonUsed.into()),
        ("br i1 undef, label %end, label %end", Obstacle::OpenChoice.into()),
        ("br label %again", Stop::OutOfFuel),
        ("call void @llvm.assume(i1 false)", Undefined::FalseAssumption.into()),
        ("call void @llvm.trap()", Stop::Trapped),
        ("call void @elsewhere()", Obstacle::Unknown("elsewhere".into()).into()),
        ("call void null()", Undefined::NotAFunction.into()),
        ("call void @f(i8 1)", Undefined::MismatchedCall.into()),
        ("call void @f()", Obstacle::Limit("nested calls").into()),
        ("%x = freeze [99999999999 x i8] undef", Obstacle::Limit("lanes in one value").into()),
        ("%x = alloca i8, i64 -1", Obstacle::Limit("bytes in a stack object").into()),
    ] {
        let text = format!(
            "declare void @elsewhere()
            define void @f() {{\nbr label %again\nagain:\n{instruction}\nbr label %end\nend:\nret void\n}}"
        );
        assert_eq!(stopped(&text), (expected, instruction));
    }
}

#[test]
fn memory_is_bounded() {
    let text = "define void @f() {
        br label %again
    again:
        %p = alloca [1000 x <64 x i8>]
        store [1000 x { i8, [0 x <64 x i8>] }] zeroinitializer, ptr %p
        br label %again
    }";
    assert_eq!(stopped(text).0, Obstacle::Limit("objects in memory").into());
}

#[test]
fn a_chain_of_aliases_cannot_overflow_the_stack() {
    let chain: String = (0..10 * MAX_NESTING)
        .map(|index| format!("@a{} = alias i8, getelementptr (i8, ptr @a{index}, i32 0)\n", index + 1))
        .collect();
    let text = format!("@a0 = global i8 0\n{chain}{}", function("i8", &format!("load i8, ptr @a{}", 10 * MAX_NESTING)));
    assert_eq!(stopped(&text).0, Obstacle::Limit("aliases in a chain").into());
}
