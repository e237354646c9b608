//! What AMDGPU's attributes, features and metadata tell the runtime.

use crate::support::{agrees, errors, request};
use whyasm_core::compile;

const HSA: &str = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010";

#[track_caller]
fn says(flags: &str, source: &str, present: &[&str], absent: &[&str]) {
    let report = compile(&request(flags, source));
    assert_eq!(errors(&report), "");
    for words in present.iter().chain(absent) {
        assert_eq!(report.assembly.contains(words), present.contains(words), "`{words}` in\n{}", report.assembly);
    }
}

fn reading_hidden_arguments(attributes: &str, rest: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {attributes} {{
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          store ptr addrspace(4) %hidden, ptr addrspace(1) %p
          ret void
        }}\n{rest}"
    )
}

fn version(number: u32) -> String {
    format!("!llvm.module.flags = !{{!9}}\n!9 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {number}}}")
}

#[test]
fn only_the_hidden_arguments_that_may_be_read_are_declared() {
    let plain = reading_hidden_arguments("", "");
    says(HSA, &plain, &["hostcall", "heap_v1", "hidden_queue_ptr", "kernarg_size 264"], &["printf", "dynamic_lds"]);
    for (denial, kind) in [
        ("hostcall-ptr", "hostcall"),
        ("heap-ptr", "heap_v1"),
        ("multigrid-sync-arg", "multigrid"),
        ("default-queue", "default_queue"),
        ("completion-action", "completion_action"),
        ("queue-ptr", "hidden_queue_ptr"),
    ] {
        says(HSA, &reading_hidden_arguments(&format!("\"amdgpu-no-{denial}\""), ""), &["grid_dims"], &[kind]);
    }
    let few = reading_hidden_arguments(r#""amdgpu-implicitarg-num-bytes"="16""#, "");
    says(HSA, &few, &["kernarg_size 24", "group_size_y"], &["group_size_z"]);
}

#[test]
fn the_code_objects_version_decides_where_hidden_arguments_lie() {
    let formats = "!llvm.printf.fmts = !{!0}\n!0 = !{!\"1:0:a; 'b'\"}\n";
    let of = |number| {
        reading_hidden_arguments(r#""uniform-work-group-size"="true""#, &(formats.to_owned() + &version(number)))
    };
    let old = ["object_version 4", ".offset: 32, .size: 8, .value_kind: hidden_printf", "kernarg_size 64", "[1, 1]"];
    says(HSA, &of(400), &old, &["hostcall", "uniform", "block_count"]);
    let new = ["object_version 5", ".offset: 80, .size: 8, .value_kind: hidden_printf", ".uniform_work_group_size: 1"];
    says(HSA, &of(500), &new, &[]);
    says(HSA, &of(600), &["amdhsa.printf:\n  - \"1:0:a\\x3b \\x27b\\x27\""], &[]);
    assert!(errors(&compile(&request(HSA, &of(300)))).contains("amdhsa_code_object_version"));
}

#[test]
fn what_opencl_says_of_a_kernel_reaches_the_runtime() {
    let source = r#"@handle = addrspace(1) global [2 x i64] zeroinitializer, section ".amdgpu.kernel.runtime.handle"
    define amdgpu_kernel void @k(ptr addrspace(1) noalias readonly %in, ptr addrspace(3) align 32 %tile, ptr addrspace(4) %no)
        "amdgpu-max-num-workgroups"="9,4294967295,1" "device-fini" !kernel_arg_type !0 !kernel_arg_base_type !0
        !kernel_arg_type_qual !1 !kernel_arg_access_qual !2 !reqd_work_group_size !3 !work_group_size_hint !4
        !vec_type_hint !5 !associated !7 {
      ret void
    }
    !opencl.ocl.version = !{!6}
    !0 = !{!"short*", !"int*", !"image1d_array_t"}
    !1 = !{!"restrict const", !"", !""}
    !2 = !{!"none", !"none", !"write_only"}
    !3 = !{i32 16, i32 2, i32 1}
    !4 = !{i32 3, i32 1, i32 1}
    !5 = !{<8 x i16> poison, i32 0}
    !6 = !{i32 1, i32 2}
    !7 = !{ptr addrspace(1) @handle}"#;
    let facts = [
        "global, .name: in, .type_name: 'short*', .actual_access: read_only, .is_const: true, .is_restrict: true }",
        "dynamic_shared_pointer, .address_space: local, .pointee_align: 32, .name: tile",
        ".value_kind: image, .name: !str no, .type_name: image1d_array_t, .access: write_only }",
        ".language: OpenCL C\n    .language_version: [1, 2]",
        ".reqd_workgroup_size: [16, 2, 1]\n    .workgroup_size_hint: [3, 1, 1]\n    .vec_type_hint: ushort8",
        ".device_enqueue_symbol: handle\n    .kind: fini",
        ".max_num_workgroups_x: 9\n    .max_num_workgroups_z: 1",
    ];
    says(HSA, source, &facts, &["hidden"]);
}

#[test]
fn features_reach_the_target_id_and_the_descriptor() {
    let with = |features: &str| {
        format!("define amdgpu_kernel void @k() \"target-features\"=\"{features}\" {{\nret void\n}}\n")
    };
    says(HSA, &with(""), &["gfx1010\"", "workgroup_processor_mode 1", "workgroup_processor_mode: 1"], &["xnack"]);
    let asked = ["gfx1010:xnack-\"", "gfx1010:xnack-'", "workgroup_processor_mode 0", "workgroup_processor_mode: 0"];
    says(HSA, &with("+cumode,-xnack"), &asked, &[]);
    says(&HSA.replace("1010", "1100"), &with("+xnack"), &[], &["xnack"]);
    let mixed = with("+xnack") + &with("-xnack").replace("@k", "@other");
    assert!(errors(&compile(&request(HSA, &mixed))).contains("xnack"));
}

#[test]
fn a_kernel_keeps_to_the_registers_and_local_memory_that_it_asks_for() {
    let kernel = |attributes: &str| {
        format!(
            "@v = addrspace(3) global i32 poison
            define amdgpu_kernel void @k(ptr addrspace(1) %p) {attributes} {{
              %all = load volatile <48 x i32>, ptr addrspace(1) %p
              store volatile i32 1, ptr addrspace(3) @v
              store volatile <48 x i32> %all, ptr addrspace(1) %p
              ret void
            }}"
        )
    };
    let vectors = |attributes| {
        let assembly = compile(&request("--target gfx900", &kernel(attributes))).assembly;
        agrees("--target gfx900", &kernel(attributes));
        assembly.split("next_free_vgpr ").nth(1).unwrap().lines().next().unwrap().parse::<u32>().unwrap()
    };
    assert!(
        vectors("") >= 48
            && vectors(r#""amdgpu-num-vgpr"="20""#) <= 20
            && vectors(r#""amdgpu-waves-per-eu"="8""#) <= 32
    );
    says(HSA, &kernel(r#""amdgpu-lds-size"="100""#), &["group_segment_fixed_size 104"], &[]);
}

#[test]
fn pal_learns_of_its_table_and_of_the_functions_that_shaders_call() {
    let body = "{\n%slot = alloca [40 x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %slot\nret void\n}";
    let source = format!(
        "define amdgpu_cs void @s() \"amdgpu-git-ptr-high\"=\"4096\" {body}\ndefine amdgpu_gfx void @called() {body}"
    );
    let facts = [", 0x1000\n", ".shader_functions:\n      called:", ".stack_frame_size_in_bytes: 0x28"];
    says("-mtriple=amdgcn-amd-amdpal -mcpu=gfx900", &source, &facts, &["s_getpc_b64"]);
}

#[test]
fn pal_is_told_of_each_stage_that_has_waves_of_32() {
    let source = ["vs", "hs", "cs", "ps"]
        .map(|stage| format!("define amdgpu_{stage} void @{stage}() {{\nret void\n}}\n"))
        .concat();
    let (flags, bits) =
        ("-mtriple=amdgcn-amd-amdpal -mcpu=gfx1100", ["0xa2d5: 0xa00000", "0x2e00: 0x8000", "0xa1b6: 0x8000"]);
    says(flags, &source, &bits, &[]);
    says(&format!("{flags} -mattr=+wavefrontsize64"), &source, &[], &["0xa2d5", "0x2e00", "0xa1b6"]);
}

#[test]
fn mesa_passes_a_shader_its_private_memory_first() {
    for (stage, start) in [("vs", "s_load_dwordx2 s[8:9], s[0:1], 0x0"), ("cs", "s_mov_b64 s[8:9], s[0:1]")] {
        let source = format!(
            "define amdgpu_{stage} float @f(float inreg %a) {{
              %slot = alloca float, addrspace(5)
              store volatile float %a, ptr addrspace(5) %slot
              %r = load volatile float, ptr addrspace(5) %slot
              ret float %r
            }}"
        );
        let flags = "-mtriple=amdgcn-mesa-mesa3d -mcpu=gfx900";
        says(flags, &source, &[start, "v0, s2"], &["SCRATCH_RSRC"]);
        agrees(flags, &source);
    }
}

#[test]
fn a_graphics_driver_needs_the_whole_cache_emptied() {
    let source = "define amdgpu_kernel void @k() {\nfence acquire\nret void\n}";
    says("-mtriple=amdgcn-amd-amdpal -mcpu=gfx900", source, &["buffer_wbinvl1\n"], &[]);
    says("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", source, &["buffer_wbinvl1_vol"], &[]);
}

#[test]
fn constructors_need_the_kernel_that_runs_them() {
    let source = "@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @f, ptr null }]
    define void @f() {\nret void\n}\n";
    assert!(errors(&compile(&request(HSA, source))).contains("`llvm.global_ctors` without the `device-init` kernel"));
    says(
        HSA,
        &format!("{source}define amdgpu_kernel void @run() \"device-init\" {{\nret void\n}}"),
        &[".kind: init"],
        &[],
    );
}
