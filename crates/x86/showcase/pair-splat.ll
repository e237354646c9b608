; The vector <re, im, re, im>: one pair, twice.
; Try SSE2, which lacks movddup, and XOP,
; which has a better way.
define <4 x float> @pair(float %re, float %im) {
  %a = insertelement <4 x float> poison, float %re, i32 0
  %b = insertelement <4 x float> %a, float %im, i32 1
  %c = insertelement <4 x float> %b, float %re, i32 2
  %d = insertelement <4 x float> %c, float %im, i32 3
  ret <4 x float> %d
}
