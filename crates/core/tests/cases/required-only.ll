; flags:
; flags: -O0
; flags: -O0 --enable-rule simplify.power-of-two
define i32 @eighth(i32 %a) nounwind {
  %quotient = udiv i32 %a, 8
  ret i32 %quotient
}
