; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.sign"(float %a) {
  %r = fneg float %a
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare double @llvm.fabs.f64(double)
define double @"amdgpu.sign.double"(double %a) {
  %r = call double @llvm.fabs.f64(double %a)
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.copysign.f32(float, float)
define float @"amdgpu.sign.copy"(float %a, float %b) {
  %r = call float @llvm.copysign.f32(float %a, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare double @llvm.copysign.f64(double, double)
define double @"amdgpu.sign.copy-double"(double %a, double %b) {
  %r = call double @llvm.copysign.f64(double %a, double %b)
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.convert.from-half"(half %a) {
  %r = fpext half %a to double
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define half @"amdgpu.convert.to-half"(i32 %a) {
  %r = sitofp i32 %a to half
  ret half %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define half @"amdgpu.convert.double-to-half"(double %a) {
  %r = fptrunc double %a to half
  ret half %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.convert.wide-to-double"(i64 %a) {
  %r = sitofp i64 %a to double
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.convert.wide-to-float"(i64 %a) {
  %r = uitofp i64 %a to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.convert.signed-to-float"(i64 %a) {
  %r = sitofp i64 %a to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.convert.to-wide"(double %a) {
  %r = fptosi double %a to i64
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.convert.float-to-signed"(float %a) {
  %r = fptosi float %a to i64
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fma.contract"(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %r = fadd contract float %product, %c
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.fma.contract-difference"(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %r = fsub contract float %product, %c
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x half> @"amdgpu.float.binary"(<2 x half> %a, <2 x half> %b) {
  %r = fmul <2 x half> %a, %b
  ret <2 x half> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.float.subtract"(double %a, double %b) {
  %r = fsub double %a, %b
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.fma.f32(float, float, float)
define float @"amdgpu.fma"(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maxnum.f32(float, float)
define float @"amdgpu.float.min-max.three"(float %a, float %b, float %c) {
  %two = call float @llvm.maxnum.f32(float %a, float %b)
  %r = call float @llvm.maxnum.f32(float %two, float %c)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.minnum.f32(float, float)
define float @"amdgpu.float.min-max.numbers"(float %a, float %b) {
  %r = call nnan float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.minnum.f32(float, float)
define float @"amdgpu.float.min-max"(float %a, float %b) {
  %r = call float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare double @llvm.ceil.f64(double)
define double @"amdgpu.float.round"(double %a) {
  %r = call double @llvm.ceil.f64(double %a)
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.convert"(i32 %a) {
  %r = uitofp i32 %a to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maximum.f32(float, float)
define float @"amdgpu.float.min-max.flushed"(float %a, float %b) "denormal-fp-math"="preserve-sign" {
  %r = call float @llvm.maximum.f32(float %a, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x half> @"amdgpu.float.limit"(<2 x half> %a) {
  %c = fcmp ogt <2 x half> %a, zeroinitializer
  %r = select <2 x i1> %c, <2 x half> %a, <2 x half> zeroinitializer
  ret <2 x half> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maximumnum.f32(float, float)
define float @"amdgpu.float.min-max.ordered"(float %a, float %b) {
  %r = call float @llvm.maximumnum.f32(float %a, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare <4 x half> @llvm.minimumnum.v4f16(<4 x half>, <4 x half>)
define <4 x half> @"amdgpu.float.min-max.pairs"(<4 x half> %a, <4 x half> %b) {
  %r = call <4 x half> @llvm.minimumnum.v4f16(<4 x half> %a, <4 x half> %b)
  ret <4 x half> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare <2 x float> @llvm.minimumnum.v2f32(<2 x float>, <2 x float>)
define <2 x float> @"amdgpu.float.min-max.elements"(<2 x float> %a, <2 x float> %b) {
  %r = call <2 x float> @llvm.minimumnum.v2f32(<2 x float> %a, <2 x float> %b)
  ret <2 x float> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
define float @"amdgpu.float.clamp"(float %a, float %b) {
  %v = fmul float %a, %b
  %raised = call float @llvm.maxnum.f32(float %v, float 0.0)
  %r = call float @llvm.minnum.f32(float %raised, float 1.0)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare float @llvm.fma.f32(float, float, float)
define float @"amdgpu.float.clamp-fused"(float %a, float %b, float %c) {
  %v = call float @llvm.fma.f32(float %a, float %b, float %c)
  %raised = call float @llvm.maxnum.f32(float %v, float 0.0)
  %r = call float @llvm.minnum.f32(float %raised, float 1.0)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
define float @"amdgpu.float.median"(float %v) {
  %raised = call float @llvm.maxnum.f32(float %v, float -2.0)
  %r = call float @llvm.minnum.f32(float %raised, float 4.0)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.convert.byte"(i32 %a) {
  %shifted = lshr i32 %a, 8
  %byte = and i32 %shifted, 255
  %r = uitofp i32 %byte to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.convert.end-byte"(i32 %a) {
  %byte = lshr i32 %a, 24
  %r = uitofp i32 %byte to float
  ret float %r
}
