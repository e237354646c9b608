; %scale is the same in every lane, and stays
; scalar. The test is not, so the store runs with
; some lanes switched off in exec.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @scale_some(ptr addrspace(1) %out, i32 %count, i32 %factor) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %scale = mul i32 %factor, %count
  %inside = icmp ult i32 %id, %count
  br i1 %inside, label %work, label %done

work:
  %value = mul i32 %id, %scale
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %place
  br label %done

done:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

declare void @llvm.amdgcn.s.barrier()
