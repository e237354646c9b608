; flags: --target hexagon
; The load may read what was stored, so it waits. The one after it cannot.
define i32 @aliasing(ptr %p, ptr %q, i32 %a) nounwind {
  store i32 %a, ptr %p
  %x = load i32, ptr %q
  %next = getelementptr i32, ptr %p, i32 1
  %y = load i32, ptr %next
  %sum = add i32 %x, %y
  ret i32 %sum
}

define <4 x i8> @bytes_shifted(ptr %p) nounwind {
  %v = load <4 x i8>, ptr %p, align 2
  %r = shl <4 x i8> %v, splat (i8 3)
  ret <4 x i8> %r
}

define void @counted(ptr %p, i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 0, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; With %n at 0 this has 2^32 rounds, which the core cannot count.
define void @may_wrap(ptr %p, i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  store volatile i32 0, ptr %p
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @either_side(ptr %p, i32 %a) nounwind {
  %is_positive = icmp sgt i32 %a, 0
  br i1 %is_positive, label %then, label %else
then:
  %loaded = load i32, ptr %p
  br label %done
else:
  store i32 %a, ptr %p
  br label %done
done:
  %r = phi i32 [ %loaded, %then ], [ 0, %else ]
  ret i32 %r
}
