; -mattr=+sse2
define i32 @"expand.assumption"(i8 zeroext %a) {
  %wide = zext i8 %a to i32
  ret i32 %wide
}

; -mattr=+sse2
define i32 @"expand.freeze"(i32 %a) {
  %freeze = freeze i32 %a
  ret i32 %freeze
}

; -mattr=+sse2
define i32 @"expand.min-max"(i32 %a, i32 %b) {
  %smin = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  ret i32 %smin
}

; -mattr=+sse2
define <4 x i32> @"expand.abs"(<4 x i32> %a) {
  %abs = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %a, i1 false)
  ret <4 x i32> %abs
}

; -mattr=+sse2
define <4 x i1> @"expand.uaddo"(<4 x i32> %a, <4 x i32> %b) {
  %both = call { <4 x i32>, <4 x i1> } @llvm.uadd.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflow = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  ret <4 x i1> %overflow
}

; -mattr=+sse2
define <4 x i1> @"expand.usubo"(<4 x i32> %a, <4 x i32> %b) {
  %both = call { <4 x i32>, <4 x i1> } @llvm.usub.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflow = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  ret <4 x i1> %overflow
}

; -mattr=+sse2
define <4 x i1> @"expand.saddo"(<4 x i32> %a, <4 x i32> %b) {
  %both = call { <4 x i32>, <4 x i1> } @llvm.sadd.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflow = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  ret <4 x i1> %overflow
}

; -mattr=+sse2
define <4 x i1> @"expand.ssubo"(<4 x i32> %a, <4 x i32> %b) {
  %both = call { <4 x i32>, <4 x i1> } @llvm.ssub.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflow = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  ret <4 x i1> %overflow
}

; -mattr=+sse2
define <8 x i1> @"expand.umulo"(<8 x i16> %a, <8 x i16> %b) {
  %both = call { <8 x i16>, <8 x i1> } @llvm.umul.with.overflow.v8i16(<8 x i16> %a, <8 x i16> %b)
  %overflow = extractvalue { <8 x i16>, <8 x i1> } %both, 1
  ret <8 x i1> %overflow
}

; -mattr=+sse2
define <8 x i1> @"expand.smulo"(<8 x i16> %a, <8 x i16> %b) {
  %both = call { <8 x i16>, <8 x i1> } @llvm.smul.with.overflow.v8i16(<8 x i16> %a, <8 x i16> %b)
  %overflow = extractvalue { <8 x i16>, <8 x i1> } %both, 1
  ret <8 x i1> %overflow
}

; -mattr=+sse2
define i32 @"expand.unsigned-sat"(i32 %a, i32 %b) {
  %uadd_sat = call i32 @llvm.uadd.sat.i32(i32 %a, i32 %b)
  ret i32 %uadd_sat
}

; -mattr=+sse2
define i32 @"expand.signed-sat"(i32 %a, i32 %b) {
  %sadd_sat = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  ret i32 %sadd_sat
}

; -mattr=+sse2
define i32 @"expand.ushl-sat"(i32 %a, i32 %n) {
  %ushl_sat = call i32 @llvm.ushl.sat.i32(i32 %a, i32 %n)
  ret i32 %ushl_sat
}

; -mattr=+sse2
define i32 @"expand.sshl-sat"(i32 %a, i32 %n) {
  %sshl_sat = call i32 @llvm.sshl.sat.i32(i32 %a, i32 %n)
  ret i32 %sshl_sat
}

; -mattr=+sse2
define <4 x i32> @"expand.mulhs.from-unsigned"(<4 x i32> %a) {
  %sdiv = sdiv <4 x i32> %a, splat (i32 7)
  ret <4 x i32> %sdiv
}

; -mattr=+sse2
define <2 x i64> @"expand.mul-high.lanes"(<2 x i64> %a) {
  %udiv = udiv <2 x i64> %a, splat (i64 10)
  ret <2 x i64> %udiv
}

; -mattr=+sse2
define i16 @"expand.mul-high"(i16 %a) {
  %udiv = udiv i16 %a, 10
  ret i16 %udiv
}

; -mattr=+sse2
define <4 x i32> @"expand.rotate"(<4 x i32> %a) {
  %fshl = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %a, <4 x i32> %a, <4 x i32> splat (i32 5))
  ret <4 x i32> %fshl
}

; -mattr=+sse2
define i16 @"expand.funnel"(i16 %a, i16 %b, i16 %n) {
  %fshl = call i16 @llvm.fshl.i16(i16 %a, i16 %b, i16 %n)
  ret i16 %fshl
}

; -mattr=+sse2
define i32 @"expand.ctpop"(i32 %a) {
  %ctpop = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %ctpop
}

; -mattr=+sse2
define <16 x i8> @"expand.ctlz"(<16 x i8> %a) {
  %ctlz = call <16 x i8> @llvm.ctlz.v16i8(<16 x i8> %a, i1 false)
  ret <16 x i8> %ctlz
}

; -mattr=+sse2
define <16 x i8> @"expand.cttz"(<16 x i8> %a) {
  %cttz = call <16 x i8> @llvm.cttz.v16i8(<16 x i8> %a, i1 false)
  ret <16 x i8> %cttz
}

; -mattr=+sse2
define <4 x i32> @"expand.bswap.lanes"(<4 x i32> %a) {
  %bswap = call <4 x i32> @llvm.bswap.v4i32(<4 x i32> %a)
  ret <4 x i32> %bswap
}

; -mattr=+sse2
define i32 @"expand.bitreverse"(i32 %a) {
  %bitreverse = call i32 @llvm.bitreverse.i32(i32 %a)
  ret i32 %bitreverse
}

; -mattr=+sse2
define <4 x i32> @"expand.select.lanes"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x, <4 x i32> %y) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %select = select <4 x i1> %sgt, <4 x i32> %x, <4 x i32> %y
  ret <4 x i32> %select
}

; -mattr=+sse2
define float @"expand.fmuladd"(float %a, float %b, float %c) {
  %fmuladd = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %fmuladd
}

; -mattr=+sse2
define double @"expand.runtime"(double %a, double %b) {
  %frem = frem double %a, %b
  ret double %frem
}

; --target gfx900
define void @"expand.prefetch"(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  ret void
}
