; -mattr=+avx
define <8 x float> @"x86.shuffle.nothing"(<8 x float> %a, <8 x float> %b) {
  %shuffle = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 12, i32 13, i32 4, i32 5>
  ret <8 x float> %shuffle
}

; -mattr=+avx2
define <4 x i32> @"x86.shuffle.broadcast"(<4 x i32> %a) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %shuffle
}

; -mattr=+sse3
define <4 x float> @"x86.shuffle.repeat"(<4 x float> %a) {
  %shuffle = shufflevector <4 x float> %a, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 2, i32 2>
  ret <4 x float> %shuffle
}

; -mattr=+sse4.1
define <4 x i32> @"x86.shuffle.extend"(<4 x i16> %a) {
  %zext = zext <4 x i16> %a to <4 x i32>
  ret <4 x i32> %zext
}

; -mattr=+sse2
define <4 x i32> @"x86.shuffle.shift"(<4 x i32> %a) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> zeroinitializer, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %shuffle
}

; -mattr=+sse4.1
define <4 x float> @"x86.shuffle.blend"(<4 x float> %a, <4 x float> %b) {
  %shuffle = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x float> %shuffle
}

; -mattr=+sse2
define <4 x i32> @"x86.shuffle.unpack"(<4 x i32> %a, <4 x i32> %b) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  ret <4 x i32> %shuffle
}

; -mattr=+sse2
define <4 x i32> @"x86.shuffle.permute"(<4 x i32> %a) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %shuffle
}

; -mattr=+sse4.1
define <4 x float> @"x86.shuffle.insert"(<4 x float> %a, <4 x float> %b) {
  %shuffle = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 1, i32 7, i32 3>
  ret <4 x float> %shuffle
}

; -mattr=+ssse3
define <8 x i16> @"x86.shuffle.align"(<8 x i16> %a, <8 x i16> %b) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10>
  ret <8 x i16> %shuffle
}

; -mattr=+avx
define <4 x double> @"x86.shuffle.halves"(<4 x double> %a, <4 x double> %b) {
  %shuffle = shufflevector <4 x double> %a, <4 x double> %b, <4 x i32> <i32 2, i32 3, i32 6, i32 7>
  ret <4 x double> %shuffle
}

; -mattr=+sse2
define <8 x i8> @"x86.shuffle.pack"(<8 x i16> %a) {
  %trunc = trunc <8 x i16> %a to <8 x i8>
  ret <8 x i8> %trunc
}

; -mattr=+sse2
define <8 x i16> @"x86.shuffle.mask"(<8 x i16> %a) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> zeroinitializer, <8 x i32> <i32 0, i32 8, i32 2, i32 3, i32 8, i32 5, i32 8, i32 7>
  ret <8 x i16> %shuffle
}

; -mattr=+ssse3
define <8 x i16> @"x86.shuffle.look-up"(<8 x i16> %a) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> poison, <8 x i32> <i32 7, i32 0, i32 5, i32 2, i32 3, i32 4, i32 1, i32 6>
  ret <8 x i16> %shuffle
}

; -mattr=+xop
define <8 x i16> @"x86.shuffle.two-sources"(<8 x i16> %a, <8 x i16> %b) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 7, i32 8, i32 5, i32 10, i32 3, i32 12, i32 1, i32 9>
  ret <8 x i16> %shuffle
}

; -mattr=+sse4.1
define <4 x i32> @"x86.shuffle.merge-first"(<4 x i32> %a, <4 x i32> %b) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 7, i32 2, i32 5, i32 0>
  ret <4 x i32> %shuffle
}

; -mattr=+ssse3
define <8 x i16> @"x86.shuffle.merge-last"(<8 x i16> %a, <8 x i16> %b) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 7, i32 15, i32 0, i32 8, i32 3, i32 11, i32 1, i32 9>
  ret <8 x i16> %shuffle
}

; -mattr=+sse2
define <8 x i16> @"x86.shuffle.words"(<8 x i16> %a) {
  %shuffle = shufflevector <8 x i16> %a, <8 x i16> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <8 x i16> %shuffle
}

; -mattr=+sse2
define <16 x i8> @"x86.shuffle.bytes"(<16 x i8> %a) {
  %shuffle = shufflevector <16 x i8> %a, <16 x i8> poison, <16 x i32> <i32 3, i32 0, i32 9, i32 14, i32 1, i32 1, i32 7, i32 12, i32 5, i32 2, i32 15, i32 8, i32 6, i32 11, i32 4, i32 10>
  ret <16 x i8> %shuffle
}

; -mattr=+avx
define <4 x double> @"x86.shuffle.cross-first"(<4 x double> %a) {
  %shuffle = shufflevector <4 x double> %a, <4 x double> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x double> %shuffle
}

; -mattr=+avx
define <16 x i16> @"x86.shuffle.split"(<16 x i16> %a) {
  %shuffle = shufflevector <16 x i16> %a, <16 x i16> poison, <16 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6, i32 8, i32 9, i32 10, i32 11, i32 15, i32 14, i32 13, i32 12>
  ret <16 x i16> %shuffle
}

; -mattr=+avx2
define <16 x i16> @"x86.shuffle.cross-last"(<16 x i16> %a, <16 x i16> %b) {
  %pairs = shufflevector <16 x i16> %a, <16 x i16> %b, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
  ret <16 x i16> %pairs
}
