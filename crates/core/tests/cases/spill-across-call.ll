; flags: --explain
declare void @clobber()

; The integer survives in a saved register. No vector register is saved, so the float is spilled.
define double @survivors(ptr %p, double %x) nounwind {
  call void @clobber()
  store i32 1, ptr %p
  ret double %x
}
