//! Whole programs, lowered by whyasm and by `llc`, must print the same when they run on this processor.
//!
//! These tests need LLVM 22, the 32-bit C and C++ libraries, and a processor with AVX2, so they run only with
//! `cargo test -p whyasm-core --test native -- --ignored`.

mod assembler;
mod estimates;
mod linking;
mod promises;
#[allow(dead_code)]
#[path = "../engine/support.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use support::{errors, in_repository, request};

const WIDE: &str = "x86_64-linux-gnu";
const NARROW: &str = "i686-linux-gnu";

/// A triple, an optimisation level, and flags that `llc` and whyasm both take.
type Build = (&'static str, &'static str, &'static str);

const BUILDS: [Build; 6] = [
    (WIDE, "-O0", "-relocation-model=static"),
    (WIDE, "-O2", "-relocation-model=static"),
    (WIDE, "-O2", "-relocation-model=pic -x86-asm-syntax=intel"),
    (NARROW, "-O0", "-relocation-model=pic"),
    (NARROW, "-O2", "-relocation-model=static -x86-asm-syntax=intel"),
    (NARROW, "-O2", "-relocation-model=pic -x86-asm-syntax=intel"),
];

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn scratch(name: &str, (triple, level, flags): Build) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join([name, triple, level, flags].concat().replace(' ', ""));
    std::fs::create_dir_all(&directory).unwrap();
    directory
}

fn is_pic(build: Build) -> bool {
    build.2.contains("pic")
}

/// Writes the IR of one of the programs, and gives its path.
fn clang(name: &str, build: Build, options: &str) -> PathBuf {
    let (source, ir) = (
        in_repository("crates/core/tests/native/programs").join(name),
        scratch(&[name, options].concat(), build).join("program.ll"),
    );
    let model = if is_pic(build) { "-fPIC" } else { "-fno-pic" };
    let flags = ["-S", "-emit-llvm", "-msse2", "-target", build.0, build.1, model];
    run(Command::new("clang-22").args(flags).args(options.split_whitespace()).arg(source).arg("-o").arg(&ir));
    ir
}

fn lowered(ir: &Path, flags: &str) -> String {
    let report = whyasm_core::compile(&request(flags, &std::fs::read_to_string(ir).unwrap()));
    assert_eq!(errors(&report), "", "in {}", ir.display());
    report.assembly
}

/// Links the IR as each back end lowers it, and compares what the two print.
fn compare(ir: &Path, build: Build, libraries: &[&str]) {
    let [ours, theirs] = ["whyasm", "llc"].map(|name| ir.with_file_name(name));
    std::fs::write(ours.with_extension("s"), lowered(ir, build.2)).unwrap();
    run(Command::new("llc-22").args(build.2.split(' ').take(1)).arg(ir).arg("-o").arg(theirs.with_extension("s")));
    let [found, expected] = [&ours, &theirs].map(|program| {
        let flags = ["-target", build.0, if is_pic(build) { "-pie" } else { "-no-pie" }];
        let mut link = Command::new("clang++-22");
        run(link.args(flags).arg(program.with_extension("s")).args(libraries).args(["-latomic", "-o"]).arg(program));
        run(&mut Command::new(program))
    });
    let difference = found.lines().zip(expected.lines()).filter(|(found, expected)| found != expected);
    assert_eq!(difference.collect::<Vec<_>>(), [], "from {}", ours.display());
    assert!(found == expected && !expected.is_empty(), "{} prints too much or too little", ours.display());
}

fn behaves_alike(name: &str, options: &str) {
    BUILDS.into_iter().for_each(|build| compare(&clang(name, build, options), build, &[]));
}

#[test]
#[ignore = "needs LLVM 22"]
fn intrinsics_up_to_sse_4_2() {
    behaves_alike("intrinsics.c", "-march=westmere -maes");
}

#[test]
#[ignore = "needs LLVM 22"]
fn intrinsics_up_to_avx2() {
    behaves_alike("intrinsics.c", "-march=skylake");
}

/// No processor at hand has XOP.
#[test]
#[ignore = "needs LLVM 22"]
fn xop_intrinsics_become_the_instructions_that_llc_chooses() {
    let ir = clang("xop.c", BUILDS[1], "-march=bdver1");
    let instructions = |assembly: &str| -> Vec<String> {
        let code = assembly.lines().filter(|line| line.starts_with("\tv"));
        code.map(|line| line.split('#').next().unwrap().trim().to_owned()).collect()
    };
    let expected = instructions(&run(Command::new("llc-22").arg(&ir).args(["-o", "-"])));
    assert!(expected.len() > 40);
    assert_eq!(instructions(&lowered(&ir, "")), expected);
}

#[test]
#[ignore = "needs LLVM 22"]
fn atomics_and_thread_locals() {
    behaves_alike("threads.c", "-mcx16 -Wno-atomic-alignment");
}

#[test]
#[ignore = "needs LLVM 22"]
fn calls_frames_and_jumps() {
    behaves_alike("control.c", "-fstack-protector-strong");
}

#[test]
#[ignore = "needs LLVM 22"]
fn halves_quads_and_wide_conversions() {
    behaves_alike("floats.c", "");
}

#[test]
#[ignore = "needs LLVM 22"]
fn exceptions_are_caught_and_clean_up() {
    behaves_alike("exceptions.cpp", "");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_rust_program_sorts_formats_and_uses_threads() {
    let libraries = PathBuf::from(run(Command::new("rustc").args(["--print", "target-libdir"])).trim());
    let files = libraries.read_dir().unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let standard = files.into_iter().find(|path| path.contains("libstd-") && path.ends_with(".so")).unwrap();
    for level in ["-Copt-level=0", "-Copt-level=2"] {
        let build = (WIDE, level, "-relocation-model=pic");
        let (source, ir) =
            (in_repository("crates/core/tests/native/programs/words.rs"), scratch("words", build).join("program.ll"));
        run(Command::new("rustc")
            .args(["--edition=2024", "--emit=llvm-ir", "-Cprefer-dynamic", level])
            .arg(source)
            .arg("-o")
            .arg(&ir));
        compare(&ir, build, &[&standard, &format!("-Wl,-rpath,{}", libraries.display())]);
    }
}
