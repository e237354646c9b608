source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local void @darken(ptr noalias noundef captures(none) %pixels, ptr noundef readonly captures(none) %shade) local_unnamed_addr #0 !dbg !3 {
entry:
  br label %vector.body, !dbg !4

vector.body:                                      ; preds = %vector.body, %entry
  %index = phi i64 [ 0, %entry ], [ %index.next, %vector.body ], !dbg !4
  %0 = getelementptr inbounds nuw i8, ptr %pixels, i64 %index, !dbg !5
  %wide.load = load <16 x i8>, ptr %0, align 1, !dbg !5, !tbaa !6
  %1 = zext <16 x i8> %wide.load to <16 x i32>, !dbg !5
  %2 = getelementptr inbounds nuw i8, ptr %shade, i64 %index, !dbg !5
  %wide.load16 = load <16 x i8>, ptr %2, align 1, !dbg !5, !tbaa !6
  %3 = zext <16 x i8> %wide.load16 to <16 x i32>, !dbg !5
  %4 = sub nsw <16 x i32> %1, %3, !dbg !5
  %5 = tail call <16 x i32> @llvm.smax.v16i32(<16 x i32> %4, <16 x i32> zeroinitializer), !dbg !7
  %6 = trunc nuw <16 x i32> %5 to <16 x i8>, !dbg !7
  store <16 x i8> %6, ptr %0, align 1, !dbg !7, !tbaa !6
  %index.next = add nuw i64 %index, 16, !dbg !4
  %7 = icmp eq i64 %index.next, 1024, !dbg !4
  br i1 %7, label %for.cond.cleanup, label %vector.body, !dbg !4, !llvm.loop !8

for.cond.cleanup:                                 ; preds = %vector.body
  ret void, !dbg !9
}

declare <16 x i32> @llvm.smax.v16i32(<16 x i32>, <16 x i32>) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!10, !11, !12, !13, !14}
!llvm.ident = !{!15}
!llvm.errno.tbaa = !{!16}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "darken", file: !0, line: 4, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 8, scope: !3)
!5 = !DILocation(line: 9, scope: !3)
!6 = !{!17, !17, i64 0}
!7 = !DILocation(line: 10, scope: !3)
!8 = distinct !{!8, !18, !19, !20}
!9 = !DILocation(line: 12, scope: !3)
!10 = !{i32 7, !"Dwarf Version", i32 5}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 7, !"uwtable", i32 2}
!14 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!15 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!16 = !{!21, !21, i64 0}
!17 = !{!"omnipotent char", !22, i64 0}
!18 = !{!"llvm.loop.mustprogress"}
!19 = !{!"llvm.loop.isvectorized", i32 1}
!20 = !{!"llvm.loop.unroll.runtime.disable"}
!21 = !{!"int", !17, i64 0}
!22 = !{!"Simple C/C++ TBAA"}
