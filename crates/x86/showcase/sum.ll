; The sum of %n numbers. The address and the load
; both end up inside the add.
define i32 @sum(ptr %numbers, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %address = getelementptr i32, ptr %numbers, i64 %i
  %number = load i32, ptr %address
  %more = add i32 %total, %number
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret i32 %more
}
