source_filename = "main.c"
target datalayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
target triple = "hexagon"

define dso_local void @blend(ptr noalias noundef captures(none) %a, ptr noundef readonly captures(none) %b) local_unnamed_addr #0 !dbg !3 {
entry:
  call void @llvm.assume(i1 true) [ "align"(ptr %a, i32 8) ], !dbg !4
  call void @llvm.assume(i1 true) [ "align"(ptr %b, i32 8) ], !dbg !5
  br label %vector.body, !dbg !6

vector.body:                                      ; preds = %vector.body, %entry
  %index = phi i32 [ 0, %entry ], [ %index.next, %vector.body ], !dbg !6
  %0 = getelementptr inbounds nuw i8, ptr %a, i32 %index, !dbg !7
  %wide.load = load <8 x i8>, ptr %0, align 8, !dbg !7, !tbaa !8
  %1 = zext <8 x i8> %wide.load to <8 x i16>, !dbg !7
  %2 = getelementptr inbounds nuw i8, ptr %b, i32 %index, !dbg !7
  %wide.load14 = load <8 x i8>, ptr %2, align 8, !dbg !7, !tbaa !8
  %3 = zext <8 x i8> %wide.load14 to <8 x i16>, !dbg !7
  %4 = add nuw nsw <8 x i16> %1, splat (i16 1), !dbg !7
  %5 = add nuw nsw <8 x i16> %4, %3, !dbg !7
  %6 = lshr <8 x i16> %5, splat (i16 1), !dbg !7
  %7 = trunc nuw <8 x i16> %6 to <8 x i8>, !dbg !7
  store <8 x i8> %7, ptr %0, align 8, !dbg !7, !tbaa !8
  %index.next = add nuw i32 %index, 8, !dbg !6
  %8 = icmp eq i32 %index.next, 1024, !dbg !6
  br i1 %8, label %for.cond.cleanup, label %vector.body, !dbg !6, !llvm.loop !9

for.cond.cleanup:                                 ; preds = %vector.body
  ret void, !dbg !10
}

declare void @llvm.assume(i1 noundef) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: write) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="hexagonv66" "target-features"="+v66,-long-calls" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!llvm.module.flags = !{!11, !12, !13, !14}
!llvm.ident = !{!15}
!llvm.errno.tbaa = !{!16}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "blend", file: !0, line: 4, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 6, scope: !3)
!5 = !DILocation(line: 7, scope: !3)
!6 = !DILocation(line: 9, scope: !3)
!7 = !DILocation(line: 10, scope: !3)
!8 = !{!17, !17, i64 0}
!9 = distinct !{!9, !18, !19, !20}
!10 = !DILocation(line: 11, scope: !3)
!11 = !{i32 7, !"Dwarf Version", i32 5}
!12 = !{i32 2, !"Debug Info Version", i32 3}
!13 = !{i32 1, !"wchar_size", i32 4}
!14 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!15 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!16 = !{!21, !21, i64 0}
!17 = !{!"omnipotent char", !22, i64 0}
!18 = !{!"llvm.loop.mustprogress"}
!19 = !{!"llvm.loop.isvectorized", i32 1}
!20 = !{!"llvm.loop.unroll.runtime.disable"}
!21 = !{!"int", !17, i64 0}
!22 = !{!"Simple C/C++ TBAA"}
