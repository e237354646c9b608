; -mattr=+sse2
define i128 @"halve.logic"(i128 %a, i128 %b) {
  %xor = xor i128 %a, %b
  ret i128 %xor
}

; -mattr=+sse2
define i128 @"halve.freeze"(i128 %a) {
  %freeze = freeze i128 %a
  ret i128 %freeze
}

; -mattr=+sse2
define i128 @"halve.select"(i128 %a, i128 %b, i1 %c) {
  %select = select i1 %c, i128 %a, i128 %b
  ret i128 %select
}

; -mattr=+sse2
define i128 @"halve.zext"(i64 %a) {
  %zext = zext i64 %a to i128
  ret i128 %zext
}

; -mattr=+sse2
define i128 @"halve.sext"(i64 %a) {
  %sext = sext i64 %a to i128
  ret i128 %sext
}

; -mattr=+sse2
define i192 @"halve.anyext"(ptr %p) {
  %load = load i192, ptr %p
  ret i192 %load
}

; -mattr=+sse2
define i64 @"halve.trunc"(i128 %a) {
  %trunc = trunc i128 %a to i64
  ret i64 %trunc
}

; -mattr=+sse2
define i128 @"halve.add"(i128 %a, i128 %b) {
  %add = add i128 %a, %b
  ret i128 %add
}

; -mattr=+sse2
define i256 @"halve.add.chained"(i256 %a, i256 %b) {
  %add = add i256 %a, %b
  ret i256 %add
}

; -mattr=+sse2
define i1 @"halve.carry"(i128 %a, i128 %b) {
  %both = call { i128, i1 } @llvm.uadd.with.overflow.i128(i128 %a, i128 %b)
  %overflow = extractvalue { i128, i1 } %both, 1
  ret i1 %overflow
}

; -mattr=+sse2
define i1 @"halve.carry.chained"(i256 %a, i256 %b) {
  %ult = icmp ult i256 %a, %b
  ret i1 %ult
}

; -mattr=+sse2
define i128 @"halve.mul"(i128 %a, i128 %b) {
  %mul = mul i128 %a, %b
  ret i128 %mul
}

; -mattr=+sse2
define i1 @"halve.mulhu"(i128 %a, i128 %b) {
  %both = call { i128, i1 } @llvm.umul.with.overflow.i128(i128 %a, i128 %b)
  %overflow = extractvalue { i128, i1 } %both, 1
  ret i1 %overflow
}

; -mattr=+sse2
define i128 @"halve.runtime"(i128 %a, i128 %b) {
  %udiv = udiv i128 %a, %b
  ret i128 %udiv
}

; -mattr=+sse2
define i1 @"halve.icmp.equal"(i128 %a, i128 %b) {
  %eq = icmp eq i128 %a, %b
  ret i1 %eq
}

; -mattr=+sse2
define i1 @"halve.icmp.sign"(i128 %a) {
  %slt = icmp slt i128 %a, 0
  ret i1 %slt
}

; -mattr=+sse2
define i1 @"halve.icmp.order"(i128 %a, i128 %b) {
  %slt = icmp slt i128 %a, %b
  ret i1 %slt
}

; -mattr=+sse2
define i128 @"halve.shl.far"(i128 %a) {
  %shl = shl i128 %a, 70
  ret i128 %shl
}

; -mattr=+sse2
define i128 @"halve.lshr.far"(i128 %a) {
  %lshr = lshr i128 %a, 70
  ret i128 %lshr
}

; -mattr=+sse2
define i128 @"halve.ashr.far"(i128 %a) {
  %ashr = ashr i128 %a, 70
  ret i128 %ashr
}

; -mattr=+sse2
define i128 @"halve.shl"(i128 %a, i128 %n) {
  %shl = shl i128 %a, %n
  ret i128 %shl
}

; -mattr=+sse2
define i128 @"halve.shr"(i128 %a, i128 %n) {
  %lshr = lshr i128 %a, %n
  ret i128 %lshr
}

; -mattr=+popcnt
define i128 @"halve.ctpop"(i128 %a) {
  %ctpop = call i128 @llvm.ctpop.i128(i128 %a)
  ret i128 %ctpop
}

; -mattr=+sse2
define i128 @"halve.count"(i128 %a) {
  %ctlz = call i128 @llvm.ctlz.i128(i128 %a, i1 false)
  ret i128 %ctlz
}

; -mattr=+sse2
define i128 @"halve.reverse"(i128 %a) {
  %bswap = call i128 @llvm.bswap.i128(i128 %a)
  ret i128 %bswap
}

; -mattr=+sse2
define double @"halve.uitofp"(i256 %a) {
  %converted = uitofp i256 %a to double
  ret double %converted
}

; -mattr=+sse2
define float @"halve.sitofp"(i256 %a) {
  %converted = sitofp i256 %a to float
  ret float %converted
}

; -mattr=+sse2
define i256 @"halve.from-float"(double %a) {
  %converted = fptosi double %a to i256
  ret i256 %converted
}

; -mattr=+sse2
define i128 @"halve.mul.signed"(i64 %a, i64 %b) {
  %x = sext i64 %a to i128
  %y = sext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}
