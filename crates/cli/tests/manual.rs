//! The commands that the manual and `--help` show must work as they are written.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

const WHYASM: &str = env!("CARGO_BIN_EXE_whyasm");
const OF_LLVM: [&str; 2] = ["clang ", "llc "];

fn commands() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let texts: Vec<_> = pages.filter_map(|page| std::fs::read_to_string(page).ok()).collect();
    let blocks =
        texts.iter().flat_map(|text| text.split("```sh\n").skip(1)).filter_map(|rest| rest.split("```").next());
    let help = String::from_utf8(Command::new(WHYASM).arg("--help").output().unwrap().stdout).unwrap();
    let in_help = help.split("Examples:\n").nth(1).unwrap().lines().filter_map(|line| line.trim().split("  ").next());
    let lines = blocks.flat_map(str::lines).chain(in_help).filter(|line| !line.contains("cargo "));
    lines
        .map(|line| line.replace("target/release/", "").replace("crates/", &format!("{}/crates/", root.display())))
        .collect()
}

fn run_all(folder: &str, needs_llvm: bool) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    let files = [
        ("sum.c", "int sum(int a, int b) { return a + b; }"),
        ("sum.ll", include_str!("../../core/showcase/sum.ll")),
        ("f.ll", include_str!("../../core/showcase/anchors.ll")),
        ("f.mir", include_str!("../../core/showcase/anchors.mir")),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    let mut commands = commands();
    commands.retain(|line| OF_LLVM.iter().any(|tool| line.starts_with(tool)) == needs_llvm);
    assert!(commands.len() > 2);
    for line in commands {
        let script = format!(
            r#"whyasm() {{ "{WHYASM}" "$@"; }}; clang() {{ clang-22 "$@"; }}; llc() {{ llc-22 "$@"; }}; {line}"#
        );
        let output =
            Command::new("bash").args(["-o", "pipefail", "-c", &script]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn the_commands_work() {
    run_all("manual", false);
}

#[test]
#[ignore = "needs LLVM 22"]
fn those_that_start_with_llvm_work() {
    run_all("manual-llvm", true);
}
