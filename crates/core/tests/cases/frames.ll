; flags:
declare void @fill(ptr)

define void @red_zone() {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  ret void
}

define void @no_red_zone() noredzone {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  ret void
}

define void @over_aligned() {
  %slot = alloca [8 x i8], align 64
  call void @fill(ptr %slot)
  ret void
}

define void @dynamic(i64 %count) {
  %slots = alloca i32, i64 %count
  call void @fill(ptr %slots)
  ret void
}
