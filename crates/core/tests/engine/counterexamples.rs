//! From a verdict that differs to a run: small inputs, memory that can be typed, and the step that goes astray.

use crate::running::verdict;
use crate::support::request;
use whyasm_core::{Checker, Finding, Input, compile, shrink, trace};

const SSE2: &str = "--target sse2";

const DOUBLE: &str = "define void @f(ptr noalias %to, ptr %from, i64 %n) {
    entry:
      br label %test
    test:
      %i = phi i64 [ 0, %entry ], [ %next, %body ]
      %goes.on = icmp slt i64 %i, %n
      br i1 %goes.on, label %body, label %done
    body:
      %source = getelementptr i16, ptr %from, i64 %i
      %x = load i16, ptr %source
      %y = shl i16 %x, 1
      %target = getelementptr i16, ptr %to, i64 %i
      store i16 %y, ptr %target
      %next = add i64 %i, 1
      br label %test
    done:
      ret void
    }";
const TRIPLES: &str = "f: xorl %ecx, %ecx
    .L1: cmpq %rdx, %rcx
    jge .L2
    movzwl (%rsi,%rcx,2), %eax
    imull $3, %eax, %eax
    movw %ax, (%rdi,%rcx,2)
    incq %rcx
    jmp .L1
    .L2: retq";

fn input(arguments: [&str; 3], memory: [&str; 2]) -> Input {
    Input { seed: 0, arguments: arguments.map(str::to_owned).into(), memory: memory.map(str::to_owned).into() }
}

#[test]
fn a_counterexample_has_little_memory() {
    let found = verdict(SSE2, DOUBLE, TRIPLES);
    assert_eq!(found.detail, "memory at %to[0] holds 3, not 2; with %from -> [1], %n = 1");
    let run = trace(&request(SSE2, DOUBLE), Some(TRIPLES), "f", &found.input.unwrap()).unwrap();
    assert_eq!(run.steps[run.astray.unwrap()].lines, 4..5);
}

#[test]
fn memory_is_typed_and_shown_as_an_array() {
    let run = |arguments, memory| trace(&request(SSE2, DOUBLE), Some(TRIPLES), "f", &input(arguments, memory));
    let found = run(["", "", "4"], ["0", "{0, [2] = -5}"]).unwrap();
    let [to, from] = [0, 1].map(|param| found.parameters[param].memory.as_ref().unwrap());
    assert_eq!((&from.element[..], &from.value[..], to.cells.len()), ("i16", "0, 0, -5", 4));
    let wrong: Vec<_> = to.cells.iter().filter(|cell| cell.differs).collect();
    let [wanted, given] = [&wrong[0].interpreted, &wrong[0].emulated].map(|forms| forms.as_ref().unwrap());
    assert_eq!((wrong.len(), wrong[0].index), (1, 2));
    assert_eq!([&wanted.signed, &given.signed, &given.unsigned, &given.hex], ["-10", "-15", "65521", "0xfff1"]);

    assert_eq!(run(["", "%to + 2", "1"], ["0, 4", ""]).unwrap().detail, "memory at %to[0] holds 12, not 8");
    assert!(run(["", "", "1"], ["", "70000"]).unwrap_err().starts_with("the memory at %from: `70000` does not fit"));
    assert!(run(["", "", "1"], ["", "1 = 2"]).unwrap_err().contains("needs an index"));
    assert!(run(["", "%n", "1"], ["", ""]).unwrap_err().contains("is not another pointer"));
}

#[test]
fn a_typed_input_shrinks() {
    let shrunk = |input| shrink(&request(SSE2, DOUBLE), Some(TRIPLES), "f", &input);
    let small = shrunk(input(["", "", "6"], ["", "0, 0, 300, 17, -9, 4"])).unwrap();
    assert_eq!((&small.arguments[2][..], &small.memory[1][..]), ("3", "0, 0, 1"));
    assert_eq!(shrunk(input(["", "", "6"], ["", "0"])).unwrap_err(), "the code does not differ on this input");
}

#[test]
fn the_trail_of_a_wrong_result_leads_to_the_broken_line() {
    let source = "define i32 @f(i32 %a, i32 %b, i32 %c) {
        %x = mul i32 %a, %c
        %y = xor i32 %x, %b
        %z = lshr i32 %y, 3
        %r = mul i32 %z, %a
        ret i32 %r
    }";
    for target in ["sse2", "hexagon", "gfx1010"] {
        let request = request(&format!("--target {target}"), source);
        let broken = compile(&request).assembly.replacen("xor", "or", 1);
        let found = whyasm_core::check(&request, Some(&broken)).verdicts.remove(0);
        assert_eq!(found.finding, Finding::Differs, "{broken}");
        let run = trace(&request, Some(&broken), "f", &found.input.unwrap()).unwrap();
        let lines = run.steps[run.astray.unwrap()].lines.clone();
        let text: String = broken.lines().take(lines.end).skip(lines.start).collect();
        assert!(text.contains("or"), "on {target}, {text}");
    }
}

#[test]
fn functions_are_judged_in_the_order_that_is_asked_for() {
    let source = format!("{DOUBLE}\n{}", DOUBLE.replace("@f", "@g"));
    let (request, code) = (request(SSE2, &source), format!("{TRIPLES}\ng: retq"));
    let (checker, mut found) = (Checker::new(&request, Some(&code)), Vec::new());
    checker.judge(vec![1, 7, 0], |index, verdict| found.push((index, verdict)));
    let all = whyasm_core::check(&request, Some(&code)).verdicts;
    assert_eq!(checker.functions().collect::<Vec<_>>(), ["f", "g"]);
    assert_eq!(found, [(1, all[1].clone()), (0, all[0].clone())]);
}

#[test]
fn a_run_doubts_what_its_verdict_doubts() {
    let source = "define i32 @f(i32 %a) {\n%r = add i32 %a, 1\nret i32 %r\n}";
    let checks = "; CHECK-LABEL: f:\n; CHECK: movl %edi, %eax\n; CHECK: retq";
    let run = trace(&request(SSE2, source), Some(checks), "f", &Input::default()).unwrap();
    assert_eq!([verdict(SSE2, source, checks).finding, run.finding], [Finding::NotRun; 2]);
    assert!(run.detail.contains("may excuse this"), "{}", run.detail);
}
