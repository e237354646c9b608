; -mattr=+sse2
define <16 x i8> @"x86.average"(<16 x i8> %a, <16 x i8> %b) {
  %a.wide = zext <16 x i8> %a to <16 x i16>
  %b.wide = zext <16 x i8> %b to <16 x i16>
  %sum = add <16 x i16> %a.wide, %b.wide
  %up = add <16 x i16> %sum, splat (i16 1)
  %half = lshr <16 x i16> %up, splat (i16 1)
  %mean = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %mean
}

; -mattr=+sse2
define <16 x i8> @"x86.average.down"(<16 x i8> %a, <16 x i8> %b) {
  %a.wide = zext <16 x i8> %a to <16 x i16>
  %b.wide = zext <16 x i8> %b to <16 x i16>
  %sum = add <16 x i16> %a.wide, %b.wide
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %mean = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %mean
}

; -mattr=+sse2
define <8 x i16> @"x86.average.signed"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %sum = add <8 x i32> %a.wide, %b.wide
  %half = ashr <8 x i32> %sum, splat (i32 1)
  %mean = trunc <8 x i32> %half to <8 x i16>
  ret <8 x i16> %mean
}

; -mattr=+sse2
define <8 x i16> @"x86.product.high"(<8 x i16> %a) {
  %a.wide = zext <8 x i16> %a to <8 x i32>
  %product = mul <8 x i32> %a.wide, splat (i32 40000)
  %high = lshr <8 x i32> %product, splat (i32 18)
  %scaled = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %scaled
}

; -mattr=+ssse3
define <8 x i16> @"x86.product.rounded"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %a.wide, %b.wide
  %up = add <8 x i32> %product, splat (i32 16384)
  %high = ashr <8 x i32> %up, splat (i32 15)
  %scaled = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %scaled
}

; -mattr=+sse2
define <8 x i16> @"x86.product.middle"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %a.wide, %b.wide
  %high = ashr <8 x i32> %product, splat (i32 12)
  %scaled = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %scaled
}

; -mattr=+sse2
define <4 x i32> @"x86.product.pairs"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %a.wide, %b.wide
  %even = shufflevector <8 x i32> %product, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %product, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sum = add <4 x i32> %even, %odd
  ret <4 x i32> %sum
}

; -mattr=+ssse3
define <8 x i16> @"x86.product.byte-pairs"(<16 x i8> %a, <16 x i8> %b) {
  %a.wide = zext <16 x i8> %a to <16 x i16>
  %b.wide = sext <16 x i8> %b to <16 x i16>
  %product = mul <16 x i16> %a.wide, %b.wide
  %even = shufflevector <16 x i16> %product, <16 x i16> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <16 x i16> %product, <16 x i16> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %sum = call <8 x i16> @llvm.sadd.sat.v8i16(<8 x i16> %even, <8 x i16> %odd)
  ret <8 x i16> %sum
}

; -mattr=+sse2
define <8 x i16> @"x86.saturate.arithmetic"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %sum = add <8 x i32> %a.wide, %b.wide
  %above = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %sum, <8 x i32> splat (i32 -32768))
  %within = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %above, <8 x i32> splat (i32 32767))
  %sample = trunc <8 x i32> %within to <8 x i16>
  ret <8 x i16> %sample
}

; -mattr=+sse2
define <8 x i16> @"x86.saturate.pack"(<8 x i32> %a) {
  %above = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %a, <8 x i32> splat (i32 -32768))
  %within = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %above, <8 x i32> splat (i32 32767))
  %sample = trunc <8 x i32> %within to <8 x i16>
  ret <8 x i16> %sample
}

; -mattr=+sse2
define <16 x i8> @"x86.saturate.less-constant"(<16 x i8> %a) {
  %large = icmp ugt <16 x i8> %a, splat (i8 31)
  %less = add <16 x i8> %a, splat (i8 -32)
  %rest = select <16 x i1> %large, <16 x i8> %less, <16 x i8> zeroinitializer
  ret <16 x i8> %rest
}

; -mattr=+sse2
define <16 x i8> @"x86.saturate.top-bit"(<16 x i8> %a) {
  %large = icmp slt <16 x i8> %a, zeroinitializer
  %less = xor <16 x i8> %a, splat (i8 -128)
  %rest = select <16 x i1> %large, <16 x i8> %less, <16 x i8> zeroinitializer
  ret <16 x i8> %rest
}

; -mattr=+sse2
define <16 x i8> @"x86.distance"(<16 x i8> %a, <16 x i8> %b) {
  %a.wide = zext <16 x i8> %a to <16 x i16>
  %b.wide = zext <16 x i8> %b to <16 x i16>
  %difference = sub <16 x i16> %a.wide, %b.wide
  %distance = call <16 x i16> @llvm.abs.v16i16(<16 x i16> %difference, i1 false)
  %bytes = trunc <16 x i16> %distance to <16 x i8>
  ret <16 x i8> %bytes
}

; -mattr=+sse2
define <16 x i8> @"x86.distance.chosen"(<16 x i8> %a, <16 x i8> %b) {
  %above = icmp ugt <16 x i8> %a, %b
  %down = sub <16 x i8> %a, %b
  %up = sub <16 x i8> %b, %a
  %distance = select <16 x i1> %above, <16 x i8> %down, <16 x i8> %up
  ret <16 x i8> %distance
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.change"(<4 x i32> %a, <4 x i32> %b) {
  %low = icmp slt <4 x i32> %a, %b
  %raised = add <4 x i32> %a, splat (i32 32)
  %result = select <4 x i1> %low, <4 x i32> %raised, <4 x i32> %a
  ret <4 x i32> %result
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.change-unless"(<4 x i32> %a, <4 x i32> %b) {
  %low = icmp slt <4 x i32> %a, %b
  %raised = add <4 x i32> %a, splat (i32 32)
  %result = select <4 x i1> %low, <4 x i32> %a, <4 x i32> %raised
  ret <4 x i32> %result
}

; -mattr=+sse4.1
define <4 x float> @"x86.blend.by-bit"(<4 x i32> %flags, <4 x float> %a, <4 x float> %b) {
  %bit = and <4 x i32> %flags, splat (i32 4)
  %is.set = icmp ne <4 x i32> %bit, zeroinitializer
  %result = select <4 x i1> %is.set, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

; -mattr=+sse2
define i1 @"x86.ctpop.one"(i32 %a) {
  %count = call i32 @llvm.ctpop.i32(i32 %a)
  %is.power = icmp eq i32 %count, 1
  ret i1 %is.power
}

; -mattr=+sse2
define <16 x i8> @"x86.interleave.four"(<8 x i8> %rg, <8 x i8> %ba) {
  %pixels = shufflevector <8 x i8> %rg, <8 x i8> %ba, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 1, i32 5, i32 9, i32 13, i32 2, i32 6, i32 10, i32 14, i32 3, i32 7, i32 11, i32 15>
  ret <16 x i8> %pixels
}

; -mattr=+sse4.1
define <4 x i32> @"x86.shuffle.before-widening"(<8 x i16> %a) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %low = shufflevector <8 x i32> %a.wide, <8 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %low
}

; -mattr=+sse2
define i1 @"x86.mask.fold"(<32 x i8> %a, <32 x i8> %b) {
  %above = icmp sgt <32 x i8> %a, %b
  %bits = bitcast <32 x i1> %above to i32
  %any = icmp ne i32 %bits, 0
  ret i1 %any
}

; -mattr=+sse2
define i16 @"x86.bytes.load"(ptr %p) {
  %high = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %low = load i8, ptr %next
  %high.wide = zext i8 %high to i16
  %low.wide = zext i8 %low to i16
  %top = shl i16 %high.wide, 8
  %value = or i16 %top, %low.wide
  ret i16 %value
}

; -mattr=+sse2
define i32 @"x86.bytes.reversed"(i32 %a) {
  %up = shl i32 %a, 8
  %odd = and i32 %up, -16711936
  %down = lshr i32 %a, 8
  %even = and i32 %down, 16711935
  %swapped = or i32 %odd, %even
  ret i32 %swapped
}

; -mattr=+sse2
define void @"x86.bytes.store"(ptr %p) {
  store i16 1, ptr %p
  %next = getelementptr i16, ptr %p, i64 1
  store i16 -2, ptr %next
  ret void
}

; -mattr=+sse2
define <2 x double> @"x86.build-vector.lanewise"(<2 x double> %a, <2 x double> %b) {
  %a0 = extractelement <2 x double> %a, i32 0
  %a1 = extractelement <2 x double> %a, i32 1
  %b0 = extractelement <2 x double> %b, i32 0
  %b1 = extractelement <2 x double> %b, i32 1
  %low = fmul double %a0, %b0
  %high = fmul double %a1, %b1
  %first = insertelement <2 x double> poison, double %low, i32 0
  %both = insertelement <2 x double> %first, double %high, i32 1
  ret <2 x double> %both
}

; -mattr=+sse4.1
define <8 x i32> @"x86.extend.loaded"(ptr %p) {
  %a = load <8 x i16>, ptr %p, align 2
  %a.wide = sext <8 x i16> %a to <8 x i32>
  ret <8 x i32> %a.wide
}

; -mattr=+sse2
define <8 x i8> @"x86.truncate.packs"(<8 x i32> %a) {
  %bytes = trunc <8 x i32> %a to <8 x i8>
  ret <8 x i8> %bytes
}

; -mattr=+ssse3
define <4 x i32> @"x86.bswap.lanes"(<4 x i32> %a) {
  %swapped = call <4 x i32> @llvm.bswap.v4i32(<4 x i32> %a)
  %reversed = shufflevector <4 x i32> %swapped, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %reversed
}

; -mattr=+sse2
define <16 x i8> @"x86.shift.bytes.masked"(<16 x i8> %a) {
  %down = lshr <16 x i8> %a, splat (i8 2)
  %field = and <16 x i8> %down, splat (i8 7)
  ret <16 x i8> %field
}

; -mattr=+ssse3
define <4 x float> @"x86.horizontal"(<4 x float> %a, <4 x float> %b) {
  %even = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %sums = fadd <4 x float> %even, %odd
  ret <4 x float> %sums
}

; -mattr=+ssse3
define <4 x float> @"x86.add-subtract"(<4 x float> %a, <4 x float> %b) {
  %difference = fsub <4 x float> %a, %b
  %sum = fadd <4 x float> %a, %b
  %mixed = shufflevector <4 x float> %difference, <4 x float> %sum, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x float> %mixed
}

; -mattr=+sse2
define i16 @"x86.sum.distances"(<16 x i8> %a, <16 x i8> %b) {
  %a.wide = zext <16 x i8> %a to <16 x i16>
  %b.wide = zext <16 x i8> %b to <16 x i16>
  %difference = sub <16 x i16> %a.wide, %b.wide
  %distance = call <16 x i16> @llvm.abs.v16i16(<16 x i16> %difference, i1 false)
  %total = call i16 @llvm.vector.reduce.add.v16i16(<16 x i16> %distance)
  ret i16 %total
}

; -mattr=+sse2
define i32 @"x86.sum.products"(<8 x i16> %a, <8 x i16> %b) {
  %a.wide = sext <8 x i16> %a to <8 x i32>
  %b.wide = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %a.wide, %b.wide
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %product)
  ret i32 %total
}
