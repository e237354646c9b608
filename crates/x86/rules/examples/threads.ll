; -mattr=+sse2
define void @"x86.atomic.fence"() {
  fence seq_cst
  ret void
}

; -mattr=+sse2
define void @"x86.atomic.swap"(ptr %p, i32 %a) {
  store atomic i32 %a, ptr %p seq_cst, align 4
  ret void
}

; -mattr=+sse2
define void @"x86.atomic.change"(ptr %p) {
  %old = atomicrmw or ptr %p, i32 4 seq_cst
  ret void
}

; -mattr=+sse2
define i32 @"x86.atomic.add"(ptr %p, i32 %a) {
  %r = atomicrmw sub ptr %p, i32 %a seq_cst
  ret i32 %r
}

; -mattr=+sse2
define i1 @"x86.atomic.compare"(ptr %p, i32 %a, i32 %b) {
  %both = cmpxchg ptr %p, i32 %a, i32 %b seq_cst seq_cst
  %r = extractvalue { i32, i1 } %both, 1
  ret i1 %r
}

; -mattr=+cx16
define i128 @"x86.atomic.compare-pair"(ptr %p, i128 %a, i128 %b) {
  %both = cmpxchg ptr %p, i128 %a, i128 %b seq_cst seq_cst
  %r = extractvalue { i128, i1 } %both, 0
  ret i128 %r
}

; -mattr=+sse2
@own_counter = internal thread_local global i32 0
define ptr @"x86.thread-local.local-exec"() {
  ret ptr @own_counter
}

; -mattr=+sse2
@library_counter = external thread_local global i32
define ptr @"x86.thread-local.initial-exec"() {
  ret ptr @library_counter
}

; -mattr=+sse2 -relocation-model=pic
@any_counter = external thread_local global i32
define ptr @"x86.thread-local.general-dynamic"() {
  ret ptr @any_counter
}

; -mattr=+sse2
define i1 @"x86.atomic.bit"(ptr %p) {
  %old = atomicrmw or ptr %p, i32 8 seq_cst
  %bit = and i32 %old, 8
  %was.set = icmp ne i32 %bit, 0
  ret i1 %was.set
}
