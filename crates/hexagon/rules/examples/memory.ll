; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.load.unaligned"(ptr %p) {
  %r = load i32, ptr %p, align 1
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.store.unaligned"(ptr %p, i32 %a) {
  store i32 %a, ptr %p, align 2
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define ptr @"hexagon.symbol"() {
  ret ptr @take
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.slot"() {
  %s = alloca i32
  call void @take(ptr %s)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define ptr @"hexagon.symbol.offset"() {
  %r = getelementptr i8, ptr @take, i32 8
  ret ptr %r
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.slot.offset"() {
  %s = alloca i64
  %q = getelementptr i8, ptr %s, i32 4
  call void @take(ptr %q)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.stack.grow"(i32 %n) {
  %s = alloca i8, i32 %n
  call void @take(ptr %s)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @take(ptr)
define void @"hexagon.stack.top"(i32 %n) {
  %s = alloca i8, i32 %n
  call void @take(ptr %s)
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
declare void @llvm.trap()
define void @"hexagon.trap"() {
  call void @llvm.trap()
  unreachable
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.unreachable"() {
  unreachable
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.load.sext"(ptr %p) {
  %v = load i8, ptr %p
  %r = sext i8 %v to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.load.zext"(ptr %p) {
  %v = load i16, ptr %p
  %r = zext i16 %v to i32
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"hexagon.load"(ptr %p) {
  %r = load i64, ptr %p
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.change.constant"(ptr %p, i32 %a) {
  %v = load i32, ptr %p
  %w = add i32 %v, -3
  store i32 %w, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.change.bit"(ptr %p, i32 %a) {
  %v = load i32, ptr %p
  %w = and i32 %v, -65
  store i32 %w, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.change"(ptr %p, i32 %a) {
  %v = load i32, ptr %p
  %w = or i32 %v, %a
  store i32 %w, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.store.constant"(ptr %p) {
  store i32 7, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.store.high"(ptr %p, i32 %a) {
  %s = lshr i32 %a, 16
  %h = trunc i32 %s to i16
  store i16 %h, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define void @"hexagon.store"(ptr %p, i32 %a) {
  store i32 %a, ptr %p
  ret void
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.address"(ptr %p, i32 %i) {
  %q = getelementptr i32, ptr %p, i32 %i
  %r = load i32, ptr %q
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.atomic.locked"(ptr %p, i32 %a) {
  %r = atomicrmw xchg ptr %p, i32 %a seq_cst
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i64 @"build.atomic.linked"(ptr %p, i64 %a) {
  %r = atomicrmw add ptr %p, i64 %a seq_cst
  ret i64 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.atomic.fence"(ptr %p, ptr %q) {
  store i32 1, ptr %p
  fence seq_cst
  %r = load i32, ptr %q
  ret i32 %r
}

; -mtriple=hexagon -mcpu=hexagonv66
define i32 @"hexagon.load.masked"(ptr %p) {
  %whole = load i32, ptr %p
  %low = and i32 %whole, 65535
  ret i32 %low
}
