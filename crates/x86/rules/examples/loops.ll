; -mattr=+sse2
define i32 @"x86.or.disjoint"(ptr %p, i64 %even) {
  %odd = or disjoint i64 %even, 1
  %at = getelementptr i32, ptr %p, i64 %odd
  %value = load i32, ptr %at
  ret i32 %value
}

; -mattr=+sse2
define i32 @"x86.index.constant-last"(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %index = sext i32 %next to i64
  %at = getelementptr i32, ptr %p, i64 %index
  %value = load i32, ptr %at
  ret i32 %value
}

; -mattr=+sse2
define void @"x86.loop.twin-counter"(ptr %p, i64 %first) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i64 [ %first, %entry ], [ %j.next, %loop ]
  %at = getelementptr i8, ptr %p, i64 %j
  store i8 1, ptr %at
  %j.next = add i64 %j, 1
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; -mattr=+sse2
define void @"x86.loop.constant"(ptr %p) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %old = load float, ptr %at
  %new = fmul float %old, 3.0
  store float %new, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; -mattr=+sse2
define void @"x86.loop.line"(ptr %p) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %old = load float, ptr %at
  %new = fmul float %old, 3.0
  store float %new, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; -mattr=+sse2
define void @"x86.loop.false-dependence"(ptr %p) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %number = sitofp i64 %i to float
  %at = getelementptr float, ptr %p, i64 %i
  store float %number, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; -mattr=+sse2
define void @"x86.loop.copies-first"(ptr %p) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %value, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  store i32 %before, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret void
}

; -mattr=+sse2
define i64 @"x86.choice.predicted"(ptr %p, i32 %key) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %node = phi i64 [ 0, %entry ], [ %child, %loop ]
  %place = and i64 %node, 15
  %at = getelementptr i32, ptr %p, i64 %place
  %value = load i32, ptr %at
  %below = icmp slt i32 %value, %key
  %right = add i64 %node, 3
  %child = select i1 %below, i64 %right, i64 %i
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop

exit:
  ret i64 %child
}

; -mattr=+sse2
define double @"x86.choice.branch"(i32 %i, i32 %n, double %a) {
  %below = icmp slt i32 %i, %n
  %result = select i1 %below, double %a, double 1.5
  ret double %result
}

; -mattr=+sse2
define double @"x86.choice.way"(i32 %i, i32 %n, double %a) {
  %below = icmp slt i32 %i, %n
  %result = select i1 %below, double %a, double 1.5
  ret double %result
}
