//! Shapes of function whose cost could grow faster than their text: each is lowered rightly, or refused by a limit.

use crate::support::{agrees, request};
use whyasm_core::compile;
use whyasm_ir::DiagnosticKind;

const TARGETS: [&str; 4] =
    ["--target avx2", "-mtriple=i686-linux-gnu -mattr=+sse2", "--target gfx900", "--target hexagon"];

fn function(parts: impl IntoIterator<Item = String>) -> String {
    format!("define void @f(ptr %p, i32 %x) {{\nentry:\n{}\nret void\n}}", Vec::from_iter(parts).join("\n"))
}

#[track_caller]
fn is_refused(flags: &str, source: &str, words: &str) {
    let diagnostics = compile(&request(flags, source)).diagnostics;
    let [fault] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert!(fault.kind == DiagnosticKind::Limit && fault.message.contains(words), "{fault:?}");
}

#[test]
fn long_vectors_of_odd_lanes_pass_through_memory_and_integers() {
    for (lanes, bits) in [(23, 13), (9, 63), (5, 65), (3, 301), (11, 24)] {
        let (ty, whole) = (format!("<{lanes} x i{bits}>"), format!("i{}", lanes * bits));
        let source = format!(
            "define void @f(ptr %p, ptr %q) {{
               %a = load {ty}, ptr %p, align 1
               %b = add {ty} %a, %a
               %n = bitcast {ty} %b to {whole}
               %m = lshr {whole} %n, 3
               %c = bitcast {whole} %m to {ty}
               %d = xor {ty} %c, %a
               store {ty} %d, ptr %q, align 1
               ret void
             }}"
        );
        TARGETS.iter().for_each(|flags| agrees(flags, &source));
    }
}

#[test]
fn thousands_of_locals_share_a_few_registers_on_a_gpu() {
    let stores =
        (0..2500).map(|n| format!("%a{n} = alloca i32, addrspace(5)\nstore volatile i32 {n}, ptr addrspace(5) %a{n}"));
    let sums = (0..2500)
        .map(|n| format!("%l{n} = load volatile i32, ptr addrspace(5) %a{n}\nstore volatile i32 %l{n}, ptr %p"));
    let source = function(stores.chain(sums));
    for flags in ["--target gfx900", "--target gfx1100"] {
        let report = compile(&request(flags, &source));
        assert!(report.diagnostics.is_empty() && !report.assembly.contains("v20"), "{:?}", report.diagnostics);
    }
}

#[test]
fn a_long_chain_of_exits_keeps_few_lanes_waiting() {
    let test = |n| {
        format!(
            "b{n}:\n%c{n} = icmp eq i32 %low, {n}\nbr i1 %c{n}, label %e{n}, label %b{}\ne{n}:\nret i32 {}",
            n + 1,
            n * n
        )
    };
    let chain: String = (0..400).map(|n| test(n) + "\n").collect();
    let source =
        format!("define i32 @f(i32 %x) {{\n%low = and i32 %x, 511\nbr label %b0\n{chain}b400:\nret i32 -1\n}}");
    agrees("--target gfx1010", &source);
    let swapped =
        source.replace("icmp eq", "icmp ne").replace(", label %e", ", label %E").replace(", label %b", ", label %B");
    let swapped = swapped.lines().map(|line| match line.split(", ").collect::<Vec<_>>()[..] {
        [branch, exit, next] if exit.contains("%E") => {
            format!("{branch}, {}, {}\n", next.to_lowercase(), exit.to_lowercase())
        }
        _ => format!("{line}\n"),
    });
    agrees("--target gfx1010", &swapped.collect::<String>());
}

#[test]
fn deep_nests_on_a_gpu_are_refused() {
    let loops = |depth: usize| {
        let heads = (0..depth).map(|n| format!("br label %h{n}\nh{n}:"));
        let tails = (0..depth).rev().map(|n| {
            format!("%v{n} = load volatile i32, ptr %p\n%c{n} = icmp eq i32 %v{n}, %x\nbr i1 %c{n}, label %h{n}, label %t{n}\nt{n}:")
        });
        function(heads.chain(tails))
    };
    assert_eq!(compile(&request("--target gfx1100", &loops(40))).diagnostics, []);
    is_refused("--target gfx1100", &loops(600), "512 deep");
    let opens = (0..600).map(|n| format!("%c{n} = icmp ugt i32 %x, {n}\nbr i1 %c{n}, label %i{n}, label %o{n}\ni{n}:"));
    let closes = (0..600).rev().map(|n| format!("store volatile i32 {n}, ptr %p\nbr label %o{n}\no{n}:"));
    is_refused("--target gfx1100", &function(opens.chain(closes)), "lanes may wait");
}

#[test]
fn many_values_across_many_blocks_are_refused() {
    let loads = (0..2500).map(|n| format!("%v{n} = load volatile i32, ptr %p"));
    let uses = (0..2500).map(|n| {
        format!("%c{n} = icmp eq i32 %v{n}, %x\nbr i1 %c{n}, label %t{n}, label %j{n}\nt{n}:\nstore volatile i32 0, ptr %p\nbr label %j{n}\nj{n}:")
    });
    is_refused("--target avx2", &function(loads.chain(uses)), "live across too many blocks");
}

#[test]
fn many_wide_products_are_refused() {
    let product = |ty| function([format!("%a = load {ty}, ptr %p\n%r = mul {ty} %a, %a\nstore {ty} %r, ptr %p")]);
    TARGETS.iter().for_each(|flags| is_refused(flags, &product("<16 x i4096>"), "products of words"));
    agrees("--target avx2", &product("<2 x i1024>"));
}
