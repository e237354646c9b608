//! What is made of clang's answers, and the programs that come with their IR.

use std::process::Command;
use whyasm_clang::{Clang, arguments, remarks, samples, tidied};
use whyasm_core::{Dialect, Finding, Outcome, Program, Request, brief, check, compile, examples};

#[test]
fn each_sample_lowers_without_a_note_agrees_has_lines_and_fires_its_examples_rule() {
    let (samples, examples) = (samples(), examples());
    assert_eq!(samples.len() * 2, std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/showcase")).unwrap().count());
    for sample in samples {
        let (report, file) = (compile(&Request { explain: true, ..sample.request.clone() }), &sample.file);
        assert!(report.diagnostics.is_empty() && report.source_lines.len() > 1, "{file}: {:?}", report.diagnostics);
        assert!(check(&sample.request, None).verdicts.iter().all(|it| it.finding == Finding::Agrees), "{file}");
        let fired = report.decisions.iter().filter(|it| it.outcome == Outcome::Fired);
        let fired: Vec<_> = fired.map(|it| &report.rules[it.rule as usize].id).collect();
        assert!(examples.iter().all(|it| it.file != sample.example || fired.contains(&&it.rule)), "{file}");
    }
}

#[test]
fn each_samples_text_is_known_for_a_program_when_it_is_pasted_as_ir() {
    let documented = "/**\n * @param x a number\n */\nint f(int x) { return puts(\"a@b\"); }".to_owned();
    for source in samples().into_iter().map(|it| it.request.program.unwrap().text).chain([documented]) {
        assert!(compile(&Request { source: source.clone(), ..Request::default() }).is_program, "{source}");
    }
}

#[test]
fn a_remark_underlines_its_word_in_the_editors_units() {
    let text = "#include \"a.h\"\n/* é🦀 */ int f(int x) { return x + nope }\nint g = 1\n";
    let output = "In file included from main.c:1:\n/usr/include/a.h:9:2: error: no: error: here\n\
                  /usr/include/a.h:3:1: note: unseen\nmain.c:2:40: error: undeclared\nmain.c:2:38:{2:36-2:37}{2:40-2:44}: warning: odd\n\
                  main.c:3:10: error: expected ';'\nclang: error: unknown argument: '-y'\nmain.c:99:1: error: past the end\n3 errors generated.";
    let units: Vec<u16> = text.encode_utf16().collect();
    let found = remarks(output, "main.c", text);
    let shown = found
        .iter()
        .map(|it| (it.severity, &*it.message, it.range.map(|(from, to)| String::from_utf16_lossy(&units[from..to]))));
    let wanted = [
        ("error", "in a.h: no: error: here", Some("#include \"a.h\"")),
        ("error", "undeclared", Some("nope")),
        ("warning", "odd", Some("x + nope")),
        ("error", "expected ';'", Some("1")),
        ("error", "unknown argument: '-y'", None),
        ("error", "past the end", Some("")),
    ];
    assert_eq!(shown.collect::<Vec<_>>(), wanted.map(|(a, b, c)| (a, b, c.map(str::to_owned))));
}

#[test]
fn the_flags_follow_the_target_and_the_readers_own_come_last() {
    let of = |target: &str, option: &str, flags: &str| {
        let request = Request { options: [(option.to_owned(), true)].into(), ..Request::default().on_target(target) };
        arguments(&request, &Program { flags: flags.to_owned(), ..Program::default() }, Clang::Bundled, "h")
            .map(|it| it.join("|"))
    };
    assert!(of("avx2", "32-bit", "-D'A=1 2'").unwrap().ends_with("--target=i686-unknown-linux-gnu|-march=i686|-fno-pic|-Xclang|-target-feature|-Xclang|+avx2|-DA=1 2|-S|-emit-llvm"));
    assert!(of("znver3", "pic", "").unwrap().contains("--target=x86_64-unknown-linux-gnu|-march=znver3|-fPIC"));
    assert!(of("gfx1010", "pic", "").unwrap().contains("--target=amdgcn-amd-amdhsa|-mcpu=gfx1010"));
    assert!(of("hexagon", "", "-D'A").unwrap_err().contains("never closed"));
}

const AWKWARD: &str = r#"
static inline int twice(int entry) { return entry * 2; }
const char *text = "%0, !dbg !3 #dbg_value(";
int counter;
struct pair { int first, second; } both(int);
int f(int n, int *entry, struct pair p) {
  int add = n + 1, mul = twice(add) * p.first, é = mul ^ 5, buffer[4] = {n};
  for (int i = 0; i < n; i++) { int n = entry[i]; counter += n * é; }
  for (int i = n; i > 0; i--) switch (i) { case 1: add += both(buffer[i & 3]).second; case 7: mul++; }
  return add + mul;
}"#;
const THROWING: &str = "#include <string>\n#include <vector>\nvoid g(std::string &);\nint f(std::vector<int> v) { std::string s(9, 'x'); try { g(s); v.push_back(1); } catch (int e) { return e; } return v[0]; }";

#[test]
#[ignore = "needs LLVM 22"]
fn tidy_ir_is_valid_for_llvm_and_gives_the_same_code() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let cases = [
        (AWKWARD, Dialect::C, "sse2"),
        (AWKWARD, Dialect::C, "gfx900"),
        (AWKWARD, Dialect::C, "hexagon"),
        (THROWING, Dialect::Cpp, "avx2"),
    ];
    for ((text, dialect, target), level) in cases.into_iter().flat_map(|case| ["0", "2"].map(|level| (case, level))) {
        let (request, path) = (Request::default().on_target(target), folder.join("tidied"));
        let program = Program { dialect, level: level.to_owned(), ..Program::default() };
        std::fs::write(&path, text).unwrap();
        let flags = arguments(&request, &program, Clang::Installed, ".").unwrap();
        let ir = String::from_utf8(
            Command::new("clang-22").args(flags).args(["-o", "-"]).arg(&path).output().unwrap().stdout,
        )
        .unwrap();
        let tidy = tidied(&ir);
        assert!(tidy.len() < ir.len() && tidy.contains("!DILocation") && !tidy.contains("DILocalVariable"), "{tidy}");

        std::fs::write(&path, &tidy).unwrap();
        let read = Command::new("llvm-as-22").arg(&path).args(["-o", "/dev/null"]).output().unwrap();
        assert!(read.status.success() && read.stderr.is_empty(), "{}", String::from_utf8_lossy(&read.stderr));
        let [before, after] =
            [ir, tidy].map(|source| brief::code(&compile(&Request { source, ..request.clone() }).assembly));
        assert!(before == after && before.lines().count() > 20, "{target} at -O{level}");
    }
}
