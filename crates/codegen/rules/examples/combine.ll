; -mattr=+sse2
define i32 @"combine.rotate"(i32 %a) {
  %shl = shl i32 %a, 5
  %lshr = lshr i32 %a, 27
  %or = or i32 %shl, %lshr
  ret i32 %or
}

; -mattr=+sse2
define i32 @"combine.rotate.variable"(i32 %a, i32 %n) {
  %shl = shl i32 %a, %n
  %sub = sub i32 32, %n
  %lshr = lshr i32 %a, %sub
  %or = or i32 %shl, %lshr
  ret i32 %or
}

; -mattr=+sse2
define i32 @"combine.rotate.masked"(i32 %a, i32 %n) {
  %and = and i32 %n, 31
  %shl = shl i32 %a, %and
  %sub = sub i32 0, %n
  %and2 = and i32 %sub, 31
  %lshr = lshr i32 %a, %and2
  %or = or i32 %shl, %lshr
  ret i32 %or
}

; -mattr=+sse2
define i32 @"combine.rotate.funnel"(i32 %a, i32 %n) {
  %fshl = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %n)
  ret i32 %fshl
}

; -mattr=+sse2
define <8 x i16> @"combine.min-max"(<8 x i16> %a, <8 x i16> %b) {
  %slt = icmp slt <8 x i16> %a, %b
  %select = select <8 x i1> %slt, <8 x i16> %a, <8 x i16> %b
  ret <8 x i16> %select
}

; -mattr=+sse2
define i32 @"combine.abs"(i32 %a) {
  %slt = icmp slt i32 %a, 0
  %sub = sub i32 0, %a
  %select = select i1 %slt, i32 %sub, i32 %a
  ret i32 %select
}

; -mattr=+sse2
define i32 @"combine.abs.positive"(i32 %a) {
  %sgt = icmp sgt i32 %a, -1
  %sub = sub i32 0, %a
  %select = select i1 %sgt, i32 %a, i32 %sub
  ret i32 %select
}

; -mattr=+sse2
define <8 x i16> @"combine.usub-sat"(<8 x i16> %a, <8 x i16> %b) {
  %ugt = icmp ugt <8 x i16> %a, %b
  %sub = sub <8 x i16> %a, %b
  %select = select <8 x i1> %ugt, <8 x i16> %sub, <8 x i16> zeroinitializer
  ret <8 x i16> %select
}

; -mattr=+sse2
define <8 x i16> @"combine.usub-sat.reversed"(<8 x i16> %a, <8 x i16> %b) {
  %ult = icmp ult <8 x i16> %a, %b
  %sub = sub <8 x i16> %a, %b
  %select = select <8 x i1> %ult, <8 x i16> zeroinitializer, <8 x i16> %sub
  ret <8 x i16> %select
}

; -mattr=+sse2
define <8 x i16> @"combine.usub-sat.max"(<8 x i16> %a, <8 x i16> %b) {
  %umax = call <8 x i16> @llvm.umax.v8i16(<8 x i16> %a, <8 x i16> %b)
  %sub = sub <8 x i16> %umax, %b
  ret <8 x i16> %sub
}

; -mattr=+sse2 --disable-rule x86.product.high
define <8 x i16> @"combine.mul-high"(<8 x i16> %a, <8 x i16> %b) {
  %zext = zext <8 x i16> %a to <8 x i32>
  %zext2 = zext <8 x i16> %b to <8 x i32>
  %mul = mul <8 x i32> %zext, %zext2
  %lshr = lshr <8 x i32> %mul, splat (i32 16)
  %trunc = trunc <8 x i32> %lshr to <8 x i16>
  ret <8 x i16> %trunc
}

; -mattr=+sse2
define i32 @"combine.count.nonzero"(i32 %a) {
  %or = or i32 %a, 1
  %ctlz = call i32 @llvm.ctlz.i32(i32 %or, i1 false)
  ret i32 %ctlz
}

; -mattr=+sse2
define i1 @"combine.ctpop.at-most-one"(i32 %a) {
  %ctpop = call i32 @llvm.ctpop.i32(i32 %a)
  %ult = icmp ult i32 %ctpop, 2
  ret i1 %ult
}

; -mattr=+sse2
define i64 @"combine.add.constant-last"(i64 %a, i64 %b) {
  %add = add i64 %a, 8
  %add2 = add i64 %add, %b
  ret i64 %add2
}

; -mattr=+sse2
define i64 @"combine.shl.constant-last"(i64 %a) {
  %add = add i64 %a, 1
  %shl = shl i64 %add, 2
  ret i64 %shl
}

; -mattr=+sse2
define i64 @"combine.sext.positive"(i32 %a) {
  %lshr = lshr i32 %a, 1
  %sext = sext i32 %lshr to i64
  ret i64 %sext
}

; -mattr=+sse2
define i32 @"combine.sdiv.positive"(i32 %a, i32 %b) {
  %lshr = lshr i32 %a, 1
  %lshr2 = lshr i32 %b, 1
  %sdiv = sdiv i32 %lshr, %lshr2
  ret i32 %sdiv
}

; -mattr=+sse2
define i32 @"combine.narrow"(i32 %a, i64 %b) {
  %sext = sext i32 %a to i64
  %add = add i64 %sext, %b
  %trunc = trunc i64 %add to i32
  ret i32 %trunc
}

; -mattr=+sse2
define i1 @"combine.icmp.narrow"(i8 %a, i8 %b) {
  %zext = zext i8 %a to i32
  %zext2 = zext i8 %b to i32
  %slt = icmp slt i32 %zext, %zext2
  ret i1 %slt
}

; -mattr=+sse2
define i1 @"combine.icmp.narrow-constant"(i8 %a) {
  %zext = zext i8 %a to i32
  %eq = icmp eq i32 %zext, 10
  ret i1 %eq
}

; -mattr=+sse2
define i32 @"combine.load.narrow"(ptr %p) {
  %load = load i64, ptr %p
  %trunc = trunc i64 %load to i32
  ret i32 %trunc
}

; -mattr=+sse2
define i32 @"combine.load.narrow-shifted"(ptr %p) {
  %load = load i64, ptr %p
  %lshr = lshr i64 %load, 32
  %trunc = trunc i64 %lshr to i32
  ret i32 %trunc
}

; -mattr=+sse2
define float @"combine.load.bitcast"(ptr %p) {
  %load = load i32, ptr %p
  %bitcast = bitcast i32 %load to float
  ret float %bitcast
}

; -mattr=+sse2
define void @"combine.store.bitcast"(float %a, ptr %p) {
  %bitcast = bitcast float %a to i32
  store i32 %bitcast, ptr %p
  ret void
}

; -mattr=+sse2
define i32 @"combine.urem.shifted"(i32 %a, i32 %n) {
  %power = shl i32 4, %n
  %r = urem i32 %a, %power
  ret i32 %r
}

; -mattr=+sse2
define i32 @"combine.udiv.shifted"(i32 %a, i32 %n) {
  %power = shl i32 4, %n
  %r = udiv i32 %a, %power
  ret i32 %r
}

; -mattr=+sse2
define float @"combine.fneg"(float %a) {
  %r = fsub float -0.0, %a
  ret float %r
}

; -mattr=+sse2
define float @"combine.copysign.constant"(float %a) {
  %r = call float @llvm.copysign.f32(float %a, float 1.0)
  ret float %r
}

; -mattr=+sse2
define i1 @"combine.icmp.single-bit"(i32 %a, i32 %n) {
  %bit = shl i32 1, %n
  %both = and i32 %a, %bit
  %r = icmp eq i32 %both, %bit
  ret i1 %r
}

; -mattr=+sse2
define i32 @"combine.sign-bit"(i32 %a) {
  %negative = icmp slt i32 %a, 0
  %r = zext i1 %negative to i32
  ret i32 %r
}

; -mattr=+sse2
define <4 x i32> @"combine.select.by-sign"(<4 x i32> %a, <4 x i32> %x, <4 x i32> %y) {
  %positive = icmp sgt <4 x i32> %a, splat (i32 -1)
  %r = select <4 x i1> %positive, <4 x i32> %x, <4 x i32> %y
  ret <4 x i32> %r
}

; -mattr=+sse2
define i32 @"combine.field.moved"(i32 %a) {
  %low = lshr i32 %a, 7
  %field = and i32 %low, 255
  %r = shl i32 %field, 4
  ret i32 %r
}

; -mattr=+sse2
define i64 @"combine.shl.narrow"(i32 %a) {
  %low = lshr i32 %a, 7
  %field = and i32 %low, 255
  %wide = zext i32 %field to i64
  %r = shl i64 %wide, 4
  ret i64 %r
}

; -mattr=+sse2
define i32 @"combine.equal"(i32 %a, i32 %b) {
  %first = xor i32 %a, %b
  %second = xor i32 %a, %b
  %product = mul i32 %first, %second
  ret i32 %product
}

; -mattr=+sse2
define i32 @"combine.rotate.widened"(i32 %a, i8 %n) {
  %left = zext i8 %n to i32
  %rest = sub i8 32, %n
  %right = zext i8 %rest to i32
  %high = shl i32 %a, %left
  %low = lshr i32 %a, %right
  %turned = or i32 %high, %low
  ret i32 %turned
}

; -mattr=+sse2
define float @"combine.copysign.negative"(float %a) {
  %result = call float @llvm.copysign.f32(float %a, float -2.0)
  ret float %result
}

; -mattr=+sse2
define float @"combine.copysign.magnitude"(float %a, float %b) {
  %size = call float @llvm.fabs.f32(float %b)
  %result = call float @llvm.copysign.f32(float %a, float %size)
  ret float %result
}

; -mattr=+sse2
define float @"combine.copysign.twice"(float %a, float %b, float %c) {
  %signed = call float @llvm.copysign.f32(float %b, float %c)
  %result = call float @llvm.copysign.f32(float %a, float %signed)
  ret float %result
}

; -mattr=+sse2
define i1 @"combine.icmp.single-bit.swapped"(i32 %a, i32 %n) {
  %bit = shl i32 1, %n
  %both = and i32 %a, %bit
  %is.set = icmp eq i32 %bit, %both
  ret i1 %is.set
}

; -mattr=+sse2
define i1 @"combine.icmp.constant-bit"(i32 %a) {
  %both = and i32 %a, 8
  %is.set = icmp eq i32 %both, 8
  ret i1 %is.set
}

; -mattr=+sse2
define i1 @"combine.top-bit"(i32 %a) {
  %top = lshr i32 %a, 31
  %negative = trunc i32 %top to i1
  ret i1 %negative
}

; -mattr=+sse2
define <2 x i32> @"combine.shift.too-far"(i32 %a, i32 %b) {
  %lost = shl i32 %a, 40
  %first = insertelement <2 x i32> poison, i32 %b, i32 0
  %both = insertelement <2 x i32> %first, i32 %lost, i32 1
  ret <2 x i32> %both
}

; -mattr=+avx2
define <4 x i32> @"combine.shift.twice"(<4 x i32> %a) {
  %first = lshr <4 x i32> %a, <i32 0, i32 1, i32 2, i32 3>
  %second = lshr <4 x i32> %first, <i32 4, i32 5, i32 6, i32 7>
  ret <4 x i32> %second
}

; -mattr=+sse2
define i32 @"combine.logic.shifted"(i32 %a, i32 %b, i32 %n) {
  %x = lshr i32 %a, %n
  %y = lshr i32 %b, %n
  %both = xor i32 %x, %y
  ret i32 %both
}

; -mattr=+sse2
define i32 @"combine.logic.shifted-apart"(i32 %a, i32 %b, i32 %c, i32 %n) {
  %x = lshr i32 %a, %n
  %y = lshr i32 %b, %n
  %part = xor i32 %x, %c
  %all = xor i32 %part, %y
  ret i32 %all
}

; -mattr=+sse2
define i32 @"combine.reversed-shift"(i32 %a) {
  %reversed = call i32 @llvm.bitreverse.i32(i32 %a)
  %shifted = lshr i32 %reversed, 7
  %back = call i32 @llvm.bitreverse.i32(i32 %shifted)
  ret i32 %back
}

; -mattr=+sse2
define i32 @"combine.swapped-shift"(i32 %a) {
  %swapped = call i32 @llvm.bswap.i32(i32 %a)
  %shifted = lshr i32 %swapped, 8
  %back = call i32 @llvm.bswap.i32(i32 %shifted)
  ret i32 %back
}

; -mattr=+sse2
define <4 x i32> @"combine.sext.in-place"(<4 x i32> %a) {
  %low = trunc <4 x i32> %a to <4 x i16>
  %wide = sext <4 x i16> %low to <4 x i32>
  ret <4 x i32> %wide
}

; -mattr=+sse2
define i1 @"combine.icmp.narrow-signed"(i8 %a) {
  %wide = sext i8 %a to i32
  %below = icmp slt i32 %wide, -3
  ret i1 %below
}
