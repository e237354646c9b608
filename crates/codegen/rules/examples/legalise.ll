; -mattr=+sse2
define i32 @"legalise.sdiv.power-of-two"(i32 %a) {
  %sdiv = sdiv i32 %a, 8
  ret i32 %sdiv
}

; -mattr=+sse2
define i32 @"legalise.divide.constant"(i32 %a) {
  %udiv = udiv i32 %a, 10
  ret i32 %udiv
}

; -mattr=+sse2
define i32 @"legalise.remainder.constant"(i32 %a) {
  %urem = urem i32 %a, 10
  ret i32 %urem
}

; -mattr=+sse2
define <2 x i64> @"legalise.divide.lanes"(<2 x i64> %a, <2 x i64> %b) {
  %udiv = udiv <2 x i64> %a, %b
  ret <2 x i64> %udiv
}

; -mattr=+sse2
define i8 @"legalise.bswap.byte"(i8 %a) {
  %bitreverse = call i8 @llvm.bitreverse.i8(i8 %a)
  ret i8 %bitreverse
}
