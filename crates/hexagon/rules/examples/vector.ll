; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i32> @"hexagon.vector.trunc.pairs"(<2 x i64> %a) {
  %r = trunc <2 x i64> %a to <2 x i32>
  ret <2 x i32> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i16> @"hexagon.vector.trunc.words"(<2 x i32> %a) {
  %r = trunc <2 x i32> %a to <2 x i16>
  ret <2 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.constant"() {
  ret <4 x i16> splat (i16 3)
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.vector.extract.extended"(<4 x i8> %a) {
  %l = extractelement <4 x i8> %a, i32 2
  %r = sext i8 %l to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i8 @"hexagon.vector.extract"(<8 x i8> %a) {
  %r = extractelement <8 x i8> %a, i32 5
  ret i8 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.splat"(<4 x i8> %a) {
  %r = shufflevector <4 x i8> %a, <4 x i8> poison, <4 x i32> zeroinitializer
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.extend"(<4 x i8> %a) {
  %r = sext <4 x i8> %a to <4 x i16>
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i16> @"hexagon.vector.extend.short"(ptr %p) {
  %v = load <2 x i8>, ptr %p
  %r = zext <2 x i8> %v to <2 x i16>
  ret <2 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i32> @"hexagon.vector.extend.twice"(ptr %p) {
  %v = load <2 x i8>, ptr %p
  %r = sext <2 x i8> %v to <2 x i32>
  ret <2 x i32> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.pack.bytes"(<4 x i16> %a) {
  %r = trunc <4 x i16> %a to <4 x i8>
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.pack.halfwords"(<4 x i32> %a) {
  %r = trunc <4 x i32> %a to <4 x i16>
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.logic"(<4 x i16> %a, <4 x i16> %b) {
  %r = xor <4 x i16> %a, %b
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.arithmetic"(<4 x i16> %a, <4 x i16> %b) {
  %r = add <4 x i16> %a, %b
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.multiply.bytes"(<4 x i8> %a, <4 x i8> %b) {
  %r = mul <4 x i8> %a, %b
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i16> @"hexagon.vector.multiply.halfwords"(<2 x i16> %a, <2 x i16> %b) {
  %r = mul <2 x i16> %a, %b
  ret <2 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.multiply.four"(<4 x i16> %a, <4 x i16> %b) {
  %r = mul <4 x i16> %a, %b
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <8 x i8> @"hexagon.vector.split"(<8 x i8> %a, <8 x i8> %b) {
  %r = mul <8 x i8> %a, %b
  ret <8 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.shift.constant"(<4 x i16> %a) {
  %r = ashr <4 x i16> %a, splat (i16 3)
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.shift.bytes"(<4 x i8> %a) {
  %r = lshr <4 x i8> %a, splat (i8 3)
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.shift.signed-bytes"(<4 x i8> %a) {
  %r = ashr <4 x i8> %a, splat (i8 3)
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.in-pair"(<4 x i8> %a, <4 x i8> %b) {
  %r = add <4 x i8> %a, %b
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i16> @"hexagon.vector.in-pair.shift"(<2 x i16> %a) {
  %r = shl <2 x i16> %a, splat (i16 3)
  ret <2 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i32> @"hexagon.vector.scalarise"(<2 x i32> %a, <2 x i32> %b) {
  %r = mul <2 x i32> %a, %b
  ret <2 x i32> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare <4 x i16> @llvm.abs.v4i16(<4 x i16>, i1)
define <4 x i16> @"hexagon.vector.abs"(<4 x i16> %a) {
  %r = call <4 x i16> @llvm.abs.v4i16(<4 x i16> %a, i1 false)
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare <8 x i8> @llvm.abs.v8i8(<8 x i8>, i1)
define <8 x i8> @"hexagon.vector.abs.bytes"(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.abs.v8i8(<8 x i8> %a, i1 false)
  ret <8 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare <4 x i8> @llvm.bitreverse.v4i8(<4 x i8>)
define <4 x i8> @"hexagon.vector.bitreverse"(<4 x i8> %a) {
  %r = call <4 x i8> @llvm.bitreverse.v4i8(<4 x i8> %a)
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare <2 x i32> @llvm.ctlz.v2i32(<2 x i32>, i1)
define <2 x i32> @"hexagon.vector.scalarise.other"(<2 x i32> %a) {
  %r = call <2 x i32> @llvm.ctlz.v2i32(<2 x i32> %a, i1 false)
  ret <2 x i32> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <2 x i32> @"hexagon.vector.shift"(<2 x i32> %a, <2 x i32> %b) {
  %n = shufflevector <2 x i32> %b, <2 x i32> poison, <2 x i32> zeroinitializer
  %r = shl <2 x i32> %a, %n
  ret <2 x i32> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.select"(<4 x i16> %a, <4 x i16> %b, <4 x i16> %c) {
  %x = icmp sle <4 x i16> %a, %b
  %r = select <4 x i1> %x, <4 x i16> %c, <4 x i16> %b
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.vector.compare"(<4 x i16> %a, <4 x i16> %b) {
  %x = icmp ugt <4 x i16> %a, %b
  %r = sext <4 x i1> %x to <4 x i16>
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.in-pair.select"(<4 x i8> %a, <4 x i8> %b, <4 x i8> %c) {
  %x = icmp sle <4 x i8> %a, %b
  %r = select <4 x i1> %x, <4 x i8> %c, <4 x i8> %b
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.vector.in-pair.compare"(<4 x i8> %a, <4 x i8> %b) {
  %x = icmp ugt <4 x i8> %a, %b
  %r = sext <4 x i1> %x to <4 x i8>
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.pair.again"(<4 x i8> %a, <4 x i8> %b, <4 x i8> %c) {
  %s = add <4 x i8> %a, %b
  %r = sub <4 x i8> %s, %c
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i8> @"hexagon.lanes.fields"(<4 x i8> %a, <4 x i8> %b) {
  %r = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 0, i32 6, i32 2, i32 5>
  ret <4 x i8> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define <4 x i16> @"hexagon.lanes.shuffle"(<4 x i16> %a, <4 x i16> %b) {
  %r = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 0, i32 4, i32 2, i32 6>
  ret <4 x i16> %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i4 @"hexagon.lanes.signs"(<4 x i16> %a, <4 x i16> %b) {
  %x = icmp eq <4 x i16> %a, %b
  %r = bitcast <4 x i1> %x to i4
  ret i4 %r
}
