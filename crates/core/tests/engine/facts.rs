//! Wrap flags and `inbounds` are relied on only where every equal value has them, and breaking them is undefined.

use crate::support::{agrees, errors, request};
use whyasm_core::compile;

fn assembly(flags: &str, source: &str) -> String {
    let report = compile(&request(flags, source));
    assert_eq!(errors(&report), "");
    report.assembly
}

/// `steps` defines `%next`, and `middle` leads to `%latch` or `%done`.
fn counted(steps: &str, middle: &str) -> String {
    format!(
        "define i32 @f(i32 %from, i32 %to, ptr %port) {{
         entry:
           %start = and i32 %from, 28
           %end = and i32 %to, 63
           br label %round
         round:
           %i = phi i32 [ %start, %entry ], [ %next, %latch ]
           %power = phi i32 [ 1, %entry ], [ %higher, %latch ]
           {steps}
           %higher = mul i32 %power, 5
           %is_large = icmp ugt i32 %i, 90
           {middle}
         latch:
           %goes_on = icmp ne i32 %next, %end
           br i1 %goes_on, label %round, label %done
         done:
           ret i32 %higher
         }}"
    )
}

#[test]
fn a_wide_step_gives_a_number_of_rounds_only_if_the_counter_must_meet_its_bound() {
    let (promised, straight) = ("%next = add nsw i32 %i, 4", "br label %latch");
    let loops = [
        (promised, straight, true),
        ("%next = add nuw i32 %i, 4", straight, true),
        ("%twin = add nuw nsw i32 %i, 4\n%next = add nsw i32 %i, 4", straight, true),
        ("%next = add i32 %i, 4", straight, false),
        ("%twin = add nsw i32 %i, 4\n%next = add i32 %i, 4", straight, false),
        // These two become equal only as they are simplified.
        ("%twin = add nsw i32 %i, 4\n%next = sub i32 %i, -4", straight, false),
        (
            "%same = or i32 %i, 0\n%next = add i32 %same, 4\n%twin = add nsw i32 %i, 4\nstore i32 %twin, ptr %port",
            straight,
            false,
        ),
        (promised, "br i1 %is_large, label %done, label %latch", false),
        (promised, "br i1 %is_large, label %stop, label %latch\nstop:\ncall void @llvm.trap()\nbr label %latch", false),
        (promised, "store volatile i32 %i, ptr %port\nbr label %latch", false),
    ];
    for (steps, middle, is_counted) in loops {
        let source = counted(steps, middle);
        assert_eq!(assembly("--target hexagon", &source).contains("endloop0"), is_counted, "{source}");
    }
    agrees("--target hexagon", &counted(promised, straight));
    for step in [promised, "%next = add nsw i32 %i, 1"] {
        agrees("--target hexagon", &counted(step, "br i1 %is_large, label %done, label %latch"));
    }
}

#[test]
fn a_flat_access_takes_an_offset_only_from_within_its_object() {
    let loaded = |addresses: &str, ty: &str| {
        format!("define {ty} @f(ptr %p, i64 %i) {{\n{addresses}\n%r = load {ty}, ptr %at, align 16\nret {ty} %r\n}}")
    };
    let accesses = [
        ("%at = getelementptr inbounds i8, ptr %p, i64 32", "i32", &["32"][..]),
        ("%at = getelementptr i8, ptr %p, i64 32", "i32", &[]),
        ("%twin = getelementptr inbounds i8, ptr %p, i64 32\n%at = getelementptr i8, ptr %p, i64 32", "i32", &[]),
        ("%at = getelementptr inbounds [8 x i32], ptr %p, i64 %i, i64 4", "i32", &["16"]),
        // The index may be negative, and lead out of the object without the constant before it.
        ("%at = getelementptr inbounds [8 x i32], ptr %p, i64 1, i64 %i", "i32", &[]),
        ("%j = add i64 %i, 16\n%at = getelementptr inbounds i8, ptr %p, i64 %j", "i32", &[]),
        // The parts of an access lie in one object.
        ("%at = getelementptr i8, ptr %p, i64 %i", "<8 x i32>", &["16"]),
        ("%at = getelementptr inbounds i8, ptr %p, i64 32", "<8 x i32>", &["32", "48"]),
    ];
    for target in ["--target gfx900", "--target gfx1100"] {
        for (addresses, ty, wanted) in accesses {
            let code = assembly(target, &loaded(addresses, ty));
            let mut offsets: Vec<_> = code.lines().filter_map(|line| Some(line.split_once(" offset:")?.1)).collect();
            offsets.sort_unstable();
            assert_eq!(offsets, wanted, "{addresses}\n{code}");
        }
    }
}

#[test]
fn a_flat_base_outside_its_window_still_reaches_local_memory() {
    let source = "@table = internal addrspace(3) global [4096 x i32] poison
    define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %value) {
      %back = freeze i64 -6000
      %start = addrspacecast ptr addrspace(3) @table to ptr
      %outside = getelementptr i8, ptr %start, i64 %back
      %lane = call i32 @llvm.amdgcn.workitem.id.x()
      %own = getelementptr i64, ptr %outside, i32 %lane
      %first = getelementptr i8, ptr %own, i64 6000
      %second = getelementptr i8, ptr %own, i64 6004
      store i32 %value, ptr %first
      %old = atomicrmw add ptr %first, i32 1 monotonic
      store i32 %old, ptr %second
      %both = load volatile i64, ptr %first, align 4
      %result = getelementptr i64, ptr addrspace(1) %out, i32 %lane
      store i64 %both, ptr addrspace(1) %result
      ret void
    }";
    for (distance, target) in ["600", "200"].into_iter().flat_map(|it| [(it, "gfx900"), (it, "gfx1100")]) {
        agrees(&format!("--target {target}"), &source.replace("600", distance));
    }
}
