//! Calls between functions on AMDGPU, and the intrinsics that OpenCL and HIP use.

use crate::support::{agrees, errors, request};
use whyasm_core::{Finding, check, compile};

const CHIPS: [&str; 4] = [
    "--target gfx900",
    "--target gfx1010",
    "--target gfx1100",
    "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64",
];

#[test]
fn calls_pass_inputs_and_arguments_and_keep_what_is_live() {
    for chip in CHIPS {
        ["", "-O0"].iter().for_each(|level| agrees(&format!("{chip} {level}"), include_str!("gpu_calls.ll")));
    }
}

#[test]
fn a_kernel_and_its_callee_agree_on_where_local_variables_lie() {
    let source = "@own = addrspace(3) global [4 x i32] poison
    @shared = addrspace(3) global [4 x i32] poison
    define i32 @second() {
      %r = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @shared, i32 1)
      ret i32 %r
    }
    define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(4) byref([2 x i32]) %pair) {
      %both = load [2 x i32], ptr addrspace(4) %pair
      store volatile [4 x i32] zeroinitializer, ptr addrspace(3) @own
      store [2 x i32] %both, ptr addrspace(3) @shared
      %r = call i32 @second()
      store i32 %r, ptr addrspace(1) %out
      ret void
    }";
    let verdict = check(&request(CHIPS[0], source), None).verdicts.remove(1);
    assert_eq!(verdict.finding, Finding::Agrees, "{verdict}");
}

#[test]
fn a_kernel_declares_what_its_callees_may_need() {
    let source = "declare void @g()\ndefine amdgpu_kernel void @f() {\ncall void @g()\nret void\n}";
    let assembly = compile(&request(CHIPS[0], source)).assembly;
    for words in ["uses_dynamic_stack 1", "next_free_vgpr 64", "flat_scratch_init 1", "hidden_block_count_x"] {
        assert!(assembly.contains(words), "there is no {words} in\n{assembly}");
    }
}

#[test]
fn calls_that_need_more_are_refused_by_name() {
    for (call, words) in [
        ("call void %p()", "a call through a pointer that differs between lanes"),
        ("call void @g(i32 inreg 1)", "a call with `inreg` arguments"),
        ("call amdgpu_gfx void @g(i32 1)", "amdgpu_gfx"),
    ] {
        let source = format!("declare void @g(i32)\ndefine void @f(ptr %p) {{\n{call}\nret void\n}}");
        let found = errors(&compile(&request(CHIPS[0], &source)));
        assert!(found.contains(words), "{call}: {found}");
    }
}

#[test]
fn intrinsics_agree_with_the_interpreter() {
    let on_floats = ["rcp", "rsq", "fract", "sin", "cos", "exp2", "log", "sqrt", "frexp.mant"];
    let on_floats = on_floats.map(|name| ("float", format!("%r = call float @llvm.amdgcn.{name}.f32(float %x)")));
    let on_words = [
        "%r = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i32 0)",
        "%r = call i32 @llvm.amdgcn.writelane.i32(i32 7, i32 3, i32 %x)",
        "%l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 %x)\n%r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %l)",
        "%c = icmp slt i32 %x, 0\n%b = call i64 @llvm.amdgcn.ballot.i64(i1 %c)\n%r = trunc i64 %b to i32",
        "%b = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 3, i32 40)\n%r = trunc i64 %b to i32",
        "%r = call i32 @llvm.amdgcn.ds.bpermute(i32 0, i32 %x)",
        "%r = call i32 @llvm.amdgcn.sad.u8(i32 %x, i32 77777, i32 1)",
        "%p = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()\n%q = getelementptr i8, ptr addrspace(4) %p, i64 4
            %r = load i32, ptr addrspace(4) %q",
        "%p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\n%r = load i32, ptr addrspace(4) %p",
    ];
    let bodies = on_floats.into_iter().chain(on_words.map(|body| ("i32", body.to_owned())));
    let function = |(number, (ty, body))| format!("define {ty} @f{number}({ty} %x) {{\n{body}\nret {ty} %r\n}}\n");
    let source: String = bodies.enumerate().map(function).collect();
    CHIPS.iter().for_each(|chip| agrees(chip, &source));
}
