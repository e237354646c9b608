; flags:
define double @scalar(double %x) nounwind {
  %scaled = fmul double %x, 2.5
  %shifted = fadd double %scaled, 2.5
  ret double %shifted
}

define <4 x i32> @vector(<4 x i32> %a) nounwind {
  %sum = add <4 x i32> %a, <i32 1, i32 -2, i32 3, i32 -4>
  ret <4 x i32> %sum
}
