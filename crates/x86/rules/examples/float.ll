; -mattr=+sse2
define float @"x86.convert.from-narrow"(i8 %a) {
  %sitofp = sitofp i8 %a to float
  ret float %sitofp
}

; -mattr=+sse2
define i16 @"x86.convert.to-narrow"(float %a) {
  %fptosi = fptosi float %a to i16
  ret i16 %fptosi
}

; -mattr=+sse2
define double @"x86.uitofp.positive"(i64 %a) {
  %lshr = lshr i64 %a, 1
  %uitofp = uitofp i64 %lshr to double
  ret double %uitofp
}

; -mattr=+sse2
define double @"x86.uitofp.32"(i32 %a) {
  %uitofp = uitofp i32 %a to double
  ret double %uitofp
}

; -mattr=+sse2
define i32 @"x86.fptoui.32"(double %a) {
  %fptoui = fptoui double %a to i32
  ret i32 %fptoui
}

; -mattr=+sse2
define <2 x double> @"x86.uitofp.32-to-double"(<2 x i32> %a) {
  %uitofp = uitofp <2 x i32> %a to <2 x double>
  ret <2 x double> %uitofp
}

; -mattr=+sse2
define <4 x float> @"x86.uitofp.32-to-float"(<4 x i32> %a) {
  %uitofp = uitofp <4 x i32> %a to <4 x float>
  ret <4 x float> %uitofp
}

; -mattr=+sse2
define <2 x double> @"x86.uitofp.64-to-double"(<2 x i64> %a) {
  %uitofp = uitofp <2 x i64> %a to <2 x double>
  ret <2 x double> %uitofp
}

; -mattr=+sse2
define float @"x86.uitofp.64-to-float"(i64 %a) {
  %uitofp = uitofp i64 %a to float
  ret float %uitofp
}

; -mattr=+sse2
define <2 x double> @"x86.convert.from-64-lanes"(<2 x i64> %a) {
  %sitofp = sitofp <2 x i64> %a to <2 x double>
  ret <2 x double> %sitofp
}

; -mattr=+sse2
define <2 x i64> @"x86.convert.to-64-lanes"(<2 x double> %a) {
  %fptosi = fptosi <2 x double> %a to <2 x i64>
  ret <2 x i64> %fptosi
}

; -mattr=+sse2
define <2 x double> @"x86.round.lanes"(<2 x double> %a) {
  %floor = call <2 x double> @llvm.floor.v2f64(<2 x double> %a)
  ret <2 x double> %floor
}

; -mattr=+sse2
define <2 x double> @"x86.fma.lanes"(<2 x double> %a, <2 x double> %b, <2 x double> %c) {
  %fma = call <2 x double> @llvm.fma.v2f64(<2 x double> %a, <2 x double> %b, <2 x double> %c)
  ret <2 x double> %fma
}

; -mattr=+sse2
define float @"x86.float.arithmetic"(float %a, float %b) {
  %fadd = fadd float %a, %b
  ret float %fadd
}

; -mattr=+sse2
define double @"x86.sqrt"(double %a) {
  %sqrt = call double @llvm.sqrt.f64(double %a)
  ret double %sqrt
}

; -mattr=+fma
define float @"x86.fma"(float %a, float %b, float %c) {
  %fma = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %fma
}

; -mattr=+xop
define float @"x86.fma4"(float %a, float %b, float %c) {
  %fma = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %fma
}

; -mattr=+sse4.1
define double @"x86.round"(double %a) {
  %floor = call double @llvm.floor.f64(double %a)
  ret double %floor
}

; -mattr=+sse2
define float @"x86.fneg"(float %a) {
  %fneg = fneg float %a
  ret float %fneg
}

; -mattr=+sse2
define float @"x86.fabs"(float %a) {
  %fabs = call float @llvm.fabs.f32(float %a)
  ret float %fabs
}

; -mattr=+sse2
define float @"x86.copysign"(float %a, float %b) {
  %copysign = call float @llvm.copysign.f32(float %a, float %b)
  ret float %copysign
}

; -mattr=+sse2
define float @"x86.float.min-max"(float %a, float %b) {
  %olt = fcmp olt float %a, %b
  %select = select i1 %olt, float %a, float %b
  ret float %select
}

; -mattr=+sse2
define float @"x86.minnum.no-nans"(float %a, float %b) {
  %minnum = call nnan float @llvm.minnum.f32(float %a, float %b)
  ret float %minnum
}

; -mattr=+sse2
define float @"x86.minnum"(float %a, float %b) {
  %minnum = call float @llvm.minnum.f32(float %a, float %b)
  ret float %minnum
}

; -mattr=+sse2
define float @"x86.select.float-mask"(float %a, float %b, float %x, float %y) {
  %olt = fcmp olt float %a, %b
  %select = select i1 %olt, float %x, float %y
  ret float %select
}

; -mattr=+sse2
define float @"x86.select.float"(float %a, float %b, i1 %c) {
  %select = select i1 %c, float %a, float %b, !unpredictable !{}
  ret float %select
}

; -mattr=+sse2
define <4 x i32> @"x86.compare.float-lanes"(<4 x float> %a, <4 x float> %b) {
  %olt = fcmp olt <4 x float> %a, %b
  %sext = sext <4 x i1> %olt to <4 x i32>
  ret <4 x i32> %sext
}

; -mattr=+sse2
define double @"x86.convert"(i32 %a) {
  %sitofp = sitofp i32 %a to double
  ret double %sitofp
}

; -mattr=+sse2
define i64 @"x86.fptoui"(double %a) {
  %fptoui = fptoui double %a to i64
  ret i64 %fptoui
}

; -mattr=+sse2
define i32 @"x86.bitcast.scalar"(float %a) {
  %bitcast = bitcast float %a to i32
  ret i32 %bitcast
}

; -mattr=+sse2
define double @"x86.select.branch"(i32 %i, i32 %n, double %a) {
  %below = icmp slt i32 %i, %n
  %result = select i1 %below, double %a, double 1.5
  ret double %result
}

; -mattr=+fma
define float @"x86.fma.contract"(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %result = fadd contract float %product, %c
  ret float %result
}

; -mattr=+fma
define float @"x86.fma.contract-less"(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %result = fsub contract float %product, %c
  ret float %result
}

; -mattr=+fma
define float @"x86.fma.contract-from"(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %result = fsub contract float %c, %product
  ret float %result
}

; -mattr=+fma
define float @"x86.fma.form"(float %a, ptr %p, float %c) {
  %b = load float, ptr %p
  %result = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %result
}

; -mattr=+sse2
define float @"x86.float.double"(float %a) {
  %twice = fmul float %a, 2.0
  ret float %twice
}

; -mattr=+sse2
define float @"x86.fneg.magnitude"(float %a) {
  %size = call float @llvm.fabs.f32(float %a)
  %negative = fneg float %size
  ret float %negative
}

; -mattr=+sse2
define double @"x86.uitofp.64-in-lanes"(i64 %a) {
  %value = uitofp i64 %a to double
  ret double %value
}

; -mattr=+f16c
define <4 x float> @"x86.half.convert"(<4 x half> %a) {
  %wide = fpext <4 x half> %a to <4 x float>
  ret <4 x float> %wide
}
