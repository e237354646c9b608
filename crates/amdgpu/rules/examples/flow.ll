; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.uniform.scalar"(i32 inreg %a, i32 inreg %b) {
  %r = add i32 %a, %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.branch.uniform"(i32 inreg %a, ptr addrspace(1) %p) {
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.branch.divergent"(i32 %a, ptr addrspace(1) %p) {
  %c = icmp eq i32 %a, 0
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.exec.save"(i32 %a, ptr addrspace(1) %p) {
  %c = icmp ult i32 %a, 8
  br i1 %c, label %then, label %done

then:
  store i32 %a, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.exec.wait"(i32 %a, ptr addrspace(1) %p) {
  %c = icmp ult i32 %a, 8
  br i1 %c, label %then, label %else

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

else:
  store i16 2, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.exec.narrow"(i32 %a) {
entry:
  br label %loop

loop:
  %x = phi i32 [ %a, %entry ], [ %r, %loop ]
  %r = lshr i32 %x, 3
  %more = icmp ugt i32 %r, 9
  br i1 %more, label %loop, label %done

done:
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.exec.gather"(i1 %c, ptr addrspace(1) %p) {
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.exec.skip"(i1 %c, ptr addrspace(1) %p) {
  br i1 %c, label %done, label %else

else:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.exec.no-skip"(i32 %a, i32 %b) {
entry:
  %c = icmp ult i32 %a, %b
  br i1 %c, label %then, label %done

then:
  %product = mul i32 %a, %b
  br label %done

done:
  %r = phi i32 [ %a, %entry ], [ %product, %then ]
  ret i32 %r
}
