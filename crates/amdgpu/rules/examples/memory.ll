; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.pointer.cast"(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  %r = load i32, ptr %flat
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <4 x i32> @"amdgpu.memory.whole"(ptr addrspace(1) %p) {
  %r = load <4 x i32>, ptr addrspace(1) %p
  ret <4 x i32> %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.memory.merge"(ptr addrspace(1) %p) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %r = add i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.offset.promote"(ptr addrspace(1) %p) {
  %first = getelementptr i8, ptr addrspace(1) %p, i32 9000
  %second = getelementptr i8, ptr addrspace(1) %p, i32 12000
  %a = load i32, ptr addrspace(1) %first
  %b = load i32, ptr addrspace(1) %second
  %r = add i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.load.scalar"(ptr addrspace(4) inreg %p) {
  %r = load i32, ptr addrspace(4) %p
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.access"(ptr addrspace(3) %p) {
  %r = load i32, ptr addrspace(3) %p
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.address.far"(i32 %a) {
  %words = alloca [2000 x i32], addrspace(5)
  %late = getelementptr i32, ptr addrspace(5) %words, i32 1500
  store volatile i32 %a, ptr addrspace(5) %late
  %r = load volatile i32, ptr addrspace(5) %late
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.address.offset"(ptr addrspace(1) %p) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 5
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.address.scalar-base"(ptr addrspace(1) inreg %p, i8 %i) {
  %wide = zext i8 %i to i64
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %wide
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"build.lane.chosen"(<4 x i32> %v, i32 %i) {
  %r = extractelement <4 x i32> %v, i32 %i
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)
define void @"build.memory.loop"(ptr addrspace(1) %p, i8 %n) {
  %length = zext i8 %n to i64
  call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 1, i64 %length, i1 false)
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"allocate.copy.tuple"(ptr addrspace(1) %p, i32 %a) {
  %one = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = insertelement <2 x i32> %one, i32 %a, i32 1
  store <2 x i32> %both, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.atomic.access"(ptr addrspace(1) %p, i32 %a) {
  %r = atomicrmw add ptr addrspace(1) %p, i32 %a monotonic
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
define i32 @"amdgpu.atomic.fence"(ptr addrspace(1) %p) {
  %r = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"build.atomic.unshared"(ptr addrspace(5) %p, i32 %a) {
  %r = atomicrmw add ptr addrspace(5) %p, i32 %a monotonic
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.frame.variable"(i32 %a) {
  %kept = alloca i32, addrspace(5)
  store volatile i32 %a, ptr addrspace(5) %kept
  %r = load volatile i32, ptr addrspace(5) %kept
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.address.index"(ptr addrspace(1) %p, i8 %n) {
  %i = sext i8 %n to i32
  %next = add nsw i32 %i, 1
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %next
  %r = load i32, ptr addrspace(1) %q
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.memory.pair"(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i32 9
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %r = sub i32 %a, %b
  ret i32 %r
}
