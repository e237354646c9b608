; The product of an array, four numbers at a time.
define i64 @product(ptr %start, i32 %rounds) {
entry:
  br label %loop

loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %left = phi i32 [ %rounds, %entry ], [ %fewer, %loop ]
  %so.far = phi i64 [ 1, %entry ], [ %p4, %loop ]
  %at.b = getelementptr i64, ptr %at, i64 1
  %at.c = getelementptr i64, ptr %at, i64 2
  %at.d = getelementptr i64, ptr %at, i64 3
  %a = load i64, ptr %at
  %b = load i64, ptr %at.b
  %c = load i64, ptr %at.c
  %d = load i64, ptr %at.d
  %p1 = mul i64 %so.far, %a
  %p2 = mul i64 %p1, %b
  %p3 = mul i64 %p2, %c
  %p4 = mul i64 %p3, %d
  %next = getelementptr i64, ptr %at, i64 4
  %fewer = add i32 %left, -1
  %more = icmp sgt i32 %fewer, 0
  br i1 %more, label %loop, label %done

done:
  ret i64 %p4
}
