; Numbered and unnamed values, a loop, a switch with twin edges, an invoke, and all kinds of annotation.
source_filename = "awkward.c"
target triple = "x86_64-unknown-linux-gnu"

%40 = type { i32, [2 x i32] }
%unused = type { i8 }
$helper = comdat any
@name = private unnamed_addr constant [3 x i8] c"a;\00", align 1
@table = internal global { ptr, i32 } { ptr @name, i32 7 }, align 8
@"odd name" = global i32 0

define linkonce_odr signext i8 @helper(i8 signext %v1) #0 comdat {
  %r = sdiv exact i8 %v1, 3
  ret i8 %r
}

define dso_local range(i32 0, 99) i32 @main(ptr noundef, i32 %1, i8 %2, ...) #0 personality ptr @personality {
  add nsw i32 %1, 1
  switch i32 %4, label %5 [
    i32 1, label %12
    i32 2, label %12
    i32 3, label %call
  ]
5:
  %6 = phi i32 [ 0, %3 ], [ %10, %5 ]
  %7 = phi [1 x i32] [ zeroinitializer, %3 ], [ %7, %5 ]
  %8 = getelementptr inbounds %40, ptr %0, i32 %6, i32 1, i32 1
  %9 = load i32, ptr %8, align 4, !range !0, !noundef !{}
  %10 = xor i32 %6, %9
  %11 = icmp ult i32 %10, %1
  br i1 %11, label %5, label %12, !llvm.loop !1
12:
  %13 = phi i32 [ 5, %3 ], [ 5, %3 ], [ %10, %5 ], [ %wide, %after ]
  store volatile i32 %13, ptr @"odd name"
  %14 = uitofp i32 %13 to float
  %15 = fmul fast float %14, 3.0
  %16 = fptoui float %15 to i32
  ret i32 %16
call:
  %got = invoke signext i8 @helper(i8 signext %2) to label %after unwind label %pad
after:
  store ptr @table, ptr %0
  %wide = zext nneg i8 %got to i32
  br label %12
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

declare i32 @personality(...)

attributes #0 = { uwtable memory(readwrite) "target-features"="+sse3,+popcnt,+bmi" "frame-pointer"="all" }

!llvm.ident = !{!2}
!0 = !{i32 0, i32 50}
!1 = distinct !{!1}
!2 = !{!"a compiler"}
