; A full 32-bit multiplication is slow on the GPU.
; Try 8, or mask %x to 24 bits first.
define i32 @times7(i32 %x) {
  %product = mul i32 %x, 7
  ret i32 %product
}
