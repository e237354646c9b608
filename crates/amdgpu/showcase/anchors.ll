; No offset field holds these constants, but one
; 64-bit add can serve two loads. The width of the
; field decides which two: compare gfx1010 with
; gfx1100.
define i32 @three_loads(ptr addrspace(1) %base) {
  %p = getelementptr i8, ptr addrspace(1) %base, i64 9000
  %a = load i32, ptr addrspace(1) %p
  %q = getelementptr i8, ptr addrspace(1) %base, i64 7500
  %b = load i32, ptr addrspace(1) %q
  %r = getelementptr i8, ptr addrspace(1) %base, i64 12000
  %c = load i32, ptr addrspace(1) %r
  %two = add i32 %a, %b
  %three = add i32 %two, %c
  ret i32 %three
}
