//! The estimates beside LLVM's: `llc`'s occupancy, and `llvm-mca`'s latencies and cycles.

use crate::support::request;
use crate::{BUILDS, clang, run};
use std::path::Path;
use std::process::Command;
use whyasm_core::{compile, estimate, example_of, rules};

fn ask(tool: &str, flags: &str, name: &str, text: &str) -> String {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, text).unwrap();
    run(Command::new(tool).args(flags.split(' ')).args(["-o", "-"]).arg(file))
}

/// Kernels that name a high register of each bank, and take some local memory.
fn kernels() -> String {
    let mut text = String::new();
    let sizes = ["1,1024", "1,256", "64,64", "1,64", "128,128", "256,256", "96,192", "1024,1024", "1,32", "320,640"];
    for (number, bytes) in
        [0, 4, 1000, 1640, 2048, 3500, 4096, 6500, 8192, 13000, 16384, 21000, 32768, 65536].iter().enumerate()
    {
        text += &format!("@lds{number} = addrspace(3) global [{bytes} x i8] poison\n");
        for (place, size) in sizes.iter().enumerate() {
            let turn = number * sizes.len() + place;
            let (vector, scalar) = ([3, 23, 24, 39, 47, 48, 63][turn % 7], [9, 9, 73, 76, 83, 97][turn % 11 % 6]);
            let waves = if turn.is_multiple_of(13) { " \"amdgpu-waves-per-eu\"=\"4,5\"" } else { "" };
            text += &format!(
                "define amdgpu_kernel void @k{turn}() \"amdgpu-flat-work-group-size\"=\"{size}\"{waves} {{\n\
                 call void asm sideeffect \"\", \"v,~{{v{vector}}},~{{s{scalar}}}\"(ptr addrspace(3) @lds{number})\nret void\n}}\n"
            );
        }
    }
    text
}

#[test]
#[ignore = "needs LLVM 22"]
fn occupancy_and_registers_are_llcs() {
    let (source, mut faults) = (kernels(), Vec::new());
    for processor in [
        "gfx900",
        "gfx900 -mattr=-xnack",
        "gfx1010",
        "gfx1010 -mattr=+wavefrontsize64",
        "gfx1010 -mattr=+cumode",
        "gfx1100",
        "gfx1100 -mattr=+wavefrontsize64",
    ] {
        let flags = format!("-mtriple=amdgcn-amd-amdhsa -mcpu={processor}");
        let assembly = ask("llc-22", &flags, "occupancy.ll", &source);
        let theirs: Vec<u32> =
            assembly.lines().filter_map(|line| line.strip_prefix("; Occupancy: ")?.parse().ok()).collect();
        let ours = estimate(&request(&flags, &source), Some(&assembly), None).functions;
        assert_eq!((ours.len(), theirs.len()), (140, 140));
        // These have no least size of group, which only the IR would tell.
        let alone = estimate(&request(&flags, ""), Some(&assembly), None).functions;
        for turn in (0..140).filter(|turn| [0, 1, 3, 8].contains(&(turn % 10))) {
            assert_eq!(alone[turn].resources, ours[turn].resources, "{processor} k{turn}");
        }
        for (ours, theirs) in
            ours.iter().zip(theirs).filter(|(ours, theirs)| ours.resources.as_ref().unwrap().occupancy != *theirs)
        {
            faults.push(format!("{processor} {}: {}, and llc {theirs}", ours.name, ours.resources.as_ref().unwrap()));
        }
    }
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults[..faults.len().min(30)].join("\n"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_gpus_latencies_are_llvm_mcas() {
    let examples: Vec<_> = rules().iter().filter_map(|rule| example_of(&rule.id)).collect();
    let mut faults = std::collections::BTreeSet::new();
    for processor in ["gfx900", "gfx1010", "gfx1100"] {
        let own =
            examples.iter().filter(|example| compile(example).family == "AMDGPU").map(|it| it.on_target(processor));
        let plain = own.filter(|request| !request.source.contains("wavefrontsize64"));
        let mut timings: Vec<_> =
            plain.flat_map(|it| estimate(&it, None, None).functions).flat_map(|it| it.instructions).collect();
        // Nothing waits for these as for a result.
        let is_control = |text: &str| {
            ["branch", "pc_b64", "s_barrier", "s_endpgm", "@", "_inv", "wbinv", "exp "]
                .iter()
                .any(|it| text.contains(it))
        };
        timings.retain(|timing| !is_control(&timing.text));
        let text: String = timings.iter().map(|timing| format!("{}\n", timing.text)).collect();
        let answer =
            ask("llvm-mca-22", &format!("-mtriple=amdgcn -mcpu={processor} -instruction-tables"), "latencies.s", &text);
        let rows = answer
            .lines()
            .skip_while(|line| !line.ends_with("Instructions:"))
            .skip(1)
            .take_while(|line| !line.is_empty());
        let theirs: Vec<u32> = rows.map(|row| row.split_whitespace().nth(1).unwrap().parse().unwrap()).collect();
        assert!(theirs.len() == timings.len() && theirs.len() > 1000);
        for (ours, theirs) in timings.iter().zip(theirs).filter(|(ours, theirs)| ours.latency != Some(*theirs)) {
            faults.insert(format!(
                "{processor} {}: {:?}, not {theirs}",
                ours.text.split(' ').next().unwrap(),
                ours.latency
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn most_loops_take_what_llvm_mca_finds() {
    let ir = std::fs::read_to_string(clang("loops.c", BUILDS[1], "-mavx")).unwrap();
    let assembly = compile(&request("", &ir)).assembly;
    for model in ["skylake", "znver3", "bdver2"] {
        let mut ratios = Vec::new();
        for function in estimate(&request("", &ir), Some(&assembly), Some(model)).functions {
            for stretch in function.stretches.iter().filter(|it| it.label.is_some() && it.omissions.is_empty()) {
                let body: String = stretch
                    .steps
                    .iter()
                    .map(|step| format!("{}\n", function.instructions[step.instruction].text))
                    .collect();
                let answer =
                    ask("llvm-mca-22", &format!("-mtriple=x86_64 -mcpu={model} -iterations=500"), "loop.s", &body);
                let total = answer.lines().find_map(|line| line.strip_prefix("Total Cycles:")).unwrap();
                ratios.push(stretch.cycles * 500.0 / total.trim().parse::<f64>().unwrap());
            }
        }
        let close = ratios.iter().filter(|ratio| (*ratio - 1.0).abs() <= 0.2).count();
        assert!(ratios.len() >= 15 && close * 100 >= ratios.len() * 80, "{model}: {ratios:.2?}");
    }
}
