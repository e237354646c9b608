; flags: --target hexagon
declare void @take(ptr, ptr)

define i32 @saves(i32 %kept) {
  call void @take(ptr null, ptr null)
  ret i32 %kept
}

; Neither r29 nor r30 can reach the aligned local, so r27 does.
define void @aligned_and_growing(i32 %n) nounwind {
  %fixed = alloca i32, align 64
  %grown = alloca i8, i32 %n
  call void @take(ptr %fixed, ptr %grown)
  ret void
}

; The offset of a store of a constant takes no extender.
define void @far_slot() nounwind {
  %near = alloca [20000 x i8]
  %far = alloca [20001 x i8], align 4
  store i32 7, ptr %far
  call void @take(ptr %near, ptr %far)
  ret void
}
