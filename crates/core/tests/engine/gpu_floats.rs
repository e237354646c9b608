//! AMDGPU's float modes: that a kernel asks for its own, and that expansions are right in each.

use crate::support::{agrees, errors, request};
use whyasm_core::{Finding, check, compile};

const FLUSHING: [&str; 3] = ["preserve-sign", "preserve-sign,ieee", "ieee,preserve-sign"];

/// `%x` and `%y` are numbers with random fractions, and exponent fields that lie a little above these.
fn near(name: &str, ty: &str, (x, y): (u64, u64), operation: &str, mode: &str) -> String {
    let (int, fraction) = if ty == "float" { ("i32", 23) } else { ("i64", 52) };
    let operand = |name: &str, exponent: u64| {
        format!(
            "%{name}1 = mul {int} %{name}0, 1640531527\n%{name}2 = and {int} %{name}1, {}
            %{name}3 = add {int} %{name}2, {}\n%{name} = bitcast {int} %{name}3 to {ty}",
            (4u64 << fraction) - 1,
            exponent << fraction
        )
    };
    let (x, y) = (operand("x", x), operand("y", y));
    format!(
        "define {ty} @{name}({int} %x0, {int} %y0) \"denormal-fp-math\"=\"{mode}\" {{\n{x}\n{y}\n%r = {operation}\nret {ty} %r\n}}\n"
    )
}

#[test]
fn expansions_are_exact_where_their_steps_meet_denormals() {
    let cases = [
        ("float", (0, 0), "call float @llvm.sqrt.f32(float %x)"),
        ("float", (30, 0), "call float @llvm.sqrt.f32(float %x)"),
        ("float", (61, 0), "call float @llvm.sqrt.f32(float %x)"),
        ("float", (0, 0), "call float @llvm.minimum.f32(float %x, float %y)"),
        ("double", (0, 0), "call double @llvm.maximumnum.f64(double %x, double %y)"),
        ("float", (20, 0), "frem float %x, %y"),
        ("float", (23, 100), "fdiv float %x, %y"),
        ("double", (0, 0), "call double @llvm.sqrt.f64(double %x)"),
        ("double", (53, 900), "fdiv double %x, %y"),
        ("double", (254, 900), "fdiv double %x, %y"),
        ("double", (0, 1020), "fdiv double %x, %y"),
        ("double", (1021, 2041), "fdiv double %x, %y"),
    ];
    for mode in FLUSHING {
        let function =
            |(&(ty, exponents, operation), number)| near(&format!("f{number}"), ty, exponents, operation, mode);
        agrees("--target gfx900", &cases.iter().zip(0..).map(function).collect::<String>());
    }
}

fn kernel(attributes: &str) -> String {
    format!(
        "define amdgpu_kernel void @f(ptr addrspace(1) %p, float %a, float %b) {attributes} {{
          %q = fdiv float %a, %b
          %r = call float @llvm.maxnum.f32(float %q, float %a)
          store float %r, ptr addrspace(1) %p
          ret void
        }}"
    )
}

#[test]
fn each_system_is_told_the_mode() {
    let attributes = r#""denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="ieee,preserve-sign"
        "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false""#;
    for (system, lines) in [
        ("amd-amdhsa", &["denorm_mode_32 2", "denorm_mode_16_64 1", "ieee_mode 0", "dx10_clamp 0"][..]),
        ("mesa-mesa3d", &["float_mode = 96", "enable_ieee_mode = 0", "enable_dx10_clamp = 0"]),
        ("amd-amdpal", &["0x2e12: 0xe0060001"]),
    ] {
        let (flags, source) = (format!("-mtriple=amdgcn-{system} -mcpu=gfx1010"), kernel(attributes));
        let assembly = compile(&request(&flags, &source)).assembly;
        assert!(lines.iter().all(|line| assembly.contains(line)), "{assembly}");
        agrees(&flags, &source);
    }
}

#[test]
fn a_descriptor_that_keeps_denormal_inputs_against_the_ir_differs() {
    let flushing = request("--target gfx900", &kernel(r#""denormal-fp-math-f32"="preserve-sign""#));
    let keeping = compile(&flushing).assembly.replace("denorm_mode_32 0", "denorm_mode_32 3");
    let verdict = check(&flushing, Some(&keeping)).verdicts.remove(0);
    assert!(verdict.finding == Finding::Differs && verdict.detail.contains("read as zeros"), "{verdict}");
}

#[test]
fn a_mode_that_the_hardware_lacks_is_refused() {
    let report = compile(&request("--target gfx900", &kernel(r#""denormal-fp-math"="positive-zero""#)));
    assert!(errors(&report).contains("positive-zero"));
}
