define i32 @place(i32 %a) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group = call i32 @llvm.amdgcn.workgroup.id.z()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  %xy = mul i32 %x, %y
  %both = xor i32 %group, %count
  %sum = add i32 %xy, %both
  %r = sub i32 %sum, %a
  ret i32 %r
}

; It has a frame of its own, and a value that outlives its call.
define i32 @recurse(i32 %n) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %n, ptr addrspace(5) %slot
  %low = and i32 %n, 3
  %is_done = icmp eq i32 %low, 0
  br i1 %is_done, label %done, label %deeper
deeper:
  %less = add i32 %n, -1
  %inner = call i32 @recurse(i32 %less)
  %placed = call i32 @place(i32 %inner)
  %again = load volatile i32, ptr addrspace(5) %slot
  %sum = add i32 %placed, %again
  %product = mul i32 %sum, %n
  br label %done
done:
  %r = phi i32 [ 1, %0 ], [ %product, %deeper ]
  ret i32 %r
}

define [40 x i32] @on_stack(<32 x i32> %many, i64 %last, ptr addrspace(5) byval([3 x i32]) %copy) {
  %a = extractelement <32 x i32> %many, i32 31
  %b = trunc i64 %last to i32
  %c = load i32, ptr addrspace(5) %copy
  store i32 0, ptr addrspace(5) %copy
  %ab = xor i32 %a, %b
  %abc = add i32 %ab, %c
  %r = insertvalue [40 x i32] zeroinitializer, i32 %abc, 39
  ret [40 x i32] %r
}

define i32 @passes_much(i32 %a, i64 %b) {
  %own = alloca [3 x i32], addrspace(5)
  store [3 x i32] [i32 5, i32 6, i32 7], ptr addrspace(5) %own
  %many = insertelement <32 x i32> zeroinitializer, i32 %a, i32 31
  %all = call [40 x i32] @on_stack(<32 x i32> %many, i64 %b, ptr addrspace(5) byval([3 x i32]) %own)
  %last = extractvalue [40 x i32] %all, 39
  %kept = load i32, ptr addrspace(5) %own
  %r = mul i32 %last, %kept
  ret i32 %r
}

define void @through_flat(ptr %p, <2 x half> %value) {
  store <2 x half> %value, ptr %p
  ret void
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %a, i1 %which) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  call void @through_flat(ptr %flat, <2 x half> <half 1.0, half 2.0>)
  %stored = load i32, ptr addrspace(5) %slot
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %callee = select i1 %which, ptr @recurse, ptr @place
  %first = call i32 %callee(i32 %x)
  %wide = zext i32 %stored to i64
  %second = call i32 @passes_much(i32 %first, i64 %wide)
  %r = add i32 %second, %a
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %r, ptr addrspace(1) %own
  ret void
}

; More values than callees keep registers outlive the calls of a loop, and the last call is a jump.
define i32 @keeps(i32 %a, i32 inreg %b, ptr addrspace(1) %p) {
entry:
  %many = load volatile <24 x i32>, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %b, %entry ], [ %more, %loop ]
  %got = call i32 @recurse(i32 %a)
  %more = add i32 %sum, %got
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done
done:
  store <24 x i32> %many, ptr addrspace(1) %p
  %r = tail call i32 @place(i32 %more)
  ret i32 %r
}

define i32 @last_two(<31 x i32> %many, i32 %a, i32 %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @swaps_on_stack(<31 x i32> %many, i32 %a, i32 %b) {
  %r = musttail call i32 @last_two(<31 x i32> %many, i32 %b, i32 %a)
  ret i32 %r
}

; Lanes may end in either place, so neither call is a jump.
define i32 @two_ends(i32 %a) {
  %is_small = icmp ult i32 %a, 100
  br i1 %is_small, label %small, label %large
small:
  %placed = tail call i32 @place(i32 %a)
  ret i32 %placed
large:
  %deep = tail call i32 @recurse(i32 %a)
  ret i32 %deep
}

; The way out that the endless loop is given passes neither %b nor the call.
define i32 @may_spin(i32 %a, ptr addrspace(1) %p) {
  %is_stuck = icmp eq i32 %a, 123456
  br i1 %is_stuck, label %spin, label %go
spin:
  store volatile i32 1, ptr addrspace(1) %p
  br label %spin
go:
  %b = add i32 %a, 1
  store i32 %b, ptr addrspace(1) %p
  br label %last
last:
  %r = tail call i32 @recurse(i32 %b)
  ret i32 %r
}
