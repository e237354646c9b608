; --target gfx900
define half @"amdgpu.maths.half"(half %a) {
  %result = call half @llvm.exp.f16(half %a)
  ret half %result
}

; --target gfx900
define half @"amdgpu.maths.half-power"(half %a, half %b) {
  %result = call half @llvm.pow.f16(half %a, half %b)
  ret half %result
}

; --target gfx900
define double @"amdgpu.ldexp"(double %a, i32 %n) {
  %result = call double @llvm.ldexp.f64.i32(double %a, i32 %n)
  ret double %result
}

; --target gfx900
define float @"amdgpu.exp2"(float %a) {
  %result = call float @llvm.exp2.f32(float %a)
  ret float %result
}

; --target gfx900
define float @"amdgpu.log2"(float %a) {
  %result = call float @llvm.log2.f32(float %a)
  ret float %result
}

; --target gfx900
define float @"amdgpu.exp"(float %a) {
  %result = call float @llvm.exp.f32(float %a)
  ret float %result
}

; --target gfx900
define float @"amdgpu.log"(float %a) {
  %result = call float @llvm.log10.f32(float %a)
  ret float %result
}

; --target gfx900
define float @"amdgpu.pow"(float %a, float %b) {
  %result = call float @llvm.pow.f32(float %a, float %b)
  ret float %result
}

; --target gfx900
define float @"amdgpu.sine"(float %a) {
  %result = call float @llvm.cos.f32(float %a)
  ret float %result
}
