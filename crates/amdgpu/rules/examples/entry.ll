; -mtriple=amdgcn-amd-amdpal -mcpu=gfx900
define amdgpu_ps i32 @"amdgpu.abi.shader-sgpr"(i32 inreg %a, i32 inreg %b) {
  %r = add i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @"amdgpu.abi.kernarg"(ptr addrspace(1) %p, i32 %a) {
  store i32 %a, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @"amdgpu.intrinsic"(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %p, i32 %id
  store i32 %id, ptr addrspace(1) %own
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
@shared = internal addrspace(3) global [1024 x i32] poison
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @"amdgpu.local.place"(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %id, ptr addrspace(3) %own
  %back = load volatile i32, ptr addrspace(3) %own
  store i32 %back, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @"amdgpu.frame.scratch"(ptr addrspace(1) %p, i32 %a) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %a, ptr addrspace(5) %slot
  %back = load volatile i32, ptr addrspace(5) %slot
  store i32 %back, ptr addrspace(1) %p
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.frame.whole-wave"(ptr addrspace(4) inreg %from, ptr addrspace(1) %to) {
  %all = load <64 x i32>, ptr addrspace(4) %from
  store volatile i32 0, ptr addrspace(1) %to
  store <64 x i32> %all, ptr addrspace(1) %to
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define void @"amdgpu.call.inputs"(i32 %a) {
  call void @work(i32 %a)
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define i32 @"amdgpu.call.stack"(i32 %a) {
  call void @work(i32 %a)
  ret i32 %a
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define void @"amdgpu.call.way-back"(i32 %a) {
  call void @work(i32 %a)
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define amdgpu_kernel void @"amdgpu.frame.end"() {
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define i32 @"amdgpu.spill.lane"(i32 inreg %a) {
  call void @work(i32 0)
  ret i32 %a
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define i32 @"amdgpu.spill.memory"(i32 %a) {
  call void @work(i32 0)
  ret i32 %a
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @"amdgpu.work-item.alone"(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %x
  store i32 %x, ptr addrspace(1) %q
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define i32 @"amdgpu.call.kept-registers"(i32 %a) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %a)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done

done:
  ret i32 %a
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare void @work(i32)
define i32 @"amdgpu.frame.kept"(i32 %a) {
  call void @work(i32 %a)
  call void @work(i32 %a)
  ret i32 %a
}
