//! Seeded random functions, lowered with random rules off, must do in the emulator what their IR says.
//!
//! `SEEDS=1000..5000 cargo test -p whyasm-core --test random -- --nocapture` tries others, and shows the counts. With
//! `--ignored`, LLVM's assembler must take their code as well. A function that fails is saved.

mod arrays;
mod branching;
mod counted;
mod intrinsics;
mod llc;
mod memory;
mod operations;
mod straight;
mod types;
mod writer;

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::Command;
use whyasm_core::{Finding, Outcome, Request, check, compile};
use whyasm_judge::Random;
use writer::{Family, Writer};

/// Most of the time goes to the interpreter, which makes many small numbers.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// So many functions share a module, and so a target and the rules that are off.
const MODULE: u64 = 10;

const GPU: &str = "amdgcn-amd-amdhsa";
const WAVE_64: &str = "+wavefrontsize64";

/// Each has a triple, a processor and features.
fn targets(family: Family) -> &'static [(&'static str, &'static str, &'static str)] {
    match family {
        Family::Amdgpu => &[
            (GPU, "gfx900", ""),
            (GPU, "gfx1010", ""),
            (GPU, "gfx1100", ""),
            (GPU, "gfx1010", WAVE_64),
            (GPU, "gfx1100", WAVE_64),
        ],
        Family::X86 => &[
            ("x86_64-linux-gnu", "x86-64", "+sse2"),
            ("x86_64-linux-gnu", "x86-64", "+sse4.1"),
            ("x86_64-linux-gnu", "x86-64", "+avx2"),
            ("x86_64-linux-gnu", "x86-64", "+xop"),
            ("x86_64-apple-darwin", "haswell", ""),
            ("i686-linux-gnu", "i686", "+sse2"),
            ("i686-linux-gnu", "i686", "+avx"),
        ],
        Family::Hexagon => {
            &[("hexagon", "hexagonv66", ""), ("hexagon", "hexagonv60", ""), ("hexagon", "hexagonv5", "")]
        }
    }
}

macro_rules! families {
    ($($name:ident $family:ident;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn functions_agree_with_their_ir() {
                run(Family::$family, 0..400, false, generate);
            }

            #[test]
            #[ignore = "needs LLVM 22"]
            fn functions_agree_and_assemble() {
                run(Family::$family, 400..800, true, generate);
            }
        }
    )*};
}

families! {
    amdgpu Amdgpu;
    hexagon Hexagon;
    x86 X86;
}

/// Hexagon has passes of its own for these two kinds.
#[test]
fn counted_loops_agree_with_their_ir() {
    run(Family::Hexagon, 0..200, false, |seed, family| counted::generate(Writer::new(seed, family)));
}

#[test]
fn loops_over_arrays_agree_with_their_ir() {
    run(Family::Hexagon, 0..200, false, |seed, family| arrays::generate(Writer::new(seed, family)));
}

#[test]
fn loops_over_arrays_reach_the_passes_for_them() {
    let source = (0..100).map(|seed| arrays::generate(Writer::new(seed, Family::Hexagon))).collect();
    let report = compile(&Request { source, triple: Some("hexagon".into()), explain: true, ..Request::default() });
    let fired = report.decisions.iter().filter(|decision| decision.outcome == Outcome::Fired);
    let fired: Vec<&str> = fired.map(|decision| &*report.rules[decision.rule as usize].id).collect();
    let loops = ["hardware", "pointer", "hoist", "plan", "pipeline", "copy"].map(|name| format!("loop.{name}"));
    for name in loops.iter().map(String::as_str).chain(["select.conditional", "pair.change-word", "clamp"]) {
        let count = fired.iter().filter(|id| id.strip_prefix("hexagon.") == Some(name)).count();
        assert!(count >= 5, "{name} fires {count} times");
    }
}

type Generator = fn(u64, Family) -> String;

/// The function `@f{seed}`, and those that it calls.
fn generate(seed: u64, family: Family) -> String {
    let writer = Writer::new(seed, family);
    match seed % MODULE {
        0 => branching::generate(writer),
        1 => counted::generate(writer),
        _ => straight::generate(writer),
    }
}

fn request(module: u64, family: Family, optional: &[String]) -> Request {
    let (mut random, targets) = (Random::new(!module), targets(family));
    let (triple, cpu, features) = targets[module as usize % targets.len()];
    let one_off_in = *random.pick(&[u64::MAX, u64::MAX, 10, 2]).unwrap();
    Request {
        triple: Some(triple.into()),
        cpu: Some(cpu.into()),
        features: Some(features.into()),
        disabled_rules: optional.iter().filter(|_| random.one_in(one_off_in)).cloned().collect(),
        opt_level: random.one_in(8).then_some(0),
        verify: true,
        explain: random.one_in(8),
        registers: random
            .one_in(6)
            .then(|| *random.pick(&[5, 6, 8]).unwrap() * if family == Family::Amdgpu { 2 } else { 1 }),
        ..Request::default()
    }
}

/// The flags that `whyasm` and `llvm-mc` share.
fn target_flags(request: &Request, triple_flag: &str) -> [String; 3] {
    let flags = [(triple_flag, &request.triple), ("-mcpu", &request.cpu), ("-mattr", &request.features)];
    flags.map(|(flag, value)| format!("{flag}={}", value.as_deref().unwrap()))
}

/// Writes a file whose first line has the flags that lower it in the same way.
fn save(request: &Request, seed: u64, source: &str) -> String {
    let path = format!("{}/random-{}-{seed}.ll", env!("CARGO_TARGET_TMPDIR"), request.cpu.as_ref().unwrap());
    let switches: String = request.disabled_rules.iter().map(|rule| format!(" --disable-rule {rule}")).collect();
    let switches = switches + &request.registers.map(|most| format!(" --registers {most}")).unwrap_or_default();
    let (target, level) = (target_flags(request, "-mtriple").join(" "), request.opt_level.unwrap_or(2));
    std::fs::write(&path, format!("; {target} -O{level}{switches}\n{source}")).unwrap();
    path
}

/// What LLVM's assembler has against the code.
fn complaint(request: &Request, family: Family, assembly: &str) -> Option<String> {
    let path = format!("{}/random-{family:?}-{}.s", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::write(&path, assembly).unwrap();
    let mut assembler = Command::new("llvm-mc-22");
    let output = assembler.args(target_flags(request, "-triple")).args(["-filetype=obj", &path]).output().unwrap();
    std::fs::remove_file(path).unwrap();
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).lines().take(2).collect())
}

/// What became of the functions, not counting those that they call.
#[derive(Debug, Default)]
struct Counts {
    generated: u64,
    agreed: u64,
    not_run: u64,
    refused: u64,
    differed: u64,
    /// Modules in which the engine panicked, or that did not assemble.
    broken_modules: u64,
}

#[derive(Default)]
struct Tally {
    counts: Counts,
    reasons_not_run: BTreeMap<String, u64>,
}

impl Tally {
    fn try_module(
        &mut self,
        family: Family,
        request: Request,
        seeds: Range<u64>,
        assembles: bool,
        generate: Generator,
    ) {
        let functions: Vec<_> = seeds.clone().map(|seed| (seed, generate(seed, family))).collect();
        let request = Request { source: functions.iter().map(|function| &*function.1).collect(), ..request };
        self.counts.generated += functions.len() as u64;
        let mut broken = |fault: &str| {
            self.counts.broken_modules += 1;
            println!("{}: {fault}", save(&request, seeds.start, &request.source));
        };
        let outcome = std::panic::catch_unwind(|| {
            let report = compile(&request);
            (check(&request, Some(&report.assembly)).verdicts, report)
        });
        let Ok((verdicts, report)) = outcome else { return broken("the engine panics") };
        if let Some(fault) = assembles.then(|| complaint(&request, family, &report.assembly)).flatten() {
            broken(&fault);
        }

        for (seed, source) in &functions {
            let is_own = |name: &str| source.contains(&format!("@{name}("));
            let mut errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
            let verdict = |finding| verdicts.iter().find(|it| it.finding == finding && is_own(&it.function));
            if let Some(error) = errors.find(|error| error.symbol.as_deref().is_none_or(is_own)) {
                self.counts.refused += 1;
                println!("{}: refused: {}", save(&request, *seed, source), error.message);
            } else if let Some(verdict) = verdict(Finding::Differs) {
                self.counts.differed += 1;
                println!("{}: {verdict}", save(&request, *seed, source));
            } else if let Some(verdict) = verdict(Finding::NotRun) {
                self.counts.not_run += 1;
                if !["no input has", "every result"].iter().any(|start| verdict.detail.starts_with(start)) {
                    println!("{}: {verdict}", save(&request, *seed, source));
                }
                *self.reasons_not_run.entry(verdict.detail.clone()).or_default() += 1;
            } else {
                assert!(verdicts.iter().any(|verdict| verdict.function == format!("f{seed}")));
                self.counts.agreed += 1;
            }
        }
    }
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("SEEDS").map_or(usual, |text| {
        let (first, end) = text.split_once("..").expect("SEEDS is a range, such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

fn run(family: Family, usual: Range<u64>, assembles: bool, generate: Generator) {
    let seeds = seeds(usual);
    let optional: Vec<String> =
        whyasm_core::rules().into_iter().filter(|rule| !rule.required).map(|rule| rule.id).collect();
    let mut tally = Tally::default();
    for module in seeds.start / MODULE..seeds.end.div_ceil(MODULE) {
        let own = seeds.start.max(module * MODULE)..seeds.end.min((module + 1) * MODULE);
        tally.try_module(family, request(module, family, &optional), own, assembles, generate);
    }
    let Tally { counts, reasons_not_run } = tally;
    println!("{family:?}, seeds {seeds:?}: {counts:?}\nnot run: {reasons_not_run:#?}");
    // Nothing is generated that the manual says is refused.
    assert_eq!(counts.refused + counts.differed + counts.broken_modules, 0);
    assert!(10 * counts.not_run <= counts.generated, "too many functions were not run");
}
