source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @apply(i32 noundef %op, i32 noundef %a, i32 noundef %b) local_unnamed_addr #0 !dbg !3 {
entry:
  switch i32 %op, label %return [
    i32 0, label %sw.bb
    i32 1, label %sw.bb1
    i32 2, label %sw.bb2
    i32 3, label %sw.bb3
    i32 4, label %sw.bb4
  ], !dbg !4

sw.bb:                                            ; preds = %entry
  %add = add nsw i32 %b, %a, !dbg !5
  br label %return, !dbg !5

sw.bb1:                                           ; preds = %entry
  %sub = sub nsw i32 %a, %b, !dbg !6
  br label %return, !dbg !6

sw.bb2:                                           ; preds = %entry
  %mul = mul nsw i32 %b, %a, !dbg !7
  br label %return, !dbg !7

sw.bb3:                                           ; preds = %entry
  %and = and i32 %b, %a, !dbg !8
  br label %return, !dbg !8

sw.bb4:                                           ; preds = %entry
  %or = or i32 %b, %a, !dbg !9
  br label %return, !dbg !9

return:                                           ; preds = %entry, %sw.bb4, %sw.bb3, %sw.bb2, %sw.bb1, %sw.bb
  %retval.0 = phi i32 [ %or, %sw.bb4 ], [ %add, %sw.bb ], [ %sub, %sw.bb1 ], [ %mul, %sw.bb2 ], [ %and, %sw.bb3 ], [ 0, %entry ]
  ret i32 %retval.0, !dbg !10
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }

!llvm.module.flags = !{!11, !12, !13, !14, !15}
!llvm.ident = !{!16}
!llvm.errno.tbaa = !{!17}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "apply", file: !0, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocation(line: 3, scope: !3)
!6 = !DILocation(line: 4, scope: !3)
!7 = !DILocation(line: 5, scope: !3)
!8 = !DILocation(line: 6, scope: !3)
!9 = !DILocation(line: 7, scope: !3)
!10 = !DILocation(line: 10, scope: !3)
!11 = !{i32 7, !"Dwarf Version", i32 5}
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = !{i32 1, !"wchar_size", i32 4}
!14 = !{i32 7, !"uwtable", i32 2}
!15 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!16 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!17 = !{!18, !18, i64 0}
!18 = !{!"int", !19, i64 0}
!19 = !{!"omnipotent char", !20, i64 0}
!20 = !{!"Simple C/C++ TBAA"}
