; -mattr=+avx
define i32 @"x86.extract.half"(<8 x i32> %a) {
  %lane = extractelement <8 x i32> %a, i32 5
  ret i32 %lane
}

; -mattr=+sse2
define <8 x i32> @"x86.extend.in-steps"(<8 x i8> %a) {
  %zext = zext <8 x i8> %a to <8 x i32>
  ret <8 x i32> %zext
}

; -mattr=+sse2
define <4 x i32> @"x86.constant.zero"() {
  ret <4 x i32> zeroinitializer
}

; -mattr=+sse2
define <4 x i32> @"x86.constant.ones"() {
  ret <4 x i32> splat (i32 -1)
}

; -mattr=+sse2
define double @"x86.constant.pool"() {
  ret double 1.5
}

; -mattr=+sse2
define <4 x i32> @"x86.build-vector.constant"() {
  ret <4 x i32> <i32 1, i32 2, i32 3, i32 4>
}

; -mattr=+sse4.1
define <4 x float> @"x86.build-vector.pair-splat"(float %a, float %b) {
  %with = insertelement <4 x float> poison, float %a, i32 0
  %with2 = insertelement <4 x float> %with, float %b, i32 1
  %with3 = insertelement <4 x float> %with2, float %a, i32 2
  %with4 = insertelement <4 x float> %with3, float %b, i32 3
  ret <4 x float> %with4
}

; -mattr=+avx
define <4 x float> @"x86.build-vector.splat-load"(ptr %p) {
  %load = load float, ptr %p
  %with = insertelement <4 x float> poison, float %load, i32 0
  %shuffle = shufflevector <4 x float> %with, <4 x float> poison, <4 x i32> zeroinitializer
  ret <4 x float> %shuffle
}

; -mattr=+sse2
define <4 x float> @"x86.build-vector.float"(float %a) {
  %with = insertelement <4 x float> poison, float %a, i32 0
  ret <4 x float> %with
}

; -mattr=+sse2
define <4 x i32> @"x86.build-vector.integer"(i32 %a) {
  %with = insertelement <4 x i32> poison, i32 %a, i32 0
  ret <4 x i32> %with
}

; -mattr=+sse2
define float @"x86.extract.float"(<4 x float> %a) {
  %lane = extractelement <4 x float> %a, i32 2
  ret float %lane
}

; -mattr=+sse2
define i32 @"x86.extract.first"(<4 x i32> %a) {
  %lane = extractelement <4 x i32> %a, i32 0
  ret i32 %lane
}

; -mattr=+sse4.1
define i32 @"x86.extract.lane"(<4 x i32> %a) {
  %lane = extractelement <4 x i32> %a, i32 2
  ret i32 %lane
}

; -mattr=+sse2
define i8 @"x86.extract.byte"(<16 x i8> %a) {
  %lane = extractelement <16 x i8> %a, i32 5
  ret i8 %lane
}

; -mattr=+sse2
define i32 @"x86.extract.shuffled"(<4 x i32> %a) {
  %lane = extractelement <4 x i32> %a, i32 2
  ret i32 %lane
}

; -mattr=+avx
define <8 x i32> @"x86.insert.half"(<8 x i32> %a, i32 %x) {
  %with = insertelement <8 x i32> %a, i32 %x, i32 5
  ret <8 x i32> %with
}

; -mattr=+sse2
define <8 x i16> @"x86.insert.lane"(<8 x i16> %a, i16 %x) {
  %with = insertelement <8 x i16> %a, i16 %x, i32 2
  ret <8 x i16> %with
}

; -mattr=+sse4.1
define <4 x float> @"x86.insert.float"(<4 x float> %a, float %x) {
  %with = insertelement <4 x float> %a, float %x, i32 2
  ret <4 x float> %with
}

; -mattr=+sse2
define <16 x i8> @"x86.insert.byte"(<16 x i8> %a, i8 %x) {
  %with = insertelement <16 x i8> %a, i8 %x, i32 5
  ret <16 x i8> %with
}

; -mattr=+sse2
define <4 x i32> @"x86.insert.shuffled"(<4 x i32> %a, i32 %x) {
  %with = insertelement <4 x i32> %a, i32 %x, i32 2
  ret <4 x i32> %with
}

; -mattr=+sse2
define <2 x i64> @"x86.bitcast.vector"(<4 x i32> %a) {
  %bitcast = bitcast <4 x i32> %a to <2 x i64>
  ret <2 x i64> %bitcast
}

; -mattr=+avx
define <4 x float> @"x86.half.low"(<8 x float> %a) {
  %shuffle = shufflevector <8 x float> %a, <8 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x float> %shuffle
}

; -mattr=+avx
define <8 x float> @"x86.concat.low"(<4 x float> %a) {
  %shuffle = shufflevector <4 x float> %a, <4 x float> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>
  ret <8 x float> %shuffle
}

; -mattr=+avx2
define <4 x i32> @"x86.half.high-integer"(<8 x i32> %a) {
  %shuffle = shufflevector <8 x i32> %a, <8 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  ret <4 x i32> %shuffle
}

; -mattr=+avx
define <4 x float> @"x86.half.high"(<8 x float> %a) {
  %shuffle = shufflevector <8 x float> %a, <8 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  ret <4 x float> %shuffle
}

; -mattr=+avx
define <8 x float> @"x86.concat"(<4 x float> %a, <4 x float> %b) {
  %shuffle = shufflevector <4 x float> %a, <4 x float> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x float> %shuffle
}

; -mattr=+sse4.1
define <4 x i32> @"x86.sext.lanes"(<4 x i16> %a) {
  %sext = sext <4 x i16> %a to <4 x i32>
  ret <4 x i32> %sext
}

; -mattr=+avx
define <8 x i32> @"x86.sext.halves"(<8 x i16> %a) {
  %sext = sext <8 x i16> %a to <8 x i32>
  ret <8 x i32> %sext
}

; -mattr=+sse2
define <4 x i32> @"x86.sext.mask"(<4 x i16> %a, <4 x i16> %b) {
  %sgt = icmp sgt <4 x i16> %a, %b
  %sext = sext <4 x i1> %sgt to <4 x i32>
  ret <4 x i32> %sext
}

; -mattr=+sse2
define <2 x i64> @"x86.sext.64"(<2 x i32> %a) {
  %sext = sext <2 x i32> %a to <2 x i64>
  ret <2 x i64> %sext
}

; -mattr=+sse2
define <4 x i32> @"x86.sext.shifted"(<4 x i16> %a) {
  %sext = sext <4 x i16> %a to <4 x i32>
  ret <4 x i32> %sext
}

; -mattr=+sse2
define i16 @"x86.signs"(<16 x i8> %a, <16 x i8> %b) {
  %eq = icmp eq <16 x i8> %a, %b
  %bitcast = bitcast <16 x i1> %eq to i16
  ret i16 %bitcast
}

; -mattr=+sse2
define i8 @"x86.signs.words"(<8 x i16> %a, <8 x i16> %b) {
  %eq = icmp eq <8 x i16> %a, %b
  %bitcast = bitcast <8 x i1> %eq to i8
  ret i8 %bitcast
}

; -mattr=+avx2
define i16 @"x86.signs.words-wide"(<16 x i16> %a, <16 x i16> %b) {
  %eq = icmp eq <16 x i16> %a, %b
  %bitcast = bitcast <16 x i1> %eq to i16
  ret i16 %bitcast
}

; -mattr=+avx
define i32 @"x86.signs.halves"(<32 x i8> %a, <32 x i8> %b) {
  %eq = icmp eq <32 x i8> %a, %b
  %bitcast = bitcast <32 x i1> %eq to i32
  ret i32 %bitcast
}

; -mattr=+sse2
define i16 @"x86.signs.direct"(<16 x i8> %a) {
  %negative = icmp slt <16 x i8> %a, zeroinitializer
  %bits = bitcast <16 x i1> %negative to i16
  ret i16 %bits
}

; -mattr=+sse2
define i16 @"x86.signs.unshifted"(<16 x i8> %a) {
  %odd = trunc <16 x i8> %a to <16 x i1>
  %bits = bitcast <16 x i1> %odd to i16
  ret i16 %bits
}

; -mattr=+sse2
define i16 @"x86.signs.shifted-bytes"(<16 x i8> %a) {
  %odd = trunc <16 x i8> %a to <16 x i1>
  %bits = bitcast <16 x i1> %odd to i16
  ret i16 %bits
}

; -mattr=+avx
define <8 x float> @"x86.concat.zeros"(<4 x float> %a) {
  %padded = shufflevector <4 x float> %a, <4 x float> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x float> %padded
}

; -mattr=+avx
define <8 x float> @"x86.concat.cleared"(<4 x float> %a, <4 x float> %b) {
  %sum = fadd <4 x float> %a, %b
  %padded = shufflevector <4 x float> %sum, <4 x float> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x float> %padded
}

; -mattr=+avx
define <8 x i32> @"x86.half.loaded"(ptr %p, <8 x i32> %a) {
  %b = load <8 x i32>, ptr %p
  %sum = add <8 x i32> %a, %b
  ret <8 x i32> %sum
}
