; -mattr=+sse2
define i32 @"allocate.copy.overwritten"(i32 %a, i32 %b) {
  %xor = xor i32 %a, %b
  %and = and i32 %a, %b
  %mul = mul i32 %xor, %and
  ret i32 %mul
}

; -mattr=+sse2 --registers 3
define i32 @"allocate.limit"(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %difference = sub i32 %a, %b
  %both = and i32 %a, %b
  %product = mul i32 %sum, %difference
  %mixed = xor i32 %product, %both
  ret i32 %mixed
}

; -mattr=+sse2
define i32 @"allocate.hints"(i32 %a, i32 %b, i32 %c) {
  %mul = mul i32 %b, %c
  %shl = shl i32 %a, %mul
  ret i32 %shl
}

; -mattr=+sse2
define i32 @"allocate.copy.fixed"(i32 %a, i32 %n) {
  %shl = shl i32 %a, %n
  ret i32 %shl
}

; -mattr=+sse2
declare void @clobber()
define i32 @"allocate.copy.displaced"(i32 %a) {
  call void @clobber()
  ret i32 %a
}

; -mattr=+sse2
define i32 @"allocate.copy.edge"(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %a, %entry ], [ %y, %loop ]
  %y = phi i32 [ %b, %entry ], [ %x, %loop ]
  %less = icmp slt i32 %x, %y
  br i1 %less, label %loop, label %done
done:
  ret i32 %x
}

; -mattr=+sse2
declare void @before_spill()
define float @"allocate.spill"(float %a) {
  call void @before_spill()
  ret float %a
}

; -mattr=+sse2
declare void @before_reload()
define float @"allocate.reload"(float %a) {
  call void @before_reload()
  ret float %a
}

; -mattr=+sse2
define void @"allocate.repeat"(ptr %p, ptr %q) {
  store volatile <4 x float> zeroinitializer, ptr %q
  %sixteen_registers = load volatile <64 x float>, ptr %p
  store volatile <64 x float> %sixteen_registers, ptr %q
  store volatile <4 x float> zeroinitializer, ptr %p
  ret void
}

; -mattr=+sse2
declare float @produce()
define float @"allocate.fold-reload"(float %a) {
  %b = call float @produce()
  %difference = fsub float %b, %a
  ret float %difference
}

; -mattr=+sse2
define i32 @"allocate.constant.again"(ptr %p, i32 %n) {
entry:
  %some = icmp sgt i32 %n, 0
  br i1 %some, label %start, label %done
start:
  store i32 %n, ptr %p
  br label %loop
loop:
  %sum = phi i32 [ 0, %start ], [ %next, %loop ]
  %v = load volatile i32, ptr %p
  %next = add i32 %sum, %v
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ 0, %entry ], [ %next, %loop ]
  ret i32 %result
}
