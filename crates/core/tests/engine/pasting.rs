//! Text as people paste it gives the code of the clean text, or a message that names the cause.

use crate::pasted_forms::{FORMS, each_line, fenced, prefixed};
use crate::support::{errors, explained, notes, request, set_aside};
use whyasm_core::{DiagnosticKind, Language, Question, Report, Request, compile, examples};
use whyasm_views::export;

const IR: &str = "@\"a b\" = global i32 -1\n\ndefine i32 @f(i32 %a, i32 %b) {\n  %sum = add i32 %a, -7\n  \
                  %v = insertelement <2 x i32> poison, i32 %sum, i32 0\n  %e = extractelement <2 x i32> %v, i32 0\n  \
                  %x = xor i32 %e, %b\n  ret i32 %x\n}\n";

/// The text that each instruction comes from, however it is spaced.
fn origins(report: &Report, source: &str) -> Vec<String> {
    let spans = report.instructions.iter().flat_map(|instruction| &instruction.origins);
    spans.map(|span| span.text(source).split_whitespace().collect()).collect()
}

#[test]
fn every_form_of_every_language_gives_the_clean_code_and_true_places() {
    let example = |title: &str| examples().into_iter().find(|example| example.title == title).unwrap().source;
    let texts = [
        ("sse2", IR.to_owned()),
        ("gfx1010", example("Anchors in machine IR")),
        ("hexagon", example("Duplexes in assembly")),
    ];
    let mut faults = Vec::new();
    for (target, text) in texts {
        let clean = explained(target, &text);
        assert_eq!((&clean.diagnostics[..], &clean.cleaned_source), (&[][..], &None));
        for (name, words, form) in FORMS {
            let pasted = form(&text);
            let report = explained(target, &pasted);
            if report.assembly != clean.assembly || !errors(&report).is_empty() || !notes(&report).contains(words) {
                faults.push(format!("{name} on {target}: {}{}", errors(&report), notes(&report)));
            } else if origins(&report, &pasted) != origins(&clean, &text) {
                faults.push(format!("{name} on {target}: {:?}", origins(&report, &pasted)));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn what_a_word_processor_or_a_web_page_does_to_characters_is_undone() {
    let clean = explained("sse2", IR).assembly;
    for pasted in [
        IR.replace("\"a b\"", "“a b”").replace('-', "−"),
        IR.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        IR.replace("insert", "in\u{200b}sert"),
    ] {
        assert_eq!(explained("sse2", &pasted).assembly, clean, "{pasted}");
    }
    let string = "@s = constant [6 x i8] c\"\u{a0}&lt;\"\n";
    let report = explained("sse2", &fenced(&format!("{string}{IR}")));
    assert_eq!(report.assembly, explained("sse2", &format!("{string}{IR}")).assembly);
}

#[test]
fn a_fault_in_wrapped_code_is_placed_in_the_text_as_pasted() {
    for (name, _, form) in FORMS {
        let pasted = form(&IR.replace("xor", "frobnicate"));
        let report = explained("sse2", &pasted);
        let faults: Vec<_> = report.diagnostics.iter().filter(|found| found.is_error()).collect();
        assert!(
            matches!(faults[..], [fault] if fault.span.unwrap().text(&pasted) == "frobnicate"),
            "{name}: {faults:?}"
        );
    }
}

#[test]
fn a_slip_in_clean_text_is_never_set_aside() {
    for (old, new) in [
        ("define", "defne"),
        ("}\n", "}\nstray\n"),
        ("global", "globl"),
        ("  ret", "}\n  ret"),
        ("  %x", "-  %x"),
        ("  %x", ">  %x"),
        ("  %x", "$  %x"),
    ] {
        let report = explained("sse2", &IR.replace(old, new));
        assert!(!errors(&report).is_empty() && report.cleaned_source.is_none(), "{new}: {:?}", report.diagnostics);
    }
}

#[test]
fn a_slip_is_an_error_at_its_word() {
    let opening = &examples()[0].source;
    let prose = |text: &str| format!("Have a look at this:\n{text}It is the same with -O0.\n");
    let whole = format!("{IR}attributes #0 = {{ nounwind }}\n");
    for (text, word) in [
        (opening.replace("define", "defin"), "defin"),
        (opening.replace("@pair", "pair"), "pair"),
        ("define void @f() {\nentry:\n  br lab{l %end\nend:\n  ret void\n}\n".to_owned(), "lab"),
        (prose(&opening.replace("define", "defin")), "defin"),
        (prose(&IR.replace("@\"a b\"", "g")), "g"),
        (prose(&whole.replace("attributes", "atributes")), "atributes"),
        (fenced(IR) + &fenced("defne void @g() {\n  ret void\n}\n"), "defne"),
        (fenced(IR) + &fenced("h = global i32 7\n"), "h"),
    ] {
        let report = explained("sse2", &text);
        let fault = report.diagnostics.iter().find(|found| found.is_error()).unwrap_or_else(|| panic!("{text}"));
        assert_eq!(
            (fault.kind, fault.span.map(|span| span.text(&text))),
            (DiagnosticKind::Syntax, Some(word)),
            "{text}"
        );
    }
}

#[test]
fn the_report_says_where_text_was_set_aside() {
    let numbered =
        each_line("define void @f() {\n  ret\u{200b} void\n}", |number, line| format!("> {number:2} | {line}"));
    let text = format!("Sam wrote:\r\n{numbered}\nThanks,\nKim\n");
    let report = explained("sse2", &text);
    let parts = ["Sam wrote:", ">  1 |", ">  2 |", "\u{200b}", ">  3 |", "Thanks,", "Kim"];
    assert_eq!((errors(&report), set_aside(&report, &text)), (String::new(), parts.to_vec()));
    for unread in ["Look:\n```c\nint f(int x) { return x; }\n```", IR] {
        assert_eq!(explained("sse2", unread).set_aside, []);
    }
}

#[test]
fn no_function_is_lost_between_sentences_or_marks() {
    let machine = |name: &str| format!("name: {name}\nbody: |\n  bb.0:\n    %0:sreg_32 = S_MOV_B32 5\n");
    let plain = |name: &str| format!("define void @{name}() {{\n  br label %end\nend:\n  ret void\n}}\n");
    for text in [
        format!("These two differ:\n\n{}...\n---\n{}...\n", machine("a"), machine("b")),
        format!("---\n{}...\nAnd this is the other one.\n---\n{}", machine("a"), machine("b")),
        each_line(&plain("a"), |number, line| format!("{number} {line}")) + &plain("b"),
        prefixed("10:00:01 ", &plain("a")) + &plain("b"),
        format!("Out[1]: {}\nIn [2]: show(b)\nOut[2]: {}", plain("a"), plain("b")),
        format!("{}It becomes:\n\tmovl %edi, %eax\n\tretq\n\n{}", plain("a"), plain("b")),
    ] {
        let report = explained("gfx1010", &text);
        let names: Vec<_> = report.functions.iter().map(|function| function.name.as_str()).collect();
        assert_eq!((errors(&report).as_str(), &names[..]), ("", &["a", "b"][..]), "{text}");
    }
    let unparted = explained("gfx1010", &(machine("a") + &machine("b")));
    assert!(errors(&unparted).contains("a second `name`"), "{}", errors(&unparted));
}

#[test]
fn questions_checks_and_exports_see_the_code_within() {
    let pasted = prefixed("> ", &fenced(IR));
    let asked = request("--explain --target gfx900", &pasted);
    let at = pasted.find(">   %x = xor").unwrap() as u32;
    let question = Some(Question::WhyNot { rule: "amdgpu.mul64".to_owned(), at });
    assert!(compile(&Request { question, ..asked.clone() }).why_not.unwrap().reason.contains("xor"));
    assert_eq!(whyasm_core::check(&asked, None).verdicts[0].finding, whyasm_core::Finding::Agrees);
    assert!(export::lit_test(&asked, &compile(&asked)).contains(IR));
}

#[test]
fn each_version_of_a_function_is_lowered() {
    let declared = "%t = type { i8 }\n@g = global i8 0\ndeclare void @other()\n";
    let dump = |pass: &str, operation: &str| {
        format!(
            "*** IR Dump After {pass} ***\n{declared}define i32 @f(i32 %a, i32 %b) {{\n  %r = {operation} i32 %a, %b\n  ret i32 %r\n}}\n"
        )
    };
    let machine = "# *** IR Dump After Selection ***:\n# Machine code for function f: IsSSA\n  %0:gr32 = COPY $edi\n";
    let report = explained("sse2", &(dump("One", "and") + &dump("Two", "or") + &dump("Three", "xor") + machine));
    assert_eq!(errors(&report), "");
    assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["f", "f.2", "f.3"]);
    assert!(["andl", "orl", "xorl"].iter().all(|name| report.assembly.contains(name)));
    assert!(notes(&report).contains("`@f.2`") && notes(&report).contains("pass dumps"), "{}", notes(&report));
}

#[test]
fn what_is_not_declared_is_taken_to_be_external() {
    let body = "define i32 @f() {\n  %a = load i32, ptr @count\n  %r = call i32 @g(i32 %a)\n  ret i32 %r\n}\n";
    for target in ["sse2", "hexagon"] {
        let report = explained(target, body);
        assert_eq!(
            report.assembly,
            explained(target, &format!("@count = external global i32\ndeclare i32 @g(i32)\n{body}")).assembly
        );
        assert!(notes(&report).contains("`@count`, `@g`"), "{}", notes(&report));
    }
}

#[test]
fn the_ir_of_llvm_3_9_is_that_of_today() {
    let old = "%pair = type { i32, i32 }\ndeclare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i32, i1)\n\
        declare void @llvm.lifetime.start(i64, i8*)\n\
        define void @f(%pair* byval, i8*) {\n; <label>:2:\n  %3 = bitcast %pair* %0 to i8*\n  \
        call void @llvm.lifetime.start(i64 8, i8* %3)\n  \
        call void @llvm.memcpy.p0i8.p0i8.i64(i8* %1, i8* %3, i64 8, i32 4, i1 false)\n  ret void\n}\n";
    let new = "define void @f(ptr byval({ i32, i32 }) %0, ptr %1) {\n  \
        call void @llvm.memcpy(ptr align 4 %1, ptr align 4 %0, i64 8, i1 false)\n  ret void\n}\n";
    let report = explained("sse2", old);
    assert_eq!((errors(&report), report.assembly), (String::new(), explained("sse2", new).assembly));
}

#[test]
fn reductions_are_known_by_their_old_names() {
    let calling = |name: &str| {
        format!("define i32 @f(<4 x i32> %v) {{\n  %r = call i32 @llvm.{name}(<4 x i32> %v)\n  ret i32 %r\n}}")
    };
    let today = explained("sse2", &calling("vector.reduce.add.v4i32")).assembly;
    for old in ["experimental.vector.reduce.add.v4i32", "experimental.vector.reduce.add.i32.v4i32"] {
        assert!(today.contains("paddd") && explained("sse2", &calling(old)).assembly == today, "{old}");
    }
}

#[test]
fn another_architectures_machine_code_is_named_as_such() {
    let machine_ir = "---\nname: f\nbody: |\n  bb.0:\n    %0:gr32 = COPY $edi\n    RET 0\n...\n";
    let report = explained("gfx900", machine_ir);
    assert!(errors(&report).contains("`$edi`") && !report.assembly.contains("COPY"), "{}", errors(&report));
    let named = Request { language: Some(Language::Asm), ..request("", "f:\n\tmovl %edi, %eax\n\tretq\n") };
    assert!(matches!(&compile(&named).diagnostics[..], [only] if only.message.contains("check --asm")));
}

#[test]
fn another_language_gets_one_error_with_the_way_forward() {
    for (text, way) in [
        ("int twice(int x) { return 2 * x; }", "-emit-llvm"),
        ("#include <stdio.h>\n#define N 3\nint main() {\n  puts(\"a@b\");\n}", "-emit-llvm"),
        ("Look:\n```c\nint f(int x) { return x; }\n```", "-emit-llvm"),
        ("#[no_mangle]\npub extern \"C\" fn twice(x: i32) -> i32 { 2 * x }", "llvm-ir"),
        ("BC\u{fffd}\u{fffd}5\x14\0\0", "llvm-dis"),
        ("\x7fELF\x02\x01\x01\0\0", "binary file"),
        ("func.func @f() {\n  return\n}", "mlir-translate"),
        (
            "#include <math.h>\n/**\n * @return void\n */\nvoid f(float *p, int n) {\n  p[0] = (float)n %m;\n}",
            "-emit-llvm",
        ),
        ("func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}", "mlir-translate"),
        ("# Machine code for function f: IsSSA\nbb.0:\n  %1:_(s32) = G_CONSTANT i32 0\n", "-stop-before"),
        ("f:\n  add eax, dword ptr [rdi]\n  call void g<float>(float)@PLT\n  ret\n", "check --asm"),
        ("Disassembly of section .text:\n0000 <f>:\n   0: 8d 04 37\tleal (%rdi,%rsi), %eax\n", "check --asm"),
        ("f:\n\tleal (%rdi,%rsi), %eax\n\tretq\n", "check --asm"),
    ] {
        let found = compile(&request("", text)).diagnostics;
        assert!(matches!(&found[..], [only] if only.is_error() && only.message.contains(way)), "{text}: {found:?}");
    }
}

#[test]
fn a_function_for_another_family_names_the_targets_that_take_it() {
    for source in [
        "define i32 @f() {\n  %i = call i32 @llvm.amdgcn.workitem.id.x()\n  ret i32 %i\n}",
        "define amdgpu_kernel void @f() {\n  ret void\n}",
    ] {
        let fault = explained("avx2", source).diagnostics.remove(0);
        assert!(
            fault.kind == DiagnosticKind::Target && fault.message.ends_with("gfx900, gfx1010, gfx1100"),
            "{fault:?}"
        );
    }
    let unknown = explained("avx2", "define void @f() {\n  call void @llvm.amdgcn.no.such()\n  ret void\n}");
    assert!(!errors(&unknown).contains("gfx900"), "{}", errors(&unknown));
}

#[test]
fn each_run_line_is_a_target_to_choose() {
    let header = "; RUN: opt -S < %s | FileCheck %s\n; RUN: llc < %s -mattr=+avx2 | FileCheck %s\n\
                  ; RUN: opt -S < %s | llc -mtriple=amdgcn-amd-amdhsa \\\n; RUN:   -mcpu=gfx1100 | FileCheck %s\n";
    let asked = |run_line| compile(&Request { run_line, ..request("", &format!("{header}{IR}")) });
    assert_eq!(asked(None).run_lines, ["-mattr=+avx2", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100"]);
    assert_eq!([None, Some(0)].map(|line| asked(line).target), ["x86-64 AVX2"; 2]);
    assert!(asked(Some(1)).target.contains("gfx1100"));
    assert!(errors(&asked(Some(2))).contains("2 RUN lines"));
}
