; Dividing takes tens of cycles, and multiplying
; three. Try 7, which needs one more bit, and 8,
; which needs only a shift.
define i32 @tenth(i32 %n) {
  %q = udiv i32 %n, 10
  ret i32 %q
}
