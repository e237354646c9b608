; flags:
@counter = dso_local global i32 7
@zeros = internal global [100 x i8] zeroinitializer, align 16
@greeting = private unnamed_addr constant [4 x i8] c"hi\0A\00"
@record = constant { i8, i32, double } { i8 1, i32 -2, double 1.5 }
@pointers = constant [2 x ptr] [ptr @greeting, ptr getelementptr (i8, ptr @zeros, i64 4)]
@shared = common global i64 0
@placed = weak hidden global i16 3, section ".settings"
@elsewhere = external global i32

define i32 @read_both() nounwind {
  %near = load i32, ptr @counter
  %far = load i32, ptr @elsewhere
  %sum = add i32 %near, %far
  ret i32 %sum
}
