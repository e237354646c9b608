//! A call of a function that is only declared must be made by both sides, alike.

use crate::running::{tells, verdict};
use crate::support::request;
use whyasm_core::{Finding, Input, check, compile, trace};

const SSE2: &str = "--target sse2";

#[test]
fn a_call_has_its_arguments_and_spoils_registers() {
    let source = "declare i32 @g(i32, i8 signext)
        declare i32 @h(i32, i8 signext)
        define i32 @f(i32 %x, i8 %c) {
          %y = call i32 @g(i32 %x, i8 signext %c)
          %r = add i32 %y, %x
          ret i32 %r
        }";
    let code = "f: pushq %rbx\nmovl %edi, %ebx\nmovsbl %sil, %esi\ncallq g@PLT\naddl %ebx, %eax\npopq %rbx\nretq";
    let mutations = [
        ("callq g", "incl %edi\ncallq g", "argument 1 of @g is 1, not 0"),
        ("movsbl", "movzbl", "argument 2 of @g is not extended to 32 bits"),
        ("callq g", "callq h", "it calls @h where the IR calls @g"),
        ("callq g@PLT", "", "it ends without calling @g"),
        ("callq g@PLT", "callq g\ncallq g", "it calls @g, which the IR does not call here"),
        ("addl %ebx", "addl %edi", "the result is"),
        ("callq g@PLT\naddl %ebx", "movl %edi, -16(%rsp)\ncallq g\naddl -16(%rsp)", "the result is"),
        ("callq g", "pushq %rax\ncallq g", "the stack is not aligned"),
    ];
    tells(SSE2, source, code, &mutations);
    let input = Input { arguments: vec!["5".into(), "-2".into()], ..Input::default() };
    let run = trace(&request(SSE2, source), Some(code), "f", &input).unwrap();
    assert!(run.steps[3].note.as_ref().unwrap().starts_with("It calls @g(5, -2), which is taken to give "));
}

#[test]
fn a_callee_sees_and_changes_memory() {
    let source = "declare void @g()
        define i32 @f(ptr %p) {
          store i32 1, ptr %p
          call void @g()
          %r = load i32, ptr %p
          store i32 2, ptr %p
          ret i32 %r
        }";
    let code =
        "f: pushq %rbx\nmovq %rdi, %rbx\nmovl $1, (%rbx)\ncallq g\nmovl (%rbx), %eax\nmovl $2, (%rbx)\npopq %rbx\nretq";
    let (unstored, cached) = (("movl $1, (%rbx)", ""), ("movl (%rbx), %eax", "movl $1, %eax"));
    tells(
        SSE2,
        source,
        code,
        &[(unstored.0, unstored.1, "when @g is called, memory at %p[0]"), (cached.0, cached.1, "the result is")],
    );
    // What only this function can reach may stay in a register.
    let frugal = code.replace(unstored.0, unstored.1).replace(cached.0, cached.1);
    assert_eq!(verdict(SSE2, &source.replace("(ptr %p)", "(ptr noalias %p)"), &frugal).finding, Finding::Agrees);
}

const ON_THE_STACK: &str = "declare void @g(ptr, ptr)
    define i32 @f(i32 %x) {
      %given = alloca i32
      %taken = alloca i32
      store i32 %x, ptr %given
      call void @g(ptr %given, ptr %taken)
      %r = load i32, ptr %taken
      ret i32 %r
    }";

#[test]
fn a_stack_object_is_found_by_its_pointer() {
    let code = "f: pushq %rax\nmovl %edi, (%rsp)\nmovq %rsp, %rdi\nleaq 4(%rsp), %rsi\ncallq g\nmovl 4(%rsp), %eax\npopq %rcx\nretq";
    let mutations = [
        ("movl %edi, (%rsp)", "", "a stack object that @g can read holds"),
        ("leaq 4(%rsp)", "leaq (%rsp)", "overlaps another"),
        ("leaq 4(%rsp)", "leaq -32(%rsp)", "a part of the stack that the callee may use"),
        ("leaq 4(%rsp)", "leaq 5(%rsp)", "not aligned to 4 bytes"),
        ("movl 4(%rsp)", "movl (%rsp)", "the result is"),
    ];
    tells(SSE2, ON_THE_STACK, code, &mutations);
}

#[test]
fn a_call_that_writes_nothing_may_be_dropped_or_shared() {
    let source = "declare i32 @g(i32) memory(none)
        define i32 @f(i32 %x) {
          %unused = call i32 @g(i32 0)
          %a = call i32 @g(i32 %x)
          %b = call i32 @g(i32 %x)
          %r = add i32 %a, %b
          ret i32 %r
        }";
    let code = "f: pushq %rax\ncallq g\naddl %eax, %eax\npopq %rcx\nretq";
    tells(SSE2, source, code, &[("callq g", "notl %edi\ncallq g", "differs")]);
}

#[test]
fn a_variadic_call_counts_its_vector_registers() {
    let source = "declare void @g(i32, ...)\ndefine void @f(double %x) {\ncall void (i32, ...) @g(i32 1, double %x)\nret void\n}";
    tells(
        SSE2,
        source,
        "f: movl $1, %edi\nmovb $1, %al\njmp g",
        &[("$1, %al", "$0, %al", "0 vector registers, and passes 1")],
    );
}

#[test]
fn a_list_of_arguments_can_be_handed_on() {
    let source = |list: &str| {
        format!(
            "declare void @g(ptr)
            define void @f(i32 %n, ...) {{
              %list = alloca {list}
              call void @llvm.va_start.p0(ptr %list)
              call void @g(ptr %list)
              ret void
            }}"
        )
    };
    let wide = &source("{ i32, i32, ptr, ptr }");
    let code = &compile(&request(SSE2, wide)).assembly;
    tells(SSE2, wide, code, &[("%rdx,", "%rcx,", "a stack object that @g can read holds")]);
    for flags in ["-mtriple=i686-linux-gnu -mattr=+sse2", "--target hexagon"] {
        assert_eq!(check(&request(flags, &source("ptr")), None).verdicts[0].finding, Finding::Agrees, "with {flags}");
    }
}

#[test]
fn a_constant_may_have_a_label_of_the_assemblys_own() {
    let source = "@text = constant [3 x i8] c\"%d\\00\"\ndeclare void @g(ptr)\ndefine void @f() {\ncall void @g(ptr @text)\nret void\n}";
    let mutations = [
        ("%d", "%s", "the data at argument 1 of @g holds 73 00 at offset 1, not 64 00"),
        (".string", "db", "not run"),
        ("jmp g", "mov eax, 010\njmp g", "`010` is octal to GNU's assembler and decimal to NASM"),
    ];
    tells(SSE2, source, "f:\nlea rdi, [rip + mine]\njmp g\nmine: .string \"%d\"", &mutations);
}

#[test]
fn a_call_of_the_c_library_may_become_code() {
    let root =
        "declare float @sqrtf(float)\ndefine float @f(float %x) {\n%r = call float @sqrtf(float %x)\nret float %r\n}";
    tells(SSE2, root, "f: sqrtss %xmm0, %xmm0\nretq", &[("sqrtss", "mulss", "differs")]);
    tells(SSE2, root, "f: jmp sqrtf", &[("sqrtf", "floorf", "differs")]);
    let equal = "declare i32 @memcmp(ptr, ptr, i64)
        define i1 @f(ptr %a, ptr %b) {
          %order = call i32 @memcmp(ptr %a, ptr %b, i64 2)
          %r = icmp eq i32 %order, 0
          ret i1 %r
        }";
    tells(SSE2, equal, "f: movw (%rdi), %ax\ncmpw (%rsi), %ax\nsete %al\nretq", &[("sete", "setbe", "differs")]);
}

#[test]
fn every_family_makes_its_calls() {
    let source = "declare i64 @g(i32, i64, float)
        declare ptr @make(i32)
        declare void @stop(i32) noreturn
        define i64 @f(i32 %x, i64 %y, ptr inreg %callback) {
          %is.bad = icmp eq i32 %x, 1234
          br i1 %is.bad, label %bad, label %good
        bad:
          call void @stop(i32 77)
          unreachable
        good:
          %made = call ptr @make(i32 55)
          store i32 %x, ptr %made
          call void %callback(ptr %made)
          %r = call i64 @g(i32 %x, i64 %y, float 2.0)
          %s = add i64 %r, %y
          ret i64 %s
        }";
    let private = ON_THE_STACK.replace("alloca i32", "alloca i32, addrspace(5)").replace("ptr", "ptr addrspace(5)");
    for flags in
        [SSE2, "-mtriple=i686-linux-gnu -mattr=+sse2", "--target hexagon", "--target gfx900", "--target gfx1100"]
    {
        for source in [source, if flags.contains("gfx") { &private } else { ON_THE_STACK }] {
            let own = check(&request(flags, source), None).verdicts.remove(0);
            assert_eq!(own.finding, Finding::Agrees, "with {flags}, {own}");
        }
        for (old, new, words) in [
            ("i32 77", "i32 78", "of @stop is 78"),
            ("i32 55", "i32 56", "of @make is 56"),
            ("store i32 %x", "store i32 9", "differs"),
        ] {
            let broken = compile(&request(flags, &source.replace(old, new))).assembly;
            let found = verdict(flags, source, &broken).to_string();
            assert!(found.contains(words), "with {flags} and `{new}`, {found}");
        }
    }
}
