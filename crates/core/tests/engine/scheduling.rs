//! What the schedulers move, what they must not, and the choices that go by the processor.

use crate::support::{reasons, request};
use whyasm_core::{Finding, Outcome, Report, check, compile, estimate};

fn lowered(flags: &str, source: &str) -> Report {
    let request = request(&format!("--explain {flags}"), source);
    assert!(check(&request, None).verdicts.iter().all(|verdict| verdict.finding == Finding::Agrees), "{source}");
    compile(&request)
}

/// Whether a load of `%b` comes before the store, when `between` stands after that and the pointers have attributes.
fn passes(store: &str, between: &str, [first, second]: [&str; 2]) -> bool {
    let source = format!(
        "@cell = internal addrspace(3) global i32 poison
        define amdgpu_kernel void @k(ptr addrspace(1) {first} %a, ptr addrspace(1) {second} %b, ptr addrspace(1) %out) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %at.a = getelementptr i32, ptr addrspace(1) %a, i32 %id
          %at.b = getelementptr i16, ptr addrspace(1) %b, i32 %id
          %at.out = getelementptr i16, ptr addrspace(1) %out, i32 %id
          {store}
          {between}
          %x = load i16, ptr addrspace(1) %at.b
          store i16 %x, ptr addrspace(1) %at.out
          ret void
        }}"
    );
    let assembly = compile(&request("--target gfx900", &source)).assembly;
    assembly.find("global_load_ushort").unwrap()
        < assembly.find("global_store_dword").or(assembly.find("ds_write")).unwrap()
}

#[test]
fn a_load_passes_only_stores_that_cannot_reach_its_memory() {
    let (global, local) = ("store i32 %id, ptr addrspace(1) %at.a", "store i32 7, ptr addrspace(3) @cell");
    assert!(passes(local, "", ["", ""]));
    assert!(!passes(global, "", ["", ""]));
    assert!(!passes(global, "", ["", "readonly"]));
    for attributes in [["noalias", ""], ["", "noalias"], ["", "noalias readonly"]] {
        assert!(passes(global, "", attributes), "{attributes:?}");
    }
    assert!(!passes("store i32 %id, ptr addrspace(1) %at.b", "", ["noalias", "noalias"]));
    let hidden = "%n = ptrtoint ptr addrspace(1) %at.b to i64\n%p = inttoptr i64 %n to ptr addrspace(1)\nstore i32 %id, ptr addrspace(1) %p";
    assert!(!passes(hidden, "", ["noalias", "noalias"]));
}

#[test]
fn no_load_passes_a_fence_a_barrier_or_a_volatile_access() {
    let local = "store i32 7, ptr addrspace(3) @cell";
    for between in [
        "fence syncscope(\"workgroup\") acquire",
        "fence syncscope(\"wavefront\") acquire",
        "call void @llvm.amdgcn.s.barrier()",
        "call void @llvm.amdgcn.wave.barrier()",
        "%v = load volatile i32, ptr addrspace(3) @cell",
        "store volatile i32 1, ptr addrspace(3) @cell",
    ] {
        assert!(!passes(local, between, ["", ""]), "{between}");
    }
}

/// Sums `count` words that lie far apart.
fn gathering(count: usize) -> String {
    let step = |n: usize| {
        let at = format!("%at{n} = getelementptr i32, ptr addrspace(1) %p, i32 {}", 8 * n);
        format!("{at}\n%v{n} = load i32, ptr addrspace(1) %at{n}\n%s{} = sub i32 %s{n}, %v{n}\n", n + 1)
    };
    let body: String = (0..count).map(step).collect();
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %a) \"amdgpu-flat-work-group-size\"=\"256,256\" {{
        %s0 = call i32 @llvm.amdgcn.workitem.id.x()
        %p = getelementptr i32, ptr addrspace(1) %a, i32 %s0
        {body}store i32 %s{count}, ptr addrspace(1) %p
        ret void\n}}"
    )
}

#[test]
fn loads_start_in_batches_as_large_as_the_waves_allow() {
    let batches = |flags: &str| {
        let report = lowered(flags, &gathering(40));
        let resources = estimate(&request(flags, &gathering(40)), None, None).functions.remove(0).resources.unwrap();
        assert_eq!(resources.occupancy, resources.most_waves, "{flags}");
        let mut events: Vec<_> =
            report.assembly.lines().filter(|it| it.contains("global_load") || it.contains("vmcnt")).collect();
        events.dedup_by_key(|line| line.contains("vmcnt"));
        events.len() / 2
    };
    assert_eq!(batches("--target gfx900"), 2);
    assert_eq!(batches("--target gfx1010"), 1);
    assert_eq!(batches("--target gfx1010 --disable-rule schedule.start-early"), 40);
    let report = lowered("--target gfx900", &gathering(40));
    assert!(reasons(&report, "schedule.start-early", Outcome::Rejected)[0].contains("10 waves may have 24 each"));
}

const LATE_DIVISION: &str = "define double @f(ptr %out, i64 %a, double %x, double %y) {
  store <24 x i64> zeroinitializer, ptr %out
  %quotient = fdiv double %x, %y
  ret double %quotient
}";

#[test]
fn the_longest_chain_starts_first_and_the_estimate_falls_by_what_the_reason_says() {
    let report = lowered("--target sse2", LATE_DIVISION);
    let [reason] = reasons(&report, "x86.schedule.critical-first", Outcome::Fired)[..] else { panic!() };
    assert!(reason.ends_with("ends about 4 cycles sooner on Skylake"), "{reason}");
    let cycles = |flags| estimate(&request(flags, LATE_DIVISION), None, None).functions[0].stretches[0].cycles;
    assert_eq!(cycles("--disable-rule x86.schedule.critical-first") - cycles(""), 4.0);
}

#[test]
fn a_load_of_the_longest_chain_stays_behind_stores() {
    let source =
        LATE_DIVISION.replace("%quotient = fdiv double %x,", "%z = load double, ptr %out\n%quotient = fdiv double %z,");
    let assembly = lowered("--target sse2", &source).assembly;
    assert!(assembly.rfind("movaps\t%xmm").max(assembly.rfind("movups")) < assembly.find("movsd"), "{assembly}");
}

#[test]
fn a_cost_guard_decides_by_the_processor() {
    let scalar = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 24\n  ret i32 %y\n}";
    assert!(lowered("--target skylake", scalar).assembly.contains("shll\t$3"));
    let zen = lowered("--target znver3", scalar);
    assert_eq!(
        reasons(&zen, "x86.mul.lea-shift", Outcome::Rejected),
        ["on znver3, a `lea` and a shift take 3 cycles, and a multiply 3"]
    );
    let lanes = "define <4 x i32> @f(<4 x i32> %x) {\n  %y = mul <4 x i32> %x, splat (i32 15)\n  ret <4 x i32> %y\n}";
    assert!(lowered("-mcpu=skylake", lanes).assembly.contains("vpsubd"));
    assert!(lowered("-mcpu=znver2", lanes).assembly.contains("vpmulld"));
}
