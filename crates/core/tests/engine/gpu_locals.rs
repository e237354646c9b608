//! IR that was made for a CPU has its local variables in address space 0, and a GPU moves them to private memory.

use crate::support::{agrees, explained, notes};

const FOR_A_CPU: &str = r#"
target triple = "x86_64-unknown-linux-gnu"
%record = type { [6 x i32] }

define i32 @indexed(i32 %x, i32 %i) {
  %cells = alloca [8 x i32], align 16
  %copy = alloca [8 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr %cells)
  call void @llvm.memset.p0.i64(ptr align 16 %cells, i8 1, i64 32, i1 false)
  %k = and i32 %i, 7
  %cell = getelementptr inbounds i32, ptr %cells, i32 %k
  store i32 %x, ptr %cell
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %copy, ptr align 16 %cells, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %cells)
  %second = getelementptr inbounds i8, ptr %copy, i64 4
  %r = load i32, ptr %second
  ret i32 %r
}

define i32 @either(i1 %is_own, ptr %other) {
  %own = alloca i32
  %kept = alloca ptr
  store i32 3, ptr %own
  %chosen = select i1 %is_own, ptr %own, ptr %other
  store ptr %chosen, ptr %kept
  %again = load ptr, ptr %kept
  %r = load i32, ptr %again
  ret i32 %r
}

define i32 @takes(ptr byval(%record) align 8 %copy) {
  %last = getelementptr inbounds i8, ptr %copy, i64 20
  %r = load i32, ptr %last
  store i32 0, ptr %last
  ret i32 %r
}

define i32 @passes(i32 %x) {
  %record = alloca %record, align 8
  store %record zeroinitializer, ptr %record
  %last = getelementptr inbounds i8, ptr %record, i64 20
  store i32 %x, ptr %last
  %taken = call i32 @takes(ptr byval(%record) align 8 %record)
  %left = load i32, ptr %last
  %r = add i32 %taken, %left
  ret i32 %r
}
"#;

#[test]
fn local_variables_of_a_cpu_move_to_private_memory() {
    for target in ["gfx900", "gfx1010", "gfx1100"] {
        agrees(&format!("--target {target}"), FOR_A_CPU);
        agrees(&format!("--target {target} -O0"), FOR_A_CPU);
        assert_eq!(notes(&explained(target, FOR_A_CPU)).matches("moved to private memory").count(), 1);
    }
    assert!(!notes(&explained("hexagon", FOR_A_CPU)).contains("private"));
}
