; flags: -mtriple=hexagon
; A pair starts at an even register, as does a vector of several parts, and a register that is skipped stays unused.
define i32 @after_pair(i32 %a, i64 %b, i32 %c, i64 %d, i32 %e) nounwind {
  %sum = add i32 %c, %e
  ret i32 %sum
}

define <2 x float> @two_floats(i8 %a, <2 x float> %b) nounwind {
  ret <2 x float> %b
}

; Sixteen odd lanes fit no register, so each is passed alone.
define i32 @after_odd_lanes(<16 x i3> %a, i32 %b) nounwind {
  ret i32 %b
}

define { i32, i64 } @in_memory(i64 %a) nounwind {
  %result = insertvalue { i32, i64 } { i32 1, i64 0 }, i64 %a, 1
  ret { i32, i64 } %result
}

define <4 x i1> @mask(<4 x i1> %a) nounwind {
  ret <4 x i1> %a
}

define void @long_vector(<32 x i32> %a) nounwind "target-features"="+hvxv66,+hvx-length128b" {
  ret void
}

declare <32 x i32> @llvm.hexagon.V6.vd0.128B()
define void @vector_intrinsic(ptr %p) nounwind {
  %zero = call <32 x i32> @llvm.hexagon.V6.vd0.128B()
  store <32 x i32> %zero, ptr %p
  ret void
}
