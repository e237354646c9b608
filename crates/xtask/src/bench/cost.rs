//! Instruction counts, compile time and peak memory, beside `llc` where that is installed.

use crate::process::output;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use wait4::Wait4;

/// A compiler runs so many times, or fewer once it has had so long.
const RUNS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default)]
pub struct Cost {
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
        let start = Instant::now();
        (0..RUNS).take_while(|_| start.elapsed() < PATIENCE).filter_map(once).min_by_key(|cost| cost.time)
    }

    pub fn and(self, other: Self) -> Self {
        let (instructions, time) = (self.instructions + other.instructions, self.time + other.time);
        Self { instructions, time, peak_bytes: self.peak_bytes.max(other.peak_bytes) }
    }
}

/// An instruction is indented, and starts with a letter. AMDGPU's metadata, which comes last, holds none.
fn count_instructions(assembly: &str) -> usize {
    let code = assembly.lines().take_while(|line| !(line.contains(".amdgpu_") && line.ends_with("_metadata")));
    code.filter(|line| line.starts_with('\t') && line.trim_start().starts_with(char::is_alphabetic)).count()
}

pub struct Compilers {
    pub whyasm: PathBuf,
    pub llc: Option<PathBuf>,
}

impl Compilers {
    fn llc_flags(&self, flags: &[String], file: &Path) -> Option<Vec<String>> {
        let report = output(Command::new(&self.whyasm).args(flags).arg("--json").arg(file))?;
        serde_json::from_value(serde_json::from_str::<serde_json::Value>(&report).ok()?["llc_flags"].take()).ok()
    }

    /// Absent unless both lower the whole file.
    pub fn measure(&self, flags: &[String], file: &Path) -> Option<(Cost, Option<Cost>)> {
        let ours = Cost::of(&self.whyasm, flags, file)?;
        let Some(llc) = &self.llc else { return Some((ours, None)) };
        Some((ours, Some(Cost::of(llc, &self.llc_flags(flags, file)?, file)?)))
    }

    /// Likewise for IR that names its target itself.
    pub fn measure_as_it_is(&self, file: &Path) -> Option<(Cost, Option<Cost>)> {
        Some((Cost::of(&self.whyasm, &[], file)?, Some(Cost::of(self.llc.as_ref()?, &[], file)?)))
    }
}

pub fn row(name: &str, (ours, theirs): (Cost, Option<Cost>)) -> String {
    let figures = |cost: Cost| [cost.instructions as f64, 1e3 * cost.time.as_secs_f64(), cost.peak_bytes as f64 / 1e6];
    let cell = |at: usize| match (figures(ours)[at], theirs.map(|theirs| figures(theirs)[at])) {
        (ours, Some(theirs)) => format!("{ours:.0} / {theirs:.0} = {:.2}", ours / theirs),
        (ours, None) => format!("{ours:.0}"),
    };
    format!("| {name} | {} |", [0, 1, 2].map(cell).join(" | "))
}

#[test]
fn only_instructions_are_counted() {
    let assembly = "\t.text\nf: # @f\n\t{\n\t\tr0 = #1\n\t}\n\t# note\n\tretq\n\t.amdgpu_metadata\n\tname: f";
    assert_eq!(count_instructions(assembly), 2);
}
