//! What AMDGPU instructions compute, measured against IR that says the same.

use crate::judging::{ENTRY, RETURN, Sample};

/// The body computes `%r` from `%a` and `%b`, and all three have the type.
#[track_caller]
fn tells(flags: &str, ty: &str, body: &str, code: &str, mutations: &[(&str, &str)]) {
    let ir = &format!("define {ty} @f({ty} %a, {ty} %b) {{\n{}\nret {ty} %r\n}}", body.replace("; ", "\n"));
    let mutations: Vec<_> = mutations.iter().map(|&(old, new)| (old, new, "result is")).collect();
    Sample { flags, ir, assembly: &format!("{ENTRY} / {code} / {RETURN}") }.tells(&mutations);
}

#[test]
fn carries_and_clamps() {
    let subtract = "v_sub_co_u32_e32 v0, vcc, v0, v2 / v_subb_co_u32_e32 v1, vcc, v1, v3, vcc";
    let lost_borrow = ("v_subb_co_u32_e32 v1, vcc, v1, v3, vcc", "v_sub_u32_e32 v1, v1, v3");
    tells("gfx900", "i64", "%r = sub i64 %a, %b", subtract, &[lost_borrow]);
    let saturating = "%r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)";
    tells("gfx1010", "i32", saturating, "v_add_nc_i32 v0, v0, v1 clamp", &[(" clamp", ""), ("_i32", "_u32_e64")]);
}

#[test]
fn parts_of_registers() {
    let byte = "%high = ashr i32 %b, 24; %r = add i32 %a, %high";
    let sdwa = "v_add_u32_sdwa v0, v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_3";
    tells(
        "gfx900",
        "i32",
        byte,
        sdwa,
        &[("sext(v1)", "v1"), ("BYTE_3", "BYTE_2"), ("dst_sel:DWORD", "dst_sel:WORD_0")],
    );

    let crossed =
        "%c = shufflevector <2 x half> %b, <2 x half> poison, <2 x i32> <i32 1, i32 0>; %r = fsub <2 x half> %a, %c";
    let packed = "v_pk_add_f16 v0, v0, v1 op_sel:[0,1] op_sel_hi:[1,0] neg_lo:[0,1] neg_hi:[0,1]";
    tells("gfx900", "<2 x half>", crossed, packed, &[("op_sel_hi:[1,0]", ""), ("neg_lo:[0,1]", "")]);
    let halves = "v_sub_f16_e32 v0.l, v0.l, v1.h / v_sub_f16_e32 v0.h, v0.h, v1.l";
    tells("gfx1100", "<2 x half>", crossed, halves, &[("v1.h", "v1.l")]);
}

#[test]
fn only_older_chips_clear_the_high_half() {
    let body = "%sum = add i32 %a, %b; %r = and i32 %sum, 65535";
    tells("gfx900", "i32", body, "v_add_u16_e32 v0, v0, v1", &[]);
    let cleared = "v_add_nc_u16 v0, v0, v1 / v_and_b32_e32 v0, 0xffff, v0";
    tells("gfx1010", "i32", body, cleared, &[("v_and_b32_e32 v0, 0xffff, v0", "")]);
}

#[test]
fn floats_are_as_loose_as_the_ir_and_no_looser() {
    let (separate, fused) = ("v_mul_f32_e32 v0, v0, v1 / v_add_f32_e32 v0, v0, v1", "v_fma_f32 v0, v0, v1, v1");
    let flushing = "v_mad_f32 v0, v0, v1, v1";
    let strict = "%p = fmul float %a, %b; %r = fadd float %p, %b";
    tells("gfx900", "float", strict, separate, &[(separate, fused), (separate, flushing)]);
    tells("gfx900", "float", &strict.replace(" float", " contract float"), fused, &[]);
}

#[test]
fn a_division_needs_every_step() {
    let steps = "v_div_scale_f32 v2, s[4:5], v1, v1, v0 / v_div_scale_f32 v3, vcc, v0, v1, v0 / v_rcp_f32_e32 v4, v2
        v_fma_f32 v5, -v2, v4, 1.0 / v_fma_f32 v4, v5, v4, v4 / v_mul_f32_e32 v5, v3, v4 / v_fma_f32 v6, -v2, v5, v3
        v_fma_f32 v5, v6, v4, v5 / v_fma_f32 v6, -v2, v5, v3 / v_div_fmas_f32 v2, v6, v4, v5 / v_div_fixup_f32 v0, v2, v1, v0";
    let unscaled = ("v_div_fmas_f32", "v_fma_f32");
    let unfixed = ("v_div_fixup_f32 v0, v2, v1, v0", "v_mov_b32_e32 v0, v2");
    let naive = (steps, "v_rcp_f32_e32 v1, v1 / v_mul_f32_e32 v0, v0, v1");
    tells("gfx900", "float", "%r = fdiv float %a, %b", steps, &[unscaled, unfixed, naive]);
}

#[test]
fn a_root_is_only_approximate() {
    let body = "%whole = uitofp i32 %a to float; %root = call float @llvm.sqrt.f32(float %whole); %r = bitcast float %root to i32";
    let ir = &format!("define i32 @f(i32 %a) {{\n{}\nret i32 %r\n}}", body.replace("; ", "\n"));
    let assembly = &format!("{ENTRY} / v_cvt_f32_u32_e32 v0, v0 / v_sqrt_f32_e32 v0, v0 / {RETURN}");
    assert!(Sample { flags: "gfx900", ir, assembly }.verdict(assembly).detail.contains("the result is"));
    Sample { flags: "gfx900", ir: &ir.replace("call", "call afn"), assembly }.tells(&[]);
}
