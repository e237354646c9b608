; -mtriple=hexagon -mcpu=hexagonv66
define i8 @"hexagon.clamp"(i32 %a) {
  %fits = icmp slt i32 %a, 256
  %is_negative = icmp slt i32 %a, 0
  %byte = trunc i32 %a to i8
  %upper = select i1 %fits, i8 %byte, i8 -1
  %clamped = select i1 %is_negative, i8 0, i8 %upper
  ret i8 %clamped
}

; -mtriple=hexagon -mcpu=hexagonv66
define <8 x i8> @"hexagon.vector.mean"(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %sum = add <8 x i16> %x, %y
  %half = lshr <8 x i16> %sum, splat (i16 1)
  %mean = trunc <8 x i16> %half to <8 x i8>
  ret <8 x i8> %mean
}

; -mtriple=hexagon -mcpu=hexagonv66
define <8 x i8> @"hexagon.vector.mean.rounded"(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %sum = add <8 x i16> %x, %y
  %more = add <8 x i16> %sum, splat (i16 1)
  %half = lshr <8 x i16> %more, splat (i16 1)
  %mean = trunc <8 x i16> %half to <8 x i8>
  ret <8 x i8> %mean
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.mean.short"(<4 x i8> %a, <4 x i8> %b) {
  %x = zext <4 x i8> %a to <4 x i16>
  %y = zext <4 x i8> %b to <4 x i16>
  %sum = add <4 x i16> %x, %y
  %half = lshr <4 x i16> %sum, splat (i16 1)
  %mean = trunc <4 x i16> %half to <4 x i8>
  ret <4 x i8> %mean
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.mean.short.rounded"(<4 x i8> %a, <4 x i8> %b) {
  %x = zext <4 x i8> %a to <4 x i16>
  %y = zext <4 x i8> %b to <4 x i16>
  %sum = add <4 x i16> %x, %y
  %more = add <4 x i16> %sum, splat (i16 1)
  %half = lshr <4 x i16> %more, splat (i16 1)
  %mean = trunc <4 x i16> %half to <4 x i8>
  ret <4 x i8> %mean
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.narrow.clamped"(<4 x i16> %a) {
  %above = call <4 x i16> @llvm.smax.v4i16(<4 x i16> %a, <4 x i16> zeroinitializer)
  %within = call <4 x i16> @llvm.smin.v4i16(<4 x i16> %above, <4 x i16> splat (i16 255))
  %bytes = trunc <4 x i16> %within to <4 x i8>
  ret <4 x i8> %bytes
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.clamp.saturate"(i32 %a) {
  %above = call i32 @llvm.smax.i32(i32 %a, i32 -32768)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 32767)
  ret i32 %within
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.clamp.saturate.upper"(i32 %a) {
  %part = lshr i32 %a, 20
  %within = call i32 @llvm.umin.i32(i32 %part, i32 255)
  ret i32 %within
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.clamp.pair"(i64 %a) {
  %above = call i64 @llvm.smax.i64(i64 %a, i64 -2147483648)
  %within = call i64 @llvm.smin.i64(i64 %above, i64 2147483647)
  %word = trunc i64 %within to i32
  ret i32 %word
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply.fraction"(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %high = lshr i64 %product, 31
  %word = trunc i64 %high to i32
  ret i32 %word
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply.rounded"(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %rounded = add i64 %product, 2147483648
  %high = lshr i64 %rounded, 32
  %word = trunc i64 %high to i32
  ret i32 %word
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply.mixed"(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %high = lshr i64 %product, 32
  %word = trunc i64 %high to i32
  ret i32 %word
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.multiply.high"(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  %high = lshr <4 x i32> %product, splat (i32 16)
  %halves = trunc <4 x i32> %high to <4 x i16>
  ret <4 x i16> %halves
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i16> @"hexagon.vector.multiply.high.short"(<2 x i16> %a, <2 x i16> %b) {
  %x = sext <2 x i16> %a to <2 x i32>
  %y = sext <2 x i16> %b to <2 x i32>
  %product = mul <2 x i32> %x, %y
  %high = lshr <2 x i32> %product, splat (i32 16)
  %halves = trunc <2 x i32> %high to <2 x i16>
  ret <2 x i16> %halves
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.distance"(<4 x i16> %a, <4 x i16> %b) {
  %larger = call <4 x i16> @llvm.smax.v4i16(<4 x i16> %a, <4 x i16> %b)
  %smaller = call <4 x i16> @llvm.smin.v4i16(<4 x i16> %a, <4 x i16> %b)
  %distance = sub <4 x i16> %larger, %smaller
  ret <4 x i16> %distance
}
