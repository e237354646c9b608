; -mtriple=hexagon -mcpu=hexagonv66
define i8 @"hexagon.promote"(i8 %a, i8 %b) {
  %r = lshr i8 %a, %b
  ret i8 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i16 @llvm.ctlz.i16(i16, i1)
define i16 @"hexagon.promote.count"(i16 %a) {
  %r = call i16 @llvm.ctlz.i16(i16 %a, i1 false)
  ret i16 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.promote.convert"(i8 %a) {
  %r = sitofp i8 %a to float
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.constant"() {
  ret i32 100000
}

; -mtriple=hexagon -mcpu=hexagonv66
define float @"hexagon.view"(i32 %a) {
  %r = bitcast i32 %a to float
  ret float %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i16 @"hexagon.extract.signed"(i32 %a) {
  %s = lshr i32 %a, 3
  %n = trunc i32 %s to i8
  %r = sext i8 %n to i16
  ret i16 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.zext.byte"(i8 %a, i8 %b) {
  %s = add i8 %a, %b
  %r = zext i8 %s to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.extend"(i16 %a) {
  %r = sext i16 %a to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define ptr @"hexagon.multiply-add.symbol"(i32 %a) {
  %r = getelementptr [6 x i32], ptr @take, i32 %a
  ret ptr %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add.constant"(i32 %a, i32 %b) {
  %m = mul i32 %b, 11
  %r = add i32 %a, %m
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add.plus"(i32 %a, i32 %b) {
  %m = mul i32 %a, %b
  %r = add i32 %m, 9
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add"(i32 %a, i32 %b, i32 %c) {
  %m = mul i32 %b, %c
  %r = add i32 %a, %m
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.add-shifted"(i32 %a, i32 %b) {
  %s = shl i32 %b, 3
  %r = add i32 %a, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.insert"(i32 %a, i32 %b) {
  %k = and i32 %a, -241
  %m = and i32 %b, 15
  %s = shl i32 %m, 4
  %r = or i32 %k, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.insert.low"(i32 %a, i32 %b) {
  %k = and i32 %a, -16
  %m = and i32 %b, 15
  %r = or i32 %k, %m
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift-join"(i32 %a, i32 %b) {
  %s = lshr i32 %b, 9
  %r = xor i32 %a, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift-join.variable"(i32 %a, i32 %b, i32 %c) {
  %s = shl i32 %b, %c
  %r = or i32 %a, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift-join.constant"(i32 %a) {
  %s = lshr i32 %a, 9
  %r = add i32 %s, 5
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.add.three-constant"(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = add i32 %s, 5
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.sub.plus"(i32 %a, i32 %b) {
  %s = sub i32 %a, %b
  %r = add i32 %s, 5
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.join"(i32 %a, i32 %b, i32 %c) {
  %s = xor i32 %b, %c
  %r = and i32 %a, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.logic.flipped"(i32 %a, i32 %b) {
  %n = xor i32 %b, -1
  %r = and i32 %a, %n
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.extract"(i32 %a) {
  %s = lshr i32 %a, 5
  %r = and i32 %s, 63
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.extract.shifts"(i32 %a) {
  %s = shl i32 %a, 5
  %r = ashr i32 %s, 20
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.and.halfword"(i32 %a) {
  %r = and i32 %a, 65535
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.and.field"(i32 %a) {
  %r = and i32 %a, 1048575
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.bit"(i32 %a) {
  %r = or i32 %a, 65536
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.bit.variable"(i32 %a, i32 %b) {
  %s = shl i32 1, %b
  %r = xor i32 %a, %s
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.not"(i32 %a) {
  %r = xor i32 %a, -1
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.immediate"(i32 %a) {
  %r = add i32 %a, 1000
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.sub.from-constant"(i32 %a) {
  %r = sub i32 10, %a
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.arithmetic"(i32 %a, i32 %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.divide"(i32 %a, i32 %b) {
  %r = udiv i32 %a, %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift.halfword"(i32 %a) {
  %r = shl i32 %a, 16
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift.constant"(i32 %a) {
  %r = ashr i32 %a, 3
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift.of-constant"(i32 %a) {
  %r = shl i32 3, %a
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.shift"(i32 %a, i32 %b) {
  %r = lshr i32 %a, %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i8 @"hexagon.extract.masked"(i8 %a) {
  %r = lshr i8 %a, 3
  ret i8 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.smin.i32(i32, i32)
define i32 @"hexagon.word"(i32 %a, i32 %b) {
  %r = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.sadd.sat.i32(i32, i32)
define i32 @"hexagon.saturate"(i32 %a, i32 %b) {
  %r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i8 @llvm.uadd.sat.i8(i8, i8)
define i8 @"hexagon.saturate.narrow"(i8 %a, i8 %b) {
  %r = call i8 @llvm.uadd.sat.i8(i8 %a, i8 %b)
  ret i8 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.bswap.i32(i32)
define i32 @"hexagon.unary"(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.cttz.i32(i32, i1)
define i32 @"hexagon.count"(i32 %a) {
  %r = call i32 @llvm.cttz.i32(i32 %a, i1 false)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.ctpop.i32(i32)
define i32 @"hexagon.ctpop"(i32 %a) {
  %r = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.fshl.i32(i32, i32, i32)
define i32 @"hexagon.funnel"(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 %c)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i8 @llvm.fshr.i8(i8, i8, i8)
define i8 @"hexagon.funnel.narrow"(i8 %a, i8 %b, i8 %c) {
  %r = call i8 @llvm.fshr.i8(i8 %a, i8 %b, i8 %c)
  ret i8 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.fshl.i32(i32, i32, i32)
define i32 @"hexagon.rotate"(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.shift-word"(i64 %a) {
  %r = lshr i64 %a, 32
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare i32 @llvm.hexagon.A2.addsat(i32, i32)
define i32 @"hexagon.intrinsic"(i32 %a, i32 %b) {
  %r = call i32 @llvm.hexagon.A2.addsat(i32 %a, i32 %b)
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.zext.masked"(i8 %a) {
  %low = and i8 %a, 7
  %wide = zext i8 %low to i32
  ret i32 %wide
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.zext.early"(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %changed = xor i8 %a, %b
  %wide = zext i8 %changed to i32
  ret i32 %wide
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add.negative"(i32 %a, i32 %b) {
  %product = mul i32 %b, -11
  %sum = add i32 %a, %product
  ret i32 %sum
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply.negative"(i32 %a) {
  %product = mul i32 %a, -11
  ret i32 %product
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.extract.shifts.twice"(i32 %a) {
  %down = lshr i32 %a, 7
  %up = shl i32 %down, 16
  %field = ashr i32 %up, 16
  ret i32 %field
}

; -mtriple=hexagon -mcpu=hexagonv66
define i16 @"hexagon.shift-join.narrow"(i16 %a, i16 %b) {
  %placed = shl i16 %b, 5
  %both = or i16 %a, %placed
  ret i16 %both
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add.constants"(i32 %a) {
  %product = mul i32 %a, 11
  %sum = add i32 %product, 12345
  ret i32 %sum
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.multiply-add.kept"(i32 %a, i32 %b) {
  %product = mul i32 %b, 11
  %sum = add i32 %a, %product
  %mixed = xor i32 %sum, %a
  ret i32 %mixed
}
