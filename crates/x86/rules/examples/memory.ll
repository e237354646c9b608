; -mattr=+sse2
@elsewhere = external global i32
define ptr @"x86.symbol.got"() {
  ret ptr @elsewhere
}

; -mattr=+sse2
@here = internal global i32 0
define ptr @"x86.symbol"() {
  ret ptr @here
}

; -mattr=+sse2
@table = internal global [4 x i32] zeroinitializer
define ptr @"x86.symbol.offset"() {
  %third = getelementptr i32, ptr @table, i64 2
  ret ptr %third
}

; -mattr=+sse2
define void @"x86.stack.grow"(i64 %n) {
  %bytes = alloca i8, i64 %n
  store volatile i8 0, ptr %bytes
  ret void
}

; -mattr=+sse2
declare void @fill(ptr)
define void @"x86.stack.top"(i64 %n) {
  %bytes = alloca i8, i64 %n
  call void @fill(ptr %bytes)
  ret void
}

; -mattr=+sse2
define i8 @"x86.load.narrow"(ptr %p) {
  %load = load i8, ptr %p
  ret i8 %load
}

; -mattr=+sse2
define i32 @"x86.load"(ptr %p) {
  %load = load i32, ptr %p
  ret i32 %load
}

; -mattr=+sse2
define <4 x float> @"x86.load.aligned"(ptr %p) {
  %load = load <4 x float>, ptr %p, align 16
  ret <4 x float> %load
}

; -mattr=+sse2
define <4 x float> @"x86.load.vector"(ptr %p) {
  %load = load <4 x float>, ptr %p, align 4
  ret <4 x float> %load
}

; -mattr=+sse2
define void @"x86.store.in-place"(i32 %a, ptr %p) {
  %load = load i32, ptr %p
  %add = add i32 %load, %a
  store i32 %add, ptr %p
  ret void
}

; -mattr=+sse2
define void @"x86.store.float-constant"(ptr %p) {
  store float 1.0, ptr %p
  ret void
}

; -mattr=+sse2
define void @"x86.store.low-lane"(<4 x i32> %a, ptr %p) {
  %lane = extractelement <4 x i32> %a, i32 0
  store i32 %lane, ptr %p
  ret void
}

; -mattr=+sse4.1
define void @"x86.store.lane"(<4 x i32> %a, ptr %p) {
  %lane = extractelement <4 x i32> %a, i32 2
  store i32 %lane, ptr %p
  ret void
}

; -mattr=+avx
define void @"x86.store.high-half"(<8 x float> %a, ptr %p) {
  %shuffle = shufflevector <8 x float> %a, <8 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  store <4 x float> %shuffle, ptr %p
  ret void
}

; -mattr=+sse2
define void @"x86.store"(i32 %a, ptr %p) {
  store i32 %a, ptr %p
  ret void
}

; -mattr=+sse2
define void @"x86.store.aligned"(<4 x float> %a, ptr %p) {
  store <4 x float> %a, ptr %p, align 16
  ret void
}

; -mattr=+sse2
define void @"x86.store.vector"(<4 x float> %a, ptr %p) {
  store <4 x float> %a, ptr %p, align 4
  ret void
}

; -mattr=+sse2
define [3 x double] @"x86.x87-result"(double %a) {
  %result = insertvalue [3 x double] zeroinitializer, double %a, 2
  ret [3 x double] %result
}

; -mattr=+sse2
define void @"x86.prefetch"(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  ret void
}

; -mattr=+avx
define <4 x float> @"x86.masked"(ptr %p, <4 x i32> %counts) {
  %wanted = icmp sgt <4 x i32> %counts, zeroinitializer
  %r = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %p, <4 x i1> %wanted, <4 x float> zeroinitializer)
  ret <4 x float> %r
}

; -mattr=+sse2
define void @"x86.store.shift-in-place"(ptr %p, i32 %n) {
  %a = load i32, ptr %p
  %r = lshr i32 %a, %n
  store i32 %r, ptr %p
  ret void
}

; -mattr=+sse4.1
define void @"x86.store.float-lane"(ptr %p, <4 x float> %v) {
  %a = extractelement <4 x float> %v, i32 2
  store float %a, ptr %p
  ret void
}

; -mattr=+avx2
define <4 x i32> @"x86.masked.gather"(ptr %table, <4 x i32> %indices) {
  %low = and <4 x i32> %indices, splat (i32 15)
  %places = getelementptr i32, ptr %table, <4 x i32> %low
  %values = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %places, <4 x i1> splat (i1 true), <4 x i32> poison)
  ret <4 x i32> %values
}
