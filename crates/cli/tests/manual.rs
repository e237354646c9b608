//! The commands that the manual and `--help` show must work as they are written.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;

const WHYASM: &str = env!("CARGO_BIN_EXE_whyasm");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const OF_LLVM: [&str; 2] = ["clang ", "llc "];

/// What stands in the manual's fences of this language.
fn blocks(language: &str) -> Vec<String> {
    let root = Path::new(ROOT);
    let pages =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let texts: Vec<_> = pages.filter_map(|page| std::fs::read_to_string(page).ok()).collect();
    let fence = format!("```{language}\n");
    let blocks = texts.iter().flat_map(|text| text.split(&fence).skip(1)).filter_map(|rest| rest.split("```").next());
    blocks.map(str::to_owned).collect()
}

fn commands() -> Vec<String> {
    let blocks = blocks("sh");
    let help = String::from_utf8(Command::new(WHYASM).arg("--help").output().unwrap().stdout).unwrap();
    let in_help = help.split("Examples:\n").nth(1).unwrap().lines().filter_map(|line| line.trim().split("  ").next());
    let lines = blocks.iter().flat_map(|block| block.lines()).chain(in_help).filter(|line| !line.contains("cargo "));
    lines.map(|line| line.replace("crates/", &format!("{ROOT}/crates/"))).collect()
}

/// A folder with the files that the manual speaks of.
fn prepared(folder: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    let files = [
        ("sum.c", "int sum(int a, int b) { return a + b; }"),
        ("sum.ll", include_str!("../../x86/showcase/sum.ll")),
        ("nine.toml", &blocks("toml")[0]),
        ("f.ll", include_str!("../../amdgpu/showcase/anchors.ll")),
        ("f.mir", include_str!("../../amdgpu/showcase/anchors.mir")),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    folder
}

fn run_all(folder: &str, needs_llvm: bool) {
    let (folder, mut commands) = (prepared(folder), commands());
    commands.retain(|line| OF_LLVM.iter().any(|tool| line.starts_with(tool) || line.contains(" sum.c")) == needs_llvm);
    assert!(commands.len() > 2);
    for line in commands {
        let script = format!(
            r#"whyasm() {{ CLANG=clang-22 "{WHYASM}" "$@"; }}; clang() {{ clang-22 "$@"; }}; llc() {{ llc-22 "$@"; }}; {line}"#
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

#[test]
#[ignore = "needs Python"]
fn the_scripts_work() {
    let run = |script: &String| {
        let script = script.replace(r#"["whyasm","#, &format!(r#"["{WHYASM}","#));
        let output = Command::new("python3").args(["-c", &script]).current_dir(prepared("manual-python")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let [rules, link] = &blocks("python").iter().map(run).collect::<Vec<_>>()[..] else { panic!("there are two") };
    assert!(rules.contains("retq <- call.return"), "{rules}");
    assert_eq!(whyasm_core::Permalink::decode(link.trim()).unwrap().request.target.as_deref(), Some("avx2"));
}
