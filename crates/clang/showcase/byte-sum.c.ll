source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local i32 @total(ptr noundef readonly captures(none) %x) local_unnamed_addr #0 !dbg !3 {
entry:
  br label %vector.body, !dbg !4

vector.body:                                      ; preds = %vector.body, %entry
  %index = phi i64 [ 0, %entry ], [ %index.next, %vector.body ], !dbg !4
  %vec.phi = phi <8 x i32> [ zeroinitializer, %entry ], [ %2, %vector.body ]
  %0 = getelementptr inbounds nuw i8, ptr %x, i64 %index, !dbg !5
  %wide.load = load <8 x i8>, ptr %0, align 1, !dbg !5, !tbaa !6
  %1 = zext <8 x i8> %wide.load to <8 x i32>, !dbg !5
  %2 = add <8 x i32> %vec.phi, %1, !dbg !5
  %index.next = add nuw i64 %index, 8, !dbg !4
  %3 = icmp eq i64 %index.next, 1024, !dbg !4
  br i1 %3, label %for.cond.cleanup, label %vector.body, !dbg !4, !llvm.loop !7

for.cond.cleanup:                                 ; preds = %vector.body
  %4 = tail call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %2), !dbg !4
  ret i32 %4, !dbg !8
}

declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!9, !10, !11, !12, !13}
!llvm.ident = !{!14}
!llvm.errno.tbaa = !{!15}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "total", file: !0, line: 4, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 7, scope: !3)
!5 = !DILocation(line: 8, scope: !3)
!6 = !{!16, !16, i64 0}
!7 = distinct !{!7, !17, !18, !19}
!8 = !DILocation(line: 9, scope: !3)
!9 = !{i32 7, !"Dwarf Version", i32 5}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 1, !"wchar_size", i32 4}
!12 = !{i32 7, !"uwtable", i32 2}
!13 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!14 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!15 = !{!20, !20, i64 0}
!16 = !{!"omnipotent char", !21, i64 0}
!17 = !{!"llvm.loop.mustprogress"}
!18 = !{!"llvm.loop.isvectorized", i32 1}
!19 = !{!"llvm.loop.unroll.runtime.disable"}
!20 = !{!"int", !16, i64 0}
!21 = !{!"Simple C/C++ TBAA"}
