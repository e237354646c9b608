; -mattr=+sse2
declare i32 @callee(i32, double)
define void @"call.convention"(i32 %a) {
  call i32 @callee(i32 %a, double 1.0)
  ret void
}

; -mattr=+sse2
define i32 @"call.return"(i32 %a) {
  ret i32 %a
}

; -mattr=+sse2
define [4 x i64] @"call.hidden-result"() {
  ret [4 x i64] [i64 1, i64 2, i64 3, i64 4]
}

; -mattr=+sse2
declare i32 @next(i32)
define i32 @"call.tail"(i32 %a) {
  %result = tail call i32 @next(i32 %a)
  ret i32 %result
}

; -mattr=+sse2
define i1 @"build.switch.search"(i32 %a) {
  switch i32 %a, label %no [
    i32 1, label %yes  i32 10, label %yes  i32 100, label %yes  i32 1000, label %yes
    i32 5, label %yes  i32 50, label %yes  i32 500, label %yes  i32 5000, label %yes
  ]
yes:
  ret i1 true
no:
  ret i1 false
}

; -mattr=+sse2
define i256 @"build.divide.loop"(i256 %a, i256 %b) {
  %udiv = udiv i256 %a, %b
  ret i256 %udiv
}

; -mattr=+sse2
define void @"build.memory.inline"(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 24, i1 false)
  ret void
}

; -mattr=+sse2
define i32 @"build.lane.variable"(<4 x i32> %a, i32 %i) {
  %lane = extractelement <4 x i32> %a, i32 %i
  ret i32 %lane
}

; -mattr=+sse2
define i1 @"build.reduce.bits"(<4 x i32> %a, <4 x i32> %b) {
  %eq = icmp eq <4 x i32> %a, %b
  %all = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %eq)
  ret i1 %all
}

; -mattr=+sse2
define i32 @"build.reduce.tree"(<4 x i32> %a) {
  %all = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)
  ret i32 %all
}
