; -mattr=+sse2
define <4 x i32> @"x86.build-vector.splat"(i32 %a) {
  %with = insertelement <4 x i32> poison, i32 %a, i32 0
  %shuffle = shufflevector <4 x i32> %with, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %shuffle
}

; -mattr=+avx
define <4 x double> @"x86.build-vector.halves"(double %a, double %b, double %c, double %d) {
  %with = insertelement <4 x double> poison, double %a, i32 0
  %with2 = insertelement <4 x double> %with, double %b, i32 1
  %with3 = insertelement <4 x double> %with2, double %c, i32 2
  %with4 = insertelement <4 x double> %with3, double %d, i32 3
  ret <4 x double> %with4
}

; -mattr=+xop
define <4 x float> @"x86.build-vector.two-floats"(float %a, float %b) {
  %with = insertelement <4 x float> poison, float %a, i32 0
  %with2 = insertelement <4 x float> %with, float %b, i32 1
  %with3 = insertelement <4 x float> %with2, float %b, i32 2
  %with4 = insertelement <4 x float> %with3, float %a, i32 3
  ret <4 x float> %with4
}

; -mattr=+sse4.1
define <4 x i32> @"x86.build-vector.onto-constant"(i32 %a) {
  %with = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 %a, i32 2
  ret <4 x i32> %with
}

; -mattr=+sse4.1
define <4 x i32> @"x86.build-vector.inserts"(i32 %a, i32 %b, i32 %c, i32 %d) {
  %with = insertelement <4 x i32> poison, i32 %a, i32 0
  %with2 = insertelement <4 x i32> %with, i32 %b, i32 1
  %with3 = insertelement <4 x i32> %with2, i32 %c, i32 2
  %with4 = insertelement <4 x i32> %with3, i32 %d, i32 3
  ret <4 x i32> %with4
}

; -mattr=+sse2
define <16 x i8> @"x86.build-vector.byte-pairs"(i8 %a, i8 %b, i8 %c, i8 %d) {
  %with = insertelement <16 x i8> poison, i8 %a, i32 0
  %with2 = insertelement <16 x i8> %with, i8 %b, i32 1
  %with3 = insertelement <16 x i8> %with2, i8 %c, i32 2
  %with4 = insertelement <16 x i8> %with3, i8 %d, i32 3
  ret <16 x i8> %with4
}

; -mattr=+sse2
define <4 x float> @"x86.build-vector.unpacks"(float %a, float %b, float %c, float %d) {
  %with = insertelement <4 x float> poison, float %a, i32 0
  %with2 = insertelement <4 x float> %with, float %b, i32 1
  %with3 = insertelement <4 x float> %with2, float %c, i32 2
  %with4 = insertelement <4 x float> %with3, float %d, i32 3
  ret <4 x float> %with4
}
