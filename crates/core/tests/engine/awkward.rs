//! Input that is valid but awkward.

use crate::support::request;
use whyasm_core::compile;

#[test]
fn a_run_line_is_found_whatever_ends_the_lines() {
    let lines = ["; Doubles.", "; RUN: llc -mattr=+avx2", "define void @f() {", "  ret void", "}"];
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(compile(&request("", &lines.join(end))).target, "x86-64 AVX2", "{end:?}");
    }
}

#[test]
fn a_long_chain_of_casts_needs_no_instruction_and_little_stack() {
    const PAIRS: usize = 20_000;
    let pair = |i| {
        format!("%w{i} = bitcast <4 x i32> %v{i} to <2 x i64>\n%v{} = bitcast <2 x i64> %w{i} to <4 x i32>\n", i + 1)
    };
    let body: String = (0..PAIRS).map(pair).collect();
    let source = format!("define <4 x i32> @f(<4 x i32> %v0) {{\n{body}ret <4 x i32> %v{PAIRS}\n}}");
    let report = compile(&request("-O0", &source));
    assert_eq!(report.diagnostics, []);
    assert_eq!(report.functions[0].instruction_count, 1);
}
