source_filename = "main.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define hidden i32 @three_loads(ptr addrspace(1) noundef readonly captures(none) %base) local_unnamed_addr #0 !dbg !3 {
entry:
  %arrayidx = getelementptr inbounds nuw i8, ptr addrspace(1) %base, i64 9000, !dbg !4
  %a = load i32, ptr addrspace(1) %arrayidx, align 4, !dbg !4, !tbaa !5
  %arrayidx1 = getelementptr inbounds nuw i8, ptr addrspace(1) %base, i64 7500, !dbg !6
  %b = load i32, ptr addrspace(1) %arrayidx1, align 4, !dbg !6, !tbaa !5
  %arrayidx2 = getelementptr inbounds nuw i8, ptr addrspace(1) %base, i64 12000, !dbg !7
  %c = load i32, ptr addrspace(1) %arrayidx2, align 4, !dbg !7, !tbaa !5
  %add = add nsw i32 %b, %a, !dbg !8
  %add3 = add nsw i32 %add, %c, !dbg !8
  ret i32 %add3, !dbg !8
}

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx1010" "target-features"="+16-bit-insts,+atomic-fmin-fmax-global-f32,+atomic-fmin-fmax-global-f64,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dpp,+gfx10-insts,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize32" }

!llvm.module.flags = !{!9, !10, !11, !12, !13}
!opencl.ocl.version = !{!14}
!llvm.ident = !{!15}
!llvm.errno.tbaa = !{!5}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "three_loads", file: !0, line: 5, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 6, scope: !3)
!5 = !{!16, !16, i64 0}
!6 = !DILocation(line: 7, scope: !3)
!7 = !DILocation(line: 8, scope: !3)
!8 = !DILocation(line: 9, scope: !3)
!9 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!10 = !{i32 7, !"Dwarf Version", i32 5}
!11 = !{i32 2, !"Debug Info Version", i32 3}
!12 = !{i32 1, !"wchar_size", i32 4}
!13 = !{i32 8, !"PIC Level", i32 2}
!14 = !{i32 1, i32 2}
!15 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!16 = !{!"int", !17, i64 0}
!17 = !{!"omnipotent char", !18, i64 0}
!18 = !{!"Simple C/C++ TBAA"}
