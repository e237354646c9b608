; -mattr=+sse2
define i32 @"legalise.odd-width"(i24 %a, i24 %b) {
  %add = add i24 %a, %b
  %zext = zext i24 %add to i32
  ret i32 %zext
}

; -mattr=+sse2
define <4 x i32> @"legalise.mask"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %sgt2 = icmp sgt <4 x i32> %c, %d
  %and = and <4 x i1> %sgt, %sgt2
  %sext = sext <4 x i1> %and to <4 x i32>
  ret <4 x i32> %sext
}

; -mattr=+sse2
define <3 x i32> @"legalise.vector.pad"(<3 x i32> %a, <3 x i32> %b) {
  %add = add <3 x i32> %a, %b
  ret <3 x i32> %add
}

; -mattr=+sse2
define <2 x i32> @"legalise.vector.widen"(<2 x i32> %a, <2 x i32> %b) {
  %add = add <2 x i32> %a, %b
  ret <2 x i32> %add
}

; -mattr=+sse2
define <8 x i32> @"legalise.vector.split"(<8 x i32> %a, <8 x i32> %b) {
  %add = add <8 x i32> %a, %b
  ret <8 x i32> %add
}

; -mattr=+sse2
define void @"legalise.vector.scalarise"(ptr %p, ptr %q) {
  %load = load <2 x i128>, ptr %p
  %load2 = load <2 x i128>, ptr %q
  %add = add <2 x i128> %load, %load2
  store <2 x i128> %add, ptr %p
  ret void
}

; -mattr=+sse2
define <8 x i32> @"legalise.vector.lanes"(<8 x i32> %a, i32 %x) {
  %with = insertelement <8 x i32> %a, i32 %x, i32 5
  ret <8 x i32> %with
}

; -mattr=+sse2
define i64 @"legalise.bitcast"(<2 x i32> %a) {
  %bitcast = bitcast <2 x i32> %a to i64
  ret i64 %bitcast
}

; -mattr=+sse2
define i24 @"legalise.memory"(ptr %p) {
  %load = load i24, ptr %p
  ret i24 %load
}
