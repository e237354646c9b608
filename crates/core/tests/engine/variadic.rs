//! `check` on variable arguments and on jumps to the addresses of blocks.

use crate::support::{agrees, request};
use whyasm_core::{Finding, check, compile};

const TARGETS: [&str; 4] =
    ["--target sse2", "-mtriple=i686 -mattr=+sse2", "-mtriple=hexagon", "-mtriple=hexagon-unknown-linux-musl"];

#[track_caller]
fn finding(flags: &str, source: &str, assembly: &str) -> Finding {
    check(&request(flags, source), Some(assembly)).verdicts[0].finding
}

const READER: &str = "define i64 @f(i32 %n, ...) {
    entry:
      %first = alloca [3 x i64], align 8
      %list = alloca [3 x i64], align 8
      call void @llvm.va_start(ptr %first)
      call void @llvm.va_copy(ptr %list, ptr %first)
      %count = and i32 %n, 7
      br label %loop
    loop:
      %done = phi i32 [ 0, %entry ], [ %next, %loop ]
      %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
      %word = va_arg ptr %list, i32
      %pair = va_arg ptr %list, i64
      %real = va_arg ptr %list, double
      %wide = zext i32 %word to i64
      %bits = bitcast double %real to i64
      %a = sub i64 %wide, %sum
      %b = xor i64 %pair, %bits
      %total = add i64 %a, %b
      %next = add i32 %done, 1
      %stops = icmp eq i32 %done, %count
      br i1 %stops, label %exit, label %loop
    exit:
      call void @llvm.va_end(ptr %list)
      ret i64 %total
    }
    define i64 @g(i32 %x, i64 %y, double %z) {
      %r = call i64 (i32, ...) @f(i32 1, i32 %x, i64 %y, double %z, i32 7, i64 %y, double 2.0)
      ret i64 %r
    }";

#[test]
fn variable_arguments_come_from_the_judge_or_from_a_caller() {
    for flags in TARGETS {
        agrees(flags, READER);
        let other =
            compile(&request(flags, &READER.replace("%pair =", "%lost = va_arg ptr %list, i64\n%pair ="))).assembly;
        assert_eq!(finding(flags, READER, &other), Finding::Differs, "{flags}");
    }
}

#[test]
fn a_list_can_be_read_with_plain_loads() {
    let source = "define i64 @f(i32 %n, ...) {
          %list = alloca ptr
          call void @llvm.va_start(ptr %list)
          %next = load ptr, ptr %list
          %past = getelementptr i8, ptr %next, i32 11
          %even = call ptr @llvm.ptrmask.p0.i32(ptr %past, i32 -8)
          %r = load i64, ptr %even
          ret i64 %r
        }";
    let code = |offset| format!("f: r1:0 = memd(r29+#{offset})\njumpr r31");
    assert_eq!([8, 0].map(|at| finding("-mtriple=hexagon", source, &code(at))), [Finding::Agrees, Finding::Differs]);
}

#[test]
fn a_table_of_labels_is_the_assemblys_own() {
    let source = "@table = constant [2 x ptr] [ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)]
        define i32 @f(i64 %x) {
          %index = and i64 %x, 1
          %at = getelementptr ptr, ptr @table, i64 %index
          %to = load ptr, ptr %at
          indirectbr ptr %to, [label %a, label %b]
        a:
          ret i32 3
        b:
          ret i32 4
        }";
    TARGETS.iter().for_each(|flags| agrees(flags, source));
    let code = "f: andl $1, %edi\njmpq *table(,%rdi,8)\n.La: movl $3, %eax\nretq\n.Lb: movl $4, %eax\nretq\n";
    let tables = [".data\ntable: .quad .La, .Lb", ".data\ntable: .quad .Lb, .La", ""];
    let findings = tables.map(|table| finding("--target sse2", source, &format!("{code}{table}")));
    assert_eq!(findings, [Finding::Agrees, Finding::Differs, Finding::NotRun]);
}
