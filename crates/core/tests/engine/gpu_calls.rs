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
fn a_call_is_a_jump_only_at_the_one_end_and_a_loop_keeps_values_in_saved_registers() {
    let assembly = compile(&request(CHIPS[0], include_str!("gpu_calls.ll"))).assembly;
    let code = |name: &str| assembly.split(&format!("\n{name}:")).nth(1).unwrap().split(".Lfunc_end").next().unwrap();
    let jumps = ["keeps", "swaps_on_stack", "two_ends"].map(|name| code(name).contains("s_setpc_b64 s[16:17]"));
    assert_eq!(jumps, [true, true, false]);
    assert!(code("keeps").contains("buffer_store_dword v41") && code("keeps").contains("v_readlane_b32 s34"));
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

/// The private bytes that the descriptor of `@k` and its metadata agree on, and whether the runtime must add more.
fn stack_of(source: &str) -> (u64, bool) {
    let assembly = compile(&request(CHIPS[2], source)).assembly;
    let after = |key: &str| assembly.split(key).nth(1).unwrap().split_whitespace().next().unwrap();
    let (bytes, is_open) = (after(".amdhsa_private_segment_fixed_size"), after(".amdhsa_uses_dynamic_stack") == "1");
    assert_eq!(bytes, after(".private_segment_fixed_size:"));
    assert_eq!(is_open, assembly.contains(".uses_dynamic_stack: true"));
    (bytes.parse().unwrap(), is_open)
}

#[test]
fn a_kernels_stack_holds_the_deepest_chain_of_calls() {
    let function = |name: &str, bytes: u32, calls: &str| {
        let calls: String = calls.split_whitespace().map(|callee| format!("call void {callee}()\n")).collect();
        let slot = format!("%slot = alloca [{bytes} x i8], addrspace(5)\nstore volatile i8 1, ptr addrspace(5) %slot");
        format!("define {name} {{\n{slot}\n{calls}ret void\n}}\n")
    };
    let module = |last_calls: &str, rest: &str| {
        let kernel = function("amdgpu_kernel void @k()", 1000, "@wide @upper");
        let others = [("wide", 5000, ""), ("upper", 3000, "@lower"), ("lower", 4000, last_calls), ("apart", 20000, "")];
        let others = others.map(|(name, bytes, calls)| function(&format!("void @{name}()"), bytes, calls));
        kernel + &others.concat() + rest
    };
    let version_4 =
        "declare void @far()\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}";
    for (last_calls, rest, thousands, is_open) in [
        ("", "", 8, false),
        ("@wide", "", 13, false),
        ("@upper", "", 8, true),
        ("@far", "declare void @far()", 8, true),
        ("@alias", "@alias = alias void (), ptr @apart", 28, true),
        ("@far", version_4, 24, false),
    ] {
        let (bytes, found_open) = stack_of(&module(last_calls, rest));
        assert_eq!((bytes / 1000, found_open), (thousands, is_open), "with {last_calls} {rest}");
    }
    CHIPS.iter().for_each(|chip| agrees(chip, &module("@wide", "")));
}

#[test]
fn masks_that_outlive_a_call_get_as_many_lanes_as_they_need() {
    let each = |line: &dyn Fn(u32) -> String| (0..150).map(line).collect::<String>();
    let tests = each(&|n| format!("%c{n} = icmp ugt i32 %x, {}\n", n * 28_000_003));
    let uses = each(&|n| format!("%t{n} = add i32 %s{n}, {n}\n%s{} = select i1 %c{n}, i32 %t{n}, i32 %x\n", n + 1));
    let source = format!(
        "define i32 @g() {{\nret i32 5\n}}
        define i32 @f(i32 %x) {{\n{tests}br label %call\ncall:\n%s0 = call i32 @g()\n%zero = icmp eq i32 %s0, 0
        br i1 %zero, label %call, label %use\nuse:\n{uses}ret i32 %s150\n}}"
    );
    CHIPS.iter().for_each(|chip| agrees(&format!("{chip} --explain"), &source));
    assert!(compile(&request(CHIPS[0], &source)).assembly.matches("v_writelane_b32").count() > 128);
}

#[test]
fn a_function_does_not_use_local_memory_for_which_no_kernel_has_room() {
    let function =
        "@v = addrspace(3) global i32 poison\ndefine void @f() {\nstore i32 1, ptr addrspace(3) @v\nret void\n}\n";
    let with_kernel = |body| {
        compile(&request(CHIPS[0], &format!("{function}define amdgpu_kernel void @k() {{\n{body}\nret void\n}}")))
    };
    assert!(errors(&compile(&request(CHIPS[0], function))).contains("only a kernel of the same module"));
    assert!(with_kernel("").assembly.contains("s_trap 2"));
    assert!(!with_kernel("call void @f()").assembly.contains("s_trap"));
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
        "%r = call i32 @llvm.amdgcn.mul.i24.i32(i32 %x, i32 -77777)",
        "%r = call i32 @llvm.amdgcn.mulhi.i24(i32 %x, i32 -77777)",
        "%p = call <2 x i16> @llvm.amdgcn.cvt.pk.i16(i32 %x, i32 -5)\n%r = bitcast <2 x i16> %p to i32",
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
