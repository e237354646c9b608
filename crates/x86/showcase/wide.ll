; No register holds 128 bits, so each value is two
; halves, joined by a carry. Try mul, or i96.
define i128 @wide(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}
