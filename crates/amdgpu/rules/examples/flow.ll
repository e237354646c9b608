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

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.shape.one-exit"(i32 %a, ptr addrspace(1) %p) {
  %c = icmp eq i32 %a, 0
  br i1 %c, label %early, label %late

early:
  ret i32 1

late:
  store i32 %a, ptr addrspace(1) %p
  ret i32 2
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.shape.edge"(i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.shape.one-way-in"(i32 %a, i1 %c) {
entry:
  br i1 %c, label %double, label %loop

double:
  %twice = shl i32 %a, 1
  br label %loop

loop:
  %x = phi i32 [ %a, %entry ], [ %twice, %double ], [ %r, %loop ]
  %r = lshr i32 %x, 3
  %more = icmp ugt i32 %r, 9
  br i1 %more, label %loop, label %done

done:
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.shape.one-way-back"(i32 %a) {
entry:
  br label %loop

loop:
  %x = phi i32 [ %a, %entry ], [ %half, %loop ], [ %less, %small ]
  %half = lshr i32 %x, 1
  %large = icmp ugt i32 %x, 100
  br i1 %large, label %loop, label %small

small:
  %less = sub i32 %x, 7
  %more = icmp sgt i32 %less, 0
  br i1 %more, label %loop, label %done

done:
  ret i32 %less
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.shape.endless"(i32 %a, ptr addrspace(1) %p) {
entry:
  %c = icmp eq i32 %a, 123456789
  br i1 %c, label %forever, label %done

forever:
  store volatile i32 1, ptr addrspace(1) %p
  br label %forever

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.shape.order"(i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %then, label %done

done:
  ret void

then:
  store i32 1, ptr addrspace(1) %p
  br label %done
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i64 @"amdgpu.phi.halves"(i64 %a, i1 %c) {
entry:
  br i1 %c, label %then, label %done

then:
  %next = add i64 %a, 1
  br label %done

done:
  %r = phi i64 [ %a, %entry ], [ %next, %then ]
  ret i64 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.phi.mask"(i32 %a, i32 %b) {
entry:
  %first = icmp ult i32 %a, 8
  br i1 %first, label %then, label %done

then:
  %second = icmp ult i32 %b, 8
  br label %done

done:
  %both = phi i1 [ false, %entry ], [ %second, %then ]
  %r = select i1 %both, i32 %a, i32 %b
  ret i32 %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define void @"amdgpu.exec.no-turn"(i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.exec.no-branch"(i32 %a, i1 %c) {
entry:
  br i1 %c, label %then, label %done

then:
  br label %done

done:
  ret i32 %a
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define float @"amdgpu.uniform.float"(float inreg %a, float inreg %b) {
  %r = fadd float %a, %b
  ret float %r
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.reuse"(i32 %a, i32 %b) {
  %first = mul i32 %a, %b
  %c = icmp slt i32 %first, 0
  br i1 %c, label %then, label %done

then:
  %again = mul i32 %a, %b
  %r = sub i32 %a, %again
  ret i32 %r

done:
  ret i32 %b
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @"amdgpu.exec.no-rejoin"(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %done

then:
  store i32 1, ptr addrspace(1) %p
  br label %done

done:
  ret void
}

; -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
define i32 @"amdgpu.loop.hoist"(i32 %a, i16 %n) {
entry:
  %m = zext i16 %n to i32
  br label %loop

loop:
  %x = phi i32 [ %a, %entry ], [ %q, %loop ]
  %d = add i32 %m, 2
  %q = udiv i32 %x, %d
  %again = icmp ugt i32 %q, 100
  br i1 %again, label %loop, label %done

done:
  ret i32 %q
}
