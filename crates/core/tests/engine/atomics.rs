//! Every atomic change, at every width and in every kind of memory, leaves what the interpreter says.

use crate::support::{agrees, explained, request};
use whyasm_core::compile;

const CHANGES: &str = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";

fn module(pointers: &[&str]) -> String {
    let mut bodies = Vec::new();
    for pointer in pointers {
        let change = |ty, change| (pointer, ty, format!("%r = atomicrmw {change} {pointer} %p, {ty} %a acq_rel"));
        bodies.extend(
            ["i16", "i32", "i64"].into_iter().flat_map(|ty| CHANGES.split(' ').map(move |name| change(ty, name))),
        );
        bodies.extend(
            ["float", "double"]
                .into_iter()
                .flat_map(|ty| ["fadd", "fsub", "fmin", "fmax"].map(|name| change(ty, name))),
        );
        for ty in ["i8", "i32", "i64"] {
            let access = format!("{pointer} %p seq_cst, align 8");
            bodies.extend(
                [
                    format!("%r = load atomic {ty}, {access}"),
                    format!("store atomic {ty} %a, {access}\nfence seq_cst\n%r = load {ty}, {pointer} %p"),
                    format!("atomicrmw add {pointer} %p, {ty} %a monotonic\n%r = load {ty}, {pointer} %p"),
                    format!("%s = cmpxchg {pointer} %p, {ty} 1, {ty} %a acquire monotonic\n%r = extractvalue {{{ty}, i1}} %s, 0"),
                ]
                .map(|body| (pointer, ty, body)),
            );
        }
    }
    let function = |(number, (pointer, ty, body)): (usize, &(&&str, &str, String))| {
        format!("define {ty} @f{number}({pointer} %p, {ty} %a) {{\n{body}\nret {ty} %r\n}}\n")
    };
    bodies.iter().enumerate().map(function).collect()
}

#[test]
fn on_cpus() {
    for flags in ["--target sse2", "-mtriple=i686-linux-gnu -mattr=+sse2", "--target hexagon"] {
        agrees(flags, &module(&["ptr"]));
    }
}

#[test]
fn a_gpu_makes_more_changes_in_one_instruction_in_memory_of_its_own() {
    let source = module(&["ptr addrspace(1)"]).replace(" acq_rel", " monotonic, !amdgpu.no.fine.grained.memory !{}");
    agrees("--target gfx900", &source);
    let has_maximum = |source| compile(&request("--target gfx900", source)).assembly.contains("global_atomic_smax");
    assert!(has_maximum(&source) && !has_maximum(&module(&["ptr addrspace(1)"])));
}

#[test]
fn on_gpus() {
    for (chip, spaces) in [("gfx900", [0, 3]), ("gfx1010", [1, 5]), ("gfx1100", [1, 3])] {
        let pointers = spaces.map(|space| format!("ptr addrspace({space})"));
        agrees(&format!("--target {chip}"), &module(&pointers.each_ref().map(String::as_str)));
    }
}

/// One wave cannot show ordering, so these are the sequences of LLVM's memory model for each chip.
#[test]
fn a_gpu_waits_before_it_releases_and_empties_its_caches_after_it_acquires() {
    let source = "define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
        store i32 1, ptr addrspace(1) %q
        atomicrmw xchg ptr addrspace(1) %p, i32 1 syncscope(\"SCOPE\") acq_rel
        ret void
    }";
    for (chip, scope, expected) in [
        ("gfx900", "agent", "store s_waitcnt atomic s_waitcnt buffer_wbinvl1_vol s_endpgm"),
        ("gfx1010", "workgroup", "store s_waitcnt_vscnt atomic s_waitcnt_vscnt buffer_gl0_inv s_endpgm"),
        ("gfx1100", "agent", "store s_waitcnt_vscnt atomic s_waitcnt_vscnt buffer_gl1_inv buffer_gl0_inv s_endpgm"),
        ("gfx1100", "wavefront", "store atomic s_endpgm"),
    ] {
        let report = compile(&request(&format!("--target {chip} --explain"), &source.replace("SCOPE", scope)));
        let names = crate::support::mnemonics(&report).into_iter().skip_while(|name| !name.contains("store"));
        let names = names.map(|name| name.strip_prefix("global_").map_or(name, |rest| rest.split('_').next().unwrap()));
        assert_eq!(names.filter(|name| !name.starts_with("v_")).collect::<Vec<_>>().join(" "), expected, "on {chip}");
    }
}

#[test]
fn a_bit_that_is_shifted_down_is_changed_by_one_locked_instruction() {
    let change = |action: &str, given: &str, place: &str, mask: u32| {
        format!(
            "define i32 @change(ptr %p, i32 %n) {{
  %bit = shl i32 1, %n
  %others = xor i32 %bit, -1
  %old = atomicrmw {action} ptr %p, i32 {given} seq_cst
  %down = lshr i32 %old, {place}
  %read = and i32 %down, {mask}
  ret i32 %read
}}"
        )
    };
    for (source, wanted) in [
        (change("or", "%bit", "%n", 1), "bts"),
        (change("and", "%others", "%n", 1), "btr"),
        (change("xor", "-2147483648", "31", 255), "btc"),
        (change("or", "%bit", "%n", 3), "cmpxchg"),
        (change("or", "16", "3", 1), "cmpxchg"),
    ] {
        assert!(explained("sse2", &source).assembly.contains(wanted), "{source}");
        agrees("--target sse2", &source);
    }
}
