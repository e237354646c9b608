; flags: -mattr=+sse4.1 --explain
; flags: -mattr=+sse2 --explain
; flags: -mattr=+xop --explain
; flags: -mattr=+sse4.1 --explain --disable-rule x86.build-vector.pair-splat
define <4 x float> @pair(float %x, float %y) nounwind {
  %a = insertelement <4 x float> poison, float %x, i32 0
  %b = insertelement <4 x float> %a, float %y, i32 1
  %c = insertelement <4 x float> %b, float %x, i32 2
  %d = insertelement <4 x float> %c, float %y, i32 3
  ret <4 x float> %d
}
