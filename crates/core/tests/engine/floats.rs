//! Floats of every format: as constants, at the limits of integers, and where they are computed in software.

use crate::support::{agrees, errors, has_fired, request};
use whyasm_core::compile;

fn returning(ty: &str, params: &str, instruction: &str) -> String {
    format!("define {ty} @f({params}) {{\n%r = {instruction}\nret {ty} %r\n}}")
}

fn is_folded(source: &str) -> bool {
    has_fired(&compile(&request("--target gfx1100 --explain", source)), "fold.constants")
}

#[test]
fn constants_fold_in_their_own_format() {
    for lane in ["half", "float", "double"] {
        let (ty, other) = (format!("<2 x {lane}>"), if lane == "half" { "double" } else { "half" });
        let pair = |lane: &str| format!("<{lane} 1027.0, {lane} -0.375>");
        let resize = if lane == "half" { "fptrunc" } else { "fpext" };
        let arithmetic =
            ["fadd", "fsub", "fmul", "fdiv"].map(|name| format!("{name} {ty} {}, splat ({lane} 7.0)", pair(lane)));
        let conversions = [
            format!("{resize} <2 x {other}> {} to {ty}", pair(other)),
            format!("sitofp <2 x i64> <i64 2051, i64 -16777219> to {ty}"),
            format!("uitofp <2 x i64> <i64 65519, i64 -1> to {ty}"),
        ];
        for instruction in arithmetic.iter().chain(&conversions) {
            let source = returning(&ty, "", instruction);
            assert!(is_folded(&source), "{source}");
            ["--target gfx900", "--target sse2"].into_iter().for_each(|target| agrees(target, &source));
        }
    }
}

#[test]
fn denormals_and_nans_are_left_to_the_processor() {
    for operands in ["fmul half 0xH0001, 1024.0", "fmul half 0xH0400, 0.5", "fmul half 0xH7C00, 0.0"] {
        assert!(!is_folded(&returning("half", "", operands)), "{operands}");
    }
}

#[test]
fn infinities_saturate_at_every_width() {
    let targets = [("gfx900", "half"), ("gfx1100", "half"), ("sse2", "half"), ("sse2", "fp128"), ("hexagon", "float")];
    for (target, float) in targets {
        for (name, bits) in
            ["fptosi", "fptoui"].into_iter().flat_map(|name| [1, 16, 17, 64, 129, 200].map(|it| (name, it)))
        {
            let call = format!("call i{bits} @llvm.{name}.sat.i{bits}.f0({float} %x)");
            agrees(&format!("--target {target}"), &returning(&format!("i{bits}"), &format!("{float} %x"), &call));
        }
    }
}

#[test]
fn quads_convert_to_and_from_integers_of_any_width() {
    for target in ["--target sse2", "-mtriple=i686-linux-gnu -mattr=+sse2"] {
        for ty in ["i33", "i65", "i114", "i128", "i129", "i300"] {
            for (to, from) in [("sitofp", "fptosi"), ("uitofp", "fptoui")] {
                agrees(target, &returning("fp128", &format!("{ty} %x"), &format!("{to} {ty} %x to fp128")));
                agrees(target, &returning(ty, "fp128 %x", &format!("{from} fp128 %x to {ty}")));
            }
        }
    }
}

#[test]
fn a_remainder_may_take_a_round_for_each_exponent() {
    let divisors = "splat (double 0x0000000000000003)";
    agrees(
        "--target gfx1100",
        &returning("<4 x double>", "<4 x double> %x", &format!("frem <4 x double> %x, {divisors}")),
    );
}

#[test]
fn a_signalling_nan_to_the_power_of_zero_may_be_a_nan() {
    let call = "call double @llvm.pow.f64(double 0x7FF0000000000001, double %zero)";
    let source = returning("double", "double %x", call).replace("%r =", "%zero = fsub double %x, %x\n%r =");
    agrees("--target hexagon", &source);
}

#[test]
fn a_double_whose_high_word_is_a_small_number_is_no_literal() {
    for (target, high) in ["gfx900", "gfx1010", "gfx1100"].into_iter().flat_map(|it| [1, 64, 65].map(|high| (it, high)))
    {
        let source = returning("double", "double %x", &format!("fadd double %x, 0x{high:08X}00000000"));
        agrees(&format!("--target {target}"), &source);
    }
}

#[test]
fn a_decimal_float_is_read_as_the_nearest_double() {
    let lowered = |number: &str| {
        let source = format!("@v = global double {number}");
        compile(&request("", &source))
    };
    for number in
        ["1.", "+0.1", "-0.0", "2.2250738585072011e-308", "4.9e-324", "9007199254740993.0", "1.0e999999999999"]
    {
        let bits = format!("0x{:016X}", number.parse::<f64>().unwrap().to_bits());
        assert_eq!(errors(&lowered(number)), "", "{number}");
        assert_eq!(lowered(number).assembly, lowered(&bits).assembly, "{number}");
    }
    for number in ["1.0e", "1.0e+", "1.2.3", &format!("0.{}", "3".repeat(2000))] {
        assert_ne!(errors(&lowered(number)), "", "{number}");
    }
}
