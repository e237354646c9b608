; flags: -mattr=+sse2
; Both truth values must be masked to one bit before one is chosen, or the upper bits of a byte reach the result.
define i8 @either(i1 %c, i8 %a, i8 %b) nounwind {
  %x = trunc i8 %a to i1
  %y = trunc i8 %b to i1
  %chosen = select i1 %c, i1 %x, i1 %y
  %byte = zext i1 %chosen to i8
  ret i8 %byte
}
