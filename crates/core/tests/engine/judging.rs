//! `check` on functions, kernels and shaders: right code agrees, and each way of breaking it is named.

use whyasm_core::{Finding, Request, Verdict, check};

/// A function `@f`, and assembly for it in which `/` also ends a line.
pub struct Sample<'a> {
    pub flags: &'a str,
    pub ir: &'a str,
    pub assembly: &'a str,
}

pub const ENTRY: &str = "f: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
pub const RETURN: &str = "s_setpc_b64 s[30:31]";

impl Sample<'_> {
    /// The flags are a processor, and then perhaps a system and a feature.
    pub fn verdict(&self, assembly: &str) -> Verdict {
        let mut flags = self.flags.split(' ').map(str::to_owned);
        let (cpu, system) = (flags.next(), flags.next().unwrap_or("amdhsa".to_owned()));
        let triple = Some(format!("amdgcn-amd-{system}"));
        let request = Request { source: self.ir.to_owned(), triple, cpu, features: flags.next(), ..Request::default() };
        let judgement = check(&request, Some(&assembly.replace(" / ", "\n")));
        assert_eq!(judgement.diagnostics, []);
        judgement.verdicts.into_iter().find(|verdict| verdict.function == "f").unwrap()
    }

    /// It agrees as it is. With each replacement it differs, in a message that has the given words.
    #[track_caller]
    pub fn tells(&self, mutations: &[(&str, &str, &str)]) {
        let verdict = self.verdict(self.assembly);
        assert_eq!(verdict.finding, Finding::Agrees, "{verdict}");
        for (old, new, words) in mutations {
            assert!(self.assembly.contains(old), "there is no `{old}`");
            let verdict = self.verdict(&self.assembly.replacen(old, new, 1));
            assert!(
                verdict.finding == Finding::Differs && verdict.detail.contains(words),
                "without `{old}`, {verdict}"
            );
        }
    }
}

#[test]
fn a_divergent_loop() {
    let ir = "define i32 @f(i32 %x) {
        entry:
          br label %loop
        loop:
          %left = phi i32 [ %x, %entry ], [ %rest, %loop ]
          %count = phi i32 [ 0, %entry ], [ %next, %loop ]
          %rest = lshr i32 %left, 3
          %next = add i32 %count, 1
          %done = icmp eq i32 %rest, 0
          br i1 %done, label %exit, label %loop
        exit:
          ret i32 %next
        }";
    let assembly = &format!(
        "{ENTRY} / s_mov_b32 s4, exec_lo / v_dual_mov_b32 v1, v0 :: v_dual_mov_b32 v0, 0
        .Lloop: v_lshrrev_b32_e32 v1, 3, v1 / v_add_nc_u32_e32 v0, 1, v0 / v_cmpx_ne_u32_e32 0, v1
        s_cbranch_execnz .Lloop / s_mov_b32 exec_lo, s4 / {RETURN}"
    );
    Sample { flags: "gfx1100", ir, assembly }.tells(&[
        ("s_mov_b32 exec_lo, s4", "", "in exec"),
        ("s_mov_b32 s4, exec_lo", "s_or_saveexec_b32 s4, -1", "v0 changed in lane"),
        ("s_cbranch_execnz", "s_branch", "still running"),
        ("3, v1", "4, v1", "the result is"),
        ("s_mov_b32 exec_lo, s4", "s_mov_b32 exec_lo, s4 / s_mov_b32 s34, 0", "s34 changed"),
        ("s_mov_b32 exec_lo, s4", "s_mov_b32 exec_lo, s4 / v_mov_b32_e32 v40, 0", "v40 changed"),
        ("s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)", "", "the caller may still be loading"),
        (RETURN, "", "leaves its code"),
    ]);
}

#[test]
fn bits_that_the_convention_leaves_open_are_garbage() {
    let ir = "define signext i8 @f(i8 %a, i8 zeroext %b) {
          %greater = icmp ugt i8 %a, %b
          %r = select i1 %greater, i8 %a, i8 %b
          ret i8 %r
        }";
    let assembly =
        &format!("{ENTRY} / v_and_b32_e32 v0, 0xff, v0 / v_max_u32_e32 v0, v0, v1 / v_bfe_i32 v0, v0, 0, 8 / {RETURN}");
    Sample { flags: "gfx900", ir, assembly }
        .tells(&[("v_and_b32_e32 v0, 0xff, v0", "", "the result is"), ("v_bfe_i32 v0, v0, 0, 8", "", "not extended")]);
}

#[test]
fn inputs_come_near_the_constants() {
    let ir = "define i1 @f(i32 %x) {\n%r = icmp ult i32 %x, 123456789\nret i1 %r\n}";
    let assembly =
        &format!("{ENTRY} / v_cmp_gt_u32_e32 vcc, 0x75bcd15, v0 / v_cndmask_b32_e64 v0, 0, 1, vcc / {RETURN}");
    Sample { flags: "gfx900", ir, assembly }.tells(&[("v_cmp_gt", "v_cmp_ge", "%x = 0x75bcd15")]);
}

#[test]
fn the_stack_holds_arguments_and_spills() {
    let ir = "define i32 @f(<31 x i32> %many, i32 %last) {\nret i32 %last\n}";
    let assembly = &format!(
        "{ENTRY} / buffer_store_dword v40, off, s[0:3], s32 offset:4 / buffer_load_dword v40, off, s[0:3], s32
        s_waitcnt vmcnt(0) / v_mov_b32_e32 v0, v40 / buffer_load_dword v40, off, s[0:3], s32 offset:4
        s_waitcnt vmcnt(0) ; the last / {RETURN}"
    );
    Sample { flags: "gfx900", ir, assembly }.tells(&[
        ("s32 offset:4", "0 offset:4", "outside its stack"),
        ("s32 offset:4", "s32 offset:8", "v40 changed"),
        ("s_waitcnt vmcnt(0) ; the last", "", "it returns while"),
    ]);
}

#[test]
fn a_kernel_is_held_to_its_descriptor() {
    let ir = "@shared = addrspace(3) global [64 x i32] poison
        define amdgpu_kernel void @f(i8 %unused, ptr addrspace(1) %out) \"amdgpu-flat-work-group-size\"=\"1,64\" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %group = call i32 @llvm.amdgcn.workgroup.id.y()
          %sum = add i32 %id, %group
          %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
          store i32 %sum, ptr addrspace(3) %mine
          call void @llvm.amdgcn.s.barrier()
          %other = xor i32 %id, 1
          %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
          %seen = load i32, ptr addrspace(3) %theirs
          %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %seen, ptr addrspace(1) %slot
          ret void
        }";
    let assembly = "f: s_load_dwordx2 s[0:1], s[0:1], 0x8 / v_add_u32_e32 v1, s3, v0 / v_lshlrev_b32_e32 v0, 2, v0
        ds_write_b32 v0, v1 offset:16 / s_barrier / v_xor_b32_e32 v1, 4, v0 / ds_read_b32 v1, v1 offset:16
        s_waitcnt lgkmcnt(0) / global_store_dword v0, v1, s[0:1] / s_endpgm
        .amdhsa_kernel f / .amdhsa_group_segment_fixed_size 272 / .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_system_sgpr_workgroup_id_y 1 / .amdhsa_next_free_vgpr 2 / .amdhsa_next_free_sgpr 4 / .end_amdhsa_kernel";
    Sample { flags: "gfx900", ir, assembly }.tells(&[
        ("size 272", "size 256", "beyond the 256 bytes"),
        ("vgpr 2", "vgpr 1", "does not declare v1"),
        ("sgpr 4", "sgpr 3", "does not declare s3"),
        ("id_y 1", "id_y 0", "memory at"),
        ("0x8", "0x4", "no right"),
        ("v1, 4, v0", "v1, 8, v0", "memory at"),
        ("lgkmcnt(0)", "lgkmcnt(1)", "may still be loading"),
        ("s_endpgm", "global_store_byte v0, v1, s[0:1] offset:-1 / s_endpgm", "memory at"),
    ]);
}

#[test]
fn lanes_that_race_raise_no_alarm() {
    let ir = "define amdgpu_cs void @f(ptr addrspace(1) inreg %total, i32 %x) {
          %old = load i32, ptr addrspace(1) %total
          %new = add i32 %old, %x
          store i32 %new, ptr addrspace(1) %total
          ret void
        }";
    let assembly = "f: v_mov_b32_e32 v1, 0 / global_load_dword v2, v1, s[0:1] / s_waitcnt vmcnt(0)
        v_add_nc_u32_e32 v0, v0, v2 / global_store_dword v1, v0, s[0:1] / s_endpgm";
    Sample { flags: "gfx1010 amdpal", ir, assembly }.tells(&[("v_add_nc", "v_sub_nc", "memory at")]);
}

#[test]
fn a_scalar_load_misses_the_waves_own_store() {
    let ir = "define amdgpu_cs i32 @f(ptr addrspace(1) inreg %p, ptr addrspace(1) inreg %q) {
          store i32 7, ptr addrspace(1) %p
          %r = load i32, ptr addrspace(1) %p
          ret i32 %r
        }";
    let assembly = "f: v_mov_b32_e32 v0, 0 / v_mov_b32_e32 v1, 7 / global_store_dword v0, v1, s[0:1]
        s_mov_b32 s0, 7 / s_waitcnt vmcnt(0) lgkmcnt(0)";
    Sample { flags: "gfx900 amdpal", ir, assembly }.tells(&[(
        "s_mov_b32 s0, 7",
        "s_load_dword s0, s[0:1], 0x0",
        "not 7",
    )]);
}

#[test]
fn pointers_may_be_equal_unless_promised() {
    let ir = "define i32 @f(ptr addrspace(3) %p, ptr addrspace(3) %q) {
          store i32 1, ptr addrspace(3) %p
          %r = load i32, ptr addrspace(3) %q
          ret i32 %r
        }";
    let (right, swapped) = ("ds_write_b32 v0, v2 / ds_read_b32 v3, v1", "ds_read_b32 v3, v1 / ds_write_b32 v0, v2");
    let assembly =
        &format!("{ENTRY} / v_mov_b32_e32 v2, 1 / {right} / s_waitcnt lgkmcnt(0) / v_mov_b32_e32 v0, v3 / {RETURN}");
    Sample { flags: "gfx900", ir, assembly }.tells(&[(right, swapped, "%q = %p")]);
    let (ir, assembly) = (&ir.replacen("%p,", "noalias %p,", 1), &assembly.replace(right, swapped));
    Sample { flags: "gfx900", ir, assembly }.tells(&[]);
}

#[test]
fn a_flat_pointer_reaches_every_memory() {
    let ir = "define i16 @f(ptr %p) {\n%r = load i16, ptr %p\nret i16 %r\n}";
    let assembly = &format!("{ENTRY} / flat_load_ushort v0, v[0:1] / s_waitcnt lgkmcnt(0) vmcnt(0) / {RETURN}");
    Sample { flags: "gfx1010", ir, assembly }.tells(&[
        ("flat_load_ushort v0, v[0:1]", "global_load_ushort v0, v[0:1], off", "no right"),
        ("lgkmcnt(0) vmcnt(0)", "vmcnt(0)", "a wait on lgkmcnt"),
        ("v[0:1]", "v[0:1] offset:2", "offset of a flat access"),
    ]);
}

#[test]
fn symbols_are_found_through_relocations() {
    let ir = "@table = addrspace(4) constant [2 x i32] [i32 11, i32 22]
        define i32 @g(i32 %x) {\n%r = xor i32 %x, 5\nret i32 %r\n}
        define i32 @f() {
          %x = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i32 1)
          %r = tail call i32 @g(i32 %x)
          ret i32 %r
        }";
    let assembly = &format!(
        "g: v_xor_b32_e32 v0, 5, v0 / {RETURN} / {ENTRY}
        s_getpc_b64 s[4:5] / s_add_u32 s4, s4, table@rel32@lo+8 / s_addc_u32 s5, s5, table@rel32@hi+16
        s_getpc_b64 s[6:7] / s_add_u32 s6, s6, g@gotpcrel32@lo+4 / s_addc_u32 s7, s7, g@gotpcrel32@hi+12
        s_load_dword s4, s[4:5], 0x0 / s_load_dwordx2 s[6:7], s[6:7], 0x0 / s_waitcnt lgkmcnt(0)
        v_mov_b32_e32 v0, s4 / s_setpc_b64 s[6:7]"
    );
    Sample { flags: "gfx900", ir, assembly }
        .tells(&[("lo+8", "lo+4", "the result is"), ("table@rel32@hi+16", "0", "no right")]);
}

#[test]
fn a_pixel_shader_is_not_given_what_it_does_not_use() {
    let ir = "define amdgpu_ps void @f(<4 x i32> inreg %buffer, i32 %unused, i32 %offset, i32 %x) {
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
          call void @llvm.amdgcn.raw.buffer.store.i32(i32 %first, <4 x i32> %buffer, i32 %offset, i32 8, i32 0)
          ret void
        }";
    let assembly =
        "f: v_readfirstlane_b32 s4, v1 / v_mov_b32_e32 v1, s4 / buffer_store_b32 v1, v0, s[0:3], 8 offen / s_endpgm";
    Sample { flags: "gfx1100 amdpal", ir, assembly }
        .tells(&[("v_mov_b32_e32 v1, s4", "", "memory at"), ("8 offen", "0 offen", "memory at")]);
}

#[test]
fn a_trap_is_required_where_the_ir_traps() {
    let ir = "define void @f(i1 inreg zeroext %fails) {
          br i1 %fails, label %trap, label %exit
        trap:
          call void @llvm.trap()
          unreachable
        exit:
          ret void
        }";
    let assembly = &format!("f: s_cmp_eq_u32 s16, 0 / s_cbranch_scc1 .Lexit / s_trap 2 / .Lexit: {RETURN}");
    Sample { flags: "gfx900", ir, assembly }
        .tells(&[("s_trap 2", "", "the IR traps"), ("s_cbranch_scc1 .Lexit", "", "does not trap")]);
}

#[test]
fn what_cannot_be_run_says_why() {
    let reason = |body: &str, assembly: &str| {
        let ir = &format!("declare i32 @llvm.elsewhere()\ndefine i32 @f(i32 %x) {{\n{body}\nret i32 %r\n}}");
        let verdict = Sample { flags: "gfx900", ir, assembly }.verdict(assembly);
        assert_eq!(verdict.finding, Finding::NotRun, "{verdict}");
        verdict.detail
    };
    let returns = &format!("{ENTRY} / {RETURN}");
    assert!(reason("%r = add i32 %x, 0", "f: v_interp_p1_f32 v0, v0, attr0.x").contains("`v_interp_p1_f32` is not"));
    assert!(reason("%r = add i32 %x, 0", "f: v_mov_b32_e32 v0, v[0:1]").contains("operands"));
    assert!(reason("%r = add i32 %x, 0", "g: s_endpgm / h: s_endpgm").contains("no code"));
    assert!(reason("%r = udiv i32 %x, 0", returns).contains("division by zero"));
    assert!(reason("%r = shl i32 %x, 32", returns).contains("poison"));
    assert!(reason("%r = call i32 @llvm.elsewhere()", returns).contains("`llvm.elsewhere`"));
}
