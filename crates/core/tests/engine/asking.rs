//! Stages, "why not", remedies and comparisons.

use crate::support::{errors, request};
use whyasm_core::{Outcome, Question, Reach, Request, WhyNot, compile, examples};
use whyasm_views::{Remedy, compare, remedies};

const PAIR_SPLAT: &str = "x86.build-vector.pair-splat";
const ARITHMETIC: &str = "define i32 @other() {\n  ret i32 0\n}\n\
    define i64 @f(i64 %a, i64 %b) {\n  %sum = add i64 %a, %b\n  %unused = mul i64 %a, %b\n  ret i64 %sum\n}\n";

fn pair() -> String {
    examples().swap_remove(0).source
}

fn why_not(flags: &str, source: &str, rule: &str, instruction: &str) -> WhyNot {
    let question = Question::WhyNot { rule: rule.to_owned(), at: source.find(instruction).unwrap() as u32 };
    let report = compile(&Request { question: Some(question), ..request(flags, source) });
    assert_eq!(errors(&report), "");
    report.why_not.unwrap()
}

#[test]
fn why_not_names_the_first_place_where_a_pattern_fails() {
    for (rule, words) in [
        ("amdgpu.add64.const-low-zero", "wants a constant as operand 2 of `add`, but finds `%b`"),
        ("amdgpu.mad64", "wants `mul` as operand 1 of `add`"),
        ("amdgpu.mul64", "wants `mul`, but finds `add`"),
        ("amdgpu.add64.known-low-zero", "only where `not is_constant(b) and trailing_zeros(b) >= 32`"),
    ] {
        let answer = why_not("--target gfx900", ARITHMETIC, rule, "%sum =");
        assert!(answer.reach == Reach::Unmatched && answer.reason.contains(words), "{rule}: {answer:?}");
    }
    let narrow = why_not("--target gfx900", &ARITHMETIC.replace("i64", "i32"), "amdgpu.mad64", "%sum =");
    assert!(narrow.reason.contains("wants the type `i64`, but `%sum` is `i32`"), "{narrow:?}");
}

#[test]
fn why_not_gives_the_decision_or_the_guard_that_would_fail() {
    let ask = |flags: &str| why_not(flags, &pair(), PAIR_SPLAT, "%d =");
    let off = format!("--disable-rule {PAIR_SPLAT}");
    assert_eq!(ask("--target sse4.1").reach, Reach::Decided(Outcome::Fired));
    assert_eq!(ask(&format!("--target sse4.1 {off}")).reach, Reach::Decided(Outcome::Off));
    for flags in ["--target sse2", &format!("--target sse2 {off}")] {
        let answer = ask(flags);
        assert_eq!((answer.reach, answer.reason.as_str()), (Reach::Decided(Outcome::Rejected), "movddup needs SSE3"));
    }
}

#[test]
fn why_not_says_when_a_rule_was_never_tried() {
    assert_eq!(why_not("--target sse2", ARITHMETIC, PAIR_SPLAT, "%unused =").reach, Reach::Untried);
    assert!(why_not("--target sse2", ARITHMETIC, "allocate.spill", "%sum =").reason.contains("belongs to a pass"));
    for (rule, at) in [("no.such.rule", 24), (PAIR_SPLAT, 0), (PAIR_SPLAT, u32::MAX)] {
        let question = Some(Question::WhyNot { rule: rule.to_owned(), at });
        assert_eq!(compile(&Request { question, ..request("", ARITHMETIC) }).why_not, None);
    }
}

#[test]
fn why_not_names_the_earlier_rule_that_took_what_a_pattern_fits() {
    let source = "define i32 @f(i32 %x, i32 %z) {\n  %y = mul i32 %x, 2\n  %n = xor i32 %z, -1\n  \
                  %r = and i32 %n, %y\n  ret i32 %r\n}";
    let ask = |group: &str, pattern: &str, instruction: &str| {
        let rules = Some(format!("group {group}\n/// Mine.\nrule mine match {pattern} gives (add a a)"));
        let question = Some(Question::WhyNot { rule: "mine".to_owned(), at: source.find(instruction).unwrap() as u32 });
        compile(&Request { rules, question, ..request("-mattr=+bmi", source) }).why_not.unwrap()
    };
    for group in ["combine", "legalise", "select"] {
        let WhyNot { reach, reason, .. } = ask(group, "(mul a #k)", "%y =");
        let wanted = format!(
            "the pattern fits `%y`, but simplify.power-of-two, of the group `simplify`, rewrote it before the group \
             `{group}` was tried on it"
        );
        assert_eq!((reach, reason), (Reach::Untried, wanted));
        assert_eq!(ask(group, "(mul a 3)", "%y =").reach, Reach::Unmatched);
    }
    assert_eq!(ask("simplify", "(mul a #k)", "%y =").reach, Reach::Decided(Outcome::Fired));
    let within = ask("select", "(xor a -1)", "%n =");
    assert!(within.reason.contains("took it in as a part of `%r`"), "{within:?}");
    let never = ask("halve", "(and a _)", "%r =");
    assert!(never.reason.contains("nothing that came of this instruction was offered"), "{never:?}");
}

#[test]
fn a_remedy_is_a_target_or_else_a_feature_with_which_the_rule_fires() {
    let at = pair().find("%d =").unwrap() as u32;
    let targets = remedies(&request("--target sse2", &pair()), PAIR_SPLAT, at);
    let has = |id: &str| targets.contains(&Remedy::Target(id.to_owned()));
    assert!(has("sse4.1") && has("avx2") && !has("xop") && !has("sse2"), "{targets:?}");

    let count = "define i32 @f(i32 %a) {\n  %n = call i32 @llvm.ctpop.i32(i32 %a)\n  ret i32 %n\n}\ndeclare i32 @llvm.ctpop.i32(i32)";
    let asked = request("--target sse2 --explain", count);
    let report = compile(&asked);
    let rejected = report.decisions.iter().find(|decision| decision.reason.contains("POPCNT")).unwrap();
    let found = remedies(&asked, &report.rules[rejected.rule as usize].id, rejected.origins[0].start);
    assert_eq!(found, [Remedy::Feature("popcnt".to_owned(), true)]);
    assert!(compile(&asked.with_feature("popcnt", true)).assembly.contains("popcntl"));
}

#[test]
fn stages_lead_from_the_ir_to_the_assembly_on_every_example() {
    for example in examples().into_iter().filter(|example| example.source.contains("define ")) {
        let plain = request(&format!("--target {}", example.target), &example.source);
        let whole = compile(&plain);
        let function = whole.functions[0].name.clone();
        let stages = compile(&Request { question: Some(Question::Stages { function }), ..plain }).stages;
        assert!(example.source.contains(&stages[0].code), "{}", stages[0].code);
        assert!(whole.assembly.contains(&stages[stages.len() - 1].code), "{}", example.title);
        assert!(stages.iter().all(|stage| stage.code.lines().count() > 1), "{stages:#?}");
        assert!(
            stages.iter().flat_map(|stage| &stage.fired).any(|(rule, _)| *rule == example.rule),
            "{}",
            example.title
        );
    }
}

#[test]
fn a_stage_that_changes_nothing_has_the_text_of_the_last() {
    let question = Some(Question::Stages { function: "f".to_owned() });
    let stages = compile(&Request { question, ..request("--target sse2", ARITHMETIC) }).stages;
    let code = |name: &str| &stages.iter().find(|stage| stage.name == name).unwrap().code;
    assert!(code("build").contains("%sum = add:i64 %a %b"), "{}", code("build"));
    assert_eq!(code("build"), code("legalise"));
    assert!(!code("select").contains("add:i64") && code("allocate").contains("rax"), "{stages:#?}");
}

#[test]
fn hexagons_late_stages_show_its_real_instructions() {
    let source = "define void @f(ptr %p, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %q = phi ptr [ %p, %entry ], [ %on, %loop ]
          store i32 %i, ptr %q
          %on = getelementptr i32, ptr %q, i32 1
          %next = add nsw i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %done
        done:
          ret void
        }";
    let question = Some(Question::Stages { function: "f".to_owned() });
    let stages = compile(&Request { question, ..request("--target hexagon", source) }).stages;
    let first_with = |text: &str| stages.iter().find(|stage| stage.code.contains(text)).map(|stage| &*stage.name);
    let firsts = ["loop0(...,", "++#4)", "loop0(.LBB0_1,", "} :endloop0"].map(first_with);
    assert_eq!(firsts, ["expand", "merge", "jumps", "packets"].map(Some));
}

#[test]
fn a_comparison_leads_with_the_rule_that_the_targets_part_on() {
    let comparison = compare(&request("", &pair()), &["sse4.1", "xop", "gfx900"].map(str::to_owned));
    assert!(comparison.columns[0].code.contains("movddup") && comparison.columns[2].code.contains("v_mov_b32"));
    let first = &comparison.partings[0];
    let outcomes: Vec<_> = first.outcomes.iter().map(|found| found.as_ref().map(|found| found.0)).collect();
    assert_eq!(
        (first.rule.as_str(), outcomes),
        (PAIR_SPLAT, vec![Some(Outcome::Fired), Some(Outcome::Rejected), None])
    );
    assert_eq!(compare(&request("", &pair()), &["xop", "xop"].map(str::to_owned)).partings, []);
}
