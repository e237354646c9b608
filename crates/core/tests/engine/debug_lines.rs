//! `!dbg` gives each instruction its line of the source, and reasons the source's names.

use crate::support::{explained, request};
use whyasm_core::{Report, Request, compile};

const SOURCE: &str = r#"define i32 @f(ptr %0, i64 %1, i32 %2) !dbg !3 {
    #dbg_value(ptr %0, !10, !DIExpression(), !20)
    #dbg_value(i64 %1, !11, !DIExpression(), !20)
    #dbg_value(i32 %2, !12, !DIExpression(), !20)
  %4 = getelementptr i32, ptr %0, i64 %1, !dbg !21
  %5 = load volatile i32, ptr %4, !dbg !21, !tbaa !0
    #dbg_value(i32 %5, !13, !DIExpression(), !20)
  %6 = mul i32 %5, %5, !dbg !22
    #dbg_value(i32 %6, !14, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !20)
  %7 = xor i32 %6, %2, !dbg !23
    #dbg_value(i32 %7, !12, !DIExpression(), !20)
  ret i32 %7, !dbg !20
}
!0 = !{}
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !DIFile(filename: "square.h", directory: "/")
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 2)
!4 = distinct !DISubprogram(name: "square", scope: !2, file: !2, line: 90)
!5 = distinct !DILexicalBlock(scope: !3, file: !1, line: 3, column: 1)
!10 = !DILocalVariable(name: "table", arg: 1, scope: !3, file: !1, line: 2)
!11 = !DILocalVariable(name: "at", arg: 2, scope: !3, file: !1, line: 2)
!12 = !DILocalVariable(name: "hash", arg: 3, scope: !3, file: !1, line: 2)
!13 = !DILocalVariable(name: "__x", arg: 1, scope: !4, file: !2, line: 90)
!14 = !DILocalVariable(name: "one_more", scope: !3, file: !1, line: 4)
!20 = !DILocation(line: 0, scope: !3)
!21 = !DILocation(line: 3, column: 9, scope: !5)
!22 = !DILocation(line: 91, column: 3, scope: !4, inlinedAt: !24)
!23 = !DILocation(line: 5, column: 8, scope: !3)
!24 = distinct !DILocation(line: 4, column: 7, scope: !3)
"#;

/// Each instruction's mnemonic, with its line from 1.
fn lines(report: &Report) -> Vec<(&str, Option<u32>)> {
    let assembly: Vec<_> = report.assembly.lines().collect();
    let of = |it: &whyasm_core::Instruction| {
        let line = it.origins.last().and_then(|&origin| report.source_line(origin));
        (assembly[it.line as usize].split_whitespace().next().unwrap(), line.map(|line| line.line + 1))
    };
    report.instructions.iter().map(of).collect()
}

fn reasons(report: &Report) -> String {
    report.instructions.iter().map(|it| format!("{}: {}\n", it.caption, it.why)).collect()
}

#[test]
fn code_of_a_header_has_the_line_of_its_call_and_line_0_is_none() {
    let quoted: String = SOURCE.lines().map(|line| format!("> {line}\r\n")).collect();
    for text in [SOURCE, &quoted] {
        let report = explained("sse2", text);
        assert_eq!(lines(&report), [("movl", Some(3)), ("imull", Some(4)), ("xorl", Some(5)), ("retq", None)]);
        assert_eq!(report.source_line(report.functions[0].span).map(|it| (&*it.file, it.line)), Some(("f.c", 1)));
        assert_eq!(report.source_lines[3].span.text(text), "%6 = mul i32 %5, %5");
    }
}

#[test]
fn reasons_have_the_names_of_the_functions_own_variables_in_either_form_of_record() {
    let as_call = |line: &str| match line.trim().strip_prefix("#dbg_value(") {
        Some(rest) => format!(
            "  call void @llvm.dbg.value(metadata {}), !dbg !20\n",
            rest.trim_end_matches(", !20)").replace(", !", ", metadata !")
        ),
        None => format!("{line}\n"),
    };
    let old =
        SOURCE.lines().map(as_call).collect::<String>() + "declare void @llvm.dbg.value(metadata, metadata, metadata)";
    for text in [SOURCE, &old] {
        let said = reasons(&explained("sse2", text));
        // Two values of one variable must be told apart.
        for piece in ["from table[at]", "`hash` (%7) = %6 (line 8) ^ `hash` (%2)", "return `hash`:"] {
            assert!(said.contains(piece), "{piece}\n{said}");
        }
        assert!(!said.contains("__x") && !said.contains("one_more"), "{said}");
    }
}

#[test]
fn a_variable_in_memory_names_its_slot_and_its_loads_but_not_a_load_of_a_part() {
    let source = r#"declare void @g(ptr)
define i64 @f() !dbg !3 {
  %1 = alloca i64
    #dbg_declare(ptr %1, !4, !DIExpression(), !5)
  call void @g(ptr %1), !dbg !5
  %2 = load volatile i64, ptr %1
  %3 = load volatile i32, ptr %1
  ret i64 %2
}
!1 = !DIFile(filename: "f.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", file: !1, line: 2)
!4 = !DILocalVariable(name: "count", scope: !3, file: !1, line: 3)
!5 = !DILocation(line: 3, scope: !3)
"#;
    let said = reasons(&explained("sse2", source));
    for piece in [
        "with `&count` (%1)",
        "`count` (%2) from the stack variable `count` (%1)",
        "%3 (line 7) from the stack variable `count`",
    ] {
        assert!(said.contains(piece), "{piece}\n{said}");
    }
    assert!(!said.contains("address of `&"), "{said}");
}

#[test]
fn debug_information_changes_no_code_however_it_is_broken() {
    let plain = compile(&request("--target sse2", SOURCE)).assembly;
    let breaks = [
        ("line: 4, column: 7, scope: !3", "inlinedAt: !22"),
        ("line: 3,", "line: 99999999999,"),
        ("file: !1", "file: !77"),
        ("\"f.c\"", "null"),
    ];
    for (old, new) in breaks {
        let report = compile(&Request { explain: true, ..request("--target sse2", &SOURCE.replace(old, new)) });
        assert_eq!(report.assembly, plain, "{new}");
    }
}

#[test]
fn an_instruction_does_not_get_the_lines_of_others_that_share_its_constants() {
    let report = explained("sse2", include_str!("../../../clang/showcase/largest.c.ll"));
    for instruction in &report.instructions {
        let mut lines: Vec<_> =
            instruction.origins.iter().filter_map(|&it| Some(report.source_line(it)?.line)).collect();
        lines.dedup();
        assert!(lines.len() <= 1 && instruction.origins.len() <= 2, "{}", instruction.why);
    }
}

#[test]
fn the_file_that_was_compiled_is_the_units_wherever_its_functions_stand() {
    let header_first =
        "define void @h() !dbg !4 {\n  ret void\n}\n".to_owned() + &SOURCE.replace("f.c", r"src/\C3\A4.c");
    for unit in [r"src/\C3\A4.c", r"/home/src/\C3\A4.c", r"\C3\A4.c", r"src/\C3\A4.c/@/crate.0"] {
        let unit = format!("!8 = distinct !DICompileUnit(file: !9)\n!9 = !DIFile(filename: \"{unit}\")\n");
        let report = explained("sse2", &(header_first.clone() + &unit));
        assert_eq!((&*report.source_file, &*report.source_lines[0].file), ("src/ä.c", "square.h"), "{unit}");
    }
}

#[test]
fn an_inlined_functions_variable_is_named_unless_the_function_has_one_of_that_name() {
    let inlined =
        |name: &str| reasons(&explained("sse2", &SOURCE.replace("file: !2", "file: !1").replace("__x", name)));
    assert!(inlined(r"gr\C3\B6\C3\9Fe").contains("`größe` (%5)"));
    assert!(!inlined("at").contains("`at` (%5)"));
}
