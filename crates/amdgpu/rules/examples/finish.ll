; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.encoding.short"(i32 %a, i32 %b) {
  %r = and i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps i64 @"amdgpu.move.pair"() {
  %r = add i64 2, 3
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.wait.load"(ptr addrspace(1) %p) {
  %a = load i32, ptr addrspace(1) %p
  %r = add i32 %a, 1
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.wait.order"(ptr addrspace(1) %p) {
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.wait.entry"(i32 %a) {
  %r = add i32 %a, 1
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare ptr addrspace(1) @llvm.amdgcn.readfirstlane.p1(ptr addrspace(1))
define i32 @"amdgpu.hazard.wait-states"(ptr addrspace(1) %p) {
  %first = call ptr addrspace(1) @llvm.amdgcn.readfirstlane.p1(ptr addrspace(1) %p)
  %r = load i32, ptr addrspace(1) %first
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.hazard.clause"(ptr addrspace(1) %p) {
  %q = getelementptr i32, ptr addrspace(1) %p, i32 9
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %r = sub i32 %b, %a
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
define void @"amdgpu.hazard.overwrite"(i32 %a, ptr addrspace(1) %p) {
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1010
define void @"amdgpu.hazard.branch"(i32 inreg %a, ptr addrspace(3) %l, ptr addrspace(1) %p) {
  store i32 %a, ptr addrspace(3) %l
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
define float @"amdgpu.hazard.forwarding"(float %a, float %b) {
  %r = fdiv afn float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@here = internal addrspace(1) global i32 7
define ptr addrspace(1) @"amdgpu.symbol.steps"() {
  ret ptr addrspace(1) @here
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.move.shared"(i8 inreg %n, i32 %a) {
entry:
  %none = icmp eq i8 %n, 0
  br i1 %none, label %done, label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %a
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done

done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}
