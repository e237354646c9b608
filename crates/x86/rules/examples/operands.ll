; -mattr=+sse2
define i32 @"x86.address"(i64 %i, ptr %p) {
  %address = getelementptr i32, ptr %p, i64 %i
  %load = load i32, ptr %address
  ret i32 %load
}

; -mattr=+sse2
define i32 @"x86.fold.immediate"(i32 %a) {
  %xor = xor i32 %a, 5
  ret i32 %xor
}

; -mattr=+sse2
define i32 @"x86.fold.load"(i32 %a, ptr %p) {
  %load = load i32, ptr %p
  %xor = xor i32 %a, %load
  ret i32 %xor
}

; -mattr=+sse2
define i1 @"x86.fold.compare"(i32 %a, i32 %b) {
  %both = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %a, i32 %b)
  %overflow = extractvalue { i32, i1 } %both, 1
  ret i1 %overflow
}
