source_filename = "main.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local noundef range(i32 0, 256) i32 @_Z7to_byteii(i32 noundef %level, i32 noundef %gain) local_unnamed_addr #0 !dbg !3 {
entry:
  %mul = mul nsw i32 %gain, %level, !dbg !4
  %scaled = sdiv i32 %mul, 16, !dbg !4
  %0 = tail call i32 @llvm.smax.i32(i32 %scaled, i32 0), !dbg !5
  %.sroa.speculated.i = tail call noundef i32 @llvm.umin.i32(i32 %0, i32 255), !dbg !5
  ret i32 %.sroa.speculated.i, !dbg !6
}

declare i32 @llvm.umin.i32(i32, i32) #1

declare i32 @llvm.smax.i32(i32, i32) #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!7, !8, !9, !10, !11}
!llvm.ident = !{!12}
!llvm.errno.tbaa = !{!13}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cpp", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "_Z7to_byteii", file: !0, line: 10, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 11, scope: !3)
!5 = !DILocation(line: 7, scope: !3)
!6 = !DILocation(line: 12, scope: !3)
!7 = !{i32 7, !"Dwarf Version", i32 5}
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = !{i32 1, !"wchar_size", i32 4}
!10 = !{i32 7, !"uwtable", i32 2}
!11 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!12 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!13 = !{!14, !14, i64 0}
!14 = !{!"int", !15, i64 0}
!15 = !{!"omnipotent char", !16, i64 0}
!16 = !{!"Simple C++ TBAA"}
