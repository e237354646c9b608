; -mattr=+avx
define <8 x i32> @"x86.avx.split"(<8 x i32> %a, <8 x i32> %b) {
  %add = add <8 x i32> %a, %b
  ret <8 x i32> %add
}

; -mattr=+avx
define <8 x i32> @"x86.avx.split-logic"(<8 x i32> %a, <8 x i32> %b) {
  %add = add <8 x i32> %a, %b
  %and = and <8 x i32> %add, splat (i32 15)
  ret <8 x i32> %and
}

; -mattr=+sse2
define <4 x i1> @"x86.compare.opposite"(<4 x i32> %a, <4 x i32> %b) {
  %ne = icmp ne <4 x i32> %a, %b
  ret <4 x i1> %ne
}

; -mattr=+sse2
define <16 x i1> @"x86.compare.by-extreme"(<16 x i8> %a, <16 x i8> %b) {
  %uge = icmp uge <16 x i8> %a, %b
  ret <16 x i1> %uge
}

; -mattr=+sse2
define <4 x i1> @"x86.compare.positive"(<4 x i32> %a, <4 x i32> %b) {
  %lshr = lshr <4 x i32> %a, splat (i32 1)
  %lshr2 = lshr <4 x i32> %b, splat (i32 1)
  %ugt = icmp ugt <4 x i32> %lshr, %lshr2
  ret <4 x i1> %ugt
}

; -mattr=+sse2
define <4 x i1> @"x86.compare.unsigned"(<4 x i32> %a, <4 x i32> %b) {
  %ugt = icmp ugt <4 x i32> %a, %b
  ret <4 x i1> %ugt
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.basic"(<4 x i32> %a, <4 x i32> %b) {
  %add = add <4 x i32> %a, %b
  ret <4 x i32> %add
}

; -mattr=+sse2
define <16 x i8> @"x86.vector.saturating"(<16 x i8> %a, <16 x i8> %b) {
  %uadd_sat = call <16 x i8> @llvm.uadd.sat.v16i8(<16 x i8> %a, <16 x i8> %b)
  ret <16 x i8> %uadd_sat
}

; -mattr=+sse2
define <8 x i16> @"x86.vector.min-max"(<8 x i16> %a, <8 x i16> %b) {
  %smin = call <8 x i16> @llvm.smin.v8i16(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %smin
}

; -mattr=+ssse3
define <4 x i32> @"x86.vector.abs"(<4 x i32> %a) {
  %abs = call <4 x i32> @llvm.abs.v4i32(<4 x i32> %a, i1 false)
  ret <4 x i32> %abs
}

; -mattr=+sse2
define <8 x i16> @"x86.vector.min-max.saturating"(<8 x i16> %a, <8 x i16> %b) {
  %umin = call <8 x i16> @llvm.umin.v8i16(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %umin
}

; -mattr=+sse4.1
define <4 x i32> @"x86.vector.usub-sat.max"(<4 x i32> %a, <4 x i32> %b) {
  %usub_sat = call <4 x i32> @llvm.usub.sat.v4i32(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %usub_sat
}

; -mattr=+sse4.1
define <4 x i32> @"x86.vector.uadd-sat.min"(<4 x i32> %a, <4 x i32> %b) {
  %uadd_sat = call <4 x i32> @llvm.uadd.sat.v4i32(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %uadd_sat
}

; -mattr=+sse2
define <8 x i16> @"x86.vector.abs.extreme"(<8 x i16> %a) {
  %abs = call <8 x i16> @llvm.abs.v8i16(<8 x i16> %a, i1 false)
  ret <8 x i16> %abs
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.and-not"(<4 x i32> %a, <4 x i32> %b) {
  %xor = xor <4 x i32> %a, splat (i32 -1)
  %and = and <4 x i32> %xor, %b
  ret <4 x i32> %and
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.logic"(<4 x i32> %a, <4 x i32> %b) {
  %xor = xor <4 x i32> %a, %b
  ret <4 x i32> %xor
}

; -mattr=+avx
define <8 x i32> @"x86.vector.logic.float"(<8 x i32> %a, <8 x i32> %b) {
  %xor = xor <8 x i32> %a, %b
  ret <8 x i32> %xor
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.scalar-condition"(<4 x i32> %a, <4 x i32> %b, i1 %c) {
  %select = select i1 %c, <4 x i32> %a, <4 x i32> %b, !unpredictable !{}
  ret <4 x i32> %select
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.zero"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %select = select <4 x i1> %sgt, <4 x i32> %x, <4 x i32> zeroinitializer
  ret <4 x i32> %select
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.zero-first"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %select = select <4 x i1> %sgt, <4 x i32> zeroinitializer, <4 x i32> %x
  ret <4 x i32> %select
}

; -mattr=+sse2
define <4 x i32> @"x86.blend.ones"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %select = select <4 x i1> %sgt, <4 x i32> splat (i32 -1), <4 x i32> %x
  ret <4 x i32> %select
}

; -mattr=+sse4.1
define <4 x float> @"x86.blend.constant"(<4 x float> %a, <4 x float> %b) {
  %select = select <4 x i1> <i1 true, i1 false, i1 false, i1 true>, <4 x float> %a, <4 x float> %b
  ret <4 x float> %select
}

; -mattr=+sse4.1
define <4 x i32> @"x86.blend.sign"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %slt = icmp slt <4 x i32> %c, zeroinitializer
  %select = select <4 x i1> %slt, <4 x i32> %a, <4 x i32> %b
  ret <4 x i32> %select
}

; -mattr=+sse4.1
define <4 x i32> @"x86.blend"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %x, <4 x i32> %y) {
  %sgt = icmp sgt <4 x i32> %a, %b
  %select = select <4 x i1> %sgt, <4 x i32> %x, <4 x i32> %y
  ret <4 x i32> %select
}

; -mattr=+xop
define <16 x i16> @"x86.blend.xop"(<16 x i16> %a, <16 x i16> %b, <16 x i16> %x, <16 x i16> %y) {
  %sgt = icmp sgt <16 x i16> %a, %b
  %select = select <16 x i1> %sgt, <16 x i16> %x, <16 x i16> %y
  ret <16 x i16> %select
}

; -mattr=+xop
define <4 x i1> @"x86.compare.xop"(<4 x i32> %a, <4 x i32> %b) {
  %sge = icmp sge <4 x i32> %a, %b
  ret <4 x i1> %sge
}

; -mattr=+xop
define <4 x i1> @"x86.compare.xop-unsigned"(<4 x i32> %a, <4 x i32> %b) {
  %ult = icmp ult <4 x i32> %a, %b
  ret <4 x i1> %ult
}

; -mattr=+sse2
define <4 x i1> @"x86.compare.lanes.sign"(<4 x i32> %a) {
  %slt = icmp slt <4 x i32> %a, zeroinitializer
  ret <4 x i1> %slt
}

; -mattr=+sse2
define <4 x i1> @"x86.compare.lanes"(<4 x i32> %a, <4 x i32> %b) {
  %sgt = icmp sgt <4 x i32> %a, %b
  ret <4 x i1> %sgt
}

; -mattr=+sse2
define <2 x i1> @"x86.compare.64-equal"(<2 x i64> %a, <2 x i64> %b) {
  %eq = icmp eq <2 x i64> %a, %b
  ret <2 x i1> %eq
}

; -mattr=+sse2
define <2 x i1> @"x86.compare.64-sign"(<2 x i64> %a) {
  %slt = icmp slt <2 x i64> %a, zeroinitializer
  ret <2 x i1> %slt
}

; -mattr=+sse2
define <2 x i1> @"x86.compare.64-greater"(<2 x i64> %a, <2 x i64> %b) {
  %sgt = icmp sgt <2 x i64> %a, %b
  ret <2 x i1> %sgt
}

; -mattr=+sse2
define <16 x i8> @"x86.vector.mul.bytes"(<16 x i8> %a, <16 x i8> %b) {
  %mul = mul <16 x i8> %a, %b
  ret <16 x i8> %mul
}

; -mattr=+sse2
define <16 x i8> @"x86.vector.mul-high.bytes"(<16 x i8> %a) {
  %udiv = udiv <16 x i8> %a, splat (i8 10)
  ret <16 x i8> %udiv
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.mul.short"(<4 x i32> %a, <4 x i32> %b) {
  %lshr = lshr <4 x i32> %a, splat (i32 17)
  %lshr2 = lshr <4 x i32> %b, splat (i32 17)
  %mul = mul <4 x i32> %lshr, %lshr2
  ret <4 x i32> %mul
}

; -mattr=+sse4.1
define <4 x i32> @"x86.vector.mul.32"(<4 x i32> %a, <4 x i32> %b) {
  %mul = mul <4 x i32> %a, %b
  ret <4 x i32> %mul
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.mul.even-odd"(<4 x i32> %a, <4 x i32> %b) {
  %mul = mul <4 x i32> %a, %b
  ret <4 x i32> %mul
}

; -mattr=+sse2
define <2 x i64> @"x86.vector.mul.unsigned-halves"(<2 x i64> %a, <2 x i64> %b) {
  %lshr = lshr <2 x i64> %a, splat (i64 32)
  %lshr2 = lshr <2 x i64> %b, splat (i64 32)
  %mul = mul <2 x i64> %lshr, %lshr2
  ret <2 x i64> %mul
}

; -mattr=+sse4.1
define <2 x i64> @"x86.vector.mul.signed-halves"(<2 x i32> %a, <2 x i32> %b) {
  %sext = sext <2 x i32> %a to <2 x i64>
  %sext2 = sext <2 x i32> %b to <2 x i64>
  %mul = mul <2 x i64> %sext, %sext2
  ret <2 x i64> %mul
}

; -mattr=+sse2
define <2 x i64> @"x86.vector.mul.64-by-32"(<2 x i64> %a) {
  %mul = mul <2 x i64> %a, splat (i64 1000)
  ret <2 x i64> %mul
}

; -mattr=+sse2
define <2 x i64> @"x86.vector.mul.64"(<2 x i64> %a, <2 x i64> %b) {
  %mul = mul <2 x i64> %a, %b
  ret <2 x i64> %mul
}

; -mattr=+ssse3
define <16 x i8> @"x86.vector.ctpop.table"(<16 x i8> %a) {
  %ctpop = call <16 x i8> @llvm.ctpop.v16i8(<16 x i8> %a)
  ret <16 x i8> %ctpop
}

; -mattr=+ssse3
define <8 x i16> @"x86.vector.ctpop.words"(<8 x i16> %a) {
  %ctpop = call <8 x i16> @llvm.ctpop.v8i16(<8 x i16> %a)
  ret <8 x i16> %ctpop
}

; -mattr=+ssse3
define <4 x i32> @"x86.vector.ctpop.32"(<4 x i32> %a) {
  %ctpop = call <4 x i32> @llvm.ctpop.v4i32(<4 x i32> %a)
  ret <4 x i32> %ctpop
}

; -mattr=+ssse3
define <2 x i64> @"x86.vector.ctpop.64"(<2 x i64> %a) {
  %ctpop = call <2 x i64> @llvm.ctpop.v2i64(<2 x i64> %a)
  ret <2 x i64> %ctpop
}

; -mattr=+ssse3
define <16 x i8> @"x86.vector.ctlz.table"(<16 x i8> %a) {
  %ctlz = call <16 x i8> @llvm.ctlz.v16i8(<16 x i8> %a, i1 false)
  ret <16 x i8> %ctlz
}

; -mattr=+ssse3
define <8 x i16> @"x86.vector.ctlz.halves"(<8 x i16> %a) {
  %ctlz = call <8 x i16> @llvm.ctlz.v8i16(<8 x i16> %a, i1 false)
  ret <8 x i16> %ctlz
}

; -mattr=+xop
define <4 x i32> @"x86.vector.bitreverse.xop"(<4 x i32> %a) {
  %bitreverse = call <4 x i32> @llvm.bitreverse.v4i32(<4 x i32> %a)
  ret <4 x i32> %bitreverse
}

; -mattr=+ssse3
define <16 x i8> @"x86.vector.bitreverse.table"(<16 x i8> %a) {
  %bitreverse = call <16 x i8> @llvm.bitreverse.v16i8(<16 x i8> %a)
  ret <16 x i8> %bitreverse
}

; -mattr=+sse2
define <16 x i8> @"x86.intrinsic"(<16 x i8> %a, <16 x i8> %b) {
  %r = call <16 x i8> @llvm.x86.sse2.pavg.b(<16 x i8> %a, <16 x i8> %b)
  ret <16 x i8> %r
}

; -mattr=+sse4.1
define <4 x i32> @"x86.vector.mul.shift"(<4 x i32> %a) {
  %product = mul <4 x i32> %a, splat (i32 17)
  ret <4 x i32> %product
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.mul.short-signed"(<4 x i16> %a, <4 x i16> %b) {
  %a.wide = sext <4 x i16> %a to <4 x i32>
  %b.wide = sext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %a.wide, %b.wide
  ret <4 x i32> %product
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.mul.short-unsigned"(<4 x i16> %a, <4 x i16> %b) {
  %a.wide = zext <4 x i16> %a to <4 x i32>
  %b.wide = zext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %a.wide, %b.wide
  ret <4 x i32> %product
}

; -mattr=+sse2
define <16 x i8> @"x86.compare.below-constant"(<16 x i8> %a) {
  %digit = icmp ult <16 x i8> %a, splat (i8 10)
  %mask = sext <16 x i1> %digit to <16 x i8>
  ret <16 x i8> %mask
}

; -mattr=+sse2
define <4 x i32> @"x86.vector.minimum"(<4 x i32> %a, <4 x i32> %b) {
  %least = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %least
}
