source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i64 @twice(i64 noundef %count) local_unnamed_addr #0 !dbg !3 {
entry:
  %buffer = alloca [8 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %buffer) #3, !dbg !4
  %first = call i64 @fill(ptr noundef nonnull %buffer, i64 noundef %count) #3, !dbg !5
  %second = call i64 @fill(ptr noundef nonnull %buffer, i64 noundef %first) #3, !dbg !6
  %add = add nsw i64 %second, %first, !dbg !7
  %0 = load i32, ptr %buffer, align 16, !dbg !7, !tbaa !8
  %conv = sext i32 %0 to i64, !dbg !7
  %add3 = add nsw i64 %add, %conv, !dbg !7
  call void @llvm.lifetime.end.p0(ptr nonnull %buffer) #3, !dbg !9
  ret i64 %add3, !dbg !7
}

declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare dso_local i64 @fill(ptr noundef, i64 noundef) local_unnamed_addr #2

declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #3 = { nounwind }

!llvm.module.flags = !{!10, !11, !12, !13, !14}
!llvm.ident = !{!15}
!llvm.errno.tbaa = !{!8}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "twice", file: !0, line: 3, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 4, scope: !3)
!5 = !DILocation(line: 5, scope: !3)
!6 = !DILocation(line: 6, scope: !3)
!7 = !DILocation(line: 7, scope: !3)
!8 = !{!16, !16, i64 0}
!9 = !DILocation(line: 8, scope: !3)
!10 = !{i32 7, !"Dwarf Version", i32 5}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 7, !"uwtable", i32 2}
!14 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!15 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!16 = !{!"int", !17, i64 0}
!17 = !{!"omnipotent char", !18, i64 0}
!18 = !{!"Simple C/C++ TBAA"}
