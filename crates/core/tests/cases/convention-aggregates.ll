; flags:
define { i32, double } @in_registers(double %x, i32 %n) nounwind {
  %first = insertvalue { i32, double } poison, i32 %n, 0
  %both = insertvalue { i32, double } %first, double %x, 1
  ret { i32, double } %both
}

define [4 x i64] @hidden_pointer(i64 %a) nounwind {
  %result = insertvalue [4 x i64] [i64 1, i64 2, i64 3, i64 4], i64 %a, 2
  ret [4 x i64] %result
}

define void @explicit_pointer(ptr sret(i64) %result, i64 %a) nounwind {
  store i64 %a, ptr %result
  ret void
}

define i64 @by_value(ptr byval([3 x i64]) align 8 %copy) nounwind {
  %last = getelementptr i64, ptr %copy, i64 2
  %value = load i64, ptr %last
  ret i64 %value
}
