source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @largest(ptr noundef readonly captures(none) %a, i64 noundef %n) local_unnamed_addr #0 !dbg !3 {
entry:
  %best = load i32, ptr %a, align 4, !dbg !4, !tbaa !5
  %cmp10 = icmp sgt i64 %n, 1, !dbg !6
  br i1 %cmp10, label %for.body, label %for.cond.cleanup, !dbg !6

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %best.3 = phi i32 [ %best, %entry ], [ %best.2, %for.body ]
  ret i32 %best.3, !dbg !7

for.body:                                         ; preds = %entry, %for.body
  %i = phi i64 [ %i.1, %for.body ], [ 1, %entry ]
  %best.1 = phi i32 [ %best.2, %for.body ], [ %best, %entry ]
  %arrayidx1 = getelementptr inbounds nuw i32, ptr %a, i64 %i, !dbg !8
  %1 = load i32, ptr %arrayidx1, align 4, !dbg !8, !tbaa !5
  %best.2 = tail call i32 @llvm.smax.i32(i32 %1, i32 %best.1), !dbg !8
  %i.1 = add nuw nsw i64 %i, 1, !dbg !6
  %exitcond.not = icmp eq i64 %i.1, %n, !dbg !6
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !6, !llvm.loop !9
}

declare i32 @llvm.smax.i32(i32, i32) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!10, !11, !12, !13, !14}
!llvm.ident = !{!15}
!llvm.errno.tbaa = !{!5}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "largest", file: !0, line: 1, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 2, scope: !3)
!5 = !{!16, !16, i64 0}
!6 = !DILocation(line: 3, scope: !3)
!7 = !DILocation(line: 6, scope: !3)
!8 = !DILocation(line: 4, scope: !3)
!9 = distinct !{!9, !17}
!10 = !{i32 7, !"Dwarf Version", i32 5}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 7, !"uwtable", i32 2}
!14 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!15 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!16 = !{!"int", !18, i64 0}
!17 = !{!"llvm.loop.mustprogress"}
!18 = !{!"omnipotent char", !19, i64 0}
!19 = !{!"Simple C/C++ TBAA"}
