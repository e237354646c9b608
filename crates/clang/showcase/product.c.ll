source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i64 @product(ptr noundef readonly captures(none) %at, i32 noundef %rounds) local_unnamed_addr #0 !dbg !3 {
entry:
  br label %do.body, !dbg !4

do.body:                                          ; preds = %do.body, %entry
  %at.1 = phi ptr [ %at, %entry ], [ %at.2, %do.body ]
  %rounds.1 = phi i32 [ %rounds, %entry ], [ %rounds.2, %do.body ]
  %so_far = phi i64 [ 1, %entry ], [ %so_far.4, %do.body ]
  %0 = load i64, ptr %at.1, align 8, !dbg !5, !tbaa !6
  %so_far.1 = mul nsw i64 %0, %so_far, !dbg !5
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %at.1, i64 8, !dbg !7
  %1 = load i64, ptr %arrayidx1, align 8, !dbg !7, !tbaa !6
  %so_far.2 = mul nsw i64 %so_far.1, %1, !dbg !7
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %at.1, i64 16, !dbg !8
  %2 = load i64, ptr %arrayidx3, align 8, !dbg !8, !tbaa !6
  %so_far.3 = mul nsw i64 %so_far.2, %2, !dbg !8
  %arrayidx5 = getelementptr inbounds nuw i8, ptr %at.1, i64 24, !dbg !9
  %3 = load i64, ptr %arrayidx5, align 8, !dbg !9, !tbaa !6
  %so_far.4 = mul nsw i64 %so_far.3, %3, !dbg !9
  %at.2 = getelementptr inbounds nuw i8, ptr %at.1, i64 32, !dbg !10
  %rounds.2 = add nsw i32 %rounds.1, -1, !dbg !11
  %cmp = icmp sgt i32 %rounds.1, 1, !dbg !11
  br i1 %cmp, label %do.body, label %do.end, !dbg !11, !llvm.loop !12

do.end:                                           ; preds = %do.body
  ret i64 %so_far.4, !dbg !13
}

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }

!llvm.module.flags = !{!14, !15, !16, !17, !18}
!llvm.ident = !{!19}
!llvm.errno.tbaa = !{!20}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "product", file: !0, line: 3, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 5, scope: !3)
!5 = !DILocation(line: 6, scope: !3)
!6 = !{!21, !21, i64 0}
!7 = !DILocation(line: 7, scope: !3)
!8 = !DILocation(line: 8, scope: !3)
!9 = !DILocation(line: 9, scope: !3)
!10 = !DILocation(line: 10, scope: !3)
!11 = !DILocation(line: 11, scope: !3)
!12 = distinct !{!12, !22}
!13 = !DILocation(line: 12, scope: !3)
!14 = !{i32 7, !"Dwarf Version", i32 5}
!15 = !{i32 2, !"Debug Info Version", i32 3}
!16 = !{i32 1, !"wchar_size", i32 4}
!17 = !{i32 7, !"uwtable", i32 2}
!18 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!19 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!20 = !{!23, !23, i64 0}
!21 = !{!"long", !24, i64 0}
!22 = !{!"llvm.loop.mustprogress"}
!23 = !{!"int", !24, i64 0}
!24 = !{!"omnipotent char", !25, i64 0}
!25 = !{!"Simple C/C++ TBAA"}
