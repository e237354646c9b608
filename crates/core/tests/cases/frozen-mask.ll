; flags: -mattr=+sse2
; Lane 1 is poison until it is frozen. After that it is 0 or 1, so the result must be masked or a constant.
define i64 @frozen_lane(i1 %first) nounwind {
  %some = insertelement <4 x i1> poison, i1 %first, i32 0
  %all = freeze <4 x i1> %some
  %second = extractelement <4 x i1> %all, i32 1
  %wide = zext i1 %second to i64
  ret i64 %wide
}
