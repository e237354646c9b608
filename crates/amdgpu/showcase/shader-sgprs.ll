; A shader's inreg arguments take s0 to s43. These
; fill all 44 of them: add one more, and see which
; argument is refused.
define amdgpu_gs i32 @last_of_44(<32 x i32> inreg %first, <8 x i32> inreg %next, <4 x i32> inreg %last) {
  %low = extractelement <32 x i32> %first, i32 0
  %high = extractelement <4 x i32> %last, i32 3
  %sum = add i32 %low, %high
  ret i32 %sum
}
