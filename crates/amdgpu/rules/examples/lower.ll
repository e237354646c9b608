; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.pair.low"(i64 %a) {
  %r = trunc i64 %a to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.pair.whole"(i64 %a, i64 %b, i1 %c) {
  %sum = add i64 %a, %b
  %low = trunc i64 %sum to i32
  %top = lshr i64 %sum, 32
  %high = trunc i64 %top to i32
  %v = insertelement <2 x i32> poison, i32 %low, i32 0
  %w = insertelement <2 x i32> %v, i32 %high, i32 1
  %whole = bitcast <2 x i32> %w to i64
  %r = shl i64 %whole, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i8 @"amdgpu.narrow.promote"(i8 %a, i8 %b) {
  %r = lshr i8 %a, %b
  ret i8 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.narrow.promote-source"(i8 %a, i8 %b) {
  %r = icmp slt i8 %a, %b
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.narrow.convert"(i16 %a) {
  %r = sitofp i16 %a to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.truth.from-bit"(i32 %a, i32 %b) {
  %odd = trunc i32 %a to i1
  %r = select i1 %odd, i32 %a, i32 %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.truth.select"(i1 %a, i1 %b, i1 %c) {
  %r = select i1 %c, i1 %a, i1 %b
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.logic"(i64 %a, i64 %b) {
  %r = and i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.select"(i1 %c, i64 %a, i64 %b) {
  %r = select i1 %c, i64 %a, i64 %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.halve"(i32 %a) {
  %r = sext i32 %a to i64
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.wide.carry"(i128 %a, i128 %b) {
  %r = icmp ult i128 %a, %b
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.shift.far"(i64 %a) {
  %r = ashr i64 %a, 40
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.shift.narrow"(i16 %a) {
  %wide = zext i16 %a to i64
  %r = shl i64 %wide, 3
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.narrow"(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = udiv i64 %x, %y
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.wide.compare.narrow"(i64 %a, i32 %b) {
  %x = lshr i64 %a, 40
  %y = zext i32 %b to i64
  %r = icmp slt i64 %x, %y
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.wide.compare.sign"(i64 %a) {
  %r = icmp slt i64 %a, 0
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.mul.scalar"(i64 inreg %a, i64 inreg %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.mul"(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.mul-high"(i64 %a) {
  %r = udiv i64 %a, 10
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x i16> @"amdgpu.packed.logic"(<2 x i16> %a, <2 x i16> %b) {
  %r = xor <2 x i16> %a, %b
  ret <2 x i16> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define half @"amdgpu.packed.extract"(<2 x half> %a) {
  %r = extractelement <2 x half> %a, i32 1
  ret half %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare <2 x half> @llvm.floor.v2f16(<2 x half>)
define <2 x half> @"amdgpu.packed.lanes"(<2 x half> %a) {
  %r = call <2 x half> @llvm.floor.v2f16(<2 x half> %a)
  ret <2 x half> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define double @"amdgpu.load.words"(ptr addrspace(1) %p) {
  %r = load double, ptr addrspace(1) %p
  ret double %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.store.words"(ptr addrspace(1) %p, i64 %a) {
  store i64 %a, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.load.misaligned"(ptr addrspace(5) %p) {
  %r = load i32, ptr addrspace(5) %p, align 2
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.store.misaligned"(ptr addrspace(5) %p, i32 %a) {
  store i32 %a, ptr addrspace(5) %p, align 2
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.frame.slot"(i32 %a) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %a, ptr addrspace(5) %slot
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@given = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @"amdgpu.local.dynamic"(i32 %a) {
  store i32 %a, ptr addrspace(3) @given
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.field.in-place"(i32 %a) {
  %down = lshr i32 %a, 8
  %field = and i32 %down, 255
  %r = shl i32 %field, 8
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.field.join"(i32 %a) {
  %low = and i32 %a, 255
  %high = and i32 %a, 16711680
  %r = or i32 %low, %high
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.select.bytes"(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
  %a = load <8 x i8>, ptr addrspace(1) %p
  %b = load <8 x i8>, ptr addrspace(1) %q
  %r = select i1 %c, <8 x i8> %a, <8 x i8> %b
  store <8 x i8> %r, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.shift.early"(i32 %a) {
  %rest = urem i32 %a, 100
  %wide = zext i32 %rest to i64
  %r = shl i64 %wide, 2
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x i16> @"amdgpu.packed.select-by-sign"(<2 x i16> %a, <2 x i16> %x, <2 x i16> %y) {
  %c = icmp slt <2 x i16> %a, zeroinitializer
  %r = select <2 x i1> %c, <2 x i16> %x, <2 x i16> %y
  ret <2 x i16> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.wide.scalars-first"(i64 inreg %a, i64 %own, i64 inreg %b) {
  %inner = add i64 %a, %own
  %r = add i64 %inner, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i8 @"amdgpu.narrow.mul"(i8 %a, i8 %b) {
  %r = mul i8 %a, %b
  ret i8 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.mul.neighbour"(i32 %row, i32 inreg %n) {
  %next = add i32 %row, 8
  %first = mul i32 %row, %n
  %second = mul i32 %next, %n
  %r = xor i32 %first, %second
  ret i32 %r
}
