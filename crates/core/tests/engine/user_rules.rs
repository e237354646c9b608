//! Rules that come with a request: edited, added, looping, ill-typed and malformed.

use crate::support::{errors, has_fired, mnemonics, reasons, request, rule_of, with_rules};
use whyasm_core::{DiagnosticKind, Outcome, Report, Request, compile, presets};

const PAIR_SPLAT: &str = "x86.build-vector.pair-splat";
const PAIR: &str = include_str!("../../../x86/showcase/pair-splat.ll");

/// The rules below take only `@f`, so `@bystander` must come out whatever they do.
const PRODUCT: &str = "
define i32 @f(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  ret i32 %product
}
define void @bystander() {
  ret void
}";

fn edited(id: &str, old: &str, new: &str) -> String {
    let source = whyasm_core::rules().into_iter().find(|rule| rule.id == id).and_then(|rule| rule.source).unwrap();
    assert!(source.contains(old), "{id} no longer says `{old}`");
    source.replace(old, new)
}

/// The message of the one error, which must have cost only `@f`.
#[track_caller]
fn refusal(report: &Report) -> &str {
    let [error] = &report.diagnostics[..] else { panic!("{:?}\n{}", report.diagnostics, report.assembly) };
    assert_eq!((error.kind, error.symbol.as_deref()), (DiagnosticKind::Internal, Some("f")), "{}", error.message);
    assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["bystander"]);
    &error.message
}

/// The text that is underlined in the rules, whose fault must be that refusal, with and without explanations.
#[track_caller]
fn underlined<'a>(source: &str, rules: &'a str) -> &'a str {
    let report = with_rules("", source, rules);
    let fault = report.rule_fault.as_ref().unwrap_or_else(|| panic!("{rules}\n{}", errors(&report)));
    assert!(!report.bad_request && errors(&report).contains(&fault.message), "{}", errors(&report));
    let unexplained = compile(&Request { rules: Some(rules.to_owned()), ..request("", source) });
    assert_eq!(unexplained.rule_fault.map(|fault| fault.span), Some(fault.span));
    &rules[fault.span.start as usize..fault.span.end as usize]
}

#[test]
fn editing_a_result_changes_the_code() {
    let before = with_rules("--target sse4.1", PAIR, "");
    let after = with_rules("--target sse4.1", PAIR, &edited(PAIR_SPLAT, "(MOVDDUP ", "(PSHUFD 0x44 "));
    assert_eq!(mnemonics(&before), ["insertps", "movddup", "retq"]);
    assert_eq!(mnemonics(&after), ["insertps", "pshufd", "retq"]);
    let shown = after.rules.iter().find(|rule| rule.id == PAIR_SPLAT).and_then(|rule| rule.source.as_ref());
    assert!(shown.unwrap().contains("PSHUFD"), "the report shows the text that ran");
}

#[test]
fn editing_a_guard_changes_the_decision_and_the_code() {
    let report = with_rules("--target xop", PAIR, &edited(PAIR_SPLAT, "not has(xop)", "has(xop)"));
    assert!(has_fired(&report, PAIR_SPLAT));
    assert!(mnemonics(&report).contains(&"vmovddup"));
    assert!(!mnemonics(&with_rules("--target xop", PAIR, "")).contains(&"vmovddup"));
}

#[test]
fn an_edit_lasts_for_one_request() {
    let plain = request("--target sse4.1 --explain", PAIR);
    let before = compile(&plain);
    with_rules("--target sse4.1", PAIR, &edited(PAIR_SPLAT, "(MOVDDUP ", "(PSHUFD 0x44 "));
    assert_eq!(compile(&plain), before);
}

#[test]
fn a_new_rule_is_tried_first() {
    let report = with_rules("", PRODUCT, "/// Wrong, but visible.\nrule mine match (mul:i32 a b) gives (XOR a b)");
    assert!(mnemonics(&report).contains(&"xorl") && !mnemonics(&report).contains(&"imull"));
    assert_eq!(reasons(&report, "x86.mul", Outcome::Outranked), ["mine comes first"]);
}

#[test]
fn a_rule_marked_off_waits_to_be_enabled() {
    let rule = "/// Wrong, but visible.\nrule mine off match (mul:i32 a b) gives (XOR a b)";
    let off = with_rules("", PRODUCT, rule);
    assert_eq!(reasons(&off, "mine", Outcome::Off).len(), 1);
    assert!(mnemonics(&off).contains(&"imull"));
    assert!(mnemonics(&with_rules("--enable-rule mine", PRODUCT, rule)).contains(&"xorl"));
}

#[test]
fn a_failed_guard_reports_what_it_saw() {
    let rule = r#"
        /// Only for bytes.
        rule mine match (mul a b)
          when not same(a, b) else "a square"
          when bits(T) == 8   else "{a} has {bits(T)} bits"
          gives (XOR a b)"#;
    let report = with_rules("", PRODUCT, rule);
    let decision = report.decisions.iter().find(|decision| decision.reason == "%a has 32 bits").unwrap();
    let guards: Vec<_> = decision.guards.iter().map(|guard| (guard.condition.as_str(), guard.passed)).collect();
    assert_eq!(decision.outcome, Outcome::Rejected);
    assert_eq!(guards, [("not same(a, b)", true), ("bits(T) == 8", false)]);
    assert!(decision.guards[1].values.contains(&("bits(T)".to_owned(), "32".to_owned())));
}

#[test]
fn an_instruction_guards_its_own_feature() {
    let rule = "/// Wrong, but visible.\nrule mine match (mul:i32 a b) gives (ANDN a b)";
    assert_eq!(reasons(&with_rules("", PRODUCT, rule), "mine", Outcome::Rejected), ["andn needs BMI"]);
    assert!(mnemonics(&with_rules("-mattr=+bmi", PRODUCT, rule)).contains(&"andnl"));
}

#[test]
fn a_cycle_names_its_rules() {
    for group in ["simplify", "combine", "legalise", "select"] {
        let rules = format!(
            "group {group}
             /// There.
             rule loop.there match (mul a b) gives (udiv a b)
             /// Back.
             rule loop.back match (udiv a b) gives (mul a b)"
        );
        let report = with_rules("", PRODUCT, &rules);
        let message = refusal(&report);
        assert!(message.ends_with("a cycle through loop.back, loop.there"), "in {group}: {message}");
        assert_eq!(underlined(PRODUCT, &rules), "gives (udiv a b)");
    }
}

#[test]
fn a_rule_that_feeds_itself_is_named() {
    for (group, pattern, result) in [
        ("simplify", "(mul a b)", "(mul (udiv a b) b)"),
        ("select", "(mul a b)", "(mul a b)"),
        ("select", "(mul a b)", "(mul (udiv a b) b)"),
        ("refine", "(IMUL a b)", "(IMUL b a)"),
    ] {
        let rules = format!("group {group}\n/// Again.\nrule loop.again match {pattern} gives {result}");
        let report = with_rules("", PRODUCT, &rules);
        let message = refusal(&report);
        assert!(message.contains("cycle") && message.contains("loop.again"), "{rules}\n{message}");
        assert_eq!(underlined(PRODUCT, &rules), format!("gives {result}"));
    }
}

#[test]
fn an_ill_typed_result_is_refused_and_its_rule_named() {
    let results = [
        "(fadd a b)",
        "(zext:i64 a)",
        "(zext:i8 a)",
        "(add a (trunc:i8 b))",
        "(icmp eq a b)",
        "(select a a b)",
        "(extract 9 a)",
        "(concat a b)",
        "a:4xi32",
        "split(a)",
        "load_part(a, T, 0)",
    ];
    for group in ["combine", "legalise", "select"] {
        for result in results {
            let rules = format!("group {group}\n/// Ill-typed.\nrule mine match (mul a b) gives {result}");
            let report = with_rules("", PRODUCT, &rules);
            assert!(refusal(&report).starts_with("the rule mine makes "), "{rules}\n{}", errors(&report));
            assert_eq!(underlined(PRODUCT, &rules), format!("gives {result}"));
        }
    }
}

#[test]
fn an_instruction_on_the_wrong_registers_is_refused() {
    for result in ["(PADDD a b)", "(ADD a (MOVD:4xi32 b))", "(MOV.load a)", "(SET:T cc.e a)"] {
        let rules = format!(
            "/// Sound.\nrule before match (sub a b) gives (SUB a b)
             /// Ill-typed.\nrule mine match (mul a b) gives {result}
             /// Sound.\nrule after match (xor a b) gives (XOR a b)"
        );
        assert!(refusal(&with_rules("", PRODUCT, &rules)).contains("the rule mine "), "{result}");
        assert!(["mine", &format!("gives {result}")].contains(&underlined(PRODUCT, &rules)), "{result}");
    }
}

#[test]
fn the_rule_at_fault_is_underlined_and_not_the_one_that_led_to_it() {
    let rules = "group combine
        /// Sound enough.\nrule first match (mul a b) gives (udiv a b)
        /// Ill-typed.\nrule second match (udiv a b) gives (fadd a b)";
    assert_eq!(underlined(PRODUCT, rules), "gives (fadd a b)");
}

#[test]
fn a_cycle_through_a_built_in_rule_is_laid_on_the_users() {
    let rules = "group simplify\n/// Undoes a built-in rule.\nrule mine match (shl a 1) gives (mul a 2)";
    assert_eq!(underlined(&PRODUCT.replace("%a, %b\n", "%a, 2\n"), rules), "gives (mul a 2)");
}

#[test]
fn an_edited_rule_that_leaves_an_operation_unlowered_is_underlined() {
    let rules = edited("x86.arithmetic", "$op:int", "$op:i8");
    assert_eq!(underlined(&PRODUCT.replace("mul", "xor"), &rules), "x86.arithmetic");
}

#[test]
fn what_is_refused_anyway_is_no_fault_of_a_rules() {
    let source = "define i32 @f(i32 %a, i32 %b) {\n  %p = mul i32 %a, %b\n  %s = alloca [9999999999 x i32]\n  \
                  store volatile i32 %p, ptr %s\n  ret i32 %p\n}";
    let report = with_rules("", source, "/// Sound.\nrule mine match (mul:i32 a b) gives (IMUL a b)");
    assert_ne!(errors(&report), "");
    assert_eq!((errors(&report), report.rule_fault), (errors(&compile(&request("", source))), None));
}

#[test]
fn the_starter_rule_fires_on_the_ir_in_its_comment_on_every_target() {
    let starter = include_str!("../../../../web/starter.rules");
    let source: String = starter.split_inclusive('\n').filter_map(|line| line.strip_prefix("//   ")).collect();
    for flags in presets().iter().map(|preset| format!("--target {}", preset.id)) {
        let report = with_rules(&flags, &source, starter);
        assert_eq!(reasons(&report, "my.double", Outcome::Fired), ["(mul:i32 %x 2) becomes (add:i32 %x %x)"]);
        let is_its = |&index: &u32| rule_of(&report, &report.decisions[index as usize]) == "my.double";
        assert!(report.instructions.iter().any(|found| found.decisions.iter().any(is_its)), "{flags}");
        let thrice = with_rules(&flags, &source.replace(", 2", ", 3"), starter);
        assert_eq!(reasons(&thrice, "my.double", Outcome::Rejected)[0], "3 is not 2");
    }
}

#[test]
fn a_faulty_rule_file_is_a_bad_request_with_its_place() {
    for (rules, expected) in [
        ("/// Typo.\nrule mine\n  match (mul a b)\n  gives (IMULL a b)", "line 4, column 10: there is no operation"),
        ("/// Taken.\nrule x86.address match (mul a b) gives a", "line 2, column 6: x86.address belongs to a pass"),
        ("/// Größe.\r\nrule größe match (mul a b) gives c", "line 2, column "),
    ] {
        let report = with_rules("", PRODUCT, rules);
        assert!(report.bad_request && report.assembly.is_empty());
        assert!(errors(&report).contains(expected), "{}", errors(&report));
    }
}

#[test]
fn operands_that_commute_match_in_either_order_where_their_names_come_twice() {
    let rules = "group combine\n/// A test.\nrule mine match (sub (or a b) (and a b)) gives (xor a b)";
    for operands in ["%x, %y", "%y, %x"] {
        let source = format!(
            "define i32 @f(i32 %x, i32 %y) {{\n  %o = or i32 %x, %y\n  %a = and i32 {operands}\n  %d = sub i32 %o, %a\n  ret i32 %d\n}}"
        );
        assert!(crate::support::with_rules("--target sse2", &source, rules).assembly.contains("xorl"), "{operands}");
    }
}
