; -mattr=+sse2
define i32 @"schedule.when-needed"(i32 %a, i32 %b, i32 %c, i32 %d) {
  %early = xor i32 %a, %b
  %late = or i32 %c, %d
  %difference = sub i32 %late, %early
  ret i32 %difference
}

; -mattr=+sse2
define i32 @"schedule.hungriest-first"(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f) {
  %small = xor i32 %a, %b
  %left = or i32 %c, %d
  %right = and i32 %e, %f
  %large = mul i32 %left, %right
  %difference = sub i32 %small, %large
  ret i32 %difference
}

; -mattr=+sse2
define i32 @"schedule.reader-first"(i32 %a, i32 %b) {
  %flipped = xor i32 %a, %b
  %scaled = mul i32 %a, 1000
  %difference = sub i32 %flipped, %scaled
  ret i32 %difference
}

; -mattr=+sse2
declare void @pause()
define i32 @"schedule.before-call"(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  call void @pause()
  ret i32 %product
}

; -mattr=+sse2
define i32 @"schedule.flags.at-once"(i32 %a, i32 %b, ptr %p) {
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue { i32, i1 } %pair, 0
  %carry = extractvalue { i32, i1 } %pair, 1
  store i32 %sum, ptr %p
  %wide = zext i1 %carry to i32
  ret i32 %wide
}

; -mattr=+sse2
define i32 @"schedule.flags.again"(i32 %a, i32 %b, i32 %c, i32 %d) {
  %less = icmp slt i32 %a, %b
  %first = select i1 %less, i32 %c, i32 %d
  %changed = xor i32 %first, %a
  %second = select i1 %less, i32 %changed, i32 %d
  ret i32 %second
}

; -mattr=+sse2
define i32 @"schedule.constant"(i1 %c, i32 %a) {
  %chosen = select i1 %c, i32 %a, i32 42
  ret i32 %chosen
}
