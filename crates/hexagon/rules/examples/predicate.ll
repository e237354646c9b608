; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare.narrow"(i8 %a, i8 %b) {
  %r = icmp sgt i8 %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.promote.compare"(i8 %a, i8 %b) {
  %r = icmp slt i8 %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.test.bit"(i32 %a) {
  %m = and i32 %a, 1024
  %r = icmp ne i32 %m, 0
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.test.mask.constant"(i32 %a) {
  %m = and i32 %a, 7
  %r = icmp ne i32 %m, 0
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.test.mask"(i32 %a, i32 %b) {
  %m = and i32 %a, %b
  %r = icmp eq i32 %m, 0
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare.constant"(i32 %a) {
  %r = icmp slt i32 %a, 10
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare"(i32 %a, i32 %b) {
  %r = icmp uge i32 %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare.wide"(i64 %a, i64 %b) {
  %r = icmp slt i64 %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare.unequal"(float %a, float %b) {
  %r = fcmp one float %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.compare.opposite"(float %a, float %b) {
  %r = fcmp ult float %a, %b
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66 -O0
define i32 @"hexagon.predicate.constant"(i32 %a, i32 %b) {
  %r = select i1 true, i32 %a, i32 %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.not"(i1 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %b, %c
  %y = xor i1 %x, %a
  %r = xor i1 %y, true
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.logic"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %a, %b
  %y = icmp ugt i32 %a, %c
  %r = xor i1 %x, %y
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.either"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %a, %b
  %y = icmp ugt i32 %a, %c
  %r = select i1 %x, i1 true, i1 %y
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.both"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %a, %b
  %y = icmp ugt i32 %a, %c
  %r = select i1 %x, i1 %y, i1 false
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.select"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %a, %b
  %y = icmp ugt i32 %a, %c
  %z = icmp eq i32 %b, %c
  %r = select i1 %x, i1 %y, i1 %z
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.three"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %a, %b
  %y = icmp ugt i32 %a, %c
  %z = icmp eq i32 %b, %c
  %w = or i1 %x, %y
  %r = and i1 %w, %z
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i1 @"hexagon.predicate.flipped"(i64 %a, i64 %b, i64 %c) {
  %x = icmp sgt i64 %a, %b
  %y = icmp ne i64 %a, %c
  %r = and i1 %x, %y
  ret i1 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.predicate.trunc"(i32 %a, i32 %b) {
  %c = trunc i32 %a to i1
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.predicate.bypass"(ptr %p) {
  %v = load i1, ptr %p
  %r = zext i1 %v to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.equal"(i32 %a, i32 %b) {
  %c = icmp eq i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.equal.constant"(i32 %a) {
  %c = icmp ne i32 %a, 5
  %r = zext i1 %c to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.predicate.extend"(i32 %a, i32 %b) {
  %c = icmp sgt i32 %a, %b
  %r = sext i1 %c to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select.constants"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %c, 0
  %r = select i1 %x, i32 7, i32 9
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select.constant-first"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %c, 0
  %r = select i1 %x, i32 7, i32 %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select.constant-second"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %c, 0
  %r = select i1 %x, i32 %a, i32 7
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select"(i32 %a, i32 %b, i32 %c) {
  %x = icmp sgt i32 %c, 0
  %r = select i1 %x, i32 %a, i32 %b
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.branch"(i32 %a, i32 %b) {
  %x = icmp sgt i32 %a, %b
  br i1 %x, label %then, label %done
then:
  call void @take(ptr null)
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.branch.negated"(i64 %a, i64 %b) {
  %x = icmp ne i64 %a, %b
  br i1 %x, label %then, label %done
then:
  call void @take(ptr null)
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.branch.plain"(i32 %a, i32 %b) {
  %x = icmp ne i32 %a, %b
  br i1 %x, label %then, label %done
then:
  call void @take(ptr null)
  br label %done
done:
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.select.negated"(i64 %a, i64 %b, i64 %c) {
  %x = icmp ne i64 %a, %b
  %r = select i1 %x, i64 %a, i64 %c
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.select.negated.constants"(i64 %a, i64 %b) {
  %x = icmp ne i64 %a, %b
  %r = select i1 %x, i32 3, i32 4
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.compare.narrow.constant"(i8 %letter, i32 %a, i32 %b) {
  %place = add i8 %letter, -97
  %test = icmp ugt i8 %place, 25
  %chosen = select i1 %test, i32 %a, i32 %b
  ret i32 %chosen
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.compare.narrow.below"(i8 %letter, i32 %a, i32 %b) {
  %place = add i8 %letter, -97
  %test = icmp ult i8 %place, 26
  %chosen = select i1 %test, i32 %a, i32 %b
  ret i32 %chosen
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.predicate.count"(i32 %count, i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  %one = zext i1 %is_less to i32
  %more = add i32 %count, %one
  ret i32 %more
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.jump"(i32 %a, i32 %b) {
entry:
  switch i32 %a, label %other [ i32 0, label %zero i32 1, label %one i32 2, label %two i32 3, label %three ]
zero:
  ret i32 7
one:
  ret i32 %b
two:
  ret i32 -1
three:
  ret i32 40
other:
  ret i32 0
}
