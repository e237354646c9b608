//! Bug reports, lit tests and Compiler Explorer's links.

use crate::support::request;
use base64::Engine;
use whyasm_core::compile;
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

#[test]
fn compiler_explorer_gets_the_text_in_one_segment_of_its_path() {
    let asked = request("-mtriple=hexagon", AWKWARD);
    let link = export::compiler_explorer(&asked, &compile(&asked)).unwrap();
    let state = link.strip_prefix("https://godbolt.org/clientstate/").unwrap();
    assert!(!state.contains(['/', '+']));
    let state: serde_json::Value =
        serde_json::from_slice(&base64::engine::general_purpose::STANDARD.decode(state).unwrap()).unwrap();
    let compilers = [serde_json::json!({ "id": "llctrunk", "options": "-mtriple=hexagon -mcpu=hexagonv66" })];
    assert_eq!(
        state,
        serde_json::json!({ "sessions": [{ "id": 1, "language": "llvm", "source": AWKWARD, "compilers": compilers }] })
    );
}
