//! Instruction counts, compile time and peak memory, beside `llc` where that is installed.

use crate::process::{Result, output, run};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait4::Wait4;

/// The examples are measured on each of these that takes them.
const TARGETS: [&str; 3] = ["avx2", "gfx900", "hexagon"];
const RUNS: usize = 5;

#[derive(Clone, Copy, Default)]
struct Cost {
    instructions: usize,
    time: Duration,
    peak_bytes: u64,
}

impl Cost {
    /// Absent if the compiler fails. The time is the processor's, and the least of several runs.
    fn of(compiler: &Path, flags: &[String], file: &Path) -> Option<Self> {
        let command = || {
            let mut command = Command::new(compiler);
            command.args(flags).arg(file).args(["-o", "-"]);
            command
        };
        let instructions = count_instructions(&output(&mut command())?);
        let once = |_| {
            let usage = command().stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().ok()?.rusage;
            Some(Self { instructions, time: usage.utime + usage.stime, peak_bytes: usage.maxrss })
        };
        (0..RUNS).filter_map(once).min_by_key(|cost| cost.time)
    }

    fn and(self, other: Self) -> Self {
        let (instructions, time) = (self.instructions + other.instructions, self.time + other.time);
        Self { instructions, time, peak_bytes: self.peak_bytes.max(other.peak_bytes) }
    }
}

/// An instruction is indented, and starts with a letter. AMDGPU's metadata, which comes last, holds none.
fn count_instructions(assembly: &str) -> usize {
    let code = assembly.lines().take_while(|line| !line.contains("_metadata"));
    code.filter(|line| line.starts_with('\t') && line.trim_start().starts_with(char::is_alphabetic)).count()
}

struct Compilers {
    whyasm: PathBuf,
    llc: Option<PathBuf>,
}

impl Compilers {
    /// Absent unless both lower the whole file.
    fn measure(&self, flags: &[String], file: &Path) -> Option<(Cost, Option<Cost>)> {
        let ours = Cost::of(&self.whyasm, flags, file)?;
        let Some(llc) = &self.llc else { return Some((ours, None)) };
        let report = output(Command::new(&self.whyasm).args(flags).arg("--json").arg(file))?;
        let mut report: serde_json::Value = serde_json::from_str(&report).ok()?;
        let flags: Vec<String> = serde_json::from_value(report["llc_flags"].take()).ok()?;
        Some((ours, Some(Cost::of(llc, &flags, file)?)))
    }
}

fn print_row(name: &str, (ours, theirs): (Cost, Option<Cost>)) {
    let figures = |cost: Cost| [cost.instructions as f64, 1e3 * cost.time.as_secs_f64(), cost.peak_bytes as f64 / 1e6];
    let cell = |at: usize| match (figures(ours)[at], theirs.map(|theirs| figures(theirs)[at])) {
        (ours, Some(theirs)) => format!("{ours:.0} / {theirs:.0} = {:.2}", ours / theirs),
        (ours, None) => format!("{ours:.0}"),
    };
    println!("| {name} | {} |", [0, 1, 2].map(cell).join(" | "));
}

/// Gives the path of the command.
pub fn build() -> Result<PathBuf> {
    run(Command::new("cargo").args(["build", "--release"]))?;
    Ok(PathBuf::from(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join("release/whyasm"))
}

/// `flags` go to whyasm, as in `--target=gfx900`. With no files, the examples are measured.
pub fn compilers(files: &[PathBuf], flags: &[String]) -> Result {
    let llc = ["llc-22", "llc"].into_iter().find(|name| output(Command::new(name).arg("--version")).is_some());
    let compilers = Compilers { whyasm: build()?, llc: llc.map(PathBuf::from) };
    let title = if llc.is_some() { "whyasm / llc" } else { "whyasm (llc is not installed)" };
    println!("| {title} | Instructions | Processor time, ms | Peak memory, MB |\n|---|---|---|---|");
    for file in files {
        let refusal = || format!("whyasm or llc does not lower all of {}", file.display());
        print_row(&file.display().to_string(), compilers.measure(flags, file).ok_or_else(refusal)?);
    }
    let folders = Path::new("crates").read_dir()?.flatten().flat_map(|it| it.path().join("showcase").read_dir());
    let examples: Vec<PathBuf> = folders.flatten().flatten().map(|entry| entry.path()).collect();
    for target in TARGETS.into_iter().filter(|_| files.is_empty()) {
        let flags = [&[format!("--target={target}")], flags].concat();
        let in_ir = examples.iter().filter(|path| path.extension().is_some_and(|extension| extension == "ll"));
        let costs: Vec<_> = in_ir.filter_map(|path| compilers.measure(&flags, path)).collect();
        let total = costs.iter().copied().reduce(|a, b| (a.0.and(b.0), a.1.zip(b.1).map(|(a, b)| a.and(b))));
        print_row(&format!("{} examples on {target}", costs.len()), total.unwrap_or_default());
    }
    Ok(())
}

#[test]
fn only_instructions_are_counted() {
    let assembly = "\t.text\nf: # @f\n\t{\n\t\tr0 = #1\n\t}\n\t# note\n\tretq\n\t.amdgpu_metadata\n\tname: f";
    assert_eq!(count_instructions(assembly), 2);
}
