; The constant's low half is zero, so only the high
; half is added.
define i64 @constant(i64 %a) {
  %sum = add i64 %a, 12884901888 ; 3 << 32
  ret i64 %sum
}

; Here the low half is only known to be zero, and
; LLVM 22 adds it with a carry. So does whyasm,
; until you turn on the rule
; amdgpu.add64.known-low-zero.
define i64 @known(i64 %a, i32 %b) {
  %wide = zext i32 %b to i64
  %high = shl i64 %wide, 32
  %sum = add i64 %a, %high
  ret i64 %sum
}
