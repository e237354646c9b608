source_filename = "main.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define hidden noundef i64 @by_constant(i64 noundef %a) local_unnamed_addr #0 !dbg !3 {
entry:
  %add = add i64 %a, 12884901888, !dbg !4
  ret i64 %add, !dbg !4
}

define hidden i64 @known(i64 noundef %a, i32 noundef %b) local_unnamed_addr #0 !dbg !5 {
entry:
  %conv = zext i32 %b to i64, !dbg !6
  %high = shl nuw i64 %conv, 32, !dbg !6
  %add = add i64 %high, %a, !dbg !7
  ret i64 %add, !dbg !7
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" }

!llvm.module.flags = !{!8, !9, !10, !11, !12}
!opencl.ocl.version = !{!13}
!llvm.ident = !{!14}
!llvm.errno.tbaa = !{!15}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "by_constant", file: !0, line: 3, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 4, scope: !3)
!5 = distinct !DISubprogram(name: "known", file: !0, line: 10, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DILocation(line: 11, scope: !5)
!7 = !DILocation(line: 12, scope: !5)
!8 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!9 = !{i32 7, !"Dwarf Version", i32 5}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = !{i32 1, !"wchar_size", i32 4}
!12 = !{i32 8, !"PIC Level", i32 2}
!13 = !{i32 1, i32 2}
!14 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!15 = !{!16, !16, i64 0}
!16 = !{!"int", !17, i64 0}
!17 = !{!"omnipotent char", !18, i64 0}
!18 = !{!"Simple C/C++ TBAA"}
