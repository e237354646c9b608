; -mattr=+sse2
define i32 @"x86.peephole.lea"(i32 %a, i32 %b) {
  %add = add i32 %a, %b
  ret i32 %add
}

; -mattr=+sse2
define i32 @"x86.peephole.zero"() {
  ret i32 0
}

; -mattr=+sse2
define void @"x86.peephole.test"(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mattr=+sse2
define void @"x86.peephole.jump-target"(ptr %next) {
  tail call void %next()
  ret void
}

; -mattr=+sse2
declare i32 @step(ptr)
define i32 @"x86.peephole.copy-back"(ptr %p, i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %early, label %work

early:
  ret i32 0

work:
  %code = call i32 @step(ptr %p)
  store i32 %code, ptr %p
  ret i32 %code
}
