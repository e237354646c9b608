//! Times the loops on which the x86 estimates part from `llvm-mca`'s on purpose, on this processor.

use crate::process::{Result, output, run};
use std::path::Path;
use std::process::Command;

/// Each runs with `rdi` pointing at zeros, and `rsi` counting the iterations down.
const LOOPS: [(&str, &str); 6] = [
    ("A load waits for a store to its address", "movss (%rdi), %xmm0; addss %xmm1, %xmm0; movss %xmm0, (%rdi)"),
    ("The same, for the next element", "movss (%rdi), %xmm0; addss %xmm1, %xmm0; movss %xmm0, 4(%rdi); addq $4, %rdi"),
    ("The same, in general registers", "movq (%rdi), %rax; imulq %rax, %rax; imulq %rax, %rax; movq %rax, (%rdi)"),
    ("A chain goes on through a copy", "movl %eax, %edx; imull %edx, %edx; movl %edx, %eax; movl $1, %edx"),
    ("A folded load does not wait for the flags", "movl %ecx, %edx; addb $-1, %al; adcl (%rdi), %edx; setb %al"),
    ("`rep bsf` is `tzcnt`", "rep bsfq %rdx, %rax; rep bsfq %rdx, %rcx; rep bsfq %rdx, %r8"),
];

/// A multiply takes three cycles on every processor of the last ten years, so a chain of them tells the clock's rate.
const CLOCK: (&str, f64) = ("imulq %rax, %rax; imulq %rax, %rax", 6.0);

/// Prints the nanoseconds of one iteration, as the least of many runs.
const STOPWATCH: &str = r#"#include <stdio.h>
#include <time.h>
void f(void *, long);
int main(void) {
  static int zeros[20002];
  double least = 1e9;
  for (int run = 0; run < 2000; run++) {
    struct timespec from, to;
    clock_gettime(CLOCK_MONOTONIC, &from), f(zeros, 20000), clock_gettime(CLOCK_MONOTONIC, &to);
    double time = (1e9 * (to.tv_sec - from.tv_sec) + (to.tv_nsec - from.tv_nsec)) / 20000;
    if (time < least) least = time;
  }
  printf("%f", least);
}
"#;

const MCA_ITERATIONS: f64 = 500.0;

/// Writes a function that is one loop.
fn write(folder: &Path, body: &str) -> Result {
    let body = body.replace("; ", "\n");
    std::fs::write(folder.join("body.s"), format!(".Lloop:\n{body}\ndecq %rsi\njnz .Lloop\n"))?;
    let start = ".globl f\nf:\nxorps %xmm1, %xmm1\nmovl $8, %edx\n.p2align 6";
    let end = "decq %rsi\njnz .Lloop\nret\n.section .note.GNU-stack,\"\",@progbits";
    Ok(std::fs::write(folder.join("f.s"), format!("{start}\n.Lloop:\n{body}\n{end}\n"))?)
}

fn nanoseconds(folder: &Path) -> Result<f64> {
    run(Command::new("cc").current_dir(folder).args(["-O1", "stopwatch.c", "f.s", "-o", "stopwatch"]))?;
    Ok(output(&mut Command::new(folder.join("stopwatch"))).ok_or("a loop did not run")?.parse()?)
}

fn ours(whyasm: &Path, folder: &Path, model: &str) -> Option<f64> {
    let report = output(Command::new(whyasm).args(["cost", "--json", "--model", model]).arg(folder.join("f.s")))?;
    serde_json::from_str::<serde_json::Value>(&report).ok()?.pointer("/functions/0/stretches/0/cycles")?.as_f64()
}

fn theirs(folder: &Path, model: &str) -> Option<f64> {
    let flags = ["-mtriple=x86_64".to_owned(), format!("-mcpu={model}"), format!("-iterations={MCA_ITERATIONS}")];
    let ask = |name| output(Command::new(name).args(&flags).arg(folder.join("body.s")));
    let report = ["llvm-mca-22", "llvm-mca"].into_iter().find_map(ask)?;
    let total: f64 = report.lines().find_map(|line| line.strip_prefix("Total Cycles:"))?.trim().parse().ok()?;
    Some(total / MCA_ITERATIONS)
}

pub fn compare(whyasm: &Path) -> Result {
    let folder = &whyasm.with_file_name("departures");
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("stopwatch.c"), STOPWATCH)?;
    let model = if std::fs::read_to_string("/proc/cpuinfo")?.contains("AuthenticAMD") { "znver3" } else { "skylake" };
    println!("| Cycles an iteration, by the model of {model} | Timed | whyasm | llvm-mca |\n|---|---|---|---|");
    for (name, body) in LOOPS {
        write(folder, CLOCK.0)?;
        let cycle = nanoseconds(folder)? / CLOCK.1;
        write(folder, body)?;
        let ours = ours(whyasm, folder, model).ok_or("whyasm gave no estimate")?;
        let theirs = theirs(folder, model).ok_or("llvm-mca is not installed, or gave no estimate")?;
        println!("| {name} | {:.1} | {ours:.1} | {theirs:.1} |", nanoseconds(folder)? / cycle);
    }
    Ok(())
}
