; -mattr=+sse2
define i64 @"x86.constant.long"() {
  ret i64 81985529216486895
}

; -mattr=+sse2
define i1 @"x86.constant.bool"(i1 %c, i1 %a) {
entry:
  br i1 %c, label %other, label %done
other:
  br label %done
done:
  %result = phi i1 [ true, %entry ], [ %a, %other ]
  ret i1 %result
}

; -mattr=+sse2
define i32 @"x86.constant"() {
  ret i32 42
}

; -mattr=+sse2
define i32 @"x86.trunc.bool"(i32 %a, i16 %x, i16 %y) {
  %trunc = trunc i32 %a to i1
  %select = select i1 %trunc, i16 %x, i16 %y
  %zext = zext i16 %select to i32
  ret i32 %zext
}

; -mattr=+sse2
define i32 @"x86.resize.free"(i64 %a) {
  %trunc = trunc i64 %a to i32
  ret i32 %trunc
}

; -mattr=+sse2
define i8 @"x86.zext.bool"(i32 %a, i32 %b) {
  %slt = icmp slt i32 %a, %b
  %zext = zext i1 %slt to i8
  ret i8 %zext
}

; -mattr=+sse2
define i64 @"x86.zext.32"(i32 %a) {
  %zext = zext i32 %a to i64
  ret i64 %zext
}

; -mattr=+sse2
define i32 @"x86.zext"(i8 %a) {
  %zext = zext i8 %a to i32
  ret i32 %zext
}

; -mattr=+sse2
define i32 @"x86.sext.bool"(i32 %a, i32 %b) {
  %slt = icmp slt i32 %a, %b
  %sext = sext i1 %slt to i32
  ret i32 %sext
}

; -mattr=+sse2
define i32 @"x86.sext"(i8 %a) {
  %sext = sext i8 %a to i32
  ret i32 %sext
}

; -mattr=+sse2
define i32 @"x86.sext.shifts"(i32 %a) {
  %shl = shl i32 %a, 24
  %ashr = ashr i32 %shl, 24
  ret i32 %ashr
}

; -mattr=+sse2
define i32 @"x86.and.zext"(i32 %a) {
  %and = and i32 %a, 255
  ret i32 %and
}

; -mattr=+sse2
define i64 @"x86.and.32"(i64 %a) {
  %and = and i64 %a, 4026531840
  ret i64 %and
}

; -mattr=+sse2
define i32 @"x86.lea"(i32 %a, i32 %b) {
  %shl = shl i32 %b, 2
  %add = add i32 %a, %shl
  ret i32 %add
}

; -mattr=+sse2
define i32 @"x86.neg"(i32 %a) {
  %sub = sub i32 0, %a
  ret i32 %sub
}

; -mattr=+sse2
define i32 @"x86.not"(i32 %a) {
  %xor = xor i32 %a, -1
  ret i32 %xor
}

; -mattr=+bmi
define i32 @"x86.andn"(i32 %a, i32 %b) {
  %xor = xor i32 %a, -1
  %and = and i32 %xor, %b
  ret i32 %and
}

; -mattr=+bmi
define i32 @"x86.blsr"(i32 %a) {
  %add = add i32 %a, -1
  %and = and i32 %add, %a
  ret i32 %and
}

; -mattr=+bmi
define i32 @"x86.blsi"(i32 %a) {
  %negated = sub i32 0, %a
  %and = and i32 %negated, %a
  ret i32 %and
}

; -mattr=+bmi
define i64 @"x86.blsmsk"(i64 %a) {
  %add = add i64 %a, -1
  %xor = xor i64 %add, %a
  ret i64 %xor
}

; -mattr=+sse2
define i32 @"x86.arithmetic"(i32 %a, i32 %b) {
  %sub = sub i32 %a, %b
  ret i32 %sub
}

; -mattr=+sse2
define i128 @"x86.with-carry"(i128 %a, i128 %b) {
  %add = add i128 %a, %b
  ret i128 %add
}

; -mattr=+sse2
define i1 @"x86.carry-out"(i128 %a, i128 %b) {
  %ult = icmp ult i128 %a, %b
  ret i1 %ult
}

; -mattr=+sse2
define i1 @"x86.overflow"(i32 %a, i32 %b) {
  %both = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflow = extractvalue { i32, i1 } %both, 1
  ret i1 %overflow
}

; -mattr=+sse2
define i32 @"x86.mul.lea"(i32 %a) {
  %mul = mul i32 %a, 5
  ret i32 %mul
}

; -mattr=+sse2
define i32 @"x86.mul.constant"(i32 %a) {
  %mul = mul i32 %a, 100
  ret i32 %mul
}

; -mattr=+sse2
define i8 @"x86.mul.narrow"(i8 %a, i8 %b) {
  %mul = mul i8 %a, %b
  ret i8 %mul
}

; -mattr=+sse2
define i32 @"x86.mul"(i32 %a, i32 %b) {
  %mul = mul i32 %a, %b
  ret i32 %mul
}

; -mattr=+sse2
define i64 @"x86.mul.high"(i64 %a) {
  %udiv = udiv i64 %a, 10
  ret i64 %udiv
}

; -mattr=+sse2
define i1 @"x86.mul.overflow"(i32 %a, i32 %b) {
  %both = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %overflow = extractvalue { i32, i1 } %both, 1
  ret i1 %overflow
}

; -mattr=+sse2
define i8 @"x86.divide.narrow"(i8 %a, i8 %b) {
  %udiv = udiv i8 %a, %b
  ret i8 %udiv
}

; -mattr=+sse2
define i32 @"x86.divide.unsigned"(i32 %a, i32 %b) {
  %udiv = udiv i32 %a, %b
  ret i32 %udiv
}

; -mattr=+sse2
define i32 @"x86.divide.signed"(i32 %a, i32 %b) {
  %sdiv = sdiv i32 %a, %b
  ret i32 %sdiv
}

; -mattr=+sse2
define i32 @"x86.shl.double"(i32 %a) {
  %shl = shl i32 %a, 1
  ret i32 %shl
}

; -mattr=+bmi2
define i32 @"x86.shift.bmi2"(i32 %a, i32 %n) {
  %shl = shl i32 %a, %n
  ret i32 %shl
}

; -mattr=+sse2
define i32 @"x86.shift"(i32 %a, i32 %n) {
  %shl = shl i32 %a, %n
  ret i32 %shl
}

; -mattr=+sse2
define i32 @"x86.funnel"(i32 %a, i32 %b, i32 %n) {
  %fshl = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 %n)
  ret i32 %fshl
}

; -mattr=+sse2
define i16 @"x86.bswap.word"(i16 %a) {
  %bswap = call i16 @llvm.bswap.i16(i16 %a)
  ret i16 %bswap
}

; -mattr=+sse2
define i32 @"x86.bswap"(i32 %a) {
  %bswap = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %bswap
}

; -mattr=+popcnt
define i32 @"x86.popcnt"(i32 %a) {
  %ctpop = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %ctpop
}

; -mattr=+popcnt
define i8 @"x86.popcnt.narrow"(i8 %a) {
  %ctpop = call i8 @llvm.ctpop.i8(i8 %a)
  ret i8 %ctpop
}

; -mattr=+lzcnt
define i32 @"x86.count"(i32 %a) {
  %ctlz = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %ctlz
}

; -mattr=+sse2
define i8 @"x86.ctlz.narrow"(i8 %a) {
  %ctlz = call i8 @llvm.ctlz.i8(i8 %a, i1 false)
  ret i8 %ctlz
}

; -mattr=+sse2
define i8 @"x86.cttz.narrow"(i8 %a) {
  %cttz = call i8 @llvm.cttz.i8(i8 %a, i1 false)
  ret i8 %cttz
}

; -mattr=+sse2
define i32 @"x86.cttz.scan"(i32 %a) {
  %cttz = call i32 @llvm.cttz.i32(i32 %a, i1 true)
  ret i32 %cttz
}

; -mattr=+sse2
define i32 @"x86.cttz.scan-or-zero"(i32 %a) {
  %cttz = call i32 @llvm.cttz.i32(i32 %a, i1 false)
  ret i32 %cttz
}

; -mattr=+sse2
define i32 @"x86.ctlz.scan"(i32 %a) {
  %ctlz = call i32 @llvm.ctlz.i32(i32 %a, i1 true)
  ret i32 %ctlz
}

; -mattr=+sse2
define i32 @"x86.ctlz.scan-or-zero"(i32 %a) {
  %ctlz = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %ctlz
}

; -mattr=+sse2
define i64 @"x86.zext.implicit"(i32 %a, i32 %b) {
  %mul = mul i32 %a, %b
  %zext = zext i32 %mul to i64
  ret i64 %zext
}

; -mattr=+sse2
define i32 @"x86.mul.high.shifted"(i32 %a) {
  %tenth = udiv i32 %a, 10
  ret i32 %tenth
}

; -mattr=+sse2
define i128 @"x86.mul.both-halves"(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

; -mattr=+sse2
define i64 @"x86.funnel.constant"(i64 %a, i64 %b) {
  %high = shl i64 %a, 60
  %low = lshr i64 %b, 4
  %r = or i64 %high, %low
  ret i64 %r
}

; -mattr=+sse2
define i32 @"x86.zext.loaded"(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  store i8 %a, ptr %q
  %r = zext i8 %a to i32
  ret i32 %r
}

; -mattr=+sse2
define i32 @"x86.zext.lane"(<8 x i16> %v) {
  %a = extractelement <8 x i16> %v, i32 3
  %r = zext i16 %a to i32
  ret i32 %r
}

; -mattr=+sse2
define i32 @"x86.mul.lea-shift"(i32 %a) {
  %product = mul i32 %a, 20
  ret i32 %product
}

; -mattr=+sse2
define i32 @"x86.mul.high.narrow"(i32 %a) {
  %quotient = sdiv i32 %a, 7
  ret i32 %quotient
}

; -mattr=+bmi2
define i32 @"x86.rotate.bmi2"(i32 %a) {
  %turned = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5)
  %mixed = xor i32 %turned, %a
  ret i32 %mixed
}

; -mattr=+bmi2
define i32 @"x86.bzhi"(i32 %a, i32 %n) {
  %bit = shl i32 1, %n
  %mask = add i32 %bit, -1
  %low = and i32 %a, %mask
  ret i32 %low
}

; -mattr=+bmi2
define i32 @"x86.bzhi.inverted"(i32 %a, i32 %n) {
  %top = shl i32 -1, %n
  %mask = xor i32 %top, -1
  %low = and i32 %a, %mask
  ret i32 %low
}

; -mattr=+sse2
define i32 @"x86.zext.masked"(i8 %a) {
  %low = and i8 %a, 15
  %wide = zext i8 %low to i32
  ret i32 %wide
}

; -mattr=+sse2
define i32 @"x86.zext.shifted-load"(ptr %p) {
  %a = load i8, ptr %p
  %high = lshr i8 %a, 4
  %wide = zext i8 %high to i32
  ret i32 %wide
}
