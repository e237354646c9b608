//! LLVM's assembler must take every dialect, and agree with the bytes that whyasm shows.

use crate::{NARROW, WIDE, clang, lowered, run};
use std::process::Command;

/// Each instruction's bytes. The assembler gives a lock prefix a line of its own, or in Intel syntax puts it second.
fn encodings(assembly: &str) -> Vec<String> {
    let lists = assembly.lines().filter_map(|line| line.split_once("encoding: [")?.1.split(']').next());
    lists
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\n0xf0\n", "\n0xf0,")
        .replace("\n0x66,0xf0,", "\n0xf0,0x66,")
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_bytes_are_those_of_the_assembler() {
    let programs = [
        ("intrinsics.c", "-march=skylake"),
        ("intrinsics.c", "-march=westmere -maes"),
        ("xop.c", "-march=bdver1"),
        ("threads.c", "-mcx16"),
        ("control.c", ""),
        ("floats.c", ""),
    ];
    let mut faults = Vec::new();
    for (name, options) in programs {
        for (triple, syntax) in [(WIDE, "-x86-asm-syntax=intel"), (NARROW, "-x86-asm-syntax=att")] {
            let ir = clang(name, (triple, "-O1", "bytes"), options);
            let (assembly, path) = (lowered(&ir, &format!("{syntax} -show-mc-encoding")), ir.with_extension("s"));
            let bare: Vec<_> = assembly.lines().map(|line| line.split("# encoding").next().unwrap()).collect();
            std::fs::write(&path, bare.join("\n")).unwrap();
            let expected =
                encodings(&run(Command::new("llvm-mc-22").args(["-show-encoding", "-triple", triple]).arg(&path)));
            let lines = assembly.lines().filter(|line| line.contains("encoding: ["));
            let pairs = lines.zip(encodings(&assembly)).zip(&expected);
            let differences = pairs.filter(|((_, found), expected)| found != *expected).take(3);
            faults.extend(differences.map(|((line, _), expected)| format!("{name}: {line}, not {expected}")));
            if encodings(&assembly).len() != expected.len() {
                faults.push(format!("{} has an instruction without bytes", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn darwins_spelling_assembles() {
    for triple in ["x86_64-apple-macosx10.14", "i386-apple-macosx10.14"] {
        let ir = clang("darwin.cpp", (triple, "-O1", ""), "");
        let (assembly, path) = (lowered(&ir, ""), ir.with_extension("s"));
        assert!(assembly.contains("\n_pick:") && assembly.contains("## %bb.0:") && !assembly.contains(".type"));
        std::fs::write(&path, assembly).unwrap();
        run(Command::new("llvm-mc-22")
            .args(["-filetype=obj", "-triple", triple])
            .arg(&path)
            .arg("-o")
            .arg(path.with_extension("o")));
    }
}
