; -mattr=+sse2
define void @"layout.jump"(ptr %p) {
  br label %loop
loop:
  store volatile i32 0, ptr %p
  br label %loop
}

; -mattr=+sse2
define void @"layout.invert"(i1 %c, ptr %p) {
  br i1 %c, label %write, label %done
write:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}

; -mattr=+sse2
define void @"layout.skip-empty"(i1 %c, ptr %p) {
  br i1 %c, label %write, label %idle
write:
  store i32 0, ptr %p
  br label %done
idle:
  br label %done
done:
  ret void
}

; -mattr=+sse2
define void @"layout.order"(ptr %p) {
  br label %first
second:
  store volatile i32 2, ptr %p
  ret void
first:
  store volatile i32 1, ptr %p
  br label %second
}

; -mattr=+sse2
define void @"layout.branch"(i32 %n, ptr %p) {
  %some = icmp sgt i32 %n, 0
  br i1 %some, label %write, label %done
write:
  store i32 %n, ptr %p
  br label %done
done:
  ret void
}
