//! Seeded random programs, lowered with random rules off, must do in the emulator what their IR says.
//!
//! `SEEDS=1000..5000 cargo test -p whyasm-core --test random` tries others. A program that fails is saved.

mod operations;
mod program;

use program::Family;
use whyasm_core::{Finding, Request, check};
use whyasm_judge::Random;

const GPU: &str = "amdgcn-amd-amdhsa";

/// Each has a triple, a processor and features.
type Targets = [(&'static str, &'static str, &'static str)];

#[test]
fn on_amdgpu() {
    let wide = "+wavefrontsize64";
    let chips = [
        (GPU, "gfx900", ""),
        (GPU, "gfx1010", ""),
        (GPU, "gfx1100", ""),
        (GPU, "gfx1010", wide),
        (GPU, "gfx1100", wide),
    ];
    agree_with_their_ir(Family::Amdgpu, &chips);
}

#[test]
fn on_x86() {
    let wide = ["+sse2", "+sse4.1", "+avx2", "+xop"].map(|features| ("x86_64-linux-gnu", "x86-64", features));
    let others = [
        ("x86_64-apple-darwin", "haswell", ""),
        ("i686-linux-gnu", "i686", "+sse2"),
        ("i686-linux-gnu", "i686", "+avx"),
    ];
    agree_with_their_ir(Family::X86, &[&wide[..], &others].concat());
}

#[test]
fn on_hexagon() {
    agree_with_their_ir(Family::Hexagon, &[("hexagon", "hexagonv66", ""), ("hexagon", "hexagonv60", "")]);
}

fn agree_with_their_ir(family: Family, targets: &Targets) {
    let seeds = std::env::var("SEEDS").unwrap_or("0..60".into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|number| number.parse::<u64>().unwrap());
    let optional: Vec<String> =
        whyasm_core::rules().into_iter().filter(|rule| !rule.required).map(|rule| rule.id).collect();
    let (mut faults, mut not_run) = (String::new(), Vec::new());
    for seed in first..end {
        let (mut random, (triple, cpu, features)) = (Random::new(!seed), targets[seed as usize % targets.len()]);
        let one_off_in = *random.pick(&[u64::MAX, u64::MAX, 10, 2]).unwrap();
        let request = Request {
            source: program::generate(seed, family),
            triple: Some(triple.into()),
            cpu: Some(cpu.into()),
            features: Some(features.into()),
            disabled_rules: optional.iter().filter(|_| random.one_in(one_off_in)).cloned().collect(),
            verify: true,
            explain: random.one_in(8),
            ..Request::default()
        };
        let judgement = check(&request, None);
        let error = judgement.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map(|error| &error.message);
        let verdict = |finding| judgement.verdicts.iter().find(|verdict| verdict.finding == finding);
        not_run.extend(verdict(Finding::NotRun).map(|verdict| format!("{seed}: {}", verdict.detail)));
        if let Some(fault) = error.or(verdict(Finding::Differs).map(|verdict| &verdict.detail)) {
            let path = format!("{}/random-{cpu}-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
            let switches: String =
                request.disabled_rules.iter().map(|rule| format!(" --disable-rule {rule}")).collect();
            std::fs::write(
                &path,
                format!("; -mtriple={triple} -mcpu={cpu} -mattr={features}{switches}\n{}", request.source),
            )
            .unwrap();
            faults += &format!("{path}: {fault}\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(5 * not_run.len() as u64 <= end - first, "too many programs were not run: {not_run:#?}");
}
