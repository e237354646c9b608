//! Fast-math flags leave a result open only where orders can differ.

use super::*;

const DOT: &str = "%a = fmul fast float 3.0, 5.0; %b = fmul fast float -2.0, 7.0; %c = fadd fast float %a, %b";
const SUM: &str = "call reassoc float @llvm.vector.reduce.fadd.v4f32";

#[test]
fn every_order_of_small_whole_numbers_is_exact() {
    check(&[
        ("float", &format!("{DOT}; fadd fast float %c, 1.0"), "40000000"),
        ("float", &format!("{DOT}; %d = fneg fast float %c; fmul reassoc float %d, 0.25"), "be800000"),
        ("float", &format!("{DOT}; call fast float @llvm.fmuladd.f32(float 2.0, float 0.5, float %c)"), "40000000"),
        ("float", &format!("{DOT}; %d = select fast i1 true, float %c, float 0.0; fmul fast float %d, %d"), "3f800000"),
        ("float", &format!("{SUM}(float -0.0, <4 x float> <float 1.0, float 2.0, float 3.0, float -4.0>)"), "40000000"),
    ]);
    check_choices(&[("float", &format!("{DOT}; fsub reassoc float %c, 1.0"), &[0, 1 << 31], &[1, 0x4000_0000])]);
}

#[test]
fn what_some_order_rounds_is_open() {
    let [large, tiny] = ["0x47B0000000000000", "0x3850000000000000"];
    check(&[
        // In order each of these is exact.
        (
            "float",
            &format!("{SUM}(float 0.0, <4 x float> <float 16777216.0, float -16777216.0, float 0.5, float 1.0>)"),
            "?",
        ),
        ("float", &format!("%a = fmul reassoc float {large}, {tiny}; fmul reassoc float %a, {large}"), "?"),
        ("float", &format!("%a = fmul reassoc float {large}, 0.0; fmul reassoc float %a, {large}"), "?"),
        ("float", "%a = fmul reassoc float 3.0, 5.0; fdiv reassoc float %a, 3.0", "?"),
        ("half", "%a = fadd reassoc half 2048.0, -2048.0; fadd reassoc half %a, 1.0", "?"),
    ]);
}

#[test]
fn an_estimate_is_near() {
    check_choices(&[
        (
            "float",
            &format!("{DOT}; %d = fadd fast float %c, 8.0; fdiv fast float %d, 3.0"),
            &[0x4040_0001],
            &[0x4080_0000],
        ),
        (
            "float",
            "%r = call fast float @llvm.sqrt.f32(float 9.0); fdiv fast float 6.0, %r",
            &[0x4000_0001],
            &[0x4190_0000],
        ),
        ("float", "fdiv fast float 6.0, 3.0", &[0x4000_0000, 0x3fff_f000, 0x4000_1000], &[0x4190_0000, 0x3f00_0000]),
        ("float", "%r = call fast float @llvm.sqrt.f32(float 9.0); fneg fast float %r", &[0xc040_0001], &[0xc110_0000]),
    ]);
}
