; flags: --target gfx900
; flags: --target tonga
@lds = internal addrspace(3) global i32 poison

define amdgpu_gs void @too_many(<40 x i32> inreg %a, <4 x i32> inreg %b, i32 inreg %c) {
  ret void
}

define amdgpu_ps float @irreducible(i1 %a, i1 %b) {
  br i1 %a, label %left, label %right
left:
  br i1 %b, label %right, label %done
right:
  br i1 %b, label %left, label %done
done:
  ret float 0.0
}

define amdgpu_ps float @global_memory(ptr addrspace(1) inreg %p) {
  %x = load float, ptr addrspace(1) %p
  ret float %x
}

define amdgpu_ps float @sum_without_carry(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %bits = bitcast i32 %sum to float
  ret float %bits
}
