; -mattr=+sse2
define i32 @"build.atomic.plain"(ptr %p) {
  %r = load atomic i32, ptr %p acquire, align 4
  ret i32 %r
}

; -mattr=+sse2
define i32 @"build.atomic.loop"(ptr %p, i32 %a) {
  %r = atomicrmw max ptr %p, i32 %a seq_cst
  ret i32 %r
}

; -mattr=+sse2
define i32 @"build.atomic.library"(ptr %p) {
  %r = load atomic i32, ptr %p seq_cst, align 1
  ret i32 %r
}

; -mattr=+sse2
@places = global [2 x ptr] [ptr blockaddress(@"build.indirect-branch", %one), ptr blockaddress(@"build.indirect-branch", %two)]
define i32 @"build.indirect-branch"(ptr %to) {
entry:
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

; -mattr=+sse2
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
define i32 @"build.invoke"() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %returned unwind label %caught
returned:
  ret i32 0
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

; -mattr=+sse2
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
define void @"build.resume"(ptr %p) personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %returned unwind label %clean
returned:
  ret void
clean:
  %exception = landingpad { ptr, i32 } cleanup
  store i32 0, ptr %p
  resume { ptr, i32 } %exception
}

; -mattr=+sse2
define <2 x i16> @"build.masked.lanes"(ptr %p, <2 x i1> %wanted) {
  %r = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr align 2 %p, <2 x i1> %wanted, <2 x i16> zeroinitializer)
  ret <2 x i16> %r
}

; -mattr=+sse2
define half @"build.soft.half"(half %a, half %b) {
  %r = fadd half %a, %b
  ret half %r
}

; -mattr=+sse2
define fp128 @"build.soft.quad"(fp128 %a, fp128 %b) {
  %r = fadd fp128 %a, %b
  ret fp128 %r
}

; -mattr=+sse2
define fp128 @"build.soft.quad-fields"(i129 %a) {
  %r = sitofp i129 %a to fp128
  ret fp128 %r
}

; -mattr=+sse2
declare void @fill_buffer(ptr)
define void @"build.stack-protector"() ssp {
  %buffer = alloca [32 x i8]
  call void @fill_buffer(ptr %buffer)
  ret void
}

; -mattr=+sse2
define i32 @"build.switch.table"(i32 %a, i32 %b) {
entry:
  switch i32 %a, label %other [i32 0, label %sum  i32 1, label %twice  i32 2, label %flipped  i32 3, label %sum  i32 5, label %twice]
sum:
  %s = add i32 %a, %b
  ret i32 %s
twice:
  %t = shl i32 %b, 1
  ret i32 %t
flipped:
  %f = xor i32 %b, -1
  ret i32 %f
other:
  ret i32 0
}

; -mattr=+sse2
declare void @read_list(ptr)
define void @"build.variadic.start"(i32 %count, ...) {
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  call void @read_list(ptr %list)
  ret void
}

; -mattr=+sse2
define i32 @"build.variadic.next"(ptr %list) {
  %r = va_arg ptr %list, i32
  ret i32 %r
}

; -mattr=+sse2
declare i32 @next_state(i32)
define i32 @"call.tail.forced"(i32 %a) {
  %b = add i32 %a, 1
  %r = musttail call i32 @next_state(i32 %b)
  ret i32 %r
}
