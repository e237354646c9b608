source_filename = "main.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @scale(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, ptr addrspace(1) noundef readonly align 4 captures(none) %in, float noundef %factor, i32 noundef %count) local_unnamed_addr #0 !dbg !3 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !6 !kernel_arg_type_qual !7 {
entry:
  %0 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !8
  %1 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr(), !dbg !8
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12, !dbg !8
  %3 = load i16, ptr addrspace(4) %2, align 4, !dbg !8, !range !9, !invariant.load !10, !noundef !10
  %conv15.i = zext nneg i16 %3 to i32, !dbg !8
  %mul.i2 = mul i32 %0, %conv15.i, !dbg !8
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !8
  %i = add i32 %mul.i2, %4, !dbg !8
  %cmp.i = icmp ugt i32 %count, %i, !dbg !11
  br i1 %cmp.i, label %if.then.i, label %scale.exit, !dbg !11

if.then.i:                                        ; preds = %entry
  %conv5.i = zext i32 %i to i64, !dbg !8
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %conv5.i, !dbg !12
  %5 = load float, ptr addrspace(1) %arrayidx.i, align 4, !dbg !12, !tbaa !13
  %mul.i = fmul float %factor, %5, !dbg !12
  %arrayidx3.i = getelementptr inbounds nuw float, ptr addrspace(1) %out, i64 %conv5.i, !dbg !12
  store float %mul.i, ptr addrspace(1) %arrayidx3.i, align 4, !dbg !12, !tbaa !13
  br label %scale.exit, !dbg !12

scale.exit:                  ; preds = %entry, %if.then.i
  ret void, !dbg !14
}

declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!15, !16, !17, !18, !19}
!opencl.ocl.version = !{!20}
!llvm.ident = !{!21}
!llvm.errno.tbaa = !{!22}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "scale", file: !0, line: 2, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !{i32 1, i32 1, i32 0, i32 0}
!5 = !{!"none", !"none", !"none", !"none"}
!6 = !{!"float*", !"float*", !"float", !"uint"}
!7 = !{!"", !"const", !"", !""}
!8 = !DILocation(line: 6, scope: !3)
!9 = !{i16 1, i16 1025}
!10 = !{}
!11 = !DILocation(line: 7, scope: !3)
!12 = !DILocation(line: 8, scope: !3)
!13 = !{!23, !23, i64 0}
!14 = !DILocation(line: 9, scope: !3)
!15 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!16 = !{i32 7, !"Dwarf Version", i32 5}
!17 = !{i32 2, !"Debug Info Version", i32 3}
!18 = !{i32 1, !"wchar_size", i32 4}
!19 = !{i32 8, !"PIC Level", i32 2}
!20 = !{i32 1, i32 2}
!21 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!22 = !{!24, !24, i64 0}
!23 = !{!"float", !25, i64 0}
!24 = !{!"int", !25, i64 0}
!25 = !{!"omnipotent char", !26, i64 0}
!26 = !{!"Simple C/C++ TBAA"}
