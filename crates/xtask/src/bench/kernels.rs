//! Short loops in C, each timed in whyasm's build and in `llc`'s.

use super::{INPUTS, Workshop};
use crate::process::{Result, output};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each with clang's flags, and the feature that this processor needs to run it, if it can at all.
const TARGETS: [(&str, &[&str], Option<&str>); 3] = [
    ("SSE2", &["--target=x86_64-linux-gnu", "-march=x86-64"], Some("sse2")),
    ("AVX2", &["--target=x86_64-linux-gnu", "-march=x86-64-v3"], Some("avx2")),
    ("Hexagon", &["--target=hexagon", "-mv66"], None),
];
/// The two builds take turns, so that a busy moment spoils neither alone.
const TURNS: usize = 7;

/// A line of the driver's list for each kernel, which says what its two inputs hold.
fn list(source: &str) -> Vec<String> {
    let line = |text: &str| {
        let (name, parameters) = text.strip_prefix("void ")?.split_once('(')?;
        let kind = |parameter: &str| match parameter.split_whitespace().nth(1) {
            Some("float") => "FLOATS",
            Some("double") => "DOUBLES",
            _ => "BITS",
        };
        let kinds: Vec<_> = parameters.split(',').skip(1).take(2).map(kind).collect();
        Some(format!("KERNEL({name}, {})\n", kinds.join(", ")))
    };
    source.lines().filter_map(line).collect()
}

/// For each kernel, whyasm's time over `llc`'s.
fn ratios(programs: &[PathBuf; 2]) -> Result<Vec<(f64, String)>> {
    let mut seen = BTreeMap::<String, (String, [f64; 2])>::new();
    for (side, program) in programs.iter().enumerate().cycle().take(2 * TURNS) {
        for line in output(&mut Command::new(program)).ok_or("the kernels did not run")?.lines() {
            let [name, hash, time] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            let (first, least) = seen.entry(name.to_owned()).or_insert((hash.to_owned(), [f64::MAX; 2]));
            if first != hash {
                return Err(format!("the two builds of the kernel {name} give different results").into());
            }
            least[side] = least[side].min(time.parse()?);
        }
    }
    Ok(seen.into_iter().map(|(name, (_, [ours, theirs]))| (ours / theirs, name)).collect())
}

fn summary(mut ratios: Vec<(f64, String)>) -> String {
    ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mean = (ratios.iter().map(|ratio| ratio.0.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let [best, worst] =
        [ratios.first(), ratios.last()].map(|it| it.map(|(ratio, name)| format!("{ratio:.2} (`{name}`)")));
    format!("{mean:.2}, from {} to {}", best.unwrap_or_default(), worst.unwrap_or_default())
}

pub fn rows(workshop: &Workshop) -> Result<Vec<String>> {
    let source = Path::new(INPUTS).join("kernels.c");
    let list = list(&std::fs::read_to_string(&source)?);
    std::fs::write(workshop.folder.join("kernels.list"), list.concat())?;
    let features = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let row = |(target, flags, feature): (&str, &[&str], Option<&str>)| {
        let ir = workshop.to_ir(&format!("kernels-{target}"), &source, &[flags, &["-ffreestanding"]].concat())?;
        let run_time = match feature.filter(|feature| features.split_whitespace().any(|word| word == *feature)) {
            Some(_) => summary(ratios(&workshop.link(&ir, "kernels_main.c", &workshop.folder)?)?),
            None => String::new(),
        };
        workshop.row(&format!("{} kernels on {target}", list.len()), &ir, &run_time)
    };
    TARGETS.into_iter().map(row).collect()
}

#[test]
fn the_list_says_what_each_input_holds() {
    let source = "#define A\nvoid f(float *restrict out, const double *x, const int *y, int n) {\n  void g(int);\n}";
    assert_eq!(list(source), ["KERNEL(f, DOUBLES, BITS)\n"]);
}

#[test]
fn the_summary_has_the_geometric_mean() {
    assert_eq!(
        summary(vec![(4.0, "slow".into()), (0.25, "quick".into())]),
        "1.00, from 0.25 (`quick`) to 4.00 (`slow`)"
    );
}
