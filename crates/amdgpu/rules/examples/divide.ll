; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.divide.signed"(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.divide.remainder"(i64 %a, i64 %b) {
  %r = urem i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i16 @"amdgpu.divide.small"(i16 %a, i16 %b) {
  %r = udiv i16 %a, %b
  ret i16 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.divide.word"(i32 %a, i32 %b) {
  %r = udiv i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.divide.wide"(i64 %a, i64 %b) {
  %r = udiv i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.approximate"(float %a, float %b) {
  %r = fdiv afn float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define half @"amdgpu.fdiv.half"(half %a, half %b) {
  %r = fdiv half %a, %b
  ret half %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.float"(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.flushed"(float %a, float %b) "denormal-fp-math-f32"="preserve-sign" {
  %r = fdiv float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.fdiv.double"(double %a, double %b) {
  %r = fdiv double %a, %b
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare half @llvm.sqrt.f16(half)
define half @"amdgpu.sqrt.direct"(half %a) {
  %r = call half @llvm.sqrt.f16(half %a)
  ret half %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.sqrt.f32(float)
define float @"amdgpu.sqrt.float"(float %a) {
  %r = call float @llvm.sqrt.f32(float %a)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare double @llvm.sqrt.f64(double)
define double @"amdgpu.sqrt.double"(double %a) {
  %r = call double @llvm.sqrt.f64(double %a)
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"build.frem.loop"(float %a, float %b) {
  %r = frem float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.divide.signed-narrow"(i16 %a, i32 %b) {
  %x = sext i16 %a to i64
  %y = sext i32 %b to i64
  %r = sdiv i64 %x, %y
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.constant"(float %a) {
  %r = fdiv arcp float %a, 10.0
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.divide.word-remainder"(i32 %a, i32 %b) {
  %r = urem i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.fdiv.double-flushed"(double %a, double %b) "denormal-fp-math"="preserve-sign" {
  %r = fdiv double %a, %b
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.loose-reciprocal"(float %b) {
  %r = fdiv float 1.0, %b, !fpmath !1
  ret float %r
}
!1 = !{float 2.5}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fdiv.loose"(float %a, float %b) {
  %r = fdiv float %a, %b, !fpmath !2
  ret float %r
}
!2 = !{float 2.5}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.sqrt.f32(float)
define float @"amdgpu.sqrt.loose"(float %a) {
  %r = call float @llvm.sqrt.f32(float %a), !fpmath !3
  ret float %r
}
!3 = !{float 3.0}
