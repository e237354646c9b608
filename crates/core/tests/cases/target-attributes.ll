; flags:
; flags: -mattr=-avx
; flags: --target sse2
define <4 x i32> @by_features(<4 x i32> %a) #0 {
  %magnitude = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %a, i1 false)
  ret <4 x i32> %magnitude
}

define <4 x i32> @by_processor(<4 x i32> %a) #1 {
  %magnitude = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %a, i1 false)
  ret <4 x i32> %magnitude
}

attributes #0 = { nounwind "target-features"="+ssse3" }
attributes #1 = { nounwind "target-cpu"="haswell" }
