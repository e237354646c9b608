//! Seeded random programs, lowered with random rules off, must do in the emulator what their IR says.
//!
//! `SEEDS=1000..5000 cargo test -p whyasm-core --test random` tries others. A program that fails is saved.

mod operations;
mod program;

use whyasm_core::{Finding, Request, check};
use whyasm_judge::Random;

const CHIPS: [(&str, &str); 5] = [
    ("gfx900", ""),
    ("gfx1010", ""),
    ("gfx1100", ""),
    ("gfx1010", "+wavefrontsize64"),
    ("gfx1100", "+wavefrontsize64"),
];

#[test]
fn random_programs_agree_with_their_ir() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..60".into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|number| number.parse::<u64>().unwrap());
    let optional: Vec<String> =
        whyasm_core::rules().into_iter().filter(|rule| !rule.required).map(|rule| rule.id).collect();
    let (mut faults, mut not_run) = (String::new(), Vec::new());
    for seed in first..end {
        let (mut random, (cpu, features)) = (Random::new(!seed), CHIPS[seed as usize % CHIPS.len()]);
        let one_off_in = *random.pick(&[u64::MAX, u64::MAX, 10, 2]).unwrap();
        let request = Request {
            source: program::generate(seed),
            triple: Some("amdgcn-amd-amdhsa".into()),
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
            let path = format!("{}/random-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
            let switches: String =
                request.disabled_rules.iter().map(|rule| format!(" --disable-rule {rule}")).collect();
            std::fs::write(&path, format!("; -mcpu={cpu} -mattr={features}{switches}\n{}", request.source)).unwrap();
            faults += &format!("{path}: {fault}\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(5 * not_run.len() as u64 <= end - first, "too many programs were not run: {not_run:#?}");
}
