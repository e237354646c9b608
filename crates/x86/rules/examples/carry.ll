; -mattr=+sse2
define i1 @"x86.carry.of-sum"(i64 %a, i64 %b, ptr %p) {
  %sum = add i64 %a, %b
  %wrapped = icmp ult i64 %sum, %a
  store i64 %sum, ptr %p
  ret i1 %wrapped
}

; -mattr=+sse2
define i1 @"x86.carry.of-difference"(i64 %a, i64 %b, ptr %p) {
  %rest = sub i64 %a, %b
  %borrowed = icmp ult i64 %a, %b
  store i64 %rest, ptr %p
  ret i1 %borrowed
}

; -mattr=+sse2
define i1 @"x86.carry.chain"(i64 %a, i64 %b, i64 %x, i64 %y, ptr %p) {
  %in = icmp ult i64 %x, %y
  %part = add i64 %a, %b
  %first = icmp ult i64 %part, %a
  %one = zext i1 %in to i64
  %sum = add i64 %part, %one
  %second = icmp ult i64 %sum, %part
  store i64 %sum, ptr %p
  %out = or i1 %first, %second
  ret i1 %out
}

; -mattr=+sse2
define i64 @"x86.carry.add-both"(i64 %a, i64 %b, i64 %x, i64 %y) {
  %below = icmp ult i64 %x, %y
  %one = zext i1 %below to i64
  %part = add i64 %a, %b
  %sum = add i64 %part, %one
  ret i64 %sum
}

; -mattr=+sse2
define i32 @"x86.carry.count"(i32 %count, i8 %a) {
  %small = icmp ult i8 %a, 64
  %one = zext i1 %small to i32
  %more = add i32 %count, %one
  ret i32 %more
}

; -mattr=+sse2
define i32 @"x86.carry.mask"(i32 %a, i32 %b) {
  %below = icmp ult i32 %a, %b
  %mask = sext i1 %below to i32
  ret i32 %mask
}

; -mattr=+sse2
define i32 @"x86.carry.count-opposite"(i32 %count, i32 %a, i32 %b) {
  %reaches = icmp uge i32 %a, %b
  %one = zext i1 %reaches to i32
  %sum = add i32 %count, %one
  ret i32 %sum
}
