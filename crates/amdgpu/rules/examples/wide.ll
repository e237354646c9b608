; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.add64.const-low-zero"(i64 %a) {
  %r = add i64 %a, 8589934592
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 --enable-rule amdgpu.add64.known-low-zero
define i64 @"amdgpu.add64.known-low-zero"(i64 %a, i32 %b) {
  %wide = zext i32 %b to i64
  %high = shl i64 %wide, 32
  %r = add i64 %a, %high
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.mad64"(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %product, %c
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.mul64"(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.add64.scalar"(i64 inreg %a, i64 inreg %b) {
  %r = add i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.add64"(i64 %a, i64 %b) {
  %r = sub i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i128 @"amdgpu.carry.in"(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i128 @"amdgpu.carry.through"(i128 %a, i128 %b) {
  %r = sub i128 %a, %b
  ret i128 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.carry.signed"(i128 %a, i128 %b) {
  %r = icmp slt i128 %a, %b
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define ptr addrspace(1) @"amdgpu.mad64.index"(ptr addrspace(1) %p, i32 %i) {
  %r = getelementptr float, ptr addrspace(1) %p, i32 %i
  ret ptr addrspace(1) %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.mul64.narrow"(i32 %a, i16 %b) {
  %top = lshr i32 %a, 8
  %x = zext i32 %top to i64
  %y = zext i16 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}
