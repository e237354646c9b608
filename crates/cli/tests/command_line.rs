//! The `whyasm` command, run as a user runs it.

mod running;

use running::{Run, file, output, run};
use whyasm_core::{Report, RuleInfo};

const SUM: &str = "define float @sum(float %a, float %b) {\n  %sum = fadd float %a, %b\n  ret float %sum\n}\n";
const FAULTY: &str = "define i32 @faulty() {\n  ret i32 %nowhere\n}\n";
const PAIR_SPLAT: &str = "x86.build-vector.pair-splat";

fn pair() -> String {
    whyasm_core::examples().into_iter().find(|example| example.rule == PAIR_SPLAT).unwrap().source
}

#[test]
fn input_is_a_file_a_dash_or_nothing() {
    let expected = output(&[], SUM);
    assert!(expected.contains("\taddss\t%xmm1, %xmm0\n"), "{expected}");
    assert_eq!(output(&["-"], SUM), expected);
    assert_eq!(output(&["-x", "ir"], SUM), expected);
    assert_eq!(output(&[&file("input.ll", SUM)], ""), expected);
}

#[test]
fn llcs_flags_for_text_and_for_its_fast_selector_change_nothing() {
    let expected = output(&[], SUM);
    for flags in
        ["-filetype=asm", "--filetype asm", "-fast-isel -", "-fast-isel=0", "-fast-isel=1", "--fast-isel=false"]
    {
        assert_eq!(output(&flags.split(' ').collect::<Vec<_>>(), SUM), expected, "{flags}");
        assert_eq!(output(&[], format!("; RUN: llc {flags} < %s\n{SUM}")), expected, "{flags}");
    }
    for (refused, status) in
        [(run(&["-filetype=obj"], SUM), 2), (run(&[], format!("; RUN: llc -filetype=obj\n{SUM}")), 1)]
    {
        assert!(refused.status == status && refused.err.contains("writes only assembly"), "{refused:?}");
    }
}

#[test]
fn output_goes_where_it_is_sent() {
    let (path, expected) = (file("output.s", "stale"), output(&[], SUM));
    assert_eq!(output(&["-o", &path], SUM), "");
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
    assert_eq!(output(&["-o", "-"], SUM), expected);
}

#[test]
fn a_faulty_function_gives_status_1_and_the_rest_is_printed() {
    let path = file("faulty.ll", &format!("{FAULTY}{SUM}"));
    let Run { status, out, err } = run(&[&path], "");
    assert_eq!(status, 1);
    assert!(out.contains("\nsum:") && !out.contains("faulty"), "{out}");
    let first = err.lines().next().unwrap();
    assert!(first.starts_with("error[") && first.contains("@faulty"), "{err}");
    assert!(err.contains(&format!("{path}:2:11")) && err.contains("ret i32 %nowhere"), "{err}");
}

#[test]
fn a_note_is_not_a_failure() {
    let Run { status, out, err } = run(&["-mcpu=abacus"], SUM);
    assert_eq!((status, out), (0, output(&[], SUM)));
    assert!(err.starts_with("note") && err.contains("abacus"), "{err}");
}

#[test]
fn bad_usage_gives_status_2_and_no_output() {
    let cases: [(&[&str], &str); 9] = [
        (&["--no-such-flag"], "--no-such-flag"),
        (&["-O4"], "4"),
        (&["--target", "sse5"], "sse5"),
        (&["--target", "avx2", "-mcpu=bdver2"], "--mcpu"),
        (&["no-such-file.ll"], "cannot read no-such-file.ll"),
        (&["-o", "no-such-directory/out.s"], "cannot write no-such-directory/out.s"),
        (&["--rules", "no-such-file.rules"], "cannot read no-such-file.rules"),
        (&["--rules", &file("bad.rules", "\nrule")], "line 2"),
        (&["--disable-rule", "x86.mul"], "required"),
    ];
    for (arguments, message) in cases {
        let Run { status, out, err } = run(arguments, SUM);
        assert_eq!((status, out.as_str()), (2, ""), "with {arguments:?}");
        assert!(err.contains(message), "with {arguments:?}: {err}");
    }
}

#[test]
fn flags_take_one_dash_or_two_and_an_equals_sign_or_a_space() {
    for (name, value) in [("mattr", "+avx"), ("mcpu", "haswell"), ("target", "avx2")] {
        for flag in [format!("-{name}"), format!("--{name}")] {
            assert!(output(&[&flag, value], SUM).contains("vaddss"), "{flag} {value}");
            assert!(output(&[&format!("{flag}={value}")], SUM).contains("vaddss"), "{flag}={value}");
        }
    }
    let as_for_llc = ["-mtriple", "x86_64--", "-march=x86-64", "-O3", "-verify-machineinstrs"];
    assert_eq!(output(&as_for_llc, SUM), output(&[], SUM));
}

#[test]
fn features_add_up_and_can_be_taken_away() {
    assert!(output(&["-mattr=+avx", "-mattr=+bmi"], SUM).contains("vaddss"));
    assert!(output(&["-mcpu=haswell", "-mattr", "-avx"], SUM).contains("\taddss"));
}

#[test]
fn json_is_the_whole_report() {
    let report: Report = serde_json::from_str(&output(&["--json"], SUM)).unwrap();
    assert_eq!(report.assembly, output(&[], SUM));
    assert_eq!(report.functions[0].name, "sum");
    assert!(report.rules.iter().any(|rule| rule.id == "x86.float.arithmetic"));

    let failed = run(&["--json"], FAULTY);
    let report: Report = serde_json::from_str(&failed.out).unwrap();
    assert_eq!((failed.status, report.diagnostics[0].symbol.as_deref()), (1, Some("faulty")));
}

#[test]
fn explaining_only_adds_comments_above_their_instructions() {
    let explained = output(&["--explain", "--target=sse4.1"], pair());
    let is_decision = |line: &str| {
        ["fired", "rejected", "off", "outranked"].iter().any(|word| line.starts_with(&format!("\t# {word} ")))
    };
    let code: String = explained.split_inclusive('\n').filter(|line| !is_decision(line)).collect();
    assert_eq!(code, output(&["--target=sse4.1"], pair()));
    let place = |text: &str| explained.find(text).unwrap_or_else(|| panic!("no `{text}` in\n{explained}"));
    assert!(place(&format!("\t# fired {PAIR_SPLAT}: ")) < place("\tmovddup"));
}

#[test]
fn rules_are_switched_off_and_on() {
    let off = output(&["--explain", "--target=sse4.1", "--disable-rule", PAIR_SPLAT], pair());
    assert!(off.contains(&format!("# off {PAIR_SPLAT}: ")) && !off.contains("\tmovddup"), "{off}");

    let rules = file("switched.rules", "/// Wrong, but visible.\nrule mine off match (fadd a b) gives (MULSS a b)");
    assert!(output(&["--rules", &rules], SUM).contains("addss"));
    assert!(output(&["--rules", &rules, "--enable-rule", "mine"], SUM).contains("mulss"));
}

#[test]
fn a_misspelt_rule_is_answered_with_the_nearest() {
    for flag in ["--disable-rule", "--enable-rule"] {
        let Run { status, err, .. } = run(&[flag, "x86.buildvector.pair-splt"], SUM);
        assert_eq!(status, 2);
        assert!(err.contains(&format!("the nearest is {PAIR_SPLAT}")), "{err}");
    }
}

#[test]
fn every_rule_is_listed() {
    let rules = whyasm_core::rules();
    let listed = output(&["rules"], "");
    assert!(listed.lines().map(|line| line.split(' ').next().unwrap()).eq(rules.iter().map(|rule| &rule.id)));
    assert_eq!(serde_json::from_str::<Vec<RuleInfo>>(&output(&["rules", "--json"], "")).unwrap(), rules);
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let text = format!("; RUN: llc -mattr=+avx\n{SUM}{FAULTY}");
    let expected = run(&[], &text);
    assert!(expected.out.contains("vaddss") && expected.err.contains("<stdin>:7:11"), "{expected:?}");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(run(&[], &windows), expected);
    assert_eq!(run(&[], windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
}

#[test]
fn bytes_that_are_not_text_get_a_diagnostic() {
    let Run { status, err, .. } = run(&[], b"BC\xc0\xde\x35\x14\x00\x00\xff");
    assert_eq!(status, 1);
    assert!(err.starts_with("error["), "{err}");
}

#[test]
fn check_gives_a_line_for_each_function() {
    let ir = file("check.ll", &format!("{SUM}{FAULTY}"));
    let assembly = "sum:\ns_waitcnt 0\nv_add_f32_e32 v0, v0, v1\ns_setpc_b64 s[30:31]\n";
    let check = |assembly: &str| run(&["check", "-mtriple=amdgcn", "-mcpu", "gfx900", &ir, "--asm", "-"], assembly);
    let Run { status, out, .. } = check(assembly);
    assert!(status == 0 && out.starts_with("@sum: agrees on ") && out.contains("\n@faulty: not run: "), "{out}");
    let Run { status, out, .. } = check(&assembly.replace("add", "sub"));
    assert!(status == 1 && out.starts_with("@sum: differs: the result is ") && out.contains("%b = "), "{out}");

    for flags in [&["check"][..], &["check", "-x86-asm-syntax=intel"], &["check", "--target", "hexagon"]] {
        assert!(output(flags, SUM).starts_with("@sum: agrees on "), "with {flags:?}");
    }
    let judgement: whyasm_core::Judgement = serde_json::from_str(&output(&["check", "--json"], SUM)).unwrap();
    assert_eq!(judgement.verdicts[0].finding, whyasm_core::Finding::Agrees);
    assert_eq!(run(&["check", "--asm", "-"], SUM).status, 2);
    assert_eq!(run(&["check", "--target", "nothing"], SUM).status, 2);
}

#[test]
fn a_printed_link_is_input_again_and_flags_go_on_top_of_it() {
    let link = output(
        &["link", "--target", "sse4.1", "--disable-rule", PAIR_SPLAT, "--page", "https://example.org/p/"],
        pair(),
    );
    assert!(link.starts_with("https://example.org/p/#v1:"), "{link}");
    let direct = |target| output(&["--target", target, "--disable-rule", PAIR_SPLAT], pair());
    assert_eq!(output(&[link.trim()], ""), direct("sse4.1"));
    assert_eq!(output(&[], &link), direct("sse4.1"));
    assert_eq!(output(&[link.trim(), "--target", "avx2"], ""), direct("avx2"));
    assert!(output(&[link.trim(), "--enable-rule", PAIR_SPLAT], "").contains("movddup"));

    let cut = run(&[&link[..60]], "");
    assert_eq!((cut.status, cut.err.contains("cut off")), (2, true), "{cut:?}");
}

fn rule_for_sums(name: &str, gives: &str) -> String {
    file(name, &format!("/// A slip.\nrule my.slip\n  match (fadd:f32 a b)\n  gives {gives}\n"))
}

#[test]
fn flags_may_stand_before_a_command() {
    let wrong = rule_for_sums("before.rules", "(fsub a b)");
    let before = run(&["--rules", &wrong, "check"], SUM);
    assert!(before.status == 1 && before.out.starts_with("@sum: differs"), "{before:?}");
    assert_eq!(output(&["--target", "hexagon", "link"], SUM), output(&["link", "--target", "hexagon"], SUM));
    assert_eq!(run(&["--target", "hexagon", "rules"], "").status, 2);
}

#[test]
fn a_check_fails_if_errors_leave_nothing_to_judge() {
    let Run { status, out, .. } = run(&["check", "--rules", &rule_for_sums("cycle.rules", "(fadd b a)")], SUM);
    assert!(status == 1 && out.starts_with("@sum: not run: ") && out.contains("my.slip"), "{out}");
}

#[test]
fn a_link_says_that_it_carries_rules() {
    let link = output(&["link", "--rules", &rule_for_sums("linked.rules", "(fsub a b)")], SUM);
    let Run { status, out, err } = run(&[], link);
    assert!(status == 0 && out.contains("subss") && err.contains("edited rules"), "{out}{err}");
}

#[test]
fn features_change_a_preset() {
    assert!(!output(&["--target", "avx2", "-mattr=-avx"], SUM).contains("vaddss"));
}

#[test]
fn completions_know_the_flags() {
    assert!(output(&["completions", "bash"], "").contains("--disable-rule"));
}

#[test]
fn the_explanation_has_the_decisions_of_the_full_report() {
    let report: Report = serde_json::from_str(&output(&["--json", "--target", "sse4.1"], pair())).unwrap();
    let text = output(&["--explain", "--target", "sse4.1"], pair());
    let shown = report.instructions.iter().flat_map(|instruction| &instruction.decisions);
    for decision in shown.map(|&index| &report.decisions[index as usize]) {
        let line =
            format!("{} {}: {}\n", decision.outcome.name(), report.rules[decision.rule as usize].id, decision.reason);
        assert!(text.contains(&line), "{line}");
    }
}

#[test]
fn why_not_takes_a_mnemonic_or_a_rule_and_a_place() {
    let lacked = output(&["--why-not", "MOVDDUP"], pair());
    assert!(
        lacked.starts_with("`movddup` needs SSE3") && lacked.contains("It is there with --target sse4.1"),
        "{lacked}"
    );
    assert!(lacked.contains(&format!("rejected {PAIR_SPLAT}: movddup needs SSE3\n  at line ")), "{lacked}");
    assert!(output(&["--why-not", PAIR_SPLAT, "--target", "avx2"], pair()).contains(&format!("fired {PAIR_SPLAT}")));
    assert!(output(&["--why-not", "addss", "--at", "2"], SUM).starts_with("`addss` is in the code for this line"));
    assert!(output(&["--why-not", "addss", "--at", "3"], SUM).contains("It is elsewhere, in @sum"));
    for nowhere in ["1", "99", "@other", "sum"] {
        assert_eq!(run(&["--why-not", "addss", "--at", nowhere], SUM).status, 2, "{nowhere}");
    }
    let report: Report = serde_json::from_str(&output(&["--why-not", "rsqrtps", "--json"], SUM)).unwrap();
    let skeleton = file("started.rules", &report.inquiry.unwrap().skeleton.unwrap());
    assert_eq!(output(&["--rules", &skeleton], SUM), output(&[], SUM));
}

const RIGHT_SUM: &str = "sum:\n\taddss %xmm1, %xmm0\n\tretq\n";
const WRONG_SUM: &str = "sum:\n\tsubss %xmm1, %xmm0\n\tretq\n";

#[test]
fn a_link_carries_assembly_and_a_check_judges_that() {
    let link = output(&["link", &file("carried.ll", SUM), "--asm", "-"], WRONG_SUM);
    let scene = whyasm_core::Permalink::decode(link.trim()).unwrap().scene;
    assert_eq!((scene.code, scene.other_assembly.as_deref()), (whyasm_core::CodeView::Check, Some(WRONG_SUM)));
    assert_eq!(output(&["link"], &link), link);
    for Run { status, out, err } in [run(&["check"], &link), run(&["check", link.trim()], "")] {
        assert!(status == 1 && out.starts_with("@sum: differs") && err.contains("the link carries"), "{out}{err}");
    }
    assert!(output(&["check", link.trim(), "--asm", "-"], RIGHT_SUM).starts_with("@sum: agrees"));
    assert!(output(&["check", "--judge", "own"], &link).starts_with("@sum: agrees"));
    assert_eq!(run(&["link", link.trim(), "--asm", "-"], "\n").status, 2);
}

#[test]
fn neither_a_links_assembly_nor_its_rules_hide_the_other() {
    let ir = file("both.ll", SUM);
    let right = file("right.rules", "/// The same.\nrule my.same\n  match (fsub:f64 a b)\n  gives (fadd a (fneg b))\n");
    let wrong = rule_for_sums("wrong.rules", "(fsub a b)");
    for (rules, assembly, statuses) in
        [(&right, RIGHT_SUM, [0, 0, 0]), (&wrong, RIGHT_SUM, [1, 1, 0]), (&right, WRONG_SUM, [1, 0, 1])]
    {
        let link = output(&["link", &ir, "--rules", rules, "--asm", "-"], assembly);
        let runs = [&["check"][..], &["check", "--judge=own"], &["check", "--judge=other"]].map(|it| run(it, &link));
        assert_eq!(runs.each_ref().map(|run| run.status), statuses, "{runs:?}");
        assert!(runs[0].out.contains("\nwith the edited rules, @sum: "), "{runs:?}");
        let json: serde_json::Value = serde_json::from_str(&run(&["check", "--json"], &link).out).unwrap();
        let differ = [&json["with_rules"], &json].map(|it| i32::from(it["verdicts"][0]["finding"] == "differs"));
        assert_eq!(differ, statuses[1..]);
    }
    assert_eq!(run(&["check", "--judge=other"], output(&["link", &ir], "")).status, 1);
}

#[test]
fn a_check_of_other_assembly_fails_if_it_judged_nothing() {
    let (ir, empty) = (file("unjudged.ll", SUM), file("no-function.ll", "@g = global i32 0\n"));
    for (ir, assembly) in [(&ir, "sum:\n\tfrob\n"), (&ir, ""), (&empty, RIGHT_SUM)] {
        let Run { status, err, .. } = run(&["check", ir, "--asm", "-"], assembly);
        assert!(status == 1 && err.contains("no function of the assembly was judged"), "{assembly}{err}");
    }
    assert_eq!(output(&["check", &empty], ""), "");
}

#[test]
fn a_check_prints_a_report_whose_link_repeats_it() {
    let ir = file("report.ll", SUM);
    let Run { status, out, .. } = run(&["check", &ir, "--asm", "-", "--report", "--page", "https://a/"], WRONG_SUM);
    assert!(status == 1 && out.contains("line 2: subss") && out.contains("### Code that agrees"), "{out}");
    let link = &out[out.find("https://a/#v1:").unwrap()..];
    assert_eq!(run(&["check", "--report", "--page", "https://a/"], link).out, out);
    assert_eq!(run(&["check", &ir, "--report"], "").status, 2);
}

#[test]
fn cost_takes_ir_other_assembly_or_assembly_alone() {
    assert_eq!(
        output(&["cost"], SUM),
        "@sum: 4 cycles, estimated for Skylake; limited by the critical path: addss 4\n"
    );
    assert!(output(&["cost", "--model", "znver3"], SUM).starts_with("@sum: 3 cycles, estimated for Zen 3"));
    let other = file("slow-sum.s", "sum:\n  addss %xmm1, %xmm0\n  mulss %xmm0, %xmm0\n  ret\n");
    assert!(output(&["cost", "--asm", &other], SUM).starts_with("@sum: 8 cycles"));
    assert!(output(&["cost", &other, "--details"], "").contains("* mulss %xmm0, %xmm0"));
    let estimate: whyasm_core::Estimate = serde_json::from_str(&output(&["cost", "--json"], SUM)).unwrap();
    assert_eq!(estimate.functions[0].stretches[0].cycles, 4.0);
    assert_eq!(run(&["cost", "--model", "pentium"], SUM).status, 2);
    assert_eq!(run(&["cost"], [SUM, FAULTY].concat()).status, 1);
}
