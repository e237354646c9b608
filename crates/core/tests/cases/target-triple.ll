; flags:
; flags: --target avx2
; flags: -mtriple=x86_64-unknown-linux-gnu
target triple = "aarch64-unknown-linux-gnu"

define float @sum(float %a, float %b) nounwind {
  %sum = fadd float %a, %b
  ret float %sum
}
