; flags: -mattr=+sse2
; %early is read after the second return, so %late may not take its spill slot.
declare i32 @mark() returns_twice
declare void @jump_back()

define double @resume(ptr %p) nounwind {
  %early = load volatile double, ptr %p
  %status = call i32 @mark()
  %is_second = icmp ne i32 %status, 0
  br i1 %is_second, label %second, label %first
second:
  ret double %early
first:
  %late = load volatile double, ptr %p
  call void @jump_back()
  ret double %late
}
