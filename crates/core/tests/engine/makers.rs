//! Which decision an instruction is made by, and the decisions of the passes that only move or merge code.

use crate::support::request;
use whyasm_core::{Instruction, Report, compile};

fn explained(body: &str) -> (Report, String) {
    let source = format!("define i32 @f(i32 %a, i32 %b, i32 %c, ptr %p) {{\n{body}\n}}\n");
    (compile(&request("--target sse2 --explain", &source)), source)
}

fn spelt<'r>(report: &'r Report, mnemonic: &str) -> Vec<&'r Instruction> {
    let lines: Vec<&str> = report.assembly.lines().collect();
    report.instructions.iter().filter(|found| lines[found.line as usize].trim().starts_with(mnemonic)).collect()
}

fn rule(report: &Report, decision: u32) -> &str {
    &report.rules[report.decisions[decision as usize].rule as usize].id
}

fn reasons<'r>(report: &'r Report, id: &str) -> Vec<&'r str> {
    let own = (0..).zip(&report.decisions).filter(|&(index, _)| rule(report, index) == id);
    own.map(|(_, decision)| decision.reason.as_str()).collect()
}

#[test]
fn an_instruction_keeps_its_maker_when_a_load_is_folded_into_it() {
    let (plain, _) = explained("%r = xor i32 %a, %b\nret i32 %r");
    let (folded, _) = explained("%v = load i32, ptr %p\n%r = xor i32 %a, %v\nret i32 %r");
    let [with_register, with_memory] = [&plain, &folded].map(|report| spelt(report, "xorl")[0]);
    assert_eq!(rule(&plain, with_register.made_by.unwrap()), rule(&folded, with_memory.made_by.unwrap()));
    assert!(with_memory.decisions.iter().any(|&decision| rule(&folded, decision) == "x86.fold.load"));
}

#[test]
fn equal_values_are_one_instruction_that_comes_from_both() {
    let (report, source) = explained("%x = xor i32 %a, %b\n%y = xor i32 %a, %b\n%r = mul i32 %x, %y\nret i32 %r");
    let [xor] = spelt(&report, "xorl")[..] else { panic!("{}", report.assembly) };
    let origins: Vec<&str> = xor.origins.iter().map(|span| &span.text(&source)[..2]).collect();
    assert_eq!(origins, ["%x", "%y"]);
    assert_eq!(
        reasons(&report, "combine.equal"),
        ["%y needs a value that is computed for %x as well, so one computation serves both"]
    );
}

#[test]
fn values_that_become_equal_are_merged_and_others_are_not() {
    let body = "%same = add i32 %a, 0\n%x = xor i32 %a, %b\n%y = xor i32 %same, %b\n%r = mul i32 %x, %y\nret i32 %r";
    assert_eq!(reasons(&explained(body).0, "combine.equal").len(), 1);
    assert_eq!(reasons(&explained(&body.replace("%a, 0", "%a, 1")).0, "combine.equal"), [""; 0]);
}

#[test]
fn a_comparison_that_runs_again_is_made_by_the_scheduler() {
    let (report, _) = explained(
        "%less = icmp slt i32 %a, %b\n%x = select i1 %less, i32 %c, i32 %b\n%y = xor i32 %x, %a\n\
         %r = select i1 %less, i32 %y, i32 %c\nret i32 %r",
    );
    let makers: Vec<&str> = spelt(&report, "cmpl").iter().map(|cmp| rule(&report, cmp.made_by.unwrap())).collect();
    assert!(matches!(makers[..], [first, "schedule.flags.again"] if first.starts_with("x86.")), "{makers:?}");
    assert!(spelt(&report, "cmpl")[0].decisions.iter().all(|&index| rule(&report, index) != "schedule.flags.again"));
}

#[test]
fn a_late_value_names_its_first_reader() {
    let body = "%x = mul i32 %a, %b\n%k = xor i32 %c, 9\nstore i32 %k, ptr %p\n%y = lshr i32 %x, 3\n\
                %r = sub i32 %x, %y\nret i32 %r";
    assert_eq!(reasons(&explained(body).0, "schedule.when-needed"), ["nothing needs %x before %y does"]);
}

#[test]
fn an_operand_that_needs_the_other_is_not_said_to_go_first() {
    let body = "%x = mul i32 %a, %b\n%u = lshr i32 %x, 1\n%v = lshr i32 %x, 2\n%y = mul i32 %u, %v\n\
                %r = sub i32 %x, %y\nret i32 %r";
    assert_eq!(reasons(&explained(body).0, "schedule.hungriest-first"), [""; 0]);
}

#[test]
fn of_two_that_would_spare_each_other_only_the_first_is_said_to() {
    let (report, _) = explained("%x = mul i32 %a, %b\n%y = xor i32 %b, %a\n%r = sub i32 %x, %y\nret i32 %r");
    assert!(spelt(&report, "imull")[0].line < spelt(&report, "xorl")[0].line);
    assert_eq!(reasons(&report, "schedule.reader-first"), ["%x reads %b, which %y overwrites"]);
}

#[test]
fn code_in_the_order_of_the_ir_needs_no_decision_of_the_scheduler() {
    let (report, _) = explained("%x = xor i32 %a, %b\n%r = mul i32 %x, %c\nret i32 %r");
    assert!(report.decisions.iter().all(|decision| decision.stage != "schedule"), "{:#?}", report.decisions);
}
