; -mattr=+sse2
define <2 x double> @"maths.lanes"(<2 x double> %a) {
  %result = call <2 x double> @llvm.sin.v2f64(<2 x double> %a)
  ret <2 x double> %result
}

; -mattr=+sse2
define float @"maths.round"(float %a) {
  %result = call float @llvm.round.f32(float %a)
  ret float %result
}

; -mattr=+sse2
define float @"maths.canonicalize"(float %a) {
  %result = call float @llvm.canonicalize.f32(float %a)
  ret float %result
}

; -mattr=+sse2
define float @"maths.min-max.plain"(float %a, float %b) {
  %result = call nnan nsz float @llvm.minimum.f32(float %a, float %b)
  ret float %result
}

; -mattr=+sse2
define <4 x float> @"maths.min-max"(<4 x float> %a, <4 x float> %b) {
  %result = call <4 x float> @llvm.maximum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %result
}

; -mattr=+sse2
define double @"maths.library"(double %a, double %b) {
  %result = call double @llvm.pow.f64(double %a, double %b)
  ret double %result
}

; -mattr=+sse2
define i1 @"build.float.class"(float %a) {
  %result = call i1 @llvm.is.fpclass.f32(float %a, i32 519)
  ret i1 %result
}

; -mattr=+sse2
define { float, i32 } @"build.float.frexp"(float %a) {
  %result = call { float, i32 } @llvm.frexp.f32.i32(float %a)
  ret { float, i32 } %result
}

; -mattr=+sse2
define { float, float } @"build.float.modf"(float %a) {
  %result = call { float, float } @llvm.modf.f32(float %a)
  ret { float, float } %result
}

; -mattr=+sse2
define double @"build.powi.constant"(double %a) {
  %result = call double @llvm.powi.f64.i32(double %a, i32 5)
  ret double %result
}

; --target gfx900
define float @"build.powi.loop"(float %a, i32 %n) {
  %result = call float @llvm.powi.f32.i32(float %a, i32 %n)
  ret float %result
}

; -mattr=+sse2
define i32 @"build.fixed-point"(i32 %a, i32 %b) {
  %result = call i32 @llvm.smul.fix.sat.i32(i32 %a, i32 %b, i32 16)
  ret i32 %result
}

; -mattr=+sse2
define i64 @"build.question"(ptr %p) {
  %result = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %result
}
