source_filename = "main.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

define protected amdgpu_kernel void @scale_some(ptr addrspace(1) noundef writeonly align 4 captures(none) %out, i32 noundef %count, i32 noundef %factor) local_unnamed_addr #0 !dbg !3 !kernel_arg_addr_space !4 !kernel_arg_access_qual !5 !kernel_arg_type !6 !kernel_arg_base_type !6 !kernel_arg_type_qual !7 {
entry:
  %id = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !8
  %cmp.i = icmp ugt i32 %count, %id, !dbg !9
  br i1 %cmp.i, label %if.then.i, label %scale_some.exit, !dbg !9

if.then.i:                                        ; preds = %entry
  %conv.i1 = zext nneg i32 %id to i64, !dbg !8
  %scale = add i32 %factor, %count, !dbg !10
  %mul.i = mul i32 %scale, %id, !dbg !11
  %arrayidx.i = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %conv.i1, !dbg !11
  store i32 %mul.i, ptr addrspace(1) %arrayidx.i, align 4, !dbg !11, !tbaa !12
  br label %scale_some.exit, !dbg !11

scale_some.exit:             ; preds = %entry, %if.then.i
  tail call void @llvm.amdgcn.s.barrier(), !dbg !13
  ret void, !dbg !14
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.module.flags = !{!15, !16, !17, !18, !19}
!opencl.ocl.version = !{!20}
!llvm.ident = !{!21}
!llvm.errno.tbaa = !{!12}

!llvm.dbg.cu = !{!1}
!0 = !DIFile(filename: "main.cl", directory: "")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!2 = !DISubroutineType(types: !{})
!3 = distinct !DISubprogram(name: "scale_some", file: !0, line: 5, type: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !{i32 1, i32 0, i32 0}
!5 = !{!"none", !"none", !"none"}
!6 = !{!"uint*", !"uint", !"uint"}
!7 = !{!"", !"", !""}
!8 = !DILocation(line: 8, scope: !3)
!9 = !DILocation(line: 10, scope: !3)
!10 = !DILocation(line: 9, scope: !3)
!11 = !DILocation(line: 11, scope: !3)
!12 = !{!22, !22, i64 0}
!13 = !DILocation(line: 12, scope: !3)
!14 = !DILocation(line: 13, scope: !3)
!15 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!16 = !{i32 7, !"Dwarf Version", i32 5}
!17 = !{i32 2, !"Debug Info Version", i32 3}
!18 = !{i32 1, !"wchar_size", i32 4}
!19 = !{i32 8, !"PIC Level", i32 2}
!20 = !{i32 1, i32 2}
!21 = !{!"clang version 22.1.6 (https://codeberg.org/YoWASP/llvm-project a8982d303c49a9e9f0ec66fd2ab6de2180f58ccc)"}
!22 = !{!"int", !23, i64 0}
!23 = !{!"omnipotent char", !24, i64 0}
!24 = !{!"Simple C/C++ TBAA"}
