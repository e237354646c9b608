//! Hexagon's packets, pasted and compiled. The bytes are those of `llvm-mc` 22.

use crate::support::{errors, in_repository, ir_files, reasons, request};
use whyasm_core::{Language, Outcome, Report, compile};

const DUPLEX: &str = "hexagon.duplex.form";

fn assembled(flags: &str, source: &str) -> Report {
    compile(&request(&format!("--explain -x asm {flags}"), source))
}

/// Each packet's words.
fn words(report: &Report) -> String {
    let packet = |bytes: &str| {
        let bytes: Vec<_> = bytes.trim_end_matches(']').split(',').map(|byte| &byte[2..]).collect();
        bytes.chunks(4).map(|word| word.iter().rev().copied().collect::<String>()).collect::<Vec<_>>().join(" ")
    };
    report
        .assembly
        .lines()
        .filter_map(|line| line.split_once("encoding: ["))
        .map(|(_, bytes)| packet(bytes))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn packets_have_the_bytes_of_the_assembler() {
    for line in include_str!("packets.txt").lines().filter(|line| !line.starts_with("//")) {
        let (expected, source) = line.split_once(" | ").unwrap();
        let report = assembled("", source);
        assert_eq!((errors(&report), words(&report)), (String::new(), expected.to_owned()), "{source}");
    }
}

#[test]
fn a_pair_that_is_no_duplex_says_why() {
    for (source, reason) in [
        ("{ r8 = #1; r1 = #2 }", "r8 is outside r0-r7 and r16-r23"),
        ("{ r0 = memw(r1+#64); r2 = r3 }", "offset 64 is past #u4:2"),
        ("{ r0 = memw(r29+#128); r2 = r3 }", "offset 128 is past #u5:2"),
        ("{ r0 = #1000; r1 = #2 }", "1000 is past #u6, and pairing never adds an extender"),
        ("{ r0 = add(r1,r2); r3 = #2 }", "r1 is not the result's register, r0"),
        ("{ r0 = mpyi(r1,r2); r3 = #2 }", "has no sub-instruction form"),
        ("{ memb(r2+#1) = #1; memw(r0+#0) = r1 }", "two stores may not swap"),
        ("{ memw(r0+#0) = r1; r2 = memw(r3+#0) }:mem_noshuf", "a store in slot 1 needs a store in slot 0"),
        ("{ r0 = memw(r1+##4); r2 = #1 }", "would have an extender in slot 0"),
        ("{ r0 = #1; r1 = #2; r8 = memw(r9+#0) }", "the duplex takes both"),
    ] {
        let report = assembled("", source);
        let rejected = reasons(&report, DUPLEX, Outcome::Rejected);
        assert!(rejected.iter().any(|found| found.contains(reason)), "{source}: {rejected:?}");
        assert_eq!(reasons(&report, DUPLEX, Outcome::Fired), [""; 0], "{source}");
    }
}

#[test]
fn the_size_is_told_with_and_without_duplexes() {
    let source = "f:\n{ r0 = #1\n  jumpr r31 }";
    let report = compile(&request("", source));
    assert!(report.language == Language::Asm && report.assembly.ends_with("// 4 bytes, 8 without duplexes\n"));
    assert_eq!(words(&assembled(&format!("--disable-rule {DUPLEX}"), source)), "78004020 529fc000");
}

#[test]
fn an_illegal_packet_says_why_and_the_others_come_out() {
    for (source, marked, reason) in [
        ("{ r1:0 = #1; r1 = #2 }", "r1 = #2", "writes r1, as `r1:0 = combine(#0,#1)` does"),
        ("{ if (p1.new) r0 = #1 }", "if (p1.new) r0 = #1", "nothing in its packet writes p1"),
        ("{ memw(r0) = r1.new; r1:0 = #1 }", "memw(r0) = r1.new", "only a single word"),
        ("{ r0 = asl(r0,#1); r1 = asl(r1,#1); r2 = asl(r2,#1) }", "{", "can run only in slot 2 or 3"),
        ("{ r8 = ##1; r9 = ##2; r10 = #3 }", "{", "this takes 5, counting constant extenders"),
        ("{ jumpr r31 }:endloop0", "jumpr r31", "the end of a loop"),
        ("{ r0 = memw(r1+#2) }", "r0 = memw(r1+#2)", "2 is not a multiple of 4"),
        ("{ v0 = v1 }", "v0 = v1", "HVX is not supported"),
        ("{ r0 = #1", "{", "has no `}`"),
    ] {
        let source = format!("{source}\n{{ nop }}");
        let report = assembled("", &source);
        let [fault] = &report.diagnostics[..] else { panic!("{source}: {:?}", report.diagnostics) };
        assert!(fault.message.contains(reason) && fault.span.unwrap().text(&source).starts_with(marked), "{fault:?}");
        assert_eq!(words(&report), "7f00c000");
    }
    assert!(errors(&assembled("-mcpu=hexagonv60", "r1:0 = dfadd(r1:0,r3:2)")).contains("needs Hexagon v66"));
    assert!(errors(&assembled("-mcpu=hexagonv55", "if (p0) jumpr:t r1")).contains("needs Hexagon v60"));
}

#[test]
fn a_branch_that_cannot_reach_its_label_gets_an_extender() {
    let far = |packets| format!("{{ p0 = cmp.eq(r0,#0); if (p0.new) jump:nt .L }}\n{}.L: nop", "nop\n".repeat(packets));
    assert!(words(&assembled("", &far(254))).starts_with("1010c0fe, "));
    assert!(words(&assembled("", &far(255))).starts_with("00004010 1000c008, "));
}

#[test]
fn text_that_is_cut_or_marred_anywhere_is_answered() {
    let source =
        "f: { r1:0 = combine(##\"a b\"+4,#-1) /* c */ ; if (!p0) jump:t .L }:endloop1\n.L: memw(sp) += #0x1 // d";
    for at in 0..source.len() {
        for marred in ["", "é", "{", "}", ":", "\"", "(", "99999999999999999999"] {
            let rest = if marred.is_empty() { "" } else { &source[at..] };
            let source = [&source[..at], marred, rest].concat();
            assembled("", &source).diagnostics.iter().for_each(|fault| _ = fault.span.unwrap().text(&source));
        }
    }
}

#[test]
fn compiled_code_reads_back_with_the_same_bytes() {
    for path in ir_files(&in_repository("crates/hexagon/rules/examples")) {
        let source = std::fs::read_to_string(&path).unwrap();
        let mut declared = std::collections::BTreeSet::new();
        let lines: Vec<_> =
            source.lines().filter(|line| !line.starts_with("declare ") || declared.insert(*line)).collect();
        let compiled = compile(&request("--target hexagon", &lines.join("\n")));
        let pasted = assembled("", &compiled.assembly);
        assert_eq!((errors(&compiled), errors(&pasted)), Default::default());
        assert_eq!(words(&pasted), words(&compiled), "{}", path.display());
    }
}

#[test]
fn an_instruction_that_starts_a_packet_names_what_kept_it_out_of_the_last() {
    let source = "define void @f(ptr %p, i32 %a, i32 %b, i32 %c) {
        %x = mul i32 %a, %a
        %y = mul i32 %b, %b
        %z = mul i32 %c, %c
        %s = or i32 %x, %y
        %t = sub i32 %s, %z
        store i32 %t, ptr %p
        ret void
    }";
    let report = compile(&request("--target hexagon --explain --disable-rule hexagon.multiply-add", source));
    let kept_out = reasons(&report, "hexagon.packet.fill", Outcome::Rejected);
    assert!(
        kept_out.iter().any(|reason| reason.starts_with("it reads r") && reason.contains("` writes")),
        "{kept_out:?}"
    );
    let source =
        "define void @f(ptr %p) {\n store i32 0, ptr %p\n %q = getelementptr i32, ptr %p, i32 1\n store i32 0, ptr %q
        %r = getelementptr i32, ptr %p, i32 2\n store i32 0, ptr %r\n ret void\n}";
    let report = compile(&request("--target hexagon --explain", source));
    let kept_out = reasons(&report, "hexagon.packet.fill", Outcome::Rejected);
    assert!(kept_out.iter().any(|reason| reason.ends_with("can run only in slot 0 or 1")), "{kept_out:?}");
}

#[test]
fn a_jump_over_more_than_its_reach_has_an_extender() {
    let source = |stores: usize| {
        let body = "store volatile i32 100000, ptr %p\n".repeat(stores);
        format!(
            "define void @f(ptr %p, i1 %c) {{\nbr i1 %c, label %long, label %end\nlong:\n{body}br label %end\nend:\ncall void @f(ptr %p, i1 %c)\nret void\n}}"
        )
    };
    for (stores, is_extended) in [(100, false), (9000, true)] {
        let report = compile(&request("--target hexagon", &source(stores)));
        assert_eq!((errors(&report), report.assembly.contains("##.LBB")), (String::new(), is_extended));
    }
}

#[test]
fn a_funnel_shift_of_an_odd_wide_type_needs_no_wide_division() {
    let source =
        "define i96 @f(i96 %a, i96 %b, i96 %n) {\n%r = call i96 @llvm.fshl.i96(i96 %a, i96 %b, i96 %n)\nret i96 %r\n}
        declare i96 @llvm.fshl.i96(i96, i96, i96)";
    assert_eq!(errors(&compile(&request("--target hexagon", source))), "");
}
