; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mad24"(i16 %a, i16 %b, i32 %c) {
  %x = zext i16 %a to i32
  %y = zext i16 %b to i32
  %product = mul i32 %x, %y
  %r = add i32 %product, %c
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.three-operand"(i32 %a, i32 %b) {
  %scaled = shl i32 %a, 3
  %r = add i32 %scaled, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
define i32 @"amdgpu.median"(i32 %a) {
  %raised = call i32 @llvm.smax.i32(i32 %a, i32 -4)
  %r = call i32 @llvm.smin.i32(i32 %raised, i32 11)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.field"(i32 %a) {
  %shifted = lshr i32 %a, 5
  %r = and i32 %shifted, 63
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.signed-field"(i32 %a) {
  %raised = shl i32 %a, 4
  %r = ashr i32 %raised, 20
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.add.truth"(i32 %a, i32 %b) {
  %c = icmp ult i32 %a, %b
  %one = zext i1 %c to i32
  %r = add i32 %a, %one
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mul24"(i16 %a, i16 %b) {
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %r = mul i32 %x, %y
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.not"(i32 %a) {
  %r = xor i32 %a, -1
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.binary"(i32 %a, i32 %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.shift"(i32 %a, i32 %b) {
  %r = ashr i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.sadd.sat.i32(i32, i32)
define i32 @"amdgpu.saturate"(i32 %a, i32 %b) {
  %r = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i8 @llvm.sadd.sat.i8(i8, i8)
define i8 @"amdgpu.saturate.byte"(i8 %a, i8 %b) {
  %r = call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)
  ret i8 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.abs.i32(i32, i1)
define i32 @"amdgpu.abs"(i32 %a) {
  %r = call i32 @llvm.abs.i32(i32 %a, i1 false)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.fshr.i32(i32, i32, i32)
define i32 @"amdgpu.funnel"(i32 %a, i32 %b, i32 %n) {
  %r = call i32 @llvm.fshr.i32(i32 %a, i32 %b, i32 %n)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.fshl.i32(i32, i32, i32)
define i32 @"amdgpu.rotate"(i32 %a, i32 %n) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %n)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.fshl.i32(i32, i32, i32)
define i32 @"amdgpu.funnel.left"(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 5)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.ctpop.i32(i32)
define i32 @"amdgpu.ctpop"(i32 %a) {
  %r = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.cttz.i32(i32, i1)
define i32 @"amdgpu.count"(i32 %a) {
  %r = call i32 @llvm.cttz.i32(i32 %a, i1 false)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.bitreverse.i32(i32)
define i32 @"amdgpu.bitreverse"(i32 %a) {
  %r = call i32 @llvm.bitreverse.i32(i32 %a)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.bswap.i32(i32)
define i32 @"amdgpu.bswap"(i32 %a) {
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.compare"(float %a, float %b) {
  %r = fcmp ult float %a, %b
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.select"(i1 %c, float %a, float %b) {
  %r = select i1 %c, float %a, float %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.from-truth"(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %r = sext i1 %c to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.zext"(i16 %a, i16 %b) {
  %shifted = lshr i16 %a, %b
  %r = zext i16 %shifted to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.sext"(i8 %a) {
  %r = sext i8 %a to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.bit-select"(i32 %mask, i32 %a, i32 %b) {
  %rest = xor i32 %mask, -1
  %ones = and i32 %mask, %a
  %zeros = and i32 %rest, %b
  %r = or i32 %ones, %zeros
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.bit-select.flipped"(i32 %mask, i32 %a, i32 %b) {
  %differ = xor i32 %a, %b
  %masked = and i32 %differ, %mask
  %r = xor i32 %masked, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.bit-select.zero"(i32 %mask, i32 %a) {
  %rest = xor i32 %mask, -1
  %r = and i32 %rest, %a
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mul24.high"(i16 %a) {
  %x = zext i16 %a to i32
  %r = udiv i32 %x, 641
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mul24.masked"(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  %r = and i32 %product, 1023
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mul.shift-add"(i32 %a) {
  %r = mul i32 %a, 5
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.three-operand.scalar-shift"(i32 inreg %group, i32 %lane) {
  %first = shl i32 %group, 8
  %r = add i32 %first, %lane
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
define i32 @"amdgpu.median.unsigned"(i32 %a) {
  %raised = call i32 @llvm.smax.i32(i32 %a, i32 0)
  %r = call i32 @llvm.umin.i32(i32 %raised, i32 63)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.ctpop.i32(i32)
define i32 @"amdgpu.ctpop.add"(i32 %a, i32 %b) {
  %count = call i32 @llvm.ctpop.i32(i32 %a)
  %r = add i32 %count, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.abs.i32(i32, i1)
define i32 @"amdgpu.distance.add"(i8 %a, i8 %b, i32 %c) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %gap = sub i32 %x, %y
  %distance = call i32 @llvm.abs.i32(i32 %gap, i1 true)
  %r = add i32 %distance, %c
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.abs.i32(i32, i1)
define i32 @"amdgpu.distance"(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %gap = sub i32 %x, %y
  %distance = call i32 @llvm.abs.i32(i32 %gap, i1 true)
  ret i32 %distance
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x i16> @"amdgpu.packed.mad"(<2 x i16> %a, <2 x i16> %b, <2 x i16> %c) {
  %product = mul <2 x i16> %a, %b
  %r = add <2 x i16> %product, %c
  ret <2 x i16> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.signed-field.narrow"(i32 %a) {
  %shifted = lshr i32 %a, 8
  %byte = trunc i32 %shifted to i8
  %r = sext i8 %byte to i32
  ret i32 %r
}
