//! What the flags of hardened builds ask for holds when the program runs, and usual flags give no note.

use crate::support::{in_repository, request};
use crate::{BUILDS, behaves_alike, clang, run, scratch};
use std::process::Command;

const HARDENING: &str = "-fstack-clash-protection -fcf-protection -fstack-protector-strong -fno-plt \
                         -fno-omit-frame-pointer -momit-leaf-frame-pointer -D_FORTIFY_SOURCE=2";

#[test]
#[ignore = "needs LLVM 22"]
fn no_frame_steps_over_the_guard_page() {
    behaves_alike("guard.c", "-fstack-clash-protection");
}

#[test]
#[ignore = "needs LLVM 22"]
fn hardened_programs_behave_alike() {
    behaves_alike("control.c", &format!("{HARDENING} -mstackrealign"));
    behaves_alike("exceptions.cpp", HARDENING);
}

#[track_caller]
fn gives_no_note(ir: &str, what: &str) {
    let report = whyasm_core::compile(&request("", ir));
    assert_eq!(report.diagnostics, [], "for {what}");
    assert!(!report.functions.is_empty());
}

#[test]
#[ignore = "needs LLVM 22"]
fn usual_builds_give_no_note() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    for options in ["", "-g -Os", "-march=x86-64-v3 -ffast-math", "-flto -march=znver3", "-fsanitize=thread", HARDENING]
    {
        for name in ["control.c", "exceptions.cpp"] {
            gives_no_note(&read(clang(name, BUILDS[2], options)), options);
        }
    }
    let ir = scratch("notes", BUILDS[2]).join("program.ll");
    for options in [["-g", "-Copt-level=0"], ["-Cforce-frame-pointers", "-Copt-level=3"]] {
        let source = in_repository("crates/core/tests/native/programs/words.rs");
        run(Command::new("rustc")
            .args(["--edition=2024", "--emit=llvm-ir"])
            .args(options)
            .arg(source)
            .arg("-o")
            .arg(&ir));
        gives_no_note(&read(ir.clone()), options[0]);
    }
    let source = scratch("notes", BUILDS[2]).join("kernel.cl");
    std::fs::write(&source, "kernel void twice(global float *p) { p[0] *= 2; }").unwrap();
    for target in ["gfx900", "gfx1010", "gfx1100"] {
        let flags = ["-S", "-emit-llvm", "-O2", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-o", "-"];
        gives_no_note(&run(Command::new("clang-22").args(flags).arg(format!("-mcpu={target}")).arg(&source)), target);
    }
    let flags = ["-S", "-emit-llvm", "-O2", "--target=hexagon", "-xc", "-Dkernel=", "-Dglobal=", "-o", "-"];
    gives_no_note(&run(Command::new("clang-22").args(flags).arg(&source)), "Hexagon");
}
