; flags: -mtriple=x86_64--
; What would be called wrongly is refused.
define void @saves_all() "no_caller_saved_registers" {
  ret void
}

define <16 x i32> @in_zmm(<16 x i32> %v) "target-features"="+avx512f" {
  ret <16 x i32> %v
}

define void @protected() sspstrong nounwind {
  ret void
}

@chosen = ifunc void (), ptr @protected
