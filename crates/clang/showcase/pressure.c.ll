source_filename = "main.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define dso_local float @crowded(ptr noundef %in) local_unnamed_addr #0 !dbg !3 {
entry:
  %a = load volatile float, ptr %in, align 4, !dbg !4, !tbaa !5
  %b = load volatile float, ptr %in, align 4, !dbg !4, !tbaa !5
  %c = load volatile float, ptr %in, align 4, !dbg !4, !tbaa !5
  %d = load volatile float, ptr %in, align 4, !dbg !4, !tbaa !5
  %e = load volatile float, ptr %in, align 4, !dbg !6, !tbaa !5
  %f = load volatile float, ptr %in, align 4, !dbg !6, !tbaa !5
  %g = load volatile float, ptr %in, align 4, !dbg !6, !tbaa !5
  %h = load volatile float, ptr %in, align 4, !dbg !6, !tbaa !5
  %i = load volatile float, ptr %in, align 4, !dbg !7, !tbaa !5
  %j = load volatile float, ptr %in, align 4, !dbg !7, !tbaa !5
  %k = load volatile float, ptr %in, align 4, !dbg !7, !tbaa !5
  %l = load volatile float, ptr %in, align 4, !dbg !7, !tbaa !5
  %m = load volatile float, ptr %in, align 4, !dbg !8, !tbaa !5
  %n = load volatile float, ptr %in, align 4, !dbg !8, !tbaa !5
  %o = load volatile float, ptr %in, align 4, !dbg !8, !tbaa !5
  %p = load volatile float, ptr %in, align 4, !dbg !8, !tbaa !5
  %last = load volatile float, ptr %in, align 4, !dbg !9, !tbaa !5
  %div = fdiv float %last, %p, !dbg !10
  %div1 = fdiv float %div, %o, !dbg !10
  %div2 = fdiv float %div1, %n, !dbg !10
  %div3 = fdiv float %div2, %m, !dbg !10
  %div4 = fdiv float %div3, %l, !dbg !10
  %div5 = fdiv float %div4, %k, !dbg !10
  %div6 = fdiv float %div5, %j, !dbg !10
  %last.1 = fdiv float %div6, %i, !dbg !10
  %div8 = fdiv float %last.1, %h, !dbg !11
  %div9 = fdiv float %div8, %g, !dbg !11
  %div10 = fdiv float %div9, %f, !dbg !11
  %div11 = fdiv float %div10, %e, !dbg !11
  %div12 = fdiv float %div11, %d, !dbg !11
  %div13 = fdiv float %div12, %c, !dbg !11
  %div14 = fdiv float %div13, %b, !dbg !11
  %div15 = fdiv float %div14, %a, !dbg !11
  ret float %div15, !dbg !11
}

attributes #0 = { mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }

!llvm.module.flags = !{!12, !13, !14, !15, !16}
!llvm.ident = !{!17}
!llvm.errno.tbaa = !{!18}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.c", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "crowded", file: !0, line: 5, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 6, scope: !3)
!5 = !{!19, !19, i64 0}
!6 = !DILocation(line: 7, scope: !3)
!7 = !DILocation(line: 8, scope: !3)
!8 = !DILocation(line: 9, scope: !3)
!9 = !DILocation(line: 10, scope: !3)
!10 = !DILocation(line: 11, scope: !3)
!11 = !DILocation(line: 12, scope: !3)
!12 = !{i32 7, !"Dwarf Version", i32 5}
!13 = !{i32 2, !"Debug Info Version", i32 3}
!14 = !{i32 1, !"wchar_size", i32 4}
!15 = !{i32 7, !"uwtable", i32 2}
!16 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!17 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!18 = !{!20, !20, i64 0}
!19 = !{!"float", !21, i64 0}
!20 = !{!"int", !21, i64 0}
!21 = !{!"omnipotent char", !22, i64 0}
!22 = !{!"Simple C/C++ TBAA"}
