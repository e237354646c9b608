; flags:
; Each fault costs only its own function.
define i32 @misspelt(i32 %a) {
  %sum = addd i32 %a, 1
  ret i32 %sum
}

define i32 @first_good(i32 %a) nounwind {
  ret i32 %a
}

define i32 @unknown_value() {
  ret i32 %nowhere
}

define i32 @used_too_early(i32 %a) {
  %first = add i32 %second, 1
  %second = add i32 %a, 1
  ret i32 %first
}

define void @foreign_intrinsic() {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

define void @last_good() nounwind {
  ret void
}
