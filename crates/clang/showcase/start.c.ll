source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @dot(ptr noundef readonly captures(none) %a, ptr noundef readonly captures(none) %b, i32 noundef %n) local_unnamed_addr #0 !dbg !3 {
entry:
  %cmp7 = icmp sgt i32 %n, 0, !dbg !4
  br i1 %cmp7, label %for.body.preheader, label %for.cond.cleanup, !dbg !4

for.body.preheader:                               ; preds = %entry
  %wide.trip.count = zext nneg i32 %n to i64, !dbg !4
  br label %for.body, !dbg !4

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %sum.2 = phi i32 [ 0, %entry ], [ %sum.1, %for.body ]
  ret i32 %sum.2, !dbg !5

for.body:                                         ; preds = %for.body.preheader, %for.body
  %i = phi i64 [ 0, %for.body.preheader ], [ %i.1, %for.body ]
  %sum = phi i32 [ 0, %for.body.preheader ], [ %sum.1, %for.body ]
  %arrayidx = getelementptr inbounds nuw i32, ptr %a, i64 %i, !dbg !6
  %0 = load i32, ptr %arrayidx, align 4, !dbg !6, !tbaa !7
  %arrayidx2 = getelementptr inbounds nuw i32, ptr %b, i64 %i, !dbg !6
  %1 = load i32, ptr %arrayidx2, align 4, !dbg !6, !tbaa !7
  %mul = mul nsw i32 %1, %0, !dbg !6
  %sum.1 = add nsw i32 %mul, %sum, !dbg !6
  %i.1 = add nuw nsw i64 %i, 1, !dbg !4
  %exitcond.not = icmp eq i64 %i.1, %wide.trip.count, !dbg !4
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !dbg !4, !llvm.loop !8
}

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }

!llvm.module.flags = !{!9, !10, !11, !12, !13}
!llvm.ident = !{!14}
!llvm.errno.tbaa = !{!7}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "dot", file: !0, line: 4, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 6, scope: !3)
!5 = !DILocation(line: 8, scope: !3)
!6 = !DILocation(line: 7, scope: !3)
!7 = !{!15, !15, i64 0}
!8 = distinct !{!8, !16}
!9 = !{i32 7, !"Dwarf Version", i32 5}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 1, !"wchar_size", i32 4}
!12 = !{i32 7, !"uwtable", i32 2}
!13 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!14 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!15 = !{!"int", !17, i64 0}
!16 = !{!"llvm.loop.mustprogress"}
!17 = !{!"omnipotent char", !18, i64 0}
!18 = !{!"Simple C/C++ TBAA"}
