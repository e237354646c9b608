//! Inputs are steered to every part of the code, and a verdict says what they did not reach.

use crate::judging::Sample;
use crate::running::{tells, verdict};
use crate::support::request;
use whyasm_core::{Finding, compile};

const SSE2: &str = "--target sse2";
const NEXT: &str = "define i32 @f(i32 %x) {\n%r = add i32 %x, 1\nret i32 %r\n}";

#[test]
fn a_verdict_names_the_lines_that_never_ran() {
    let whole = verdict(SSE2, NEXT, "f: leal 1(%rdi), %eax\nretq");
    assert!(whole.detail.ends_with("inputs; every instruction ran"), "{whole}");
    let part =
        verdict(SSE2, NEXT, "f: xorl %eax, %eax\njne .Lnever\nleal 1(%rdi), %eax\nretq\n.Lnever:\nincl %eax\nretq");
    assert!(
        part.detail.ends_with("4 of 6 instructions ran (never lines 6-7), and the branch did not go both ways"),
        "{part}"
    );
    assert_eq!(part.coverage.unwrap().never_run.as_slice(), std::slice::from_ref(&(5..7)));
}

#[test]
fn a_path_that_one_input_in_billions_takes_is_found() {
    let needles = [
        (SSE2, "f: leal 1(%rdi), %eax\naddl $77777, %edi\ncmpl $305419896, %edi\njne .L1\nincl %eax\n.L1: retq"),
        (SSE2, "f: leal 1(%rdi), %eax\ncmpl $-19088744, %edi\ncmovel %edi, %eax\nretq"),
        ("--target hexagon", "f: p0 = cmp.eq(r0,##305419896)\nif (!p0) r0 = add(r0,#1)\njumpr r31"),
        (
            "--target gfx900",
            "f: s_waitcnt 0\nv_cmp_ne_u32_e32 vcc, 0x12345678, v0\nv_addc_co_u32_e32 v0, vcc, 0, v0, vcc\ns_setpc_b64 s[30:31]",
        ),
    ];
    for (flags, assembly) in needles {
        assert_eq!(verdict(flags, NEXT, assembly).finding, Finding::Differs, "{assembly}");
    }
    let loaded = "define i32 @f(ptr %p) {\n%x = load i32, ptr %p\nret i32 %x\n}";
    let found = verdict(SSE2, loaded, "f: movl (%rdi), %eax\ncmpl $123456789, %eax\njne .L1\nincl %eax\n.L1: retq");
    assert_eq!(found.input.unwrap().memory, ["0x75bcd15"]);
}

#[test]
fn one_edited_entry_of_a_large_table_is_found() {
    let entries: Vec<_> = (0..5000).map(|number| format!("i32 {}", 7 * number)).collect();
    let reading = |index: &str| {
        format!(
            "@table = constant [5000 x i32] [{}]
            define i32 @f(i64 %x) {{\n%at = getelementptr i32, ptr @table, i64 {index}\n%r = load i32, ptr %at\nret i32 %r\n}}",
            entries.join(", ")
        )
    };
    let edited =
        |source: &str| verdict(SSE2, source, &compile(&request(SSE2, source)).assembly.replace("\t23331", "\t1"));
    assert_eq!(edited(&reading("%x")).detail, "the result is 1, not 23331; with %x = 3333");
    assert!(
        edited(&reading("5")).to_string().contains("not run: the assembly's data at @table + 13332 is not the IR's")
    );
}

#[test]
fn a_variable_need_not_hold_what_it_started_with() {
    let source = "@count = global i32 0\ndefine i32 @f() {\n%r = load i32, ptr @count\nret i32 %r\n}";
    tells(SSE2, source, "f: movl count(%rip), %eax\nretq", &[("count(%rip)", "$0", "with @count holding ")]);
}

/// Sums floats in any order, 64 at a time and then one by one.
const SUM: &str = "define float @f(ptr %p, i64 %n, float %first) {
    entry:
      %blocks = and i64 %n, -64
      br label %wide
    wide:
      %i = phi i64 [ 0, %entry ], [ %i.next, %block ]
      %sums = phi <64 x float> [ zeroinitializer, %entry ], [ %sums.next, %block ]
      %has.block = icmp ult i64 %i, %blocks
      br i1 %has.block, label %block, label %middle
    block:
      %at = getelementptr float, ptr %p, i64 %i
      %row = load <64 x float>, ptr %at, align 4
      %sums.next = fadd reassoc <64 x float> %sums, %row
      %i.next = add i64 %i, 64
      br label %wide
    middle:
      %start = call reassoc float @llvm.vector.reduce.fadd(float %first, <64 x float> %sums)
      br label %narrow
    narrow:
      %j = phi i64 [ %blocks, %middle ], [ %j.next, %one ]
      %sum = phi float [ %start, %middle ], [ %sum.next, %one ]
      %has.one = icmp ult i64 %j, %n
      br i1 %has.one, label %one, label %done
    one:
      %here = getelementptr float, ptr %p, i64 %j
      %x = load float, ptr %here
      %sum.next = fadd reassoc float %sum, %x
      %j.next = add i64 %j, 1
      br label %narrow
    done:
      ret float %sum
    }";

#[test]
fn each_addition_of_a_vector_loop_and_its_remainder_counts() {
    let assembly = compile(&request("--target avx2", SUM)).assembly;
    let right = verdict("--target avx2", SUM, &assembly);
    assert!(right.detail.ends_with("every instruction ran, and every branch went both ways"), "{right}");
    let additions: Vec<_> = assembly.match_indices("\tvadd").map(|found| found.0).collect();
    assert!(additions.len() > 16);
    for at in additions {
        let broken = [&assembly[..at], "\tvsub", &assembly[at + 5..]].concat();
        assert_eq!(verdict("--target avx2", SUM, &broken).finding, Finding::Differs, "{broken}");
    }
}

#[test]
fn a_loop_between_two_pointers_runs() {
    let source = r#"define i32 @f(ptr %begin, ptr %end) {
        entry:
          br label %test
        test:
          %p = phi ptr [ %begin, %entry ], [ %p.next, %body ]
          %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
          %is.done = icmp eq ptr %p, %end
          br i1 %is.done, label %done, label %body
        body:
          %x = load i32, ptr %p, !tbaa !0
          %sum.next = add i32 %sum, %x
          %p.next = getelementptr i8, ptr %p, i64 12
          br label %test
        done:
          ret i32 %sum
        }
        !0 = !{}"#;
    let code =
        "f: xorl %eax, %eax\n.L1: cmpq %rsi, %rdi\nje .L2\naddl (%rdi), %eax\naddq $12, %rdi\njmp .L1\n.L2: retq";
    tells(SSE2, source, code, &[("addl", "orl", "%end = %begin + ")]);
}

#[test]
fn each_field_of_a_struct_gets_a_value_of_its_type() {
    let source = "define i8 @f(ptr %slice) {
        %data = load ptr, ptr %slice
        %place = getelementptr i8, ptr %slice, i64 8
        %index = load i64, ptr %place
        %at = getelementptr inbounds i8, ptr %data, i64 %index
        %r = load i8, ptr %at
        ret i8 %r
    }";
    let code = "f: movq (%rdi), %rax\naddq 8(%rdi), %rax\nmovb (%rax), %al\nretq";
    tells(SSE2, source, code, &[("addq", "subq", "differs")]);
}

#[test]
fn two_pointers_in_a_struct_bound_an_array() {
    let source = "define i32 @f(ptr %vector) {
        %begin = load ptr, ptr %vector
        %second = getelementptr i8, ptr %vector, i64 8
        %end = load ptr, ptr %second
        %third = getelementptr i32, ptr %begin, i64 3
        %has.three = icmp eq ptr %third, %end
        %first = load i32, ptr %begin
        %r = select i1 %has.three, i32 %first, i32 0
        ret i32 %r
    }";
    let code =
        "f: movq (%rdi), %rcx\nleaq 12(%rcx), %rdx\nxorl %eax, %eax\ncmpq 8(%rdi), %rdx\ncmovel (%rcx), %eax\nretq";
    tells(SSE2, source, code, &[("cmovel (", "cmovel 4(", "differs")]);
}

#[test]
fn every_case_of_a_jump_table_runs() {
    let cases: String = (0..60).map(|case| format!("i32 {}, label %c{case}\n", 70000 + case)).collect();
    let blocks: String =
        (0..60).map(|case| format!("c{case}:\nstore volatile i32 {case}, ptr %p\nret void\n")).collect();
    let source = format!(
        "define void @f(i32 %x, ptr %p) {{\nswitch i32 %x, label %other [{cases}]\n{blocks}other:\nret void\n}}"
    );
    let found = verdict(SSE2, &source, &compile(&request(SSE2, &source)).assembly);
    assert!(found.detail.contains("every instruction ran"), "{found}");
}

#[test]
fn pointers_are_tried_a_few_elements_apart() {
    let source = "define void @f(ptr %to, ptr %from) {\ncall void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)\nret void\n}";
    let (whole, forwards) = (
        "movw (%rsi), %ax\nmovw %ax, (%rdi)",
        "movb (%rsi), %al\nmovb %al, (%rdi)\nmovb 1(%rsi), %al\nmovb %al, 1(%rdi)",
    );
    tells(
        SSE2,
        source,
        &format!("f: {whole}\nretq"),
        &[(whole, forwards, "%to = %from + 1"), (whole, "movl $2, %edx\njmp memcpy", "overlap")],
    );
}

#[test]
fn an_input_that_stores_only_poison_does_not_count() {
    let source = "define void @f(ptr %p, i32 %x) {\n%r = shl i32 %x, 32\nstore i32 %r, ptr %p\nret void\n}";
    assert_eq!(
        verdict(SSE2, source, "f: retq").to_string(),
        "@f: not run: every result is poison, or left open by the IR"
    );
}

#[test]
fn slow_code_is_not_wrong() {
    let counting = "f: movl $1, %eax\n.L1: subl $1, %edi\njb .L2\nincl %eax\njmp .L1\n.L2: retq";
    assert!(verdict(SSE2, NEXT, counting).to_string().contains("not run: it has not returned after"));
}

#[test]
fn a_loop_that_misses_its_end_differs_by_what_it_stores() {
    let source = "define void @f(ptr %p) {\nstore i64 0, ptr %p, align 4\nret void\n}";
    let right = "f: xorl %eax, %eax\n.L1: movl $0, (%rdi,%rax)\naddq $4, %rax\ncmpq $8, %rax\njne .L1\nretq";
    tells(SSE2, source, right, &[("$8", "$9", "where the IR writes nothing")]);
    // What the IR overwrites may hold anything until then.
    let slow = "f: movl $7, (%rdi)\nxorl %eax, %eax\n.L1: incl %eax\njne .L1\nmovq $0, (%rdi)\nretq";
    assert_eq!(verdict(SSE2, source, slow).finding, Finding::NotRun);
}

#[test]
fn a_loop_that_steps_over_its_end_is_tried_where_it_does_not() {
    let source = "define i64 @f(i64 range(i64 1, 1000) %n) {\nret i64 %n\n}";
    let right = "f: xorl %eax, %eax\nxorl %ecx, %ecx\n.L1: incq %rax\naddq $1, %rcx\ncmpq %rcx, %rdi\njne .L1\nretq";
    tells(SSE2, source, right, &[("$1,", "$571,", "the result is 1, not 571")]);
}

#[test]
fn the_low_half_of_a_pointer_does_not_pass_for_a_small_number() {
    let source = "define i1 @f(ptr %p) {\nret i1 false\n}";
    tells(SSE2, source, "f: xorl %edi, %edi\ncmpl $1000, %edi\nsetg %al\nretq", &[("xorl %edi, %edi", "", "differs")]);
}

#[test]
fn hexagon_compares_a_new_value_with_minus_one() {
    let source = "define i32 @f(i32 %x) {\n%c = icmp eq i32 %x, -2\n%r = zext i1 %c to i32\nret i32 %r\n}";
    let right = "f: { r1 = add(r0,#1); r0 = #0; if (!cmp.eq(r1.new,#-1)) jump:t .L1 }\nr0 = #1\n.L1: jumpr r31";
    tells("--target hexagon", source, right, &[("#-1", "#31", "differs")]);
}

#[test]
fn the_wrong_function_of_a_quad_differs() {
    let source = "define fp128 @f(fp128 %x) {\n%r = call fp128 @llvm.sin.f128(fp128 %x)\nret fp128 %r\n}";
    tells(SSE2, source, "f: jmp sinf128", &[("sin", "cos", "differs")]);
}

#[test]
fn an_atomic_change_by_poison_may_leave_anything() {
    for action in ["or", "and", "xor", "nand", "umax", "add"] {
        let source = format!(
            "define i32 @f(ptr %p) {{\n%x = shl i32 1, 32\n%r = atomicrmw {action} ptr %p, i32 %x seq_cst\nret i32 %r\n}}"
        );
        tells(SSE2, &source, "f: movl $6, %eax\nxchgl %eax, (%rdi)\nretq", &[("xchgl", "movl", "differs")]);
    }
}

#[test]
fn a_quotient_that_may_be_regrouped_may_go_by_a_reciprocal() {
    let source = "define float @f(float %x, float %y) {\n%r = fdiv reassoc float %x, %y\nret float %r\n}";
    let right = "f: rcpss %xmm1, %xmm1\nmulss %xmm1, %xmm0\nretq";
    tells(SSE2, source, right, &[("mulss", "addss", "differs")]);
}

#[test]
fn a_thread_local_needs_its_segment() {
    let source = "@t = thread_local global i32 0\ndefine i32 @f() {\n%r = load i32, ptr @t\nret i32 %r\n}";
    tells(
        SSE2,
        source,
        "f: movl %fs:t@TPOFF, %eax\nretq",
        &[("%fs:", "", "differs"), ("%fs:t@TPOFF", "t(%rip)", "is thread-local")],
    );
}

#[test]
fn edited_data_counts_when_it_is_passed_or_returned() {
    for (work, words) in
        [("call void @g(ptr @text)", "@g is given data that is not the IR's, at @text + 1"), ("", "not run")]
    {
        let source = format!(
            "@text = constant [2 x i8] c\"ab\"\ndeclare void @g(ptr)\ndefine ptr @f() {{\n{work}\nret ptr @text\n}}"
        );
        tells(SSE2, &source, &compile(&request(SSE2, &source)).assembly, &[("\"ab\"", "\"ax\"", words)]);
    }
}

#[test]
fn the_waves_of_a_group_run_in_several_orders() {
    let ir = r#"@row = internal addrspace(3) global [96 x i32] poison
        define amdgpu_kernel void @f(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="96,96" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %own = getelementptr i32, ptr addrspace(3) @row, i32 %id
          store i32 %id, ptr addrspace(3) %own
          call void @llvm.amdgcn.s.barrier()
          %first = load i32, ptr addrspace(3) @row
          call void @llvm.amdgcn.s.barrier()
          store i32 7, ptr addrspace(3) %own
          %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %first, ptr addrspace(1) %place
          ret void
        }"#;
    let assembly = &compile(&request("--target gfx1010", ir)).assembly;
    let sample = Sample { flags: "gfx1010", ir, assembly };
    sample.tells(&[("s_barrier", "s_nop 0", "when the waves run in the order")]);
    let (before, after) = assembly.rsplit_once("s_barrier").unwrap();
    assert_eq!(sample.verdict(&[before, after].concat()).finding, Finding::Differs);
}
