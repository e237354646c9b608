//! Bug reports, lit tests and Compiler Explorer's links.

use crate::support::request;
use base64::Engine;
use whyasm_core::{Request, Verdict, check, compile, trace};
use whyasm_views::export;

const AWKWARD: &str = "; RUN: llc -mcpu=other\n; CHECK: nothing ```` é?>~🦀\ntarget triple = \"aarch64\"\n\
    define i32 @\"a[[b\"(i32 %CHECK) #0 {\n  ret i32 %CHECK\n}\nattributes #0 = { \"target-cpu\"=\"apple-m1\" \"target-features\"=\"+neon\" }\n";

#[test]
fn a_bug_report_fences_any_text_and_gives_llc_the_chosen_target() {
    let asked = request("--explain --target avx2", AWKWARD);
    let report = compile(&asked);
    let text = export::bug_report(&asked, &report, &[&report.decisions[0]], "http://a/b>c#v1:x");
    assert!(text.contains("\n`````llvm\n; RUN") && text.contains("}\n`````\n"), "{text}");
    assert!(text.contains("llc -mtriple=x86_64-unknown-linux-gnu -mattr=+avx2"), "{text}");
    assert!(text.contains("attributes #0 = { \"no-target\" }") && !text.contains("aarch64"), "{text}");
    assert!(text.contains("### Decisions\n\n```text\nfired ") && text.ends_with("(<http://a/b%3Ec#v1:x>)\n"), "{text}");
}

#[test]
fn a_command_holds_nothing_that_a_shell_would_act_on() {
    let asked = request("--explain -mcpu=$(date);`id`", "define void @f() {\n  ret void\n}");
    let test = export::lit_test(&asked, &compile(&asked));
    assert!(test.lines().next().unwrap().contains(" -mcpu=__date___id_ "), "{test}");
}

#[test]
fn a_lit_test_has_only_its_own_directives() {
    let asked = request("--explain --target sse2", AWKWARD);
    let test = export::lit_test(&asked, &compile(&asked));
    assert_eq!(test.matches("RUN:").count(), 1, "{test}");
    assert!(test.contains("| FileCheck --check-prefix=CHECKX %s\n; END.\n"), "{test}");
    assert!(
        test.ends_with("; CHECKX-LABEL{LITERAL}: \"a[[b\":\n; CHECKX: movl %edi, %eax\n; CHECKX-NEXT: retq\n"),
        "{test}"
    );
}

/// As the site reads it: base64, then zlib if the first byte says so, then JSON in UTF-8.
fn state_at(address: &str) -> serde_json::Value {
    let state = address.strip_prefix("https://godbolt.org/clientstate/").unwrap();
    let bytes = base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(state).unwrap();
    assert_eq!(bytes[0] & 0xf, 8);
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&bytes).unwrap()).unwrap()
}

#[test]
fn compiler_explorer_gets_the_text_in_one_segment_of_its_path() {
    let asked = request("-mtriple=hexagon", AWKWARD);
    let compilers = [serde_json::json!({ "id": "llctrunk", "options": "-mtriple=hexagon -mcpu=hexagonv66" })];
    assert_eq!(
        state_at(&export::compiler_explorer(&asked, &compile(&asked)).unwrap()),
        serde_json::json!({ "sessions": [{ "id": 1, "language": "llvm", "source": AWKWARD, "compilers": compilers }] })
    );
}

#[test]
fn a_long_module_fits_an_address_or_is_said_not_to() {
    let address = |count: u32| {
        let function = |n: u32| {
            let factor = n.wrapping_mul(0x9e37_79b9) >> 1;
            format!("define i32 @f{n}(i32 %x) {{\n  %y = mul i32 %x, {factor}\n  ret i32 %y\n}}\n")
        };
        let asked = request("", &(0..count).map(function).collect::<String>());
        (export::compiler_explorer(&asked, &whyasm_core::read(&asked)), asked.source)
    };
    let (fitting, source) = address(400);
    assert!(source.len() > 25_000);
    assert_eq!(state_at(&fitting.unwrap())["sessions"][0]["source"], source);
    assert!(matches!(address(1000).0, Err(export::NoAddress::TooLong(8193..))));
}

const DOUBLE: &str = "define i32 @f(ptr %p) {\n  %x = load i32, ptr %p\n  %y = shl i32 %x, 1\n  \
    store i32 %y, ptr %p\n  ret i32 %y\n}\n";

fn report_on(asked: &Request, assembly: &str) -> String {
    let own = check(asked, None).verdicts;
    let evidence = |(verdict, own): (Verdict, Verdict)| {
        let trace = verdict.input.as_ref().map(|input| trace(asked, Some(assembly), &verdict.function, input).unwrap());
        export::Evidence { verdict, trace, own: Some(own) }
    };
    let evidence: Vec<_> = check(asked, Some(assembly)).verdicts.into_iter().zip(own).map(evidence).collect();
    export::check_report(asked, &compile(asked), assembly, &evidence, "http://a/#v1:x")
}

#[test]
fn a_report_on_wrong_code_has_the_counterexample_and_code_that_agrees() {
    let wrong = "\nf: # ```\n\tmovl (%rdi), %eax\n\tshll $2, %eax\n\tmovl %eax, (%rdi)\n\tretq\n";
    let text = report_on(&request("--target avx2", DOUBLE), wrong);
    let parts = [
        "does not do what its IR says",
        DOUBLE,
        "llc -mtriple=x86_64-unknown-linux-gnu -mattr=+avx2",
        "llc --version",
        &format!("````asm\n{wrong}````\n"),
        "@f: differs: ",
        "i32 [1]",
        "the IR returns 2, the code 4",
        "%p[0]: the IR leaves 2, the code 4",
        "line 4: shll $2, %eax",
        "### Code that agrees",
        "(<http://a/#v1:x>)",
    ];
    parts.iter().fold(&text[..], |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part}\n{text}")).1);
}

#[test]
fn a_report_claims_no_more_than_the_verdicts() {
    let asked = request("", DOUBLE);
    for (assembly, verdict) in [(&compile(&asked).assembly[..], "@f: agrees on"), ("f:\n\tfrob\n", "@f: not run:")] {
        let text = report_on(&asked, assembly);
        assert!(text.contains(verdict) && text.contains("found no difference"), "{text}");
        assert!(!text.contains("does not do") && !text.contains("Counterexample"), "{text}");
    }
    let wrong = "f:\n\tretq\n";
    let verdict = check(&asked, Some(wrong)).verdicts.remove(0);
    for own in [None, Some(verdict.clone()), Some(Verdict::not_run("f", "refused"))] {
        let evidence = [export::Evidence { verdict: verdict.clone(), trace: None, own }];
        let text = export::check_report(&asked, &compile(&asked), wrong, &evidence, "");
        assert!(text.contains("@f: differs") && !text.contains("agrees"), "{text}");
    }
}
