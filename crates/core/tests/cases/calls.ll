; flags:
declare i32 @print(ptr, ...)
declare void @eight(i64, i64, i64, i64, i64, i64, i64, i64)

define void @variadic(ptr %format, double %x) nounwind {
  call i32 (ptr, ...) @print(ptr %format, double %x)
  ret void
}

define void @stack_arguments(i64 %a) nounwind {
  call void @eight(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 %a, i64 8)
  ret void
}

define i32 @indirect_tail(ptr %callee, i32 %a) nounwind {
  %result = tail call i32 %callee(i32 %a)
  ret i32 %result
}
