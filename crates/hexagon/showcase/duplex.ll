; Up to four instructions run as one packet, and two
; small ones can share a word. Try an offset of 64,
; which is past what a sub-instruction can hold.
define i32 @step(ptr %node, i32 %count) nounwind {
  %field = getelementptr i8, ptr %node, i32 4
  %value = load i32, ptr %field
  %next = add i32 %count, 1
  %product = mul i32 %value, %next
  ret i32 %product
}
