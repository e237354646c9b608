source_filename = "main.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@dots.tile = internal unnamed_addr addrspace(3) global [256 x i32] undef, align 4

define protected amdgpu_kernel void @dots(ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noalias noundef readonly align 64 captures(none) %a, ptr addrspace(1) noalias noundef readonly align 64 captures(none) %b) local_unnamed_addr #0 !dbg !3 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !7 !kernel_arg_type_qual !8 !reqd_work_group_size !9 {
entry:
  tail call void @llvm.experimental.noalias.scope.decl(metadata !10), !dbg !11
  tail call void @llvm.experimental.noalias.scope.decl(metadata !12), !dbg !11
  tail call void @llvm.experimental.noalias.scope.decl(metadata !13), !dbg !11
  %0 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !14
  %conv.i = zext nneg i32 %0 to i64, !dbg !14
  %arrayidx.i = getelementptr inbounds nuw <16 x i32>, ptr addrspace(1) %a, i64 %conv.i, !dbg !15
  %1 = load <16 x i32>, ptr addrspace(1) %arrayidx.i, align 64, !dbg !15, !tbaa !16, !alias.scope !12, !noalias !17
  %arrayidx2.i = getelementptr inbounds nuw <16 x i32>, ptr addrspace(1) %b, i64 %conv.i, !dbg !15
  %2 = load <16 x i32>, ptr addrspace(1) %arrayidx2.i, align 64, !dbg !15, !tbaa !16, !alias.scope !13, !noalias !18
  %mul.i = mul <16 x i32> %2, %1, !dbg !15
  %rdx.add.i = tail call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %mul.i), !dbg !15
  %arrayidx4.i = getelementptr inbounds nuw i32, ptr addrspace(3) @dots.tile, i32 %0, !dbg !15
  store i32 %rdx.add.i, ptr addrspace(3) %arrayidx4.i, align 4, !dbg !15, !tbaa !19, !noalias !20
  fence syncscope("workgroup") release, !dbg !21, !noalias !20
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21, !noalias !20
  fence syncscope("workgroup") acquire, !dbg !21, !noalias !20
  %3 = sub nsw i32 255, %0, !dbg !22
  %arrayidx6.i = getelementptr inbounds nuw i32, ptr addrspace(3) @dots.tile, i32 %3, !dbg !22
  %4 = load i32, ptr addrspace(3) %arrayidx6.i, align 4, !dbg !22, !tbaa !19, !noalias !20
  %arrayidx8.i = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %conv.i, !dbg !22
  store i32 %4, ptr addrspace(1) %arrayidx8.i, align 4, !dbg !22, !tbaa !19, !alias.scope !10, !noalias !23
  ret void, !dbg !24
}

declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>) #2

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

declare void @llvm.amdgcn.s.barrier() #3

declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="256,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="256,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!25, !26, !27, !28, !29}
!opencl.ocl.version = !{!30}
!llvm.ident = !{!31}
!llvm.errno.tbaa = !{!19}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "dots", file: !0, line: 5, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !{i32 1, i32 1, i32 1}
!5 = !{!"none", !"none", !"none"}
!6 = !{!"int*", !"int16*", !"int16*"}
!7 = !{!"int*", !"int __attribute__((ext_vector_type(16)))*", !"int __attribute__((ext_vector_type(16)))*"}
!8 = !{!"restrict", !"restrict const", !"restrict const"}
!9 = !{i32 256, i32 1, i32 1}
!10 = !{!32}
!11 = !DILocation(line: 8, scope: !3)
!12 = !{!33}
!13 = !{!34}
!14 = !DILocation(line: 10, scope: !3)
!15 = !DILocation(line: 11, scope: !3)
!16 = !{!35, !35, i64 0}
!17 = !{!32, !34}
!18 = !{!32, !33}
!19 = !{!36, !36, i64 0}
!20 = !{!32, !33, !34}
!21 = !DILocation(line: 12, scope: !3)
!22 = !DILocation(line: 13, scope: !3)
!23 = !{!33, !34}
!24 = !DILocation(line: 14, scope: !3)
!25 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!26 = !{i32 7, !"Dwarf Version", i32 5}
!27 = !{i32 2, !"Debug Info Version", i32 3}
!28 = !{i32 1, !"wchar_size", i32 4}
!29 = !{i32 8, !"PIC Level", i32 2}
!30 = !{i32 1, i32 2}
!31 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!32 = distinct !{!32, !37, !"__clang_ocl_kern_imp_dots: %out"}
!33 = distinct !{!33, !37, !"__clang_ocl_kern_imp_dots: %a"}
!34 = distinct !{!34, !37, !"__clang_ocl_kern_imp_dots: %b"}
!35 = !{!"omnipotent char", !38, i64 0}
!36 = !{!"int", !35, i64 0}
!37 = distinct !{!37, !"__clang_ocl_kern_imp_dots"}
!38 = !{!"Simple C/C++ TBAA"}
