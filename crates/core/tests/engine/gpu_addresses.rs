//! Addresses on AMDGPU: constants that leave their indices, and accesses that are joined or paired.

use crate::support::{agrees, request};
use whyasm_core::compile;

/// The accesses of gfx900's code, without their registers. The code must agree on every chip.
fn accesses(source: &str) -> Vec<String> {
    ["gfx900", "gfx1010", "gfx1100"].iter().for_each(|chip| agrees(&format!("--target {chip}"), source));
    let assembly = compile(&request("--target gfx900", source)).assembly;
    let lines = assembly.lines().map(str::trim).filter(|line| line.starts_with("global_") || line.starts_with("ds_"));
    let is_kept = |word: &&str| word.contains('_') || word.starts_with("offset");
    lines.map(|line| line.split(' ').filter(is_kept).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_constant_leaves_a_widened_index_only_if_the_sum_cannot_wrap() {
    for (sum, extension, leaves) in [
        ("add nsw", "sext", true),
        ("add nuw", "zext", true),
        ("or disjoint", "sext", true),
        ("or disjoint", "zext", true),
        ("add", "sext", false),
        ("add nuw", "sext", false),
        ("add nsw", "zext", false),
        ("or", "zext", false),
    ] {
        let source = format!(
            "define i32 @f(ptr addrspace(1) %p, i32 %i) {{\n%next = {sum} i32 %i, 2\n%w = {extension} i32 %next to i64
            %q = getelementptr i32, ptr addrspace(1) %p, i64 %w\n%r = load i32, ptr addrspace(1) %q\nret i32 %r\n}}"
        );
        assert_eq!(accesses(&source)[0].ends_with("offset:8"), leaves, "{sum} and {extension}");
    }
}

#[test]
fn accesses_to_local_memory_pair_as_far_as_their_offsets_reach() {
    for (ty, indices, expected) in [
        ("i32", &[3, 255][..], &["2_b32 offset0:3 offset1:255"][..]),
        ("i32", &[3, 256], &["_b32 offset:12", "_b32 offset:1024"]),
        ("i32", &[64, 1024], &["2st64_b32 offset0:1 offset1:16"]),
        ("i64", &[1, 9], &["2_b64 offset0:1 offset1:9"]),
        ("i64", &[0, 640], &["2st64_b64 offset1:10"]),
        ("i32", &[300, 310, 320, 330], &["2_b32 offset1:10", "2_b32 offset0:20 offset1:30"]),
    ] {
        let each = |line: &dyn Fn(u32) -> String| indices.iter().copied().map(line).collect::<String>();
        let places = each(&|n| format!("%p{n} = getelementptr {ty}, ptr addrspace(3) %p, i32 {n}\n"));
        let loads = each(&|n| format!("%v{n} = load {ty}, ptr addrspace(3) %p{n}\n%w{n} = add {ty} %v{n}, 1\n"));
        let stores = each(&|n| format!("store {ty} %w{n}, ptr addrspace(3) %p{n}\n"));
        let mut found =
            accesses(&format!("define void @f(ptr addrspace(3) %p) {{\n{places}{loads}{stores}ret void\n}}"));
        let named = |stem: &'static str| expected.iter().map(move |rest| format!("{stem}{rest}"));
        let mut wanted: Vec<_> = named("ds_read").chain(named("ds_write")).collect();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted);
    }
}

#[test]
fn a_store_parts_two_loads_unless_their_memory_never_changes() {
    let copy = |promise: &str| {
        accesses(&format!(
            "define void @f(ptr addrspace(1) {promise} %from, ptr addrspace(1) %to) {{
            %a = load i32, ptr addrspace(1) %from\nstore i32 %a, ptr addrspace(1) %to
            %p = getelementptr i32, ptr addrspace(1) %from, i32 1\n%q = getelementptr i32, ptr addrspace(1) %to, i32 1
            %b = load i32, ptr addrspace(1) %p\nstore i32 %b, ptr addrspace(1) %q\nret void\n}}"
        ))
    };
    assert_eq!(copy("noalias readonly"), ["global_load_dwordx2", "global_store_dwordx2"]);
    assert_eq!(copy("readonly").len(), 4);
}
