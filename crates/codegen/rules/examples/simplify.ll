; -mattr=+sse2
define i32 @"simplify.neutral"(i32 %a) {
  %add = add i32 %a, 0
  ret i32 %add
}

; -mattr=+sse2
define i32 @"simplify.absorbing"(i32 %a) {
  %mul = mul i32 %a, 0
  ret i32 %mul
}

; -mattr=+sse2
define i32 @"simplify.zero"(i32 %a) {
  %shl = shl i32 0, %a
  ret i32 %shl
}

; -mattr=+sse2
define i32 @"simplify.self.cancel"(i32 %a) {
  %sub = sub i32 %a, %a
  ret i32 %sub
}

; -mattr=+sse2
define i32 @"simplify.self.same"(i32 %a) {
  %and = and i32 %a, %a
  ret i32 %and
}

; -mattr=+sse2
define i32 @"simplify.twice"(i32 %a) {
  %bswap = call i32 @llvm.bswap.i32(i32 %a)
  %bswap2 = call i32 @llvm.bswap.i32(i32 %bswap)
  ret i32 %bswap2
}

; -mattr=+sse2
define i32 @"simplify.undo"(i32 %a, i32 %b) {
  %add = add i32 %a, %b
  %sub = sub i32 %add, %b
  ret i32 %sub
}

; -mattr=+sse2
define i32 @"simplify.sub.constant"(i32 %a) {
  %sub = sub i32 %a, 5
  ret i32 %sub
}

; -mattr=+sse2
define i32 @"simplify.regroup"(i32 %a) {
  %add = add i32 %a, 2
  %add2 = add i32 %add, 3
  ret i32 %add2
}

; -mattr=+sse2
define i32 @"simplify.negated"(i32 %a, i32 %b) {
  %sub = sub i32 0, %b
  %add = add i32 %a, %sub
  ret i32 %add
}

; -mattr=+sse2
define i32 @"simplify.add.not"(i32 %a) {
  %xor = xor i32 %a, -1
  %add = add i32 %xor, 5
  ret i32 %add
}

; -mattr=+sse2
define i32 @"simplify.minus-one"(i32 %a) {
  %mul = mul i32 %a, -1
  ret i32 %mul
}

; -mattr=+sse2
define i32 @"simplify.power-of-two"(i32 %a) {
  %mul = mul i32 %a, 8
  ret i32 %mul
}

; -mattr=+sse2
define i32 @"simplify.urem.power-of-two"(i32 %a) {
  %urem = urem i32 %a, 8
  ret i32 %urem
}

; -mattr=+sse2
define i128 @"simplify.no-carry"(i128 %a, i128 %b) {
  %shl = shl i128 %b, 64
  %add = add i128 %a, %shl
  ret i128 %add
}

; -mattr=+sse2
define i32 @"simplify.shift.twice"(i32 %a) {
  %shl = shl i32 %a, 2
  %shl2 = shl i32 %shl, 3
  ret i32 %shl2
}

; -mattr=+sse2
define i32 @"simplify.ashr.twice"(i32 %a) {
  %ashr = ashr i32 %a, 2
  %ashr2 = ashr i32 %ashr, 3
  ret i32 %ashr2
}

; -mattr=+sse2
define i32 @"simplify.shift.and-back"(i32 %a) {
  %shl = shl i32 %a, 4
  %lshr = lshr i32 %shl, 4
  ret i32 %lshr
}

; -mattr=+sse2
define i32 @"simplify.ashr.extended"(i8 %a) {
  %sext = sext i8 %a to i32
  %shl = shl i32 %sext, 4
  %ashr = ashr i32 %shl, 4
  ret i32 %ashr
}

; -mattr=+sse2
define i32 @"simplify.lshr.sign"(i32 %a) {
  %ashr = ashr i32 %a, 3
  %lshr = lshr i32 %ashr, 31
  ret i32 %lshr
}

; -mattr=+sse2
define i32 @"simplify.cast.twice"(i8 %a) {
  %zext = zext i8 %a to i16
  %zext2 = zext i16 %zext to i32
  ret i32 %zext2
}

; -mattr=+sse2
define i16 @"simplify.trunc.extended"(i8 %a) {
  %zext = zext i8 %a to i32
  %trunc = trunc i32 %zext to i16
  ret i16 %trunc
}

; -mattr=+sse2
define i8 @"simplify.anyext.trunc"(i32 %a, i32 %b) {
  %trunc = trunc i32 %a to i8
  %trunc2 = trunc i32 %b to i8
  %mul = mul i8 %trunc, %trunc2
  ret i8 %mul
}

; -mattr=+sse2
define i32 @"simplify.zext.trunc"(i32 %a) {
  %trunc = trunc i32 %a to i8
  %zext = zext i8 %trunc to i32
  ret i32 %zext
}

; -mattr=+sse2
define i32 @"simplify.sext.trunc"(i32 %a) {
  %ashr = ashr i32 %a, 20
  %trunc = trunc i32 %ashr to i16
  %sext = sext i16 %trunc to i32
  ret i32 %sext
}

; -mattr=+sse2
define i1 @"simplify.icmp.self"(i32 %a) {
  %sle = icmp sle i32 %a, %a
  ret i1 %sle
}

; -mattr=+sse2
define i1 @"simplify.icmp.zero"(i32 %a) {
  %ugt = icmp ugt i32 %a, 0
  ret i1 %ugt
}

; -mattr=+sse2
define i1 @"simplify.icmp.difference"(i32 %a, i32 %b) {
  %sub = sub i32 %a, %b
  %eq = icmp eq i32 %sub, 0
  ret i1 %eq
}

; -mattr=+sse2
define i1 @"simplify.icmp.bool"(i1 %a) {
  %zext = zext i1 %a to i32
  %ne = icmp ne i32 %zext, 0
  ret i1 %ne
}

; -mattr=+sse2
define i1 @"simplify.icmp.not-bool"(i1 %a) {
  %zext = zext i1 %a to i32
  %eq = icmp eq i32 %zext, 0
  ret i1 %eq
}

; -mattr=+sse2
define i1 @"simplify.not.compare"(i32 %a, i32 %b) {
  %slt = icmp slt i32 %a, %b
  %xor = xor i1 %slt, true
  ret i1 %xor
}

; -mattr=+sse2
define i32 @"simplify.select.true"(i32 %a, i32 %b) {
  %select = select i1 true, i32 %a, i32 %b
  ret i32 %select
}

; -mattr=+sse2
define i32 @"simplify.select.false"(i32 %a, i32 %b) {
  %select = select i1 false, i32 %a, i32 %b
  ret i32 %select
}

; -mattr=+sse2
define i32 @"simplify.select.same"(i32 %a, i1 %c) {
  %select = select i1 %c, i32 %a, i32 %a
  ret i32 %select
}

; -mattr=+sse2
define i32 @"simplify.select.not"(i32 %a, i32 %b, i1 %c) {
  %xor = xor i1 %c, true
  %select = select i1 %xor, i32 %a, i32 %b
  ret i32 %select
}

; -mattr=+sse2
define i32 @"simplify.select.extend"(i1 %c) {
  %select = select i1 %c, i32 1, i32 0
  ret i32 %select
}

; -mattr=+sse2
define float @"simplify.float.negated"(float %a, float %b) {
  %fneg = fneg float %b
  %fadd = fadd float %a, %fneg
  ret float %fadd
}

; -mattr=+sse2
define float @"simplify.fabs.sign"(float %a) {
  %fneg = fneg float %a
  %fabs = call float @llvm.fabs.f32(float %fneg)
  ret float %fabs
}

; -mattr=+sse2
define i32 @"simplify.load.stored"(i32 %a, ptr %p) {
  store i32 %a, ptr %p
  %load = load i32, ptr %p
  ret i32 %load
}

; -mattr=+sse2
define i32 @"simplify.ashr.mask"(i1 %c, i32 %n) {
  %mask = sext i1 %c to i32
  %shifted = ashr i32 %mask, %n
  ret i32 %shifted
}

; -mattr=+sse2
define void @"simplify.store.loaded"(ptr %p) {
  %value = load i32, ptr %p
  store i32 %value, ptr %p
  ret void
}
