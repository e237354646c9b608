//! Clang's command line for a request's target, and the headers that it is lent.

use include_dir::{Dir, include_dir};
use whyasm_core::{Dialect, Program, Request, clang_flags, fingerprint};

static HEADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/include");

/// The ends of files' names. The first of each dialect is its usual one.
const EXTENSIONS: [(&str, Dialect); 7] = [
    ("c", Dialect::C),
    ("cpp", Dialect::Cpp),
    ("cc", Dialect::Cpp),
    ("cxx", Dialect::Cpp),
    ("c++", Dialect::Cpp),
    ("C", Dialect::Cpp),
    ("cl", Dialect::OpenCl),
];

/// Full debug information has the names of variables, which line tables lack.
const EXPLAINING: [&str; 2] = ["-g", "-fno-discard-value-names"];
/// One line for each diagnostic, with the ranges to underline.
const TERSE: [&str; 3] = ["-fno-caret-diagnostics", "-fno-color-diagnostics", "-fdiagnostics-print-source-range-info"];
/// The page's clang knows no costs of these targets, and would make vectors that are slower. A pragma still counts.
const SCALAR: [&str; 2] = ["-fno-vectorize", "-fno-slp-vectorize"];

/// The page's C++ library has these, but they are empty, as it has no locales.
const STREAMS: [&str; 6] = ["iostream", "istream", "ostream", "sstream", "fstream", "iomanip"];
/// Within the folder of headers.
pub const NOTICES: &str = "notices";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clang {
    /// The system's, with the system's headers where they suit the target.
    Installed,
    /// The page's. Its C library is for another target, but its C++ library can be set up for any.
    Bundled,
}

/// Each with its name. They declare the common part of the C library, and define some of OpenCL's.
pub fn headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    HEADERS.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8()))
}

/// For the folder [`NOTICES`]. They stand before the page's C++ library, and say what it lacks.
pub fn notices() -> impl Iterator<Item = (&'static str, String)> {
    let text =
        |name| format!("#warning the page's C++ library has no streams; <cstdio> has printf\n#include_next <{name}>\n");
    STREAMS.into_iter().map(move |name| (name, text(name)))
}

/// Whether the headers of this computer are for the target that clang is given.
fn is_native(flags: &[String]) -> bool {
    let system = if cfg!(target_vendor = "apple") { "apple" } else { std::env::consts::OS };
    let mut triples = flags.iter().filter_map(|flag| flag.strip_prefix("--target=")?.split_once('-'));
    // Both widths of x86 have "86" in their names, and share their headers.
    std::env::consts::ARCH.contains("86") && triples.any(|(arch, rest)| arch.contains("86") && rest.contains(system))
}

pub fn of_extension(extension: &str) -> Option<Dialect> {
    EXTENSIONS.iter().find(|row| row.0 == extension).map(|row| row.1)
}

/// For a text that has no file of its own.
pub fn file_name(dialect: Dialect) -> String {
    format!("main.{}", EXTENSIONS.iter().find(|row| row.1 == dialect).map_or("c", |row| row.0))
}

fn level(program: &Program) -> String {
    format!("-O{}", if program.level.is_empty() { "2" } else { &program.level })
}

/// What [`Program::made_with`] is once the IR has been made for this request.
pub fn settings(request: &Request, program: &Program) -> String {
    let own = [file_name(program.dialect), level(program), program.flags.trim().to_owned()];
    let target = clang_flags(request)
        .unwrap_or_default()
        .into_iter()
        .filter(|flag| !["-Xclang", "-target-feature"].contains(&&**flag));
    own.into_iter().chain(target).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The request with a program, of which its IR has just been made.
pub fn made_of(request: Request, program: Program) -> Request {
    let (made_of, made_with) = (fingerprint(&program.text), settings(&request, &program));
    Request { program: Some(Program { made_of, made_with, ..program }), ..request }
}

/// All but the input and the output. `headers` is the folder that holds [`headers`].
pub fn arguments(request: &Request, program: &Program, clang: Clang, headers: &str) -> Result<Vec<String>, String> {
    let own = shlex::split(&program.flags).ok_or("a quote among clang's flags is never closed")?;
    let notices = format!("{headers}/{NOTICES}");
    let (language, library): (_, &[&str]) = match (program.dialect, clang) {
        (Dialect::C, _) => ("c", &[]),
        (Dialect::Cpp, Clang::Installed) => ("c++", &[]),
        (Dialect::Cpp, Clang::Bundled) => {
            ("c++", &["-isystem", &notices, "-isystem", "/usr/include/c++/v1", "-include", "__whyasm_libcxx.h"])
        }
        (Dialect::OpenCl, _) => ("cl", &["-include", "__whyasm_opencl.h"]),
    };
    let target = clang_flags(request).map_err(|fault| fault.message)?;
    let particular = match clang {
        Clang::Installed if is_native(&target) => Vec::new(),
        Clang::Installed => vec!["-nostdlibinc"],
        Clang::Bundled => [&TERSE[..], &SCALAR, &["-nostdlibinc"]].concat(),
    };
    let level = level(program);
    let usual = [&["-x", language, &level, "-idirafter", headers], library, &EXPLAINING, &particular].concat();
    let last = ["-S", "-emit-llvm"].map(str::to_owned);
    Ok(usual.into_iter().map(str::to_owned).chain(target).chain(own).chain(last).collect())
}
