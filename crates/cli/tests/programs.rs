//! C as the command's input.

mod running;

use running::{file, output, run};
use whyasm_core::Permalink;

const SUM: &str = "#include <string.h>\n#include <math.h>\nint sum(const char *text, int n) {\n  int total = strlen(text);\n  total += n * 1000;\n  return total;\n}\n";

#[test]
fn without_clang_it_says_so() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_whyasm"));
    let found = command
        .arg(file("lonely.c", SUM))
        .env("PATH", env!("CARGO_TARGET_TMPDIR"))
        .env_remove("CLANG")
        .output()
        .unwrap();
    assert_eq!(found.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&found.stderr).starts_with("error: there is no `clang` on PATH"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn c_is_compiled_for_each_family_and_explained_by_its_lines_and_names() {
    let path = file("sum.c", SUM);
    for (target, call) in [("sse2", "callq\tstrlen"), ("gfx1100", "s_swappc_b64"), ("hexagon", "call strlen")] {
        let text = output(&[&path, "--target", target, "--why"], "");
        assert!(
            text.contains(call) && text.contains("sum.c:5: total += n * 1000;") && text.contains("%total"),
            "{text}"
        );
    }
    assert!(output(&[&path, "--emit-llvm", "-mtriple=i686-linux-gnu", "-mcpu=pentium4"], "").contains("i32 @strlen("));
    assert!(output(&[&path, "--why-not", "imul", "--at", "4"], "").contains("It is elsewhere"));
    assert!(output(&[&path, "--json"], "").contains("\"ir\": \"source_filename"));
    assert!(output(&["check", &path], "").starts_with("@sum: agrees"));
    let link = Permalink::decode(&output(&["link", &path, "-O1"], "")).unwrap();
    assert_eq!(link.request.program.map(|it| (it.text, it.level)), Some((SUM.to_owned(), "1".to_owned())));
}

#[test]
#[ignore = "needs LLVM 22"]
fn other_dialects_flags_and_encodings_are_read() {
    let kernel = "kernel void k(global int *p) { p[get_global_id(0)] = N; }";
    let code = output(&["-x", "cl", "--target", "gfx900", "--clang-flags", "-DN=777"], kernel);
    assert!(code.contains("0x309") && code.matches("s_endpgm").count() == 1 && !code.contains("s_setpc"), "{code}");
    assert!(output(&["-x", "cl", "--clang-flags=-DN=777"], kernel).contains("$777"));
    assert!(
        output(&[&file("a.cpp", "template <int N> int f() { return N; }\nint g() { return f<42>(); }")], "")
            .contains("$42")
    );
    let wide: Vec<u8> =
        format!("\u{feff}{}", SUM.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(output(&["-x", "c"], wide), output(&["-x", "c"], SUM));
}

#[test]
#[ignore = "needs LLVM 22"]
fn clangs_errors_and_whyasms_own_are_shown_in_the_c() {
    let slip = run(&[&file("slip.c", "int f(void) { return nope; }")], "");
    assert!(slip.status == 1 && slip.err.contains("slip.c:1:22: error: use of undeclared"), "{slip:?}");
    let refused = run(
        &[&file("refused.c", "int f(int x) {\n  __asm__(\"nop\" : \"+r\"(x));\n  return x;\n}"), "--target", "hexagon"],
        "",
    );
    assert!(
        refused.status == 1 && refused.err.contains("refused.c:2:3") && refused.err.contains("__asm__"),
        "{refused:?}"
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_file_finds_its_headers_in_any_encoding_and_their_lines_are_not_its_own() {
    file("beside.h", "\n\nint first(int x) { return x * 1001; }\n");
    let text = "#include \"beside.h\"\n// Größe\nint second(int x) { return x * 777; }\n";
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), latin, wide] {
        let path = file("encoded.c", "");
        std::fs::write(&path, bytes).unwrap();
        let said = output(&[&path, "--why"], "");
        assert!(said.contains("beside.h:3\n") && said.matches(":3: int second").count() == 1, "{said}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn another_system_does_not_get_this_ones_headers() {
    let text = "#include <ctype.h>\n#include <stdio.h>\nint f(int c) { return isalpha(c) + putchar(c); }";
    let code = output(&["-x", "c", "-mtriple=x86_64-apple-darwin"], text);
    assert!(code.contains("_isalpha") && !code.contains("__ctype_b_loc"), "{code}");
}
