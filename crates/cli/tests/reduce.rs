//! `whyasm reduce`, with whyasm behind a `sed` as the faulty compiler.

#![cfg(unix)]

use std::path::PathBuf;
use std::process::Command;

const WHYASM: &str = env!("CARGO_BIN_EXE_whyasm");

const BURIED: &str = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900
define i32 @other(i32 %x) {
  ret i32 %x
}
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %d = mul nsw i32 %a, %c
  %e = call i32 @llvm.fshl.i32(i32 %d, i32 %b, i32 %c)
  %g = xor i32 %e, %a
  ret i32 %g
}
declare i32 @llvm.fshl.i32(i32, i32, i32)
";

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("reduce-{name}"))
}

/// The status, standard output and standard error. `W` in the command is whyasm.
fn reduce(name: &str, command: &str, flags: &[&str]) -> (i32, String, String) {
    std::fs::write(path(name), BURIED).unwrap();
    let command = command.replace("W ", "\"$WHYASM\" ");
    let mut whyasm = Command::new(WHYASM);
    whyasm.arg("reduce").arg(path(name)).args(["--with", &command]).args(flags).env("WHYASM", WHYASM);
    let output = whyasm.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn the_target_comes_from_the_command() {
    let (status, out, err) = reduce("target.ll", "W -O2 -mtriple hexagon -o - | sed 's/xor(/and(/'", &[]);
    assert_eq!(
        (status, &out[..]),
        (0, "define i32 @f(i32 %a, i32 %e) {\n  %g = xor i32 %e, %a\n  ret i32 %g\n}\n"),
        "{err}"
    );
    assert!(err.contains("Hexagon") && err.contains("1 function, 2 instructions"), "{err}");
}

#[test]
fn right_code_leaves_nothing_to_reduce() {
    // It passes over the RUN line, as llc does.
    let (status, out, err) = reduce("right.ll", "grep -v RUN | W -", &[]);
    assert!(status == 1 && out.is_empty() && err.contains("@f: agrees"), "{err}");
}

#[test]
fn a_command_that_cannot_serve_is_named_as_such() {
    let failures = [
        ("echo broken >&2; exit 3", "failed (exit status: 3)\n  broken"),
        ("false | cat", "failed"),
        ("cat > /dev/null", "wrote no assembly"),
        ("printf 'f:\\n retq\\n'", "must read the IR from standard input"),
        ("sleep 60 | cat", "did not end in 1 s"),
        ("llc -mcpu=native", "`native`"),
    ];
    for (command, words) in failures {
        let (status, out, err) = reduce("failing.ll", command, &["--timeout", "1"]);
        assert!(status == 2 && out.is_empty() && err.contains(words), "{command}: {err}");
    }
}

#[test]
fn a_candidate_that_hangs_or_fails_the_command_is_not_kept() {
    let [output, late, hung] = ["out.ll", "late", "hung"].map(path);
    [&late, &hung].iter().for_each(|file| _ = std::fs::remove_file(file));
    let hang = format!("[ -e {hung:?} ] && exit 1; touch {hung:?}; (sleep 4; touch {late:?}) | cat");
    let command = format!(
        "ir=$(cat); case $ir in *mul*|'') ;; *) {hang};; esac; echo \"$ir\" | W -mtriple=hexagon | sed 's/xor(/and(/'"
    );
    let (status, _, err) = reduce("hanging.ll", &command, &["--timeout", "3", "-o", output.to_str().unwrap()]);
    let out = std::fs::read_to_string(output).unwrap();
    assert!(status == 0 && out.contains("mul") && !out.contains("@other"), "{out}{err}");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    assert!(hung.exists() && !late.exists());
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_miscompile_of_llvms_comes_down_to_its_instruction() {
    let (status, out, err) = reduce("llvm.ll", "llc-22 -O2 -mtriple=hexagon", &[]);
    assert!(status == 0 && out.contains("call i32 @llvm.fshl") && out.matches("\n  ").count() == 2, "{out}{err}");
}
