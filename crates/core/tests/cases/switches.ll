; flags:
define i32 @few(i8 %a) nounwind {
entry:
  switch i8 %a, label %done [ i8 0, label %zero  i8 -1, label %ones ]
zero:
  br label %done
ones:
  br label %done
done:
  %result = phi i32 [ 10, %entry ], [ 20, %zero ], [ 30, %ones ]
  ret i32 %result
}

define i32 @many(i32 %a) nounwind {
  switch i32 %a, label %other [
    i32 -500, label %even  i32 -7, label %odd  i32 2, label %even  i32 91, label %odd
    i32 300, label %even  i32 1001, label %odd  i32 70000, label %even
  ]
even:
  ret i32 2
odd:
  ret i32 1
other:
  ret i32 0
}
