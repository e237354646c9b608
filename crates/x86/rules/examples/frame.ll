; -mattr=+avx
define void @"x86.vzeroupper"(<8 x float> %a, ptr %p) {
  store <8 x float> %a, ptr %p
  ret void
}

; -mattr=+sse2
declare void @clobber()
define i32 @"x86.frame.save"(i32 %a) {
  call void @clobber()
  ret i32 %a
}

; -mattr=+sse2
define void @"x86.frame.pointer"() "frame-pointer"="all" {
  ret void
}

; -mattr=+sse2
declare void @fill(ptr)
define void @"x86.frame.reserve"() {
  %buffer = alloca [64 x i8]
  call void @fill(ptr %buffer)
  ret void
}

; -mattr=+sse2
define void @"x86.frame.align"() {
  %slot = alloca i32, align 64
  store volatile i32 0, ptr %slot
  ret void
}

; -mattr=+sse2
define void @"x86.frame.red-zone"() {
  %slot = alloca i32
  store volatile i32 0, ptr %slot
  ret void
}

; -mattr=+sse2
define i8 @"x86.frame.probe"(i8 %a) "probe-stack"="inline-asm" {
  %buffer = alloca [10000 x i8]
  store volatile i8 %a, ptr %buffer
  %b = load volatile i8, ptr %buffer
  ret i8 %b
}

; -mattr=+sse2
define i8 @"x86.stack.grow.probed"(i8 %a, i8 %rows) "probe-stack"="inline-asm" {
  %count = or i8 %rows, 1
  %buffer = alloca [100 x i8], i8 %count
  store volatile i8 %a, ptr %buffer
  %b = load volatile i8, ptr %buffer
  ret i8 %b
}

; -mattr=+sse2
define void @"x86.align"() {
  call void asm sideeffect ".p2align 5", ""()
  ret void
}

; -mattr=+ssse3 -relocation-model=static
define i32 @"x86.branch-mark"(i32 %a) {
  ret i32 %a
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

; -mattr=+ssse3 -relocation-model=static
define i32 @"x86.branch-mark.untracked"(i32 %a) {
  switch i32 %a, label %other [i32 0, label %zero  i32 1, label %one  i32 2, label %two  i32 3, label %zero]
zero:
  ret i32 10
one:
  ret i32 21
two:
  ret i32 32
other:
  ret i32 0
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}

; -mtriple=i686-linux-gnu -mattr=+sse2
define i64 @"x86.call.surround"(i64 %a, i64 %b) {
  %quotient = udiv i64 %a, %b
  ret i64 %quotient
}

; -mattr=+sse2
declare i32 @step(i32)
define i32 @"x86.frame.late"(i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %early, label %work

early:
  ret i32 0

work:
  %first = call i32 @step(i32 %n)
  %sum = add i32 %first, %n
  ret i32 %sum
}

; -mattr=+sse2
declare i32 @step(i32)
define i32 @"x86.frame.copy-late"(i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %early, label %work

early:
  ret i32 0

work:
  %first = call i32 @step(i32 %n)
  %sum = add i32 %first, %n
  ret i32 %sum
}

; -mattr=+sse2
define double @"x86.call.runtime-tail"(double %a, double %b) {
  %rest = frem double %a, %b
  ret double %rest
}

; -mattr=+sse2
declare void @complain(i32)
define void @"x86.call.conditional-tail"(i32 %status) {
entry:
  %failed = icmp slt i32 %status, 0
  br i1 %failed, label %report, label %done

report:
  tail call void @complain(i32 %status)
  ret void

done:
  ret void
}
