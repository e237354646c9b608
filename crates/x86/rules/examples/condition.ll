; -mattr=+sse2
define i1 @"x86.compare.bit"(i32 %a, i32 %n) {
  %lshr = lshr i32 %a, %n
  %and = and i32 %lshr, 1
  %ne = icmp ne i32 %and, 0
  ret i1 %ne
}

; -mattr=+sse2
define i1 @"x86.compare.bit-mask"(i32 %a, i32 %n) {
  %shl = shl i32 1, %n
  %and = and i32 %shl, %a
  %ne = icmp ne i32 %and, 0
  ret i1 %ne
}

; -mattr=+sse2
define i1 @"x86.compare.test-bits"(i32 %a, i32 %b) {
  %and = and i32 %a, %b
  %eq = icmp eq i32 %and, 0
  ret i1 %eq
}

; -mattr=+sse2
define i1 @"x86.compare.sign"(i32 %a) {
  %slt = icmp slt i32 %a, 0
  ret i1 %slt
}

; -mattr=+sse2
define i1 @"x86.compare.zero"(i32 %a) {
  %eq = icmp eq i32 %a, 0
  ret i1 %eq
}

; -mattr=+sse2
define i1 @"x86.compare"(i32 %a, i32 %b) {
  %slt = icmp slt i32 %a, %b
  ret i1 %slt
}

; -mattr=+sse2
define i1 @"x86.compare.float-equal"(float %a, float %b) {
  %oeq = fcmp oeq float %a, %b
  ret i1 %oeq
}

; -mattr=+sse2
define i1 @"x86.compare.float"(float %a, float %b) {
  %olt = fcmp olt float %a, %b
  ret i1 %olt
}

; -mattr=+sse2
define i1 @"x86.select.and"(i32 %a, i32 %b, i32 %c, i32 %d) {
  %slt = icmp slt i32 %a, %b
  %slt2 = icmp slt i32 %c, %d
  %select = select i1 %slt, i1 %slt2, i1 false
  ret i1 %select
}

; -mattr=+sse2
define i1 @"x86.select.or"(i32 %a, i32 %b, i32 %c, i32 %d) {
  %slt = icmp slt i32 %a, %b
  %slt2 = icmp slt i32 %c, %d
  %select = select i1 %slt, i1 true, i1 %slt2
  ret i1 %select
}

; -mattr=+sse2
define i8 @"x86.select.byte"(i8 %a, i8 %b, i1 %c) {
  %select = select i1 %c, i8 %a, i8 %b
  ret i8 %select
}

; -mattr=+sse2
define i32 @"x86.select"(i32 %a, i32 %b, i1 %c) {
  %select = select i1 %c, i32 %a, i32 %b
  ret i32 %select
}

; -mattr=+sse2
define i32 @"x86.abs"(i32 %a) {
  %abs = call i32 @llvm.abs.i32(i32 %a, i1 false)
  ret i32 %abs
}

; -mattr=+sse2
define i32 @"x86.branch.not"(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

; -mattr=+sse2
define i32 @"x86.branch"(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

; -mattr=+sse2
define void @"x86.trap"() {
  call void @llvm.trap()
  unreachable
}

; -mattr=+sse2
define void @"x86.unreachable"() {
  unreachable
}

; -mattr=+sse2
define i32 @"x86.flags.branch"(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}

; -mattr=+sse2
define i32 @"x86.flags.move"(i32 %a, i32 %b, i32 %x, i32 %y) {
  %slt = icmp slt i32 %a, %b
  %select = select i1 %slt, i32 %x, i32 %y
  ret i32 %select
}

; -mattr=+sse2
define i128 @"x86.flags.carry"(i128 %a, i128 %b) {
  %add = add i128 %a, %b
  ret i128 %add
}

; -mattr=+sse2
define i32 @"x86.flags.low-bit"(i32 %a, i32 %b, i1 %c) {
  %select = select i1 %c, i32 %a, i32 %b
  ret i32 %select
}

; -mattr=+sse2
define i32 @"x86.jump"(i32 %a) {
entry:
  switch i32 %a, label %other [i32 0, label %one  i32 1, label %two  i32 2, label %three  i32 3, label %one  i32 4, label %two]
one:
  ret i32 7
two:
  ret i32 %a
three:
  ret i32 9
other:
  ret i32 0
}

; -mattr=+sse2
define i1 @"x86.compare.low-part"(i32 %a) {
  %low = and i32 %a, 255
  %r = icmp eq i32 %low, 47
  ret i1 %r
}

; -mattr=+sse2
define i1 @"x86.condition-code"(i32 %a, i32 %b) {
  %less = icmp ult i32 %a, %b
  ret i1 %less
}

; -mattr=+sse2
define i32 @"x86.parity"(i32 %a) {
  %count = call i32 @llvm.ctpop.i32(i32 %a)
  %odd = and i32 %count, 1
  ret i32 %odd
}

; -mattr=+sse2
define i1 @"x86.parity.bool"(i16 %a) {
  %count = call i16 @llvm.ctpop.i16(i16 %a)
  %odd = trunc i16 %count to i1
  ret i1 %odd
}

; -mattr=+sse2
define i1 @"x86.flags.opposite"(i8 %a) {
  %count = call i8 @llvm.ctpop.i8(i8 %a)
  %odd = trunc i8 %count to i1
  %even = xor i1 %odd, true
  ret i1 %even
}

; -mattr=+sse2
define i32 @"x86.select.by-sign"(i32 %a) {
  %negative = icmp slt i32 %a, 0
  %bias = select i1 %negative, i32 7, i32 0
  ret i32 %bias
}

; -mattr=+sse4.1
define i1 @"x86.compare.vector-zero"(<16 x i8> %a, <16 x i8> %b) {
  %same = icmp eq <16 x i8> %a, %b
  %bits = bitcast <16 x i1> %same to i16
  %all = icmp eq i16 %bits, -1
  ret i1 %all
}
