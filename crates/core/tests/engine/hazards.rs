//! Each wait that the hardware needs: code agrees with it, and differs with a little less.

use crate::judging::{ENTRY, RETURN, Sample};

/// The code has no effect that the IR could see, and may use the private word that `v0` points to.
#[track_caller]
fn needs(flags: &str, code: &str, (old, new): (&str, &str), words: &str) {
    let ir = "define void @f(ptr addrspace(5) %p) {\nret void\n}";
    let assembly = &format!("{ENTRY} / {code} / s_waitcnt 0 / {RETURN}");
    Sample { flags, ir, assembly }.tells(&[(old, new, words)]);
}

const LOAD: &str = "buffer_load_dword v1, v0, s[0:3], s4 offen";
const OTHER: &str = "v_mov_b32_e32 v9, 0";

#[test]
fn loads_end_in_order_but_scalar_ones_do_not() {
    let two = format!("s_mov_b32 s4, 0 / {LOAD} / buffer_store_dword v0, off, s[0:3], s32");
    let counted = format!("{two} / s_waitcnt vmcnt(1) / v_mov_b32_e32 v2, v1");
    needs("gfx900", &counted, ("vmcnt(1)", "vmcnt(2)"), "may still be loading v1");
    let stores_apart = format!("{two} / s_waitcnt  vmcnt(0) / v_mov_b32_e32 v1, 0");
    needs("gfx1010", &stores_apart, ("  vmcnt(0)", " vmcnt(1)"), "may still be loading v1");
    let scalar =
        "s_load_dword s16, s[4:5], 0x0 / s_load_dword s17, s[4:5], 0x4 / s_waitcnt  lgkmcnt(0) / s_mov_b32 s18, s16";
    needs("gfx900", scalar, ("  lgkmcnt(0)", " lgkmcnt(1)"), "may still be loading s16");
}

#[test]
fn gfx900_counts_wait_states() {
    let zero = "v_mov_b32_e32 v2, 0 / v_readfirstlane_b32 s4, v2";
    needs("gfx900", &format!("{zero} / s_nop 4 / {LOAD}"), ("s_nop 4", "s_nop 3"), "5 wait states");
    needs("gfx900", &format!("{zero} / s_nop 3 / v_readlane_b32 s5, v0, s4"), ("s_nop 3", "s_nop 2"), "lane's number");
    let fmas = format!("v_cmp_eq_u32_e32 vcc, 0, v0 / s_nop 2 / {OTHER} / v_div_fmas_f32 v1, v1, v2, v3");
    needs("gfx900", &fmas, (OTHER, ""), "v_div_fmas needs 4");
    let store = "v_lshrrev_b32_e64 v1, 6, s32 / buffer_store_dwordx3 v[2:4], v1, s[0:3], 0 offen / s_nop 0 / v_mov_b32_e32 v4, 0";
    needs("gfx900", store, ("s_nop 0", ""), "over 8 bytes");
}

#[test]
fn gfx1010_needs_the_right_instruction_between() {
    for cure in ["s_waitcnt_depctr depctr_vm_vsrc(0)", "s_waitcnt_depctr 0xffe3", OTHER] {
        needs(
            "gfx1010",
            &format!("s_mov_b32 s4, 0 / {LOAD} / {cure} / s_mov_b32 s4, 1"),
            (cure, "s_nop 7"),
            "scalar write",
        );
    }
    let smem = "s_load_dword s16, s[4:5], 0x0 / s_mov_b32 null, 0 / v_readfirstlane_b32 s5, v0";
    needs("gfx1010", smem, ("s_mov_b32 null, 0", "s_nop 7"), "after SMEM");
    let cmpx = "s_mov_b32 s4, exec_lo / s_waitcnt_depctr depctr_sa_sdst(0) / v_cmpx_eq_u32_e32 v0, v0";
    needs("gfx1010", cmpx, ("sa_sdst", "va_vdst"), "write of exec");
    let across = format!(
        "s_mov_b32 s4, 0 / ds_read_b32 v2, v9 / s_cbranch_execz .Lon / .Lon: s_waitcnt_vscnt null, 0x0 / {LOAD}"
    );
    needs(
        "gfx1010",
        &across.replace("ds_read", &format!("{OTHER} / ds_read")),
        ("s_waitcnt_vscnt null, 0x0", ""),
        "branch between",
    );
}

#[test]
fn gfx1010_counts_every_vector_access_across_a_branch() {
    let (lds, wait) = (format!("s_mov_b32 s4, 0 / {OTHER} / ds_read_b32 v2, v9"), "s_waitcnt_vscnt null, 0x0");
    let emptied_first = format!("{lds} / buffer_gl0_inv / s_cbranch_execz .Lon / .Lon: {LOAD}");
    needs("gfx1010", &emptied_first, ("buffer_gl0_inv", "s_nop 0"), "branch between");
    let flat = "s_mov_b64 s[6:7], src_private_base / v_mov_b32_e32 v1, s7 / flat_load_ubyte v3, v[0:1]";
    for access in ["buffer_gl0_inv", flat] {
        let code = format!("{lds} / s_cbranch_execz .Lon / .Lon: {wait} / {access}");
        needs("gfx1010", &code, (wait, ""), "branch between");
    }
}

#[test]
fn a_load_that_may_be_replayed_keeps_its_address() {
    let flags = "gfx900 amdhsa +xnack";
    let in_a_row = "s_load_dword s16, s[4:5], 0x0 / s_nop 0 / s_load_dword s4, s[4:5], 0x4";
    needs(flags, in_a_row, ("s_nop 0 / ", ""), "loads in a row");
    needs(flags, "s_load_dwordx2 s[4:5], s[4:5], 0x8", ("0x8", "0x4"), "not aligned to its size");
}

#[test]
fn gfx1100_waits_for_transcendental_results() {
    for cure in
        ["s_waitcnt_depctr depctr_va_vdst(0)", "v_rcp_f32_e32 v3, v0 / v_rcp_f32_e32 v4, v0", &[OTHER; 6].join(" / ")]
    {
        let less = cure.split_once(" / ").map_or("s_delay_alu instid0(TRANS32_DEP_1)", |(_, rest)| rest);
        needs(
            "gfx1100",
            &format!("v_rcp_f32_e32 v1, v0 / {cure} / v_mov_b32_e32 v2, v1"),
            (cure, less),
            "transcendental",
        );
    }
    needs("gfx1100", "v_mad_u64_u32 v[2:3], null, v0, v1, 0", ("v[2:3]", "v[1:2]"), "must not overlap");
}

#[test]
fn gfx1100_has_more_in_a_wave_of_64() {
    let flags = "gfx1100 amdhsa +wavefrontsize64";
    let mask = "v_cndmask_b32_e64 v1, 0, 1, s[4:5] / s_mov_b64 s[4:5], 0 / s_waitcnt_depctr depctr_sa_sdst(0) / s_mov_b32 s6, s4";
    needs(flags, mask, ("sa_sdst", "va_sdst"), "a mask that was read");
    let earlier = "v_cndmask_b32_e32 v1, 0, v0, vcc / v_cndmask_b32_e64 v2, 0, 1, s[6:7]";
    for (writer, wait, reader) in [
        ("v_add_co_u32 v3, vcc, v0, v0", "va_vcc", "v_cndmask_b32_e32 v1, 0, v0, vcc"),
        ("v_mad_u64_u32 v[3:4], s[6:7], v0, v0, 0", "va_sdst", "v_cndmask_b32_e64 v1, 0, 1, s[6:7]"),
        ("v_readfirstlane_b32 s7, v0", "va_sdst", "v_mov_b32_e32 v1, s7"),
    ] {
        let code = format!("{earlier} / {writer} / s_waitcnt_depctr depctr_{wait}(0) / {reader}");
        needs(flags, &code, (wait, "sa_sdst"), "a mask that was read");
    }
    let across = "v_mov_b32_e32 v1, 0 / s_mov_b64 exec, exec / v_mov_b32_e32 v2, 0 / s_waitcnt_depctr depctr_va_vdst(0)
        v_add_nc_u32_e32 v3, v1, v2";
    needs(flags, across, ("va_vdst", "sa_sdst"), "change of exec");
}
