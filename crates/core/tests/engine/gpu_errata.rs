//! The back end's own code keeps clear of each fault of the three chips, and the emulator misses what it adds.

use crate::judging::{ENTRY, RETURN, Sample};
use crate::support::{agrees, errors, request};
use whyasm_core::{Finding, check, compile};

const WAVE_64: &str = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64";

fn assembly(flags: &str, source: &str) -> String {
    let report = compile(&request(flags, source));
    assert_eq!(errors(&report), "");
    report.assembly
}

/// Our code agrees, and no longer does once `old` is replaced.
#[track_caller]
fn relies_on(flags: &str, source: &str, (old, new): (&str, &str), words: &str) {
    agrees(flags, source);
    let whole = assembly(flags, source);
    assert!(whole.contains(old), "there is no `{old}` in\n{whole}");
    let verdict = check(&request(flags, source), Some(&whole.replace(old, new))).verdicts.remove(0);
    assert!(verdict.finding == Finding::Differs && verdict.detail.contains(words), "{verdict}");
}

#[test]
fn a_carry_out_waits_as_a_comparison_does() {
    let source = "define i128 @f(i128 %a, i128 %b) {\n%r = sub i128 %a, %b\n%s = add i128 %r, 77\nret i128 %s\n}";
    relies_on(WAVE_64, source, ("depctr_va_vcc(0)", "depctr_va_vdst(0)"), "a mask that was read");
}

#[test]
fn a_flat_access_waits_after_a_local_one_and_a_branch() {
    let source = "define void @f(ptr addrspace(3) %near, ptr %any, i32 inreg %n) {
      store i32 %n, ptr addrspace(3) %near
      %skips = icmp eq i32 %n, 3
      br i1 %skips, label %end, label %more
    more:
      store i8 9, ptr %any
      br label %end
    end:
      ret void
    }";
    relies_on("--target gfx1010", source, ("s_waitcnt_vscnt null, 0x0", "s_nop 0"), "branch between");
}

#[test]
fn a_trap_halts_the_wave_by_itself_on_gfx1100() {
    let source = "define i32 @f(i32 inreg %x) {
      %is_odd = trunc i32 %x to i1
      br i1 %is_odd, label %stop, label %end
    stop:
      call void @llvm.ubsantrap(i8 1)
      br label %end
    end:
      ret i32 %x
    }";
    relies_on("--target gfx1100", source, ("s_sethalt 5", RETURN), "for a nop");
    assert!(!assembly("--target gfx1010", source).contains("s_sethalt"));
    let debug = assembly("--target gfx1100", "define void @f() {\ncall void @llvm.debugtrap()\nret void\n}");
    assert!(debug.contains("s_trap 3") && !debug.contains("s_sethalt"));
}

#[test]
fn a_wave_of_32_on_gfx1100_has_16_scalars_filled() {
    let source = "define amdgpu_kernel void @f(ptr addrspace(1) %p) {\nstore i32 4, ptr addrspace(1) %p\nret void\n}";
    relies_on("--target gfx1100", source, ("user_sgpr_count 16", "user_sgpr_count 2"), "needs 16");
    assert!(assembly(WAVE_64, source).contains("user_sgpr_count 2\n"));
}

#[test]
fn a_scalar_load_that_may_straddle_pages_keeps_its_address() {
    let source = "define <4 x i32> @f(ptr addrspace(4) inreg %p) {
      %q = getelementptr i8, ptr addrspace(4) %p, i64 2000004
      %v = load <4 x i32>, ptr addrspace(4) %q, align 4
      ret <4 x i32> %v
    }";
    let (on, off) = (
        "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=+xnack",
        "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=-xnack",
    );
    agrees(on, source);
    let verdict = check(&request(on, source), Some(&assembly(off, source))).verdicts.remove(0);
    assert!(verdict.detail.contains("must not overwrite its address"), "{verdict}");
}

#[test]
fn code_ends_with_room_for_the_prefetcher() {
    let source = "define void @f() {\nret void\n}";
    for (chip, padding) in [("gfx1010", ".fill 48, 4, 3214868480"), ("gfx1100", ".fill 96, 4, 3214868480")] {
        assert!(assembly(&format!("--target {chip}"), source).contains(padding));
    }
    assert!(!assembly("--target gfx900", source).contains(".fill"));
}

#[test]
fn a_source_is_cut_to_the_bits_that_the_encoding_holds() {
    for (call, end) in [
        ("i32 @llvm.fshr.i32(i32 %a, i32 %b, i32 -1000)", ", 24"),
        ("i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 70003)", ", 13"),
        ("i32 @llvm.amdgcn.alignbyte(i32 %a, i32 %b, i32 1048577)", ", 1"),
        ("i1 @llvm.amdgcn.class.f16(half %h, i32 -1021)", ", 0xfc03"),
        ("i1 @llvm.amdgcn.class.f16(half %h, i32 %a)", ", v0.l"),
    ] {
        let ty = call.split(' ').next().unwrap();
        let source = format!("define {ty} @f(i32 %a, i32 %b, half %h) {{\n%r = call {call}\nret {ty} %r\n}}");
        agrees("--target gfx1100", &source);
        let text = assembly("--target gfx1100", &source);
        let line = text.lines().find(|line| line.contains("v_align") || line.contains("class")).unwrap();
        assert!(line.ends_with(end), "{line}");
    }
}

#[test]
fn the_maximum_of_equal_scalars_sets_scc_only_on_gfx1100() {
    let assembly = &format!("{ENTRY} / s_max_u32 s4, 7, 7 / s_cselect_b32 s4, 1, 0 / v_mov_b32_e32 v0, s4 / {RETURN}");
    let returning = |scc| format!("define i32 @f() {{\nret i32 {scc}\n}}");
    Sample { flags: "gfx1100", ir: &returning(1), assembly }.tells(&[("s_max", "s_min", "the result is")]);
    Sample { flags: "gfx1010", ir: &returning(0), assembly }.tells(&[("7, 7", "8, 7", "the result is")]);
}

#[test]
fn an_address_waits_for_the_mask_that_its_registers_held() {
    let source = "define i32 @f(i32 %a, i64 %b, i64 %c) {
      %is_small = icmp ult i32 %a, 5
      %is_greater = icmp ugt i64 %b, %c
      %either = select i1 %is_small, i64 %b, i64 %c
      %chosen = select i1 %is_greater, i64 %either, i64 7
      %amount = sub i64 63, %chosen
      %shifted = lshr i64 %b, %amount
      %r = call i32 @g(i64 %shifted, i1 %is_small)
      ret i32 %r
    }
    define internal i32 @g(i64 %x, i1 %y) {
      ret i32 1
    }";
    relies_on(
        WAVE_64,
        source,
        ("s_waitcnt_depctr depctr_va_sdst(0)\n\ts_getpc_b64", "s_getpc_b64"),
        "a mask that was read",
    );
}
