; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.constant"() {
  ret i64 100000
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.constant.words"() {
  ret i64 81985529216486895
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.constant-high"(i32 %a) {
  %r = zext i32 %a to i64
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.zext"(i32 %a) {
  %r = zext i32 %a to i64
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.sext"(i32 %a) {
  %r = sext i32 %a to i64
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.constant-low"(i64 %a) {
  %r = shl i64 %a, 32
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.high"(i64 %a) {
  %r = lshr i64 %a, 32
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.pair.low"(i64 %a) {
  %r = trunc i64 %a to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair"(i32 %a, i32 %b) {
  %l = zext i32 %a to i64
  %w = zext i32 %b to i64
  %h = shl i64 %w, 32
  %r = or i64 %l, %h
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.join"(i32 %a, i32 %b) {
  %l = zext i32 %a to i64
  %w = zext i32 %b to i64
  %h = shl i64 %w, 32
  %r = or i64 %l, %h
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.pair.part"(ptr %p) {
  %v = load i64, ptr %p, align 4
  store i64 %v, ptr %p
  %r = trunc i64 %v to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.pair.high-product"(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %h = lshr i64 %m, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.multiply.words"(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  ret i64 %m
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.multiply-add"(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %m = mul i64 %x, %y
  %r = add i64 %c, %m
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.pair.shifted-down"(i64 %a) {
  %s = lshr i64 %a, 40
  %r = trunc i64 %s to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i96 @"hexagon.pair.anyext"(ptr %p) {
  %v = load i96, ptr %p, align 8
  %r = add i96 %v, %v
  ret i96 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.logic.constant"(i64 %a) {
  %r = or i64 %a, 4294967296
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.multiply"(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.shift-join"(i64 %a, i64 %b) {
  %s = shl i64 %b, 9
  %r = xor i64 %a, %s
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.negate"(i64 %a) {
  %r = sub i64 0, %a
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.not"(i64 %a) {
  %r = xor i64 %a, -1
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.arithmetic"(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i64 @llvm.ctlz.i64(i64, i1)
define i64 @"hexagon.pair.count"(i64 %a) {
  %r = call i64 @llvm.ctlz.i64(i64 %a, i1 false)
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i64 @llvm.ctpop.i64(i64)
define i64 @"hexagon.pair.ctpop"(i64 %a) {
  %r = call i64 @llvm.ctpop.i64(i64 %a)
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i64 @llvm.bswap.i64(i64)
define i64 @"hexagon.pair.halve"(i64 %a) {
  %r = call i64 @llvm.bswap.i64(i64 %a)
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i128 @"hexagon.carry.in"(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i256 @"hexagon.carry.out"(i256 %a, i256 %b) {
  %r = add i256 %a, %b
  ret i256 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.borrow.out"(i128 %a, i128 %b) {
  %r = icmp ult i128 %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.logic.low"(i64 %a, i32 %b) {
  %wide = zext i32 %b to i64
  %mixed = xor i64 %a, %wide
  ret i64 %mixed
}
