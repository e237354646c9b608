; flags: -mattr=+sse2
; flags: -mattr=+avx2
define <3 x float> @short(<3 x float> %a, <3 x float> %b) nounwind {
  ret <3 x float> %b
}

define <8 x i32> @long(<8 x i32> %a, <8 x i32> %b) nounwind {
  ret <8 x i32> %b
}

define <4 x i32> @mask(<4 x i1> %a) nounwind {
  %lanes = sext <4 x i1> %a to <4 x i32>
  ret <4 x i32> %lanes
}

define <1 x i64> @one_lane(<1 x i64> %a) nounwind {
  ret <1 x i64> %a
}
