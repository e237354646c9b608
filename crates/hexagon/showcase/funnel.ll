; A funnel shift takes its count modulo 32. Under
; Check is LLVM 22's code for it, which does not.
define i32 @window(i32 %high, i32 %low, i32 %count) nounwind {
  %bits = call i32 @llvm.fshl.i32(i32 %high, i32 %low, i32 %count)
  ret i32 %bits
}
