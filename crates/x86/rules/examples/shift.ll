; -mattr=+sse2
define <16 x i8> @"x86.shift.lanes.double"(<16 x i8> %a) {
  %shl = shl <16 x i8> %a, splat (i8 1)
  ret <16 x i8> %shl
}

; -mattr=+sse2
define <4 x i32> @"x86.shift.lanes.constant"(<4 x i32> %a) {
  %shl = shl <4 x i32> %a, splat (i32 5)
  ret <4 x i32> %shl
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.lanes.sign"(<16 x i8> %a) {
  %ashr = ashr <16 x i8> %a, splat (i8 7)
  ret <16 x i8> %ashr
}

; -mattr=+sse2
define <2 x i64> @"x86.shift.lanes.sign-64"(<2 x i64> %a) {
  %ashr = ashr <2 x i64> %a, splat (i64 63)
  ret <2 x i64> %ashr
}

; -mattr=+xop
define <16 x i8> @"x86.shift.xop.left"(<16 x i8> %a, <16 x i8> %n) {
  %shl = shl <16 x i8> %a, %n
  ret <16 x i8> %shl
}

; -mattr=+xop
define <16 x i8> @"x86.shift.xop.right"(<16 x i8> %a, <16 x i8> %n) {
  %ashr = ashr <16 x i8> %a, %n
  ret <16 x i8> %ashr
}

; -mattr=+xop
define <4 x i32> @"x86.rotate.xop.constant"(<4 x i32> %a) {
  %fshl = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %a, <4 x i32> %a, <4 x i32> splat (i32 5))
  ret <4 x i32> %fshl
}

; -mattr=+xop
define <4 x i32> @"x86.rotate.xop"(<4 x i32> %a, <4 x i32> %n) {
  %fshl = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> %a, <4 x i32> %a, <4 x i32> %n)
  ret <4 x i32> %fshl
}

; -mattr=+xop
define <4 x i32> @"x86.rotate.xop.right"(<4 x i32> %a, <4 x i32> %n) {
  %fshr = call <4 x i32> @llvm.fshr.v4i32(<4 x i32> %a, <4 x i32> %a, <4 x i32> %n)
  ret <4 x i32> %fshr
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.bytes.constant"(<16 x i8> %a) {
  %lshr = lshr <16 x i8> %a, splat (i8 3)
  ret <16 x i8> %lshr
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.arithmetic"(<16 x i8> %a) {
  %ashr = ashr <16 x i8> %a, splat (i8 3)
  ret <16 x i8> %ashr
}

; -mattr=+avx2
define <4 x i32> @"x86.shift.avx2"(<4 x i32> %a, <4 x i32> %n) {
  %shl = shl <4 x i32> %a, %n
  ret <4 x i32> %shl
}

; -mattr=+sse2
define <4 x i32> @"x86.shift.lanes.uniform"(<4 x i32> %a, i32 %n) {
  %with = insertelement <4 x i32> poison, i32 %n, i32 0
  %shuffle = shufflevector <4 x i32> %with, <4 x i32> poison, <4 x i32> zeroinitializer
  %shl = shl <4 x i32> %a, %shuffle
  ret <4 x i32> %shl
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.bytes.uniform"(<16 x i8> %a, i8 %n) {
  %with = insertelement <16 x i8> poison, i8 %n, i32 0
  %shuffle = shufflevector <16 x i8> %with, <16 x i8> poison, <16 x i32> zeroinitializer
  %shl = shl <16 x i8> %a, %shuffle
  ret <16 x i8> %shl
}

; -mattr=+sse4.1
define <4 x i32> @"x86.shift.multiply"(<4 x i32> %a) {
  %shl = shl <4 x i32> %a, <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %shl
}

; -mattr=+sse2
define <8 x i16> @"x86.shift.multiply-high"(<8 x i16> %a) {
  %lshr = lshr <8 x i16> %a, <i16 0, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7>
  ret <8 x i16> %lshr
}

; -mattr=+sse4.1
define <4 x i32> @"x86.shift.exponent"(<4 x i32> %a, <4 x i32> %n) {
  %shl = shl <4 x i32> %a, %n
  ret <4 x i32> %shl
}

; -mattr=+avx2
define <8 x i16> @"x86.shift.widened"(<8 x i16> %a, <8 x i16> %n) {
  %lshr = lshr <8 x i16> %a, %n
  ret <8 x i16> %lshr
}

; -mattr=+sse2
define <2 x i64> @"x86.shift.each-lane"(<2 x i64> %a, <2 x i64> %n) {
  %lshr = lshr <2 x i64> %a, %n
  ret <2 x i64> %lshr
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.steps"(<16 x i8> %a, <16 x i8> %n) {
  %shl = shl <16 x i8> %a, %n
  ret <16 x i8> %shl
}

; -mattr=+sse2
define <4 x i8> @"x86.shift.bytes.multiplied"(<4 x i8> %a) {
  %shifted = lshr <4 x i8> %a, <i8 0, i8 2, i8 4, i8 6>
  ret <4 x i8> %shifted
}

; -mattr=+sse2
define <4 x i32> @"x86.shift.multiply-high.all"(<4 x i32> %a) {
  %shifted = lshr <4 x i32> %a, <i32 1, i32 2, i32 4, i32 8>
  ret <4 x i32> %shifted
}
