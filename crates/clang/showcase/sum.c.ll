source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @sum(ptr noundef readonly captures(none) %numbers, i64 noundef %n) local_unnamed_addr #0 !dbg !3 {
entry:
  br label %do.body, !dbg !4

do.body:                                          ; preds = %do.body, %entry
  %total = phi i32 [ 0, %entry ], [ %total.1, %do.body ]
  %i = phi i64 [ 0, %entry ], [ %i.1, %do.body ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %numbers, i64 %i, !dbg !5
  %0 = load i32, ptr %arrayidx, align 4, !dbg !5, !tbaa !6
  %total.1 = add nsw i32 %0, %total, !dbg !5
  %i.1 = add nuw nsw i64 %i, 1, !dbg !7
  %cmp.not = icmp eq i64 %i.1, %n, !dbg !8
  br i1 %cmp.not, label %do.end, label %do.body, !dbg !8, !llvm.loop !9

do.end:                                           ; preds = %do.body
  ret i32 %total.1, !dbg !10
}

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }

!llvm.module.flags = !{!11, !12, !13, !14, !15}
!llvm.ident = !{!16}
!llvm.errno.tbaa = !{!6}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "sum", file: !0, line: 3, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 6, scope: !3)
!5 = !DILocation(line: 7, scope: !3)
!6 = !{!17, !17, i64 0}
!7 = !DILocation(line: 8, scope: !3)
!8 = !DILocation(line: 9, scope: !3)
!9 = distinct !{!9, !18}
!10 = !DILocation(line: 10, scope: !3)
!11 = !{i32 7, !"Dwarf Version", i32 5}
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = !{i32 1, !"wchar_size", i32 4}
!14 = !{i32 7, !"uwtable", i32 2}
!15 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!16 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!17 = !{!"int", !19, i64 0}
!18 = !{!"llvm.loop.mustprogress"}
!19 = !{!"omnipotent char", !20, i64 0}
!20 = !{!"Simple C/C++ TBAA"}
