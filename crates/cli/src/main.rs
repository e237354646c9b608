//! The `whyasm` command.

mod arguments;
mod render;

use arguments::{Arguments, Command};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use whyasm_core::{Language, MAX_TEXT_BYTES, Request};

/// Lowering makes many small vectors, and spends a sixth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NOT_ALL_LOWERED: u8 = 1;
const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let arguments = Arguments::from_environment();
    let outcome = match arguments.command {
        Some(Command::Rules) => write(None, &render::rules(&whyasm_core::rules(), arguments.json)).map(|()| 0),
        None => compile(arguments),
    };
    ExitCode::from(outcome.unwrap_or_else(|message| {
        eprintln!("error: {message}");
        BAD_USAGE
    }))
}

fn compile(arguments: Arguments) -> Result<u8, String> {
    let input = arguments.input.as_deref().filter(|path| *path != Path::new("-"));
    let by_name = input.and_then(|path| Language::of_extension(path.extension()?.to_str()?));
    let request = Request {
        source: read(input)?,
        language: arguments.language.as_deref().and_then(Language::named).or(by_name),
        run_pass: (!arguments.run_pass.is_empty()).then(|| arguments.run_pass.join(",")),
        target: arguments.target,
        triple: arguments.mtriple,
        arch: arguments.march,
        cpu: arguments.mcpu,
        features: (!arguments.mattr.is_empty()).then(|| arguments.mattr.join(",")),
        opt_level: arguments.opt_level,
        verify: arguments.verify_machineinstrs,
        explain: arguments.explain || arguments.json,
        disabled_rules: arguments.disable_rule,
        enabled_rules: arguments.enable_rule,
        rules: arguments.rules.as_deref().map(|path| read(Some(path))).transpose()?,
    };
    let report = whyasm_core::compile(&request);
    let name = input.map_or("<stdin>".into(), Path::to_string_lossy);
    eprint!("{}", render::diagnostics(&report.diagnostics, &name, &request.source));

    let output = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    match (arguments.json, arguments.explain) {
        (true, _) => write(output, &render::json(&report))?,
        _ if report.bad_request => {}
        (_, true) => write(output, &render::explained(&report))?,
        _ => write(output, &report.assembly)?,
    }
    let has_errors = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    Ok(if report.bad_request { BAD_USAGE } else { u8::from(has_errors) * NOT_ALL_LOWERED })
}

/// Reads a file or standard input, only so far past the engine's limit that the engine can refuse it.
fn read(path: Option<&Path>) -> Result<String, String> {
    let mut bytes = Vec::new();
    let mut fill = |source: &mut dyn Read| source.take(MAX_TEXT_BYTES as u64 + 4).read_to_end(&mut bytes);
    match path {
        Some(path) => std::fs::File::open(path).and_then(|mut file| fill(&mut file)),
        None => fill(&mut io::stdin()),
    }
    .map_err(|error| format!("cannot read {}: {error}", path.unwrap_or(Path::new("standard input")).display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn write(path: Option<&Path>, text: &str) -> Result<(), String> {
    match path.map_or_else(|| io::stdout().write_all(text.as_bytes()), |path| std::fs::write(path, text)) {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {}: {error}", path.unwrap_or(Path::new("standard output")).display()))
        }
        _ => Ok(()),
    }
}
