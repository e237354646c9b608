; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.constant"(i32 %a) {
  %r = add i32 %a, 1000
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.view"(i32 %a) {
  %r = bitcast i32 %a to float
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.pair"(i64 %a, i64 %b) {
  %r = shl i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.pair.high"(i64 %a, i64 %b) {
  %r = lshr i64 %a, %b
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <2 x half> @"amdgpu.packed.build"(<2 x half> %a, <2 x half> %b) {
  %r = shufflevector <2 x half> %a, <2 x half> %b, <2 x i32> <i32 1, i32 2>
  ret <2 x half> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@elsewhere = external addrspace(1) global i32
define i32 @"amdgpu.symbol.table"() {
  %r = load i32, ptr addrspace(1) @elsewhere
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@here = internal addrspace(1) global i32 7
define i32 @"amdgpu.symbol"() {
  %r = load i32, ptr addrspace(1) @here
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.frame.pointer"(i32 %a) {
  %slots = alloca [4 x i32], addrspace(5)
  store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %slots, align 4
  %i = and i32 %a, 3
  %slot = getelementptr i32, ptr addrspace(5) %slots, i32 %i
  %r = load i32, ptr addrspace(5) %slot
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.load.zero-extended"(ptr addrspace(1) %p) {
  %byte = load i8, ptr addrspace(1) %p
  %r = zext i8 %byte to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.load.sign-extended"(ptr addrspace(1) %p) {
  %byte = load i8, ptr addrspace(1) %p
  %r = sext i8 %byte to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @llvm.trap()
define void @"amdgpu.trap"() {
  call void @llvm.trap()
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @"amdgpu.unreachable"(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  unreachable
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
declare void @llvm.trap()
define void @"amdgpu.trap.halt"() {
  call void @llvm.trap()
  ret void
}
