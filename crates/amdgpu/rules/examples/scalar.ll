; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.not"(i32 inreg %a) {
  %r = xor i32 %a, -1
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.logic-not"(i32 inreg %a, i32 inreg %b) {
  %flipped = xor i32 %b, -1
  %r = and i32 %a, %flipped
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.field"(i32 inreg %a) {
  %shifted = lshr i32 %a, 5
  %r = and i32 %shifted, 63
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.signed-field"(i32 inreg %a) {
  %raised = shl i32 %a, 4
  %r = ashr i32 %raised, 20
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.binary"(i32 inreg %a, i32 inreg %b) {
  %r = mul i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.scalar.wide-logic"(i64 inreg %a, i64 inreg %b) {
  %r = xor i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.ctpop.i32(i32)
define i32 @"amdgpu.scalar.unary"(i32 inreg %a) {
  %r = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.ctlz.i32(i32, i1)
define i32 @"amdgpu.scalar.count"(i32 inreg %a) {
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.sext"(i16 inreg %a) {
  %r = sext i16 %a to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.select"(i32 inreg %a, i32 inreg %b) {
  %c = icmp eq i32 %a, 3
  %r = select i1 %c, i32 %b, i32 %a
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.scalar.wide-select"(i64 inreg %a, i64 inreg %b) {
  %c = icmp eq i64 %a, 3
  %r = select i1 %c, i64 %b, i64 %a
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.from-truth"(i32 inreg %a, i32 inreg %b) {
  %c = icmp ult i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.scalar.compare"(i32 inreg %a, i32 %b, i32 %c) {
  %small = icmp ult i32 %a, 9
  %r = select i1 %small, i32 %b, i32 %c
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.mask.logic-not"(i32 %a, i32 %b, ptr addrspace(1) %p) {
  %x = icmp ult i32 %a, 9
  %y = icmp ult i32 %b, 9
  store i1 %y, ptr addrspace(1) %p
  %not = xor i1 %y, true
  %r = and i1 %x, %not
  ret i1 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i1 @"amdgpu.mask.logic"(i32 %a, i32 %b) {
  %x = icmp ult i32 %a, 9
  %y = icmp ult i32 %b, 9
  %r = or i1 %x, %y
  ret i1 %r
}
