//! The `whyasm` command.

mod arguments;
mod check;
mod clang;
mod cost;
mod exercise;
mod grade;
mod hand_ins;
mod help;
mod link;
mod reduce;
mod render;
mod why_not;

use arguments::{Arguments, Command, Options};
use clap::CommandFactory;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whyasm_core::{Diagnostic, Language, MAX_TEXT_BYTES, Program, Request, families};

/// Lowering makes many small vectors, and spends a sixth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NOT_ALL_LOWERED: u8 = 1;
const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let arguments = Arguments::from_environment();
    let outcome = match arguments.command {
        Some(Command::Rules) => write(None, &render::rules(&whyasm_core::rules(), arguments.json)).map(|()| 0),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "whyasm", &mut script);
            write(None, &String::from_utf8_lossy(&script)).map(|()| 0)
        }
        Some(Command::Check { options, own }) => check::run(&options, &own, arguments.json),
        Some(Command::Cost { options, own }) => cost::run(&options, &own, arguments.json),
        Some(Command::Reduce { .. }) if arguments.json => Err("`reduce` prints IR, and takes no `--json`".to_owned()),
        Some(Command::Reduce { options, own }) => reduce::run(*options, &own),
        Some(Command::Link { options, asm, page }) => print_link(&options, &asm, &page.address),
        Some(Command::Grade { exercise, answers }) => grade::run(&exercise, &answers, arguments.json),
        None => compile(&arguments.options, arguments.json),
    };
    ExitCode::from(outcome.unwrap_or_else(|message| {
        eprintln!("error: {message}");
        if message == clang::REFUSED { NOT_ALL_LOWERED } else { BAD_USAGE }
    }))
}

/// Absent for standard input or output.
fn named(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| *path != Path::new("-"))
}

/// The request, and the other assembly if the input is a link that carries some.
fn input(options: &Options, as_json: bool) -> Result<(Request, Option<String>), String> {
    let input = named(&options.input);
    let extension = input.and_then(|path| path.extension()?.to_str());
    let by_name = extension.and_then(Language::of_extension);
    let written = input.and_then(Path::to_str).filter(|name| link::is_link(name) && !Path::new(name).exists());
    let request = Request {
        source: written.map_or_else(|| read(input), |link| Ok(link.to_owned()))?,
        language: options.language.as_deref().and_then(Language::named).or(by_name),
        run_pass: (!options.run_pass.is_empty()).then(|| options.run_pass.join(",")),
        target: options.target.clone(),
        run_line: options.run_line.map(|number| number.get() - 1),
        triple: options.mtriple.clone(),
        arch: options.march.clone(),
        cpu: options.mcpu.clone(),
        features: (!options.mattr.is_empty()).then(|| options.mattr.join(",")),
        options: options.switches(),
        opt_level: options.opt_level,
        registers: options.registers,
        verify: options.verify_machineinstrs,
        explain: options.explain || options.why || as_json,
        brief: false,
        disabled_rules: options.disable_rule.clone(),
        enabled_rules: options.enable_rule.clone(),
        rules: options.rules.as_deref().map(|path| read(Some(path))).transpose()?,
        lenient: false,
        question: None,
        program: None,
    };
    match options.language.as_deref().or(extension).and_then(whyasm_clang::of_extension).filter(|_| written.is_none()) {
        Some(dialect) => {
            let level = options.opt_level.map(|level| level.to_string()).unwrap_or_default();
            let (text, flags) = (request.source.clone(), options.clang_flags.clone().unwrap_or_default());
            Ok((clang::compiled(request, Program { text, dialect, level, flags, ..Program::default() }, input)?, None))
        }
        None if options.clang_flags.is_some() => {
            Err("`--clang-flags` is for C, C++ or OpenCL; `-x` names the language".to_owned())
        }
        None => link::opened(request),
    }
}

fn complain(diagnostics: &[Diagnostic], options: &Options, request: &Request) {
    let name = named(&options.input).map_or("<stdin>".into(), Path::to_string_lossy);
    let name = if link::is_link(&name) { "<link>".into() } else { name };
    let text = match &request.program {
        Some(program) if is_made(request) => render::of_program(diagnostics, &name, &program.text, &request.source),
        _ => render::diagnostics(diagnostics, &name, &request.source),
    };
    eprint!("{text}");
}

/// Whether the reader's own text is the request's program, and its IR only a step on the way.
fn is_made(request: &Request) -> bool {
    request.program.as_ref().is_some_and(|program| !program.is_detached && !program.is_ahead())
}

/// The spans of a report on C are those of IR that the user has not seen.
#[derive(serde::Serialize)]
struct WithIr<'a> {
    #[serde(flatten)]
    report: &'a whyasm_core::Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    ir: Option<&'a str>,
}

fn compile(options: &Options, as_json: bool) -> Result<u8, String> {
    let mut request = Request { brief: !as_json && !options.why, ..input(options, as_json)?.0 };
    if options.emit_llvm {
        return write(named(&options.output), &request.source).map(|()| 0);
    }
    request.question = why_not::question(options, &request);
    let report = whyasm_core::compile(&request);
    complain(&report.diagnostics, options, &request);
    if let Some(target) = report.other_targets.first() {
        eprintln!("note: to lower it all the same, give `--target {target}`");
    }
    let lacks_encodings = families().iter().any(|family| family.name == report.family && !family.shows_encodings);
    if options.show_mc_encoding && !report.assembly.is_empty() && lacks_encodings {
        eprintln!("note: whyasm shows encodings only for {}", help::families_with_encodings());
    }

    let output = named(&options.output);
    match (as_json, options.explain) {
        (true, _) => {
            let ir = request.program.as_ref().map(|_| request.source.as_str());
            write(output, &render::json(&WithIr { report: &report, ir }))?
        }
        _ if report.bad_request => {}
        _ if request.question.is_some() => write(output, &why_not::answer(options, &request, &report)?)?,
        _ if options.why => {
            write(output, &render::with_reasons(&report, request.program.as_ref().filter(|_| is_made(&request))))?
        }
        (_, true) => write(output, &render::explained(&report))?,
        _ => write(output, &report.assembly)?,
    }
    let has_errors = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
    let status = if report.bad_request { BAD_USAGE } else { u8::from(has_errors) * NOT_ALL_LOWERED };
    // Freeing a large report takes longer than printing it, and the process is about to end.
    std::mem::forget(report);
    Ok(status)
}

/// Input that cannot be lowered is worth a link too.
fn print_link(options: &Options, asm: &Option<PathBuf>, page: &str) -> Result<u8, String> {
    if let Some(path) = named(&options.input).filter(|path| exercise::is_file(path)) {
        return write(named(&options.output), &(exercise::address(page, path)? + "\n")).map(|()| 0);
    }
    let given = other_assembly(options, asm)?;
    if given.as_ref().is_some_and(|assembly| assembly.trim().is_empty()) {
        // The link would stand for whyasm's own code, and a check of it would pass.
        return Err("the assembly is empty".to_owned());
    }
    let (request, carried) = input(options, false)?;
    let report = whyasm_core::compile(&request);
    complain(&report.diagnostics, options, &request);
    if report.bad_request {
        return Ok(BAD_USAGE);
    }
    let address = link::address(page, &request, &report, given.or(carried).as_deref())?;
    write(named(&options.output), &(address + "\n")).map(|()| 0)
}

/// What `--asm` names.
fn other_assembly(options: &Options, asm: &Option<PathBuf>) -> Result<Option<String>, String> {
    if asm.is_some() && named(asm).or(named(&options.input)).is_none() {
        return Err("the IR and the assembly cannot both come from standard input".to_owned());
    }
    asm.as_ref().map(|_| read(named(asm))).transpose()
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
