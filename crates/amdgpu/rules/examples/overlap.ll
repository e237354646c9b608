; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"schedule.start-early"(ptr addrspace(1) %p, i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  %loaded = load i32, ptr addrspace(1) %p
  %difference = sub i32 %product, %loaded
  ret i32 %difference
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.schedule.together"(ptr addrspace(1) %table, ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %i = load i32, ptr addrspace(1) %p
  %j = load i32, ptr addrspace(1) %q
  %at.i = getelementptr i32, ptr addrspace(1) %table, i32 %i
  %at.j = getelementptr i32, ptr addrspace(1) %table, i32 %j
  %x = load i32, ptr addrspace(1) %at.i
  %y = load i32, ptr addrspace(1) %at.j
  %difference = sub i32 %x, %y
  ret i32 %difference
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.vector.reduce.add.v24i32(<24 x i32>)
define i32 @"amdgpu.schedule.free-registers"(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %values = load <24 x i32>, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %q
  %sum = call i32 @llvm.vector.reduce.add.v24i32(<24 x i32> %values)
  ret i32 %sum
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @"amdgpu.allocate.tight"(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load <16 x i32>, ptr addrspace(1) %p
  %y = load <16 x i32>, ptr addrspace(1) %q
  %products = mul <16 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
  ret i32 %sum
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define <4 x float> @"amdgpu.schedule.as-written"(ptr addrspace(1) %p, <4 x float> %s0) {
  %at0 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 0
  %v0 = load <4 x float>, ptr addrspace(1) %at0
  %s1 = fadd <4 x float> %s0, %v0
  %at1 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 1
  %v1 = load <4 x float>, ptr addrspace(1) %at1
  %s2 = fadd <4 x float> %s1, %v1
  %at2 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 2
  %v2 = load <4 x float>, ptr addrspace(1) %at2
  %s3 = fadd <4 x float> %s2, %v2
  %at3 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 3
  %v3 = load <4 x float>, ptr addrspace(1) %at3
  %s4 = fadd <4 x float> %s3, %v3
  %at4 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 4
  %v4 = load <4 x float>, ptr addrspace(1) %at4
  %s5 = fadd <4 x float> %s4, %v4
  %at5 = getelementptr <4 x float>, ptr addrspace(1) %p, i32 5
  %v5 = load <4 x float>, ptr addrspace(1) %at5
  %s6 = fadd <4 x float> %s5, %v5
  %at = getelementptr i32, ptr addrspace(1) %p, i32 99
  store i32 0, ptr addrspace(1) %at
  ret <4 x float> %s6
}
