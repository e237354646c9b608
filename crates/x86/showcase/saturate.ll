; A difference that stops at the ends of its range. SSE2
; cannot compare 64-bit lanes, but sign bits alone show
; overflow: 16 instructions, where LLVM 22 has 32.
define <2 x i64> @clamped(<2 x i64> %a, <2 x i64> %b) {
  %d = call <2 x i64> @llvm.ssub.sat.v2i64(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %d
}
