; Each of 256 threads takes a dot product, and hands it to the thread opposite.
@tile = internal addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @dots(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %a,
                                ptr addrspace(1) noalias %b) "amdgpu-flat-work-group-size"="256,256" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at.a = getelementptr <16 x i32>, ptr addrspace(1) %a, i32 %id
  %at.b = getelementptr <16 x i32>, ptr addrspace(1) %b, i32 %id
  %x = load <16 x i32>, ptr addrspace(1) %at.a, align 4
  %y = load <16 x i32>, ptr addrspace(1) %at.b, align 4
  %products = mul <16 x i32> %x, %y
  %dot = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  store i32 %dot, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %opposite = sub i32 255, %id
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %opposite
  %handed = load i32, ptr addrspace(3) %other
  %at.out = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %handed, ptr addrspace(1) %at.out
  ret void
}
