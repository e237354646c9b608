; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.hardware"(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = phi ptr [ %p, %entry ], [ %on, %loop ]
  store i32 %i, ptr %q
  %on = getelementptr i32, ptr %q, i32 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.post-increment"(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = phi ptr [ %p, %entry ], [ %on, %loop ]
  store i32 %i, ptr %q
  %on = getelementptr i32, ptr %q, i32 1
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.schedule.interleave"(i32 %a, i32 %b) {
  %x = mul i32 %a, %a
  %y = mul i32 %x, %x
  %v = mul i32 %b, %b
  %w = mul i32 %v, %v
  %r = sub i32 %y, %w
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.allocate.short"(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.frame.allocate"() {
  call void @take(ptr null)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define i32 @"hexagon.frame.save"(i32 %a) {
  call void @take(ptr null)
  ret i32 %a
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.frame.align"() {
  %s = alloca i32, align 64
  call void @take(ptr %s)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.runtime.tail"(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.copy.retarget"(i32 %a, i32 %b) {
  %x = mul i32 %a, %b
  %w = zext i32 %x to i64
  %r = shl i64 %w, 32
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.copy.forward"(i32 %a, ptr %f) {
  %more = add i32 %a, 1
  %r = call i32 %f(i32 %more)
  %sum = add i32 %r, %a
  ret i32 %sum
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.unread"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %y = ashr i32 %square, 4
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define { i32, i32 } @"hexagon.combine"() {
  ret { i32, i32 } { i32 1, i32 2 }
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.predicate"(ptr %p, i32 %a) {
  %x = icmp sgt i32 %a, 0
  br i1 %x, label %then, label %done
then:
  store i32 %a, ptr %p
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.packet.new-predicate"(ptr %p, i32 %a) {
  %x = icmp sgt i32 %a, 0
  br i1 %x, label %then, label %done
then:
  store i32 %a, ptr %p
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.return.repeat"(i32 %a, i32 %b) {
  %x = icmp sgt i32 %a, %b
  br i1 %x, label %then, label %else
then:
  call void @take(ptr null)
  br label %done
else:
  call void @take(ptr @take)
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.packet.fill"(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.duplex.form"(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.packet.new-value"(ptr %p, i32 %a) {
  %m = mul i32 %a, %a
  store i32 %m, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define i32 @"hexagon.packet.old-stack"(i32 %a) {
  call void @take(ptr null)
  ret i32 %a
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.jump.new-value"(ptr %p) {
  %v = load i32, ptr %p
  %w = mul i32 %v, %v
  %x = icmp sgt i32 %w, 3
  br i1 %x, label %then, label %else
then:
  call void @take(ptr null)
  ret void
else:
  call void @take(ptr @take)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.compound.form"(i32 %a, i32 %b) {
  %x = icmp sgt i32 %a, %b
  br i1 %x, label %then, label %else
then:
  call void @take(ptr null)
  ret void
else:
  call void @take(ptr @take)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.after-calls"(ptr %p, i32 %n, i32 %a, i32 %b) {
entry:
  %share = udiv i32 %a, %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %share, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.nop"(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  fence seq_cst
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.label.far"(ptr %p, i32 %n) {
entry:
  store <32 x i64> zeroinitializer, ptr %p, align 8
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.store.far"() {
  %first = alloca [64 x i32]
  %second = alloca [64 x i32]
  store i32 1, ptr %second
  call void @take(ptr %first)
  call void @take(ptr %second)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.blocks.join"(ptr %p, i32 %a) {
entry:
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %clear, label %done
clear:
  store i32 0, ptr %p
  br label %done
done:
  %r = add i32 %a, 1
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.copy.words"(i64 %a, i64 %b) {
  ret i64 %b
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define i32 @"hexagon.copy.scratch"(ptr %p, i32 %a, i32 %b) {
entry:
  %is_less = icmp slt i32 %a, %b
  br label %next
next:
  call void @take(ptr %p)
  %r = select i1 %is_less, i32 3, i32 4
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.extender"(i32 %a) {
  %r = add i32 %a, 100000
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.predicate.condition"(ptr %p, i32 %a) {
entry:
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %then, label %done
then:
  store i32 %a, ptr %p
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.jump.conditional"(ptr %p, i32 %a) {
entry:
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %then, label %done
then:
  call void @take(ptr %p)
  br label %done
done:
  call void @take(ptr null)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.end"(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon
define i32 @"hexagon.packet.stall"(i32 %a, i32 %b, i32 %c, float %x, float %y, ptr %out) {
  %sum = fadd float %x, %y
  store float %sum, ptr %out
  %bits = bitcast float %sum to i32
  %flipped = xor i32 %bits, 5
  %first = sub i32 %a, %b
  %second = udiv i32 %first, 4
  %third = sub i32 %c, %second
  %fourth = call i32 @llvm.bswap.i32(i32 %third)
  %result = sub i32 %fourth, %flipped
  ret i32 %result
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select.conditional"(i32 %a, i32 %b, i32 %c) {
  %is_less = icmp slt i32 %a, %b
  %sum = add i32 %a, %c
  %chosen = select i1 %is_less, i32 %sum, i32 %a
  ret i32 %chosen
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.read-word"(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  ret i64 %product
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.pair.change-word"(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  ret i64 %product
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.pointer"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.hoist"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %y = xor i32 %x, 100000
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.plan"(ptr %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.pipeline"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %y = ashr i32 %square, 4
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.pipeline.stage"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %y = ashr i32 %square, 4
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.pipeline.short"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %y = ashr i32 %square, 4
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.loop.copy"(ptr noalias %d, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi i32 [ 0, %entry ], [ %x, %loop ]
  %from = getelementptr i32, ptr %a, i32 %i
  %x = load i32, ptr %from
  %y = sub i32 %x, %old
  %to = getelementptr i32, ptr %d, i32 %i
  store i32 %y, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
