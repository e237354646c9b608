; flags: --disable-rule x86.build-vector.pair-splt
; flags: --disable-rule x86.mul
; flags: --target sse5
; flags: -mtriple=riscv64
; flags: -mtriple=i386-- -mcpu=i486
define void @nothing() nounwind {
  ret void
}
