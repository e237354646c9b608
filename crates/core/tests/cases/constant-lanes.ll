; flags: -mattr=+sse2 -O0
; One lane comes from a constant whose other lanes are poison. The vector that is or-ed in must be 0, 0, 9, 0.
define <4 x i32> @one_constant_lane(<4 x i32> %v) nounwind {
  %r = shufflevector <4 x i32> %v, <4 x i32> <i32 poison, i32 poison, i32 9, i32 poison>,
         <4 x i32> <i32 0, i32 1, i32 6, i32 3>
  ret <4 x i32> %r
}
