; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.operand.inline"(float %a) {
  %r = fmul float %a, 4.0
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.operand.literal"(float %a) {
  %r = fmul float %a, 3.0
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.fma.f32(float, float, float)
define float @"amdgpu.operand.constant"(float %a, float %b) {
  %r = call float @llvm.fma.f32(float %a, float 3.0, float %b)
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.operand.constant-bus"(float inreg %a, float inreg %b) {
  %r = fadd float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.operand.to-vector"(ptr addrspace(1) %p, i32 inreg %a) {
  store i32 %a, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps i32 @"amdgpu.operand.first-lane"(float inreg %a) {
  %r = fptosi float %a to i32
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.operand.leaves-loop"(i32 %a) {
entry:
  %limit = and i32 %a, 7
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %i, 1
  %more = icmp ult i32 %r, %limit
  br i1 %more, label %loop, label %done

done:
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare float @llvm.fabs.f32(float)
define float @"amdgpu.operand.modifier"(float %a, float %b) {
  %size = call float @llvm.fabs.f32(float %a)
  %r = fmul float %size, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.operand.swap"(i32 %a, i32 inreg %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.operand.same-lane"(i32 inreg %a) {
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  ret i32 %r
}
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.operand.before-branch"(i32 %a, i1 %c) {
entry:
  br i1 %c, label %then, label %done

then:
  %square = mul i32 %a, %a
  br label %done

done:
  %r = phi i32 [ 7, %entry ], [ %square, %then ]
  ret i32 %r
}
