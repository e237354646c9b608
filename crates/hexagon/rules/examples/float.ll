; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.float.sign"(float %a) {
  %r = fneg float %a
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare float @llvm.copysign.f32(float, float)
define float @"hexagon.float.copysign"(float %a, float %b) {
  %r = call float @llvm.copysign.f32(float %a, float %b)
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.float.contract"(float %a, float %b, float %c) {
  %m = fmul contract float %b, %c
  %r = fadd contract float %a, %m
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.float.arithmetic"(float %a, float %b) {
  %r = fmul float %a, %b
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare float @llvm.fma.f32(float, float, float)
define float @"hexagon.float.fused"(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.float.divide"(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare double @llvm.minnum.f64(double, double)
define double @"hexagon.float.min-max"(double %a, double %b) {
  %r = call double @llvm.minnum.f64(double %a, double %b)
  ret double %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define double @"hexagon.float.runtime"(double %a, double %b) {
  %r = fmul double %a, %b
  ret double %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.float.convert"(float %a) {
  %r = fptoui float %a to i64
  ret i64 %r
}
