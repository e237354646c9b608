; flags: -mattr=+sse2
; flags: -mattr=+sse3
; flags: -mattr=+ssse3
; flags: -mattr=+sse4.1
; flags: -mattr=+sse4.2
; flags: -mattr=+avx
; flags: -mattr=+avx2
; flags: -mattr=+xop
define <4 x float> @pair(float %x, float %y) nounwind {
  %a = insertelement <4 x float> poison, float %x, i32 0
  %b = insertelement <4 x float> %a, float %y, i32 1
  %c = insertelement <4 x float> %b, float %x, i32 2
  %d = insertelement <4 x float> %c, float %y, i32 3
  ret <4 x float> %d
}
