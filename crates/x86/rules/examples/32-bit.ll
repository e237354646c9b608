; -mtriple=i686-linux-gnu -mattr=+sse2
define double @"x86.uitofp.32-biased"(i32 %a) {
  %r = uitofp i32 %a to double
  ret double %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define double @"x86.convert.halves-to-double"(i64 %a) {
  %r = sitofp i64 %a to double
  ret double %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define float @"x86.convert.halves-to-float"(i64 %a) {
  %r = sitofp i64 %a to float
  ret float %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define i64 @"x86.fptoui.halves"(double %a) {
  %r = fptoui double %a to i64
  ret i64 %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define i64 @"x86.fptosi.halves"(double %a) {
  %r = fptosi double %a to i64
  ret i64 %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define double @"x86.select.double"(i1 %c, double %a, double %b) {
  %r = select i1 %c, double %a, double %b, !unpredictable !{}
  ret double %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2 -relocation-model=pic
@total = internal global i32 0
define i32 @"x86.frame.table-register"() {
  %r = load i32, ptr @total
  ret i32 %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
declare i8 @next_byte()
define void @"x86.byte-register"(ptr %p) {
  %a = call i8 @next_byte()
  %b = call i8 @next_byte()
  %c = call i8 @next_byte()
  %both = xor i8 %a, %b
  %r = add i8 %both, %c
  store i8 %r, ptr %p
  ret void
}

; -mtriple=i686-linux-gnu -mattr=+sse3
define <4 x float> @"x86.movddup.fold-load"(float %x, float %y) {
  %low = insertelement <4 x float> poison, float %x, i32 0
  %pair = insertelement <4 x float> %low, float %y, i32 1
  %r = shufflevector <4 x float> %pair, <4 x float> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
  ret <4 x float> %r
}

; -mtriple=i686-linux-gnu -mattr=+sse2
define <2 x float> @"x86.build-vector.adjacent-loads"(float %x, float %y) {
  %low = insertelement <2 x float> poison, float %x, i32 0
  %r = insertelement <2 x float> %low, float %y, i32 1
  ret <2 x float> %r
}

; -mtriple=i686-linux-gnu -mattr=+avx
define <4 x i64> @"x86.build-vector.pair-splat-load"(i64 %a) {
  %low = insertelement <4 x i64> poison, i64 %a, i32 0
  %r = shufflevector <4 x i64> %low, <4 x i64> poison, <4 x i32> zeroinitializer
  ret <4 x i64> %r
}
