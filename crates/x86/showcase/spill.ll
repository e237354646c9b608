; A call may change every vector register, and %x is
; needed after it. Try i32 for float.
declare float @other(float)

define float @across(float %x) nounwind {
  %y = call float @other(float %x)
  %quotient = fdiv float %x, %y
  ret float %quotient
}
