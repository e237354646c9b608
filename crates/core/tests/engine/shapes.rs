//! Vectors and aggregates of unusual shapes, as they are moved and passed.

use crate::support::{agrees, request, rule_of};
use whyasm_core::compile;

const TARGETS: [&str; 4] =
    ["--target sse2", "-mtriple=i686-linux-gnu -mattr=+avx", "--target gfx1100", "--target hexagon"];

fn agrees_everywhere(source: &str) {
    for (target, level) in TARGETS.into_iter().flat_map(|target| [(target, ""), (target, "-O0")]) {
        agrees(&format!("{target} {level}"), source);
    }
}

#[test]
fn lanes_are_gathered_from_many_vectors_and_from_unlike_ones() {
    agrees_everywhere(
        "define <6 x i32> @three(<2 x i32> %a, <2 x i32> %b) {
           %r = call <6 x i32> @llvm.vector.interleave3.v6i32(<2 x i32> %a, <2 x i32> <i32 5, i32 6>, <2 x i32> %b)
           ret <6 x i32> %r
         }
         define <8 x i16> @four(<2 x i16> %a, <2 x i16> %b, <2 x i16> %c, <2 x i16> %d) {
           %r = call <8 x i16> @llvm.vector.interleave4.v8i16(<2 x i16> %a, <2 x i16> %b, <2 x i16> %c, <2 x i16> %d)
           ret <8 x i16> %r
         }
         define <4 x i32> @short_first(<4 x i32> %a, <2 x i32> %b) {
           %r = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %a, <2 x i32> %b, i64 0)
           ret <4 x i32> %r
         }",
    );
}

#[test]
fn a_half_of_two_lanes_is_still_a_vector() {
    agrees_everywhere(
        "define <1 x float> @f(<2 x float> %a) {
           %r = shufflevector <2 x float> %a, <2 x float> poison, <1 x i32> <i32 1>
           ret <1 x float> %r
         }",
    );
}

/// The places are those of `llc`'s code.
#[test]
fn only_a_lone_128_bit_scalar_of_the_c_convention_is_aligned_on_the_32_bit_stack() {
    let rows =
        [("", "i128", 36), ("", "fp128", 36), ("", "<1 x i128>", 32), ("", "<1 x fp128>", 32), ("fastcc", "i128", 24)];
    for (convention, ty, offset) in rows {
        let source =
            format!("define {convention} i32 @f(i32 %a, i32 %b, i32 %c, {ty} %wide, i32 %r) {{\nret i32 %r\n}}");
        let assembly = compile(&request("-mtriple=i686-linux-gnu -mattr=+sse2", &source)).assembly;
        assert!(assembly.contains(&format!("\t{offset}(%esp), %eax")), "{source}\n{assembly}");
        agrees("-mtriple=i686-linux-gnu -mattr=+sse2", &source);
    }
}

/// As in `llc`'s code.
#[test]
fn three_halves_are_returned_in_registers() {
    for (ty, is_in_memory) in
        [("[3 x half]", false), ("[4 x half]", true), ("{[3 x <2 x half>], <1 x half>}", false), ("<12 x half>", true)]
    {
        let source = format!("define {ty} @f() {{\nret {ty} zeroinitializer\n}}");
        assert_eq!(compile(&request("--target sse2", &source)).assembly.contains("(%rdi)"), is_in_memory, "{ty}");
        agrees("--target sse2", &source);
    }
}

#[test]
fn wide_lanes_may_take_long_to_divide() {
    let source = "define <4 x i128> @f(<4 x i128> %a) {
      %r = call <4 x i128> @llvm.udiv.fix.sat.v4i128(<4 x i128> %a, <4 x i128> splat (i128 77), i32 3)
      ret <4 x i128> %r
    }";
    agrees("--target gfx1010", source);
    agrees("-mtriple=i686-linux-gnu -mattr=+sse2 -O0", &source.replace("128", "104"));
}

#[test]
fn a_mask_of_active_lanes_is_judged_where_its_bound_is_open() {
    let source = "define <2 x i32> @f(i32 %a) {
      %open = and i32 %a, undef
      %mask = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i32(i32 %open, i32 9)
      %r = zext <2 x i1> %mask to <2 x i32>
      ret <2 x i32> %r
    }";
    agrees("--target sse2", source);
}

#[test]
fn a_calls_result_has_its_own_name_where_it_is_copied_or_spilled() {
    let source = "declare i32 @g()
define i32 @f() {
  %first = call i32 @g()
  %second = call i32 @g()
  %sum = add i32 %first, %second
  ret i32 %sum
}";
    for target in TARGETS {
        let report = compile(&request(&format!("{target} --explain"), source));
        let moves = report.decisions.iter().filter(|decision| rule_of(&report, decision).starts_with("allocate."));
        let reasons: Vec<_> = moves.map(|decision| decision.reason.as_str()).collect();
        assert!(reasons.iter().any(|reason| reason.starts_with("%first ")), "{target}: {reasons:?}");
        assert!(!reasons.iter().any(|reason| reason.contains("memory")), "{target}: {reasons:?}");
    }
}
