; flags: --explain --disable-rule x86.mul.lea
; All four outcomes on one multiplication.
define i32 @times_five(i32 %a) nounwind {
  %product = mul i32 %a, 5
  ret i32 %product
}
