; -mattr=+sse2
define i32 @"fold.constants"() {
  %mul = mul i32 6, 7
  ret i32 %mul
}

; -mattr=+sse2
define i32 @"fold.undefined"(i32 %a) {
  %add = add i32 %a, poison
  ret i32 %add
}

; -mattr=+sse2
define i32 @"bits.known"(i32 %a) {
  %shl = shl i32 %a, 4
  %and = and i32 %shl, 15
  ret i32 %and
}

; -mattr=+sse2
define i32 @"bits.unchanged"(i32 %a) {
  %lshr = lshr i32 %a, 24
  %and = and i32 %lshr, 255
  ret i32 %and
}

; -mattr=+sse2
define i8 @"bits.unread"(i32 %a) {
  %or = or i32 %a, 256
  %trunc = trunc i32 %or to i8
  ret i8 %trunc
}

; -mattr=+sse2
define i32 @"lanes.extract"(<4 x i32> %a, i32 %x) {
  %with = insertelement <4 x i32> %a, i32 %x, i32 2
  %lane = extractelement <4 x i32> %with, i32 2
  ret i32 %lane
}

; -mattr=+sse2
define <2 x i64> @"lanes.build"(i64 %a, i64 %b) {
  %with = insertelement <2 x i64> poison, i64 %a, i32 0
  %with2 = insertelement <2 x i64> %with, i64 %b, i32 1
  ret <2 x i64> %with2
}

; -mattr=+sse2
define <2 x i64> @"lanes.shuffle"(<2 x i64> %a, <2 x i64> %b) {
  %lane = extractelement <2 x i64> %a, i32 1
  %with = insertelement <2 x i64> poison, i64 %lane, i32 0
  %lane2 = extractelement <2 x i64> %b, i32 0
  %with2 = insertelement <2 x i64> %with, i64 %lane2, i32 1
  ret <2 x i64> %with2
}

; -mattr=+sse2
define <4 x i32> @"lanes.merge-shuffles"(<4 x i32> %a) {
  %shuffle = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %shuffle2 = shufflevector <4 x i32> %shuffle, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
  ret <4 x i32> %shuffle2
}

; -mattr=+sse2
define i32 @"lanes.narrow-load"(ptr %p) {
  %load = load <4 x i32>, ptr %p
  %lane = extractelement <4 x i32> %load, i32 2
  ret i32 %lane
}

; -mattr=+sse2
define <2 x i64> @"lanes.uniform"() {
  %with = insertelement <2 x i64> poison, i64 7, i32 0
  %with2 = insertelement <2 x i64> %with, i64 7, i32 1
  ret <2 x i64> %with2
}

; -mattr=+sse2
define i32 @"combine.branch.decided"(i32 %a, i32 %b) {
  br i1 true, label %yes, label %no
yes:
  ret i32 %a
no:
  ret i32 %b
}
