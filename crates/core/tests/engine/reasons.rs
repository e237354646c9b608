//! Each instruction's one reason, its caption, its story and its near misses.

use crate::support::{explained, request, rule_of, with_rules};
use whyasm_core::{Instruction, Outcome, Report, compile};

const DIVISION: &str = "define i32 @f(i32 %x) {\n  %q = udiv i32 %x, 7\n  ret i32 %q\n}\n";

/// Those whose line, with single spaces, starts so.
fn spelt<'r>(report: &'r Report, start: &str) -> Vec<&'r Instruction> {
    let lines: Vec<String> =
        report.assembly.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    report.instructions.iter().filter(|found| lines[found.line as usize].starts_with(start)).collect()
}

#[track_caller]
fn assert_says(report: &Report, start: &str, phrases: &[&str]) {
    let whys: Vec<&str> = spelt(report, start).iter().map(|found| found.why.as_str()).collect();
    let has_all = |why: &&str| phrases.iter().all(|phrase| why.contains(phrase));
    assert!(whys.iter().any(has_all), "no `{start}` says {phrases:?}: {whys:#?}\n{}", report.assembly);
}

/// What must hold of every instruction. Returns a line for each fault.
pub fn faults(report: &Report) -> String {
    const INTERNAL: [&str; 8] = ["\u{1}", "{", " cc.", ":i", ":f", "...", "  ", "slot0"];
    let lines: Vec<&str> = report.assembly.lines().collect();
    let mut faults = String::new();
    for found in &report.instructions {
        let gist = |&index: &u32| {
            let decision = &report.decisions[index as usize];
            (decision.rule, decision.outcome.name(), &decision.reason)
        };
        let distinct: std::collections::BTreeSet<_> = found.decisions.iter().map(gist).collect();
        let has_fired = |&index: &u32| report.decisions[index as usize].outcome == Outcome::Fired;
        let checks = [
            ("no maker", found.made_by.is_some()),
            ("no caption", !found.caption.is_empty() && !found.caption.contains('\u{1}')),
            ("no sentence", found.why.ends_with('.') && !found.why.starts_with(char::is_lowercase)),
            ("too long", found.why.chars().count() <= 240),
            ("notation", INTERNAL.iter().all(|mark| !found.why.contains(mark))),
            ("a repeat", distinct.len() == found.decisions.len()),
            ("a stray step", found.story.iter().all(|index| has_fired(index) && found.decisions.contains(index))),
            (
                "a stray miss",
                found.near_misses.iter().all(|index| !has_fired(index) && found.decisions.contains(index)),
            ),
        ];
        for (fault, _) in checks.iter().filter(|check| !check.1) {
            let function = report.functions.iter().rfind(|function| function.line < found.line).unwrap();
            faults += &format!("@{}: {fault}: {} | {}\n", function.name, lines[found.line as usize].trim(), found.why);
        }
    }
    for decision in &report.decisions {
        let guards = decision.guards.iter().flat_map(|guard| guard.values.iter().map(|value| &value.1));
        if [&decision.reason, &decision.said].into_iter().chain(guards).any(|text| text.contains('\u{1}')) {
            faults += &format!("{} has a value without a name\n", rule_of(report, decision));
        }
    }
    faults
}

#[test]
fn a_division_derives_its_multiplier() {
    let report = explained("sse2", DIVISION);
    assert_says(&report, "imulq $613566757", &["%q = %x / 7", "2^35 / 7", "2^32"]);
    assert_eq!((1u64 << 35).div_ceil(7) - (1 << 32), 613566757);
    let captions: Vec<&str> = report.instructions.iter().map(|found| found.caption.as_str()).collect();
    assert!(matches!(captions[..], [.., "divide %x by 7", "return %q"]), "{captions:?}");
    assert_says(&explained("hexagon", &DIVISION.replace(", 7", ", 10")), "r1 = ##", &["2^35 / 10"]);
}

#[test]
fn a_story_runs_from_the_ir_down_to_the_line() {
    let report = explained("sse2", DIVISION);
    let multiply = spelt(&report, "imulq")[0];
    let steps: Vec<_> = multiply.story.iter().map(|&index| &report.decisions[index as usize]).collect();
    assert_eq!(rule_of(&report, steps[0]), "legalise.divide.constant");
    assert_eq!(steps[0].before, "%q = udiv i32 %x, 7");
    assert!(multiply.story.contains(&multiply.made_by.unwrap()) && multiply.story.is_sorted());
}

#[test]
fn the_bound_of_a_jump_table_is_named() {
    let cases: String = (0..6).map(|case| format!("i32 {case}, label %c{case} ")).collect();
    let blocks: String = (0..6).map(|case| format!("c{case}:\n  ret i32 {}\n", 7 * case + 1)).collect();
    let source =
        format!("define i32 @f(i32 %op) {{\n  switch i32 %op, label %other [{cases}]\n{blocks}other:\n  ret i32 0\n}}");
    assert_says(&explained("sse2", &source), "j", &["0 to 5", "%op", "%other"]);
}

#[test]
fn a_copy_says_what_it_carries_and_what_forces_it() {
    let source = "declare i32 @g(i32)\ndefine i32 @f(i32 %a) {\n  %first = call i32 @g(i32 %a)\n  \
                  %second = call i32 @g(i32 1)\n  %sum = sub i32 %first, %second\n  ret i32 %sum\n}";
    assert_says(&explained("sse2", source), "movl %eax, %ebx", &["%first", "after the call of @g", "keeps ebx"]);
}

#[test]
fn a_value_that_waits_in_a_spare_register_is_not_said_to_be_passed_there() {
    let source =
        "declare void @g(i64, i64)\ndefine void @f(i64 %a, i64 %b) {\n  call void @g(i64 %b, i64 %a)\n  ret void\n}";
    let report = explained("sse2", source);
    let whys: Vec<_> = spelt(&report, "movq").iter().map(|found| &found.why).collect();
    assert_eq!(whys.iter().filter(|why| why.contains("waits in rax")).count(), 1, "{whys:#?}");
    assert_eq!(whys.iter().filter(|why| why.contains("calling convention")).count(), 2, "{whys:#?}");
}

#[test]
fn a_spill_across_a_call_blames_the_convention_where_no_register_is_kept() {
    let source = "declare float @g()\ndefine float @f(float %x) {\n  %y = call float @g()\n  \
                  %s = fadd float %x, %y\n  ret float %s\n}";
    assert_says(&explained("sse2", source), "movss %xmm0, ", &["%x", "may change all the vector registers"]);
}

#[test]
fn a_copy_into_a_loop_variable_names_the_value_that_it_takes() {
    let source = "define void @f(i32 %n, ptr %p) {\nentry:\n  br label %loop\nloop:\n  \
                  %rest = phi i32 [%n, %entry], [%tens, %loop]\n  %digit = urem i32 %rest, 10\n  \
                  store volatile i32 %digit, ptr %p\n  %tens = udiv i32 %rest, 10\n  %last = icmp ult i32 %rest, 10\n  \
                  br i1 %last, label %done, label %loop\ndone:\n  ret void\n}";
    assert_says(&explained("sse2", source), "movl", &["keeps %rest", "in the next round that is %tens"]);
}

#[test]
fn a_shared_copy_on_a_gpu_names_its_first_reader() {
    let source = "define amdgpu_kernel void @k(ptr %p, ptr addrspace(3) %q) {\n  %a = load i32, ptr addrspace(3) %q\n  \
                  %r = getelementptr i32, ptr addrspace(3) %q, i32 300\n  %b = load i8, ptr addrspace(3) %r\n  \
                  %w = zext i8 %b to i32\n  %m = mul i32 %w, %w\n  %s = sub i32 %a, %m\n  store i32 %s, ptr %p\n  ret void\n}";
    let report = explained("gfx900", source);
    let first = report.assembly.split_whitespace().find(|word| word.starts_with("ds_read")).unwrap();
    assert_says(&report, "v_mov_b32", &[&format!("The `{first}` for"), "%q"]);
}

#[test]
fn on_a_gpu_a_vector_has_elements_as_its_lanes_are_threads() {
    let source = "define <2 x float> @f(<2 x float> %a) {\n  %s = fmul <2 x float> %a, %a\n  ret <2 x float> %s\n}";
    assert_says(&explained("gfx900", source), "v_mul_f32", &["element 1 of %s"]);
}

#[test]
fn a_store_is_not_said_to_serve_what_only_follows_it() {
    let source =
        "define i32 @f(ptr %p, ptr %q, i32 %x) {\n  store i32 %x, ptr %p\n  %y = load i32, ptr %q\n  ret i32 %y\n}";
    assert_eq!(spelt(&explained("sse2", source), "movl %edx")[0].why, "Stores %x to the address %p.");
}

#[test]
fn a_wide_index_is_cut_to_the_width_of_an_address() {
    let source = "define ptr @f(ptr %p, i64 %i) {\n  %q = getelementptr [3 x i8], ptr %p, i64 %i\n  ret ptr %q\n}";
    let report = explained("hexagon", source);
    assert!(report.instructions.iter().all(|found| !found.why.contains("widened")), "{:#?}", report.instructions);
}

#[test]
fn a_constant_belongs_to_the_value_that_needs_it() {
    let source = "define void @f(i32 %n, ptr %p) {\nentry:\n  %few = icmp sgt i32 %n, 1\n  br i1 %few, label %loop, label %done\n\
                  loop:\n  %i = phi i32 [1, %entry], [%next, %loop]\n  store volatile i32 %i, ptr %p\n  %next = add i32 %i, 2\n  \
                  %more = icmp slt i32 %next, %n\n  br i1 %more, label %loop, label %done\ndone:\n  ret void\n}";
    let report = explained("sse2", source);
    let [start] = spelt(&report, "movl $1")[..] else { panic!("{}", report.assembly) };
    let origins: Vec<&str> = start.origins.iter().map(|span| &span.text(source)[..2]).collect();
    assert_eq!(origins, ["%i"]);
    assert_says(&report, "movl $1", &["%i starts as 1"]);
    assert_says(&report, "jle", &["%done if %n <= 1"]);
    assert_says(&report, "jl ", &["%loop runs again if %next < %n"]);
}

#[test]
fn a_value_without_a_name_has_its_line_in_the_text_as_it_was_pasted() {
    let clean = "define i32 @f(i32 %0) {\n  %2 = xor i32 %0, 5\n  ret i32 %2\n}\n";
    assert_says(&explained("sse2", clean), "xorl", &["%2 (line 2)", "%0 (argument 1)"]);
    let mailed = format!("Hello,\r\nthis is the function:\r\n\r\n```llvm\r\n{}```\r\n", clean.replace('\n', "\r\n"));
    assert_says(&explained("sse2", &mailed), "xorl", &["%2 (line 6)"]);
}

#[test]
fn a_piece_of_a_wide_value_is_named_as_such() {
    let wide = |ty: &str| format!("define {ty} @f({ty} %a, {ty} %b) {{\n  %s = add {ty} %a, %b\n  ret {ty} %s\n}}");
    assert_says(&explained("sse2", &wide("i128")), "adcq", &["the high half of %s"]);
    assert_says(&explained("sse2", &wide("i256")), "adcq", &["bits 128 to 191 of %s"]);
    assert_says(&explained("sse2", &wide("<16 x i32>")), "paddd", &["lanes 8 to 11 of %s"]);
}

#[test]
fn long_names_leave_room_for_the_reason() {
    let name = "n".repeat(300);
    let source = DIVISION.replace("%x", &format!("%x{name}")).replace("%q", &format!("%q{name}"));
    assert_eq!(faults(&explained("sse2", &source)), "");
}

#[test]
fn what_nobody_expects_is_no_near_miss() {
    let report = explained("sse2", "define i32 @f(i32 %x) {\n  %p = mul i32 %x, 11\n  ret i32 %p\n}");
    assert!(report.decisions.iter().all(|decision| decision.outcome != Outcome::Rejected), "{:#?}", report.decisions);
    assert_eq!(spelt(&report, "imull")[0].near_misses, [0; 0]);
    let report = explained("sse2", "define i32 @f(i32 %x) {\n  %n = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %n\n}");
    let misses = report.instructions.iter().flat_map(|found| &found.near_misses);
    assert!(
        misses.map(|&index| &report.decisions[index as usize].reason).any(|reason| reason == "popcnt needs POPCNT")
    );
}

const TIMES: &str = "define i32 @f(i32 %x) {\n  %p = mul i32 %x, 31\n  ret i32 %p\n}";

#[test]
fn a_rule_says_what_its_parts_are_for() {
    let rule = "/// A shift and a subtraction.\nrule my.mul\n  match (mul a #k)\n  \
                gives (sub (shl a log2(k + 1)) as \"{a} * {k + 1}, by a shift\" a)\n  says \"{#k} is one short of {k + 1}.\"";
    let report = with_rules("--target sse2", TIMES, rule);
    assert_says(&report, "shll", &["%p = %x * 31", "%x * 32, by a shift", "0x1f is one short of 32."]);
    let plain = with_rules("--target sse2", TIMES, &format!("{} a)", &rule[..rule.find(" as ").unwrap()]));
    assert_says(&plain, "shll", &["%x << 5", "A shift and a subtraction."]);
    assert_eq!(plain.assembly, report.assembly);
}

#[test]
fn the_words_that_start_those_texts_are_still_free_as_names() {
    let rule = "/// Swapped.\nrule my.mul\n  match (mul as says)\n  gives (IMUL says as)";
    let report = with_rules("--target sse2", TIMES, rule);
    assert!(report.rule_fault.is_none() && crate::support::has_fired(&report, "my.mul"), "{:?}", report.diagnostics);
}

#[test]
fn a_text_may_not_build_a_value() {
    let rule = "/// Plain.\nrule my.mul\n  match (mul a b)\n  gives (IMUL a b)\n  says \"{lo(a)}\"";
    let fault = with_rules("--target sse2", TIMES, rule).rule_fault.unwrap();
    assert!(fault.message.contains("would build a value"), "{}", fault.message);
}

#[test]
fn only_a_plain_name_and_path_become_a_link_into_llvm() {
    let link = |counterpart: &str| {
        let rule = format!("/// Plain.\n/// llvm: {counterpart}\nrule my.mul\n  match (mul a b)\n  gives (IMUL a b)");
        let report = with_rules("--target sse2", TIMES, &rule);
        report.rules.into_iter().find(|rule| rule.id == "my.mul").unwrap().llvm_url
    };
    assert!(link("A::b in Target/X86/C.cpp").unwrap().ends_with("/llvm/lib/Target/X86/C.cpp#:~:text=A::b"));
    assert_eq!(["the combiner", "a in ../../b", "a in b?c", "<b> in c"].map(link), [const { None }; 4]);
    let built_in: Vec<_> = whyasm_core::rules().into_iter().filter(|rule| rule.llvm.is_some()).collect();
    assert!(built_in.len() > 100);
    assert_eq!(
        built_in.into_iter().filter(|rule| rule.llvm_url.is_none()).map(|rule| rule.id).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn every_showcase_has_plain_reasons() {
    for example in whyasm_core::examples() {
        let report = compile(&request(&format!("--explain --target {}", example.target), &example.source));
        if report.language == whyasm_core::Language::Ir {
            assert_eq!(faults(&report), "", "in {}", example.title);
        }
        assert!(report.instructions.iter().all(|found| !found.why.is_empty()), "in {}", example.title);
    }
}
