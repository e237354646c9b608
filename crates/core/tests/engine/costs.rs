//! The estimates: their figures, what they name as the limit, and what they admit to leaving out.

use crate::support::request;
use whyasm_core::{FunctionCost, Limit, Request, compile, estimate, example_of, examples, rules};
use whyasm_judge::Random;
use whyasm_views::cost::{Measure, saving};
use whyasm_views::{Remedy, against_calls, compare};

fn bare(target: &str, model: Option<&str>, assembly: &str) -> FunctionCost {
    let mut found = estimate(&request(target, ""), Some(assembly), model);
    assert_eq!(found.functions.len(), 1, "{found:?}");
    found.functions.remove(0)
}

fn in_loop(model: &str, body: &str) -> FunctionCost {
    bare("", Some(model), &format!("f:\n.Lagain:\n{}\ndecq %r15\njne .Lagain\nretq", body.replace(';', "\n")))
}

#[track_caller]
fn takes(model: &str, body: &str, cycles: f64, cause: &str) {
    let found = in_loop(model, body);
    assert_eq!(found.stretches[0].cycles, cycles, "{found}");
    assert!(found.stretches[0].cause.contains(cause), "{found}");
}

fn showcase(file: &str) -> Request {
    examples().into_iter().find(|example| example.file == file).unwrap().request()
}

#[test]
fn a_loop_is_limited_by_its_chain_a_port_or_the_front_end() {
    let sum = "vaddss (%rdi), %xmm0, %xmm0; vmulss %xmm1, %xmm0, %xmm0";
    takes("skylake", sum, 8.0, "carried through xmm0: vaddss 4 → vmulss 4");
    takes("znver3", sum, 6.0, "vaddss 3 → vmulss 3");
    takes("bdver2", sum, 10.0, "vaddss 5 → vmulss 5");
    takes("skylake", "pshufd $1, %xmm0, %xmm1; pshufd $2, %xmm0, %xmm2; pshufd $3, %xmm0, %xmm3", 3.0, "port 5");
    takes("skylake", &"vpmullw %xmm0, %xmm0, %xmm1;".repeat(5), 2.5, "ports 0 and 1: 5 cycles of work, 2 at a time");
    takes("skylake", &"xorl %eax, %eax;".repeat(10), 2.0, "the front end: 12 micro-operations");
}

#[test]
fn a_chain_may_take_several_iterations_or_go_through_memory_or_the_flags() {
    takes("znver3", "movq %rax, %rdx; movq %rbx, %rax; imulq $3, %rdx, %rbx", 1.5, "over 2 iterations");
    takes("skylake", "movq (%rax), %rax", 5.0, "rax: movq 5");
    takes("skylake", "movss 8(%rdi), %xmm0; addss %xmm1, %xmm0; movss %xmm0, 8(%rdi)", 10.0, "memory at rdi + 8");
    takes("skylake", "movss 8(%rdi), %xmm0; addss %xmm1, %xmm0; movss %xmm0, 8(%rdi); addq $4, %rdi", 1.17, "");
    takes("skylake", "movss (%rdi), %xmm0; addss %xmm1, %xmm0; movss %xmm0, 4(%rdi); addq $4, %rdi", 10.0, "memory");
    takes("skylake", "movl -4(%rdi,%rcx,4), %eax; sall $1, %eax; movl %eax, (%rdi,%rcx,4); incq %rcx", 7.0, "sall 1");
    for (model, cycles) in [("skylake", 9.0), ("znver3", 4.0)] {
        takes(model, "movq (%rdi), %rax; imulq %rax, %rax; movq %rax, (%rdi)", cycles, "memory at rdi");
    }
    takes("skylake", "adcq %r8, %r9; adcq %r10, %r11; adcq %r12, %r13", 3.0, "the flags");
}

#[test]
fn an_idiom_breaks_a_chain_and_a_partial_write_does_not() {
    takes("skylake", "cvtsi2sd %eax, %xmm0; mulsd %xmm1, %xmm0", 9.0, "xmm0");
    assert_ne!(
        in_loop("skylake", "pxor %xmm0, %xmm0; cvtsi2sd %eax, %xmm0; mulsd %xmm1, %xmm0").stretches[0].cycles,
        9.0
    );
    takes("skylake", "subps %xmm0, %xmm0", 4.0, "subps 4");
    takes("skylake", "movb %cl, %al; imull %eax, %eax", 4.0, "movb 1 → imull 3");
    takes("skylake", "movl %ecx, %eax; imull %eax, %eax", 1.0, "");
}

#[test]
fn either_syntax_and_any_name_of_a_condition_give_the_same_figures() {
    let att = bare("", None, "f:\n.L1:\nimull 4(%rdi,%rcx,4), %eax\ncmovnal %edx, %eax\njnz .L1\nret");
    let intel = bare("", None, "f:\n.L1:\nimul eax, dword ptr [rdi + 4*rcx + 4]\ncmovbe eax, edx\njne .L1\nret");
    assert_eq!((att.stretches[0].cycles, intel.stretches[0].cycles), (5.0, 5.0));
    assert_eq!(att.stretches[0].pressure, intel.stretches[0].pressure);
}

#[test]
fn straight_code_has_its_critical_path_and_the_front_end_counts() {
    let found = bare("", None, "f:\nimulq %rsi, %rdi\nleaq 1(%rdx), %rax\naddq %rdi, %rax\nretq");
    assert!(
        found
            .to_string()
            .starts_with("@f: 4 cycles, estimated for Skylake; limited by the critical path: imulq 3 → addq 1")
    );
    let critical: Vec<_> = found.stretches[0].steps.iter().map(|step| step.is_critical).collect();
    assert_eq!(critical, [true, false, true, false]);
    let late = bare("", None, &format!("f:\n{}divsd %xmm1, %xmm0\nretq", "xorl %eax, %eax\n".repeat(12)));
    assert_eq!(late.stretches[0].cycles, 16.0, "{late}");
}

#[test]
fn only_innermost_loops_are_listed_each_by_its_longest_path() {
    let text = "f:\n.Louter:\nmovl $9, %ecx\n.Linner:\ntestl %eax, %eax\nje .Lskip\nimull %edx, %edx\n.Lskip:\n\
                decl %ecx\njne .Linner\ndecl %esi\njne .Louter\nretq";
    let [only] = &bare("", None, text).stretches[..] else { panic!() };
    assert_eq!((only.label.as_deref(), only.line, only.cycles, only.has_other_paths), (Some(".Linner"), 3, 3.0, true));
}

#[test]
fn a_loop_is_followed_through_a_jump_table_and_a_jump_back_alone_is_no_loop() {
    let text = "f:\n.Lnext:\nmovzbl (%rdi), %eax\njmpq *.Ltable(,%rax,8)\n.La:\nimulq %rsi, %rsi\njmp .Lnext\n.Lb:\nretq\n\
                .section .rodata\n.Ltable:\n.quad .La\n.quad .Lb";
    assert_eq!(bare("", None, text).stretches[0].label.as_deref(), Some(".Lnext"));
    let tail = bare("", None, "f:\njne .Lcold\n.Lend:\nretq\n.Lcold:\nincl %eax\njmp .Lend");
    assert_eq!(tail.stretches[0].label, None);
}

#[test]
fn what_has_no_figure_is_named_and_a_model_refuses_what_it_lacks() {
    let found = in_loop("skylake", "callq sinf@PLT; lock xaddl %eax, (%rdi); rep movsb");
    assert_eq!(found.stretches[0].omissions, ["the call of `sinf`", "the wait of the atomic `xaddl`", "`movsb`"]);
    let xop = "f:\nvprotd $3, %xmm0, %xmm0\nretq";
    assert!(bare("", Some("skylake"), xop).refusal.unwrap().ends_with("Skylake lacks this instruction"));
    assert_eq!(bare("", None, xop).model, "Piledriver");
    assert!(estimate(&showcase("sum.ll"), None, Some("pentium")).bad_request);
    assert!(estimate(&showcase("occupancy.ll"), None, Some("skylake")).bad_request);
}

#[test]
fn each_instruction_of_each_rules_example_has_figures() {
    for request in rules().iter().filter_map(|rule| example_of(&rule.id)) {
        let found = estimate(&request, None, None);
        for function in &found.functions {
            assert_eq!(function.refusal, None, "{}", request.source);
            let unknown: Vec<_> = function.instructions.iter().filter(|timing| timing.latency.is_none()).collect();
            assert!(unknown.is_empty(), "{unknown:?}");
        }
    }
}

#[test]
fn a_timeline_keeps_to_the_dependences_and_the_ports() {
    let found = in_loop("skylake", "imulq %rcx, %rax; imulq $3, %rdx, %rsi; imulq $5, %rdx, %r8");
    let starts = |step| found.stretches[0].timeline.iter().filter(move |run| run.step == step).map(|run| run.starts);
    assert_eq!(starts(0).collect::<Vec<_>>(), [0, 3, 6, 9]);
    let mut on_port_1: Vec<_> = (0..3).flat_map(starts).collect();
    on_port_1.sort_unstable();
    assert_eq!(on_port_1, (0..12).collect::<Vec<_>>());
}

fn kernel(vgprs: u32, sgprs: u32, lds: u32) -> String {
    let text = format!(
        "k:\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr {vgprs}\n.amdhsa_next_free_sgpr {sgprs}\n\
         .amdhsa_group_segment_fixed_size {lds}\n.amdhsa_private_segment_fixed_size 16\n.end_amdhsa_kernel"
    );
    let source = "define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"256,256\" {\n  ret void\n}";
    estimate(&request("--target gfx900", source), Some(&text), None).functions[0]
        .resources
        .as_ref()
        .unwrap()
        .to_string()
}

#[test]
fn occupancy_names_its_limit_and_what_would_gain_a_wave() {
    assert_eq!(
        kernel(40, 10, 0),
        "40 VGPRs, 14 SGPRs, no LDS, 16 bytes of scratch; estimated occupancy 6 of 10, limited by VGPRs; \
         4 VGPRs fewer would gain a wave"
    );
    assert!(kernel(8, 77, 0).ends_with("9 of 10, limited by SGPRs; 1 SGPR fewer would gain a wave"));
    assert!(kernel(8, 10, 16384).ends_with("4 of 10, limited by LDS; 3277 bytes less of LDS would gain a wave"));
    assert!(kernel(64, 10, 16384).contains("limited by VGPRs and LDS; 16 VGPRs fewer and 3277 bytes"));
    assert!(kernel(24, 10, 1024).ends_with("10 of 10, as many waves as a SIMD holds"));
}

#[test]
fn without_a_descriptor_registers_are_counted_and_a_callees_are_followed() {
    let counted = bare("--target gfx900", None, "k:\nds_read_b32 v30, v0\ns_endpgm").resources.unwrap();
    assert_eq!((counted.vgprs, counted.lds_bytes, counted.occupancy), (31, None, 8));
    let calling = "k:\ns_endpgm\n.set g.num_vgpr, 61\n.set k.num_vgpr, max(32, g.num_vgpr)\n.set k.private_seg_size, 8+(max(4, 12))";
    let followed = bare("--target gfx900", None, calling).resources.unwrap();
    assert_eq!((followed.vgprs, followed.scratch_bytes), (61, Some(20)));
}

#[test]
fn declared_registers_that_are_only_padding_are_not_blamed_and_metadata_gives_the_groups_size() {
    let resources = |lds: u32| {
        let text = format!(
            "k:\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 85\n.amdhsa_group_segment_fixed_size {lds}\n\
             .end_amdhsa_kernel\n.set k.num_vgpr, 5\n.amdgpu_metadata\n---\namdhsa.kernels:\n  - .args:\n      - .size: 8\n    \
             .max_flat_workgroup_size: 64\n    .symbol: k.kd\n...\n.end_amdgpu_metadata"
        );
        let found = bare("--target gfx900", None, &text).resources.unwrap();
        (found.vgprs, found.occupancy, found.cause.split(';').next().unwrap().to_owned())
    };
    assert_eq!(resources(8192), (5, 2, "limited by LDS".to_owned()));
    assert_eq!(resources(0), (85, 2, "limited by VGPRs".to_owned()));
}

#[test]
fn a_kernel_has_room_for_the_local_variables_of_functions_only_if_its_calls_may_reach_one() {
    let local_bytes = |callee: &str| {
        let source = format!(
            "@tile = addrspace(3) global [64 x i32] poison
            define void @near() {{\nstore i32 1, ptr addrspace(3) @tile\nret void\n}}
            define void @far() {{\ncall void @near()\nret void\n}}
            define void @plain() {{\ncall void @plain()\nret void\n}}
            declare void @unknown()
            define amdgpu_kernel void @k(ptr %pointer) {{\ncall void {callee}()\nret void\n}}"
        );
        estimate(&request("--target gfx900", &source), None, None).functions[3].resources.as_ref().unwrap().lds_bytes
    };
    assert_eq!(["@plain", "@near", "@far", "@unknown", "%pointer"].map(local_bytes), [0, 256, 256, 256, 256].map(Some));
}

#[test]
fn a_short_way_of_slow_instructions_counts_before_a_long_way_of_quick_ones() {
    let body = "jc .Lslow; incq %rax; incq %rcx; incq %rdx; jmp .Ljoin; .Lslow:; sqrtsd %xmm0, %xmm0; .Ljoin:";
    takes("skylake", body, 18.0, "sqrtsd");
}

#[test]
fn a_wait_names_the_load_that_its_count_leaves_out_and_the_work_between() {
    let text = "k:\nglobal_load_dword v2, v[0:1], off\nglobal_load_dword v3, v[0:1], off offset:4\nv_mov_b32 v4, 0\n\
                s_waitcnt vmcnt(1)\nv_add_u32 v2, v2, v2\ns_waitcnt vmcnt(1)\ns_waitcnt vmcnt(0)\ns_endpgm";
    let found = bare("--target gfx900", None, text);
    let waits: Vec<_> = found.waits.iter().map(|wait| (wait.instruction, wait.access, wait.work)).collect();
    assert_eq!(waits, [(3, 0, 2), (6, 1, 2)]);
    assert_eq!(found.stretches[0].limit, Limit::Chain);
}

#[test]
fn a_hardware_loop_has_its_packets_bytes_slots_and_stalls() {
    let text = "f:\n{ loop0(.L1,r1) }\n.L1:\n{ r2 = memw(r0++#4)\n r5 = add(r5,#1) }\n{ r3 = mpyi(r2,r2) }\n\
                { r4 = add(r4,r3)\n nop } :endloop0\n{ jumpr r31 }";
    let found = bare("", None, text);
    let (stretch, packets) = (&found.stretches[0], found.stretches[0].packets.unwrap());
    assert_eq!((stretch.label.as_deref(), stretch.cycles), (Some(".L1"), 4.0));
    assert_eq!((packets.count, packets.slots_used, packets.slots, packets.stalls, packets.bytes), (3, 4, 12, 1, 20));
    assert!(stretch.cause.ends_with("`r3 = mpyi(r2,r2)` waits for `r2 = memw(r0++#4)`"), "{found}");
}

#[test]
fn broken_assembly_gets_an_estimate_or_a_reason() {
    let listings: Vec<_> = examples().iter().map(|it| (it.request(), compile(&it.request()).assembly)).collect();
    for seed in 0..600 {
        let random = &mut Random::new(seed);
        let (request, assembly) = random.pick(&listings).unwrap();
        let mut lines: Vec<_> = assembly.lines().collect();
        for _ in 0..4 {
            let [from, to] = [0; 2].map(|_| random.below(lines.len() as u64) as usize);
            let cut = &lines[from][..lines[from].floor_char_boundary(random.below(30) as usize)];
            lines[to] = *random.pick(&[lines[from], cut, ""]).unwrap();
        }
        for source in [request.source.clone(), String::new()] {
            let found = estimate(&Request { source, ..request.clone() }, Some(&lines.join("\n")), None);
            let is_told = |function: &FunctionCost| function.refusal.is_some() || !function.to_string().is_empty();
            assert!(
                found.functions.iter().all(is_told) && found.functions.len() + found.diagnostics.len() > 0,
                "seed {seed}"
            );
        }
    }
}

const FUSED: &str = "define <8 x float> @f(<8 x float> %a, <8 x float> %b, <8 x float> %c) #0 {
  %r = call <8 x float> @llvm.fma.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %c)
  ret <8 x float> %r
}
";

#[test]
fn a_call_that_a_feature_would_remove_offers_it() {
    let plain = FUSED.replace(" #0", "");
    let offer = against_calls(&request("--target avx2", &plain));
    assert_eq!(offer, Some((Remedy::Feature("fma".into(), true), "8 calls of `fmaf`".into())));
    assert_eq!(against_calls(&request("--target x86-64-v3", &plain)), None);
    assert_eq!(against_calls(&showcase("spill.ll")), None);
}

#[test]
fn a_functions_own_features_stay_if_its_processor_fits_the_button() {
    let lowered = |target: &str, cpu: &str| {
        compile(&request(
            &format!("--target {target}"),
            &format!("{FUSED}attributes #0 = {{ \"target-cpu\"=\"{cpu}\" }}"),
        ))
    };
    for (target, cpu) in [("avx2", "x86-64-v3"), ("avx2", "znver4"), ("skylake", "skylake")] {
        let report = lowered(target, cpu);
        assert!(report.assembly.contains("vfmadd213ps") && report.diagnostics.is_empty(), "{target} {cpu}");
    }
    for (target, cpu) in [("sse4.1", "x86-64-v3"), ("avx2", "bdver2"), ("sse2", "core2"), ("x86-64-v2", "skylake")] {
        let report = lowered(target, cpu);
        assert!(
            report.assembly.contains("fmaf") && report.diagnostics[0].message.contains("overrides"),
            "{target} {cpu}"
        );
    }
}

#[test]
fn fastest_is_said_only_among_codes_for_one_processor() {
    let source = "define <4 x i32> @f(<4 x i32> %a, <4 x i32> %b) {\n  %r = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %a, <4 x i32> %b)\n  ret <4 x i32> %r\n}";
    let merits = |targets: &[&str]| -> Vec<String> {
        let targets: Vec<_> = targets.iter().map(|&target| target.to_owned()).collect();
        compare(&request("", source), &targets).columns.into_iter().map(|column| column.merit).collect()
    };
    assert_eq!(merits(&["sse2", "sse4.1"]), ["", "fastest"]);
    assert_eq!(merits(&["sse2", "sse4.1", "xop"]), ["", "fastest on Skylake", ""]);
    assert_eq!(merits(&["sse2", "xop"]), ["", "fewest"]);
}

#[test]
fn a_rules_saving_and_a_switchs_effect_are_what_lowering_without_it_shows() {
    let times = request("", "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 20\n  ret i32 %y\n}");
    let said = saving(&times, "x86.mul.lea-shift", "f").unwrap();
    assert_eq!(said, "In @f this rule saves about 1 cycle on Skylake, and costs 1 instruction.");
    let without = Request { disabled_rules: vec!["x86.mul.lea-shift".into()], ..times.clone() };
    let [now, before] = [&without, &times].map(|request| Measure::of_request(request, None).unwrap());
    assert_eq!(now.since(&before), "about 3 cycles on Skylake, up from 2");
    assert!(saving(&showcase("occupancy.ll"), "amdgpu.allocate.tight", "dots").unwrap().contains("of occupancy"));
}
