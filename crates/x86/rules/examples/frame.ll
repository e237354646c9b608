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
