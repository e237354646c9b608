; flags:
define signext i8 @extended_result(i32 %a) nounwind {
  %low = trunc i32 %a to i8
  ret i8 %low
}

define i32 @odd_width(i17 %a) nounwind {
  %wide = sext i17 %a to i32
  ret i32 %wide
}

; One register is left, so the i128 goes to the stack whole.
define i128 @wide_on_the_stack(i64, i64, i64, i64, i64, i128 %wide) nounwind {
  ret i128 %wide
}

define i192 @three_registers(i192 %a) nounwind {
  ret i192 %a
}
